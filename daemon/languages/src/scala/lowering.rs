//! The walk over one file: its packages, and the pairing of classes with their companions.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId, TextId};
use rustc_hash::FxHashMap;

use super::{members, packages};
use crate::common::{Builder, Node};
use crate::java::family;

pub(super) struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    /// The package at this point, and the one that places the file.
    package: String,
    placed: String,
    /// For each anonymous class so far, the class around it.
    pub anonymous: Vec<SymbolId>,
}

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    let mut lowering = Lowering { b, package: String::new(), placed: String::new(), anonymous: Vec::new() };
    lowering.children(root);
    family::note_package(lowering.b, &lowering.placed);
    lowering.pair_companions();
    family::open_stubs(b);
}

impl Lowering<'_, '_> {
    /// The value of the last child, as in a block.
    pub fn children(&mut self, node: Node<'_>) -> ExprId {
        let (mut value, mut taken) = (ExprId::UNKNOWN, None);
        for child in node.children().filter(|part| part.kind() != "end_marker") {
            if taken != Some(child) {
                (value, taken) = (self.expression(child), members::detached_body(child));
            }
        }
        value
    }

    pub fn field(&mut self, node: Node<'_>, name: &'static str) -> ExprId {
        let parts = node.fields(name).filter(|part| part.is_named());
        parts.fold(ExprId::UNKNOWN, |_, child| self.expression(child))
    }

    /// Anything unknown or half-written is searched for what it holds.
    pub fn definition(&mut self, node: Node<'_>) {
        let lowered = match node.kind() {
            "class_definition" | "trait_definition" | "object_definition" | "enum_definition"
            | "full_enum_case" => self.class(node),
            "function_definition" | "function_declaration" => self.function(node, None),
            "val_definition" | "var_definition" | "val_declaration" | "var_declaration" => {
                self.variables(node)
            }
            "simple_enum_case" => self.enum_case(node),
            "type_definition" => self.alias(node),
            "given_definition" => self.given(node),
            "extension_definition" => self.extension(node),
            "package_clause" | "package_object" => self.package(node),
            "import_declaration" | "export_declaration" => self.import(node),
            "self_type" => self.self_type(node),
            "annotation" => {
                self.annotation(node);
                Some(())
            }
            "modifiers" | "end_marker" => Some(()),
            kind if kind.ends_with("type") || kind.ends_with("type_identifier") => {
                self.ty(node);
                Some(())
            }
            _ => None,
        };
        if lowered.is_none() {
            self.children(node);
        }
    }

    fn package(&mut self, node: Node<'_>) -> Option<()> {
        let name: String = node.field("name")?.text().replace(['`', ' '], "");
        let inner = packages::inside(&self.package, &name);
        packages::note_holders(self.b, &inner);
        let Some(body) = node.field("body") else {
            if node.kind() == "package_clause" && self.b.current() == SymbolId::FILE {
                packages::note_opened(self.b, &inner);
                family::describe_file(self.b, node);
                (self.package, self.placed) = (inner.clone(), inner);
            }
            return Some(());
        };
        let local_id = packages::inside(&self.b.local_id(self.b.current()), &name);
        let piece = self.b.declare_implied(self.b.current(), Kind::Module, &inner, Spaces::empty());
        self.b.set_local_id(piece, &local_id);
        self.b.flag(piece, Flags::PARTIAL | Flags::FILE_PRIVATE);
        self.b.enter(piece);
        if let Some(bases) = node.field("extend") {
            // A package object's package has whatever it inherits.
            self.b.flag(piece, Flags::OPEN);
            self.children(bases);
        }
        let outer = std::mem::replace(&mut self.package, inner);
        self.children(body);
        self.package = outer;
        self.b.leave();
        Some(())
    }

    pub fn note_object(&mut self, name: Node<'_>) {
        let is_at_top = self.b.facts().symbol(self.b.current()).kind == Kind::Module;
        if is_at_top && name.text().starts_with(char::is_lowercase) {
            packages::note_object(self.b, &self.package, &name.text());
        }
    }

    fn pair_companions(&mut self) {
        let facts = self.b.facts();
        let is_object =
            |&id: &SymbolId| facts.symbol(id).kind == Kind::Class && facts.symbol(id).is(Flags::CONSTANT);
        let place = |id: SymbolId| (facts.symbol(id).parent, facts.symbol(id).name);
        let types = facts.symbol_ids().filter(|&id| facts.symbol(id).spaces == Spaces::TYPE);
        let types: FxHashMap<(SymbolId, TextId), SymbolId> = types.map(|id| (place(id), id)).collect();
        let objects: Vec<_> =
            facts.symbol_ids().filter(is_object).map(|id| (id, types.get(&place(id)).copied())).collect();
        for (object, class) in objects {
            let parent = self.b.symbol(object).parent;
            if let Some(class) = class.filter(|&class| self.b.symbol(class).kind.holds_methods()) {
                family::implied_field(self.b, class, "<companion>", object);
                family::implied_field(self.b, object, "<companion>", class);
                self.share_cases(class, object);
            }
            if self.b.symbol(parent).kind == Kind::Module {
                // Java names it as a class, or as `Name$.MODULE$`.
                self.b.symbol(object).spaces.set(Spaces::TYPE, class.is_none());
                let name = format!("{}$", self.b.facts().symbol_text(object));
                self.alias_of(parent, &name, object, Spaces::TYPE);
                family::implied_field(self.b, object, "MODULE$", object);
            }
        }
    }

    /// An enum's cases are its companion's members.
    fn share_cases(&mut self, class: SymbolId, object: SymbolId) {
        let facts = self.b.facts();
        let inside =
            facts.symbol_ids().skip(class.index() + 1).take_while(|&id| facts.symbol(id).parent >= class);
        let cases: Vec<_> = inside
            .filter(|&id| facts.symbol(id).parent == class && facts.symbol(id).is(Flags::STATIC))
            .collect();
        for case in cases {
            let (name, spaces) = (self.b.facts().symbol_text(case).to_owned(), self.b.symbol(case).spaces);
            self.alias_of(object, &name, case, spaces);
        }
    }

    fn alias_of(&mut self, parent: SymbolId, name: &str, target: SymbolId, spaces: Spaces) {
        let alias = self.b.declare_implied(parent, Kind::Import, name, spaces);
        self.b.symbol(alias).value = self.b.refer(target);
    }
}

//! The walk over one file: its namespaces, its `using` lines, and its types.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::members::CONSTRUCTOR;
use super::types::{ATTRIBUTE, parts, type_space};
use super::{docs, namespaces};
use crate::common::{Builder, Node, Word};

pub(super) struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    /// What `.x` and `[i]` apply to, inside `a?.x` or an initialiser.
    pub subject: ExprId,
    /// Whether one namespace holds all of the file's types, and so places the file itself.
    has_one_namespace: bool,
}

/// The prelude's types that have no members but those shown, so that their subtypes can be checked.
const COMPLETE: &str = "__record Enum IAsyncDisposable ICloneable IComparable IDisposable IEquatable";

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    let mut declared = parts(root).filter(|node| node.kind().ends_with("_declaration"));
    let has_one_namespace = match (declared.next(), declared.next()) {
        (Some(only), None) if is_namespace(only) => {
            !parts(only.field("body").unwrap_or(only)).any(is_namespace)
        }
        _ => false,
    };
    drop(declared);
    Lowering { b, subject: ExprId::UNKNOWN, has_one_namespace }.children(root);
}

pub(super) fn lower_prelude(b: &mut Builder<'_>, root: Node<'_>) {
    lower(b, root);
    for id in b.facts().symbol_ids() {
        let (symbol, name) = (b.facts().symbol(id), b.facts().symbol_text(id));
        if symbol.kind.holds_methods() && COMPLETE.split(' ').any(|it| it == name) {
            b.flag(id, Flags::SEALED);
        }
        b.symbol(id).flags -= Flags::PRIVATE;
    }
}

fn is_namespace(node: Node<'_>) -> bool {
    node.kind().ends_with("namespace_declaration")
}

fn dotted(name: Node<'_>) -> String {
    name.text().split_whitespace().collect::<String>().trim_start_matches("global::").to_owned()
}

impl Lowering<'_, '_> {
    pub fn children(&mut self, node: Node<'_>) {
        parts(node).for_each(|child| _ = self.lower(child));
    }

    pub fn field(&mut self, node: Node<'_>, name: &'static str) -> ExprId {
        node.field(name).map_or(ExprId::UNKNOWN, |child| self.lower(child))
    }

    /// The value of the first child. The others are lowered for their references.
    pub fn inner(&mut self, node: Node<'_>) -> ExprId {
        parts(node).map(|child| self.lower(child)).reduce(|first, _| first).unwrap_or(ExprId::UNKNOWN)
    }

    pub fn namespace(&mut self, node: Node<'_>) -> Option<()> {
        let around = self.b.local_id(self.b.current());
        let own = dotted(node.field("name")?);
        let name = if around.is_empty() { own } else { format!("{around}.{own}") };
        namespaces::note_holders(self.b, &name);
        if self.has_one_namespace {
            self.b.note(namespaces::NAMESPACE, &name);
        } else {
            let piece = self.b.declare_implied(self.b.current(), Kind::Module, &name, Spaces::empty());
            self.b.set_local_id(piece, &name);
            self.b.flag(piece, Flags::PARTIAL | Flags::FILE_PRIVATE);
            self.b.enter(piece);
            for outer in namespaces::outward(&name).skip(1) {
                let word = self.b.made_up(outer);
                let source = self.b.import(word);
                self.b.glob_here(source, Default::default());
            }
        }
        let members = parts(node.field("body").unwrap_or(node)).filter(|part| part.field_name() != "name");
        members.for_each(|member| _ = self.lower(member));
        if !self.has_one_namespace {
            self.b.leave();
        }
        Some(())
    }

    pub fn using(&mut self, node: Node<'_>) -> Option<()> {
        let (alias, target) = (node.field("name"), parts(node).last()?);
        if node.has("global") {
            let alias = alias.map(Node::text);
            namespaces::note_global_using(self.b, &dotted(target), alias.as_deref(), node.has("static"));
        }
        if let Some(alias) = alias {
            let (word, value) = (self.b.word(alias), self.ty(target));
            let import = self.b.declare_import(word, value, node.span());
            self.b.symbol(import).spaces = Spaces::TYPE | ATTRIBUTE;
        } else if node.has("static") {
            let source = self.ty(target);
            self.b.glob_here(source, node.span());
        } else {
            let text = self.b.text(&dotted(target));
            let source = self.b.import(Word { text, at: target.start() });
            let glob = self.b.glob_here(source, node.span());
            self.b.symbol(glob).spaces = Spaces::all() - Spaces::VALUE - Spaces::METHOD;
        }
        Some(())
    }

    /// A class, struct, record, interface or enum.
    pub fn class(&mut self, node: Node<'_>) -> Option<()> {
        let is_interface = node.kind() == "interface_declaration";
        let class = self.declare_type(if is_interface { Kind::Interface } else { Kind::Class }, node)?;
        let (name, body) = (node.field("name")?, node.field("body"));
        let flags = self.b.symbol(class).flags;
        if flags.contains(Flags::PARTIAL) {
            // A source generator may add a part that we do not see.
            self.b.flag(class, Flags::OPEN);
            let (word, spaces) = (self.b.word(name), self.b.symbol(class).spaces);
            self.b.name(word, spaces);
        }
        if flags.contains(Flags::STATIC) {
            self.b.flag(class, Flags::RECEIVER);
        }
        self.b.flag(class, if is_interface { Flags::ABSTRACT } else { Flags::empty() });
        self.bases(class, node);
        if let Some(parameters) = node.child("parameter_list") {
            self.primary_constructor(class, node, parameters);
        }
        body.into_iter().chain(node.child("ERROR")).for_each(|body| self.children(body));
        if node.has("struct") {
            let default = self.b.declare_implied(class, Kind::Function, CONSTRUCTOR, Spaces::METHOD);
            self.b.flag(default, Flags::CONSTRUCTOR);
        }
        self.b.leave();
        if let Some(short) = name.text().strip_suffix("Attribute").filter(|short| !short.is_empty()) {
            let alias = self.b.declare_implied(self.b.current(), Kind::Import, short, ATTRIBUTE);
            self.b.symbol(alias).value = self.b.refer(class);
        }
        Some(())
    }

    fn bases(&mut self, class: SymbolId, node: Node<'_>) {
        let start = self.b.facts().exprs.len();
        let written = node.child("base_list").filter(|_| node.kind() != "enum_declaration");
        for base in written.into_iter().flat_map(parts).filter(|base| base.kind() != "argument_list") {
            let base = self.ty(base.field("type").unwrap_or(base));
            self.b.add_base(class, base);
        }
        self.b.look_outside_since(start);
        let implied = match node.kind() {
            "enum_declaration" => self.b.builtin("Enum"),
            "record_declaration" => self.b.builtin("__record"),
            _ => return,
        };
        self.b.add_base(class, implied);
    }

    pub fn delegate(&mut self, node: Node<'_>) -> Option<()> {
        let delegate = self.declare_type(Kind::Alias, node)?;
        let list = node.field("parameters").into_iter().flat_map(parts);
        let types: Vec<ExprId> = list.filter_map(|it| it.field("type")).map(|ty| self.ty(ty)).collect();
        let result = self.type_in(node, "type");
        self.b.symbol(delegate).ty = self.b.signature(&types, result);
        self.b.leave();
        Some(())
    }

    /// Leaves the type entered.
    fn declare_type(&mut self, kind: Kind, node: Node<'_>) -> Option<SymbolId> {
        let arity = node.child("type_parameter_list").map_or(0, |list| parts(list).count());
        let ty = self.b.declare_named(kind, node.field("name")?, type_space(arity));
        self.b.node(ty, node.span(), node.field("body").map(Node::start));
        self.b.describe(ty, &docs::above(node));
        self.b.enter(ty);
        self.modifiers(ty, node);
        self.type_parameters(node);
        Some(ty)
    }
}

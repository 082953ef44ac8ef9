//! The walk over one file: its package, its imports, and the state that the other parts share.

use aracne_model::{ExprId, Kind, Spaces, SymbolId, TextId};

use crate::common::{Builder, Narrowing, Node};
use crate::java::family;

pub(super) struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    /// Each `this` around this point, with its label. The innermost is last.
    pub receivers: Vec<(TextId, ExprId)>,
    /// The types that smart casts have given to variables.
    pub narrowing: Narrowing,
    /// For each anonymous class so far, the class around it.
    pub anonymous: Vec<SymbolId>,
}

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    Lowering { b, receivers: Vec::new(), narrowing: Narrowing::default(), anonymous: Vec::new() }
        .children(root);
    let has_functions = |id| {
        let symbol = b.facts().symbol(id);
        symbol.parent == SymbolId::FILE && matches!(symbol.kind, Kind::Function | Kind::Variable)
    };
    if b.facts().symbol_ids().any(has_functions) {
        let name = root.children().take_while(|it| it.kind() == "file_annotation").find_map(jvm_name);
        family::note_facade(b, name.as_deref());
    }
    family::open_stubs(b);
}

/// What `@JvmName("name")` renames a declaration to, for Java.
pub(super) fn jvm_name(annotation: Node<'_>) -> Option<String> {
    let text = annotation.text();
    Some(text.split_once("JvmName(")?.1.split('"').nth(1)?.to_owned())
}

impl Lowering<'_, '_> {
    /// The value of the last child, as in a block.
    pub fn children(&mut self, node: Node<'_>) -> ExprId {
        node.children().fold(ExprId::UNKNOWN, |_, child| self.lower(child))
    }

    pub fn optional(&mut self, node: Option<Node<'_>>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.lower(node))
    }

    /// Anything unknown or half-written is searched for what it holds.
    pub fn statement(&mut self, node: Node<'_>) {
        let lowered = match node.kind() {
            "class_declaration" | "object_declaration" | "companion_object" => self.class(node),
            "function_declaration" => self.function(node),
            "secondary_constructor" => self.secondary_constructor(node),
            "property_declaration" => self.property(node),
            "enum_entry" => self.enum_entry(node),
            "type_alias" => self.alias(node),
            "package_header" => self.package(node),
            "import" => self.import(node),
            "for_statement" => self.for_each(node),
            "annotation" | "file_annotation" => self.annotation(node),
            "user_type" => {
                self.ty(node);
                Some(())
            }
            _ => None,
        };
        if lowered.is_none() {
            self.children(node);
        }
    }

    fn package(&mut self, header: Node<'_>) -> Option<()> {
        let path: Vec<_> =
            header.first_child()?.children().map(|name| name.text().replace('`', "")).collect();
        family::note_package(self.b, &path.join("."));
        family::describe_file(self.b, header);
        Some(())
    }

    fn import(&mut self, node: Node<'_>) -> Option<()> {
        let written = node.first_child()?;
        let mut path: Vec<Node<'_>> = written.children().collect();
        path.extend(path.is_empty().then_some(written));
        let lower_case = family::leading_lower_case(&path).max(1);
        if node.has("*") {
            let source = family::dotted(self.b, &path, lower_case, Spaces::VALUE | Spaces::TYPE);
            self.b.glob_here(source, node.span());
            return Some(());
        }
        let (&last, holders) = path.split_last()?;
        let holder = match holders {
            [] => {
                let default_package = self.b.made_up("");
                self.b.import(default_package)
            }
            _ => family::dotted(self.b, holders, lower_case.min(holders.len()), Spaces::VALUE | Spaces::TYPE),
        };
        let word = family::word(self.b, last);
        let value = self.b.member(holder, word, Spaces::all());
        let name = node.children().nth(1).map_or(word, |alias| family::word(self.b, alias));
        self.b.declare_import(name, value, node.span());
        Some(())
    }
}

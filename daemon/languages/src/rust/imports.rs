//! `mod`, `use` and `extern crate`.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, TextId};

use super::attributes::Attributes;
use super::lowering::Lowering;
use super::module_tree::Declaration;
use super::modules;
use crate::common::{Node, Word};

/// The part of a `use` tree that stands before a list: its value, and its last segment.
type Stem<'t> = Option<(ExprId, Node<'t>)>;

impl Lowering<'_, '_> {
    pub fn module(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let Some(body) = node.field("body") else {
            let mut others = String::new();
            for (path, predicate) in &attributes.paths {
                self.under(predicate, |this| this.file_module(node, name, path, attributes));
                others = format!("{others}{predicate},");
            }
            if attributes.paths.is_empty() {
                self.file_module(node, name, "", attributes);
            } else if attributes.paths.iter().all(|(_, predicate)| !predicate.is_empty()) {
                let predicate = format!("not(any({others}))");
                self.under(&predicate, |this| this.file_module(node, name, "", attributes));
            }
            return;
        };
        let id = self.declare_item(Kind::Module, node, name, Spaces::TYPE);
        self.annotate(id, attributes);
        self.b.detail(id).body = body.start();
        self.b.flag(id, if self.is_prelude { Flags::empty() } else { Flags::SEALED });
        self.b.flag(id, if attributes.is_decorated { Flags::OPEN } else { Flags::empty() });
        self.b.flag(id, if Attributes::inside(body).is_test { Flags::TEST } else { Flags::empty() });
        let name = self.b.facts().symbol_text(id).to_owned();
        let folder = attributes.paths.first().map_or_else(|| name.clone(), |(path, _)| path.clone());
        self.inline_modules.push((folder, name));
        self.b.enter(id);
        self.statements(body);
        self.b.leave();
        self.inline_modules.pop();
    }

    fn file_module(&mut self, node: Node<'_>, name: Node<'_>, path: &str, attributes: &Attributes<'_>) {
        let id = self.declare_item(Kind::Import, node, name, Spaces::TYPE);
        self.annotate(id, attributes);
        let (folders, names): (Vec<&str>, Vec<&str>) =
            self.inline_modules.iter().map(|(folder, name)| (&**folder, &**name)).unzip();
        let facts = self.b.facts();
        let declaration = Declaration {
            name: facts.symbol_text(id),
            path,
            folder: &folders.join("/"),
            inside: &names.join("::"),
            condition: facts.text(self.condition),
        };
        let (key, text) = (declaration.key(), declaration.to_string());
        self.b.note(&key, &text);
        let is_plain = attributes.paths.is_empty() && self.inline_modules.is_empty();
        let specifier = if is_plain { self.word(name) } else { self.b.made_up(&text) };
        self.b.symbol(id).value = self.b.import(specifier);
    }

    pub fn extern_crate(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let alias = node.field("alias").unwrap_or(name);
        let specifier = match name.bytes() {
            b"self" => self.b.made_up("crate"),
            // Renamed, it leaves its name to a module.
            _ if alias != name => self.b.made_up(&format!("::{}", name.text())),
            _ => self.word(name),
        };
        let value = self.b.import(specifier);
        let id = self.declare_item(Kind::Import, node, alias, Spaces::TYPE);
        self.b.symbol(id).value = value;
        self.b.note(modules::EXTERN_CRATE, &alias.text());
        if attributes.uses_macros {
            self.b.note(modules::MACRO_USE, &name.text());
        }
    }

    pub fn use_declaration(&mut self, node: Node<'_>, _: &Attributes<'_>) {
        if let Some(tree) = node.field("argument") {
            self.use_tree(node, tree, None);
        }
    }

    fn use_tree<'t>(&mut self, statement: Node<'t>, tree: Node<'t>, stem: Stem<'t>) {
        match tree.kind() {
            "use_list" => tree.children().for_each(|branch| self.use_tree(statement, branch, stem)),
            "scoped_use_list" => {
                let stem = tree.field("path").map_or(stem, |path| self.use_path(path, stem, Spaces::TYPE));
                if let Some(list) = tree.field("list") {
                    self.use_tree(statement, list, stem);
                }
            }
            "use_wildcard" => {
                let stem = tree.first_child().map_or(stem, |path| self.use_path(path, stem, Spaces::TYPE));
                if let Some((source, _)) = stem {
                    let id = self.b.glob(source);
                    self.place(id, statement);
                }
            }
            "use_as_clause" => {
                if let Some(path) = tree.field("path") {
                    self.use_leaf(statement, path, tree.field("alias"), stem);
                }
            }
            _ => self.use_leaf(statement, tree, None, stem),
        }
    }

    fn use_leaf<'t>(&mut self, statement: Node<'t>, path: Node<'t>, alias: Option<Node<'t>>, stem: Stem<'t>) {
        let mut spaces = Spaces::TYPE;
        if path.kind() != "self" {
            spaces |= Spaces::VALUE | Spaces::MACRO;
        }
        if stem.is_none() && alias.is_none() && path.kind() == "identifier" {
            return self.use_bare_name(statement, path);
        }
        let Some((mut value, last)) = self.use_path(path, stem, spaces) else { return };
        let name = alias.unwrap_or(last);
        let word = self.word(name);
        // In `use jar::jar`, the first `jar` must not find the import that it is part of.
        if self.first_segment(value) == Some(word.text) {
            if path.kind() == "self" {
                value = self.b.import(word.unplaced());
            } else {
                spaces -= Spaces::TYPE;
            }
        }
        self.declare_import(statement, word, value, spaces);
    }

    /// `use name;` makes a macro of this file a member of its module, which it is to us already, or
    /// names a crate.
    fn use_bare_name(&mut self, statement: Node<'_>, name: Node<'_>) {
        let word = self.word(name);
        let facts = self.b.facts();
        let declared = self.b.declared_around(word.text).map(|id| (id, facts.symbol(id)));
        match declared.filter(|(_, symbol)| symbol.spaces == Spaces::MACRO) {
            Some((_, symbol)) if symbol.parent == self.b.current() => _ = self.b.name(word, Spaces::MACRO),
            Some((id, _)) => {
                let value = self.b.add(Expr::Bound { symbol: id, at: word.at });
                self.declare_import(statement, word, value, Spaces::MACRO);
            }
            None => {
                let value = self.b.import(word);
                let is_item = super::paths::is_capitalized(name);
                self.declare_import(
                    statement,
                    word,
                    value,
                    if is_item { Spaces::all() } else { Spaces::TYPE },
                );
            }
        }
    }

    fn declare_import(&mut self, statement: Node<'_>, name: Word, value: ExprId, spaces: Spaces) {
        let id = self.b.declare(Kind::Import, name);
        let symbol = self.b.symbol(id);
        (symbol.value, symbol.spaces) = (value, spaces);
        self.place(id, statement);
    }

    fn first_segment(&self, mut path: ExprId) -> Option<TextId> {
        loop {
            match self.b.facts().expr(path) {
                Expr::Member { object, .. } => path = object,
                Expr::Name { name, .. } => return Some(name),
                _ => return None,
            }
        }
    }

    fn use_path<'t>(&mut self, path: Node<'t>, stem: Stem<'t>, spaces: Spaces) -> Stem<'t> {
        if path.kind() == "self" && stem.is_some() {
            return stem;
        }
        let name = path.field("name").unwrap_or(path);
        let stem = match path.field("path") {
            Some(before) => self.use_path(before, stem, Spaces::TYPE),
            None if name != path => return Some((self.path(path, spaces), name)),
            None => stem,
        };
        if stem.is_none() && name.kind() == "identifier" && !super::paths::is_capitalized(name) {
            self.note_root(modules::USED_ROOT, name);
        }
        Some((self.segment(stem.map(|(value, _)| value), name, spaces), name))
    }
}

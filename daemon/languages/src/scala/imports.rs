//! Imports and exports, which may stand in any scope and take from any stable value.

use aracne_model::{ExprId, Flags, Kind, Spaces};

use super::TERM;
use super::lowering::Lowering;
use crate::common::Node;
use crate::java::family;

impl Lowering<'_, '_> {
    pub fn import(&mut self, statement: Node<'_>) -> Option<()> {
        let mut path = Vec::new();
        for part in statement.all_children().skip(1).filter(|part| part.kind() != "." && !part.is_comment()) {
            match part.kind() {
                "identifier" | "operator_identifier" => path.push(part),
                "," => self.import_path(statement, &std::mem::take(&mut path), None),
                _ => self.import_path(statement, &std::mem::take(&mut path), Some(part)),
            }
        }
        self.import_path(statement, &path, None);
        Some(())
    }

    fn import_path(&mut self, statement: Node<'_>, path: &[Node<'_>], selectors: Option<Node<'_>>) {
        let (holders, selectors) = match (selectors, path) {
            (Some(selectors), _) => (path, selectors),
            (None, [holders @ .., last]) => (holders, *last),
            (None, []) => return,
        };
        let Some(&first) = holders.first() else { return };
        let name = self.b.word(first).text;
        let is_at_top = self.b.facts().symbol(self.b.current()).kind == Kind::Module;
        let is_package =
            is_at_top && self.b.declared_around(name).is_none() || family::is_package_root(self.b, first);
        let start = self.b.facts().exprs.len();
        let holder = match is_package {
            true => family::dotted(self.b, holders, family::leading_lower_case(holders), TERM | Spaces::TYPE),
            false => self.path(holders, TERM | Spaces::TYPE),
        };
        if is_package {
            self.b.look_outside_since(start);
        }
        match selectors.kind() {
            "namespace_selectors" => selectors.children().for_each(|one| self.select(statement, holder, one)),
            _ => self.select(statement, holder, selectors),
        }
    }

    fn select(&mut self, statement: Node<'_>, holder: ExprId, selector: Node<'_>) {
        let (scope, is_export) = (self.b.current(), statement.kind() == "export_declaration");
        let name = selector.field("name").unwrap_or(selector);
        match name.kind() {
            "namespace_wildcard" | "wildcard" => {
                self.b.glob_here(holder, statement.span());
                self.b.flag(scope, if is_export { Flags::OPEN } else { Flags::empty() });
                return;
            }
            "identifier" | "operator_identifier" => {}
            _ => {
                self.ty(name);
                return;
            }
        }
        let mut word = family::word(self.b, name);
        let alias = selector.field("alias").map_or(word, |alias| family::word(self.b, alias));
        let is_member = is_export || self.b.symbol(scope).kind == Kind::Module;
        // Elsewhere the builder binds the name, and must tell the term from the type.
        let each: &[Spaces] = if is_member { &[Spaces::all()] } else { &[Spaces::TYPE, Spaces::all()] };
        for &spaces in each {
            let value = self.b.member(holder, word, spaces);
            let import = self.b.declare_import(alias, value, statement.span());
            let symbol = self.b.symbol(import);
            symbol.flags.set(Flags::FILE_PRIVATE, !is_export);
            if !is_member {
                symbol.flags |= Flags::IN_BLOCK | Flags::UNCHECKED;
                symbol.spaces = if spaces == Spaces::TYPE { spaces } else { TERM };
            }
            word = if family::leading_lower_case(&[name]) == 0 { word.unplaced() } else { word };
        }
    }
}

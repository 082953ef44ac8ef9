//! Spelling imports and exports, in the module system and the style that the files have.

use aracne_model::{Flags, Kind, Name, SymbolId};
use aracne_topology::Decl;

use super::{is_typed, semicolon};
use crate::Result;
use crate::change::Patch;
use crate::code::{Doc, Node, Scene, Walk, imports, is_among, paths, text};
use crate::steps::relocate::modules::{Importer, Wanted};
use crate::steps::relocate::{bound, relative_path};

const TYPE_PLACES: &str = "type_annotation type_arguments type_parameters type_alias_declaration interface_declaration \
    implements_clause type_predicate_annotation asserts_annotation type_query nested_type_identifier type_identifier";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    Standard,
    Common,
}

impl System {
    pub fn of(doc: Doc<'_>) -> Option<System> {
        let is_common = || {
            doc.root
                .descendants()
                .any(|it| it.is_a("identifier") && is_among(&it.text(), "require module exports"))
        };
        match paths::extension(&doc.file.path) {
            "cjs" => Some(System::Common),
            "mjs" | "mts" => Some(System::Standard),
            _ if doc.root.children().any(|it| it.is_a("import_statement export_statement")) => {
                Some(System::Standard)
            }
            _ => is_common().then_some(System::Common),
        }
    }
}

pub(super) struct Modules<'a> {
    pub system: System,
    /// Whose style a file takes if it has none.
    model: Doc<'a>,
}

/// The string that a statement imports from.
fn source(statement: Node<'_>) -> Option<Node<'_>> {
    let is_required = |it: &Node<'_>| it.field("function").is_some_and(|it| it.is("require"));
    let required = || statement.descendants().find(is_required)?.field("arguments")?.first_child();
    statement.field("source").or_else(required).filter(|it| it.is_a("string"))
}

fn sources(doc: Doc<'_>) -> impl Iterator<Item = Node<'_>> {
    doc.root
        .children()
        .filter(move |it| imports::is_import(doc, *it) || it.field("source").is_some())
        .filter_map(source)
}

fn unquoted(string: Node<'_>) -> String {
    string.text().trim_matches(['"', '\'']).to_owned()
}

impl<'a> Modules<'a> {
    pub fn between(from: Doc<'a>, to: Doc<'a>) -> Result<Modules<'a>> {
        let has_code = to.root.children().any(|it| !it.bare().is_a("string"));
        match (System::of(from), System::of(to)) {
            (Some(system), other) if other == Some(system) || other.is_none() && !has_code => {
                Ok(Modules { system, model: from })
            }
            _ => {
                refuse!("{} and {} are not both ES modules, nor both CommonJS", from.file.path, to.file.path)
            }
        }
    }

    fn style(&self, into: Doc<'a>) -> Doc<'a> {
        if sources(into).next().is_some() { into } else { self.model }
    }

    fn quoted(&self, into: Doc<'a>, specifier: &str) -> String {
        let sample = sources(self.style(into)).next();
        let quote = if sample.is_some_and(|it| it.bytes().starts_with(b"'")) { '\'' } else { '"' };
        format!("{quote}{}{quote}", specifier.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
    }

    fn specifier(&self, into: Doc<'a>, path: &str) -> String {
        let sample = [into, self.model]
            .into_iter()
            .flat_map(sources)
            .map(unquoted)
            .find(|it| it.starts_with('.') && !it.ends_with(".css") && !it.ends_with(".json"));
        let (whole, own) = (relative_path(&into.file.path, path), paths::extension(path));
        let stem = paths::without_extension(&whole).trim_end_matches(".d");
        let needs_one = own.starts_with(['m', 'c'])
            || !is_typed(into)
                && System::of(into).unwrap_or(self.system) == System::Standard
                && sample.is_none();
        match sample.as_deref().map(paths::extension).unwrap_or_default() {
            "ts" | "tsx" | "mts" | "cts" => whole,
            used if needs_one || is_among(used, "js jsx mjs cjs") => {
                format!("{stem}.{}", own.replace("tsx", "js").replace("ts", "js"))
            }
            _ => stem.to_owned(),
        }
    }

    pub fn export_at_end(&self, patch: &mut Patch, doc: Doc<'a>, name: &str) -> Result<()> {
        let mut assignments = doc
            .root
            .children()
            .map(Walk::bare)
            .filter(|it| it.field("left").is_some_and(|it| it.is("module.exports")));
        if assignments.any(|it| {
            it.field("right")
                .is_some_and(|it| !it.is_a("object identifier function_expression arrow_function class"))
        }) {
            refuse!("{} exports one value, to which `{name}` cannot be added", doc.file.path);
        }
        let line_end = if doc.text.ends_with(b"\n") || doc.text.is_empty() { "" } else { "\n" };
        patch.insert(
            doc.file,
            doc.whole().end,
            format!("{line_end}\nmodule.exports.{name} = {name}{}\n", semicolon(self.style(doc))),
        );
        Ok(())
    }
}

impl Importer for Modules<'_> {
    fn named<'a>(&self, scene: &Scene<'a>, wanted: Wanted<'_, 'a>, into: Doc<'a>) -> Result<String> {
        let Wanted { decl, home, local, like } = wanted;
        let (name, like_statement) = (decl.name(), like.map(|it| into.statement(it)));
        let (path, end) = (self.quoted(into, &self.specifier(into, &home.path)), semicolon(self.style(into)));
        let entry =
            |between: &str| if local == name { name.to_owned() } else { format!("{name}{between}{local}") };
        let is_common = like_statement
            .map_or(System::of(into).unwrap_or(self.system) == System::Common, |it| {
                !it.is_a("import_statement export_statement")
            });
        if let Some(odd) =
            like_statement.filter(|it| is_common && !it.is_a("lexical_declaration variable_declaration"))
        {
            refuse!("it is passed on in a form that we cannot rewrite, at {}", into.site(odd.start()));
        }
        if is_common {
            return Ok(format!("const {{ {} }} = require({path}){end}", entry(": ")));
        }
        let verb =
            if like_statement.is_some_and(|it| it.is_a("export_statement")) { "export" } else { "import" };
        // A compiler that sees one file at a time must be told that there is no value to pass on.
        let has_no_value = verb == "export"
            && bound(scene.doc(decl.file)?, name)
                .all(|it| matches!(it.symbol().kind, Kind::Interface | Kind::Alias));
        let is_type = has_no_value || like.is_some_and(|it| self.is_for_types(into, it));
        Ok(format!("{verb}{} {{ {} }} from {path}{end}", if is_type { " type" } else { "" }, entry(" as ")))
    }

    fn repeated<'a>(
        &self,
        _: &Scene<'a>,
        from: Doc<'a>,
        import: SymbolId,
        into: Doc<'a>,
    ) -> Result<Option<String>> {
        let Some(name) =
            imports::name_of(from, import).filter(|it| from.statement(*it).parent() == Some(from.root))
        else {
            return Ok(None);
        };
        let (statement, declarator) = (from.statement(name), name.inside("variable_declarator"));
        let Some(string) = source(declarator.unwrap_or(statement)) else { return Ok(None) };
        let (written, end) = (unquoted(string), semicolon(self.style(into)));
        let rebased = || {
            let stem = paths::join(paths::folder(&from.file.path), &written)?;
            Some(relative_path(&into.file.path, &stem) + if written.ends_with('/') { "/" } else { "" })
        };
        let Some(path) = (if written.starts_with('.') { rebased() } else { Some(written.clone()) }) else {
            return Ok(None);
        };
        let (path, entry) = (self.quoted(into, &path), imports::entry(from, name));
        let Some(value) = declarator.and_then(|it| it.field("value")) else {
            let clause = if entry.is_a("import_specifier") {
                format!("{{ {} }}", entry.text().trim_start_matches("type "))
            } else {
                entry.text().into_owned()
            };
            return Ok(statement.has("import_clause").then(|| format!("import {clause} from {path}{end}")));
        };
        let binding = if Some(entry) == declarator {
            name.text().into_owned()
        } else {
            format!("{{ {} }}", entry.text())
        };
        Ok(Some(format!("const {binding} = {}{end}", value.text().replacen(&*string.text(), &path, 1))))
    }

    fn publish<'a>(&self, patch: &mut Patch, doc: Doc<'a>, decl: Decl<'a>) -> Result<()> {
        let mut namesakes =
            doc.facts.members_named(SymbolId::FILE, Name::of(decl.name())).map(|id| doc.facts.symbol(id));
        if namesakes.any(|it| it.is(Flags::EXPORT_ONLY) || !it.is(Flags::FILE_PRIVATE)) {
            return Ok(());
        }
        patch.widened.insert(decl.name().to_owned());
        if System::of(doc) == Some(System::Common) {
            return self.export_at_end(patch, doc, decl.name());
        }
        for statement in bound(doc, decl.name()).map(|it| doc.top(doc.node_at(it.symbol().at))) {
            match statement.is_a(super::DECLARATIONS) {
                true => patch.prefix(doc.file, statement.span(), "export "),
                false => patch.insert(
                    doc.file,
                    text::line_end(doc.text, statement.end()),
                    format!("export {{ {} }}{}\n", decl.name(), semicolon(doc)),
                ),
            }
        }
        Ok(())
    }

    fn is_for_types(&self, _: Doc<'_>, name: Node<'_>) -> bool {
        let is_marked = |it: Node<'_>| {
            it.is_a("import_statement import_specifier export_statement export_specifier") && it.has("type")
        };
        name.and_ancestors().any(|it| it.is_comment() || it.is_a(TYPE_PLACES) || is_marked(it))
    }

    /// `require` gives what a module has exported so far, and an `import` stays bound.
    fn tolerates_cycles(&self, _: Doc<'_>) -> bool {
        self.system == System::Standard
    }

    fn for_types_only(&self, doc: Doc<'_>, statement: String) -> String {
        let rest = match statement.strip_prefix("const ") {
            Some(required) => required.replacen(" = require(", " from ", 1).replacen(')', "", 1),
            None => statement.replacen("import ", "", 1),
        };
        if is_typed(doc) {
            format!("import type {rest}")
        } else {
            format!("/** @import {} */", rest.trim_end_matches(';'))
        }
    }
}

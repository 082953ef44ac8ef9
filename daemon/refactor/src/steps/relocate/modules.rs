//! Moving between files that import names from each other as they load, where a cycle can break them.

use aracne_model::{Expr, Kind, Span, SymbolId};
use aracne_topology::{Decl, File, FileId, Role};
use rustc_hash::FxHashSet;

use super::{Form, Move, Need, Use, bound, dotted, is_deferred, needs};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::effects::is_written;
use crate::code::{Doc, Node, Scene, Walk, imports, text};

/// Names that mean something else in each file.
const PER_FILE: [&str; 9] = [
    "__file__",
    "__name__",
    "__package__",
    "globals",
    "__dirname",
    "__filename",
    "module",
    "exports",
    "require",
];

/// The earliest that a name's value is asked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    Load,
    Call,
    /// Only a type checker reads it.
    Never,
}

/// One name that a file is to import from another of the project's.
pub struct Wanted<'w, 'a> {
    pub decl: Decl<'a>,
    pub home: &'a File,
    pub local: &'w str,
    /// The import that it replaces, whose form it takes.
    pub like: Option<Node<'a>>,
}

pub trait Importer {
    fn named<'a>(&self, scene: &Scene<'a>, wanted: Wanted<'_, 'a>, into: Doc<'a>) -> Result<String>;

    /// A statement for `into` that binds what an import of `from` does. Nothing if it must come through `from`.
    fn repeated<'a>(
        &self,
        scene: &Scene<'a>,
        from: Doc<'a>,
        import: SymbolId,
        into: Doc<'a>,
    ) -> Result<Option<String>>;

    /// Lets other files import a top-level declaration.
    fn publish<'a>(&self, _: &mut Patch, _: Doc<'a>, _decl: Decl<'a>) -> Result<()> {
        Ok(())
    }

    /// Whether only a type checker reads a name, or an import.
    fn is_for_types(&self, doc: Doc<'_>, name: Node<'_>) -> bool;

    /// Whether modules may import each other, so long as neither uses the other while it loads.
    fn tolerates_cycles(&self, doc: Doc<'_>) -> bool;

    /// The statement, as one that does not run.
    fn for_types_only(&self, doc: Doc<'_>, statement: String) -> String;
}

pub fn timing(importer: &dyn Importer, doc: Doc<'_>, uses: &[Node<'_>]) -> Timing {
    let of = |it: &Node<'_>| match (importer.is_for_types(doc, *it), is_deferred(doc, *it)) {
        (true, _) => Timing::Never,
        (_, true) => Timing::Call,
        _ => Timing::Load,
    };
    uses.iter().map(of).min().unwrap_or(Timing::Never)
}

/// The files that loading one loads, however indirectly, and itself.
fn loaded(scene: &Scene<'_>, first: &File) -> Result<FxHashSet<FileId>> {
    let (mut seen, mut open) = (FxHashSet::from_iter([first.id]), vec![first.id]);
    while let Some(file) = open.pop().map(|id| scene.file(id)) {
        for link in file
            .resolution
            .links
            .iter()
            .filter(|it| it.role == Role::Imports && !seen.contains(&it.target.file))
            .collect::<Vec<_>>()
        {
            let facts = &file.facts;
            let at = facts.expr(link.expr).position().unwrap_or_default();
            let is_late = facts.ancestry(facts.owner(link.expr)).any(|id| {
                facts.symbol(id).kind.is_callable()
                    && (facts.detail(id).span.contains(at) || !facts.symbol(id).is(aracne_model::Flags::NODE))
            });
            if !is_late && !is_never_run(scene.text(file)?, at) && seen.insert(link.target.file) {
                open.push(link.target.file);
            }
        }
    }
    Ok(seen)
}

/// By its lines alone, since this is asked of every file that is loaded.
fn is_never_run(source: &[u8], at: u32) -> bool {
    let lines = source[..text::line_end(source, at) as usize]
        .rsplit(|&byte| byte == b'\n')
        .filter(|it| !text::is_blank(it));
    let outermost =
        lines.into_iter().find(|line| line.first().is_some_and(u8::is_ascii_alphabetic)).unwrap_or_default();
    outermost.starts_with(b"import type ")
        || outermost.starts_with(b"if ") && text::has_word(outermost, "TYPE_CHECKING")
}

/// Imports into `to` what some text of `from` names. `importers` are about to import `to`. An import that
/// would close a cycle goes into the functions of that text, if `may_defer`.
pub struct Supply<'s, 'a> {
    pub scene: &'s Scene<'a>,
    pub importer: &'s dyn Importer,
    pub from: Doc<'a>,
    pub to: Doc<'a>,
    pub importers: &'s [FileId],
    pub may_defer: bool,
}

impl<'a> Supply<'_, 'a> {
    pub fn supply(&self, patch: &mut Patch, spans: &[Span]) -> Result<()> {
        let Supply { scene, importer, from, to, .. } = *self;
        for need in needs(scene, from, spans) {
            let is_relative = |it: &Node<'a>| {
                it.parent().is_some_and(|it| it.text().contains("('.") || it.text().contains("(\"."))
            };
            let is_beside =
                crate::code::paths::folder(&from.file.path) == crate::code::paths::folder(&to.file.path);
            let is_harmless = need.name == "require" && (is_beside || !need.uses.iter().any(is_relative));
            if need.binding.is_none() && PER_FILE.contains(&need.name) && !is_harmless {
                refuse!(
                    "`{}` means something else in another file, at {}",
                    need.name,
                    from.site(need.uses[0].start())
                );
            }
            check_is_not_patched(scene, from, &need)?;
            let when = timing(importer, from, &need.uses);
            let Some((statement, home)) = self.statement(patch, &need, when)? else { continue };
            let reached = home.map(|it| loaded(scene, it)).transpose()?.unwrap_or_default();
            let is_cyclic =
                reached.contains(&to.file.id) || self.importers.iter().any(|it| reached.contains(it));
            let was_for_types = need
                .binding
                .and_then(|it| imports::name_of(from, it))
                .is_some_and(|it| importer.is_for_types(from, it));
            match when {
                Timing::Never if is_cyclic || was_for_types => {
                    patch.import(to.file, importer.for_types_only(to, statement))
                }
                _ if !is_cyclic => patch.import(to.file, statement),
                Timing::Call if importer.tolerates_cycles(to) => {
                    patch.note(format!(
                        "{} is now in an import cycle, which only its functions use",
                        to.file.path
                    ));
                    patch.import(to.file, statement);
                }
                Timing::Call if self.may_defer => self.defer(patch, &need, &statement)?,
                _ => refuse!("importing `{}` into {} would make an import cycle", need.name, to.file.path),
            }
        }
        Ok(())
    }

    /// What would import a name, and the project's file that it loads. Nothing if none is needed.
    fn statement(
        &self,
        patch: &mut Patch,
        need: &Need<'a>,
        when: Timing,
    ) -> Result<Option<(String, Option<&'a File>)>> {
        let Supply { scene, importer, from, to, .. } = *self;
        let own = need.binding.map(|it| from.decl(it));
        let import = own.filter(|it| it.symbol().kind == Kind::Import);
        // A name that the file neither declares nor imports comes through a glob, or else is global.
        let has_globs = from
            .facts
            .symbols
            .iter()
            .any(|it| it.kind == Kind::Glob && !it.is(aracne_model::Flags::EXPORT_ONLY));
        let decl =
            need.decl.filter(|it| it.symbol().parent == SymbolId::FILE && (own.is_some() || has_globs));
        if decl.is_some_and(|it| it.file.id == to.file.id && it.name() == need.name)
            || own.is_none() && decl.is_none()
        {
            return Ok(None);
        }
        let repeated = import.map(|it| importer.repeated(scene, from, it.id, to)).transpose()?.flatten();
        if let Some(there) = bound(to, need.name).next() {
            let is_import = there.symbol().kind == Kind::Import;
            let is_same = is_import
                && (need.decl.is_some() && scene.named(to.file, there.symbol().value) == need.decl
                    || repeated.is_some() && importer.repeated(scene, to, there.id, to)? == repeated
                    || import
                        .and_then(|it| scene.imported_file(from.file, it.id))
                        .zip(scene.imported_file(to.file, there.id))
                        .is_some_and(|(a, b)| a.id == b.id));
            let is_weak = imports::name_of(to, there.id).is_some_and(|it| importer.is_for_types(to, it))
                && when < Timing::Never;
            match (is_same, is_weak) {
                (true, false) => return Ok(None),
                (true, true) if !importer.tolerates_cycles(to) => {}
                _ => refuse!(
                    "`{}` means something else at {}",
                    need.name,
                    to.site(crate::code::name_position(there))
                ),
            }
        }
        if let Some((statement, import)) = repeated.zip(import) {
            return Ok(Some((statement, scene.imported_file(from.file, import.id))));
        }
        let decl =
            own.filter(|it| it.symbol().kind != Kind::Import).or(decl).or(own).expect("one of them is there");
        let home = scene.doc(decl.file)?;
        check_is_fixed(home, decl)?;
        importer.publish(patch, home, decl)?;
        let statement =
            importer.named(scene, Wanted { decl, home: decl.file, local: need.name, like: None }, to)?;
        Ok(Some((statement, Some(decl.file))))
    }

    fn defer(&self, patch: &mut Patch, need: &Need<'a>, statement: &str) -> Result<()> {
        let from = self.from;
        for &name in need.uses.iter().filter(|it| !self.importer.is_for_types(from, **it)) {
            let is_body = |it: &Node<'a>| {
                it.field_name() == "body" && it.parent().is_some_and(|it| it.is_a(from.kinds.functions))
            };
            let body = name.ancestors().filter(is_body).last().filter(|it| it.is_a(from.kinds.blocks));
            let first = body.and_then(|it| it.children().find(|it| !it.bare().is_a("string")));
            let Some(first) = first
                .map(|it| from.preamble(it).last().unwrap_or(it))
                .filter(|it| text::starts_line(from.text, it.start()) || statement.ends_with(';'))
            else {
                refuse!("importing `{}` into {} would make an import cycle", need.name, self.to.file.path);
            };
            let gap = if text::starts_line(from.text, first.start()) {
                format!("\n{}", from.indentation(first))
            } else {
                " ".to_owned()
            };
            patch.insert(from.file, first.start(), format!("{statement}{gap}"));
            patch.note(format!("`{}` is imported where it is used, to avoid an import cycle", need.name));
        }
        if need
            .uses
            .iter()
            .any(|it| self.importer.is_for_types(from, *it) && !is_deferred(from, *it) && !it.is_comment())
        {
            patch.import(self.to.file, self.importer.for_types_only(self.to, statement.to_owned()));
        }
        Ok(())
    }
}

/// `module.name = …` reaches only the code that is in that module.
fn check_is_not_patched<'a>(scene: &Scene<'a>, from: Doc<'a>, need: &Need<'a>) -> Result<()> {
    for file in scene
        .spelling(need.name, from.file)
        .into_iter()
        .filter(|it| need.binding.is_some() && it.id != from.file.id)
    {
        let member = format!(".{} = ", need.name);
        for at in memchr::memmem::find_iter(scene.text(file)?, &member).map(|at| at as u32 + 1) {
            let doc = scene.doc(file)?;
            let reach = doc.reference(doc.node_at(at)).map(|it| scene.graph.reaches(file, &[it]).remove(0));
            if reach.is_some_and(|it| it.module == Some(from.file.id)) {
                refuse!(
                    "it uses `{}`, which is replaced in its present module, at {}",
                    need.name,
                    doc.site(at)
                );
            }
        }
    }
    Ok(())
}

/// An import is a copy, or cannot be assigned to.
fn check_is_fixed(doc: Doc<'_>, decl: Decl<'_>) -> Result<()> {
    let is_global = |it: &Node<'_>| it.is_a("global_statement") && text::has_word(it.bytes(), decl.name());
    match doc
        .uses(decl.id)
        .into_iter()
        .find(|it| is_written(doc, *it))
        .or(doc.root.descendants().find(is_global))
    {
        Some(write) => refuse!(
            "`{}` is assigned, which an import would not follow, at {}",
            decl.name(),
            doc.site(write.start())
        ),
        None => Ok(()),
    }
}

/// Points every use at the new file, and supplies that. Gives its first statement that uses the target.
pub fn relink<'a>(
    moving: &Move<'_, 'a>,
    patch: &mut Patch,
    importer: &dyn Importer,
) -> Result<(bool, Option<Node<'a>>)> {
    let Move { scene, target, from, to, .. } = *moving;
    moving.check_name_is_free()?;
    check_is_fixed(from, target)?;
    let (uses, mut importers) = (moving.uses()?, Vec::new());
    let import = |doc: Doc<'a>, local: &str, like| {
        importer.named(scene, Wanted { decl: target, home: to.file, local, like }, doc)
    };
    for group in uses.chunk_by(|one, other| one.doc.file.id == other.doc.file.id) {
        let (doc, mut entries) = (group[0].doc, Vec::new());
        let (is_home, mut is_needed) = (doc.file.id == to.file.id, false);
        for &Use { name, form, is_direct, .. } in group {
            if is_written(doc, dotted(name)) && !matches!(form, Form::Import(_)) {
                refuse!(
                    "`{}` is assigned, which an import would not follow, at {}",
                    target.name(),
                    doc.site(name.start())
                );
            }
            match form {
                Form::Import(id) if is_home && doc.facts.symbol_text(id) == target.name() => {
                    entries.push((name, String::new()))
                }
                Form::Import(id) if is_home => refuse!(
                    "{} imports it as `{}`; rename that first",
                    to.file.path,
                    doc.facts.symbol_text(id)
                ),
                Form::Import(id) if is_direct => {
                    entries.push((name, import(doc, doc.facts.symbol_text(id), Some(name))?))
                }
                Form::Qualified
                    if is_direct && doc.file.id != from.file.id || form == Form::Qualified && is_home =>
                {
                    patch.replace(
                        doc.file,
                        dotted(name).span(),
                        Code::standing(target.name(), doc.file, name.start()),
                    );
                    is_needed |= !group.iter().any(|it| matches!(it.form, Form::Import(id) if doc.facts.symbol_text(id) == target.name()));
                }
                Form::Qualified => is_needed |= doc.file.id == from.file.id,
                Form::Bare => is_needed = true,
                _ => {}
            }
        }
        if is_needed && !is_home {
            let names: Vec<_> = group.iter().map(|it| it.name).collect();
            let statement = import(doc, target.name(), None)?;
            let is_for_types = timing(importer, doc, &names) == Timing::Never
                && doc.file.id == from.file.id
                && !names.iter().any(|it| it.is_comment());
            patch.import(
                doc.file,
                if is_for_types && importer.tolerates_cycles(doc) {
                    importer.for_types_only(doc, statement)
                } else {
                    statement
                },
            );
        }
        if !is_home && (is_needed || !entries.is_empty()) {
            importers.push(doc.file.id);
        }
        imports::remove(doc, patch, &entries);
    }
    for doc in globbers(moving)? {
        let glob = doc.facts.symbol_ids().find(|&it| {
            doc.facts.symbol(it).kind == Kind::Glob
                && scene.imported_file(doc.file, it).is_some_and(|it| it.id == from.file.id)
        });
        let like = glob.map(|it| doc.node_at(doc.facts.detail(it).span.start));
        let (statement, added) = (doc.statement(like.unwrap_or(doc.root)), import(doc, target.name(), like)?);
        patch.imports.entry(doc.file.id).or_default().remove(&added);
        patch.imports.retain(|_, all| !all.is_empty());
        patch.insert(doc.file, statement.end(), format!("\n{}{added}", doc.indentation(statement)));
        importers.push(doc.file.id);
    }
    let is_hoisted =
        importer.tolerates_cycles(to) && !matches!(target.symbol().kind, Kind::Class | Kind::Variable);
    let already = loaded(scene, to.file)?;
    for &id in importers.iter().filter(|it| already.contains(it)) {
        let is_late = importer.tolerates_cycles(to)
            && uses
                .iter()
                .filter(|it| it.doc.file.id == id && !matches!(it.form, Form::Import(_)))
                .all(|it| timing(importer, it.doc, &[it.name]) > Timing::Load);
        if !is_hoisted && !is_late {
            refuse!("{} loads {}, which would have to import it back", to.file.path, scene.file(id).path);
        }
        patch.note(format!("{} is now in an import cycle, which only its functions use", to.file.path));
    }
    Supply { scene, importer, from, to, importers: &importers, may_defer: true }
        .supply(patch, &moving.spans)?;
    let own = uses.iter().filter(|it| it.doc.file.id == to.file.id && !matches!(it.form, Form::Import(_)));
    let first = own.map(|it| to.top(it.name)).min_by_key(|it| it.start());
    for need in
        needs(scene, from, &moving.spans).iter().filter(|it| timing(importer, from, &it.uses) == Timing::Load)
    {
        if bound(to, need.name).any(|it| first.is_some_and(|first| it.symbol().at >= first.start())) {
            refuse!(
                "in {} it would have to come both before its first use and after `{}`",
                to.file.path,
                need.name
            );
        }
    }
    Ok((!importers.is_empty(), first))
}

/// The files that take all of the old file's names, the target's among them, and not the new file's.
fn globbers<'a>(moving: &Move<'_, 'a>) -> Result<Vec<Doc<'a>>> {
    let Move { scene, target, from, to, .. } = *moving;
    let takes_all = |file: &'a File, source: &File| {
        let globs = file.facts.symbol_ids().filter(|&it| file.facts.symbol(it).kind == Kind::Glob);
        globs
            .filter(|&it| matches!(file.facts.expr(file.facts.symbol(it).value), Expr::Import { .. }))
            .any(|it| scene.imported_file(file, it).is_some_and(|it| it.id == source.id))
    };
    let is_public = target.symbol().is(aracne_model::Flags::EXPORTED);
    let near = scene
        .graph
        .files_near(Decl::of_file(from.file))
        .into_iter()
        .filter(|it| is_public && it.id != to.file.id);
    near.filter(|it| takes_all(it, from.file) && !takes_all(it, to.file)).map(|it| scene.doc(it)).collect()
}

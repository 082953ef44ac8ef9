//! `move`: a declaration goes to another file. What the languages have in common is here.

pub mod modules;

use aracne_model::{Expr, ExprId, Flags, Kind, Name, Span, SymbolId};
use aracne_topology::{Decl, File};

use crate::change::{Code, Patch};
use crate::code::{Doc, Node, Scene, Walk, binding, leftovers, paths, target, text};
use crate::{LeftoverKind, Result};

/// Creates the file, if there is none. Gives the target's ID, since that may shift its lines.
pub(super) fn prepare(scene: &Scene<'_>, patch: &mut Patch, typed: &str, to: &str) -> Result<String> {
    let (target, path) = resolve(scene, typed, to)?;
    match scene.query.source_file(&path) {
        Some(_) => {}
        None if scene.query.sources.read(&path).is_ok() => {
            refuse!("{path} is not indexed; see `arac status`")
        }
        None => scene.doc(target.file)?.syntax.create(scene, patch, target, &path)?,
    }
    Ok(if target.symbol().is(Flags::NODE) { scene.graph.id(target) } else { typed.to_owned() })
}

pub(super) fn relocate(scene: &Scene<'_>, patch: &mut Patch, typed: &str, to: &str) -> Result<()> {
    let (target, path) = resolve(scene, typed, to)?;
    scene.doc(target.file)?.syntax.relocate(scene, patch, target, &path)?;
    let mentions = leftovers::mentions(scene, target.name(), target.file).into_iter().map(|it| it.leftover);
    let qualified = [".", "::"].map(|it| format!("{it}{}", target.name()));
    patch.leftovers.extend(mentions.filter(|it| {
        it.kind != LeftoverKind::Comment && qualified.iter().any(|name| it.text.contains(name))
    }));
    Ok(())
}

fn resolve<'a>(scene: &Scene<'a>, typed: &str, to: &str) -> Result<(Decl<'a>, String)> {
    let target = target::declaration(scene, typed)?;
    let existing = target::source_file(scene, to).map(|it| it.path.to_string());
    let Some(path) = existing.or(scene.query.paths(to).next().map(String::from)) else {
        refuse!("{to} is outside the repository");
    };
    if aracne_languages::classify(&path)
        .is_none_or(|it| it.is_manifest || it.label != target.file.dialect.label)
    {
        refuse!("{path} is not a {} file", target.file.dialect.label);
    }
    if *path == *target.file.path {
        refuse!("{} is already in {path}", target.name());
    }
    if target.symbol().is(Flags::IN_BLOCK) {
        refuse!("{} is local to a function", target.name());
    }
    Ok((target, path))
}

/// Statements of one file that go to another.
pub struct Move<'s, 'a> {
    pub scene: &'s Scene<'a>,
    pub target: Decl<'a>,
    pub from: Doc<'a>,
    pub to: Doc<'a>,
    pub statements: Vec<Node<'a>>,
    /// Their lines, with their comments.
    pub spans: Vec<Span>,
}

/// A reference to the target from code that stays.
pub struct Use<'a> {
    pub doc: Doc<'a>,
    pub name: Node<'a>,
    pub form: Form,
    /// It is a member of the very file that the target leaves.
    pub is_direct: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// What this import, or re-export, brings in.
    Import(SymbolId),
    /// After a dot.
    Qualified,
    /// A bare name that an import of its own binds.
    Imported,
    /// A bare name that its scope, or a glob, binds.
    Bare,
}

/// A name that some code takes from the file around it.
pub struct Need<'a> {
    pub name: &'a str,
    /// The file's own declaration or import of it.
    pub binding: Option<SymbolId>,
    pub decl: Option<Decl<'a>>,
    pub uses: Vec<Node<'a>>,
}

pub fn needs<'a>(scene: &Scene<'a>, doc: Doc<'a>, spans: &[Span]) -> Vec<Need<'a>> {
    let is_inside =
        |decl: Decl<'_>| decl.file.id == doc.file.id && spans.iter().any(|it| it.contains(decl.symbol().at));
    let mut all: Vec<Need<'a>> = Vec::new();
    for (at, expr) in spans.iter().flat_map(|&it| doc.references(it)) {
        let (bound, decl) = (binding(doc.facts, expr), scene.named(doc.file, expr));
        let is_local =
            bound.map(|it| doc.decl(it)).is_some_and(|it| it.symbol().is(Flags::IN_BLOCK) || is_inside(it));
        if !matches!(doc.facts.expr(expr), Expr::Name { .. } | Expr::Bound { .. })
            || is_local
            || decl.is_some_and(is_inside)
        {
            continue;
        }
        let (name, node) = (doc.facts.reference_text(expr), doc.node_at(at));
        match all.iter_mut().find(|it| it.name == name && it.binding == bound && it.decl == decl) {
            Some(known) => known.uses.push(node),
            None => all.push(Need { name, binding: bound, decl, uses: vec![node] }),
        }
    }
    all
}

/// The file's own top-level symbols of a name.
pub fn bound<'a>(doc: Doc<'a>, name: &str) -> impl Iterator<Item = Decl<'a>> + use<'a> {
    let all = doc.facts.members_named(SymbolId::FILE, Name::of(name)).map(move |id| doc.decl(id));
    all.filter(|it| !it.symbol().is(Flags::EXPORT_ONLY) && it.symbol().kind != Kind::Extension)
}

impl<'s, 'a> Move<'s, 'a> {
    pub fn new(
        scene: &'s Scene<'a>,
        target: Decl<'a>,
        to: &str,
        mut statements: Vec<Node<'a>>,
    ) -> Result<Self> {
        let from = scene.doc(target.file)?;
        let Some(to) = scene.query.source_file(to) else { refuse!("{to} would not be indexed") };
        statements.sort_by_key(|it| it.start());
        statements.dedup();
        let mut spans: Vec<Span> = Vec::new();
        for &statement in &statements {
            from.require_sound(statement)?;
            let lines = from.extent(statement)?;
            match spans.last_mut() {
                Some(last)
                    if text::is_blank(
                        from.text.get(last.end as usize..lines.start as usize).unwrap_or_default(),
                    ) =>
                {
                    *last = last.to(lines)
                }
                _ => spans.push(lines),
            }
        }
        let to = scene.doc(to)?;
        if str::from_utf8(from.text).is_ok() != str::from_utf8(to.text).is_ok()
            && spans.iter().any(|it| !from.text[it.range()].is_ascii())
        {
            refuse!("{} and {} have different encodings", from.file.path, to.file.path);
        }
        Ok(Move { scene, target, from, to, statements, spans })
    }

    /// The top-level statements that declare the target's name, which must declare nothing else.
    pub fn declaring(doc: Doc<'a>, target: Decl<'a>) -> Result<Vec<Node<'a>>> {
        let own = bound(doc, target.name()).filter(|it| it.symbol().kind != Kind::Import);
        let statements: Vec<Node<'a>> = own.map(|it| doc.statement(doc.node_at(it.symbol().at))).collect();
        if target.symbol().parent != SymbolId::FILE
            || statements.is_empty()
            || statements.iter().any(|it| it.parent() != Some(doc.root))
        {
            refuse!("{} is not a declaration of its own at the top of its file", target.name());
        }
        let is_other = |it: &(u32, SymbolId)| {
            let symbol = doc.facts.symbol(it.1);
            symbol.parent == SymbolId::FILE
                && !symbol.is(Flags::IN_BLOCK)
                && doc.facts.symbol_text(it.1) != target.name()
        };
        match statements.iter().flat_map(|it| doc.symbols(it.span())).find(is_other) {
            Some((_, other)) => {
                refuse!("{} is declared together with {}", target.name(), doc.facts.symbol_text(other))
            }
            None => Ok(statements),
        }
    }

    pub fn holds(&self, file: &File, at: u32) -> bool {
        file.id == self.from.file.id && self.spans.iter().any(|it| it.contains(at))
    }

    pub fn takes(&self, decl: Decl<'_>) -> bool {
        self.holds(decl.file, crate::code::name_position(decl))
    }

    /// Refuses if the new file declares the name itself, or imports another thing by it.
    pub fn check_name_is_free(&self) -> Result<()> {
        let is_it =
            |it: &Decl<'a>| self.scene.named(it.file, it.symbol().value).is_some_and(|it| self.takes(it));
        match bound(self.to, self.target.name()).find(|it| it.symbol().kind != Kind::Import || !is_it(it)) {
            Some(rival) => {
                refuse!("`{}` is taken, at {}", rival.name(), self.to.site(crate::code::name_position(rival)))
            }
            None => Ok(()),
        }
    }

    /// By path and position.
    pub fn uses(&self) -> Result<Vec<Use<'a>>> {
        let (graph, name, mut uses) = (self.scene.graph, self.target.name(), Vec::new());
        for file in self.scene.spelling(name, self.from.file) {
            let facts = &file.facts;
            let is_it = |id: &ExprId| {
                facts.reference_text(*id) == name
                    && facts.expr(*id).position().is_some_and(|at| !self.holds(file, at))
            };
            let exprs: Vec<ExprId> = (0..facts.exprs.len() as u32).map(ExprId).filter(is_it).collect();
            for (&expr, reach) in exprs.iter().zip(graph.reaches(file, &exprs)) {
                let mut meant =
                    reach.symbols.iter().filter_map(|&it| graph.decl(it)).chain(self.scene.named(file, expr));
                if !meant.any(|it| {
                    it.name() == name && it.symbol().parent == self.target.symbol().parent && self.takes(it)
                }) {
                    continue;
                }
                let doc = self.scene.doc(file)?;
                let is_member = matches!(facts.expr(expr), Expr::Member { .. });
                let import = facts
                    .symbol_ids()
                    .find(|&it| facts.symbol(it).kind == Kind::Import && facts.symbol(it).value == expr);
                let form = match import
                    .filter(|&it| is_member && !crate::code::family::is_member(doc.decl(it)))
                {
                    Some(import) => Form::Import(import),
                    None if is_member => Form::Qualified,
                    None if binding(facts, expr).is_some_and(|it| facts.symbol(it).kind == Kind::Import) => {
                        Form::Imported
                    }
                    None => Form::Bare,
                };
                let node = doc.node_at(facts.expr(expr).position().unwrap_or_default());
                uses.push(Use { doc, name: node, form, is_direct: reach.module == Some(self.from.file.id) });
            }
        }
        Ok(uses)
    }

    /// Takes the statements out, and gives their lines, apart by `gap`.
    pub fn take_out(&self, patch: &mut Patch, gap: &str) -> Code {
        let (from, has_imports) = (self.from, patch.imports.contains_key(&self.from.file.id));
        let copies = self.spans.iter().map(|&span| {
            let wide = text::with_gap(from.text, span);
            // New imports may go where the gap above it starts.
            patch.cut(
                from.file,
                if has_imports && wide.start < span.start && wide.end as usize != from.text.len() {
                    span
                } else {
                    wide
                },
                "",
            );
            code![
                Code::copy(from.file, span),
                if from.text[span.range()].ends_with(b"\n") { "" } else { "\n" }
            ]
        });
        Code::joined(copies.collect::<Vec<_>>(), gap)
    }

    /// Puts whole lines above a statement of the new file, or at its end.
    pub fn put(&self, patch: &mut Patch, code: Code, above: Option<Node<'a>>, gap: &str) {
        let to = self.to;
        let Some(statement) = above else {
            let is_empty = to.text.trim_ascii().is_empty();
            let gap = if is_empty && !patch.imports.contains_key(&to.file.id) || to.text.ends_with(b"\n\n") {
                ""
            } else {
                gap
            };
            let line_end = if is_empty || to.text.ends_with(b"\n") { "" } else { "\n" };
            return patch.insert(to.file, to.whole().end, code![line_end, gap, code]);
        };
        let first = to.preamble(statement).last().unwrap_or(statement);
        patch.insert(to.file, text::line_start(to.text, first.start()), code![code, gap]);
    }
}

/// From the folder of one file to another path, as `./a` or `../b/c`.
pub fn relative_path(from: &str, to: &str) -> String {
    let folder: Vec<&str> = paths::folder(from).split('/').filter(|it| !it.is_empty()).collect();
    let target: Vec<&str> = to.split('/').filter(|it| !it.is_empty()).collect();
    let shared = folder.iter().zip(&target).take_while(|(one, other)| one == other).count();
    let climb = if shared == folder.len() { vec!["."] } else { vec![".."; folder.len() - shared] };
    [&climb, &target[shared..]].concat().join("/")
}

/// The whole of `a.b.name`, given its last name.
pub fn dotted(name: Node<'_>) -> Node<'_> {
    name.parent()
        .filter(|it| it.end() == name.end() && it.has(".") && !name.is_a("string_content"))
        .unwrap_or(name)
}

pub fn is_deferred(doc: Doc<'_>, node: Node<'_>) -> bool {
    // Python's default values are evaluated where the function is defined; JavaScript's, at each call.
    node.and_ancestors().any(|it| {
        (it.field_name() == "body" || it.is_a("formal_parameters"))
            && it.parent().is_some_and(|it| it.is_a(doc.kinds.functions))
    })
}

//! Making names mean the same in another file, or another package.

use aracne_model::{Expr, Flags, Kind, Span};
use aracne_topology::{Decl, File};

use super::access::{Distance, widen};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::family::{heirs, is_member, parent};
use crate::code::{Doc, Scene, Walk};
use crate::languages::Respellings;
use crate::steps::relocate::{bound, needs};

/// The file in which some code is to stand, and the package that it will then have.
#[derive(Clone, Copy)]
pub(super) struct Home<'p, 'a> {
    pub doc: Doc<'a>,
    pub package: &'p str,
}

pub(super) fn package_of(file: &File) -> &str {
    &file.placement().module
}

impl<'a> Home<'a, 'a> {
    pub fn of(doc: Doc<'a>) -> Self {
        Home { doc, package: package_of(doc.file) }
    }
}

impl<'a> Home<'_, 'a> {
    /// Imports a top-level type that is, or will be, in `package`.
    pub fn import(self, patch: &mut Patch, package: &str, name: &str) -> Result<()> {
        let statement = format!("import {package}.{name};");
        let rival = bound(self.doc, name).find(|it| {
            self.doc.spelled(it.detail().span) != statement
                && it.symbol().spaces.intersects(aracne_model::Spaces::TYPE)
        });
        match rival {
            _ if package == self.package => {}
            Some(rival) => refuse!("`{name}` means something else at {}", self.doc.site(rival.symbol().at)),
            None if package.is_empty() => refuse!("{name} is in no package, and so cannot be imported"),
            None => patch.import(self.doc.file, statement),
        }
        Ok(())
    }

    /// `Outer.Inner`, whose first name is imported.
    pub fn spell(self, patch: &mut Patch, ty: Decl<'a>) -> Result<String> {
        if is_member(ty) {
            return Ok(format!("{}.{}", self.spell(patch, parent(ty))?, ty.name()));
        }
        self.import(patch, package_of(ty.file), ty.name())?;
        Ok(ty.name().to_owned())
    }
}

pub(super) fn carry<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    from: Doc<'a>,
    spans: &[Span],
    home: Home<'_, 'a>,
) -> Result<Respellings> {
    let is_carried =
        |decl: Decl<'a>| decl.file.id == from.file.id && spans.iter().any(|it| it.contains(decl.symbol().at));
    for (at, expr) in
        spans.iter().flat_map(|&it| from.references(it)).filter(|it| !from.node_at(it.0).is_comment())
    {
        for (_, decl) in
            scene.links(from.file, expr).filter(|it| !is_carried(it.1) && it.1.file.id != home.doc.file.id)
        {
            let around = from.facts.ancestry(from.facts.owner(expr)).map(|id| from.decl(id));
            let is_inherited = || {
                around.filter(|it| is_carried(*it)).any(|ty| heirs(scene.graph, parent(decl)).contains(&ty))
            };
            let is_own = matches!(from.facts.expr(expr), Expr::Name { .. })
                || [&b"this."[..], b"super."].iter().any(|it| from.text[..at as usize].ends_with(it))
                || from.node_at(at).is("super");
            let distance = match package_of(decl.file) == home.package {
                true => Distance::Package,
                false
                    if is_own
                        && is_member(decl)
                        && !from.text[..at as usize].ends_with(b"new ")
                        && is_inherited() =>
                {
                    Distance::Subclass
                }
                false => Distance::World,
            };
            widen(scene, patch, decl, distance)?;
        }
    }
    let (mut respellings, is_same_file) = (Vec::new(), from.file.id == home.doc.file.id);
    for need in needs(scene, from, spans) {
        let import = need.binding.map(|it| from.decl(it)).filter(|it| it.symbol().kind == Kind::Import);
        let ty = need.decl.map(|it| if it.symbol().is(Flags::CONSTRUCTOR) { parent(it) } else { it });
        match (import, ty) {
            (_, Some(decl))
                if is_carried(decl)
                    || decl.file.id == home.doc.file.id && (!is_member(decl) || import.is_some()) => {}
            (Some(_), _) if is_same_file => {}
            (Some(_), Some(decl)) if !is_member(decl) => {
                home.import(patch, package_of(decl.file), need.name)?
            }
            (Some(import), _) => repeat(patch, from, import, home.doc)?,
            (None, Some(decl)) if decl.name() != need.name => {}
            (None, Some(decl)) if !is_member(decl) => home.import(patch, package_of(decl.file), need.name)?,
            (None, Some(decl))
                if decl.symbol().is(Flags::STATIC)
                    || !matches!(decl.symbol().kind, Kind::Field | Kind::Function) =>
            {
                let is_inherited = from
                    .symbols(spans[0])
                    .next()
                    .is_some_and(|it| heirs(scene.graph, parent(decl)).contains(&from.decl(it.1)));
                for name in need.uses.iter().filter(|it| {
                    !is_same_file && !is_inherited && !it.is_comment() && it.inside("switch_label").is_none()
                }) {
                    respellings.push((
                        name.span(),
                        code![
                            home.spell(patch, parent(decl))?,
                            ".",
                            Code::standing(need.name, from.file, name.start())
                        ],
                    ));
                }
            }
            // It may come from any glob of the right kind.
            (None, None) if !is_same_file => {
                let is_type = need.name.starts_with(char::is_uppercase)
                    && need.name.contains(char::is_lowercase)
                    || need.uses.iter().any(|it| it.is_a("type_identifier"));
                let globs =
                    from.root.children().filter(|it| it.has("asterisk") && it.has("static") != is_type);
                globs.for_each(|it| patch.import(home.doc.file, it.text().into_owned()));
            }
            _ => {}
        }
    }
    Ok(respellings)
}

fn repeat<'a>(patch: &mut Patch, from: Doc<'a>, import: Decl<'a>, to: Doc<'a>) -> Result<()> {
    let statement = from.spelled(import.detail().span);
    match bound(to, import.name()).find(|it| to.spelled(it.detail().span) != statement) {
        Some(rival) => refuse!("`{}` means something else at {}", rival.name(), to.site(rival.symbol().at)),
        None => patch.import(to.file, statement.into_owned()),
    }
    Ok(())
}

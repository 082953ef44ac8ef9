//! Moving code to another file, of its own package or another.

use aracne_model::{Flags, Kind, Span, SymbolId};
use aracne_topology::{Decl, File};

use super::imports::{closure, home_of, package_name, path_of, qualifier, qualifier_of};
use super::{is_exported, share_package};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::family::parent;
use crate::code::{Doc, Node, Scene, Walk, paths, text};
use crate::languages::Respellings;
use crate::steps::relocate::{Form, Move, dotted, needs};

fn is_test(file: &File) -> bool {
    file.path.ends_with("_test.go")
}

fn build_line(doc: Doc<'_>) -> String {
    let mut heading = doc.root.all_children().take_while(|it| it.is_comment());
    heading
        .find(|it| it.bytes().starts_with(b"//go:build"))
        .map(|it| format!("{}\n\n", it.text().trim_end()))
        .unwrap_or_default()
}

pub(super) fn create<'a>(scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
    let (from, folder) = (scene.doc(target.file)?, paths::folder(path));
    let is_neighbour = |it: &&File| paths::folder(&it.path) == folder && it.path.ends_with(".go");
    let neighbours = scene.graph.files().map(|it| &**it).filter(|it| is_neighbour(it) && !is_test(it));
    let name = match Some(target.file)
        .filter(is_neighbour)
        .or(neighbours.min_by_key(|it| (it.placement().excluded_from, &it.path)))
    {
        Some(model) => package_name(scene.doc(model)?),
        None => text::words(paths::file_name(folder)).collect(),
    };
    patch.create(path, format!("{}package {name}\n", build_line(from)), target.file);
    Ok(())
}

/// `importers` are about to import the package of `to`.
pub(super) fn carry<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    from: Doc<'a>,
    spans: &[Span],
    to: Doc<'a>,
    importers: &[&'a File],
) -> Result<Respellings> {
    let (mut respellings, mut imported) = (Vec::new(), Vec::new());
    for (at, expr) in spans.iter().flat_map(|&it| from.references(it)) {
        let stays = |it: &Decl<'a>| {
            !it.symbol().is(Flags::IN_BLOCK)
                && (it.file.id != from.file.id || !spans.iter().any(|span| span.contains(it.symbol().at)))
        };
        let is_hidden = |it: &Decl<'a>| {
            !is_exported(it.name()) && !share_package(it.file, to.file)
                || is_test(it.file) && !is_test(to.file)
        };
        if let Some(hidden) =
            scene.named(from.file, expr).filter(|it| stays(it) && !it.is_file() && is_hidden(it))
        {
            refuse!("{} could not see `{}`, which it uses at {}", to.file.path, hidden.name(), from.site(at));
        }
    }
    for need in needs(scene, from, spans) {
        let import = need.binding.map(|it| from.decl(it)).filter(|it| it.symbol().kind == Kind::Import);
        let home = import.map_or(need.decl.map(|it| it.file), |it| home_of(scene, it));
        let is_home = home.is_some_and(|it| share_package(it, to.file));
        for name in need.uses {
            let own = Code::standing(need.name, from.file, name.start());
            match (import, home) {
                (Some(_), _) if is_home => {
                    respellings.extend(name.next().map(|dot| (name.span().to(dot.span()), Code::default())))
                }
                (Some(import), _) => {
                    let there = qualifier(patch, to, path_of(import), need.name)?;
                    respellings.extend((there != need.name).then(|| (name.span(), there.into())));
                }
                (None, Some(home))
                    if !is_home && need.decl.is_some_and(|it| it.symbol().parent == SymbolId::FILE) =>
                {
                    respellings.push((name.span(), code![qualifier_of(scene, patch, to, home)?, ".", own]));
                }
                _ => {}
            }
        }
        imported.extend(home.filter(|_| !is_home));
    }
    let below = closure(scene, &imported);
    let all = if importers.is_empty() {
        Default::default()
    } else {
        closure(scene, &[&imported[..], &[to.file]].concat())
    };
    if below.contains(&*to.file.placement().module)
        || importers.iter().any(|it| all.contains(&*it.placement().module))
    {
        refuse!("it would make an import cycle through {}", to.file.placement().prefix);
    }
    Ok(respellings)
}

pub(super) fn relocate<'a>(scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
    let from = scene.doc(target.file)?;
    let is_method = parent(target).symbol().kind == Kind::Extension;
    let mut statements = if is_method {
        vec![from.top(from.node_at(target.symbol().at))]
    } else {
        Move::declaring(from, target)?
    };
    let receiver = |it: &Node<'a>| it.field("receiver")?.descendants().find(|it| it.is_a("type_identifier"));
    statements.extend(
        from.root.children().filter(|it| !is_method && receiver(it).is_some_and(|it| it.is(target.name()))),
    );
    let moving = Move::new(scene, target, to, statements)?;
    let to = moving.to;
    if build_line(from) != build_line(to)
        || from.file.placement().excluded_from != to.file.placement().excluded_from
    {
        refuse!("{} and {} are not in the same builds", from.file.path, to.file.path);
    }
    let has_directive = |it: &Span| {
        ["//go:embed", "//go:linkname", "//export "].iter().any(|word| from.spelled(*it).contains(word))
    };
    if target.name() == "init"
        || moving.spans.iter().any(has_directive)
        || target.symbol().is(Flags::TEST) && !is_test(to.file) && target.name().starts_with("Test")
    {
        refuse!("what {} does depends on the file that it is in", target.name());
    }
    let is_leaving = !share_package(from.file, to.file);
    if is_leaving && (is_method || target.name() == "main") {
        refuse!("{} cannot leave its package", target.name());
    }
    check_stays_visible(&moving, is_leaving)?;
    let importers = if is_leaving { requalify(&moving, patch)? } else { Vec::new() };
    for (span, code) in carry(scene, patch, from, &moving.spans, to, &importers)? {
        patch.replace(from.file, span, code);
    }
    let code = moving.take_out(patch, "\n");
    moving.put(patch, code, None, "\n");
    Ok(())
}

fn check_stays_visible(moving: &Move<'_, '_>, is_leaving: bool) -> Result<()> {
    let Move { scene, from, to, .. } = *moving;
    let moved = moving
        .spans
        .iter()
        .flat_map(|&it| from.symbols(it))
        .map(|it| from.decl(it.1))
        .filter(|it| !it.symbol().is(Flags::IN_BLOCK));
    for decl in moved {
        for reference in scene.graph.references(decl) {
            let (file, at) = (reference.from.file, reference.span().unwrap_or_default().start);
            let is_hidden = !is_exported(decl.name()) && !share_package(file, to.file)
                || is_test(to.file) && !is_test(file);
            let is_its_method = is_leaving
                && scene.doc(file)?.node_at(at).ancestors().any(|it| it.field_name() == "receiver");
            if (is_hidden || is_its_method) && !moving.holds(file, at) {
                refuse!("`{}` would be out of reach at {}", decl.name(), scene.site(file, at));
            }
        }
    }
    let rivals = scene
        .spelling(moving.target.name(), to.file)
        .into_iter()
        .filter(|it| is_leaving && share_package(it, to.file));
    for rival in rivals {
        if let Some(taken) = crate::steps::relocate::bound(scene.doc(rival)?, moving.target.name()).next() {
            refuse!(
                "`{}` is taken, at {}",
                taken.name(),
                scene.site(rival, crate::code::name_position(taken))
            );
        }
    }
    Ok(())
}

/// Gives the files that now import the new package.
fn requalify<'a>(moving: &Move<'_, 'a>, patch: &mut Patch) -> Result<Vec<&'a File>> {
    let mut importers = Vec::new();
    for it in moving.uses()? {
        let span = if it.form == Form::Qualified { dotted(it.name) } else { it.name }.span();
        let name = Code::standing(moving.target.name(), it.doc.file, it.name.start());
        if share_package(it.doc.file, moving.to.file) {
            patch.replace(it.doc.file, span, name);
        } else {
            let qualifier = qualifier_of(moving.scene, patch, it.doc, moving.to.file)?;
            patch.replace(it.doc.file, span, code![qualifier, ".", name]);
            importers.push(it.doc.file);
        }
    }
    Ok(importers)
}

//! Moving an item to another module of its crate.

use aracne_model::{Expr, Flags, Kind, Span, SymbolId};
use aracne_topology::{Decl, File};

use super::modules::{
    absolute, conditions_of, declarations, imported_path, is_within, open_item, open_path, path_of, widen,
};
use super::{conditions, traits};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::{Doc, Node, Scene, Walk, imports, is_among, text};
use crate::languages::Respellings;
use crate::steps::relocate::{Form, Move, Use, bound, needs};

const ITEMS: &str =
    "function_item struct_item enum_item union_item trait_item type_item const_item static_item";
const PRELUDE: &str = "Some None Ok Err Option Result Vec String Box Self self crate super std core alloc Default Clone Copy Iterator \
    IntoIterator Into From AsRef Send Sync Sized Fn FnMut FnOnce Drop PartialEq Eq PartialOrd Ord ToString ToOwned Extend drop \
    format vec write writeln panic assert assert_eq assert_ne matches println unreachable";

pub(super) fn relocate<'a>(scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
    let from = scene.doc(target.file)?;
    let items = Move::declaring(from, target)?;
    if items.iter().any(|it| !it.is_a(ITEMS)) || target.name() == "main" {
        refuse!("{} is a module, a macro or an entry point", target.name());
    }
    let is_its_impl = |it: &Node<'a>| {
        it.is_a("impl_item")
            && it.field("type").is_some_and(|ty| {
                ty.field("type").filter(|_| ty.is_a("generic_type")).unwrap_or(ty).is(target.name())
            })
    };
    let moving = Move::new(
        scene,
        target,
        to,
        items.iter().copied().chain(from.root.children().filter(is_its_impl)).collect(),
    )?;
    let to = moving.to;
    if from.file.placement().unit != to.file.placement().unit
        || conditions_of(scene, from.file) != conditions_of(scene, to.file)
        || to.file.placement().excluded_from != from.file.placement().excluded_from
    {
        refuse!("{} and {} are not in the same crate and the same builds", from.file.path, to.file.path);
    }
    moving.check_name_is_free()?;
    let is_public = items[0].child("visibility_modifier").is_some_and(|it| it.is("pub"));
    let users = relink(&moving, patch, is_public && is_offered(scene, from.file))?;
    let users: Vec<Doc<'a>> =
        users.into_iter().chain([from]).filter(|it| !is_within(scene, it.file, to.file)).collect();
    for user in &users {
        let stays: Vec<Span> = if user.file.id == from.file.id {
            from.root.children().filter(|it| !moving.statements.contains(it)).map(Node::span).collect()
        } else {
            vec![user.whole()]
        };
        open_members(patch, from, &moving.statements, *user, &stays);
    }
    if users.len() > 1 {
        items.iter().for_each(|it| widen(patch, from, *it));
    }
    for (span, code) in carry(scene, patch, from, &moving.spans, to)? {
        patch.replace(from.file, span, code);
    }
    drop_idle_traits(&moving, patch);
    let tests = to.root.children().find(|it| {
        it.is_a("mod_item")
            && it.field("body").is_some()
            && conditions(to, *it).any(|it| it.is("#[cfg(test)]"))
    });
    let code = moving.take_out(patch, "\n");
    moving.put(patch, code, tests, "\n");
    Ok(())
}

/// Takes out the imports that only the moved code needed, and never named.
fn drop_idle_traits<'a>(moving: &Move<'_, 'a>, patch: &mut Patch) {
    let Move { scene, from, .. } = *moving;
    let stays: Vec<Span> =
        from.root.children().filter(|it| !moving.statements.contains(it)).map(Node::span).collect();
    // A module below may have them through a glob.
    let has_children = from.root.children().any(|it| it.is_a("mod_item") && it.field("body").is_none());
    let members = from.facts.list(from.facts.detail(SymbolId::FILE).members).map(|id| from.decl(id));
    let unnamed =
        members.filter(|it| !has_children && it.symbol().kind == Kind::Import && from.uses(it.id).is_empty());
    let idle = unnamed.filter(|it| {
        traits::may_serve(scene, *it, from, &moving.spans) && !traits::may_serve(scene, *it, from, &stays)
    });
    let names = idle
        .filter_map(|it| imports::name_of(from, it.id))
        .filter(|it| from.statement(*it).bytes().starts_with(b"use "));
    let is_unseen = |name: &Node<'a>| text::occurrences(from.text, &name.text()).count() > 1 && !name.is("_");
    imports::remove(
        from,
        patch,
        &names.filter(|it| !is_unseen(it)).map(|it| (it, String::new())).collect::<Vec<_>>(),
    );
}

/// The conditions that an import of a declaration must have, as lines. One with a variant for each build has none.
fn guard<'a>(scene: &Scene<'a>, decl: Decl<'a>) -> Result<String> {
    let doc = scene.doc(decl.file)?;
    let all = conditions(doc, doc.statement(doc.node_at(crate::code::name_position(decl))))
        .filter(|_| bound(doc, decl.name()).count() == 1);
    Ok(all.map(|it| format!("{}\n", it.text())).collect())
}

/// Whether other crates may name a module's public items by way of it.
fn is_offered<'a>(scene: &Scene<'a>, file: &'a File) -> bool {
    let is_globbed = |other: &&'a File| {
        let mut globs = other.facts.symbol_ids().filter(|&id| other.facts.symbol(id).kind == Kind::Glob);
        globs.any(|id| {
            scene.text(other).is_ok_and(|text| text[other.facts.detail(id).span.range()].starts_with(b"pub"))
        })
    };
    let is_open = declarations(scene, file)
        .iter()
        .all(|it| it.1.child("visibility_modifier").is_some_and(|it| it.is("pub")));
    is_open && !file.placement().unit.ends_with("main.rs")
        || scene.graph.files_near(Decl::of_file(file)).iter().any(is_globbed)
}

/// Points every use in the crate at the new module, and gives their files.
fn relink<'a>(moving: &Move<'_, 'a>, patch: &mut Patch, stays_offered: bool) -> Result<Vec<Doc<'a>>> {
    let Move { scene, target, from, to, .. } = *moving;
    let (mut users, name) = (Vec::new(), target.name());
    let path =
        |patch: &mut Patch, user: Doc<'a>| format!("{}::{name}", open_path(scene, patch, to.file, user.file));
    if stays_offered {
        let statement = format!("{}pub use {};", guard(scene, target)?, path(patch, from));
        patch.import(from.file, statement);
        patch.note(format!("{} passes {name} on, so that other crates keep their paths", from.file.path));
    }
    let uses: Vec<Use<'a>> = moving
        .uses()?
        .into_iter()
        .filter(|it| it.doc.file.placement().unit == to.file.placement().unit)
        .collect();
    for group in uses.chunk_by(|one, other| one.doc.file.id == other.doc.file.id) {
        let (doc, mut entries) = (group[0].doc, Vec::new());
        let is_home = doc.file.id == to.file.id;
        for &Use { name: node, form, is_direct, .. } in group {
            let statement = doc.statement(node);
            match form {
                Form::Import(id)
                    if is_home
                        && statement.parent() == Some(doc.root)
                        && doc.facts.symbol_text(id) == name =>
                {
                    entries.push((node, String::new()))
                }
                Form::Import(id) if is_direct => {
                    let alias = Some(doc.facts.symbol_text(id))
                        .filter(|it| *it != name)
                        .map(|it| format!(" as {it}"))
                        .unwrap_or_default();
                    let visibility = statement
                        .child("visibility_modifier")
                        .map(|it| format!("{} ", it.text()))
                        .unwrap_or_default();
                    let is_one_of_many = imports::entry(doc, node) != statement;
                    let attributes: String = conditions(doc, statement)
                        .filter(|_| is_one_of_many)
                        .map(|it| format!("{} ", it.text()))
                        .collect();
                    entries.push((node, format!("{attributes}{visibility}use {}{alias};", path(patch, doc))));
                }
                Form::Qualified if is_direct => {
                    let start = std::iter::successors(Some(node), |it| {
                        it.previous().filter(|it| it.is("::"))?.previous()
                    })
                    .last()
                    .unwrap_or(node);
                    let list = node.ancestors().find(|it| it.is_a("use_list"));
                    if list.is_some_and(|it| it.parent().is_some_and(|it| it.is_a("scoped_use_list"))) {
                        refuse!("it starts a path inside a list of imports, at {}", doc.site(node.start()));
                    }
                    let module = open_path(scene, patch, to.file, doc.file);
                    patch.replace(
                        doc.file,
                        start.span().to(node.span()),
                        code![module, "::", Code::standing(name, doc.file, node.start())],
                    );
                }
                Form::Bare if doc.file.id != from.file.id && bound(doc, name).next().is_some() => {}
                Form::Bare if !is_home && (doc.file.id != from.file.id || !stays_offered) => {
                    let statement = format!("{}use {};", guard(scene, target)?, path(patch, doc));
                    patch.import(doc.file, statement);
                }
                _ => {}
            }
        }
        imports::remove(doc, patch, &entries);
        users.push(doc);
    }
    Ok(users)
}

/// Widens the private fields and methods of some items that other code may name. Names decide, since a use
/// whose receiver has no known type would be missed.
fn open_members<'a>(patch: &mut Patch, doc: Doc<'a>, items: &[Node<'a>], user: Doc<'a>, spans: &[Span]) {
    let is_named =
        |name: Node<'a>| spans.iter().any(|it| text::has_word(&user.text[it.range()], &name.text()));
    for &item in items
        .iter()
        .filter(|it| it.is_a("struct_item union_item") || it.is_a("impl_item") && it.field("trait").is_none())
    {
        let Some(body) = item.field("body") else { continue };
        let says_self =
            || user.file.id == doc.file.id && spans.iter().any(|it| user.spelled(*it).contains("Self {"));
        let is_built = item.field("name").is_some_and(|it| is_named(it) || says_self())
            && spans.iter().any(|it| user.spelled(*it).contains(".."));
        for member in body.children().filter(|it| it.is_a("field_declaration function_item const_item")) {
            if member.field("name").is_some_and(is_named) || is_built {
                widen(patch, doc, member);
            }
        }
        let is_private = |ty: &Node<'a>| !ty.previous().is_some_and(|it| it.is_a("visibility_modifier"));
        let is_numbered = spans.iter().any(|it| user.spelled(*it).contains(".0"));
        for ty in body
            .fields("type")
            .filter(|it| is_private(it) && (is_numbered || item.field("name").is_some_and(is_named)))
        {
            patch.prefix(doc.file, ty.span(), "pub(crate) ");
        }
    }
}

pub(super) fn carry<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    from: Doc<'a>,
    spans: &[Span],
    to: Doc<'a>,
) -> Result<Respellings> {
    if from.file.placement().unit != to.file.placement().unit {
        refuse!("{} is in another crate", to.file.path);
    }
    let is_carried = |at: u32| spans.iter().any(|it| it.contains(at));
    let above = declarations(scene, from.file).into_iter().map(|it| it.0);
    for doc in [from].into_iter().chain(above).filter(|it| !is_within(scene, to.file, it.file)) {
        let items: Vec<Node<'a>> =
            doc.root.children().filter(|it| doc.file.id != from.file.id || !is_carried(it.start())).collect();
        open_members(patch, doc, &items, from, spans);
    }
    let mut respellings = Vec::new();
    for node in from.root.descendants().filter(|it| {
        is_carried(it.start()) && it.is_a("self super") && it.next().is_some_and(|it| it.is("::"))
    }) {
        if node
            .and_ancestors()
            .find(|it| it.start() < node.start() || it.field_name() == "name")
            .is_none_or(|it| !it.is_a("scoped_identifier"))
        {
            respellings.push((node.span(), absolute(scene, from, &node.text()).into()));
        }
    }
    // What a path names is as private as what a bare name does.
    for (_, expr) in spans
        .iter()
        .flat_map(|&it| from.references(it))
        .filter(|it| matches!(from.facts.expr(it.1), Expr::Member { .. }))
    {
        let is_item = |it: &Decl<'a>| {
            it.symbol().parent == SymbolId::FILE
                && !it.is_file()
                && it.file.placement().unit == to.file.placement().unit
        };
        if let Some(decl) = scene
            .named(from.file, expr)
            .filter(|it| is_item(it) && (it.file.id != from.file.id || !is_carried(it.symbol().at)))
        {
            open_item(scene, patch, decl, to.file)?;
        }
    }
    let members = from.facts.list(from.facts.detail(SymbolId::FILE).members).map(|id| from.decl(id));
    let is_unnamed = |it: &Decl<'a>| {
        it.name() == "_"
            || from.uses(it.id).is_empty()
            || scene.named(from.file, it.symbol().value).is_some()
            || from.spelled(it.detail().span).contains("std::")
    };
    for own in members.filter(|it| {
        !is_carried(it.symbol().at)
            && (it.symbol().kind == Kind::Interface || it.symbol().kind == Kind::Import && is_unnamed(it))
    }) {
        if traits::may_serve(scene, own, from, spans)
            && !from.spelled(own.detail().span).starts_with("pub use")
        {
            supply(scene, patch, from, own, to)?;
        }
    }
    let mut names: Vec<Decl<'a>> = Vec::new();
    for need in needs(scene, from, spans) {
        let own = need
            .binding
            .map(|it| from.decl(it))
            .or(need.decl.filter(|it| !it.is_file() && it.name() == need.name));
        match own {
            Some(own) if own.symbol().is(Flags::IN_BLOCK) || is_among(need.name, "self Self crate super") => {
            }
            Some(own) => names.push(own),
            None if is_among(need.name, PRELUDE) => {}
            None => {
                for glob in from
                    .root
                    .children()
                    .filter(|it| it.is_a("use_declaration"))
                    .flat_map(|it| it.descendants())
                    .filter(|it| it.is_a("use_wildcard"))
                {
                    let path = imported_path(scene, from, glob);
                    if path != format!("{}::*", path_of(scene, to.file)) {
                        patch.import(to.file, format!("use {path};"));
                    }
                }
            }
        }
    }
    // A derive's name, and those in a macro's input, may be no references.
    let unseen = from.root.descendants().filter(|it| {
        is_carried(it.start())
            && it.is_a("identifier")
            && it.inside("token_tree").is_some()
            && from.reference(*it).is_none()
    });
    names.extend(
        unseen
            .filter(|it| !it.previous().is_some_and(|it| it.is(".") || it.is("::")))
            .flat_map(|it| bound(from, &it.text()))
            .filter(|it| !is_carried(it.symbol().at)),
    );
    names.into_iter().try_for_each(|own| supply(scene, patch, from, own, to))?;
    Ok(respellings)
}

/// Imports into `to` what is a declaration of the crate, or one of the imports of `from`.
fn supply<'a>(scene: &Scene<'a>, patch: &mut Patch, from: Doc<'a>, own: Decl<'a>, to: Doc<'a>) -> Result<()> {
    let name = Some(own)
        .filter(|it| it.symbol().kind == Kind::Import && it.file.id == from.file.id)
        .and_then(|it| imports::name_of(from, it.id));
    let name = name.filter(|it| from.statement(*it).is_a("use_declaration"));
    let meant = if name.is_some() { scene.named(from.file, own.symbol().value) } else { Some(own) };
    if meant.is_some_and(|it| {
        it.file.id == to.file.id
            && it.symbol().parent == SymbolId::FILE
            && it.name() == own.name()
            && !it.is_file()
    }) {
        return Ok(());
    }
    let is_ours = |it: &Decl<'a>| {
        it.file.placement().unit == to.file.placement().unit
            && it.symbol().parent == SymbolId::FILE
            && !it.is_file()
    };
    let written = name.map(|it| imported_path(scene, from, it));
    let path = match (written, meant.filter(is_ours)) {
        // A path from the crate's root may lead through a re-export, which is kept.
        (Some(path), Some(decl)) if path.matches("::").count() > 1 && decl.name() == own.name() => {
            open_item(scene, patch, decl, to.file)?
        }
        (Some(path), _) => path,
        (None, _) => open_item(scene, patch, own, to.file)?,
    };
    if let Some(there) = bound(to, own.name())
        .find(|it| own.name() != "_" && it.symbol().spaces.intersects(own.symbol().spaces))
    {
        let theirs = imports::name_of(to, there.id).filter(|it| {
            to.statement(*it).is_a("use_declaration") && conditions(to, to.statement(*it)).next().is_none()
        });
        if theirs.is_some_and(|it| {
            imported_path(scene, to, it) == path
                || meant.is_some() && scene.named(to.file, there.symbol().value) == meant
        }) {
            return Ok(());
        }
        refuse!("`{}` means something else at {}", own.name(), to.site(there.symbol().at));
    }
    let attributes = guard(scene, own)?;
    let alias = if path.rsplit("::").next() == Some(own.name()) {
        String::new()
    } else {
        format!(" as {}", own.name())
    };
    patch.import(to.file, format!("{attributes}use {path}{alias};"));
    Ok(())
}

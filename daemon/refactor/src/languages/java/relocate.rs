//! Moving a type to another file or package, and a static member to another class.

use aracne_model::{Flags, Kind, Span};
use aracne_topology::{Decl, Role};

use super::access::{Distance, reach, widen};
use super::has_modifier;
use super::names::{Home, carry, package_of};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::family::{Namesakes, heirs, is_member, parent};
use crate::code::{Doc, Node, Scene, Walk, imports, paths, target, text};
use crate::steps::relocate::{Move, bound, dotted};

fn stem(path: &str) -> &str {
    paths::without_extension(paths::file_name(path))
}

fn top_types(doc: Doc<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    doc.root.children().filter(|it| it.field("body").is_some())
}

/// That of the files beside it, or else by its folder below a source root.
fn package_at(scene: &Scene<'_>, path: &str) -> Result<String> {
    let folder = paths::folder(path);
    let below = |file: &aracne_topology::File| {
        let root = paths::folder(&file.path)
            .strip_suffix(&package_of(file).replace('.', "/"))?
            .trim_end_matches('/');
        Some(paths::below(root, folder)?.replace('/', "."))
    };
    let files = || {
        scene.graph.files().filter(|it| it.path.ends_with(".java") && !it.path.ends_with("module-info.java"))
    };
    let beside = files().find(|it| paths::folder(&it.path) == folder).map(|it| package_of(it).to_owned());
    match beside.or_else(|| files().filter_map(|it| below(it)).min_by_key(String::len)) {
        Some(package) => Ok(package),
        None => refuse!("{folder} is below no folder that packages start in"),
    }
}

/// A type that has its file to itself takes that along.
fn is_alone<'a>(doc: Doc<'a>, target: Decl<'a>) -> bool {
    !is_member(target) && top_types(doc).count() == 1
}

pub(super) fn create<'a>(scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
    if is_alone(scene.doc(target.file)?, target) {
        return Ok(());
    }
    target::check_name(scene, target.file, stem(path))?;
    let package = Some(package_at(scene, path)?)
        .filter(|it| !it.is_empty())
        .map(|it| format!("package {it};\n"))
        .unwrap_or_default();
    let class =
        if is_member(target) { format!("\nfinal class {} {{\n}}\n", stem(path)) } else { String::new() };
    patch.create(path, (package + &class).trim_start(), target.file);
    Ok(())
}

pub(super) fn relocate<'a>(scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
    let from = scene.doc(target.file)?;
    let statement = from.statement(from.node_at(target.symbol().at));
    if scene.query.source_file(to).is_some_and(|it| it.placement().is_test)
        && !target.file.placement().is_test
    {
        refuse!("{to} is compiled with the tests, and {} is not", target.name());
    }
    if is_member(target) {
        return move_member(&Move::new(scene, target, to, vec![statement])?, patch);
    }
    if has_modifier(statement, "public") && stem(to) != target.name() {
        refuse!("{0} is public, so its file must be called {0}.java", target.name());
    }
    let package = package_at(scene, to)?;
    let mut rivals = scene
        .spelling(target.name(), target.file)
        .into_iter()
        .filter(|it| package_of(it) == package && it.id != target.file.id);
    if let Some(rival) = rivals.find(|it| {
        scene.doc(it).is_ok_and(|doc| bound(doc, target.name()).any(|it| it.symbol().kind != Kind::Import))
    }) {
        refuse!("`{}` is taken in {}", target.name(), rival.path);
    }
    let whole = from.extent(statement)?;
    if package != package_of(target.file) {
        follow_type(scene, patch, target, whole, &package)?;
    }
    if scene.query.source_file(to).is_some() {
        let moving = Move::new(scene, target, to, vec![statement])?;
        for (span, code) in carry(scene, patch, from, &moving.spans, Home::of(moving.to))? {
            patch.replace(from.file, span, code);
        }
        let code = moving.take_out(patch, "\n");
        moving.put(patch, code, None, "\n");
        return Ok(());
    }
    carry(scene, patch, from, &[whole], Home { doc: from, package: &package })?;
    match from.root.child("package_declaration") {
        Some(line) if package.is_empty() => patch.replace(from.file, line.span(), ""),
        Some(line) => patch.replace(from.file, line.span(), format!("package {package};")),
        None if package.is_empty() => {}
        None => {
            patch.insert_first(from.file, text::line_start(from.text, 0), format!("package {package};\n\n"))
        }
    }
    patch.rename_file(from.file, to);
    Ok(())
}

/// Each reference that the moved code does not hold, with its name.
fn outside_uses<'a>(scene: &Scene<'a>, decl: Decl<'a>, moved: Span) -> Result<Vec<(Doc<'a>, Span)>> {
    let references = scene.graph.references(decl).filter(|it| it.role != Role::Imports);
    let placed = references.map(|it| (it.from.file, it.span().unwrap_or_default()));
    placed
        .filter(|it| it.0.id != decl.file.id || !moved.contains(it.1.start))
        .map(|(file, span)| Ok((scene.doc(file)?, span)))
        .collect()
}

/// Mends the imports of a type that goes to another package, and what they could see of it.
fn follow_type<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    target: Decl<'a>,
    whole: Span,
    package: &str,
) -> Result<()> {
    let (from, name) = (scene.doc(target.file)?, target.name());
    let members: Vec<Decl<'a>> =
        from.symbols(whole).map(|it| from.decl(it.1)).filter(|it| !it.symbol().is(Flags::IN_BLOCK)).collect();
    for &member in &members {
        let is_far = |file: &aracne_topology::File| package_of(file) != package && file.id != from.file.id;
        let is_used = outside_uses(scene, member, whole)?.iter().any(|it| {
            package_of(it.0.file) == package_of(from.file) && !it.0.node_at(it.1.start).is_comment()
        });
        // A method overrides, and a constructor is called, without being named.
        let is_implied = member.symbol().is(Flags::CONSTRUCTOR)
            && heirs(scene.graph, parent(member)).iter().any(|it| is_far(it.file));
        if is_used || is_implied && reach(from, member) == Distance::Package {
            widen(scene, patch, member, Distance::World)?;
        }
        let family = if member.symbol().kind == Kind::Function {
            Namesakes::of(scene, member).family(member)
        } else {
            Vec::new()
        };
        if family.iter().any(|it| is_far(it.file)) {
            family.into_iter().try_for_each(|it| widen(scene, patch, it, Distance::Subclass))?;
        }
    }
    let old = format!("{}.{name}", package_of(from.file));
    for file in scene.spelling(name, from.file) {
        let (source, mut is_imported) = (scene.text(file)?, false);
        for at in text::occurrences(source, &old).filter(|_| old.len() > name.len() + 1) {
            let doc = scene.doc(file)?;
            let (node, statement) = (doc.node_at(at), doc.top(doc.node_at(at)));
            let is_its_import = statement.is(&format!("import {old};"));
            is_imported |= is_its_import;
            if is_its_import && package_of(file) == package {
                imports::remove(doc, patch, &[(node, String::new())]);
            } else if node.inside("string_literal").is_none() && !source[..at as usize].ends_with(b".") {
                patch.replace(file, text::span(at, at + package_of(from.file).len() as u32), package);
            }
        }
        let is_bare =
            |it: &(Doc<'a>, Span)| it.0.file.id == file.id && !source[..it.1.start as usize].ends_with(b".");
        let is_needed = || -> Result<bool> {
            let constructors =
                members.iter().filter(|it| it.symbol().is(Flags::CONSTRUCTOR) && parent(**it) == target);
            let uses: Vec<_> = [&target]
                .into_iter()
                .chain(constructors)
                .map(|it| outside_uses(scene, *it, whole))
                .collect::<Result<_>>()?;
            Ok(uses.iter().flatten().any(is_bare))
        };
        if !is_imported && package_of(file) != package && is_needed()? {
            match file.id == from.file.id {
                true => patch.import(file, format!("import {package}.{name};")),
                false => Home::of(scene.doc(file)?).import(patch, package, name)?,
            }
        }
    }
    Ok(())
}

fn move_member<'a>(moving: &Move<'_, 'a>, patch: &mut Patch) -> Result<()> {
    let Move { scene, target, from, to, .. } = *moving;
    let (statement, name) = (moving.statements[0], target.name());
    if !has_modifier(statement, "static")
        || has_modifier(statement, "synchronized")
        || statement.fields("declarator").count() > 1
        || target.symbol().kind.holds_methods()
    {
        refuse!(
            "of a class's members only a static method or field moves, if it is declared alone and takes no lock"
        );
    }
    let class = top_types(to)
        .find(|it| it.field("name").is_some_and(|it| it.is(stem(&to.file.path))))
        .filter(|it| it.is_a("class_declaration"));
    let Some((body, owner)) =
        class.and_then(|it| it.field("body")).zip(bound(to, stem(&to.file.path)).next())
    else {
        refuse!("{} has no class of its own name", to.file.path);
    };
    if let Some(rival) = scene
        .graph
        .heritage(owner, target)
        .members
        .into_iter()
        .filter_map(|it| scene.graph.decl(it))
        .find(|it| *it != target)
    {
        refuse!("`{name}` is taken, at {}", scene.site(rival.file, rival.symbol().at));
    }
    let (is_overloaded, mut farthest) = (
        from.facts.members_named(target.symbol().parent, from.facts.symbol_name(target.id)).count() > 1,
        Distance::File,
    );
    for (doc, span) in outside_uses(scene, target, moving.spans[0])? {
        let (node, own) = (doc.node_at(span.start), Code::standing(name, doc.file, span.start));
        let qualifier = node
            .parent()
            .and_then(|it| it.field("object"))
            .filter(|it| *it != node)
            .or(node.previous().filter(|it| it.is("::")).and_then(|it| it.previous()));
        match qualifier {
            _ if node.is_comment() => continue,
            _ if imports::is_import(doc, doc.top(node)) => {
                imports::remove(doc, patch, &Vec::from_iter((!is_overloaded).then(|| (node, String::new()))))
            }
            Some(object) if !object.is_a("identifier field_access") => {
                refuse!("it is reached through an expression, at {}", doc.site(span.start))
            }
            Some(object) => {
                let spelled = Home::of(doc).spell(patch, owner)?;
                patch.replace(doc.file, object.span(), spelled);
            }
            None if doc.file.id == to.file.id => {}
            None => {
                let spelled = Home::of(doc).spell(patch, owner)?;
                patch.replace(doc.file, dotted(node).span(), code![spelled, ".", own]);
            }
        }
        let distance =
            if package_of(doc.file) == package_of(to.file) { Distance::Package } else { Distance::World };
        farthest = farthest.max(if doc.file.id == to.file.id { Distance::File } else { distance });
    }
    widen(
        scene,
        patch,
        owner,
        farthest.max(Some(reach(from, target)).filter(|it| *it == Distance::World).unwrap_or(Distance::File)),
    )?;
    if reach(from, target) < farthest {
        widen(scene, patch, target, farthest)?;
    }
    for (span, code) in carry(scene, patch, from, &moving.spans, Home::of(to))? {
        patch.replace(from.file, span, code);
    }
    // A field comes before the initialisers that may read it.
    let is_early = target.symbol().kind == Kind::Field
        && scene.graph.references(target).any(|it| it.from.file.id == to.file.id);
    let at = if is_early {
        text::line_end(to.text, body.start())
    } else {
        text::line_start(to.text, body.end() - 1)
    };
    if !body.span().contains(at) || !text::starts_line(to.text, body.end() - 1) {
        refuse!("there is no line for it in the class at {}", to.site(body.start()));
    }
    let (code, gap) = (moving.take_out(patch, "\n"), if body.first_child().is_some() { "\n" } else { "" });
    patch.insert(to.file, at, if is_early { code![code, gap] } else { code![gap, code] });
    Ok(())
}

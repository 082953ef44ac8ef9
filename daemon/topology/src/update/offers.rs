//! What a file puts into the graph's index.

use aracne_model::{Expr, ExprId, Facts, Flags, Kind, Name, Spaces, SymbolId, Traits, route};

use crate::graph::key::{EVERY_EXTENSION, UNSEEN, WITH_BASES};
use crate::graph::{File, Key, SymbolRef};
use crate::resolve::open_class_key;
use crate::view::id_tokens;

pub type Offers = Vec<(Key, SymbolRef)>;

/// What module rules can see: needs no placement.
pub fn by_presence(file: &File) -> Offers {
    let mut keys = vec![Key::path(&file.path)];
    keys.extend(file.facts.notes.iter().map(|&(key, _)| Key::noting(file.profile(), file.facts.name(key))));
    keys.extend(folders(file));
    sorted(keys.into_iter().map(|key| (key, file.symbol_ref(SymbolId::FILE))).collect())
}

pub fn folders(file: &File) -> impl Iterator<Item = Key> {
    let ends = std::iter::once(0).chain(file.path.match_indices('/').map(|(at, _)| at));
    ends.filter(|_| !file.dialect.is_manifest).map(|end| Key::folder(file.profile(), &file.path[..end]))
}

/// What the resolver and queries look for.
pub fn by_declaration(file: &File) -> Offers {
    let (facts, profile, placement) = (&*file.facts, file.profile(), file.placement());
    let module = Key::module(profile, &placement.module);
    if !file.is_resource() {
        let unseen = (Key::module_member(module, UNSEEN), file.symbol_ref(SymbolId::FILE));
        return file.is_stand_in().then_some(unseen).into_iter().collect();
    }
    let prefix_end = Name::of(id_tokens(&placement.prefix).next_back().unwrap_or_default());
    let mut offers = Vec::with_capacity(facts.slots.len() * 2);
    let mut offer = |key, id| offers.push((key, file.symbol_ref(id)));
    if !file.dialect.is_manifest {
        offer(module, SymbolId::FILE);
    }
    offer(Key::file_name(file.path.rsplit('/').next().unwrap_or_default()), SymbolId::FILE);
    if facts.symbol(SymbolId::FILE).is(Flags::OPEN) || !facts.error_lines.is_empty() {
        offer(Key::module_member(module, UNSEEN), SymbolId::FILE);
    }
    if let Some(package) = &placement.package {
        offer(Key::package(package), SymbolId::FILE);
        offer(Key::tail(id_tokens(package).last().unwrap_or_default()), SymbolId::FILE);
    }
    for &(_, id) in &facts.slots {
        let symbol = facts.symbol(id);
        let (name, parent) = (facts.name(symbol.name), facts.symbol(symbol.parent));
        let extension =
            |type_name, member| Key::extension(profile, &placement.module, facts.name(type_name), member);
        let is_member = !symbol.is(Flags::IN_BLOCK);
        if symbol.kind.is_artifact() && file.dialect.is_manifest {
            spellings(facts, id).iter().for_each(|name| offer(Key::artifact(symbol.kind, name), id));
        }
        match symbol.kind {
            Kind::Endpoint => offer(Key::endpoints(), SymbolId::FILE),
            Kind::Mount if !symbol.is(route::OWN_PREFIX) => offer(Key::mounts(profile), SymbolId::FILE),
            _ => {}
        }
        if symbol.kind == Kind::Extension {
            offer(extension(symbol.name, EVERY_EXTENSION), id);
            if !facts.detail(id).bases.is_empty() {
                offer(extension(symbol.name, WITH_BASES), id);
            }
        } else if is_member && parent.kind == Kind::Extension {
            offer(extension(parent.name, name), id);
        } else if profile.has(Traits::OPEN_CLASSES) {
            if let Some(key) = open_class_key(profile, facts, id).filter(|_| is_member) {
                offer(key, id);
            }
        } else if profile.has(Traits::LINKAGE) {
            let is_include = matches!(facts.expr(symbol.value), Expr::Import { .. });
            if is_member && parent.kind == Kind::Module && !is_include {
                offer(Key::in_namespace(profile, facts, symbol.parent, name), id);
            }
        } else if is_member
            && symbol.parent == SymbolId::FILE
            && profile.has(Traits::PACKAGES)
            && !symbol.is(Flags::FILE_PRIVATE)
        {
            offer(Key::module_member(module, name), id);
        } else if is_member && is_piece(parent) && !symbol.is(Flags::FILE_PRIVATE) {
            offer(Key::module_member(Key::module(profile, facts.text(parent.name)), name), id);
        }
        if profile.has(Traits::CASE_BLIND)
            && parent.kind == Kind::Module
            && symbol.spaces != Spaces::VALUE
            && symbol.is(Flags::NODE)
        {
            let package =
                if is_piece(parent) { Key::module(profile, facts.text(parent.name)) } else { module };
            offer(Key::module_member(package, folded(facts.text(symbol.name))), id);
        }
        if is_piece(symbol) {
            let package = Key::module(profile, facts.text(symbol.name));
            offer(package, id);
            if symbol.is(Flags::OPEN) || !facts.error_lines.is_empty() {
                offer(Key::module_member(package, UNSEEN), id);
            }
        }
        if symbol.kind == Kind::Function && symbol.is(Flags::RECEIVER) {
            offer(Key::extension_function(profile, name), id);
        }
        if symbol.is(Flags::NODE) {
            offer(Key::named(name), id);
            offer(
                Key::named_in(
                    if symbol.parent == SymbolId::FILE { prefix_end } else { facts.name(parent.name) },
                    name,
                ),
                id,
            );
            if symbol.is(Flags::METHOD) || (symbol.kind == Kind::Function && symbol.is(Flags::RECEIVER)) {
                offer(Key::method(profile, name), id);
            }
            if let Some(anchor) = symbol.is(Flags::STRUCTURAL).then(|| anchor(facts, id)).flatten() {
                offer(Key::structural(profile, anchor), id);
            }
        }
    }
    sorted(offers)
}

/// The names by which code may mean an artifact.
fn spellings(facts: &Facts, artifact: SymbolId) -> Vec<String> {
    let name = facts.symbol_text(artifact);
    match facts.symbol(artifact).kind {
        Kind::ConfigKey => name.strip_prefix("scripts.").map(str::to_owned).into_iter().collect(),
        Kind::Endpoint => {
            let bases = facts.note(route::BASE_PATH).into_iter().chain([""]);
            bases.map(|base| route::join(base, route::parts(name).1)).collect()
        }
        _ => vec![name.to_owned()],
    }
}

/// The same for every way to write a name in upper and lower case.
pub fn folded(name: &str) -> Name {
    Name::of(&name.to_ascii_lowercase())
}

/// Whether an inline module is a piece of a package, and has that package's name.
pub fn is_piece(symbol: &aracne_model::Symbol) -> bool {
    symbol.kind == Kind::Module && symbol.is(Flags::PARTIAL)
}

/// One name that every implementer of a structural interface must come across. A long one is rare.
fn anchor(facts: &Facts, interface: SymbolId) -> Option<Name> {
    let detail = facts.detail(interface);
    let methods = facts.list(detail.members).filter(|&id| facts.symbol(id).kind == Kind::Function);
    let method = methods.max_by_key(|&id| facts.symbol_text(id).len());
    method
        .map(|id| facts.symbol_name(id))
        .or_else(|| facts.list(detail.bases).find_map(|base| last_name(facts, base)))
}

fn last_name(facts: &Facts, ty: ExprId) -> Option<Name> {
    match facts.expr(ty) {
        Expr::Name { name, .. } | Expr::Member { name, .. } => Some(facts.name(name)),
        Expr::Apply { generic, .. } => last_name(facts, generic),
        _ => None,
    }
}

fn sorted(mut offers: Offers) -> Offers {
    offers.sort_unstable();
    offers.dedup();
    offers
}

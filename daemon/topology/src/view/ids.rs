//! Spelling IDs, and finding resources by them.
//!
//! IDs are not stored. One is a file's prefix and a node's local ID; nodes that would share one are
//! numbered `#2`, `#3` by path and position.

use aracne_model::{Kind, Name, Traits};

use super::{Decl, Resource};
use crate::graph::{File, Graph, Key, RelationKind, SymbolRef, by_path};

/// The segments of an ID or of what a user typed for one, without a final parameter list.
pub fn id_tokens(id: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parameters = id.rfind('(').filter(|&open| {
        let is_receiver = open == 0 || id[..open].ends_with('.');
        !is_receiver
            && id[open..].split_once(')').is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with('#'))
    });
    let id = &id[..parameters.unwrap_or(id.len())];
    id.split(['/', '\\', '.', ':', '#', '$', '(', ')', '*']).filter(|token| !token.is_empty())
}

pub(crate) fn artifact_id(file: &File, name: &str) -> String {
    [&file.path, ":", name].concat()
}

/// A node's ID before any numbering. `extended` is the type that its extension is of.
pub(crate) fn plain_id(decl: Decl<'_>, extended: Option<Decl<'_>>) -> String {
    let (file, separator) = (decl.file, decl.file.profile().separator);
    if decl.is_file() {
        return file.path.to_string();
    }
    if decl.symbol().kind.is_artifact() {
        return artifact_id(file, decl.name());
    }
    if let Some(ty) = extended.filter(|_| file.profile().has(Traits::IDS_FOLLOW_TYPE)) {
        return [&plain_id(ty, None), separator, decl.name()].concat();
    }
    let (prefix, local) = (&file.placement().prefix, file.facts.text(decl.detail().local_id));
    let is_global =
        file.profile().has(Traits::LINKAGE) && !decl.symbol().is(aracne_model::Flags::FILE_PRIVATE);
    if prefix.is_empty() || is_global { local.to_owned() } else { [prefix, separator, local].concat() }
}

impl Graph {
    pub fn decl(&self, symbol: SymbolRef) -> Option<Decl<'_>> {
        let file = self.file(symbol.file)?;
        Some(Decl { file, id: file.facts.by_key(symbol.key)? })
    }

    /// The type that a member belongs to, wherever it is declared.
    pub fn owner<'g>(&'g self, member: Decl<'g>) -> Option<Decl<'g>> {
        let parent = member.at(member.symbol().parent);
        match parent.symbol().kind {
            Kind::Extension => self.extended(parent),
            Kind::Module => None,
            _ => Some(parent.node()).filter(|node| !node.is_file()),
        }
    }

    /// The node that an extension adds to, if that is in the project.
    pub fn extended(&self, extension: Decl<'_>) -> Option<Decl<'_>> {
        let (object, relations) = (extension.symbol_ref(), &extension.file.resolution.relations);
        let relation =
            relations.iter().find(|one| one.object == object && one.kind == RelationKind::ExtendedBy)?;
        self.decl(relation.subject)
    }

    /// The ID of a resource. A symbol that is no node, such as a field, gets its node's and its own name.
    pub fn id<'g>(&'g self, resource: impl Into<Resource<'g>>) -> String {
        let decl = match resource.into() {
            Resource::Decl(decl) => decl,
            Resource::Package(id) | Resource::Dependency(id) => return id.to_owned(),
        };
        let Some(node) = decl.file.facts.node_of(decl.id).map(|id| decl.at(id)) else {
            let around = match self.owner(decl) {
                Some(owner) => self.id(owner),
                None => decl.file.placement().prefix.clone(),
            };
            return [&around, decl.file.profile().separator, decl.name()].concat();
        };
        let follows = node.file.profile().has(Traits::IDS_FOLLOW_TYPE);
        let parent = node.at(node.symbol().parent);
        let id = plain_id(
            node,
            (follows && parent.symbol().kind == Kind::Extension).then(|| self.extended(parent)).flatten(),
        );
        match self.sharing(&id).filter(|&other| other.rank() < node.rank()).count() {
            0 => id,
            before => format!("{id}#{}", before + 1),
        }
    }

    fn sharing(&self, plain_id: &str) -> impl Iterator<Item = Decl<'_>> {
        let name = Name::of(plain_id);
        self.reading(Key::id(name)).flat_map(move |file| {
            let ids = &file.resolution.ids;
            let from = ids[ids.partition_point(|&(other, _)| other < name)..].iter();
            from.take_while(move |&&(other, _)| other == name).map(move |&(_, id)| Decl { file, id })
        })
    }

    /// The resource with exactly this ID.
    pub fn by_id(&self, id: &str) -> Option<Resource<'_>> {
        let numbered =
            id.rsplit_once('#').and_then(|(plain, number)| Some((plain, number.parse::<usize>().ok()?)));
        let decl = self.sharing(id).min_by_key(|&decl| decl.rank()).or_else(|| {
            let (plain, number) = numbered.filter(|&(_, number)| number > 1)?;
            let mut all: Vec<Decl<'_>> = self.sharing(plain).collect();
            all.sort_unstable_by_key(|&decl| decl.rank());
            all.get(number - 1).copied()
        });
        let package =
            || self.package_files(id).first()?.placement().package.as_deref().map(Resource::Package);
        let mut used = self.reading(Key::outside(id)).flat_map(|file| &file.resolution.outside);
        decl.map(Resource::Decl)
            .or_else(package)
            .or_else(|| Some(used.find(|other| other.id == id)?.resource()))
    }

    /// The nodes other than files with this bare name, in no meaningful order.
    pub fn named<'g>(&'g self, name: &str) -> impl Iterator<Item = Decl<'g>> {
        self.offered(Key::named(Name::of(name))).filter(move |decl| decl.name() == name)
    }

    /// Those of [`Graph::named`] that are declared directly in a type, extension or namespace of this name,
    /// or at the top of a file whose prefix ends in it.
    pub fn named_in<'g>(&'g self, parent: &str, name: &str) -> impl Iterator<Item = Decl<'g>> {
        self.offered(Key::named_in(Name::of(parent), Name::of(name))).filter(move |decl| decl.name() == name)
    }

    /// Every route in code and every operation of an API document, by path.
    pub fn endpoints(&self) -> impl Iterator<Item = Decl<'_>> {
        let files = by_path(self.offering(Key::endpoints())).into_iter();
        files.flat_map(|file| file.resolution.routes.iter().map(move |&(id, _)| Decl { file, id }))
    }

    /// The source files whose paths end in this file name, by path.
    pub fn files_named(&self, name: &str) -> Vec<&File> {
        by_path(self.offering(Key::file_name(name)).filter(|file| Decl::of_file(file).name() == name))
    }

    /// The packages and dependencies whose IDs end in this token, sorted.
    pub fn ending_in(&self, token: &str) -> Vec<Resource<'_>> {
        let key = Key::tail(token);
        let packages =
            self.offering(key).filter_map(|file| file.placement().package.as_deref()).map(Resource::Package);
        let used =
            self.reading(key).flat_map(|file| &file.resolution.outside).map(|outside| outside.resource());
        let ends_so = |resource: &Resource<'_>| id_tokens(resource.name()).next_back() == Some(token);
        sorted(packages.chain(used).filter(ends_so).collect())
    }

    /// By path.
    pub fn package_files(&self, id: &str) -> Vec<&File> {
        by_path(
            self.offering(Key::package(id)).filter(|file| file.placement().package.as_deref() == Some(id)),
        )
    }

    /// Every package and dependency, sorted. The other resources are each of `sources`' `facts.nodes()`.
    pub fn packages_and_dependencies(&self) -> Vec<Resource<'_>> {
        let packages =
            self.files().filter_map(|file| file.placement().package.as_deref()).map(Resource::Package);
        let used = self.files().flat_map(|file| &file.resolution.outside).map(|outside| outside.resource());
        sorted(packages.chain(used).collect())
    }

    pub(crate) fn offered(&self, key: Key) -> impl Iterator<Item = Decl<'_>> {
        self.offers.get(key).filter_map(|symbol| self.decl(symbol))
    }
}

pub(super) fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

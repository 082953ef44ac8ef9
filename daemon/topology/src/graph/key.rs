//! The questions that can be put to a graph, as hashes.
//!
//! A key finds answers in an index, and is also what a file records as having asked. Two questions may
//! share a key: that costs a needless re-resolution at worst, since whoever asks checks what comes back.

use aracne_model::{Kind, Name, Profile, route};
use serde::{Deserialize, Serialize};

use super::{FileId, SymbolRef};

pub const BUCKET_BITS: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u64);

#[derive(Clone, Copy)]
enum Topic {
    Path,
    FileName,
    Notes,
    Noting,
    Folder,
    Placement,
    Module,
    ModuleMember,
    Extension,
    Structural,
    File,
    Slot,
    Members,
    Named,
    Method,
    Package,
    Id,
    Related,
    Outside,
    OpenCall,
    Tail,
    Problems,
    Artifact,
    Endpoints,
    Mounts,
}

/// Stand where a member's name would, in [`Key::extension`].
pub const WITH_BASES: Name = Name::constant("<bases>");
pub const EVERY_EXTENSION: Name = Name::constant("<all>");
/// Stands for a name in [`Key::module_member`]: the files whose members we may not all see.
pub const UNSEEN: Name = Name::constant("<unseen>");

impl Key {
    fn new(topic: Topic, subject: Name) -> Key {
        Key(subject.with(topic as u64).0 >> (32 - BUCKET_BITS))
    }

    fn in_family(topic: Topic, profile: &Profile, subject: Name) -> Key {
        Key::new(topic, subject.with(Name::of(profile.family).0))
    }

    fn in_file(topic: Topic, file: FileId, part: u32) -> Key {
        Key::new(topic, Name(u64::from(file.0) << 32 | u64::from(part)))
    }

    pub(super) fn bucket(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub(super) fn rest(self) -> u32 {
        self.0 as u32
    }

    pub fn path(path: &str) -> Key {
        Key::new(Topic::Path, Name::of(path))
    }

    pub fn file_name(name: &str) -> Key {
        Key::new(Topic::FileName, Name::of(name))
    }

    pub fn notes(path: &str, key: Name) -> Key {
        Key::new(Topic::Notes, Name::of(path).with(key.0))
    }

    pub fn noting(profile: &Profile, key: Name) -> Key {
        Key::in_family(Topic::Noting, profile, key)
    }

    pub fn folder(profile: &Profile, folder: &str) -> Key {
        Key::in_family(Topic::Folder, profile, Name::of(folder))
    }

    pub fn placement(path: &str) -> Key {
        Key::new(Topic::Placement, Name::of(path))
    }

    pub fn module(profile: &Profile, module: &str) -> Key {
        Key::in_family(Topic::Module, profile, Name::of(module))
    }

    /// A top-level name of the module that has the key `module`.
    pub fn module_member(module: Key, name: Name) -> Key {
        Key::new(Topic::ModuleMember, name.with(module.0))
    }

    /// A member of the namespace that this inline module, or the top of any file, is a part of.
    pub fn in_namespace(
        profile: &Profile,
        facts: &aracne_model::Facts,
        namespace: aracne_model::SymbolId,
        name: Name,
    ) -> Key {
        let qualified = facts.ancestry(namespace).fold(name, |inner, id| inner.with(facts.symbol_name(id).0));
        Key::in_family(Topic::ModuleMember, profile, qualified)
    }

    /// What extensions add to types of this name. `home` is the module, where extensions are local.
    pub fn extension(profile: &Profile, home: &str, type_name: Name, member: Name) -> Key {
        let home = if profile.has(aracne_model::Traits::LOCAL_EXTENSIONS) { home } else { "" };
        Key::in_family(Topic::Extension, profile, type_name.with(member.0).with(Name::of(home).0))
    }

    /// The extension functions of this name, whatever their receivers.
    pub fn extension_function(profile: &Profile, name: Name) -> Key {
        Key::in_family(Topic::Extension, profile, name)
    }

    /// Structural interfaces whose longest method name or, lacking any, first embedded type has this name.
    pub fn structural(profile: &Profile, anchor: Name) -> Key {
        Key::in_family(Topic::Structural, profile, anchor)
    }

    /// What is true of a file as a whole: its flags, whether it parsed, its placement.
    pub fn file(file: FileId) -> Key {
        Key::in_file(Topic::File, file, 0)
    }

    pub fn slot(file: FileId, slot: u32) -> Key {
        Key::in_file(Topic::Slot, file, slot)
    }

    /// The list of a symbol's members.
    pub fn members(parent: SymbolRef) -> Key {
        Key::in_file(Topic::Members, parent.file, parent.key)
    }

    pub fn named(name: Name) -> Key {
        Key::new(Topic::Named, name)
    }

    pub fn named_in(parent: Name, name: Name) -> Key {
        Key::new(Topic::Named, name.with(parent.0))
    }

    pub fn method(profile: &Profile, name: Name) -> Key {
        Key::in_family(Topic::Method, profile, name)
    }

    pub fn package(id: &str) -> Key {
        Key::new(Topic::Package, Name::of(id))
    }

    pub fn id(id: Name) -> Key {
        Key::new(Topic::Id, id)
    }

    pub fn related(symbol: SymbolRef) -> Key {
        Key::in_file(Topic::Related, symbol.file, symbol.key)
    }

    /// Who uses the package or dependency with this ID.
    pub fn outside(id: &str) -> Key {
        Key::new(Topic::Outside, Name::of(id))
    }

    pub fn open_call(name: Name) -> Key {
        Key::new(Topic::OpenCall, name)
    }

    /// Packages and dependencies whose IDs end in this token.
    pub fn tail(token: &str) -> Key {
        Key::new(Topic::Tail, Name::of(token))
    }

    /// What manifests declare under a name, however code may spell that.
    pub fn artifact(kind: Kind, name: &str) -> Key {
        let name = match kind {
            Kind::Table | Kind::Index => Name::of(&name.to_lowercase()),
            Kind::Endpoint => Name::of(&route::shape(name)),
            _ => Name::of(name),
        };
        Key::new(Topic::Artifact, name.with(kind as u64))
    }

    /// The files that declare endpoints.
    pub fn endpoints() -> Key {
        Key::new(Topic::Endpoints, Name::ANONYMOUS)
    }

    /// The files that may mount the routers of others.
    pub fn mounts(profile: &Profile) -> Key {
        Key::in_family(Topic::Mounts, profile, Name::ANONYMOUS)
    }

    pub fn problems() -> Key {
        Key::new(Topic::Problems, Name::ANONYMOUS)
    }
}

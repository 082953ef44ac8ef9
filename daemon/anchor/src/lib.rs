//! Finds a declaration again after it was moved, renamed or changed. No I/O.
//!
//! Invariant: an anchor lands only where exactly one declaration fits it and no anchor of another
//! declaration fits that one as well. Where two would do, it lands nowhere.
//!
//! - `print`: hashes of a declaration's code; `comments` serves it.
//! - `matching`: the tiers by which anchors find declarations; `finder` applies them to a graph.
//! - `follow`: from one revision to the next; `arrivals` serves it.

mod arrivals;
mod finder;
mod follow;
mod matching;
mod print;

use aracne_model::ResourceKind;
use aracne_topology::{Graph, Resource, id_tokens};
use serde::{Deserialize, Serialize};

pub use arrivals::Arrivals;
pub use finder::{Finder, Landing, Search};
pub use follow::Step;
pub use matching::Tier;
pub use print::{Code, Print};

/// A resource as it once was. Its fields, in this order, are a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub id: String,
    pub kind: ResourceKind,
    #[serde(default)]
    pub name: String,
    /// The owning type's name, or else the token before the name in the ID.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub parent: String,
    /// Empty for a package or a dependency.
    #[serde(default)]
    pub rel_path: String,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub starts_at: u32,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub ends_at: u32,
    #[serde(flatten)]
    pub print: Print,
}

impl Anchor {
    /// `code` is that of the resource's file. Without it, the print is empty.
    pub fn of<'g>(graph: &'g Graph, resource: Resource<'g>, code: Option<&Code>) -> Anchor {
        let (id, name, decl) = (graph.id(resource), resource.name(), resource.decl());
        let owner =
            decl.filter(|decl| !decl.is_file()).and_then(|decl| graph.owner(decl)).map(|it| it.name());
        let before_name = || id_tokens(&id).rev().skip_while(|&token| token != name).nth(1);
        let (starts_at, ends_at) = decl.map_or((0, 0), |it| (it.detail().start_line, it.detail().end_line));
        let own_names = [name, owner.unwrap_or_default()];
        Anchor {
            kind: resource.kind(),
            name: name.to_owned(),
            parent: owner.or_else(before_name).unwrap_or_default().to_owned(),
            rel_path: decl.map(|decl| decl.file.path.to_string()).unwrap_or_default(),
            starts_at,
            ends_at,
            print: code.map(|code| code.print(starts_at, ends_at, own_names)).unwrap_or_default(),
            id,
        }
    }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

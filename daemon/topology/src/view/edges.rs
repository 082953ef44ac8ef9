//! Edges between resources, derived from references and relations when asked for.

use aracne_model::{Confidence, EdgeKind, ExprId, Flags, Kind, ResourceKind, Traits};

use super::ids::sorted;
use super::references::of_node;
use super::{Decl, Resource};
use crate::graph::{Graph, Key, Relation, RelationKind, Role, by_path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge<'g> {
    pub kind: EdgeKind,
    /// The far end: the target of an outgoing edge, the source of an incoming one.
    pub other: Resource<'g>,
    pub confidence: Confidence,
    /// The reference in the source's file that makes it; absent for containment and relations.
    pub expr: ExprId,
}

impl<'g> Edge<'g> {
    fn structural(kind: EdgeKind, other: impl Into<Resource<'g>>) -> Edge<'g> {
        Edge { kind, other: other.into(), confidence: Confidence::Resolved, expr: ExprId::ABSENT }
    }
}

impl Graph {
    /// Each distinct edge from a resource, sorted. A `possible` edge beside a `resolved` one is left out.
    pub fn outgoing<'g>(&'g self, resource: Resource<'g>) -> Vec<Edge<'g>> {
        distinct(match resource {
            Resource::Decl(decl) => {
                let mut edges: Vec<Edge<'g>> = self.uses(decl).chain(self.possible_calls(decl)).collect();
                edges.extend(self.relations(decl));
                edges.extend(self.members(decl).into_iter().flat_map(|member| holding(decl, member)));
                edges.extend(decl.is_file().then(|| containment(decl)).into_iter().flatten());
                edges
            }
            Resource::Package(id) => {
                let files = self.package_files(id).into_iter().map(Decl::of_file);
                files
                    .flat_map(|file| containment(file).chain([Edge::structural(EdgeKind::HasFile, file)]))
                    .collect()
            }
            Resource::Dependency(_) => Vec::new(),
        })
    }

    /// An edge for each reference in a node, in the order of its expressions; packages and dependencies last.
    pub fn uses<'g>(&'g self, node: Decl<'g>) -> impl Iterator<Item = Edge<'g>> {
        let resolution = &node.file.resolution;
        let inside = node.links().iter().filter_map(|link| {
            let (kind, target, confidence) = reference_edge(link.role, self.decl(link.target)?)?;
            Some(Edge { kind, other: target.into(), confidence, expr: link.expr })
        });
        let outside = of_node(&resolution.outside_links, node.id, |link| link.from).iter().map(|link| {
            let other = resolution.outside[link.target as usize].resource();
            Edge {
                kind: outside_edge(link.role, other),
                other,
                confidence: Confidence::Resolved,
                expr: link.expr,
            }
        });
        inside.filter(move |edge| edge.kind == EdgeKind::Calls || edge.other != node.into()).chain(outside)
    }

    /// An edge for each method that a call on an unknown receiver in this node may mean.
    pub fn possible_calls<'g>(&'g self, node: Decl<'g>) -> impl Iterator<Item = Edge<'g>> {
        node.open_calls().iter().flat_map(move |call| {
            self.possible_callees(node, call).into_iter().map(|callee| Edge {
                kind: EdgeKind::Calls,
                other: callee.into(),
                confidence: Confidence::Possible,
                expr: call.expr,
            })
        })
    }

    /// An edge for each reference to a resource, lazily and by path. `Graph::possible_callers` has the rest.
    pub fn users<'g>(&'g self, resource: Resource<'g>) -> Box<dyn Iterator<Item = Edge<'g>> + 'g> {
        match resource {
            Resource::Decl(target) => Box::new(self.references(target).filter_map(move |reference| {
                let (kind, _, confidence) = reference_edge(reference.role, target)?;
                let edge = Edge { kind, other: reference.from.into(), confidence, expr: reference.expr };
                (kind == EdgeKind::Calls || reference.from != target).then_some(edge)
            })),
            Resource::Package(id) | Resource::Dependency(id) => {
                Box::new(by_path(self.reading(Key::outside(id))).into_iter().flat_map(move |file| {
                    let resolution = &file.resolution;
                    let links = resolution.outside_links.iter();
                    links
                        .filter(move |link| resolution.outside[link.target as usize].resource() == resource)
                        .map(move |link| Edge {
                            kind: outside_edge(link.role, resource),
                            other: Decl { file, id: link.from }.into(),
                            confidence: Confidence::Resolved,
                            expr: link.expr,
                        })
                }))
            }
        }
    }

    fn stored_relations<'g>(&'g self, decl: Decl<'g>) -> impl Iterator<Item = &'g Relation> {
        let own = decl.symbol_ref();
        let all = self.reading(Key::related(own)).flat_map(|file| &file.resolution.relations);
        all.filter(move |relation| relation.subject == own || relation.object == own)
    }

    /// A type's `inherits` and `implements` edges, both ways, and those to free constructors. Sorted.
    pub fn relations<'g>(&'g self, ty: Decl<'g>) -> Vec<Edge<'g>> {
        let edges = self.stored_relations(ty).filter_map(|relation| {
            let (kind, other) = match (relation.kind, relation.subject == ty.symbol_ref()) {
                (RelationKind::Inherits, true) => (EdgeKind::Inherits, relation.object),
                (RelationKind::Inherits, false) => (EdgeKind::InheritedBy, relation.subject),
                (RelationKind::Implements, true) => (EdgeKind::Implements, relation.object),
                (RelationKind::Implements, false) => (EdgeKind::ImplementedBy, relation.subject),
                (RelationKind::MadeBy, true) => (EdgeKind::Constructor, relation.object),
                _ => return None,
            };
            Some(Edge::structural(kind, self.decl(other)?))
        });
        sorted(edges.collect())
    }

    /// The extensions of a type, in any file. Sorted.
    pub fn extensions<'g>(&'g self, ty: Decl<'g>) -> Vec<Decl<'g>> {
        let extending =
            self.stored_relations(ty).filter(|relation| relation.kind == RelationKind::ExtendedBy);
        sorted(
            extending
                .filter_map(|relation| self.decl(relation.object))
                .filter(|&found| found != ty)
                .collect(),
        )
    }

    /// The nodes that belong to a type or object, its extensions' too: its own first, each in source order.
    pub fn members<'g>(&'g self, ty: Decl<'g>) -> Vec<Decl<'g>> {
        let mut members = Vec::new();
        match ty.symbol().kind {
            Kind::Module => return members,
            Kind::Class | Kind::Interface | Kind::Alias | Kind::Function => {
                for holder in std::iter::once(ty).chain(self.extensions(ty)) {
                    let own = holder.file.facts.list(holder.detail().members).map(|id| holder.at(id));
                    members.extend(own.filter(|member| member.symbol().is(Flags::NODE)));
                }
            }
            // An object literal stands between a variable and its methods, and before the next top-level name.
            _ => {
                let facts = &ty.file.facts;
                let later = (ty.id.0 + 1..facts.symbols.len() as u32).map(|id| ty.at(id.into()));
                let inside = later.take_while(|decl| facts.ancestry(decl.id).any(|around| around == ty.id));
                members.extend(
                    inside.filter(|decl| decl.symbol().is(Flags::NODE) && decl.container() == Some(ty)),
                );
            }
        }
        members
    }
}

fn distinct(edges: Vec<Edge<'_>>) -> Vec<Edge<'_>> {
    let mut edges = sorted(edges);
    edges.dedup_by_key(|edge| (edge.kind, edge.other));
    edges
}

/// The edge that a reference makes. One to a field or a nested function makes none.
pub fn reference_edge(role: Role, target: Decl<'_>) -> Option<(EdgeKind, Decl<'_>, Confidence)> {
    let node = target.at(target.file.facts.node_of(target.id)?);
    let confidence = if role.is_possible() { Confidence::Possible } else { Confidence::Resolved };
    let role = if role == Role::PossibleMention { Role::Mention } else { role };
    let kind = match (role, node.kind()) {
        (_, kind) if kind.is_artifact() => EdgeKind::ConfigRef,
        (Role::Imports, _) => EdgeKind::ImportsModule,
        (Role::Imported, _) | (_, ResourceKind::File) => return None,
        (Role::Mention, ResourceKind::Function | ResourceKind::Method) => EdgeKind::UsesFunction,
        (Role::Mention, ResourceKind::Struct) if node.file.profile().has(Traits::CLASSES) => {
            EdgeKind::UsesClass
        }
        (Role::Mention, ResourceKind::Struct) => EdgeKind::UsesStruct,
        (Role::Mention, ResourceKind::Interface) => EdgeKind::UsesInterface,
        (Role::Mention, ResourceKind::NamedType) => EdgeKind::UsesNamedType,
        (Role::Mention | Role::PossibleMention, _) => EdgeKind::UsesExtvar,
        (Role::Call | Role::IndirectCall | Role::PossibleCall, _) => EdgeKind::Calls,
    };
    Some((kind, node, confidence))
}

pub fn outside_edge(role: Role, target: Resource<'_>) -> EdgeKind {
    match (role, target) {
        (Role::Imports, Resource::Package(_)) => EdgeKind::ImportsPackage,
        (Role::Imports, _) => EdgeKind::ImportsDependency,
        (_, Resource::Package(_)) => EdgeKind::UsesPackage,
        _ => EdgeKind::UsesDependency,
    }
}

fn holding<'g>(ty: Decl<'g>, member: Decl<'g>) -> impl Iterator<Item = Edge<'g>> {
    let method = (member.kind() == ResourceKind::Method && member != ty).then_some(EdgeKind::Methods);
    let constructor = member.symbol().is(Flags::CONSTRUCTOR).then_some(EdgeKind::Constructor);
    method.into_iter().chain(constructor).map(move |kind| Edge::structural(kind, member))
}

/// Every node of a file, but for the methods that stand inside their type.
fn containment(file: Decl<'_>) -> impl Iterator<Item = Edge<'_>> {
    file.file.facts.nodes().skip(1).map(move |id| file.at(id)).filter_map(move |node| {
        let kind = match node.kind() {
            ResourceKind::Method if node.container() != Some(file) => return None,
            ResourceKind::Function | ResourceKind::Method => EdgeKind::HasFunction,
            ResourceKind::Struct if file.file.profile().has(Traits::CLASSES) => EdgeKind::HasClass,
            ResourceKind::Struct => EdgeKind::HasStruct,
            ResourceKind::Interface => EdgeKind::HasInterface,
            ResourceKind::NamedType => EdgeKind::HasNamedType,
            kind if kind.is_artifact() => EdgeKind::HasResource,
            _ => EdgeKind::HasExtvar,
        };
        Some(Edge::structural(kind, node))
    })
}

//! How the types that a file declares or extends relate to others.

use aracne_model::{Flags, Kind, Traits};

use super::Writer;
use crate::graph::{Relation, RelationKind};
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::Ty;
use crate::view::Decl;

impl<'a> Writer<'a> {
    pub(super) fn write_relations(&mut self) {
        for id in self.resolver.file.facts.symbol_ids() {
            let (decl, symbol) = (self.own(id), self.own(id).symbol());
            match symbol.kind {
                Kind::Extension => self.write_extension(decl),
                Kind::Class | Kind::Interface | Kind::Alias if symbol.is(Flags::NODE) => {
                    let whole = self.resolver.whole(decl);
                    self.relate(whole, RelationKind::ExtendedBy, decl);
                    if symbol.kind != Kind::Alias {
                        self.write_bases(whole, decl);
                    }
                    self.check_class(decl);
                    self.write_structural(decl);
                }
                Kind::Function if symbol.is(Flags::CONSTRUCTOR) && !symbol.is(Flags::METHOD) => {
                    let made = match self.resolver.result(decl) {
                        Ty::Tuple(&[first, ..]) => first,
                        made => made,
                    };
                    if let Some(class) =
                        self.project_node(made).filter(|class| class.symbol().kind != Kind::Interface)
                    {
                        self.relate(class, RelationKind::MadeBy, decl);
                    }
                }
                _ => {}
            }
        }
    }

    /// The resource that a type is an instance of.
    pub(super) fn project_node(&self, ty: Ty<'a>) -> Option<Decl<'a>> {
        let Ty::Instance(class, _) = ty else { return None };
        (class.file.id != PRELUDE && self.resolver.touch(class).symbol().is(Flags::NODE)).then_some(class)
    }

    pub(super) fn extended_node(&mut self, extension: Decl<'a>) -> Option<Decl<'a>> {
        let ty = self.resolver.extended_type(extension);
        self.project_node(ty)
    }

    pub(super) fn relate(&mut self, subject: Decl<'a>, kind: RelationKind, object: Decl<'a>) {
        if subject != object {
            self.resolution.relations.push(Relation {
                subject: subject.symbol_ref(),
                kind,
                object: object.symbol_ref(),
            });
        }
    }

    fn write_extension(&mut self, extension: Decl<'a>) {
        let extended = self.extended_node(extension);
        if let Some(ty) = extended {
            self.relate(ty, RelationKind::ExtendedBy, extension);
            self.write_bases(ty, extension);
        }
        self.check_extension(extension, extended);
    }

    fn write_bases(&mut self, subject: Decl<'a>, declaration: Decl<'a>) {
        for &base in self.resolver.written_bases(declaration) {
            let Some(base) = self.project_node(base) else { continue };
            let implements = base.symbol().kind == Kind::Interface
                && (subject.symbol().kind != Kind::Interface || declaration.symbol().kind == Kind::Extension)
                && !self.resolver.profile.traits.intersects(Traits::ONLY_INHERITS | Traits::EMBEDDING);
            self.relate(
                subject,
                if implements { RelationKind::Implements } else { RelationKind::Inherits },
                base,
            );
        }
    }
}

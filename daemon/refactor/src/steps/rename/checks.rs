//! The renames that are refused before anything is resolved again.

use aracne_model::{Flags, Kind, NOWHERE, Traits};
use aracne_topology::Decl;

use super::Renaming;
use crate::code::family::{is_member, parent};
use crate::code::text;
use crate::{Result, languages};

impl<'a> Renaming<'_, 'a> {
    pub(super) fn check(&self, member: Decl<'a>) -> Result<()> {
        let (scene, graph, symbol) = (self.scene, self.scene.graph, member.symbol());
        let source = scene.text(member.file)?;
        let head = source.get(member.detail().span.start as usize..symbol.at as usize).unwrap_or_default();
        if symbol.is(Flags::DECORATED)
            && member.file.profile().conventions.is_dynamic
            && text::has_word(head, "fixture")
        {
            refuse!(
                "{} is a fixture, which tests ask for by the names of their parameters",
                graph.id(member)
            );
        }
        if symbol.is(Flags::RECEIVER)
            && symbol.kind == Kind::Parameter
            && !member.file.profile().has(Traits::EMBEDDING)
        {
            refuse!("`{}` is the method's receiver", self.old);
        }
        if let Some(syntax) = languages::of(member.file) {
            let users = self.sites.iter().filter(|it| it.targets.contains(&member)).map(|it| it.file);
            syntax.check_rename(scene, member, self.new, &users.collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Refuses if the scope of a renamed symbol already has the new name. Other clashes show in the comparison.
    pub(super) fn check_is_free(&self, decl: Decl<'a>, rivals: &[Decl<'a>]) -> Result<()> {
        let (graph, profile, holder) = (self.scene.graph, decl.file.profile(), parent(decl));
        let owner = |it: Decl<'a>| graph.extended(parent(it)).unwrap_or(parent(it));
        let clashes = |rival: &&Decl<'a>| {
            let (own, other) = (decl.symbol(), rival.symbol());
            if own.is(Flags::IN_BLOCK) || other.is(Flags::IN_BLOCK) {
                return parent(**rival) == holder && own.is(Flags::IN_BLOCK) == other.is(Flags::IN_BLOCK);
            }
            let is_in_package = profile.has(Traits::PACKAGES)
                && holder.is_file()
                && parent(**rival).is_file()
                && rival.file.placement().module == decl.file.placement().module
                && !(own.kind == Kind::Import
                    || other.kind == Kind::Import && !profile.has(Traits::EMBEDDING));
            let is_global = profile.has(Traits::LINKAGE)
                && holder.is_file()
                && parent(**rival).is_file()
                && !other.is(Flags::FILE_PRIVATE);
            let inherits = |heir: Decl<'a>, base: Decl<'a>| {
                graph.heritage(parent(heir), base).members.contains(&base.symbol_ref())
            };
            let is_related =
                is_member(decl) && is_member(**rival) && (inherits(decl, **rival) || inherits(**rival, decl));
            own.spaces.intersects(other.spaces)
                && (owner(**rival) == owner(decl) || is_in_package || is_global || is_related)
        };
        match rivals.iter().filter(|it| it.symbol().kind != Kind::Extension).find(clashes) {
            Some(rival) if rival.symbol().at == NOWHERE => {
                refuse!("`{}` is taken in {}", self.new, rival.file.path)
            }
            Some(rival) => {
                refuse!("`{}` is taken, at {}", self.new, self.scene.site(rival.file, rival.symbol().at))
            }
            None => Ok(()),
        }
    }
}

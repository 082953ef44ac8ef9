//! The places that have the name, and are not known to mean the target.

use aracne_model::{Expr, Flags, Kind, NOWHERE};
use aracne_topology::{Decl, File};

use super::Renaming;
use super::sites::Site;
use crate::change::Patch;
use crate::code::family::{is_member, parent};
use crate::code::{Walk, leftovers, text};
use crate::{LeftoverKind, Possible, Result};

impl<'a> Renaming<'_, 'a> {
    /// Whether a reference that reaches nothing known is of a form that could mean the target.
    fn may_mean_it(&self, site: &Site<'a>) -> bool {
        let (kind, facts) = (self.target.symbol().kind, &site.file.facts);
        let fits = match facts.expr(site.expr) {
            Expr::Keyword { .. } => {
                kind == Kind::Parameter && self.may_call_its_function(site)
                    || kind == Kind::Field
                        && (!site.file.profile().conventions.is_dynamic || self.may_call_its_function(site))
            }
            Expr::Member { spaces, .. } | Expr::Name { spaces, .. }
                if !spaces.intersects(self.target.symbol().spaces) =>
            {
                false
            }
            Expr::Member { .. } => {
                is_member(self.target)
                    || !self.target.symbol().is(Flags::IN_BLOCK) && self.may_be_in_a_value()
            }
            Expr::Name { .. } => !self.target.symbol().is(Flags::IN_BLOCK) && site.through.is_none(),
            _ => false,
        };
        site.is_open && site.targets.is_empty() && fits
    }

    /// A module can be passed around in some languages, and an extension function stands behind a dot.
    fn may_be_in_a_value(&self) -> bool {
        self.target.file.profile().conventions.is_dynamic || self.target.symbol().is(Flags::RECEIVER)
    }

    fn may_call_its_function(&self, site: &Site<'a>) -> bool {
        let (facts, function) = (&site.file.facts, parent(self.target).name());
        site.file.resolution.open_calls.iter().filter(|it| facts.reference_text(it.expr) == function).any(|call| {
            matches!(facts.expr(call.call), Expr::Call { arguments, .. } if facts.list(arguments).any(|it| it == site.expr))
        })
    }

    pub(super) fn list_the_rest(&self, patch: &mut Patch, policy: Possible) -> Result<()> {
        let scene = self.scene;
        let mut doubtful: Vec<(&File, u32)> =
            self.sites.iter().filter(|it| self.may_mean_it(it)).map(|it| (it.file, it.at())).collect();
        // A literal of no known type may be meant for the one that has this member.
        let is_loose_key = |it: &&Decl<'a>| {
            parent(**it).symbol().kind == Kind::Object
                && is_member(**it)
                && !self.family.contains(it)
                && it.symbol().at != NOWHERE
                && self.family.iter().any(|own| parent(*own).symbol().kind == Kind::Interface)
                && scene.graph.heritage(parent(**it), **it).is_incomplete
        };
        doubtful.extend(self.namesakes.all.iter().filter(is_loose_key).map(|it| (it.file, it.symbol().at)));
        let is_local = self.target.symbol().is(Flags::IN_BLOCK) || self.target.symbol().kind == Kind::Import;
        let mentions =
            if is_local { Vec::new() } else { leftovers::mentions(scene, self.old, self.target.file) };
        let mut in_macros: Vec<_> = doubtful
            .iter()
            .copied()
            .filter(|it| leftovers::is_in_macro_definition(scene, it.0, it.1))
            .collect();
        for mention in mentions {
            let file = scene.query.source_file(&mention.leftover.path);
            let Some(file) = file.filter(|_| mention.leftover.kind == LeftoverKind::Possible) else {
                patch.leftovers.push(mention.leftover);
                continue;
            };
            let before = &scene.text(file)?[..mention.at as usize];
            let is_made = self.family.iter().any(|it| {
                it.file
                    .facts
                    .list(it.detail().members)
                    .any(|id| it.at(id).symbol().at == mention.at && it.file.id == file.id)
            });
            if self.target.symbol().kind.holds_methods() && before.ends_with(b"~") {
                self.replace(patch, file, mention.at)?;
            } else if !is_made {
                in_macros.extend(self.is_in_macro(file, mention.at)?.then_some((file, mention.at)));
                doubtful.push((file, mention.at));
            }
        }
        if let Some(&(file, at)) = in_macros.first().filter(|_| policy == Possible::Unsaid) {
            refuse!(
                "a macro's text may mean it, at {}\nChoose with --possible change or --possible leave.",
                scene.site(file, at)
            );
        }
        for (file, at) in doubtful {
            match policy {
                Possible::Refuse => {
                    refuse!("a use of unknown meaning has that name, at {}", scene.site(file, at))
                }
                Possible::Change => self.replace(patch, file, at)?,
                _ => patch.leftovers.push(leftovers::at(
                    &file.path,
                    scene.text(file)?,
                    at,
                    LeftoverKind::Possible,
                )),
            }
        }
        Ok(())
    }

    fn is_in_macro(&self, file: &'a File, at: u32) -> Result<bool> {
        if let Ok(doc) = self.scene.doc(file) {
            let (name, before) = (doc.node_at(at), doc.text[..at as usize].trim_ascii_end());
            let is_after_dot = before.ends_with(b".") && !before.ends_with(b"..");
            let fits = if is_member(self.target) {
                is_after_dot || before.ends_with(b"::") || before.ends_with(b"fn")
            } else {
                !is_after_dot
            };
            return Ok(fits
                && name.is_a("identifier")
                && name.inside("macro_definition macro_invocation").is_some());
        }
        let lines = self.scene.text(file)?[..at as usize].rsplit(|&byte| byte == b'\n').enumerate();
        let joined = lines.take_while(|(index, line)| *index == 0 || line.trim_ascii_end().ends_with(b"\\"));
        Ok(joined.last().is_some_and(|(_, first)| {
            first.trim_ascii_start().starts_with(b"#") && text::has_word(first, "define")
        }))
    }
}

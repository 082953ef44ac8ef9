//! Puts the new name at every place that takes it.

use std::collections::BTreeMap;

use aracne_model::{Flags, NOWHERE, Name};
use aracne_topology::{Decl, File};

use super::{Renaming, has_shorthands};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::family::is_member;
use crate::code::{Walk, paths, target, text};

/// Which sides of a position are renamed. A shorthand such as `{ pan }` has both a key and a value.
#[derive(Default)]
struct Sides {
    key: Option<bool>,
    value: Option<bool>,
    has_reference: bool,
}

impl<'a> Renaming<'_, 'a> {
    pub(super) fn write(&self, patch: &mut Patch) -> Result<()> {
        let files = self.scene.spelling(self.new, self.target.file).into_iter();
        let symbols = files.flat_map(|file| file.facts.symbol_ids().map(move |id| Decl { file, id }));
        let rivals: Vec<_> =
            symbols.filter(|it| it.file.facts.symbol_name(it.id) == Name::of(self.new)).collect();
        let mut places: BTreeMap<_, Sides> = BTreeMap::new();
        let mut mark = |file: &File, at, is_key, is_renamed: bool, is_reference: bool| {
            let sides = places.entry((file.id, at)).or_default();
            let side = if is_key { &mut sides.key } else { &mut sides.value };
            *side = Some(side.unwrap_or(false) || is_renamed);
            sides.has_reference |= is_reference;
        };
        for &decl in self.namesakes.all.iter().filter(|it| it.symbol().at != NOWHERE) {
            if self.family.contains(&decl) {
                self.check_is_free(decl, &rivals)?;
            }
            let is_key = is_member(decl) || decl.symbol().is(Flags::EXPORT_ONLY);
            mark(decl.file, decl.symbol().at, is_key, self.family.contains(&decl), false);
        }
        self.sites.iter().for_each(|it| mark(it.file, it.at(), it.is_key(), self.is_renamed(it), true));
        for ((id, at), sides) in
            places.into_iter().filter(|it| it.1.key == Some(true) || it.1.value == Some(true))
        {
            let file = self.scene.file(id);
            match (sides.key, sides.value) {
                (Some(key), Some(value)) if key != value && sides.has_reference && has_shorthands(file) => {
                    self.spell_out(patch, file, at, key)?;
                }
                _ => self.replace(patch, file, at)?,
            }
        }
        Ok(())
    }

    pub(super) fn replace(&self, patch: &mut Patch, file: &File, at: u32) -> Result<()> {
        target::check_encoding(self.scene, file, self.new)?;
        if !self.scene.text(file)?[at as usize..].starts_with(self.old.as_bytes()) {
            refuse!("it is used under another spelling, at {}", self.scene.site(file, at));
        }
        patch.replace(file, text::span(at, at + self.old.len() as u32), Code::standing(self.new, file, at));
        Ok(())
    }

    /// `{ pan }` becomes `{ pan: wok }` or `{ wok: pan }`.
    fn spell_out(&self, patch: &mut Patch, file: &'a File, at: u32, is_key: bool) -> Result<()> {
        let (key, value) = if is_key { (self.new, self.old) } else { (self.old, self.new) };
        let [key, value] = [key, value].map(|name| Code::standing(name, file, at));
        let around = self.scene.doc(file).ok().and_then(|doc| doc.node_at(at).parent());
        // The `ref` and `mut` of a pattern belong to its variable.
        let start = around.filter(|it| it.is_a("field_pattern")).map_or(at, |it| it.start());
        let between =
            if around.is_some_and(|it| it.is_a("import_specifier export_specifier")) { " as " } else { ": " };
        let code = code![key, between, Code::copy(file, text::span(start, at)), value];
        patch.replace(file, text::span(start, at + self.old.len() as u32), code);
        Ok(())
    }

    /// Also the constructors and destructors that bear a type's name.
    pub(super) fn rename_files(&self, patch: &mut Patch, family: &[Decl<'a>]) -> Result<()> {
        for &ty in family.iter().filter(|it| it.symbol().kind.holds_methods()) {
            let (facts, source) = (&ty.file.facts, self.scene.text(ty.file)?);
            for member in facts
                .list(ty.detail().members)
                .map(|id| facts.symbol(id))
                .filter(|it| it.is(Flags::CONSTRUCTOR))
            {
                if source
                    .get(member.at as usize..)
                    .is_some_and(|it| text::occurrences(it, self.old).next() == Some(0))
                {
                    self.replace(patch, ty.file, member.at)?;
                }
            }
            let (path, is_outermost) = (&*ty.file.path, !is_member(ty) && !ty.symbol().is(Flags::IN_BLOCK));
            let is_named_so = paths::without_extension(paths::file_name(path)) == self.old;
            if is_outermost && is_named_so && ty.file.profile().conventions.names_files_after_types {
                let renamed =
                    paths::child(paths::folder(path), &format!("{}.{}", self.new, paths::extension(path)));
                if self.scene.query.sources.read(&renamed).is_ok() {
                    refuse!("{path} must be renamed with its type, and {renamed} is taken");
                }
                patch.rename_file(ty.file, &renamed);
            }
        }
        Ok(())
    }
}

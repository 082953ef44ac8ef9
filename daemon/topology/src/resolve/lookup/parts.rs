//! Types that are declared in several parts. The first part, by path, stands for the whole.

use aracne_model::{Flags, Kind, Traits};

use crate::graph::Key;
use crate::resolve::{Few, Resolver};
use crate::view::{Decl, plain_id};

impl<'a> Resolver<'a> {
    /// Every declaration of a type, itself among them.
    pub(in crate::resolve) fn parts(&self, class: Decl<'a>) -> Few<Decl<'a>> {
        if !is_part(class) {
            return Few::from_elem(class, 1);
        }
        if self.has(Traits::OPEN_CLASSES) {
            return self.openings(class);
        }
        let (id, spaces) = (plain_id(self.touch(class), None), class.symbol().spaces);
        let mut parts = self.offered(Key::named(class.file.facts.symbol_name(class.id)));
        parts.retain(|&mut other| {
            is_part(self.touch(other))
                && other.symbol().spaces == spaces
                && other.file.profile().family == class.file.profile().family
                && other.file.placement().unit == class.file.placement().unit
                && plain_id(other, None) == id
        });
        parts.sort_by_key(|&part| part.rank());
        if parts.is_empty() { Few::from_elem(class, 1) } else { parts }
    }

    pub(in crate::resolve) fn whole(&self, class: Decl<'a>) -> Decl<'a> {
        if is_part(class) { self.parts(class)[0] } else { class }
    }
}

pub(in crate::resolve) fn is_part(decl: Decl<'_>) -> bool {
    decl.symbol().is(Flags::PARTIAL) && decl.symbol().kind != Kind::Module
}

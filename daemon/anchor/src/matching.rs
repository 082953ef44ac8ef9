//! Pairs anchors with the declarations that they now mean.

use aracne_model::ResourceKind;
use rustc_hash::FxHashMap;

use crate::Anchor;

/// Shorter code is too common to say by itself which declaration is meant.
const TELLING_LINES: u32 = 3;

/// A ground for pairing. Each but `ExactId` also needs the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Path, name, parent and text. Comes before the ID, whose `#2` may have gone to another.
    Unchanged,
    ExactId,
    /// Path, name and parent.
    PathIdentity,
    /// Name, parent and text.
    MovedSource,
    /// Name and text, of a telling length.
    NameSource,
    /// Name and text of any length, which is enough among declarations that are known to be new.
    Arrived,
    /// The code, under another name.
    Renamed,
    /// The name alone, and a method's parent: it was edited as it moved.
    Namesake,
}

impl Tier {
    pub const IN_PLACE: &[Tier] = &[Tier::Unchanged, Tier::ExactId, Tier::PathIdentity];
    /// Among [`Arrivals`](crate::Arrivals).
    pub const AMONG_NEW: &[Tier] =
        &[Tier::ExactId, Tier::PathIdentity, Tier::MovedSource, Tier::Arrived, Tier::Renamed, Tier::Namesake];
    /// Among declarations that may have been there all along.
    pub const AMONG_ANY: &[Tier] = &[Tier::MovedSource, Tier::NameSource, Tier::Renamed];

    /// What anchors that fit each other have in common.
    fn key(self, anchor: &Anchor) -> [&str; 4] {
        let Anchor { id, name, parent, rel_path, print, .. } = anchor;
        let kind = anchor.kind.as_str();
        match self {
            Tier::ExactId => [id, "", "", ""],
            Tier::Unchanged | Tier::PathIdentity => [kind, name, parent, rel_path],
            Tier::MovedSource => [kind, name, parent, ""],
            Tier::Namesake if anchor.kind == ResourceKind::Method => [kind, name, parent, ""],
            Tier::NameSource | Tier::Arrived | Tier::Namesake => [kind, name, "", ""],
            Tier::Renamed => [kind, &print.shape, "", ""],
        }
    }

    fn accepts(self, sought: &Anchor, found: &Anchor, just_vanished: bool) -> bool {
        let is_telling = sought.print.norm_lines >= TELLING_LINES;
        match self {
            Tier::ExactId | Tier::PathIdentity => true,
            Tier::Unchanged | Tier::MovedSource | Tier::Arrived => sought.print.has_text_of(&found.print),
            Tier::NameSource => is_telling && sought.print.has_text_of(&found.print),
            Tier::Renamed => (is_telling || just_vanished) && sought.print.has_code_of(&found.print),
            Tier::Namesake => just_vanished,
        }
    }
}

/// For each of `sought`, which comes with whether it just vanished: its place in `present`, and the
/// first tier that gave it exactly one.
pub fn pair(sought: &[(&Anchor, bool)], present: &[Anchor], tiers: &[Tier]) -> Vec<Option<(usize, Tier)>> {
    let mut landings = vec![None; sought.len()];
    let mut is_taken = vec![false; present.len()];
    for &tier in tiers {
        if is_taken.iter().all(|&it| it) || landings.iter().all(Option::is_some) {
            break;
        }
        let mut by_key: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for place in (0..present.len()).filter(|&place| !is_taken[place]) {
            by_key.entry(tier.key(&present[place])).or_default().push(place);
        }
        let mut claims: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for seeker in (0..sought.len()).filter(|&seeker| landings[seeker].is_none()) {
            let (anchor, just_vanished) = sought[seeker];
            let alike = by_key.get(&tier.key(anchor)).into_iter().flatten();
            let mut hits = alike.filter(|&&place| tier.accepts(anchor, &present[place], just_vanished));
            if let (Some(&place), None) = (hits.next(), hits.next()) {
                claims.entry(place).or_default().push(seeker);
            }
        }
        for (place, seekers) in claims {
            // Anchors with one ID are of one declaration, and are no rivals.
            if seekers.iter().all(|&it| sought[it].0.id == sought[seekers[0]].0.id) {
                seekers.iter().for_each(|&it| landings[it] = Some((place, tier)));
                is_taken[place] = true;
            }
        }
    }
    landings
}

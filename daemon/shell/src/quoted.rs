//! The code that a reading quotes from files beside those asked for: values, and neighbours' source.
//!
//! The user's permission rules were checked against the files that a command named, and no others.

use aracne_query::{Entry, Reading};

/// Root-relative, and with repeats.
pub fn quoted_files(reading: &Reading) -> Vec<&str> {
    let related = reading.related.iter().map(|it| &it.section);
    let entries = related.chain([&reading.context, &reading.used_by]).flat_map(|section| &section.entries);
    let all = entries.flat_map(|entry| entry.members.iter().chain([entry]));
    let quoting = all.filter(|entry| entry.value.is_some() || entry.source.is_some());
    quoting.map(|it| it.resource.path.as_str()).chain(reading.files.iter().map(|it| &*it.path)).collect()
}

/// Leaves, of every other file, only names and descriptions.
pub fn quote_no_other_file(reading: &mut Reading) {
    let Reading { files, context, related, used_by, .. } = reading;
    let is_named = |path: &str| files.iter().any(|file| file.path == path);
    for section in related.iter_mut().map(|it| &mut it.section).chain([context, used_by]) {
        section.entries.retain_mut(|entry| strip(entry, &is_named));
    }
}

/// Whether the entry still says something.
fn strip(entry: &mut Entry, is_named: &impl Fn(&str) -> bool) -> bool {
    entry.members.retain_mut(|member| strip(member, is_named));
    entry.source = None;
    let lost_its_value = entry.value.take_if(|_| !is_named(&entry.resource.path)).is_some();
    !lost_its_value || !entry.resource.description.is_empty() || !entry.members.is_empty()
}

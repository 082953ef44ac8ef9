//! Matching the end of an ID, token by token.

use aracne_topology::{Decl, Graph, Resource, id_tokens};

/// What was typed for the end of an ID.
pub struct Tail<'t> {
    text: &'t str,
    tokens: Vec<&'t str>,
    /// As IDs spell it: `(Item,int[])`.
    parameters: Option<String>,
}

impl<'t> Tail<'t> {
    pub fn parse(text: &'t str) -> Tail<'t> {
        Tail { text, tokens: tokens(text), parameters: parameter_list(text).map(simple_types) }
    }

    /// The resources whose IDs end so, found through the index of names.
    pub fn matches<'g>(&self, graph: &'g Graph, admits: impl Fn(Resource<'g>) -> bool) -> Vec<Resource<'g>> {
        let unnumbered = match self.tokens.split_last() {
            Some((last, rest)) if self.text.contains('#') && last.parse::<u32>().is_ok() => rest,
            _ => &self.tokens,
        };
        let Some((name, qualifiers)) = unnumbered.split_last() else { return Vec::new() };
        let fits = |hit: &Resource<'g>| admits(*hit) && self.ends(graph, *hit);
        let mut hits: Vec<Resource<'g>> = Vec::new();
        if let Some(parent) = qualifiers.last() {
            hits.extend(graph.named_in(parent, name).map(Resource::Decl).filter(fits));
        }
        if hits.is_empty() {
            hits.extend(graph.named(name).map(Resource::Decl).filter(fits));
        }
        // A member's ID need not end in its name: a constructor's may end in `<init>`.
        if let Some(parent) = qualifiers.last().filter(|_| hits.is_empty()) {
            hits.extend(graph.named(parent).flat_map(Decl::contents).map(Resource::Decl).filter(fits));
        }
        let file_name = self.text.rsplit(['/', '\\']).next().unwrap_or_default();
        hits.extend(
            graph.files_named(file_name).into_iter().map(|file| Decl::of_file(file).into()).filter(fits),
        );
        hits.extend(graph.ending_in(name).into_iter().filter(fits));
        hits
    }

    pub fn ends(&self, graph: &Graph, resource: Resource<'_>) -> bool {
        !self.tokens.is_empty() && id_ends_with(&graph.id(resource), &self.tokens)
    }

    pub fn has_parameters_of(&self, resource: Resource<'_>) -> bool {
        let own =
            || resource.decl().and_then(|decl| parameter_list(decl.file.facts.text(decl.detail().local_id)));
        self.parameters.as_deref().is_none_or(|typed| own() == Some(typed))
    }
}

/// The one hit whose ID all the others' end with.
pub fn common_end<'g>(graph: &'g Graph, hits: &[Resource<'g>]) -> Option<Resource<'g>> {
    let (&first, others) = hits.split_first()?;
    if others.is_empty() {
        return Some(first);
    }
    let ids: Vec<String> = hits.iter().map(|&hit| graph.id(hit)).collect();
    let (winner, shortest) = ids.iter().enumerate().min_by_key(|(_, id)| id.len())?;
    let end = tokens(shortest);
    let is_longer = |id: &str| id_ends_with(id, &end) && tokens(id).len() > end.len();
    ids.iter().enumerate().all(|(index, id)| index == winner || is_longer(id)).then(|| hits[winner])
}

/// An ID's segments, and its number if it has one.
fn tokens(id: &str) -> Vec<&str> {
    id_tokens(id).chain(number_after_parameters(id)).collect()
}

fn number_after_parameters(id: &str) -> Option<&str> {
    id.rsplit_once('#').filter(|(plain, _)| plain.ends_with(')')).map(|(_, number)| number)
}

fn id_ends_with(id: &str, end: &[&str]) -> bool {
    let mut own = id_tokens(id).chain(number_after_parameters(id)).rev();
    end.iter().rev().all(|&token| own.next() == Some(token))
}

fn parameter_list(id: &str) -> Option<&str> {
    id.ends_with(')').then(|| id.rfind('(').map(|open| &id[open..])).flatten()
}

/// `(final java.util.List<Item> items, int... n)` as `(List,int[])`.
fn simple_types(list: &str) -> String {
    let mut depth = 0;
    let outside_generics = |&character: &char| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth == 0 && !matches!(character, '>' | '(' | ')')
    };
    let flat = list.chars().filter(outside_generics).collect::<String>().replace("...", "[] ");
    let types = flat.split(',').filter_map(|parameter| {
        parameter.split_whitespace().find(|&word| word != "final")?.rsplit('.').next()
    });
    format!("({})", types.collect::<Vec<_>>().join(","))
}

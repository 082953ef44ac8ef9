//! Matching the end of an ID, token by token.

use aracne_topology::{Decl, Graph, Resource, id_tokens};

/// With more nodes of one name, spelling their IDs only to leave out the numbered ones is not worth it.
const MANY_NAMESAKES: usize = 32;

/// The stems of the files that an import of their folder means.
const FOLDER_MODULES: [&str; 2] = ["__init__", "index"];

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
            hits.extend(graph.named(name).map(Resource::Decl).filter(|&hit| admits(hit)));
            if self.tokens.len() > 1 || hits.len() <= MANY_NAMESAKES {
                hits.retain(fits);
            }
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

/// The one hit whose ID all the others' end with. Spells few IDs, however many hits there are.
pub fn common_end<'g>(graph: &'g Graph, hits: &[Resource<'g>]) -> Option<Resource<'g>> {
    let (&first, others) = hits.split_first()?;
    if others.is_empty() {
        return Some(first);
    }
    let first = graph.id(first);
    let first = tokens(&first);
    let mut shared = &first[..];
    for &other in others {
        let id = graph.id(other);
        let common =
            shared.iter().rev().zip(tokens(&id).into_iter().rev()).take_while(|(one, other)| *one == other);
        shared = &shared[shared.len() - common.count()..];
        if shared.len() <= 1 {
            break;
        }
    }
    let has_no_prefix = |hit: &Resource<'g>| {
        hit.decl().is_none_or(|it| it.is_file() || it.file.placement().prefix.is_empty())
    };
    let short_enough = hits.iter().copied().filter(|hit| shared.len() > 1 || has_no_prefix(hit));
    let mut winners = short_enough.filter(|&hit| tokens(&graph.id(hit)) == shared);
    winners.next().filter(|_| winners.next().is_none())
}

/// A name as code spells it, `crate::Pan<T>::fry`, without what no ID has. Nothing if it has none of that.
pub fn as_in_ids(typed: &str) -> Option<String> {
    let (name, parameters) = typed.split_at(typed.len() - parameter_list(typed).map_or(0, str::len));
    let (mut plain, mut depth) = (String::new(), 0);
    for character in name.trim_start_matches("crate::").trim_end_matches('!').chars() {
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' if depth > 0 => depth -= 1,
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    // `Pan.<init>` names a member, and must not become its type.
    (plain != name && !plain.ends_with('.')).then(|| plain + parameters)
}

/// What `shop.total` and `shop.Cart.add` mean if `shop` is a folder: IDs name the file that stands for it.
pub fn in_folder_modules(typed: &str) -> impl Iterator<Item = String> {
    let splits = typed.rmatch_indices('.').take(2).map(|(at, _)| typed.split_at(at));
    splits.flat_map(|(folder, name)| FOLDER_MODULES.map(|module| format!("{folder}/{module}{name}")))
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

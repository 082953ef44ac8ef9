//! Spring's mappings. They are read as text, which is the same in Java, Kotlin and Scala.

use aracne_model::{SymbolId, route};

use super::super::first_word;
use super::{Route, Router, Routes, contains, method, prefix};
use crate::common::Node;

pub fn declare(routes: &mut Routes<'_, '_, '_>, root: Node<'_>) {
    // The mappings of such an interface are requests that it sends.
    if contains(routes.annotator.source, "@FeignClient") {
        return;
    }
    let mut prefixes: Vec<(SymbolId, String)> = Vec::new();
    for annotation in
        root.descendants().filter(|node| matches!(node.kind(), "annotation" | "marker_annotation"))
    {
        let code = routes.annotator.code(annotation).strip_prefix(b"@").unwrap_or_default();
        let name = first_word(code);
        let Some(verb) = name.strip_suffix(b"Mapping").filter(|it| it == b"Request" || method(it).is_some())
        else {
            continue;
        };
        let arguments = code[name.len()..].trim_ascii();
        let mut paths = values(arguments, &["", "value", "path"]);
        let target = routes.annotator.node_at(annotation.start());
        let symbol = routes.annotator.b.facts().symbol(target);
        if symbol.kind.holds_methods() {
            prefixes.extend(paths.iter().map(|path| (target, prefix(routes.annotator.constant(path)))));
            continue;
        }
        let mut routers: Vec<Router> = (prefixes.iter().filter(|it| it.0 == symbol.parent))
            .map(|(_, prefix)| Router { prefix: prefix.clone(), ..Router::default() })
            .collect();
        routers.resize_with(routers.len().max(1), Router::default);
        let listed = values(arguments, &["method"])
            .into_iter()
            .filter_map(|it| it.rsplit(|&byte| byte == b'.').next());
        let mut methods: Vec<&str> = listed.chain([verb]).filter_map(method).collect();
        methods.resize(methods.len().max(1), route::ANY);
        let has_none = paths.is_empty();
        paths = paths.into_iter().filter_map(|path| routes.annotator.constant(path)).collect();
        paths.extend(has_none.then_some(&name[..0]));
        for (on, &path) in routers.iter().flat_map(|on| paths.iter().map(move |path| (on, path))) {
            for method in &methods {
                routes.decorate(&Route { method, path, on, span: annotation.span() }, target);
            }
        }
    }
}

/// The code of each value that an annotation's arguments give to one of these keys.
fn values<'s>(arguments: &'s [u8], keys: &[&str]) -> Vec<&'s [u8]> {
    let (mut found, mut key, mut start, mut is_quoted): (_, &[u8], _, _) = (Vec::new(), b"", 0, false);
    for (at, &byte) in arguments.iter().enumerate() {
        is_quoted ^= byte == b'"';
        if is_quoted || !b"=,(){}[]".contains(&byte) {
            continue;
        }
        match arguments[start..at].trim_ascii() {
            piece if byte == b'=' => key = piece,
            b"" | b"arrayOf" | b"Array" => {}
            piece => found.extend(keys.iter().any(|it| it.as_bytes() == key).then_some(piece)),
        }
        start = at + 1;
    }
    found
}

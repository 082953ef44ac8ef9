//! What the attributes and doc comments above an item say.

use smallvec::SmallVec;

use super::conditions;
use crate::common::Node;

/// Attributes of the compiler and its tools, which register the item nowhere.
const INERT: &[&str] = &[
    "allow",
    "automatically_derived",
    "cold",
    "default",
    "deny",
    "deprecated",
    "expect",
    "forbid",
    "ignore",
    "inline",
    "must_use",
    "non_exhaustive",
    "repr",
    "should_panic",
    "skip",
    "target_feature",
    "track_caller",
    "warn",
];

/// Attributes and derives of common crates that declare no name beside their item.
const CONTAINED: &str = "Args Clone Copy Debug Default Deserialize Diagnostic Display Eq Error FromRow Hash \
    JsonSchema Ord Parser PartialEq PartialOrd Serialize Subcommand ValueEnum arg async_trait clap command \
    diagnostic error export_name global_allocator instrument link_name main no_mangle serde unsafe value";

fn may_generate(name: &str) -> bool {
    CONTAINED.split(' ').all(|known| known != name)
}

#[derive(Default)]
pub struct Attributes<'t> {
    /// Doc comments and the text of `#[doc = "…"]`, top first.
    pub docs: SmallVec<[Node<'t>; 4]>,
    /// Its `cfg` predicates, joined by commas.
    pub condition: String,
    /// The token trees of its `derive(…)` lists.
    pub derives: SmallVec<[Node<'t>; 2]>,
    /// The text of `#[path = "…"]`, and of each that is under a `cfg_attr`, with the predicate.
    pub paths: Vec<(String, String)>,
    /// The name in `#[proc_macro_derive(…)]`.
    pub derive_name: Option<Node<'t>>,
    pub is_procedural_macro: bool,
    pub is_test: bool,
    pub is_decorated: bool,
    /// A macro here may declare further items, as `#[derive(Builder)]` does.
    pub may_generate: bool,
    pub exports_macro: bool,
    pub uses_macros: bool,
    pub is_pinned: bool,
}

impl<'t> Attributes<'t> {
    pub fn above(item: Node<'t>) -> Attributes<'t> {
        let item = item.parent().filter(|parent| parent.kind() == "expression_statement").unwrap_or(item);
        let mut attributes = Attributes::default();
        for node in std::iter::successors(item.previous(), |node| node.previous()) {
            if node.kind() == "attribute_item" {
                attributes.read(node);
            } else if !node.is_comment() {
                break;
            } else if node.field("outer").is_some() {
                attributes.docs.push(node);
            }
        }
        attributes.docs.reverse();
        attributes
    }

    /// The `#![…]` attributes of a file or module.
    pub fn inside(body: Node<'t>) -> Attributes<'t> {
        let mut attributes = Attributes::default();
        for node in body.children().take_while(|node| node.kind() == "inner_attribute_item") {
            attributes.read(node);
        }
        attributes
    }

    fn read(&mut self, item: Node<'t>) {
        let Some(attribute) = item.first_child() else { return };
        let Some(path) = attribute.first_child() else { return };
        let name = path.field("name").unwrap_or(path).text();
        let string = attribute.field("value").and_then(|value| value.child("string_content"));
        match (&*name, attribute.field("arguments")) {
            ("cfg", Some(arguments)) => {
                let predicate = format!("all{}", conditions::spelled(arguments));
                self.is_test |= conditions::needs_test(&predicate);
                self.condition.push_str(if self.condition.is_empty() { "" } else { "," });
                self.condition.push_str(&predicate);
            }
            ("cfg_attr", Some(arguments)) => self.read_conditional(arguments),
            ("derive", Some(list)) => self.add_derives(list),
            ("proc_macro_derive", Some(list)) => {
                (self.derive_name, self.is_decorated) = (list.first_child(), true)
            }
            ("proc_macro" | "proc_macro_attribute", _) => {
                (self.is_procedural_macro, self.is_decorated) = (true, true)
            }
            ("doc", _) => self.docs.extend(string),
            ("path", _) => self.paths.extend(string.map(|path| (path.text().into_owned(), String::new()))),
            ("macro_export", _) => self.exports_macro = true,
            ("macro_use", _) => self.uses_macros = true,
            ("pin", _) => self.is_pinned = true,
            (
                "test" | "bench" | "rstest" | "test_case" | "proptest" | "quickcheck" | "wasm_bindgen_test",
                _,
            ) => {
                (self.is_test, self.is_decorated) = (true, true);
            }
            (name, _) if INERT.contains(&name) => {}
            (name, _) => {
                (self.is_decorated, self.may_generate) = (true, self.may_generate || may_generate(name))
            }
        }
    }

    fn add_derives(&mut self, list: Node<'t>) {
        let mut names = list.children().filter(|name| name.next().is_none_or(|next| next.kind() != "::"));
        self.may_generate |= names.any(|name| may_generate(&name.text()));
        self.derives.push(list);
    }

    fn read_conditional(&mut self, arguments: Node<'t>) {
        let Some(comma) = arguments.child(",") else { return };
        for token in arguments.children().filter(|token| token.start() > comma.start()) {
            if token.is("derive") {
                token.next().into_iter().for_each(|list| self.add_derives(list));
            } else if token.is("automock") || token.is("pin_project") {
                self.may_generate = true;
            } else if token.is("path")
                && let Some(path) =
                    token.next().and_then(Node::next).and_then(|it| it.child("string_content"))
            {
                let before = &arguments.bytes()[1..(comma.start() - arguments.start()) as usize];
                let predicate = String::from_utf8_lossy(before).split_whitespace().collect();
                self.paths.push((path.text().into_owned(), predicate));
            }
        }
    }
}

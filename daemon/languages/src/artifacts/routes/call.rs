//! A call, in the grammars of Python, JavaScript, Go and Rust alike.

use aracne_model::Span;

use crate::common::Node;

#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the dot.
    pub object: Option<Node<'t>>,
    pub name: Node<'t>,
    pub arguments: Node<'t>,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Call<'t>> {
        if !matches!(node.kind(), "call" | "call_expression" | "new_expression") {
            return None;
        }
        let mut parts = node.children();
        let (callee, arguments) = (parts.next()?, parts.last()?);
        let name = callee.children().last().unwrap_or(callee);
        Some(Call { node, object: callee.first_child().filter(|&it| it != name), name, arguments })
    }

    pub fn positional(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        self.arguments.children().filter(|argument| argument.kind() != "keyword_argument")
    }

    pub fn argument(&self, index: usize) -> Option<Node<'t>> {
        self.positional().nth(index)
    }

    pub fn keyword(&self, name: &str) -> Option<Node<'t>> {
        let mut keywords = self.arguments.children().filter(|argument| argument.kind() == "keyword_argument");
        keywords.find(|it| it.field("name").is_some_and(|own| own.is(name)))?.field("value")
    }

    /// The arguments after the first.
    pub fn rest(&self) -> Span {
        Span { start: self.arguments.first_child().map_or(self.node.end(), Node::end), end: self.node.end() }
    }

    /// Its own link of a chain of calls.
    pub fn link(&self) -> Span {
        Span { start: self.name.start(), end: self.node.end() }
    }

    /// The call before it in a chain.
    pub fn previous(&self) -> Option<Call<'t>> {
        Call::of(self.object?)
    }

    /// The call after it in a chain.
    pub fn next(&self) -> Option<Call<'t>> {
        Call::of(self.node.parent()?.parent()?).filter(|next| next.object == Some(self.node))
    }

    /// The call that it is an argument of.
    pub fn outer(&self) -> Option<Call<'t>> {
        let list = self.node.parent()?;
        Call::of(list.parent()?).filter(|outer| outer.arguments == list)
    }

    /// What its result is assigned to.
    pub fn assigned(&self) -> Option<Node<'t>> {
        assigned(self.node)
    }
}

/// What a value is assigned to.
pub fn assigned(value: Node<'_>) -> Option<Node<'_>> {
    let holder =
        value.parent().filter(|it| it.kind() != "expression_list").or_else(|| value.parent()?.parent())?;
    let target = ["left", "name", "pattern"].into_iter().find_map(|field| holder.field(field))?;
    let kind = holder.kind();
    let assigns = kind.contains("assignment") || kind.contains("declara") || kind == "var_spec";
    assigns.then(|| if target.kind() == "expression_list" { target.first_child() } else { Some(target) })?
}

/// Whether the last child of some code says what it names.
pub fn is_wrapper(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "attribute"
            | "member_expression"
            | "selector_expression"
            | "field_expression"
            | "scoped_identifier"
            | "parenthesized_expression"
            | "unary_expression"
            | "await_expression"
    )
}

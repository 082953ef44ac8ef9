//! A [`Subgraph`] as text, DOT or Mermaid.
//!
//! Invariant: in a diagram nodes are numbered, and a name appears only in a label, escaped.

use aracne_query::{Answer, Ink, Printer, Rendered, Style};
use rustc_hash::FxHashMap;

use crate::page::{counted, print_left_out, print_possible};
use crate::{GraphEdge, GraphFormat, Subgraph};

impl Answer for Subgraph {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        match self.format {
            GraphFormat::Text => self.print(&mut out),
            GraphFormat::Json => {
                _ = out.put(serde_json::to_string_pretty(self).expect("it is plain data")).put("\n")
            }
            GraphFormat::Dot => _ = out.put(self.dot()),
            GraphFormat::Mermaid => _ = out.put(self.mermaid()),
        }
        out.finish(0)
    }
}

impl Subgraph {
    fn print(&self, out: &mut Printer) {
        out.put(format!(
            "{}, {}\n",
            counted(self.nodes.rows.len(), "node"),
            counted(self.edges.len(), "edge")
        ));
        let mut outgoing: FxHashMap<&str, Vec<&GraphEdge>> = FxHashMap::default();
        self.edges.iter().for_each(|edge| outgoing.entry(&edge.from).or_default().push(edge));
        for node in &self.nodes.rows {
            out.ink(Ink::Id, &node.id).put("\n");
            for edge in outgoing.get(&*node.id).into_iter().flatten() {
                out.put("  ").put(label(edge)).put(" ").put(&edge.to);
                print_possible(out, edge.possible);
                out.put("\n");
            }
        }
        print_left_out(out, "", self.nodes.left_out);
    }

    /// The label of each node, the last of which may count those left out; and each edge with its ends.
    fn numbered(&self) -> (Vec<String>, Vec<(usize, usize, &GraphEdge)>) {
        let numbers: FxHashMap<&str, usize> = self.nodes.rows.iter().map(|node| &*node.id).zip(0..).collect();
        let mut labels: Vec<String> = self.nodes.rows.iter().map(|node| node.id.clone()).collect();
        labels.extend(
            (self.nodes.left_out > 0)
                .then(|| format!("{} not shown", counted(self.nodes.left_out, "more node"))),
        );
        (labels, self.edges.iter().map(|edge| (numbers[&*edge.from], numbers[&*edge.to], edge)).collect())
    }

    fn dot(&self) -> String {
        // Graphviz reads entities, and sequences such as `\N`, even in a quoted label.
        let escaped = |text: &str| {
            text.replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
                .replace(char::is_control, " ")
        };
        let ((labels, edges), mut text) =
            (self.numbered(), "digraph aracne {\n  rankdir=LR;\n  node [shape=box];\n".to_owned());
        text.extend(
            labels
                .iter()
                .enumerate()
                .map(|(node, label)| format!("  n{node} [label=\"{}\"];\n", escaped(label))),
        );
        for (from, to, edge) in edges {
            let style = if edge.possible { ", style=dashed" } else { "" };
            text += &format!("  n{from} -> n{to} [label=\"{}\"{style}];\n", label(edge));
        }
        text + "}\n"
    }

    fn mermaid(&self) -> String {
        // A label is Markdown and HTML at once, so all but the plainest characters are entity codes.
        let escaped = |text: &str| {
            let is_plain = |it: char| it.is_alphanumeric() || matches!(it, ' ' | '/' | '.');
            text.chars()
                .map(|it| if is_plain(it) { it.to_string() } else { format!("#{};", u32::from(it)) })
                .collect::<String>()
        };
        let ((labels, edges), mut text) = (self.numbered(), "flowchart LR\n".to_owned());
        text.extend(
            labels.iter().enumerate().map(|(node, label)| format!("  n{node}[\"{}\"]\n", escaped(label))),
        );
        for (from, to, edge) in edges {
            text += &format!(
                "  n{from} {}|\"{}\"| n{to}\n",
                if edge.possible { "-.->" } else { "-->" },
                label(edge)
            );
        }
        text
    }
}

fn label(edge: &GraphEdge) -> String {
    if edge.weight > 1 { format!("{} ×{}", edge.kind, edge.weight) } else { edge.kind.clone() }
}

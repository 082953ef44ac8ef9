//! A command line as pipelines of simple commands, parsed by tree-sitter's Bash grammar.
//!
//! Invariant: what cannot be known without running the shell, such as a variable, a loop or the
//! folder after a `cd` that may not happen, is marked unknown and never guessed.

mod words;

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use aracne_proto::readers;
use tree_sitter::{Node, Parser};

/// No line that we could serve is longer.
const MAX_LINE_BYTES: usize = 64 * 1024;
/// Besides the readers, these change no file.
const HARMLESS: &[&str] = &["cd", "echo", "printf", "ls", "pwd", "true", "cut", "tr", "stat", "which"];
/// After these, the shell's folder, output or commands may be anything.
const UNSETTLING: &[&str] = &["pushd", "popd", "source", ".", "eval", "exec", "alias", "builtin", "command"];

#[derive(Default)]
pub struct Line {
    pub pipelines: Vec<Pipeline>,
    /// It has a syntax error, a here-document or a background job, so `pipelines` may not be all of it.
    pub is_unclear: bool,
}

pub struct Pipeline {
    /// At least one.
    pub stages: Vec<Stage>,
    /// Where it runs, with links resolved, if that is known.
    pub folder: Option<PathBuf>,
}

/// One command.
#[derive(Default)]
pub struct Stage {
    /// Its bytes in the line.
    pub span: Range<usize>,
    /// Those of its words that are known, as the program gets them.
    pub words: Vec<String>,
    /// `words` is all of it: there is no substitution, and no variable is set for it.
    pub is_known: bool,
    pub has_redirect: bool,
    pub reads_redirected: bool,
    /// Its stdout goes elsewhere than down the pipe or to the agent.
    pub is_diverted: bool,
    pub writes_file: bool,
}

impl Stage {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| readers::program_name(word))
    }

    fn redirect(&mut self, node: Node<'_>, text: &str) {
        self.has_redirect = true;
        let field = |name| node.child_by_field_name(name).map(|it| &text[it.byte_range()]);
        let operator = children(node).into_iter().find(|it| !it.is_named()).map_or("", |it| it.kind());
        // The grammar takes the words after a redirect for further targets.
        self.is_known &= node.children_by_field_name("destination", &mut node.walk()).count() <= 1;
        self.is_known &= !text[node.byte_range()].contains(['(', '`']);
        if operator.starts_with('<') {
            self.reads_redirected = true;
            return;
        }
        let target = field("destination").unwrap_or_default();
        self.is_diverted |= field("descriptor").is_none_or(|it| it == "1");
        self.writes_file |= target != "/dev/null" && !(operator == ">&" && matches!(target, "1" | "2"));
    }
}

impl Line {
    /// `folder` is where the shell starts.
    pub fn parse(text: &str, folder: &Path) -> Line {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(bash_parser()));
        let tree = (text.len() <= MAX_LINE_BYTES).then(|| PARSER.with_borrow_mut(|it| it.parse(text, None)));
        let Some(tree) = tree.flatten().filter(|tree| !tree.root_node().has_error()) else {
            return Line { is_unclear: true, ..Line::default() };
        };
        let mut line = Line::default();
        let mut walk = Walk { folder: dunce::canonicalize(folder).ok(), operator: ";", ..Walk::default() };
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "program" | "list" | "pipeline" | "redirected_statement" => {
                    pending.extend(children(node).into_iter().rev());
                }
                "comment" => {}
                "heredoc_redirect" | "&" => line.is_unclear = true,
                "file_redirect" | "herestring_redirect" => {
                    match line.pipelines.last_mut().and_then(|it| it.stages.last_mut()) {
                        Some(stage) => stage.redirect(node, text),
                        None => line.is_unclear = true,
                    }
                }
                operator if !node.is_named() => walk.operator = operator,
                _ => walk.add(&mut line.pipelines, node, text),
            }
        }
        line
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.pipelines.iter().flat_map(|pipeline| &pipeline.stages)
    }

    pub fn may_write(&self) -> bool {
        let only_reads =
            |it: &Stage| HARMLESS.contains(&it.program()) || readers::refusal(&it.words).is_none();
        self.is_unclear || self.stages().any(|it| it.writes_file || !it.is_known || !only_reads(it))
    }
}

#[derive(Default)]
struct Walk<'t> {
    folder: Option<PathBuf>,
    /// What joins the next command to the last.
    operator: &'t str,
    /// A command that may fail stands earlier in this chain of `&&`.
    may_be_skipped: bool,
    /// The folder holds only for as long as that chain goes on.
    is_folder_conditional: bool,
}

impl Walk<'_> {
    fn add(&mut self, pipelines: &mut Vec<Pipeline>, node: Node<'_>, text: &str) {
        let operator = std::mem::replace(&mut self.operator, ";");
        if let Some(pipeline) = pipelines.last_mut().filter(|_| operator.starts_with('|') && operator != "||")
        {
            pipeline.stages.push(stage(node, text, self.folder.as_deref()));
            return;
        }
        if let Some(last) = pipelines.last() {
            self.follow(last);
        }
        if operator != "&&" {
            self.folder.take_if(|_| self.is_folder_conditional);
            self.may_be_skipped = operator == "||";
        }
        self.folder.take_if(|_| operator == "||" && text[node.byte_range()].starts_with("cd"));
        let first = stage(node, text, self.folder.as_deref());
        pipelines.push(Pipeline { stages: vec![first], folder: self.folder.clone() });
    }

    /// Takes in what a finished pipeline did to the shell.
    fn follow(&mut self, pipeline: &Pipeline) {
        match &pipeline.stages[..] {
            [only] if only.program() == "cd" => {
                let target = only.words.get(1).filter(|it| only.is_known && !it.starts_with('-'));
                let joined = target.zip(self.folder.take()).map(|(target, folder)| folder.join(target));
                self.folder = joined.and_then(|it| dunce::canonicalize(it).ok());
                self.is_folder_conditional = self.may_be_skipped;
            }
            [only] if only.words.is_empty() || UNSETTLING.contains(&only.program()) => self.folder = None,
            _ => self.may_be_skipped = true,
        }
    }
}

/// Anything but a simple command has no words.
fn stage(node: Node<'_>, text: &str, folder: Option<&Path>) -> Stage {
    let mut stage = Stage { span: node.byte_range(), is_known: node.kind() == "command", ..Stage::default() };
    for child in if stage.is_known { children(node) } else { Vec::new() } {
        match child.kind() {
            "file_redirect" | "herestring_redirect" => stage.redirect(child, text),
            _ => match words::expand(child, text, folder) {
                Some(words) => stage.words.extend(words),
                None => stage.is_known = false,
            },
        }
    }
    // The grammar splits a word at a continued line, which the shell joins.
    stage.is_known &= !text[node.byte_range()].contains("\\\n");
    stage
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

fn bash_parser() -> Parser {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits the library");
    parser
}

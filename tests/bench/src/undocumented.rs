//! A project with its doc comments taken out and its vectors made, and those comments as questions.
//!
//! Vectors are kept between runs in `target/search/`, so only the first run on a project is slow.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Result, ensure};
use regex::bytes::{Captures, Regex};
use serde_json::Value;

use crate::project::{Project, output};

pub const VECTORS: &str = ".aracne/vectors.redb";
/// Embedding a project with more functions than these takes most of an hour.
const MOST_FUNCTIONS: usize = 50_000;
const QUESTIONS: usize = 300;
const SEED: u64 = 5;

pub struct Question {
    /// The first sentence of a doc comment, as far as a description holds it.
    pub text: String,
    /// The declaration that it stood on.
    pub id: String,
}

pub struct Undocumented {
    pub project: Project,
    pub questions: Vec<Question>,
    /// Each declaration that is neither a file nor a test, as `export` gives it.
    pub declarations: Vec<Value>,
    kept: PathBuf,
}

impl Undocumented {
    /// Nothing if the project is too large.
    pub fn of(original: &Project) -> Result<Option<Self>> {
        if original.functions.len() > MOST_FUNCTIONS {
            return Ok(None);
        }
        let documented = declarations(original)?;
        let scratch = tempfile::tempdir()?;
        output(Command::new("cp").arg("-a").arg(original.root.join(".")).arg(scratch.path()))?;
        fs::remove_dir_all(scratch.path().join(".aracne"))?;
        for file in &original.files {
            fs::write(scratch.path().join(&file.path), without_docs(&file.path, &file.bytes))?;
        }
        let project = Project::copy(scratch.path())?;

        let declarations = declarations(&project)?;
        let left: HashMap<_, _> =
            declarations.iter().map(|it| (text(it, "id"), text(it, "description"))).collect();
        let is_stripped =
            |it: &&Value| !text(it, "description").is_empty() && left.get(text(it, "id")) == Some(&"");
        let question =
            |it| Question { text: text(it, "description").to_owned(), id: text(it, "id").to_owned() };
        let mut questions: Vec<_> = documented.iter().filter(is_stripped).map(question).collect();
        questions.retain(|question| question.text.contains(char::is_alphanumeric));
        ensure!(!questions.is_empty(), "no declaration has a doc comment");
        fastrand::Rng::with_seed(SEED).shuffle(&mut questions);
        questions.truncate(QUESTIONS);

        let kept =
            std::path::absolute(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))?.join("search");
        let this = Self { project, questions, declarations, kept };
        this.prepare(&this.kept.join(format!("vectors-{}.redb", original.name)))?;
        Ok(Some(this))
    }

    fn prepare(&self, cache: &Path) -> Result<()> {
        if cache.exists() {
            fs::copy(cache, self.project.root.join(VECTORS))?;
        }
        output(&mut self.search(&["--prepare"]))?;
        fs::create_dir_all(&self.kept)?;
        Ok(fs::copy(self.project.root.join(VECTORS), cache).map(drop)?)
    }

    /// `arac search`, with the tests' model if it has been fetched.
    pub fn search(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.arac(&[&["search"], arguments].concat());
        let model = self.kept.join("model");
        if env::var_os("ARACNE_MODEL_DIR").is_none() && model.exists() {
            command.env("ARACNE_MODEL_DIR", model);
        }
        command
    }
}

impl Question {
    /// What someone would give to `rg`: its words of four letters or more, each once.
    pub fn words(&self) -> Vec<String> {
        let words = self.text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 3);
        let mut words: Vec<_> = words.map(str::to_lowercase).collect();
        words.sort();
        words.dedup();
        words
    }
}

pub fn text<'a>(record: &'a Value, key: &str) -> &'a str {
    record[key].as_str().unwrap_or_default()
}

fn declarations(project: &Project) -> Result<Vec<Value>> {
    let export = String::from_utf8(project.run(&["export"])?)?;
    let nodes = export.lines().filter(|line| line.starts_with(r#"{"record":"node""#));
    let mut nodes = nodes.map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    nodes.retain(|it| it["test"] != true && !matches!(text(it, "kind"), "file" | "package" | "dependency"));
    Ok(nodes)
}

/// In Go, where a doc comment looks like any other, every line of comment goes.
fn without_docs(path: &str, source: &[u8]) -> Vec<u8> {
    static GO: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ \t]*//([ \t].*)?\n|[ \t]// [^\x22`\n]*$"));
    static MARKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ \t]*(//[/!].*\n|/\*[*!](?s:.*?)\*/)"));
    match path.rsplit('.').next() {
        Some("py" | "pyi") => without_docstrings(source),
        Some("go") => GO.replace_all(source, b"").into_owned(),
        _ => MARKED.replace_all(source, b"").into_owned(),
    }
}

/// Puts `...` for each string that is a statement by itself, and drops Sphinx's `#:` comments.
fn without_docstrings(source: &[u8]) -> Vec<u8> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let strings = r#""""(?s:\\.|.)*?"""|'''(?s:\\.|.)*?'''|"(?s:\\.|[^"\n])*?"|'(?s:\\.|[^'\n])*?'"#;
        pattern(&format!(
            r"#.*|\\\n[ \t]*|[(\[{{}}\])]|(?<indent>^[ \t]*[rRuU]?)?(?:{strings})(?<end>[ \t]*(#.*)?$)?"
        ))
    });
    let mut depth = 0;
    let replaced = TOKEN.replace_all(source, |token: &Captures| {
        depth += i32::from(b"([{".contains(&token[0][0])) - i32::from(b")]}".contains(&token[0][0]));
        match token.name("indent").filter(|_| depth == 0 && token.name("end").is_some()) {
            Some(indent) => indent
                .as_bytes()
                .iter()
                .filter(|it| it.is_ascii_whitespace())
                .chain(b"...")
                .copied()
                .collect(),
            None if token[0].starts_with(b"#:") => Vec::new(),
            None => token[0].to_vec(),
        }
    });
    replaced.into_owned()
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m-u){text}")).expect("a valid pattern")
}

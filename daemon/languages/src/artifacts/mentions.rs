//! The strings of any language that name an environment variable, a table, a script or part of an API.

use aracne_model::Kind;

use super::annotator::{Annotator, string_content};
use super::{contains, first_word, is_word, settings, sql};
use crate::common::Node;

/// What stands just before a string that names an environment variable, white space aside.
const BEFORE_VARIABLES: &[&str] = &[
    // C, Python, Java, Kotlin, PHP, Swift.
    "getenv(",
    "secure_getenv(",
    "getenv().get(",
    "getenv().getOrDefault(",
    "getenv()[",
    "environ[",
    "environ.get(",
    "environ.pop(",
    "environ.setdefault(",
    // Go.
    "Getenv(",
    "LookupEnv(",
    "Setenv(",
    // JavaScript.
    "process.env[",
    "import.meta.env[",
    "Bun.env[",
    "Deno.env.get(",
    // Rust.
    "env::var(",
    "env::var_os(",
    "env!(",
    "option_env!(",
    "dotenv!(",
    "dotenvy::var(",
    "dotenv::var(",
    // Scala, C#, Ruby, PHP, Swift.
    "sys.env(",
    "sys.env.get(",
    "sys.env.getOrElse(",
    "envOrElse(",
    "envOrNone(",
    "GetEnvironmentVariable(",
    "ENV[",
    "ENV.fetch(",
    "ENV.key?(",
    "_ENV[",
    "_SERVER[",
    "processInfo.environment[",
    "Environment.get(",
];

/// The same for a table, in the models and query builders of common libraries.
const BEFORE_TABLES: &[&str] = &[
    "__tablename__=",
    "db_table=",
    "table_name=",
    "tableName:",
    "$table=",
    "knex(",
    ".table(",
    "::table(",
    "Table(",
    "Table(name=",
    "@Entity(",
    "pgTable(",
    "sqliteTable(",
    "mysqlTable(",
    "selectFrom(",
    "insertInto(",
];

/// The same for a path that some client may be asking for.
const BEFORE_PATHS: &[&str] = &["fetch(", ".get(", ".post(", ".put(", ".patch(", ".delete("];

/// These hold the environment as an object, in their member `env`.
const HOSTS: &[&str] = &["process.", "import.meta.", "Bun."];

const SCHEMA_POINTER: &[u8] = b"#/components/schemas/";

pub fn add(annotator: &mut Annotator<'_, '_>, root: Node<'_>) {
    for node in root.descendants() {
        if let Some(content) = string_content(node) {
            // Alone in a statement, it is documentation.
            if node.parent().is_none_or(|parent| parent.kind() != "expression_statement")
                && !annotator.paths.contains(&content.start)
            {
                in_string(annotator, node, &annotator.source[content.range()]);
            }
        } else if node.is("env") && follows(&annotator.source[..node.start() as usize], HOSTS) {
            in_environment_object(annotator, node);
        }
    }
}

fn in_string<'s>(annotator: &mut Annotator<'_, 's>, node: Node<'_>, text: &'s [u8]) {
    let (before, after) =
        (&annotator.source[..node.start() as usize], &annotator.source[node.end() as usize..]);
    if text.is_empty() {
    } else if first_word(text) == text {
        if follows(before, BEFORE_VARIABLES) || after.starts_with(b" in os.environ") {
            annotator.mention(Kind::EnvVar, text, true);
        } else if follows(before, BEFORE_TABLES) {
            annotator.mention(Kind::Table, text, true);
        } else if !text.iter().any(u8::is_ascii_lowercase) && is_given_to_a_wrapper(before) {
            annotator.mention(Kind::EnvVar, text, false);
        }
    } else if let Some(name) = text.strip_prefix(SCHEMA_POINTER) {
        annotator.mention(Kind::Schema, name, true);
    } else if text[0] == b'/' && text.len() > 1 && follows(before, BEFORE_PATHS) {
        annotator.mention(Kind::Endpoint, text.split(|&byte| byte == b'?').next().unwrap_or(text), false);
    } else if matches!(first_word(text), b"npm" | b"pnpm" | b"yarn") {
        settings::scripts_run_by(text)
            .into_iter()
            .for_each(|name| annotator.mention(Kind::ConfigKey, name, true));
    } else {
        sql::named_in_string(text).into_iter().for_each(|(kind, name)| annotator.mention(kind, name, true));
    }
}

/// `process.env.NAME`, and `const { NAME } = process.env`.
fn in_environment_object(annotator: &mut Annotator<'_, '_>, env: Node<'_>) {
    let after = &annotator.source[env.end() as usize..];
    if let Some(member) = after.strip_prefix(b".").or(after.strip_prefix(b"?.")) {
        return annotator.mention(Kind::EnvVar, first_word(member), true);
    }
    let pattern = env.parent().and_then(Node::parent).and_then(|holder| holder.child("object_pattern"));
    for field in pattern.into_iter().flat_map(Node::children) {
        annotator.mention(Kind::EnvVar, first_word(annotator.code(field)), true);
    }
}

/// Whether the code ends in one of some texts, which is not just the end of a longer name.
fn follows(code: &[u8], endings: &[&str]) -> bool {
    let code = code.trim_ascii_end();
    endings.iter().any(|ending| {
        let rest =
            ending.bytes().rev().try_fold(code, |rest, byte| rest.trim_ascii_end().strip_suffix(&[byte]));
        rest.is_some_and(|rest| {
            !is_word(ending.as_bytes()[0]) || rest.last().is_none_or(|&byte| !is_word(byte))
        })
    })
}

/// `env("PORT")`, `mustGetEnv("PORT")`, `config.get("PORT")`: their names suggest it, and prove nothing.
fn is_given_to_a_wrapper(before: &[u8]) -> bool {
    let [callee @ .., b'(' | b'['] = before.trim_ascii_end() else { return false };
    let length = callee.iter().rev().take_while(|&&byte| is_word(byte) || b".:".contains(&byte)).count();
    let callee = callee[callee.len() - length..].to_ascii_lowercase();
    contains(&callee, "env") || contains(&callee, "config")
}

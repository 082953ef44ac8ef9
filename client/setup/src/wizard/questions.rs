//! The questions, their choices, and what each choice means. Which are asked follows from the answers.

use aracne_model::config::{Mode, Provider, Verbosity};

use super::answers::{Answers, FEW_FILES};
use crate::Host;

pub struct Question {
    /// A follow-up has the number of the question that led to it.
    pub step: usize,
    pub title: &'static str,
    pub choices: Vec<Choice>,
    /// The last choice is typed, if there is this.
    pub typed: Option<Typed>,
}

pub struct Choice {
    pub label: &'static str,
    pub explanation: String,
    pub example: &'static str,
    pub apply: Box<dyn Fn(&mut Answers)>,
}

pub struct Typed {
    pub field: fn(&mut Answers) -> &mut String,
    /// Says what is wrong with the text, which is not empty.
    pub check: fn(&str) -> Option<&'static str>,
}

fn choice(
    label: &'static str,
    apply: impl Fn(&mut Answers) + 'static,
    explanation: impl Into<String>,
    example: &'static str,
) -> Choice {
    Choice { label, explanation: explanation.into(), example, apply: Box::new(apply) }
}

/// A question's title, choices and typed field.
type Asked = (&'static str, Vec<Choice>, Option<Typed>);

pub fn for_answers(answers: &Answers) -> Vec<Question> {
    let mut steps = vec![vec![hosts()], vec![mode()], describer(answers)];
    steps.extend(answers.needs_model().then(|| vec![model(answers)]));
    steps.extend(answers.has_describer().then(|| vec![timing(answers)]));
    steps.push(vec![verbosity()]);
    steps.extend(answers.may_preload().then(|| vec![preloading()]));
    let numbered = (1..).zip(steps).flat_map(|(step, asked)| asked.into_iter().map(move |it| (step, it)));
    numbered.map(|(step, (title, choices, typed))| Question { step, title, choices, typed }).collect()
}

fn hosts() -> Asked {
    let choices = vec![
        choice(
            "Claude Code",
            |it| it.hosts = &[Host::Claude],
            "Adds hooks, a short section of instructions and a sub-agent. `arac disable` takes them out again.",
            "CLAUDE.md\n.claude/settings.local.json\n.claude/agents/\n.claude/commands/",
        ),
        choice(
            "OpenCode",
            |it| it.hosts = &[Host::Opencode],
            "Adds a plugin, a short section of instructions and a sub-agent. `arac disable` takes them out again.",
            "AGENTS.md\n.opencode/opencode.json\n.opencode/plugins/\n.opencode/agents/\n.opencode/commands/",
        ),
        choice(
            "Both",
            |it| it.hosts = &[Host::Claude, Host::Opencode],
            "Both use one daemon and one index. Other agents can be added afterwards.",
            "$ arac setup --codex --cursor --gemini",
        ),
    ];
    ("Which agent do you use here?", choices, None)
}

fn mode() -> Asked {
    let choices = vec![
        choice(
            "With `arac read` (cli)",
            |it| it.mode = Mode::Cli,
            "The agent asks for a declaration by name, in its shell. In every mode its searches are annotated, \
             and it is told when an edit breaks a caller.",
            "$ arac read Cart.add\ndef add(self, item): return hold(item.sku)\n# CONTEXT:\n\
             ## shop/stock.hold: Reserves one unit.",
        ),
        choice(
            "With an MCP tool (mcp)",
            |it| it.mode = Mode::Mcp,
            "The agent gets a read tool, and one that lists warnings. Their definitions cost some tokens.",
            "> read {\"ids\": [\"Cart.add\"]}\ndef add(self, item): return hold(item.sku)\n# CONTEXT:\n\
             ## shop/stock.hold: Reserves one unit.",
        ),
        choice(
            "With cat, by name (intercept_id)",
            |it| it.mode = Mode::InterceptId,
            "Aracne answers cat, head and sed, which also take a name for a file. For that, Claude Code gets \
             an allow rule for each of these programs under `arac cmd`.",
            "$ cat Cart.add\ndef add(self, item): return hold(item.sku)\n# CONTEXT:\n\
             ## shop/stock.hold: Reserves one unit.",
        ),
        choice(
            "With cat, by line (intercept_line_ranges)",
            |it| it.mode = Mode::InterceptLineRanges,
            "Aracne answers cat, head and sed, and says at which lines each thing that the code uses is. The \
             agent has nothing new to learn.",
            "$ sed -n 14p shop/cart.py\ndef add(self, item): return hold(item.sku)\n# CONTEXT:\n\
             ## shop/stock.hold (shop/stock.py:21-30): Reserves one unit.",
        ),
    ];
    ("How should the agent read code?", choices, None)
}

fn describer(answers: &Answers) -> Vec<Asked> {
    const EXAMPLE: &str = "## shop/stock.hold: Reserves one unit; false if none is left.";
    let use_api = |it: &mut Answers| {
        if !it.uses_api() {
            use_provider(it, Some(Provider::Anthropic));
        }
    };
    let choices = vec![
        choice(
            "Nobody: doc comments only",
            |it| use_provider(it, None),
            "Descriptions let the agent skip code, and find it by what it does. With this choice they come \
             from doc comments alone, and no code is sent anywhere.",
            "def hold(sku):\n    \"\"\"Reserves one unit.\"\"\"",
        ),
        choice(
            "A model, through its API",
            use_api,
            "Code with no doc comment is sent to a provider, at your expense, or to your own Ollama. \
             Source files are never changed.",
            EXAMPLE,
        ),
        choice(
            "A command, such as `claude -p`",
            |it| use_provider(it, Some(Provider::Cli)),
            "Code with no doc comment is piped to a program that you are signed in to. No key is needed.",
            EXAMPLE,
        ),
    ];
    let mut asked = vec![("Who describes code that has no doc comment?", choices, None)];
    let (usual, _) = answers.defaults();
    if answers.uses_api() {
        let check = |name: &str| {
            let fits = name.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_');
            (!fits).then_some("Type the variable's NAME, in capitals: not the key.")
        };
        let explanation = "The key is read from this variable when it is needed. Only the name is saved.";
        let typed = Typed { field: |it| &mut it.key_variable, check };
        asked.push(format());
        asked.extend(
            answers.needs_key().then(|| text("Which variable holds the key?", usual, explanation, typed)),
        );
    } else if answers.has_describer() {
        let explanation =
            "It runs with no shell, reads instructions and code on stdin, and prints descriptions.";
        let typed = Typed { field: |it| &mut it.command, check: |_| None };
        asked.push(text("Which command?", usual, explanation, typed));
    }
    asked
}

/// What was typed for one provider means nothing to another.
fn use_provider(answers: &mut Answers, provider: Option<Provider>) {
    if std::mem::replace(&mut answers.provider, provider) != provider {
        answers.key_variable.clear();
        answers.model.clear();
    }
}

fn format() -> Asked {
    let formats = [
        ("Anthropic", Provider::Anthropic),
        ("OpenAI", Provider::Openai),
        ("DeepSeek", Provider::Deepseek),
        ("Gemini", Provider::Gemini),
        ("xAI", Provider::Xai),
        ("Ollama", Provider::Ollama),
    ];
    let choices = formats.map(|(name, provider)| {
        let place = match provider {
            Provider::Ollama => {
                "A model that you have pulled, at localhost:11434. No key is needed".to_owned()
            }
            _ => format!("{name}'s API"),
        };
        let explanation = format!("{place}. For another server that speaks it, set descriptions.base_url.");
        choice(name, move |it| use_provider(it, Some(provider)), explanation, "")
    });
    ("Which API?", choices.into(), None)
}

fn model(answers: &Answers) -> Asked {
    let check = |name: &str| name.contains([' ', '"', '\'', '\\']).then_some("A model's name is one word.");
    let explanation = "Descriptions are one line each, so a small model is enough.";
    text("Which model?", answers.defaults().1, explanation, Typed { field: |it| &mut it.model, check })
}

fn text(title: &'static str, default: &'static str, explanation: &str, typed: Typed) -> Asked {
    let field = typed.field;
    let choices = vec![
        choice(default, move |it| field(it).clear(), explanation, ""),
        choice("Other: ", |_| {}, explanation, ""),
    ];
    (title, choices, Some(typed))
}

fn timing(answers: &Answers) -> Asked {
    let size = if answers.is_large { "over" } else { "no more than" };
    let now = format!(
        "Everything is described before you start, so searches find it at once. This repository has {size} \
         {FEW_FILES} source files."
    );
    let lazily = "A declaration is described when an answer first names it. You pay only for what is read.";
    let choices = vec![
        choice("Now", |it| it.now = true, now, "$ arac descriptions generate"),
        choice("Lazily, as code is read", |it| it.now = false, lazily, ""),
    ];
    ("When should descriptions be written?", choices, None)
}

fn verbosity() -> Asked {
    let choices = vec![
        choice(
            "A little (low)",
            |it| it.verbosity = Verbosity::Low,
            "Under 1,000 bytes. The agent pays for its instructions on every turn, so less is usually better.",
            "# Aracne\nAracne keeps a live graph of this repository's declarations.\n…",
        ),
        choice(
            "Everything (high)",
            |it| it.verbosity = Verbosity::High,
            "About 4,000 bytes, with sample output and the rules of each language. For a model that ignores \
             the short form.",
            "# Aracne\n## IDs\n## What a read shows\n## The graph\n## Guidelines",
        ),
    ];
    ("How much should the agent be told?", choices, None)
}

fn preloading() -> Asked {
    let choices = vec![
        choice(
            "Yes, preload",
            |it| it.preload = true,
            "Claude Code sees the tools from the first turn. This holds for all your MCP servers, whose \
             definitions then cost tokens on every turn.",
            "\"env\": { \"ENABLE_TOOL_SEARCH\": \"false\" }",
        ),
        choice("No", |it| it.preload = false, "Claude Code decides when to load each MCP tool.", ""),
    ];
    ("Preload MCP tools in Claude Code?", choices, None)
}

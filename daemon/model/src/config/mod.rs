//! `.aracne/config.json`, typed.
//!
//! Invariant: an absent key takes its default, an unknown key is ignored, and a known key with a
//! wrong value is an error that names the file, the line and the key. Nothing here touches the disk.

mod agents;
mod build;
mod descriptions;
mod embeddings;
mod memory;
mod parse;
#[cfg(test)]
mod tests;
mod verify;

use serde::{Deserialize, Serialize};

pub use crate::ResourceKind;
pub use agents::{Agent, BlockedTool, Harness, HarnessAgents, Llm, McpTool, Plugin};
pub use build::Build;
pub use descriptions::{Descriptions, Lazy, Provider};
pub use embeddings::{EmbeddingProvider, Embeddings};
pub use memory::{MemorySettings, Semantic};
pub use parse::ConfigError;
pub use verify::{Layer, Policies, Verify};

/// Where the configuration lives, relative to the root.
pub const CONFIG_PATH: &str = ".aracne/config.json";

/// Declares a section of the file: each key with its type and its default, in one place.
macro_rules! section {
    ($(#[$meta:meta])* $name:ident { $($(#[$key_meta:meta])* $key:ident: $type:ty = $default:expr,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, expecting = "an object")]
        pub struct $name {
            $($(#[$key_meta])* pub $key: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}
use section;

/// Declares the words that a key accepts.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$word_meta:meta])* $word:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name {
            $($(#[$word_meta])* $word,)*
        }
    };
}
use choice;

section! {
    /// The whole file.
    Config {
        mode: Mode = Mode::Cli,
        contract_verbosity: Verbosity = Verbosity::Low,
        /// Absent means that the harness's own setting is left alone.
        preload_mcp_tools: Option<bool> = None,
        daemon: Daemon = Daemon::default(),
        scan: Scan = Scan::default(),
        scanner: Scanner = Scanner::default(),
        read: Read = Read::default(),
        grep: Grep = Grep::default(),
        terminal: Terminal = Terminal::default(),
        descriptions: Descriptions = Descriptions::default(),
        embeddings: Embeddings = Embeddings::default(),
        build: Build = Build::default(),
        viz: Viz = Viz::default(),
        paths: Vec<PathRule> = Vec::new(),
        llm: Llm = Llm::default(),
        verify: Verify = Verify::default(),
    }
}

impl Config {
    /// How a whole file is read: as configured, or else as the mode prefers.
    pub fn file_mode(&self) -> FileMode {
        self.read.file_mode.unwrap_or(if self.mode == Mode::Mcp {
            FileMode::Full
        } else {
            FileMode::Skeleton
        })
    }

    /// Whether `paths` hides this root-relative path. The most specific rule wins.
    pub fn hides(&self, path: &str) -> bool {
        let covering = self.paths.iter().filter(|rule| rule.covers(path));
        covering.max_by_key(|rule| rule.prefix().len()).is_some_and(|rule| rule.hidden)
    }
}

choice! {
    /// How the agent reaches the graph.
    Mode { Cli, Mcp, InterceptId, InterceptLineRanges, }
}

choice! {
    /// How much the agent's instructions say.
    Verbosity { Low, High, }
}

section! {
    Daemon {
        /// Minutes without a request after which the daemon exits; 0 means never.
        idle_minutes: f64 = 60.0,
        watcher: Watcher = Watcher::Auto,
        /// Folders to watch, past which the daemon compares with the disk instead; 0 means any number.
        max_watches: usize = 0,
    }
}

choice! {
    /// How the daemon learns of changes.
    Watcher {
        /// `inotify` on Linux, `notify` elsewhere.
        Auto,
        Inotify,
        Notify,
        /// Compare with the disk before every answer.
        Poll,
    }
}

section! {
    Scan {
        /// Gitignore globs, without `!`.
        ignore: Vec<String> = Vec::new(),
        /// Parsing threads; 0 means one for each CPU.
        workers: usize = 0,
        progress: Progress = Progress::Auto,
        pre_tool: PreTool = PreTool::Default,
    }
}

choice! {
    /// When a scan shows a progress bar.
    Progress { Auto, Always, Never, }
}

choice! {
    /// What a hook does to the index before the agent's tool call.
    PreTool { Default, Full, None, }
}

section! {
    Scanner {
        /// Milliseconds between looks at the disk when there are no file events.
        update_frequency: u64 = 200,
    }
}

section! {
    Read {
        /// Bytes. Larger files are neither indexed nor printed.
        max_file_size: u64 = 512 * 1024,
        /// What may be read; `function` includes methods.
        kinds: Vec<ResourceKind> =
            vec![ResourceKind::File, ResourceKind::Function, ResourceKind::Struct, ResourceKind::Interface],
        context_filter: ContextFilter = ContextFilter::Normal,
        /// Absent means the mode's own default: see [`Config::file_mode`].
        file_mode: Option<FileMode> = None,
        /// Lines above which a skeleton keeps only a declaration's signature.
        skeleton_threshold: u32 = 12,
        /// Lines above which a declaration is cut; 0 lifts the limit.
        max_symbol_lines: u32 = 160,
        pipe_passthrough: bool = true,
    }
}

/// The kinds whose descriptions are written and searched unless the user says otherwise.
const DESCRIBED_KINDS: [ResourceKind; 4] =
    [ResourceKind::Function, ResourceKind::Method, ResourceKind::Struct, ResourceKind::Interface];

choice! {
    /// How much of a declaration's neighbourhood a read shows.
    ContextFilter { Off, Normal, Full, }
}

choice! {
    /// Whether reading a file folds its long declarations.
    FileMode { Skeleton, Full, }
}

section! {
    Grep {
        /// Kinds whose descriptions are searched; empty turns description matches off.
        description_kinds: Vec<ResourceKind> = DESCRIBED_KINDS.to_vec(),
    }
}

section! {
    Terminal {
        /// How many times the plain output an annotated answer may weigh; 0 or less means any.
        max_overserve: f64 = 4.0,
        delivery: Delivery = Delivery::Replace,
    }
}

choice! {
    /// How an answer to a shell command reaches the agent.
    Delivery {
        /// The real command runs, and its output is annotated afterwards.
        Replace,
        /// The command is rewritten to `arac cmd`.
        Rewrite,
    }
}

section! {
    Viz {
        graph: VizGraph = VizGraph::default(),
    }
}

section! {
    VizGraph {
        optimization_rules: String = ".aracne/optimization_rules.json".to_owned(),
    }
}

/// Hides a file or folder from the index, or shows one inside a hidden folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = "an object with `path` and `hidden`")]
pub struct PathRule {
    pub path: String,
    #[serde(default)]
    pub hidden: bool,
}

impl PathRule {
    /// The rule's path as the index spells paths; empty for the root.
    pub fn prefix(&self) -> &str {
        match self.path.trim_start_matches("./").trim_matches('/') {
            "." => "",
            prefix => prefix,
        }
    }

    fn covers(&self, path: &str) -> bool {
        let prefix = self.prefix();
        prefix.is_empty()
            || path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

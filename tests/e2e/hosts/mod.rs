//! The real Claude Code and OpenCode, connected by `arac setup` and driven by a mock model.
//!
//! A test is a function of the [`Host`], named in `in_each_host!`. It makes an [`Agent`], connects it,
//! has the model make some calls, and asserts on what the model has then [`Seen`].

mod agent;
mod stories;

pub use agent::{Agent, CLIENTS, END_TURN, Host, INSTALLED, Seen};

/// Makes each function a test in both agents. For one alone, call [`Host::runs`] in a test.
macro_rules! in_each_host {
    ($($story:ident),* $(,)?) => {$(
        mod $story {
            #[test]
            fn in_claude_code() {
                $crate::hosts::Host::Claude.runs(super::$story);
            }

            #[test]
            fn in_opencode() {
                $crate::hosts::Host::Opencode.runs(super::$story);
            }
        }
    )*};
}
pub(crate) use in_each_host;

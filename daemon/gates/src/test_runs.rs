//! Which shell commands run tests, and what is known of how they went.

use std::path::Path;

use aracne_jobs::Report;
use aracne_shell::{Line, Stage};

/// Words that only lead up to the program.
const WRAPPERS: &str = "bundle bunx coverage dlx env exec hatch nice nohup npx pdm pipenv pnpx poetry run sudo time \
                        timeout uv uvx xvfb-run";
/// Programs that do nothing but run tests.
const RUNNERS: &str =
    "ava ctest gotestsum jest mocha nox phpunit py.test pytest rspec runtests.py tox unittest vitest";
/// With one of these, no test runs.
const DRY: &str = "--co --collect-only --dry-run --help --list --listTests --no-run --version -DskipTests -DskipTests=true \
                   -Dmaven.test.skip=true -h -list";
const MAX_DEPTH: usize = 3;

/// A command line that runs tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestCommand {
    /// The line's exit status is the tests' own. In `pytest | tail` it is not.
    ends_the_line: bool,
}

impl TestCommand {
    pub fn find(command: &str, folder: &Path) -> Option<TestCommand> {
        find(command, folder, 0)
    }

    /// Nothing if it cannot be told. `line_succeeded` is absent for a command that still runs.
    pub fn passed(self, line_succeeded: Option<bool>, output: &str, root: &Path) -> Option<bool> {
        if self.ends_the_line {
            return line_succeeded;
        }
        let Report { tests, failures, errors, .. } = Report::of_output(root, output);
        match tests {
            _ if !failures.is_empty() => Some(false),
            Some(counts) => Some(counts.failed == 0),
            None if errors > 0 || line_succeeded == Some(false) => Some(false),
            None => None,
        }
    }
}

fn find(command: &str, folder: &Path, depth: usize) -> Option<TestCommand> {
    let line = Line::parse(command, folder);
    let stages: Vec<&Stage> = line.stages().collect();
    stages.iter().rev().enumerate().find_map(|(from_end, stage)| {
        let words: Vec<&str> = stage.words.iter().map(String::as_str).collect();
        let inner = match words[..] {
            [] => command[stage.span.clone()].strip_prefix('(').and_then(|it| it.strip_suffix(')')),
            ["sh" | "bash" | "zsh", "-c" | "-lc", script, ..] => Some(script),
            _ => None,
        };
        let found = match inner {
            Some(inner) if depth < MAX_DEPTH => find(inner, folder, depth + 1)?,
            _ => runs_tests(&words).then_some(TestCommand { ends_the_line: true })?,
        };
        Some(TestCommand { ends_the_line: found.ends_the_line && from_end == 0 && !line.is_unclear })
    })
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

fn name(word: &str) -> &str {
    word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe")
}

fn runs_tests(words: &[&str]) -> bool {
    let leads_up = |word: &&str| {
        let is_setting = word.starts_with(|it: char| it == '-' || it.is_ascii_digit()) || word.contains('=');
        is_setting || is_in(WRAPPERS, name(word)) || name(word).starts_with("python")
    };
    let Some((program, arguments)) =
        words[words.iter().take_while(|it| leads_up(it)).count()..].split_first()
    else {
        return false;
    };
    let operands: Vec<&str> = arguments.iter().copied().filter(|it| !it.starts_with(['-', '+'])).collect();
    let first_is = |list: &str| operands.first().is_some_and(|it| is_in(list, it));
    // Gradle and sbt put a project's name before a task.
    let any_is = |list: &str| {
        operands
            .iter()
            .filter_map(|it| it.split(' ').next()?.rsplit([':', '/']).next())
            .any(|it| is_in(list, it))
    };
    let is_script = |word: &&str| word.split([':', '-']).next() == Some("test");
    !arguments.iter().any(|it| is_in(DRY, it))
        && match name(program) {
            "cargo" => first_is("test t nextest"),
            "go" | "dotnet" | "deno" | "playwright" | "manage.py" | "django-admin" | "swift" | "mix" => {
                first_is("test")
            }
            "npm" | "pnpm" | "yarn" | "bun" => {
                let installs = operands.iter().any(|it| is_in("add i install remove uninstall", it));
                !installs
                    && (first_is("t") || operands.iter().take(3).any(is_script) || runs_tests(arguments))
            }
            "mvn" | "mvnw" => any_is("test verify package install"),
            "gradle" | "gradlew" => {
                any_is("test check build") && !arguments.windows(2).any(|it| it == ["-x", "test"])
            }
            "sbt" => any_is("test testOnly testQuick"),
            "make" | "just" | "rake" | "rails" => {
                any_is("check spec tests") || operands.iter().any(is_script)
            }
            "node" => arguments.contains(&"--test"),
            program => is_in(RUNNERS, program),
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(command: &str) -> Option<bool> {
        TestCommand::find(command, Path::new("/")).map(|it| it.ends_the_line)
    }

    #[test]
    fn test_commands_are_known_through_their_wrappers() {
        let runs = "pytest -q; python3 -m pytest x; uv run pytest; CI=1 npx jest; yarn vitest run; pnpm exec mocha; npx ava; \
                    npx playwright test; bun test; cargo +nightly test; cargo nextest run; go test ./...; ./mvnw -q verify; \
                    ./gradlew :app:test; sbt 'testOnly a.B'; dotnet test; bundle exec rspec; npm run test:unit; npm t; \
                    timeout 60 make test; python manage.py test; node --test; cd a && .venv/bin/pytest 2>&1; \
                    (cd a && go test); bash -c 'cargo test'";
        for command in runs.split("; ") {
            assert_eq!(found(command), Some(true), "{command}");
        }
        for command in ["pytest | tail -3", "cargo test || true", "go test ./...; echo done"] {
            assert_eq!(found(command), Some(false), "{command}");
        }
    }

    #[test]
    fn a_mention_of_a_runner_is_no_test_run() {
        let others = "echo pytest; grep -r 'cargo test' .; pip install pytest; npm install jest; pytest --version; \
                      cargo test --no-run; cargo build; git commit -m 'go test'; mvn install -DskipTests; cat jest; \
                      gradle build -x test; pytest --collect-only; go vet ./test; npm run build; which pytest";
        for command in others.split("; ") {
            assert_eq!(found(command), None, "{command}");
        }
    }
}

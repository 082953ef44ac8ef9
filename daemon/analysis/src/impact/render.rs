//! An [`Impact`] as text, as Markdown, and in a few lines.

use aracne_query::{Answer, Ink, Printer, Rendered, Style};

use super::{AffectedFile, Changed, Impact};
use crate::markdown::code;
use crate::page::{counted, print_notes, print_possible, short};
use crate::{LayerRule, Page};

/// A longer chain is shown by its ends.
const MAX_CHAIN: usize = 4;
const BRIEF_ROWS: usize = 3;

impl Answer for Impact {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        if self.tests_only {
            return self.render_tests(out);
        }
        if self.changed.total() == 0 {
            out.put("No declaration has changed.\n");
        } else {
            self.print_lists(&mut out);
        }
        print_notes(&mut out, &self.caveats);
        out.finish(0)
    }
}

impl Impact {
    /// Only paths go to stdout, which a test runner reads.
    fn render_tests(&self, mut out: Printer) -> Rendered {
        for test in &self.tests.rows {
            out.put(&test.path).put("\n");
        }
        let mut notes = self.caveats.clone();
        if self.tests.left_out > 0 {
            notes.push(format!("{} more test files are left out by --limit.", self.tests.left_out));
        } else if self.tests.rows.is_empty() {
            notes.push(
                if self.changed.total() == 0 {
                    "No declaration has changed."
                } else {
                    "No test is known to reach the change."
                }
                .into(),
            );
        }
        Rendered { stderr: notes.iter().map(|note| format!("Note: {note}\n")).collect(), ..out.finish(0) }
    }

    fn print_lists(&self, out: &mut Printer) {
        out.ink(Ink::Heading, "Risk: ").put(format!("{}\n", self.risk));
        self.changed.print_section(out, "Changed", print_changed);
        self.api_breaks.print_section(out, "Public API breaks", |out, it| {
            out.ink(Ink::Id, &it.id).put(format!(
                ": {}, {}",
                it.kind,
                counted(it.consumers.total(), "consumer")
            ));
            for consumer in &it.consumers.rows {
                out.put("\n    ").place(&consumer.resource).put(" ").put(&consumer.resource.name);
                print_possible(out, consumer.possible);
            }
            if it.consumers.left_out > 0 {
                out.put(format!("\n    … {} more", it.consumers.left_out));
            }
        });
        self.files.print_section(out, "Affected files", print_file);
        if self.packages.total() > 0 {
            out.ink(Ink::Heading, format!("Affected packages ({}): ", self.packages.total()));
            out.put(listed(&self.packages, usize::MAX, |it| format!("{} ({})", it.name, it.files))).put("\n");
        }
        self.tests.print_section(out, "Tests", |out, test| {
            out.ink(Ink::Path, &test.path).put(" ").put(distance(test));
            print_possible(out, test.possible);
        });
        for (count, none) in [(self.files.total(), "No other file"), (self.tests.total(), "No test")] {
            if count == 0 {
                out.put(none).put(" is known to use it.\n");
            }
        }
        LayerRule::print_all(&self.layer_rules, out);
        self.call_graph.print_section(out, "Call graph", |out, it| {
            out.put("  ".repeat(it.depth as usize)).ink(Ink::Id, &it.resource.id);
            print_possible(out, it.possible);
        });
    }

    /// A few lines, for a hook.
    pub fn brief(&self) -> String {
        let mut text = format!("Risk: {}\n", self.risk);
        for (title, page) in [("Affected files", &self.files), ("Tests", &self.tests)] {
            let row =
                |it: &AffectedFile| format!("{}{}", it.path, if it.possible { " (possible)" } else { "" });
            text += &match page.total() {
                0 => format!("{title}: none known\n"),
                total => format!("{title} ({total}): {}\n", listed(page, BRIEF_ROWS, row)),
            };
        }
        if !self.caveats.is_empty() {
            text += "There may be more: see `arac impact`.\n";
        }
        text
    }

    /// For a pull request. All that comes from the source is inline code.
    pub fn markdown(&self) -> String {
        fn section<T>(text: &mut String, title: &str, page: &Page<T>, row: impl Fn(&T) -> String) {
            if page.total() > 0 {
                *text += &format!("\n**{title}** ({})\n\n", page.total());
                text.extend(page.rows.iter().map(|it| format!("- {}\n", row(it))));
                text.extend((page.left_out > 0).then(|| format!("- … and {} more\n", page.left_out)));
            }
        }
        let marked = |is_possible: bool| if is_possible { " (possible)" } else { "" };
        let mut text = match self.changed.total() {
            0 => "No declaration has changed.\n".to_owned(),
            _ => format!("**Risk:** {}\n", self.risk),
        };
        section(&mut text, "Changed", &self.changed, |it| format!("{} {}", code(&it.resource.id), state(it)));
        section(&mut text, "Public API breaks", &self.api_breaks, |it| {
            let consumers =
                listed(&it.consumers, usize::MAX, |it| code(&it.resource.id) + marked(it.possible));
            let consumers = if consumers.is_empty() {
                "no known consumer".to_owned()
            } else {
                format!("used by {consumers}")
            };
            format!("{}: {}; {consumers}", code(&it.id), it.kind.as_str().replace('_', " "))
        });
        section(&mut text, "Affected files", &self.files, |it| {
            format!("{}, depth {}{}: {}", code(&it.path), it.depth, marked(it.possible), code(&chain(it)))
        });
        section(&mut text, "Affected packages", &self.packages, |it| {
            format!("{}: {}", code(&it.name), counted(it.files, "file"))
        });
        section(&mut text, "Tests", &self.tests, |it| {
            format!("{} {}{}", code(&it.path), distance(it), marked(it.possible))
        });
        let violations = Page::of(self.layer_rules.iter().flat_map(|rule| &rule.violations).collect(), 10);
        section(&mut text, "Layer violations", &violations, |it| code(&it.to_string()));
        section(&mut text, "May be incomplete", &Page::of(self.caveats.iter().collect(), usize::MAX), |it| {
            code(it)
        });
        text
    }
}

fn listed<T>(page: &Page<T>, most: usize, row: impl Fn(&T) -> String) -> String {
    let mut rows: Vec<String> = page.rows.iter().take(most).map(row).collect();
    rows.extend((page.total() > rows.len()).then(|| format!("{} more", page.total() - rows.len())));
    rows.join(", ")
}

fn state(changed: &Changed) -> String {
    format!("({}{})", changed.change, if changed.is_public { ", public" } else { "" })
}

fn print_changed(out: &mut Printer, changed: &Changed) {
    let resource = &changed.resource;
    out.ink(Ink::Id, &resource.id).put(" ").put(state(changed));
    if !changed.previous_path.is_empty() {
        out.put(" from ").put(&changed.previous_path);
    } else if resource.id != resource.path {
        out.put(" ").place(resource);
    }
    let description =
        Some(&*resource.description).filter(|it| !it.is_empty() && !changed.definition.is_empty());
    for line in description.into_iter().chain(changed.definition.lines()) {
        out.put("\n    ").put(line);
    }
    for site in &changed.uses {
        site.print(out.put("\n    used at "));
    }
}

fn print_file(out: &mut Printer, file: &AffectedFile) {
    out.ink(Ink::Path, &file.path).put(" depth ").number(file.depth);
    print_possible(out, file.possible);
    out.put(": ").put(chain(file));
}

/// From the user to what changed.
fn chain(file: &AffectedFile) -> String {
    let mut names: Vec<&str> = file.chain.iter().rev().map(|id| short(id)).collect();
    if names.len() > MAX_CHAIN {
        names.splice(2..names.len() - 1, ["…"]);
    }
    names.join(" → ")
}

fn distance(test: &AffectedFile) -> String {
    match test.depth {
        0 => "changed".to_owned(),
        1 => "direct".to_owned(),
        depth => format!("depth {depth}"),
    }
}

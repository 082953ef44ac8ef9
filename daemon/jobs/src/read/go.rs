//! `go test -json`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::found::{Context, Found};
use super::text_of;

const MAX_RUNNING: usize = 10_000;

#[derive(Default)]
pub struct Events {
    /// By package and name.
    running: BTreeMap<(String, String), Test>,
}

#[derive(Default)]
struct Test {
    context: Context,
    has_failed_subtest: bool,
    has_own_output: bool,
}

impl Events {
    pub fn read(&mut self, event: &Value, found: &mut Found) {
        let (package, name) = (text_of(&event["Package"]), text_of(&event["Test"]));
        let key = (package.to_owned(), name.to_owned());
        match text_of(&event["Action"]) {
            "output" if self.running.len() < MAX_RUNNING => {
                let output = text_of(&event["Output"]);
                let test = self.running.entry(key).or_default();
                if !["=== ", "--- ", "FAIL", "exit status"]
                    .iter()
                    .any(|it| output.trim_start().starts_with(it))
                {
                    test.context.push(output);
                    test.has_own_output = true;
                }
            }
            "fail" if name.is_empty() => self.fail_package(package, found),
            "fail" => {
                let test = self.running.remove(&key).unwrap_or_default();
                if let Some((parent, _)) = name.rsplit_once('/') {
                    self.running.entry((key.0, parent.to_owned())).or_default().has_failed_subtest = true;
                }
                if test.has_own_output || !test.has_failed_subtest {
                    fail(package, name, &test, found);
                }
            }
            action @ ("pass" | "skip") => {
                self.running.remove(&key);
                match action {
                    _ if name.is_empty() => {}
                    "pass" => found.counts().passed += 1,
                    _ => found.counts().skipped += 1,
                }
            }
            _ => {}
        }
    }

    /// A timeout or `os.Exit` ends the package, and gives no verdict on the tests that were running.
    fn fail_package(&mut self, package: &str, found: &mut Found) {
        for ((_, name), test) in self.running.extract_if(.., |(of, _), _| of == package) {
            if !name.is_empty() {
                fail(package, &name, &test, found);
            }
        }
    }
}

fn fail(package: &str, name: &str, test: &Test, found: &mut Found) {
    // Files are named without their folder, which is some end of the import path.
    let ends = package.match_indices('/').map(|(at, _)| &package[at + 1..]);
    let folders: Vec<&str> = [package].into_iter().chain(ends).collect();
    found.counts().failed += 1;
    found.failure(&format!("{package}.{name}"), &test.context, &folders);
}

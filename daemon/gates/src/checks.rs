//! The rule of each check that runs no program.

use aracne_analysis::{Analysis, Metrics};
use aracne_model::Confidence;
use aracne_query::Error;
use aracne_topology::Graph;
use aracne_warnings::Warning;

use crate::ledger::{Entry, untested};
use crate::{Check, Outcome};

/// `drifted` names the files that differed from the index although no event had said so.
pub fn index(graph: &Graph, drifted: Vec<String>) -> Outcome {
    match (graph.sources().len(), drifted.len()) {
        (0, _) => Check::Index.failed(
            "nothing is indexed",
            Vec::new(),
            "`arac status` shows the root and what was skipped; check `scan.ignore`, `paths` and .gitignore",
        ),
        (files, 0) => Check::Index.passed(format!("{files} file(s) match the disk")),
        (_, count) => Check::Index.failed(
            format!(
                "{count} file(s) differed from the index, so earlier answers about them were out of date"
            ),
            drifted,
            "the index has now caught up; run `arac verify` again",
        ),
    }
}

/// `raised` are the standing warnings that a change caused.
pub fn warnings(raised: Vec<Warning>) -> Outcome {
    let (possible, certain): (Vec<_>, Vec<_>) =
        raised.iter().partition(|it| it.confidence == Confidence::Possible);
    let describe = |it: &Warning| {
        let lines: Vec<String> = it.lines.iter().take(5).map(u32::to_string).collect();
        format!("{}:{}: [{}] {}", it.path, lines.join(","), it.kind, it.message)
    };
    let mut outcome = match certain.len() {
        0 => Check::Warnings.passed("the change left no warning"),
        count => Check::Warnings.failed(
            format!("the change left {count} warning(s)"),
            certain.into_iter().map(describe).collect(),
            "make this code fit what it refers to, or take the change back",
        ),
    };
    if !possible.is_empty() {
        let sites: usize = possible.iter().map(|it| it.lines.len()).sum();
        outcome
            .notes
            .push(format!("{sites} call(s) on receivers of unknown type: `arac warnings list --possible`"));
    }
    outcome
}

pub fn tests(ledger: &[Entry]) -> Outcome {
    if ledger.is_empty() {
        return Check::Tests.skipped("the ledger is empty");
    }
    let since = untested(ledger);
    let mut files: Vec<String> = since.iter().filter_map(Entry::edited_source).map(str::to_owned).collect();
    files.sort();
    files.dedup();
    if files.is_empty() {
        return Check::Tests.passed("no source was edited after the last test run");
    }
    let last = since.iter().rfind(|it| it.is_failed_test() || it.edited_source().is_some());
    let (what, remedy) = match last.filter(|it| it.is_failed_test()) {
        Some(_) => ("and the tests that ran since then failed", "mend the failures, and run the tests again"),
        None => (
            "with no test run since",
            "run the tests (`arac impact --tests` names them). If no hook sees the run, use `arac build start test` \
             or record it with `arac ledger log test`",
        ),
    };
    Check::Tests.failed(format!("{} source file(s) edited, {what}", files.len()), files, remedy)
}

pub fn layers(analysis: &Analysis<'_>) -> Result<Outcome, Error> {
    let layers = &analysis.query.config.verify.layers;
    if layers.is_empty() {
        return Ok(
            Check::Layers.skipped("no `verify.layers` are configured; try `arac verify --suggest-layers`")
        );
    }
    let violations = analysis.layer_violations()?;
    let mut outcome = match violations.len() {
        0 => Check::Layers.passed(format!("{} layer(s) import only what they may", layers.len())),
        count => Check::Layers.failed(
            format!("{count} import(s) cross a layer"),
            violations.iter().map(ToString::to_string).collect(),
            "remove these imports, or allow them in `canImport` in .aracne/config.json",
        ),
    };
    // A mistyped glob would otherwise pass for ever.
    let matcher = aracne_analysis::Layers::new(layers)?;
    let mut empty: Vec<&str> = layers.iter().map(|layer| layer.name.as_str()).collect();
    for layer in analysis.query.graph.files().filter_map(|file| matcher.of(&file.path)) {
        empty.retain(|name| *name != layer.name);
    }
    outcome.notes.extend(empty.into_iter().map(|name| format!("layer `{name}` holds no indexed file")));
    Ok(outcome)
}

pub fn policies(analysis: &Analysis<'_>) -> Result<Outcome, Error> {
    let policies = &analysis.query.config.verify.policies;
    if *policies == Default::default() {
        return Ok(Check::Policies.skipped("no `verify.policies` are configured"));
    }
    let Some(baseline) = Metrics::load_baseline(analysis.query.root)? else {
        return Ok(Check::Policies.skipped("there is no baseline; `arac metrics --snapshot` saves one"));
    };
    let breaches = analysis.metrics().since(&baseline).breaches(policies);
    Ok(match breaches.len() {
        0 => Check::Policies.passed("all hold against the baseline"),
        count => Check::Policies.failed(
            format!("{count} breach(es) against the baseline"),
            breaches,
            "undo these, or accept them with `arac metrics --snapshot`",
        ),
    })
}

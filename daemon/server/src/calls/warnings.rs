//! The warnings that `update-file` and `scan --debug` print.

use aracne_indexer::View;
use aracne_proto::v1::Warning;

/// By the path of the code to mend.
pub fn standing(view: &View) -> Vec<Warning> {
    let findings = view.graph.files_with_problems().into_iter().flat_map(|file| view.graph.findings(file));
    findings
        .map(|it| Warning {
            kind: it.kind.to_string(),
            source: it.source,
            target: it.target,
            message: it.message,
        })
        .collect()
}

pub fn describe(Warning { kind, source, target, message }: &Warning) -> String {
    format!("[{kind}] {message} (source: {source}, target: {target})")
}

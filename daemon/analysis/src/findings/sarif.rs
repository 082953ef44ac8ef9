//! Findings as SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Finding, Page, Rule, Severity};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

pub(super) fn log(findings: &Page<Finding>) -> Value {
    let rule = |&rule: &Rule| json!({ "id": rule, "shortDescription": { "text": description(rule) } });
    let mut run = json!({
        "tool": { "driver": {
            "name": "aracne",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Rule::ALL.iter().map(rule).collect::<Value>(),
        } },
        "results": findings.rows.iter().map(result).collect::<Value>(),
    });
    if findings.left_out > 0 {
        let notice = json!({ "level": "warning", "message": { "text": format!("{} more findings are left out.", findings.left_out) } });
        run["invocations"] = json!([{ "executionSuccessful": true, "toolExecutionNotifications": [notice] }]);
    }
    json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
}

/// It has no column, since SARIF's are not in bytes.
fn result(finding: &Finding) -> Value {
    let mut location = json!({});
    if !finding.path.is_empty() {
        let uri = utf8_percent_encode(&finding.path, ESCAPED).to_string();
        location["physicalLocation"] = json!({
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.line.max(1) },
        });
    }
    if !finding.id.is_empty() {
        location["logicalLocations"] = json!([{ "fullyQualifiedName": finding.id }]);
    }
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    };
    // In a message, brackets make a link.
    let text = finding.message.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": finding.rule,
        "ruleIndex": finding.rule as usize,
        "level": level,
        "message": { "text": text },
        "locations": [location],
    })
}

fn description(rule: Rule) -> &'static str {
    match rule {
        Rule::Build => "A diagnostic of the last build",
        Rule::SyntaxError => "A file does not parse",
        Rule::Layer => "An import that the file's layer may not make",
        Rule::Topology => "Code that does not fit what it refers to",
        Rule::Cycle => "Files or packages that import each other",
        Rule::DeadCode => "A private declaration that nothing uses",
        Rule::FanOut => "A function that calls very many others",
        Rule::Complexity => "A function with very many branches",
    }
}

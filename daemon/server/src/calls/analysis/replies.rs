//! Each answer as its typed reply, field for field. A field that a message has and a list here lacks
//! does not compile.

use std::collections::{BTreeMap, HashMap};

use aracne_analysis::*;
use aracne_model::ResourceKind;
use aracne_proto::v1;
use aracne_query::Summary;

use crate::calls::{Typed, resource};

/// How a value becomes a field of a message.
trait Field<T> {
    fn field(self) -> T;
}

/// Lists conversions, each with its function.
macro_rules! fields {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl Field<$to> for $from {
            fn field(self) -> $to {
                $convert(self)
            }
        }
    )*};
}

/// A message is optional where it is a single field, and bare in a list.
macro_rules! messages {
    ($($from:ty => $to:ident { $($name:ident),* })*) => {$(
        fields! {
            $from => v1::$to: |it: $from| v1::$to { $($name: it.$name.field()),* };
            $from => Option<v1::$to>: |it: $from| Some(Field::<v1::$to>::field(it));
            Option<$from> => Option<v1::$to>: |it: Option<$from>| it.map(Field::<v1::$to>::field);
        }
    )*};
}

macro_rules! replies {
    ($($from:ty => $to:ident { $($name:ident),* })*) => {$(
        impl Typed for $from {
            type Reply = v1::$to;

            fn into_reply(self) -> v1::$to {
                v1::$to { rendered: None, $($name: self.$name.field()),* }
            }
        }
    )*};
}

impl<T: Field<U>, U> Field<Vec<U>> for Vec<T> {
    fn field(self) -> Vec<U> {
        self.into_iter().map(T::field).collect()
    }
}

fn word(value: impl ToString) -> String {
    value.to_string()
}

fields! {
    String => String: std::convert::identity;
    bool => bool: std::convert::identity;
    u32 => u32: std::convert::identity;
    i64 => i64: std::convert::identity;
    f64 => f64: std::convert::identity;
    usize => u64: |count| count as u64;
    Band => String: word;
    BreakKind => String: word;
    ChangeKind => String: word;
    Level => String: word;
    ResourceKind => String: word;
    Rule => String: word;
    Severity => String: word;
    Summary => Option<v1::Resource>: |summary| Some(resource(summary));
    Vec<String> => v1::MetricsCycle: |members| v1::MetricsCycle { members };
    BTreeMap<Rule, usize> => HashMap<String, u64>: |counts: BTreeMap<Rule, usize>| {
        counts.into_iter().map(|(rule, count)| (word(rule), count as u64)).collect()
    };
}

messages! {
    OutlineEntry => OutlineEntry { resource, depth, signature }
    Site => RefsSite { path, line, column, text, enclosing, kind, possible, through }
    CallRow => CallsRow { resource, depth, path, line, possible, through, is_value, is_repeat }
    GraphNode => GraphNode { id, kind, path, is_test, depth }
    GraphEdge => GraphEdge { from, to, kind, weight, possible }
    ContextSection => ContextSection { name, entries }
    ContextEntry => ContextEntry { resource, text, depth, possible }
    Changed => ImpactChange { resource, change, is_public, previous_path, definition, uses }
    AffectedFile => ImpactFile { path, depth, possible, chain }
    AffectedPackage => ImpactPackage { name, files }
    ApiBreak => ImpactBreak { id, kind, consumers }
    Consumer => ImpactConsumer { resource, possible }
    Reached => ImpactCall { resource, depth, possible }
    LayerRule => ImpactLayerRule { layer, can_import, importers, violations }
    LayerViolation => ImpactLayerViolation { path, line, layer, imported_path, imported_layer }
    Risk => ImpactRisk { score, band, factors }
    RiskFactor => ImpactRiskFactor { name, points }
    PackageMetrics => MetricsPackage { name, files, afferent, efferent, instability, public_api }
    MetricsDiff => MetricsDiff { packages, new_cycles, ended_cycles }
    PackageChange => MetricsChange { name, afferent, efferent, public_api, is_new, is_removed }
    Cycle => CyclesGroup { members, shortest }
    Import => CyclesImport { from, to, path, line }
    Finding => FindingsRow { severity, rule, path, line, column, id, message }

    Page<OutlineEntry> => OutlineEntries { rows, left_out }
    Page<Site> => RefsSites { rows, left_out }
    Page<CallRow> => CallsRows { rows, left_out }
    Page<GraphNode> => GraphNodes { rows, left_out }
    Page<ContextEntry> => ContextEntries { rows, left_out }
    Page<Changed> => ImpactChanges { rows, left_out }
    Page<AffectedFile> => ImpactFiles { rows, left_out }
    Page<AffectedPackage> => ImpactPackages { rows, left_out }
    Page<ApiBreak> => ImpactBreaks { rows, left_out }
    Page<Consumer> => ImpactConsumers { rows, left_out }
    Page<Reached> => ImpactCalls { rows, left_out }
    Page<PackageMetrics> => MetricsPackages { rows, left_out }
    Page<Cycle> => CyclesGroups { rows, left_out }
    Page<Finding> => FindingsRows { rows, left_out }
}

replies! {
    Outline => OutlineReply { path, declarations, left_out, syntax_error_lines }
    Refs => RefsReply { target, sites, resolved, possible, in_tests, files, unlinked, caveats }
    Calls => CallsReply { target, callers, callees, path, unlinked, caveats }
    Subgraph => GraphReply { nodes, edges }
    Context => ContextReply { budget, tokens, sections }
    Preflight => PreflightReply {
        declarations, sites, resolved, possible, unlinked, affected_files, tests, layer_rules, risk, caveats
    }
    Impact => ImpactReply { changed, files, packages, api_breaks, tests, layer_rules, risk, call_graph, caveats }
    MetricsReport => MetricsReply { packages, package_cycles, file_cycles, diff, saved }
    Cycles => CyclesReply { level, cycles }
    Findings => FindingsReply { findings, counts }
}

//! Stand-ins for source files that are skipped.
//!
//! The graph must know that such a file exists, or what it declares would be reported as missing.

use std::sync::{Arc, LazyLock};

use aracne_model::{Dialect, Facts, Flags, SymbolId};

use crate::common::Builder;

type StandIn = (&'static Dialect, Dialect, Arc<Facts>);

static STAND_INS: LazyLock<Vec<StandIn>> = LazyLock::new(|| {
    let sources = crate::dialects().filter(|dialect| !dialect.is_manifest);
    let stand_ins = sources.map(|dialect| {
        let name = String::leak(format!("skipped {}", dialect.name));
        let mut builder = Builder::new(&[], dialect.language.profile());
        builder.flag(SymbolId::FILE, Flags::OPEN);
        (dialect, Dialect { name, is_manifest: true, ..*dialect }, Arc::new(builder.finish()))
    });
    stand_ins.collect()
});

/// What to put in the graph for a skipped file of this dialect. Nothing for a manifest.
pub fn stand_in(dialect: &Dialect) -> Option<(&'static Dialect, Arc<Facts>)> {
    STAND_INS
        .iter()
        .find(|(source, ..)| *source == dialect)
        .map(|(_, stand_in, facts)| (stand_in, facts.clone()))
}

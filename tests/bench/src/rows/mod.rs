//! One file a measure. Each gives the same figures for every project, and leaves its files as they were.

mod branch_switch;
mod bytes;
mod calls;
mod changes;
mod cold_index;
mod descriptions;
mod grep;
mod hook;
mod idle;
mod impact;
mod ingest;
mod map;
mod mcp_read;
mod memories;
mod memory;
mod peers;
mod process_read;
mod refs;
mod rename;
mod restart;
mod save_read;
mod search_quality;
mod search_speed;
mod signature_warnings;
mod stress;
mod tenfold;
mod warm_read;
mod whole_graph;
mod worktree;

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;

type Measure = fn(&Project) -> Result<Vec<Figure>>;

pub const ROWS: &[(&str, Measure)] = &[
    ("warm-read", warm_read::measure),
    ("mcp-read", mcp_read::measure),
    ("process-read", process_read::measure),
    ("hook", hook::measure),
    ("save-read", save_read::measure),
    ("changes", changes::measure),
    ("cold-index", cold_index::measure),
    ("peers", peers::measure),
    ("tenfold", tenfold::measure),
    ("branch-switch", branch_switch::measure),
    ("stress", stress::measure),
    ("idle", idle::measure),
    ("signature-warnings", signature_warnings::measure),
    ("rename", rename::measure),
    ("restart", restart::measure),
    ("worktree", worktree::measure),
    ("grep", grep::measure),
    ("search-quality", search_quality::measure),
    ("search-speed", search_speed::measure),
    ("refs", refs::measure),
    ("impact", impact::measure),
    ("whole-graph", whole_graph::measure),
    ("memory", memory::measure),
    ("memories", memories::measure),
    ("ingest", ingest::measure),
    ("calls", calls::measure),
    ("bytes", bytes::measure),
    ("map", map::measure),
    ("descriptions", descriptions::measure),
];

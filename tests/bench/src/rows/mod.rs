//! One file a measure. Each gives the same figures for every project, and leaves its files as they were.

mod calls;
mod cold_index;
mod grep;
mod memory;
mod process_read;
mod restart;
mod save_read;
mod warm_read;

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;

type Measure = fn(&Project) -> Result<Vec<Figure>>;

pub const ROWS: &[(&str, Measure)] = &[
    ("warm-read", warm_read::measure),
    ("process-read", process_read::measure),
    ("save-read", save_read::measure),
    ("cold-index", cold_index::measure),
    ("restart", restart::measure),
    ("grep", grep::measure),
    ("memory", memory::measure),
    ("calls", calls::measure),
];

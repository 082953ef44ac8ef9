//! The project as a whole: files and packages as graphs, and what follows from those.

mod baseline;
mod centrality;
mod cycles;
mod dependencies;
mod layers;
mod metrics;

pub use baseline::{BASELINE_PATH, MetricsDiff, PackageChange};
pub use centrality::{Centrality, WeakSpot};
pub use cycles::{Cycle, Cycles, Import, Level};
pub use dependencies::{Dependencies, Dependency, Unit, package_of};
pub use layers::{LayerRule, LayerViolation, Layers};
pub use metrics::{Metrics, MetricsReport, MetricsRequest, PackageMetrics};
pub(crate) use {cycles::some_of, metrics::is_public};

//! The last build's diagnostics, as findings.

use aracne_analysis::Finding;

use crate::service::Service;

pub fn build_diagnostics(_service: &Service) -> Vec<Finding> {
    Vec::new()
}

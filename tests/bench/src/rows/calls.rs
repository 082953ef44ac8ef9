//! How much was resolved, since doing less is no way to be fast.

use anyhow::Result;
use aracne_topology::CallCounts;

use crate::project::Project;
use crate::table::Figure;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut status: serde_json::Value = serde_json::from_slice(&project.run(&["status", "--json"])?)?;
    let CallCounts { resolved, external, unresolved } = serde_json::from_value(status["calls"].take())?;
    let all = resolved + external + unresolved;
    let share = |calls: u32| 100.0 * f64::from(calls) / f64::from(all.max(1));
    let value = format!("{:.1}%, {:.1}% of {all}", share(resolved), share(external));
    Ok(vec![Figure::fact("Calls resolved within the project, and to outside it", value)])
}

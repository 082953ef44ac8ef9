//! How the lines of a buffer with unsaved changes match those of its saved file.
//!
//! Invariant: a position is carried over only on a line that is the same in both.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

/// After this, what is left to compare counts as edited.
const COMPARE_WITHIN: Duration = Duration::from_millis(50);

/// Lines count from 0. The default is no difference.
#[derive(Default)]
pub struct Drift(Vec<DiffOp>);

impl Drift {
    pub fn between(saved: &str, buffer: &str) -> Drift {
        // The empty last line is where a range that ends with the file does.
        let [saved, buffer]: [Vec<&str>; 2] =
            [saved, buffer].map(|text| text.trim_start_matches('\u{feff}').lines().chain([""]).collect());
        if saved == buffer {
            return Drift::default();
        }
        let deadline = Some(Instant::now() + COMPARE_WITHIN);
        Drift(capture_diff_slices_deadline(Algorithm::Patience, &saved, &buffer, deadline))
    }

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` if the line is new or edited.
    pub fn saved_line(&self, line: usize) -> Option<usize> {
        if self.0.is_empty() {
            return Some(line);
        }
        let run = self.0.iter().find(|run| run.tag() == DiffTag::Equal && run.new_range().contains(&line))?;
        Some(run.old_range().start + (line - run.new_range().start))
    }

    /// A position on a line that was edited or deleted moves to the start of that edit.
    pub fn buffer_position(&self, line: usize, column: usize) -> (usize, usize) {
        let mut reached = 0;
        for run in &self.0 {
            match (run.old_range().contains(&line), run.tag()) {
                (true, DiffTag::Equal) => return (reached + (line - run.old_range().start), column),
                (true, _) => return (reached, 0),
                (false, _) => reached += run.new_range().len(),
            }
        }
        (line, column)
    }
}

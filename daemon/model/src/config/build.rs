//! The `build` section: limits on build jobs and type checkers.

use std::num::NonZeroU32;

use super::section;

section! {
    Build {
        /// How many jobs run at once.
        slots: NonZeroU32 = NonZeroU32::new(2).expect("not zero"),
        timeout_seconds: NonZeroU32 = NonZeroU32::new(1800).expect("not zero"),
    }
}

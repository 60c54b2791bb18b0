//! Catching a new window before the window manager does is a race, which X11 gives no way to be sure of winning. The
//! promise for a lost one is that it is reported.

use serde_json::Value;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

thread_local!(static REPORTED: Cell<bool> = const { Cell::new(false) });

pub(crate) fn note(reply: &Value) {
    REPORTED.set(REPORTED.get() || reply.to_string().contains("disturbed"));
}

/// Runs a story, and again if it failed after deskhand had reported a disturbance. A disturbance that goes unreported
/// fails at once, and one that is no matter of luck fails three times.
pub fn racing(story: impl Fn()) {
    for _ in 0..2 {
        REPORTED.set(false);
        match catch_unwind(AssertUnwindSafe(&story)) {
            Ok(()) => return,
            Err(failure) if !REPORTED.get() => resume_unwind(failure),
            Err(_) => eprintln!("a disturbance was reported; trying again"),
        }
    }
    story();
}

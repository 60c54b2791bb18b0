//! Private desktops, fixture apps that log what really happened to them, and a stand-in for the person.

mod app;
#[cfg(target_os = "linux")]
mod linux;
mod race;
mod ran;
mod web;
#[cfg(windows)]
pub mod win32_form;

pub use app::{App, Toolkit};
#[cfg(target_os = "linux")]
pub use linux::*;
pub use race::racing;
pub use ran::Ran;
pub use web::Service;

use std::time::{Duration, Instant};

/// Generous, since it is reached only by a test that fails.
const PATIENCE: Duration = Duration::from_secs(8);
const STARTING: Duration = Duration::from_secs(45);

#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    assert!(within(PATIENCE, holds), "never came to be: {what}");
}

/// Whether something that starts a program comes about.
pub fn starts(holds: impl FnMut() -> bool) -> bool {
    within(STARTING, holds)
}

fn within(patience: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !holds() {
        if began.elapsed() > patience {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}

//! Private desktops, fixture apps that log what really happened to them, and a stand-in for the person.

mod app;
mod desktop;
mod mcp;
mod process;
mod race;
mod ran;
mod user;
mod web;
mod x;

pub use app::{App, Toolkit};
pub use desktop::Desktop;
pub use mcp::Mcp;
pub use process::{is_running, processes_with, signal, usage};
pub use race::racing;
pub use ran::Ran;
pub use rustix::process::Signal;
pub use user::User;
pub use web::Service;
pub use x::X;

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

//! Private desktops, fixture apps that log what really happened to them, and a stand-in for the person.

mod app;
mod desktop;
mod mcp;
mod ran;
mod user;
mod web;
mod x;

pub use app::{App, Toolkit};
pub use desktop::Desktop;
pub use mcp::Mcp;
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

pub fn is_running(pid: u64) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .is_ok_and(|stat| !stat.rsplit(") ").next().unwrap().starts_with('Z'))
}

pub fn signal(pid: u64, signal: Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// The resident memory of a process, in kB.
pub fn memory(pid: u64) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

/// The processes whose file of this name under /proc holds a text.
pub fn processes_with(file: &str, text: &str) -> Vec<u64> {
    let pids = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let holds = |pid: &u64| {
        std::fs::read(format!("/proc/{pid}/{file}")).is_ok_and(|all| String::from_utf8_lossy(&all).contains(text))
    };
    pids.filter(holds).collect()
}

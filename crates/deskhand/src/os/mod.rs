//! The operating system: its backend, the daemon's socket and directory, the environment, signals and private files.

#[cfg(any(target_os = "macos", test))]
#[cfg_attr(not(target_os = "macos"), allow(dead_code))]
mod bundle;
pub mod encoding;
pub mod environment;
#[cfg(target_os = "macos")]
mod macos;
pub mod private_files;
pub mod signals;
#[cfg(unix)]
mod unix;
pub mod user_folders;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use system::{Listener, Stream, is_stdout_closed, log_to, start_daemon, without_console_window, without_terminal};

#[cfg(target_os = "linux")]
pub use deskhand_linux::{
    Linux as Native, bus_calls, detached, listens_on, login_environment, open_files, run_watchdog,
};
#[cfg(target_os = "macos")]
pub use deskhand_macos::{Mac as Native, detached, with_run_loop};
#[cfg(windows)]
pub use deskhand_windows::Win as Native;
#[cfg(target_os = "macos")]
pub use macos::claim_own_grants;

use deskhand_model::{Caller, Error, Result};
use environment::RUNTIME_DIR_VARIABLE;
use std::path::PathBuf;

/// The directory for sockets and locks, which only this user can enter.
pub fn runtime_dir() -> Result<PathBuf> {
    system::create_runtime_dir(
        std::env::var_os(RUNTIME_DIR_VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from),
    )
}

/// The path of this program. An upgrade may have replaced the file while an MCP server runs, and then this is the new
/// file.
pub fn executable() -> Result<PathBuf> {
    let path = std::env::current_exe().map_err(Error::internal)?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}

/// Once glibc has seen a picture freed, it keeps twice that much for each thread. This has it give large blocks back,
/// at the cost of a few milliseconds for each picture.
pub fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes only numbers, and the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
    }
}

/// Gives back the freed pages in the middle of the heap, which glibc otherwise keeps.
pub fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes only a number, and the allocator's lock.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Only macOS has grants that go by who started a process.
#[cfg(not(target_os = "macos"))]
pub fn claim_own_grants() {}

/// Runs code that uses an engine. Only macOS needs a run loop beside it.
#[cfg(not(target_os = "macos"))]
pub fn with_run_loop<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(target_os = "linux"))]
pub fn bus_calls() -> u64 {
    0
}

#[cfg(not(target_os = "linux"))]
pub fn open_files(_pid: u32) -> Option<Vec<PathBuf>> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn listens_on(_pid: u32, _port: u16) -> Option<bool> {
    None
}

/// These systems need no variable to reach the desktop.
#[cfg(not(target_os = "linux"))]
pub fn login_environment() -> Vec<(String, String)> {
    Vec::new()
}

/// The names that distinguish the caller's desktop from the user's others. A Wayland desktop with Xwayland has two.
pub fn desktop_names(caller: &Caller) -> Vec<String> {
    #[cfg(windows)]
    let login = windows::login_name();
    #[cfg(not(windows))]
    let login = String::from("login");
    if !cfg!(target_os = "linux") {
        return vec![login];
    }
    // `:0.1` is the same server as `:0`.
    let server = |name: &str| {
        name.rsplit_once('.').filter(|(host, _)| host.contains(':')).map_or(name, |(server, _)| server).into()
    };
    caller
        .variable("DISPLAY")
        .map(server)
        .into_iter()
        .chain(caller.variable("WAYLAND_DISPLAY").map(String::from))
        .collect()
}

//! All that differs between systems in this crate: the backend, the daemon's socket and folder, and starting it.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{Listener, Stream, private_folder};
#[cfg(windows)]
pub use windows::{Listener, Stream, private_folder};

#[cfg(target_os = "linux")]
pub use deskhand_linux::{Linux as Native, bus_calls, detached, login_environment};
#[cfg(target_os = "macos")]
pub use deskhand_macos::{Mac as Native, beside_run_loop as host, detached};
#[cfg(windows)]
pub use deskhand_windows::{Win as Native, detached};

use deskhand_model::Caller;

/// Runs what has an engine.
#[cfg(not(target_os = "macos"))]
pub fn host<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(target_os = "linux"))]
pub fn bus_calls() -> u64 {
    0
}

/// No variable leads to the desktop there.
#[cfg(not(target_os = "linux"))]
pub fn login_environment() -> Vec<(String, String)> {
    Vec::new()
}

/// What tells the caller's desktop from the user's others.
pub fn desktop_name(caller: &Caller) -> String {
    #[cfg(windows)]
    let login = format!("session-{}", deskhand_windows::session());
    #[cfg(not(windows))]
    let login = String::from("login");
    if !cfg!(target_os = "linux") {
        return login;
    }
    // `:0.1` is the same server as `:0`.
    let server = |name: &str| {
        name.rsplit_once('.').filter(|(host, _)| host.contains(':')).map_or(name, |(server, _)| server).into()
    };
    caller
        .variable("DISPLAY")
        .map(server)
        .or(caller.variable("WAYLAND_DISPLAY").map(String::from))
        .unwrap_or("none".into())
}

//! The display server: X11, or a Wayland compositor.

mod clips;
mod guard_target;
mod ibus;
mod keysym;
mod server;
mod socket;
mod wayland;
mod x11;

pub use guard_target::GuardTarget;
pub use server::Server;
pub use x11::{WaitLimit, run_watchdog};

use crate::atspi::Accessibility;
use crate::files::runtime_dir;
use deskhand_model::{Deadline, Result};
use std::path::PathBuf;
use std::sync::Arc;
use wayland::Wayland;
use x11::{Display, X11};

fn is_named(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|name| !name.is_empty())
}

/// If no display is named and a compositor has the usual socket, the variables that lead an app to it.
pub fn guessed_variables() -> Vec<(&'static str, PathBuf)> {
    let socket = wayland::socket_path();
    match socket.file_name().filter(|_| !is_named("DISPLAY") && !is_named("WAYLAND_DISPLAY") && socket.exists()) {
        Some(name) => vec![("XDG_RUNTIME_DIR", runtime_dir()), ("WAYLAND_DISPLAY", name.into())],
        None => Vec::new(),
    }
}

/// Connects to the desktop's display server. Xwayland never counts as that: it knows only some of the windows, and
/// input sent to it would be lost. Any other X server was chosen on purpose, as by `xvfb-run` in a Wayland session.
pub fn open(accessibility: &Arc<Accessibility>, deadline: &Deadline) -> Result<Arc<dyn Server>> {
    // Xwayland may start on demand, and never answer. The compositor holds its lock file, so it need not be asked.
    if x11::lock_holder().is_some_and(|holder| socket::listener(wayland::socket_path()) == Some(holder)) {
        return Ok(Wayland::open(accessibility.clone(), deadline)?);
    }
    let is_wayland = is_named("WAYLAND_DISPLAY") || !guessed_variables().is_empty();
    match Display::open() {
        Ok(display) if !display.is_xwayland()? => Ok(Arc::new(X11(display))),
        // Input that is meant for a stalled server must not go to another desktop.
        Err(error) if !is_wayland || x11::is_stall(&error) => Err(error),
        _ => Ok(Wayland::open(accessibility.clone(), deadline)?),
    }
}

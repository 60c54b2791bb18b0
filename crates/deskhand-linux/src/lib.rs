//! The Linux backend: trees and actions through AT-SPI; windows, screenshots and input through X11 or Wayland.
//!
//! The modules are layers, and each imports only those before it: `files`, `dbus`, `toolkits`, `apps`, `atspi`,
//! `shell`, `display`, `backend`.

#![cfg(target_os = "linux")]

mod apps;
mod atspi;
mod backend;
mod dbus;
mod display;
mod files;
mod shell;
mod toolkits;

pub use apps::descriptors::{connection_owner, listens_on, open_files};
pub use apps::process::login_environment;
pub use apps::sandbox;
pub use apps::spawn::detached;
pub use backend::Linux;
pub use dbus::calls as bus_calls;
pub use display::run_watchdog;

//! The macOS backend. All that decides anything is written against the `Ax` trait and plain data, so that it is tested
//! on every platform. `native` holds the calls to the system.

#![cfg_attr(not(target_os = "macos"), allow(dead_code))]

mod ax;
mod census;
mod chooser;
mod content;
#[cfg(test)]
mod fake;
mod keys;
#[cfg(target_os = "macos")]
mod native;
mod perform;
mod roles;
mod routes;
mod spaces;
mod strokes;
mod tree;

#[cfg(target_os = "macos")]
pub use native::{Mac, beside_run_loop, detached};

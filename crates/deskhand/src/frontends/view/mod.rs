//! The page on which a person watches a sandbox and takes it over.

#[cfg(target_os = "linux")]
mod control;
#[cfg(target_os = "linux")]
mod guard;
#[cfg(target_os = "linux")]
mod http;
#[cfg(target_os = "linux")]
mod relay;
#[cfg(target_os = "linux")]
mod server;
#[cfg(not(target_os = "linux"))]
mod unsupported;

#[cfg(target_os = "linux")]
pub use server::{serve, url};
#[cfg(not(target_os = "linux"))]
pub use unsupported::{serve, url};

//! Carries a call to an engine: in this process, in the daemon, or on another machine.

pub mod bridge;
pub mod client;
pub mod daemon;
pub mod desktop;
mod engine;
pub mod json_lines;
pub mod options;
pub mod ssh;

use deskhand_engine::Progress;
use deskhand_model::{Cancelled, Deadline, Result};
use std::sync::Arc;
use std::time::Duration;

pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// Receives progress reports during a long call.
pub type ProgressHandler = Arc<dyn Fn(Progress) + Send + Sync>;

/// The last check before a request is sent: its caller may have left while it waited for its turn or for a connection.
fn check_cancel(cancelled: Option<&Cancelled>) -> Result<()> {
    cancelled.map_or(Ok(()), |cancelled| Deadline::new(Duration::ZERO, cancelled.clone()).check_cancel())
}

//! A named session's record of its operations: a line of JSON for each, written when it ends.

pub mod page;
pub mod record;
pub mod redact;
pub mod replay;
mod store;

pub use store::{Options, Trace};

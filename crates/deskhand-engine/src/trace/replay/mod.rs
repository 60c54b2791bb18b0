//! Turns a trace into steps that run on another desktop.
//!
//! Refs, window ids and pixels mean something only while their desktop lasts. So `recorder` restates each call as it
//! ends, while the window that it saw is at hand, and the trace stores that beside the call. An export then needs no
//! desktop: `script` puts the stored steps together, and `batch` or `python` writes them.

pub mod batch;
mod checks;
mod earlier;
mod inputs;
pub mod python;
pub mod recorder;
pub mod script;
mod selector;
pub mod step;
mod target;

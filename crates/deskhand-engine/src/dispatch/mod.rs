//! Turns a request into a call of an operation, and its result into a reply. Only this layer builds envelopes.

mod batch;
mod engine;
mod hints;
mod lookup;
mod masking;
mod numbers;
mod pausing;
mod recent;
mod reply;
mod runner;
pub mod schema;
mod table;
mod tracer;

pub use engine::Engine;
pub use hints::word_hint;
pub use numbers::quote_text_numbers;
pub use reply::Reply;
pub use table::{KnownOperation, find, for_each_file, operations};

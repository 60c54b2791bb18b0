//! What the engine and the platform backends share: plain data, and the traits between them. No I/O.

mod backend;
mod cells;
mod clipboard;
mod deadline;
mod error;
mod geometry;
mod input;
mod keys;
mod node;
mod role;
mod shell;
mod turn;
mod window;

pub use backend::*;
pub use cells::*;
pub use clipboard::*;
pub use deadline::*;
pub use error::*;
pub use geometry::*;
pub use input::*;
pub use keys::*;
pub use node::*;
pub use role::*;
pub use shell::*;
pub use turn::*;
pub use window::*;

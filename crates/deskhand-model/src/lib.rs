//! What the engine and the platform backends share: plain data, the traits between them, and the parts that
//! several backends are built from. No I/O.

mod backend;
mod browser;
mod cells;
mod clipboard;
mod deadline;
mod error;
mod geometry;
mod input;
mod keys;
mod lookout;
mod node;
mod picture;
mod role;
mod shell;
mod turn;
mod walk;
mod window;
mod worker;

pub use backend::*;
pub use browser::*;
pub use cells::*;
pub use clipboard::*;
pub use deadline::*;
pub use error::*;
pub use geometry::*;
pub use input::*;
pub use keys::*;
pub use lookout::*;
pub use node::*;
pub use picture::*;
pub use role::*;
pub use shell::*;
pub use turn::*;
pub use walk::*;
pub use window::*;
pub use worker::*;

//! Building blocks for the platform backends: a tree walk, worker threads, a focus restorer, the spacing of clicks and a
//! PNG decoder.

mod decode;
mod focus_restorer;
mod last_press;
mod walk;
mod worker;

pub use decode::decode_png;
pub use focus_restorer::{Focus, FocusRestorer, repeat};
pub use last_press::LastPress;
pub use walk::{Source, walk};
pub use worker::{Job, Workers};

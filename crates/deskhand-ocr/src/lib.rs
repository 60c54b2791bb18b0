//! Reads text from pictures of screens, with the recognizer of PP-OCRv6 on the CPU.
//!
//! Screen text is level and lies on flat colour, so plain image processing finds it in milliseconds, where the model's
//! own detector takes a second:
//!
//! `surfaces` → `glyphs` → `lines` → `runs` → `sample`
//!
//! `reader` looks each sample up in `cache`, and sends the new ones to `worker`, a process of its own:
//!
//! `input` → `recognizer` → `decode` → `reading`
//!
//! `twins` then compares the characters of the whole picture, and `trust` says which readings are text, and which are doubtful.

mod align;
mod cache;
mod decode;
mod focus_rings;
mod glyphs;
mod grid;
mod input;
mod layout;
mod lines;
mod lookalikes;
mod masks;
pub mod models;
mod plane;
mod reader;
mod reading;
mod recognizer;
mod runs;
mod sample;
mod self_test;
mod surfaces;
#[cfg(test)]
mod tests;
mod trust;
mod twins;
mod worker;

pub use reader::{Ocr, Reader};
pub use self_test::self_test;
pub use worker::serve;

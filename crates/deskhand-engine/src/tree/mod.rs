//! From a backend's tree to what a caller reads and names.

pub mod address;
mod anchor;
pub mod budget;
pub mod diff;
mod distill;
pub mod gaps;
pub mod grid;
pub mod locate;
pub mod opaque;
pub mod refs;
pub mod row;
pub mod select;
pub mod text_search;
pub mod view;

#[cfg(test)]
pub mod sketch;

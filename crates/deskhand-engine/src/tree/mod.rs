//! From a backend's tree to what a caller reads and names.

pub mod address;
mod anchor;
pub mod budget;
pub mod diff;
mod distill;
pub mod locate;
pub mod refs;
pub mod row;
pub mod select;
pub mod view;

#[cfg(test)]
pub mod sketch;

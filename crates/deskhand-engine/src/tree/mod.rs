//! Pure logic on the tree of a window: what is shown, what a selector matches, and what has changed.

pub mod address;
mod anchor;
pub mod budget;
pub mod condense;
pub mod cover;
pub mod diff;
mod distill;
pub mod grid;
pub mod inline;
mod item;
pub mod menu;
pub mod near;
pub mod ocr;
pub mod opaque;
pub mod region;
mod reorder;
pub mod row;
pub mod select;
pub mod state;
pub mod surface;
pub mod view;
pub mod windows;

#[cfg(test)]
pub mod fixture;

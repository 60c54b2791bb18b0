//! Reading and operating apps through AT-SPI.

mod accessible;
mod app;
mod cell_editor;
mod collection;
mod combobox;
mod formulas;
mod frame;
mod hit_test;
mod lease;
mod mapping;
mod object;
mod perform;
mod raw;
mod registry;
mod rich_text;
mod scroll_bar;
mod selection;
mod surroundings;
mod table;
mod text;
mod walk;
mod window_list;

pub use frame::Frame;
pub use mapping::{Placement, Protocol};
pub use registry::Accessibility;
pub use window_list::{AppWindow, WindowList};

//! Finds what a call names: its window, its element, or a part of the desktop.

mod describe;
pub mod dock;
mod element;
mod ended;
pub mod gaps;
pub mod label;
mod locator;
pub mod matching;
mod no_match;
pub mod sighting;
pub mod surface;
mod target;
pub mod text_search;

pub use element::{element, locator, window_for};
pub use ended::with_exit;
pub use locator::{Locator, Matches};
pub use target::{Purpose, app_windows, by_window_name, lingering, target_at, window};

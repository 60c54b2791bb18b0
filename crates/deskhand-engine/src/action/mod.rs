//! The one pipeline of every action: find the element, send input, settle, decide the effect, and report.
//!
//! [`PendingAction`] runs the pipeline. Between its beginning and its end, an operation sends input through its
//! [`Driver`], mostly by way of [`gestures`]. What is decided afterwards is decided by pure functions.

mod app_end;
mod app_state;
pub mod arrange;
pub mod arrival;
mod candidates;
pub mod caret;
pub mod close;
mod conclude;
mod date_format;
pub mod dock;
mod drawn_typing;
mod driver;
pub mod earlier_input;
mod echo;
mod effect;
mod evidence;
pub mod gestures;
mod idle_time;
mod live_view;
mod long_text;
mod moment;
mod new_window;
mod overlay_events;
mod pacing;
mod paste_guard;
pub mod pasting;
mod pending;
mod pixel_evidence;
mod pixel_watch;
mod prepare;
mod readback;
mod routes;
pub mod secret_guard;
pub mod secret_values;
mod selection;
mod settle;
mod suggestions;
mod text_match;
mod text_readback;
mod tracker;
pub mod typing;
mod until;
pub mod values;

pub use app_end::has_quit_shortcut;
pub use driver::Driver;
pub use new_window::report_new_window;
pub use pending::PendingAction;
pub use prepare::Requirement;
pub use readback::{Readback, Verdict, click_readback, state_readback};
pub use until::{Conditions, Until};

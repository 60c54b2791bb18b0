//! A desktop of scripted apps on a virtual clock, so that the engine can be tested with no display and no waiting.
//!
//! An app is an outline of its window, and what it does in response to input:
//!
//! ```
//! let app = deskhand_fake::FakeApp::new("button Save\ntext Idle").on("press Save", |ui| ui.rename("Idle", "Saved"));
//! ```
//!
//! Standard controls work without a script. All input goes into a log, by which tests judge what really happened.

mod app;
mod backend;
mod browser;
mod clock;
mod lettering;
pub mod outline;
mod widgets;
mod world;

pub use app::FakeApp;
pub use backend::FakeDesktop;
pub use browser::FakeBrowser;
pub use clock::VirtualClock;
pub use lettering::{FakeReader, ReaderScript};
pub use world::{Behaviour, Ui, Work};

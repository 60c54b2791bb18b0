//! The only way to the backend. It applies the policy and the call's deadline, and knows whether input was sent.
//!
//! The backend is private to this module. Everything that changes the desktop is in [`Sender`].

mod browser;
mod capture;
mod clipboard;
mod clipboard_keeper;
mod elements;
mod handle;
mod held_input;
mod masking;
mod ocr;
mod pixels;
mod sender;
mod system;
mod trees;

pub use browser::BrowserLink;
pub use clipboard::Loan;
pub use clipboard_keeper::{Audience, Restoration};
pub use handle::{Desktop, SharedDesktop};
pub use held_input::{HeldInput, button_down};
pub use sender::{Sender, WorkspaceVisit};

impl Desktop<'_> {
    pub fn trees(&self) -> trees::Trees<'_> {
        trees::Trees(self)
    }

    pub fn ocr(&self) -> ocr::Ocr<'_> {
        ocr::Ocr(self)
    }

    pub fn elements(&self) -> elements::Elements<'_> {
        elements::Elements(self)
    }

    pub fn capture(&self) -> capture::Capture<'_> {
        capture::Capture(self)
    }

    pub fn pixels(&self) -> pixels::Pixels<'_> {
        pixels::Pixels(self)
    }

    pub fn clipboard(&self) -> clipboard::Clipboard<'_> {
        clipboard::Clipboard(self)
    }

    pub fn masking(&self) -> masking::Masking<'_> {
        masking::Masking::new(self)
    }

    pub fn system(&self) -> system::System<'_> {
        system::System(self)
    }

    pub fn send(&self) -> Sender<'_> {
        Sender(self)
    }
}

//! The calls to Windows, behind the backend's traits.

mod automation;
mod capture;
mod clipboard;
mod controls;
mod foreground;
mod hwnd;
mod launch;
mod listing;
mod menus;
mod overlay;
pub mod pipe;
mod posted;
mod process;
mod shell;
mod trees;

pub use process::{detached, session};

use deskhand_model::{Error, Turns, Workers};
use windows::Win32::UI::HiDpi::{DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext};

pub struct Win {
    /// Missing where UI Automation is, as under Wine.
    automation: Result<automation::Automation, Error>,
    workers: Workers,
    /// One user of the person's pointer and keyboard at a time.
    turns: Turns,
}

impl Default for Win {
    fn default() -> Self {
        // From here on coordinates are pixels on every monitor. Where this fails, there is no scaling either.
        // SAFETY: the argument is one of the system's constants.
        let _ = unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
        Self {
            automation: automation::Automation::start().map_err(failed),
            workers: Workers::default(),
            turns: Turns::default(),
        }
    }
}

fn failed(error: windows::core::Error) -> Error {
    crate::uia::error(error.code().0 as u32)
}

/// Up to the first zero.
fn text(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|unit| *unit == 0).next().unwrap_or_default())
}

//! The display server: X11, or a Wayland compositor.

use crate::atspi::{Accessibility, Placement};
use crate::wayland::Wayland;
use crate::x11::{Display, Ward};
use deskhand_model::*;
use std::sync::Arc;

pub trait Server: Windows + Input + Capture + Clipboard + Send + Sync {
    fn is_alive(&self) -> bool;
    fn capabilities(&self, deadline: &Deadline) -> Vec<Capability>;
    /// Whether the person has let us use their screen and devices, where that takes a grant.
    fn consent(&self, deadline: &Deadline) -> Result<String>;
    /// Gives what the person should know about it.
    fn request_consent(&self, deadline: &Deadline) -> Result<Option<String>>;
    /// Where the server says that bus is.
    fn accessibility_bus(&self) -> Option<String>;
    fn placement<'a>(&self, window: &'a Window) -> Result<Placement<'a>>;
    /// Keeps a covered browser from going to sleep.
    fn keep_awake(&self, window: &Window, deadline: &Deadline) -> Result<()>;
    /// Makes what an app must find when it starts, if a second pointer is to reach it.
    fn ready_second_pointer(&self, deadline: &Deadline) -> Result<()>;
    fn watch(&self, ward: Ward) -> Result<Box<dyn Guard>>;
    fn shut_down(&self);
}

/// Xwayland is never taken for the desktop: it knows only some windows, and input sent to it would be lost. Any other X
/// server was named on purpose, as by `xvfb-run` in a Wayland login.
pub fn open(accessibility: &Arc<Accessibility>) -> Result<Arc<dyn Server>> {
    match Display::open() {
        Ok(display) if !display.is_xwayland() => Ok(Arc::new(crate::x11::X11(display))),
        Err(error) if std::env::var_os("WAYLAND_DISPLAY").is_none_or(|name| name.is_empty()) => Err(error),
        _ => Ok(Wayland::open(accessibility.clone())?),
    }
}

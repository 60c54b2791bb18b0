//! Input that a person would give with a pointer and a keyboard.

use crate::{Deadline, InWindow, Key, Point, Result, Window};
use serde::Serialize;

/// How input reaches an app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// The app's accessibility interface.
    Accessibility,
    /// Events posted to one window or process.
    Events,
    /// A pointer and a keyboard: a second pair in the background, the person's own in the foreground.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    Background,
    Foreground,
}

/// The kinds of input that toolkits accept or ignore differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Click,
    /// A click or key that is expected to open a menu, or input to an open one.
    Menu,
    Hover,
    Drag,
    Wheel,
    Keys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent<'a> {
    Move(Point<InWindow>),
    Press(Button),
    Release(Button),
    /// Notches; positive is right and down.
    Wheel {
        dx: i32,
        dy: i32,
    },
    KeyDown(Key),
    KeyUp(Key),
    /// Typed as it stands, whatever the keyboard layout.
    Text(&'a str),
}

pub trait Input {
    /// The routes besides accessibility that reach this window in the background, best first. Where there is none,
    /// the error says why.
    fn routes(&self, window: &Window, gesture: Gesture, deadline: &Deadline) -> Result<Vec<Route>>;

    /// Opens an input session. No input is sent yet. Without `second_pointer`, no device may be added to the desktop.
    fn open_input(
        &self,
        window: &Window,
        mode: InputMode,
        second_pointer: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn InputSession>>;

    /// Waits until the app has handled the events of sessions that have closed. Returns false if it has not by the
    /// deadline. Where that cannot be told, it is taken to have.
    fn await_input(&self, _: &Window, _: &Deadline) -> Result<bool> {
        Ok(true)
    }

    /// Keeps the app of this window from taking the keyboard or rising over the person's window.
    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>>;
    /// The same for a process that may have no window yet.
    fn guard_process(&self, pid: u32, deadline: &Deadline) -> Result<Box<dyn Guard>>;
}

pub trait Guard: Send {
    /// The disturbances that it could not prevent. Each was undone at once.
    fn disturbances(&self) -> Vec<Disturbance>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disturbance {
    /// The app took the keyboard.
    Focus,
    /// One of its windows rose over the person's.
    Stacking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputMode {
    Background(Route),
    /// The person's own devices. Without `take_focus`, the window must have the focus already.
    Foreground {
        take_focus: bool,
    },
}

/// Sends pointer and keyboard events to one window. Dropping it releases every key and button and undoes what it changed on the desktop.
pub trait InputSession: Send {
    /// Sends to this session's window or its popups, or to nothing: it fails rather than reach another window.
    fn send(&mut self, event: InputEvent, deadline: &Deadline) -> Result<()>;

    /// Says where to release the next button that is pressed if this process is killed while it is down, so that it makes
    /// no click. Not every platform can do that.
    fn set_cancel_point(&mut self, _: Point<InWindow>) {}

    /// Fails if it could not type all of this text.
    fn check_text(&mut self, _text: &str, _: &Deadline) -> Result<()> {
        Ok(())
    }

    /// Waits until the app has processed all that was sent, where the platform can tell.
    fn flush(&mut self, deadline: &Deadline) -> Result<()>;

    /// Whether any press, key or wheel notch has been sent.
    fn has_sent(&self) -> bool;

    /// Whether the window has closed, or the person has moved into it or out of it, since this session was opened.
    fn is_displaced(&self) -> bool;
}

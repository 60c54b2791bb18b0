//! The interface of the three ways to send input, and what their implementations share.

use crate::display::x11::Display;
use crate::display::x11::client::{Client, Id};
use crate::display::x11::error::X11Result;
use crate::display::x11::keymap::Keymap;
use crate::display::x11::undo_log::{Undo, UndoEntry};
use deskhand_model::{Code, Deadline, ErrorKind, OnScreen, Point, Rect};

pub const KEYMAP_LOCK: u64 = 0;

pub const SECOND_PAIR_LOCK: u64 = 1;

pub const CORE_PAIR_LOCK: u64 = 2;

/// A keycode going down or up, with the modifier bits that it sets.
#[derive(Clone, Copy)]
pub struct KeyEvent {
    pub code: u8,
    pub down: bool,
    pub mask: u16,
}

pub trait Channel: Send {
    fn x(&self) -> &Client;
    fn aim(&mut self, point: Point<OnScreen>) -> X11Result<()>;
    fn button(&mut self, number: u8, down: bool, deadline: &Deadline) -> X11Result<()>;
    /// Called before the first key, with the map that the keycodes come from.
    fn prepare_keyboard(&mut self, keymap: &Keymap, deadline: &Deadline) -> X11Result<()>;
    fn keys(&mut self, events: &[KeyEvent]) -> X11Result<()>;
    /// Fails if this key, with the modifiers that are down, is a shortcut of the window manager.
    fn check_shortcut(&self, code: u8) -> X11Result<()>;
    /// Binds keycodes on a keyboard of the channel's own, if it has one.
    fn bind(&self, bindings: &[(u8, u32)]) -> X11Result<()>;
    /// How to release a key or button. A button is first moved `away`, if that is given.
    fn release(&self, kind: u8, detail: u8, away: Option<Point<OnScreen>>) -> Undo;
}

impl Display {
    /// Makes an app believe that its window has the keyboard and is in view. Otherwise Qt and Chromium activate the
    /// window themselves at the first click, and ignore keys.
    pub(super) fn simulate_active(&self, x: &Client, window: Id, deadline: &Deadline) -> X11Result<Option<UndoEntry>> {
        if x.active()? == Some(window) {
            return Ok(None);
        }
        let entry = self.undo_log.record_from(x, Undo::Focus { window })?;
        x.simulate_focus(window, true)?;
        x.simulate_visibility(window)?;
        // Twice, because toolkits act on focus only after the events that came with it.
        if !(x.await_app(window, deadline)? && x.await_app(window, deadline)?) {
            return Err(Code::AppUnresponsive.error("The app is not processing events.", "Wait and try again.").into());
        }
        Ok(Some(entry))
    }
}

/// Fails if a window has moved since the pointer was aimed, when it was at `place`.
pub fn check_not_moved(x: &Client, window: Id, place: Option<Rect<OnScreen>>) -> X11Result<()> {
    let now = x.bounds(window)?;
    if place.is_some_and(|place| (place.x, place.y) != (now.x, now.y)) {
        let moved = Code::NotActionable.error("The window moved from under the pointer.", "Try again.");
        return Err(moved.kind(ErrorKind::Moving).into());
    }
    Ok(())
}

//! Input through the person's own pointer and keyboard, by XTEST. The focus and the pointer's position are restored
//! afterwards.

use super::channel::{CORE_PAIR_LOCK, Channel, KeyEvent, check_not_moved};
use crate::display::x11::Display;
use crate::display::x11::client::{Client, Id};
use crate::display::x11::devices::CORE_POINTER;
use crate::display::x11::error::X11Result;
use crate::display::x11::keymap::{self, Keymap};
use crate::display::x11::undo_log::{Undo, UndoEntry, UndoLog};
use deskhand_model::{Code, Deadline, Error, ErrorKind, KeyedGuard, OnScreen, Point, Rect};
use std::sync::Arc;
use std::time::Duration;
use x11rb::protocol::xproto::{self, ConnectionExt, ModMask};
use x11rb::wrapper::ConnectionExt as _;

const POLL: Duration = Duration::from_millis(5);
/// How long the window manager may take to give the focus back.
const FOCUS_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Foreground {
    x: Client,
    undo_log: Arc<UndoLog>,
    window: Id,
    /// The active window and the pointer as we found them.
    found: (Option<Id>, Point<OnScreen>),
    at: Option<Point<OnScreen>>,
    /// Where the window was when the pointer went there.
    place: Option<Rect<OnScreen>>,
    buttons: u32,
    locks: Option<UndoEntry>,
    _lock: KeyedGuard,
}

impl Foreground {
    pub fn open(display: &Display, window: Id, take_focus: bool, deadline: &Deadline) -> X11Result<Self> {
        display.check_foreground_input()?;
        let (lock, x) = (display.input_locks.take(CORE_PAIR_LOCK, deadline)?, display.x.new_connection()?);
        let found = (x.active()?, x.pointer()?.0);
        let this = Self {
            x,
            undo_log: display.undo_log.clone(),
            window,
            found,
            at: None,
            place: None,
            buttons: 0,
            locks: None,
            _lock: lock,
        };
        if !take_focus && !this.has_focus()? {
            return Err(Code::NotActionable
                .error("The window does not have the focus.", "Leave out --no-auto-focus.")
                .kind(ErrorKind::NotFocused)
                .into());
        }
        // An app with a menu open would close it.
        if take_focus && !(this.has_focus()? && this.is_on_top()?) {
            if !this.activate(window, deadline, || this.has_focus())? {
                return Err(Code::NotActionable
                    .error(
                        "The window did not get the focus.",
                        "Raise --focus-timeout, or look for a dialog in `deskhand window list`.",
                    )
                    .kind(ErrorKind::NotFocused)
                    .into());
            }
            // It may stay under a panel, which matters only if the pointer goes there.
            deadline.at_most(FOCUS_TIMEOUT).until(POLL, || Ok(this.is_on_top()?))?;
            this.x.await_app(window, deadline)?;
        }
        Ok(this)
    }

    /// The server drops a change of focus that is dated before the last one, so just after one it may take two tries.
    fn activate(&self, window: Id, deadline: &Deadline, also: impl Fn() -> X11Result<bool>) -> X11Result<bool> {
        const RETRY: Duration = Duration::from_millis(150);
        while !deadline.passed() {
            self.x.activate(window)?;
            if deadline.at_most(RETRY).until(POLL, || Ok(self.x.active()? == Some(window) && also()?))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ours(&self, top_level: Id) -> X11Result<bool> {
        let popup = || {
            Ok(self
                .x
                .stack()?
                .iter()
                .any(|stacked| stacked.id == top_level && self.x.is_popup_of(stacked, self.window)))
        };
        if top_level == self.x.top_level(self.window)? { Ok(true) } else { popup() }
    }

    fn has_focus(&self) -> X11Result<bool> {
        let focus = self.x.get_input_focus()?.reply()?.focus;
        self.x.top_level(focus).map_or(Ok(false), |top_level| self.is_ours(top_level))
    }

    fn is_on_top(&self) -> X11Result<bool> {
        let covers = self.x.covers(self.x.top_level(self.window)?, self.x.bounds(self.window)?)?;
        Ok(covers.iter().all(|cover| cover.unmanaged))
    }

    fn restore_focus_and_pointer(&self) -> X11Result<()> {
        let (x, (active, pointer)) = (&self.x, self.found);
        // If the person has moved on meanwhile, they stay where they are.
        if self.at == Some(x.pointer()?.0) {
            x.xtest_move(pointer)?;
        }
        let now = x.active()?;
        let still_ours = now.is_none_or(|now| x.same_client(now, self.window)) || x.bounds(self.window).is_err();
        if let Some(active) = active
            .filter(|active| *active != self.window && now != Some(*active) && still_ours && x.bounds(*active).is_ok())
        {
            self.activate(active, &Deadline::after(FOCUS_TIMEOUT), || Ok(true))?;
        }
        Ok(x.sync()?)
    }
}

impl Channel for Foreground {
    fn x(&self) -> &Client {
        &self.x
    }

    fn aim(&mut self, point: Point<OnScreen>) -> X11Result<()> {
        self.x.xtest_move(point)?;
        let (reached, under) = self.x.pointer()?;
        (self.at, self.place) = (Some(reached), Some(self.x.bounds(self.window)?));
        if self.buttons == 0 && (reached != point || !self.is_ours(under)?) { Err(covered().into()) } else { Ok(()) }
    }

    fn button(&mut self, number: u8, down: bool, _: &Deadline) -> X11Result<()> {
        let _grab = self.x.server_grab()?;
        if down {
            check_not_moved(&self.x, self.window, self.place)?;
            // The person may have moved the pointer.
            self.x.xtest_move(self.at.ok_or_else(covered)?)?;
            if self.buttons == 0 && !self.is_ours(self.x.pointer()?.1)? {
                return Err(covered().into());
            }
        }
        self.x.xtest_input(if down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT }, number)?;
        self.buttons = if down { self.buttons | 1 << number } else { self.buttons & !(1 << number) };
        Ok(self.x.sync()?)
    }

    fn prepare_keyboard(&mut self, _: &Keymap, deadline: &Deadline) -> X11Result<()> {
        /// A modifier that is held for longer than this is unlikely to be released soon.
        const MODIFIER_TIMEOUT: Duration = Duration::from_millis(1000);
        if !deadline.at_most(MODIFIER_TIMEOUT).until(POLL, || Ok(!keymap::locks(&self.x)?.2))? {
            let message = "The person is holding a modifier key, which would alter the keys that are sent.";
            return Err(Code::NotActionable
                .error(message, "Try again, or leave out --foreground.")
                .kind(ErrorKind::ModifierHeld)
                .into());
        }
        let (modifiers, group, _) = keymap::locks(&self.x)?;
        if modifiers & u16::from(ModMask::LOCK) != 0 || group != 0 {
            self.locks = Some(self.undo_log.record_from(&self.x, Undo::Locks { modifiers, group })?);
            keymap::set_locks(&self.x, 0, 0)?;
        }
        Ok(())
    }

    fn keys(&mut self, events: &[KeyEvent]) -> X11Result<()> {
        let _grab = self.x.server_grab()?;
        let presses = events.iter().any(|event| event.down);
        if presses {
            self.x.check_unlocked()?;
        }
        if presses && !self.has_focus()? {
            return Err(Code::NotActionable
                .error("The window lost the focus.", "Look at what has it now: `deskhand window list`.")
                .kind(ErrorKind::NotFocused)
                .into());
        }
        for event in events {
            self.x.xtest_input(
                if event.down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT },
                event.code,
            )?;
        }
        Ok(self.x.sync()?)
    }

    /// In the foreground, the window manager's shortcuts act on our window, as the caller means them to.
    fn check_shortcut(&self, _: u8) -> X11Result<()> {
        Ok(())
    }

    fn bind(&self, _: &[(u8, u32)]) -> X11Result<()> {
        Ok(())
    }

    fn release(&self, kind: u8, detail: u8, away: Option<Point<OnScreen>>) -> Undo {
        Undo::Release { pointer: CORE_POINTER, kind, detail, away }
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        let _ = self.restore_focus_and_pointer();
    }
}

fn covered() -> Error {
    let message = "Another window, or the edge of the screen, is in the way at that point.";
    Code::NotActionable
        .error(message, "Leave out --foreground: background input reaches covered windows.")
        .kind(ErrorKind::Covered)
}

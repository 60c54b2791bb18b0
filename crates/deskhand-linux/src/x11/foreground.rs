//! Input through the person's own pointer and keyboard, by XTEST. Both are given back afterwards.

use super::Display;
use super::client::{Client, Id, Try};
use super::hand::{CORE_PAIR_TURN, Channel, KeyEvent, stayed};
use super::keymap::{self, Keymap};
use super::ledger::{Entry, Ledger, Undo};
use super::pair::CORE_POINTER;
use deskhand_model::{Code, Deadline, Error, OnScreen, Point, Rect, Turn};
use std::sync::Arc;
use std::time::Duration;
use x11rb::protocol::xproto::{self, ConnectionExt, ModMask};
use x11rb::wrapper::ConnectionExt as _;

const POLL: Duration = Duration::from_millis(5);
/// How long the window manager may take to give the focus back.
const GIVING_BACK: Duration = Duration::from_millis(500);

pub struct Foreground {
    x: Client,
    ledger: Arc<Ledger>,
    window: Id,
    /// The active window and the pointer as we found them.
    found: (Option<Id>, Point<OnScreen>),
    at: Option<Point<OnScreen>>,
    /// Where the window was when the pointer went there.
    place: Option<Rect<OnScreen>>,
    buttons: u32,
    locks: Option<Entry>,
    _turn: Turn,
}

impl Foreground {
    pub fn open(display: &Display, window: Id, take_focus: bool, deadline: &Deadline) -> Try<Self> {
        display.check_test_input()?;
        let (turn, x) = (display.turns.take(CORE_PAIR_TURN, deadline)?, display.x.sibling()?);
        let found = (x.active()?, x.pointer()?.0);
        let this = Self {
            x,
            ledger: display.ledger.clone(),
            window,
            found,
            at: None,
            place: None,
            buttons: 0,
            locks: None,
            _turn: turn,
        };
        if !take_focus && !this.has_focus()? {
            return Err(Code::NotActionable
                .error("The window does not have the focus.", "Leave out --no-auto-focus.")
                .kind("not_focused")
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
                    .kind("not_focused")
                    .into());
            }
            // It may stay under a panel, which matters only if the pointer goes there.
            deadline.at_most(GIVING_BACK).until(POLL, || Ok(this.is_on_top()?))?;
            this.x.catch_up(window, deadline)?;
        }
        Ok(this)
    }

    /// The server drops a change of focus that is dated before the last one, so just after one it may take two tries.
    fn activate(&self, window: Id, deadline: &Deadline, also: impl Fn() -> Try<bool>) -> Try<bool> {
        const RETRY: Duration = Duration::from_millis(150);
        while !deadline.passed() {
            self.x.activate(window)?;
            if deadline.at_most(RETRY).until(POLL, || Ok(self.x.active()? == Some(window) && also()?))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ours(&self, top_level: Id) -> Try<bool> {
        let popup =
            || Ok(self.x.stack()?.iter().any(|layer| layer.id == top_level && self.x.is_popup_of(layer, self.window)));
        if top_level == self.x.top_level(self.window)? { Ok(true) } else { popup() }
    }

    fn has_focus(&self) -> Try<bool> {
        let focus = self.x.get_input_focus()?.reply()?.focus;
        self.x.top_level(focus).map_or(Ok(false), |top_level| self.is_ours(top_level))
    }

    fn is_on_top(&self) -> Try<bool> {
        let covers = self.x.covers(self.x.top_level(self.window)?, self.x.bounds(self.window)?)?;
        Ok(covers.iter().all(|cover| cover.unmanaged))
    }

    fn give_back(&self) -> Try<()> {
        let (x, (active, pointer)) = (&self.x, self.found);
        // If the person has moved on meanwhile, they stay where they are.
        if self.at == Some(x.pointer()?.0) {
            x.fake_move(pointer)?;
        }
        let now = x.active()?;
        let still_ours = now.is_none_or(|now| x.same_client(now, self.window)) || x.bounds(self.window).is_err();
        if let Some(active) = active
            .filter(|active| *active != self.window && now != Some(*active) && still_ours && x.bounds(*active).is_ok())
        {
            self.activate(active, &Deadline::after(GIVING_BACK), || Ok(true))?;
        }
        Ok(x.sync()?)
    }
}

impl Channel for Foreground {
    fn x(&self) -> &Client {
        &self.x
    }

    fn aim(&mut self, point: Point<OnScreen>) -> Try<()> {
        self.x.fake_move(point)?;
        let (reached, under) = self.x.pointer()?;
        (self.at, self.place) = (Some(reached), Some(self.x.bounds(self.window)?));
        if self.buttons == 0 && (reached != point || !self.is_ours(under)?) { Err(covered().into()) } else { Ok(()) }
    }

    fn button(&mut self, number: u8, down: bool, _: &Deadline) -> Try<()> {
        let _alone = self.x.alone()?;
        if down {
            stayed(&self.x, self.window, self.place)?;
            // The person may have moved the pointer.
            self.x.fake_move(self.at.ok_or_else(covered)?)?;
            if self.buttons == 0 && !self.is_ours(self.x.pointer()?.1)? {
                return Err(covered().into());
            }
        }
        self.x.fake(if down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT }, number)?;
        self.buttons = if down { self.buttons | 1 << number } else { self.buttons & !(1 << number) };
        Ok(self.x.sync()?)
    }

    fn ready_keyboard(&mut self, _: &Keymap, deadline: &Deadline) -> Try<()> {
        /// A modifier that is held for longer than this is not about to be let go.
        const HELD: Duration = Duration::from_millis(1000);
        if !deadline.at_most(HELD).until(POLL, || Ok(!keymap::locks(&self.x)?.2))? {
            let message = "The person is holding a modifier key, which would change ours.";
            return Err(Code::NotActionable
                .error(message, "Try again, or leave out --foreground.")
                .kind("modifier_held")
                .into());
        }
        let (modifiers, group, _) = keymap::locks(&self.x)?;
        if modifiers & u16::from(ModMask::LOCK) != 0 || group != 0 {
            self.locks = Some(self.ledger.note_from(&self.x, Undo::Locks { modifiers, group })?);
            keymap::set_locks(&self.x, 0, 0)?;
        }
        Ok(())
    }

    fn keys(&mut self, events: &[KeyEvent]) -> Try<()> {
        let _alone = self.x.alone()?;
        if events.iter().any(|event| event.down) && !self.has_focus()? {
            return Err(Code::NotActionable
                .error("The window lost the focus.", "Look at what has it now: `deskhand window list`.")
                .kind("not_focused")
                .into());
        }
        for event in events {
            self.x.fake(if event.down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT }, event.code)?;
        }
        Ok(self.x.sync()?)
    }

    /// In the foreground, the window manager's shortcuts act on our window, as the caller means them to.
    fn check_shortcut(&self, _: u8) -> Try<()> {
        Ok(())
    }

    fn bind(&self, _: &[(u8, u32)]) -> Try<()> {
        Ok(())
    }

    fn release(&self, kind: u8, detail: u8) -> Undo {
        Undo::Release { pointer: CORE_POINTER, kind, detail }
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        let _ = self.give_back();
    }
}

fn covered() -> Error {
    let message = "Another window, or the edge of the screen, is in the way at that point.";
    Code::NotActionable
        .error(message, "Leave out --foreground: background input reaches covered windows.")
        .kind("covered")
}

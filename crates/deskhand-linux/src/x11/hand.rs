//! Turns strokes into X keycodes and buttons, for any of the three channels that can carry them.

use super::Display;
use super::client::{Client, Id, Try};
use super::events::Events;
use super::foreground::Foreground;
use super::keymap::{self, Keymap};
use super::ledger::{Entry, Undo};
use super::pointer::SecondPointer;
use crate::toolkits::{self, Toolkit};
use deskhand_model::{Button, Code, Deadline, Grip, Hand, Key, OnScreen, Point, Result, Route, Stroke, Turn, Window};
use std::sync::Arc;
use std::time::{Duration, Instant};
use x11rb::protocol::xproto::{BUTTON_RELEASE_EVENT, KEY_RELEASE_EVENT};

/// Characters sent at a time. The check that they reach the right window holds up all other clients meanwhile.
const BURST: usize = 32;
/// Toolkits take two presses within this time and a few pixels for a double click.
const DOUBLE_CLICK: Duration = Duration::from_millis(520);

pub const KEYMAP_TURN: u64 = 0;
pub const SECOND_PAIR_TURN: u64 = 1;
pub const CORE_PAIR_TURN: u64 = 2;

/// A keycode going down or up, with the modifier bits that it sets.
#[derive(Clone, Copy)]
pub struct KeyEvent {
    pub code: u8,
    pub down: bool,
    pub mask: u16,
}

pub trait Channel: Send {
    fn x(&self) -> &Client;
    fn aim(&mut self, point: Point<OnScreen>) -> Try<()>;
    fn button(&mut self, number: u8, down: bool, deadline: &Deadline) -> Try<()>;
    /// Called before the first key, with the map that the keycodes come from.
    fn ready_keyboard(&mut self, keymap: &Keymap, deadline: &Deadline) -> Try<()>;
    fn keys(&mut self, events: &[KeyEvent]) -> Try<()>;
    /// Refuses a key that the window manager would take, with the modifiers now down.
    fn check_shortcut(&self, code: u8) -> Try<()>;
    /// Binds keycodes on a keyboard of the channel's own, if it has one.
    fn bind(&self, bindings: &[(u8, u32)]) -> Try<()>;
    fn release(&self, kind: u8, detail: u8) -> Undo;
}

/// Fields drop in order: keys and buttons come up, then the channel closes, and the keymap returns last.
struct X11Hand {
    held: Vec<(u8, u8, Entry)>,
    channel: Box<dyn Channel>,
    spare: Option<Spare>,
    keymap: Option<Keymap>,
    display: Arc<Display>,
    window: Id,
    toolkit: &'static Toolkit,
    at: Point<OnScreen>,
    sent: bool,
    clicked: bool,
    was_active: bool,
}

/// The spare keycodes, while this hand has them.
struct Spare {
    free: Vec<u8>,
    bound: Vec<(u8, u32)>,
    entry: Option<Entry>,
    _turn: Turn,
}

impl Display {
    pub fn hand(
        self: Arc<Self>,
        window: &Window,
        grip: Grip,
        second_pointer: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn Hand>> {
        let id = window.id.0 as Id;
        let toolkit = toolkits::of_process(window.app.pid);
        let channel: Box<dyn Channel> = match grip {
            Grip::Foreground { take_focus } => Box::new(Foreground::open(&self, id, take_focus, deadline)?),
            Grip::Background(Route::Pointer) => Box::new(SecondPointer::open(&self, window, toolkit, deadline)?),
            Grip::Background(_) => {
                // A browser's file dialog is GTK's.
                let grabs = !toolkit.is_browser || window.modal;
                Box::new(Events::open(
                    &self,
                    window,
                    grabs && second_pointer && self.check_second_pointer().is_ok(),
                    deadline,
                )?)
            }
        };
        let (at, was_active) = (window.bounds.centre(), self.x.active()? == Some(id));
        Ok(Box::new(X11Hand {
            held: Vec::new(),
            channel,
            spare: None,
            keymap: None,
            display: self,
            window: id,
            toolkit,
            at,
            sent: false,
            clicked: false,
            was_active,
        }))
    }

    /// Makes an app believe that its window has the keyboard and is in view. Otherwise Qt and Chromium activate the
    /// window themselves at the first click, and ignore keys.
    pub(super) fn feign_attention(&self, x: &Client, window: Id, deadline: &Deadline) -> Try<Option<Entry>> {
        if x.active()? == Some(window) {
            return Ok(None);
        }
        let entry = self.ledger.note_from(x, Undo::Focus { window })?;
        x.feign_focus(window, true)?;
        x.feign_visibility(window)?;
        // Twice, because toolkits act on focus only after the events that came with it.
        if !(x.catch_up(window, deadline)? && x.catch_up(window, deadline)?) {
            return Err(Code::AppUnresponsive.error("The app does not take in events.", "Wait and try again.").into());
        }
        Ok(Some(entry))
    }
}

impl Hand for X11Hand {
    fn send(&mut self, stroke: Stroke, deadline: &Deadline) -> Result<()> {
        Ok(self.stroke(stroke, deadline)?)
    }

    fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        if self.channel.x().catch_up(self.window, deadline)? { Ok(()) } else { Err(Deadline::timeout()) }
    }

    fn check_text(&mut self, _: &str, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        let x = &self.display.x;
        x.bounds(self.window).is_err()
            || x.active().is_ok_and(|active| (active == Some(self.window)) != self.was_active)
    }
}

impl X11Hand {
    fn stroke(&mut self, stroke: Stroke, deadline: &Deadline) -> Try<()> {
        let number = |button| match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        match stroke {
            Stroke::Move(point) => {
                self.clicked = false;
                self.at = point.on_screen(self.display.content(self.window)?);
                *self.display.aimed.lock() = Some((self.window, self.at));
                self.channel.aim(self.at)
            }
            Stroke::Press(button) => {
                self.keep_clicks_apart(deadline)?;
                self.hold(BUTTON_RELEASE_EVENT, number(button), |channel| {
                    channel.button(number(button), true, deadline)
                })
            }
            Stroke::Release(button) => self.let_go(BUTTON_RELEASE_EVENT, number(button), |channel| {
                channel.button(number(button), false, deadline)
            }),
            Stroke::Wheel { dx, dy } => {
                let notches = |count: i32, back: u8| {
                    std::iter::repeat_n(back + u8::from(count > 0), count.unsigned_abs() as usize)
                };
                for number in notches(dy, 4).chain(notches(dx, 6)) {
                    deadline.check()?;
                    self.channel.button(number, true, deadline)?;
                    self.sent = true;
                    self.channel.button(number, false, deadline)?;
                }
                Ok(())
            }
            Stroke::KeyDown(key) => {
                for event in self.presses(key, deadline)? {
                    if !key.is_modifier() && event.mask == 0 {
                        self.channel.check_shortcut(event.code)?;
                    }
                    let sent = self.sent;
                    self.hold(KEY_RELEASE_EVENT, event.code, |channel| channel.keys(&[event]))?;
                    // A modifier does nothing by itself, so a chord that is refused half way was not sent.
                    self.sent = sent || event.mask == 0;
                }
                Ok(())
            }
            Stroke::KeyUp(key) => {
                self.sent = true;
                for event in self.presses(key, deadline)?.into_iter().rev() {
                    self.let_go(KEY_RELEASE_EVENT, event.code, |channel| {
                        channel.keys(&[KeyEvent { down: false, ..event }])
                    })?;
                }
                Ok(())
            }
            Stroke::Text(text) => self.type_text(text, deadline),
        }
    }

    fn hold(&mut self, release: u8, detail: u8, press: impl FnOnce(&mut dyn Channel) -> Try<()>) -> Try<()> {
        let entry = self.display.ledger.note_from(self.channel.x(), self.channel.release(release, detail))?;
        if let Err(trouble) = press(&mut *self.channel) {
            entry.cancel();
            return Err(trouble);
        }
        self.sent = true;
        // The last to go down comes up first.
        self.held.insert(0, (release, detail, entry));
        Ok(())
    }

    fn let_go(&mut self, release: u8, detail: u8, lift: impl FnOnce(&mut dyn Channel) -> Try<()>) -> Try<()> {
        if let Some(index) = self.held.iter().position(|(kind, own, _)| (*kind, *own) == (release, detail)) {
            let (.., entry) = self.held.remove(index);
            // The press may have closed the window. The entry then lifts the key where no window sees it.
            if lift(&mut *self.channel).is_ok() {
                entry.cancel();
            }
        }
        Ok(())
    }

    /// Two calls that each click once must not make a double click.
    fn keep_clicks_apart(&mut self, deadline: &Deadline) -> Try<()> {
        let last = *self.display.last_click.lock();
        if let Some((point, when)) = last.filter(|_| !self.clicked)
            && (point.x - self.at.x).abs().max((point.y - self.at.y).abs()) < 10
        {
            deadline.sleep(DOUBLE_CLICK.saturating_sub(when.elapsed()))?;
        }
        self.clicked = true;
        *self.display.last_click.lock() = Some((self.at, Instant::now()));
        Ok(())
    }

    fn keymap(&mut self, deadline: &Deadline) -> Try<&Keymap> {
        let keymap = match self.keymap.take() {
            Some(keymap) => keymap,
            None => {
                let mut keymap = Keymap::read(&self.display.x)?;
                // What another hand has bound may be gone by the time that we press it.
                keymap.forget(&self.display.ledger.bound_keycodes());
                self.channel.ready_keyboard(&keymap, deadline)?;
                keymap
            }
        };
        Ok(self.keymap.insert(keymap))
    }

    /// The keycodes that go down for a key, in order.
    fn presses(&mut self, key: Key, deadline: &Deadline) -> Try<Vec<KeyEvent>> {
        if self.toolkit.input.shortcuts_by_place
            && !self.held.is_empty()
            && self.keymap(deadline)?.find(keymap::symbol(key)).is_none()
            && let Some(code) = keymap::usual_place(key)
        {
            return Ok(vec![KeyEvent { code, down: true, mask: 0 }]);
        }
        self.provide(&[keymap::symbol(key)], deadline)?;
        let bound = self
            .spare
            .iter()
            .flat_map(|spare| &spare.bound)
            .find(|(_, symbol)| *symbol == keymap::symbol(key))
            .map(|(code, _)| (*code, false));
        let keymap = self.keymap(deadline)?;
        let (code, shifted) = bound.or(keymap.find(keymap::symbol(key))).ok_or_else(no_spare_keycode)?;
        let shift = keymap.find(keymap::symbol(Key::Shift)).filter(|_| shifted).map(|(code, _)| code);
        Ok(shift.into_iter().chain([code]).map(|code| KeyEvent { code, down: true, mask: keymap.mask(code) }).collect())
    }

    fn type_text(&mut self, text: &str, deadline: &Deadline) -> Try<()> {
        let keys: Vec<_> = text.chars().map(Key::typing).collect();
        let symbols: Vec<_> = keys.iter().copied().map(keymap::symbol).collect();
        let one_by_one = self.toolkit.input.needs_single_keys && keys.len() < 256;
        let mut done = 0;
        while done < keys.len() {
            let ready = self.provide(&symbols[done..], deadline)?;
            for burst in keys[done..done + ready].chunks(if one_by_one { 1 } else { BURST }) {
                deadline.check()?;
                let mut events = Vec::new();
                for key in burst {
                    let presses = self.presses(*key, deadline)?;
                    events.extend(
                        presses
                            .iter()
                            .copied()
                            .chain(presses.iter().rev().map(|press| KeyEvent { down: false, ..*press })),
                    );
                }
                self.channel.keys(&events)?;
                self.sent = true;
                if one_by_one {
                    self.flush(deadline)?;
                }
            }
            done += ready;
        }
        Ok(())
    }

    /// Binds what the layout lacks of `symbols`, as far as the spare keycodes go. Gives how many can now be typed.
    fn provide(&mut self, symbols: &[u32], deadline: &Deadline) -> Try<usize> {
        self.keymap(deadline)?;
        let Some(keymap) = &self.keymap else { return Ok(0) };
        let is_bound = |symbol: &u32| self.spare.iter().flat_map(|spare| &spare.bound).any(|(_, own)| own == symbol);
        let at_hand = symbols.iter().take_while(|symbol| is_bound(symbol) || keymap.find(**symbol).is_some()).count();
        if at_hand > 0 {
            return Ok(at_hand);
        }
        let mut spare = match self.spare.take() {
            Some(spare) => spare,
            None => {
                let turn = self.display.turns.take(KEYMAP_TURN, deadline)?;
                Spare { free: Keymap::read(&self.display.x)?.spare(), bound: Vec::new(), entry: None, _turn: turn }
            }
        };
        let mut wanted = Vec::new();
        let fits = |symbol: &&u32| {
            let lacking = keymap.find(**symbol).is_none() && !wanted.contains(*symbol);
            let room = wanted.len() < spare.free.len();
            wanted.extend((lacking && room).then_some(**symbol));
            !lacking || room
        };
        let ready = symbols.iter().take_while(fits).count();
        if ready == 0 {
            return Err(no_spare_keycode().into());
        }
        // An app looks a keycode up when it gets to the event, so it must have got to all of them first.
        let x = self.channel.x();
        let rebinding = !spare.bound.is_empty();
        spare.bound = spare.free.iter().copied().zip(wanted).collect();
        if spare.entry.is_none() {
            spare.entry = Some(self.display.ledger.note(Undo::Keycodes { codes: spare.free.clone() })?);
        }
        let spare = self.spare.insert(spare);
        if rebinding && !x.catch_up(self.window, deadline)? {
            return Err(Deadline::timeout().into());
        }
        self.channel.bind(&spare.bound)?;
        keymap::bind(&self.display.x, &spare.bound)?;
        x.catch_up(self.window, deadline)?;
        Ok(ready)
    }
}

impl Drop for X11Hand {
    fn drop(&mut self) {
        /// Keys still in the app's queue would be read with the wrong map once the spare keycodes are free again, and
        /// GTK 3 would take a release for another pointer's once ours is no longer lent.
        const LAST_WAIT: Duration = Duration::from_millis(500);
        let released = self.held.drain(..).count() > 0;
        self.display.aimed.lock().take_if(|(window, _)| *window == self.window);
        if released || self.spare.is_some() {
            let _ = self.channel.x().catch_up(self.window, &Deadline::after(LAST_WAIT));
        }
    }
}

fn no_spare_keycode() -> deskhand_model::Error {
    Code::NotSupported
        .error("The keyboard layout lacks this character, and has no spare key to put it on.", "Use `set-value`.")
}

/// Fails if a window has moved since the pointer was aimed, when it was at `place`.
pub fn stayed(x: &Client, window: Id, place: Option<deskhand_model::Rect<OnScreen>>) -> Try<()> {
    let now = x.bounds(window)?;
    if place.is_some_and(|place| (place.x, place.y) != (now.x, now.y)) {
        let moved = Code::NotActionable.error("The window moved from under the pointer.", "Try again.");
        return Err(moved.kind("moving").into());
    }
    Ok(())
}

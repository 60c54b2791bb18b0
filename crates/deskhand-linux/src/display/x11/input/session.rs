//! An input session, which turns input events into X keycodes and buttons and sends them through a channel.

use super::channel::{Channel, KEYMAP_LOCK, KeyEvent};
use super::events::Events;
use super::foreground::Foreground;
use super::input_method;
use super::second_pointer::SecondPointer;
use crate::display::keysym;
use crate::display::x11::Display;
use crate::display::x11::client::Id;
use crate::display::x11::error::X11Result;
use crate::display::x11::keymap::{self, Keymap};
use crate::display::x11::stall::{self, WaitLimit};
use crate::display::x11::undo_log::{Undo, UndoEntry};
use crate::toolkits::{self, Toolkit};
use deskhand_model::{
    Button, Code, Deadline, InWindow, InputEvent, InputMode, InputSession, Key, KeyedGuard, OnScreen, Point, Result,
    Route, Window,
};
use std::sync::Arc;
use std::time::Duration;
use x11rb::protocol::xproto::{BUTTON_RELEASE_EVENT, KEY_RELEASE_EVENT};

/// Characters sent at a time. The check that they reach the right window holds up all other clients meanwhile.
const BURST: usize = 32;

/// The field order is the drop order: keys and buttons are released, then the channel closes, then the keymap is
/// restored.
struct X11InputSession {
    held: Vec<(u8, u8, UndoEntry)>,
    channel: Box<dyn Channel>,
    spare: Option<SpareKeycodes>,
    keymap: Option<Keymap>,
    /// Whether an input method is on, once that has been asked.
    composes: Option<bool>,
    display: Arc<Display>,
    window: Id,
    toolkit: &'static Toolkit,
    at: Point<OnScreen>,
    /// For the next press.
    cancel_point: Option<Point<InWindow>>,
    sent: bool,
    /// Whether a button was pressed since the pointer last moved. Another press is then meant as a double click.
    clicked: bool,
    was_active: bool,
}

/// The spare keycodes, while this session holds the lock on them.
struct SpareKeycodes {
    free: Vec<u8>,
    bound: Vec<(u8, u32)>,
    entry: Option<UndoEntry>,
    _lock: KeyedGuard,
}

impl SpareKeycodes {
    /// Keeps the keycodes bound for a busy app, without holding up the call.
    fn free_once_drained(self, display: Arc<Display>, window: Id) {
        /// Other sessions wait for the keycodes meanwhile, so an app that has hung must not keep them.
        const BUSY_TIMEOUT: Duration = Duration::from_secs(8);
        std::thread::spawn(move || {
            let _ = display.x.new_connection().map(|x| x.await_app(window, &Deadline::after(BUSY_TIMEOUT)));
            drop(self);
        });
    }
}

impl Display {
    pub fn open_input(
        self: Arc<Self>,
        window: &Window,
        mode: InputMode,
        second_pointer: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn InputSession>> {
        let id = window.id.0 as Id;
        let toolkit = toolkits::of_process(window.app.pid);
        if let InputMode::Background(route) = mode {
            self.take_over_from_sibling(window, route, deadline)?;
            self.watch_pairs()?;
        }
        let channel: Box<dyn Channel> = match mode {
            InputMode::Foreground { take_focus } => Box::new(Foreground::open(&self, id, take_focus, deadline)?),
            InputMode::Background(Route::Pointer) => Box::new(SecondPointer::open(&self, window, toolkit, deadline)?),
            InputMode::Background(_) => {
                // A browser's file dialog is GTK's.
                let grabs = !toolkit.is_browser || window.modal;
                Box::new(Events::open(
                    &self,
                    window,
                    grabs && second_pointer && self.check_second_pointer_now().is_ok(),
                    deadline,
                )?)
            }
        };
        let (at, was_active) = (window.bounds.centre(), self.x.active()? == Some(id));
        Ok(Box::new(X11InputSession {
            held: Vec::new(),
            channel,
            spare: None,
            keymap: None,
            composes: None,
            display: self,
            window: id,
            toolkit,
            at,
            cancel_point: None,
            sent: false,
            clicked: false,
            was_active,
        }))
    }
}

impl InputSession for X11InputSession {
    fn send(&mut self, event: InputEvent, deadline: &Deadline) -> Result<()> {
        let _limit = WaitLimit::new(deadline);
        let result = self.send_event(event, deadline);
        // What is queued in a stalled server arrives when it resumes.
        self.sent |= stall::is_stalled();
        Ok(result?)
    }

    fn set_cancel_point(&mut self, point: Point<InWindow>) {
        self.cancel_point = Some(point);
    }

    fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        let _limit = WaitLimit::new(deadline);
        if self.channel.x().await_app(self.window, deadline)? { Ok(()) } else { Err(Deadline::timeout()) }
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        let x = &self.display.x;
        x.bounds(self.window).is_err()
            || x.active().is_ok_and(|active| (active == Some(self.window)) != self.was_active)
            || (self.display.undo_log.has_lent_pair() && self.display.would_lose_keys())
    }
}

impl X11InputSession {
    fn send_event(&mut self, event: InputEvent, deadline: &Deadline) -> X11Result<()> {
        let number = |button| match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        match event {
            InputEvent::Move(point) => {
                let begins_drag = self.clicked && self.held.iter().any(|(kind, ..)| *kind == BUTTON_RELEASE_EVENT);
                if begins_drag && self.toolkit.input.activates_on_drop {
                    self.display.restrain(self.window)?;
                }
                self.clicked = false;
                self.at = point.on_screen(self.display.content(self.window)?);
                *self.display.aimed.lock() = Some((self.window, self.at));
                self.channel.aim(self.at)
            }
            InputEvent::Press(button) => {
                if !std::mem::replace(&mut self.clicked, true) {
                    self.display.last_press.wait_out(self.at, deadline)?;
                }
                self.display.last_press.record(self.at, deadline);
                self.hold(BUTTON_RELEASE_EVENT, number(button), |channel| {
                    channel.button(number(button), true, deadline)
                })
            }
            InputEvent::Release(button) => {
                self.await_safe_release(deadline);
                self.release_held(BUTTON_RELEASE_EVENT, number(button), |channel| {
                    channel.button(number(button), false, deadline)
                })
            }
            InputEvent::Wheel { dx, dy } => {
                let notches = |count: i32, back: u8| {
                    std::iter::repeat_n(back + u8::from(count > 0), count.unsigned_abs() as usize)
                };
                for number in notches(dy, 4).chain(notches(dx, 6)) {
                    deadline.check()?;
                    self.hold(BUTTON_RELEASE_EVENT, number, |channel| channel.button(number, true, deadline))?;
                    self.release_held(BUTTON_RELEASE_EVENT, number, |channel| channel.button(number, false, deadline))?;
                }
                Ok(())
            }
            InputEvent::KeyDown(key) => {
                if key == Key::Return && self.toolkit.input.activates_on_return {
                    self.display.restrain(self.window)?;
                }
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
            InputEvent::KeyUp(key) => {
                self.sent = true;
                for event in self.presses(key, deadline)?.into_iter().rev() {
                    self.release_held(KEY_RELEASE_EVENT, event.code, |channel| {
                        channel.keys(&[KeyEvent { down: false, ..event }])
                    })?;
                }
                Ok(())
            }
            InputEvent::Text(text) => self.type_text(text, deadline),
        }
    }

    fn hold(
        &mut self,
        release: u8,
        detail: u8,
        press: impl FnOnce(&mut dyn Channel) -> X11Result<()>,
    ) -> X11Result<()> {
        let on_screen =
            |point: Point<InWindow>| self.display.content(self.window).map(|content| point.on_screen(content));
        let away = self.cancel_point.take().map(on_screen).transpose()?;
        let entry = self.display.undo_log.record_from(self.channel.x(), self.channel.release(release, detail, away))?;
        if let Err(error) = press(&mut *self.channel) {
            entry.cancel();
            return Err(error);
        }
        self.sent = true;
        // Keys and buttons are released in reverse order.
        self.held.insert(0, (release, detail, entry));
        Ok(())
    }

    fn release_held(
        &mut self,
        release: u8,
        detail: u8,
        lift: impl FnOnce(&mut dyn Channel) -> X11Result<()>,
    ) -> X11Result<()> {
        if let Some(index) = self.held.iter().position(|(kind, own, _)| (*kind, *own) == (release, detail)) {
            let (.., entry) = self.held.remove(index);
            // The press may have closed the window. Dropping the undo entry then releases the key where no window sees
            // it.
            if lift(&mut *self.channel).is_ok() {
                entry.cancel();
            }
        }
        Ok(())
    }

    /// The button is released whether or not the app becomes idle.
    fn await_safe_release(&self, deadline: &Deadline) {
        /// Short enough that two clicks still make a double click.
        const IDLE_TIMEOUT: Duration = Duration::from_millis(150);
        if self.toolkit.input.needs_idle_release {
            let _ = self.channel.x().await_pause(self.window, &deadline.at_most(IDLE_TIMEOUT));
        }
    }

    fn keymap(&mut self, deadline: &Deadline) -> X11Result<&Keymap> {
        let keymap = match self.keymap.take() {
            Some(keymap) => keymap,
            None => {
                let mut keymap = Keymap::read(&self.display.x)?;
                // Keycodes that another session has bound may be unbound before we press them.
                keymap.forget(&self.display.undo_log.bound_keycodes());
                self.channel.prepare_keyboard(&keymap, deadline)?;
                keymap
            }
        };
        Ok(self.keymap.insert(keymap))
    }

    /// Shift and Caps Lock only choose a key's symbol.
    fn holds_shortcut_modifier(&self) -> bool {
        const SHIFT_AND_LOCK: u16 = 0b11;
        let mut keys = self.held.iter().filter(|(release, ..)| *release == KEY_RELEASE_EVENT);
        self.keymap.as_ref().is_some_and(|keymap| keys.any(|(_, code, _)| keymap.mask(*code) & !SHIFT_AND_LOCK != 0))
    }

    /// The keycodes that go down for a key, in order.
    fn presses(&mut self, key: Key, deadline: &Deadline) -> X11Result<Vec<KeyEvent>> {
        if self.toolkit.input.shortcuts_by_key_position
            && self.holds_shortcut_modifier()
            && self.keymap(deadline)?.find(keysym::symbol(key)).is_none()
            && let Some(code) = keymap::us_key_position(key)
        {
            return Ok(vec![KeyEvent { code, down: true, mask: 0 }]);
        }
        self.presses_of(keysym::symbol(key), deadline)
    }

    fn presses_of(&mut self, wanted: u32, deadline: &Deadline) -> X11Result<Vec<KeyEvent>> {
        self.bind_symbols(&[wanted], deadline)?;
        let bound = self
            .spare
            .iter()
            .flat_map(|spare| &spare.bound)
            .find(|(_, symbol)| *symbol == wanted)
            .map(|(code, _)| (*code, false));
        let keymap = self.keymap(deadline)?;
        let (code, shifted) = bound.or(keymap.find(wanted)).ok_or_else(no_spare_keycode)?;
        let shift = keymap.find(keysym::symbol(Key::Shift)).filter(|_| shifted).map(|(code, _)| code);
        Ok(shift.into_iter().chain([code]).map(|code| KeyEvent { code, down: true, mask: keymap.mask(code) }).collect())
    }

    fn type_text(&mut self, text: &str, deadline: &Deadline) -> X11Result<()> {
        let composes = *self.composes.get_or_insert_with(|| input_method::composes(deadline));
        let symbol = if composes { keysym::symbol_past_input_method } else { keysym::symbol };
        let symbols: Vec<_> = text.chars().map(Key::typing).map(symbol).collect();
        let one_by_one = self.toolkit.input.needs_single_keys && symbols.len() < 256;
        let mut done = 0;
        while done < symbols.len() {
            let ready = self.bind_symbols(&symbols[done..], deadline)?;
            for burst in symbols[done..done + ready].chunks(if one_by_one { 1 } else { BURST }) {
                deadline.check()?;
                let mut events = Vec::new();
                for symbol in burst {
                    let presses = self.presses_of(*symbol, deadline)?;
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

    /// Binds the symbols that the layout lacks to spare keycodes, until those run out. Returns how many of `symbols`
    /// can now be typed.
    fn bind_symbols(&mut self, symbols: &[u32], deadline: &Deadline) -> X11Result<usize> {
        self.keymap(deadline)?;
        let Some(keymap) = &self.keymap else { return Ok(0) };
        let is_bound = |symbol: &u32| self.spare.iter().flat_map(|spare| &spare.bound).any(|(_, own)| own == symbol);
        let available = symbols.iter().take_while(|symbol| is_bound(symbol) || keymap.find(**symbol).is_some()).count();
        if available > 0 {
            return Ok(available);
        }
        let mut spare = match self.spare.take() {
            Some(spare) => spare,
            None => {
                let lock = self.display.input_locks.take(KEYMAP_LOCK, deadline)?;
                SpareKeycodes {
                    free: Keymap::read(&self.display.x)?.spare(),
                    bound: Vec::new(),
                    entry: None,
                    _lock: lock,
                }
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
        // An app looks a keycode up when it processes the event, so it must process all earlier events before the
        // keycodes are rebound.
        let x = self.channel.x();
        let rebinding = !spare.bound.is_empty();
        spare.bound = spare.free.iter().copied().zip(wanted).collect();
        if spare.entry.is_none() {
            spare.entry = Some(self.display.undo_log.record(Undo::Keycodes { codes: spare.free.clone() })?);
        }
        let spare = self.spare.insert(spare);
        if rebinding && !x.await_app(self.window, deadline)? {
            return Err(Deadline::timeout().into());
        }
        self.channel.bind(&spare.bound)?;
        keymap::bind(&self.display.x, &spare.bound)?;
        x.await_app(self.window, deadline)?;
        Ok(ready)
    }
}

impl Drop for X11InputSession {
    fn drop(&mut self) {
        /// Keys still in the app's queue would be read with the wrong map once the spare keycodes are free again, and
        /// GTK 3 would attribute a release to another pointer once the loan of ours has ended.
        const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);
        let _limit = WaitLimit::new(&Deadline::after(DRAIN_TIMEOUT));
        let released = self.held.drain(..).count() > 0;
        self.display.aimed.lock().take_if(|(window, _)| *window == self.window);
        if (released || self.spare.is_some())
            && self.channel.x().await_app(self.window, &Deadline::after(DRAIN_TIMEOUT)).is_ok_and(|drained| !drained)
            && let Some(spare) = self.spare.take()
        {
            spare.free_once_drained(self.display.clone(), self.window);
        }
    }
}

fn no_spare_keycode() -> deskhand_model::Error {
    Code::NotSupported
        .error("The keyboard layout lacks this character, and has no spare keycode to bind it to.", "Use `set-value`.")
}

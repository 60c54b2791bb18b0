//! Input through the person's own pointer and keyboard. The pointer position and the focus are restored afterwards.

use crate::activation::activate;
use crate::apps::pid_of;
use crate::constants::*;
use crate::controls;
use crate::key_target::key_target;
use crate::keys::{self, ALT, CAPS_LOCK, CTRL, LOGO, RIGHT_LOGO, SHIFT, VirtualKey};
use crate::os::Os;
use crate::system::{Hwnd, Injected};
use deskhand_model::*;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct ForegroundSession {
    os: Os,
    window: Hwnd,
    /// A panel never has the keyboard.
    needs_focus: bool,
    /// The window in front and the pointer, as we found them.
    original: (Option<Hwnd>, Point<OnScreen>),
    /// The pointer's position, and the window's bounds when it moved there.
    pointer_target: Option<(Point<OnScreen>, Rect<OnScreen>)>,
    /// Whether a button was pressed since the pointer last moved. Another press is then meant as a double click.
    clicked: bool,
    /// The events that release each held key and button.
    releases: Vec<Injected>,
    sent: bool,
    _lock: KeyedGuard,
}

/// The virtual keys to press for `key` under a window's keyboard layout.
pub fn virtual_keys(os: &Os, key: Key, window: Hwnd) -> Result<Vec<VirtualKey>> {
    keys::virtual_keys(key, |unit| os.key_for(unit, os.layout(os.owner_ids(window).0)))
}

/// The keys that are certain to type a character. AltGr is left out, since apps take it for Ctrl and Alt.
fn typing_keys(os: &Os, character: char, window: Hwnd) -> Option<Vec<VirtualKey>> {
    let layout = Some(os.layout(os.owner_ids(window).0)).filter(|layout| !keys::may_compose(*layout))?;
    let chord = virtual_keys(os, Key::Char(character), window).ok()?;
    let (key, modifiers) = chord.split_last().filter(|(_, modifiers)| modifiers.iter().all(|key| *key == SHIFT))?;
    let mut state = [0; 256];
    state[usize::from(SHIFT.code)] = if modifiers.is_empty() { 0 } else { 0x80 };
    state[usize::from(CAPS_LOCK.code)] = os.is_toggled(CAPS_LOCK.code).into();
    (os.text_of_key(key.code, &state, layout)? == character.to_string()).then_some(chord)
}

/// In one call, so that none of the person's input comes between.
fn inject(os: &Os, events: &[Injected]) -> Result<()> {
    (events.is_empty() || os.inject(events)).then_some(()).ok_or_else(|| {
        Code::DesktopUnavailable.error("Windows rejected the input.", "Unlock the screen, or answer its prompt.")
    })
}

fn tap(chord: &[VirtualKey]) -> Vec<Injected> {
    let ups = chord.iter().rev().map(|key| Injected::Key(*key, false));
    chord.iter().map(|key| Injected::Key(*key, true)).chain(ups).collect()
}

/// Presses a system-wide shortcut, which goes to no window.
pub fn system_chord(os: &Os, chord: &[VirtualKey]) -> Result<()> {
    inject(os, &tap(chord))
}

fn refusal(kind: ErrorKind, why: &str) -> Error {
    Code::NotActionable.error(why, "Look with `deskhand window list`, and try again.").kind(kind)
}

impl ForegroundSession {
    pub fn open(os: Os, window: &Window, take_focus: bool, lock: KeyedGuard, deadline: &Deadline) -> Result<Self> {
        let this = Self {
            window: Hwnd::of(window),
            needs_focus: !window.is_shell(),
            original: (os.foreground(), os.pointer()),
            pointer_target: None,
            clicked: false,
            releases: Vec::new(),
            sent: false,
            os,
            _lock: lock,
        };
        let is_ready = || {
            let ready = this.has_keyboard();
            if take_focus && !ready {
                activate(&this.os, this.window);
            }
            Ok(ready)
        };
        if !deadline
            .at_most(if take_focus { deadline.left() } else { Duration::ZERO })
            .until(POLL_INTERVAL, is_ready)?
        {
            return Err(refusal(ErrorKind::NotFocused, "The window does not have the focus."));
        }
        let is_free = || Ok([SHIFT, CTRL, ALT, LOGO, RIGHT_LOGO].iter().all(|key| !this.os.is_down(key.code)));
        if !deadline.at_most(50 * POLL_INTERVAL).until(POLL_INTERVAL, is_free)? {
            return Err(refusal(
                ErrorKind::ModifierHeld,
                "The person is holding a modifier key, which would alter the input.",
            ));
        }
        this.os.wait_until_handled(this.window).map(|()| this)
    }

    fn has_keyboard(&self) -> bool {
        !self.needs_focus || self.os.foreground() == Some(self.window)
    }

    fn require_keyboard(&self) -> Result<()> {
        self.has_keyboard()
            .then_some(())
            .ok_or_else(|| refusal(ErrorKind::NotFocused, "Another window has the keyboard."))
    }

    fn move_to(&self, point: Point<OnScreen>) -> Injected {
        let (x, y) = keys::absolute(point, self.os.virtual_screen());
        Injected::Move(x, y)
    }

    fn button(&self, button: Button, down: bool) -> Injected {
        let swapped = [Button::Right, Button::Middle, Button::Left][button as usize];
        Injected::Button(if self.os.are_buttons_swapped() { swapped } else { button }, down)
    }

    /// The move that puts the pointer back where we left it, since the person may have moved it.
    fn checked_move(&self) -> Result<Injected> {
        let os = &self.os;
        let (point, bounds) =
            self.pointer_target.ok_or_else(|| Error::internal("The pointer has not been moved to a point yet."))?;
        let is_ours = |top: Hwnd| {
            top == self.window || (pid_of(os, top) == pid_of(os, self.window) && !os.has_style(top, WS_DLGFRAME))
        };
        match os.window_at(point).and_then(|hit| os.root(hit)) {
            _ if bounds != os.frame(self.window) => {
                Err(refusal(ErrorKind::Moving, "The window moved from under the pointer."))
            }
            Some(top) if is_ours(top) => Ok(self.move_to(point)),
            _ => Err(refusal(ErrorKind::Covered, "Another window lies over that point.")),
        }
    }

    fn play(&mut self, events: Vec<Injected>) -> Result<()> {
        for event in &events {
            self.releases.retain(|release| release != event);
            match *event {
                Injected::Key(key, true) => self.releases.push(Injected::Key(key, false)),
                Injected::Button(button, true) => self.releases.push(Injected::Button(button, false)),
                _ => {}
            }
            self.sent |= !matches!(event, Injected::Move(..)) || !self.releases.is_empty();
        }
        inject(&self.os, &events)
    }

    /// Types text that has no Return or Tab. Notepad on Windows 11 drops and repeats characters that come as
    /// `KEYEVENTF_UNICODE` packets, even with pauses, so packets are the last resort.
    fn type_run(&mut self, text: &str, deadline: &Deadline) -> Result<()> {
        const PACKET_PAUSE: Duration = Duration::from_millis(25);
        let chords: Vec<_> = text.chars().map(|character| typing_keys(&self.os, character, self.window)).collect();
        if chords.contains(&None) {
            // Keys that are on their way may yet move the focus or the caret, and so may the characters made of them.
            (0..2).try_for_each(|_| self.flush(deadline))?;
            self.require_keyboard()?;
            if let Some(field) =
                key_target(&self.os, self.window).filter(|field| controls::is_writable(&self.os, *field))
            {
                self.sent = true;
                return controls::replace(&self.os, field, None, text).map(drop);
            }
        }
        for (character, chord) in text.chars().zip(chords) {
            deadline.check()?;
            self.require_keyboard()?;
            if let Some(chord) = chord {
                self.play(tap(&chord))?;
                continue;
            }
            let packets = |unit: &u16| [true, false].map(|down| Injected::Unit(*unit, down));
            self.play(character.encode_utf16(&mut [0; 2]).iter().flat_map(packets).collect())?;
            self.flush(deadline)?;
            self.os.sleep(PACKET_PAUSE);
        }
        Ok(())
    }
}

impl InputSession for ForegroundSession {
    fn send(&mut self, input: InputEvent, deadline: &Deadline) -> Result<()> {
        let events = match input {
            InputEvent::Move(point) => {
                let bounds = self.os.frame(self.window);
                (self.pointer_target, self.clicked) = (Some((point.on_screen(bounds), bounds)), false);
                vec![self.move_to(point.on_screen(bounds))]
            }
            InputEvent::Press(button) => {
                if let Some((point, _)) = self.pointer_target {
                    if !std::mem::replace(&mut self.clicked, true) {
                        self.os.cache.last_press.wait_out(point, deadline)?;
                    }
                    self.os.cache.last_press.record(point, deadline);
                }
                vec![self.checked_move()?, self.button(button, true)]
            }
            InputEvent::Release(button) => vec![self.button(button, false)],
            InputEvent::Wheel { dx, dy } => {
                let notch_events = |horizontal, notches: i32| {
                    let notch = Injected::Wheel { horizontal, delta: notches.signum() * WHEEL_DELTA as i32 };
                    std::iter::repeat_n(notch, notches.unsigned_abs() as usize)
                };
                [self.checked_move()?]
                    .into_iter()
                    .chain(notch_events(false, -dy))
                    .chain(notch_events(true, dx))
                    .collect()
            }
            InputEvent::KeyDown(key) => {
                self.require_keyboard()?;
                virtual_keys(&self.os, key, self.window)?.into_iter().map(|key| Injected::Key(key, true)).collect()
            }
            InputEvent::KeyUp(key) => virtual_keys(&self.os, key, self.window)?
                .into_iter()
                .rev()
                .map(|key| Injected::Key(key, false))
                .collect(),
            InputEvent::Text(text) => {
                let is_key = |character| !matches!(Key::typing(character), Key::Char(_));
                return text.split_inclusive(is_key).try_for_each(|part| {
                    self.type_run(part.trim_end_matches(is_key), deadline)?;
                    let Some(key) = part.chars().last().filter(|last| is_key(*last)).map(Key::typing) else {
                        return Ok(());
                    };
                    self.send(InputEvent::KeyDown(key), deadline)?;
                    self.send(InputEvent::KeyUp(key), deadline)
                });
            }
        };
        self.play(events)
    }

    fn flush(&mut self, _: &Deadline) -> Result<()> {
        self.os.wait_until_handled(self.window)
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        !self.os.exists(self.window) || !self.has_keyboard()
    }
}

impl Drop for ForegroundSession {
    fn drop(&mut self) {
        self.releases.reverse();
        let os = &self.os;
        // Keys that are still on their way would follow the focus.
        let _ = (inject(os, &self.releases), os.wait_until_handled(self.window));
        // If the person has since moved the pointer or the focus, leave it there.
        let (front, point) = self.original;
        if self.pointer_target.is_some_and(|(at, _)| at == os.pointer()) {
            let _ = inject(os, &[self.move_to(point)]);
        }
        let still_ours =
            !os.exists(self.window) || os.foreground().is_none_or(|now| pid_of(os, now) == pid_of(os, self.window));
        if let Some(front) = front.filter(|front| self.needs_focus && still_ours && *front != self.window) {
            activate(os, front);
        }
    }
}

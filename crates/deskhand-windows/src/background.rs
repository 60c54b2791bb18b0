//! Input in the background: messages posted to the window that would have got them.

use crate::activation::{self, AttachedInput};
use crate::apps::pid_of;
use crate::backend::Win;
use crate::classes::{self, XAML, needs_foreground};
use crate::constants::*;
use crate::foreground::{ForegroundSession, virtual_keys};
use crate::key_target::{key_target, note_click};
use crate::keys::{self, ALT, CTRL, LOGO, SHIFT, VirtualKey, pack_words};
use crate::os::Os;
use crate::perform::require_reachable;
use crate::system::Hwnd;
use crate::{controls, uia};
use deskhand_model::*;
use std::time::Duration;

struct BackgroundSession {
    os: Os,
    window: Hwnd,
    was_in_front: bool,
    /// XAML in the window handles its shortcuts, whichever child has the focus.
    has_xaml: bool,
    /// The point, the window under it, and where the top-level window was then.
    pointer_target: Option<(Point<OnScreen>, Hwnd, Rect<OnScreen>)>,
    button: Option<Button>,
    /// The button that was last pressed since the pointer moved, if another press of it would be a double click.
    clicked: Option<Button>,
    keys: Vec<VirtualKey>,
    /// Modifiers that are held back until it is known that their chord can be sent.
    deferred: Vec<VirtualKey>,
    /// A key has been posted that the app may not have translated into its character yet.
    is_translating: bool,
    sent: bool,
}

/// Fails if the toolkit of a child, or of a window around it, ignores this input. A standard control takes it wherever it is.
fn check_toolkit(os: &Os, child: Hwnd, gesture: Gesture) -> Result<()> {
    if controls::kind(os, child).is_some() {
        return Ok(());
    }
    os.ancestry(child)
        .filter_map(|part| classes::toolkit(&os.class(part)))
        .try_for_each(|toolkit| toolkit.check(gesture))
}

/// It is not known whether Windows scales the point of a posted message for a stretched window, so it might hit something
/// else. In a field, that could only misplace the caret.
fn check_scale(os: &Os, window: Hwnd, child: Hwnd) -> Result<()> {
    let is_field = controls::kind(os, child).is_some_and(|(role, _)| role == Role::TextField);
    let why =
        "Windows stretches this window for the screen's scale, so a click in the background might miss its point.";
    if os.is_stretched(window) && !is_field { Err(needs_foreground(why).kind(ErrorKind::Toolkit)) } else { Ok(()) }
}

/// Without a point, a click is judged by the window itself, and again by the child under it when the pointer moves.
fn check_window(os: &Os, window: Hwnd, gesture: Gesture) -> Result<()> {
    let parts = match key_target(os, window) {
        _ if gesture != Gesture::Keys => vec![window],
        Some(target) => vec![target],
        None => [vec![window], os.visible_in(window)].concat(),
    };
    parts.into_iter().try_for_each(|part| check_toolkit(os, part, gesture))
}

impl BackgroundSession {
    fn key_target(&self) -> Hwnd {
        key_target(&self.os, self.window).unwrap_or(self.window)
    }

    /// The app puts the character of a key at the back of its queue, where what we post next would overtake it: a
    /// Backspace would delete the text that was to follow it. So wait for the key, and then for its character.
    fn await_translation(&mut self) -> Result<()> {
        let rounds = if std::mem::take(&mut self.is_translating) { 2 } else { 0 };
        (0..rounds).try_for_each(|_| self.os.wait_until_handled(self.window))
    }

    /// A posted key does not change the app's keyboard state, so held modifiers are set there while it handles the
    /// message.
    fn post(&mut self, to: Hwnd, message: u32, first: usize, second: isize) -> Result<()> {
        let os = &self.os;
        let held: Vec<_> = self.keys.iter().filter(|key| key.is_modifier()).collect();
        if held.is_empty() {
            return os.post_message(to, message, first, second);
        }
        let _attached = AttachedInput::to(os, to)
            .ok_or_else(|| needs_foreground("The app cannot be told that a modifier is held."))?;
        let before = os.keyboard_state().map_err(uia::error)?;
        let mut state = before;
        for code in held.into_iter().flat_map(|key| [key.code, key.left_hand_code()]) {
            state[usize::from(code)] = 0x80;
        }
        os.set_keyboard_state(&state).map_err(uia::error)?;
        let posted = os.post_message(to, message, first, second).map(|()| drop(os.wait_until_handled(to)));
        let _ = os.set_keyboard_state(&before);
        posted
    }

    fn key_down(&mut self, key: VirtualKey) -> Result<()> {
        if key == LOGO {
            return Err(needs_foreground("The Windows key is handled by the system, and cannot be sent to a window."));
        }
        if self.has_xaml && key.is_modifier() {
            self.deferred.push(key);
            return Ok(());
        }
        if self.has_xaml && !keys::edits_text(&[&self.keys[..], &self.deferred].concat(), key) {
            XAML.check(Gesture::Keys)?;
        }
        if !key.is_translated() {
            self.await_translation()?;
        }
        self.press_deferred()?;
        self.is_translating |= key.is_translated();
        self.key(key, true)
    }

    fn press_deferred(&mut self) -> Result<()> {
        std::mem::take(&mut self.deferred).into_iter().try_for_each(|key| self.key(key, true))
    }

    fn key(&mut self, key: VirtualKey, down: bool) -> Result<()> {
        self.keys.retain(|held| *held != key);
        self.keys.extend(down.then_some(key));
        let with_alt = self.keys.contains(&ALT) && !self.keys.contains(&CTRL);
        let message = match (with_alt, down) {
            (true, true) => WM_SYSKEYDOWN,
            (true, false) => WM_SYSKEYUP,
            (false, true) => WM_KEYDOWN,
            (false, false) => WM_KEYUP,
        };
        let data = keys::key_data(key, self.os.scan_code(key.code), down, with_alt);
        let posted = self.post(self.key_target(), message, key.code.into(), data);
        self.sent |= posted.is_ok();
        // The press may have closed the window.
        if down || self.os.exists(self.window) { posted } else { Ok(()) }
    }

    fn character(&mut self, character: char) -> Result<()> {
        self.await_translation()?;
        let target = match key_target(&self.os, self.window) {
            Some(target) => target,
            None if self.os.visible_in(self.window).is_empty() => self.window,
            None => {
                let message =
                    "No control has the focus while the window is in the background, so the text would be lost.";
                let error = Code::ForegroundRequired.error(message, "Name the field with --on, or pass --foreground.");
                return Err(error.kind(ErrorKind::NotFocused));
            }
        };
        check_toolkit(&self.os, target, Gesture::Keys)?;
        let mut units = [0; 2];
        character
            .encode_utf16(&mut units)
            .iter()
            .try_for_each(|unit| self.os.post_message(target, WM_CHAR, (*unit).into(), 1))?;
        self.sent = true;
        Ok(())
    }

    fn pointer_target(&self) -> Result<(Point<OnScreen>, Hwnd, Rect<OnScreen>)> {
        self.pointer_target.ok_or_else(|| Error::internal("The pointer has not been moved to a point yet."))
    }

    fn mouse(&mut self, message: u32, wheel: i32) -> Result<()> {
        self.press_deferred()?;
        let (point, to, _) = self.pointer_target()?;
        let buttons = self.button.map_or(0, |button| [0x1, 0x10, 0x2][button as usize]);
        let flags = buttons
            | if self.keys.contains(&SHIFT) { 0x4 } else { 0 }
            | if self.keys.contains(&CTRL) { 0x8 } else { 0 };
        // The wheel's messages alone are in screen coordinates.
        let (x, y) = if wheel == 0 { self.os.to_client(to, point) } else { (point.x, point.y) };
        self.post(to, message, pack_words(flags, wheel), pack_words(x, y) as isize)?;
        self.sent |= message != WM_MOUSEMOVE || self.button.is_some();
        Ok(())
    }

    fn press(&mut self, button: Button) -> Result<()> {
        let (_, to, position) = self.pointer_target()?;
        if position != self.os.frame(self.window) {
            return Err(Code::NotActionable
                .error("The window moved from under the pointer.", "Try again.")
                .kind(ErrorKind::Moving));
        }
        let is_double = self.os.class_style(to) & CS_DBLCLKS != 0 && self.clicked == Some(button);
        (self.button, self.clicked) = (Some(button), Some(button).filter(|_| !is_double));
        let messages = if is_double {
            [WM_LBUTTONDBLCLK, WM_MBUTTONDBLCLK, WM_RBUTTONDBLCLK]
        } else {
            [WM_LBUTTONDOWN, WM_MBUTTONDOWN, WM_RBUTTONDOWN]
        };
        self.mouse(messages[button as usize], 0).map(|()| note_click(&self.os, self.window, to))
    }
}

impl InputSession for BackgroundSession {
    fn send(&mut self, input: InputEvent, deadline: &Deadline) -> Result<()> {
        match input {
            InputEvent::Move(point) => {
                self.await_translation()?;
                let position = self.os.frame(self.window);
                let point = point.on_screen(position);
                // While a button is down, the window that got the press gets the rest.
                let to = self
                    .pointer_target
                    .filter(|_| self.button.is_some())
                    .map(|(_, to, _)| to)
                    .or_else(|| self.os.innermost_at(self.window, point));
                let to = to.ok_or_else(|| {
                    needs_foreground("That point is in the window's frame or menu bar, which take no posted input.")
                })?;
                check_toolkit(&self.os, to, Gesture::Click)?;
                check_scale(&self.os, self.window, to)?;
                (self.pointer_target, self.clicked) = (Some((point, to, position)), None);
                self.mouse(WM_MOUSEMOVE, 0)
            }
            InputEvent::Press(button) => self.press(button),
            InputEvent::Release(button) => {
                self.button = None;
                self.mouse([WM_LBUTTONUP, WM_MBUTTONUP, WM_RBUTTONUP][button as usize], 0)
                    .or_else(|error| if error.is_kind(ErrorKind::Gone) { Ok(()) } else { Err(error) })
            }
            InputEvent::Wheel { dx, dy } => {
                [(WM_MOUSEWHEEL, -dy), (WM_MOUSEHWHEEL, dx)].into_iter().try_for_each(|(message, notches)| {
                    (0..notches.abs()).try_for_each(|_| self.mouse(message, notches.signum() * WHEEL_DELTA as i32))
                })
            }
            InputEvent::KeyDown(key) => {
                virtual_keys(&self.os, key, self.window)?.into_iter().try_for_each(|key| self.key_down(key))
            }
            InputEvent::KeyUp(key) => {
                self.press_deferred()?;
                virtual_keys(&self.os, key, self.window)?.into_iter().rev().try_for_each(|key| self.key(key, false))
            }
            InputEvent::Text(text) => (1..).zip(text.chars()).try_for_each(|(count, character)| {
                /// A thread's queue holds 10,000 messages.
                const BATCH: usize = 500;
                deadline.check()?;
                let key = Key::typing(character);
                if matches!(key, Key::Char(_)) {
                    self.character(character)?;
                    return if count % BATCH == 0 { self.flush(deadline) } else { Ok(()) };
                }
                self.send(InputEvent::KeyDown(key), deadline)?;
                self.send(InputEvent::KeyUp(key), deadline)?;
                // It may move the focus, and so the target of what follows.
                self.flush(deadline)
            }),
        }
    }

    fn flush(&mut self, _: &Deadline) -> Result<()> {
        if self.is_translating { self.await_translation() } else { self.os.wait_until_handled(self.window) }
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        !self.os.exists(self.window) || self.was_in_front != (self.os.foreground() == Some(self.window))
    }
}

impl Drop for BackgroundSession {
    fn drop(&mut self) {
        self.deferred.clear();
        let deadline = self.os.deadline(Duration::ZERO);
        let _ = self.button.map(|button| self.send(InputEvent::Release(button), &deadline));
        for key in self.keys.clone().into_iter().rev() {
            let _ = self.key(key, false);
        }
    }
}

impl Input for Win {
    fn routes(&self, window: &Window, gesture: Gesture, _: &Deadline) -> Result<Vec<Route>> {
        check_window(&self.os, Hwnd::of(window), gesture)?;
        let (kind, why) = match gesture {
            _ if window.is_shell() => (ErrorKind::Shell, "This part of the desktop does not accept background input."),
            _ if window.minimized && gesture != Gesture::Keys => (ErrorKind::NotOnScreen, "The window is minimised."),
            Gesture::Menu => (ErrorKind::Menu, "A menu follows the person's own pointer and keyboard."),
            Gesture::Hover => (ErrorKind::Hover, "An app detects a hover only from the person's own pointer."),
            _ => return Ok(vec![Route::Events]),
        };
        Err(needs_foreground(why).kind(kind))
    }

    fn open_input(
        &self,
        window: &Window,
        mode: InputMode,
        _: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn InputSession>> {
        let (os, hwnd) = (self.os.clone(), Hwnd::of(window));
        require_reachable(&os, window)?;
        Ok(match mode {
            InputMode::Foreground { take_focus } => {
                Box::new(ForegroundSession::open(os, window, take_focus, self.input_lock.take(0, deadline)?, deadline)?)
            }
            InputMode::Background(_) => Box::new(BackgroundSession {
                window: hwnd,
                was_in_front: os.foreground() == Some(hwnd),
                has_xaml: os.visible_in(hwnd).into_iter().any(|part| classes::toolkit(&os.class(part)) == Some(&XAML)),
                pointer_target: None,
                button: None,
                clicked: None,
                keys: Vec::new(),
                deferred: Vec::new(),
                is_translating: false,
                sent: false,
                os,
            }),
        })
    }

    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.guard_process(pid_of(&self.os, Hwnd::of(window)), deadline)
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        Ok(Box::new(activation::guard(&self.os, move |other| other == pid)))
    }
}

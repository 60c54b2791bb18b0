//! Input in the background: messages posted to the window that would have got them.

use super::hwnd::Hwnd;
use super::{Win, controls, foreground, listing, process};
use crate::classes;
use crate::keys::{self, ALT, CTRL, LOGO, SHIFT, Virtual, halves};
use deskhand_model::*;
use std::time::Duration;
use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

/// A sent message overtakes posted ones, so it takes two with a pause between to know that those have been handled.
const PAUSE: Duration = Duration::from_millis(15);

struct Poster {
    window: Hwnd,
    was_in_front: bool,
    /// The point, the window under it, and where the top-level window was then.
    aim: Option<(Point<OnScreen>, Hwnd, Rect<OnScreen>)>,
    button: Option<Button>,
    /// The button that was last pressed since the pointer moved, if another press of it would be a double click.
    clicked: Option<Button>,
    keys: Vec<Virtual>,
    sent: bool,
}

/// Shares a thread's keyboard state with this one, until it is dropped.
pub struct Attached(u32);

impl Attached {
    pub fn to(window: Hwnd) -> Option<Self> {
        let thread = window.owner_ids().0;
        // SAFETY: these take a handle and numbers alone. The first gives this thread the queue that the last needs.
        unsafe {
            (IsGUIThread(true).as_bool()
                && !IsHungAppWindow(window.raw()).as_bool()
                && AttachThreadInput(GetCurrentThreadId(), thread, true).as_bool())
            .then_some(Self(thread))
        }
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        // SAFETY: it takes numbers alone.
        let _ = unsafe { AttachThreadInput(GetCurrentThreadId(), self.0, false) };
    }
}

/// The keys that go down for one, under a window's layout.
pub fn virtuals(key: Key, window: Hwnd) -> Result<Vec<Virtual>> {
    // SAFETY: these take numbers alone.
    keys::virtuals(key, |unit| unsafe { VkKeyScanExW(unit, GetKeyboardLayout(window.owner_ids().0)) })
}

pub fn scan_code(key: Virtual) -> u32 {
    // SAFETY: it takes numbers alone.
    unsafe { MapVirtualKeyW(key.code.into(), MAPVK_VK_TO_VSC) }
}

/// The innermost window at a point. `None` outside the client area.
pub fn under(window: Hwnd, point: Point<OnScreen>) -> Option<Hwnd> {
    let inner = |outer: &Hwnd| {
        // SAFETY: it takes a handle and numbers. Unlike its namesakes, it looks through a group box.
        Hwnd::new(unsafe { RealChildWindowFromPoint(outer.raw(), outer.locate(point).0) })
            .filter(|inner| inner != outer)
    };
    std::iter::successors(Some(window).filter(|_| window.locate(point).1), inner).take(64).last()
}

fn needs_foreground(why: &str) -> Error {
    Code::ForegroundRequired.error(why, "Pass --foreground.")
}

/// Waits until a window's thread has handled what was posted to it.
pub fn catch_up(window: Hwnd) -> Result<()> {
    let asked = window.ask(WM_NULL, 0, 0).and_then(|_| {
        std::thread::sleep(PAUSE);
        window.ask(WM_NULL, 0, 0)
    });
    // What we sent may have closed it.
    if window.exists() { asked.map(drop) } else { Ok(()) }
}

impl Poster {
    fn key_target(&self) -> Hwnd {
        controls::key_target(self.window).unwrap_or(self.window)
    }

    /// A posted key does not change what the app takes to be held, so that is set for as long as it handles a message.
    fn post(&mut self, to: Hwnd, message: u32, first: usize, second: isize) -> Result<()> {
        let held: Vec<_> = self.keys.iter().filter(|key| [SHIFT, CTRL, ALT].contains(key)).collect();
        if held.is_empty() {
            return to.post(message, first, second);
        }
        let _attached =
            Attached::to(to).ok_or_else(|| needs_foreground("The app cannot be told that a modifier is held."))?;
        let mut before = [0; 256];
        // SAFETY: the array has the size that the call needs.
        unsafe { GetKeyboardState(&mut before) }.map_err(super::failed)?;
        let mut state = before;
        for key in held {
            // With the code of the left one of the pair.
            for code in [key.code, VK_LSHIFT.0 + 2 * (key.code - SHIFT.code)] {
                state[usize::from(code)] = 0x80;
            }
        }
        // SAFETY: as above.
        unsafe { SetKeyboardState(&state) }.map_err(super::failed)?;
        let posted = to.post(message, first, second).map(|()| drop(catch_up(to)));
        // SAFETY: as above.
        let _ = unsafe { SetKeyboardState(&before) };
        posted
    }

    fn key(&mut self, key: Virtual, down: bool) -> Result<()> {
        if key == LOGO {
            return Err(needs_foreground("The logo key is the system's, and goes to no window."));
        }
        self.keys.retain(|held| *held != key);
        self.keys.extend(down.then_some(key));
        let with_alt = self.keys.contains(&ALT) && !self.keys.contains(&CTRL);
        let message = match (with_alt, down) {
            (true, true) => WM_SYSKEYDOWN,
            (true, false) => WM_SYSKEYUP,
            (false, true) => WM_KEYDOWN,
            (false, false) => WM_KEYUP,
        };
        let posted =
            self.post(self.key_target(), message, key.code.into(), keys::key_data(key, scan_code(key), down, with_alt));
        self.sent |= posted.is_ok();
        // The press may have closed the window.
        if down || self.window.exists() { posted } else { Ok(()) }
    }

    fn mouse(&mut self, message: u32, wheel: i32) -> Result<()> {
        let (point, to, _) = self.aim.ok_or_else(|| Error::internal("The pointer has no place."))?;
        let buttons = self.button.map_or(0, |button| [0x1, 0x10, 0x2][button as usize]);
        let flags = buttons
            | if self.keys.contains(&SHIFT) { 0x4 } else { 0 }
            | if self.keys.contains(&CTRL) { 0x8 } else { 0 };
        // The wheel's messages alone are in screen coordinates.
        let (client, _) = to.locate(point);
        let place = if wheel == 0 { halves(client.x, client.y) } else { halves(point.x, point.y) };
        self.post(to, message, halves(flags, wheel), place as isize)?;
        self.sent |= message != WM_MOUSEMOVE || self.button.is_some();
        Ok(())
    }

    fn press(&mut self, button: Button) -> Result<()> {
        let (_, to, place) = self.aim.ok_or_else(|| Error::internal("The pointer has no place."))?;
        if place != self.window.frame() {
            return Err(Code::NotActionable
                .error("The window moved from under the pointer.", "Try again.")
                .kind("moving"));
        }
        // SAFETY: it takes only a handle.
        let wants_doubles = unsafe { GetClassLongW(to.raw(), GCL_STYLE) } & CS_DBLCLKS.0 != 0;
        let is_double = wants_doubles && self.clicked == Some(button);
        (self.button, self.clicked) = (Some(button), Some(button).filter(|_| !is_double));
        let messages = if is_double {
            [WM_LBUTTONDBLCLK, WM_MBUTTONDBLCLK, WM_RBUTTONDBLCLK]
        } else {
            [WM_LBUTTONDOWN, WM_MBUTTONDOWN, WM_RBUTTONDOWN]
        };
        self.mouse(messages[button as usize], 0)
    }
}

impl Hand for Poster {
    fn send(&mut self, stroke: Stroke, deadline: &Deadline) -> Result<()> {
        match stroke {
            Stroke::Move(point) => {
                let place = self.window.frame();
                let point = point.on_screen(place);
                // While a button is down, the window that got the press gets the rest.
                let to = self
                    .aim
                    .filter(|_| self.button.is_some())
                    .map(|(_, to, _)| to)
                    .or_else(|| under(self.window, point));
                let to = to.ok_or_else(|| {
                    needs_foreground("That point is in the window's frame or menu bar, which take no posted input.")
                })?;
                (self.aim, self.clicked) = (Some((point, to, place)), None);
                self.mouse(WM_MOUSEMOVE, 0)
            }
            Stroke::Press(button) => self.press(button),
            Stroke::Release(button) => {
                self.button = None;
                self.mouse([WM_LBUTTONUP, WM_MBUTTONUP, WM_RBUTTONUP][button as usize], 0)
                    .or_else(|error| if error.is_kind("gone") { Ok(()) } else { Err(error) })
            }
            Stroke::Wheel { dx, dy } => {
                [(WM_MOUSEWHEEL, -dy), (WM_MOUSEHWHEEL, dx)].into_iter().try_for_each(|(message, notches)| {
                    (0..notches.abs()).try_for_each(|_| self.mouse(message, notches.signum() * WHEEL_DELTA as i32))
                })
            }
            Stroke::KeyDown(key) => virtuals(key, self.window)?.into_iter().try_for_each(|key| self.key(key, true)),
            Stroke::KeyUp(key) => {
                virtuals(key, self.window)?.into_iter().rev().try_for_each(|key| self.key(key, false))
            }
            Stroke::Text(text) => (1..).zip(text.chars()).try_for_each(|(count, character)| {
                /// A thread's queue holds 10,000 messages.
                const BATCH: usize = 500;
                deadline.check()?;
                let key = Key::typing(character);
                if matches!(key, Key::Char(_)) {
                    character
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .try_for_each(|unit| self.key_target().post(WM_CHAR, usize::from(*unit), 1))?;
                    self.sent = true;
                    return if count % BATCH == 0 { catch_up(self.window) } else { Ok(()) };
                }
                // The app makes a character of this key, and puts it behind all that is in its queue.
                self.send(Stroke::KeyDown(key), deadline)?;
                self.send(Stroke::KeyUp(key), deadline)?;
                catch_up(self.window)
            }),
        }
    }

    fn flush(&mut self, _: &Deadline) -> Result<()> {
        catch_up(self.window)
    }

    fn check_text(&mut self, _: &str, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        !self.window.exists() || self.was_in_front != (Hwnd::foreground() == Some(self.window))
    }
}

impl Drop for Poster {
    fn drop(&mut self) {
        let _ = self.button.map(|button| self.send(Stroke::Release(button), &Deadline::after(PAUSE)));
        for key in self.keys.clone().into_iter().rev() {
            let _ = self.key(key, false);
        }
    }
}

impl Input for Win {
    fn routes(&self, window: &Window, gesture: Gesture, _: &Deadline) -> Result<Vec<Route>> {
        let own = Hwnd::of(window);
        let inner = Hwnd::all_in(Some(own)).into_iter().filter(|inner| inner.has(WS_VISIBLE));
        classes::routes(window, &std::iter::once(own).chain(inner).map(Hwnd::class).collect::<Vec<_>>(), gesture)
    }

    fn hand(&self, window: &Window, grip: Grip, _: bool, deadline: &Deadline) -> Result<Box<dyn Hand>> {
        // `SendInput` would report success.
        if process::outranks_us(window.app.pid) {
            return Err(crate::uia::elevated());
        }
        let own = Hwnd::of(window);
        Ok(match grip {
            Grip::Foreground { take_focus } => {
                Box::new(foreground::Sender::open(window, take_focus, self.turns.take(0, deadline)?, deadline)?)
            }
            Grip::Background(_) => {
                let was_in_front = Hwnd::foreground() == Some(own);
                Box::new(Poster {
                    window: own,
                    was_in_front,
                    aim: None,
                    button: None,
                    clicked: None,
                    keys: Vec::new(),
                    sent: false,
                })
            }
        })
    }

    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.guard_process(listing::pid_of(Hwnd::of(window)), deadline)
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        Ok(Box::new(Lookout::start(foreground::Keyboard::default(), move |other| other == pid)))
    }
}

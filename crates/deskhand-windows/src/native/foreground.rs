//! Input through the person's own pointer and keyboard. Both are given back afterwards.

use super::hwnd::Hwnd;
use super::listing::pid_of;
use super::posted::{Attached, catch_up, scan_code, virtuals};
use crate::keys::{self, Virtual};
use deskhand_model::*;
use std::cell::Cell;
use std::time::{Duration, Instant};
use windows::Win32::Foundation::POINT;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

const POLL: Duration = Duration::from_millis(20);

pub struct Sender {
    window: Hwnd,
    /// A panel never has the keyboard.
    needs_focus: bool,
    /// The window in front and the pointer, as we found them.
    found: (Option<Hwnd>, Point<OnScreen>),
    /// The point, and where the window was then.
    aim: Option<(Point<OnScreen>, Rect<OnScreen>)>,
    /// What lets go of each key and button that is down.
    releases: Vec<Event>,
    sent: bool,
    _turn: Turn,
}

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Key(Virtual, bool),
    Unit(u16, bool),
    Button(Button, bool),
    Move(Point<OnScreen>),
    Wheel(MOUSE_EVENT_FLAGS, i32),
}

fn is_down(keys: &[VIRTUAL_KEY]) -> bool {
    // SAFETY: it takes a number.
    keys.iter().any(|key| unsafe { GetAsyncKeyState(key.0.into()) } < 0)
}

fn metric(index: SYSTEM_METRICS_INDEX) -> i32 {
    // SAFETY: it takes a number.
    unsafe { GetSystemMetrics(index) }
}

fn pointer() -> Point<OnScreen> {
    let mut point = POINT::default();
    // SAFETY: `point` is valid.
    let _ = unsafe { GetCursorPos(&mut point) };
    Point::new(point.x, point.y)
}

/// Windows may refuse, and does so less often to a thread that shares its input with the one in front.
pub fn activate(window: Hwnd) {
    // SAFETY: these take only a handle.
    unsafe {
        if window.has(WS_MINIMIZE) {
            let _ = ShowWindowAsync(window.raw(), SW_RESTORE);
        }
        if !SetForegroundWindow(window.raw()).as_bool() {
            let _attached = Hwnd::foreground().and_then(Attached::to);
            let _ = SetForegroundWindow(window.raw());
        }
    }
}

fn encode(event: Event) -> INPUT {
    let key = |code, scan, flags, down: bool| {
        let flags = if down { flags } else { flags | KEYEVENTF_KEYUP };
        INPUT {
            r#type: INPUT_KEYBOARD,
            Anonymous: INPUT_0 {
                ki: KEYBDINPUT { wVk: VIRTUAL_KEY(code), wScan: scan, dwFlags: flags, ..Default::default() },
            },
        }
    };
    let mouse = |(dx, dy), data: i32, flags| INPUT {
        r#type: INPUT_MOUSE,
        Anonymous: INPUT_0 { mi: MOUSEINPUT { dx, dy, mouseData: data as u32, dwFlags: flags, ..Default::default() } },
    };
    match event {
        Event::Key(own, down) => key(own.code, scan_code(own) as u16, KEYBD_EVENT_FLAGS(own.extended.into()), down),
        Event::Unit(unit, down) => key(0, unit, KEYEVENTF_UNICODE, down),
        Event::Button(button, down) => {
            let downs = [MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_MIDDLEDOWN, MOUSEEVENTF_RIGHTDOWN];
            // These name the physical buttons, and each "up" is the bit after its "down".
            let physical = if metric(SM_SWAPBUTTON) != 0 { 2 - button as usize } else { button as usize };
            mouse((0, 0), 0, MOUSE_EVENT_FLAGS(downs[physical].0 << u32::from(!down)))
        }
        Event::Move(point) => {
            let [x, y, width, height] =
                [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN].map(metric);
            mouse(
                keys::absolute(point, Rect::new(x, y, width, height)),
                0,
                MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK,
            )
        }
        Event::Wheel(axis, notches) => mouse((0, 0), notches * WHEEL_DELTA as i32, axis),
    }
}

/// In one call, so that none of the person's input comes between.
fn inject(events: &[Event]) -> Result<()> {
    let inputs: Vec<_> = events.iter().copied().map(encode).collect();
    // SAFETY: the slice carries its length, and the size is that of its items.
    let taken = inputs.is_empty() || unsafe { SendInput(&inputs, size_of::<INPUT>() as i32) } as usize == inputs.len();
    taken.then_some(()).ok_or_else(|| {
        Code::DesktopUnavailable.error("Windows took no input.", "Unlock the screen, or answer its prompt.")
    })
}

/// A shortcut of the system's own, which goes to no window.
pub fn system_chord(chord: &[Virtual]) -> Result<()> {
    let ups = chord.iter().rev().map(|key| Event::Key(*key, false));
    inject(&chord.iter().map(|key| Event::Key(*key, true)).chain(ups).collect::<Vec<_>>())
}

fn refusal(kind: &str, why: &str) -> Error {
    Code::NotActionable.error(why, "Look with `deskhand window list`, and try again.").kind(kind)
}

impl Sender {
    pub fn open(window: &Window, take_focus: bool, turn: Turn, deadline: &Deadline) -> Result<Self> {
        let (own, found) = (Hwnd::of(window), (Hwnd::foreground(), pointer()));
        let this = Self {
            window: own,
            needs_focus: !window.is_shell(),
            found,
            aim: None,
            releases: Vec::new(),
            sent: false,
            _turn: turn,
        };
        let is_ready = || {
            let ready = this.has_keyboard();
            if take_focus && !ready {
                activate(own);
            }
            Ok(ready)
        };
        if !deadline.at_most(if take_focus { deadline.left() } else { Duration::ZERO }).until(POLL, is_ready)? {
            return Err(refusal("not_focused", "The window does not have the focus."));
        }
        if !deadline
            .at_most(50 * POLL)
            .until(POLL, || Ok(!is_down(&[VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN])))?
        {
            return Err(refusal("modifier_held", "The person is holding a modifier key, which would change ours."));
        }
        catch_up(own).map(|()| this)
    }

    fn has_keyboard(&self) -> bool {
        !self.needs_focus || Hwnd::foreground() == Some(self.window)
    }

    /// The move that puts the pointer back where we left it, since the person may have moved it.
    fn aimed(&self) -> Result<Event> {
        let (point, place) = self.aim.ok_or_else(|| Error::internal("The pointer has no place."))?;
        // SAFETY: it takes numbers.
        let top = Hwnd::new(unsafe { WindowFromPoint(POINT { x: point.x, y: point.y }) })
            .and_then(|hit| hit.ancestor(GA_ROOT));
        let is_ours = |top: Hwnd| top == self.window || (pid_of(top) == pid_of(self.window) && !top.has(WS_DLGFRAME));
        match top {
            _ if place != self.window.frame() => Err(refusal("moving", "The window moved from under the pointer.")),
            Some(top) if is_ours(top) => Ok(Event::Move(point)),
            _ => Err(refusal("covered", "Another window lies over that point.")),
        }
    }

    fn keyed(&self, events: impl Iterator<Item = Event>) -> Result<Vec<Event>> {
        self.has_keyboard()
            .then(|| events.collect())
            .ok_or_else(|| refusal("not_focused", "Another window has the keyboard."))
    }

    fn play(&mut self, events: Vec<Event>) -> Result<()> {
        for event in &events {
            self.releases.retain(|release| release != event);
            match *event {
                Event::Key(key, true) => self.releases.push(Event::Key(key, false)),
                Event::Button(button, true) => self.releases.push(Event::Button(button, false)),
                _ => {}
            }
            self.sent |= !matches!(event, Event::Move(_)) || !self.releases.is_empty();
        }
        inject(&events)
    }
}

impl Hand for Sender {
    fn send(&mut self, stroke: Stroke, deadline: &Deadline) -> Result<()> {
        let events = match stroke {
            Stroke::Move(point) => {
                let place = self.window.frame();
                self.aim = Some((point.on_screen(place), place));
                vec![Event::Move(point.on_screen(place))]
            }
            Stroke::Press(button) => vec![self.aimed()?, Event::Button(button, true)],
            Stroke::Release(button) => vec![Event::Button(button, false)],
            Stroke::Wheel { dx, dy } => {
                let turns = |axis, notches: i32| {
                    std::iter::repeat_n(Event::Wheel(axis, notches.signum()), notches.unsigned_abs() as usize)
                };
                [self.aimed()?]
                    .into_iter()
                    .chain(turns(MOUSEEVENTF_WHEEL, -dy))
                    .chain(turns(MOUSEEVENTF_HWHEEL, dx))
                    .collect()
            }
            Stroke::KeyDown(key) => {
                self.keyed(virtuals(key, self.window)?.into_iter().map(|key| Event::Key(key, true)))?
            }
            Stroke::KeyUp(key) => {
                virtuals(key, self.window)?.into_iter().rev().map(|key| Event::Key(key, false)).collect()
            }
            Stroke::Text(text) => {
                return text.chars().try_for_each(|character| {
                    deadline.check()?;
                    let key = Key::typing(character);
                    if !matches!(key, Key::Char(_)) {
                        return self
                            .send(Stroke::KeyDown(key), deadline)
                            .and_then(|()| self.send(Stroke::KeyUp(key), deadline));
                    }
                    let taps = self.keyed(
                        character
                            .encode_utf16(&mut [0; 2])
                            .iter()
                            .flat_map(|unit| [true, false].map(|down| Event::Unit(*unit, down))),
                    )?;
                    self.play(taps)
                });
            }
        };
        self.play(events)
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
        !self.window.exists() || !self.has_keyboard()
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.releases.reverse();
        // Keys that are still on their way would follow the focus.
        let _ = (inject(&self.releases), catch_up(self.window));
        // If the person has moved on meanwhile, they stay where they are.
        let (front, point) = self.found;
        if self.aim.is_some_and(|(at, _)| at == pointer()) {
            let _ = inject(&[Event::Move(point)]);
        }
        let still_ours =
            !self.window.exists() || Hwnd::foreground().is_none_or(|now| pid_of(now) == pid_of(self.window));
        if let Some(front) = front.filter(|front| self.needs_focus && still_ours && *front != self.window) {
            activate(front);
        }
    }
}

/// When a button, or a key that switches windows, was last seen down.
#[derive(Default)]
pub struct Keyboard(Cell<Option<Instant>>);

impl Front for Keyboard {
    type Place = Hwnd;

    fn now(&self) -> Option<(Hwnd, u32)> {
        if is_down(&[VK_LBUTTON, VK_RBUTTON, VK_MENU, VK_LWIN, VK_RWIN]) {
            self.0.set(Some(Instant::now()));
        }
        Hwnd::foreground().map(|front| (front, pid_of(front)))
    }

    fn is_deliberate(&self) -> bool {
        self.0.get().is_some_and(|seen| seen.elapsed() < Duration::from_millis(700))
    }

    fn give_back(&self, to: &Hwnd) -> bool {
        let is_there = to.is_shown() && !to.has(WS_MINIMIZE);
        is_there.then(|| activate(*to)).is_some()
    }
}

//! Input. A compositor sends it to whatever is under the pointer or has the keyboard, so that is checked before each
//! press, and nothing is sent where it cannot be told.

use super::{Compositor, PATIENCE, Wayland, consent, portal, remote, seat, unsupported};
use crate::server::Server;
use crate::toolkits;
use crate::x11::{Ward, symbol};
use deskhand_model::*;
use std::sync::Arc;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(10);
/// How long an app may take to notice that a seat has gained a device, and to ask for its events.
const NOTICING: Duration = Duration::from_millis(100);

/// A pointer and a keyboard. Keys are X keysyms, and buttons the kernel's codes.
pub trait Devices: Send {
    fn point(&mut self, to: Point<OnScreen>, deadline: &Deadline) -> Result<()>;
    fn button(&mut self, code: u32, down: bool) -> Result<()>;
    fn notch(&mut self, sideways: bool, step: i32) -> Result<()>;
    /// Readies the keyboard for as many of these as it can take at once, and tells how many.
    fn provide(&mut self, symbols: &[u32], deadline: &Deadline) -> Result<usize>;
    fn key(&mut self, symbol: u32, down: bool) -> Result<()>;
    fn position(&self, deadline: &Deadline) -> Option<Point<OnScreen>>;
}

struct WaylandHand {
    desk: Arc<Wayland>,
    devices: Box<dyn Devices>,
    window: Window,
    /// On our own seat.
    second: bool,
    /// The person's window and pointer, as we found them.
    found: (Option<Window>, Option<Point<OnScreen>>),
    /// Where the pointer is, and where the window was when it went there.
    aim: Option<(Point<OnScreen>, Rect<OnScreen>)>,
    keys: Vec<u32>,
    button: Option<u32>,
    sent: bool,
    _turn: Turn,
}

pub fn unplaced() -> Error {
    unsupported(
        "This desktop does not tell where the window is, so a click could reach another.",
        "Name an element, or use keys. `deskhand status` has the remedy.",
    )
}

fn symbols(text: &str) -> Vec<u32> {
    text.chars().map(Key::typing).map(symbol).collect()
}

fn refusal(kind: &str, why: &str) -> Error {
    Code::NotActionable.error(why, "Look with `deskhand window list`, and try again.").kind(kind)
}

fn needs_foreground(kind: &str, why: &str) -> Error {
    Code::ForegroundRequired.error(why, "Pass --foreground.").kind(kind)
}

impl WaylandHand {
    fn now(&self, deadline: &Deadline) -> Result<Window> {
        self.desk
            .bare_windows(deadline)?
            .into_iter()
            .find(|window| window.id == self.window.id)
            .ok_or_else(Window::closed)
    }

    fn has_keyboard(&self, deadline: &Deadline) -> Result<bool> {
        match &self.desk.compositor {
            Compositor::Sway(sway) if self.second => Ok(sway.second_focus(deadline)? == Some(self.window.id)),
            _ => Ok(self.now(deadline)?.focused),
        }
    }

    fn require_keyboard(&self, deadline: &Deadline) -> Result<()> {
        self.has_keyboard(deadline)?
            .then_some(())
            .ok_or_else(|| refusal("not_focused", "The window does not have the keyboard."))
    }

    fn is_open_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<bool> {
        Ok(self.desk.manager()?.window_at(point, deadline)? == Some(self.window.id))
    }

    fn covered(&self) -> Error {
        let why = "Another window lies over that point.";
        if self.second { needs_foreground("covered", why) } else { refusal("covered", why) }
    }

    fn point(&mut self, point: Point<InWindow>, deadline: &Deadline) -> Result<()> {
        let place = Some(self.now(deadline)?).filter(|window| window.placed).ok_or_else(unplaced)?.bounds;
        let to = point.on_screen(place);
        // A window that has just been raised may still be sliding in.
        let patience = deadline.at_most(if self.second { Duration::ZERO } else { 100 * POLL });
        if self.button.is_none() && !patience.until(POLL, || self.is_open_at(to, deadline))? {
            return Err(self.covered());
        }
        self.devices.point(to, deadline)?;
        self.aim = Some((to, place));
        Ok(())
    }

    /// The person may have moved their pointer, or the window.
    fn check_aim(&mut self, deadline: &Deadline) -> Result<()> {
        let (point, place) = self.aim.ok_or_else(unplaced)?;
        if self.now(deadline)?.bounds != place {
            return Err(refusal("moving", "The window moved from under the pointer."));
        }
        if !self.is_open_at(point, deadline)? {
            return Err(self.covered());
        }
        if self.second { Ok(()) } else { self.devices.point(point, deadline) }
    }

    /// Our seat's keyboard follows its pointer into a window, unless the person's config says otherwise.
    fn enter(&mut self, deadline: &Deadline) -> Result<()> {
        let Rect { width, height, .. } = self.window.bounds;
        let corners = [(1, height - 2), (width - 2, height - 2), (1, 1), (width - 2, 1)].map(|(x, y)| Point::new(x, y));
        for corner in corners {
            if self.has_keyboard(deadline)? {
                break;
            }
            let _ = self.point(corner, deadline);
        }
        Ok(())
    }

    fn take_focus(&mut self, deadline: &Deadline) -> Result<()> {
        if !self.has_keyboard(deadline)? {
            self.desk.arrange(&self.window, Arrange::Focus, deadline)?;
            deadline.until(POLL, || self.has_keyboard(deadline))?;
        }
        Ok(())
    }

    fn press_key(&mut self, key: Key, deadline: &Deadline) -> Result<()> {
        let is_bound = match &self.desk.compositor {
            Compositor::Sway(sway) if self.second => {
                key == Key::Super || (key == Key::Alt && sway.binds_alt(deadline)?)
            }
            _ => false,
        };
        if is_bound {
            return Err(needs_foreground("shortcut", "That key begins the compositor's own shortcuts."));
        }
        self.devices.provide(&[symbol(key)], deadline)?;
        self.await_keyboard(deadline)?;
        self.keys.push(symbol(key));
        self.sent |= !key.is_modifier();
        self.devices.key(symbol(key), true)
    }

    fn await_keyboard(&self, deadline: &Deadline) -> Result<()> {
        match self.require_keyboard(deadline) {
            Err(error) if self.second && error.is_kind("not_focused") => {
                Err(needs_foreground("not_focused", "The second seat's keyboard cannot reach the window."))
            }
            result => result,
        }
    }

    fn type_text(&mut self, text: &str, deadline: &Deadline) -> Result<()> {
        /// Characters between two checks of where they go. An app whose socket fills up is disconnected.
        const BURST: usize = 16;
        let symbols = symbols(text);
        let mut rest = &symbols[..];
        while !rest.is_empty() {
            let (ready, later) = rest.split_at(self.devices.provide(rest, deadline)?);
            for burst in ready.chunks(BURST) {
                deadline.check()?;
                self.await_keyboard(deadline)?;
                self.sent = true;
                burst
                    .iter()
                    .flat_map(|symbol| [(*symbol, true), (*symbol, false)])
                    .try_for_each(|(symbol, down)| self.devices.key(symbol, down))?;
                self.catch_up(deadline)?;
            }
            rest = later;
        }
        Ok(())
    }

    fn catch_up(&self, deadline: &Deadline) -> Result<()> {
        match self.desk.accessibility.known_frame(&self.window).map(|frame| frame.catch_up(deadline)) {
            Some(Err(error)) if !error.is_kind("gone") => Err(error),
            Some(_) => Ok(()),
            None => deadline.sleep(POLL),
        }
    }
}

impl Hand for WaylandHand {
    fn send(&mut self, stroke: Stroke, deadline: &Deadline) -> Result<()> {
        let code = |button| [0x110, 0x112, 0x111][button as usize];
        match stroke {
            Stroke::Move(point) => self.point(point, deadline),
            Stroke::Press(button) => {
                self.check_aim(deadline)?;
                (self.button, self.sent) = (Some(code(button)), true);
                self.devices.button(code(button), true)
            }
            Stroke::Release(_) => self.button.take().map_or(Ok(()), |code| self.devices.button(code, false)),
            Stroke::Wheel { dx, dy } => {
                self.check_aim(deadline)?;
                self.sent = true;
                [(false, dy), (true, dx)].into_iter().try_for_each(|(sideways, notches)| {
                    (0..notches.abs()).try_for_each(|_| self.devices.notch(sideways, notches.signum()))
                })
            }
            Stroke::KeyDown(key) => self.press_key(key, deadline),
            Stroke::KeyUp(key) => {
                self.sent = true;
                self.keys.retain(|held| *held != symbol(key));
                self.devices.key(symbol(key), false)
            }
            Stroke::Text(text) => self.type_text(text, deadline),
        }
    }

    fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        // mutter handles input on a thread of its own.
        deadline.sleep(POLL)?;
        self.catch_up(deadline)
    }

    fn check_text(&mut self, text: &str, deadline: &Deadline) -> Result<()> {
        self.devices.provide(&symbols(text), deadline).map(drop)
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        let was_theirs = self.found.0.as_ref().is_some_and(|found| found.id == self.window.id);
        self.now(&Deadline::after(PATIENCE)).map_or(true, |now| now.focused != (was_theirs || !self.second))
    }
}

impl Drop for WaylandHand {
    fn drop(&mut self) {
        let deadline = &Deadline::after(PATIENCE);
        let _ = self.button.map(|code| self.devices.button(code, false));
        for symbol in std::mem::take(&mut self.keys).into_iter().rev() {
            let _ = self.devices.key(symbol, false);
        }
        if self.second {
            return;
        }
        // Keys that are still on their way would follow the focus. If the person has moved on, they stay there.
        let _ = self.flush(deadline);
        if let (Some(found), Some((at, _))) = (self.found.1, self.aim)
            && self.devices.position(deadline) == Some(at)
        {
            let _ = self.devices.point(found, deadline);
        }
        let windows = self.desk.bare_windows(deadline).unwrap_or_default();
        let still_ours = windows.iter().find(|window| window.focused).is_none_or(|now| now.same_app(&self.window));
        if let Some(found) = self.found.0.as_ref().filter(|found| still_ours && !found.same_app(&self.window)) {
            let _ = self.desk.arrange(found, Arrange::Focus, deadline);
        }
    }
}

impl Wayland {
    pub(super) fn check_devices(&self) -> Result<String> {
        match self.compositor {
            _ if self.offers(seat::KEYBOARDS) => Ok("a virtual pointer and keyboard".into()),
            Compositor::Gnome => consent::given().map(|_| "remote desktop".into()),
            _ => portal::check(portal::REMOTE_DESKTOP),
        }
    }

    /// Also tells whether they are new.
    fn devices(&self, second: bool, deadline: &Deadline) -> Result<(Box<dyn Devices>, bool)> {
        match &self.compositor {
            _ if self.offers(seat::KEYBOARDS) => {}
            Compositor::Gnome => return Ok((Box::new(remote::Remote::open(&self.socket, deadline)?), true)),
            _ => return Ok((Box::new(portal::Keyboard::granted(&self.socket, deadline)?), true)),
        }
        let known = self.seats.lock().get(&second).cloned();
        let is_new = known.is_none();
        let seat = known
            .map_or_else(|| seat::Seat::open(&self.socket, second, deadline).map(|seat| Arc::new(seat.into())), Ok)?;
        self.seats.lock().insert(second, seat.clone());
        Ok((Box::new(seat), is_new))
    }

    /// One of Xwayland's windows as its X server has it.
    fn legacy_window(&self, window: &Window, deadline: &Deadline) -> Option<Window> {
        let id = WindowId((*self.legacy.lock().get(&window.id)?)?.into());
        self.xwayland().ok()?.windows(deadline).ok()?.into_iter().find(|own| own.id == id)
    }
}

impl Input for Wayland {
    fn routes(&self, window: &Window, gesture: Gesture, deadline: &Deadline) -> Result<Vec<Route>> {
        // Of the routes of X11, only events that are sent straight to a window pass the compositor by.
        if self.legacy.lock().contains_key(&window.id) {
            let routes = self
                .legacy_window(window, deadline)
                .map(|own| self.xwayland()?.routes(&own, gesture, deadline))
                .transpose()?;
            let ignored = || {
                needs_foreground("toolkit", "Under Xwayland this app takes that only from the person's own devices.")
            };
            return routes
                .filter(|routes| routes.contains(&Route::Events))
                .map(|_| vec![Route::Events])
                .ok_or_else(ignored);
        }
        let Compositor::Sway(sway) = &self.compositor else {
            return Err(needs_foreground(
                "compositor",
                "This compositor has one pointer and one keyboard, which are the person's.",
            ));
        };
        if !sway.has_seat_for(window.app.pid, deadline)? {
            let hint = "Pass --foreground, or start it again with `deskhand app relaunch`.";
            return Err(Code::ForegroundRequired
                .error("The app started before there was a second seat, and would ignore it.", hint)
                .kind("no_seat"));
        }
        let windows = self.bare_windows(deadline)?;
        let is_beside = windows.iter().any(|other| {
            other.focused && other.same_app(window) && other.id != window.id && Some(other.id) != window.parent
        });
        match toolkits::of_process(window.app.pid).input.takes_second_seat {
            _ if !window.on_screen => {
                Err(needs_foreground("not_on_screen", "The window is out of view, where no pointer reaches it."))
            }
            _ if is_beside => Err(needs_foreground(
                "same_process",
                "The person is in another window of this app, and would lose their keys.",
            )),
            true => Ok(vec![Route::Pointer]),
            false => Err(needs_foreground("toolkit", "This app may ignore a second seat.")),
        }
    }

    fn hand(&self, window: &Window, grip: Grip, _: bool, deadline: &Deadline) -> Result<Box<dyn Hand>> {
        if grip == Grip::Background(Route::Events) {
            let own = self.legacy_window(window, deadline).ok_or_else(Window::closed)?;
            return self.xwayland()?.hand(&own, grip, false, deadline);
        }
        let second = matches!(grip, Grip::Background(_));
        if second && !matches!(self.compositor, Compositor::Sway(_)) {
            return Err(needs_foreground("compositor", "This compositor has no second seat."));
        }
        *self.attended.lock() = window.app.pid;
        let (turn, theirs) = (
            self.turns.take(second.into(), deadline)?,
            self.bare_windows(deadline)?.into_iter().find(|own| own.focused),
        );
        let (devices, are_new) = self.devices(second, deadline)?;
        let found = (theirs, devices.position(deadline));
        let mut hand = WaylandHand {
            desk: self.shared()?,
            devices,
            window: window.clone(),
            second,
            found,
            aim: None,
            keys: Vec::new(),
            button: None,
            sent: false,
            _turn: turn,
        };
        if are_new {
            deadline.sleep(NOTICING)?;
            hand.catch_up(deadline)?;
        }
        match grip {
            Grip::Background(_) => hand.enter(deadline)?,
            Grip::Foreground { take_focus } => if take_focus { hand.take_focus(deadline) } else { Ok(()) }
                .and_then(|()| hand.require_keyboard(&Deadline::after(PATIENCE)))?,
        }
        hand.flush(deadline)?;
        Ok(Box::new(hand))
    }

    fn guard(&self, window: &Window, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.watch(Ward::Window(Box::new(window.clone())))
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.watch(Ward::Process(pid))
    }
}

//! Input. A compositor sends it to whatever is under the pointer or has the keyboard, so that is checked before each
//! press, and nothing is sent if the target is unknown.

use super::client::COMPOSITOR_TIMEOUT;
use super::devices::{Devices, unknown_position};
use super::{Compositor, Wayland, virtual_devices};
use crate::display::guard_target::GuardTarget;
use crate::display::keysym::symbol;
use crate::display::server::Server;
use crate::toolkits;
use deskhand_model::*;
use std::sync::Arc;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(10);
/// How long an app may take to notice that a seat has gained a device, and to ask for its events.
const HOTPLUG_DELAY: Duration = Duration::from_millis(100);

struct WaylandInputSession {
    wayland: Arc<Wayland>,
    devices: Box<dyn Devices>,
    window: Window,
    /// Whether the session uses our own seat rather than the person's.
    second_seat: bool,
    /// The person's window and pointer, as we found them.
    original: (Option<Window>, Option<Point<OnScreen>>),
    /// Where the pointer is, and where the window was when it went there.
    aim: Option<(Point<OnScreen>, Rect<OnScreen>)>,
    keys: Vec<u32>,
    button: Option<u32>,
    /// Whether a button was pressed since the pointer last moved. Another press is then meant as a double click.
    clicked: bool,
    sent: bool,
    _lock: KeyedGuard,
}

fn symbols(text: &str) -> Vec<u32> {
    text.chars().map(Key::typing).map(symbol).collect()
}

fn refusal(kind: ErrorKind, why: &str) -> Error {
    Code::NotActionable.error(why, "Look with `deskhand window list`, and try again.").kind(kind)
}

fn needs_foreground(kind: ErrorKind, why: &str) -> Error {
    Code::ForegroundRequired.error(why, "Pass --foreground.").kind(kind)
}

impl WaylandInputSession {
    fn now(&self, deadline: &Deadline) -> Result<Window> {
        self.wayland
            .compositor_windows(deadline)?
            .into_iter()
            .find(|window| window.id == self.window.id)
            .ok_or_else(Window::closed)
    }

    fn has_keyboard(&self, deadline: &Deadline) -> Result<bool> {
        match &self.wayland.compositor {
            Compositor::Sway(sway) if self.second_seat => Ok(sway.second_focus(deadline)? == Some(self.window.id)),
            _ => Ok(self.now(deadline)?.focused),
        }
    }

    fn require_keyboard(&self, deadline: &Deadline) -> Result<()> {
        self.has_keyboard(deadline)?
            .then_some(())
            .ok_or_else(|| refusal(ErrorKind::NotFocused, "The window does not have the keyboard."))
    }

    fn is_exposed_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<bool> {
        Ok(self.wayland.manager()?.window_at(point, deadline)? == Some(self.window.id))
    }

    fn covered(&self) -> Error {
        let why = "Another window covers that point.";
        if self.second_seat { needs_foreground(ErrorKind::Covered, why) } else { refusal(ErrorKind::Covered, why) }
    }

    fn point(&mut self, point: Point<InWindow>, deadline: &Deadline) -> Result<()> {
        let aim = || -> Result<_> {
            let place = Some(self.now(deadline)?).filter(|window| window.placed).ok_or_else(unknown_position)?.bounds;
            let to = point.on_screen(place);
            Ok((self.button.is_some() || self.is_exposed_at(to, deadline)?).then_some((to, place)))
        };
        // A window that has just opened or been raised may still be on its way to its place.
        let timeout = deadline.at_most(if self.second_seat { Duration::ZERO } else { 100 * POLL });
        let (to, place) = timeout.poll(POLL, aim)?.ok_or_else(|| self.covered())?;
        self.devices.point(to, deadline)?;
        (self.aim, self.clicked) = (Some((to, place)), false);
        Ok(())
    }

    /// The person may have moved their pointer, or the window.
    fn check_aim(&mut self, deadline: &Deadline) -> Result<()> {
        let (point, place) = self.aim.ok_or_else(unknown_position)?;
        if self.now(deadline)?.bounds != place {
            return Err(refusal(ErrorKind::Moving, "The window moved from under the pointer."));
        }
        if !self.is_exposed_at(point, deadline)? {
            return Err(self.covered());
        }
        if self.second_seat { Ok(()) } else { self.devices.point(point, deadline) }
    }

    fn press_button(&mut self, code: u32, deadline: &Deadline) -> Result<()> {
        let (point, _) = self.aim.ok_or_else(unknown_position)?;
        if !self.clicked {
            self.wayland.last_press.wait_out(point, deadline)?;
        }
        self.await_modifiers(deadline)?;
        self.check_aim(deadline)?;
        (self.button, self.clicked, self.sent) = (Some(code), true, true);
        self.wayland.last_press.record(point, deadline);
        self.devices.button(code, true)
    }

    /// While a text field has the focus, GNOME (seen in 48) passes every key through IBus before the app gets it. The
    /// pointer goes straight to the app, so a click would overtake the modifiers that were pressed for it.
    fn await_modifiers(&mut self, deadline: &Deadline) -> Result<()> {
        if self.keys.is_empty() || !matches!(self.wayland.compositor, Compositor::Gnome(_)) {
            return Ok(());
        }
        // The shell must have handed the keys over first.
        self.flush(deadline)?;
        self.now(deadline)?;
        if let Some(mut ibus) = self.wayland.ibus(deadline) {
            ibus.await_keys(deadline);
        }
        deadline.check()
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
        self.wayland.note_focus_request(self.window.id);
        if !self.has_keyboard(deadline)? {
            self.wayland.arrange(&self.window, Arrange::Focus, deadline)?;
            deadline.until(POLL, || self.has_keyboard(deadline))?;
        }
        Ok(())
    }

    fn press_key(&mut self, key: Key, deadline: &Deadline) -> Result<()> {
        let is_bound = match &self.wayland.compositor {
            Compositor::Sway(sway) if self.second_seat => {
                key == Key::Super || (key == Key::Alt && sway.binds_alt(deadline)?)
            }
            _ => false,
        };
        if is_bound {
            return Err(needs_foreground(ErrorKind::Shortcut, "That key begins the compositor's own shortcuts."));
        }
        self.devices.prepare_symbols(&[symbol(key)], deadline)?;
        self.await_keyboard(deadline)?;
        self.keys.push(symbol(key));
        self.sent |= !key.is_modifier();
        self.devices.key(symbol(key), true)
    }

    fn await_keyboard(&self, deadline: &Deadline) -> Result<()> {
        match self.require_keyboard(deadline) {
            Err(error) if self.second_seat && error.is_kind(ErrorKind::NotFocused) => {
                Err(needs_foreground(ErrorKind::NotFocused, "The second seat's keyboard cannot reach the window."))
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
            let (ready, later) = rest.split_at(self.devices.prepare_symbols(rest, deadline)?);
            for burst in ready.chunks(BURST) {
                deadline.check()?;
                self.await_keyboard(deadline)?;
                self.sent = true;
                burst
                    .iter()
                    .flat_map(|symbol| [(*symbol, true), (*symbol, false)])
                    .try_for_each(|(symbol, down)| self.devices.key(symbol, down))?;
                self.await_app(deadline)?;
            }
            rest = later;
        }
        Ok(())
    }

    fn await_app(&self, deadline: &Deadline) -> Result<()> {
        match self.wayland.accessibility.known_frame(&self.window).map(|frame| frame.await_app(deadline)) {
            Some(Err(error)) if !error.is_kind(ErrorKind::Gone) => Err(error),
            Some(_) => Ok(()),
            None => deadline.sleep(POLL),
        }
    }
}

impl InputSession for WaylandInputSession {
    fn send(&mut self, event: InputEvent, deadline: &Deadline) -> Result<()> {
        let code = |button| [0x110, 0x112, 0x111][button as usize];
        match event {
            InputEvent::Move(point) => self.point(point, deadline),
            InputEvent::Press(button) => self.press_button(code(button), deadline),
            InputEvent::Release(_) => self.button.take().map_or(Ok(()), |code| self.devices.button(code, false)),
            InputEvent::Wheel { dx, dy } => {
                self.await_modifiers(deadline)?;
                self.check_aim(deadline)?;
                self.sent = true;
                [(false, dy), (true, dx)].into_iter().try_for_each(|(sideways, notches)| {
                    (0..notches.abs()).try_for_each(|_| self.devices.scroll_step(sideways, notches.signum()))
                })
            }
            InputEvent::KeyDown(key) => self.press_key(key, deadline),
            InputEvent::KeyUp(key) => {
                self.sent = true;
                self.keys.retain(|held| *held != symbol(key));
                self.devices.key(symbol(key), false)
            }
            InputEvent::Text(text) => self.type_text(text, deadline),
        }
    }

    fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        // mutter handles input on a thread of its own.
        deadline.sleep(POLL)?;
        self.await_app(deadline)
    }

    fn check_text(&mut self, text: &str, deadline: &Deadline) -> Result<()> {
        self.devices.prepare_symbols(&symbols(text), deadline).map(drop)
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        let was_theirs = self.original.0.as_ref().is_some_and(|original| original.id == self.window.id);
        self.now(&Deadline::after(COMPOSITOR_TIMEOUT))
            .map_or(true, |now| now.focused != (was_theirs || !self.second_seat))
    }
}

impl Drop for WaylandInputSession {
    fn drop(&mut self) {
        let deadline = &Deadline::after(COMPOSITOR_TIMEOUT);
        let _ = self.button.map(|code| self.devices.button(code, false));
        for symbol in std::mem::take(&mut self.keys).into_iter().rev() {
            let _ = self.devices.key(symbol, false);
        }
        if self.second_seat {
            return;
        }
        // Keys that are still on their way would follow the focus. If the person has moved on, they stay there.
        let _ = self.flush(deadline);
        if let (Some(original), Some((at, _))) = (self.original.1, self.aim)
            && self.wayland.pointer(deadline) == Some(at)
        {
            let _ = self.devices.point(original, deadline);
        }
        let windows = self.wayland.compositor_windows(deadline).unwrap_or_default();
        let focused = windows.iter().find(|window| window.focused);
        // A dialog that has opened meanwhile may block the app's other windows, so it keeps the focus from those.
        let is_due = |original: &&Window| match original.same_app(&self.window) {
            true => original.id != self.window.id && focused.is_none_or(|now| now.id == self.window.id),
            false => focused.is_none_or(|now| now.same_app(&self.window)),
        };
        if let Some(original) = self.original.0.as_ref().filter(is_due) {
            let _ = self.wayland.arrange(original, Arrange::Focus, deadline);
        }
    }
}

impl Wayland {
    pub(super) fn check_devices(&self) -> Result<String> {
        if !self.offers(virtual_devices::KEYBOARDS) {
            return self.check_remote_desktop();
        }
        Ok(virtual_devices::describe(self.has_positions()).into())
    }

    /// Also returns whether the devices were just created.
    fn devices(&self, second_seat: bool, deadline: &Deadline) -> Result<(Box<dyn Devices>, bool)> {
        if !self.offers(virtual_devices::KEYBOARDS) {
            let (devices, are_new) = self.remote_devices(deadline)?;
            return Ok((Box::new(devices), are_new));
        }
        let known = self.seats.lock().get(&second_seat).cloned();
        let is_new = known.is_none();
        let seat = known.map_or_else(
            || virtual_devices::Seat::open(&self.socket, second_seat, deadline).map(|seat| Arc::new(seat.into())),
            Ok,
        )?;
        self.seats.lock().insert(second_seat, seat.clone());
        Ok((Box::new(seat), is_new))
    }

    /// An Xwayland window as its X server describes it.
    fn xwayland_window(&self, window: &Window, deadline: &Deadline) -> Option<Window> {
        let id = WindowId((*self.xwayland_ids.lock().get(&window.id)?)?.into());
        self.xwayland().ok()?.windows(deadline).ok()?.into_iter().find(|own| own.id == id)
    }
}

impl Input for Wayland {
    fn routes(&self, window: &Window, gesture: Gesture, deadline: &Deadline) -> Result<Vec<Route>> {
        // Of the X11 routes, only events that are sent straight to a window bypass the compositor.
        if self.xwayland_ids.lock().contains_key(&window.id) {
            let routes = self
                .xwayland_window(window, deadline)
                .map(|own| self.xwayland()?.routes(&own, gesture, deadline))
                .transpose()?;
            let ignored = || {
                needs_foreground(
                    ErrorKind::Toolkit,
                    "Under Xwayland, this app accepts that input only from the person's own devices.",
                )
            };
            return routes
                .filter(|routes| routes.contains(&Route::Events))
                .map(|_| vec![Route::Events])
                .ok_or_else(ignored);
        }
        let Compositor::Sway(sway) = &self.compositor else {
            return Err(needs_foreground(
                ErrorKind::Compositor,
                "This compositor has one pointer and one keyboard, which are the person's.",
            ));
        };
        if !sway.has_seat_for(window.app.pid, deadline)? {
            let hint = "Pass --foreground, or start it again with `deskhand app relaunch`.";
            return Err(Code::ForegroundRequired
                .error("The app started before there was a second seat, and would ignore it.", hint)
                .kind(ErrorKind::NoSeat));
        }
        let windows = self.compositor_windows(deadline)?;
        let is_beside = windows.iter().any(|other| {
            other.focused && other.same_app(window) && other.id != window.id && Some(other.id) != window.parent
        });
        match toolkits::of_process(window.app.pid).input.takes_second_seat {
            _ if !window.on_screen => Err(needs_foreground(
                ErrorKind::NotOnScreen,
                "The window is out of view, where the pointer cannot reach it.",
            )),
            _ if is_beside => Err(needs_foreground(
                ErrorKind::SameProcess,
                "The person is in another window of this app, and would lose their keys.",
            )),
            true => Ok(vec![Route::Pointer]),
            false => Err(needs_foreground(ErrorKind::Toolkit, "This app may ignore a second seat.")),
        }
    }

    /// Only the compositor can ping a Wayland app.
    fn await_input(&self, window: &Window, deadline: &Deadline) -> Result<bool> {
        self.xwayland_window(window, deadline).map_or(Ok(true), |own| self.xwayland()?.await_input(&own, deadline))
    }

    fn open_input(
        &self,
        window: &Window,
        mode: InputMode,
        _: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn InputSession>> {
        if mode == InputMode::Background(Route::Events) {
            let own = self.xwayland_window(window, deadline).ok_or_else(Window::closed)?;
            return self.xwayland()?.open_input(&own, mode, false, deadline);
        }
        let second_seat = matches!(mode, InputMode::Background(_));
        if second_seat && !matches!(self.compositor, Compositor::Sway(_)) {
            return Err(needs_foreground(ErrorKind::Compositor, "This compositor has no second seat."));
        }
        *self.last_target_pid.lock() = window.app.pid;
        let (lock, theirs) = (
            self.input_locks.take(second_seat.into(), deadline)?,
            self.compositor_windows(deadline)?.into_iter().find(|own| own.focused),
        );
        let (devices, are_new) = self.devices(second_seat, deadline)?;
        let original = (theirs, self.pointer(deadline));
        let mut session = WaylandInputSession {
            wayland: self.shared()?,
            devices,
            window: window.clone(),
            second_seat,
            original,
            aim: None,
            keys: Vec::new(),
            button: None,
            clicked: false,
            sent: false,
            _lock: lock,
        };
        if are_new {
            deadline.sleep(HOTPLUG_DELAY)?;
            session.await_app(deadline)?;
        }
        match mode {
            InputMode::Background(_) => session.enter(deadline)?,
            InputMode::Foreground { take_focus } => if take_focus { session.take_focus(deadline) } else { Ok(()) }
                .and_then(|()| session.require_keyboard(&Deadline::after(COMPOSITOR_TIMEOUT)))?,
        }
        session.flush(deadline)?;
        Ok(Box::new(session))
    }

    fn guard(&self, window: &Window, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.watch(GuardTarget::Window(Box::new(window.clone())))
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.watch(GuardTarget::Process(pid))
    }
}

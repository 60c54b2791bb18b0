//! Posts events: to one process in the background, or to the whole session in the foreground.

use super::Mac;
use super::focus::AppFocus;
use crate::activation::SimulatedActivation;
use crate::ax::{Ax, AxError, frame, performed};
use crate::events::{EventBuilder, QuartzEvent};
use crate::listing::Target;
use crate::posting::{self, Recipient};
use crate::system::{Grant, Posting, System};
use crate::{hit_test, keys, menu_bar, routes};
use deskhand_backend_util::Focus;
use deskhand_model::*;
use std::sync::Arc;
use std::time::Duration;

/// Events that come faster are merged or dropped.
pub const EVENT_INTERVAL: Duration = Duration::from_millis(3);
/// A shorter press is missed by controls that track the button.
const MIN_PRESS_TIME: Duration = Duration::from_millis(30);
const POLL_INTERVAL: Duration = Duration::from_millis(15);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Background,
    Foreground,
}

pub struct EventSession<S: System> {
    system: Arc<S>,
    focus: AppFocus<S>,
    /// Only for its clock.
    time: Deadline,
    window: Window,
    target: Target<S::Ax>,
    mode: Mode,
    recipient: Recipient,
    builder: EventBuilder,
    /// Modifiers are held back until the event that they modify, so that a chord can be refused with nothing sent.
    held_back: Vec<(QuartzEvent, u64)>,
    /// A key whose command was pressed in the menu bar in its place.
    replaced_key: Option<Key>,
    /// The window's bounds when the pointer last moved.
    bounds_at_move: Option<Rect<OnScreen>>,
    /// The app that was in front when this was opened.
    front: Option<u32>,
    /// Where the person's pointer was, and the lock on their devices.
    devices: Option<(Point<OnScreen>, KeyedGuard)>,
    activation: Option<SimulatedActivation<S>>,
    /// Chromium has had the click that it spends on becoming active.
    is_primed: bool,
    sent: bool,
}

/// Without the permission, events are silently dropped.
pub fn require_permission(system: &impl System) -> Result<()> {
    system.is_granted(Grant::PostEvents).then_some(()).ok_or_else(|| AxError::NOT_PERMITTED.into())
}

fn refusal(kind: ErrorKind, why: &str) -> Error {
    Code::NotActionable.error(why, "Look with `deskhand see`, and try again.").kind(kind)
}

impl<S: System> EventSession<S> {
    pub fn new(mac: &Mac<S>, window: &Window, target: Target<S::Ax>, mode: Mode, deadline: &Deadline) -> Result<Self> {
        require_permission(&*mac.system)?;
        Ok(Self {
            system: mac.system.clone(),
            focus: mac.focus.clone(),
            time: deadline.detached(Duration::ZERO),
            window: window.clone(),
            target,
            mode,
            recipient: Recipient::new(window, mac.is_chromium(window.app.pid)),
            builder: mac.event_builder(),
            held_back: Vec::new(),
            replaced_key: None,
            bounds_at_move: None,
            front: mac.system.frontmost(),
            devices: None,
            activation: None,
            is_primed: false,
            sent: false,
        })
    }

    pub fn simulate_activation(&mut self, deadline: &Deadline) -> Result<()> {
        const SETTLE_TIME: Duration = Duration::from_millis(50);
        if self.is_frontmost() || self.window.is_shell() {
            return Ok(());
        }
        // A sheet or a pop-up that has the focus keeps it.
        let focused = self.target.focused_window().filter(|_| self.target.takes_keys()).and_then(|own| own.window_id());
        let key_window = focused.unwrap_or(self.window.id.0 as u32);
        self.activation = SimulatedActivation::begin(&self.system, self.window.app.pid, key_window);
        if self.activation.is_some() {
            deadline.sleep(SETTLE_TIME)?;
            deadline.at_most(6 * SETTLE_TIME).until(POLL_INTERVAL, || Ok(self.target.takes_keys()))?;
        }
        Ok(())
    }

    pub fn take_devices(&mut self, lock: KeyedGuard, take_focus: bool, deadline: &Deadline) -> Result<()> {
        self.devices = Some((self.system.pointer(), lock));
        let is_ready = || (self.window.is_shell() && self.window.kind != Kind::App) || self.has_keyboard();
        if take_focus && !is_ready() {
            self.focus.activate(&self.target.ax)?;
        }
        if !(is_ready() || (take_focus && deadline.until(POLL_INTERVAL, || Ok(is_ready()))?)) {
            let hint = "Raise --focus-timeout, or leave out --no-auto-focus.";
            return Err(Code::NotActionable
                .error("The window does not have the focus.", hint)
                .kind(ErrorKind::NotFocused));
        }
        if self.system.held_flags() & keys::MODIFIERS != 0 {
            return Err(Code::NotActionable
                .error("The person is holding a modifier key.", "Try again.")
                .kind(ErrorKind::ModifierHeld));
        }
        Ok(())
    }

    fn is_frontmost(&self) -> bool {
        self.system.frontmost() == Some(self.window.app.pid)
    }

    fn has_keyboard(&self) -> bool {
        (self.mode == Mode::Background || self.is_frontmost())
            && (self.window.kind == Kind::App || self.target.takes_keys())
    }

    pub fn require_keyboard(&self) -> Result<()> {
        match self.mode {
            _ if self.has_keyboard() => Ok(()),
            Mode::Background if !self.sent => Err(routes::other_window()),
            _ => Err(refusal(ErrorKind::NotFocused, "Another window has the keyboard.")),
        }
    }

    fn bounds(&self) -> Result<Rect<OnScreen>> {
        if self.window.kind == Kind::App {
            return Ok(self.window.bounds);
        }
        let [position, size] = self.target.ax.read(["AXPosition", "AXSize"])?;
        frame(&position, &size).ok_or_else(Window::closed)
    }

    /// Fails if an event would now reach another window, or the wrong point in this one.
    fn check(&self, event: QuartzEvent, flags: u64) -> Result<()> {
        match event {
            QuartzEvent::Key { down: true, .. } if self.window.kind == Kind::App && flags & keys::COMMAND == 0 => {
                Err(Window::none_in_app())
            }
            QuartzEvent::Key { down: true, .. } | QuartzEvent::Modifier { down: true, .. } => self.require_keyboard(),
            QuartzEvent::Button { down: true, .. } if self.bounds_at_move != Some(self.bounds()?) => {
                Err(refusal(ErrorKind::Moving, "The window moved from under the pointer."))
            }
            QuartzEvent::Button { down: true, .. } | QuartzEvent::Wheel { .. }
                if self.mode == Mode::Foreground
                    && !hit_test::reaches(&*self.system, &self.window, &self.target, self.builder.at) =>
            {
                Err(refusal(ErrorKind::Covered, "Another window lies over that point."))
            }
            _ => Ok(()),
        }
    }

    /// An app drops a Command shortcut unless it believes that it is active. Returns whether the shortcut's command
    /// was pressed in the menu bar instead, and fails if neither way would work.
    fn run_by_menu(&self, character: char, flags: u64) -> Result<bool> {
        if flags & keys::COMMAND == 0 {
            return Ok(false);
        }
        let shortcut = keys::shortcut_of_event(character, flags);
        menu_bar::refuse_service(&self.target.ax, &shortcut)?;
        if self.mode == Mode::Foreground || self.is_frontmost() {
            return Ok(false);
        }
        let is_active = || self.target.ax.application().get("AXFrontmost").flag() == Some(true);
        match menu_bar::item_with_shortcut(&self.target.ax, &shortcut) {
            Some((_, false)) => Err(menu_bar::disabled_in_background()),
            // Keys are preferred, since a page may handle them before the menu does.
            Some((item, true)) if !is_active() => performed(item.perform("AXPress")).map(|_| true),
            None if self.activation.is_none() => Err(Code::ForegroundRequired
                .error("An inactive app ignores Command shortcuts.", "Pass --foreground.")
                .kind(ErrorKind::Shortcut)),
            _ => Ok(false),
        }
    }

    fn posting(&self, event: QuartzEvent, flags: u64) -> Posting {
        let (at, bounds) = (self.builder.at, self.bounds_at_move.unwrap_or(self.window.bounds));
        match self.mode {
            Mode::Foreground => posting::to_session(event, flags, at),
            Mode::Background => self.recipient.posting(event, flags, at, bounds),
        }
    }

    /// A key or button that has gone down must come up, so this has no deadline.
    fn pause(&self, time: Duration) {
        let _ = self.time.detached(2 * time).sleep(time);
    }

    fn post(&self, posting: &Posting) -> Result<()> {
        self.system.post(posting).then_some(()).ok_or_else(|| Error::internal("macOS could not create an event."))?;
        let is_press = matches!(posting.event, QuartzEvent::Button { down: true, .. });
        self.pause(if is_press { MIN_PRESS_TIME } else { EVENT_INTERVAL });
        Ok(())
    }

    /// Chromium spends the first click after an activation on that, so it gets one outside its window.
    fn prime(&self) -> Result<()> {
        for down in [true, false] {
            let click = self.posting(QuartzEvent::Button { button: Button::Left, down, count: 1 }, 0);
            self.post(&Posting { at: Point::new(-1, -1), in_window: Some(Point::new(-1, -1)), ..click })?;
        }
        self.pause(Duration::from_millis(100));
        Ok(())
    }

    fn post_held_back(&mut self) -> Result<()> {
        for (event, flags) in std::mem::take(&mut self.held_back) {
            self.post(&self.posting(event, flags))?;
            self.sent = true;
        }
        Ok(())
    }

    fn deliver(&mut self, input: InputEvent, event: QuartzEvent, flags: u64) -> Result<()> {
        match (input, event) {
            (_, QuartzEvent::Modifier { down: true, .. }) if self.mode == Mode::Background => {
                self.held_back.push((event, flags));
                return Ok(());
            }
            (InputEvent::KeyDown(key @ Key::Char(character)), _) if self.run_by_menu(character, flags)? => {
                (self.replaced_key, self.sent) = (Some(key), true);
                return Ok(());
            }
            (InputEvent::KeyUp(key), _) if self.replaced_key.take_if(|own| *own == key).is_some() => return Ok(()),
            (InputEvent::Press(_), _) if self.recipient.is_chromium && self.activation.is_some() && !self.is_primed => {
                self.is_primed = true;
                self.prime()?;
            }
            _ => {}
        }
        self.post_held_back()?;
        self.post(&self.posting(event, flags))?;
        self.sent |= !matches!(event, QuartzEvent::Move(None));
        Ok(())
    }
}

impl<S: System> InputSession for EventSession<S> {
    fn send(&mut self, input: InputEvent, deadline: &Deadline) -> Result<()> {
        if matches!(input, InputEvent::Move(_)) {
            self.bounds_at_move = Some(self.bounds()?);
        }
        let (before, bounds) = (self.builder.clone(), self.bounds_at_move.unwrap_or(self.window.bounds));
        for (event, flags) in self.builder.events(input, bounds, deadline.now())? {
            let in_time = if matches!(event, QuartzEvent::Key { down: true, .. }) { deadline.check() } else { Ok(()) };
            if let Err(error) =
                in_time.and_then(|()| self.check(event, flags)).and_then(|()| self.deliver(input, event, flags))
            {
                self.builder = before;
                return Err(error);
            }
        }
        Ok(())
    }

    /// An app answers accessibility calls on its event thread when that is idle, so a reply means that the events were
    /// handled.
    fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        self.post_held_back()?;
        deadline.sleep(POLL_INTERVAL)?;
        self.target.ax.get("AXRole");
        Ok(())
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        self.system.frontmost() != if self.mode == Mode::Foreground { Some(self.window.app.pid) } else { self.front }
            || self.bounds().is_err()
    }
}

impl<S: System> Drop for EventSession<S> {
    fn drop(&mut self) {
        self.held_back.clear();
        for input in self.builder.releases().into_iter().filter(|_| self.sent) {
            for (event, flags) in self.builder.events(input, self.window.bounds, self.time.now()).unwrap_or_default() {
                let _ = self.post(&self.posting(event, flags));
            }
        }
        // Keys that are still on their way would follow the focus.
        if self.sent {
            let _ = self.flush(&self.time.detached(Duration::from_secs(1)));
        }
        let Some((found, _)) = self.devices else { return };
        // If the person has since moved the pointer or the focus, leave it there.
        if self.bounds_at_move.is_some() && self.system.pointer() == self.builder.at {
            self.system.warp_pointer(found);
        }
        if let Some(front) = self.front.filter(|front| *front != self.window.app.pid && self.is_frontmost()) {
            self.focus.allow(front);
            self.focus.restore(&front);
        }
    }
}

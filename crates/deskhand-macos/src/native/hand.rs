//! Posts events: to one process in the background, or to the whole session in the foreground.

use super::element::Ui;
use super::{Mac, apps, layout, listing, private};
use crate::ax::{Ax, frame};
use crate::strokes::{Event, Strokes};
use crate::{keys, routes};
use deskhand_model::*;
use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::*;
use std::time::Duration;

/// Events that come faster are merged or dropped.
const BETWEEN: Duration = Duration::from_millis(3);
/// A shorter press is missed by controls that track the button.
const SHORTEST_PRESS: Duration = Duration::from_millis(30);
const POLL: Duration = Duration::from_millis(15);

struct Poster {
    window: Window,
    ax: Ui,
    strokes: Strokes,
    /// The window's place when the pointer last moved.
    aimed: Option<Rect<OnScreen>>,
    /// The app that was in front when this was opened.
    front: Option<u32>,
    /// In the foreground: where the pointer was.
    borrowed: Option<(CGPoint, Turn)>,
    sent: bool,
}

fn point(point: Point<impl Sized>) -> CGPoint {
    CGPoint::new(point.x.into(), point.y.into())
}

fn pointer() -> CGPoint {
    CGEvent::location(CGEvent::new(None).as_deref())
}

fn make(event: Event, flags: u64, at: CGPoint) -> Result<CFRetained<CGEvent>> {
    use CGEventType as Type;
    let mouse = |button, [left, right, other]: [Type; 3]| match button {
        Button::Left => CGEvent::new_mouse_event(None, left, at, CGMouseButton::Left),
        Button::Right => CGEvent::new_mouse_event(None, right, at, CGMouseButton::Right),
        Button::Middle => CGEvent::new_mouse_event(None, other, at, CGMouseButton::Center),
    };
    let made = match event {
        Event::Move(None) => mouse(Button::Left, [Type::MouseMoved; 3]),
        Event::Move(Some(button)) => {
            mouse(button, [Type::LeftMouseDragged, Type::RightMouseDragged, Type::OtherMouseDragged])
        }
        Event::Button { button, down: true, .. } => {
            mouse(button, [Type::LeftMouseDown, Type::RightMouseDown, Type::OtherMouseDown])
        }
        Event::Button { button, .. } => mouse(button, [Type::LeftMouseUp, Type::RightMouseUp, Type::OtherMouseUp]),
        Event::Wheel { up, left } => CGEvent::new_scroll_wheel_event2(None, CGScrollEventUnit::Line, 2, up, left, 0),
        Event::Key { code, down, .. } | Event::Modifier { code, down } => CGEvent::new_keyboard_event(None, code, down),
    };
    let made = made.ok_or_else(|| Error::internal("macOS did not make an event."))?;
    let own = Some(&*made);
    match event {
        Event::Button { count, .. } => CGEvent::set_integer_value_field(own, CGEventField::MouseEventClickState, count),
        Event::Wheel { .. } => CGEvent::set_location(own, at),
        Event::Modifier { .. } => CGEvent::set_type(own, Type::FlagsChanged),
        Event::Key { text: Some(character), .. } => {
            let mut units = [0; 2];
            let units = character.encode_utf16(&mut units);
            // SAFETY: the pointer is to as many units as are named.
            unsafe { CGEvent::keyboard_set_unicode_string(own, units.len() as _, units.as_ptr()) };
        }
        _ => {}
    }
    CGEvent::set_flags(own, CGEventFlags(flags));
    Ok(made)
}

/// Without the grant, events are dropped in silence.
fn require_grant() -> Result<()> {
    CGPreflightPostEventAccess().then_some(()).ok_or_else(|| crate::ax::Fault::NOT_PERMITTED.into())
}

/// A shortcut of the system's own, which goes to no window.
pub fn system_chord(turns: &Turns, keys: &[Key], deadline: &Deadline) -> Result<()> {
    require_grant()?;
    let (_turn, mut strokes) = (turns.take(0, deadline)?, Strokes::new(layout::current()));
    let all = keys.iter().copied().map(Stroke::KeyDown).chain(keys.iter().rev().copied().map(Stroke::KeyUp));
    let events = all.map(|stroke| strokes.events(stroke, Rect::default())).collect::<Result<Vec<_>>>()?.concat();
    for event in events.into_iter().map(|(event, flags)| make(event, flags, pointer())).collect::<Result<Vec<_>>>()? {
        CGEvent::post(CGEventTapLocation::HIDEventTap, Some(&event));
        std::thread::sleep(BETWEEN);
    }
    Ok(())
}

impl Poster {
    fn has_keyboard(&self) -> bool {
        (self.borrowed.is_none() || apps::frontmost() == Some(self.window.app.pid)) && routes::takes_keys(&self.ax)
    }

    fn place(&self) -> Result<Rect<OnScreen>> {
        let [position, size] = self.ax.read(["AXPosition", "AXSize"])?;
        frame(&position, &size).ok_or_else(Window::closed)
    }

    /// Fails if something that begins now would reach another window, or another place in this one.
    fn check(&self, event: Event) -> Result<()> {
        let refuse = |kind, why: &str| {
            Err(Code::NotActionable.error(why, "Look with `deskhand see`, and try again.").kind(kind))
        };
        // The Dock, the menu bar and their like have clear windows over the whole screen.
        let is_covered = || {
            let mut there = listing::on_screen().into_iter().filter(|entry| entry.bounds.contains(self.strokes.at));
            let top = there.find(|entry| entry.layer < 20 || entry.is_menu() || entry.pid == self.window.app.pid);
            top.is_none_or(|top| top.pid != self.window.app.pid)
        };
        match event {
            Event::Key { down: true, .. } | Event::Modifier { down: true, .. } if !self.has_keyboard() => {
                refuse("not_focused", "Another window has the keyboard.")
            }
            Event::Button { down: true, .. } if self.aimed != Some(self.place()?) => {
                refuse("moving", "The window moved from under the pointer.")
            }
            Event::Button { down: true, .. } | Event::Wheel { .. } if self.borrowed.is_some() && is_covered() => {
                refuse("covered", "Another window lies over that point.")
            }
            _ => Ok(()),
        }
    }

    fn post(&self, event: Event, flags: u64) -> Result<()> {
        /// The fields that AppKit finds an event's window by.
        const WINDOW_FIELDS: [u32; 3] = [51, 91, 92];
        let (made, pid) = (make(event, flags, point(self.strokes.at))?, self.window.app.pid as i32);
        if self.borrowed.is_some() {
            CGEvent::post(CGEventTapLocation::HIDEventTap, Some(&made));
        } else if matches!(event, Event::Key { .. } | Event::Modifier { .. }) {
            CGEvent::post_to_pid(pid, Some(&made));
        } else {
            CGEvent::set_integer_value_field(Some(&made), CGEventField::EventTargetUnixProcessID, pid.into());
            for field in WINDOW_FIELDS {
                CGEvent::set_integer_value_field(Some(&made), CGEventField(field), self.window.id.0 as i64);
            }
            private::set_window_location(
                &made,
                point(self.strokes.at.in_window(self.aimed.unwrap_or(self.window.bounds))),
            );
            private::post_to_pid(pid, &made).unwrap_or_else(|| CGEvent::post_to_pid(pid, Some(&made)));
        }
        std::thread::sleep(if matches!(event, Event::Button { down: true, .. }) { SHORTEST_PRESS } else { BETWEEN });
        Ok(())
    }
}

impl Hand for Poster {
    fn send(&mut self, stroke: Stroke, deadline: &Deadline) -> Result<()> {
        if matches!(stroke, Stroke::Move(_)) {
            self.aimed = Some(self.place()?);
        }
        let before = self.strokes.clone();
        for (event, flags) in self.strokes.events(stroke, self.aimed.unwrap_or(self.window.bounds))? {
            let begins = matches!(event, Event::Key { down: true, .. });
            if let Err(error) = self.check(event).and(if begins { deadline.check() } else { Ok(()) }) {
                self.strokes = before;
                return Err(error);
            }
            self.post(event, flags)?;
            self.sent |= !matches!(event, Event::Move(None));
        }
        Ok(())
    }

    /// An app answers accessibility on the thread that takes its events, once it has nothing else to do.
    fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        deadline.sleep(POLL)?;
        self.ax.get("AXRole");
        Ok(())
    }

    fn check_text(&mut self, _: &str, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn has_sent(&self) -> bool {
        self.sent
    }

    fn is_displaced(&self) -> bool {
        apps::frontmost() != if self.borrowed.is_some() { Some(self.window.app.pid) } else { self.front }
            || self.place().is_err()
    }
}

impl Drop for Poster {
    fn drop(&mut self) {
        for stroke in self.strokes.releases() {
            for (event, flags) in self.strokes.events(stroke, self.window.bounds).unwrap_or_default() {
                let _ = self.post(event, flags);
            }
        }
        let Some((found, _)) = self.borrowed else { return };
        // Keys that are still on their way would follow the focus.
        let _ = self.flush(&Deadline::after(Duration::from_secs(1)));
        // If the person has moved on meanwhile, they stay where they are.
        if self.aimed.is_some() && pointer() == point(self.strokes.at) {
            CGWarpMouseCursorPosition(found);
        }
        if let Some(front) = self.front.filter(|front| *front != self.window.app.pid && !self.is_displaced()) {
            apps::Keyboard.give_back(&front);
        }
    }
}

impl Input for Mac {
    fn routes(&self, window: &Window, gesture: Gesture, _: &Deadline) -> Result<Vec<Route>> {
        routes::routes(window, gesture, || self.census.element(window).is_ok_and(|ax| routes::takes_keys(&ax)))
    }

    fn hand(&self, window: &Window, grip: Grip, _: bool, deadline: &Deadline) -> Result<Box<dyn Hand>> {
        require_grant()?;
        let (ax, strokes, front) = (self.census.element(window)?, Strokes::new(layout::current()), apps::frontmost());
        let mut poster =
            Poster { window: window.clone(), ax, strokes, aimed: None, front, borrowed: None, sent: false };
        if let Grip::Foreground { take_focus } = grip {
            poster.borrowed = Some((pointer(), self.turns.take(0, deadline)?));
            let is_ready = || window.is_shell() || poster.has_keyboard();
            if take_focus && !is_ready() {
                listing::activate(&poster.ax)?;
            }
            if !(is_ready() || (take_focus && deadline.until(POLL, || Ok(is_ready()))?)) {
                let hint = "Raise --focus-timeout, or leave out --no-auto-focus.";
                return Err(Code::NotActionable.error("The window does not have the focus.", hint).kind("not_focused"));
            }
            if CGEventSource::flags_state(CGEventSourceStateID::HIDSystemState).0 & keys::MODIFIERS != 0 {
                return Err(Code::NotActionable
                    .error("The person is holding a modifier key.", "Try again.")
                    .kind("modifier_held"));
            }
        }
        Ok(Box::new(poster))
    }

    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.guard_process(window.app.pid, deadline)
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        Ok(Box::new(Lookout::start(apps::Keyboard, move |other| other == pid)))
    }
}

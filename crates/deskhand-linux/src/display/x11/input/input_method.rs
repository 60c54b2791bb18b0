//! Finds out whether an input method would turn Latin keys into another script.

use crate::dbus::session::session_bus;
use crate::dbus::{BUS, Target};
use crate::display::ibus::IBus;
use deskhand_model::Deadline;
use std::time::Duration;
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;

/// An input method answers at once, and typing must not hang on one that does not.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(1000);

/// Whether IBus or Fcitx 5 is on, with an engine that is more than a keyboard layout.
pub fn composes(deadline: &Deadline) -> bool {
    let deadline = &deadline.at_most(ANSWER_TIMEOUT);
    ibus_engine(deadline).is_some_and(|engine| !engine.starts_with("xkb:"))
        || fcitx_engine(deadline).is_some_and(|engine| !engine.is_empty() && !engine.starts_with("keyboard-"))
}

fn ibus_engine(deadline: &Deadline) -> Option<String> {
    IBus::connect(&parse_display(None).ok()?.display.to_string(), deadline)?.engine(deadline)
}

fn fcitx_engine(deadline: &Deadline) -> Option<String> {
    const FCITX: Target = Target { name: "org.fcitx.Fcitx5", path: "/controller" };
    let mut bus = session_bus(deadline).ok()?;
    // Calling it would start it.
    bus.ask::<bool>(deadline, |batch| batch.call(BUS, BUS.name, "NameHasOwner", &FCITX.name))
        .ok()?
        .filter(|has| *has)?;
    bus.ask(deadline, |batch| batch.call(FCITX, "org.fcitx.Fcitx.Controller1", "CurrentInputMethod", &())).ok()?
}

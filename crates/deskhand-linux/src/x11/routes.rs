//! Which background routes reach which toolkit. Each entry is measured: see docs/background-input.md.

use super::Display;
use crate::process::{self, Family};
use deskhand_model::{Code, Error, Gesture, Result, Route, Window, WindowId};

const BOTH: &[Route] = &[Route::Events, Route::Pointer];
const POINTER_FIRST: &[Route] = &[Route::Pointer, Route::Events];
const EVENTS: &[Route] = &[Route::Events];
const POINTER: &[Route] = &[Route::Pointer];

fn measured(family: Family, gesture: Gesture) -> &'static [Route] {
    use {Family::*, Gesture::*};
    match (family, gesture) {
        // It drops keys unless it has the real focus, and takes that if it is told that it has.
        (Java, Keys) => &[],
        // They ignore sent events, and so may any toolkit that we do not know.
        (Gtk4 | Java | Unknown, _) => POINTER,
        // A menu that a sent event opens grabs the person's keyboard.
        (Gtk3 | Qt5 | Qt6 | Office, Menu) => POINTER,
        (Qt5 | Qt6, Wheel) | (Chromium, Drag) => POINTER,
        // Under the second pointer it takes Shift from the person's keyboard.
        (Qt5, Keys) => EVENTS,
        // Tooltips and drag-and-drop ask the server where the pointer is.
        (_, Hover | Drag) => POINTER_FIRST,
        _ => BOTH,
    }
}

/// What leaves alone a person who is typing in another window of the same process.
fn safe_beside_person(family: Family) -> &'static [Route] {
    match family {
        Family::Gtk3 | Family::Gtk4 => BOTH,
        // It ignores the person's keyboard while ours is its client pointer's.
        Family::Chromium => EVENTS,
        // These have one focus for all their windows, and would send the person's keys to ours.
        Family::Qt5 | Family::Qt6 | Family::Firefox | Family::Office | Family::Java | Family::Unknown => &[],
    }
}

impl Display {
    pub fn routes(&self, window: &Window, gesture: Gesture) -> Result<Vec<Route>> {
        let family = process::family(window.app.pid);
        let mut routes = measured(family, gesture).to_vec();
        let mut why_not = routes.is_empty().then(|| {
            let hint = "Name a field with --on, use `deskhand menu click`, or pass --foreground.";
            Code::ForegroundRequired.error("This app's toolkit takes no keys in the background.", hint)
        });
        let mut keep = |allowed: &[Route], why: Error| {
            routes.retain(|route| allowed.contains(route));
            why_not = why_not.take().or(routes.is_empty().then_some(why));
        };

        if let Err(missing) = self.check_second_pointer() {
            keep(EVENTS, foreground_required(&missing.message));
        }
        if !window.on_screen {
            keep(
                EVENTS,
                foreground_required("The window is minimised or on another workspace, where no pointer reaches it."),
            );
        }
        // The window behind a modal dialog takes no keys that could be lost.
        let own = [Some(window.id), window.parent.filter(|_| window.modal)];
        let active = self.x.active()?.filter(|active| own.iter().flatten().all(|own| own.0 != u64::from(*active)));
        // A window manager may go on naming a window that has closed.
        if let Some(active) =
            active.filter(|active| self.x.pid(*active) == Some(window.app.pid) && self.x.is_shown(*active))
        {
            let other = WindowId(active.into());
            let message =
                format!("This app's window {other} has the keyboard, and a person in it would lose their keys.");
            let hint = format!("Work in it or close it (`deskhand see --window-id {other}`), or pass --foreground.");
            keep(safe_beside_person(family), Code::ForegroundRequired.error(message, hint).kind("same_process"));
        }
        why_not.map_or(Ok(routes), Err)
    }
}

fn foreground_required(why: &str) -> Error {
    Code::ForegroundRequired.error(why, "Pass --foreground.")
}

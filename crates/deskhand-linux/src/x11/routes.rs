//! Which background routes reach a window.

use super::Display;
use crate::toolkits;
use deskhand_model::{Code, Error, Gesture, Result, Route, Window, WindowId};

const EVENTS: &[Route] = &[Route::Events];

impl Display {
    pub fn routes(&self, window: &Window, gesture: Gesture) -> Result<Vec<Route>> {
        let input = &toolkits::of_process(window.app.pid).input;
        let mut routes = (input.routes)(gesture).to_vec();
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
            keep(input.routes_beside_person, Code::ForegroundRequired.error(message, hint).kind("same_process"));
        }
        why_not.map_or(Ok(routes), Err)
    }
}

fn foreground_required(why: &str) -> Error {
    Code::ForegroundRequired.error(why, "Pass --foreground.")
}

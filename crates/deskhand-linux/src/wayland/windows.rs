//! Windows, from the compositor where it lists them and from accessibility where it does not.

use super::{Compositor, PATIENCE, Wayland, gnome, unsupported};
use crate::atspi::Top;
use crate::process;
use deskhand_model::*;

/// A compositor that lists and arranges windows.
pub trait Manager {
    /// Front to back.
    fn windows(&self, deadline: &Deadline) -> Result<Vec<Listed>>;
    /// The window that a click at this point would reach.
    fn window_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<Option<WindowId>>;
    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()>;
    fn spaces(&self, deadline: &Deadline) -> Result<Spaces>;
    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()>;
}

pub struct Listed {
    pub window: Window,
    /// Set for one of Xwayland's, with its X window where that is known.
    pub legacy: Option<Option<u32>>,
}

/// `ids` are the names that the compositor has for it.
pub fn app(ids: &[&serde_json::Value], pid: u32) -> App {
    let given = ids.iter().filter_map(|id| id.as_str()).filter(|id| !id.is_empty()).map(String::from);
    let aliases: Vec<_> = process::names(pid).into_iter().chain(given).collect();
    App { name: aliases.first().map_or("unknown".into(), |name| name.to_lowercase()), pid, aliases }
}

fn is_popup(top: &Top) -> bool {
    matches!(top.role, Role::Menu | Role::Tooltip)
}

impl Wayland {
    pub(super) fn manager(&self) -> Result<&dyn Manager> {
        match &self.compositor {
            Compositor::Sway(sway) => Ok(sway),
            Compositor::Gnome => Ok(&gnome::Extension),
            Compositor::Other => Err(unsupported(
                "This compositor neither lists nor arranges windows.",
                "Those of apps with accessibility are listed, without their places. Ask the person for the rest.",
            )),
        }
    }

    /// `None` where the compositor will not tell.
    fn managed(&self, deadline: &Deadline) -> Result<Option<Vec<Window>>> {
        // A call with no time to wait still gets its one look.
        let deadline = &if deadline.left() < CANCEL_POLL { Deadline::after(PATIENCE / 4) } else { deadline.clone() };
        let listed = match self.manager().and_then(|manager| manager.windows(deadline)) {
            Err(error) if error.is_kind("compositor") => return Ok(None),
            listed => listed?,
        };
        *self.legacy.lock() = listed.iter().filter_map(|own| Some((own.window.id, own.legacy?))).collect();
        Ok(Some(listed.into_iter().map(|own| own.window).collect()))
    }

    fn of_top(&self, top: &Top) -> Window {
        let size = Rect::new(0, 0, top.extents.width, top.extents.height);
        let window = Window {
            placed: false,
            focused: top.active,
            ..Window::new(top.id(), top.title.clone(), process::app(top.pid), size)
        };
        self.accessibility.bind(&window, top);
        window
    }

    /// As the compositor has them, which asks no app.
    pub(super) fn bare_windows(&self, deadline: &Deadline) -> Result<Vec<Window>> {
        self.managed(deadline)?.map_or_else(|| self.windows(deadline), Ok)
    }
}

impl Windows for Wayland {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<Window>> {
        let (mut windows, tops) = match self.managed(deadline)? {
            // The compositor does not tell of popups, nor which window is modal. Few apps can have either.
            Some(windows) => {
                let attended = *self.attended.lock();
                let may = |pid: u32| {
                    let mut own = windows.iter().filter(|window| window.app.pid == pid);
                    own.next().is_some_and(|first| first.focused || pid == attended || own.next().is_some())
                };
                let tops = self.accessibility.tops(may, deadline).unwrap_or_default();
                (windows, tops)
            }
            None => {
                let tops = self.accessibility.tops(|_| true, deadline)?;
                let mut windows: Vec<_> =
                    tops.iter().rev().filter(|top| !is_popup(top)).map(|top| self.of_top(top)).collect();
                windows.sort_by_key(|window| !window.focused);
                (windows, tops)
            }
        };
        let ids: Vec<_> = windows.iter().map(|window| (window.id, window.app.pid)).collect();
        for window in &mut windows {
            let (id, pid, title) = (window.id, window.app.pid, window.title.clone());
            let own = || tops.iter().filter(|top| top.pid == pid);
            // Qt adds the app's name to a title.
            let is_it = |top: &&Top| !is_popup(top) && !top.title.is_empty() && title.starts_with(&top.title);
            if let Some(top) =
                own().find(|top| top.id() == id).or_else(|| own().filter(is_it).max_by_key(|top| top.title.len()))
            {
                window.modal |= top.modal;
                if top.role == Role::Dialog || top.modal {
                    let others: Vec<_> = ids.iter().filter(|(other, own)| *own == pid && *other != id).collect();
                    let is_newer = own().position(|own| own.id() == top.id()) > Some(0);
                    window.kind = Kind::Dialog;
                    window.parent = window.parent.or(if let ([(only, _)], true) = (&others[..], is_newer) {
                        Some(*only)
                    } else {
                        None
                    });
                }
            }
            let popups = own().filter(|top| is_popup(top));
            window.popups = popups
                .map(|top| Popup { bounds: top.extents, tooltip: top.role == Role::Tooltip, pointer: None })
                .collect();
            if self.legacy.lock().contains_key(&id) {
                window
                    .popups
                    .iter_mut()
                    .for_each(|popup| popup.bounds = popup.bounds.moved(-window.bounds.x, -window.bounds.y));
            }
        }
        Ok(windows)
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        self.manager()?.arrange(window, change, deadline)
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        self.manager()?.spaces(deadline)
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        self.manager()?.switch_space(index, deadline)
    }
}

/// A Wayland app cannot take the keyboard except by opening a window.
pub struct Keyboard {
    desk: std::sync::Arc<Wayland>,
    known: Vec<WindowId>,
}

impl Keyboard {
    pub fn new(desk: std::sync::Arc<Wayland>) -> Self {
        let mut this = Self { desk, known: Vec::new() };
        this.known = this.windows().iter().map(|window| window.id).collect();
        this
    }

    fn windows(&self) -> Vec<Window> {
        self.desk.managed(&Deadline::after(PATIENCE)).ok().flatten().unwrap_or_default()
    }
}

impl Front for Keyboard {
    type Place = WindowId;

    fn now(&self) -> Option<(WindowId, u32)> {
        self.windows().into_iter().find(|window| window.focused).map(|window| (window.id, window.app.pid))
    }

    fn is_deliberate(&self) -> bool {
        self.now().is_some_and(|(id, _)| self.known.contains(&id))
    }

    fn give_back(&self, to: &WindowId) -> bool {
        let window = self.windows().into_iter().find(|window| window.id == *to && window.on_screen);
        window.is_some_and(|window| self.desk.arrange(&window, Arrange::Focus, &Deadline::after(PATIENCE)).is_ok())
    }
}

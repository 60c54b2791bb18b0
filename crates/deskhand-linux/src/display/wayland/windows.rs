//! Windows, from the compositor where it lists them and from accessibility where it does not.

use super::client::COMPOSITOR_TIMEOUT;
use super::error::unsupported;
use super::manager::Manager;
use super::{Compositor, Wayland, dialogs};
use deskhand_model::*;

/// A call with no time to wait still gets one attempt.
fn with_time_to_ask(deadline: &Deadline) -> Deadline {
    if deadline.left() < CANCEL_POLL { Deadline::after(COMPOSITOR_TIMEOUT / 4) } else { deadline.clone() }
}

impl Wayland {
    pub(super) fn manager(&self) -> Result<&dyn Manager> {
        match &self.compositor {
            Compositor::Sway(sway) => Ok(sway),
            Compositor::Gnome(shell) => Ok(shell),
            Compositor::KWin(kwin) => Ok(kwin),
            Compositor::Hyprland(hyprland) => Ok(hyprland),
            Compositor::Wlroots(toplevels) => Ok(&**toplevels),
            Compositor::Other => Err(unsupported(
                "This compositor neither lists nor arranges windows.",
                "Windows of accessible apps are listed, without positions. Ask the person for anything else.",
            )),
        }
    }

    pub(super) fn pointer(&self, deadline: &Deadline) -> Option<Point<OnScreen>> {
        self.manager().ok()?.pointer(deadline)
    }

    /// `None` if the compositor does not list windows.
    pub(super) fn managed(&self, deadline: &Deadline) -> Result<Option<Vec<Window>>> {
        let listed = match self.manager().and_then(|manager| manager.windows(&with_time_to_ask(deadline))) {
            Err(error) if error.is_kind(ErrorKind::Compositor) => return Ok(None),
            listed => listed?,
        };
        *self.xwayland_ids.lock() = listed.iter().filter_map(|own| Some((own.window.id, own.x11_id?))).collect();
        Ok(Some(listed.into_iter().map(|own| own.window).collect()))
    }

    pub(super) fn check_manager(&self, deadline: &Deadline) -> Result<String> {
        self.manager()?.windows(deadline)?;
        Ok(format!("{}{}", self.name, if self.has_positions() { "" } else { ", with no positions or workspaces" }))
    }

    pub(super) fn has_positions(&self) -> bool {
        self.manager().is_ok_and(|manager| manager.has_positions())
    }

    /// A list that comes from accessibility does not: it has no places, and lacks the apps that are not accessible.
    pub(super) fn tells_what_is_drawn(&self, deadline: &Deadline) -> Result<bool> {
        Ok(self.manager().is_ok_and(|manager| manager.tells_what_is_drawn()) && self.managed(deadline)?.is_some())
    }

    /// The windows as the compositor lists them, without querying any app if possible.
    pub(super) fn compositor_windows(&self, deadline: &Deadline) -> Result<Vec<Window>> {
        self.managed(deadline)?.map_or_else(|| self.windows(deadline), Ok)
    }
}

impl Windows for Wayland {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<Window>> {
        let (mut windows, app_windows) = match self.managed(deadline)? {
            // Not every compositor reports popups and modality. Only the few apps that may have either are queried.
            Some(windows) => {
                let last_target_pid = *self.last_target_pid.lock();
                let may = |pid: u32| {
                    let mut own = windows.iter().filter(|window| window.app.pid == pid);
                    own.next().is_some_and(|first| first.focused || pid == last_target_pid || own.next().is_some())
                };
                let app_windows = self.window_list.list(&self.accessibility, may, deadline).unwrap_or_default();
                (windows, app_windows)
            }
            None => {
                let app_windows = self.window_list.list(&self.accessibility, |_| true, &with_time_to_ask(deadline))?;
                let mut windows: Vec<_> = app_windows
                    .iter()
                    .rev()
                    .filter(|top| !top.is_popup())
                    .map(|top| self.accessibility.window_of(top))
                    .collect();
                windows.sort_by_key(|window| !window.focused);
                (windows, app_windows)
            }
        };
        dialogs::recognise(&mut windows, &app_windows);
        for window in &mut windows {
            let (id, pid) = (window.id, window.app.pid);
            let own = || app_windows.iter().filter(|top| top.pid == pid);
            // A toolkit that lists its popups places their content by where it takes them to be.
            if !own().any(|top| top.is_popup()) {
                continue;
            }
            let popups = own().filter(|top| top.is_popup());
            window.popups = popups
                .map(|top| Popup {
                    bounds: top.extents,
                    tooltip: top.role == Role::Tooltip,
                    pointer: None,
                    placed: false,
                })
                .collect();
            if self.xwayland_ids.lock().contains_key(&id) {
                window
                    .popups
                    .iter_mut()
                    .for_each(|popup| popup.bounds = popup.bounds.moved(-window.bounds.x, -window.bounds.y));
            }
        }
        Ok(windows)
    }

    fn unlisted_windows(&self, deadline: &Deadline) -> Result<Option<&'static str>> {
        let gap = "No such window is listed, but this desktop lists only those of apps with accessibility.";
        Ok(self.managed(deadline)?.is_none().then_some(gap))
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        if change == Arrange::Focus {
            self.note_focus_request(window.id);
        }
        self.manager()?.arrange(window, change, deadline)
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        self.manager()?.spaces(deadline)
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        self.manager()?.switch_space(index, deadline)
    }
}

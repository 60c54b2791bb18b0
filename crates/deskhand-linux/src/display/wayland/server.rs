//! The `Server` trait on Wayland: capabilities, consent and the focus guard.

use super::error::unsupported;
use super::{Compositor, Wayland, consent, extension, focus_guard, kwin, virtual_devices};
use crate::apps::process;
use crate::atspi::{Placement, Protocol};
use crate::display::guard_target::GuardTarget;
use crate::display::server::Server;
use crate::display::x11::X11;
use deskhand_model::*;

impl Server for Wayland {
    fn is_alive(&self) -> bool {
        self.client.lock().is_alive()
    }

    /// A stalled Xwayland holds up only what needs it.
    fn check_stall(&self) -> Result<()> {
        Ok(())
    }

    fn ping(&self, deadline: &Deadline) -> Result<()> {
        self.client.lock().sync(deadline)
    }

    fn capabilities(&self, deadline: &Deadline) -> Vec<Capability> {
        let second_seat = match &self.compositor {
            Compositor::Sway(_) => {
                Ok("a second seat, for GTK and Qt windows in view whose apps started after it was made".into())
            }
            _ => Err(unsupported(
                "This compositor has one pointer and one keyboard.",
                "Accessibility works in the background; for the rest, pass --foreground.",
            )),
        };
        vec![
            Capability::checked(Feature::Display, Ok(format!("Wayland, {}", self.name))),
            Capability::checked(Feature::WindowManager, self.check_manager(deadline)),
            Capability::checked(Feature::Screenshots, self.check_capture(deadline)),
            Capability::checked(Feature::ForegroundInput, self.check_devices()),
            Capability::checked(Feature::SecondPointer, second_seat),
            Capability::checked(Feature::Clipboard, self.check_clipboard()),
        ]
    }

    fn consent(&self, feature: Feature, deadline: &Deadline) -> Result<String> {
        if feature == Feature::Input {
            self.remote_session.check()?;
        }
        match self.compositor {
            Compositor::Gnome(_) if self.name == "gnome-shell" => self.check_capture(deadline),
            _ if self.offers(virtual_devices::KEYBOARDS) => Ok("this compositor asks for no grant".into()),
            Compositor::KWin(_) if feature != Feature::Input => kwin::check_grant().map(|()| "granted".into()),
            _ => consent::given().map(|_| "granted".into()),
        }
    }

    fn request_consent(&self, deadline: &Deadline) -> Result<Option<PermissionRequest>> {
        self.remote_session.reset();
        match self.compositor {
            Compositor::Gnome(_) => consent::remember("").and_then(|()| extension::install(deadline)).map(Some),
            _ if self.offers(virtual_devices::KEYBOARDS) => Ok(None),
            _ => self.ask_portals(deadline).map(|()| None),
        }
    }

    fn is_compositor(&self, pid: u32) -> bool {
        // The socket names the process that made it, which in Plasma is a wrapper that starts KWin.
        let is_kwin = || process::names(pid).iter().any(|name| name == "kwin_wayland");
        pid != 0 && (pid == self.client.lock().pid || is_kwin())
    }

    fn popups_need_input(&self) -> bool {
        matches!(self.compositor, Compositor::Gnome(_))
    }

    fn accessibility_bus(&self) -> Option<String> {
        None
    }

    fn placement<'a>(&self, window: &'a Window, deadline: &Deadline) -> Result<Placement<'a>> {
        let is_xwayland = self.xwayland_ids.lock().contains_key(&window.id);
        let protocol = match window.placed {
            _ if is_xwayland => Protocol::Xwayland,
            true => Protocol::Wayland { scale: self.manager()?.scale(window, deadline)? },
            false => Protocol::Wayland { scale: 1.0 },
        };
        Ok(Placement { window, client: window.bounds, protocol })
    }

    fn keep_awake(&self, window: &Window, _: bool, deadline: &Deadline) -> Result<()> {
        if window.placed { self.manager()?.keep_awake(window, deadline) } else { Ok(()) }
    }

    fn prepare_second_pointer(&self, deadline: &Deadline) -> Result<()> {
        if let Compositor::Sway(sway) = &self.compositor { sway.add_seat(deadline) } else { Ok(()) }
    }

    fn watch(&self, target: GuardTarget) -> Result<Box<dyn Guard>> {
        *self.last_target_pid.lock() = match &target {
            GuardTarget::Window(window) => window.app.pid,
            _ => 0,
        };
        Ok(Box::new(focus_guard::start(self.shared()?, target)?))
    }

    /// Virtual devices need no clean-up: they are removed with their connections, and their keys are then released.
    fn shut_down(&self) {
        if let Compositor::KWin(kwin) = &self.compositor {
            kwin.unload();
        }
        if let Some(display) = self.xwayland.lock().take() {
            X11(display).shut_down();
        }
    }
}

//! Wayland. No protocol is common to all compositors, so each job goes to whatever this one offers: sway's socket,
//! wlroots' protocols, GNOME's services, the portals, or accessibility.

mod capture;
mod clipboard;
mod consent;
mod gnome;
mod hand;
mod keymap;
mod portal;
mod remote;
mod seat;
mod sway;
mod windows;
mod wire;

use crate::atspi::{Accessibility, Placement};
use crate::server::Server;
use crate::x11::{Display, Ward, X11};
use deskhand_model::*;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;
use wire::Wire;

/// A compositor answers at once or not at all.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Wayland {
    this: Weak<Self>,
    socket: PathBuf,
    name: String,
    compositor: Compositor,
    /// For questions. Whatever must outlast a call has a connection of its own.
    wire: Mutex<Wire>,
    accessibility: Arc<Accessibility>,
    xwayland: Mutex<Option<Arc<Display>>>,
    /// The X window behind each of those that are Xwayland's, where it is known.
    legacy: Mutex<HashMap<WindowId, Option<u32>>>,
    /// The process that was last acted in, which may have a menu open.
    attended: Mutex<u32>,
    /// Virtual devices, by seat. They are kept, since apps take a while to notice new ones.
    seats: Mutex<HashMap<bool, Arc<Mutex<seat::Seat>>>>,
    copied: Mutex<Option<clipboard::Copied>>,
    turns: Turns,
}

enum Compositor {
    Sway(sway::Sway),
    Gnome,
    Other,
}

fn unsupported(what: &str, hint: &str) -> Error {
    Code::NotSupported.error(what, hint).kind("compositor")
}

impl Wayland {
    pub fn open(accessibility: Arc<Accessibility>) -> Result<Arc<Self>> {
        let runtime = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
        let runtime = runtime.unwrap_or_else(|| format!("/run/user/{}", rustix::process::geteuid().as_raw()).into());
        // Agent hosts pass DISPLAY on, and little else.
        let named = std::env::var_os("WAYLAND_DISPLAY").filter(|name| !name.is_empty()).map(|name| runtime.join(name));
        let usual = || ["wayland-0", "wayland-1"].map(|name| runtime.join(name)).into_iter().find(|path| path.exists());
        let socket = named.or_else(usual).unwrap_or_else(|| runtime.join("wayland-0"));
        let wire = Wire::open(&socket, &Deadline::after(PATIENCE))?;
        let name = crate::process::names(wire.pid).into_iter().next().unwrap_or("an unknown compositor".into());
        let compositor = match sway::Sway::find(&runtime, wire.pid) {
            Some(sway) => Compositor::Sway(sway),
            None if wire.offers("gtk_shell1") => Compositor::Gnome,
            None => Compositor::Other,
        };
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            socket,
            name,
            compositor,
            wire: wire.into(),
            accessibility,
            xwayland: Mutex::default(),
            legacy: Mutex::default(),
            attended: Mutex::default(),
            seats: Mutex::default(),
            copied: Mutex::default(),
            turns: Turns::default(),
        }))
    }

    fn shared(&self) -> Result<Arc<Self>> {
        self.this.upgrade().ok_or_else(wire::gone)
    }

    fn offers(&self, interface: &str) -> bool {
        self.wire.lock().offers(interface)
    }

    /// It may start on demand, and end when no app needs it.
    fn xwayland(&self) -> Result<X11> {
        let mut slot = self.xwayland.lock();
        let display = slot.take().filter(|display| display.is_alive()).map_or_else(Display::open, Ok)?;
        Ok(X11(slot.insert(display).clone()))
    }
}

impl Server for Wayland {
    fn is_alive(&self) -> bool {
        self.wire.lock().is_alive()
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
            Capability::checked("display", Ok(format!("Wayland, {}", self.name))),
            Capability::checked(
                "window_manager",
                self.manager().and_then(|manager| manager.windows(deadline)).map(|_| self.name.clone()),
            ),
            Capability::checked("screenshots", self.check_capture(deadline)),
            Capability::checked("foreground_input", self.check_devices()),
            Capability::checked("second_pointer", second_seat),
            Capability::checked("clipboard", self.check_clipboard()),
        ]
    }

    fn consent(&self, deadline: &Deadline) -> Result<String> {
        match self.compositor {
            Compositor::Gnome if self.name == "gnome-shell" => self.check_capture(deadline),
            _ if self.offers(seat::KEYBOARDS) => Ok("this compositor asks for no grant".into()),
            _ => consent::given().map(|_| "granted".into()),
        }
    }

    fn request_consent(&self, deadline: &Deadline) -> Result<Option<String>> {
        match self.compositor {
            Compositor::Gnome => consent::remember("").and_then(|()| gnome::install(deadline)).map(Some),
            _ if self.offers(seat::KEYBOARDS) => Ok(None),
            _ => portal::Keyboard::open(deadline).map(|_| None),
        }
    }

    fn accessibility_bus(&self) -> Option<String> {
        None
    }

    fn placement<'a>(&self, window: &'a Window) -> Result<Placement<'a>> {
        Ok(Placement { window, client: window.bounds, local: !self.legacy.lock().contains_key(&window.id) })
    }

    /// A Wayland app is not told that it is covered.
    fn keep_awake(&self, _: &Window, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn ready_second_pointer(&self, deadline: &Deadline) -> Result<()> {
        if let Compositor::Sway(sway) = &self.compositor { sway.add_seat(deadline) } else { Ok(()) }
    }

    fn watch(&self, ward: Ward) -> Result<Box<dyn Guard>> {
        *self.attended.lock() = match &ward {
            Ward::Window(window) => window.app.pid,
            _ => 0,
        };
        Ok(Box::new(Lookout::start(windows::Keyboard::new(self.shared()?), move |pid| ward.includes(pid))))
    }

    /// Virtual devices end with their connections, and let go of all that is down.
    fn shut_down(&self) {
        if let Some(display) = self.xwayland.lock().take() {
            X11(display).shut_down();
        }
    }
}

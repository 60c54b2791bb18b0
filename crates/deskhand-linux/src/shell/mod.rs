//! The parts of a desktop that are reached over the session bus.

mod tray;

use crate::Linux;
use crate::atspi::session_bus;
use crate::dbus::{BUS, Batch, Connection, Fault, Pending, Target};
use deskhand_model::{Capability, Code, Deadline, Element, Error, Flyout, Node, Result, Shell, StatusItem, Window};
use std::collections::HashMap;
use zbus::{OwnedVariant, as_variant};

const ACCESSIBILITY: Target = Target { name: "org.a11y.Bus", path: "/org/a11y/bus" };
const STATUS: &str = "org.a11y.Status";

struct Session<'a> {
    bus: Connection,
    deadline: &'a Deadline,
}

impl<'a> Session<'a> {
    fn open(deadline: &'a Deadline) -> Result<Self> {
        Ok(Self { bus: session_bus(deadline)?, deadline })
    }

    fn ask<T: 'static>(&mut self, call: impl FnOnce(&mut Batch) -> Pending<T>) -> Result<Option<T>> {
        self.bus.ask(self.deadline, call).map_err(unanswered)
    }

    /// Whether a service is running, without starting it.
    fn has(&mut self, name: &str) -> Result<bool> {
        Ok(self.ask(|batch| batch.call(BUS, BUS.name, "NameHasOwner", &name))? == Some(true))
    }
}

fn unanswered(fault: Fault) -> Error {
    match fault {
        Fault::Late { .. } => {
            Code::AppUnresponsive.error("A part of the desktop did not answer.", "Wait and try again.")
        }
        Fault::Gone => Code::AppNotFound.error("A part of the desktop went away.", "List again.").kind("gone"),
    }
}

impl Shell for Linux {
    fn status_items(&self, deadline: &Deadline) -> Result<Vec<StatusItem>> {
        Session::open(deadline)?.status_items()
    }

    fn status_menu(&self, item: &StatusItem, deadline: &Deadline) -> Result<Vec<Node>> {
        Session::open(deadline)?.status_menu(item)
    }

    fn click_status_item(&self, item: &StatusItem, entry: Option<&Element>, deadline: &Deadline) -> Result<()> {
        Session::open(deadline)?.click(item, entry)
    }

    fn check_notifications(&self, deadline: &Deadline) -> Result<()> {
        const NAME: &str = "org.freedesktop.Notifications";
        let mut session = Session::open(deadline)?;
        let unsupported =
            |why: &str| Err(Code::NotSupported.error(why, "Look with `deskhand see --screen 0 --screenshot FILE`."));
        if let Some(pid) = session.ask(|batch| batch.call::<u32>(BUS, BUS.name, "GetConnectionUnixProcessID", &NAME))? {
            // These draw them inside their own scene, and not in windows.
            let is_shell = |name: &String| {
                ["gnome-shell", "gjs", "org.gnome.Shell.Notifications", "cinnamon"].contains(&name.as_str())
            };
            return match crate::process::names(pid).iter().any(is_shell) {
                true => unsupported("This desktop's shell shows notifications in no window that can be read."),
                false => Ok(()),
            };
        }
        // A server that starts on demand ends when it has nothing to show.
        let on_demand = session.ask(|batch| batch.call::<Vec<String>>(BUS, BUS.name, "ListActivatableNames", &()))?;
        let has_panel =
            self.server()?.windows(deadline)?.iter().any(|window| window.kind == deskhand_model::Kind::Panel);
        match has_panel && on_demand.is_some_and(|names| names.iter().any(|name| name == NAME)) {
            true => Ok(()),
            false => unsupported("No notification server is running on this desktop."),
        }
    }

    fn flyouts(&self) -> &'static [Flyout] {
        &[]
    }

    fn open_flyout(&self, _: Flyout, _: &Deadline) -> Result<()> {
        Err(Code::NotSupported.error("This desktop has no such surface.", "See `deskhand status`."))
    }

    /// There is no standard for this. Xfce keeps the setting in a service that any program may write to.
    fn hide_panel(&self, panel: &Window, hidden: bool, deadline: &Deadline) -> Result<()> {
        const XFCONF: Target = Target { name: "org.xfce.Xfconf", path: "/org/xfce/Xfconf" };
        const CHANNEL: &str = "xfce4-panel";
        const ALWAYS: u32 = 2;
        let unsupported = || {
            Code::NotSupported
                .error("Only Xfce's panel can be hidden and shown.", "Ask the person to use the panel's own settings.")
        };
        if panel.app.name != CHANNEL {
            return Err(unsupported());
        }
        let mut session = Session::open(deadline)?;
        let all = session.ask(|batch| {
            batch.call::<HashMap<String, OwnedVariant>>(XFCONF, XFCONF.name, "GetAllProperties", &(CHANNEL, "/panels"))
        })?;
        for panel in all.ok_or_else(unsupported)?.keys().filter_map(|key| key.strip_suffix("/position")) {
            let behaviour = if hidden { ALWAYS } else { 0 };
            let setting = (CHANNEL, format!("{panel}/autohide-behavior"), as_variant::Serialize(&behaviour));
            session.ask(|batch| batch.tell(XFCONF, XFCONF.name, "SetProperty", &setting))?.ok_or_else(unsupported)?;
        }
        Ok(())
    }

    fn permissions(&self, deadline: &Deadline) -> Vec<Capability> {
        let free = || self.server().and_then(|server| server.consent(deadline));
        let switch = Session::open(deadline)
            .and_then(|mut session| session.ask(|batch| batch.get::<bool>(ACCESSIBILITY, STATUS, "IsEnabled")));
        let off = || {
            let message = "The desktop's accessibility switch is off, so Qt apps and browsers that deskhand did not launch have no tree.";
            Code::PermDenied.error(message, "Run `deskhand permissions request`, and restart those apps.")
        };
        vec![
            Capability::checked(
                "accessibility",
                switch.and_then(|on| on.filter(|on| *on).map(|_| "switched on".into()).ok_or_else(off)),
            ),
            Capability::checked("screen_recording", free()),
            Capability::checked("input", free()),
        ]
    }

    fn request_permissions(&self, deadline: &Deadline) -> Result<String> {
        let consent = self.server()?.request_consent(deadline)?.map(|note| note + "\n").unwrap_or_default();
        let no_bus = || Code::DesktopUnavailable.error("There is no accessibility bus.", "Install at-spi2-core.");
        Session::open(deadline)?
            .ask(|batch| batch.set(ACCESSIBILITY, STATUS, "IsEnabled", true))?
            .ok_or_else(no_bus)?;
        Ok(consent
            + "Accessibility is switched on for apps that start from now on. That is saved in your settings, as \
            org.gnome.desktop.interface toolkit-accessibility. No screen reader is started.")
    }
}

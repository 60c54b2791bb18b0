//! Which remote desktop this compositor has, and the person's consent to it.

use super::devices::RemoteDevices;
use super::session::Session;
use crate::display::wayland::screens::whole;
use crate::display::wayland::{Compositor, Wayland, consent, identity, portal};
use deskhand_model::{Capture, Deadline, ErrorKind, Result};

impl Wayland {
    pub(in crate::display::wayland) fn check_remote_desktop(&self) -> Result<String> {
        let offered = match self.compositor {
            Compositor::Gnome(_) => consent::given().map(|_| "remote desktop".into()),
            _ => portal::check(portal::REMOTE_DESKTOP),
        };
        offered.and_then(|name| self.remote_session.check().map(|()| name))
    }

    /// Also returns whether they are new to the apps.
    pub(in crate::display::wayland) fn remote_devices(&self, deadline: &Deadline) -> Result<(RemoteDevices, bool)> {
        consent::given().inspect_err(|_| self.remote_session.reset())?;
        let (session, is_new) = self.remote_session.get_or_open(|| self.open_remote_session(deadline))?;
        Ok((RemoteDevices::new(session, self.shared()?), is_new))
    }

    fn open_remote_session(&self, deadline: &Deadline) -> Result<Session> {
        match self.compositor {
            Compositor::Gnome(_) => Session::with_mutter(deadline),
            // Elsewhere windows have no places, so a pointer could not be aimed.
            _ => Session::with_portal(matches!(self.compositor, Compositor::KWin(_)), deadline),
        }
    }

    /// Has the portals ask all their questions now, and not in the middle of an agent's task.
    pub(in crate::display::wayland) fn ask_portals(&self, deadline: &Deadline) -> Result<()> {
        let _lock = self.input_locks.take(false.into(), deadline)?;
        identity::install()?;
        match self.remote_session.get_or_open(|| self.open_remote_session(deadline)) {
            // With no portal to ask, running the command is the consent to all else.
            Err(error) if error.is_kind(ErrorKind::Compositor) => consent::remember("")?,
            opened => drop(opened?),
        }
        if !matches!(self.compositor, Compositor::KWin(_)) && portal::check(portal::SCREENSHOT).is_ok() {
            portal::screenshot(whole(&self.screens(deadline)?), deadline)?;
        }
        Ok(())
    }
}

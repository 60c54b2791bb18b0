//! One remote desktop session, which ends with its connection to the bus. Input goes by libei, or where that is not
//! offered (before GNOME 45 and Plasma 6.1) by a call for each event.

use super::ei::{Ei, KeyboardState};
use crate::dbus::session::session_bus;
use crate::dbus::{Batch, Connection, Pending, Target};
use crate::display::ibus::IBus;
use crate::display::wayland::client::COMPOSITOR_TIMEOUT;
use crate::display::wayland::devices::session_ended;
use crate::display::wayland::error::silent;
use crate::display::wayland::mutter::{MUTTER, MUTTER_SESSION, mutter_session};
use crate::display::wayland::portal::{self, Options, PORTAL, REMOTE_DESKTOP};
use deskhand_model::{Code, Deadline, Error, ErrorKind, OnScreen, Point, Result};
use zbus::OwnedObjectPath;

pub struct Session {
    bus: Connection,
    path: OwnedObjectPath,
    service: Service,
    ei: Option<Ei>,
}

#[derive(Clone, Copy)]
enum Service {
    Mutter,
    Portal,
}

/// Calls a method that mutter and the portal both have. mutter's is on the session, and the portal's is given the session.
macro_rules! notify {
    ($self:ident, $mutter:literal $mutter_body:expr, $portal:literal ($($argument:expr),*)) => {
        $self.ask(|batch, service, path| match service {
            Service::Mutter => batch.call_void(mutter_session(path), MUTTER_SESSION, $mutter, &$mutter_body),
            Service::Portal => batch.call_void(PORTAL, REMOTE_DESKTOP, $portal, &(path, Options::new(), $($argument),*)),
        })?.ok_or_else(session_ended)
    };
}

fn mutter_refused() -> Error {
    Code::DesktopUnavailable
        .error("GNOME's remote desktop does not answer.", "Unlock the screen, and run `deskhand status`.")
}

impl Session {
    pub fn with_mutter(deadline: &Deadline) -> Result<Self> {
        let mut bus = session_bus(deadline)?;
        let path = bus.ask(deadline, |batch| batch.call(MUTTER, MUTTER.name, "CreateSession", &()));
        let path = path.ok().flatten().ok_or_else(mutter_refused)?;
        let mut this = Self { bus, path, service: Service::Mutter, ei: None };
        this.ask(|batch, _, path| batch.call_void(mutter_session(path), MUTTER_SESSION, "Start", &()))?
            .ok_or_else(mutter_refused)?;
        this.connect_ei(deadline)?;
        if this.ei.is_none() {
            // mutter creates each device at its first event, so these send events that do nothing. Keycode zero is not
            // a key.
            this.move_by(0.0, 0.0)?;
            [true, false].into_iter().try_for_each(|down| this.key(0, down))?;
        }
        Ok(this)
    }

    /// Asks the person, unless the desktop remembers their answer.
    pub fn with_portal(with_pointer: bool, deadline: &Deadline) -> Result<Self> {
        let (bus, path) = portal::start_remote_desktop(with_pointer, deadline)?;
        let mut this = Self { bus, path, service: Service::Portal, ei: None };
        this.connect_ei(deadline).map(|()| this)
    }

    fn connect_ei(&mut self, deadline: &Deadline) -> Result<()> {
        let socket = self.ask::<zbus::OwnedFd>(|batch, service, path| match service {
            Service::Mutter => batch.call(mutter_session(path), MUTTER_SESSION, "ConnectToEIS", &(Options::new(),)),
            Service::Portal => batch.call(PORTAL, REMOTE_DESKTOP, "ConnectToEIS", &(path, Options::new())),
        })?;
        self.ei = socket.map(|socket| Ei::open(socket.into(), deadline)).transpose()?;
        Ok(())
    }

    fn ask<T: 'static>(
        &mut self,
        call: impl FnOnce(&mut Batch, Service, &OwnedObjectPath) -> Pending<T>,
    ) -> Result<Option<T>> {
        let answer = self.bus.ask(&Deadline::after(COMPOSITOR_TIMEOUT), |batch| call(batch, self.service, &self.path));
        answer.map_err(|_| silent())
    }

    /// False if the desktop has closed the session. Fails if it does not answer.
    pub fn is_open(&mut self) -> Result<bool> {
        let is_open = match self.service {
            Service::Mutter => self.mutter_caps_lock()?.is_some(),
            Service::Portal => {
                let version = self.ask::<u32>(|batch, _, path| {
                    batch.get(Target { path: path.as_str(), ..PORTAL }, "org.freedesktop.portal.Session", "version")
                });
                version?.is_some()
            }
        };
        match self.ei.iter_mut().try_for_each(Ei::sync) {
            Err(error) if error.is_kind(ErrorKind::Gone) => Ok(false),
            synced => synced.map(|()| is_open),
        }
    }

    fn mutter_caps_lock(&mut self) -> Result<Option<bool>> {
        self.ask(|batch, _, path| batch.get(mutter_session(path), MUTTER_SESSION, "CapsLockState"))
    }

    /// `layout` gives the layout in use where libei does not.
    pub fn keyboard_state(&mut self, layout: impl FnOnce() -> usize) -> Result<KeyboardState> {
        let told = self.ei.as_ref().and_then(|ei| ei.keyboard);
        let caps_lock = match self.service {
            Service::Mutter => self.mutter_caps_lock()?,
            Service::Portal => told.map(|state| state.caps_lock),
        };
        Ok(KeyboardState { caps_lock: caps_lock == Some(true), layout: told.map_or_else(layout, |state| state.layout) })
    }

    /// False if this session can only move the pointer by a distance.
    pub fn move_to(&mut self, to: Point<OnScreen>) -> Result<bool> {
        self.ei.as_mut().map_or(Ok(false), |ei| ei.move_to(to).map(|()| true))
    }

    pub fn move_by(&mut self, dx: f64, dy: f64) -> Result<()> {
        notify!(self, "NotifyPointerMotionRelative"(dx, dy), "NotifyPointerMotion"(dx, dy))
    }

    pub fn button(&mut self, code: u32, down: bool) -> Result<()> {
        match &mut self.ei {
            Some(ei) => ei.button(code, down),
            None => notify!(
                self,
                "NotifyPointerButton"(code as i32, down),
                "NotifyPointerButton"(code as i32, u32::from(down))
            ),
        }
    }

    pub fn scroll_step(&mut self, sideways: bool, step: i32) -> Result<()> {
        let axis = u32::from(sideways);
        match &mut self.ei {
            Some(ei) => ei.scroll_step(sideways, step),
            None => notify!(self, "NotifyPointerAxisDiscrete"(axis, step), "NotifyPointerAxisDiscrete"(axis, step)),
        }
    }

    /// In GNOME 43 a change of modifiers overtakes the keys that the input method still has, and so applies to them.
    pub fn modifier(&mut self, code: u32, down: bool, connect: impl FnOnce(&Deadline) -> Option<IBus>) -> Result<()> {
        /// mutter handles input on a thread of its own, which no call waits for.
        const INPUT_THREAD_DELAY: std::time::Duration = std::time::Duration::from_millis(25);
        if matches!(self.service, Service::Mutter) && self.ei.is_none() {
            std::thread::sleep(INPUT_THREAD_DELAY);
            // A call to the shell shows that it has handed the keys to IBus, and another that it has taken them back.
            self.mutter_caps_lock()?;
            let deadline = &Deadline::after(COMPOSITOR_TIMEOUT);
            if let Some(mut ibus) = connect(deadline) {
                ibus.await_keys(deadline);
                self.mutter_caps_lock()?;
            }
        }
        self.key(code, down)
    }

    /// By the kernel's code. Plasma 6.7 is reported to lose Shift from keys that are sent as symbols.
    pub fn key(&mut self, code: u32, down: bool) -> Result<()> {
        match &mut self.ei {
            Some(ei) => ei.key(code, down),
            None => notify!(
                self,
                "NotifyKeyboardKeycode"(code, down),
                "NotifyKeyboardKeycode"(code as i32, u32::from(down))
            ),
        }
    }
}

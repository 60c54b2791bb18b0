//! The person's pointer and keyboard on GNOME, through mutter's remote desktop. The session ends with its connection.

use super::hand::Devices;
use super::keymap::Layout;
use super::wire::Wire;
use super::{PATIENCE, consent, gnome};
use crate::atspi::session_bus;
use crate::dbus::{Connection, Target};
use deskhand_model::*;
use serde::Serialize;
use serde_json::json;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use zbus::{DynamicType, OwnedObjectPath};

const SERVICE: Target = Target { name: "org.gnome.Mutter.RemoteDesktop", path: "/org/gnome/Mutter/RemoteDesktop" };
const SESSION: &str = "org.gnome.Mutter.RemoteDesktop.Session";

pub struct Remote {
    bus: Connection,
    session: OwnedObjectPath,
    layout: Typeable,
}

/// What the person's layout has. A remote desktop drops any other symbol without a word.
pub struct Typeable {
    socket: PathBuf,
    index: usize,
    layout: Option<Layout>,
}

fn refused() -> Error {
    Code::DesktopUnavailable
        .error("GNOME's remote desktop does not answer.", "Unlock the screen, and run `deskhand status`.")
}

impl Typeable {
    pub fn new(socket: &Path, index: usize) -> Self {
        Self { socket: socket.into(), index, layout: None }
    }

    /// All of them or none.
    pub fn provide(&mut self, symbols: &[u32], deadline: &Deadline) -> Result<usize> {
        if self.layout.is_none() {
            let mut wire = Wire::open(&self.socket, deadline)?;
            wire.seat(false, deadline)?.get_keyboard(&wire.handle(), ());
            wire.until(&deadline.at_most(PATIENCE), |heard| heard.keymap.is_some())?;
            let (file, size) = wire.heard.keymap.take().ok_or_else(refused)?;
            let mut text = vec![0; size as usize];
            std::fs::File::from(file).read_exact_at(&mut text, 0).map_err(Error::internal)?;
            self.layout = Some(Layout::parse(&String::from_utf8_lossy(&text), self.index));
        }
        match symbols.iter().position(|symbol| self.find(*symbol).is_none()) {
            Some(place) => Err(Code::NotSupported
                .error(
                    format!("The keyboard layout has no key for character {}.", place + 1),
                    "Use `paste`, or `type` without --foreground.",
                )
                .kind("outside_layout")),
            None => Ok(symbols.len()),
        }
    }

    pub fn find(&self, symbol: u32) -> Option<u32> {
        self.layout.as_ref()?.find(symbol)
    }
}

impl Remote {
    pub fn open(socket: &Path, deadline: &Deadline) -> Result<Self> {
        consent::given()?;
        let mut bus = session_bus(deadline)?;
        let session = bus
            .ask(deadline, |batch| batch.call(SERVICE, SERVICE.name, "CreateSession", &()))
            .ok()
            .flatten()
            .ok_or_else(refused)?;
        let index = gnome::ask("layout", json!([]), deadline).ok().and_then(|index| index.as_u64()).unwrap_or_default();
        let mut this = Self { bus, session, layout: Typeable::new(socket, index as usize) };
        this.tell("Start", &())?;
        // Each device is made at its first event, and these two do nothing. Code zero is no key.
        this.tell("NotifyPointerMotionRelative", &(0.0, 0.0))?;
        [true, false].into_iter().try_for_each(|down| this.tell("NotifyKeyboardKeycode", &(0u32, down)))?;
        Ok(this)
    }

    fn tell(&mut self, member: &str, body: &(impl Serialize + DynamicType)) -> Result<()> {
        let to = Target { path: self.session.as_str(), ..SERVICE };
        self.bus
            .ask(&Deadline::after(PATIENCE), |batch| batch.tell(to, SESSION, member, body))
            .ok()
            .flatten()
            .ok_or_else(refused)
    }
}

impl Devices for Remote {
    /// A move to a place needs a screen cast, and so PipeWire. One by a distance needs only to know where the pointer is.
    fn point(&mut self, to: Point<OnScreen>, deadline: &Deadline) -> Result<()> {
        const PACE: std::time::Duration = std::time::Duration::from_millis(5);
        let astray = || Code::NotActionable.error("The pointer did not get there.", "Try again.").kind("moving");
        let from = self.position(deadline).ok_or_else(astray)?;
        self.tell("NotifyPointerMotionRelative", &(f64::from(to.x - from.x), f64::from(to.y - from.y)))?;
        deadline
            .at_most(100 * PACE)
            .until(PACE, || Ok(self.position(deadline) == Some(to)))?
            .then_some(())
            .ok_or_else(astray)
    }

    fn button(&mut self, code: u32, down: bool) -> Result<()> {
        self.tell("NotifyPointerButton", &(code as i32, down))
    }

    fn notch(&mut self, sideways: bool, step: i32) -> Result<()> {
        self.tell("NotifyPointerAxisDiscrete", &(u32::from(sideways), step))
    }

    fn provide(&mut self, symbols: &[u32], deadline: &Deadline) -> Result<usize> {
        self.layout.provide(symbols, deadline)
    }

    fn key(&mut self, symbol: u32, down: bool) -> Result<()> {
        self.tell("NotifyKeyboardKeysym", &(self.layout.find(symbol).unwrap_or(symbol), down))
    }

    fn position(&self, deadline: &Deadline) -> Option<Point<OnScreen>> {
        let [x, y] = serde_json::from_value(gnome::ask("pointer", json!([]), deadline).ok()?).ok()?;
        Some(Point::new(x, y))
    }
}

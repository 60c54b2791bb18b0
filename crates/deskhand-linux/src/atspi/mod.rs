//! Reading and operating apps through AT-SPI.

mod app;
mod assemble;
mod content;
mod document;
mod drop_down;
mod frame;
mod grid;
mod hit;
mod inventory;
mod listing;
mod object;
mod page;
mod perform;
mod popups;
mod prose;
mod rich_text;
mod scroll_bar;
mod sheet;
mod terminal;
mod text;
mod visibility;
mod walk;

pub use frame::{Frame, Placement};
pub use listing::Top;

use crate::dbus::{BUS, Batch, Connection, Fault, Target};
use app::App;
use deskhand_model::{Code, Deadline, Error, Result, Window, WindowId};
use object::Object;
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

/// A bus daemon answers at once or not at all.
const BUS_PATIENCE: Duration = Duration::from_secs(2);
/// How long each app gets to say whether a window that is not of its process is its own.
const STRANGER_PATIENCE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Accessibility {
    bus: Mutex<Option<(Arc<str>, Connection)>>,
    apps: Mutex<HashMap<Object, Arc<App>>>,
    frames: Mutex<HashMap<(WindowId, u32), Frame>>,
    /// Windows that their apps have not listed in good time, such as Chromium's file dialog.
    unlisted: Mutex<HashSet<WindowId>>,
    census: listing::Census,
}

/// The apps on the bus, each with its process.
pub struct Registry {
    address: Arc<str>,
    pub roots: Vec<(Object, u32)>,
}

impl Accessibility {
    /// `advertised` gives the address that the display knows, if any.
    pub fn registry(&self, advertised: impl FnOnce() -> Option<String>, deadline: &Deadline) -> Result<Registry> {
        let deadline = &deadline.at_most(BUS_PATIENCE);
        let known = self.bus.lock().take();
        let listed = known.and_then(|(address, mut bus)| Some((list(&mut bus, deadline).ok()?, address, bus)));
        let (roots, address, bus) = match listed {
            Some(listed) => listed,
            None => {
                // On a new bus the same unique names mean other apps.
                self.apps.lock().clear();
                self.frames.lock().clear();
                let (address, mut bus) = connect(advertised(), deadline)?;
                (list(&mut bus, deadline).map_err(|_| no_bus())?, address.into(), bus)
            }
        };
        *self.bus.lock() = Some((address.clone(), bus));
        self.apps.lock().retain(|root, _| roots.iter().any(|(listed, _)| listed == root));
        Ok(Registry { address, roots })
    }

    pub fn known_frame(&self, window: &Window) -> Option<Frame> {
        self.frames.lock().get(&(window.id, window.app.pid)).cloned()
    }

    pub fn forget(&self, keep: impl Fn(WindowId) -> bool) {
        self.frames.lock().retain(|(id, _), _| keep(*id));
        self.unlisted.lock().retain(|id| keep(*id));
    }

    pub fn has_waited_for(&self, window: &Window) -> bool {
        self.unlisted.lock().contains(&window.id)
    }

    /// It is still looked for, but no longer waited for. Gives the reason why it has no tree.
    pub fn give_up_on(&self, window: &Window) -> Error {
        self.unlisted.lock().insert(window.id);
        let hint = "Use `deskhand dialog file` if it asks for a file. Otherwise look with --screenshot, and use --at, `type` and `press`.";
        Code::NotSupported.error("The app has no accessibility tree for this window.", hint).kind("no_tree")
    }

    /// Finds the accessible that stands for a window. `twins_before` counts the older windows that look the same.
    pub fn find_frame(
        &self,
        registry: &Registry,
        place: &Placement,
        twins_before: usize,
        deadline: &Deadline,
    ) -> Result<Option<Frame>> {
        let window = place.window;
        // A process may register several roots, and the first may be empty.
        for (root, pid) in registry.roots.iter().filter(|(_, pid)| *pid == window.app.pid) {
            let app = self.app(registry, root, *pid, deadline)?;
            if let Some(frame) = Frame::find(app, place, twins_before, false, deadline)? {
                return Ok(Some(self.remember(window, frame)));
            }
        }
        // A Flatpak app reaches the bus through a proxy, whose process is the one that the bus sees.
        for (root, pid) in registry.roots.iter().filter(|(_, pid)| crate::process::is_bus_proxy(*pid)) {
            let deadline = &deadline.at_most(STRANGER_PATIENCE);
            let app = self.app(registry, root, *pid, deadline);
            if let Ok(Some(frame)) = app.and_then(|app| Frame::find(app, place, twins_before, true, deadline)) {
                return Ok(Some(self.remember(window, frame)));
            }
        }
        Ok(None)
    }

    fn remember(&self, window: &Window, frame: Frame) -> Frame {
        self.frames.lock().insert((window.id, window.app.pid), frame.clone());
        frame
    }

    fn app(&self, registry: &Registry, root: &Object, pid: u32, deadline: &Deadline) -> Result<Arc<App>> {
        if let Some(app) = self.apps.lock().get(root) {
            return Ok(app.clone());
        }
        let app = Arc::new(App::meet(root.clone(), pid, registry.address.clone(), deadline)?);
        self.apps.lock().insert(root.clone(), app.clone());
        Ok(app)
    }
}

/// Asks the registry and the bus daemon, never an app.
fn list(bus: &mut Connection, deadline: &Deadline) -> Result<Vec<(Object, u32)>, Fault> {
    let registry = Object::root("org.a11y.atspi.Registry");
    let roots = bus.ask(deadline, |batch| registry.children(batch))?.ok_or(Fault::Gone)?;
    let mut batch = Batch::default();
    let pids: Vec<_> =
        roots.iter().map(|root| batch.call(BUS, BUS.name, "GetConnectionUnixProcessID", &&*root.bus)).collect();
    let replies = bus.run(&batch, deadline)?;
    Ok(roots.into_iter().zip(pids).filter_map(|(root, pid)| Some((root, replies.get::<u32>(pid)?))).collect())
}

/// Looks where toolkits look, in their order.
fn connect(advertised: Option<String>, deadline: &Deadline) -> Result<(String, Connection)> {
    let open = |address: String| Connection::to_bus(&address, deadline).ok().map(|bus| (address, bus));
    if let Some(found) = std::env::var("AT_SPI_BUS_ADDRESS").into_iter().chain(advertised).find_map(open) {
        return Ok(found);
    }
    accessibility_address(&mut session_bus(deadline)?, deadline).and_then(open).ok_or_else(no_bus)
}

pub fn accessibility_address(session: &mut Connection, deadline: &Deadline) -> Option<String> {
    let launcher = Target { name: "org.a11y.Bus", path: "/org/a11y/bus" };
    session.ask(deadline, |batch| batch.call(launcher, launcher.name, "GetAddress", &())).ok().flatten()
}

pub fn session_bus(deadline: &Deadline) -> Result<Connection> {
    let address = std::env::var("DBUS_SESSION_BUS_ADDRESS")
        .or_else(|_| std::env::var("XDG_RUNTIME_DIR").map(|folder| format!("unix:path={folder}/bus")));
    let bus = address.ok().and_then(|address| Connection::to_bus(&address, &deadline.at_most(BUS_PATIENCE)).ok());
    bus.ok_or_else(|| {
        let hint = "Set DBUS_SESSION_BUS_ADDRESS to the desktop's session bus, or use `deskhand sandbox start`.";
        Code::DesktopUnavailable.error("There is no D-Bus session bus.", hint).kind("no_session_bus")
    })
}

fn no_bus() -> Error {
    let hint = "Install at-spi2-core and restart the apps, or use `deskhand sandbox start`.";
    Code::DesktopUnavailable.error("There is no accessibility bus.", hint).kind("no_accessibility_bus")
}

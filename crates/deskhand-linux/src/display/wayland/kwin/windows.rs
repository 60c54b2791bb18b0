//! Lists and arranges KWin's windows.

use super::script::Script;
use crate::dbus::Target;
use crate::dbus::session::session_bus;
use crate::display::wayland::client::COMPOSITOR_TIMEOUT;
use crate::display::wayland::consent;
use crate::display::wayland::error::unsupported;
use crate::display::wayland::manager::{ManagedWindow, Manager, app, script_change};
use deskhand_model::*;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Default)]
pub struct KWin(Mutex<Option<Script>>);

#[derive(Deserialize)]
struct Described {
    id: u64,
    pid: u32,
    title: String,
    names: [Value; 2],
    bounds: [i32; 4],
    frame: [i32; 4],
    focused: bool,
    minimized: bool,
    maximized: bool,
    shown: bool,
    modal: bool,
    parent: Option<u64>,
    space: Option<u32>,
    popups: Vec<[i32; 4]>,
    x11: bool,
}

impl From<Described> for ManagedWindow {
    fn from(own: Described) -> Self {
        let rect = |[x, y, width, height]: [i32; 4]| Rect::new(x, y, width, height);
        let popup = |sides: &[i32; 4]| Popup::placed(rect(*sides).in_window(rect(own.bounds)));
        let window = Window {
            popups: own.popups.iter().map(popup).collect(),
            frame: rect(own.frame),
            focused: own.focused,
            minimized: own.minimized,
            maximized: own.maximized,
            on_screen: own.shown,
            modal: own.modal,
            parent: own.parent.map(WindowId),
            space: own.space,
            ..Window::new(WindowId(own.id), own.title, app(&own.names.each_ref(), own.pid), rect(own.bounds))
        };
        Self { window, x11_id: own.x11.then_some(None) }
    }
}

impl KWin {
    /// KWin would let any program load a script, so the person's consent is checked here.
    fn ask<T: DeserializeOwned>(&self, command: &str, arguments: Value, deadline: &Deadline) -> Result<T> {
        consent::given().map_err(|_| {
            let message = "The person has not let deskhand list and arrange KWin's windows.";
            unsupported(message, "They can do so with `deskhand permissions request`.")
        })?;
        let mut slot = self.0.try_lock_for(deadline.left()).ok_or_else(Deadline::timeout)?;
        let script = slot.take().filter(Script::is_waiting).map_or_else(|| Script::load(deadline), Ok)?;
        let answer = slot.insert(script).ask(command, arguments, &deadline.at_most(COMPOSITOR_TIMEOUT))?;
        serde_json::from_value(answer).map_err(Error::internal)
    }

    pub(super) fn uuid(&self, window: WindowId, deadline: &Deadline) -> Result<String> {
        self.ask::<Option<String>>("uuid", json!([window.0]), deadline)?.ok_or_else(Window::closed)
    }

    pub fn unload(&self) {
        self.0.lock().take();
    }
}

impl Manager for KWin {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<ManagedWindow>> {
        Ok(self.ask::<Vec<Described>>("windows", json!([]), deadline)?.into_iter().map(Into::into).collect())
    }

    fn window_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<Option<WindowId>> {
        Ok(self.ask::<Option<u64>>("windowAt", json!([point.x, point.y]), deadline)?.map(WindowId))
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        self.ask("arrange", script_change(window, change), deadline)
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        self.ask("spaces", json!([]), deadline).map(|(names, current)| Spaces { names, current })
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        self.ask("switchSpace", json!([index]), deadline)
    }

    fn pointer(&self, deadline: &Deadline) -> Option<Point<OnScreen>> {
        self.ask("pointer", json!([]), deadline).ok().map(|(x, y)| Point::new(x, y))
    }

    /// KWin has this service only while there are several layouts.
    fn layout(&self, deadline: &Deadline) -> Option<usize> {
        const LAYOUTS: Target = Target { name: "org.kde.KWin", path: "/Layouts" };
        let index = session_bus(deadline)
            .ok()?
            .ask(deadline, |batch| batch.call::<u32>(LAYOUTS, "org.kde.KeyboardLayouts", "getLayout", &()));
        Some(index.ok()?? as usize)
    }
}

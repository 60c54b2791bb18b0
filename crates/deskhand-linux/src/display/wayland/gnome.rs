//! Windows and pictures on GNOME. Its shell does not expose them to other programs, so `extension.js` runs inside it.

use super::extension::ask;
use super::manager::{ManagedWindow, Manager, app, script_change};
use super::{consent, extension};
use crate::apps::{activity, process};
use crate::dbus::BUS;
use deskhand_backend_util::decode_png;
use deskhand_model::*;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

#[derive(Default)]
pub struct Shell {
    /// From the latest list of windows, which is also where a `Window`'s bounds are from. The shell answers only
    /// between frames, so each further call could cost one.
    drawings: Mutex<HashMap<WindowId, Drawing>>,
}

/// How the shell draws a window.
#[derive(Clone)]
struct Drawing {
    scale: f64,
    may_be_hidden: bool,
    /// Back to front.
    popups: Vec<(WindowId, Rect<OnScreen>)>,
}

impl Drawing {
    fn of(window: &Value) -> Self {
        let popup = |own: &Value| Some((WindowId(own["id"].as_u64()?), rect(&own["bounds"])));
        Self {
            scale: window["scale"].as_f64().unwrap_or(1.0),
            may_be_hidden: window["mayBeHidden"] != false,
            popups: window["popups"].as_array().into_iter().flatten().filter_map(popup).collect(),
        }
    }
}

impl Shell {
    fn drawing(&self, window: &Window, deadline: &Deadline) -> Result<Drawing> {
        if !self.drawings.lock().contains_key(&window.id) {
            self.windows(deadline)?;
        }
        self.drawings.lock().get(&window.id).cloned().ok_or_else(Window::closed)
    }

    /// Also of a covered window.
    pub fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        let own = self.capture_parts(window, &[window.content()], deadline)?;
        // A popup may close at any moment.
        let popups = self.drawing(window, deadline)?.popups.into_iter();
        let popups: Vec<_> = popups.filter_map(|(id, area)| capture(id, area, &[area], deadline).ok()).collect();
        Ok(own.with_popups(&popups))
    }

    /// The shell gives pixels only as PNG, and compressing a whole window takes longer than reading its tree.
    pub fn capture_parts(&self, window: &Window, parts: &[Rect<InWindow>], deadline: &Deadline) -> Result<Picture> {
        consent::given()?;
        self.keep_awake(window, deadline)?;
        let parts = parts.iter().filter_map(|part| part.on_screen(window.bounds).intersect(window.bounds));
        capture(window.id, window.bounds, &parts.collect::<Vec<_>>(), deadline)
    }
}

/// A picture of an area of a window, which is black outside `parts`.
fn capture(window: WindowId, area: Rect<OnScreen>, parts: &[Rect<OnScreen>], deadline: &Deadline) -> Result<Picture> {
    let (width, height, pieces) = extension::capture_window(window, area, parts, deadline)?;
    if width == 0 {
        return Err(Window::closed());
    }
    let mut whole = Picture::black(area, width, height);
    for (left, top, png) in pieces {
        whole.paste(&decode_png(&png, area)?, left.into(), top.into());
    }
    Ok(whole)
}

pub fn capture_screen(area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
    consent::given()?;
    decode_png(&extension::capture_screen(area, deadline)?, area)
}

fn rect(json: &Value) -> Rect<OnScreen> {
    let [x, y, width, height] = [0, 1, 2, 3].map(|side| json[side].as_i64().unwrap_or_default() as i32);
    Rect::new(x, y, width, height)
}

/// The process that owns this name on the session bus, or else the only one there that runs a program of this name.
fn process_called(id: &str, deadline: &Deadline) -> Option<u32> {
    if let Some(owner) = extension::owner(id, deadline).ok()? {
        return Some(owner);
    }
    let names: Vec<String> = extension::call(deadline, |batch| batch.call(BUS, BUS.name, "ListNames", &())).ok()??;
    let connections = names.iter().filter(|name| name.starts_with(':'));
    let mut pids: BTreeSet<_> = connections.filter_map(|name| extension::owner(name, deadline).ok()?).collect();
    pids.retain(|pid| process::names(*pid).iter().any(|name| name == id));
    pids.pop_first().filter(|_| pids.is_empty())
}

impl Manager for Shell {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<ManagedWindow>> {
        let (all, shell) = (ask("windows", json!([]), deadline)?, extension::shell_process(deadline)?);
        let listed = |own: &Value| {
            let (number, is) = (|field: &str| own[field].as_u64(), |field: &str| own[field] == true);
            let pid = match number("pid").unwrap_or_default() as u32 {
                // mutter 44 and later make a socket pair for Files and for the portal, and that has the shell's
                // credentials. GTK names such a window after its application or its program.
                pid if Some(pid) == shell => own["class"].as_str().and_then(|id| process_called(id, deadline)),
                pid => Some(pid),
            };
            let app = app(&[&own["class"]], pid.unwrap_or_default());
            let (bounds, drawing) = (rect(&own["bounds"]), Drawing::of(own));
            let popup = |(_, own): &(_, Rect<OnScreen>)| Popup::placed(own.in_window(bounds));
            let window = Window {
                popups: drawing.popups.iter().map(popup).collect(),
                focused: is("focused"),
                minimized: is("minimized"),
                maximized: is("maximized"),
                on_screen: is("shown"),
                modal: is("modal"),
                parent: number("parent").map(WindowId),
                space: number("space").map(|space| space as u32),
                ..Window::new(WindowId(number("id")?), own["title"].as_str().unwrap_or_default().into(), app, bounds)
            };
            let drawing = (window.id, drawing);
            Some((ManagedWindow { window, x11_id: is("legacy").then_some(None) }, drawing))
        };
        let (windows, drawings) = all.as_array().into_iter().flatten().filter_map(listed).unzip();
        *self.drawings.lock() = drawings;
        Ok(windows)
    }

    fn window_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<Option<WindowId>> {
        Ok(ask("windowAt", json!([point.x, point.y]), deadline)?.as_u64().map(WindowId))
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        ask("arrange", script_change(window, change), deadline).map(drop)
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        let [count, current] =
            serde_json::from_value::<[u32; 2]>(ask("spaces", json!([]), deadline)?).map_err(Error::internal)?;
        Ok(Spaces { names: (1..=count).map(|number| format!("Workspace {number}")).collect(), current })
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        ask("switchSpace", json!([index]), deadline).map(drop)
    }

    fn scale(&self, window: &Window, deadline: &Deadline) -> Result<f64> {
        Ok(self.drawing(window, deadline).map_or(1.0, |own| own.scale))
    }

    /// mutter asks a covered window for no frames, and from 45 tells it that it is suspended. Its picture then stays as
    /// it was, and so does the tree of a browser.
    fn keep_awake(&self, window: &Window, deadline: &Deadline) -> Result<()> {
        /// The app has caught up once it has been idle for a few frames.
        const QUIET: Duration = Duration::from_millis(100);
        /// An app that animates is never idle.
        const WAKE_TIMEOUT: Duration = Duration::from_secs(2);
        const POLL: Duration = Duration::from_millis(5);
        let may_be_hidden = self.drawing(window, deadline).is_ok_and(|own| own.may_be_hidden);
        if !may_be_hidden || ask("wake", json!([window.id.0]), deadline)? != true {
            return Ok(());
        }
        let (processes, mut last_busy) = (activity::with_descendants(window.app.pid), deadline.now());
        let is_quiet = || {
            if processes.iter().copied().any(activity::is_working) {
                last_busy = deadline.now();
            }
            Ok(deadline.since(last_busy) >= QUIET)
        };
        deadline.at_most(WAKE_TIMEOUT.min(deadline.left() / 2)).until(POLL, is_quiet).map(drop)
    }

    fn pointer(&self, deadline: &Deadline) -> Option<Point<OnScreen>> {
        let [x, y] = serde_json::from_value(ask("pointer", json!([]), deadline).ok()?).ok()?;
        Some(Point::new(x, y))
    }

    /// The shell compiles its input sources into keymaps three at a time.
    fn layout(&self, deadline: &Deadline) -> Option<usize> {
        Some(ask("layout", json!([]), deadline).ok()?.as_u64()? as usize % 3)
    }
}

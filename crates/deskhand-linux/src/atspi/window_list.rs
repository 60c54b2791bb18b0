//! Lists windows through accessibility, for the details that a Wayland compositor does not provide.

use super::app::App;
use super::frame::{Frame, TopLevel, top_levels};
use super::registry::Accessibility;
use crate::apps::process;
use crate::toolkits::native::{self, State};
use deskhand_backend_util::Workers;
use deskhand_model::{Deadline, InWindow, Rect, Result, Role, Window, WindowId};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

/// How long to wait for the apps, which are queried in parallel. A slower app is listed from its last answer.
const LIST_TIMEOUT: Duration = Duration::from_millis(300);
/// How long a worker waits for an unresponsive app. Meanwhile other callers skip that app instead of waiting.
const WORKER_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct WindowList {
    workers: Workers,
    last_answers: Mutex<HashMap<u32, Vec<AppWindow>>>,
}

/// A top level that is showing.
#[derive(Clone)]
pub struct AppWindow {
    pub pid: u32,
    pub title: String,
    pub extents: Rect<InWindow>,
    /// `Window`, `Dialog`, `Menu` or `Tooltip`.
    pub role: Role,
    pub active: bool,
    pub modal: bool,
    /// The app did not answer in time, so this is what it said earlier.
    pub is_stale: bool,
    /// The name that an app gives itself, where the bus sees only a proxy's process.
    proxied_name: Option<String>,
    frame: Frame,
}

impl AppWindow {
    pub fn is_popup(&self) -> bool {
        matches!(self.role, Role::Menu | Role::Tooltip)
    }

    pub fn app(&self) -> deskhand_model::App {
        match &self.proxied_name {
            Some(name) => deskhand_model::App { name: name.to_lowercase(), pid: self.pid, aliases: vec![name.clone()] },
            None => process::app(self.pid),
        }
    }

    /// An id for a window that the compositor does not list.
    pub fn id(&self) -> WindowId {
        WindowId(1 << 32 | BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.frame.object) >> 32)
    }
}

fn ask(app: &Arc<App>, deadline: &Deadline) -> Result<Vec<AppWindow>> {
    const TOOL_TIP: u32 = 64;
    const DIALOGS: [u32; 3] = [2, 16, native::FILE_CHOOSER];
    let mut conn = app.connection(deadline)?;
    let mut app_windows = top_levels(&mut conn)?;
    app_windows.retain(|top| {
        top.state.contains(if app.toolkit.tree.reports_showing { State::SHOWING } else { State::VISIBLE })
    });
    let roles = conn.ask_each(&app_windows, |batch, top| top.object.role(batch))?;
    // A Flatpak app reaches the bus through one.
    let proxied_name = process::is_bus_proxy(app.pid).then(|| conn.ask(|batch| app.root.name(batch))).transpose()?;
    let proxied_name = proxied_name.flatten().filter(|name| !name.is_empty());
    let first = app_windows.first().map(|top| top.object.clone());
    let describe = |(top, native_role): (TopLevel, Option<u32>)| {
        let is_first = first.as_ref() == Some(&top.object);
        let (x, y, width, height) = top.extents.filter(|(.., width, height)| *width > 1 && *height > 1)?;
        let role = match native_role? {
            TOOL_TIP => Role::Tooltip,
            native::POPUP_MENU | native::MENU => Role::Menu,
            role if DIALOGS.contains(&role) => Role::Dialog,
            role => (app.toolkit.windows.role)(role, &top.name).unwrap_or(Role::Window),
        };
        // When in doubt a dialog is modal: acting behind a modal one is worse than being blocked by one that is not.
        let modal = top.state.contains(State::MODAL)
            || (role == Role::Dialog && app.toolkit.windows.hides_modality && !is_first);
        let active = top.state.contains(State::ACTIVE);
        let (extents, frame) = (Rect::new(x, y, width, height), Frame::of(app.clone(), top.object, native_role));
        let (title, proxied_name) = (top.name, proxied_name.clone());
        Some(AppWindow { pid: app.pid, title, extents, role, active, modal, is_stale: false, proxied_name, frame })
    };
    Ok(app_windows.into_iter().zip(roles).filter_map(describe).collect())
}

impl WindowList {
    /// The windows of the processes that are `wanted`, each app's oldest first.
    pub fn list(
        &self,
        accessibility: &Arc<Accessibility>,
        wanted: impl Fn(u32) -> bool,
        deadline: &Deadline,
    ) -> Result<Vec<AppWindow>> {
        let (registry, WindowList { workers, last_answers }) =
            (Arc::new(accessibility.registry(|| None, deadline)?), self);
        let mut pids: Vec<_> = registry.roots.iter().map(|(_, pid)| *pid).filter(|pid| wanted(*pid)).collect();
        pids.sort_unstable();
        pids.dedup();
        let start = |pid: u32| {
            let (accessibility, registry) = (accessibility.clone(), registry.clone());
            let work = move || -> Result<Vec<_>> {
                let (roots, deadline) =
                    (registry.roots.iter().filter(|(_, own)| *own == pid), &Deadline::after(WORKER_TIMEOUT));
                roots.map(|(root, _)| ask(&accessibility.app(&registry, root, pid, deadline)?, deadline)).collect()
            };
            Some((pid, workers.start(pid, work).ok()?))
        };
        let (jobs, timeout): (Vec<_>, _) =
            (pids.iter().copied().filter_map(start).collect(), deadline.at_most(LIST_TIMEOUT));
        let answers: Vec<_> =
            jobs.into_iter().filter_map(|(pid, job)| Some((pid, job.finish(&timeout).ok()?.ok()?.concat()))).collect();
        let mut last_answers = last_answers.lock();
        last_answers.retain(|pid, _| registry.roots.iter().any(|(_, own)| own == pid));
        // The focus may have moved on since an earlier answer, and keys would follow it.
        last_answers.values_mut().flatten().for_each(|top| (top.is_stale, top.active) = (true, false));
        last_answers.extend(answers);
        Ok(pids.iter().filter_map(|pid| last_answers.get(pid)).flatten().cloned().collect())
    }
}

impl Accessibility {
    /// Makes a window, with no position, of a top level, and records which that is.
    pub fn window_of(&self, top: &AppWindow) -> Window {
        let size = Rect::new(0, 0, top.extents.width, top.extents.height);
        let window =
            Window { placed: false, focused: top.active, ..Window::new(top.id(), top.title.clone(), top.app(), size) };
        self.remember(&window, top.frame.clone());
        window
    }
}

//! The windows that apps say they have, for what a Wayland compositor does not tell.

use super::Accessibility;
use super::app::App;
use super::frame::{Frame, top_levels};
use crate::toolkits::native::{self, State};
use deskhand_model::{Deadline, InWindow, Rect, Result, Role, Window, WindowId, Workers};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

/// How long the apps may take, side by side. One that takes longer is listed as it last answered.
const ASKING: Duration = Duration::from_millis(300);
/// How long a worker stays with an app that does not answer, and so spares others the wait.
const SULKING: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Census {
    workers: Workers,
    told: Mutex<HashMap<u32, Vec<Top>>>,
}

/// A top level that is showing.
#[derive(Clone)]
pub struct Top {
    pub pid: u32,
    pub title: String,
    pub extents: Rect<InWindow>,
    /// `Window`, `Dialog`, `Menu` or `Tooltip`.
    pub role: Role,
    pub active: bool,
    pub modal: bool,
    frame: Frame,
}

impl Top {
    /// For a window that the compositor gives no number.
    pub fn id(&self) -> WindowId {
        WindowId(1 << 32 | BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.frame.object) >> 32)
    }
}

fn ask(app: &Arc<App>, deadline: &Deadline) -> Result<Vec<Top>> {
    const TOOL_TIP: u32 = 64;
    const DIALOGS: [u32; 3] = [2, 16, native::FILE_CHOOSER];
    let mut link = app.link(deadline)?;
    let mut tops = top_levels(&mut link)?;
    tops.retain(|top| {
        top.state.contains(if app.toolkit.tree.reports_showing { State::SHOWING } else { State::VISIBLE })
    });
    let roles = link.ask_each(&tops, |batch, top| top.object.role(batch))?;
    let first = tops.first().map(|top| top.object.clone());
    let describe = |(top, role): (super::frame::TopLevel, Option<u32>)| {
        let is_first = first.as_ref() == Some(&top.object);
        let (x, y, width, height) = top.extents.filter(|(.., width, height)| *width > 1 && *height > 1)?;
        let role = match role? {
            TOOL_TIP => Role::Tooltip,
            native::POPUP_MENU | native::MENU => Role::Menu,
            role if DIALOGS.contains(&role) => Role::Dialog,
            role => (app.toolkit.windows.role)(role, &top.name).unwrap_or(Role::Window),
        };
        // To act through a modal dialog would be worse than to be kept waiting by another.
        let modal = top.state.contains(State::MODAL)
            || (role == Role::Dialog && app.toolkit.windows.hides_modality && !is_first);
        let active = top.state.contains(State::ACTIVE);
        let (extents, frame) = (Rect::new(x, y, width, height), Frame::of(app.clone(), top.object));
        Some(Top { pid: app.pid, title: top.name, extents, role, active, modal, frame })
    };
    Ok(tops.into_iter().zip(roles).filter_map(describe).collect())
}

impl Accessibility {
    /// Of the processes that are `wanted`, each app's oldest first.
    pub fn tops(self: &Arc<Self>, wanted: impl Fn(u32) -> bool, deadline: &Deadline) -> Result<Vec<Top>> {
        let (registry, Census { workers, told }) = (Arc::new(self.registry(|| None, deadline)?), &self.census);
        let mut pids: Vec<_> = registry.roots.iter().map(|(_, pid)| *pid).filter(|pid| wanted(*pid)).collect();
        pids.sort_unstable();
        pids.dedup();
        let start = |pid: u32| {
            let (this, registry) = (self.clone(), registry.clone());
            let work = move || -> Result<Vec<_>> {
                let (roots, deadline) =
                    (registry.roots.iter().filter(|(_, own)| *own == pid), &Deadline::after(SULKING));
                roots.map(|(root, _)| ask(&this.app(&registry, root, pid, deadline)?, deadline)).collect()
            };
            Some((pid, workers.start(pid, work).ok()?))
        };
        let (jobs, patience): (Vec<_>, _) =
            (pids.iter().copied().filter_map(start).collect(), deadline.at_most(ASKING));
        let answers: Vec<_> =
            jobs.into_iter().filter_map(|(pid, job)| Some((pid, job.finish(&patience).ok()?.ok()?.concat()))).collect();
        let mut told = told.lock();
        told.retain(|pid, _| registry.roots.iter().any(|(_, own)| own == pid));
        told.extend(answers);
        Ok(pids.iter().filter_map(|pid| told.get(pid)).flatten().cloned().collect())
    }

    /// Notes that a window was made from this top level.
    pub fn bind(&self, window: &Window, top: &Top) {
        self.remember(window, top.frame.clone());
    }
}

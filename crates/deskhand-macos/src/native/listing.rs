//! Windows and Spaces.

use super::element::Ui;
use super::{Mac, apps, capture, cf, hand, private};
use crate::ax::{Ax, Value, sent};
use crate::census::{self, Entry, Report, Told};
use crate::{perform, spaces};
use deskhand_model::*;
use objc2_core_graphics::{CGWindowListCopyWindowInfo, CGWindowListOption};
use parking_lot::Mutex;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

/// How long the apps may take, side by side. One that takes longer is listed as it last answered.
const ASKING: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Census {
    workers: Workers,
    told: Mutex<HashMap<u32, Told<Ui>>>,
    /// An element goes on working after its window has left the current Space, and its app's list with it.
    elements: Mutex<HashMap<WindowId, Ui>>,
}

fn list(option: CGWindowListOption) -> Vec<Entry> {
    let list =
        CGWindowListCopyWindowInfo(option | CGWindowListOption::ExcludeDesktopElements, 0).map(|list| cf::json(&list));
    list.unwrap_or_default().as_array().into_iter().flatten().filter_map(Entry::parse).collect()
}

/// Front to back.
pub fn on_screen() -> Vec<Entry> {
    list(CGWindowListOption::OptionOnScreenOnly)
}

fn all_spaces() -> Result<Vec<spaces::Space>> {
    private::spaces().ok_or_else(|| {
        Code::NotSupported.error("This version of macOS does not tell its Spaces.", "Use Mission Control.")
    })
}

impl Census {
    pub fn element(&self, window: &Window) -> Result<Ui> {
        self.elements.lock().get(&window.id).cloned().ok_or_else(|| match window.on_screen {
            _ if !super::shell::is_trusted() => crate::ax::Fault::NOT_PERMITTED.into(),
            true => Error::unresponsive(),
            false => Code::NotActionable
                .error("macOS shows nothing of a window on another Space.", "Run `deskhand window focus --foreground`.")
                .kind("other_space"),
        })
    }

    fn take(&self, deadline: &Deadline) -> Vec<Window> {
        let mut entries = on_screen();
        entries.extend(list(CGWindowListOption::OptionAll).into_iter().filter(|entry| !entry.on_screen));
        let own = |pid: u32| entries.iter().filter(move |entry| entry.pid == pid);
        let matters = |(app, in_dock): &(App, bool)| {
            *in_dock || own(app.pid).any(|entry| entry.on_screen && (entry.layer < 20 || census::is_shell(app)))
        };
        let pids: BTreeSet<_> = entries.iter().map(|entry| entry.pid).collect();
        let apps: Vec<_> = pids.into_iter().filter_map(apps::running).filter(matters).map(|(app, _)| app).collect();
        let start = |app: &App| {
            let (pid, app, entries) = (app.pid, app.clone(), own(app.pid).cloned().collect::<Vec<_>>());
            Some((pid, self.workers.start(pid, move || census::ask(&Ui::patient(pid), &app, &entries)).ok()?))
        };
        let (jobs, patience): (Vec<_>, _) = (apps.iter().filter_map(start).collect(), deadline.at_most(ASKING));
        let answers: Vec<_> =
            jobs.into_iter().filter_map(|(pid, job)| Some((pid, job.finish(&patience).ok()?.ok()?))).collect();

        let mut told = self.told.lock();
        told.retain(|pid, _| apps.iter().any(|app| app.pid == *pid));
        told.extend(answers);
        let windows_of = |app: &App| told.get(&app.pid).map(|told| told.iter().map(|(window, _)| window).collect());
        let reports: Vec<_> = apps.iter().map(|app| Report { app, told: windows_of(app) }).collect();
        let spaces = private::spaces().unwrap_or_default();
        let space_of = |window| {
            let id = private::space_of(window)?;
            (0..).zip(&spaces).find(|(_, space)| space.id == id).map(|(index, space)| (index, space.shown))
        };
        let windows = census::merge(&entries, &reports, space_of);
        let mut elements = self.elements.lock();
        elements.extend(told.values().flatten().map(|(window, ax)| (window.id, ax.clone())));
        elements.retain(|id, _| windows.iter().any(|window| window.id == *id));
        windows
    }
}

/// Activation is asynchronous, and since macOS 14 AppKit's own call may be ignored.
pub fn activate(window: &Ui) -> Result<()> {
    let app = window.application();
    for (ax, name, on) in [
        (&app, "AXHidden", false),
        (window, "AXMinimized", false),
        (window, "AXMain", true),
        (&app, "AXFrontmost", true),
    ] {
        sent(ax.set(name, Value::Flag(on)))?;
    }
    sent(window.perform("AXRaise")).map(drop)
}

impl Windows for Mac {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<Window>> {
        let mut windows = self.census.take(deadline);
        let mut zoomed = self.zoomed.lock();
        zoomed.retain(|id, _| windows.iter().any(|window| window.id == *id));
        for window in &mut windows {
            window.maximized |= zoomed.get(&window.id).is_some_and(|[_, full]| *full == window.bounds);
        }
        Ok(windows)
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        if let Arrange::MoveToSpace(index) = change {
            let space = all_spaces()?.into_iter().nth(index as usize);
            let moved = space.and_then(|space| private::move_to_space(window.id.0 as u32, space.id));
            return moved.ok_or_else(|| {
                Code::NotSupported.error("This version of macOS cannot do that.", "Use Mission Control.")
            });
        }
        // Its Space may have come into view just now.
        self.census.take(deadline);
        let (ax, now) = (self.census.element(window)?, window.bounds);
        let set = |ax: &Ui, name, on| sent(ax.set(name, Value::Flag(on))).map(drop);
        match change {
            Arrange::Focus => activate(&ax),
            Arrange::Place([x, y, width, height]) => {
                let to = Rect::new(
                    x.unwrap_or(now.x),
                    y.unwrap_or(now.y),
                    width.unwrap_or(now.width),
                    height.unwrap_or(now.height),
                );
                perform::place(&ax, to)
            }
            Arrange::Minimize => set(&ax, "AXMinimized", true),
            Arrange::Hide => set(&ax.application(), "AXHidden", true),
            Arrange::Restore if window.minimized => {
                set(&ax.application(), "AXHidden", false).and(set(&ax, "AXMinimized", false))
            }
            // The green button would make a new Space, and take the person there.
            Arrange::Maximize => {
                let full = capture::work_area(now.centre()).unwrap_or(now);
                self.zoomed.lock().insert(window.id, [now, full]);
                perform::place(&ax, full)
            }
            Arrange::Restore => {
                let before = self.zoomed.lock().remove(&window.id);
                before.map_or_else(|| set(&ax, "AXFullScreen", false), |[before, _]| perform::place(&ax, before))
            }
            Arrange::Close | Arrange::MoveToSpace(_) => {
                let button = ax.read(["AXCloseButton", "AXCancelButton"])?.iter().find_map(Value::element);
                let none =
                    || Code::NotSupported.error("The window has no close button.", "Use `deskhand dialog click`.");
                sent(button.ok_or_else(none)?.perform("AXPress")).map(drop)
            }
        }
    }

    fn spaces(&self, _: &Deadline) -> Result<Spaces> {
        let spaces = all_spaces()?;
        let name = |space: &spaces::Space| {
            format!("{} on display {}", if space.full_screen { "Full screen" } else { "Desktop" }, space.display + 1)
        };
        let current = spaces.iter().position(|space| space.shown).unwrap_or_default() as u32;
        Ok(Spaces { names: spaces.iter().map(name).collect(), current })
    }

    /// By Mission Control's shortcuts: the private call leaves the Dock believing in the old Space.
    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        const SLIDING: Duration = Duration::from_millis(1500);
        let distance = || Ok::<_, Error>(spaces::distance(&all_spaces()?, index as usize).unwrap_or(0));
        let steps = distance()?;
        for _ in 0..steps.abs() {
            let before = distance()?;
            hand::system_chord(&self.turns, &[Key::Ctrl, if steps > 0 { Key::Right } else { Key::Left }], deadline)?;
            if !deadline.at_most(SLIDING).until(SLIDING / 50, || Ok(distance()? != before))? {
                break;
            }
        }
        Ok(())
    }
}

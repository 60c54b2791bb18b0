//! The backend traits, over the fake world.

mod capture;
mod clipboard;
mod host;
mod input;
mod shell;
mod tree;
mod windows;

use crate::app::FakeApp;
use crate::clock::VirtualClock;
use crate::world::{Process, Ui, World};
use deskhand_model::{App, Clock, Deadline, Error, OnScreen, Platform, Rect, Result, Window, WindowId};
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

type Hook = Box<dyn FnOnce() + Send>;

/// Clones share one desktop.
#[derive(Clone, Default)]
pub struct FakeDesktop {
    pub clock: Arc<VirtualClock>,
    world: Arc<Mutex<World>>,
    installed: Arc<Mutex<Vec<FakeApp>>>,
    platform: Arc<Mutex<Platform>>,
    started: Arc<AtomicU32>,
    permitted: Arc<AtomicBool>,
    after_listing: Arc<Mutex<Option<Hook>>>,
    during_hang: Arc<Mutex<Option<Hook>>>,
}

impl FakeDesktop {
    /// Makes an app available to `launch`.
    pub fn install(&self, app: FakeApp) {
        self.installed.lock().push(app);
    }

    /// Claims to be another system than Linux. Its apps behave as before.
    pub fn set_platform(&self, platform: Platform) {
        *self.platform.lock() = platform;
    }

    /// Starts an app. Processes are numbered from 101, and windows from 1.
    pub fn start(&self, app: FakeApp) -> u32 {
        let (mut world, pid) = (self.world(), 101 + self.started.fetch_add(1, Relaxed));
        let script = app.behaviour.scripts.get("start").cloned();
        let identity = App { name: app.name.clone(), pid, aliases: vec![app.name] };
        world.processes.insert(pid, Process { app: identity, behaviour: app.behaviour, disturbances: Vec::new() });
        let window = world.open_window(pid, &app.title, &app.outline);
        window.kind = app.kind;
        let (window, now) = (window.id, self.clock.now());
        script.inspect(|script| script(&mut Ui { world: &mut world, pid, window, now }));
        pid
    }

    /// Has the app of a window do something by itself.
    pub fn script<T>(&self, window: u64, script: impl FnOnce(&mut Ui) -> T) -> T {
        self.with_ui(WindowId(window), script).expect("no such window")
    }

    /// From now on it tells neither who uses the clipboard nor where things are drawn, and does not claim to list every
    /// window, like some Wayland compositors.
    pub fn become_secretive(&self) {
        self.world().is_secretive = true;
    }

    /// The input that apps have received since this was last asked.
    pub fn take_log(&self) -> Vec<String> {
        std::mem::take(&mut self.world().log)
    }

    /// Where overlays have been drawn since this was last asked.
    pub fn take_overlays(&self) -> Vec<Rect<OnScreen>> {
        std::mem::take(&mut self.world().overlays)
    }

    /// How often a window has been read since this was last asked.
    pub fn take_reads(&self) -> usize {
        std::mem::take(&mut self.world().reads)
    }

    pub fn has_had_input(&self, pid: u32) -> bool {
        self.world().touched.contains(&pid)
    }

    /// Runs once, after the next list of windows is made and before it is returned.
    pub fn after_next_listing(&self, hook: impl FnOnce() + Send + 'static) {
        *self.after_listing.lock() = Some(Box::new(hook));
    }

    /// Runs once, while the next caller of a hung app waits.
    pub fn during_next_hang(&self, hook: impl FnOnce() + Send + 'static) {
        *self.during_hang.lock() = Some(Box::new(hook));
    }

    fn world(&self) -> MutexGuard<'_, World> {
        let mut world = self.world.lock();
        world.advance_to(self.clock.now());
        world
    }

    fn with_ui<T>(&self, window: WindowId, work: impl FnOnce(&mut Ui) -> T) -> Result<T> {
        let mut world = self.world();
        let pid = world.window(window).ok_or_else(Window::closed)?.0.app.pid;
        Ok(work(&mut Ui { world: &mut world, pid, window, now: self.clock.now() }))
    }

    /// A request that the app itself must answer.
    fn ask<T>(&self, window: &Window, deadline: &Deadline, work: impl FnOnce(&mut Ui) -> T) -> Result<T> {
        const ROUND_TRIP: Duration = Duration::from_millis(2);
        self.clock.sleep(ROUND_TRIP);
        if self.with_ui(window.id, |ui| ui.behaviour().hung)? {
            run_once(&self.during_hang);
            deadline.sleep(deadline.left())?;
            return Err(Error::unresponsive());
        }
        self.with_ui(window.id, work)
    }
}

fn run_once(hook: &Mutex<Option<Hook>>) {
    let hook = hook.lock().take();
    hook.into_iter().for_each(|hook| hook());
}

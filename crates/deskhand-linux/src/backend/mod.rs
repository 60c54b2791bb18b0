//! Implements the backend traits, by combining accessibility with the display server.

mod capabilities;
mod shell;
mod tree;

use crate::apps::exits::Exits;
use crate::apps::process::{self, Process};
use crate::apps::{activity, installed, launch, restart};
use crate::atspi::Accessibility;
use crate::display::{self, GuardTarget, Server, WaitLimit};
use crate::shell::screen_saver;
use deskhand_model::*;
use parking_lot::Mutex;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

/// Connects lazily, so that operations that need no display or bus work without one.
#[derive(Default)]
pub struct Linux {
    server: Mutex<Option<Arc<dyn Server>>>,
    accessibility: Arc<Accessibility>,
    exits: Exits,
}

/// The display server, with the deadline of the call that is using it.
struct ServerInUse {
    server: Arc<dyn Server>,
    _limit: WaitLimit,
}

impl Deref for ServerInUse {
    type Target = dyn Server;
    fn deref(&self) -> &Self::Target {
        &*self.server
    }
}

impl Linux {
    /// Reconnects if the connection to the display server was lost.
    fn server(&self, deadline: &Deadline) -> Result<ServerInUse> {
        let (limit, mut slot) = (WaitLimit::new(deadline), self.server.lock());
        let server = slot
            .take()
            .filter(|server| server.is_alive())
            .map_or_else(|| display::open(&self.accessibility, deadline), Ok)?;
        let server = slot.insert(server).clone();
        drop(slot);
        server.check_stall().map(|()| ServerInUse { server, _limit: limit })
    }
}

impl Host for Linux {
    fn platform(&self) -> deskhand_model::Platform {
        deskhand_model::Platform::Linux
    }

    fn capabilities(&self, deadline: &Deadline) -> Vec<Capability> {
        self.check_capabilities(deadline)
    }

    fn unresponsive_apps(&self, pids: &[u32], deadline: &Deadline) -> Result<Vec<u32>> {
        let server = self.server(deadline)?;
        Ok(self.accessibility.registry(|| server.accessibility_bus(), deadline)?.unresponsive(pids, deadline))
    }

    fn toolkit_delay(&self, window: &Window) -> Duration {
        self.accessibility.known_frame(window).map_or(UNKNOWN_TOOLKIT_DELAY, |frame| frame.toolkit_delay())
    }

    fn busy_probe(&self, window: &Window) -> Box<dyn Fn() -> bool> {
        // A page runs in a process of its own. The children of any other app, such as a terminal, work for themselves.
        let has_pages = self.accessibility.known_frame(window).is_some_and(|frame| frame.has_pages());
        let processes = if has_pages { activity::with_descendants(window.app.pid) } else { vec![window.app.pid] };
        Box::new(move || processes.iter().copied().any(activity::is_working))
    }

    fn work_meter(&self, window: &Window) -> Option<WorkMeter> {
        let pid = self.accessibility.known_frame(window)?.updating_process()?;
        activity::main_thread_time(pid)?;
        // An app that has ended reads as zero, which is a change too.
        Some(Box::new(move || activity::main_thread_time(pid).unwrap_or_default()))
    }

    fn find_app(&self, name: &str, caller: &Caller) -> Result<Program> {
        installed::resolve(name, caller).map(|resolved| resolved.program)
    }

    fn installed_apps(&self, caller: &Caller) -> Result<Vec<Program>> {
        Ok(installed::list(caller))
    }

    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Box<dyn Launched>> {
        let server = self.server(deadline)?;
        let prepared = launch::PreparedLaunch::new(launch, server.accessibility_bus(), &display::guessed_variables())?;
        if launch.second_pointer {
            server.prepare_second_pointer(deadline)?;
        }
        let guard =
            if launch.foreground { None } else { Some(server.watch(GuardTarget::Launch(prepared.processes.clone()))?) };
        prepared.start(launch.caller, guard, &self.exits)
    }

    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        process::command(pid, caller).ok_or_else(|| {
            Code::NotSupported.error("The app's command line cannot be read.", "Use `app quit` and `app launch`.")
        })
    }

    fn restart_command(&self, app: &App, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        if self.is_part_of_desktop(app.pid) { Err(Error::part_of_desktop()) } else { restart::command(app, caller) }
    }

    fn is_running(&self, pid: u32) -> bool {
        Process::find(pid).is_some()
    }

    fn exit_of(&self, pid: u32) -> Option<Exit> {
        self.exits.of(pid)
    }

    fn is_part_of_desktop(&self, pid: u32) -> bool {
        let server = self.server.lock().clone();
        server.is_some_and(|server| server.is_compositor(pid))
    }

    fn quit(&self, _: u32) -> Result<bool> {
        Ok(false)
    }

    fn kill(&self, pid: u32) -> Result<()> {
        if self.is_part_of_desktop(pid) {
            return Err(Error::part_of_desktop());
        }
        if process::is_bus_proxy(pid) {
            let message =
                "This desktop tells only the process that connects the app to the bus, and not the app's own.";
            return Err(
                Code::NotSupported.error(message, "Quit it without --force, or run `flatpak kill` with its id.")
            );
        }
        let killed = Process::find(pid).map_or(Ok(()), |process| process.signal(rustix::process::Signal::KILL));
        killed.map_err(|error| {
            Code::PermDenied
                .error(format!("Process {pid} cannot be ended: {error}."), "End it as the user who owns it.")
        })
    }

    fn shut_down(&self) {
        if let Some(server) = self.server.lock().take() {
            server.shut_down();
        }
    }
}

impl Windows for Linux {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<Window>> {
        self.server(deadline)?.windows(deadline)
    }

    fn unlisted_windows(&self, deadline: &Deadline) -> Result<Option<&'static str>> {
        self.server(deadline)?.unlisted_windows(deadline)
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        self.server(deadline)?.arrange(window, change, deadline)
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        self.server(deadline)?.spaces(deadline)
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        self.server(deadline)?.switch_space(index, deadline)
    }
}

impl Clipboard for Linux {
    fn offer(&self, deadline: &Deadline) -> Result<Offer> {
        self.server(deadline)?.offer(deadline)
    }

    fn fetch(&self, format: &str, max_bytes: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        self.server(deadline)?.fetch(format, max_bytes, deadline)
    }

    fn fetch_all(&self, max_bytes: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        self.server(deadline)?.fetch_all(max_bytes, deadline)
    }

    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        self.server(deadline)?.put(clips, deadline)
    }

    fn lending(&self, window: &Window, deadline: &Deadline) -> Result<Lending> {
        self.server(deadline)?.lending(window, deadline)
    }

    fn put_for(&self, pid: u32, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        self.server(deadline)?.put_for(pid, clips, deadline)
    }

    fn holds_clipboard(&self) -> bool {
        self.server.lock().as_ref().is_some_and(|server| server.holds_clipboard())
    }
}

impl Input for Linux {
    fn routes(&self, window: &Window, gesture: Gesture, deadline: &Deadline) -> Result<Vec<Route>> {
        self.server(deadline)?.routes(window, gesture, deadline)
    }

    fn open_input(
        &self,
        window: &Window,
        mode: InputMode,
        second_pointer: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn InputSession>> {
        if matches!(mode, InputMode::Foreground { .. }) && screen_saver::is_active(deadline) {
            return Err(Error::screen_locked());
        }
        self.server(deadline)?.open_input(window, mode, second_pointer, deadline)
    }

    fn await_input(&self, window: &Window, deadline: &Deadline) -> Result<bool> {
        self.server(deadline)?.await_input(window, deadline)
    }

    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.server(deadline)?.guard(window, deadline)
    }

    fn guard_process(&self, pid: u32, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.server(deadline)?.guard_process(pid, deadline)
    }
}

impl Capture for Linux {
    fn screens(&self, deadline: &Deadline) -> Result<Vec<Screen>> {
        self.server(deadline)?.screens(deadline)
    }

    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        self.server(deadline)?.capture_window(window, deadline)
    }

    fn capture_parts(&self, window: &Window, parts: &[Rect<InWindow>], deadline: &Deadline) -> Result<Picture> {
        self.server(deadline)?.capture_parts(window, parts, deadline)
    }

    fn capture_screen(&self, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
        self.server(deadline)?.capture_screen(area, deadline)
    }

    fn layers(&self, windows: &[Window], deadline: &Deadline) -> Result<Option<Vec<Layer>>> {
        self.server(deadline)?.layers(windows, deadline)
    }

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        const TIMEOUT: Duration = Duration::from_secs(3);
        self.server(&Deadline::after(TIMEOUT))?.overlay()
    }
}

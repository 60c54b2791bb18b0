//! The Linux backend: trees and actions through AT-SPI; windows, pictures and input through X11 or
//! Wayland.

#![cfg(target_os = "linux")]

mod atspi;
mod dbus;
mod launch;
mod process;
pub mod sandbox;
mod server;
mod shell;
mod toolkits;
mod wayland;
mod x11;

pub use dbus::calls as bus_calls;
pub use launch::detached;
pub use process::login_environment;

use atspi::{Accessibility, Frame};
use deskhand_model::*;
use parking_lot::Mutex;
use process::Process;
use server::Server;
use std::sync::Arc;
use std::time::Duration;

/// How long an app may take to put a new window, or a page, on the accessibility bus.
const TREE_PATIENCE: Duration = Duration::from_millis(1000);
const TREE_POLL: Duration = Duration::from_millis(40);

/// Connects to nothing at first, so that what needs no display or bus works without one.
#[derive(Default)]
pub struct Linux {
    server: Mutex<Option<Arc<dyn Server>>>,
    accessibility: Arc<Accessibility>,
}

impl Linux {
    /// Connects again after the server has gone.
    fn server(&self) -> Result<Arc<dyn Server>> {
        let mut slot = self.server.lock();
        let server =
            slot.take().filter(|server| server.is_alive()).map_or_else(|| server::open(&self.accessibility), Ok)?;
        Ok(slot.insert(server).clone())
    }

    /// The inner error says why a window has no accessible.
    fn frame(&self, window: &Window, deadline: &Deadline) -> Result<Result<Frame>> {
        if let Some(frame) = self.accessibility.known_frame(window) {
            return Ok(Ok(frame));
        }
        let server = self.server()?;
        let windows = server.windows(deadline)?;
        self.accessibility.forget(|id| windows.iter().any(|window| window.id == id));
        let twin = |other: &&Window| {
            other.same_app(window)
                && other.id < window.id
                && (&other.title, other.content()) == (&window.title, window.content())
        };
        let twins_before = windows.iter().filter(twin).count();
        let place = server.placement(window)?;
        let patience = deadline.at_most(TREE_PATIENCE);
        loop {
            let registry = match self.accessibility.registry(|| server.accessibility_bus(), deadline) {
                Ok(registry) => registry,
                Err(no_bus) => return Ok(Err(no_bus)),
            };
            if let Some(frame) = self.accessibility.find_frame(&registry, &place, twins_before, deadline)? {
                return Ok(Ok(frame));
            }
            // An app that is on the bus may be about to list the window.
            if !registry.roots.iter().any(|(_, pid)| *pid == window.app.pid) {
                return Ok(Err(toolkits::of_process(window.app.pid).switched_off()));
            }
            if self.accessibility.has_waited_for(window) || patience.sleep(TREE_POLL).is_err() {
                deadline.check()?;
                return Ok(Err(self.accessibility.give_up_on(window)));
            }
        }
    }

    fn read_frame(&self, frame: &Frame, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let server = self.server()?;
        if frame.toolkit.is_browser {
            server.keep_awake(window, deadline)?;
        }
        let place = server.placement(window)?;
        let patience = deadline.at_most(TREE_PATIENCE.min(deadline.left() / 2));
        loop {
            let reading = frame.read(&place, request, deadline)?;
            if !reading.thin.as_ref().is_some_and(|thin| thin.is_kind("not_ready"))
                || patience.sleep(TREE_POLL).is_err()
            {
                return Ok(reading);
            }
        }
    }
}

impl Host for Linux {
    fn capabilities(&self, deadline: &Deadline) -> Vec<Capability> {
        let server = self.server();
        let registry = self.accessibility.registry(|| server.as_ref().ok()?.accessibility_bus(), deadline);
        let mut all = match server {
            Ok(server) => server.capabilities(deadline),
            Err(error) => ["display", "window_manager", "screenshots", "foreground_input", "second_pointer"]
                .map(|name| Capability::checked(name, Err(error.clone())))
                .into(),
        };
        let buses = [
            Capability::checked("session_bus", atspi::session_bus(deadline).map(|_| "connected".into())),
            Capability::checked(
                "accessibility",
                registry.map(|registry| format!("AT-SPI, {} apps", registry.roots.len())),
            ),
        ];
        all.splice(2..2, buses);
        all
    }

    fn find_app(&self, name: &str, caller: &Caller) -> Result<Program> {
        launch::find(name, caller).map(|(.., program)| program)
    }

    fn installed_apps(&self, caller: &Caller) -> Result<Vec<Program>> {
        Ok(launch::installed(caller))
    }

    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Box<dyn Launched>> {
        let server = self.server()?;
        let plan = launch::Plan::new(launch, server.accessibility_bus())?;
        if launch.second_pointer {
            server.ready_second_pointer(deadline)?;
        }
        let guard = if launch.foreground { None } else { Some(server.watch(x11::Ward::Launch(plan.kin.clone()))?) };
        plan.start(guard)
    }

    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        process::command(pid, caller).ok_or_else(|| {
            Code::NotSupported.error("How the app was started cannot be read.", "Use `app quit` and `app launch`.")
        })
    }

    fn is_running(&self, pid: u32) -> bool {
        Process::find(pid).is_some()
    }

    fn quit(&self, _: u32) -> Result<bool> {
        Ok(false)
    }

    fn kill(&self, pid: u32) -> Result<()> {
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
        self.server()?.windows(deadline)
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        self.server()?.arrange(window, change, deadline)
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        self.server()?.spaces(deadline)
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        self.server()?.switch_space(index, deadline)
    }
}

impl Clipboard for Linux {
    fn offer(&self, deadline: &Deadline) -> Result<Offer> {
        self.server()?.offer(deadline)
    }

    fn fetch(&self, format: &str, most: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        self.server()?.fetch(format, most, deadline)
    }

    fn fetch_all(&self, most: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        self.server()?.fetch_all(most, deadline)
    }

    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        self.server()?.put(clips, deadline)
    }

    fn holds_clipboard(&self) -> bool {
        self.server.lock().as_ref().is_some_and(|server| server.holds_clipboard())
    }
}

impl Tree for Linux {
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let mut retried = false;
        loop {
            let frame = match self.frame(window, deadline)? {
                Ok(frame) => frame,
                Err(why) => {
                    return Ok(Reading { window: Node::new(Element::new(window.id), Role::Window), thin: Some(why) });
                }
            };
            match self.read_frame(&frame, window, request, deadline) {
                // The window's number may have passed to another window, or its app may have joined a new bus.
                Err(error) if error.is_kind("gone") && !std::mem::replace(&mut retried, true) => {
                    self.accessibility.forget(|id| id != window.id)
                }
                reading => return reading,
            }
        }
    }

    fn text(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Text>> {
        self.frame(window, deadline)??.text(element, deadline)
    }

    fn limits(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Limits>> {
        self.frame(window, deadline)??.limits(element, deadline)
    }

    fn native_actions(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Vec<String>> {
        self.frame(window, deadline)??.native_actions(element, deadline)
    }

    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        self.frame(window, deadline)??.cells(table, range, deadline)
    }

    fn formulas(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        // An app that knows that it lacks the keyboard takes it when one of its elements is focused.
        let attend = || match window.focused {
            true => Ok(None),
            false if self.routes(window, Gesture::Keys, deadline)?.contains(&Route::Events) => {
                self.hand(window, Grip::Background(Route::Events), false, deadline).map(Some)
            }
            false => Err(Code::ForegroundRequired.error(
                "Some of these formulas can be read only while the window has the keyboard.",
                "Run `deskhand window focus --foreground` first.",
            )),
        };
        self.frame(window, deadline)??.formulas(&self.server()?.placement(window)?, table, range, attend, deadline)
    }

    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, deadline: &Deadline) -> Result<bool> {
        self.frame(window, deadline)??.is_obstructed(&self.server()?.placement(window)?, node, at, deadline)
    }

    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let frame = self.frame(window, deadline)??;
        let opens_popup =
            action == Action::Press && node.is(States::POPUP) && (frame.toolkit.actions.popup_needs_input)(node.role);
        if opens_popup && self.server()?.placement(window)?.local {
            return Ok(Sent::No);
        }
        frame.perform(window, node, action, deadline)
    }
}

impl Input for Linux {
    fn routes(&self, window: &Window, gesture: Gesture, deadline: &Deadline) -> Result<Vec<Route>> {
        self.server()?.routes(window, gesture, deadline)
    }

    fn hand(&self, window: &Window, grip: Grip, second_pointer: bool, deadline: &Deadline) -> Result<Box<dyn Hand>> {
        self.server()?.hand(window, grip, second_pointer, deadline)
    }

    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.server()?.guard(window, deadline)
    }

    fn guard_process(&self, pid: u32, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.server()?.guard_process(pid, deadline)
    }
}

impl Capture for Linux {
    fn screens(&self, deadline: &Deadline) -> Result<Vec<Screen>> {
        self.server()?.screens(deadline)
    }

    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        self.server()?.capture_window(window, deadline)
    }

    fn capture_parts(&self, window: &Window, parts: &[Rect<InWindow>], deadline: &Deadline) -> Result<Picture> {
        self.server()?.capture_parts(window, parts, deadline)
    }

    fn capture_screen(&self, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
        self.server()?.capture_screen(area, deadline)
    }

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        self.server()?.overlay()
    }
}

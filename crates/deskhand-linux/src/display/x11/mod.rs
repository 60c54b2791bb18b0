//! Windows, pictures and input on an X server.

mod arrange;
mod buffers;
mod capture;
mod client;
mod clipboard;
mod devices;
mod error;
mod focus_guard;
mod input;
mod keymap;
mod overlay;
mod server;
mod stall;
mod undo_log;
mod watchdog;
mod windows;

pub use server::X11;
pub use stall::{WaitLimit, is_stall};

use crate::apps::process::Process;
use client::{Client, Id};
use deskhand_backend_util::LastPress;
use deskhand_model::{Code, Deadline, ErrorKind, KeyedLock, OnScreen, Point, Result, Window};
use error::{X11Error, X11Result};
use parking_lot::{Mutex, RwLock};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;
use undo_log::UndoLog;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{EventMask, Visibility};
use x11rb::protocol::{Event, composite, xinput, xtest};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::wrapper::ConnectionExt as _;

pub struct Display {
    pub undo_log: Arc<UndoLog>,
    /// For queries. Code that selects events or grabs opens its own connection, so that closing it undoes both.
    x: Arc<Client>,
    /// The keymap and each pair of devices serve one input session at a time.
    input_locks: KeyedLock,
    /// Browser windows that believe that they are in view.
    awake: Mutex<HashSet<Id>>,
    buffers: buffers::Buffers,
    last_press: LastPress,
    /// Where the open input session last moved its pointer.
    aimed: Mutex<Option<(Id, Point<OnScreen>)>>,
    /// Our XInput device pairs, by name.
    pairs: Mutex<HashMap<&'static str, input::Pair>>,
    /// Read while a pair is being chosen or lent, before the undo log tells that it is in use. It cannot be removed meanwhile.
    lending: RwLock<()>,
    pairs_watched: Mutex<bool>,
    /// Which of `PAIR_NAMES` sends our input.
    current_pair: Mutex<usize>,
    focus_guard: Mutex<Option<focus_guard::GuardHandle>>,
    owner: Mutex<Option<Arc<clipboard::Owner>>>,
}

/// The process that holds the lock file of the local display that `DISPLAY` names.
pub fn lock_holder() -> Option<Process> {
    let name = parse_display(None).ok().filter(|name| name.host.is_empty())?;
    let text = std::fs::read_to_string(format!("/tmp/.X{}-lock", name.display)).ok()?;
    // wlroots ends it with a null byte, and the others with a newline.
    Process::find(text.trim_end_matches('\0').trim().parse().ok()?)
}

/// `main` calls this first. If this process was started as a watchdog, it does that job and returns true.
pub fn run_watchdog() -> bool {
    let is_watchdog = watchdog::await_owner();
    // Opening the display undoes what dead processes have left.
    while is_watchdog && Display::open().is_err_and(|error| is_stall(&error)) {
        stall::await_recovery();
    }
    is_watchdog
}

impl Display {
    pub fn open() -> Result<Arc<Self>> {
        let name = std::env::var("DISPLAY").ok().filter(|name| !name.is_empty()).ok_or_else(|| {
            let hint = "Set DISPLAY, or make a private desktop with `deskhand sandbox start` and pass --sandbox.";
            Code::DesktopUnavailable.error("There is no display: DISPLAY is not set.", hint).kind(ErrorKind::NoDisplay)
        })?;
        stall::check()?;
        let x = Arc::new(Client::connect(&name)?);
        Ok(Arc::new(Self {
            undo_log: UndoLog::open(x.clone())?,
            x,
            input_locks: KeyedLock::default(),
            awake: Mutex::default(),
            buffers: buffers::Buffers::default(),
            last_press: LastPress::default(),
            aimed: Mutex::default(),
            pairs: Mutex::default(),
            lending: RwLock::default(),
            pairs_watched: Mutex::default(),
            current_pair: Mutex::default(),
            focus_guard: Mutex::default(),
            owner: Mutex::default(),
        }))
    }

    /// Also empties the queue of events, which would otherwise grow with each failed request.
    pub fn is_alive(&self) -> bool {
        loop {
            match self.x.poll_for_event() {
                Ok(Some(Event::VisibilityNotify(event))) if event.state == Visibility::FULLY_OBSCURED => {
                    self.awake.lock().remove(&event.window);
                }
                Ok(Some(Event::DestroyNotify(event))) => drop(self.awake.lock().remove(&event.window)),
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    pub fn ping(&self) -> Result<()> {
        stall::check()?;
        Ok(self.x.sync().map_err(X11Error::from)?)
    }

    /// Xwayland has had an extension of that name since version 23.1. Before that, its screens' names identify it.
    pub fn is_xwayland(&self) -> Result<bool> {
        let by_name = || self.screens().is_ok_and(|screens| screens[0].name.starts_with("XWAYLAND"));
        if self.require("XWAYLAND").is_ok() || by_name() { Ok(true) } else { self.ping().map(|()| false) }
    }

    pub fn name(&self) -> &str {
        &self.x.name
    }

    /// A covered browser stops updating its pages and their trees, until it is told that it is in view.
    pub fn keep_awake(&self, window: &Window, deadline: &Deadline) -> X11Result<()> {
        /// A few frames, so that changes made while it was covered reach its tree.
        const WAKE_DELAY: Duration = Duration::from_millis(200);
        let id = window.id.0 as Id;
        if !self.awake.lock().insert(id) {
            return Ok(());
        }
        self.x.listen(id, EventMask::VISIBILITY_CHANGE | EventMask::STRUCTURE_NOTIFY)?;
        if !self.x.covers(self.x.top_level(id)?, window.bounds)?.is_empty() {
            self.x.simulate_visibility(id)?;
            deadline.sleep(WAKE_DELAY)?;
        }
        Ok(())
    }

    pub fn accessibility_bus(&self) -> Option<String> {
        self.x.property(self.x.root, self.x.atoms.AT_SPI_BUS).ok()?.text().filter(|address| !address.is_empty())
    }

    pub fn window_manager(&self) -> Result<String> {
        let atoms = &self.x.atoms;
        let check = self.x.property(self.x.root, atoms._NET_SUPPORTING_WM_CHECK)?.word();
        let name = check.and_then(|window| self.x.property(window, atoms._NET_WM_NAME).ok()?.text());
        name.ok_or_else(|| {
            Code::DesktopUnavailable
                .error("No window manager is running.", "Start one, such as openbox: dialogs and focus need it.")
        })
    }

    fn require(&self, extension: &'static str) -> Result<String> {
        let missing = || {
            Code::NotSupported.error(
                format!("The X server lacks the {extension} extension."),
                "Enable it in the server's configuration.",
            )
        };
        self.x.extension_information(extension).ok().flatten().map(|_| extension.into()).ok_or_else(missing)
    }

    pub fn check_capture(&self) -> Result<String> {
        self.require(composite::X11_EXTENSION_NAME)
    }

    pub fn check_test_input(&self) -> Result<String> {
        self.require(xtest::X11_EXTENSION_NAME)
    }

    pub fn check_foreground_input(&self) -> Result<String> {
        self.x.check_unlocked()?;
        self.check_test_input()
    }

    pub fn check_second_pointer(&self) -> Result<String> {
        self.check_test_input()?;
        self.require(xinput::X11_EXTENSION_NAME)
    }
}

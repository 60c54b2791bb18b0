//! Windows, pictures and input on an X server.

mod arrange;
mod capture;
mod client;
mod clipboard;
mod events;
mod foreground;
mod guard;
mod hand;
mod hints;
mod keymap;
mod ledger;
mod overlay;
mod owner;
mod pair;
mod pointer;
mod real_focus;
mod routes;
mod sentry;
mod server;
mod windows;

pub use guard::Ward;
pub use keymap::symbol;
pub use server::X11;

use client::{Client, Id, Try};
use deskhand_model::{Code, Deadline, OnScreen, Point, Result, Turns, Window};
use ledger::Ledger;
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{EventMask, Visibility};
use x11rb::protocol::{composite, xinput, xtest};

pub struct Display {
    pub ledger: Arc<Ledger>,
    /// For questions. Whatever listens or grabs opens a connection of its own, which ends that with it.
    x: Arc<Client>,
    /// The keymap and each pair of devices serve one hand at a time.
    turns: Turns,
    /// Browser windows that believe that they are in view.
    awake: Mutex<HashSet<Id>>,
    last_click: Mutex<Option<(Point<OnScreen>, Instant)>>,
    /// Where a hand last moved to, while it lasts.
    aimed: Mutex<Option<(Id, Point<OnScreen>)>>,
    /// By name.
    pairs: Mutex<HashMap<&'static str, pair::Pair>>,
    sentry: Mutex<Option<guard::Post>>,
    owner: Mutex<Option<Arc<owner::Owner>>>,
}

impl Display {
    pub fn open() -> Result<Arc<Self>> {
        let name = std::env::var("DISPLAY").ok().filter(|name| !name.is_empty()).ok_or_else(|| {
            let hint = "Set DISPLAY, or make a private desktop with `deskhand sandbox start` and pass --sandbox.";
            Code::DesktopUnavailable.error("There is no display: DISPLAY is not set.", hint).kind("no_display")
        })?;
        let x = Arc::new(Client::connect(&name)?);
        Ok(Arc::new(Self {
            ledger: Ledger::open(x.clone())?,
            x,
            turns: Turns::default(),
            awake: Mutex::default(),
            last_click: Mutex::default(),
            aimed: Mutex::default(),
            pairs: Mutex::default(),
            sentry: Mutex::default(),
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

    /// It has had an extension that says so since version 23.1, and named its screens so before.
    pub fn is_xwayland(&self) -> bool {
        self.require("XWAYLAND").is_ok() || self.screens().is_ok_and(|screens| screens[0].name.starts_with("XWAYLAND"))
    }

    pub fn name(&self) -> &str {
        &self.x.name
    }

    /// A covered browser stops updating its pages and their trees, until it is told that it is in view.
    pub fn keep_awake(&self, window: &Window, deadline: &Deadline) -> Try<()> {
        /// A few frames, for what changed while it slept to reach its tree.
        const WAKING: Duration = Duration::from_millis(200);
        let id = window.id.0 as Id;
        if !self.awake.lock().insert(id) {
            return Ok(());
        }
        self.x.listen(id, EventMask::VISIBILITY_CHANGE | EventMask::STRUCTURE_NOTIFY)?;
        if !self.x.covers(self.x.top_level(id)?, window.bounds)?.is_empty() {
            self.x.feign_visibility(id)?;
            deadline.sleep(WAKING)?;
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

    pub fn check_second_pointer(&self) -> Result<String> {
        self.check_test_input()?;
        self.require(xinput::X11_EXTENSION_NAME)
    }
}

//! The system, with the small questions about windows and processes that every other module asks of it.

use crate::constants::*;
use crate::system::{Call, Hwnd, Relation, StartEntry, System};
use crate::uia;
use deskhand_backend_util::LastPress;
use deskhand_model::{Deadline, Error, OnScreen, Point, Rect, Result, Window, WindowId};
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

#[derive(Clone)]
pub struct Os {
    system: Arc<dyn System>,
    pub cache: Arc<Cache>,
}

/// What Windows does not tell a second time, or tells slowly.
#[derive(Default)]
pub struct Cache {
    pub start_menu: Mutex<Option<Arc<[StartEntry]>>>,
    /// The ids for which the Start menu has been read again.
    pub sought_ids: Mutex<HashSet<String>>,
    /// The process of the app in each Store frame.
    pub frame_pids: Mutex<HashMap<Hwnd, u32>>,
    /// The child of each window that got our last posted click.
    pub clicked: Mutex<HashMap<Hwnd, Hwnd>>,
    /// The last press with the person's pointer.
    pub last_press: LastPress,
    /// The window that we last brought to the front, and when.
    pub activated: Mutex<Option<(Hwnd, Instant)>>,
    /// The windows whose tree has taken too long for one call.
    pub slow_trees: Mutex<HashSet<Hwnd>>,
    first_automation_call: OnceLock<Call<()>>,
}

impl std::ops::Deref for Os {
    type Target = dyn System;

    fn deref(&self) -> &Self::Target {
        &*self.system
    }
}

impl Hwnd {
    pub fn of(window: &Window) -> Self {
        Self(window.id.0 as usize)
    }

    pub fn id(self) -> WindowId {
        WindowId(self.0 as u64)
    }
}

impl Os {
    pub fn new(system: Arc<dyn System>) -> Self {
        Self { system, cache: Arc::default() }
    }

    /// One that nobody can cancel.
    pub fn deadline(&self, within: Duration) -> Deadline {
        Deadline::with_clock(self.system.clone(), within, Arc::new(|| false))
    }

    /// Drops what is remembered of windows that have closed, since handles are reused.
    pub fn forget_closed(&self) {
        self.cache.frame_pids.lock().retain(|frame, _| self.exists(*frame));
        self.cache.clicked.lock().retain(|_, child| self.exists(*child));
        self.cache.slow_trees.lock().retain(|window| self.exists(*window));
    }

    /// Fails where there is no UI Automation. A process's first call of it fails those that other threads make meanwhile,
    /// so that is made here, while they wait.
    pub fn check_automation(&self) -> Call<()> {
        self.connect_automation()?;
        self.cache.first_automation_call.get_or_init(|| self.desktop_element());
        Ok(())
    }

    pub fn exists(&self, window: Hwnd) -> bool {
        self.owner_ids(window).0 != 0
    }

    pub fn has_style(&self, window: Hwnd, style: u32) -> bool {
        self.style(window) & style != 0
    }

    pub fn root(&self, window: Hwnd) -> Option<Hwnd> {
        self.related(window, Relation::Root)
    }

    pub fn children(&self, window: Hwnd) -> impl Iterator<Item = Hwnd> {
        // The order may change meanwhile, so this could go round for ever.
        std::iter::successors(self.related(window, Relation::FirstChild), |child| self.related(*child, Relation::Next))
            .take(10_000)
    }

    /// Top-level ones. Unlike an enumeration, this also finds those of the shell and of Store apps.
    pub fn windows_of_class(&self, class: &str) -> impl Iterator<Item = Hwnd> {
        std::iter::successors(self.find_window(class, None), |last| self.find_window(class, Some(*last))).take(100)
    }

    /// A window and those around it, up to the top-level one.
    pub fn ancestry(&self, window: Hwnd) -> impl Iterator<Item = Hwnd> {
        let root = self.root(window);
        let outer = move |inner: &Hwnd| self.related(*inner, Relation::Parent).filter(|_| Some(*inner) != root);
        std::iter::successors(Some(window), outer).take(64)
    }

    /// The windows inside one, at any depth, that neither they nor a parent hide.
    pub fn visible_in(&self, window: Hwnd) -> Vec<Hwnd> {
        let mut inner = self.enumerate(Some(window));
        inner.retain(|child| self.ancestry(*child).all(|outer| self.has_style(outer, WS_VISIBLE)));
        inner
    }

    /// The visible bounds of a top-level window.
    pub fn frame(&self, window: Hwnd) -> Rect<OnScreen> {
        self.extended_frame(window).filter(|frame| !frame.is_empty()).unwrap_or_else(|| self.outer(window))
    }

    /// A window on another virtual desktop, and a suspended Store app, are visible by their style but cloaked.
    pub fn is_shown(&self, window: Hwnd) -> bool {
        self.has_style(window, WS_VISIBLE) && self.cloaked_by(window) == 0
    }

    /// Whether Windows scales a window up or down for its monitor. Its app then draws and counts in other units than the
    /// screen's pixels.
    pub fn is_stretched(&self, window: Hwnd) -> bool {
        matches!((self.window_dpi(window), self.monitor_dpi(window)), (own @ 1.., monitor @ 1..) if own != monitor)
    }

    /// The innermost window at a point. `None` outside the client area.
    pub fn innermost_at(&self, window: Hwnd, point: Point<OnScreen>) -> Option<Hwnd> {
        let inner = |outer: &Hwnd| self.child_at(*outer, self.to_client(*outer, point)).filter(|inner| inner != outer);
        std::iter::successors(Some(window).filter(|_| self.client(window).contains(point)), inner).take(64).last()
    }

    /// Explains why a message to a window failed.
    pub fn message_result<T>(&self, window: Hwnd, result: Call<T>) -> Result<T> {
        result.map_err(|status| match status {
            _ if !self.exists(window) => Window::closed(),
            E_ACCESSDENIED if self.has_higher_integrity(self.owner_ids(window).1) => uia::elevated(),
            // A message to a thread that is exiting fails with this error too.
            E_ACCESSDENIED => Window::closed(),
            _ => Error::unresponsive(),
        })
    }

    pub fn send_message(&self, window: Hwnd, message: u32, first: usize, second: isize) -> Result<isize> {
        self.message_result(window, self.send(window, message, first, second))
    }

    pub fn post_message(&self, window: Hwnd, message: u32, first: usize, second: isize) -> Result<()> {
        let posted = self.post(window, message, first, second);
        posted.map_err(|status| if self.exists(window) { uia::error(status) } else { Window::closed() })
    }

    /// Waits until a window's thread has handled what was posted to it. A sent message overtakes posted ones, so that
    /// takes two with a pause between.
    pub fn wait_until_handled(&self, window: Hwnd) -> Result<()> {
        const PAUSE: Duration = Duration::from_millis(15);
        let asked = self.send_message(window, WM_NULL, 0, 0).and_then(|_| {
            self.sleep(PAUSE);
            self.send_message(window, WM_NULL, 0, 0)
        });
        // What we sent may have closed it.
        if self.exists(window) { asked.map(drop) } else { Ok(()) }
    }

    /// A control's text up to `limit` UTF-16 units, and how many more it has.
    pub fn content(&self, control: Hwnd, limit: usize) -> Result<(String, usize)> {
        let length = self.send_message(control, WM_GETTEXTLENGTH, 0, 0)?.max(0) as usize;
        let text = self.message_result(control, self.get_text(control, length.min(limit)))?;
        Ok((text, length.saturating_sub(limit)))
    }

    pub fn is_running(&self, pid: u32) -> bool {
        self.open_process(pid).is_some_and(|process| process.exit_code().is_none())
    }

    /// Whether its integrity level is above ours, so that Windows would drop our input. A running process whose token we
    /// cannot read counts as higher.
    pub fn has_higher_integrity(&self, pid: u32) -> bool {
        let level = |pid| self.rights(pid).map(|rights| rights.integrity);
        self.is_running(pid) && level(self.own_pid()).is_some_and(|ours| level(pid).is_none_or(|theirs| theirs > ours))
    }

    pub fn is_descendant(&self, pid: u32, from: u32) -> bool {
        let parents = self.parents();
        // The id of an exited parent may have been reused by a descendant, which makes a cycle.
        let mut ancestors = std::iter::successors(Some(pid), |pid| parents.get(pid).copied()).take(32);
        from != 0 && ancestors.any(|ancestor| ancestor == from)
    }
}

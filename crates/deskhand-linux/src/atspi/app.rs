//! One app on the accessibility bus. Each has connections of its own, so a hung app blocks only its own callers.

use super::object::{APPLICATION, Object};
use crate::dbus::{Batch, Connection, Fault, Pending, Replies};
use crate::process;
use crate::toolkits::{self, Toolkit};
use deskhand_model::{Code, Deadline, Error, InWindow, Rect, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// An app that has said nothing for this long when time runs out is hung, not merely slow.
const HUNG_AFTER: Duration = Duration::from_millis(800);

pub struct App {
    pub root: Object,
    pub pid: u32,
    pub toolkit: &'static Toolkit,
    bus: Arc<str>,
    /// The app's own socket, which is up to 2.6 times faster than the bus.
    direct: Option<String>,
    /// Connections that are not in use, by `Way`.
    idle: [Mutex<Vec<Connection>>; 2],
    /// The highest number among a Qt app's objects, and that of its last context menu.
    pub newest: AtomicU32,
    pub last_menu: AtomicU32,
    /// How many objects its last inventory listed, and how many the last read of a window visited.
    pub listed: AtomicU32,
    pub visited: AtomicU32,
    /// The toolkits of the processes that are embedded in it, by bus name.
    pub embedded: Mutex<HashMap<Arc<str>, &'static Toolkit>>,
    /// Where the latest read found the topmost object of each embedded page, by its path.
    pub plugs: Mutex<HashMap<String, Rect<InWindow>>>,
    /// The list of each drop-down that has been seen open.
    pub drop_down_lists: Mutex<HashMap<Object, Object>>,
    pub first_page_read: OnceLock<Instant>,
    /// It has been seen to say a widget's name twice.
    pub doubles_names: AtomicBool,
    /// The objects that cells of a sheet last had. Calc never frees one, so it is asked for as few as can be.
    pub cells: Mutex<HashMap<(Object, i32, i32), Object>>,
}

/// A connection to an app, for the length of one read or action.
pub struct Link<'a> {
    pub app: &'a App,
    pub deadline: Deadline,
    connections: [Option<Connection>; 2],
    reusable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Direct,
    Bus,
}

impl App {
    pub fn meet(root: Object, pid: u32, bus: Arc<str>, deadline: &Deadline) -> Result<Self> {
        let mut app = Self {
            root,
            pid,
            toolkit: &toolkits::UNKNOWN,
            bus,
            direct: None,
            idle: Default::default(),
            newest: 0.into(),
            last_menu: 0.into(),
            listed: 0.into(),
            visited: 0.into(),
            embedded: Mutex::default(),
            plugs: Mutex::default(),
            drop_down_lists: Mutex::default(),
            first_page_read: OnceLock::new(),
            doubles_names: false.into(),
            cells: Mutex::default(),
        };
        let mut batch = Batch::default();
        let toolkit = app.root.get::<String>(&mut batch, APPLICATION, "ToolkitName");
        let version = app.root.get::<String>(&mut batch, APPLICATION, "Version");
        let direct = app.root.call::<String>(&mut batch, APPLICATION, "GetApplicationBusAddress", &());
        let replies = app.link(deadline)?.run(&batch)?;
        let version = replies.get(version).unwrap_or_default();
        app.toolkit = toolkits::of_app(&replies.get(toolkit).unwrap_or_default(), &version, pid);
        app.direct = replies.get(direct).filter(|address| !address.is_empty());
        // While whoever asked for that address is connected, ATK's bridge reports every key. That deadlocks the app if
        // one of our actions is still running a modal dialog.
        app.idle[Way::Bus as usize].lock().clear();
        Ok(app)
    }

    pub fn link(&self, deadline: &Deadline) -> Result<Link<'_>> {
        if process::is_stopped(self.pid) {
            let hint = format!("Resume it with `kill -CONT {}`, or work in another app.", self.pid);
            return Err(Code::AppUnresponsive.error("The app's process is stopped.", hint).kind("stopped"));
        }
        Ok(Link { app: self, deadline: deadline.clone(), connections: [None, None], reusable: true })
    }

    fn connect(&self, way: Way, deadline: &Deadline) -> Result<Connection, Fault> {
        if let Some(idle) = self.idle[way as usize].lock().pop() {
            return Ok(idle);
        }
        // The socket of an app in a container is out of our reach.
        match self
            .direct
            .as_deref()
            .filter(|_| way == Way::Direct)
            .map(|address| Connection::to_peer(address, deadline))
        {
            None | Some(Err(Fault::Gone)) => Connection::to_bus(&self.bus, deadline),
            Some(direct) => direct,
        }
    }
}

impl Link<'_> {
    pub fn run(&mut self, batch: &Batch) -> Result<Replies> {
        // The app's own socket does not reach a process that is embedded in it.
        let way =
            if self.app.direct.is_some() && batch.is_only_for(&self.app.root.bus) { Way::Direct } else { Way::Bus };
        let connection =
            self.connections[way as usize].take().map_or_else(|| self.app.connect(way, &self.deadline), Ok);
        let mut connection = connection.map_err(|fault| explain(fault, &self.deadline))?;
        let replies = connection.run(batch, &self.deadline).map_err(|fault| explain(fault, &self.deadline))?;
        self.connections[way as usize] = Some(connection);
        Ok(replies)
    }

    pub fn ask<T: 'static>(&mut self, call: impl FnOnce(&mut Batch) -> Pending<T>) -> Result<Option<T>> {
        let mut batch = Batch::default();
        let pending = call(&mut batch);
        Ok(self.run(&batch)?.get(pending))
    }

    /// Makes one call for each of `subjects`, all at once.
    pub fn ask_each<S, T: 'static>(
        &mut self,
        subjects: impl IntoIterator<Item = S>,
        mut call: impl FnMut(&mut Batch, S) -> Pending<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut batch = Batch::default();
        let pending: Vec<_> = subjects.into_iter().map(|subject| call(&mut batch, subject)).collect();
        let replies = self.run(&batch)?;
        Ok(pending.into_iter().map(|pending| replies.get(pending)).collect())
    }

    /// GTK 3 runs a modal dialog inside the call that opens it, and stops serving the connection that sent it.
    pub fn never_reuse(&mut self) {
        self.reusable = false;
    }
}

impl Drop for Link<'_> {
    fn drop(&mut self) {
        for (idle, connection) in self.app.idle.iter().zip(&mut self.connections).filter(|_| self.reusable) {
            idle.lock().extend(connection.take());
        }
    }
}

pub fn explain(fault: Fault, deadline: &Deadline) -> Error {
    match fault {
        Fault::Gone => gone(),
        Fault::Late { silence } if silence >= HUNG_AFTER => Code::AppUnresponsive.error(
            format!("The app has not answered for {:.1}s.", silence.as_secs_f32()),
            "Wait and try again, or end it with `deskhand app quit --force`.",
        ),
        Fault::Late { .. } => deadline.check_cancel().err().unwrap_or_else(Deadline::timeout),
    }
}

pub fn gone() -> Error {
    Code::WindowNotFound.error("The window went away while it was read.", "Run `deskhand window list`.").kind("gone")
}

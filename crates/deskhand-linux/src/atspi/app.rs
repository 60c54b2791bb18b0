//! One app on the accessibility bus. Each has connections of its own, so a hung app blocks only its own callers.

use super::object::{APPLICATION, Object};
use super::toolkit::Toolkit;
use crate::dbus::{Batch, Connection, Fault, Pending, Replies};
use crate::process;
use deskhand_model::{Code, Deadline, Error, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

/// An app that has said nothing for this long when time runs out is hung, not merely slow.
const HUNG_AFTER: Duration = Duration::from_millis(800);

pub struct App {
    pub root: Object,
    pub pid: u32,
    pub toolkit: Toolkit,
    /// Whether it can have anything to say for `AccessibleId`.
    pub has_ids: bool,
    bus: Arc<str>,
    /// The app's own socket, which is up to 2.6 times faster than the bus.
    direct: Option<String>,
    idle: Mutex<Vec<Connection>>,
    /// The highest number among a Qt app's objects, and that of its last context menu.
    pub newest: AtomicU32,
    pub last_menu: AtomicU32,
    /// How many objects its last inventory listed, and how many the last read of a window visited.
    pub listed: AtomicU32,
    pub visited: AtomicU32,
    /// It has been seen to say a widget's name twice.
    pub doubles_names: AtomicBool,
    /// The objects that cells of a sheet last had. Calc never frees one, so it is asked for as few as can be.
    pub cells: Mutex<HashMap<(Object, i32, i32), Object>>,
}

/// A connection to an app, for the length of one read or action.
pub struct Link<'a> {
    pub app: &'a App,
    pub deadline: Deadline,
    connection: Option<Connection>,
    reusable: bool,
}

impl App {
    pub fn meet(root: Object, pid: u32, bus: Arc<str>, deadline: &Deadline) -> Result<Self> {
        let mut app = Self {
            root,
            pid,
            toolkit: Toolkit::Other,
            has_ids: false,
            bus,
            direct: None,
            idle: Mutex::default(),
            newest: 0.into(),
            last_menu: 0.into(),
            listed: 0.into(),
            visited: 0.into(),
            doubles_names: false.into(),
            cells: Mutex::default(),
        };
        let mut batch = Batch::default();
        let toolkit = app.root.get::<String>(&mut batch, APPLICATION, "ToolkitName");
        let version = app.root.get::<String>(&mut batch, APPLICATION, "Version");
        let direct = app.root.call::<String>(&mut batch, APPLICATION, "GetApplicationBusAddress", &());
        let replies = app.link(deadline)?.run(&batch)?;
        let version = replies.get(version).unwrap_or_default();
        app.toolkit = Toolkit::named(&replies.get(toolkit).unwrap_or_default(), &version);
        app.has_ids = app.toolkit.has_ids(&version);
        app.direct = replies.get(direct).filter(|address| !address.is_empty());
        if app.direct.is_some() {
            app.idle.lock().clear();
        }
        Ok(app)
    }

    pub fn link(&self, deadline: &Deadline) -> Result<Link<'_>> {
        if process::is_stopped(self.pid) {
            let hint = format!("Resume it with `kill -CONT {}`, or work in another app.", self.pid);
            return Err(Code::AppUnresponsive.error("The app's process is stopped.", hint).kind("stopped"));
        }
        Ok(Link { app: self, deadline: deadline.clone(), connection: self.idle.lock().pop(), reusable: true })
    }

    fn connect(&self, deadline: &Deadline) -> Result<Connection, Fault> {
        // The socket of an app in a container is out of our reach.
        match self.direct.as_deref().map(|address| Connection::to_peer(address, deadline)) {
            None | Some(Err(Fault::Gone)) => Connection::to_bus(&self.bus, deadline),
            Some(direct) => direct,
        }
    }
}

impl Link<'_> {
    pub fn run(&mut self, batch: &Batch) -> Result<Replies> {
        let connection = self.connection.take().map_or_else(|| self.app.connect(&self.deadline), Ok);
        let mut connection = connection.map_err(|fault| explain(fault, &self.deadline))?;
        let replies = connection.run(batch, &self.deadline).map_err(|fault| explain(fault, &self.deadline))?;
        self.connection = Some(connection);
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
        self.app.idle.lock().extend(self.connection.take().filter(|_| self.reusable));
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

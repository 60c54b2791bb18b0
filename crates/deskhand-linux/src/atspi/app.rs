//! One app on the accessibility bus. Each has connections of its own, so a hung app blocks only its own callers.

use super::lease::Leased;
use super::object::{APPLICATION, Object};
use crate::apps::{activity, process};
use crate::dbus::{Batch, BusError, Connection, Pending, Replies};
use crate::toolkits::{self, Toolkit};
use deskhand_model::{Code, Deadline, Error, ErrorKind, InWindow, Rect, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// An app that has been silent for this long when the deadline passes is reported as busy or hung, rather than slow.
const HUNG_AFTER: Duration = Duration::from_millis(800);

pub struct App {
    pub root: Object,
    pub pid: u32,
    pub toolkit: &'static Toolkit,
    bus: Arc<str>,
    /// The app's peer-to-peer socket, which is up to 2.6 times faster than the bus.
    direct: Option<String>,
    /// Connections that are not in use, by `Transport`.
    idle: [Mutex<Vec<Connection>>; 2],
    /// The highest number among a Qt app's objects, and that of its last context menu.
    pub newest: AtomicU32,
    pub last_menu: AtomicU32,
    /// The number of the cell editor that was last found.
    pub last_editor: AtomicU32,
    /// How many objects its last `GetItems` call listed, and how many the last read of a window visited.
    pub listed: AtomicU32,
    pub visited: AtomicU32,
    /// The toolkits of the processes that are embedded in it, by bus name.
    pub embedded: Mutex<HashMap<Arc<str>, &'static Toolkit>>,
    /// Where the latest read found the topmost object of each embedded page, by its path.
    pub plugs: Mutex<HashMap<String, Rect<InWindow>>>,
    /// The list of each drop-down that has been seen open.
    pub drop_down_lists: Mutex<HashMap<Object, Object>>,
    pub first_page_read: OnceLock<Instant>,
    /// It has been seen to report a widget's name doubled, as in "7 7".
    pub doubles_names: AtomicBool,
    /// The last object of each spreadsheet cell. Calc never frees one, so they are reused where possible.
    pub cells: Mutex<HashMap<(Object, i32, i32), Leased<Object>>>,
}

/// A connection to an app, for the length of one read or action.
pub struct AppConnection<'a> {
    pub app: &'a App,
    pub deadline: Deadline,
    connections: [Option<Connection>; 2],
    reusable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Transport {
    Direct,
    Bus,
}

impl App {
    pub fn discover(root: Object, pid: u32, bus: Arc<str>, deadline: &Deadline) -> Result<Self> {
        let mut app = Self {
            root,
            pid,
            toolkit: &toolkits::UNKNOWN,
            bus,
            direct: None,
            idle: Default::default(),
            newest: 0.into(),
            last_editor: 0.into(),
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
        let replies = app.connection(deadline)?.run(&batch)?;
        let version = replies.get(version).unwrap_or_default();
        app.toolkit = toolkits::of_app(&replies.get(toolkit).unwrap_or_default(), &version, pid);
        app.direct = replies.get(direct).filter(|address| !address.is_empty());
        // While the client that asked for that address is connected, ATK's bridge reports every key. That deadlocks the
        // app if one of our actions is still running a modal dialog.
        app.idle[Transport::Bus as usize].lock().clear();
        Ok(app)
    }

    pub fn connection(&self, deadline: &Deadline) -> Result<AppConnection<'_>> {
        if process::is_stopped(self.pid) {
            let hint = format!("Resume it with `kill -CONT {}`, or work in another app.", self.pid);
            return Err(Code::AppUnresponsive.error("The app's process is stopped.", hint).kind(ErrorKind::Stopped));
        }
        Ok(AppConnection { app: self, deadline: deadline.clone(), connections: [None, None], reusable: true })
    }

    fn connect(&self, way: Transport, deadline: &Deadline) -> Result<Connection, BusError> {
        if let Some(idle) = self.idle[way as usize].lock().pop() {
            return Ok(idle);
        }
        // The socket of an app in a container cannot be reached.
        match self
            .direct
            .as_deref()
            .filter(|_| way == Transport::Direct)
            .map(|address| Connection::to_peer(address, deadline))
        {
            None | Some(Err(BusError::Disconnected)) => Connection::to_bus(&self.bus, deadline),
            Some(direct) => direct,
        }
    }
}

impl AppConnection<'_> {
    pub fn run(&mut self, batch: &Batch) -> Result<Replies> {
        // The app's own socket does not reach a process that is embedded in it.
        let way = if self.app.direct.is_some() && batch.is_only_for(&self.app.root.bus) {
            Transport::Direct
        } else {
            Transport::Bus
        };
        let connection =
            self.connections[way as usize].take().map_or_else(|| self.app.connect(way, &self.deadline), Ok);
        let mut connection = connection.map_err(|error| app_error(error, self.app.pid, &self.deadline))?;
        let replies =
            connection.run(batch, &self.deadline).map_err(|error| app_error(error, self.app.pid, &self.deadline))?;
        self.connections[way as usize] = Some(connection);
        Ok(replies)
    }

    pub fn ask<T: 'static>(&mut self, call: impl FnOnce(&mut Batch) -> Pending<T>) -> Result<Option<T>> {
        let mut batch = Batch::default();
        let pending = call(&mut batch);
        Ok(self.run(&batch)?.get(pending))
    }

    /// Makes one call for each of `items`, all at once.
    pub fn ask_each<S, T: 'static>(
        &mut self,
        items: impl IntoIterator<Item = S>,
        mut call: impl FnMut(&mut Batch, S) -> Pending<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut batch = Batch::default();
        let pending: Vec<_> = items.into_iter().map(|accessible| call(&mut batch, accessible)).collect();
        let replies = self.run(&batch)?;
        Ok(pending.into_iter().map(|pending| replies.get(pending)).collect())
    }

    /// GTK 3 runs a modal dialog inside the call that opens it, and stops serving the connection that sent it.
    pub fn never_reuse(&mut self) {
        self.reusable = false;
    }
}

impl Drop for AppConnection<'_> {
    fn drop(&mut self) {
        for (idle, connection) in self.app.idle.iter().zip(&mut self.connections).filter(|_| self.reusable) {
            idle.lock().extend(connection.take());
        }
    }
}

fn app_error(error: BusError, pid: u32, deadline: &Deadline) -> Error {
    match error {
        BusError::Disconnected => gone(),
        BusError::TimedOut { silence } if silence >= HUNG_AFTER && activity::is_working(pid) => {
            let message = format!("The app is busy, and has not answered for {:.1}s.", silence.as_secs_f32());
            Code::Timeout.error(message, "Wait for it to finish, or raise --timeout.").kind(ErrorKind::AppBusy)
        }
        BusError::TimedOut { silence } if silence >= HUNG_AFTER => Code::AppUnresponsive.error(
            format!("The app has not answered for {:.1}s.", silence.as_secs_f32()),
            "Wait and try again, or raise --timeout.",
        ),
        BusError::TimedOut { .. } => deadline.check_cancel().err().unwrap_or_else(Deadline::timeout),
    }
}

pub fn gone() -> Error {
    Code::WindowNotFound
        .error("The window closed while it was being read.", "Run `deskhand window list`.")
        .kind(ErrorKind::Gone)
}

//! A private, invisible desktop: an X server, a session bus, an accessibility bus and a window manager.
//!
//! Its folder holds the bus sockets and the X server's cookie, and only the user can read it, so no other user can
//! connect.

mod close;
mod members;
mod programs;
mod remove;
mod server;
mod template;
mod variables;
mod vnc;

pub use variables::Variables;
pub use vnc::{VncPrograms, VncServer};

use super::environment::SANDBOX_MARK;
use super::process::{self, Process};
use super::spawn::detached;
use crate::dbus::Connection;
use crate::dbus::session::accessibility_address;
use crate::files;
use deskhand_model::{Caller, Code, Deadline, Error, Result};
use members::terminate;
use programs::Programs;
use remove::{make_empty, remove};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use server::XServer;
use std::fs::{self, DirBuilder, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const RECORD: &str = "sandbox.json";
const HOME: &str = "home";
/// The home as it started, which a change to the template does not reach.
const SNAPSHOT: &str = "snapshot";
const WINDOW_MANAGER: &str = "window manager";
/// How long a service may take to show that it is there.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(10);
const WORK_AREA_TIMEOUT: Duration = Duration::from_millis(1500);
/// An X server has 256 ranges of ids, and each of its clients needs one.
const MAX_RETIRED_RANGES: usize = 64;

/// Added to the environment of everything in a sandbox.
type Shared<'a> = &'a [(&'static str, String)];

#[derive(Serialize, Deserialize)]
pub struct Sandbox {
    version: u32,
    id: String,
    pub folder: PathBuf,
    pub display: String,
    pub size: (u16, u16),
    /// A command and its arguments.
    #[serde(default = "default_manager")]
    pub window_manager: Vec<String>,
    #[serde(default)]
    has_home: bool,
    /// The folder that its home was copied from.
    pub template: Option<PathBuf>,
    /// The ranges of window ids that apps had before a reset, oldest first.
    #[serde(default)]
    retired_ranges: Vec<u32>,
    /// The X server, the session bus, the accessibility bus and the window manager, in that order.
    services: Vec<Process>,
}

/// Version 1 of the record names none.
fn default_manager() -> Vec<String> {
    vec!["openbox".into()]
}

/// Whether the display of this process is a sandbox's.
pub fn is_current() -> bool {
    std::env::var_os("XAUTHORITY").is_some_and(|authority| Path::new(&authority).with_file_name(RECORD).exists())
}

/// The caller's home, if that is its sandbox's own.
pub(super) fn private_home(caller: &Caller) -> Option<PathBuf> {
    let home = Sandbox::open(Path::new(caller.variable("XAUTHORITY")?).parent()?)?.home()?;
    (Path::new(caller.variable("HOME")?) == home).then_some(home)
}

fn unended(process: Process, hint: &'static str) -> Error {
    Code::ActionFailed.error(format!("The sandbox's process {} cannot be ended.", process.pid), hint)
}

impl Sandbox {
    /// Makes its folder afresh, and starts nothing.
    pub fn create(folder: &Path, size: (u16, u16), window_manager: Vec<String>) -> Result<Self> {
        remove(folder).map_err(|error| undeletable(folder, &error))?;
        for part in ["run", "config"] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder.join(part)).map_err(Error::internal)?;
        }
        let sandbox = Self {
            version: 2,
            id: random::<8>()?.iter().map(|byte| format!("{byte:02x}")).collect(),
            folder: folder.into(),
            display: String::new(),
            size,
            window_manager,
            has_home: false,
            template: None,
            retired_ranges: Vec::new(),
            services: Vec::new(),
        };
        sandbox.save().map(|()| sandbox)
    }

    /// Gives it a private home, before it starts. Returns the links of the template, which is a canonical path, that were
    /// left out.
    pub fn make_home(&mut self, template: Option<&Path>, deadline: &Deadline) -> Result<Vec<PathBuf>> {
        let snapshot = self.folder.join(SNAPSHOT);
        make_empty(&snapshot).map_err(Error::internal)?;
        // A template may hold the folder of all sandboxes, and so its own copy.
        let sandboxes = self.folder.parent().and_then(|parent| parent.canonicalize().ok());
        let left_out = template.map(|from| template::copy(from, &snapshot, sandboxes.as_deref(), deadline));
        let left_out = left_out.transpose()?.unwrap_or_default();
        (self.has_home, self.template) = (true, template.map(PathBuf::from));
        self.restore_home(deadline).map(|()| left_out)
    }

    fn restore_home(&self, deadline: &Deadline) -> Result<()> {
        let Some(home) = self.home() else { return Ok(()) };
        make_empty(&home).map_err(|error| undeletable(&home, &error))?;
        template::copy(&self.folder.join(SNAPSHOT).canonicalize().map_err(Error::internal)?, &home, None, deadline)
            .map(drop)
    }

    /// Its private home, if it has one.
    pub fn home(&self) -> Option<PathBuf> {
        self.has_home.then(|| self.folder.join(HOME))
    }

    /// Starts its services, after ending whatever runs in it. Its files stay.
    pub fn start(&mut self, shared: Shared, caller: &Caller, deadline: &Deadline) -> Result<()> {
        let programs = Programs::find(&self.window_manager[0], caller)?;
        if !self.services.is_empty() {
            self.end_apps()?;
        }
        self.start_server(&programs, shared, caller)?;
        self.start_session(&programs, shared, caller, deadline)
    }

    /// Ends its apps, restores its private home, and starts a new session. The display and the buses keep their
    /// addresses, unless the X server has failed.
    pub fn reset(&mut self, shared: Shared, caller: &Caller, deadline: &Deadline) -> Result<()> {
        let programs = Programs::find(&self.window_manager[0], caller)?;
        self.end_apps()?;
        if !self.reset_server(deadline)? {
            self.start_server(&programs, shared, caller)?;
        }
        self.restore_home(deadline)?;
        self.start_session(&programs, shared, caller, deadline)
    }

    /// On SIGHUP an X server drops its clients, and forgets selections, properties, keymaps, devices and held keys.
    /// Returns false if it has not come back.
    fn reset_server(&self, deadline: &Deadline) -> Result<bool> {
        let Some(server) = self.services.first().copied() else { return Ok(false) };
        let has_reset = self.with_server(PROBE_TIMEOUT, move |x| {
            let _ = server.signal(Signal::HUP);
            x.wait_until_closed();
        });
        // It also drops those who connect too early.
        let answers = || self.with_server(deadline.left(), |_| ()).is_some();
        Ok(has_reset.is_some() && deadline.until(POLL, || Ok(!server.is_running() || answers()))? && self.is_running())
    }

    pub fn open(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()
    }

    /// Whether its X server runs. It may still be broken.
    pub fn is_running(&self) -> bool {
        self.services.first().is_some_and(|server| server.is_running())
    }

    /// The first of its services that has ended, with nothing in its place.
    pub fn dead_service(&self) -> Option<&'static str> {
        // The session bus starts an accessibility bus again when it is asked for one.
        let has_accessibility_bus = || {
            let deadline = Deadline::after(PROBE_TIMEOUT);
            let session = Connection::to_bus(&self.bus_address(), &deadline);
            session.is_ok_and(|mut session| accessibility_address(&mut session, &deadline).is_some())
        };
        // A window manager may have forked, or have been replaced by another.
        let has_manager = || self.with_server(PROBE_TIMEOUT, XServer::has_manager) == Some(true);
        match std::array::from_fn(|index| self.services.get(index).is_some_and(|service| service.is_running())) {
            [false, _, _, _] => Some("X server"),
            [_, false, _, _] => Some("session bus"),
            [_, _, false, _] if !has_accessibility_bus() => Some("accessibility bus"),
            [_, _, _, false] if !has_manager() => Some(WINDOW_MANAGER),
            _ => None,
        }
    }

    /// Starts a window manager if only that has ended. Returns false if the sandbox must start afresh, since apps do not
    /// connect again to a new server or bus.
    pub fn repair(&mut self, shared: Shared, caller: &Caller, deadline: &Deadline) -> Result<bool> {
        match self.dead_service() {
            Some(WINDOW_MANAGER) => {
                let programs = Programs::find(&self.window_manager[0], caller)?;
                let x = XServer::connect(&self.display, &self.authority())?;
                // The new one takes the place of the old in the record.
                self.services.truncate(3);
                x.forget_manager();
                self.start_manager(&x, &programs, shared, caller, deadline).map(|()| true)
            }
            dead => Ok(dead.is_none()),
        }
    }

    fn bus_address(&self) -> String {
        format!("unix:path={}", self.folder.join("run/bus").display())
    }

    fn authority(&self) -> PathBuf {
        self.folder.join("Xauthority")
    }

    /// Works on a thread that is left behind after `timeout`, since a stopped or grabbed server never answers.
    fn with_server<T: Send + 'static>(
        &self,
        timeout: Duration,
        work: impl FnOnce(&XServer) -> T + Send + 'static,
    ) -> Option<T> {
        // Another server may have taken the number of one that has ended.
        let (display, authority) = self.is_running().then(|| (self.display.clone(), self.authority()))?;
        let (sender, result) = std::sync::mpsc::channel();
        std::thread::spawn(move || XServer::connect(&display, &authority).map(|x| drop(sender.send(work(&x)))));
        result.recv_timeout(timeout).ok()
    }

    pub fn config_folder(&self) -> PathBuf {
        self.folder.join("config")
    }

    /// What puts a program of the caller's in the sandbox.
    pub fn variables(&self, shared: Shared, caller: &Caller) -> Variables {
        let mut variables = Variables::of_desktop();
        variables.set.extend([("DISPLAY", self.display.clone()), ("DBUS_SESSION_BUS_ADDRESS", self.bus_address())]);
        variables.set_paths(&self.folder, &[("XAUTHORITY", "Xauthority"), ("XDG_RUNTIME_DIR", "run")]);
        match self.home() {
            Some(home) => variables.move_home(&home, caller),
            None => variables.share_home(&self.folder),
        }
        variables.set.extend_from_slice(shared);
        variables
    }

    /// The variable by which `stop` and `reset` recognise the sandbox's processes.
    pub fn mark(&self) -> (&'static str, String) {
        (SANDBOX_MARK, self.id.clone())
    }

    /// Like `mark`, for a process that outlives a reset.
    pub fn lasting_mark(&self) -> (&'static str, String) {
        (SANDBOX_MARK, format!("{}-lasting", self.id))
    }

    /// Lets apps close, then ends every process of the sandbox, the X server last, and removes its folder.
    pub fn stop(&self) -> Result<()> {
        self.with_server(close::TIMEOUT, close::close_windows);
        let survivor = self.end_members(&[self.mark().1, self.lasting_mark().1], &[std::process::id()]);
        terminate(self.services.first().copied().as_slice());
        remove(&self.folder).map_err(|error| undeletable(&self.folder, &error))?;
        survivor.map_or(Ok(()), |process| Err(unended(process, "End it yourself. The rest of the sandbox is gone.")))
    }

    /// Leaves the X server, and the processes that this one was started by, such as a script under `sandbox run`.
    fn end_apps(&mut self) -> Result<()> {
        self.retired_ranges.extend(self.with_server(PROBE_TIMEOUT, XServer::id_ranges).unwrap_or_default());
        self.retired_ranges.drain(..self.retired_ranges.len().saturating_sub(MAX_RETIRED_RANGES));
        // The lock files in a private home go with it.
        if !self.has_home {
            self.with_server(close::TIMEOUT, close::close_windows);
        }
        let callers: Vec<_> = process::ancestry(std::process::id()).collect();
        if let Some(survivor) = self.end_members(&[self.mark().1], &callers) {
            return Err(unended(survivor, "End it yourself, and try again."));
        }
        self.services.truncate(1);
        let runtime = self.folder.join("run");
        make_empty(&runtime).map_err(|error| undeletable(&runtime, &error))
    }

    /// The owners of windows that were started with the variables of `sandbox env`, which lack the mark. A program from
    /// outside that has opened a window here, or that runs this command, only loses its connection.
    fn unmarked_apps(&self) -> Vec<Process> {
        let (authority, callers) = (self.authority(), Vec::from_iter(process::ancestry(std::process::id())));
        let is_inside = |pid: &u32| {
            let own = process::environment(*pid);
            // Chromium overwrites its environment.
            let is_overwritten = own.iter().all(|(name, _)| name != "PATH" && name != "HOME");
            is_overwritten || own.iter().any(|(name, value)| name == "XAUTHORITY" && Path::new(value) == authority)
        };
        let owners = self.with_server(PROBE_TIMEOUT, XServer::window_owners).unwrap_or_default();
        owners.into_iter().filter(|pid| !callers.contains(pid)).filter(is_inside).filter_map(Process::find).collect()
    }

    /// Ends the services but for the X server, the apps, and the processes that have one of the marks.
    /// Returns one that is left.
    fn end_members(&self, marks: &[String], spared: &[u32]) -> Option<Process> {
        let known = self.unmarked_apps().into_iter().chain(self.services.clone()).collect();
        let server = self.services.first().filter(|server| server.is_running()).map(|server| server.pid);
        members::end_all(known, marks, &[spared, server.as_slice()].concat())
    }

    /// Takes the place of the one that there may be.
    fn start_server(&mut self, programs: &Programs, shared: Shared, caller: &Caller) -> Result<()> {
        terminate(&std::mem::take(&mut self.services));
        let cookie = random::<{ server::COOKIE_BYTES }>()?;
        let authority = self.authority();
        fs::write(&authority, server::authority_entry("", &cookie)).map_err(Error::internal)?;
        let mut server = Command::new(&programs.server);
        // Without -noreset, the root property that names the accessibility bus is lost at random.
        server
            .args([
                "-noreset",
                "-nolisten",
                "tcp",
                "-displayfd",
                "1",
                "-screen",
                "0",
                &format!("{}x{}x24", self.size.0, self.size.1),
                "-auth",
            ])
            .arg(&authority);
        let mut number = String::new();
        let announced = self.spawn(&mut server, shared, caller, Stdio::piped())?.stdout.take();
        announced.map(|pipe| BufReader::new(pipe).read_line(&mut number));
        let number: u16 = number.trim().parse().map_err(|_| self.failure("Xvfb"))?;
        self.display = format!(":{number}");
        // The server takes any cookie in the file, but some clients look for the entry with their display's number.
        fs::write(&authority, server::authority_entry(&number.to_string(), &cookie)).map_err(Error::internal)
    }

    fn start_session(
        &mut self,
        programs: &Programs,
        shared: Shared,
        caller: &Caller,
        deadline: &Deadline,
    ) -> Result<()> {
        server::retire_id_ranges(&self.display, &self.authority(), &self.retired_ranges)?;
        let address = self.bus_address();
        self.spawn(
            Command::new(&programs.bus).args(["--session", "--nofork", "--nopidfile", &format!("--address={address}")]),
            shared,
            caller,
            Stdio::null(),
        )?;
        let session = deadline.poll(POLL, || Ok(Connection::to_bus(&address, deadline).ok()))?;
        let mut session = session.ok_or_else(|| self.failure("dbus-daemon"))?;
        self.spawn(
            Command::new(&programs.accessibility).args(["--launch-immediately", "--a11y=1"]),
            shared,
            caller,
            Stdio::null(),
        )?;
        // A window manager that uses GTK would start an accessibility bus of its own if ours were not there yet.
        let x = XServer::connect(&self.display, &self.authority())?;
        if !deadline.until(POLL, || Ok(x.has_root_property("AT_SPI_BUS")))?
            || accessibility_address(&mut session, deadline).is_none()
        {
            return Err(self.failure("at-spi-bus-launcher"));
        }
        self.start_manager(&x, programs, shared, caller, deadline)
    }

    fn start_manager(
        &mut self,
        x: &XServer,
        programs: &Programs,
        shared: Shared,
        caller: &Caller,
        deadline: &Deadline,
    ) -> Result<()> {
        let mut command = Command::new(&programs.manager);
        // openbox reads the compose table again at each change of the keymap, which adds up to seconds.
        command.args(&self.window_manager[1..]).env("XCOMPOSEFILE", "/dev/null");
        let mut manager = self.spawn(&mut command, shared, caller, Stdio::null())?;
        deadline.until(POLL, || Ok(x.has_manager() || !matches!(manager.try_wait(), Ok(None))))?;
        // Openbox misses windows until it has set this. KWin sets it only once a window exists.
        deadline.at_most(WORK_AREA_TIMEOUT).until(POLL, || Ok(x.has_root_property("_NET_WORKAREA")))?;
        if x.has_manager() { Ok(()) } else { Err(self.failure("The window manager")) }
    }

    fn spawn(&mut self, command: &mut Command, shared: Shared, caller: &Caller, output: Stdio) -> Result<Child> {
        let log = File::options().create(true).append(true).open(self.folder.join("log")).map_err(Error::internal)?;
        let Variables { set, unset } = self.variables(shared, caller);
        for name in unset {
            command.env_remove(name);
        }
        command.envs(set).envs([self.mark()]).current_dir("/");
        let child = detached(command).stdout(output).stderr(log).spawn().map_err(Error::internal)?;
        self.services.extend(Process::find(child.id()));
        self.save().map(|()| child)
    }

    /// Called at each step, so that `stop` can clean up after an interrupted start.
    fn save(&self) -> Result<()> {
        let record = serde_json::to_vec(self).map_err(Error::internal)?;
        files::replace(&self.folder.join(RECORD), &record).map_err(Error::internal)
    }

    fn failure(&self, what: &str) -> Error {
        let log = fs::read_to_string(self.folder.join("log")).unwrap_or_default();
        let output = log.lines().rfind(|line| line.len() > 8).unwrap_or("It logged nothing.");
        Code::DesktopUnavailable.error(
            format!("{what} did not start. {output}"),
            "Fix that, or raise --timeout, and start the sandbox again.",
        )
    }
}

fn undeletable(folder: &Path, error: &std::io::Error) -> Error {
    Code::ActionFailed.error(format!("{folder:?} cannot be emptied: {error}."), "Remove what is left in it yourself.")
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty()).map_err(Error::internal)?;
    Ok(bytes)
}

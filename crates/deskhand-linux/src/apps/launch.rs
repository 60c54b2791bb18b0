//! Starts apps, by program or by desktop entry, never through a shell.

use super::desktop_entry::Entry;
use super::environment::{ACCESSIBILITY_OFF, ACCESSIBILITY_ON, SANDBOX_MARK, bridge_variables};
use super::exits::{Exits, WatchedChild};
use super::installed::{Resolved, resolve};
use super::process;
use super::sandbox::private_home;
use super::spawn::detached;
use super::stderr::StderrTail;
use crate::toolkits;
use deskhand_model::{Caller, Code, Disturbance, Guard, Launch, Launched, Program, Result, Window};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// An environment variable that marks the processes of one launch. Ancestry is not enough, since a launcher may exit
/// and orphan its app.
const LAUNCH_MARK: &str = "DESKHAND_LAUNCH";

/// A program that is about to start.
pub struct PreparedLaunch {
    command: Command,
    pub processes: LaunchedProcesses,
}

/// Identifies the processes that one launch started.
#[derive(Clone)]
pub struct LaunchedProcesses {
    mark: String,
    pid: Arc<OnceLock<u32>>,
    names: Vec<String>,
}

struct LaunchedApp {
    processes: LaunchedProcesses,
    child: Arc<WatchedChild>,
    guard: Option<Box<dyn Guard>>,
    /// When a window with the app's name and no known process was first seen.
    namesake_seen: OnceLock<Instant>,
}

impl PreparedLaunch {
    /// `accessibility_bus` is the address that the display server advertises, and `display` has the variables that name
    /// the display if the caller does not.
    pub fn new(launch: &Launch, accessibility_bus: Option<String>, display: &[(&str, PathBuf)]) -> Result<Self> {
        static LAUNCHES: AtomicU32 = AtomicU32::new(0);
        let caller = launch.caller;
        let Resolved { launcher, path, entry, program: Program { names, .. } } = resolve(launch.name, caller)?;
        let mark = format!("{}-{}", std::process::id(), LAUNCHES.fetch_add(1, Ordering::Relaxed));
        let mut command = Command::new(launcher);
        match &entry {
            Some(entry) => command.args(arguments_of(entry, launch)?),
            None => command.args(launch.arguments).args(launch.documents),
        };
        // File dialogs open in the working folder, which would lead out of a private home. Arguments may be relative to it.
        let home = private_home(caller).filter(|home| launch.arguments.is_empty() && !caller.folder.starts_with(home));
        let folder = entry.as_ref().and_then(|entry| entry.folder.as_ref()).or(home.as_ref());
        command.current_dir(folder.unwrap_or(&caller.folder));
        let environment = caller.environment.iter().filter(|(name, _)| !ACCESSIBILITY_OFF.contains(&name.as_str()));
        command.env_clear().envs(environment.cloned()).envs(ACCESSIBILITY_ON).env(LAUNCH_MARK, &mark);
        command.envs(bridge_variables(&path, caller)).envs(display.iter().cloned());
        command.envs(std::env::var(SANDBOX_MARK).map(|id| (SANDBOX_MARK, id)));
        // Without a session bus the app cannot find its running instance, and so starts a new one. But Snap needs
        // the bus to confine an app, and Flatpak to hand it files.
        let is_packaged = entry.is_some_and(|entry| entry.package.is_some()) || is_package_launcher(&path);
        if launch.apart && !is_packaged {
            command
                .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
                .envs(accessibility_bus.map(|address| ("AT_SPI_BUS_ADDRESS", address)));
        }
        Ok(Self { command, processes: LaunchedProcesses { mark, pid: Arc::default(), names } })
    }

    pub fn start(self, caller: &Caller, guard: Option<Box<dyn Guard>>, exits: &Exits) -> Result<Box<dyn Launched>> {
        let Self { mut command, processes } = self;
        let (stderr, pipe) = StderrTail::open(caller).unzip();
        let child =
            detached(&mut command).stderr(pipe.map_or(Stdio::null(), Stdio::from)).spawn().map_err(|error| {
                let message = format!("{:?} could not start: {error}.", command.get_program());
                Code::ActionFailed.error(message, "Check that it runs from a terminal.")
            })?;
        processes.pid.get_or_init(|| child.id());
        Ok(Box::new(LaunchedApp {
            processes,
            child: exits.watch(child, stderr),
            guard,
            namesake_seen: OnceLock::new(),
        }))
    }
}

fn arguments_of(entry: &Entry, launch: &Launch) -> Result<Vec<String>> {
    let name = &entry.fields.name;
    // With arguments, such as an interpreter's script, it may well open a window.
    if entry.in_terminal && launch.arguments.is_empty() {
        let hint = "Launch a terminal, and run it there.";
        return Err(
            Code::NotSupported.error(format!("{name:?} runs in a terminal, and has no window of its own."), hint)
        );
    }
    if entry.is_bus_activated && (launch.apart || !launch.arguments.is_empty()) {
        let message =
            format!("{name:?} is started by the session bus, which passes no arguments and starts it only once.");
        return Err(Code::NotSupported.error(message, "Launch it by its name alone, or its program by path."));
    }
    // Whoever names the program may know that it takes more files than its entry says.
    if launch.documents.len() > 1 && Path::new(entry.exec.program()).ends_with(launch.name) {
        return entry.exec.expand(&entry.fields, &[launch.arguments, launch.documents].concat(), &[]);
    }
    entry.exec.expand(&entry.fields, launch.arguments, launch.documents)
}

/// Each command in /snap/bin is a link to `snap`.
fn is_package_launcher(program: &Path) -> bool {
    program.canonicalize().is_ok_and(|real| real.ends_with("snap") || real.ends_with("flatpak"))
}

impl LaunchedProcesses {
    pub fn includes(&self, pid: u32) -> bool {
        process::has_variable(pid, LAUNCH_MARK, &self.mark)
            || process::ancestry(pid).any(|ancestor| self.pid.get() == Some(&ancestor))
    }

    pub fn is_named(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.names.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }
}

impl LaunchedApp {
    /// Some compositors name no process, so only accessibility can. The app may be slow to join that.
    fn has_waited_for_accessibility(&self) -> bool {
        let has_toolkit = toolkits::of_process(self.pid()).library.is_some();
        self.namesake_seen.get_or_init(Instant::now).elapsed() > Duration::from_secs(if has_toolkit { 10 } else { 2 })
    }
}

impl Guard for LaunchedApp {
    fn disturbances(&self) -> Vec<Disturbance> {
        self.guard.as_ref().map(|guard| guard.disturbances()).unwrap_or_default()
    }
}

impl Launched for LaunchedApp {
    fn pid(&self) -> u32 {
        self.processes.pid.get().copied().unwrap_or_default()
    }

    fn owns(&self, window: &Window) -> bool {
        if window.app.pid == 0 {
            return self.resembles(window) && self.has_waited_for_accessibility();
        }
        let owns = self.processes.includes(window.app.pid);
        // Once the process has ended, nothing shows which launch it came from.
        if owns {
            self.child.add_app(window.app.pid);
        }
        owns
    }

    fn resembles(&self, window: &Window) -> bool {
        self.processes.is_named(&window.app.aliases)
    }

    fn exit(&self) -> Option<Result<(), String>> {
        self.child.outcome().map(|outcome| outcome.map_err(|exit| exit.to_string()))
    }
}

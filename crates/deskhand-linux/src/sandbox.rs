//! A private, invisible desktop: an X server, a session bus, an accessibility bus and a window manager.
//!
//! Its folder is the user's alone and holds the bus sockets and the X server's cookie, so nobody else can reach it.

use crate::atspi::accessibility_address;
use crate::dbus::Connection;
use crate::launch::{ACCESSIBILITY_OFF, ACCESSIBILITY_ON, detached, find_program};
use crate::process::{self, Process};
use deskhand_model::{Caller, Code, Deadline, Error, Result};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use std::fs::{self, DirBuilder, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use x11rb::connection::Connection as _;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};
use x11rb::rust_connection::{DefaultStream, RustConnection};

/// Every process that we start in a sandbox has this variable, and its offspring inherit it.
pub(crate) const MARK: &str = "DESKHAND_SANDBOX_ID";
const RECORD: &str = "sandbox.json";
const COOKIE_KIND: &[u8] = b"MIT-MAGIC-COOKIE-1";
const POLL: Duration = Duration::from_millis(10);
/// How long a process may take to end before it is killed.
const GRACE: Duration = Duration::from_millis(1500);

/// Variables that would lead an app out of the sandbox, to the person's own desktop.
pub const OUTSIDE: [&str; 11] = [
    "WAYLAND_DISPLAY",
    "AT_SPI_BUS_ADDRESS",
    "SESSION_MANAGER",
    "XDG_CURRENT_DESKTOP",
    "GDK_BACKEND",
    "QT_QPA_PLATFORM",
    "GTK_IM_MODULE",
    "QT_IM_MODULE",
    "XMODIFIERS",
    ACCESSIBILITY_OFF[0],
    ACCESSIBILITY_OFF[1],
];

#[derive(Serialize, Deserialize)]
pub struct Sandbox {
    version: u32,
    id: String,
    folder: PathBuf,
    pub display: String,
    pub size: (u16, u16),
    /// The X server first.
    services: Vec<Process>,
}

impl Sandbox {
    /// `window_manager` is a command and its arguments. `shared` is added to the environment of everything in it.
    pub fn start(
        folder: &Path,
        size: (u16, u16),
        window_manager: &[String],
        shared: &[(&str, String)],
        caller: &Caller,
        deadline: &Deadline,
    ) -> Result<Self> {
        let programs = Programs::find(&window_manager[0], caller)?;
        for part in ["run", "config"] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder.join(part)).map_err(Error::internal)?;
        }
        let id = random::<8>()?.iter().map(|byte| format!("{byte:02x}")).collect();
        let mut sandbox =
            Self { version: 1, id, folder: folder.into(), display: String::new(), size, services: Vec::new() };
        match sandbox.start_services(&programs, &window_manager[1..], shared, deadline) {
            Ok(()) => Ok(sandbox),
            Err(error) => {
                sandbox.stop();
                Err(error)
            }
        }
    }

    pub fn open(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()
    }

    pub fn is_running(&self) -> bool {
        self.services.first().is_some_and(|server| server.is_running())
    }

    pub fn config_folder(&self) -> PathBuf {
        self.folder.join("config")
    }

    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let path = |part| self.folder.join(part).display().to_string();
        let mut variables = vec![
            ("DISPLAY", self.display.clone()),
            ("XAUTHORITY", path("Xauthority")),
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", path("run/bus"))),
            ("XDG_RUNTIME_DIR", path("run")),
            ("XDG_SESSION_TYPE", "x11".into()),
            // With the user's own profile, a browser would open its window in the instance on the real desktop.
            ("XDG_CONFIG_HOME", path("config")),
            ("GSETTINGS_BACKEND", "keyfile".into()),
            // There is no GPU, and GTK 4 would emulate one.
            ("GSK_RENDERER", "cairo".into()),
        ];
        variables.extend(ACCESSIBILITY_ON.map(|(name, value)| (name, value.into())));
        variables
    }

    /// The variable by which `stop` knows a process as the sandbox's.
    pub fn mark(&self) -> (&'static str, String) {
        (MARK, self.id.clone())
    }

    /// Ends every process of the sandbox, the X server last, and removes its folder.
    pub fn stop(&self) {
        let server = self.services.first().copied();
        // A process may start another as it ends.
        for _ in 0..5 {
            let members: Vec<_> = self.members().into_iter().filter(|member| Some(*member) != server).collect();
            if members.is_empty() {
                break;
            }
            end(&members);
        }
        end(server.as_slice());
        let _ = fs::remove_dir_all(&self.folder);
    }

    fn members(&self) -> Vec<Process> {
        let all = Process::all();
        let marked: Vec<_> = all
            .iter()
            .filter(|found| self.services.contains(found) || process::has_variable(found.pid, MARK, &self.id))
            .map(|found| found.pid)
            .collect();
        // Chromium overwrites its environment, so offspring count too.
        let member = |found: &Process| {
            found.pid != std::process::id() && process::lineage(found.pid).any(|pid| marked.contains(&pid))
        };
        all.into_iter().filter(member).collect()
    }

    fn start_services(
        &mut self,
        programs: &Programs,
        manager_arguments: &[String],
        shared: &[(&str, String)],
        deadline: &Deadline,
    ) -> Result<()> {
        let cookie = random::<16>()?;
        let authority = self.folder.join("Xauthority");
        fs::write(&authority, authority_entry("", &cookie)).map_err(Error::internal)?;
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
        let announced = self.spawn(&mut server, shared, Stdio::piped())?.stdout.take();
        announced.map(|pipe| BufReader::new(pipe).read_line(&mut number));
        let number: u16 = number.trim().parse().map_err(|_| self.failure("Xvfb"))?;
        self.display = format!(":{number}");
        // The server takes any cookie in the file, but some clients look for the entry with their display's number.
        fs::write(&authority, authority_entry(&number.to_string(), &cookie)).map_err(Error::internal)?;

        let address = format!("unix:path={}", self.folder.join("run/bus").display());
        self.spawn(
            Command::new(&programs.bus).args(["--session", "--nofork", "--nopidfile", &format!("--address={address}")]),
            shared,
            Stdio::null(),
        )?;
        let session = deadline.poll(POLL, || Ok(Connection::to_bus(&address, deadline).ok()))?;
        let mut session = session.ok_or_else(|| self.failure("dbus-daemon"))?;
        self.spawn(
            Command::new(&programs.accessibility).args(["--launch-immediately", "--a11y=1"]),
            shared,
            Stdio::null(),
        )?;
        // openbox reads the compose table again at each change of the keymap, which adds up to seconds.
        let mut manager = Command::new(&programs.manager);
        let mut manager =
            self.spawn(manager.args(manager_arguments).env("XCOMPOSEFILE", "/dev/null"), shared, Stdio::null())?;

        let stream = std::os::unix::net::UnixStream::connect(format!("/tmp/.X11-unix/X{number}"))
            .and_then(DefaultStream::from_unix_stream);
        let x = RustConnection::connect_to_stream_with_auth_info(
            stream.map_err(Error::internal)?.0,
            0,
            COOKIE_KIND.into(),
            cookie.into(),
        )
        .map_err(Error::internal)?;
        let announces = |name: &str| {
            let atom = x.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom;
            Some(
                x.get_property(false, x.setup().roots[0].root, atom, AtomEnum::ANY, 0, 1).ok()?.reply().ok()?.format
                    != 0,
            )
        };
        if !deadline.until(POLL, || Ok(announces("AT_SPI_BUS") == Some(true)))?
            || accessibility_address(&mut session, deadline).is_none()
        {
            return Err(self.failure("at-spi-bus-launcher"));
        }
        let managed = || announces("_NET_SUPPORTING_WM_CHECK") == Some(true);
        deadline.until(POLL, || Ok(managed() || !matches!(manager.try_wait(), Ok(None))))?;
        // Openbox misses windows until it has set this. KWin sets it only once there is one.
        deadline.at_most(GRACE).until(POLL, || Ok(announces("_NET_WORKAREA") == Some(true)))?;
        if managed() { Ok(()) } else { Err(self.failure("The window manager")) }
    }

    fn spawn(&mut self, command: &mut Command, shared: &[(&str, String)], output: Stdio) -> Result<Child> {
        let log = File::options().create(true).append(true).open(self.folder.join("log")).map_err(Error::internal)?;
        for name in OUTSIDE {
            command.env_remove(name);
        }
        command.envs(self.environment()).envs(shared.iter().cloned()).envs([self.mark()]).current_dir("/");
        let child = detached(command).stdout(output).stderr(log).spawn().map_err(Error::internal)?;
        self.services.extend(Process::find(child.id()));
        // Written at each step, so that `stop` can clear up after a start that was cut short.
        let draft = self.folder.join("draft");
        let record = serde_json::to_vec(self).map_err(Error::internal)?;
        fs::write(&draft, record)
            .and_then(|()| fs::rename(draft, self.folder.join(RECORD)))
            .map_err(Error::internal)?;
        Ok(child)
    }

    fn failure(&self, what: &str) -> Error {
        let log = fs::read_to_string(self.folder.join("log")).unwrap_or_default();
        let said = log.lines().rfind(|line| line.len() > 8).unwrap_or("It said nothing.");
        Code::DesktopUnavailable.error(
            format!("{what} did not start. {said}"),
            "Mend that, or raise --timeout, and start the sandbox again.",
        )
    }
}

struct Programs {
    server: PathBuf,
    bus: PathBuf,
    accessibility: PathBuf,
    manager: PathBuf,
}

impl Programs {
    fn find(manager: &str, caller: &Caller) -> Result<Self> {
        let mut missing = Vec::new();
        let mut find = |package: &str, names: &[&str]| {
            let found = names.iter().find_map(|name| find_program(name, caller));
            missing.extend(found.is_none().then(|| package.to_owned()));
            found.unwrap_or_default()
        };
        let launchers = [
            "/usr/libexec/at-spi-bus-launcher",
            "/usr/lib/at-spi-bus-launcher",
            "/usr/lib/at-spi2-core/at-spi-bus-launcher",
            "at-spi-bus-launcher",
        ];
        let programs = Self {
            server: find("xvfb", &["Xvfb"]),
            bus: find("dbus", &["dbus-daemon"]),
            accessibility: find("at-spi2-core", &launchers),
            manager: find(manager, &[manager]),
        };
        if missing.is_empty() {
            return Ok(programs);
        }
        let hint = format!("On Debian or Ubuntu: sudo apt install {}", missing.join(" "));
        Err(Code::DesktopUnavailable
            .error(format!("A sandbox needs {}.", missing.join(", ")), hint)
            .kind("missing_programs"))
    }
}

fn end(processes: &[Process]) {
    for signals in [&[Signal::TERM, Signal::CONT][..], &[Signal::KILL]] {
        for (process, signal) in
            processes.iter().flat_map(|process| signals.iter().map(move |signal| (process, signal)))
        {
            let _ = process.signal(*signal);
        }
        let _ = Deadline::after(GRACE).until(POLL, || Ok(!processes.iter().any(|process| process.is_running())));
    }
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty()).map_err(Error::internal)?;
    Ok(bytes)
}

fn authority_entry(display: &str, cookie: &[u8]) -> Vec<u8> {
    const LOCAL: u16 = 256;
    let host = rustix::system::uname();
    let mut entry = LOCAL.to_be_bytes().to_vec();
    for field in [host.nodename().to_bytes(), display.as_bytes(), COOKIE_KIND, cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    entry
}

//! The desktop that a command is for, and the private folder where its daemon is found.

use crate::sandbox;
use deskhand_engine::{Engine, Numbers};
use deskhand_model::{Caller, Code, Error, Result};
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Overrides the folder. A sandbox sets it, because it has an `XDG_RUNTIME_DIR` of its own.
pub const FOLDER_VARIABLE: &str = "DESKHAND_RUNTIME_DIR";
/// What a daemon needs, besides the display's name, to reach its desktop.
const CREDENTIALS: [&str; 3] = ["XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"];

pub struct Desktop {
    /// The caller, as if it ran on this desktop.
    pub caller: Caller,
    pub socket: PathBuf,
}

impl Desktop {
    pub fn choose(sandbox: Option<&str>, socket: Option<&Path>) -> Result<Self> {
        let mut caller = caller();
        if let Some(name) = sandbox {
            sandbox::enter(&sandbox::running(name)?, &mut caller)?;
        }
        // `:0.1` is the same server as `:0`.
        let display = caller.variable("DISPLAY").map(|name| {
            name.rsplit_once('.').filter(|(host, _)| host.contains(':')).map_or(name, |(server, _)| server)
        });
        let name: String = display
            .unwrap_or("none")
            .chars()
            .map(|character| if character.is_ascii_alphanumeric() { character } else { '-' })
            .take(40)
            .collect();
        let socket = match socket {
            Some(socket) => caller.folder.join(socket),
            None => folder()?.join(format!("{}.sock", name.trim_matches('-'))),
        };
        Ok(Self { caller, socket })
    }

    /// This program, to be run on this desktop.
    pub fn own_command(&self) -> Result<Command> {
        let mut command = Command::new(program()?);
        command.env_clear().envs(self.environment());
        Ok(command)
    }

    /// The environment of an engine on this desktop.
    pub fn environment(&self) -> Vec<(String, String)> {
        let mark =
            self.caller.variable("DISPLAY").and_then(sandbox::mark_of_display).map(|(name, id)| (name.into(), id));
        self.caller
            .environment
            .iter()
            .filter(|(name, _)| name != "DESKHAND_SANDBOX")
            .cloned()
            .chain(mark)
            .chain(crate::config::Place::own().variable())
            .collect()
    }
}

/// Where this program is. An MCP server may outlive its file, and then an upgrade has taken the place.
pub fn program() -> Result<PathBuf> {
    let path = std::env::current_exe().map_err(Error::internal)?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}

pub fn caller() -> Caller {
    let text = |text: std::ffi::OsString| text.into_string().ok();
    let environment = std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value))).collect();
    Caller {
        folder: std::env::current_dir().ok().filter(|folder| folder.to_str().is_some()).unwrap_or_else(|| "/".into()),
        environment,
    }
}

pub fn credentials(caller: &Caller) -> [Option<String>; 3] {
    CREDENTIALS.map(|name| caller.variable(name).map(String::from))
}

pub fn engine(numbers: Option<Numbers>) -> Engine {
    Engine::new(Box::<deskhand_linux::Linux>::default(), numbers)
}

/// Lasts until the user logs out, and nobody else can enter it.
pub fn folder() -> Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let ours = |path: &PathBuf| fs::metadata(path).is_ok_and(|folder| folder.is_dir() && folder.uid() == user);
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    // Agent hosts pass few variables on, and must still find the daemon that a shell finds.
    let runtime = variable("XDG_RUNTIME_DIR").into_iter().chain([format!("/run/user/{user}").into()]).find(ours);
    let folder = variable(FOLDER_VARIABLE)
        .or(runtime.map(|runtime| runtime.join("deskhand")))
        .unwrap_or_else(|| format!("/tmp/deskhand-{user}").into());
    let _ = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    match fs::symlink_metadata(&folder) {
        Ok(found) if found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0 => {
            std::path::absolute(folder).map_err(Error::internal)
        }
        _ => Err(Code::PermDenied.error(
            format!("{} is not a folder that only you can enter.", folder.display()),
            format!("Run `chmod 700` on it, or set {FOLDER_VARIABLE} to another."),
        )),
    }
}

pub fn private_file(path: &Path) -> Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path).map_err(|error| {
        Code::DesktopUnavailable
            .error(format!("{} cannot be opened: {error}.", path.display()), "Use a folder that exists and is yours.")
    })
}

/// Ref numbers, in blocks from one counter that all of the user's daemons share.
pub fn numbers() -> Result<Numbers> {
    const BLOCK: u64 = 32;
    let counter = private_file(&folder()?.join("refs"))?;
    Ok(Box::new(move || {
        counter.lock().map_err(Error::internal)?;
        let mut bytes = [0; 8];
        let first = counter.read_exact_at(&mut bytes, 0).map_or(1, |()| u64::from_le_bytes(bytes));
        let written = counter.write_all_at(&(first + BLOCK).to_le_bytes(), 0);
        written.and(counter.unlock()).map(|()| first..first + BLOCK).map_err(Error::internal)
    }))
}

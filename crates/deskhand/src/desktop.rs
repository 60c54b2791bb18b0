//! The desktop that a command is for, and the private folder where its daemon is found.

use crate::{os, sandbox};
use deskhand_engine::{Engine, Numbers, files};
use deskhand_model::{Caller, Code, Error, Result};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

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
            sandbox::enter(name, &mut caller)?;
        }
        let name: String = os::desktop_name(&caller)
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
            .filter(|(name, _)| !["DESKHAND_SANDBOX", "DESKHAND_HOST"].contains(&name.as_str()))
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
    let environment = std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value)));
    // Windows keeps each drive's folder in a variable like =C:, which cannot be set.
    let environment = environment.filter(|(name, _)| !name.starts_with('=')).collect();
    Caller {
        folder: std::env::current_dir().ok().filter(|folder| folder.to_str().is_some()).unwrap_or_else(|| "/".into()),
        environment,
    }
}

pub fn credentials(caller: &Caller) -> [Option<String>; 3] {
    CREDENTIALS.map(|name| caller.variable(name).map(String::from))
}

pub fn engine(numbers: Option<Numbers>) -> Engine {
    Engine::new(Arc::<os::Native>::default(), Box::<crate::cdp::Cdp>::default(), numbers)
}

/// Nobody else can enter it.
pub fn folder() -> Result<PathBuf> {
    os::private_folder(std::env::var_os(FOLDER_VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from))
}

pub fn private_file(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path).map_err(|error| {
        Code::DesktopUnavailable
            .error(format!("{} cannot be opened: {error}.", path.display()), "Use a folder that exists and is yours.")
    })
}

/// Writes a file that only the user can read. It is whole at every moment, and a link to it stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.into());
    path.parent().map(files::make_folder).transpose()?;
    let draft = path.with_added_extension(files::fresh_name());
    let written = private_file(&draft)?.write_all(bytes).and_then(|()| std::fs::rename(&draft, &path));
    written.map_err(|error| {
        let _ = std::fs::remove_file(&draft);
        files::unwritable(&path, &error)
    })
}

/// None if there is no such file. One that others can read is refused.
pub fn read_secret(path: &Path) -> Result<Option<String>> {
    let refused = |why: &str| {
        Code::PermDenied.error(format!("{} {why}.", files::shown(path)), "Run `chmod 600` on it, as its owner.")
    };
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
        return Err(refused("holds a secret, and other users can open it"));
    }
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(crate::decode::text(&bytes).unwrap_or_default())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(refused(&format!("cannot be read: {error}"))),
    }
}

/// Ref numbers, in blocks from one counter that all of the user's daemons share.
pub fn numbers() -> Result<Numbers> {
    const BLOCK: u64 = 32;
    let counter = private_file(&folder()?.join("refs"))?;
    Ok(Box::new(move || {
        counter.lock().map_err(Error::internal)?;
        let (mut file, mut bytes) = (&counter, [0; 8]);
        let first = file.rewind().and_then(|()| file.read_exact(&mut bytes)).map_or(1, |()| u64::from_le_bytes(bytes));
        let written = file.rewind().and_then(|()| file.write_all(&(first + BLOCK).to_le_bytes()));
        // On Windows this unlocks twice, and Wine calls the second time an error.
        let _ = counter.unlock();
        written.map(|()| first..first + BLOCK).map_err(Error::internal)
    }))
}

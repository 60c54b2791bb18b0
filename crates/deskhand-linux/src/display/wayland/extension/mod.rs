//! deskhand's extension for GNOME Shell: installs it, calls it, and finds out why it does not answer.

mod settings;

use super::error::{gone, unsupported};
use crate::dbus::session::session_bus;
use crate::dbus::{BUS, Batch, BusError, Connection, Pending, Target};
use crate::files::runtime_dir;
use deskhand_model::*;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;
use zbus::OwnedVariant;

const UUID: &str = "deskhand@deskhand";
/// Raise it when deskhand comes to need something that the released `extension.js` lacks. The shell goes on running the
/// code that it loaded until the person logs out. The first release had no number.
const VERSION: u64 = 3;
/// The first GNOME Shell that loads extensions as modules.
const FIRST_WITH_MODULES: u32 = 45;

const SHELL: Target = Target { name: "org.gnome.Shell", path: "/org/gnome/Shell" };
const EXTENSIONS: &str = "org.gnome.Shell.Extensions";
const EXTENSION: Target = Target { path: "/org/deskhand/Shell", ..SHELL };
const INTERFACE: &str = "org.deskhand.Shell";

const REQUEST: &str = "Run `deskhand permissions request`.";
const LOG_IN: &str = "Log out and in, since GNOME Shell loads extensions only when it starts.";

pub fn call<T: 'static>(deadline: &Deadline, make: impl FnOnce(&mut Batch) -> Pending<T>) -> Result<Option<T>> {
    // One read makes several calls, and connecting takes longer than a call.
    static IDLE: Mutex<Option<Connection>> = Mutex::new(None);
    let idle = IDLE.lock().take();
    let mut bus = idle.map_or_else(|| session_bus(deadline), Ok)?;
    let answer = bus.ask(deadline, make).map_err(|error| match error {
        BusError::Disconnected => gone(),
        BusError::TimedOut { .. } => Deadline::timeout(),
    })?;
    *IDLE.lock() = Some(bus);
    Ok(answer)
}

/// The process that owns a name on the session bus.
pub fn owner(name: &str, deadline: &Deadline) -> Result<Option<u32>> {
    call(deadline, |batch| batch.call(BUS, BUS.name, "GetConnectionUnixProcessID", &name))
}

pub fn shell_process(deadline: &Deadline) -> Result<Option<u32>> {
    owner(SHELL.name, deadline)
}

/// The extension makes this file, and answers only a caller that can read it.
fn key() -> String {
    std::fs::read_to_string(runtime_dir().join("deskhand-shell.key")).unwrap_or_default()
}

/// Runs one of the commands of `extension.js`.
pub fn ask(command: &str, arguments: Value, deadline: &Deadline) -> Result<Value> {
    let request = (key(), command, arguments.to_string());
    let answer = call::<String>(deadline, |batch| batch.call(EXTENSION, INTERFACE, "Ask", &request))?;
    let mut answer: Value = answer.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    if answer["version"].as_u64() < Some(VERSION) {
        return Err(diagnose(deadline)?);
    }
    match answer["error"].as_str() {
        Some(error) => Err(failed(error)),
        None => Ok(answer["value"].take()),
    }
}

/// A picture's width and height in pixels, and PNG files of its parts, each after the pixel of its corner.
pub type Pieces = (u32, u32, Vec<(u32, u32, Vec<u8>)>);

/// The width is zero if there is no such window.
pub fn capture_window(
    window: WindowId,
    area: Rect<OnScreen>,
    parts: &[Rect<OnScreen>],
    deadline: &Deadline,
) -> Result<Pieces> {
    let request = (key(), window.0, json!([area, parts]).to_string());
    let pieces = call(deadline, |batch| batch.call(EXTENSION, INTERFACE, "CaptureWindow", &request))?;
    pieces.ok_or_else(|| no_picture(deadline))
}

/// Returns a PNG file.
pub fn capture_screen(area: Rect<OnScreen>, deadline: &Deadline) -> Result<Vec<u8>> {
    let request = (key(), json!(area).to_string());
    let png = call(deadline, |batch| batch.call(EXTENSION, INTERFACE, "CaptureScreen", &request))?;
    png.ok_or_else(|| no_picture(deadline))
}

fn no_picture(deadline: &Deadline) -> Error {
    ask("spaces", json!([]), deadline).err().unwrap_or_else(|| failed("it could take no picture"))
}

fn failed(error: &str) -> Error {
    unsupported(
        &format!("deskhand's extension failed in this GNOME Shell: {error}"),
        "Update deskhand, run `deskhand permissions request`, and log out and in.",
    )
}

/// The shell's major version, or `None` for mutter alone.
fn shell_version(deadline: &Deadline) -> Result<Option<u32>> {
    let version = call::<String>(deadline, |batch| batch.get(SHELL, SHELL.name, "ShellVersion"))?;
    Ok(version.and_then(|version| version.split('.').next()?.parse().ok()))
}

fn folder() -> PathBuf {
    crate::files::xdg_folder("XDG_DATA_HOME", ".local/share").join("gnome-shell/extensions").join(UUID)
}

/// The shell refuses an extension that does not list its version, so this lists all that take the same loader, future
/// ones included. The extension changes nothing in the shell, so at worst a call fails there.
fn files(shell: u32) -> [(&'static str, String); 2] {
    let (loader, versions) = match shell {
        ..FIRST_WITH_MODULES => (include_str!("before-45.js.txt"), shell..FIRST_WITH_MODULES),
        _ => (include_str!("from-45.js.txt"), FIRST_WITH_MODULES..100),
    };
    let metadata = json!({
        "uuid": UUID,
        "name": "deskhand",
        "description": "Lets deskhand list, arrange and capture windows.",
        "version": VERSION,
        "shell-version": versions.map(|major| major.to_string()).collect::<Vec<_>>(),
    });
    [("extension.js", [include_str!("extension.js"), loader].concat()), ("metadata.json", metadata.to_string())]
}

/// Whether the next login will find a version that serves us in this shell.
fn is_installed(shell: u32) -> bool {
    let metadata = std::fs::read(folder().join("metadata.json")).unwrap_or_default();
    let metadata: Value = serde_json::from_slice(&metadata).unwrap_or_default();
    metadata["version"].as_u64() >= Some(VERSION)
        && metadata["shell-version"].as_array().is_some_and(|listed| listed.contains(&shell.to_string().into()))
}

/// What the running shell says about the extension.
#[derive(PartialEq)]
enum State {
    /// The person has switched all their extensions off.
    AllOff,
    Unknown,
    /// It was made for an older GNOME, or by an older deskhand.
    Outdated,
    Failed(String),
    Off,
    On,
}

fn state(deadline: &Deadline) -> Result<State> {
    const ACTIVE: f64 = 1.0;
    const ERROR: f64 = 3.0;
    const OUT_OF_DATE: f64 = 4.0;
    if call(deadline, |batch| batch.get(SHELL, EXTENSIONS, "UserExtensionsEnabled"))? == Some(false) {
        return Ok(State::AllOff);
    }
    let mut info: HashMap<String, OwnedVariant> =
        call(deadline, |batch| batch.call(SHELL, EXTENSIONS, "GetExtensionInfo", &UUID))?.unwrap_or_default();
    let error = info.remove("error").and_then(|error| String::try_from(error).ok()).unwrap_or_default();
    let [state, version] = ["state", "version"].map(|name| f64::try_from(info.remove(name)?).ok());
    Ok(match state {
        None => State::Unknown,
        Some(state) if state == OUT_OF_DATE || version < Some(VERSION as f64) => State::Outdated,
        Some(ERROR) => State::Failed(error),
        Some(ACTIVE) => State::On,
        Some(_) => State::Off,
    })
}

/// Why the extension does not answer.
fn diagnose(deadline: &Deadline) -> Result<Error> {
    let because = |cause: &str, hint| {
        unsupported(&format!("GNOME provides neither window positions nor screenshots, because {cause}."), hint)
    };
    let Some(shell) = shell_version(deadline)? else {
        return Ok(because("GNOME Shell is not running", "Use accessibility, which needs neither."));
    };
    Ok(match state(deadline)? {
        State::AllOff => because(
            "all extensions are switched off",
            "The person can run `gsettings set org.gnome.shell disable-user-extensions false`.",
        ),
        State::Unknown | State::Outdated if is_installed(shell) => {
            because("deskhand's extension is installed but not loaded until the next login", LOG_IN)
        }
        State::Unknown => because("deskhand's extension is not installed", REQUEST),
        State::Outdated => because("deskhand's extension is out of date", REQUEST),
        State::Failed(error) => failed(&error),
        State::Off => because(
            "deskhand's extension is switched off, or the screen is locked",
            "Unlock the screen, or run `deskhand permissions request`.",
        ),
        State::On => because(
            "deskhand cannot read its extension's key",
            "Run deskhand outside any container, with the desktop's XDG_RUNTIME_DIR.",
        ),
    })
}

/// Installs and enables the extension. The note says whether it works now.
pub fn install(deadline: &Deadline) -> Result<PermissionRequest> {
    const START_TIMEOUT: Duration = Duration::from_secs(5);
    let Some(shell) = shell_version(deadline)? else {
        let note = "This is mutter without GNOME Shell, so window positions and screenshots are not available.";
        return Ok(PermissionRequest::finished(note));
    };
    let write = |(name, text): &(&str, String)| crate::files::replace(&folder().join(name), text.as_bytes());
    std::fs::create_dir_all(folder())
        .and_then(|()| files(shell).iter().try_for_each(write))
        .map_err(Error::internal)?;
    // The shell enables only an extension that it has found.
    let is_enabled = call(deadline, |batch| batch.call(SHELL, EXTENSIONS, "EnableExtension", &UUID))? == Some(true)
        || settings::enable(UUID, deadline).is_some();
    if !is_enabled {
        let note = format!("The extension {UUID} is installed. Log out and in, and run this again to switch it on.");
        return Ok(PermissionRequest { note, awaited: Some("a new login comes next") });
    }
    deadline.at_most(START_TIMEOUT).until(CANCEL_POLL, || Ok(state(deadline)? != State::Off))?;
    if matches!(state(deadline)?, State::Unknown | State::Outdated) {
        let note = format!("The extension {UUID} is installed. {LOG_IN}");
        return Ok(PermissionRequest { note, awaited: Some("a new login is all that is left") });
    }
    Ok(PermissionRequest::finished(match ask("spaces", json!([]), deadline) {
        Ok(_) => format!(
            "The extension {UUID} is on. It lets deskhand, and so any unconfined program of yours, list, arrange and \
             capture your windows."
        ),
        Err(error) => format!("The extension {UUID} is installed, but does not work yet. {}", error.hint),
    }))
}

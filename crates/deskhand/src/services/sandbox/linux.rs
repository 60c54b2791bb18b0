//! Keeps each sandbox in a folder of the runtime directory.

use super::lock::Lock;
use super::{SandboxInfo, SandboxOptions, Temporary};
use crate::os;
use crate::os::environment::{self, RUNTIME_DIR_VARIABLE};
use crate::os::user_folders::{self, UserFolder};
use deskhand_engine::{files, quoted};
use deskhand_linux::sandbox::{Sandbox, Variables};
use deskhand_model::{Caller, Code, Deadline, Error, ErrorKind, Result};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

pub fn start(name: &str, options: &SandboxOptions) -> Result<SandboxInfo> {
    let (sandbox, left_out) = ensure_running(name, options)?;
    Ok(SandboxInfo { left_out, ..info(name, &sandbox)? })
}

/// It also mends a broken sandbox.
pub fn reset(name: &str, timeout: Duration) -> Result<SandboxInfo> {
    let folder = folder(name)?;
    let _lock = Lock::take(&folder)?;
    // One that never got a display was interrupted before it had its home and its links.
    let started = Sandbox::open(&folder).filter(|sandbox| !sandbox.display.is_empty());
    let mut sandbox = started.ok_or_else(|| not_running(name))?;
    sandbox.reset(&shared_variables()?, &environment::caller(), &Deadline::after(timeout))?;
    info(name, &sandbox)
}

pub fn find(name: &str) -> Result<SandboxInfo> {
    info(name, &running(name)?)
}

pub fn list() -> Result<Vec<SandboxInfo>> {
    all()?.iter().map(|(name, sandbox)| info(name, sandbox)).collect()
}

/// Stops one sandbox, or with `None` all of them, and returns their names.
pub fn stop(name: Option<&str>) -> Result<Vec<String>> {
    let stop = |name: String| {
        let folder = folder(&name)?;
        let _lock = Lock::take(&folder)?;
        // A reset may have changed the record while we waited.
        Sandbox::open(&folder).map_or(Ok(()), |sandbox| sandbox.stop()).map(|()| name)
    };
    let chosen = all()?.into_iter().map(|(found, _)| found).filter(|found| name.is_none_or(|name| name == found));
    // One that fails does not keep the others running.
    let results: Vec<_> = chosen.map(stop).collect();
    match name {
        Some(name) if results.is_empty() => Err(not_running(name)),
        _ => results.into_iter().collect(),
    }
}

fn info(name: &str, sandbox: &Sandbox) -> Result<SandboxInfo> {
    let Variables { set, unset } = sandbox.variables(&shared_variables()?, &environment::caller());
    Ok(SandboxInfo {
        name: name.into(),
        display: sandbox.display.clone(),
        size: sandbox.size,
        home: sandbox.home(),
        dead_service: sandbox.dead_service(),
        environment: set,
        unset,
        left_out: Vec::new(),
    })
}

fn sandboxes_dir() -> Result<PathBuf> {
    Ok(os::runtime_dir()?.join("sandboxes"))
}

fn folder(name: &str) -> Result<PathBuf> {
    if name.is_empty()
        || name.len() > 32
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    {
        return Err(Code::InvalidArgs.error(
            format!("{} is not a valid sandbox name.", quoted(name)),
            "Use up to 32 letters, digits, hyphens and underscores.",
        ));
    }
    Ok(sandboxes_dir()?.join(name))
}

fn all() -> Result<Vec<(String, Sandbox)>> {
    let entries = std::fs::read_dir(sandboxes_dir()?).into_iter().flatten().flatten();
    let mut all: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok().zip(Sandbox::open(&entry.path()))).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(all)
}

/// A running sandbox, which nobody else resets or stops while the lock is held.
pub fn locked(name: &str) -> Result<(Sandbox, Lock)> {
    let lock = Lock::take(&folder(name)?)?;
    Ok((running(name)?, lock))
}

pub fn running(name: &str) -> Result<Sandbox> {
    Sandbox::open(&folder(name)?).filter(Sandbox::is_running).ok_or_else(|| not_running(name))
}

fn not_running(name: &str) -> Error {
    Code::DesktopUnavailable
        .error(
            format!("No sandbox called {} is running.", quoted(name)),
            "See `deskhand sandbox list`, or start it with `deskhand sandbox start NAME`.",
        )
        .kind(ErrorKind::NoSandbox)
}

/// The variable that marks a daemon as part of a sandbox, so that `stop` ends it too, however the caller found the
/// display.
pub fn marker_for_display(display: &str) -> Option<(&'static str, String)> {
    on_display(display).map(|(_, sandbox)| sandbox.mark())
}

fn on_display(display: &str) -> Option<(String, Sandbox)> {
    all().ok()?.into_iter().find(|(_, sandbox)| sandbox.display == display && sandbox.is_running())
}

/// The folder of the sandbox that has this display. It goes when the sandbox stops, and its display's name is reused.
pub fn folder_for_display(display: &str) -> Option<PathBuf> {
    folder(&on_display(display)?.0).ok()
}

fn shared_variables() -> Result<[(&'static str, String); 1]> {
    Ok([(RUNTIME_DIR_VARIABLE, os::runtime_dir()?.display().to_string())])
}

pub fn enter(name: &str, caller: &mut Caller) -> Result<()> {
    join(&running(name)?, caller)
}

fn join(sandbox: &Sandbox, caller: &mut Caller) -> Result<()> {
    sandbox.variables(&shared_variables()?, caller).apply(caller);
    Ok(())
}

/// Does nothing if the sandbox is already running, and repairs one that is broken. Also returns the links of the template
/// that were left out.
fn ensure_running(name: &str, options: &SandboxOptions) -> Result<(Sandbox, Vec<PathBuf>)> {
    let (folder, template) = (folder(name)?, template(options)?);
    let manager: Vec<_> = options.window_manager.split_whitespace().map(String::from).collect();
    if manager.is_empty() {
        return Err(Code::InvalidArgs.error("--window-manager is empty.", "Name one, such as openbox."));
    }
    let _lock = Lock::take(&folder)?;
    let (shared, caller) = (shared_variables()?, environment::caller());
    let deadline = || Deadline::after(options.timeout);
    // A caller inside the sandbox finds these through links, which `stop` removes.
    let own_folders = UserFolder::ALL.map(|own| (own, own.current()));
    if let Some(mut sandbox) = Sandbox::open(&folder) {
        if sandbox.is_running() {
            check_home(name, &sandbox, options)?;
        }
        sandbox.window_manager.clone_from(&manager);
        if sandbox.repair(&shared, &caller, &deadline())? {
            return Ok((sandbox, Vec::new()));
        }
        // Starting afresh would put its apps in the person's home, which nobody has asked for.
        if sandbox.home().is_some() && !options.wants_home() {
            sandbox.size = options.size;
            return sandbox.start(&shared, &caller, &deadline()).map(|()| (sandbox, Vec::new()));
        }
        sandbox.stop()?;
    }
    let (mut sandbox, deadline) = (Sandbox::create(&folder, options.size, manager)?, deadline());
    let mut start = || {
        let left_out =
            if options.wants_home() { sandbox.make_home(template.as_deref(), &deadline)? } else { Vec::new() };
        // Apps get fresh settings in a sandbox, but the policy must hold there too.
        user_folders::link(&folder, &sandbox.config_folder(), &own_folders).map_err(Error::internal)?;
        sandbox.start(&shared, &caller, &deadline).map(|()| left_out)
    };
    let left_out = start().inspect_err(|_| drop(sandbox.stop()))?;
    Ok((sandbox, left_out))
}

impl SandboxOptions {
    fn wants_home(&self) -> bool {
        self.private_home || self.home_from.is_some()
    }
}

/// The canonical path of `--home-from`.
fn template(options: &SandboxOptions) -> Result<Option<PathBuf>> {
    let find = |given: &Path| {
        let path = environment::caller().resolve(given);
        let found = std::fs::read_dir(&path).and_then(|_| path.canonicalize());
        found.map_err(|error| {
            let message = format!("The template {} cannot be read: {error}.", files::shown(&path));
            Code::InvalidArgs.error(message, "Give --home-from a folder that exists.")
        })
    };
    options.home_from.as_deref().map(find).transpose()
}

/// Fails if a running sandbox does not have the home that is asked for.
fn check_home(name: &str, sandbox: &Sandbox, options: &SandboxOptions) -> Result<()> {
    let has = match (sandbox.home(), &sandbox.template) {
        _ if !options.wants_home() => return Ok(()),
        (None, _) => "shares your home".into(),
        (_, own) if *own == template(options)? => return Ok(()),
        (_, None) => "has a home that started empty".into(),
        (_, Some(own)) => format!("has a home from {}", files::shown(own)),
    };
    Err(Code::InvalidArgs.error(
        format!("The sandbox {name} is running already, and {has}."),
        format!("Run `deskhand sandbox stop {name}` first, or use another name."),
    ))
}

/// A sandbox with the default options, for one call.
pub fn temporary() -> Result<Option<Temporary>> {
    let temporary = reserve()?;
    ensure_running(&temporary.name, &SandboxOptions::default()).map(|_| Some(temporary))
}

/// Names a temporary sandbox that is not running yet.
fn reserve() -> Result<Temporary> {
    // The driver serves several calls at once.
    static RESERVED: AtomicU32 = AtomicU32::new(0);
    let name = match RESERVED.fetch_add(1, Ordering::Relaxed) {
        0 => format!("run-{}", std::process::id()),
        earlier => format!("run-{}-{earlier}", std::process::id()),
    };
    let mut stop = Command::new(os::executable()?);
    let stop = os::detached(&mut stop).args(["sandbox", "stop", &name, "--after-input"]).stdin(Stdio::piped());
    Ok(Temporary { watchdog: stop.spawn().map_err(Error::internal)?, name })
}

/// Runs a command in the `chosen` sandbox, or else in a temporary one. `warn` gets the links of the template that were
/// left out.
pub fn run(
    chosen: Option<&str>,
    options: &SandboxOptions,
    command: &[String],
    warn: fn(&[PathBuf]),
) -> Result<ExitCode> {
    let mut temporary = None;
    let sandbox = match chosen {
        Some(name) => running(name).and_then(|sandbox| check_home(name, &sandbox, options).map(|()| sandbox)),
        None => ensure_running(&temporary.insert(reserve()?).name, options).map(|(sandbox, left_out)| {
            warn(&left_out);
            sandbox
        }),
    };
    let status = sandbox.and_then(|sandbox| {
        let mut caller = environment::caller();
        join(&sandbox, &mut caller)?;
        let status = Command::new(&command[0])
            .args(&command[1..])
            .env_clear()
            .envs(caller.environment)
            .envs([sandbox.mark()])
            .status();
        status.map_err(|error| {
            Code::AppNotFound.error(
                format!("{} could not start: {error}.", quoted(&command[0])),
                "Give a program on PATH, or a path to one.",
            )
        })
    });
    status.map(|status| ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8))
}

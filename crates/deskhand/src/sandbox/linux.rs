//! Named sandboxes.

use super::{Name, Order, Setup};
use crate::cli::Done;
use crate::desktop::{self, FOLDER_VARIABLE};
use deskhand_engine::{Outcome, quoted};
use deskhand_linux::sandbox::{OUTSIDE, Sandbox};
use deskhand_model::{Caller, Code, Deadline, Error, Result};
use serde_json::{Value, json};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

const DEFAULT: &str = "default";

impl Order {
    /// `chosen` is the value of `--sandbox`.
    pub fn run(self, chosen: Option<&str>) -> Result<Done> {
        let named = |Name { name }| match (name, chosen) {
            (Some(name), _) => name,
            (None, chosen) => chosen.unwrap_or(DEFAULT).to_owned(),
        };
        let (data, text) = match self {
            Self::Start { name, setup } => {
                let name = named(name);
                let sandbox = start(&name, &setup)?;
                (
                    describe(&name, &sandbox)?,
                    format!(
                        "{}\nPass --sandbox {name} to other commands, or set DESKHAND_SANDBOX={name}.",
                        line(&name, &sandbox)
                    ),
                )
            }
            Self::List => {
                let all: Vec<_> = all()?.into_iter().filter(|(_, sandbox)| sandbox.is_running()).collect();
                let text = all.iter().map(|(name, sandbox)| line(name, sandbox)).collect::<Vec<_>>().join("\n");
                let listed = all.iter().map(|(name, sandbox)| describe(name, sandbox)).collect::<Result<Vec<_>>>()?;
                (json!({"sandboxes": listed}), if all.is_empty() { "No sandbox is running.".into() } else { text })
            }
            Self::Env(name) => {
                let name = named(name);
                let sandbox = running(&name)?;
                let exports: String = environment(&sandbox)?
                    .iter()
                    .map(|(name, value)| format!("export {name}='{}'\n", value.replace('\'', r"'\''")))
                    .collect();
                (describe(&name, &sandbox)?, format!("{exports}unset {}", OUTSIDE.join(" ")))
            }
            Self::Run { setup, command } => return run(chosen, &setup, &command).map(Done::Exited),
            Self::Stop { name, all: every, after_input } => {
                if after_input {
                    let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                }
                let name = named(name);
                let stopped: Vec<_> = all()?
                    .into_iter()
                    .filter(|(own, _)| every || *own == name)
                    .inspect(|(_, sandbox)| sandbox.stop())
                    .map(|(name, _)| name)
                    .collect();
                if stopped.is_empty() && !every {
                    return Err(not_running(&name));
                }
                (
                    json!({"stopped": stopped}),
                    format!("stopped: {}", if stopped.is_empty() { "none".into() } else { stopped.join(", ") }),
                )
            }
        };
        Ok(Outcome::new(data, text).into())
    }
}

fn shelf() -> Result<PathBuf> {
    Ok(desktop::folder()?.join("sandboxes"))
}

fn folder(name: &str) -> Result<PathBuf> {
    if name.is_empty()
        || name.len() > 32
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    {
        return Err(Code::InvalidArgs.error(
            format!("{} cannot name a sandbox.", quoted(name)),
            "Use up to 32 letters, digits, hyphens and underscores.",
        ));
    }
    Ok(shelf()?.join(name))
}

fn all() -> Result<Vec<(String, Sandbox)>> {
    let entries = std::fs::read_dir(shelf()?).into_iter().flatten().flatten();
    let mut all: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok().zip(Sandbox::open(&entry.path()))).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(all)
}

fn running(name: &str) -> Result<Sandbox> {
    Sandbox::open(&folder(name)?).filter(Sandbox::is_running).ok_or_else(|| not_running(name))
}

fn not_running(name: &str) -> Error {
    Code::DesktopUnavailable
        .error(
            format!("No sandbox called {} is running.", quoted(name)),
            "See `deskhand sandbox list`, or start it with `deskhand sandbox start NAME`.",
        )
        .kind("no_sandbox")
}

/// What marks a daemon as a sandbox's, however the caller came by the display, so that `stop` ends it too.
pub fn mark_of_display(display: &str) -> Option<(&'static str, String)> {
    all()
        .ok()?
        .into_iter()
        .find(|(_, sandbox)| sandbox.display == display && sandbox.is_running())
        .map(|(_, sandbox)| sandbox.mark())
}

fn shared() -> Result<[(&'static str, String); 1]> {
    Ok([(FOLDER_VARIABLE, desktop::folder()?.display().to_string())])
}

fn environment(sandbox: &Sandbox) -> Result<Vec<(&'static str, String)>> {
    Ok(sandbox.environment().into_iter().chain(shared()?).collect())
}

pub fn enter(name: &str, caller: &mut Caller) -> Result<()> {
    join(&running(name)?, caller)
}

fn join(sandbox: &Sandbox, caller: &mut Caller) -> Result<()> {
    let own = environment(sandbox)?;
    caller.environment.retain(|(name, _)| !OUTSIDE.contains(&name.as_str()) && own.iter().all(|(own, _)| own != name));
    caller.environment.extend(own.into_iter().map(|(name, value)| (name.into(), value)));
    Ok(())
}

/// Starting one that is running changes nothing.
fn start(name: &str, setup: &Setup) -> Result<Sandbox> {
    let folder = folder(name)?;
    let one_at_a_time = desktop::private_file(&desktop::folder()?.join("sandboxes.lock"))?;
    one_at_a_time.lock().map_err(Error::internal)?;
    match Sandbox::open(&folder) {
        Some(sandbox) if sandbox.is_running() => return Ok(sandbox),
        Some(remains) => remains.stop(),
        None => {}
    }
    let manager: Vec<_> = setup.window_manager.split_whitespace().map(String::from).collect();
    if manager.is_empty() {
        return Err(Code::InvalidArgs.error("--window-manager is empty.", "Name one, such as openbox."));
    }
    let sandbox =
        Sandbox::start(&folder, setup.size, &manager, &shared()?, &desktop::caller(), &Deadline::after(setup.timeout))?;
    // Apps get fresh settings in a sandbox, but the policy must hold there too.
    std::os::unix::fs::symlink(crate::config::folder(), sandbox.config_folder().join("deskhand"))
        .map_err(Error::internal)?;
    Ok(sandbox)
}

fn run(chosen: Option<&str>, setup: &Setup, command: &[String]) -> Result<ExitCode> {
    let name = chosen.map_or_else(|| format!("run-{}", std::process::id()), String::from);
    // A process of its own stops the sandbox once its input closes, which happens however this one ends.
    let mut keeper = None;
    if chosen.is_none() {
        let mut stop = Command::new(std::env::current_exe().map_err(Error::internal)?);
        keeper = Some(
            deskhand_linux::detached(&mut stop)
                .args(["sandbox", "stop", &name, "--after-input"])
                .stdin(Stdio::piped())
                .spawn()
                .map_err(Error::internal)?,
        );
    }
    let status = if chosen.is_some() { running(&name) } else { start(&name, setup) }.and_then(|sandbox| {
        let mut caller = desktop::caller();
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
    let _ = keeper.map(|mut keeper| keeper.wait());
    status.map(|status| ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8))
}

fn line(name: &str, sandbox: &Sandbox) -> String {
    format!("sandbox {name} display={} size={}x{}", sandbox.display, sandbox.size.0, sandbox.size.1)
}

fn describe(name: &str, sandbox: &Sandbox) -> Result<Value> {
    let env: serde_json::Map<_, _> =
        environment(sandbox)?.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    Ok(json!({"name": name, "display": sandbox.display, "width": sandbox.size.0, "height": sandbox.size.1, "env": env}))
}

//! Another machine's desktop, through ssh. Only fixed words pass through that machine's shell; the rest is JSON.

mod bridge;
mod link;
mod luggage;
mod wire;

use crate::calling::Calling;
use crate::cli::Done;
use crate::daemon;
use clap::Subcommand;
use deskhand_engine::{Entry, Outcome, Params, Reply, escaped};
use deskhand_model::{Cancelled, Deadline, Error, Result};
use link::Link;
use luggage::Luggage;
use parking_lot::Mutex;
use serde_json::json;
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;
use wire::{Answer, Ask, Hello};

/// Beyond a call's own timeout, for a daemon to start and for files to travel.
const JOURNEY: Duration = Duration::from_secs(120);
const LONGEST_COMMAND: Duration = Duration::from_secs(24 * 3600);

/// Links that no call is using. A server or an agent makes many calls, and ssh is slow to connect.
static IDLE: Mutex<Vec<(Link, Hello)>> = Mutex::new(Vec::new());

#[derive(Subcommand)]
pub enum Order {
    /// Tell how commands reach a daemon; with --host, check that machine
    Status,
    /// Answer a client on another machine; --host starts this through ssh
    Serve {
        /// On standard input and output
        #[arg(long, required = true)]
        stdio: bool,
    },
}

impl Order {
    pub fn run(self, calling: &Calling) -> Result<Done> {
        let (data, text) = match (self, &calling.host) {
            (Self::Serve { .. }, _) => return bridge::serve().map(|()| Done::Exited(ExitCode::SUCCESS)),
            (Self::Status, Some(host)) => {
                let Hello { version, platform, display, .. } = greet(host)?;
                let desktop = display.as_ref().map(|display| format!(", display {display}")).unwrap_or_default();
                let text = escaped(&format!("ssh to {host}: deskhand {version} on {platform}{desktop}"), false);
                (
                    json!({"transport": "ssh", "host": host, "version": version, "platform": platform, "display": display}),
                    text,
                )
            }
            (Self::Status, None) => {
                let desktop = calling.desktop()?;
                let (socket, running) = (desktop.socket.to_string_lossy(), daemon::client::is_running(&desktop));
                let text = format!("socket {socket}: the daemon is {}running", if running { "" } else { "not " });
                (json!({"transport": "socket", "socket": socket, "running": running}), text)
            }
        };
        Ok(Outcome::new(data, text).into())
    }
}

fn take(host: &str) -> Result<(Link, Hello)> {
    let mut idle = IDLE.lock();
    idle.retain_mut(|(link, _)| link.is_open());
    let found = idle.iter().position(|(link, _)| link.host == host).map(|index| idle.swap_remove(index));
    drop(idle);
    found.map_or_else(|| Link::open(host), Ok)
}

pub fn greet(host: &str) -> Result<Hello> {
    let (link, hello) = take(host)?;
    IDLE.lock().push((link, hello.clone()));
    Ok(hello)
}

/// An error means that the call never ran.
pub fn call(
    host: &str,
    calling: &Calling,
    entry: &Entry,
    mut params: Params,
    timeout: Duration,
    mut cancelled: Option<Cancelled>,
) -> Result<Reply> {
    let (mut link, hello) = take(host)?;
    let luggage = Luggage::pack(entry, &mut params, calling.front, &hello.transfers)?;
    link.send(&Ask::Call {
        calling: calling.clone().into(),
        op: entry.spec.name(),
        params,
        slots: luggage.slots.clone(),
    })?;
    let deadline = Deadline::after(timeout + JOURNEY);
    loop {
        match link.receive(&deadline, &mut cancelled) {
            Ok(Answer::Advance(advance)) => calling.report.iter().for_each(|report| report(advance.clone())),
            Ok(Answer::Reply(mut reply, returned)) => {
                IDLE.lock().push((link, hello));
                luggage.unpack(&mut reply, returned);
                return Ok(reply);
            }
            Ok(Answer::Ran { .. }) => {
                return Ok(Reply::lost(&entry.spec, Error::internal("The answer makes no sense.")));
            }
            Err(error) => return Ok(Reply::lost(&entry.spec, error)),
        }
    }
}

/// Runs a command line of ours there, for the commands that manage that machine's deskhand.
pub fn forward(calling: &Calling, line: &[OsString]) -> Result<Done> {
    let mut words: Vec<String> = line.iter().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let own = |words: &[String], flag: &str| {
        words.iter().take_while(|word| *word != "--").position(|word| word.split('=').next() == Some(flag))
    };
    while let Some(index) = own(&words, "--host") {
        words.drain(index..index + if words[index] == "--host" { 2 } else { 1 });
    }
    if let (Some(sandbox), None) = (&calling.sandbox, own(&words, "--sandbox")) {
        words.insert(0, format!("--sandbox={sandbox}"));
    }
    let (mut link, _) = take(calling.host.as_deref().unwrap_or_default())?;
    link.send(&Ask::Run(words))?;
    match link.receive(&Deadline::after(LONGEST_COMMAND), &mut None)? {
        Answer::Ran { output, errors, status } => {
            let _ = (std::io::stdout().write_all(output.as_bytes()), std::io::stderr().write_all(errors.as_bytes()));
            Ok(Done::Exited(ExitCode::from(status)))
        }
        _ => Err(Error::internal("The other machine could not run the command.")),
    }
}

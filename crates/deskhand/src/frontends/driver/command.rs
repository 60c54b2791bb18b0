//! Runs the commands that manage deskhand itself. Each gets a process, since it may print, read or change the environment.

use crate::os;
use crate::transport::client::Client;
use deskhand_engine::brief;
use deskhand_model::{Error, Result};
use serde_json::Value;
use std::process::{Command, Stdio};

/// deskhand, for the client's machine and desktop.
pub fn deskhand(client: &Client) -> Result<Command> {
    let mut command = Command::new(os::executable()?);
    command.args(client.host.iter().map(|host| format!("--host={host}")));
    command.args(client.options.sandbox.iter().map(|name| format!("--sandbox={name}")));
    command.args(client.options.socket.iter().map(|socket| format!("--bridge-socket={}", socket.display())));
    Ok(command)
}

/// Returns the command's envelope.
pub fn run(client: &Client, words: &[String]) -> Result<Value> {
    let mut command = deskhand(client)?;
    command.arg("--json").args(words).stdin(Stdio::null());
    let output = os::without_console_window(&mut command).output().map_err(Error::internal)?;
    serde_json::from_slice(&output.stdout).ok().filter(Value::is_object).ok_or_else(|| {
        let said = brief(String::from_utf8_lossy(&output.stderr).trim(), 500);
        Error::internal(format!("The command gave no result, and ended with {}: {said}", output.status))
    })
}

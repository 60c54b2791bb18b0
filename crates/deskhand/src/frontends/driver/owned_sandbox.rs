//! A sandbox that ends with the driver, however that ends.
//!
//! A watchdog process starts the sandbox, and stops it when its standard input closes. It is in a session of its own, so
//! a signal to the SDK's process group misses it. Since it does both, a driver that dies during the start leaks nothing.

use super::command;
use crate::os;
use crate::transport::client::Client;
use crate::transport::json_lines;
use deskhand_engine::Reply;
use deskhand_model::{Code, Error, ErrorKind, Result};
use serde_json::{Value, json};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader};
use std::process::{Child, Stdio};

pub struct OwnedSandbox {
    watchdog: Child,
}

impl OwnedSandbox {
    /// Points the client at the sandbox.
    pub fn start(client: &mut Client, arguments: &[String]) -> Result<Self> {
        // Drivers on several machines may share a host, so a process id would not be unique.
        client.options.sandbox = Some(format!("sdk-{:012x}", RandomState::new().hash_one(()) >> 16));
        let mut command = command::deskhand(client)?;
        command.args(["driver", "watchdog", "--"]).args(arguments);
        os::without_terminal(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::inherit());
        Ok(Self { watchdog: command.spawn().map_err(Error::internal)? })
    }

    /// Returns the envelope of `sandbox start`, which may be a failure.
    pub fn await_start(&mut self) -> Result<Value> {
        let line = self.watchdog.stdout.take().and_then(|output| json_lines::read(BufReader::new(output)).next());
        let started = line.and_then(|line| serde_json::from_slice(&line).ok());
        started.ok_or_else(|| Error::internal("The sandbox's watchdog ended early."))
    }

    /// Returns whether the sandbox has gone. If not, the watchdog has said why on standard error.
    pub fn stop(mut self) -> Result<bool> {
        self.watchdog.wait().map(|status| status.success()).map_err(Error::internal)
    }
}

/// The watchdog's side, for the client's sandbox.
pub fn watch(client: &Client, arguments: &[String]) -> Result<()> {
    let sandbox =
        |verb: &str, rest: &[String]| command::run(client, &[&["sandbox".into(), verb.into()], rest].concat());
    let started = sandbox("start", arguments).unwrap_or_else(|error| Reply::of("sandbox_start", Err(error)).envelope);
    // This fails if the driver has died meanwhile, and then the input has ended too.
    let _ = json_lines::write(io::stdout(), &started);
    if started["success"] != true {
        return Ok(());
    }
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    let error = &sandbox("stop", &[])?["error"];
    if error.is_null() || error["details"]["kind"] == json!(ErrorKind::NoSandbox) {
        return Ok(());
    }
    let (name, why) = (client.options.sandbox.as_deref().unwrap_or_default(), error["message"].as_str());
    Err(Code::DesktopUnavailable.error(
        format!("The sandbox was not stopped. {}", why.unwrap_or_default()),
        format!("Run `deskhand sandbox stop {name}` on its machine."),
    ))
}

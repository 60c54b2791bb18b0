//! Another machine's desktop, through ssh. Only fixed words pass through that machine's shell; the rest is JSON.

mod connection;
mod file_transfer;
pub mod protocol;

use super::options::CallOptions;
use super::{ProgressHandler, check_cancel};
use connection::SshConnection;
use deskhand_engine::{Entry, Params, Reply};
use deskhand_model::{Cancelled, Deadline, Error, Result};
use file_transfer::FileTransfer;
use parking_lot::Mutex;
use protocol::{BridgeRequest, BridgeResponse, Hello, ProcessOutput};
use std::time::Duration;

/// Added to a call's timeout, for the remote daemon to start and for files to be transferred.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// Idle connections. A server or an agent makes many calls, and ssh is slow to connect.
static POOL: Mutex<Vec<(SshConnection, Hello)>> = Mutex::new(Vec::new());

fn checkout(host: &str) -> Result<(SshConnection, Hello)> {
    let mut idle = POOL.lock();
    idle.retain_mut(|(connection, _)| connection.is_open());
    let found = idle.iter().position(|(connection, _)| connection.host == host).map(|index| idle.swap_remove(index));
    drop(idle);
    found.map_or_else(|| SshConnection::open(host), Ok)
}

pub fn handshake(host: &str) -> Result<Hello> {
    let (connection, hello) = checkout(host)?;
    POOL.lock().push((connection, hello.clone()));
    Ok(hello)
}

/// An error means that the call never ran.
pub fn call(
    host: &str,
    options: &CallOptions,
    entry: &Entry,
    mut params: Params,
    timeout: Duration,
    mut cancelled: Option<Cancelled>,
    on_progress: Option<&ProgressHandler>,
) -> Result<Reply> {
    let (mut connection, hello) = checkout(host)?;
    let transfer = FileTransfer::stage(entry, &mut params, options.caller_kind, &hello.transfers)?;
    check_cancel(cancelled.as_ref())?;
    connection.send(&BridgeRequest::Call {
        options: options.clone().into(),
        op: entry.spec.name(),
        params,
        staged: transfer.staged.clone(),
    })?;
    let deadline = Deadline::after(timeout + TRANSFER_TIMEOUT);
    loop {
        match connection.receive(&deadline, &mut cancelled) {
            Ok(BridgeResponse::Progress(advance)) => on_progress.iter().for_each(|report| report(advance.clone())),
            Ok(BridgeResponse::Reply(mut reply, returned)) => {
                POOL.lock().push((connection, hello));
                transfer.finish(&mut reply, returned);
                return Ok(reply);
            }
            Ok(BridgeResponse::Exited(_)) => {
                return Ok(Reply::lost(&entry.spec, Error::internal("The other machine sent an unexpected response.")));
            }
            Err(error) => return Ok(Reply::lost(&entry.spec, error)),
        }
    }
}

/// Runs deskhand with these arguments on the other machine.
pub fn run(host: &str, arguments: Vec<String>, input: Option<String>) -> Result<ProcessOutput> {
    let (mut connection, _) = checkout(host)?;
    connection.send(&match input {
        Some(input) => BridgeRequest::RunWithInput(arguments, input),
        None => BridgeRequest::Run(arguments),
    })?;
    match connection.receive(&Deadline::after(COMMAND_TIMEOUT), &mut None)? {
        BridgeResponse::Exited(output) => Ok(output),
        _ => Err(Error::internal("The other machine could not run the command.")
            .with_hint("Install the same version on both machines.")),
    }
}

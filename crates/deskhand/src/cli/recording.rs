//! The client's part in `capture`: the progress bar, Ctrl-C, and the command of `capture action`.

use super::progress::{self, Interrupt};
use crate::calling::Calling;
use crate::desktop;
use deskhand_engine::{Entry, Params, Reply, brief};
use deskhand_model::{Caller, Code, Error, Result};
use serde_json::Value;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::time::Duration;

/// For the app to draw what the command's last input did.
const AFTERWARDS: Duration = Duration::from_millis(500);

pub fn call(calling: Calling, entry: &'static Entry, params: Params) -> Result<Reply> {
    // Without the daemon, this process may have no other thread.
    match (calling.no_remote, params.contains_key("command")) {
        (true, true) => {
            return Err(
                Code::InvalidArgs.error("Recording beside a command needs the daemon.", "Leave out --no-remote.")
            );
        }
        (true, false) => return Ok(calling.call(entry, params, None)),
        (false, _) => {}
    }
    let interrupt = Interrupt::listen();
    let Some(command) =
        params.get("command").and_then(|words| serde_json::from_value::<Vec<String>>(words.clone()).ok())
    else {
        return Ok(Calling { report: Some(Arc::new(progress::bar())), ..calling }.call(
            entry,
            params,
            Some(interrupt.cancelled()),
        ));
    };
    // The command works where the recording is.
    let mut caller = if calling.host.is_some() { desktop::caller() } else { calling.desktop()?.caller };
    let told = [("DESKHAND_HOST", &calling.host), ("DESKHAND_SANDBOX", &calling.sandbox)];
    caller.environment.extend(told.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?))));
    let ((begun, has_begun), ended) = (channel(), Arc::<AtomicBool>::default());
    let ending = ended.clone();
    let runner = std::thread::spawn(move || {
        let status = has_begun.recv().ok().map(|()| run(&command, &caller));
        std::thread::sleep(if status.is_some() { AFTERWARDS } else { Duration::ZERO });
        ending.store(true, SeqCst);
        status
    });
    let cancelled = Arc::new(move || interrupt.is_raised() || ended.load(SeqCst));
    let report = Arc::new(move |_| begun.send(()).unwrap_or_default());
    let mut reply = Calling { report: Some(report), ..calling }.call(entry, params, Some(cancelled));
    match runner.join().map_err(|_| Error::internal("The command could not be waited for."))? {
        Some(Ok(())) => reply.envelope["data"]["exit_status"] = 0.into(),
        Some(Err(error)) if reply.exit == 0 => {
            reply.envelope["data"]["exit_status"] = error.details.get("exit_status").cloned().unwrap_or(Value::Null);
            reply.fail(error);
        }
        _ => {}
    }
    Ok(reply)
}

/// Standard output is for our own result.
fn run(words: &[String], caller: &Caller) -> Result<()> {
    let (mut command, name) = (Command::new(&words[0]), brief(&words[0], 80));
    let status = command
        .args(&words[1..])
        .env_clear()
        .envs(caller.environment.iter().cloned())
        .stdout(std::io::stderr())
        .status();
    let failed = |why: String| {
        Code::ActionFailed.error(format!("The command {name} {why}."), "The recording is kept.").kind("command")
    };
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(failed(format!("ended with {status}")).detail("exit_status", status.code())),
        Err(error) => Err(failed(format!("could not start: {error}"))),
    }
}

//! The client's part in `capture action`: it runs the command while the daemon records.

use crate::os::environment;
use crate::transport::client::Client;
use deskhand_engine::{Entry, ParamRole, Params, Reply, brief};
use deskhand_model::{Caller, Cancelled, Code, Error, ErrorKind, Result};
use serde_json::Value;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::time::Duration;

/// Time for the app to draw the result of the command's last input.
const REDRAW_DELAY: Duration = Duration::from_millis(500);

/// The command that a call asks to run, if any.
pub fn words(entry: &Entry, params: &Params) -> Option<Vec<String>> {
    let name = entry.spec.records.then(|| entry.param_with(ParamRole::Command))??;
    // As in any other parameter, one word may stand for a list, and a number for a word.
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let given = params.get(&name).filter(|given| !given.is_null())?;
    Some(given.as_array().map_or_else(|| vec![word(given)], |items| items.iter().map(word).collect()))
}

/// `input` is the command's standard input.
pub fn call(
    client: Client,
    entry: &'static Entry,
    params: Params,
    words: Vec<String>,
    input: Stdio,
    cancelled: Cancelled,
) -> Result<Reply> {
    // The command runs against the desktop that is being recorded.
    let mut caller = if client.host.is_some() { environment::caller() } else { client.desktop()?.caller };
    let inherited = [("DESKHAND_HOST", &client.host), ("DESKHAND_SANDBOX", &client.options.sandbox)];
    caller.environment.extend(inherited.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?))));
    let ((begun, has_begun), ended) = (channel(), Arc::<AtomicBool>::default());
    let ending = ended.clone();
    let runner = std::thread::spawn(move || {
        let status = has_begun.recv().ok().map(|()| run(&words, &caller, input));
        std::thread::sleep(if status.is_some() { REDRAW_DELAY } else { Duration::ZERO });
        ending.store(true, SeqCst);
        status
    });
    let cancelled = Arc::new(move || cancelled() || ended.load(SeqCst));
    let report = Arc::new(move |_| begun.send(()).unwrap_or_default());
    let mut reply = Client { on_progress: Some(report), ..client }.call(entry, params, Some(cancelled));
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

/// The command's output goes to standard error, because standard output carries deskhand's result.
fn run(words: &[String], caller: &Caller, input: Stdio) -> Result<()> {
    let (mut command, name) = (Command::new(&words[0]), brief(&words[0], 80));
    let status = command
        .args(&words[1..])
        .env_clear()
        .envs(caller.environment.iter().cloned())
        .stdin(input)
        .stdout(std::io::stderr())
        .status();
    let failed = |why: String| {
        Code::ActionFailed
            .error(format!("The command {name} {why}."), "The recording is kept.")
            .kind(ErrorKind::Command)
    };
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(failed(format!("ended with {status}")).detail("exit_status", status.code())),
        Err(error) => Err(failed(format!("could not start: {error}"))),
    }
}

//! The driver: the one child process through which an SDK makes all its calls. docs/sdk.md describes its protocol.

mod command;
pub mod owned_sandbox;
mod protocol;

pub use protocol::schema;

use super::recorded_command;
use crate::transport::client::Client;
use crate::transport::json_lines;
use deskhand_engine::{CallerKind, Entry, Params, Reply};
use deskhand_model::{Cancelled, Deadline, Error, Result};
use owned_sandbox::OwnedSandbox;
use parking_lot::Mutex;
use protocol::{Hello, Message, Response, Task};
use serde_json::Value;
use std::collections::HashMap;
use std::io::{stdin, stdout};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

/// Serves until standard input closes, and returns whether all went well. With `new_sandbox`, which holds arguments for
/// `sandbox start`, the calls go to a sandbox that lasts as long as that.
pub fn serve(mut client: Client, new_sandbox: Option<&[String]>) -> Result<bool> {
    let mut sandbox = None;
    let prepared = client.require_daemon().and_then(|()| match new_sandbox {
        Some(arguments) => sandbox.insert(OwnedSandbox::start(&mut client, arguments)?).await_start(),
        None if client.options.sandbox.is_some() => command::run(&client, &["sandbox".into(), "env".into()]),
        None => client.check().map(|()| Value::Null),
    });
    let mut started = prepared.unwrap_or_else(|error| Reply::of("driver", Err(error)).envelope);
    let hello = Hello::new(started["data"].take(), started["error"].take());
    let is_ready = json_lines::write(stdout(), &hello).is_ok() && hello.error.is_null();
    if is_ready {
        answer_requests(Clients::new(client, sandbox.is_some()));
    }
    Ok(sandbox.map_or(Ok(true), OwnedSandbox::stop)? && is_ready)
}

/// Whom a request is made for.
struct Clients {
    program: Client,
    agent: Client,
}

impl Clients {
    fn new(program: Client, owns_sandbox: bool) -> Self {
        let mut agent = program.clone();
        // Foreground input disturbs nobody in a sandbox of our own.
        agent.options.caller_kind = CallerKind::Agent { foreground: owns_sandbox };
        // A program that watches an agent must not move its last window or diff baseline. A named session is shared, so
        // that it has one trace.
        if !agent.options.traced {
            agent.options.session += "-agent";
        }
        Self { program, agent }
    }
}

/// Runs each request on a thread of its own. At the end of input, it cancels those that still run.
fn answer_requests(clients: Clients) {
    /// A cancelled call ends well before this. A command cannot be cancelled, and must not keep the sandbox running.
    const END_TIMEOUT: Duration = Duration::from_secs(5);
    let (clients, running) = (Arc::new(clients), Arc::new(Mutex::new(HashMap::<u64, Arc<AtomicBool>>::new())));
    for line in json_lines::read(stdin().lock()) {
        match protocol::parse(&line) {
            Err((id, error)) => respond(id, Reply::of("driver", Err(error))),
            Ok(Message::Cancel(id)) => running.lock().get(&id).into_iter().for_each(|own| own.store(true, SeqCst)),
            Ok(Message::Request(id, task)) => {
                let (flag, clients, all) =
                    (running.lock().entry(id).or_default().clone(), clients.clone(), running.clone());
                let work = move || {
                    respond(Some(id), run(&clients, task, Arc::new(move || flag.load(SeqCst))));
                    all.lock().remove(&id);
                };
                if let Err(error) = std::thread::Builder::new().spawn(work) {
                    running.lock().remove(&id);
                    respond(Some(id), Reply::of("driver", Err(Error::internal(error))));
                }
            }
        }
    }
    running.lock().values().for_each(|flag| flag.store(true, SeqCst));
    let _ = Deadline::after(END_TIMEOUT).until(Duration::from_millis(2), || Ok(running.lock().is_empty()));
}

fn respond(id: Option<u64>, Reply { envelope, text, .. }: Reply) {
    // If the SDK has gone, the end of input follows.
    let _ = json_lines::write(stdout(), &Response { id, envelope, text });
}

fn run(clients: &Clients, task: Task, cancelled: Cancelled) -> Reply {
    let replied = match task {
        Task::Call { op, params, agent } => call(clients, &op, params, agent, cancelled),
        Task::Command(words) => command::run(&clients.program, &words).map(|envelope| Reply {
            exit: u8::from(envelope["success"] != true),
            envelope,
            text: String::new(),
            stderr: String::new(),
        }),
    };
    replied.unwrap_or_else(|error| Reply::of("driver", Err(error)))
}

fn call(clients: &Clients, op: &str, params: Params, agent: bool, cancelled: Cancelled) -> Result<Reply> {
    let entry = deskhand_engine::find(op, |_| true).map_err(|error| if agent { error } else { with_version(error) })?;
    let client = &clients.program;
    let call = AssertUnwindSafe(|| {
        if agent {
            return Ok(clients.agent.call(entry, entry.coerce(params), Some(cancelled)));
        }
        let reply = match recorded_command::words(entry, &params) {
            // Our own standard input carries the requests.
            Some(words) => {
                recorded_command::call(client.clone(), entry, params.clone(), words, Stdio::null(), cancelled)
            }
            None => Ok(client.call(entry, params.clone(), Some(cancelled))),
        };
        // Only a call that has failed is parsed a second time.
        match reply.as_ref().is_ok_and(|reply| reply.exit == 0) {
            false if let Some(error) = unknown_field(entry, &params) => {
                Ok(Reply::refused(&entry.spec, with_version(error)))
            }
            _ => reply,
        }
    });
    // An SDK waits for the reply to every request.
    catch_unwind(call)
        .unwrap_or_else(|_| Ok(Reply::lost(&entry.spec, Error::internal("The call failed in the driver."))))
}

/// The error for a parameter that the operation does not have.
fn unknown_field(entry: &'static Entry, params: &Params) -> Option<Error> {
    let error = entry.parse(params).err()?;
    let field = error.details.get("field")?.as_str()?;
    (params.contains_key(field) && !deskhand_engine::schema::properties(entry).contains_key(field)).then_some(error)
}

/// An SDK that is newer than this program sends operations and parameters that it has never heard of.
fn with_version(error: Error) -> Error {
    let hint = format!(
        "{} This program is deskhand {}. If the SDK is newer, install the program of the same release, or check DESKHAND_BIN.",
        error.hint,
        env!("CARGO_PKG_VERSION")
    );
    error.with_hint(hint)
}

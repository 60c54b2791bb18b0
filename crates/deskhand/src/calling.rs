//! Takes an operation from any front end to the engine.

use crate::config::Place;
use crate::daemon;
use crate::desktop::{self, Desktop};
use deskhand_engine::{Entry, Front, Params, Reply, Request, Strategy};
use deskhand_model::{Cancelled, Result};
use std::path::PathBuf;
use std::time::Instant;

/// What the global flags say. No argument of an operation can change it.
#[derive(Clone)]
pub struct Calling {
    pub session: String,
    pub sandbox: Option<String>,
    pub socket: Option<PathBuf>,
    pub strategy: Strategy,
    pub front: Front,
    pub no_remote: bool,
}

impl Calling {
    pub fn desktop(&self) -> Result<Desktop> {
        Desktop::choose(self.sandbox.as_deref(), self.socket.as_deref())
    }

    pub fn call(&self, entry: &'static Entry, params: Params, cancelled: Option<Cancelled>) -> Reply {
        self.try_call(entry, params, cancelled).unwrap_or_else(|error| Reply::failure("", Some(&entry.spec), error))
    }

    fn try_call(&self, entry: &'static Entry, params: Params, cancelled: Option<Cancelled>) -> Result<Reply> {
        // Checked here too, so that a usage error starts no daemon.
        let timeout = entry.parse(&params)?.timeout;
        let (began, desktop) = (Instant::now(), self.desktop()?);
        let request = Request {
            op: entry.spec.name(),
            params,
            session: self.session.clone(),
            strategy: self.strategy,
            front: self.front,
            caller: desktop.caller.clone(),
        };
        tracing::debug!(op = request.op, socket = %desktop.socket.display(), ?timeout, "calling");
        let reply = match self.no_remote {
            true => without_daemon(&desktop, &request)?,
            false => daemon::client::call(&desktop, request, timeout, cancelled)?
                .unwrap_or_else(|error| Reply::lost(&entry.spec, error)),
        };
        tracing::debug!(elapsed = ?began.elapsed(), exit = reply.exit, "answered");
        Ok(reply)
    }
}

/// Only for a process that has one thread.
fn without_daemon(desktop: &Desktop, request: &Request) -> Result<Reply> {
    let settings = Place::own().settings(&Place::own())?;
    for (name, _) in desktop::caller().environment {
        // SAFETY: the MCP server refuses --no-remote, so no other thread exists to read the environment meanwhile.
        unsafe { std::env::remove_var(name) };
    }
    for (name, value) in desktop.environment() {
        // SAFETY: as above.
        unsafe { std::env::set_var(name, value) };
    }
    crate::os::host(|| {
        let engine = desktop::engine(None);
        let reply = engine.call(request, &settings, std::sync::Arc::new(|| false));
        engine.shut_down();
        Ok(reply)
    })
}

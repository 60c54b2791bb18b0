//! Takes an operation from any front end to the engine.

use crate::config::Place;
use crate::desktop::{self, Desktop};
use crate::{daemon, remote};
use deskhand_engine::{Advance, Entry, Front, Params, Reply, Request, Strategy, Touches};
use deskhand_model::{Cancelled, Code, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub type Report = Arc<dyn Fn(Advance) + Send + Sync>;

/// What the global flags say. No argument of an operation can change it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Calling {
    pub session: String,
    /// The user has named the session.
    pub traced: bool,
    pub sandbox: Option<String>,
    pub socket: Option<PathBuf>,
    pub strategy: Strategy,
    pub front: Front,
    pub no_remote: bool,
    #[serde(skip)]
    pub host: Option<String>,
    /// Hears how far a long call has come.
    #[serde(skip)]
    pub report: Option<Report>,
}

impl Calling {
    pub fn desktop(&self) -> Result<Desktop> {
        Desktop::choose(self.sandbox.as_deref(), self.socket.as_deref())
    }

    pub fn require_daemon(&self) -> Result<()> {
        let refused = || Code::InvalidArgs.error("The tools need refs, and so the daemon.", "Leave out --no-remote.");
        (!self.no_remote).then_some(()).ok_or_else(refused)
    }

    /// Fails if the host or the sandbox is not there.
    pub fn check(&self) -> Result<()> {
        self.host.as_deref().map_or_else(|| self.desktop().map(drop), |host| remote::greet(host).map(drop))
    }

    pub fn call(&self, entry: &'static Entry, params: Params, cancelled: Option<Cancelled>) -> Reply {
        self.try_call(entry, params, cancelled).unwrap_or_else(|error| Reply::failure("", Some(&entry.spec), error))
    }

    fn try_call(&self, entry: &'static Entry, params: Params, cancelled: Option<Cancelled>) -> Result<Reply> {
        // Checked here too, so that a usage error starts no daemon.
        let timeout = entry.parse(&params)?.timeout;
        if let Some(host) = &self.host {
            return remote::call(host, self, entry, params, timeout, cancelled);
        }
        let request = |caller| Request {
            op: entry.spec.name(),
            params,
            session: self.session.clone(),
            traced: self.traced,
            strategy: self.strategy,
            front: self.front,
            caller,
        };
        if entry.spec.touches == Touches::OwnFiles {
            return in_process(&request(desktop::caller()));
        }
        let (began, desktop) = (Instant::now(), self.desktop()?);
        let request = request(desktop.caller.clone());
        tracing::debug!(op = request.op, socket = %desktop.socket.display(), ?timeout, "calling");
        let reply = match self.no_remote {
            true => without_daemon(&desktop, &request)?,
            false => daemon::client::call(&desktop, request, timeout, cancelled, self.report.as_ref())?
                .unwrap_or_else(|error| Reply::lost(&entry.spec, error)),
        };
        tracing::debug!(elapsed = ?began.elapsed(), exit = reply.exit, "answered");
        Ok(reply)
    }
}

fn in_process(request: &Request) -> Result<Reply> {
    Ok(desktop::engine(None).call(request, &Place::own().settings(&Place::own())?, Arc::new(|| false), &|_| {}))
}

/// Only for a process that has one thread.
fn without_daemon(desktop: &Desktop, request: &Request) -> Result<Reply> {
    let settings = Place::own().settings(&Place::own())?;
    for (name, _) in desktop::caller().environment {
        // SAFETY: all that starts a thread refuses --no-remote, so no other thread exists to read the environment meanwhile.
        unsafe { std::env::remove_var(name) };
    }
    for (name, value) in desktop.environment() {
        // SAFETY: as above.
        unsafe { std::env::set_var(name, value) };
    }
    crate::os::host(|| {
        let engine = desktop::engine(None);
        let reply = engine.call(request, &settings, Arc::new(|| false), &|_| {});
        engine.shut_down();
        Ok(reply)
    })
}

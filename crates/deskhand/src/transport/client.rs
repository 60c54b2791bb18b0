//! Sends an operation from any front end to the engine.

use super::desktop::{Desktop, DesktopFiles};
use super::engine::CallConfig;
use super::options::CallOptions;
use super::{ProgressHandler, daemon, engine, ssh};
use crate::config::ConfigPaths;
use crate::os::{self, environment};
use crate::services::sandbox;
use deskhand_engine::{Entry, OpKind, Params, PauseRule, Reply, Request, word_hint};
use deskhand_model::{Cancelled, Code, Result};
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone)]
pub struct Client {
    pub options: CallOptions,
    /// The machine to call through ssh, if not this one.
    pub host: Option<String>,
    pub on_progress: Option<ProgressHandler>,
    /// Whether a call starts this machine's daemon if it is not running.
    pub starts_daemon: bool,
}

impl Client {
    pub fn desktop(&self) -> Result<Desktop> {
        Desktop::choose(self.options.sandbox.as_deref(), self.options.socket.as_deref())
    }

    pub fn require_daemon(&self) -> Result<()> {
        let refused =
            || Code::InvalidArgs.error("The tools need the daemon, which keeps their refs.", "Leave out --no-remote.");
        (!self.options.no_remote).then_some(()).ok_or_else(refused)
    }

    /// Fails if the host cannot be reached or the sandbox is not running.
    pub fn check(&self) -> Result<()> {
        self.host.as_deref().map_or_else(|| self.desktop().map(drop), |host| ssh::handshake(host).map(drop))
    }

    pub fn call(&self, entry: &'static Entry, params: Params, cancelled: Option<Cancelled>) -> Reply {
        self.try_call(entry, params, cancelled)
            .unwrap_or_else(|error| Reply::refused(&entry.spec, word_hint(error, self.options.caller_kind)))
    }

    fn temporary_sandbox(&self, entry: &Entry) -> Result<Option<sandbox::Temporary>> {
        if self.options.no_remote {
            return Err(
                Code::InvalidArgs.error(format!("{} needs the daemon.", entry.spec.command), "Leave out --no-remote.")
            );
        }
        if self.options.sandbox.is_some() { Ok(None) } else { sandbox::temporary() }
    }

    fn try_call(&self, entry: &'static Entry, params: Params, cancelled: Option<Cancelled>) -> Result<Reply> {
        // Checked here too, so that a usage error starts no daemon.
        let timeout = entry.parse(&params)?.timeout;
        if let Some(host) = &self.host {
            return ssh::call(host, &self.options, entry, params, timeout, cancelled, self.on_progress.as_ref());
        }
        let request = |caller| Request {
            op: entry.spec.name(),
            params,
            session: self.options.session.clone(),
            traced: self.options.traced,
            process: Some(std::process::id()),
            strategy: self.options.strategy,
            caller_kind: self.options.caller_kind,
            outside: self.options.sandbox.is_some().then(environment::caller),
            caller,
        };
        if entry.spec.kind == OpKind::LocalFiles {
            return in_process(&request(environment::caller()), DesktopFiles::default());
        }
        // Only the daemon at a named socket knows which desktop it serves.
        if entry.spec.pause == PauseRule::Controls && self.options.socket.is_none() {
            let desktop = self.desktop()?;
            return in_process(&request(desktop.caller.clone()), desktop.files()?);
        }
        let temporary = if entry.spec.wants_sandbox { self.temporary_sandbox(entry)? } else { None };
        let desktop =
            temporary.as_ref().map_or_else(|| self.desktop(), |own| Desktop::choose(Some(&own.name), None))?;
        let began = Instant::now();
        let request = request(desktop.caller.clone());
        tracing::debug!(op = request.op, socket = %desktop.socket.display(), ?timeout, "calling");
        let reply = match self.options.no_remote {
            true => without_daemon(&desktop, &request, cancelled.unwrap_or_else(|| Arc::new(|| false)))?,
            false => daemon::client::call(
                &desktop,
                request,
                timeout,
                cancelled,
                self.on_progress.as_ref(),
                self.starts_daemon,
            )?
            .unwrap_or_else(|error| Reply::lost(&entry.spec, word_hint(error, self.options.caller_kind))),
        };
        tracing::debug!(elapsed = ?began.elapsed(), exit = reply.exit, "answered");
        Ok(reply)
    }
}

fn in_process(request: &Request, files: DesktopFiles) -> Result<Reply> {
    Ok(CallConfig::read(&ConfigPaths::current(), files)?.call(
        &engine::build(None),
        request,
        Arc::new(|| false),
        &|_| {},
    ))
}

/// Changes the environment, so it must be called before any thread starts.
fn without_daemon(desktop: &Desktop, request: &Request, cancelled: Cancelled) -> Result<Reply> {
    let config = CallConfig::read(&ConfigPaths::current(), desktop.files()?)?;
    environment::replace(&desktop.environment())?;
    os::with_run_loop(|| {
        let engine = engine::build(None);
        let reply = config.call(&engine, request, cancelled, &|_| {});
        engine.shut_down();
        Ok(reply)
    })
}

//! Serves each call on its own thread, until the daemon is idle, stopped, replaced or sent a signal.

use super::connections::{Connections, State};
use super::protocol::{Build, DaemonRequest, DaemonResponse, Envelope, Status, companion_file, too_large};
use super::ref_numbers;
use crate::config::ConfigPaths;
use crate::os::signals::Interrupt;
use crate::os::{self, Listener, Stream, private_files};
use crate::transport::desktop::{Desktop, DesktopFiles};
use crate::transport::{MAX_REQUEST_BYTES, engine, json_lines};
use deskhand_engine::{Engine, Reply, Request};
use deskhand_model::{Code, Error, Result};
use serde_json::Value;
use std::convert::Infallible;
use std::io::{BufRead, BufReader, Read};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a client may take to send its request, or to read the response.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the calls that a signal has cancelled get to clean up.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);
/// A call this long may have read a large tree. After a shorter one, the next is faster for finding its pages mapped.
const LONG_CALL: Duration = Duration::from_millis(200);

struct Server {
    engine: Engine,
    files: DesktopFiles,
    listener: Listener,
    build: Build,
    credentials: [Option<String>; 3],
    started: Instant,
    connections: Arc<Connections>,
    interrupt: Interrupt,
}

pub fn serve(desktop: &Desktop, idle_timeout: Duration) -> Result<Infallible> {
    let socket = &desktop.socket;
    crate::os::log_to(&companion_file(socket, "log"));
    if Stream::connect(socket).is_ok() {
        return Err(Code::InvalidArgs
            .error("A daemon is running on this desktop already.", "Run `deskhand daemon stop` first."));
    }

    // Held until the process ends. A predecessor holds it while it finishes its calls.
    let _lifetime_lock = private_files::lock(&companion_file(socket, "lock"))?;
    let listener = Listener::bind(socket).map_err(|error| {
        let code = if error.kind() == std::io::ErrorKind::AlreadyExists {
            Code::InvalidArgs
        } else {
            Code::DesktopUnavailable
        };
        code.error(format!("{} cannot be created: {error}.", socket.display()), "Name another with --bridge-socket.")
    })?;

    let server = Arc::new(Server {
        engine: engine::build(Some(ref_numbers::allocator()?)),
        files: desktop.files()?,
        listener,
        build: Build::current(),
        credentials: desktop.credentials(),
        started: Instant::now(),
        connections: Arc::default(),
        interrupt: Interrupt::on_termination(),
    });
    let connections = server.connections.clone();
    server.interrupt.notify(move || connections.update(|_| {}))?;
    let acceptor = server.clone();
    std::thread::spawn(move || {
        let (incoming, server) = (std::iter::from_fn(|| acceptor.listener.accept()), acceptor.clone());
        acceptor.connections.accept_all(incoming, move |stream| server.serve_connection(stream));
    });

    // The lock is kept through the exit, so that no further connection is served.
    let mut state = server.connections.state.lock();
    while !(state.shutting_down && state.open == 0) {
        if server.interrupt.is_set() {
            server.begin_shutdown(&mut state);
            server.connections.changed.wait_while_for(&mut state, |state| state.open > 0, CANCEL_TIMEOUT);
            break;
        }
        let is_idle = server.connections.changed.wait_for(&mut state, idle_timeout).timed_out() && state.open == 0;
        if is_idle && !server.engine.is_needed() {
            server.begin_shutdown(&mut state);
        }
    }
    server.engine.shut_down();
    std::process::exit(0)
}

/// The client may have hung up.
fn send(stream: &Stream, response: &DaemonResponse) {
    let _ = json_lines::write(stream, response);
}

impl Server {
    fn begin_shutdown(&self, state: &mut State) {
        if !std::mem::replace(&mut state.shutting_down, true) {
            self.listener.close();
        }
    }

    fn serve_connection(&self, mut stream: Stream) {
        let _ = stream.set_timeout(CLIENT_TIMEOUT);
        let stream = Arc::new(stream);
        let mut line = Vec::new();
        if !matches!(
            BufReader::new((&*stream).take(MAX_REQUEST_BYTES as u64 + 1)).read_until(b'\n', &mut line),
            Ok(1..)
        ) {
            return;
        }
        let began = Instant::now();
        let response = self
            .respond(&line, stream.clone())
            .unwrap_or_else(|error| DaemonResponse::Reply(Reply::of("daemon", Err(error))));
        send(&stream, &response);
        drop(response);
        if began.elapsed() > LONG_CALL {
            os::trim_heap();
        }
    }

    fn respond(&self, line: &[u8], stream: Arc<Stream>) -> Result<DaemonResponse> {
        let unreadable = |error| {
            Code::InvalidArgs.error(
                format!("The request cannot be read: {error}."),
                "Use the same version of deskhand as the daemon.",
            )
        };
        if line.len() > MAX_REQUEST_BYTES {
            return Err(too_large());
        }
        let Envelope::<Value> { build, credentials, body } = serde_json::from_slice(line).map_err(unreadable)?;
        let message = serde_json::from_value(body);
        let must_exit = match message {
            Ok(DaemonRequest::Status) => false,
            Ok(DaemonRequest::Stop) => true,
            _ => build > self.build || self.is_outdated(&credentials),
        };
        if must_exit {
            self.connections.update(|state| self.begin_shutdown(state));
        }
        Ok(match message {
            _ if self.connections.state.lock().shutting_down => DaemonResponse::ShuttingDown,
            Ok(DaemonRequest::Call(request, config)) => DaemonResponse::Reply(self.call(&request, &config, stream)?),
            Ok(_) => DaemonResponse::Status(Status {
                pid: std::process::id(),
                version: env!("CARGO_PKG_VERSION").into(),
                uptime_ms: self.started.elapsed().as_millis() as u64,
                bus_calls: os::bus_calls(),
            }),
            Err(error) => return Err(unreadable(error)),
        })
    }

    fn call(&self, request: &Request, config: &ConfigPaths, stream: Arc<Stream>) -> Result<Reply> {
        let spec = &deskhand_engine::find(&request.op, |_| true)?.spec;
        let config = match engine::CallConfig::read(config, self.files.clone()) {
            Ok(config) => config,
            Err(error) => {
                self.connections.update(|state| self.begin_shutdown(state));
                return Ok(Reply::refused(spec, error));
            }
        };
        // A client sends nothing after its request, so a readable stream means that it has hung up.
        let (client, interrupt) = (stream.clone(), self.interrupt.clone());
        let cancelled = Arc::new(move || interrupt.is_set() || client.is_readable(Duration::ZERO));
        let on_progress = |progress| send(&stream, &DaemonResponse::Progress(progress));
        let call = AssertUnwindSafe(|| config.call(&self.engine, request, cancelled, &on_progress));
        let crashed = || Error::internal("The call failed inside deskhand; the daemon's log has the details.");
        Ok(std::panic::catch_unwind(call).unwrap_or_else(|_| Reply::lost(spec, crashed())))
    }

    /// Whether we are disconnected and the caller has other credentials for the desktop, as when a new desktop reuses
    /// our display's name.
    fn is_outdated(&self, theirs: &[Option<String>; 3]) -> bool {
        theirs.iter().zip(&self.credentials).any(|(theirs, ours)| theirs.is_some() && theirs != ours)
            && !self.engine.is_connected()
    }
}

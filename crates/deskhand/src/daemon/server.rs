//! Serves calls, each on a thread of its own, until it is idle, stopped or replaced.

use super::wire::{Answer, Ask, Build, Letter, MOST_BYTES, Status, beside, too_large};
use crate::config::Place;
use crate::desktop::{self, Desktop};
use crate::os::{self, Listener, Stream};
use deskhand_engine::{Engine, Entry, Reply, Request, Spec};
use deskhand_model::{Code, Error, Result};
use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use std::convert::Infallible;
use std::io::{BufRead, BufReader, Read, Write};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a client may take to send its letter, or to take its answer.
const CLIENT_PATIENCE: Duration = Duration::from_secs(10);

struct Server {
    engine: Engine,
    listener: Listener,
    build: Build,
    credentials: [Option<String>; 3],
    started: Instant,
    load: Mutex<Load>,
    changed: Condvar,
}

#[derive(Default)]
struct Load {
    connections: usize,
    retiring: bool,
}

pub fn serve(desktop: &Desktop, idle: Duration) -> Result<Infallible> {
    let socket = &desktop.socket;
    if Stream::connect(socket).is_ok() {
        return Err(Code::InvalidArgs
            .error("A daemon is running on this desktop already.", "Run `deskhand daemon stop` first."));
    }

    // Held until the process ends. A predecessor holds it while it finishes its calls.
    let life = desktop::private_file(&beside(socket, "lock"))?;
    life.lock().map_err(Error::internal)?;
    let listener = Listener::bind(socket).map_err(|error| {
        let code = if error.kind() == std::io::ErrorKind::AlreadyExists {
            Code::InvalidArgs
        } else {
            Code::DesktopUnavailable
        };
        code.error(format!("{} cannot be made: {error}.", socket.display()), "Name another with --bridge-socket.")
    })?;

    let server = Arc::new(Server {
        engine: desktop::engine(Some(desktop::numbers()?)),
        listener,
        build: Build::own(),
        credentials: desktop::credentials(&desktop.caller),
        started: Instant::now(),
        load: Mutex::default(),
        changed: Condvar::new(),
    });
    let acceptor = server.clone();
    std::thread::spawn(move || {
        for stream in std::iter::from_fn(|| acceptor.listener.accept()).flatten() {
            acceptor.update(|load| load.connections += 1);
            let server = acceptor.clone();
            std::thread::spawn(move || {
                server.converse(stream);
                server.update(|load| load.connections -= 1);
            });
        }
    });

    let mut load = server.load.lock();
    while !(load.retiring && load.connections == 0) {
        if server.changed.wait_for(&mut load, idle).timed_out() && load.connections == 0 && !server.engine.is_needed() {
            server.retire(&mut load);
        }
    }
    server.engine.shut_down();
    std::process::exit(0)
}

fn send(mut stream: &Stream, answer: &Answer) {
    if let Ok(mut line) = serde_json::to_vec(answer) {
        line.push(b'\n');
        let _ = stream.write_all(&line);
    }
}

impl Server {
    fn update(&self, change: impl FnOnce(&mut Load)) {
        change(&mut self.load.lock());
        self.changed.notify_one();
    }

    fn retire(&self, load: &mut Load) {
        if !std::mem::replace(&mut load.retiring, true) {
            self.listener.close();
        }
    }

    fn converse(&self, mut stream: Stream) {
        let _ = stream.set_timeout(CLIENT_PATIENCE);
        let stream = Arc::new(stream);
        let mut line = Vec::new();
        if !matches!(BufReader::new((&*stream).take(MOST_BYTES as u64 + 1)).read_until(b'\n', &mut line), Ok(1..)) {
            return;
        }
        let answer = self
            .answer(&line, stream.clone())
            .unwrap_or_else(|error| Answer::Reply(Reply::failure("daemon", None, error)));
        send(&stream, &answer);
    }

    fn answer(&self, line: &[u8], stream: Arc<Stream>) -> Result<Answer> {
        let unreadable = |error| {
            Code::InvalidArgs.error(
                format!("The request cannot be read: {error}."),
                "Use the same version of deskhand as the daemon.",
            )
        };
        if line.len() > MOST_BYTES {
            return Err(too_large());
        }
        let Letter::<Value> { build, credentials, body } = serde_json::from_slice(line).map_err(unreadable)?;
        let ask = serde_json::from_value(body);
        let leaves = match ask {
            Ok(Ask::Status) => false,
            Ok(Ask::Stop) => true,
            _ => build > self.build || self.is_outdated(&credentials),
        };
        if leaves {
            self.update(|load| self.retire(load));
        }
        Ok(match ask {
            _ if self.load.lock().retiring => Answer::Retiring,
            Ok(Ask::Call(request, config)) => Answer::Reply(self.call(&request, &config, stream)?),
            Ok(_) => Answer::Status(Status {
                pid: std::process::id(),
                version: env!("CARGO_PKG_VERSION").into(),
                uptime_ms: self.started.elapsed().as_millis() as u64,
                bus_calls: os::bus_calls(),
            }),
            Err(error) => return Err(unreadable(error)),
        })
    }

    fn call(&self, request: &Request, config: &Place, stream: Arc<Stream>) -> Result<Reply> {
        let spec = &Entry::named(&request.op, Spec::is_command)?.spec;
        let settings = match config.settings(&Place::own()) {
            Ok(settings) => settings,
            Err(broken) => {
                self.update(|load| self.retire(load));
                return Ok(Reply::failure(&request.op, Some(spec), broken));
            }
        };
        // A client sends nothing after its letter, so anything to read means that it has hung up.
        let client = stream.clone();
        let has_hung_up = Arc::new(move || client.is_readable(Duration::ZERO));
        let report = |advance| send(&stream, &Answer::Advance(advance));
        let call = AssertUnwindSafe(|| self.engine.call(request, &settings, has_hung_up, &report));
        let crashed = || Error::internal("The call failed inside deskhand; the daemon's log has the details.");
        Ok(std::panic::catch_unwind(call).unwrap_or_else(|_| Reply::lost(spec, crashed())))
    }

    /// Whether the caller knows a way to the desktop that we lack, or a new desktop has taken over our display's name.
    fn is_outdated(&self, theirs: &[Option<String>; 3]) -> bool {
        theirs.iter().zip(&self.credentials).any(|(theirs, ours)| theirs.is_some() && theirs != ours)
            && !self.engine.is_connected()
    }
}

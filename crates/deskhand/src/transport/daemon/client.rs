//! Connects to the daemon, starting or replacing it if necessary. This starts no async runtime and opens no display.

use super::protocol::{Build, DaemonRequest, DaemonResponse, Envelope, Status, companion_file, too_large};
use crate::config::ConfigPaths;
use crate::os::{self, Stream, private_files};
use crate::transport::desktop::Desktop;
use crate::transport::{MAX_REQUEST_BYTES, ProgressHandler, check_cancel};
use deskhand_engine::{Reply, Request};
use deskhand_model::{CANCEL_POLL, Cancelled, Code, Deadline, Error, ErrorKind, Result};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// How long a daemon may take to start or to stop. Its predecessor may have calls to finish first.
const START_STOP_TIMEOUT: Duration = Duration::from_secs(30);
/// Added to a call's timeout, so that the daemon can undo its changes and respond.
const GRACE_PERIOD: Duration = Duration::from_secs(3);

struct WaitOptions<'a> {
    timeout: Duration,
    cancelled: Option<Cancelled>,
    on_progress: Option<&'a ProgressHandler>,
}

const CONTROL_WAIT: WaitOptions = WaitOptions { timeout: GRACE_PERIOD, cancelled: None, on_progress: None };

/// The outer error means that the call never ran. The inner one means that its response was lost.
pub fn call(
    desktop: &Desktop,
    request: Request,
    timeout: Duration,
    cancelled: Option<Cancelled>,
    on_progress: Option<&ProgressHandler>,
    may_start: bool,
) -> Result<Result<Reply>> {
    let (message, wait) = (
        DaemonRequest::Call(Box::new(request), ConfigPaths::current()),
        WaitOptions { timeout: timeout + GRACE_PERIOD, cancelled, on_progress },
    );
    let not_running = || Code::DesktopUnavailable.error("The daemon is not running.", "Run `deskhand daemon start`.");
    let start = || if may_start { spawn(desktop, None) } else { Err(not_running()) };
    let response = send_or_start(desktop, start, message, &wait)?;
    Ok(response.and_then(
        |response| if let DaemonResponse::Reply(reply) = response { Ok(reply) } else { Err(invalid_response()) },
    ))
}

pub fn start(desktop: &Desktop, idle_timeout: Option<Duration>) -> Result<Status> {
    if let DaemonResponse::Status(status) =
        send_or_start(desktop, || spawn(desktop, idle_timeout), DaemonRequest::Handshake, &CONTROL_WAIT)??
    {
        Ok(status)
    } else {
        Err(invalid_response())
    }
}

pub fn send_if_running(desktop: &Desktop, message: DaemonRequest) -> Result<Option<Status>> {
    let Some(stream) = connect(desktop)? else { return Ok(None) };
    Ok(if let DaemonResponse::Status(status) = exchange(stream, &encode(desktop, message)?, &CONTROL_WAIT)? {
        Some(status)
    } else {
        None
    })
}

pub fn is_running(desktop: &Desktop) -> bool {
    matches!(connect(desktop), Ok(Some(_)))
}

pub fn stop(desktop: &Desktop) -> Result<()> {
    let Ok(lifetime_lock) = File::open(companion_file(&desktop.socket, "lock")) else {
        return send_if_running(desktop, DaemonRequest::Stop).map(drop);
    };
    // A successor would take the lifetime lock as soon as it is free, and so hide that this daemon has ended.
    let _no_successor = start_lock(desktop)?;
    send_if_running(desktop, DaemonRequest::Stop)?;
    let ended = Deadline::after(START_STOP_TIMEOUT).until(POLL_INTERVAL, || Ok(lifetime_lock.try_lock().is_ok()))?;
    ended
        .then_some(())
        .ok_or_else(|| Code::Timeout.error("The daemon is still finishing a call.", "It exits when that is done."))
}

fn send_or_start(
    desktop: &Desktop,
    start: impl Fn() -> Result<Stream>,
    message: DaemonRequest,
    wait: &WaitOptions,
) -> Result<Result<DaemonResponse>> {
    let encoded = encode(desktop, message)?;
    for _ in 0..4 {
        let stream = connect(desktop)?.map_or_else(&start, Ok)?;
        check_cancel(wait.cancelled.as_ref())?;
        match exchange(stream, &encoded, wait) {
            Ok(DaemonResponse::ShuttingDown) => tracing::debug!("the daemon is shutting down"),
            response => return Ok(response),
        }
    }
    Err(Code::DesktopUnavailable.error("The daemon keeps being replaced.", "Use one build of deskhand at a time."))
}

fn encode(desktop: &Desktop, body: DaemonRequest) -> Result<Vec<u8>> {
    let mut encoded =
        serde_json::to_vec(&Envelope { build: Build::current(), credentials: desktop.credentials(), body })
            .map_err(Error::internal)?;
    encoded.push(b'\n');
    if encoded.len() > MAX_REQUEST_BYTES { Err(too_large()) } else { Ok(encoded) }
}

fn connect(desktop: &Desktop) -> Result<Option<Stream>> {
    let socket = &desktop.socket;
    match Stream::connect(socket) {
        Ok(stream) => Ok(Some(stream)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => Ok(None),
        // A request carries the caller's environment, which no other user may read.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(Code::PermDenied
            .error(format!("{} cannot be used: {error}.", socket.display()), "Use a socket of your own.")),
        Err(error) => Err(Code::DesktopUnavailable.error(
            format!("{} cannot be reached: {error}.", socket.display()),
            "Name another with --bridge-socket or DESKHAND_RUNTIME_DIR.",
        )),
    }
}

/// No other client starts a daemon until the result is dropped.
fn start_lock(desktop: &Desktop) -> Result<File> {
    private_files::lock(&companion_file(&desktop.socket, "start"))
}

fn spawn(desktop: &Desktop, idle_timeout: Option<Duration>) -> Result<Stream> {
    // The daemon would refuse an invalid config, and the error is clearer from here than from its log.
    ConfigPaths::current().read()?;
    let _only_starter = start_lock(desktop)?;
    if let Some(stream) = connect(desktop)? {
        return Ok(stream);
    }
    tracing::debug!(socket = %desktop.socket.display(), "starting the daemon");
    let log_path = companion_file(&desktop.socket, "log");
    let log = private_files::open(&log_path)?;
    let _ = log.set_len(0);
    let mut command = desktop.deskhand_command()?;
    command.args(["daemon", "run", "--bridge-socket"]).arg(&desktop.socket).current_dir("/");
    command.args(idle_timeout.map(|idle| format!("--idle-timeout={}", idle.as_millis())));
    let mut daemon = os::start_daemon(&mut command, log).map_err(Error::internal)?;
    let mut stream = None;
    Deadline::after(START_STOP_TIMEOUT).until(POLL_INTERVAL, || {
        let ended = !matches!(daemon.try_wait(), Ok(None));
        stream = connect(desktop)?;
        Ok(stream.is_some() || ended)
    })?;
    // Reap it, since an MCP server outlives the daemons that it starts.
    std::thread::spawn(move || daemon.wait());
    stream.ok_or_else(|| {
        let log = std::fs::read_to_string(&log_path).unwrap_or_default();
        Code::DesktopUnavailable.error(
            format!("The daemon did not start. {}", log.lines().next().unwrap_or_default()),
            "Run `deskhand daemon run` to see why.",
        )
    })
}

fn exchange(mut stream: Stream, encoded: &[u8], wait: &WaitOptions) -> Result<DaemonResponse> {
    stream.set_timeout(wait.timeout).map_err(Error::internal)?;
    let (deadline, mut reader) = (Deadline::after(wait.timeout), BufReader::new(&stream));
    let mut written = (&stream).write_all(encoded);
    loop {
        if let (Ok(()), Some(cancelled), []) = (&written, &wait.cancelled, reader.buffer()) {
            wait_or_cancel(&stream, cancelled, &deadline);
        }
        let mut line = Vec::new();
        match parse_response(
            std::mem::replace(&mut written, Ok(())).and_then(|()| reader.read_until(b'\n', &mut line)),
            &line,
        )? {
            DaemonResponse::Progress(advance) => {
                wait.on_progress.into_iter().for_each(|on_progress| on_progress(advance.clone()))
            }
            response => return Ok(response),
        }
    }
}

fn parse_response(read: std::io::Result<usize>, line: &[u8]) -> Result<DaemonResponse> {
    match read {
        Ok(1..) => serde_json::from_slice(line).map_err(|_| invalid_response()),
        // The daemon exited without reading the request, so it did not act on it.
        Err(error) if matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) => {
            Ok(DaemonResponse::ShuttingDown)
        }
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
            Err(Code::Timeout.error("The daemon did not answer in time.", "Run `deskhand daemon status`."))
        }
        _ => Err(Code::Internal
            .error("The daemon ended during the call.", "The next command starts a new one, with new refs.")
            .kind(ErrorKind::DaemonEnded)),
    }
}

/// Waits for a response to begin. On cancellation or timeout it closes the write half: the daemon then cancels the
/// call, releases any held input, and still responds.
fn wait_or_cancel(stream: &Stream, cancelled: &Cancelled, deadline: &Deadline) {
    while !cancelled() && !deadline.passed() {
        if stream.is_readable(CANCEL_POLL) {
            return;
        }
    }
    stream.shutdown_write();
}

fn invalid_response() -> Error {
    Code::Internal.error("The daemon sent an invalid response.", "Run `deskhand daemon stop`, and try again.")
}

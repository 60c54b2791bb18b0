//! Reaches the daemon, starting or replacing it if need be. No runtime starts here and no display is touched.

use super::Lifetime;
use super::wire::{Answer, Ask, Build, Letter, MOST_BYTES, Status, beside, too_large};
use crate::calling::Report;
use crate::config::Place;
use crate::desktop::{self, Desktop};
use crate::os::{self, Stream};
use deskhand_engine::{Reply, Request};
use deskhand_model::{CANCEL_POLL, Cancelled, Code, Deadline, Error, Result};
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(2);
/// How long a daemon may take to start or to stop. Its predecessor may have calls to finish first.
const CHANGE_OVER: Duration = Duration::from_secs(30);
/// Beyond a call's own timeout, for the daemon to undo what it changed and to answer.
const GRACE: Duration = Duration::from_secs(3);

struct Waiting<'a> {
    timeout: Duration,
    cancelled: Option<Cancelled>,
    report: Option<&'a Report>,
}

const BRIEFLY: Waiting = Waiting { timeout: GRACE, cancelled: None, report: None };

/// The outer error means that the call never ran; the inner, that its answer was lost.
pub fn call(
    desktop: &Desktop,
    request: Request,
    timeout: Duration,
    cancelled: Option<Cancelled>,
    report: Option<&Report>,
) -> Result<Result<Reply>> {
    let (ask, waiting) =
        (Ask::Call(Box::new(request), Place::own()), Waiting { timeout: timeout + GRACE, cancelled, report });
    let answer = deliver(desktop, &Lifetime::default(), ask, &waiting)?;
    Ok(answer.and_then(|answer| if let Answer::Reply(reply) = answer { Ok(reply) } else { Err(garbled()) }))
}

pub fn start(desktop: &Desktop, lifetime: &Lifetime) -> Result<Status> {
    if let Answer::Status(status) = deliver(desktop, lifetime, Ask::Greet, &BRIEFLY)?? {
        Ok(status)
    } else {
        Err(garbled())
    }
}

pub fn ask_if_running(desktop: &Desktop, ask: Ask) -> Result<Option<Status>> {
    let Some(stream) = connect(desktop)? else { return Ok(None) };
    Ok(if let Answer::Status(status) = exchange(stream, &letter(desktop, ask)?, &BRIEFLY)? {
        Some(status)
    } else {
        None
    })
}

pub fn is_running(desktop: &Desktop) -> bool {
    matches!(connect(desktop), Ok(Some(_)))
}

pub fn stop(desktop: &Desktop) -> Result<()> {
    ask_if_running(desktop, Ask::Stop)?;
    let Ok(life) = File::open(beside(&desktop.socket, "lock")) else { return Ok(()) };
    let ended = Deadline::after(CHANGE_OVER).until(POLL, || Ok(life.try_lock().is_ok()))?;
    ended
        .then_some(())
        .ok_or_else(|| Code::Timeout.error("The daemon is still finishing a call.", "It exits when that is done."))
}

fn deliver(desktop: &Desktop, lifetime: &Lifetime, ask: Ask, waiting: &Waiting) -> Result<Result<Answer>> {
    let letter = letter(desktop, ask)?;
    for _ in 0..4 {
        let stream = connect(desktop)?.map_or_else(|| launch(desktop, lifetime), Ok)?;
        match exchange(stream, &letter, waiting) {
            Ok(Answer::Retiring) => tracing::debug!("the daemon is retiring"),
            answer => return Ok(answer),
        }
    }
    Err(Code::DesktopUnavailable.error("The daemon keeps being replaced.", "Use one build of deskhand at a time."))
}

fn letter(desktop: &Desktop, body: Ask) -> Result<Vec<u8>> {
    let mut letter =
        serde_json::to_vec(&Letter { build: Build::own(), credentials: desktop::credentials(&desktop.caller), body })
            .map_err(Error::internal)?;
    letter.push(b'\n');
    if letter.len() > MOST_BYTES { Err(too_large()) } else { Ok(letter) }
}

fn connect(desktop: &Desktop) -> Result<Option<Stream>> {
    let socket = &desktop.socket;
    match Stream::connect(socket) {
        Ok(stream) => Ok(Some(stream)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
        // A request carries the caller's environment, which is no other user's to read.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(Code::PermDenied
            .error(format!("{} cannot be used: {error}.", socket.display()), "Use a socket of your own.")),
        Err(error) => Err(Code::DesktopUnavailable.error(
            format!("{} cannot be reached: {error}.", socket.display()),
            "Name another with --bridge-socket or DESKHAND_RUNTIME_DIR.",
        )),
    }
}

fn launch(desktop: &Desktop, lifetime: &Lifetime) -> Result<Stream> {
    // The daemon would refuse to start, and we can say why better than its log.
    Place::own().read()?;
    let starting = desktop::private_file(&beside(&desktop.socket, "start"))?;
    starting.lock().map_err(Error::internal)?;
    if let Some(stream) = connect(desktop)? {
        return Ok(stream);
    }
    tracing::debug!(socket = %desktop.socket.display(), "starting the daemon");
    let log_path = beside(&desktop.socket, "log");
    let log = desktop::private_file(&log_path)?;
    let _ = log.set_len(0);
    let mut command = desktop.own_command()?;
    command.args(["daemon", "run", "--bridge-socket"]).arg(&desktop.socket).current_dir("/");
    command.args(lifetime.idle_timeout.map(|idle| format!("--idle-timeout={}", idle.as_millis())));
    let mut daemon = os::detached(&mut command).stderr(log).spawn().map_err(Error::internal)?;
    let mut stream = None;
    Deadline::after(CHANGE_OVER).until(POLL, || {
        let ended = !matches!(daemon.try_wait(), Ok(None));
        stream = connect(desktop)?;
        Ok(stream.is_some() || ended)
    })?;
    // An MCP server outlives the daemons that it starts.
    std::thread::spawn(move || daemon.wait());
    stream.ok_or_else(|| {
        let said = std::fs::read_to_string(&log_path).unwrap_or_default();
        Code::DesktopUnavailable.error(
            format!("The daemon did not start. {}", said.lines().next().unwrap_or_default()),
            "Run `deskhand daemon run` to see why.",
        )
    })
}

fn exchange(mut stream: Stream, letter: &[u8], waiting: &Waiting) -> Result<Answer> {
    stream.set_timeout(waiting.timeout).map_err(Error::internal)?;
    let (deadline, mut reader) = (Deadline::after(waiting.timeout), BufReader::new(&stream));
    let mut written = (&stream).write_all(letter);
    loop {
        if let (Ok(()), Some(cancelled), []) = (&written, &waiting.cancelled, reader.buffer()) {
            hang_up_if_cancelled(&stream, cancelled, &deadline);
        }
        let mut line = Vec::new();
        match understand(
            std::mem::replace(&mut written, Ok(())).and_then(|()| reader.read_until(b'\n', &mut line)),
            &line,
        )? {
            Answer::Advance(advance) => waiting.report.into_iter().for_each(|report| report(advance.clone())),
            answer => return Ok(answer),
        }
    }
}

fn understand(read: std::io::Result<usize>, line: &[u8]) -> Result<Answer> {
    match read {
        Ok(1..) => serde_json::from_slice(line).map_err(|_| garbled()),
        // It exited without reading the letter, so it did not act on it.
        Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {
            Ok(Answer::Retiring)
        }
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            Err(Code::Timeout.error("The daemon did not answer in time.", "Run `deskhand daemon status`."))
        }
        _ => Err(Code::Internal
            .error("The daemon ended during the call.", "The next command starts a new one, with new refs.")
            .kind("daemon_ended")),
    }
}

/// Waits for an answer to begin. After half a hang-up, the daemon still answers once it has let go of everything.
fn hang_up_if_cancelled(stream: &Stream, cancelled: &Cancelled, deadline: &Deadline) {
    while !cancelled() && !deadline.passed() {
        if stream.is_readable(CANCEL_POLL) {
            return;
        }
    }
    stream.hang_up();
}

fn garbled() -> Error {
    Code::Internal.error("The daemon's answer makes no sense.", "Run `deskhand daemon stop`, and try again.")
}

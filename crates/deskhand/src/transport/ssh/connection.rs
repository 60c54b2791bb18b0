//! One ssh process, with a bridge at its other end.

use super::protocol::{self, BridgeRequest, BridgeResponse, Hello};
use crate::os;
use crate::transport::json_lines;
use deskhand_engine::brief;
use deskhand_model::{CANCEL_POLL, Cancelled, Code, Deadline, Error, ErrorKind, Result};
use std::io::{BufReader, Read};
use std::num::NonZeroU16;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// ssh gives up on a silent host well before this.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub struct SshConnection {
    pub host: String,
    ssh: Child,
    lines: Receiver<Vec<u8>>,
    stderr_reader: Option<JoinHandle<String>>,
}

/// Nobody may be there to answer a prompt, and a forwarded display would be mistaken for the desktop. What a config
/// runs or forwards is meant for the person's own logins.
const OPTIONS: [&str; 8] = [
    "-T",
    "-x",
    "-oBatchMode=yes",
    "-oConnectTimeout=10",
    "-oServerAliveInterval=15",
    "-oRemoteCommand=none",
    "-oPermitLocalCommand=no",
    "-oClearAllForwardings=yes",
];

/// The arguments that name a host. ssh's own URLs take neither an IPv6 address nor a user with `@`.
fn destination(host: &str) -> Result<Vec<String>> {
    let invalid = || {
        let hint = "Give machine, user@machine or user@machine:port.";
        Code::InvalidArgs.error(format!("{} is not a valid host.", brief(host, 80)), hint)
    };
    let bare = host.strip_prefix("ssh://").map_or(host, |rest| rest.trim_end_matches('/'));
    let (user, address) = bare.split_at(bare.rfind('@').map_or(0, |at| at + 1));
    let (machine, port) = match address.rsplit_once(':') {
        Some((machine, port)) if !machine.contains(':') || machine.ends_with(']') => {
            (machine, Some(port.parse::<NonZeroU16>().map_err(|_| invalid())?))
        }
        _ => (address, None),
    };
    let machine = machine.trim_matches(['[', ']']);
    if machine.is_empty()
        || user.split('@').chain([machine]).any(|part| part.starts_with('-'))
        || !host.chars().all(|letter| letter.is_alphanumeric() || "@.-_:[]/%".contains(letter))
    {
        return Err(invalid());
    }
    // Only ssh decodes the escapes in a URL's user.
    if bare != host && user.contains('%') {
        return Ok(vec!["--".into(), host.into()]);
    }
    Ok(port.map(|port| format!("-p{port}")).into_iter().chain(["--".into(), format!("{user}{machine}")]).collect())
}

impl SshConnection {
    pub fn open(host: &str) -> Result<(Self, Hello)> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let ssh = variable("DESKHAND_SSH")
            .and_then(|line| shlex::split(&line))
            .filter(|words| !words.is_empty())
            .unwrap_or(vec!["ssh".into()]);
        let mut command = Command::new(&ssh[0]);
        command
            .args(&ssh[1..])
            .args(OPTIONS)
            .args(destination(host)?)
            .arg(variable("DESKHAND_HOST_PROGRAM").unwrap_or("deskhand".into()))
            .args(["bridge", "serve", "--stdio"]);
        // The options do not reach a jump host's ssh, which must find no way to prompt. Nor may Ctrl-C kill ssh: we
        // forward it as a cancellation, so that the response still arrives.
        os::without_terminal(&mut command).env("SSH_ASKPASS_REQUIRE", "never");
        let mut ssh =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| {
                Code::NotSupported
                    .error(
                        format!("--host needs ssh, which could not be started: {error}."),
                        "Install OpenSSH's client.",
                    )
                    .kind(ErrorKind::NoSsh)
            })?;
        let ((sender, lines), output, errors) = (channel(), ssh.stdout.take(), ssh.stderr.take());
        std::thread::spawn(move || {
            output.map(|output| json_lines::read(BufReader::new(output)).try_for_each(|line| sender.send(line)))
        });
        let stderr_reader = std::thread::spawn(move || {
            let mut stderr = Vec::new();
            let _ = errors.map(|errors| errors.take(1 << 20).read_to_end(&mut stderr));
            String::from_utf8_lossy(&stderr).into()
        });
        let (mut connection, deadline) = (
            Self { host: host.into(), ssh, lines, stderr_reader: Some(stderr_reader) },
            Deadline::after(CONNECT_TIMEOUT),
        );
        // A login script may print something first.
        let hello = std::iter::from_fn(|| connection.lines.recv_timeout(deadline.left()).ok())
            .find_map(|line| serde_json::from_slice::<Hello>(&line).ok());
        match hello {
            Some(hello) if hello.deskhand_bridge == protocol::VERSION => Ok((connection, hello)),
            Some(hello) => Err(Code::NotSupported.error(
                format!("{host} has deskhand {}, which this one cannot talk to.", brief(&hello.version, 20)),
                "Install the same version on both.",
            )),
            None => Err(connection.unreachable_error()),
        }
    }

    pub fn is_open(&mut self) -> bool {
        matches!(self.ssh.try_wait(), Ok(None))
    }

    fn unreachable_error(&mut self) -> Error {
        const NOT_FOUND: i32 = 127;
        let ending = Deadline::after(Duration::from_secs(1));
        let status = ending.poll(CANCEL_POLL / 10, || Ok(self.ssh.try_wait().ok().flatten())).ok().flatten();
        let _ = self.ssh.kill();
        // A shared connection's master may keep the stream open.
        let stderr_reader = self
            .stderr_reader
            .take()
            .filter(|thread| ending.until(CANCEL_POLL / 10, || Ok(thread.is_finished())).unwrap_or_default());
        let (stderr, host) = (stderr_reader.and_then(|thread| thread.join().ok()).unwrap_or_default(), &self.host);
        let hint = match status.and_then(|status| status.code()) {
            Some(NOT_FOUND) => {
                "Install deskhand there, or set DESKHAND_HOST_PROGRAM to its path on that machine.".into()
            }
            _ => format!(
                "Check that `ssh {} deskhand --version` works with no prompt.",
                destination(host).unwrap_or_default().join(" ").replace("-- ", "")
            ),
        };
        // After a jump host has failed, the last lines say only that the connection closed.
        let lines: Vec<_> = stderr.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let why = if lines.is_empty() { "no answer".into() } else { lines[lines.len().saturating_sub(3)..].join(" ") };
        Code::DesktopUnavailable
            .error(format!("deskhand on {host} cannot be reached: {}.", brief(&why, 400)), hint)
            .kind(ErrorKind::Host)
    }

    pub fn send(&mut self, request: &BridgeRequest) -> Result<()> {
        let written = self.ssh.stdin.as_mut().is_some_and(|input| json_lines::write(input, request).is_ok());
        if written { Ok(()) } else { Err(self.unreachable_error()) }
    }

    /// `cancelled` is set to `None` once the cancellation has been forwarded.
    pub fn receive(&mut self, deadline: &Deadline, cancelled: &mut Option<Cancelled>) -> Result<BridgeResponse> {
        loop {
            if cancelled.take_if(|cancelled| cancelled()).is_some() {
                self.send(&BridgeRequest::Cancel)?;
            }
            match self.lines.recv_timeout(CANCEL_POLL) {
                Ok(line) => return serde_json::from_slice(&line).map_err(Error::internal),
                Err(RecvTimeoutError::Timeout) => deadline.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.unreachable_error()),
            }
        }
    }
}

impl Drop for SshConnection {
    fn drop(&mut self) {
        let _ = (self.ssh.kill(), self.ssh.wait());
    }
}

#[test]
fn a_host_is_never_an_option_of_ssh() {
    for (host, meant) in [
        ("ada@box", "ada@box"),
        ("ada@box:2222", "-p2222 ada@box"),
        ("::1", "::1"),
        ("[::1]", "::1"),
        ("ada@[::1]:22", "-p22 ada@::1"),
        ("ada@corp.example@box:2222", "-p2222 ada@corp.example@box"),
        ("ssh://ada@box:22/", "-p22 ada@box"),
        ("ssh://a%40b@box", "ssh://a%40b@box"),
    ] {
        assert_eq!(destination(host).unwrap().join(" ").replace("-- ", ""), meant);
    }
    for bad in ["", "-oProxyCommand=x", "a@-b", "[-b]", "ssh://-b", "a b", "a;b", "$(a)", "a:", "a:0", "a:b", "a@"] {
        assert!(destination(bad).is_err(), "{bad}");
    }
}

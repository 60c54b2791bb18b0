//! One ssh process, with a bridge at its other end.

use super::wire::{self, Answer, Ask, Hello};
use deskhand_engine::brief;
use deskhand_model::{CANCEL_POLL, Cancelled, Code, Deadline, Error, Result};
use std::io::{BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// ssh gives up on a silent host well before this.
const CONNECTING: Duration = Duration::from_secs(30);

pub struct Link {
    pub host: String,
    ssh: Child,
    lines: Receiver<Vec<u8>>,
    complaints: Option<JoinHandle<String>>,
}

/// ssh takes a port only in its own kind of address.
fn destination(host: &str) -> Result<String> {
    if host.is_empty()
        || host.split('@').any(|part| part.starts_with('-'))
        || !host.chars().all(|letter| letter.is_alphanumeric() || "@.-_:[]/%".contains(letter))
    {
        return Err(Code::InvalidArgs
            .error(format!("{} is no host.", brief(host, 80)), "Give machine, user@machine or user@machine:port."));
    }
    let has_port = host.rsplit_once(':').is_some_and(|(rest, _)| !rest.contains(':') || rest.ends_with(']'));
    Ok(if has_port && !host.starts_with("ssh://") { format!("ssh://{host}") } else { host.into() })
}

impl Link {
    pub fn open(host: &str) -> Result<(Self, Hello)> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let ssh = variable("DESKHAND_SSH")
            .and_then(|line| shlex::split(&line))
            .filter(|words| !words.is_empty())
            .unwrap_or(vec!["ssh".into()]);
        let mut command = Command::new(&ssh[0]);
        // Nobody may be there to answer a prompt, and a forwarded display would be taken for the desktop.
        command.args(&ssh[1..]).args([
            "-T",
            "-x",
            "-oBatchMode=yes",
            "-oConnectTimeout=10",
            "-oServerAliveInterval=15",
            "--",
        ]);
        command
            .arg(destination(host)?)
            .arg(variable("DESKHAND_HOST_PROGRAM").unwrap_or("deskhand".into()))
            .args(["bridge", "serve", "--stdio"]);
        // Ctrl-C is for us to pass on, so that the answer still comes.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut ssh =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| {
                Code::NotSupported
                    .error(
                        format!("--host needs ssh, which could not be started: {error}."),
                        "Install OpenSSH's client.",
                    )
                    .kind("no_ssh")
            })?;
        let ((sender, lines), output, errors) = (channel(), ssh.stdout.take(), ssh.stderr.take());
        std::thread::spawn(move || {
            output.map(|output| wire::lines(BufReader::new(output)).try_for_each(|line| sender.send(line)))
        });
        let complaints = std::thread::spawn(move || {
            let mut said = Vec::new();
            let _ = errors.map(|errors| errors.take(1 << 20).read_to_end(&mut said));
            String::from_utf8_lossy(&said).into()
        });
        let (mut link, deadline) =
            (Self { host: host.into(), ssh, lines, complaints: Some(complaints) }, Deadline::after(CONNECTING));
        // A login script may print something first.
        let greeting = std::iter::from_fn(|| link.lines.recv_timeout(deadline.left()).ok())
            .find_map(|line| serde_json::from_slice::<Hello>(&line).ok());
        match greeting {
            Some(hello) if hello.deskhand_bridge == wire::VERSION => Ok((link, hello)),
            Some(hello) => Err(Code::NotSupported.error(
                format!("{host} has deskhand {}, which this one cannot talk to.", brief(&hello.version, 20)),
                "Install the same version on both.",
            )),
            None => Err(link.lost()),
        }
    }

    pub fn is_open(&mut self) -> bool {
        matches!(self.ssh.try_wait(), Ok(None))
    }

    fn lost(&mut self) -> Error {
        const NOT_FOUND: i32 = 127;
        let ending = Deadline::after(Duration::from_secs(1));
        let status = ending.poll(CANCEL_POLL / 10, || Ok(self.ssh.try_wait().ok().flatten())).ok().flatten();
        let _ = self.ssh.kill();
        // A shared connection's master may keep the stream open.
        let complaints = self
            .complaints
            .take()
            .filter(|thread| ending.until(CANCEL_POLL / 10, || Ok(thread.is_finished())).unwrap_or_default());
        let (said, host) = (complaints.and_then(|thread| thread.join().ok()).unwrap_or_default(), &self.host);
        let hint = match status.and_then(|status| status.code()) {
            Some(NOT_FOUND) => {
                "Install deskhand there, or set DESKHAND_HOST_PROGRAM to its path on that machine.".into()
            }
            _ => format!(
                "Check that `ssh {} deskhand --version` works with no prompt.",
                destination(host).unwrap_or_default()
            ),
        };
        let why = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no answer");
        Code::DesktopUnavailable
            .error(format!("deskhand on {host} cannot be reached: {}.", brief(why.trim(), 300)), hint)
            .kind("host")
    }

    pub fn send(&mut self, ask: &Ask) -> Result<()> {
        let written = self.ssh.stdin.as_mut().is_some_and(|input| wire::write(input, ask).is_ok());
        if written { Ok(()) } else { Err(self.lost()) }
    }

    /// `cancelled` is taken once the cancel has been passed on.
    pub fn receive(&mut self, deadline: &Deadline, cancelled: &mut Option<Cancelled>) -> Result<Answer> {
        loop {
            if cancelled.take_if(|cancelled| cancelled()).is_some() {
                self.send(&Ask::Cancel)?;
            }
            match self.lines.recv_timeout(CANCEL_POLL) {
                Ok(line) => return serde_json::from_slice(&line).map_err(Error::internal),
                Err(RecvTimeoutError::Timeout) => deadline.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.lost()),
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = (self.ssh.kill(), self.ssh.wait());
    }
}

#[test]
fn a_host_is_never_an_option_of_ssh() {
    for (host, meant) in
        [("ada@box", "ada@box"), ("ada@box:2222", "ssh://ada@box:2222"), ("::1", "::1"), ("[::1]:22", "ssh://[::1]:22")]
    {
        assert_eq!(destination(host).unwrap(), meant);
    }
    for bad in ["", "-oProxyCommand=x", "a@-b", "a b", "a;b", "$(a)"] {
        assert!(destination(bad).is_err(), "{bad}");
    }
}

//! The programs that show a sandbox to a person: x11vnc on its display, and noVNC in their browser.

use super::Sandbox;
use super::programs::missing;
use super::server::XServer;
use crate::apps::spawn::find_program;
use deskhand_model::{Caller, Deadline, Error, Result};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const OPTIONS: [&str; 5] = [
    // By default it listens on every interface. This serves one client, on its standard input.
    "-inetd -rfbport 0 -no6 -noipv6 -nopw -nolookup -quiet",
    // It would read ~/.x11vncrc, and take commands from any app through X properties.
    "-norc -safer -nocmds",
    // Version 0.9.16 lets every user read its shared memory (CVE-2020-29074), and leaves it behind when it is killed.
    "-noshm",
    // It would read each selection as it changes, which a guarded paste takes for the app's request.
    "-nosel",
    // Draw what is there, without guessing at moves and scrolls, and as promptly after a quiet minute.
    "-nowireframe -noscrollcopyrect -noxrecord -nobell -sb 0 -wait 30",
];
/// The name of the desktop tells the page which of the two it has.
const WATCH_OPTIONS: &str = "-desktop watch -viewonly -nocursor -repeat";
/// The person's Caps Lock would stay on for the agent.
const CONTROL_OPTIONS: &str = "-desktop control -xkb -skip_lockkeys -noxwarppointer -always_inject";

const EXIT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct VncPrograms {
    server: PathBuf,
    /// The folder that holds noVNC's `core` and `vendor`.
    pub client: PathBuf,
}

/// An x11vnc with one client. It ends when this is dropped.
pub struct VncServer {
    pub stream: UnixStream,
    child: Child,
    /// The sandbox, if the client may send input to it.
    controlled: Option<Sandbox>,
}

impl VncPrograms {
    pub fn find(caller: &Caller) -> Result<Self> {
        let named = caller.variable("XDG_DATA_DIRS").into_iter().flat_map(|list| list.split(':'));
        let folders = named.chain(["/usr/local/share", "/usr/share", "/usr/share/webapps"]).map(Path::new);
        let mut clients = folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join("novnc"));
        match (find_program("x11vnc", caller), clients.find(|folder| folder.join("core/rfb.js").is_file())) {
            (Some(server), Some(client)) => Ok(Self { server, client }),
            (server, client) => {
                let packages = [server.is_none().then_some("x11vnc"), client.is_none().then_some("novnc")];
                Err(missing("The view", &packages.into_iter().flatten().map(String::from).collect::<Vec<_>>()))
            }
        }
    }

    /// Unless it `takes_input`, the server ignores the client's keys and pointer.
    pub fn serve(&self, sandbox: Sandbox, takes_input: bool) -> Result<VncServer> {
        let (stream, theirs) = UnixStream::pair().map_err(Error::internal)?;
        let options = OPTIONS.into_iter().chain([if takes_input { CONTROL_OPTIONS } else { WATCH_OPTIONS }]);
        let mut command = Command::new(&self.server);
        command.args(options.flat_map(str::split_whitespace)).env_clear().envs([sandbox.mark()]);
        command.env("DISPLAY", &sandbox.display).env("XAUTHORITY", sandbox.authority());
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        let child = command.spawn().map_err(Error::internal)?;
        Ok(VncServer { stream, child, controlled: takes_input.then_some(sandbox) })
    }
}

impl Drop for VncServer {
    fn drop(&mut self) {
        // It sends the input that it has been given, takes the keys that it has added off the keymap, and exits.
        let _ = self.stream.shutdown(Shutdown::Write);
        let _ = self.stream.set_read_timeout(Some(EXIT_TIMEOUT));
        let _ = std::io::copy(&mut &self.stream, &mut std::io::sink());
        let has_ended = || Ok(!matches!(self.child.try_wait(), Ok(None)));
        let _ = Deadline::after(EXIT_TIMEOUT).until(Duration::from_millis(5), has_ended);
        let _ = (self.child.kill(), self.child.wait());
        if let Some(sandbox) = &self.controlled {
            sandbox.with_server(EXIT_TIMEOUT, XServer::release_input);
        }
    }
}

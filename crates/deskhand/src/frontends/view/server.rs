//! Starts the page's server, and asks it for its address.
//!
//! Each sandbox that is viewed has one server process. Its token is only in that process's memory, since an agent can
//! have an app open any file. The command line asks for it through a socket in the sandbox's folder.

use super::control::Control;
use super::guard::Guard;
use super::http;
use crate::os::{self, environment};
use crate::services::sandbox;
use crate::transport::desktop::Desktop;
use deskhand_engine::Activity;
use deskhand_linux::sandbox::{Sandbox, VncPrograms};
use deskhand_model::{Code, Error, Result};
use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const SOCKET: &str = "view.sock";
const LOG: &str = "view.log";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// The address of a sandbox's page. Its server is started if need be.
pub fn url(name: &str) -> Result<String> {
    let (sandbox, _lock) = sandbox::locked(name)?;
    VncPrograms::find(&environment::caller())?;
    let socket = sandbox.folder.join(SOCKET);
    let asked = ask(&socket).or_else(|error| match error.kind() {
        io::ErrorKind::WouldBlock => Err(error),
        _ => start_server(name, &sandbox).and_then(|()| ask(&socket)),
    });
    asked.map_err(|error| {
        let log = std::fs::read_to_string(sandbox.folder.join(LOG)).unwrap_or_default();
        Code::DesktopUnavailable.error(
            format!("The view's server does not answer: {error}. {}", log.lines().next().unwrap_or_default()),
            "Try again, or stop the sandbox and start it again.",
        )
    })
}

fn ask(socket: &Path) -> io::Result<String> {
    let (mut stream, mut url) = (UnixStream::connect(socket)?, String::new());
    stream.set_read_timeout(Some(ANSWER_TIMEOUT))?;
    stream.read_to_string(&mut url)?;
    if url.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(url) }
}

/// The server gets its socket as standard input, so that it can be asked at once.
fn start_server(name: &str, sandbox: &Sandbox) -> io::Result<()> {
    let socket = sandbox.folder.join(SOCKET);
    let _ = std::fs::remove_file(&socket);
    let mut command = Command::new(os::executable().map_err(io::Error::other)?);
    os::detached(&mut command).args(["sandbox", "view", "--serve", "--", name]).current_dir("/");
    command.env_remove("DESKHAND_HOST").envs([sandbox.lasting_mark()]);
    command.env(environment::RUNTIME_DIR_VARIABLE, os::runtime_dir().map_err(io::Error::other)?);
    command.stdin(OwnedFd::from(UnixListener::bind(socket)?)).stderr(std::fs::File::create(sandbox.folder.join(LOG))?);
    command.spawn().map(drop)
}

/// Is the server, until `sandbox stop` ends it.
pub fn serve(name: &str) -> Result<Infallible> {
    let (folder, desktop) = (sandbox::running(name)?.folder, Desktop::choose(Some(name), None)?);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(Error::internal)?;
    let guard = Guard::new()?;
    let url = guard.url(listener.local_addr().map_err(Error::internal)?);
    let askers = UnixListener::from(io::stdin().as_fd().try_clone_to_owned().map_err(Error::internal)?);
    // Fails unless it is a socket, as when a person has given the flag.
    askers.local_addr().map_err(Error::internal)?;
    std::thread::spawn(move || askers.incoming().flatten().for_each(|mut asker| drop(asker.write_all(url.as_bytes()))));
    let view = http::View {
        name: name.into(),
        guard,
        programs: VncPrograms::find(&environment::caller())?,
        control: Control::new(desktop.pause()?),
        activity: Activity::in_folder(&folder),
        folder,
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
    runtime.block_on(http::serve(view, listener))
}

//! Passes bytes between the page's WebSocket and a VNC server of its own, without reading them.
//!
//! A server takes input or ignores it for its whole life. When control changes hands the connection is closed, and the
//! page makes a new one.

use super::control::Control;
use deskhand_linux::sandbox::VncServer;
use deskhand_model::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::Duration;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

/// How often an idle connection looks at who has control.
const CONTROL_POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
const WRITE_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// `received` is what has been read from `stream` already. `start` is told whether the server is to take input.
pub fn run(
    stream: TcpStream,
    received: Vec<u8>,
    control: &Control,
    start: impl FnOnce(bool) -> Result<VncServer>,
) -> Result<()> {
    let config = WebSocketConfig::default().max_message_size(Some(MAX_MESSAGE_BYTES));
    let mut page = WebSocket::from_partially_read(stream, received, Role::Server, Some(config));
    let input = control.try_input();
    let server = start(input.is_some())?;
    let is_current = || if input.is_some() { control.is_persons() } else { control.try_input().is_none() };
    let _ = pass(&mut page, &server.stream, is_current);
    let _ = page.close(None);
    Ok(())
}

/// Until either side closes or fails, or control changes hands. The page's stream does not block.
fn pass(
    page: &mut WebSocket<TcpStream>,
    mut server: &UnixStream,
    is_current: impl Fn() -> bool,
) -> tungstenite::Result<()> {
    server.set_write_timeout(Some(WRITE_TIMEOUT))?;
    let mut chunk = vec![0; 1 << 16];
    while is_current() {
        match unless_blocked(page.read())? {
            // Control may have changed hands since it was last looked at.
            Some(Message::Binary(bytes)) if is_current() => server.write_all(&bytes)?,
            Some(_) => {}
            None => {
                // The server is not read while the page is behind, so a slow page gets fewer frames and no backlog.
                let (from_page, from_server) = match unless_blocked(page.flush())? {
                    Some(()) => (PollFlags::IN, PollFlags::IN),
                    None => (PollFlags::IN | PollFlags::OUT, PollFlags::empty()),
                };
                let mut polled = [PollFd::new(page.get_ref(), from_page), PollFd::new(&server, from_server)];
                if poll(&mut polled, Some(&CONTROL_POLL)).is_ok() && !polled[1].revents().is_empty() {
                    let length @ 1.. = server.read(&mut chunk)? else { break };
                    unless_blocked(page.write(Message::binary(chunk[..length].to_vec())))?;
                }
            }
        }
    }
    Ok(())
}

/// What could not be written yet stays in the WebSocket's buffer.
fn unless_blocked<T>(result: tungstenite::Result<T>) -> tungstenite::Result<Option<T>> {
    match result {
        Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}

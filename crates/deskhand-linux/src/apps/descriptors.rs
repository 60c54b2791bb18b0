//! What /proc tells about the files and ports that a process has open.

use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

/// `None` if they cannot be read. A socket is named `socket:[INODE]`.
pub fn open_files(pid: u32) -> Option<Vec<PathBuf>> {
    Some(
        fs::read_dir(format!("/proc/{pid}/fd"))
            .ok()?
            .flatten()
            .filter_map(|fd| fs::read_link(fd.path()).ok())
            .collect(),
    )
}

/// Whether a process listens on an IPv4 port of our network. `None` if that cannot be told.
pub fn listens_on(pid: u32, port: u16) -> Option<bool> {
    const LISTENING: &str = "0A";
    let (table, files, port) = (fs::read_to_string("/proc/net/tcp").ok()?, open_files(pid)?, format!(":{port:04X}"));
    Some(table.lines().any(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, address, _, LISTENING, _, _, _, _, _, inode, ..] if address.ends_with(&port) => {
            files.contains(&format!("socket:[{inode}]").into())
        }
        _ => false,
    }))
}

/// The user whose socket on this machine is connected from `from` to `to`, which are IPv4 addresses.
pub fn connection_owner(from: SocketAddr, to: SocketAddr) -> Option<u32> {
    // A socket that has been closed is listed as root's, in another state.
    const ESTABLISHED: &str = "01";
    let spelled = |address: SocketAddr| match address.ip() {
        IpAddr::V4(ip) => Some(format!("{:08X}:{:04X}", u32::from_ne_bytes(ip.octets()), address.port())),
        IpAddr::V6(_) => None,
    };
    let (from, to) = (spelled(from)?, spelled(to)?);
    // An IPv6 socket reaches an IPv4 address through a mapped one.
    let mapped = format!("{:024X}", u32::from_ne_bytes([0, 0, 0xff, 0xff]));
    let owner = |(table, prefix): (&str, &str)| {
        let is = |listed: &str, wanted: &str| listed.strip_prefix(prefix) == Some(wanted);
        fs::read_to_string(table).ok()?.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, own, other, ESTABLISHED, _, _, _, user, ..] if is(own, &from) && is(other, &to) => user.parse().ok(),
            _ => None,
        })
    };
    // A table that changes while it is read may skip a line.
    [("/proc/net/tcp", ""), ("/proc/net/tcp6", &mapped)].repeat(3).into_iter().find_map(owner)
}

#[test]
fn a_connection_has_an_owner_until_it_is_closed() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (from, to) = (client.local_addr().unwrap(), client.peer_addr().unwrap());
    assert_eq!(connection_owner(from, to), Some(rustix::process::geteuid().as_raw()));
    client.shutdown(std::net::Shutdown::Both).unwrap();
    assert_eq!(connection_owner(from, to), None);
}

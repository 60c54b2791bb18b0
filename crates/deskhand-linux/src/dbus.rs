//! A blocking D-Bus client for calls in bulk.
//!
//! zbus makes and parses the messages. The socket is ours, because a tree read is thousands of tiny calls: one
//! write and one read per few hundred of them, with a deadline and no executor, costs a fraction of a task each.

use deskhand_model::{CANCEL_POLL, Deadline};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use zbus::address::transport::{Transport, UnixSocket};
use zbus::message::{PrimaryHeader, Type as MessageType};
use zbus::{Address, DynamicType, Message, Type, as_variant};

/// Calls in flight at once: enough to keep an app busy, few enough that it still repaints in between.
const IN_FLIGHT: usize = 256;
/// Characters of a text property that are kept. It is cut as it arrives, since a batch may bring hundreds.
const LONGEST_TEXT: usize = 1 << 16;
/// Once a batch has brought this many bytes, a text keeps only what a row can show.
const PLENTY: usize = 8 << 20;
const SHORT_TEXT: usize = 1 << 10;
const HEADER_START: usize = 16;
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const BUS: Target = Target { name: "org.freedesktop.DBus", path: "/org/freedesktop/DBus" };

static CALLS: AtomicU64 = AtomicU64::new(0);

/// How many calls this process has made, on any bus.
pub fn calls() -> u64 {
    CALLS.load(Ordering::Relaxed)
}

#[derive(Debug)]
pub enum Fault {
    /// The peer is not there, or is no longer.
    Gone,
    /// The deadline passed or the call was cancelled, after this long without a byte from the peer.
    Late { silence: Duration },
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub name: &'a str,
    pub path: &'a str,
}

pub struct Connection {
    stream: UnixStream,
    inbox: Vec<u8>,
    heard: Instant,
    /// The answers of portals, which come as signals.
    responses: Vec<Message>,
}

/// Calls that are sent together.
#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    /// The serial of each call, and where it ends in `bytes`.
    calls: Vec<(u32, usize)>,
    /// The names that the calls go to.
    destinations: Vec<String>,
}

/// Stands for the answer to one call of a batch.
pub struct Pending<T> {
    index: Option<usize>,
    decode: fn(&Message) -> Option<T>,
    known: Option<T>,
}

pub struct Replies(Vec<Option<Reply>>);

#[derive(Clone)]
enum Reply {
    Whole(Message),
    /// The start of a very long text property, and how many characters followed.
    Cut(String, usize),
}

impl Batch {
    pub fn call<T>(
        &mut self,
        to: Target,
        interface: &str,
        member: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Pending<T>
    where
        T: DeserializeOwned + Type,
    {
        Pending {
            index: self.push(to, interface, member, body),
            decode: |reply| reply.body().deserialize().ok(),
            known: None,
        }
    }

    /// A call of which only the success matters.
    pub fn tell(
        &mut self,
        to: Target,
        interface: &str,
        member: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Pending<()> {
        Pending { index: self.push(to, interface, member, body), decode: |_| Some(()), known: None }
    }

    /// One property at a time: `GetAll` crashes Qt.
    pub fn get<T: DeserializeOwned + Type>(&mut self, to: Target, interface: &str, property: &str) -> Pending<T> {
        Pending {
            index: self.push(to, PROPERTIES, "Get", &(interface, property)),
            decode: |reply| reply.body().deserialize::<as_variant::Deserialize<T>>().ok().map(|value| value.0),
            known: None,
        }
    }

    pub fn set<T: Serialize + Type>(&mut self, to: Target, interface: &str, property: &str, value: T) -> Pending<()> {
        self.tell(to, PROPERTIES, "Set", &(interface, property, as_variant::Serialize(&value)))
    }

    /// A call that cannot be encoded, as to a malformed name that an app gave us, is simply never answered.
    fn push(
        &mut self,
        to: Target,
        interface: &str,
        member: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Option<usize> {
        let message =
            Message::method_call(to.path, member).interface(interface).destination(to.name).build(body).ok()?;
        self.bytes.extend_from_slice(message.data().bytes());
        self.calls.push((message.primary_header().serial_num().get(), self.bytes.len()));
        if !self.destinations.iter().any(|name| name == to.name) {
            self.destinations.push(to.name.into());
        }
        Some(self.calls.len() - 1)
    }

    pub fn is_only_for(&self, name: &str) -> bool {
        self.destinations.iter().all(|own| own == name)
    }

    fn index_of(&self, serial: u32) -> Option<usize> {
        let first = self.calls.first()?.0;
        self.calls.binary_search_by_key(&serial.wrapping_sub(first), |(own, _)| own.wrapping_sub(first)).ok()
    }
}

impl<T> Pending<T> {
    /// An answer that needs no call.
    pub fn known(value: T) -> Self {
        Self { index: None, decode: |_| None, known: Some(value) }
    }

    pub fn read_by<U>(self, decode: fn(&Message) -> Option<U>) -> Pending<U> {
        Pending { index: self.index, decode, known: None }
    }
}

impl Reply {
    fn of(message: Message, longest: usize) -> Self {
        let cut = || {
            let body = message.body();
            let text = body.deserialize::<as_variant::Deserialize<String>>().ok()?.0;
            let (start, rest) = text.split_at(text.char_indices().nth(longest)?.0);
            Some(Self::Cut(start.into(), rest.chars().count()))
        };
        (message.data().len() > longest).then(cut).flatten().unwrap_or(Self::Whole(message))
    }
}

impl Replies {
    /// `None` if the call was not made, failed, or gave something else than it should.
    pub fn get<T: Any>(&self, pending: impl Into<Option<Pending<T>>>) -> Option<T> {
        let pending = pending.into()?;
        let Some(index) = pending.index else { return pending.known };
        match self.0[index].as_ref()? {
            Reply::Whole(reply) if reply.message_type() == MessageType::MethodReturn => (pending.decode)(reply),
            Reply::Whole(_) => None,
            Reply::Cut(text, _) => (Box::new(text.clone()) as Box<dyn Any>).downcast().ok().map(|text| *text),
        }
    }

    /// How many characters `get` leaves out of a text property.
    pub fn cut_from(&self, pending: &Pending<String>) -> usize {
        match pending.index.and_then(|index| self.0[index].as_ref()) {
            Some(Reply::Cut(_, missing)) => *missing,
            _ => 0,
        }
    }

    /// Whether the bus answered in place of a peer that has left.
    fn peer_left(&self) -> bool {
        self.0.iter().flatten().any(|reply| {
            let Reply::Whole(reply) = reply else { return false };
            let header = reply.header();
            reply.message_type() == MessageType::Error
                && header.sender().is_some_and(|sender| sender.as_str() == BUS.name)
                && header.error_name().is_some_and(|name| name.ends_with(".NoReply"))
        })
    }
}

impl Connection {
    pub fn to_bus(address: &str, deadline: &Deadline) -> Result<Self, Fault> {
        let mut connection = Self::to_peer(address, deadline)?;
        connection.ask::<String>(deadline, |batch| batch.call(BUS, BUS.name, "Hello", &()))?.ok_or(Fault::Gone)?;
        Ok(connection)
    }

    pub fn to_peer(address: &str, deadline: &Deadline) -> Result<Self, Fault> {
        let stream = address.split(';').find_map(open).ok_or(Fault::Gone)?;
        let mut connection = Self { stream, inbox: Vec::new(), heard: Instant::now(), responses: Vec::new() };
        let user: String =
            rustix::process::geteuid().as_raw().to_string().bytes().map(|b| format!("{b:02x}")).collect();
        connection.say(&format!("\0AUTH EXTERNAL {user}\r\n"))?;
        while !connection.inbox.ends_with(b"\r\n") {
            connection.exchange(&[], deadline)?;
        }
        if !std::mem::take(&mut connection.inbox).starts_with(b"OK") {
            return Err(Fault::Gone);
        }
        connection.say("BEGIN\r\n")?;
        Ok(connection)
    }

    /// After a fault the connection may hold half a message, so it must be dropped.
    pub fn run(&mut self, batch: &Batch, deadline: &Deadline) -> Result<Replies, Fault> {
        let mut replies = Replies(vec![None; batch.calls.len()]);
        let (mut written, mut answered, mut received) = (0, 0, 0);
        CALLS.fetch_add(batch.calls.len() as u64, Ordering::Relaxed);
        self.heard = Instant::now();
        while answered < batch.calls.len() {
            let allowed = batch.calls[(answered + IN_FLIGHT).min(batch.calls.len()) - 1].1;
            written += self.exchange(&batch.bytes[written..allowed], deadline)?;
            let mut used = 0;
            while let Some(message) = next_message(&self.inbox, &mut used)? {
                let index = message.header().reply_serial().and_then(|serial| batch.index_of(serial.get()));
                if is_response(&message) {
                    self.responses.push(message);
                    continue;
                }
                let longest = if received + used > PLENTY { SHORT_TEXT } else { LONGEST_TEXT };
                if index.is_some_and(|index| replies.0[index].replace(Reply::of(message, longest)).is_none()) {
                    answered += 1;
                }
            }
            self.inbox.drain(..used);
            received += used;
        }
        self.inbox.shrink_to(1 << 16);
        if replies.peer_left() { Err(Fault::Gone) } else { Ok(replies) }
    }

    pub fn ask<T: Any>(
        &mut self,
        deadline: &Deadline,
        call: impl FnOnce(&mut Batch) -> Pending<T>,
    ) -> Result<Option<T>, Fault> {
        let mut batch = Batch::default();
        let pending = call(&mut batch);
        Ok(self.run(&batch, deadline)?.get(pending))
    }

    /// Waits for a portal's answer to the request at this path.
    pub fn await_response(&mut self, path: &str, deadline: &Deadline) -> Result<Message, Fault> {
        loop {
            if let Some(index) =
                self.responses.iter().position(|own| own.header().path().is_some_and(|own| own.as_str() == path))
            {
                return Ok(self.responses.remove(index));
            }
            self.exchange(&[], deadline)?;
            let mut used = 0;
            while let Some(message) = next_message(&self.inbox, &mut used)? {
                self.responses.extend(Some(message).filter(is_response));
            }
            self.inbox.drain(..used);
        }
    }

    fn say(&mut self, line: &str) -> Result<(), Fault> {
        self.stream.write_all(line.as_bytes()).map_err(|_| Fault::Gone)
    }

    /// Writes what fits of `outgoing`, waits a little, and reads what has come. Gives the bytes written.
    fn exchange(&mut self, outgoing: &[u8], deadline: &Deadline) -> Result<usize, Fault> {
        let moved = |result: std::io::Result<usize>| match result {
            Ok(count @ 1..) => Ok(count),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(0),
            _ => Err(Fault::Gone),
        };
        if deadline.passed() {
            return Err(Fault::Late { silence: self.heard.elapsed() });
        }
        let written = if outgoing.is_empty() { 0 } else { moved(self.stream.write(outgoing))? };
        let wanted = if written < outgoing.len() { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN };
        let patience = Timespec::try_from(deadline.left().min(CANCEL_POLL)).ok();
        if poll(&mut [PollFd::new(&self.stream, wanted)], patience.as_ref()) == Ok(0)
            && deadline.check_cancel().is_err()
        {
            return Err(Fault::Late { silence: Duration::ZERO });
        }
        let mut buffer = [0; 1 << 14];
        let count = moved(self.stream.read(&mut buffer))?;
        if count > 0 {
            self.heard = Instant::now();
            self.inbox.extend_from_slice(&buffer[..count]);
        }
        Ok(written)
    }
}

fn is_response(message: &Message) -> bool {
    message.message_type() == MessageType::Signal
        && message.header().member().is_some_and(|member| member.as_str() == "Response")
}

fn next_message(inbox: &[u8], used: &mut usize) -> Result<Option<Message>, Fault> {
    let rest = &inbox[*used..];
    if rest.len() < HEADER_START {
        return Ok(None);
    }
    let (_, length) = PrimaryHeader::parse_with_len(rest).map_err(|_| Fault::Gone)?;
    let Some(bytes) = rest.get(..length) else { return Ok(None) };
    *used += length;
    Message::from_parts(bytes.to_vec(), &mut Vec::new()).map(Some).map_err(|_| Fault::Gone)
}

/// Connects without blocking: the backlog of a stopped app fills up.
fn open(address: &str) -> Option<UnixStream> {
    let address: Address = address.parse().ok()?;
    let Transport::Unix(unix) = address.transport() else { return None };
    let address = match unix.path() {
        UnixSocket::File(path) => SocketAddrUnix::new(path.as_path()).ok()?,
        UnixSocket::Abstract(name) => SocketAddrUnix::new_abstract_name(name.as_bytes()).ok()?,
        _ => return None,
    };
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None).ok()?;
    rustix::net::connect(&socket, &address).ok()?;
    Some(socket.into())
}

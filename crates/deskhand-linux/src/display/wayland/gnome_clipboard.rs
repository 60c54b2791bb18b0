//! The clipboard on GNOME, through sessions of mutter's remote desktop. They are never started, so they have no input
//! devices and the shell shows no sharing indicator. A session ends with its connection.

use super::client::COMPOSITOR_TIMEOUT;
use super::consent;
use super::mutter::{MUTTER, MUTTER_SESSION, mutter_session};
use super::portal::Options;
use super::transfer::{Copied, Offers, write_on_thread};
use crate::dbus::session::session_bus;
use crate::dbus::{BUS, Batch, BusError, Connection, Pending};
use deskhand_model::*;
use serde::Serialize;
use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use zbus::{DynamicType, Message, OwnedObjectPath, OwnedVariant};

const OWNER_CHANGED: &str = "SelectionOwnerChanged";

pub struct Session {
    bus: Connection,
    path: OwnedObjectPath,
}

fn refused() -> Error {
    Code::DesktopUnavailable
        .error("GNOME refuses access to the clipboard.", "Unlock the screen, and run `deskhand status`.")
}

fn changed() -> Error {
    Code::ActionFailed.error("The clipboard changed while it was read.", "Try again.")
}

fn ask<T: 'static>(
    bus: &mut Connection,
    deadline: &Deadline,
    call: impl FnOnce(&mut Batch) -> Pending<T>,
) -> Result<T> {
    match bus.ask(deadline, call) {
        Err(BusError::TimedOut { .. }) => Err(Deadline::timeout()),
        answer => answer.ok().flatten().ok_or_else(refused),
    }
}

/// What a `SelectionOwnerChanged` announces.
#[derive(Default)]
struct Owner {
    formats: Vec<String>,
    is_us: bool,
}

impl Owner {
    fn from(signal: Message) -> Self {
        let mut options: HashMap<String, OwnedVariant> = signal.body().deserialize().unwrap_or_default();
        // mutter wraps the list in a tuple.
        let formats = options.remove("mime-types").and_then(|formats| <(Vec<String>,)>::try_from(formats).ok());
        let is_us = options.remove("session-is-owner").and_then(|is_us| bool::try_from(is_us).ok());
        Self { formats: formats.unwrap_or_default().0, is_us: is_us == Some(true) }
    }
}

impl Session {
    /// Also returns the formats on offer.
    pub fn open(deadline: &Deadline) -> Result<(Self, Vec<String>)> {
        consent::given()?;
        let mut bus = session_bus(deadline)?;
        let path: OwnedObjectPath =
            ask(&mut bus, deadline, |batch| batch.call(MUTTER, MUTTER.name, "CreateSession", &()))?;
        let rule = format!("type='signal',sender='{}',path='{}'", MUTTER.name, path.as_str());
        ask(&mut bus, deadline, |batch| batch.call_void(BUS, BUS.name, "AddMatch", &rule))?;
        let mut session = Self { bus, path };
        session.call("EnableClipboard", &(Options::new(),), deadline)?;
        // If anything is on offer, that is announced before the reply.
        let formats = session.new_owner().unwrap_or_default().formats;
        Ok((session, formats))
    }

    fn call(&mut self, member: &str, body: &(impl Serialize + DynamicType), deadline: &Deadline) -> Result<()> {
        let to = mutter_session(&self.path);
        ask(&mut self.bus, deadline, |batch| batch.call_void(to, MUTTER_SESSION, member, body))
    }

    fn pipe(&mut self, member: &str, body: &(impl Serialize + DynamicType), deadline: &Deadline) -> Result<OwnedFd> {
        let to = mutter_session(&self.path);
        ask(&mut self.bus, deadline, |batch| batch.call::<zbus::OwnedFd>(to, MUTTER_SESSION, member, body))
            .map(OwnedFd::from)
    }

    /// The last owner that has been announced since this was last asked.
    fn new_owner(&mut self) -> Option<Owner> {
        let now = &Deadline::after(Duration::ZERO);
        let next =
            || self.bus.await_message(now, |header| header.member().is_some_and(|own| own == OWNER_CHANGED)).ok();
        std::iter::from_fn(next).last().map(Owner::from)
    }

    /// Returns the pipe that the content comes through.
    pub fn receive(&mut self, format: &str, deadline: &Deadline) -> Result<OwnedFd> {
        const POLL: Duration = Duration::from_millis(5);
        // mutter refuses a read until it has cleaned up after the last, which it does only after closing that pipe.
        let pipe = deadline.at_most(COMPOSITOR_TIMEOUT).poll(POLL, || {
            let pipe = self.pipe("SelectionRead", &format, deadline);
            match (pipe, self.new_owner()) {
                // It reads from whoever owns the clipboard by now, who may have marked it as secret.
                (_, Some(_)) => Err(changed()),
                (Err(error), _) if error.code == Code::Timeout => Err(error),
                (pipe, _) => Ok(pipe.ok()),
            }
        });
        pipe?.ok_or_else(refused)
    }

    fn offer(&mut self, formats: Vec<&str>, deadline: &Deadline) -> Result<()> {
        self.call("SetSelection", &(Options::from([("mime-types", formats.into())]),), deadline)
    }

    /// Answers the next signal. False once the clipboard is no longer ours.
    fn serve_next(&mut self, offers: &Offers) -> bool {
        let signal = match self.bus.await_message(&Deadline::after(Duration::from_secs(60)), |_| true) {
            Ok(signal) => signal,
            Err(error) => return matches!(error, BusError::TimedOut { .. }),
        };
        match signal.header().member().map(|member| member.as_str()) {
            Some("SelectionTransfer") => {
                // mutter takes the end of the pipe for the end of the content, and ignores `SelectionWriteDone`.
                if let Ok((format, serial)) = signal.body().deserialize::<(String, u32)>()
                    && let Ok(pipe) = self.pipe("SelectionWrite", &serial, &Deadline::after(COMPOSITOR_TIMEOUT))
                {
                    write_on_thread(offers, &format, pipe);
                }
                true
            }
            Some(OWNER_CHANGED | "Closed") => false,
            _ => true,
        }
    }
}

/// Serves the offers on a thread, until something else is copied or the screen is locked.
pub fn serve(offers: Offers, deadline: &Deadline) -> Result<Copied> {
    let (mut session, _) = Session::open(deadline)?;
    if offers.is_empty() {
        // A session can withdraw only its own offer, and mutter would bring back a text or a picture that it had saved.
        session.offer(vec!["application/x-deskhand-nothing"], deadline)?;
        return session.call("SetSelection", &(Options::new(),), deadline).map(|()| Copied::default());
    }
    session.offer(offers.iter().map(|(format, _)| format.as_str()).collect(), deadline)?;
    let copied = Arc::new(AtomicBool::new(session.new_owner().is_some_and(|owner| owner.is_us)));
    let held = copied.clone();
    std::thread::spawn(move || {
        while held.load(Relaxed) && session.serve_next(&offers) {}
        held.store(false, Relaxed);
    });
    Ok(copied)
}

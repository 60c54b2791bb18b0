//! Keeps the person's clipboard while deskhand has displaced it, and remembers whose content deskhand is serving.
//!
//! A busy app reads the clipboard long after the paste keys, when the call may have ended. So the clipboard goes back
//! only when no app can ask for ours any more. Where the platform reports who reads it, that holds for the one app, and
//! all others get the person's content back as the call ends.

use crate::session::clipboard::{Author, Contents, Origin};
use deskhand_model::{Backend, Clip, Clock, Code, Deadline, ErrorKind, Lease, Read, Reservation, Result, Window};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// A page may read the clipboard in its paste handler, work for a while, and read it again.
const AFTER_READ: Duration = Duration::from_secs(10);
/// The shortest wait for a paste that is not known to have been read.
const UNREAD: Duration = Duration::from_secs(30);
/// For a secret whose password manager is not known, and so cannot be watched.
const SECRET_LIFETIME: Duration = Duration::from_secs(30);
const PROBE_TIMEOUT: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(100);

/// Paste keys that an app may not have handled yet.
pub struct QueuedPaste {
    pub window: Window,
    pub sent: Instant,
    pub reservation: Option<Box<dyn Reservation>>,
    /// Whether the app has been seen at rest since the call ended.
    pub has_rested: AtomicBool,
}

/// What became of the person's clipboard.
#[derive(Clone, Copy, PartialEq)]
pub enum Restoration {
    Done,
    /// The app may still ask for ours.
    Deferred,
    /// Somebody has copied since.
    Superseded,
}

/// Who can read what is lent.
#[derive(Clone, Copy)]
pub enum Audience {
    All,
    /// Only the app that it is for, where [`deskhand_model::Lending`] says that the platform can do that.
    App,
}

pub struct ClipboardKeeper(Arc<Shared>);

struct Shared {
    backend: Arc<dyn Backend>,
    clock: Arc<dyn Clock>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What we last put on the clipboard.
    served: Option<(Box<dyn Lease>, Origin)>,
    /// What is to go back.
    displaced: Option<Contents>,
    queued: Vec<Arc<QueuedPaste>>,
    /// A call is in the middle of a paste.
    is_lent: bool,
    /// Whether the thread that polls `update` is running.
    watched: bool,
}

impl QueuedPaste {
    pub fn last_read(&self) -> Option<Instant> {
        self.reservation.as_ref()?.last_read().filter(|read| *read >= self.sent)
    }
}

impl State {
    /// Forgets everything if somebody else has copied.
    fn refresh(&mut self) {
        if self.served.take_if(|(lease, _)| !lease.is_current()).is_some() {
            (self.displaced, self.queued) = (None, Vec::new());
        }
    }

    fn replace_with(&mut self, Contents { clips, origin }: Contents) -> Result<bool> {
        let Some((lease, _)) = &self.served else { return Ok(false) };
        self.served = lease.replace(clips)?.map(|lease| (lease, origin));
        Ok(self.served.is_some())
    }

    fn serves_secret(&self) -> bool {
        self.served.as_ref().is_some_and(|(_, origin)| origin.secret_since.is_some())
    }
}

impl ClipboardKeeper {
    pub fn new(backend: Arc<dyn Backend>, clock: Arc<dyn Clock>) -> Self {
        Self(Arc::new(Shared { backend, clock, state: Mutex::default() }))
    }

    /// Whose content it is, if we are serving it.
    pub fn origin(&self) -> Option<Origin> {
        self.update(false);
        self.0.state.lock().served.as_ref().map(|(_, origin)| origin.clone())
    }

    /// The person's content, if it has not gone back yet.
    pub fn displaced(&self) -> Option<Contents> {
        self.update(false);
        self.0.state.lock().displaced.clone()
    }

    pub fn has_displaced(&self) -> bool {
        self.0.state.lock().displaced.is_some()
    }

    /// Replaces the clipboard for good.
    pub fn set(&self, contents: Contents, deadline: &Deadline) -> Result<()> {
        let (mut state, Contents { clips, origin }) = (self.0.state.lock(), self.unless_expired(contents));
        state.served = Some((self.0.backend.put(clips, deadline)?, origin));
        (state.displaced, state.queued) = (None, Vec::new());
        self.watch(&mut state);
        Ok(())
    }

    /// Replaces the clipboard until `take_back`, and reserves it for a process if the platform can.
    pub fn lend(
        &self,
        clips: Vec<Clip>,
        previous: Contents,
        pid: u32,
        audience: Audience,
        deadline: &Deadline,
    ) -> Result<Option<Box<dyn Reservation>>> {
        let mut state = self.0.state.lock();
        let lease = match audience {
            Audience::All => self.0.backend.put(clips, deadline)?,
            Audience::App => self.0.backend.put_for(pid, clips, deadline)?,
        };
        let reservation = (pid != 0).then(|| lease.reserve(pid)).flatten();
        (state.served, state.displaced, state.is_lent) = (Some((lease, Origin::CALLER)), Some(previous), true);
        Ok(reservation)
    }

    /// Ends a loan. Unless the paste is known to have `arrived`, its app may still ask for it.
    pub fn take_back(&self, paste: QueuedPaste, arrived: bool) -> Result<Restoration> {
        let mut state = self.0.state.lock();
        state.queued.extend(Some(Arc::new(paste)).filter(|_| !arrived));
        state.is_lent = false;
        let restoration = self.restore(&mut state);
        self.watch(&mut state);
        restoration
    }

    /// Whether an app may still be at work on a paste that was not seen to arrive.
    pub fn is_pasting(&self, window: &Window) -> bool {
        let state = self.0.state.lock();
        state.queued.iter().any(|paste| paste.window.same_app(window) && !paste.has_rested.load(Ordering::Relaxed))
    }

    pub fn mark_rested(&self, window: &Window) {
        for paste in self.0.state.lock().queued.iter().filter(|paste| paste.window.same_app(window)) {
            paste.has_rested.store(true, Ordering::Relaxed);
        }
    }

    /// For when an app is meant to paste the person's content, and so need not be kept from it.
    pub fn release(&self, window: &Window) {
        self.0.state.lock().queued.retain(|paste| !paste.window.same_app(window));
        self.update(false);
    }

    /// The daemon cannot wait, so the clipboard goes back if the app answers at all.
    pub fn shut_down(&self) {
        self.update(true);
    }

    /// Drops the pastes that are over, puts back what can go back, and clears a secret that has expired.
    fn update(&self, is_exiting: bool) {
        // An app is asked outside the lock, since it may hang.
        let mut over = self.0.state.lock().queued.clone();
        over.retain(|paste| self.is_over(paste, is_exiting));
        let mut state = self.0.state.lock();
        state.queued.retain(|paste| !over.iter().any(|own| Arc::ptr_eq(own, paste)));
        drop(over);
        if state.is_lent {
            return;
        }
        state.refresh();
        let has_expired = state.served.as_ref().is_some_and(|(_, origin)| self.has_expired(origin));
        let cleared = has_expired.then(|| state.replace_with(Contents::of_caller(Vec::new())));
        if let Err(error) = cleared.transpose().and_then(|_| self.restore(&mut state)) {
            tracing::warn!(%error, "the clipboard could not be put back");
        }
    }

    /// After an error the content stays displaced, and is tried again.
    fn restore(&self, state: &mut State) -> Result<Restoration> {
        if state.queued.iter().any(|paste| paste.reservation.is_none()) {
            return Ok(Restoration::Deferred);
        }
        let contents = state.displaced.clone().map(|contents| self.unless_expired(contents));
        let is_back = contents.map_or(Ok(false), |contents| state.replace_with(contents))?;
        state.displaced = None;
        Ok(if is_back { Restoration::Done } else { Restoration::Superseded })
    }

    fn is_over(&self, paste: &QueuedPaste, is_exiting: bool) -> bool {
        let (backend, window) = (&self.0.backend, &paste.window);
        let deadline = Deadline::with_clock(self.0.clock.clone(), PROBE_TIMEOUT, Arc::new(|| false));
        // A reservation is in nobody's way until the person comes to its app.
        let is_in_the_way = || {
            paste.reservation.is_none()
                || backend.windows(&deadline).is_ok_and(|all| all.iter().any(|own| own.focused && own.same_app(window)))
        };
        let has_waited = || match paste.last_read() {
            Some(read) => deadline.since(read) >= AFTER_READ,
            None => deadline.since(paste.sent) >= UNREAD && is_in_the_way(),
        };
        let answers = || match backend.read(window, &Read::default(), &deadline) {
            Ok(reading) => reading
                .degraded
                .is_none_or(|cause| cause.code != Code::AppUnresponsive && !cause.is_kind(ErrorKind::AppBusy)),
            Err(error) => !matches!(error.code, Code::AppUnresponsive | Code::Timeout),
        };
        (window.app.pid != 0 && !backend.is_running(window.app.pid)) || ((is_exiting || has_waited()) && answers())
    }

    /// A secret goes when its password manager goes, as it would have without us.
    fn has_expired(&self, Origin { author, secret_since }: &Origin) -> bool {
        secret_since.is_some_and(|since| match author {
            Author::App(app) => !self.0.backend.is_running(app.pid),
            _ => self.0.clock.now() >= since + SECRET_LIFETIME,
        })
    }

    fn unless_expired(&self, contents: Contents) -> Contents {
        if self.has_expired(&contents.origin) { Contents::of_caller(Vec::new()) } else { contents }
    }

    fn watch(&self, state: &mut State) {
        if has_work(state) && !std::mem::replace(&mut state.watched, true) {
            let shared = Arc::downgrade(&self.0);
            std::thread::spawn(move || update_until_idle(&shared));
        }
    }
}

fn has_work(state: &State) -> bool {
    state.displaced.is_some() || !state.queued.is_empty() || state.serves_secret()
}

fn update_until_idle(shared: &Weak<Shared>) {
    loop {
        // Real time: sleeping on a virtual clock would move it under the calls that are running.
        std::thread::sleep(POLL);
        let Some(keeper) = shared.upgrade().map(ClipboardKeeper) else { return };
        keeper.update(false);
        let mut state = keeper.0.state.lock();
        state.watched = has_work(&state);
        if !state.watched {
            return;
        }
    }
}

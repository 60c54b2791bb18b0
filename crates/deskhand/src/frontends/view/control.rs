//! Who may act on the desktop. The pause is the only state, so a shell's `pause` and `resume` count as the button does.

use deskhand_engine::Pause;
use deskhand_model::{Deadline, Result};
use parking_lot::{RwLock, RwLockReadGuard};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// How long handing back waits for the person's last input to be sent.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Control {
    pause: Pause,
    /// Each connection that takes input holds it for reading.
    input: RwLock<()>,
    handing_back: AtomicUsize,
}

impl Control {
    pub fn new(pause: Pause) -> Self {
        Self { pause, input: RwLock::default(), handing_back: AtomicUsize::new(0) }
    }

    pub fn is_paused(&self) -> bool {
        self.pause.is_paused()
    }

    /// Whether a connection that takes input may go on doing so.
    pub fn is_persons(&self) -> bool {
        self.is_paused() && self.handing_back.load(SeqCst) == 0
    }

    /// Lets a connection take input, once the agent's last call has ended.
    pub fn try_input(&self) -> Option<RwLockReadGuard<'_, ()>> {
        let is_free = || self.pause.await_calls(&Deadline::after(Duration::ZERO)).unwrap_or(false);
        self.input.try_read().filter(|_| self.is_persons() && is_free())
    }

    pub fn take_over(&self) -> Result<()> {
        self.pause.begin().map(drop)
    }

    /// The agent goes on only after the person's keys and buttons have been released.
    pub fn hand_back(&self) -> Result<()> {
        self.handing_back.fetch_add(1, SeqCst);
        let _input = self.input.try_write_for(RELEASE_TIMEOUT);
        let ended = self.pause.end();
        self.handing_back.fetch_sub(1, SeqCst);
        ended.map(drop)
    }
}

use crate::{Code, Error, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// When a call must be over, and whether its caller still wants it.
#[derive(Clone)]
pub struct Deadline {
    at: Instant,
    cancelled: Cancelled,
}

pub type Cancelled = Arc<dyn Fn() -> bool + Send + Sync>;

/// How long a cancel can go unnoticed by a wait.
pub const CANCEL_POLL: Duration = Duration::from_millis(50);

impl Deadline {
    pub fn new(within: Duration, cancelled: Cancelled) -> Self {
        Self { at: Instant::now() + within, cancelled }
    }

    /// A deadline that nobody can cancel, as for cleaning up.
    pub fn after(within: Duration) -> Self {
        Self::new(within, Arc::new(|| false))
    }

    /// This deadline, or `within` from now if that comes first.
    pub fn at_most(&self, within: Duration) -> Self {
        Self { at: self.at.min(Instant::now() + within), cancelled: self.cancelled.clone() }
    }

    pub fn left(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub fn passed(&self) -> bool {
        self.left().is_zero()
    }

    pub fn check(&self) -> Result<()> {
        self.check_cancel()?;
        if self.passed() { Err(Self::timeout()) } else { Ok(()) }
    }

    pub fn check_cancel(&self) -> Result<()> {
        if (self.cancelled)() {
            return Err(Code::Timeout.error("The call was cancelled.", "Look before you retry.").kind("cancelled"));
        }
        Ok(())
    }

    pub fn timeout() -> Error {
        Code::Timeout.error("The call ran out of time.", "Raise --timeout, or ask for less.")
    }

    /// Sleeps for all of `duration`, or fails as soon as the call is cancelled or out of time.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        while let Some(rest) = end.checked_duration_since(Instant::now()).filter(|rest| !rest.is_zero()) {
            self.check()?;
            std::thread::sleep(rest.min(self.left()).min(CANCEL_POLL));
        }
        Ok(())
    }

    /// Asks `probe` until it gives something. `None` means that time ran out first.
    pub fn poll<T>(&self, every: Duration, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
        loop {
            let found = probe()?;
            if found.is_some() || self.passed() {
                return Ok(found);
            }
            self.check_cancel()?;
            std::thread::sleep(every.min(self.left()));
        }
    }

    /// Waits until `holds`, and tells whether it came to that.
    pub fn until(&self, every: Duration, mut holds: impl FnMut() -> Result<bool>) -> Result<bool> {
        Ok(self.poll(every, || Ok(holds()?.then_some(())))?.is_some())
    }
}

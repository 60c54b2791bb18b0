//! Waits between two reads of an app that is settling.
//!
//! An app changes only while it runs, so the time that it has run wakes the next read. Accessibility events would be
//! worse: toolkits send none for many changes, and a listener makes every GTK 3 app on the desktop report each key. A
//! wake only brings a read forward. The [`Settler`] names the latest time for it, and judges fresh reads alone.

use super::live_view::READ_INTERVAL;
use super::settle::Settler;
use crate::desktop::Desktop;
use deskhand_model::{Deadline, Result, Window, WorkMeter};
use std::cell::OnceCell;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(6);
/// Less than this is a timer that had nothing to do.
const MIN_WORK: Duration = Duration::from_micros(200);
/// A browser updates its tree in several bursts of work, which are less than this apart.
const BURST_GAP: Duration = READ_INTERVAL;
/// An app that works without pause is read this often.
const MAX_BURST: Duration = Duration::from_millis(48);

pub struct Pacer<'a> {
    desktop: &'a Desktop<'a>,
    window: &'a Window,
    deadline: &'a Deadline,
    began: Instant,
    /// Without one, the app is polled.
    meter: Option<WorkMeter>,
    busy_probe: OnceCell<Box<dyn Fn() -> bool>>,
}

/// The work that an app has done since it was last read.
struct Burst {
    start: Duration,
    total: Duration,
    /// When it was first and last seen to grow, once it was enough.
    span: Option<(Instant, Instant)>,
}

impl Burst {
    fn new(total: Duration) -> Self {
        Self { start: total, total, span: None }
    }

    /// Takes in the meter's reading, and returns whether the app is worth reading now.
    fn is_over(&mut self, total: Duration, now: Instant) -> bool {
        if total != std::mem::replace(&mut self.total, total) && total.abs_diff(self.start) >= MIN_WORK {
            self.span = Some((self.span.map_or(now, |(first, _)| first), now));
        }
        self.span.is_some_and(|(first, last)| now - last >= BURST_GAP || now - first >= MAX_BURST)
    }
}

impl<'a> Pacer<'a> {
    /// With `polls`, the app is read at short intervals whatever it does.
    pub fn new(desktop: &'a Desktop<'a>, window: &'a Window, polls: bool) -> Self {
        let (deadline, meter) = (&desktop.deadline, if polls { None } else { desktop.system().work_meter(window) });
        Self { desktop, window, deadline, began: deadline.now(), meter, busy_probe: OnceCell::new() }
    }

    pub fn is_busy(&self) -> bool {
        self.busy_probe.get_or_init(|| self.desktop.system().busy_probe(self.window))()
    }

    /// The least time between two reads, which leaves the app time to work.
    pub fn interval(&self) -> Duration {
        (self.deadline.since(self.began) / 20).clamp(READ_INTERVAL, 4 * READ_INTERVAL)
    }

    /// Before the first read after a press, whose effect its toolkit holds back for at most `delay`.
    pub fn await_press(&self, settler: &mut Settler, delay: Duration) -> Result<()> {
        let Some(meter) = self.meter.as_ref().filter(|_| !delay.is_zero()) else { return Ok(()) };
        let (waiting, mut burst) = (self.deadline.at_most(delay.min(self.deadline.left() / 4)), Burst::new(meter()));
        while !waiting.passed() && !burst.is_over(meter(), waiting.now()) {
            self.tick(settler, TICK.min(waiting.left()))?;
        }
        Ok(())
    }

    /// Returns when the next read is due, or when only `reserve` is left, and whether the app was then at work.
    pub fn await_read(&self, settler: &mut Settler, reserve: Duration) -> Result<bool> {
        let earliest = self.deadline.now() + self.interval();
        let Some(meter) = &self.meter else { return self.tick(settler, self.interval()) };
        // The kernel counts the time that a thread spent on our read only once that thread has gone back to sleep.
        let (mut busy, mut burst) = (self.tick(settler, TICK / 3)?, Burst::new(meter()));
        loop {
            let now = self.deadline.now();
            let due = if burst.is_over(meter(), now) { Duration::ZERO } else { settler.next_read(now) };
            let wait =
                due.max(earliest.saturating_duration_since(now)).min(self.deadline.left().saturating_sub(reserve));
            if wait.is_zero() {
                return Ok(busy);
            }
            busy = self.tick(settler, wait.min(TICK))?;
        }
    }

    fn tick(&self, settler: &mut Settler, time: Duration) -> Result<bool> {
        self.deadline.sleep(time)?;
        let busy = settler.is_waiting() && self.is_busy();
        settler.pass_time(self.deadline.now(), busy);
        Ok(busy)
    }
}

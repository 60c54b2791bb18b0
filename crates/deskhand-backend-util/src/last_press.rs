//! Keeps two single clicks from making a double click, where the app or the system counts clicks by their times.

use deskhand_model::{Deadline, OnScreen, Point, Result};
use parking_lot::Mutex;
use std::time::{Duration, Instant};

/// By default, toolkits and Windows take two presses within this time and distance for a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(520);
const DOUBLE_CLICK_DISTANCE: i32 = 10;

/// Where and when we last pressed a button on a desktop. It outlasts an input session, since each call may have its own.
#[derive(Default)]
pub struct LastPress(Mutex<Option<(Point<OnScreen>, Instant)>>);

impl LastPress {
    /// Waits until a press at this point would count as a first click.
    pub fn wait_out(&self, at: Point<OnScreen>, deadline: &Deadline) -> Result<()> {
        let is_near = |last: &Point<OnScreen>| (last.x - at.x).abs().max((last.y - at.y).abs()) < DOUBLE_CLICK_DISTANCE;
        let last = self.0.lock().filter(|(point, _)| is_near(point));
        last.map_or(Ok(()), |(_, when)| deadline.sleep(DOUBLE_CLICK_TIME.saturating_sub(deadline.since(when))))
    }

    pub fn record(&self, at: Point<OnScreen>, deadline: &Deadline) {
        *self.0.lock() = Some((at, deadline.now()));
    }
}

//! Measures the time in which an app has had nothing to do. A browser takes keys at once, and queues them for the
//! process of its page, which shows nothing until it has caught up.

use crate::context::CallContext;
use deskhand_model::Window;
use std::time::{Duration, Instant};

pub struct IdleTime {
    is_busy: Box<dyn Fn() -> bool>,
    checked: Instant,
    total: Duration,
}

impl IdleTime {
    pub fn start(cx: &CallContext, window: &Window) -> Self {
        let is_busy = cx.desktop.system().busy_probe(window);
        Self { is_busy, checked: cx.deadline().now(), total: Duration::ZERO }
    }

    /// The total so far. Call it often, and not just after a read, which makes the app work.
    pub fn measure(&mut self, now: Instant) -> Duration {
        /// One look vouches for no more than this.
        const MAX_STEP: Duration = Duration::from_millis(100);
        let step = (now - std::mem::replace(&mut self.checked, now)).min(MAX_STEP);
        self.total += if (self.is_busy)() { Duration::ZERO } else { step };
        self.total
    }
}

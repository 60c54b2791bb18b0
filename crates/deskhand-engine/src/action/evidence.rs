//! Decides whether a change is evidence that an input had an effect. It is a pure function of what was observed.
//!
//! A change needs a reason to be ours: it is a popup, it is in the subject, or it came promptly in a place that has not
//! been seen to change by itself. The more a change is like those that windows make by themselves, the more promptly it
//! must come, since the chance of a coincidence grows with the time that is allowed.

use super::candidates::Kind;
use crate::session::volatility::{History, Outstanding, QUIET_AFTER};
use std::time::Duration;

/// How long an app may take over a response, beyond its toolkit's own delay.
pub const PROMPT: Duration = Duration::from_millis(150);
/// A window that has been quiet for long is allowed this share of that time, which bounds the chance of a coincidence.
const QUIET_SHARE: u32 = 100;
/// A change that is seen this soon after the read before the input had little time to be a coincidence.
const IMMEDIATE: Duration = Duration::from_millis(30);
/// Any other text must stay this long, since "Saving" comes and goes by itself.
const FLICKER: Duration = Duration::from_millis(500);

pub struct Observation {
    pub kind: Kind,
    pub history: History,
    /// For how long the app had been idle since the input without showing it, beyond its toolkit's own delay.
    pub lateness: Duration,
    /// From the last read before the input to the first that showed it.
    pub exposure: Duration,
    pub unchanged_for: Duration,
    /// For how long nothing in its window had changed by itself.
    pub quiet_time: Duration,
    pub outstanding: Outstanding,
}

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    Evidence,
    /// It is evidence if it stays.
    Undecided,
    Unrelated,
}

/// Each lateness beyond which some kind of change is no longer evidence, in a window that has been quiet for this long.
pub fn lateness_limits(quiet_time: Duration) -> [Duration; 3] {
    [Duration::ZERO, PROMPT, earned(quiet_time)]
}

fn earned(quiet_time: Duration) -> Duration {
    // The first reads take time too, which does not count as lateness.
    (quiet_time / QUIET_SHARE).saturating_sub(IMMEDIATE)
}

impl Observation {
    pub fn judge(&self) -> Judgement {
        match self.time_allowed() {
            Some(allowed) if self.lateness <= allowed && self.unchanged_for >= self.time_to_stay() => {
                Judgement::Evidence
            }
            Some(allowed) if self.lateness <= allowed => Judgement::Undecided,
            _ => Judgement::Unrelated,
        }
    }

    fn time_allowed(&self) -> Option<Duration> {
        let earned = earned(self.quiet_time);
        Some(match (self.kind, self.history, self.outstanding) {
            (Kind::Popup, ..) => Duration::MAX,
            (_, History::Volatile, _) => return None,
            (kind, History::Changed, _) if kind.may_be_noise() => return None,
            (Kind::Subject | Kind::Departure, History::Changed, _) => PROMPT,
            (Kind::Subject | Kind::Departure, ..) => Duration::MAX,
            (_, History::Changed, _) | (_, _, Outstanding::Response) => Duration::ZERO,
            (Kind::Structure | Kind::Rows | Kind::Title, _, Outstanding::Nothing) => Duration::MAX,
            (Kind::Control | Kind::Arrival, History::Quiet | History::Unwatched, _) => earned,
            _ => PROMPT.max(earned),
        })
    }

    pub fn time_to_stay(&self) -> Duration {
        match self.history {
            History::Unwatched | History::Changed if self.kind == Kind::Departure => QUIET_AFTER,
            _ if !self.kind.may_be_noise() => Duration::ZERO,
            History::Responds => Duration::ZERO,
            History::Quiet if self.exposure <= IMMEDIATE => Duration::ZERO,
            History::Quiet => FLICKER,
            _ => QUIET_AFTER,
        }
    }
}

//! Decides when an app has come to rest after an input, and when it must be read to tell. It is given samples, and
//! neither reads nor sleeps.
//!
//! Time in which the app is at work hardly counts, since it may be working on our input. So a slow machine makes an
//! action take longer, and does not make its effect late.

use super::app_state::AppState;
use super::candidates::{Baseline, Kind};
use super::evidence::{Judgement, PROMPT};
use super::readback::Verdict;
use super::tracker::{ChangeTracker, outstanding};
use crate::protocol::effect::Evidence;
use crate::session::volatility::Outstanding;
use std::time::{Duration, Instant};

/// How long to wait for a first response. The slowest toolkit, GTK 4, shows a button's effect after 260 ms.
pub const RESPONSE_TIMEOUT: Duration = Duration::from_millis(600);
/// The same for a tooltip, or an app's first menu.
pub const POPUP_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long a state that the action must lead to may take, from the last progress towards it.
const READBACK_TIMEOUT: Duration = Duration::from_millis(2000);
/// An app is at rest after this long without a change.
const QUIET_TIME: Duration = Duration::from_millis(50);
/// A value must stay this long, since scripts and validators revert values that they reject.
const HOLD_TIME: Duration = Duration::from_millis(150);
/// An app that never comes to rest is reported as it is after this long.
const MAX_SETTLING: Duration = Duration::from_millis(1500);
/// Some apps are always at work, so that time does count, this many times slower.
pub const BUSY_DISCOUNT: u32 = 8;
/// The longest time between two reads, for a change that wakes none.
const MAX_READ_GAP: Duration = Duration::from_millis(150);
/// An app that is found idle this often has no input left in its queue.
const IDLE_SAMPLES: usize = 3;

/// One read of the app.
pub struct Sample {
    pub state: AppState,
    pub verdict: Verdict,
    pub began: Instant,
    pub ended: Instant,
    /// The app was at work just before the read.
    pub busy: bool,
}

pub struct Timing {
    /// How long to wait for a first response. `None` waits only for rest.
    pub response_timeout: Option<Duration>,
    /// How long the app's toolkit takes to show the effect of an input.
    pub toolkit_delay: Duration,
    /// How long ago the input was sent.
    pub elapsed: Duration,
}

/// What the samples have shown.
pub struct Findings {
    pub evidence: Vec<Evidence>,
    pub outstanding: Outstanding,
    /// The app has been seen with nothing left to do, since it last made progress.
    pub has_caught_up: bool,
}

pub struct Settler<'a> {
    baseline: &'a Baseline,
    tracker: &'a mut ChangeTracker,
    timing: Timing,
    began: Instant,
    last: AppState,
    last_sample: Instant,
    last_verdict: Verdict,
    first_change: Option<Instant>,
    last_change: Instant,
    read_times: Vec<Duration>,
    /// How long the app has been idle since the input, as of `counted_until`.
    idle_time: Duration,
    counted_until: Instant,
    /// How late a change is that the next sample shows. It may have come at any time since the last one began.
    lateness: Duration,
    progress: Progress,
    pub findings: Findings,
}

/// What a readback last found in place of the wanted state.
struct Progress {
    found: Option<String>,
    since: Instant,
    idle_samples: usize,
}

impl<'a> Settler<'a> {
    pub fn new(baseline: &'a Baseline, tracker: &'a mut ChangeTracker, timing: Timing, now: Instant) -> Self {
        Self {
            baseline,
            tracker,
            began: now,
            last: baseline.state.clone(),
            last_sample: now,
            last_verdict: Verdict::Unknown,
            first_change: None,
            last_change: now,
            read_times: Vec::new(),
            idle_time: timing.elapsed,
            counted_until: now,
            lateness: timing.elapsed.saturating_sub(timing.toolkit_delay),
            timing,
            progress: Progress { found: None, since: now, idle_samples: 0 },
            findings: Findings { evidence: Vec::new(), outstanding: Outstanding::Response, has_caught_up: false },
        }
    }

    /// Whether the app has yet to show the effect of the input.
    pub fn is_waiting(&self) -> bool {
        match self.last_verdict {
            Verdict::Met => false,
            Verdict::Unmet(..) => true,
            Verdict::Unknown => self.findings.evidence.is_empty(),
        }
    }

    /// Counts the time up to now, at the end of which the app was at work or not.
    pub fn pass_time(&mut self, now: Instant, busy: bool) {
        self.idle_time +=
            (now - std::mem::replace(&mut self.counted_until, now)) / if busy { BUSY_DISCOUNT } else { 1 };
    }

    /// How long the next read can wait if the app does nothing. No judgement is then more lenient than with reads
    /// without pause, since a read comes at each time that one depends on.
    pub fn next_read(&self, now: Instant) -> Duration {
        /// A limit is passed by this much.
        const MARGIN: Duration = Duration::from_millis(1);
        let until = |time: Instant| time.saturating_duration_since(now);
        let Timing { response_timeout, toolkit_delay, .. } = self.timing;
        match self.last_verdict {
            Verdict::Met => until(self.last_change + HOLD_TIME),
            Verdict::Unmet(..) => Duration::ZERO,
            Verdict::Unknown if !self.is_waiting() => until(self.last_change + QUIET_TIME),
            Verdict::Unknown => {
                let limit = self.tracker.next_limit(self.lateness);
                let limit = limit.map(|limit| (toolkit_delay + limit + MARGIN).saturating_sub(self.idle_time));
                // A change that came during the last read may be missing from it, and wakes no other.
                let gap = (self.last_sample - self.began).min(MAX_READ_GAP);
                let gap = until(self.last_sample + gap).max(toolkit_delay.saturating_sub(now - self.began));
                let stalled = self.stalled(self.read_times.iter().copied().min().unwrap_or_default());
                let timeout = response_timeout.map_or(self.began, |timeout| self.began + timeout + stalled);
                let end = timeout.max(self.last_change + QUIET_TIME);
                let end = self.tracker.next_decision.or((end > self.last_began()).then_some(end));
                limit.into_iter().chain(end.map(until)).fold(gap, Duration::min)
            }
        }
    }

    /// An app that is slow to answer is busy, perhaps with our input, so that time does not count as waiting.
    fn stalled(&self, fastest: Duration) -> Duration {
        self.read_times.iter().map(|earlier| *earlier - fastest).sum()
    }

    fn last_began(&self) -> Instant {
        self.last_sample - self.read_times.last().copied().unwrap_or_default()
    }

    /// Takes in the next sample, and returns whether the app has settled.
    pub fn is_settled(&mut self, sample @ Sample { state, verdict, began, ended, .. }: &Sample) -> bool {
        let read_time = *ended - *began;
        let fastest = self.read_times.iter().copied().fold(read_time, Duration::min);
        if read_time > 3 * fastest + QUIET_TIME {
            self.tracker.skip(read_time);
        }
        let stalled = self.stalled(fastest);
        let lateness = std::mem::replace(&mut self.lateness, self.idle_time.saturating_sub(self.timing.toolkit_delay));
        self.counted_until = *ended - fastest;
        self.read_times.push(read_time);
        if self.tracker.record(&self.last, state, *ended) {
            self.last_change = *began;
            self.first_change.get_or_insert(*began);
        }
        self.progress.record(sample);
        let had_evidence = !self.findings.evidence.is_empty();
        let undecided = self.judge(sample, lateness);
        (self.last, self.last_sample, self.last_verdict) = (state.clone(), *ended, verdict.clone());

        let at_rest = |quiet| {
            began.saturating_duration_since(self.last_change) >= quiet
                || self.first_change.is_some_and(|first| *ended - first > MAX_SETTLING)
        };
        match verdict {
            Verdict::Met => at_rest(HOLD_TIME),
            Verdict::Unmet(..) => {
                at_rest(HOLD_TIME) && self.findings.has_caught_up && *began - self.progress.since >= READBACK_TIMEOUT
            }
            // A read may catch an app half way through a change of its own, so evidence must show in two in a row.
            Verdict::Unknown if !self.findings.evidence.is_empty() => at_rest(QUIET_TIME) && had_evidence,
            Verdict::Unknown => {
                let has_waited = |timeout| *began - self.began >= timeout + stalled && self.lateness > PROMPT;
                !undecided && at_rest(QUIET_TIME) && self.timing.response_timeout.is_none_or(has_waited)
            }
        }
    }

    /// Updates the findings, and returns whether some change may yet turn out to be evidence.
    fn judge(&mut self, Sample { state, verdict, ended, .. }: &Sample, lateness: Duration) -> bool {
        let candidates = self.baseline.candidates(state, |candidate| self.tracker.is_volatile(candidate));
        let judgements = self.tracker.judge(&candidates, lateness, *ended);
        let counted = candidates.iter().zip(&judgements).filter(|(_, judgement)| **judgement == Judgement::Evidence);
        let kinds: Vec<_> = counted.map(|(candidate, _)| candidate.kind).collect();
        let windows_changed = self.baseline.windows_changed(state);
        let seen = [
            (Evidence::TreeChange, kinds.iter().any(|kind| *kind != Kind::Title)),
            (Evidence::WindowChange, windows_changed || kinds.contains(&Kind::Title)),
        ];
        let is_over = windows_changed || matches!(verdict, Verdict::Met);
        self.findings = Findings {
            evidence: seen.into_iter().filter_map(|(kind, seen)| seen.then_some(kind)).collect(),
            outstanding: if is_over { Outstanding::Nothing } else { outstanding(&kinds) },
            has_caught_up: self.progress.idle_samples >= IDLE_SAMPLES,
        };
        judgements.contains(&Judgement::Undecided)
    }
}

impl Progress {
    fn record(&mut self, Sample { verdict, began, busy, .. }: &Sample) {
        let found = if let Verdict::Unmet(_, found) = verdict { Some(found) } else { None };
        if found != self.found.as_ref() {
            *self = Self { found: found.cloned(), since: *began, idle_samples: 0 };
        } else {
            self.idle_samples += usize::from(!busy);
        }
    }
}

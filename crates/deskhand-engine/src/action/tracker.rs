//! Follows the sites of an app through the reads after an input: when each first changed, and whether it goes on changing.

use super::app_state::AppState;
use super::candidates::{Candidate, Kind};
use super::evidence::{Judgement, Observation, lateness_limits};
use crate::session::volatility::{History, Lesson, Outstanding, QUIET_AFTER, Volatility, sites};
use crate::tree::diff::{diff, has_moved};
use deskhand_model::{Element, WindowId};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

type Site = (WindowId, Element);

pub struct ChangeTracker {
    /// What was known just before the input.
    known: HashMap<WindowId, Volatility>,
    /// When each site was seen to change since.
    changes: HashMap<Site, Vec<Instant>>,
    /// The sites that differ from the baseline.
    differences: HashMap<Site, Difference>,
    /// When the first of the undecided changes will have stayed for long enough.
    pub next_decision: Option<Instant>,
}

#[derive(Clone, Copy)]
struct Difference {
    first_seen: Instant,
    lateness: Duration,
    /// That of the best change there.
    judgement: Judgement,
    /// A change there that could have been noise was found to be evidence, so the site has been put to the test.
    responds: bool,
}

impl ChangeTracker {
    pub fn new(known: HashMap<WindowId, Volatility>) -> Self {
        Self { known, changes: HashMap::new(), differences: HashMap::new(), next_decision: None }
    }

    /// The next lateness after this one that would change a judgement.
    pub fn next_limit(&self, lateness: Duration) -> Option<Duration> {
        let quiet_times = self.known.values().map(Volatility::quiet_time).chain([Duration::ZERO]);
        quiet_times.flat_map(lateness_limits).filter(|limit| *limit >= lateness).min()
    }

    fn change_times(&self, window: WindowId, site: &Element) -> &[Instant] {
        self.changes.get(&(window, site.clone())).map_or(&[], Vec::as_slice)
    }

    fn history(&self, window: WindowId, site: &Element) -> History {
        match self.change_times(window, site) {
            // "Working…" and then "Done" is a response too, so it takes a third change to be volatile.
            [first, _, .., last] if *last - *first > QUIET_AFTER => History::Volatile,
            _ => self.known.get(&window).map_or(History::Unwatched, |known| known.history(site)),
        }
    }

    fn history_of(&self, Candidate { window, site, wrappers, list, .. }: &Candidate) -> History {
        // A row of a feed gets its parts one by one and then stays unchanged, which looks like a response.
        let is_feed = |list: &Element| {
            self.change_times(*window, list).len() > 2 || self.history(*window, list) == History::Volatile
        };
        if list.as_ref().is_some_and(is_feed) {
            return History::Volatile;
        }
        // A read may catch a clock between two texts, and so miss its wrapper.
        let noisy = wrappers.iter().map(|own| self.history(*window, own)).filter(|own| *own >= History::Changed);
        noisy.fold(self.history(*window, site), History::max)
    }

    fn last_change(&self, Candidate { window, site, wrappers, .. }: &Candidate, history: History) -> Option<Instant> {
        // What has appeared in a place that was not watched may be a clock's first tick. The next ones are inside it.
        let inside = wrappers.iter().filter(|_| history == History::Unwatched);
        inside.chain([site]).filter_map(|own| self.change_times(*window, own).last().copied()).max()
    }

    pub fn is_volatile(&self, candidate: &Candidate) -> bool {
        self.history_of(candidate) == History::Volatile
    }

    /// Discounts a time in which the app did not answer, since that shows nothing to be stable.
    pub fn skip(&mut self, stall: Duration) {
        self.changes.values_mut().flatten().for_each(|time| *time += stall);
    }

    /// Records the changes between two states, and returns whether any of them matters.
    pub fn record(&mut self, last: &AppState, state: &AppState, now: Instant) -> bool {
        let mut matters = last.shape() != state.shape();
        for (old, new) in last.pairs(state) {
            let changes = diff(old, new, true);
            matters |= changes.is_empty() && has_moved(old, new);
            for site in sites(old, new, &changes).into_iter().collect::<HashSet<_>>() {
                matters |= self.history(new.window.id, &site) != History::Volatile;
                self.changes.entry((new.window.id, site)).or_default().push(now);
            }
        }
        matters
    }

    /// Judges all that differs from the baseline now. `lateness` is that of whatever is seen for the first time.
    pub fn judge(&mut self, candidates: &[Candidate], lateness: Duration, now: Instant) -> Vec<Judgement> {
        let earlier = std::mem::take(&mut self.differences);
        self.next_decision = None;
        let judge = |candidate: &Candidate| {
            let site = (candidate.window, candidate.site.clone());
            let (first_seen, lateness) =
                earlier.get(&site).map_or((now, lateness), |own| (own.first_seen, own.lateness));
            let history = self.history_of(candidate);
            let changed = self.last_change(candidate, history).map_or(first_seen, |last| first_seen.max(last));
            let known = self.known.get(&candidate.window);
            let observation = Observation {
                kind: candidate.kind,
                history,
                lateness,
                exposure: known.map_or(Duration::MAX, |known| first_seen.saturating_duration_since(known.last_seen())),
                unchanged_for: now.saturating_duration_since(changed),
                quiet_time: known.map_or(Duration::ZERO, Volatility::quiet_time),
                outstanding: known.map_or(Outstanding::Nothing, Volatility::outstanding),
            };
            let judgement = observation.judge();
            if judgement == Judgement::Undecided {
                let decision = changed + observation.time_to_stay();
                self.next_decision = Some(self.next_decision.map_or(decision, |other| other.min(decision)));
            }
            let difference =
                self.differences.entry(site).or_insert(Difference { first_seen, lateness, judgement, responds: false });
            difference.judgement = difference.judgement.min(judgement);
            difference.responds |= judgement == Judgement::Evidence && candidate.kind.may_be_noise();
            judgement
        };
        candidates.iter().map(judge).collect()
    }

    /// What has become known about sites since the input. What follows a response may be a part of it, so only without
    /// one has a site changed by itself.
    pub fn lessons(&self, has_responded: bool) -> impl Iterator<Item = (WindowId, &Element, Lesson)> {
        let sites: HashSet<_> = self.changes.keys().chain(self.differences.keys()).collect();
        sites.into_iter().filter_map(move |key @ (window, site)| {
            let lesson = match self.differences.get(key) {
                _ if self.history(*window, site) == History::Volatile => Lesson::KeptChanging,
                Some(own) if own.responds => Lesson::Responded,
                Some(own) if own.judgement == Judgement::Unrelated && !has_responded => Lesson::ChangedByItself,
                _ => return None,
            };
            Some((*window, site, lesson))
        })
    }
}

/// What may be yet to come of an input, given the kinds of change that were evidence.
pub fn outstanding(evidence: &[Kind]) -> Outstanding {
    match evidence {
        [] => Outstanding::Response,
        _ if evidence.iter().all(|kind| matches!(kind, Kind::Update | Kind::Arrival)) => Outstanding::FollowUp,
        _ => Outstanding::Nothing,
    }
}

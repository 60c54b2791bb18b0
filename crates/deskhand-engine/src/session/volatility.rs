//! Learns what in a window changes by itself, so that a clock's tick is never taken for the effect of a click.
//!
//! Each read of a window is compared with the one before, so the time between an agent's read and its action is spent
//! watching. What is known of each site, a place where something changes, is its [`History`].

use crate::tree::diff::{Change, diff_without_focus};
use crate::tree::view::View;
use deskhand_model::Element;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A site is quiet after this long without a change, which is longer than the tick of a clock with seconds.
pub const QUIET_AFTER: Duration = Duration::from_millis(1200);
/// A site's history is forgotten after this long without a change.
const FORGET_AFTER: Duration = Duration::from_secs(30);
/// How long after an action its effect is still looked out for.
const OUTSTANDING_FOR: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Volatility {
    last: Arc<View>,
    first_seen: Instant,
    last_seen: Instant,
    /// When anything was last seen to change by itself.
    last_noise: Instant,
    sites: HashMap<Element, ChangeSite>,
    outstanding: (Outstanding, Instant),
    /// The element that was last seen with the focus. A window in the background shows none.
    pub focus: Option<Element>,
    /// When an element was last seen to appear.
    pub last_addition: Option<Instant>,
    /// When an input of ours last changed what is selected.
    pub last_selection: Option<Instant>,
}

#[derive(Clone, Copy)]
struct ChangeSite {
    changed: Instant,
    /// How often it has changed without input, since it last responded to some.
    unprompted: u8,
    responds: bool,
}

/// What has been seen of a site. A change says the more about our input, the earlier its site comes here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum History {
    /// It has changed in response to input.
    Responds,
    /// It has been watched for a while, and has not changed by itself.
    Quiet,
    Unwatched,
    /// It has changed by itself once.
    Changed,
    Volatile,
}

/// What may be yet to come of the last action in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outstanding {
    Nothing,
    /// Only a text has changed, which may have said "Loading".
    FollowUp,
    /// It has shown no effect so far.
    Response,
}

/// What settling has shown about a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesson {
    Responded,
    ChangedByItself,
    KeptChanging,
}

impl ChangeSite {
    fn new(changed: Instant) -> Self {
        Self { changed, unprompted: 0, responds: false }
    }
}

impl Volatility {
    pub fn new(view: Arc<View>, now: Instant) -> Self {
        Self {
            last: view,
            first_seen: now,
            last_seen: now,
            last_noise: now,
            sites: HashMap::new(),
            outstanding: (Outstanding::Nothing, now),
            focus: None,
            last_addition: None,
            last_selection: None,
        }
    }

    pub fn pid(&self) -> u32 {
        self.last.window.app.pid
    }

    pub fn last_seen(&self) -> Instant {
        self.last_seen
    }

    /// `prompted` means that the read follows our input.
    pub fn observe(&mut self, view: Arc<View>, prompted: bool, now: Instant) {
        let changes = diff_without_focus(&self.last, &view, false);
        for element in sites(&self.last, &view, &changes).into_iter().collect::<HashSet<_>>() {
            if prompted {
                self.sites.entry(element).or_insert(ChangeSite::new(now)).changed = now;
            } else {
                self.learn(element, Lesson::ChangedByItself, now);
            }
        }
        // A new element has not been watched either, and nor have the new wrappers around it.
        if changes.iter().any(|change| matches!(change, Change::Added(_))) {
            let old: HashSet<_> = (0..self.last.len()).map(|index| &self.last[index].element).collect();
            for new in (0..view.len()).map(|index| &view[index].element).filter(|own| !old.contains(own)) {
                self.sites.entry(new.clone()).or_insert(ChangeSite::new(now)).changed = now;
            }
            self.last_addition = Some(now);
        }
        self.sites.retain(|_, site| now.saturating_duration_since(site.changed) < FORGET_AFTER);
        self.focus = view.focused().map(|index| view[index].element.clone()).or(self.focus.take());
        (self.last, self.last_seen) = (view, now);
    }

    /// Discounts the time of a long wait, since an app that is stalled changes nothing and is not quiet for that.
    pub fn skip(&mut self, stall: Duration, now: Instant) {
        if stall > QUIET_AFTER / 2 {
            let times = self.sites.values_mut().map(|site| &mut site.changed);
            times.chain([&mut self.first_seen, &mut self.last_noise]).for_each(|time| *time = now.min(*time + stall));
        }
    }

    /// Only the time between two reads counts, since anything may have happened after the last one.
    pub fn history(&self, element: &Element) -> History {
        let unchanged_since = |since: Instant| match self.last_seen.saturating_duration_since(since) >= QUIET_AFTER {
            true => History::Quiet,
            false => History::Unwatched,
        };
        match self.sites.get(element) {
            None => unchanged_since(self.first_seen),
            Some(ChangeSite { unprompted: 2.., .. }) => History::Volatile,
            // A status line clears itself some time after each message.
            Some(ChangeSite { unprompted: 1, responds: true, .. }) => History::Quiet,
            Some(ChangeSite { unprompted: 1, .. }) => History::Changed,
            Some(ChangeSite { responds: true, .. }) => History::Responds,
            Some(site) => unchanged_since(site.changed),
        }
    }

    /// For how long nothing in the window has been seen to change by itself.
    pub fn quiet_time(&self) -> Duration {
        self.last_seen.saturating_duration_since(self.last_noise)
    }

    pub fn learn(&mut self, element: Element, lesson: Lesson, now: Instant) {
        let site = self.sites.entry(element).or_insert(ChangeSite::new(now));
        site.changed = now;
        match lesson {
            Lesson::Responded => (site.unprompted, site.responds) = (0, true),
            Lesson::ChangedByItself => (site.unprompted, self.last_noise) = (site.unprompted.saturating_add(1), now),
            Lesson::KeptChanging => (site.unprompted, self.last_noise) = (2, now),
        }
    }

    pub fn outstanding(&self) -> Outstanding {
        let (what, since) = self.outstanding;
        if self.last_seen.saturating_duration_since(since) < OUTSTANDING_FOR { what } else { Outstanding::Nothing }
    }

    /// An action that has ended does not settle what an earlier one has left outstanding.
    pub fn expect(&mut self, what: Outstanding, now: Instant) {
        if what == Outstanding::Response
            || (what == Outstanding::FollowUp && self.outstanding() != Outstanding::Response)
        {
            self.outstanding = (what, now);
        }
    }
}

/// Where each change took place: in its element if that lasts, otherwise in the nearest container that does.
pub fn sites(before: &View, after: &View, changes: &[Change]) -> Vec<Element> {
    if changes.is_empty() {
        return Vec::new();
    }
    // An empty wrapper is a row that was read while being added or removed, and so is not a site. In a page it is one:
    // it is where a text is being replaced.
    let elements = |view: &'_ View| -> HashSet<Element> {
        let has_content =
            |index: &usize| view.subtree(*index).any(|inner| view.is_shown(inner)) || view.is_in_page(*index);
        (0..view.len()).filter(has_content).map(|index| view[index].element.clone()).collect()
    };
    let (old, new) = (elements(before), elements(after));
    let lasting = |view: &View, index: usize| {
        let mut outward = std::iter::once(index).chain(view.ancestors(index)).map(|index| &view[index].element);
        outward.find(|element| old.contains(element) && new.contains(element)).unwrap_or(&view[0].element).clone()
    };
    let site = |change: &Change| match *change {
        Change::Removed(index) => lasting(before, index),
        Change::Added(index) | Change::Updated(_, index) => lasting(after, index),
        Change::Moved(_, index) => lasting(after, after.parent(index)),
    };
    changes.iter().map(site).collect()
}

/// Whether two texts differ only in the digits of a time, as in "12:59" and "13:00". A clock without seconds would
/// otherwise count as quiet.
pub fn is_time_passing(old: &str, new: &str) -> bool {
    let has_time = |text: &str| {
        text.as_bytes()
            .windows(4)
            .any(|part| part[1] == b':' && [0, 2, 3].iter().all(|index| part[*index].is_ascii_digit()))
    };
    let wording = |text: &str| text.replace(|character: char| character.is_ascii_digit(), "");
    old != new && has_time(old) && has_time(new) && wording(old) == wording(new)
}

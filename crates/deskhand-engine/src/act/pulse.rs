//! Learns what in a window changes by itself, so that a clock's tick is never taken for the effect of a click.
//!
//! Each read of a window is compared with the one before. A place that has been seen still for a while is trusted at
//! once. One that has changed unprompted twice is restless. Of any other, settling watches whether it goes on changing.

use crate::tree::diff::{Change, diff};
use crate::tree::view::View;
use deskhand_model::{Element, States};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Longer than the tick of a clock with seconds.
pub const STILL: Duration = Duration::from_millis(1200);
/// What has not changed for this long starts with a clean record.
const FORGIVEN: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Pulse {
    last: Arc<View>,
    first_seen: Instant,
    last_seen: Instant,
    sites: HashMap<Element, Site>,
    /// The element that was last seen with the focus. A window in the background shows none.
    pub focus: Option<Element>,
}

#[derive(Clone, Copy)]
struct Site {
    changed: Instant,
    unprompted: u8,
    /// It has changed after input and then kept still.
    answers: bool,
}

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Steady,
    Unknown,
    Restless,
}

impl Pulse {
    pub fn new(view: Arc<View>) -> Self {
        Self { last: view, first_seen: Instant::now(), last_seen: Instant::now(), sites: HashMap::new(), focus: None }
    }

    pub fn pid(&self) -> u32 {
        self.last.window.app.pid
    }

    pub fn observe(&mut self, view: Arc<View>, prompted: bool) {
        let changed = Instant::now();
        let mut changes = diff(&self.last, &view, false);
        changes.retain(|change| !change.is_only(States::FOCUSED, &self.last, &view));
        for element in sites(&self.last, &view, &changes).into_iter().collect::<HashSet<_>>() {
            let site = self.sites.entry(element).or_insert(Site { changed, unprompted: 0, answers: false });
            *site = Site {
                changed,
                unprompted: site.unprompted.saturating_add(u8::from(!prompted)),
                answers: site.answers && prompted,
            };
        }
        // What has just appeared has not been seen still either.
        for change in changes.iter().filter(|change| matches!(change, Change::Added(_))) {
            self.sites.insert(
                change.node(&self.last, &view).element.clone(),
                Site { changed, unprompted: 0, answers: false },
            );
        }
        self.sites.retain(|_, site| site.changed.elapsed() < FORGIVEN);
        self.focus = view.focused().map(|index| view[index].element.clone()).or(self.focus.take());
        (self.last, self.last_seen) = (view, changed);
    }

    /// Only the time between two looks shows a place to be still, not that since the last one.
    pub fn trust(&self, element: &Element) -> Trust {
        let still_since = |since: Instant| {
            if self.last_seen.saturating_duration_since(since) >= STILL { Trust::Steady } else { Trust::Unknown }
        };
        match self.sites.get(element) {
            None => still_since(self.first_seen),
            Some(Site { unprompted: 2.., .. }) => Trust::Restless,
            Some(Site { unprompted: 1, .. }) => Trust::Unknown,
            Some(Site { answers: true, .. }) => Trust::Steady,
            Some(site) => still_since(site.changed),
        }
    }

    pub fn has_changed_by_itself(&self, element: &Element) -> bool {
        self.sites.get(element).is_some_and(|site| site.unprompted > 0)
    }

    /// Records what watching a place has shown.
    pub fn learn(&mut self, element: Element, restless: bool) {
        let earlier = self.sites.get(&element).map_or(0, |site| site.unprompted);
        self.sites.insert(
            element,
            Site { changed: Instant::now(), unprompted: if restless { 2 } else { earlier }, answers: !restless },
        );
    }
}

/// Where each change took place: in its element if that lasts, otherwise in the nearest container that does.
pub fn sites(before: &View, after: &View, changes: &[Change]) -> Vec<Element> {
    if changes.is_empty() {
        return Vec::new();
    }
    // An empty wrapper is a row that a read has caught half made or half gone. In a page it is where a text is being
    // replaced, and the place to blame.
    let elements = |view: &'_ View| -> HashSet<Element> {
        let has_content = |index: &usize| {
            view.subtree(*index).any(|inner| view.is_shown(inner))
                || view.is_within(*index, |node| node.is(States::PAGE))
        };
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
    };
    changes.iter().map(site).collect()
}

/// Whether two texts differ only in the digits of a time, as in "12:59" and "13:00". A clock without seconds would
/// pass for steady.
pub fn is_time_passing(old: &str, new: &str) -> bool {
    let has_time = |text: &str| {
        text.as_bytes()
            .windows(4)
            .any(|part| part[1] == b':' && [0, 2, 3].iter().all(|index| part[*index].is_ascii_digit()))
    };
    let wording = |text: &str| text.replace(|character: char| character.is_ascii_digit(), "");
    old != new && has_time(old) && has_time(new) && wording(old) == wording(new)
}

//! Watches an app after input until it has come to rest, and gathers what shows that the input took.

use super::aim::has_moved;
use super::judge::{Check, Verdict};
use super::pulse::{self, Pulse, STILL, Trust};
use super::{Act, is_related};
use crate::tree::diff::{Change, diff};
use crate::tree::view::View;
use deskhand_model::{Code, Element, Node, Read, Result, Role, States, Window, WindowId};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Between reads, which leaves the app time to work.
pub const PACE: Duration = Duration::from_millis(12);
/// The slowest toolkit, GTK 4, shows a button's effect after 260 ms.
const PATIENCE: Duration = Duration::from_millis(600);
/// A tooltip, or an app's first menu, may take this long to show.
const POPUP_PATIENCE: Duration = Duration::from_millis(1500);
/// How long a state that must follow may take.
const READBACK: Duration = Duration::from_millis(2000);
/// No change for this long is rest.
const QUIET: Duration = Duration::from_millis(50);
/// A value must stay this long, since scripts and validators take back what they dislike.
const HOLD: Duration = Duration::from_millis(150);
/// An app that never comes to rest is reported as it is after this long.
const MOST_SETTLING: Duration = Duration::from_millis(1500);
/// An app that has opened a window may be too busy with it to answer for the others.
const BUSY: Duration = Duration::from_millis(1500);

/// The app at one moment: its windows, and the views of those that are watched and still open.
#[derive(Clone)]
pub struct Scene {
    pub windows: Vec<Window>,
    pub views: Vec<Arc<View>>,
}

pub struct Settled {
    pub scene: Scene,
    pub verdict: Verdict,
    pub evidence: Vec<&'static str>,
}

/// What is known of the places that have changed since the input.
pub struct Watch {
    /// As they were just before the input.
    pulses: HashMap<WindowId, Pulse>,
    /// When each place was seen to change.
    ticks: HashMap<(WindowId, Element), Vec<Instant>>,
}

impl Scene {
    pub fn view(&self, window: WindowId) -> Option<&Arc<View>> {
        self.views.iter().find(|view| view.window.id == window)
    }

    fn shape(&self) -> HashSet<(WindowId, usize)> {
        self.windows
            .iter()
            .map(|window| (window.id, window.popups.iter().filter(|popup| !popup.tooltip).count()))
            .collect()
    }

    /// Each view with its counterpart in a later scene.
    pub fn pairs<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = (&'a Arc<View>, &'a Arc<View>)> {
        self.views.iter().filter_map(|view| Some((view, later.view(view.window.id)?)))
    }
}

impl Watch {
    fn trust(&self, window: WindowId, site: &Element) -> Trust {
        let known = self.pulses.get(&window).map_or(Trust::Unknown, |pulse| pulse.trust(site));
        // "Working…" and then "Done" is an answer too, so it takes a third change to be restless.
        match self.ticks.get(&(window, site.clone())).map(Vec::as_slice) {
            _ if known != Trust::Unknown => known,
            Some([first, _, .., last]) if *last - *first > STILL => Trust::Restless,
            Some([.., last]) if last.elapsed() >= STILL => Trust::Steady,
            _ => Trust::Unknown,
        }
    }

    fn has_changed(&self, window: WindowId, site: &Element) -> bool {
        self.pulses.get(&window).is_some_and(|pulse| pulse.has_changed_by_itself(site))
    }

    /// Time in which the app did not answer shows nothing to be still.
    fn skip(&mut self, stall: Duration) {
        self.ticks.values_mut().flatten().for_each(|tick| *tick += stall);
    }

    /// Tells whether anything that matters has changed.
    fn note(&mut self, last: &Scene, now: &Scene) -> bool {
        let mut moved = last.shape() != now.shape();
        for (old, new) in last.pairs(now) {
            let changes = diff(old, new, true);
            moved |= changes.is_empty() && has_moved(old, new);
            for site in pulse::sites(old, new, &changes).into_iter().collect::<HashSet<_>>() {
                moved |= self.trust(new.window.id, &site) != Trust::Restless;
                self.ticks.entry((new.window.id, site)).or_default().push(Instant::now());
            }
        }
        moved
    }
}

impl Act<'_, '_> {
    /// The app just before the input.
    pub(super) fn baseline(&self) -> Scene {
        let windows =
            self.windows.iter().map(|window| if window.id == self.window().id { self.window() } else { window });
        Scene {
            windows: windows.cloned().collect(),
            views: std::iter::once(&self.view).chain(&self.others).cloned().collect(),
        }
    }

    pub(super) fn watch(&self) -> Watch {
        let memory = self.cx.memory();
        let pulses = self.windows.iter().filter_map(|window| Some((window.id, memory.pulses.get(&window.id)?.clone())));
        Watch { pulses: pulses.collect(), ticks: HashMap::new() }
    }

    pub(super) fn related_windows(&self) -> Result<Vec<Window>> {
        Ok(self.cx.windows()?.into_iter().filter(|other| is_related(other, self.window())).collect())
    }

    fn observe(&mut self) -> Result<Scene> {
        let mut scene = Scene { windows: self.related_windows()?, views: Vec::new() };
        let opened = scene.windows.iter().any(|window| self.windows.iter().all(|old| old.id != window.id));
        let whole_time = self.cx.deadline.clone();
        if opened {
            self.cx.deadline = whole_time.at_most(BUSY);
        }
        let watched = self.baseline();
        let request = |window: &Window| if window.id == self.window().id { self.request() } else { Read::default() };
        let reads: Vec<_> = scene
            .windows
            .iter()
            .filter(|window| watched.view(window.id).is_some())
            .map(|window| self.cx.read(window, &request(window), true))
            .collect();
        self.cx.deadline = whole_time;
        for read in reads {
            match read {
                Ok(view) => scene.views.push(view),
                Err(error) if error.code == Code::WindowNotFound || (opened && !error.is_kind("cancelled")) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(scene)
    }

    /// With `expectant`, waits for a first sign of the input; without, only for rest.
    pub(super) fn settle(
        &mut self,
        watch: &mut Watch,
        mut check: Option<&mut Check>,
        expectant: bool,
    ) -> Result<Settled> {
        let (began, baseline) = (Instant::now(), self.baseline());
        let hovering = self.held.as_ref().is_some_and(|held| held.hovering);
        let (mut last, mut moved, mut first_moved) = (baseline.clone(), began, None);
        let (mut costs, mut earlier_evidence) = (Vec::new(), false);
        loop {
            let (looked, scene) = (Instant::now(), self.observe()?);
            let cost = looked.elapsed();
            let fastest = costs.iter().copied().fold(cost, Duration::min);
            if cost > 3 * fastest + QUIET {
                watch.skip(cost);
            }
            // An app that is slow to answer is busy, perhaps with our input, so that time uses up no patience.
            let stalled: Duration = costs.iter().map(|earlier| *earlier - fastest).sum();
            costs.push(cost);
            if watch.note(&last, &scene) {
                moved = looked;
                first_moved.get_or_insert(moved);
            }
            let verdict = match (&mut check, scene.view(self.window().id)) {
                (Some(check), Some(view)) => check(self.cx, view)?,
                _ => Verdict::Unknown,
            };
            let (evidence, undecided) = self.evidence(watch, &baseline, &scene, hovering);
            let at_rest = |quiet| {
                looked.saturating_duration_since(moved) >= quiet
                    || first_moved.is_some_and(|first| first.elapsed() > MOST_SETTLING)
            };
            let waited = |patience| !expectant || looked - began >= patience + stalled;
            let done = match &verdict {
                Verdict::Met => at_rest(HOLD),
                Verdict::Unmet(..) => at_rest(HOLD) && waited(READBACK),
                // A read takes time, and may catch an app half way through a change of its own.
                Verdict::Unknown if !evidence.is_empty() => at_rest(QUIET) && earlier_evidence,
                Verdict::Unknown => {
                    !undecided && at_rest(QUIET) && waited(if self.expects_popup { POPUP_PATIENCE } else { PATIENCE })
                }
            };
            // Another look would be cut short, and then show less than this one.
            if done || self.cx.deadline.left() < 3 * cost + 5 * PACE {
                self.remember(watch);
                return Ok(Settled { scene, verdict, evidence });
            }
            (last, earlier_evidence) = (scene, !evidence.is_empty());
            self.cx.deadline.sleep(PACE.max(began.elapsed() / 20))?;
        }
    }

    /// What shows that the input took, and whether some change may yet turn out to.
    fn evidence(&self, watch: &Watch, before: &Scene, now: &Scene, hovering: bool) -> (Vec<&'static str>, bool) {
        let (mut in_tree, mut undecided) = (false, false);
        let mut in_windows = before.shape() != now.shape();
        for (old, new) in before.pairs(now) {
            in_windows |= hovering && new.window.popups.len() > old.window.popups.len();
            let changes = diff(old, new, true);
            for (change, site) in changes.iter().zip(pulse::sites(old, new, &changes)) {
                let trust = if is_incidental(*change, old, new, hovering)
                    || self.is_browsers_own(*change, &changes, old, new)
                    || (!matches!(change, Change::Updated(..)) && self.is_in_feed(watch, &site, new))
                {
                    Trust::Restless
                } else {
                    // A read may catch a clock between two texts, and then miss its wrapper too.
                    let (view, index) = change.place(old, new);
                    let wrappers =
                        view.ancestors(index).map(|outer| &view[outer].element).take_while(|own| **own != site);
                    let known =
                        wrappers.filter(|own| view[index].element != site && watch.has_changed(new.window.id, own));
                    known.chain([&site]).map(|own| watch.trust(new.window.id, own)).max().unwrap_or(Trust::Unknown)
                };

                let counts = match trust {
                    Trust::Steady => true,
                    Trust::Unknown => self.is_telling(*change, old, new),
                    Trust::Restless => false,
                };
                undecided |= trust == Trust::Unknown;
                *if change.node(old, new).role == Role::Window { &mut in_windows } else { &mut in_tree } |= counts;
            }
        }
        let kinds = [("tree_change", in_tree), ("window_change", in_windows)];
        (kinds.into_iter().filter_map(|(kind, seen)| seen.then_some(kind)).collect(), undecided)
    }

    /// A row that a feed has just added gets its parts one by one, and is then as still as an answer would be.
    fn is_in_feed(&self, watch: &Watch, site: &Element, view: &View) -> bool {
        let Some(row) = view.find(site).filter(|row| *row != 0) else { return false };
        let is_ours =
            self.subject.as_ref().and_then(|own| view.find(own)).is_some_and(|own| view.subtree(row).contains(&own));
        let (list, in_page) = (view.parent(row), view.is_within(row, |node| node.is(States::PAGE)));
        // It takes long to tell that a list is restless, and until then nothing in it is steady.
        let busy = watch.ticks.get(&(view.window.id, view[list].element.clone())).is_some_and(|ticks| ticks.len() > 2);
        !is_ours
            && !in_page
            && list != 0
            && (busy || watch.trust(view.window.id, &view[list].element) == Trust::Restless)
    }

    /// Around a page, a browser comes up with figures and hints at any time. It answers for the page with a title, a
    /// tab or a whole prompt.
    fn is_browsers_own(&self, change: Change, all: &[Change], old: &View, new: &View) -> bool {
        let in_page = |(view, index): (&View, usize)| view.is_within(index, |node| node.is(States::PAGE));
        let subject = self.subject.as_ref().and_then(|subject| self.view.find(subject));
        let comes_or_goes = |other: &&Change| !matches!(other, Change::Updated(..)) && !in_page(other.place(old, new));
        let answers = || match change {
            Change::Updated(_, index) => index == 0,
            _ => change.node(old, new).role == Role::Tab || all.iter().filter(comes_or_goes).nth(1).is_some(),
        };
        subject.is_some_and(|subject| in_page((&self.view, subject))) && !in_page(change.place(old, new)) && !answers()
    }

    /// A change of a kind that clocks and spinners do not make.
    fn is_telling(&self, change: Change, old: &View, new: &View) -> bool {
        let node = change.node(old, new);
        match change {
            Change::Updated(..) => {
                Some(&node.element) == self.subject.as_ref() || change.is_only(States::PRINTED, old, new)
            }
            // A feed adds and drops rows by itself, ours included, and each has the same controls as the others.
            _ => {
                let (view, index) = change.place(old, new);
                let is_twin =
                    |other: usize| other != index && (view[other].role, &view[other].name) == (node.role, &node.name);
                (node.role.is_control() || Some(&node.element) == self.subject.as_ref())
                    && !(1..view.len()).any(is_twin)
            }
        }
    }

    fn remember(&self, watch: &Watch) {
        let mut memory = self.cx.memory();
        for (window, site) in watch.ticks.keys() {
            let was_unknown = watch.pulses.get(window).is_none_or(|pulse| pulse.trust(site) == Trust::Unknown);
            if let (true, trust @ (Trust::Steady | Trust::Restless), Some(pulse)) =
                (was_unknown, watch.trust(*window, site), memory.pulses.get_mut(window))
            {
                pulse.learn(site.clone(), trust == Trust::Restless);
            }
        }
    }
}

/// A move of the focus, a tooltip that our pointer brought up, or the time of day.
fn is_incidental(change: Change, old: &View, new: &View, hovering: bool) -> bool {
    if let Change::Updated(was, now) = change {
        let value = |node: &Node| node.value.clone().unwrap_or_default();
        let ticked = pulse::is_time_passing(&old[was].name, &new[now].name)
            || pulse::is_time_passing(&value(&old[was]), &value(&new[now]));
        return change.is_only(States::FOCUSED, old, new) || (ticked && !new[now].is(States::FOCUSED));
    }
    let (view, index) = change.place(old, new);
    !hovering && view.is_within(index, |node| node.role == Role::Tooltip)
}

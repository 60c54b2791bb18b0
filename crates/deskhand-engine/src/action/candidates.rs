//! Sorts the changes after an input by how much each may say about it. It is a pure function of two states of the app.

use super::app_state::AppState;
use crate::session::volatility::{is_time_passing, sites};
use crate::tree::diff::{Change, diff};
use crate::tree::view::View;
use deskhand_model::{Element, Node, Role, States, WindowId};
use std::collections::HashMap;
use std::sync::Arc;

/// A notification has fewer controls than this, and fewer rows than `SWEEPING_ROWS`.
const SWEEPING_CONTROLS: usize = 3;
const SWEEPING_ROWS: usize = 10;

/// What an input is judged against.
pub struct Baseline {
    /// The app just before the input. Its first view is of the window that gets the input.
    pub state: AppState,
    /// That window as the action found it, before our own hovering and focusing.
    pub found: Arc<View>,
    pub subject: Option<Element>,
    /// The input leaves the pointer hovering, so a tooltip is its effect.
    pub hovering: bool,
}

/// A change that may be the effect of the input.
pub struct Candidate {
    pub window: WindowId,
    pub site: Element,
    pub kind: Kind,
    /// What has come or gone with it, between it and its site.
    pub wrappers: Vec<Element>,
    /// The list that its site is a row of, unless that row holds the subject.
    pub list: Option<Element>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A menu or a dialog inside the window has opened or closed.
    Popup,
    /// It is in the element that got the input, or in its row.
    Subject,
    /// The element that got the input has gone, and was one of many alike. The rows of a feed go by themselves too.
    Departure,
    /// Of a kind that windows seldom make by themselves: a state, or several controls at once.
    Structure,
    /// Many rows have come or gone, or some have changed places. A feed does that too, but goes on doing it.
    Rows,
    /// A control that is like no other has come or gone.
    Control,
    Title,
    /// A text or a value has changed in place.
    Update,
    /// Anything else has come or gone, as notifications and the rows of a feed do.
    Arrival,
}

impl Kind {
    /// Whether windows commonly make such a change by themselves.
    pub fn may_be_noise(self) -> bool {
        matches!(self, Self::Rows | Self::Title | Self::Update | Self::Arrival)
    }
}

impl Baseline {
    /// Whether a window, a menu or a wanted tooltip has opened or closed.
    pub fn windows_changed(&self, state: &AppState) -> bool {
        self.state.shape() != state.shape()
            || (self.hovering
                && self.state.pairs(state).any(|(old, new)| new.window.popups.len() > old.window.popups.len()))
    }

    /// `is_volatile` tells the sites that keep changing, which do not add up to much at once.
    pub fn candidates(&self, state: &AppState, is_volatile: impl Fn(&Candidate) -> bool) -> Vec<Candidate> {
        let mut all = Vec::new();
        for (old, new) in self.state.pairs(state) {
            let changes = diff(old, new, true);
            if changes.is_empty() {
                continue;
            }
            let (before, after) = (Layout::of(old, self), Layout::of(new, self));
            let is_noise = |change: Change| {
                is_incidental(change, old, new, self.hovering) || self.is_browser_chrome(change, &changes, old, new)
            };
            let mut own: Vec<_> = (changes.iter().zip(sites(old, new, &changes)))
                .filter(|(change, _)| !is_noise(**change))
                .map(|(change, site)| candidate(*change, site, &before, &after))
                .filter(|candidate| candidate.kind == Kind::Popup || !is_volatile(candidate))
                .collect();
            self.drop_restored(&mut own, old, new);
            let count = |kind| own.iter().filter(|one| one.kind == kind).count();
            let (many_controls, many_rows) =
                (count(Kind::Control) >= SWEEPING_CONTROLS, count(Kind::Arrival) >= SWEEPING_ROWS);
            for one in &mut own {
                one.kind = match one.kind {
                    Kind::Control if many_controls => Kind::Structure,
                    Kind::Arrival if many_rows => Kind::Rows,
                    kind => kind,
                };
            }
            all.extend(own);
        }
        all
    }

    /// A text that has gone back to how the action found it was caught in a flicker by the read before the input.
    fn drop_restored(&self, candidates: &mut Vec<Candidate>, old: &Arc<View>, new: &View) {
        let is_text = |own: &Candidate| own.kind.may_be_noise();
        if old.window.id == self.found.window.id && !Arc::ptr_eq(old, &self.found) && candidates.iter().any(is_text) {
            let changed = sites(&self.found, new, &diff(&self.found, new, true));
            candidates
                .retain(|own| !is_text(own) || changed.contains(&own.site) || self.found.find(&own.site).is_none());
        }
    }

    /// Whether a change is in the browser around the page that got the input. A browser shows figures and hints there
    /// at any time. Only a new title, a tab or a whole prompt is a response to the page.
    fn is_browser_chrome(&self, change: Change, all: &[Change], old: &View, new: &View) -> bool {
        let in_page = |(view, index): (&View, usize)| view.is_in_page(index);
        let subject = self.subject.as_ref().and_then(|subject| self.state.views[0].find(subject));
        let comes_or_goes = |other: &&Change| other.comes_or_goes() && !in_page(other.place(old, new));
        let is_response = || match change {
            Change::Updated(_, index) | Change::Moved(_, index) => index == 0,
            _ => change.node(old, new).role == Role::Tab || all.iter().filter(comes_or_goes).nth(1).is_some(),
        };
        subject.is_some_and(|subject| in_page((&self.state.views[0], subject)))
            && !in_page(change.place(old, new))
            && !is_response()
    }
}

/// What sorting needs to know of one view.
struct Layout<'a> {
    view: &'a View,
    /// The element that got the input, or else the one with the focus, which gets the keys.
    subject: Option<usize>,
    /// How many controls have each role and name.
    controls: HashMap<(Role, &'a str), usize>,
}

impl<'a> Layout<'a> {
    fn of(view: &'a View, baseline: &Baseline) -> Self {
        let own = &baseline.state.views[0];
        let subject = baseline.subject.as_ref().or(own.focused().map(|index| &own[index].element));
        let mut controls = HashMap::new();
        for node in (1..view.len()).map(|index| &view[index]).filter(|node| node.role.is_control()) {
            *controls.entry((node.role, node.name.as_str())).or_default() += 1;
        }
        Self { view, subject: subject.and_then(|subject| view.find(subject)), controls }
    }

    fn count_alike(&self, control: &'a Node) -> usize {
        self.controls.get(&(control.role, control.name.as_str())).copied().unwrap_or_default()
    }

    /// A page or a list may have the focus too, but anything can happen inside those.
    fn is_about_subject(&self, index: usize) -> bool {
        self.subject.is_some_and(|subject| {
            let scope = self.view.row_of(subject).or(self.view[subject].is_interactive().then_some(subject));
            index == subject || scope.is_some_and(|scope| self.view.subtree(scope).contains(&index))
        })
    }

    /// The list that a site is a row of. In a page, any wrapper would pass for one.
    fn list_of(&self, site: &Element) -> Option<Element> {
        let view = self.view;
        let row = view.find(site).filter(|row| view.parent(*row) != 0)?;
        let is_ours = self.subject.is_some_and(|subject| view.subtree(row).contains(&subject));
        (!is_ours && !view.is_in_page(row)).then(|| view[view.parent(row)].element.clone())
    }
}

fn candidate(change: Change, site: Element, before: &Layout, after: &Layout) -> Candidate {
    let (view, index) = change.place(before.view, after.view);
    let (layout, node) = (if matches!(change, Change::Removed(_)) { before } else { after }, &view[index]);
    // A row of a feed that is read while it is being built has controls with no name yet.
    let is_unique = !node.name.is_empty() && layout.count_alike(node) == 1;
    let has_departed =
        after.subject.is_none() && before.subject.is_some_and(|own| before.count_alike(&before.view[own]) > 1);
    let kind = match change {
        _ if index == 0 => Kind::Title,
        _ if change.comes_or_goes() && matches!(node.role, Role::Menu | Role::Dialog) => Kind::Popup,
        _ if layout.is_about_subject(index) && has_departed => Kind::Departure,
        _ if layout.is_about_subject(index) => Kind::Subject,
        Change::Moved(..) => Kind::Rows,
        _ if change.is_only(States::PRINTED, before.view, after.view) => Kind::Structure,
        Change::Updated(..) if node.role != Role::Progress => Kind::Update,
        _ if is_unique => Kind::Control,
        _ => Kind::Arrival,
    };
    let outward = std::iter::once(index).chain(view.ancestors(index)).map(|outer| &view[outer].element);
    let wrappers = outward.take_while(|own| **own != site).cloned().collect();
    let list = change.comes_or_goes().then(|| after.list_of(&site)).flatten();
    Candidate { window: view.window.id, site, kind, wrappers, list }
}

/// A move of the focus, a tooltip that our pointer brought up, or the time of day.
fn is_incidental(change: Change, old: &View, new: &View, hovering: bool) -> bool {
    if let Change::Updated(was, now) = change {
        let value = |node: &Node| node.value.clone().unwrap_or_default();
        let ticked =
            is_time_passing(&old[was].name, &new[now].name) || is_time_passing(&value(&old[was]), &value(&new[now]));
        return change.is_only(States::FOCUSED, old, new) || (ticked && !new[now].is(States::FOCUSED));
    }
    let (view, index) = change.place(old, new);
    !hovering && view.is_within(index, |node| node.role == Role::Tooltip)
}

//! An action from its beginning to its report.

use super::app_end::{AppEnd, has_quit_shortcut};
use super::app_state::AppState;
use super::candidates::Baseline;
use super::conclude::{list_changes, settle};
use super::drawn_typing;
use super::driver::Driver;
use super::effect::{Decision, Observed, classify};
use super::gestures::ensure_reachable;
use super::prepare::{Requirement, check_ready, reach_workspace, wait_until_ready};
use super::readback::{Readback, Verdict};
use super::selection::SelectionWatch;
use super::settle::{Findings, POPUP_TIMEOUT, RESPONSE_TIMEOUT, Sample};
use super::suggestions::offers_choices;
use super::tracker::ChangeTracker;
use super::typing::{Typed, TypingMode, type_text};
use super::until::{Conditions, Until};
use crate::context::CallContext;
use crate::desktop::{Desktop, WorkspaceVisit};
use crate::locate::{self, Locator, Purpose, gaps, sighting};
use crate::protocol::args::{ActionArgs, ElementArgs, Target};
use crate::protocol::changes::Changes;
use crate::protocol::effect::{Effect, Evidence};
use crate::protocol::report::{ActionReport, InputDetails, InputReport};
use crate::protocol::window::WindowRef;
use crate::session::volatility::Outstanding;
use crate::tree::row::Row;
use crate::tree::view::{View, incomplete_read};
use deskhand_model::{
    Code, Delivery, Element, ErrorKind, Gesture, KeyedGuard, Platform, Read, Result, Route, States, Window,
};
use std::sync::Arc;
use std::time::Duration;

/// Fields drop in order: input ends, the person gets their workspace back, and only then may another action begin.
pub struct PendingAction<'a> {
    pub driver: Driver<'a>,
    /// The app as the action found it, which changes are reported against. The first view is of the action's window.
    found: AppState,
    /// Its views, with the text of their opaque areas.
    drawn: Vec<Arc<View>>,
    /// How the result names the subject.
    label: String,
    /// The input is the shortcut for quitting, or the menu item that has it.
    pub quits: bool,
    conditions: Conditions,
    selection: Option<SelectionWatch>,
    _workspace: Option<WorkspaceVisit<'a>>,
    _lock: KeyedGuard,
}

impl<'a> PendingAction<'a> {
    pub fn begin(
        cx: &'a CallContext<'a>,
        target: &Target,
        args: &'a ActionArgs,
        element: &ElementArgs,
        requirement: Requirement,
    ) -> Result<Self> {
        element.check()?;
        let locator = locate::locator(cx, target, element, Purpose::Act, requirement == Requirement::Enabled)?;
        let ((view, subject), _lock) = wait_until_ready(cx, target, locator.as_ref(), requirement, args.wait())?;
        let row = subject.map(|index| cx.session.show(&view, index)).transpose()?;
        cx.record.borrow_mut().element = row.as_ref().map(Row::label).unwrap_or_default();
        let label = row.map(|row| row.label_beside(element.on.as_ref().filter(|_| cx.is_step))).unwrap_or_default();
        let sighted = locator.as_ref().zip(subject).and_then(|(own, index)| sighting::of_match(cx, own, &view, index));
        let windows = cx.desktop.related_windows(&view.window)?;
        let (has_moved, _workspace) = reach_workspace(cx, &view.window, args)?;
        let conditions = Conditions::new(cx, args, &windows)?;
        let others = read_other_windows(cx, &view.window, &windows);
        let doubts = [
            (States::LOOKALIKE, "The element matches only by lookalike characters."),
            (States::DOUBTFUL, "OCR is unsure of the element's text."),
        ];
        let doubts = doubts.into_iter().filter(|(state, _)| subject.is_some_and(|index| view[index].is(*state)));
        let notes = doubts.map(|(_, note)| note.into()).chain(gaps::open_dialog(cx, &view.window)).collect();
        // A selector's read reached further than those to come, and so cannot be compared with them.
        let is_wider = locator.is_some_and(|locator| !locator.is_ref())
            && (0..view.len()).any(|index| view[index].is(States::OFFSCREEN | States::SHEET));
        let quits = subject.is_some_and(|index| has_quit_shortcut(cx, &view[index]));
        let mut driver = Driver::new(cx, args, view.clone(), subject.map(|index| view[index].element.clone()));
        driver.notes = notes;
        if has_moved || is_wider || !conditions.is_empty() {
            driver.refresh()?;
        }
        driver.resume_session()?;
        let found = AppState { windows, views: std::iter::once(driver.view().clone()).chain(others).collect() };
        cx.note(|scene| {
            if scene.before.is_none() {
                (scene.before, scene.subject) = (Some(driver.view().clone()), sighted);
            }
        });
        // Most of the time must be left for the input and its effect.
        let reading = cx.desktop.within(cx.deadline().left() / 3);
        let drawn: Vec<_> = found.views.iter().map(|view| reading.ocr().fill_if_likely(view, 0)).collect();
        cx.record.borrow_mut().baselines.extend(drawn.iter().cloned());
        if let Some(subject) = driver.subject().filter(|_| requirement == Requirement::Enabled) {
            ensure_reachable(&mut driver, &subject, args.wait())?;
        }
        Ok(Self { driver, found, drawn, label, quits, conditions, selection: None, _workspace, _lock })
    }

    /// For an operation that has found its window by its own means.
    pub fn begin_in(cx: &'a CallContext<'a>, window: &Window, args: &'a ActionArgs) -> Result<Self> {
        Self::begin(cx, &Target::of(window), args, &ElementArgs::default(), Requirement::Enabled)
    }

    /// Finds one more element in the same window, such as the end of a drag.
    pub fn locate(&mut self, locator: &Locator) -> Result<Element> {
        if locator.window().is_some_and(|window| window != self.driver.window().id) {
            return Err(Code::InvalidArgs
                .error("The two elements are in different windows.", "Name two elements of one window.")
                .kind(ErrorKind::TargetMismatch));
        }
        let (view, index) = check_ready(self.driver.cx, self.driver.window(), Some(locator), Requirement::Present)?;
        let (cx, index) = (self.driver.cx, index.unwrap_or_default());
        let (element, end) = (view[index].element.clone(), sighting::of_match(cx, locator, &view, index));
        cx.note(|scene| scene.end = end);
        self.driver.pin(element.clone()).map(|()| element)
    }

    /// Makes an element that the operation has found by its own means the subject, before any input.
    pub fn set_subject(&mut self, element: Element) -> Result<()> {
        self.driver.pin(element.clone())?;
        let view = self.driver.view().clone();
        let index = view.find(&element).ok_or_else(|| incomplete_read(&view))?;
        (self.label, self.driver.subject) = (self.driver.cx.session.show(&view, index)?.label(), Some(element));
        self.found.views[0] = view;
        Ok(())
    }

    /// Forgets what was read on the way, so that a menu which opened and closed, or was rebuilt, is not evidence.
    pub fn reset_baseline(&mut self) {
        (self.driver.live.view, self.driver.subject, self.label) = (self.found.views[0].clone(), None, String::new());
        self.driver.unpin_elements();
    }

    /// Gives the window the keyboard if it can have it. What changes in it for that reason is not evidence.
    pub fn take_keyboard(&mut self) -> Result<()> {
        if self.driver.can_send(Gesture::Keys) && self.driver.open_session(Gesture::Keys)? {
            self.driver.refresh()?;
            self.found.views[0] = self.driver.view().clone();
        }
        Ok(())
    }

    /// Called just before an input that may select text, so that a selection counts as its effect.
    pub fn watch_selection(&mut self) -> Result<()> {
        SelectionWatch::begin(&self.driver).map(|watch| self.selection = watch)
    }

    pub fn type_text(mut self, verb: &str, text: &str, mode: TypingMode, delay: Duration) -> Result<InputReport> {
        match type_text(&mut self.driver, text, mode, delay)? {
            Typed::AlreadySo => self.already_so(verb),
            Typed::Sent(readback) => self.conclude(verb, readback),
        }
    }

    /// Ends an action whose wanted state holds already, so that nothing was sent.
    pub fn already_so(self, verb: &str) -> Result<InputReport> {
        if let Some(error) = self.conditions.wait(self.driver.cx, self.driver.window())?.error() {
            return Err(error);
        }
        self.driver.cx.note(|scene| scene.after = Some(self.driver.view().clone()));
        let report = ActionReport::by_readback(self.description(verb), false, None);
        let (window, changes) = (Some(WindowRef::of(self.driver.window())), Some(Changes::default()));
        Ok(ActionReport { window, changes, ..report }.with_details(InputDetails::default()))
    }

    /// Ends an action whose input has been sent.
    pub fn conclude(mut self, verb: &str, mut readback: Option<Readback>) -> Result<InputReport> {
        let (cx, window, delivered) = (self.driver.cx, self.driver.window().clone(), self.driver.delivered());
        let (baseline, mut tracker) =
            (self.baseline(), ChangeTracker::new(cx.desktop.trees().volatility(&self.found.windows)));
        let _settling = cx.desktop.trees().begin_settling(&window);
        let mut selection = self.selection.take();
        let mut read_back = |desktop: &Desktop, view: &View| {
            let verdict = readback.as_mut().map_or(Ok(Verdict::Unknown), |readback| readback(desktop, view))?;
            match (verdict, &mut selection) {
                (Verdict::Unknown, Some(watch)) => watch.has_moved(desktop, view).map(Verdict::met_if),
                (verdict, _) => Ok(verdict),
            }
        };
        let sent = cx.deadline().now();
        let until = self.conditions.wait(cx, &window)?;
        let elapsed = if self.conditions.is_empty() { Duration::ZERO } else { cx.deadline().since(sent) };
        let response_timeout = if self.driver.expects_popup { POPUP_TIMEOUT } else { RESPONSE_TIMEOUT };
        let response_timeout = (until == Until::NoEvidence).then_some(response_timeout);
        // A button that stays down looks pressed, and what came while the conditions were awaited came at no known time.
        if self.driver.pointer().1.is_some() || !self.conditions.is_empty() {
            self.driver.pixels.switch_off();
        }
        let mut settled = settle(&mut self.driver, &baseline, &mut tracker, &mut read_back, response_timeout, elapsed)?;
        let with_focus = settled.0.state.view(window.id).cloned();
        // Closing the input session takes the focus away, and a field may reject its value only then.
        if self.close_session(&settled.0.state) && matches!(settled.0.verdict, Verdict::Met) {
            let baseline = self.baseline();
            settled =
                settle(&mut self.driver, &baseline, &mut tracker, &mut read_back, None, cx.deadline().since(sent))?;
        }
        let (Sample { state, verdict, .. }, Findings { mut evidence, mut outstanding, has_caught_up }) = settled;
        if matches!(verdict, Verdict::Unknown)
            && evidence.is_empty()
            && self.driver.pixels.conclude(&cx.desktop, &window)
        {
            (evidence, outstanding) = (vec![Evidence::PixelChange], Outstanding::Nothing);
        }
        if matches!(verdict, Verdict::Unknown) && self.driver.needs_readback {
            evidence.retain(|own| *own == Evidence::TreeChange);
            self.driver.notes.extend(evidence.is_empty().then(|| drawn_typing::why_unread(cx)));
        }

        if state.view(window.id).is_some_and(|now| has_new_selection(&self.found.views[0], now)) {
            cx.desktop.trees().record_selection(&window, sent);
        }
        cx.note(|scene| scene.after = state.view(window.id).cloned());
        let unanswered = self.driver.is_unanswered();
        let AppEnd { may_have_crashed: crashed, exit } =
            AppEnd::observe(cx, &window, &state.windows, unanswered, self.quits);
        let description = match &verdict {
            Verdict::Unmet(Effect::Unverifiable, found) => {
                format!("{} ({})", self.description(verb), found.trim_end_matches('.').replacen("The", "the", 1))
            }
            _ => self.description(verb),
        };
        let observed = Observed { verdict, evidence, until, has_caught_up, unanswered, crashed };
        let Decision { effect, evidence, error } = classify(observed, self.driver.args.strict);
        // Nothing tells beforehand whether an inactive app on a Mac will take posted events.
        let may_be_dropped = cx.platform() == Platform::MacOs && delivered.route == Some(Route::Events);
        let error = error.map(|error| match may_be_dropped && error.is_kind(ErrorKind::NoEffect) {
            true => error.with_hint("Look with `deskhand see`. If the app ignored it, pass --foreground."),
            false => error,
        });

        let (changes, complete) = list_changes(cx, &self.found, &self.drawn, &state)?;
        let new_focus = with_focus.and_then(|view| Some((self.new_focus(&view)?, view)));
        // A hover has no effect to come, and a key that has moved the focus has had its own.
        if until != Until::Reached && !baseline.hovering && new_focus.is_none() {
            cx.desktop.trees().expect(&window, outstanding);
        }
        let focused =
            new_focus.filter(|_| cx.lists_changes).map(|(index, view)| cx.session.show(&view, index)).transpose()?;
        let details = InputDetails {
            delivered: Some(delivered),
            focused,
            selected: selection.and_then(|watch| watch.selected()),
            complete: (!complete).then_some(false),
            app_ended: crashed,
            exit,
            notes: self.driver.notes.drain(..).chain(self.conditions.doubts()).collect(),
        };
        let report = ActionReport {
            error,
            window: Some(WindowRef::of(&window)),
            changed: (effect == Effect::Confirmed).then_some(true),
            changes: Some(changes),
            disturbed: self.driver.disturbances(),
            ..ActionReport::new(effect, description, evidence)
        };
        self.driver.keep_session();
        Ok(report.with_details(details))
    }

    fn description(&self, verb: &str) -> String {
        if self.label.is_empty() { verb.into() } else { format!("{verb} {}", self.label) }
    }

    /// The app as it was found, with the action's window as it was just before the input.
    fn baseline(&self) -> Baseline {
        let (mut state, view) = (self.found.clone(), self.driver.view());
        state.windows.iter_mut().filter(|own| own.id == view.window.id).for_each(|own| own.clone_from(&view.window));
        state.views[0] = view.clone();
        Baseline {
            state,
            found: self.found.views[0].clone(),
            subject: self.driver.subject(),
            hovering: self.driver.is_hovering(),
        }
    }

    /// Returns whether it was closed, which it is unless that would undo the action.
    fn close_session(&mut self, state: &AppState) -> bool {
        let id = self.driver.window().id;
        let has_choices =
            !self.driver.leaves_field && state.view(id).is_some_and(|now| offers_choices(&self.found.views[0], now));
        !(has_choices && self.driver.delivered().delivery == Delivery::Background)
            && self.driver.close_session(state.windows.iter().find(|window| window.id == id))
    }

    /// The control that the focus has moved to, unless that is the subject.
    fn new_focus(&self, view: &View) -> Option<usize> {
        let before = self.driver.view();
        let is_news = |index: &usize| {
            let node = &view[*index];
            node.is_interactive()
                && Some(&node.element) != self.driver.subject.as_ref()
                && before.focused().is_some_and(|old| before[old].element != node.element)
        };
        view.focused().filter(is_news)
    }
}

fn has_new_selection(before: &View, now: &View) -> bool {
    fn selected(view: &View) -> impl Iterator<Item = &Element> {
        (1..view.len()).map(|index| &view[index]).filter(|node| node.is(States::SELECTED)).map(|node| &node.element)
    }
    selected(now).next().is_some() && !selected(now).eq(selected(before))
}

/// Reads the app's other windows in which the input may have its effect.
fn read_other_windows(cx: &CallContext, window: &Window, all: &[Window]) -> Vec<Arc<View>> {
    /// With more windows than this, reading them all would cost more than it tells.
    const MAX_WATCHED: usize = 3;
    // What changes in the window that the person is in is their doing.
    let is_watched = |other: &&Window| {
        Some(other.id) == window.parent || (all.len() <= MAX_WATCHED && other.on_screen && !other.focused)
    };
    let others = all.iter().filter(|other| other.id != window.id).filter(is_watched);
    others.filter_map(|other| cx.desktop.trees().read_passive(other, &Read::default()).ok()).collect()
}

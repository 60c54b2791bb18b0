//! The one pipeline of every action: resolve the window, wait for the element, send, settle, judge, report.

mod aim;
mod focus;
mod judge;
pub mod parking;
pub mod pulse;
mod route;
mod settle;
mod showing;
pub mod typing;
mod visit;

pub use aim::{beside, has_moved, placed};
pub use focus::has_focus;
pub use judge::{Check, Verdict, disturbed, introduce, state_check};

use crate::args::{Acting, Aim, Target, Within};
use crate::cx::Cx;
use crate::target::{self, Purpose};
use crate::tree::locate::{Locator, unproven};
use crate::tree::view::View;
use deskhand_model::{Code, Element, Guard, Node, Read, Result, Route, States, Turn, Window};
use parking::Held;
use std::sync::Arc;
use std::time::Duration;

/// Between looks at a window that we are waiting for.
const POLL: Duration = Duration::from_millis(40);

/// Fields drop in order: the hand lets go while the guard still watches, and only then may another action begin.
pub struct Act<'a, 'c> {
    pub cx: &'a mut Cx<'c>,
    flags: &'a Acting,
    /// The element that the action is about.
    pub subject: Option<Element>,
    /// How the result names it.
    label: String,
    /// The window as the action found it, which changes are reported against.
    first: Arc<View>,
    /// The window just before the input, after our own hovering and focusing, which are no evidence.
    pub view: Arc<View>,
    /// The app's windows as the action found them, and what the others that are watched showed.
    windows: Vec<Window>,
    others: Vec<Arc<View>>,
    /// Elements that every read includes, in view or not.
    through: Vec<Element>,
    untils: Vec<Until>,
    route: Option<Route>,
    /// Something left and no answer came.
    unanswered: bool,
    expects_popup: bool,
    held: Option<Held>,
    visit: Option<visit::Visit<'c>>,
    guard: Option<Box<dyn Guard>>,
    _turn: Turn,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Enabled,
    /// A disabled element can still be hovered or scrolled to.
    Present,
}

struct Until {
    locator: Locator,
    present: bool,
    /// If it held before the action, its holding afterwards shows nothing.
    held_before: bool,
}

impl<'a, 'c> Act<'a, 'c> {
    pub fn begin(cx: &'a mut Cx<'c>, target: &Target, flags: &'a Acting, aim: &Aim, need: Need) -> Result<Self> {
        aim.check()?;
        let locator = cx.locator_of(target, aim, Purpose::Act, need == Need::Enabled)?;

        let waiting = cx.deadline.at_most(flags.wait_for.unwrap_or(Acting::WAIT));
        let mut turn = None;
        let (view, subject, turn) = loop {
            let attempt = cx.window_for(target, locator.as_ref(), Purpose::Act).and_then(|window| {
                let key = turn_key(&window);
                if turn.as_ref().is_none_or(|(held, _)| *held != key) {
                    turn = None;
                    turn = Some((key, cx.engine.turns.take(key, &cx.deadline)?));
                }
                ready(cx, &window, locator.as_ref(), need)
            });
            let may_pass = |error: &deskhand_model::Error| match error.code {
                Code::ElementNotFound | Code::NotActionable => true,
                Code::WindowNotFound => target.window_title.is_some(),
                _ => error.is_kind("not_ready"),
            };
            match (attempt, turn.take()) {
                (Ok((view, subject)), Some((_, turn))) => break (view, subject, turn),
                (Err(error), _) if !may_pass(&error) || waiting.left() < 2 * POLL => return Err(error),
                (_, kept) => turn = kept,
            }
            cx.deadline.sleep(POLL)?;
        };
        let mut act = Self {
            label: subject.map(|index| cx.row(&view, index)).transpose()?.map(|row| row.label()).unwrap_or_default(),
            subject: subject.map(|index| view[index].element.clone()),
            through: subject.iter().map(|index| view[*index].element.clone()).collect(),
            windows: cx.windows()?.into_iter().filter(|other| is_related(other, &view.window)).collect(),
            first: view.clone(),
            view,
            others: Vec::new(),
            untils: Vec::new(),
            route: None,
            unanswered: false,
            expects_popup: false,
            held: None,
            visit: None,
            guard: None,
            _turn: turn,
            cx,
            flags,
        };
        act.cx.notes.element.clone_from(&act.label);
        act.visit_space()?;
        act.prepare(locator.is_some_and(|locator| !locator.is_ref()))?;
        if let Some(batch) = &mut act.cx.batch {
            batch.keep_first(std::iter::once(&act.first).chain(&act.others));
        }
        Ok(act)
    }

    fn prepare(&mut self, by_selector: bool) -> Result<()> {
        /// With more windows than this, reading them all would cost more than it tells.
        const FEW_WINDOWS: usize = 3;
        let window = self.window().clone();
        for (address, present) in [(&self.flags.until, true), (&self.flags.until_gone, false)] {
            if let Some(address) = address {
                let mut until =
                    Until { locator: self.cx.locator(address, &Within::default())?, present, held_before: false };
                until.held_before = self.holds(&until, &self.windows)?;
                self.untils.push(until);
            }
        }
        // What changes in the window that the person is in is their doing.
        let watched = |other: &&Window| {
            Some(other.id) == window.parent || (self.windows.len() <= FEW_WINDOWS && other.on_screen && !other.focused)
        };
        let others = self.windows.iter().filter(|other| other.id != window.id).filter(watched);
        self.others = others.filter_map(|other| self.cx.look(other, &Read::default()).ok()).collect();
        // A selector's read reached further than those to come, and so cannot be compared with them.
        let wider = by_selector
            && (0..self.view.len())
                .any(|index| self.view[index].is(States::OFFSCREEN) || self.view[index].is(States::SHEET));
        if wider || !self.untils.is_empty() {
            self.refresh()?;
            self.first = self.view.clone();
        }
        (self.held, self.guard) = self.cx.engine.parking.take(&window, &self.cx.request.session)?;
        Ok(())
    }

    pub fn window(&self) -> &Window {
        &self.view.window
    }

    pub fn node(&self, element: &Element) -> Result<&Node> {
        self.view.node(element).ok_or_else(|| match self.view.is_complete() {
            true => Code::StaleRef.error("The element went away before the input.", "Run `deskhand see`.").kind("gone"),
            false => unproven(&self.view),
        })
    }

    /// The same, with the focus if it had it last: a background window shows none, though its caret is still there.
    fn as_known(&self, element: &Element) -> Result<Node> {
        let mut node = self.node(element)?.clone();
        if self.cx.memory().pulses.get(&self.window().id).is_some_and(|pulse| pulse.focus.as_ref() == Some(element)) {
            node.states |= States::FOCUSED;
        }
        Ok(node)
    }

    /// The element of an action that cannot do without one.
    pub fn required(&self) -> Result<(Element, Node)> {
        let element = self
            .subject
            .clone()
            .ok_or_else(|| Code::InvalidArgs.error("No element is named.", "Pass --on ADDRESS."))?;
        Ok((element.clone(), self.node(&element)?.clone()))
    }

    /// Finds one more element in the same window, such as the end of a drag.
    pub fn also(&mut self, locator: &Locator) -> Result<Element> {
        if locator.window().is_some_and(|window| window != self.window().id) {
            return Err(Code::InvalidArgs
                .error("The two elements are in different windows.", "Name two elements of one window.")
                .kind("target_mismatch"));
        }
        let (view, index) = ready(self.cx, self.window(), Some(locator), Need::Present)?;
        let element = view[index.unwrap_or_default()].element.clone();
        self.include(element.clone()).map(|()| element)
    }

    /// Makes an element that the operation has found by its own means the subject, before any input.
    pub fn adopt(&mut self, element: Element) -> Result<()> {
        self.include(element.clone())?;
        let index = self.view.find(&element).ok_or_else(|| unproven(&self.view))?;
        (self.label, self.subject, self.first) =
            (self.cx.row(&self.view, index)?.label(), Some(element), self.view.clone());
        Ok(())
    }

    /// Forgets what was read on the way, so that a menu which opened and closed, or was rebuilt, is no evidence.
    pub fn judge_against(&mut self, found: Arc<View>) {
        (self.first, self.view, self.subject, self.label) = (found.clone(), found, None, String::new());
        self.release_elements();
    }

    /// Keeps an element in every read from here on.
    pub fn include(&mut self, element: Element) -> Result<()> {
        self.through.push(element);
        self.refresh()
    }

    /// Reads the window again. The elements of the action must still be what they were.
    pub fn refresh(&mut self) -> Result<()> {
        let window =
            self.cx.windows()?.into_iter().find(|window| window.id == self.window().id).ok_or_else(Window::closed)?;
        let fresh = self.cx.read(&window, &self.request(), self.held.is_some() || self.cx.sent)?;
        let old = std::mem::replace(&mut self.view, fresh);
        for (element, was) in self.through.iter().filter_map(|element| Some((element, old.find(element)?))) {
            let same_name = self.node(element)?.name == old[was].name;
            if !same_name || !self.view.find(element).is_some_and(|now| self.view.keeps(now, old.anchor(was))) {
                let kind = if same_name { "recycled" } else { "renamed" };
                return Err(Code::StaleRef
                    .error("The element changed just before the input.", "Run `deskhand see`.")
                    .kind(kind));
            }
        }
        Ok(())
    }

    /// Lets the elements of the action change from here on, as they may once the input has begun.
    pub fn release_elements(&mut self) {
        self.through.clear();
    }

    fn request(&self) -> Read {
        Read { through: self.through.clone(), ..Read::default() }
    }

    /// Reads again until `reached`, for a short while. Tells whether it came to that.
    pub fn await_view(&mut self, patience: Duration, mut reached: impl FnMut(&Self) -> bool) -> Result<bool> {
        self.cx.deadline.at_most(patience).until(settle::PACE, || self.refresh().map(|()| reached(self)))
    }

    /// Whether an `--until` or `--until-gone` is met, in any window of the app.
    fn holds(&self, until: &Until, windows: &[Window]) -> Result<bool> {
        let mut proven_absent = true;
        for window in windows.iter().filter(|window| until.locator.window().is_none_or(|own| own == window.id)) {
            match until.locator.search(self.cx, window, self.cx.sent) {
                Ok(found) if !found.matches.is_empty() => return Ok(until.present),
                Ok(found) => proven_absent &= found.view.is_complete(),
                Err(error) if matches!(error.code, Code::StaleRef | Code::WindowNotFound) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(!until.present && proven_absent)
    }
}

/// One try at having the window and the element ready for input.
fn ready(cx: &Cx, window: &Window, locator: Option<&Locator>, need: Need) -> Result<(Arc<View>, Option<usize>)> {
    // Accessibility would act straight through a modal dialog, in a way that no person could.
    if let Some(dialog) = target::blocker(window, &cx.windows()?) {
        let message = format!("The dialog {} blocks this window.", target::describe(dialog));
        return Err(Code::NotActionable
            .error(message, format!("Answer it first: `deskhand see --window-id {}`.", dialog.id))
            .kind("modal"));
    }
    let Some(locator) = locator else { return Ok((cx.look(window, &Read::default())?, None)) };
    let found = locator.search(cx, window, false)?;
    let index = locator.single(cx, &found)?;
    locator.check_name(cx, &found.view, index)?;
    if need == Need::Enabled && found.view[index].is(States::DISABLED) {
        let message = format!("{} is disabled.", cx.row(&found.view, index)?.label());
        return Err(Code::NotActionable
            .error(message, "Do what enables it first, or raise --wait-for.")
            .kind("disabled"));
    }
    Ok((found.view, Some(index)))
}

/// What actions on one app take turns by.
pub fn turn_key(window: &Window) -> u64 {
    if window.app.pid == 0 { window.id.0 | 1 << 63 } else { window.app.pid.into() }
}

/// Of the same app, or a dialog that another process shows for it.
pub fn is_related(other: &Window, window: &Window) -> bool {
    other.same_app(window) || other.parent == Some(window.id) || window.parent == Some(other.id)
}

impl Drop for Act<'_, '_> {
    /// A refusal changes nothing, so a hover or a held button outlasts it. After an error mid-way, all is let go.
    fn drop(&mut self) {
        self.cx.memory().settling.remove(&turn_key(self.window()));
        if let Some(held) = self.held.take().filter(|held| !self.cx.sent && held.is_needed(self.window())) {
            self.cx.engine.parking.park(held, self.guard.take(), self.window().id, &self.cx.request.session);
        }
    }
}

//! Decides an action's effect from what was seen, and reports it with what changed.

use super::settle::{Scene, Settled};
use super::{Act, POLL, turn_key};
use crate::cx::Cx;
use crate::reply::{Effect, Outcome};
use crate::target;
use crate::tree::budget::Choice;
use crate::tree::diff::{Change, Report, diff};
use crate::tree::row::earns_ref;
use crate::tree::view::View;
use deskhand_model::{Code, Delivery, Disturbance, Element, Kind, Node, Read, Result, Role, States, Window};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

/// The rows of an action's diff.
const MOST_CHANGES: usize = 32;

/// Reads back the state that an action must lead to.
pub type Check<'a> = Box<dyn FnMut(&Cx, &View) -> Result<Verdict> + 'a>;

#[derive(Clone, Debug)]
pub enum Verdict {
    Met,
    /// `Partial` or `SuspectedNoop`, with what was found instead.
    Unmet(Effect, String),
    /// It cannot be read, so other evidence decides.
    Unknown,
}

/// That an element has, or has lost, a state. Unless `must`, an app may answer in some other way instead.
pub fn state_check<'a>(element: Element, state: States, wanted: bool, must: bool) -> Check<'a> {
    Box::new(move |_, view| {
        Ok(match view.node(&element) {
            Some(node) if node.is(state) == wanted && !(state == States::CHECKED && node.is(States::MIXED)) => {
                Verdict::Met
            }
            Some(_) if must => Verdict::Unmet(
                Effect::SuspectedNoop,
                format!("It is {} {}.", if wanted { "not" } else { "still" }, state.names().concat()),
            ),
            _ => Verdict::Unknown,
        })
    })
}

impl Act<'_, '_> {
    /// The wanted state holds already, so nothing is sent.
    pub fn unchanged(mut self, verb: &str) -> Result<Outcome> {
        self.await_untils()?;
        let (text, data) = (
            self.headline(Effect::Confirmed, verb, "already so"),
            json!({"changed": false, "evidence": ["readback"], "changes": []}),
        );
        Ok(Outcome::new(data, text).with_effect(Effect::Confirmed, None))
    }

    pub fn conclude(mut self, verb: &str, mut check: Option<Check>) -> Result<Outcome> {
        let (mut watch, delivery) = (self.watch(), self.delivery());
        self.cx.memory().settling.insert(turn_key(self.window()));
        let untils = match self.await_untils() {
            Err(error) if !error.is_kind("until") => return Err(error),
            untils => untils,
        };
        let proven = matches!(untils, Ok(true));
        let mut settled = self.settle(&mut watch, check.as_mut(), untils.is_ok() && !proven)?;
        let focused = settled.scene.view(self.window().id).cloned();
        // Letting go takes the focus away, and a field may reject its value only then.
        if self.let_go(&settled.scene) && matches!(settled.verdict, Verdict::Met) {
            settled = self.settle(&mut watch, check.as_mut(), false)?;
        }
        let Settled { scene, verdict, mut evidence } = settled;
        let pid = self.window().app.pid;
        let crashed =
            scene.windows.is_empty() && pid != 0 && !self.cx.backend.is_running(pid) && !self.may_end_app(verb);
        if crashed {
            evidence.clear();
        }
        let look = "Run `deskhand see` to learn what the app did.";
        let failed = |kind, message| Some(Code::ActionFailed.error(message, look).kind(kind));
        let (effect, error) = match verdict {
            Verdict::Met => {
                evidence = vec!["readback"];
                (Effect::Confirmed, None)
            }
            Verdict::Unmet(effect, found) if !proven => {
                evidence.clear();
                (effect, failed(if effect == Effect::Partial { "partial" } else { "no_effect" }, found))
            }
            _ if proven || !evidence.is_empty() => (Effect::Confirmed, None),
            _ if self.unanswered => (
                Effect::Unverifiable,
                failed("unanswered", "The app did not answer, so the input may not have arrived.".into()),
            ),
            _ if self.flags.strict => {
                (Effect::Unverifiable, failed("unverifiable", "Nothing shows that the input had an effect.".into()))
            }
            _ => (Effect::Unverifiable, None),
        };
        evidence.extend(proven.then_some("until"));

        let route = json!(self.route);
        let way = format!(
            "{}{}",
            route.as_str().unwrap_or_default(),
            if delivery == Delivery::Foreground { ", foreground" } else { "" }
        );
        let mut text = self.headline(effect, verb, &way);
        let mut data = json!({"route": route, "delivery": delivery, "evidence": evidence});
        if effect == Effect::Confirmed {
            data["changed"] = true.into();
        }
        self.report(&scene, focused, &mut data, &mut text)?;
        if crashed {
            text.push_str("\nThe app has ended, and may have crashed.");
            data["app_ended"] = true.into();
        }
        disturbed(self.guard.as_ref().map(|guard| guard.disturbances()).unwrap_or_default(), &mut data, &mut text);
        if let Some(held) = self.held.take() {
            self.cx.engine.parking.park(held, self.guard.take(), self.window().id, &self.cx.request.session);
        }
        Ok(Outcome::new(data, text).with_effect(effect, error.or(untils.err())))
    }

    /// A crash closes an app's windows just as Quit does, and only its parent can tell which it was.
    fn may_end_app(&self, verb: &str) -> bool {
        const LEAVING: &str = "quit exit close ok cancel yes no done finish discard q w f4 escape return";
        let said = format!("{verb} {}", self.label).to_lowercase();
        let mut words = said.split(|character: char| !character.is_alphanumeric());
        let in_dialog = self.window().parent.is_some() || self.window().kind == Kind::Dialog;
        !self.unanswered && (in_dialog || words.any(|word| LEAVING.split(' ').any(|own| own == word)))
    }

    fn headline(&self, effect: Effect, verb: &str, way: &str) -> String {
        let subject = if self.label.is_empty() { String::new() } else { format!(" {}", self.label) };
        format!("{effect}: {verb}{subject} in {} ({way})", target::describe(self.window()))
    }

    /// Drops the hand, unless that would undo the action. Tells whether it did.
    fn let_go(&mut self, scene: &Scene) -> bool {
        let window = scene.windows.iter().find(|window| window.id == self.view.window.id);
        // A page closes its suggestions and drop-downs when it loses the focus.
        let offers = scene.view(self.window().id).is_some_and(|now| {
            let added = diff(&self.first, now, false).into_iter().filter(|change| matches!(change, Change::Added(_)));
            let is_choice = |node: &Node| {
                node.role == Role::Dialog
                    || (node.is_interactive() && matches!(node.role, Role::ListItem | Role::MenuItem))
            };
            added.map(|change| change.node(&self.first, now)).any(is_choice)
                || now.focused().is_some_and(|index| now[index].is(States::EXPANDED) && now[index].is(States::POPUP))
        });
        if offers && self.delivery() == Delivery::Background {
            return false;
        }
        self.held.take_if(|held| !window.is_some_and(|window| held.is_needed(window))).is_some()
    }

    /// Tells whether they came to hold because of the action.
    fn await_untils(&mut self) -> Result<bool> {
        /// Left for the last look, which shows what happened instead.
        const RESERVE: Duration = Duration::from_millis(300);
        if self.untils.is_empty() {
            return Ok(false);
        }
        let left = self.cx.deadline.left();
        let all_hold = || {
            let windows = self.related_windows()?;
            self.untils.iter().try_fold(true, |all, until| Ok(all && self.holds(until, &windows)?))
        };
        if self.cx.deadline.at_most(left - RESERVE.min(left / 3)).until(POLL, all_hold)? {
            return Ok(self.untils.iter().any(|until| !until.held_before));
        }
        Err(Code::Timeout
            .error(
                "What --until or --until-gone asked for did not come about.",
                "Run `deskhand see`, or wait on with `deskhand verify`.",
            )
            .kind("until"))
    }

    fn report(&mut self, scene: &Scene, focused: Option<Arc<View>>, data: &mut Value, text: &mut String) -> Result<()> {
        let mut report = Report::default();
        let missing = |window: &Window, from: &[Window]| from.iter().all(|other| other.id != window.id);
        for closed in self.windows.iter().filter(|window| missing(window, &scene.windows)) {
            report.window(closed, false);
        }
        for opened in scene.windows.iter().filter(|window| missing(window, &self.windows)) {
            report.window(opened, true);
            introduce(self.cx, opened, &mut report)?;
        }
        if self.cx.quiet {
            report.write(data, text);
            return Ok(());
        }
        let mut unknown = !missing(self.window(), &scene.windows) && scene.view(self.window().id).is_none();
        for (before, after) in std::iter::once(&self.first)
            .chain(&self.others)
            .filter_map(|before| Some((before, scene.view(before.window.id)?)))
        {
            // The focus comes and goes with our hand, so it is told apart.
            let mut changes = diff(before, after, true);
            changes.retain(|change| !change.is_only(States::FOCUSED, before, after));
            let omitted = report.omitted;
            report.add(self.cx, before, after, &changes, MOST_CHANGES)?;
            unknown |= !(before.is_complete() && after.is_complete());
            if omitted == report.omitted {
                self.cx.caught_up(before, after);
            }
        }
        report.write(data, text);
        if let Some(view) = focused
            && let Some(index) = view
                .focused()
                .filter(|index| Some(&view[*index].element) != self.subject.as_ref() && view[*index].is_interactive())
            && self.view.focused().is_some_and(|old| self.view[old].element != view[index].element)
        {
            let row = self.cx.row(&view, index)?;
            text.push_str(&format!("\nfocus is on {}", row.label()));
            data["focused"] = json!(row);
        }
        if unknown {
            text.push_str("\n(the window could not be read whole, so more may have changed)");
            data["complete"] = false.into();
        }
        Ok(())
    }
}

/// Adds the rows of a window that has just opened, so that the caller can answer it without another look.
pub fn introduce(cx: &mut Cx, window: &Window, report: &mut Report) -> Result<()> {
    const PATIENCE: Duration = Duration::from_millis(1500);
    if cx.quiet {
        return Ok(());
    }
    let whole_time = cx.deadline.clone();
    cx.deadline = whole_time.at_most(PATIENCE);
    let view = cx.read(window, &Read::default(), true);
    cx.deadline = whole_time;
    let Ok(view) = view else { return Ok(()) };
    let view = cx.with_opaque(&view, 0);
    let mut choice = Choice::new(&view, 0, false);
    // A file chooser has a list of places and one of files, and is answered with a path.
    let lists = (0..view.len()).filter(|index| view[*index].role.is_collection() && view.is_shown(*index));
    if window.is_dialog() && lists.count() > 1 {
        choice.fold_collections();
    }
    choice.limit_rows(MOST_CHANGES.saturating_sub(report.changes.len()).max(1));
    for line in choice.lines() {
        if line.index == 0 {
            report.omitted += line.cut;
        } else {
            let mut row = cx.row_with(&view, line.index, earns_ref(&view[line.index]) || line.cut > 0, false)?;
            (row.children_count, row.subtree_truncated) = (line.cut, line.cut > 0);
            report.row('+', "added", row, None);
        }
    }
    Ok(())
}

pub fn disturbed(disturbances: Vec<Disturbance>, data: &mut Value, text: &mut String) {
    for disturbance in &disturbances {
        text.push_str(match disturbance {
            Disturbance::Focus => "\ndisturbed: the app took the keyboard, which was given back",
            Disturbance::Stacking => "\ndisturbed: a window rose over the person's, and was put back",
        });
    }
    if !disturbances.is_empty() {
        data["disturbed"] = json!(disturbances);
    }
}

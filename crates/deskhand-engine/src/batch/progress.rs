//! Which window each step of a batch goes to, and what the batch has changed in the end.
//!
//! A step with no target of its own goes to the newest window that earlier steps opened, as a person's attention
//! would. If that lacks its element and an older one has it, it goes there.

use super::Observe;
use super::step::{Kind, Step};
use crate::args::Within;
use crate::cx::Cx;
use crate::op::{Entry, Spec};
use crate::params::Params;
use crate::reply::Outcome;
use crate::target;
use crate::tree::address::Address;
use crate::tree::diff::{Report, diff};
use crate::tree::view::View;
use deskhand_model::{Deadline, Read, Result, States, Window, WindowId};
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

/// The rows of the final diff.
const MOST_CHANGES: usize = 80;
/// For the last look, even when the steps have used up the batch's time.
const LAST_LOOK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Progress {
    /// The window of the running step, in place of the session's.
    pub window: Option<Window>,
    target: Params,
    /// What the target turned out to be, or the app that a step launched.
    home: Option<Window>,
    launched: bool,
    opened: Vec<WindowId>,
    /// Each window as it was before the first step that acted on it.
    first: Vec<Arc<View>>,
}

impl Progress {
    pub fn new(target: Params) -> Self {
        Self { target, ..Self::default() }
    }

    pub fn has_target(&self) -> bool {
        !self.target.is_empty()
    }

    pub fn keep_first<'a>(&mut self, views: impl Iterator<Item = &'a Arc<View>>) {
        for view in views.filter(|view| !self.opened.contains(&view.window.id)) {
            if self.first.iter().all(|kept| kept.window.id != view.window.id) {
                self.first.push(view.clone());
            }
        }
    }

    pub fn run(cx: &mut Cx, step: &Step) -> Result<Outcome> {
        let mut progress = cx.batch.take().unwrap_or_default();
        let params = progress.aim(cx, step);
        cx.batch = Some(progress);
        let result = match step.kind {
            Kind::Vendor(cursor) => super::dialect::run(cx, step.entry, params?, cursor),
            _ => step.entry.parse(&params?)?.run(cx),
        };
        if let Some(progress) = &mut cx.batch {
            progress.note(step, cx.named.as_ref(), result.as_ref().ok());
        }
        result
    }

    fn aim(&mut self, cx: &Cx, step: &Step) -> Result<Params> {
        let (mut params, address) = (step.params.clone(), step.address());
        self.window = None;
        match (&self.home, &address) {
            _ if !step.follows() => {}
            (None, _) => params.extend(self.target.clone()),
            // A ref has its own window, which must be of the batch's app.
            (Some(home), Some(named @ Address::Ref { .. })) if !self.target.is_empty() && home.app.pid != 0 => {
                if !cx.referent(named, None)?.is_some_and(|(_, own)| self.opened.contains(&own.window)) {
                    params.insert("pid".into(), home.app.pid.into());
                }
            }
            (Some(home), _) => {
                let candidates = self.candidates(&cx.windows()?);
                let locator = address
                    .filter(|_| candidates.len() > 1)
                    .and_then(|address| cx.locator(&address, &Within::default()).ok());
                let has_it = |window: &&Window| {
                    locator.as_ref().is_some_and(|locator| {
                        locator.search(cx, window, true).is_ok_and(|found| !found.matches.is_empty())
                    })
                };
                self.window = Some(candidates.iter().find(has_it).or(candidates.first()).unwrap_or(home).clone());
            }
        }
        Ok(params)
    }

    /// The windows of the batch that are open, newest first.
    fn candidates(&self, windows: &[Window]) -> Vec<Window> {
        let ids = self.opened.iter().rev().copied().chain(self.home.as_ref().map(|home| home.id));
        ids.filter_map(|id| windows.iter().find(|window| window.id == id)).cloned().collect()
    }

    fn note(&mut self, step: &Step, named: Option<&Window>, outcome: Option<&Outcome>) {
        // With a target of its own, the batch returns to it after a step that names another.
        let moves = step.launches() || (self.target.is_empty() && !step.follows());
        if !moves && !step.follows() {
            return;
        }
        let strayed = self.target.is_empty()
            && named.is_some_and(|named| {
                self.home.iter().all(|home| !home.same_app(named)) && !self.opened.contains(&named.id)
            });
        if named.is_some() && (moves || strayed || self.home.is_none()) {
            (self.home, self.launched) = (named.cloned(), step.launches());
            self.opened.clear();
        }
        let changes = outcome.and_then(|outcome| outcome.data["changes"].as_array()).into_iter().flatten();
        let opened = changes.filter(|change| change["change"] == "opened");
        self.opened.extend(opened.filter_map(|change| change["id"].as_str()?.parse::<WindowId>().ok()));
    }

    /// A look that fails takes nothing away from what the steps have said.
    pub fn observe(&self, cx: &mut Cx, how: Observe, picture: bool, outcome: &mut Outcome) {
        cx.deadline = Deadline::after(cx.deadline.left().clamp(LAST_LOOK, 5 * LAST_LOOK));
        if let Err(error) = self.look(cx, how, picture, outcome) {
            outcome.text.push_str(&format!("\nnote: What changed is unknown. {}", error.message));
            outcome.data["observation_error"] = crate::reply::error_json(&error, false);
        }
    }

    fn look(&self, cx: &mut Cx, how: Observe, picture: bool, outcome: &mut Outcome) -> Result<()> {
        let windows = if self.home.is_some() || !self.first.is_empty() { cx.windows()? } else { Vec::new() };
        let last = self
            .candidates(&windows)
            .into_iter()
            .next()
            .or_else(|| target::again(self.home.as_ref()?, &windows).ok().cloned());
        let last = last.map(|last| target::front(&last, &windows).clone());
        let is_known = |window: &Window| self.first.iter().any(|first| first.window.id == window.id);
        // What the batch opened has no earlier state, and is shown whole.
        let is_new = |window: &Window| !is_known(window) && (self.launched || self.opened.contains(&window.id));
        let whole = last.as_ref().filter(|last| how == Observe::Full || is_new(last));
        let mut report = Report::default();
        for first in self.first.iter().filter(|first| whole.is_none_or(|whole| whole.id != first.window.id)) {
            let Some(window) = windows.iter().find(|window| window.id == first.window.id) else { continue };
            let now = cx.read(window, &Read::default(), true)?;
            let mut changes = diff(first, &now, false);
            changes.retain(|change| !change.is_only(States::FOCUSED, first, &now));
            if !changes.is_empty() {
                report.lines.push(format!("changes in {}:", target::describe(window)));
            }
            let omitted = report.omitted;
            report.add(cx, first, &now, &changes, MOST_CHANGES)?;
            if report.omitted == omitted {
                cx.caught_up(first, &now);
            }
            if !(first.is_complete() && now.is_complete()) {
                report.lines.push("(the window could not be read whole, so more may have changed)".into());
                outcome.data["complete"] = false.into();
            }
        }
        report.write(&mut outcome.data, &mut outcome.text);
        if let Some(last) = last.as_ref().filter(|_| whole.is_some() || picture) {
            let params = json!({"window_id": last.id, "image": picture, "no_elements": whole.is_none()});
            let seen =
                Entry::named("see", Spec::is_step)?.parse(params.as_object().unwrap_or(&Params::new()))?.run(cx)?;
            outcome.text.push_str(&format!("\n{}", seen.text));
            (outcome.data["observation"], outcome.image) = (seen.data, seen.image);
        }
        if let Some(last) = last {
            cx.session().target = Some(cx.named.insert(last).clone());
        }
        Ok(())
    }
}

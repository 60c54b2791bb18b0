//! Runs many operations as one call.

mod dialect;
mod progress;
mod step;

pub use dialect::Dialect;
pub use progress::Progress;
pub use step::Step;

use crate::Front;
use crate::args::Target;
use crate::cx::Cx;
use crate::op::Touches;
use crate::params::Params;
use crate::reply::{Effect, Outcome, Reply};
use crate::text::plural;
use clap::ValueEnum;
use deskhand_model::{Code, Error, Result, WindowId};
use serde_json::{Value, json};
use std::time::Duration;

pub const MOST_BYTES: usize = 1 << 20;
const MOST_STEPS: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Observe {
    #[default]
    Diff,
    Full,
    None,
}

/// A batch whose every step is valid.
pub struct Plan {
    steps: Vec<Step>,
    predicates: Vec<Step>,
    /// The batch's own target, as parameters.
    target: Params,
    time: Duration,
    keep_going: bool,
    observe: Observe,
}

/// What the steps have come to so far.
#[derive(Default)]
struct Tally {
    lines: Vec<String>,
    effects: Vec<Effect>,
    sent: bool,
    failure: Option<Error>,
    /// The window that the last line named.
    window: Option<WindowId>,
}

impl Plan {
    pub fn new(
        mut steps: Vec<Step>,
        mut predicates: Vec<Step>,
        target: &Target,
        foreground: bool,
        keep_going: bool,
        observe: Observe,
    ) -> Result<Self> {
        if steps.is_empty() && predicates.is_empty() {
            return Err(Code::InvalidArgs.error("There are no steps.", "Give at least one.").detail("field", "steps"));
        }
        let target = json!({
            "app": target.app, "pid": target.pid, "window_id": target.window_id,
            "window_title": target.window_title, "window_index": target.window_index,
        });
        let target: Params = target
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        let (mut time, mut launched) = (Duration::ZERO, false);
        for step in steps.iter_mut().chain(&mut predicates) {
            if foreground && step.entry.takes("foreground") {
                step.params.insert("foreground".into(), true.into());
            }
            // Quitting and closing never take a target for granted, but the batch has named one.
            if !launched && step.follows() && step.parse().is_err() {
                step.params.extend(target.clone());
            }
            time += step.parse()?.timeout;
            launched |= step.launches();
        }
        Ok(Self { steps, predicates, target, time, keep_going, observe })
    }

    pub fn time(&self) -> Duration {
        self.time
    }

    pub fn run(self, cx: &mut Cx) -> Result<Outcome> {
        for step in self.steps.iter().chain(&self.predicates) {
            step.parse()?.permit(cx).map_err(|error| step.blame(&error))?;
        }
        (cx.batch, cx.quiet) = (Some(Progress::new(self.target.clone())), true);
        let (mut tally, mut data) = (Tally::default(), json!({}));
        let mut results = Vec::new();
        for step in &self.steps {
            if tally.failure.is_some() && (!self.keep_going || cx.deadline.check().is_err()) {
                tally.lines.push(format!("({} not run)", plural(self.steps.len() - results.len(), "later step")));
                break;
            }
            results.push(tally.run(cx, step));
        }
        data["steps"] = results.into();
        if let Some(step) = tally.failure.as_ref().and_then(|error| error.details.get("step")) {
            data["failed_step"] = step.clone();
        }
        let judged = !self.predicates.is_empty() && (tally.failure.is_none() || self.keep_going);
        if judged {
            data["verify"] = self.predicates.iter().map(|predicate| tally.run(cx, predicate)).collect();
        }

        let effect = match tally.failure {
            Some(_) if tally.sent => Some(Effect::Partial),
            Some(_) => Some(Effect::Refused),
            None if tally.effects.is_empty() => None,
            None if judged || tally.effects.iter().all(|effect| *effect == Effect::Confirmed) => {
                Some(Effect::Confirmed)
            }
            None => Some(Effect::Unverifiable),
        };
        let headline = format!(
            "{}: batch of {}",
            effect.map_or("done".into(), |effect| effect.to_string()),
            plural(self.steps.len(), "step")
        );
        let mut outcome = Outcome::new(data, [headline].into_iter().chain(tally.lines).collect::<Vec<_>>().join("\n"));
        let progress = cx.batch.take().unwrap_or_default();
        (cx.sent, cx.quiet) = (tally.sent, false);
        // A model that works by pixels has nothing but a new picture to go on.
        let by_pixels = self.steps.iter().rev().take_while(|step| !step.pictures()).any(Step::aims_at_pixels);
        let picture = by_pixels && cx.request.front != Front::CommandLine && cx.session().last_image.is_some();
        if self.observe != Observe::None && cx.deadline.check_cancel().is_ok() {
            progress.observe(cx, self.observe, picture, &mut outcome);
        }
        (outcome.effect, outcome.exit, outcome.error) = (effect, tally.failure.is_some().into(), tally.failure);
        Ok(outcome)
    }
}

impl Tally {
    /// Gives the step's envelope.
    fn run(&mut self, cx: &mut Cx, step: &Step) -> Value {
        let spec = &step.entry.spec;
        (cx.op, cx.sent, cx.named) = (spec.name(), false, None);
        let began = cx.begin_record();
        let result = cx.deadline.check().and_then(|()| Progress::run(cx, step));
        self.sent |= cx.sent;
        self.effects.extend(result.as_ref().ok().and_then(|outcome| outcome.effect));
        let unmet = || {
            Code::ActionFailed
                .error("It does not hold, or cannot be told.", "Look at what the window shows instead.")
                .kind("predicate")
        };
        let error = match &result {
            Ok(outcome) if spec.touches == Touches::NothingAndJudges => (outcome.exit != 0).then(unmet),
            Ok(outcome) => outcome.error.clone(),
            Err(error) => Some(error.clone()),
        };
        let reply = Reply::new(spec, result, cx.sent, cx.named.as_ref());
        cx.record(began, step.entry, &step.params, Some(step.label()), &reply);
        let Reply { mut envelope, text, complaint, .. } = reply;
        // A window is named once for as long as the steps stay in it.
        let same = cx.named.as_ref().filter(|window| self.window.replace(window.id) == Some(window.id));
        let text = same
            .map_or(text.clone(), |window| text.replacen(&format!(" in {}", crate::target::describe(window)), "", 1));
        // The first failure is the batch's own error, and is told there in full.
        let told = match (&error, &self.failure) {
            (Some(error), None) if text.is_empty() => {
                format!("{}: {} {}", envelope["effect"].as_str().unwrap_or("error"), spec.command, error.code)
            }
            (Some(_), Some(_)) => format!("{text}\n{complaint}").trim().into(),
            _ => text,
        };
        self.lines.push(format!("{} {}", step.label(), told.replace('\n', "\n  ")));
        self.failure = self.failure.take().or(error.map(|error| step.blame(&error)));
        let mut numbered = json!({"step": step.number, "op": spec.name()});
        if let (Some(numbered), Some(envelope)) = (numbered.as_object_mut(), envelope.as_object_mut()) {
            envelope.shift_remove("command");
            numbered.append(envelope);
        }
        numbered
    }
}

/// The items of a list of steps.
fn items(list: Value, field: &str) -> Result<Vec<Value>> {
    let items = match list {
        Value::Array(items) => items,
        Value::Object(_) => vec![list],
        _ => {
            let hint = r#"Write it like [{"op":"click","on":"button:Save"}]."#;
            return Err(Code::InvalidArgs.error(format!("The field {field} is no list."), hint).detail("field", field));
        }
    };
    if items.len() > MOST_STEPS {
        let message = format!("The field {field} has {} items, and the limit is {MOST_STEPS}.", items.len());
        return Err(Code::LimitExceeded
            .error(message, "Send them in parts.")
            .detail("step", MOST_STEPS + 1)
            .detail("field", field));
    }
    Ok(items)
}

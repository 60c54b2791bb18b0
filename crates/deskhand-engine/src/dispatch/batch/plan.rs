//! Validates the steps of a batch, and runs them.

use super::dialect;
use super::observation::{Observation, Observe};
use super::report::BatchReport;
use super::routing::Router;
use super::step::{Kind, Step};
use crate::context::CallContext;
use crate::dispatch::runner;
use crate::protocol::args::Target;
use crate::protocol::printer::Printer;
use crate::protocol::request::{Params, Progress};
use crate::protocol::role::ParamRole;
use crate::protocol::values::Foreground;
use crate::tree::view::View;
use deskhand_model::{Code, Result, WindowId};
use std::sync::Arc;
use std::time::Duration;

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

/// A batch that is running.
struct Run {
    router: Router,
    report: BatchReport,
    /// Each window as it was before the first step that acted on it.
    baselines: Vec<Arc<View>>,
    /// A window is named once for as long as the steps stay in it.
    last_named: Option<WindowId>,
    /// A step has aimed at pixels since the last picture.
    picture_is_old: bool,
}

impl Plan {
    pub fn new(
        mut steps: Vec<Step>,
        mut predicates: Vec<Step>,
        target: &Target,
        foreground: Foreground,
        keep_going: bool,
        observe: Observe,
    ) -> Result<Self> {
        if steps.is_empty() && predicates.is_empty() {
            return Err(Code::InvalidArgs.error("There are no steps.", "Give at least one.").detail("field", "steps"));
        }
        let (target, mut time, mut launched) = (target.to_params(), Duration::ZERO, false);
        for step in steps.iter_mut().chain(&mut predicates) {
            if foreground.0 {
                step.params.extend(step.entry.param_with(ParamRole::Foreground).map(|name| (name, true.into())));
            }
            // Quitting and closing require a target of their own, for which the batch's will do.
            if !launched && step.follows_batch() && step.parse().is_err() {
                step.params.extend(target.clone());
            }
            time += step.parse()?.timeout;
            launched |= step.entry.spec.launches;
        }
        Ok(Self { steps, predicates, target, time, keep_going, observe })
    }

    pub fn time(&self) -> Duration {
        self.time
    }

    pub fn run(self, cx: &CallContext) -> Result<BatchReport> {
        for step in self.steps.iter().chain(&self.predicates) {
            step.parse()?.permit(cx).map_err(|error| step.blame(&error))?;
        }
        let (router, report) = (Router::new(self.target), BatchReport::new(self.steps.len()));
        let mut run = Run { router, report, baselines: Vec::new(), last_named: None, picture_is_old: false };
        for step in &self.steps {
            if run.report.has_failed() && (!self.keep_going || cx.deadline().check().is_err()) {
                run.picture_is_old |= step.aims_at_pixels();
            } else {
                let (number, total) = (step.number as u64, self.steps.len() as u64);
                let note = format!("step {number} of {total}: {}", step.entry.spec.name());
                (cx.services.progress)(Progress { done: number.saturating_sub(1), total, note });
                run.step(cx, step);
            }
        }
        if !run.report.has_failed() || self.keep_going {
            self.predicates.iter().for_each(|predicate| run.step(cx, predicate));
        }
        if self.observe != Observe::None && cx.deadline().check_cancel().is_ok() {
            // A model that works by pixels has nothing but a new picture to go on.
            let picture = run.picture_is_old && cx.request.caller_kind.is_agent() && cx.session.last_image().is_ok();
            run.report.observation = Observation::take(cx, &run.router, &run.baselines, self.observe, picture);
        }
        Ok(run.report)
    }
}

impl Run {
    fn step(&mut self, batch: &CallContext, step: &Step) {
        let (desktop, spec) = (batch.desktop.for_step(), &step.entry.spec);
        let cx = CallContext {
            desktop,
            spec,
            is_step: true,
            lists_changes: false,
            record: Default::default(),
            ..batch.clone()
        };
        let finished = runner::run(&cx, step.entry, &step.params, Some(step.label()), |cx| {
            cx.deadline().check()?;
            let (params, default_window) = self.router.route(cx, step)?;
            let (cx, printer) =
                (&CallContext { default_window, ..cx.clone() }, Printer::new(&cx.named_windows, self.last_named));
            match step.kind {
                Kind::Vendor(vendor) => dialect::run(cx, step.entry, params, vendor, self.router.has_target(), printer),
                _ => step.entry.parse(&params)?.run(cx, printer),
            }
        });
        for view in cx.record.take().baselines {
            let id = view.window.id;
            if !self.router.has_opened(id) && self.baselines.iter().all(|known| known.window.id != id) {
                self.baselines.push(view);
            }
        }
        self.router.update(step, &finished);
        self.last_named = finished.window.as_ref().map(|window| window.id).or(self.last_named);
        self.picture_is_old = !finished.outcome.summary.has_image && (self.picture_is_old || step.aims_at_pixels());
        batch.record.borrow_mut().window.clone_from(&finished.window);
        self.report.add(step, finished);
    }
}

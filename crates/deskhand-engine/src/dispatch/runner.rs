//! What is the same for a call and for a step of a batch: each is traced, and ends as a [`Finished`].

use super::hints::word_hint;
use super::masking::{mask_outcome, masked_params};
use super::pausing::unless_paused;
use super::recent;
use super::reply::Finished;
use super::tracer::Tracer;
use crate::action::secret_values;
use crate::context::CallContext;
use crate::locate::with_exit;
use crate::op::Entry;
use crate::protocol::output::Outcome;
use crate::protocol::request::Params;
use crate::protocol::spec::OpKind;
use deskhand_model::Result;

/// `cx` must be fresh: nothing sent, and nothing in its record. `step` is the label of a step.
pub fn run(
    cx: &CallContext,
    entry: &Entry,
    params: &Params,
    step: Option<String>,
    work: impl FnOnce(&CallContext) -> Result<Outcome>,
) -> Finished {
    let tracer = Tracer::begin(cx, entry);
    let cx =
        &CallContext { takes_pictures: tracer.as_ref().is_some_and(|tracer| tracer.options.pictures), ..cx.clone() };
    let named_before = cx.named_windows.current();
    let result =
        unless_paused(cx, &entry.spec, || secret_values::recall(cx).and_then(|()| work(cx))).map_err(|error| match cx
            .window()
        {
            // A launch reports the end of its own process, which is not that of the window that a relaunch has closed.
            Some(window) if !entry.spec.launches => with_exit(cx, &window, error),
            _ => error,
        });
    let mut finished = Finished::new(Some(&entry.spec), result, cx.desktop.has_sent(), cx.window());
    // A text may name another window in words of its own, as an error does. The next must then say where it is.
    let is_elsewhere = finished.window.as_ref().is_some_and(|window| Some(window.id) != named_before);
    if is_elsewhere && cx.named_windows.current() == named_before {
        cx.named_windows.set_current(None);
    }
    let error = &mut finished.outcome.summary.error;
    *error = error.take().map(|error| word_hint(error, cx.request.caller_kind));
    let masks = cx.desktop.masking().masks.distinctive();
    mask_outcome(&masks, &mut finished.outcome);
    let params = &masked_params(&masks, params);
    if let Some(activity) = cx.settings.activity.as_ref().filter(|_| entry.spec.kind == OpKind::Action)
        && let Err(error) = activity.add(&recent::describe(cx, entry, params, &finished))
    {
        finished.outcome.summary.warn(format!("The sandbox's list of actions lacks this one: {error}."));
    }
    // A trace that cannot be written does not fail a call that has done its work.
    if let Some(Err(error)) = tracer.map(|tracer| tracer.end(cx, entry, params, step, &finished)) {
        finished.outcome.summary.warn(format!("The trace is incomplete. {}", error.message));
    }
    finished
}

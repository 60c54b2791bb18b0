//! What a pause does to a call. One that is running is cancelled, and so ends as it would at Ctrl-C.

use crate::context::CallContext;
use crate::pause::{Pause, paused};
use crate::protocol::output::Outcome;
use crate::protocol::spec::{PauseRule, Spec};
use deskhand_model::{Cancelled, Code, Error, ErrorKind, Result};
use std::sync::Arc;

pub const NOTICE: &str =
    "The person paused this desktop and has handed it back. They may have acted on it, so look again before you act.";

pub fn or_paused(cancelled: Cancelled, pause: &Pause) -> Cancelled {
    let pause = pause.clone();
    Arc::new(move || cancelled() || pause.is_paused())
}

/// Does the work of a call or a step unless the desktop is paused, and reports a pause that comes meanwhile.
pub fn unless_paused(cx: &CallContext, spec: &Spec, work: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    if spec.pause != PauseRule::Obeys {
        return work();
    }
    cx.settings.pause.check()?;
    let result = work();
    if !cx.settings.pause.is_paused() {
        return result;
    }
    let stopped = paused(match cx.desktop.has_sent() {
        true => "The person paused this desktop during the call, after some or all of its input was sent.",
        false => "The person paused this desktop during the call.",
    });
    let is_cut_short = |error: &Error| error.code == Code::Timeout;
    match result {
        Ok(frames_so_far) if spec.records => Ok(frames_so_far.failed(stopped)),
        // What an action did must be told. What a read saw may already be the person's doing.
        Ok(outcome) if spec.acts() && outcome.summary.error.as_ref().is_some_and(is_cut_short) => {
            Ok(outcome.failed(stopped))
        }
        Ok(mut outcome) if spec.acts() => {
            if !outcome.summary.error.as_ref().is_some_and(|error| error.is_kind(ErrorKind::Paused)) {
                outcome.summary.warn(stopped.message.clone());
            }
            Ok(outcome)
        }
        _ => Err(stopped),
    }
}

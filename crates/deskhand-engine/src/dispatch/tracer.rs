//! Writes a call or a step to its session's trace.

use super::reply::Finished;
use crate::context::CallContext;
use crate::op::Entry;
use crate::protocol::effect::Evidence;
use crate::protocol::request::Params;
use crate::protocol::spec::{Exposure, OpKind};
use crate::session::memory::SessionState;
use crate::trace::record::{Record, RecordedError, RecordedWindow, VERSION};
use crate::trace::redact::Redactor;
use crate::trace::replay::recorder::{Call, restate};
use crate::trace::replay::step::is_replayed;
use crate::trace::{Options, Trace};
use deskhand_model::{Picture, Result, Window};
use jiff::Timestamp;
use std::time::{Duration, Instant};

pub struct Tracer {
    trace: Trace,
    pub options: Options,
    time: Timestamp,
    started: Instant,
}

impl Tracer {
    /// `None` if the call is not traced.
    pub fn begin(cx: &CallContext, entry: &Entry) -> Option<Self> {
        (cx.request.traced && entry.spec.exposure != Exposure::OnlyAsCommand).then(|| {
            let trace = Trace::of(&cx.settings.state, &cx.request.session);
            Self { options: trace.options(), trace, time: Timestamp::now(), started: cx.deadline().now() }
        })
    }

    pub fn end(
        self,
        cx: &CallContext,
        entry: &Entry,
        params: &Params,
        step: Option<String>,
        finished: &Finished,
    ) -> Result<()> {
        let record = self.record(cx, entry, params, step, finished);
        let pictured = finished.window.as_ref().filter(|_| self.options.pictures && entry.spec.kind == OpKind::Action);
        let (before, after) =
            (cx.record.borrow_mut().picture_before.take(), pictured.and_then(|window| picture_after(cx, window)));
        self.trace.write(record, before, after)
    }

    fn record(
        &self,
        cx: &CallContext,
        entry: &Entry,
        params: &Params,
        step: Option<String>,
        finished: &Finished,
    ) -> Record {
        let (summary, window, mut session) = (&finished.outcome.summary, finished.window.as_ref(), cx.session.state());
        let SessionState { typed, replay, .. } = &mut *session;
        let mut redactor = Redactor { keeps_text: self.options.text, secrets: typed };
        let read_back = summary.evidence.iter().flatten().any(|evidence| *evidence == Evidence::Readback);
        let (spec, command, given, scene) = (&entry.spec, &entry.command(), params, &cx.record.borrow().scene);
        let (params, any_redacted) = redactor.params(command, given, read_back);
        let (strategy, home) = (cx.request.strategy, cx.request.caller.variable("HOME"));
        let call = Call { spec, command, given, kept: &params, summary, scene, window, strategy, home };
        let replay = (finished.exit == 0 && is_replayed(spec)).then(|| restate(&call, &redactor, replay));
        // A message may quote a part of a parameter, and that of a batch may quote any step's.
        let keeps_message = !any_redacted && entry.spec.kind != OpKind::Batch;
        Record {
            version: VERSION,
            time: format!("{:.6}", self.time),
            duration_ms: cx.deadline().since(self.started).as_millis() as u64,
            op: entry.spec.name(),
            step,
            before: None,
            after: None,
            success: finished.exit == 0,
            effect: summary.effect,
            route: summary.delivered.and_then(|delivered| delivered.route),
            delivery: summary.delivered.map(|delivered| delivered.delivery),
            evidence: summary.evidence.clone(),
            disturbed: summary.disturbed.clone(),
            params,
            element: redactor.text(&cx.record.borrow().element),
            app: window.map(|window| redactor.text(&window.app.name)),
            window: window.map(|window| RecordedWindow { id: window.id, title: redactor.text(&window.title) }),
            changes: summary.changes.iter().map(|change| redactor.change(change)).collect(),
            error: summary.error.as_ref().map(|error| RecordedError {
                code: error.code,
                message: keeps_message.then(|| redactor.text(&error.message)),
            }),
            replay,
        }
    }
}

fn picture_after(cx: &CallContext, window: &Window) -> Option<Picture> {
    const TIMEOUT: Duration = Duration::from_secs(2);
    let desktop = cx.desktop.with_deadline(cx.deadline().detached(TIMEOUT));
    desktop.capture().window(&desktop.refreshed(window).ok()??).ok()
}

//! What a batch has changed in the end.

use super::routing::Router;
use crate::context::CallContext;
use crate::dispatch::reply::ErrorReport;
use crate::op::Op;
use crate::ops::see::{See, SeeOutput};
use crate::picture::InlineImage;
use crate::protocol::changes::{Changes, MAY_BE_INCOMPLETE};
use crate::protocol::output::Output;
use crate::protocol::printer::Printer;
use crate::session::add_changes;
use crate::tree::diff::diff_without_focus;
use crate::tree::ocr::changes::text_changes;
use crate::tree::view::{OcrState, View};
use clap::ValueEnum;
use deskhand_model::{Read, Result, Window};
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::Arc;
use std::time::Duration;

const MAX_CHANGES: usize = 80;
/// The final read gets this long even if the steps have used up the batch's time.
const MIN_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Observe {
    #[default]
    Diff,
    Full,
    None,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Observation {
    /// False if a window could not be read whole, so that more may have changed
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    #[serde(flatten)]
    pub changes: Option<Changes>,
    /// The window that the batch ended in, if it is new or all of it was asked for
    #[serde(rename = "observation", skip_serializing_if = "Option::is_none")]
    window: Option<SeeOutput>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<InlineImage>,
    /// Why what changed is unknown
    #[serde(rename = "observation_error", skip_serializing_if = "Option::is_none")]
    error: Option<ErrorReport>,
    /// The text of `window`, from when it still had its picture.
    #[serde(skip)]
    window_text: Option<String>,
}

impl Observation {
    /// `baselines` has each window as it was before the first step that acted on it. A failure is part of the result, and
    /// takes nothing away from what the steps have reported.
    pub fn take(cx: &CallContext, router: &Router, baselines: &[Arc<View>], mode: Observe, picture: bool) -> Self {
        let cx = &cx.with_deadline(cx.deadline().detached(cx.deadline().left().clamp(MIN_TIMEOUT, MAX_TIMEOUT)));
        let mut observation = Self::default();
        let result = observation.read(cx, router, baselines, mode, picture);
        Self { error: result.err().map(|error| ErrorReport::new(&error, false)), ..observation }
    }

    fn read(
        &mut self,
        cx: &CallContext,
        router: &Router,
        baselines: &[Arc<View>],
        mode: Observe,
        picture: bool,
    ) -> Result<()> {
        let windows = if router.has_home() || !baselines.is_empty() { cx.desktop.windows()? } else { Vec::new() };
        let current = router.current_window(&windows);
        // What the batch opened has no earlier state, and is shown whole.
        let is_new =
            |window: &Window| router.is_new(window.id) && baselines.iter().all(|before| before.window.id != window.id);
        let shown_whole =
            current.as_ref().filter(|window| mode == Observe::Full || is_new(window)).map(|window| window.id);
        let mut changes = Changes::default();
        for before in baselines.iter().filter(|before| Some(before.window.id) != shown_whole) {
            if let Some(window) = windows.iter().find(|window| window.id == before.window.id) {
                self.compare(cx, before, window, &mut changes)?;
            }
        }
        self.changes = Some(changes);
        let Some(window) = current else { return Ok(()) };
        if shown_whole.is_some() || picture {
            cx.access.permit_operation(&See::SPEC)?;
            let see = See::window(&window, picture, shown_whole.is_some());
            let cx = cx.within(See::SPEC.timeout + see.check()?);
            let mut seen = see.run(&cx)?;
            let mut text = Printer::default();
            seen.print(&mut text);
            (self.image, self.window_text, self.window) = (seen.image.take(), Some(text.finish()), Some(seen));
        }
        cx.retarget(&window);
        Ok(())
    }

    fn compare(&mut self, cx: &CallContext, before: &View, window: &Window, list: &mut Changes) -> Result<()> {
        let now = cx.desktop.ocr().fill_like(&cx.desktop.trees().read_after_input(window, &Read::default())?, before);
        let changes = [diff_without_focus(before, &now, false), text_changes(before, &now)].concat();
        if !changes.is_empty() {
            list.heading(window);
        }
        if add_changes(&cx.session, list, (before, &now), &changes, MAX_CHANGES)? {
            cx.session.advance_baseline(before, &now);
        }
        if [before, &now].iter().any(|view| !view.is_searched() || matches!(view.ocr, OcrState::Failed(_))) {
            list.remark(MAY_BE_INCOMPLETE.into());
            self.complete = Some(false);
        }
        Ok(())
    }

    pub fn print(&self, out: &mut Printer) {
        self.changes.iter().for_each(|changes| changes.print(out));
        out.lines(&self.window_text);
        self.window.iter().for_each(|seen| seen.record_window(out));
        out.notes(self.error.iter().map(|error| format!("What changed is unknown. {}", error.message)));
    }
}

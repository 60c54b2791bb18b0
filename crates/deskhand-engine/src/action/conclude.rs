//! After the input: watches the app until it has settled, and lists what changed.

use super::app_state::AppState;
use super::candidates::Baseline;
use super::driver::Driver;
use super::live_view::READ_INTERVAL;
use super::new_window::{MAX_CHANGES, report_new_window};
use super::pacing::Pacer;
use super::readback::Verdict;
use super::settle::{Findings, Sample, Settler, Timing};
use super::tracker::ChangeTracker;
use crate::context::CallContext;
use crate::desktop::Desktop;
use crate::protocol::changes::Changes;
use crate::tree::view::View;

use crate::locate::gaps;
use crate::session::add_changes;
use crate::session::volatility::Outstanding;
use crate::tree::diff::diff_without_focus;
use crate::tree::ocr::changes::text_changes;
use crate::tree::windows::contains;
use deskhand_model::{Code, ErrorKind, Read, Result};
use std::sync::Arc;
use std::time::Duration;

/// An app that has opened a window may be too busy with it to answer for the others.
const BUSY_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long an app with no tree may work on a menu's command before the action is reported without its result.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(3);

/// Samples the app until it has settled or time is nearly out, and returns the last sample. `elapsed` is the time since
/// the input.
pub fn settle(
    driver: &mut Driver,
    baseline: &Baseline,
    tracker: &mut ChangeTracker,
    readback: &mut impl FnMut(&Desktop, &View) -> Result<Verdict>,
    response_timeout: Option<Duration>,
    elapsed: Duration,
) -> Result<(Sample, Findings)> {
    let (desktop, deadline, window) = (&driver.cx.desktop, driver.cx.deadline(), driver.window().clone());
    let (toolkit_delay, started) = (desktop.system().toolkit_delay(&window), deadline.now());
    let mut settler = Settler::new(baseline, tracker, Timing { response_timeout, toolkit_delay, elapsed }, started);
    let is_treeless = desktop.trees().is_treeless(&window);
    // Pixels are judged by frames at short intervals.
    let (pacer, mut busy) = (Pacer::new(desktop, &window, is_treeless || driver.pixels.area().is_some()), false);
    // Reading a tree waits for its app. With none, the menu is seen to close while its dialog is still being built.
    let may_run_command = window.has_menu_open() && is_treeless;
    if std::mem::take(&mut driver.awaits_press) {
        pacer.await_press(&mut settler, toolkit_delay.saturating_sub(elapsed))?;
    }
    let sample = loop {
        let (began, mut state, ended) = (deadline.now(), observe(driver, &baseline.state)?, deadline.now());
        let own = state.windows.iter_mut().find(|own| own.id == window.id);
        let wants_frames = own.is_some_and(|own| driver.pixels.look(desktop, own, busy));
        let verdict = state.view(window.id).map_or(Ok(Verdict::Unknown), |view| readback(desktop, view))?;
        let sample = Sample { state, verdict, began, ended, busy };
        let is_at_rest = settler.is_settled(&sample);
        let is_open = matches!(sample.verdict, Verdict::Unknown) && settler.findings.evidence.is_empty();
        let runs_command = may_run_command
            && deadline.since(started) < COMMAND_TIMEOUT
            && sample.state.windows.iter().all(|own| contains(&baseline.state.windows, own))
            && pacer.is_busy();
        driver.has_settled = is_at_rest && !(wants_frames && is_open) && !runs_command;
        // A read that the deadline cut short would show less than this one.
        let reserve = 3 * deadline.since(began) + 4 * READ_INTERVAL;
        if driver.has_settled || deadline.left() < reserve + pacer.interval() {
            break sample;
        }
        busy = pacer.await_read(&mut settler, reserve)?;
    };
    let findings = settler.findings;
    for (window, site, lesson) in tracker.lessons(findings.outstanding != Outstanding::Response) {
        desktop.trees().learn(window, site.clone(), lesson);
    }
    Ok((sample, findings))
}

/// Reads the app's windows, and the trees of those that have a view in `before`.
fn observe(driver: &Driver, before: &AppState) -> Result<AppState> {
    let windows = driver.cx.desktop.related_windows(driver.window())?;
    let opened = windows.iter().any(|window| !contains(&before.windows, window));
    let desktop = if opened { &driver.cx.desktop.within(BUSY_TIMEOUT) } else { &driver.cx.desktop };
    let mut views = Vec::new();
    for window in windows.iter().filter(|window| before.view(window.id).is_some()) {
        let request = if window.id == driver.window().id { driver.live.request_without_ocr() } else { Read::default() };
        match desktop.trees().read_after_input(window, &request) {
            Ok(view) => views.push(view),
            Err(error) if error.code == Code::WindowNotFound || (opened && !error.is_kind(ErrorKind::Cancelled)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(AppState { windows, views })
}

/// Also returns whether the list is known to be complete. The first view of `before` is of the action's own window.
/// `drawn` has the same windows with their text from OCR.
pub fn list_changes(
    cx: &CallContext,
    before: &AppState,
    drawn: &[Arc<View>],
    now: &AppState,
) -> Result<(Changes, bool)> {
    let mut changes = Changes::default();
    before.windows.iter().filter(|window| !contains(&now.windows, window)).for_each(|closed| changes.closed(closed));
    for opened in now.windows.iter().filter(|window| !contains(&before.windows, window)) {
        report_new_window(cx, opened, &mut changes)?;
    }
    if !cx.lists_changes {
        return Ok((changes, true));
    }
    let own = &before.views[0].window;
    let mut complete = !contains(&now.windows, own) || now.view(own.id).is_some();
    for (old, new) in before.pairs(now) {
        let drawn = drawn.iter().find(|drawn| drawn.window.id == old.window.id).unwrap_or(old);
        let new = &cx.desktop.ocr().fill_like(new, drawn);
        let fits =
            add_changes(&cx.session, &mut changes, (old, new), &diff_without_focus(old, new, true), MAX_CHANGES)?;
        if add_changes(&cx.session, &mut changes, (drawn, new), &text_changes(drawn, new), MAX_CHANGES)? && fits {
            cx.session.advance_baseline(if drawn.is_read_by_ocr() { drawn } else { old }, new);
        }
        if let Some(failure) = gaps::ocr_failure(drawn).or_else(|| gaps::ocr_failure(new)) {
            changes.remark(format!("note: {failure}"));
            complete = false;
        }
        complete &= drawn.is_searched() && new.is_searched();
    }
    Ok((changes, complete))
}

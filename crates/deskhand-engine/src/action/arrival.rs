//! Waits for text that has been sent to arrive in its field.

use super::driver::Driver;
use super::gestures::{has_focus, press_keys};
use super::idle_time::IdleTime;
use super::live_view::READ_INTERVAL;
use super::readback::Verdict;
use super::text_readback::Expectation;
use crate::tree::view::View;
use deskhand_model::{Code, Error, ErrorKind, Gesture, Result, States, Text};
use std::time::Duration;

/// How long a field may take to complete what was typed. GTK waits 100 ms before it lists its completions.
const COMPLETION_DELAY: Duration = Duration::from_millis(130);
/// A read of the window competes with the keys that its app has yet to handle, so a busy app gets one only this often.
const BUSY_READ_INTERVAL: Duration = Duration::from_millis(500);
/// What is left of the call's time for its report.
const REPORT_TIME: Duration = Duration::from_millis(300);

/// Waits for as long as the field changes or the app is at work, and `patience` beyond that. Takes back an ending that
/// the field has added by itself.
pub fn await_text(driver: &mut Driver, expectation: &Expectation, patience: Duration) -> Result<Verdict> {
    let (desktop, deadline) = (&driver.cx.desktop, driver.cx.deadline());
    driver.flush()?;
    let may_complete = driver.has_session() && !driver.node(expectation.element())?.is(States::MULTILINE);
    let hold = if may_complete { COMPLETION_DELAY } else { Duration::ZERO };
    let (mut last, mut changed, mut erased_from) = (None, deadline.now(), Vec::new());
    let (mut idle_time, mut idle) = (IdleTime::start(driver.cx, driver.window()), Duration::ZERO);
    let mut idle_at_change = idle;
    // What was read before the input remains the baseline of its evidence.
    let (mut view, mut view_read) = (driver.view().clone(), deadline.now());
    let mut is_view_fresh = true;
    loop {
        let began = deadline.now();
        let now = read_field(driver, expectation, &view)?;
        if now != last {
            (changed, idle_at_change) = (deadline.now(), idle);
        }
        let verdict = expectation.verdict(&view, now.as_ref());
        let is_met = matches!(verdict, Verdict::Met);
        if (is_met && began >= changed + hold) || (!is_met && idle >= idle_at_change + patience) {
            return Ok(verdict);
        }
        // Each text is tried once, so that a field which takes no key is not sent more.
        let erasing = now
            .as_ref()
            .filter(|now| !is_met && !erased_from.contains(*now))
            .and_then(|now| expectation.erasing_key(now));
        let may_erase = is_view_fresh && has_focus(&view, expectation.element());
        if let Some(key) = erasing.filter(|_| may_erase && driver.can_send(Gesture::Keys)) {
            driver.open_session(Gesture::Keys)?;
            press_keys(driver, &[key])?;
            driver.flush()?;
            erased_from.extend(now.clone());
            idle_at_change = idle;
        }
        if deadline.left() < REPORT_TIME + 2 * deadline.since(began) {
            return if is_met { Ok(verdict) } else { Err(still_queued()) };
        }
        last = now;
        deadline.sleep(READ_INTERVAL.max(deadline.since(changed) / 20))?;
        let is_busy = std::mem::replace(&mut idle, idle_time.measure(deadline.now())) == idle;
        is_view_fresh = !is_met && (!is_busy || erasing.is_some() || deadline.since(view_read) >= BUSY_READ_INTERVAL);
        if is_view_fresh {
            let Some(window) = desktop.refreshed(&view.window)? else { return Ok(Verdict::Unknown) };
            view = desktop.trees().read_after_input(&window, &driver.live.request())?;
            view_read = deadline.now();
        }
    }
}

/// `None` if the field has gone.
pub fn read_field(driver: &Driver, expectation: &Expectation, view: &View) -> Result<Option<Text>> {
    match expectation.read(&driver.cx.desktop, view) {
        Err(error) if error.is_kind(ErrorKind::Gone) => Ok(None),
        read => read,
    }
}

pub fn still_queued() -> Error {
    let hint = "Do not send it again: wait for it with `deskhand verify`. Raise --timeout for this app.";
    Code::Timeout.error("The app is still at work, and the text may yet arrive.", hint).kind(ErrorKind::AppBusy)
}

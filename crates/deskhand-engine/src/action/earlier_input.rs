//! Waits for an app to handle what earlier calls have sent, so that this call does not redirect it.

use super::idle_time::IdleTime;
use crate::context::CallContext;
use deskhand_model::{Code, Error, ErrorKind, KeyedGuard, Result, Window};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(15);
/// An app that has been idle for this long has no paste left to handle.
const REST_TIME: Duration = Duration::from_millis(300);

/// An app may answer accessibility while its events wait: GTK 3 (3.24) holds them from a pointer's motion until it has
/// had time to draw. If this action moved the focus meanwhile, the earlier keys would go to its element.
pub fn await_queued_input(cx: &CallContext, window: &Window) -> Result<()> {
    cx.desktop.system().await_input(window)?.then_some(()).ok_or_else(earlier_input_queued)
}

/// Takes the clipboard's lock, once the app is done with an earlier paste, for which it would take the new content too.
/// Other apps can paste during that wait. A read does not show that it is done, since it may read more than once.
pub fn lock_clipboard(cx: &CallContext, window: &Window) -> Result<KeyedGuard> {
    let (clipboard, deadline) = (cx.desktop.clipboard(), cx.deadline());
    if clipboard.is_pasting(window) {
        let mut idle_time = IdleTime::start(cx, window);
        if !deadline.until(POLL, || Ok(idle_time.measure(deadline.now()) >= REST_TIME))? {
            return Err(earlier_input_queued());
        }
        clipboard.mark_rested(window);
    }
    clipboard.lock()
}

fn earlier_input_queued() -> Error {
    let hint = "Wait for that with `deskhand verify`, or raise --timeout.";
    Code::Timeout
        .error("The app is busy, and may not have handled the input of an earlier call yet.", hint)
        .kind(ErrorKind::AppBusy)
}

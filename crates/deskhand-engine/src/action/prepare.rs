//! Before the input: waits until the window and the element are ready for it.

use super::earlier_input::await_queued_input;
use super::settle::RESPONSE_TIMEOUT;
use crate::context::CallContext;
use crate::desktop::WorkspaceVisit;
use crate::locate::{self, Locator, Purpose};
use crate::protocol::args::{ActionArgs, Target};
use crate::protocol::window::WindowRef;
use crate::session::memory::Unsettled;
use crate::tree::view::View;
use crate::tree::windows::{app_key, blocking_dialog};
use deskhand_model::{Code, Error, ErrorKind, Hint, KeyedGuard, Read, Result, States, Window};
use std::sync::Arc;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, PartialEq)]
pub enum Requirement {
    Enabled,
    /// A disabled element can still be hovered or scrolled to.
    Present,
}

/// A fresh view, and the element in it if one is named.
type Ready = (Arc<View>, Option<usize>);

/// Also takes the lock of the window's app.
pub fn wait_until_ready(
    cx: &CallContext,
    target: &Target,
    locator: Option<&Locator>,
    requirement: Requirement,
    timeout: Duration,
) -> Result<(Ready, KeyedGuard)> {
    let waiting = cx.deadline().at_most(timeout);
    let may_pass = |error: &Error| match error.code {
        Code::ElementNotFound | Code::NotActionable => true,
        Code::WindowNotFound => target.window_title.is_some(),
        _ => error.is_kind(ErrorKind::NotReady),
    };
    let mut lock = None;
    loop {
        let attempt = locate::window_for(cx, target, locator, Purpose::Act).and_then(|window| {
            if lock.as_ref().is_none_or(|(key, _)| *key != app_key(&window)) {
                // Released first, so that two calls never wait for each other's app.
                lock = None;
                let began = cx.deadline().now();
                lock = Some((app_key(&window), cx.desktop.lock_app(&window)?));
                cx.desktop.trees().discount_stall(&window, began);
            }
            // Apps describe a new selection in a status bar or a preview only after a pause, in case another follows.
            if let Some(elapsed) = cx.desktop.trees().since_selection(&window) {
                cx.deadline().sleep(RESPONSE_TIMEOUT.saturating_sub(elapsed).min(cx.deadline().left() / 4))?;
            }
            let ready = check_ready(cx, &window, locator, requirement)?;
            match cx.desktop.trees().unsettled(&window) {
                None => return Ok(ready),
                Some(Unsettled::InputQueued) => await_queued_input(cx, &window)?,
                Some(Unsettled::Responding) => {}
            }
            // The app answers again. Its response to earlier input must not be taken for the effect of this one.
            cx.deadline().sleep(RESPONSE_TIMEOUT)?;
            cx.desktop.trees().set_unsettled(&window, None);
            check_ready(cx, &window, locator, requirement)
        });
        match (attempt, lock.take()) {
            (Ok(ready), Some((_, lock))) => return Ok((ready, lock)),
            (Err(error), _) if !may_pass(&error) || waiting.left() < 2 * POLL => return Err(error),
            (_, kept) => lock = kept,
        }
        cx.deadline().sleep(POLL)?;
    }
}

pub fn check_ready(
    cx: &CallContext,
    window: &Window,
    locator: Option<&Locator>,
    requirement: Requirement,
) -> Result<Ready> {
    // Accessibility would act straight through a modal dialog, in a way that no person could.
    if let Some(dialog) = blocking_dialog(window, &cx.desktop.windows()?) {
        let message = format!("The dialog {} blocks this window.", WindowRef::of(dialog));
        return Err(Code::NotActionable
            .error(message, Hint::with("Answer it first: `deskhand see --window-id {}`.", [&dialog.id]))
            .kind(ErrorKind::Modal));
    }
    let Some(locator) = locator else { return Ok((cx.desktop.trees().read_passive(window, &Read::default())?, None)) };
    let (view, index) = locator.find_one(cx, window)?;
    locator.check_name(cx, &view, index)?;
    if requirement == Requirement::Enabled && view[index].is(States::DISABLED) {
        let message = format!("{} is disabled.", cx.session.show(&view, index)?.label());
        return Err(Code::NotActionable
            .error(message, "Do what enables it first, or raise --wait-for.")
            .kind(ErrorKind::Disabled));
    }
    Ok((view, Some(index)))
}

/// Foreground input needs its window on the current workspace. Returns whether that had to be arranged, and the visit if
/// the person was taken there.
pub fn reach_workspace<'a>(
    cx: &'a CallContext,
    window: &Window,
    args: &ActionArgs,
) -> Result<(bool, Option<WorkspaceVisit<'a>>)> {
    let Some(space) = window.space.filter(|_| args.foreground.0 && !window.on_screen) else { return Ok((false, None)) };
    let home = cx.desktop.system().spaces()?.current;
    let visit = if space == home {
        return Ok((false, None));
    } else if args.bring_to_current_space {
        cx.desktop.send().bring_to_space(window, home).map(|()| None)?
    } else if args.space_switch {
        Some(cx.desktop.send().visit_space(space, home)?)
    } else {
        let message = format!("{} is on another workspace.", WindowRef::of(window));
        return Err(Code::NotActionable
            .error(message, "Add --space-switch or --bring-to-current-space.")
            .kind(ErrorKind::OtherSpace));
    };
    let has_arrived = || Ok(cx.desktop.refreshed(window)?.is_none_or(|now| now.on_screen || now.minimized));
    cx.deadline().at_most(WorkspaceVisit::SWITCH_TIMEOUT).until(POLL, has_arrived)?;
    Ok((true, visit))
}

//! Finds the window that a call is about.

use super::ended::with_exit;
use super::matching::{current_target, matching, of_ref, pick, refuse_denied, successor};
use crate::context::CallContext;
use crate::policy::denied_app;
use crate::protocol::args::Target;
use crate::protocol::values::{Coords, Name, NumberList};
use crate::protocol::window::choose_window;
use crate::tree::windows::{is_dialog_of, shown_dialogs, topmost};
use deskhand_model::{Code, Error, ErrorKind, Result, Window, WindowId};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    Act,
}

/// Resolves a target, and makes it the session's. `implied` is the window of a ref.
pub fn window(cx: &CallContext, target: &Target, implied: Option<WindowId>, purpose: Purpose) -> Result<Window> {
    const PICTURE_TIMEOUT: Duration = Duration::from_secs(2);
    let window = resolve(cx, target, implied, purpose)?;
    cx.set_window(&window);
    if purpose == Purpose::Act && cx.takes_pictures && cx.record.borrow().picture_before.is_none() {
        cx.record.borrow_mut().picture_before = cx.desktop.within(PICTURE_TIMEOUT).capture().window(&window).ok();
    }
    Ok(window)
}

fn resolve(cx: &CallContext, target: &Target, implied: Option<WindowId>, purpose: Purpose) -> Result<Window> {
    let (mut windows, denied) = cx.desktop.partition_with_stand_ins()?;
    let stand_ins: Vec<_> = windows.extract_if(.., |window| window.is_stand_in()).collect();
    note_windows(cx, &windows);
    let remembered = cx.default_window.clone().or_else(|| cx.session.state().target.clone());
    let meant = implied.or(remembered.as_ref().filter(|_| target.is_empty()).map(|last| last.id));
    let is_meant = |window: &&Window| {
        meant.map_or(target.is_empty() && window.focused && purpose == Purpose::Read, |id| id == window.id)
    };
    if let Some(window) = denied.iter().find(is_meant) {
        return Err(denied_app(&window.app.name));
    }
    let target = &by_window_name(cx, target, &windows, &denied)?;
    let window = match (implied, remembered) {
        (Some(id), _) if stand_ins.iter().any(|own| own.id == id) => of_ref(id, target, &stand_ins)?,
        (Some(id), _) => of_ref(id, target, &windows)?,
        (None, _) if !target.is_empty() => match pick(target, &windows) {
            Err(absent) if may_mean_app(target, &absent) => pick(target, &stand_ins).map_err(|_| absent)?,
            picked => picked?,
        },
        // Once the app has a window, that is what is meant.
        (None, Some(last)) if last.is_stand_in() => {
            let own = windows.iter().find(|window| window.same_app(&last) && !window.is_shell());
            let own = own.map(|own| topmost(own, &windows));
            own.or(stand_ins.iter().find(|own| own.id == last.id)).ok_or_else(Window::closed)?
        }
        (None, Some(last)) => return follow(cx, &last, &windows),
        (None, None) => {
            let active = if purpose == Purpose::Read { active(cx)? } else { None };
            return active.ok_or_else(|| no_target(purpose));
        }
    };
    cx.session.set_target(window);
    Ok(window.clone())
}

fn note_windows(cx: &CallContext, windows: &[Window]) {
    if !cx.desktop.has_sent() {
        cx.note(|scene| scene.windows = windows.to_vec());
    }
}

/// Whether a target that names no open window may mean an app that runs without any.
fn may_mean_app(target: &Target, absent: &Error) -> bool {
    let is_absent =
        absent.code == Code::AppNotFound || (absent.code == Code::WindowNotFound && target.window_id.is_some());
    is_absent && target.window_title.is_none() && target.window_index.is_none()
}

/// The target, with an app's name in the menu replaced by the name that its windows have. Fails if the app is denied.
pub fn by_window_name(cx: &CallContext, target: &Target, permitted: &[Window], denied: &[Window]) -> Result<Target> {
    let named = |name: &str| Target { app: Some(Name(name.into())), ..Target::default() };
    let is_open = |name: &str, exact| [permitted, denied].iter().any(|own| matching(&named(name), own, exact).is_ok());
    let unknown = target.app.as_ref().filter(|name| !is_open(name, false));
    let program = unknown.and_then(|name| cx.desktop.system().find_app(name).ok()).filter(|program| program.installed);
    let name = program.and_then(|program| program.window_names.into_iter().find(|name| is_open(name, true)));
    let target = Target { app: name.map(Name).or(target.app.clone()), ..target.clone() };
    refuse_denied(&target, permitted, denied).map(|()| target)
}

/// The session's window, or the one that has taken over from it.
fn follow(cx: &CallContext, last: &Window, windows: &[Window]) -> Result<Window> {
    /// An app may close one window a while before it shows the next.
    const HANDOVER_TIMEOUT: Duration = Duration::from_secs(2);
    if let Ok(window) = current_target(last, windows) {
        cx.session.mark_target_used();
        return Ok(newest_dialog(cx, window, windows).clone());
    }
    let (older, mut next) = (cx.session.state().older_windows.clone(), None);
    cx.deadline().at_most(HANDOVER_TIMEOUT.min(cx.deadline().left() / 2)).until(HANDOVER_TIMEOUT / 80, || {
        let windows = cx.desktop.windows()?;
        next = successor(last, &older, &windows).map(|next| (next.clone(), topmost(next, &windows).clone()));
        Ok(windows.iter().any(|window| window.same_app(last) && !window.is_shell())
            || !cx.desktop.system().is_running(last.app.pid))
    })?;
    let (next, in_front) = next.ok_or_else(|| with_exit(cx, last, Window::closed()))?;
    cx.session.set_target(&next);
    Ok(in_front)
}

/// The window itself or, if it has no tree, the dialog that it has opened since it was named. Tk's dialogs take the
/// keyboard by a grab, and nothing says that they are modal. A batch chooses among its windows by itself.
fn newest_dialog<'a>(cx: &CallContext, window: &'a Window, windows: &'a [Window]) -> &'a Window {
    if cx.default_window.is_some() || !cx.desktop.trees().is_treeless(window) {
        return window;
    }
    let passed_over = cx.session.state().passed_over.clone();
    let next = |window: &&Window| shown_dialogs(window, windows).find(|dialog| !passed_over.contains(&dialog.id));
    topmost(std::iter::successors(Some(window), next).take(windows.len()).last().unwrap_or(window), windows)
}

fn active(cx: &CallContext) -> Result<Option<Window>> {
    /// While the focus passes from one window to another, none has it.
    const FOCUS_GAP: Duration = Duration::from_millis(150);
    let focused = || Ok(cx.desktop.windows()?.into_iter().find(|window| window.focused));
    cx.deadline().at_most(FOCUS_GAP).poll(FOCUS_GAP / 30, focused)
}

/// The windows of one app that a target names, with their dialogs, front to back. Never empty: an app with no window
/// gives its stand-in.
pub fn app_windows(cx: &CallContext, target: &Target, purpose: Purpose, exact: bool) -> Result<Vec<Window>> {
    let (mut all, denied) = cx.desktop.partition_with_stand_ins()?;
    let stand_ins: Vec<_> = all.extract_if(.., |window| window.is_stand_in()).collect();
    note_windows(cx, &all);
    let target = &by_window_name(cx, target, &all, &denied)?;
    let named: Vec<_> = match target.is_empty() {
        true => {
            let window = window(cx, target, None, purpose)?;
            if window.is_stand_in() {
                return Ok(vec![window]);
            }
            all.iter().filter(|other| other.same_app(&window) && other.is_shell() == window.is_shell()).collect()
        }
        false => match matching(target, &all, exact) {
            Err(absent) if may_mean_app(target, &absent) => matching(target, &stand_ins, exact).map_err(|_| absent)?,
            named => named?,
        },
    };
    let Some(first) = named.first() else { return Err(Window::closed()) };
    if !named.iter().all(|window| window.same_app(first)) {
        return Err(
            choose_window(Code::AmbiguousTarget, "Several processes match:", &named).with_hint("Name one by --pid.")
        );
    }
    cx.record.borrow_mut().window.get_or_insert((*first).clone());
    if first.is_stand_in() {
        return Ok(vec![(*first).clone()]);
    }
    let belongs = |window: &&Window| named.iter().any(|own| own.id == window.id || is_dialog_of(window, own));
    Ok(all.iter().filter(belongs).cloned().collect())
}

/// A window that the named process had, if deskhand closed its windows and it goes on.
pub fn lingering(cx: &CallContext, target: &Target) -> Result<Option<Window>> {
    let (permitted, denied) = cx.desktop.system().lingering()?;
    refuse_denied(target, &permitted, &denied)?;
    let named = matching(target, &permitted, true).unwrap_or_default();
    let Some(first) = named.first() else { return Ok(None) };
    if let Some(hidden) = denied.iter().find(|hidden| hidden.same_app(first)) {
        return Err(denied_app(&hidden.app.name));
    }
    if !named.iter().all(|window| window.same_app(first)) {
        return Err(Code::AmbiguousTarget.error("Several processes with no window match.", "Name one by --pid."));
    }
    Ok(Some((*first).clone()))
}

/// A pixel of a picture of the screen means the window that shows there, unless the caller names another.
pub fn target_at(
    cx: &CallContext,
    target: &Target,
    at: Option<NumberList<2>>,
    coords: Option<Coords>,
) -> Result<Target> {
    let framing =
        cx.session.last_image().ok().filter(|framing| framing.is_of_screen() && coords == Some(Coords::Image));
    let (Some(framing), Some(NumberList([x, y])), true) = (framing, at, target.is_empty()) else {
        return Ok(target.clone());
    };
    let nothing =
        || Code::WindowNotFound.error("No window's content is at that point.", "Take a new picture, or name a window.");
    let window = cx.desktop.capture().window_at(framing.screen_point(x, y)?)?.ok_or_else(nothing)?;
    Ok(Target { window_id: Some(window), ..Target::default() })
}

fn no_target(purpose: Purpose) -> Error {
    let hint = "Pass --app or --window-id; `deskhand window list` shows them.";
    match purpose {
        Purpose::Read => Code::WindowNotFound.error("No window is named, and none is active.", hint),
        Purpose::Act => Code::InvalidArgs.error("An action needs a window, and this session has named none yet.", hint),
    }
    .kind(ErrorKind::NoTarget)
}

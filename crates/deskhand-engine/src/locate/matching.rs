//! Which of the open windows a target means. These are pure functions of a list of windows.

use crate::policy::denied_app;
use crate::protocol::args::Target;
use crate::protocol::window::{WindowRef, choose_window};
use crate::text::{contains_ignoring_case, quoted, word};
use crate::tree::windows::{blocking_dialog, has_name, is_dialog_of, main_first, topmost, words};
use deskhand_model::{Code, ErrorKind, Result, Window, WindowId};

/// Reports a denied app as denied, and not as absent. The title is ignored, or a caller could guess it letter by letter.
pub fn refuse_denied(target: &Target, permitted: &[Window], denied: &[Window]) -> Result<()> {
    let app = Target { window_title: None, window_index: None, ..target.clone() };
    match matching(&app, denied, false) {
        Ok(found) if !app.is_empty() && matching(&app, permitted, false).is_err() => {
            Err(denied_app(&found[0].app.name))
        }
        _ => Ok(()),
    }
}

/// The windows that fit a target, front to back. With `exact`, a part of an app's name does not match.
pub fn matching<'a>(target: &Target, windows: &'a [Window], exact: bool) -> Result<Vec<&'a Window>> {
    let by_pid = target.pid.or_else(|| target.app.as_ref()?.to_lowercase().strip_prefix("pid:")?.parse().ok());
    let mut found: Vec<_> = match (by_pid, &target.app) {
        (Some(pid), _) => windows.iter().filter(|window| window.app.pid == pid).collect(),
        (None, Some(name)) => of_app(name, windows, exact),
        (None, None) => windows.iter().collect(),
    };
    if found.is_empty() && (by_pid.is_some() || target.app.is_some()) {
        let what = by_pid.map_or_else(
            || format!("is called {}", quoted(target.app.as_deref().unwrap_or_default())),
            |pid| format!("has pid {pid}"),
        );
        let mut running: Vec<_> =
            windows.iter().filter(|window| !window.is_shell()).map(|window| word(&window.app.name)).collect();
        running.sort();
        running.dedup();
        let others =
            if running.is_empty() { "None is running.".into() } else { format!("Running: {}.", running.join(", ")) };
        return Err(Code::AppNotFound.error(
            format!("No app with a window {what}. {others}"),
            "Name one of those, or start it with `deskhand app launch NAME`.",
        ));
    }
    let of_the_app = found.clone();
    if let Some(title) = &target.window_title {
        found.retain(|window| contains_ignoring_case(&window.title, &title.to_lowercase()));
        // A title that is a part of another must still be able to name its window.
        if found.iter().any(|window| window.title == title.0) {
            found.retain(|window| window.title == title.0);
        }
    }
    match target.window_id {
        Some(id) => found.retain(|window| window.id == id),
        None if found.iter().any(|window| !window.is_shell()) => found.retain(|window| !window.is_shell()),
        None => {}
    }
    if let Some(index) = target.window_index {
        found = found.get(index as usize).copied().into_iter().collect();
    }
    if found.is_empty() {
        return Err(choose_window(Code::WindowNotFound, "No window matches. There are:", &of_the_app));
    }
    Ok(found)
}

fn of_app<'a>(name: &str, windows: &'a [Window], exact: bool) -> Vec<&'a Window> {
    let wanted = words(name);
    let called = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
        windows.iter().filter(|window| window.app.aliases.iter().any(|alias| fits(alias))).collect()
    };
    let own: Vec<_> = windows.iter().filter(|window| words(&window.app.name) == wanted).collect();
    let aliased = called(&|alias| words(alias) == wanted);
    let partly = called(&|alias| !exact && has_name(alias, name));
    let named = [own, aliased, partly].into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    windows
        .iter()
        .filter(|window| {
            named.iter().any(|own| own.id == window.id || (own.same_app(window) && is_dialog_of(window, own)))
        })
        .collect()
}

pub fn pick<'a>(target: &Target, windows: &'a [Window]) -> Result<&'a Window> {
    let found = matching(target, windows, false)?;
    let by_app = !target.names_a_window();
    if let [only] = found[..] {
        return Ok(if by_app { topmost(only, windows) } else { only });
    }
    if let Some(main) = found.iter().find(|window| by_app && Some(window.id) == target.main_window) {
        return Ok(topmost(main, windows));
    }
    let one_app = found.iter().all(|window| window.same_app(found[0]));
    let only = |keep: &dyn Fn(&Window) -> bool| match found.iter().filter(|window| keep(window)).collect::<Vec<_>>()[..]
    {
        [only] => Some(*only),
        _ => None,
    };
    // Which of two processes has the focus is the person's business, and may change at any moment.
    let choice = only(&|window| window.modal && blocking_dialog(window, windows).is_none())
        .or(only(&|window| window.on_screen))
        .or(only(&|window| window.focused));
    choice.filter(|_| one_app).ok_or_else(|| choose_window(Code::AmbiguousTarget, "Several windows match:", &found))
}

pub fn of_ref<'a>(id: WindowId, target: &Target, windows: &'a [Window]) -> Result<&'a Window> {
    let window = windows.iter().find(|window| window.id == id).ok_or_else(Window::closed)?;
    if !target.is_empty() && !matching(target, windows, false)?.iter().any(|named| named.id == id) {
        let message = format!("That ref is in {}, which is not the target that was named.", WindowRef::of(window));
        return Err(Code::InvalidArgs
            .error(message, "Leave the target out: a ref implies its window.")
            .kind(ErrorKind::TargetMismatch));
    }
    Ok(window)
}

/// The session's window as it is now. If a dialog blocks it, that dialog; if it was a dialog and has closed, its parent.
pub fn current_target<'a>(last: &Window, windows: &'a [Window]) -> Result<&'a Window> {
    let same = windows.iter().find(|window| window.id == last.id && window.app.pid == last.app.pid);
    let parent = || windows.iter().find(|window| Some(window.id) == last.parent);
    let sole = || match windows.iter().filter(|window| window.same_app(last)).collect::<Vec<_>>()[..] {
        [only] if last.is_dialog() => Some(only),
        _ => None,
    };
    Ok(topmost(same.or_else(parent).or_else(sole).ok_or_else(Window::closed)?, windows))
}

/// The window that has taken over from one that has closed: the main one of those that its process has opened since. An
/// `older` window is not that, but another document, which input must not reach by accident.
pub fn successor<'a>(closed: &Window, older: &[WindowId], windows: &'a [Window]) -> Option<&'a Window> {
    let is_new = |window: &&Window| window.same_app(closed) && !window.is_shell() && !older.contains(&window.id);
    windows.iter().filter(is_new).min_by_key(|window| main_first(window))
}

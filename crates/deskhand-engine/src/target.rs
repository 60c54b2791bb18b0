//! Which window a call is about.

use crate::args::Target;
use crate::cx::Cx;
use crate::policy::denied_app;
use crate::text::{brief, contains_ignoring_case, quoted, word};
use deskhand_model::{Code, Error, Result, Window, WindowId};
use serde_json::{Value, json};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    Act,
}

impl Cx<'_> {
    /// Resolves a target, and makes it the session's. `implied` is the window of a ref.
    pub fn window(&mut self, target: &Target, implied: Option<WindowId>, purpose: Purpose) -> Result<Window> {
        let window = self.resolve(target, implied, purpose)?;
        if purpose == Purpose::Act {
            self.picture_before(&window);
        }
        Ok(window)
    }

    fn resolve(&mut self, target: &Target, implied: Option<WindowId>, purpose: Purpose) -> Result<Window> {
        let (windows, denied) = self.all_windows()?;
        let remembered =
            self.batch.as_ref().and_then(|batch| batch.window.clone()).or_else(|| self.session().target.clone());
        let meant = implied.or(remembered.as_ref().filter(|_| target.is_empty()).map(|last| last.id));
        let is_meant = |window: &&Window| {
            meant.map_or(target.is_empty() && window.focused && purpose == Purpose::Read, |id| id == window.id)
        };
        if let Some(window) = denied.iter().find(is_meant) {
            return Err(denied_app(&window.app.name));
        }
        refuse_denied(target, &windows, &denied)?;
        let window = match (implied, remembered) {
            (Some(id), _) => of_ref(id, target, &windows)?,
            (None, _) if !target.is_empty() => pick(target, &windows)?,
            (None, Some(last)) => {
                self.named = Some(again(&last, &windows)?.clone());
                return Ok(again(&last, &windows)?.clone());
            }
            (None, None) => {
                let active = if purpose == Purpose::Read { self.active()? } else { None };
                return Ok(self.named.insert(active.ok_or_else(|| no_target(purpose))?).clone());
            }
        };
        self.session().target = Some(window.clone());
        Ok(self.named.insert(window.clone()).clone())
    }

    fn active(&self) -> Result<Option<Window>> {
        /// While the focus passes from one window to another, none has it.
        const PASSING: Duration = Duration::from_millis(150);
        let look = || Ok(self.windows()?.into_iter().find(|window| window.focused));
        self.deadline.at_most(PASSING).poll(PASSING / 30, look)
    }

    /// The windows of one app that a target names, with their dialogs, front to back. Never empty.
    pub fn family(&mut self, target: &Target, purpose: Purpose, exact: bool) -> Result<Vec<Window>> {
        let (all, denied) = self.all_windows()?;
        refuse_denied(target, &all, &denied)?;
        let named: Vec<_> = match target.is_empty() {
            true => {
                let window = self.window(target, None, purpose)?;
                all.iter().filter(|other| other.same_app(&window) && other.is_shell() == window.is_shell()).collect()
            }
            false => matching(target, &all, exact)?,
        };
        let Some(first) = named.first() else { return Err(Window::closed()) };
        if !named.iter().all(|window| window.same_app(first)) {
            return Err(listing(Code::AmbiguousTarget, "Several processes match:", "Name one by --pid.", &named));
        }
        self.named.get_or_insert((*first).clone());
        let belongs = |window: &&Window| named.iter().any(|own| own.id == window.id || is_dialog_of(window, own));
        Ok(all.iter().filter(belongs).cloned().collect())
    }
}

/// Tells a denied app from an absent one. Not by title, which would let a caller spell that out.
pub fn refuse_denied(target: &Target, permitted: &[Window], denied: &[Window]) -> Result<()> {
    let app = Target { window_title: None, window_index: None, ..target.clone() };
    match matching(&app, denied, false) {
        Ok(found) if !app.is_empty() && matching(&app, permitted, false).is_err() => {
            Err(denied_app(&found[0].app.name))
        }
        _ => Ok(()),
    }
}

/// The windows that fit a target, front to back. `exact` takes no part of an app's name for the whole.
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
        if found.iter().any(|window| window.title == *title) {
            found.retain(|window| window.title == *title);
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
        return Err(listing(
            Code::WindowNotFound,
            "No window matches. There are:",
            "Name one by --window-id.",
            &of_the_app,
        ));
    }
    Ok(found)
}

fn words(name: &str) -> Vec<String> {
    name.to_lowercase().split(|character: char| !character.is_alphanumeric()).map(String::from).collect()
}

/// Whether `part` is a name, or some whole words of it: "calculator" for gnome-calculator, "firefox" for firefox-esr.
pub fn has_name(name: &str, part: &str) -> bool {
    let wanted = words(part);
    words(name.rsplit('/').next().unwrap_or(name)).windows(wanted.len()).any(|own| own == wanted)
}

/// An app's dialogs may be of another class than its main window.
pub fn is_dialog_of(window: &Window, owner: &Window) -> bool {
    window.parent == Some(owner.id) || (owner.same_app(window) && (window.is_dialog()))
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

fn pick<'a>(target: &Target, windows: &'a [Window]) -> Result<&'a Window> {
    let found = matching(target, windows, false)?;
    if let [only] = found[..] {
        let by_app = target.window_id.is_none() && target.window_title.is_none() && target.window_index.is_none();
        return Ok(if by_app { front(only, windows) } else { only });
    }
    let one_app = found.iter().all(|window| window.same_app(found[0]));
    let only = |keep: &dyn Fn(&Window) -> bool| match found.iter().filter(|window| keep(window)).collect::<Vec<_>>()[..]
    {
        [only] => Some(*only),
        _ => None,
    };
    // Which of two processes has the focus is the person's business, and may change at any moment.
    let choice = only(&|window| window.modal && blocker(window, windows).is_none())
        .or(only(&|window| window.on_screen))
        .or(only(&|window| window.focused));
    choice
        .filter(|_| one_app)
        .ok_or_else(|| listing(Code::AmbiguousTarget, "Several windows match:", "Name one by --window-id.", &found))
}

fn of_ref<'a>(id: WindowId, target: &Target, windows: &'a [Window]) -> Result<&'a Window> {
    let window = windows.iter().find(|window| window.id == id).ok_or_else(Window::closed)?;
    if !target.is_empty() && !matching(target, windows, false)?.iter().any(|named| named.id == id) {
        let message = format!("That ref is in {}, which is not the target that was named.", describe(window));
        return Err(Code::InvalidArgs
            .error(message, "Leave the target out: a ref implies its window.")
            .kind("target_mismatch"));
    }
    Ok(window)
}

/// The session's window, or what a person would now be facing in its place.
pub fn again<'a>(last: &Window, windows: &'a [Window]) -> Result<&'a Window> {
    let same = windows.iter().find(|window| window.id == last.id && window.app.pid == last.app.pid);
    let parent = || windows.iter().find(|window| Some(window.id) == last.parent);
    let sole = || match windows.iter().filter(|window| window.same_app(last)).collect::<Vec<_>>()[..] {
        [only] if last.modal => Some(only),
        _ => None,
    };
    Ok(front(same.or_else(parent).or_else(sole).ok_or_else(Window::closed)?, windows))
}

/// The modal dialog that keeps a window from taking input.
pub fn blocker<'a>(window: &Window, windows: &'a [Window]) -> Option<&'a Window> {
    let blocks = |dialog: &&Window| match dialog.parent {
        Some(parent) => parent == window.id,
        None => dialog.same_app(window) && !window.modal && window.parent != Some(dialog.id),
    };
    windows.iter().filter(|dialog| dialog.modal && dialog.id != window.id).find(blocks)
}

pub fn front<'a>(window: &'a Window, windows: &'a [Window]) -> &'a Window {
    // Bounded, since two dialogs may each claim the other.
    std::iter::successors(Some(window), |window| blocker(window, windows)).take(windows.len()).last().unwrap_or(window)
}

fn no_target(purpose: Purpose) -> Error {
    let hint = "Pass --app or --window-id; `deskhand window list` shows them.";
    match purpose {
        Purpose::Read => Code::WindowNotFound.error("No window is named, and none is active.", hint),
        Purpose::Act => Code::InvalidArgs.error("An action needs a window, and this session has named none yet.", hint),
    }
    .kind("no_target")
}

pub fn listing(code: Code, message: &str, hint: &str, windows: &[&Window]) -> Error {
    let lines: String = windows.iter().take(20).map(|window| format!("\n  {}", line(window))).collect();
    let candidates: Vec<_> = windows.iter().map(|window| listed_json(window)).collect();
    code.error(format!("{message}{}", if lines.is_empty() { " none." } else { &lines }), hint)
        .detail("candidates", candidates)
}

pub fn describe(window: &Window) -> String {
    format!("{} {}", window.id, brief(&window.title, 200))
}

pub fn line(window: &Window) -> String {
    format!("{} app={} pid={}", describe(window), word(&window.app.name), window.app.pid)
}

/// With its bounds and its flags.
pub fn state_line(window: &Window) -> String {
    let flags: String = flags(window).iter().filter(|(_, holds)| *holds).map(|(flag, _)| format!(" {flag}")).collect();
    let bounds = if window.placed { format!(" [{}]", window.bounds) } else { String::new() };
    let space = window.space.filter(|_| !window.on_screen && !window.minimized).map(|space| format!(" space={space}"));
    format!("{}{bounds}{flags}{}", line(window), space.unwrap_or_default())
}

pub fn window_json(window: &Window) -> Value {
    let mut json = json!({"id": window.id, "title": window.title});
    if window.placed {
        json["bounds"] = json!(window.bounds);
    }
    json
}

pub fn listed_json(window: &Window) -> Value {
    let mut json = window_json(window);
    json["app"] = window.app.name.as_str().into();
    json["pid"] = window.app.pid.into();
    json["space"] = window.space.into();
    for (name, holds) in flags(window) {
        json[name] = holds.into();
    }
    json
}

pub fn flags(window: &Window) -> [(&'static str, bool); 6] {
    let elsewhere = !window.on_screen && !window.minimized;
    [
        ("focused", window.focused),
        ("minimized", window.minimized),
        ("maximized", window.maximized),
        ("elsewhere", elsewhere),
        ("modal", window.modal),
        ("shell", window.is_shell()),
    ]
}

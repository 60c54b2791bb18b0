//! Changes to whole windows: asked of the desktop, and then read back.

use crate::act::{disturbed, introduce, is_related, turn_key};
use crate::cx::Cx;
use crate::reply::{Effect, Outcome};
use crate::target;
use crate::tree::diff::Report;
use deskhand_model::{Arrange, Code, Guard, Rect, Result, Window};
use serde_json::json;
use std::time::{Duration, Instant};

pub const POLL: Duration = Duration::from_millis(15);
/// How long a window manager may take, with its animation.
const OBEYING: Duration = Duration::from_millis(1500);
/// An app answers new bounds with bounds of its own within this time.
const STEADY: Duration = Duration::from_millis(150);
/// How long an app may take to close a window, or to say why it will not.
const CLOSING: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub enum Ending {
    Windows,
    Quit,
    Kill,
}

/// What asking windows to close has come to.
pub struct Closing {
    pub report: Report,
    pub question: Option<Window>,
    /// Those that were asked and are still there.
    pub open: usize,
    guard: Box<dyn Guard>,
}

fn is_so(window: &Window, change: Arrange, before: &Window) -> bool {
    match change {
        Arrange::Focus => window.focused,
        Arrange::Place(wanted) => {
            let Rect { x, y, width, height, .. } = window.bounds;
            [x, y, width, height].into_iter().zip(wanted).all(|(own, wanted)| wanted.is_none_or(|wanted| own == wanted))
        }
        Arrange::Minimize | Arrange::Hide => window.minimized,
        Arrange::Maximize => window.maximized,
        Arrange::Restore if before.minimized => !window.minimized,
        Arrange::Restore => !window.maximized,
        Arrange::MoveToSpace(space) => window.space == Some(space),
        Arrange::Close => false,
    }
}

impl Cx<'_> {
    /// `windows` are of one app, and the result is about the first.
    pub fn rearrange(&mut self, windows: &[Window], change: Arrange, verb: &str) -> Result<Outcome> {
        let first = windows.first().ok_or_else(Window::closed)?;
        let _turn = self.engine.turns.take(turn_key(first), &self.deadline)?;
        let guard = (change != Arrange::Focus).then(|| self.backend.guard(first, &self.deadline)).transpose()?;
        // Left to itself, one window manager would bring the window here and another would do nothing.
        if let (Arrange::Focus, Some(space), false) = (change, first.space, first.on_screen) {
            self.backend.switch_space(space, &self.deadline)?;
        }
        let changed = !windows.iter().all(|window| is_so(window, change, window));
        for window in windows.iter().rev().filter(|window| !is_so(window, change, window)) {
            self.backend.arrange(window, change, &self.deadline)?;
            self.sent = true;
        }
        let (mut now, mut since) = (windows.to_vec(), None::<Instant>);
        let reached =
            |now: &[Window]| now.iter().zip(windows).filter(|(now, before)| is_so(now, change, before)).count();
        self.deadline.at_most(OBEYING).until(POLL, || {
            let all = self.windows()?;
            let fresh = windows
                .iter()
                .map(|own| all.iter().find(|window| window.id == own.id).cloned().ok_or_else(Window::closed));
            let last = std::mem::replace(&mut now, fresh.collect::<Result<_>>()?);
            since = if last == now { since } else { Some(Instant::now()) };
            let done = reached(&now) == now.len()
                || (matches!(change, Arrange::Place(_)) && since.is_some_and(|since| since.elapsed() > 3 * STEADY));
            Ok(!changed || (done && since.is_some_and(|since| since.elapsed() > STEADY)))
        })?;

        let moved = matches!(change, Arrange::Place(_)) && now[0].bounds != first.bounds;
        let (effect, why) = match reached(&now) {
            all if all == now.len() => (Effect::Confirmed, None),
            _ if moved => {
                (Effect::Partial, Some(format!("The app or the window manager allowed only {}.", now[0].bounds)))
            }
            0 => (Effect::SuspectedNoop, Some("The app or the window manager did not allow it.".into())),
            some => (Effect::Partial, Some(format!("Only {some} of {} windows did so.", now.len()))),
        };
        let mut text =
            format!("{effect}: {verb} {}{}", target::state_line(&now[0]), if changed { "" } else { " (already so)" });
        let evidence = if effect == Effect::Confirmed { json!(["readback"]) } else { json!([]) };
        let mut data = json!({"changed": now != windows, "evidence": evidence, "app": first.app.name, "window": target::listed_json(&now[0])});
        disturbed(guard.map(|guard| guard.disturbances()).unwrap_or_default(), &mut data, &mut text);
        self.named = Some(now.swap_remove(0));
        let error = why.map(|why| Code::ActionFailed.error(why, "Go on with it as it is, or ask for something else."));
        Ok(Outcome::new(data, text).with_effect(effect, error))
    }

    /// Asks windows of one app to close, and waits until they have and `ended` holds, or the app asks something.
    pub fn close(&mut self, windows: &[Window], how: Ending, ended: impl Fn() -> bool) -> Result<Closing> {
        let first = windows.first().ok_or_else(Window::closed)?;
        let _turn = self.engine.turns.take(turn_key(first), &self.deadline)?;
        let related =
            |all: Vec<Window>| -> Vec<_> { all.into_iter().filter(|other| is_related(other, first)).collect() };
        let (before, guard) = (related(self.windows()?), self.backend.guard(first, &self.deadline)?);
        let asked_all = match how {
            Ending::Windows => false,
            Ending::Quit => self.backend.quit(first.app.pid)?,
            Ending::Kill => self.backend.kill(first.app.pid).map(|()| true)?,
        };
        self.sent |= asked_all;
        // A dialog closes with its window.
        for window in
            windows.iter().filter(|window| !asked_all && windows.iter().all(|other| window.parent != Some(other.id)))
        {
            self.backend.arrange(window, Arrange::Close, &self.deadline)?;
            self.sent = true;
        }
        let is_in = |window: &Window, list: &[Window]| list.iter().any(|other| other.id == window.id);
        let open = |now: &[Window]| windows.iter().filter(|window| is_in(window, now)).count();
        let mut now = Vec::new();
        self.deadline.at_most(CLOSING.min(self.deadline.left() / 2)).until(POLL, || {
            now = related(self.windows()?);
            Ok(now.iter().any(|window| !is_in(window, &before)) || (open(&now) == 0 && ended()))
        })?;
        let mut report = Report::default();
        before.iter().filter(|old| !is_in(old, &now)).for_each(|closed| report.window(closed, false));
        let question = now.iter().find(|window| !is_in(window, &before)).cloned();
        if let Some(dialog) = &question {
            report.window(dialog, true);
            introduce(self, dialog, &mut report)?;
            self.session().target = Some(dialog.clone());
        }
        Ok(Closing { report, question, open: open(&now), guard })
    }
}

impl Closing {
    /// `lingering` says what is left to be desired although the windows have closed.
    pub fn outcome(self, what: &str, asked: usize, lingering: Option<&str>) -> Outcome {
        let (effect, why) = match &self.question {
            _ if self.open == 0 => {
                (lingering.map_or(Effect::Confirmed, |_| Effect::Partial), lingering.map(String::from))
            }
            Some(dialog) => {
                (Effect::Partial, Some(format!("The app asks something first, in {}.", target::describe(dialog))))
            }
            None if self.open == asked => (Effect::SuspectedNoop, Some("The app has not closed any window.".into())),
            None => (Effect::Partial, Some(format!("{} stayed open.", crate::text::plural(self.open, "window")))),
        };
        let mut text = format!("{effect}: {what}");
        let mut data =
            json!({"evidence": if self.report.changes.is_empty() { json!([]) } else { json!(["window_change"]) }});
        self.report.write(&mut data, &mut text);
        disturbed(self.guard.disturbances(), &mut data, &mut text);
        let hint =
            "Answer what it asks with `deskhand dialog click LABEL`. `deskhand app quit --force` loses unsaved work.";
        let kind = if self.question.is_some() { "dialog" } else { "still_open" };
        Outcome::new(data, text).with_effect(effect, why.map(|why| Code::ActionFailed.error(why, hint).kind(kind)))
    }
}

//! An app that the test has started. This keeps the test away from all that is the person's: it starts no app that is open,
//! acts only while the window shows the test's document, quits only an app that holds nothing else, and never kills one.

use super::apps;
use super::report::{CheckStatus, Task};
use super::runner::{Checked, Runner, Stop, failed, skipped};
use crate::ops::prelude::*;
use crate::ops::{app, click, dialog, press, window};
use crate::tree::windows::{contains, is_dialog_of};
use std::path::Path;
use std::sync::Arc;

pub struct OwnApp<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    window: Window,
    /// What the title has while the window shows the test's document.
    title_part: String,
}

impl<'r, 'a> OwnApp<'r, 'a> {
    /// Starts the task's app, as its first check. `None` if there is no window of the test's own.
    pub fn launch(runner: &'r mut Runner<'a>, task: Task, document: Option<&Path>) -> Option<Self> {
        runner.task = Some(task);
        let title_part = document.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into_owned();
        match start(runner, task, document, &title_part) {
            Ok((window, result)) => {
                let mut app = Self { runner, window, title_part };
                app.check("app_launch", |_| result);
                Some(app)
            }
            Err(stop) => {
                runner.record("app_launch", Err(stop));
                None
            }
        }
    }

    /// Runs one check, and returns whether it passed. It leaves no dialog open for the next.
    pub fn check(&mut self, name: &'static str, work: impl FnOnce(&Self) -> Checked) -> bool {
        let result = work(self);
        let status = self.runner.record(name, result);
        if status == CheckStatus::Failed && self.current().is_ok() && !self.has_other_tabs() {
            self.runner.save_attributes(name, &self.window);
        }
        if status != CheckStatus::Passed {
            self.dismiss_dialog();
        }
        status == CheckStatus::Passed
    }

    fn dismiss_dialog(&self) {
        if self.dialog().is_ok_and(|dialog| dialog.is_some()) {
            let _ = self.call::<dialog::Dismiss>(&[]);
            self.runner.begin_proper();
        }
    }

    /// The window as it is now, if it still shows the test's document.
    pub fn current(&self) -> Checked<Window> {
        let window = self.runner.cx.desktop.refreshed(&self.window)?.ok_or_else(Window::closed)?;
        match window.title.contains(&self.title_part) {
            true => Ok(window),
            false => {
                Err(skipped("The window shows another document now.", "Run it again, and leave its windows alone."))
            }
        }
    }

    pub fn read(&self) -> Result<Arc<View>> {
        read(&self.runner.cx, &self.window)
    }

    /// Runs an operation on the window.
    pub fn call<T: Op>(&self, flags: &[&str]) -> Checked<T::Output> {
        let id = self.current()?.id.to_string();
        self.runner.call::<T>(&[&["--window-id", &id], flags].concat())
    }

    pub fn ref_of(&self, view: &View, index: usize) -> Checked {
        let id = self.runner.cx.session.assign_ref(view, index)?;
        Ok(id.ok_or_else(|| failed("An element got no ref."))?.to_string())
    }

    pub fn dialog(&self) -> Result<Option<Window>> {
        Ok(self.runner.cx.desktop.windows()?.into_iter().find(|other| is_dialog_of(other, &self.window)))
    }

    /// Notepad brings back the person's tabs when it starts.
    fn has_other_tabs(&self) -> bool {
        let count = |view: Arc<View>| (1..view.len()).filter(|index| view[*index].role == Role::Tab).count();
        !self.title_part.is_empty() && self.read().is_ok_and(|view| count(view) > 1)
    }

    fn has_other_windows(&self) -> Result<bool> {
        let (permitted, denied) = self.runner.cx.desktop.partition_by_policy()?;
        let is_other =
            |other: &Window| other.id != self.window.id && other.same_app(&self.window) && !other.is_dialog();
        Ok(permitted.iter().chain(&denied).any(is_other))
    }

    /// The last check, which runs even after the call has been cancelled. Returns whether the document is closed.
    pub fn quit(mut self) -> bool {
        const QUIT_TIMEOUT: Duration = Duration::from_secs(25);
        let cx = self.runner.cx.clone();
        self.runner.cx = cx.with_deadline(cx.deadline().detached(QUIT_TIMEOUT));
        // A check that was cancelled could not dismiss its dialog, and may have left the app busy with one of our calls.
        if cx.deadline().check().is_err() {
            let _ = self.runner.wait_for(|| Ok(self.read().ok()));
            self.dismiss_dialog();
        }
        self.check("app_quit", Self::end);
        let is_closed = self.current().is_err();
        self.runner.cx = cx;
        is_closed
    }

    fn end(&self) -> Checked {
        let (pid, desktop) = (self.current()?.app.pid, &self.runner.cx.desktop);
        let (has_tabs, has_windows) = (self.has_other_tabs(), self.has_other_windows()?);
        if has_tabs || has_windows {
            let _ = match has_tabs {
                true => self.call::<press::Press>(&["cmd+w"]).map(drop),
                false => self.call::<window::Close>(&[]).map(drop),
            };
            return Err(skipped("The app has other documents open, so it was left running.", "Quit it yourself."));
        }
        match self.runner.call::<app::Quit>(&["--pid", &pid.to_string()]) {
            Err(Stop::Failed(error)) if error.is_kind(ErrorKind::Dialog) => self.accept_question(error)?,
            result => drop(result?),
        }
        self.runner.expect("Its window is still there.", || Ok(desktop.refreshed(&self.window)?.is_none()))?;
        Ok("it has quit".into())
    }

    /// Where saving was skipped, the app asks whether to save. Its default is to do so, which writes the test's own file.
    fn accept_question(&self, asked: Error) -> Checked<()> {
        let Some(question) = self.dialog()? else { return Err(asked.into()) };
        let view = read(&self.runner.cx, &question)?;
        let default = (1..view.len()).find(|index| view[*index].is(States::DEFAULT)).ok_or(asked)?;
        self.runner.call::<click::Click>(&[&self.ref_of(&view, default)?]).map(drop)
    }
}

fn read(cx: &CallContext, window: &Window) -> Result<Arc<View>> {
    let window = cx.desktop.refreshed(window)?.ok_or_else(Window::closed)?;
    cx.desktop.within(SEARCH_TIMEOUT).trees().read_after_input(&window, &Read::default())
}

/// Returns the new window, and how the launch went. A launch that has failed may still have opened one.
fn start(runner: &Runner, task: Task, document: Option<&Path>, title_part: &str) -> Checked<(Window, Checked)> {
    let (cx, names) = (&runner.cx, apps::names(task, runner.cx.platform()));
    cx.deadline().check()?;
    let installed = names.iter().find_map(|name| Some((*name, cx.desktop.system().find_app(name).ok()?)));
    let (name, program) = installed
        .ok_or_else(|| skipped(format!("There is no {task} among {}.", names.join(", ")), "Install one of them."))?;
    // On a Mac, an app may be open with no window.
    let (permitted, denied) = cx.desktop.partition_with_stand_ins()?;
    let before = [permitted, denied].concat();
    if before.iter().any(|window| program.has_window(window)) {
        return Err(skipped(format!("{name} is open, so it was left alone."), "Quit it, and run the test again."));
    }

    let document = document.map(Path::to_string_lossy);
    let open = document.as_deref().map_or(Vec::new(), |path| vec!["--open", path]);
    let flags = [&[name, "--wait-ready"], &open[..], &["--"], apps::arguments(cx.platform())].concat();
    let pid = match runner.call::<app::Launch>(&flags) {
        Err(skip @ Stop::Skipped(_)) => return Err(skip),
        launched => launched.map(|report| report.details.pid),
    };
    let is_own = |window: &Window| {
        let is_launched = program.has_window(window) || pid.as_ref().is_ok_and(|pid| *pid == window.app.pid);
        let is_new = !contains(&before, window) && !before.iter().any(|old| old.same_app(window));
        is_launched && is_new && !window.is_shell() && !window.is_dialog() && window.title.contains(title_part)
    };
    // Even after a cancellation, so that the app can be quit.
    let desktop = cx.desktop.with_deadline(cx.deadline().detached(SEARCH_TIMEOUT));
    let found = desktop.deadline.poll(Duration::from_millis(100), || Ok(desktop.windows()?.into_iter().find(is_own)));
    match (found?, pid) {
        (Some(window), pid) => Ok((window, pid.map(|_| format!("{name} has opened a window")))),
        (None, Ok(pid)) => Err(failed(format!("Process {pid} has no window of the test's own, and was left running."))),
        (None, Err(stop)) => Err(stop),
    }
}

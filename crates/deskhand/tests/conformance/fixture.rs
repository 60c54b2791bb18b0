//! A desktop with a form on it.

use crate::PROGRAM;
use deskhand_testkit::conformance::Form;
use deskhand_testkit::{App, RunResult, Toolkit, WAIT_TIMEOUT, starts, within};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

pub trait TestDesktop {
    fn path(&self, name: &str) -> PathBuf;
    fn command(&self, line: &str) -> Command;
    fn fixtures(&self) -> PathBuf {
        concat!(env!("CARGO_MANIFEST_DIR"), "/../deskhand-testkit/fixtures").into()
    }
}

#[cfg(target_os = "linux")]
impl TestDesktop for deskhand_testkit::Desktop {
    fn path(&self, name: &str) -> PathBuf {
        self.path(name)
    }

    fn command(&self, line: &str) -> Command {
        self.command(line)
    }
}

#[cfg(target_os = "linux")]
impl TestDesktop for deskhand_testkit::Session {
    fn path(&self, name: &str) -> PathBuf {
        self.path(name)
    }

    fn command(&self, line: &str) -> Command {
        self.command(line)
    }

    fn fixtures(&self) -> PathBuf {
        self.path("fixtures")
    }
}

/// Where there are no private desktops, the tests run one at a time on the real one.
#[cfg(not(target_os = "linux"))]
pub struct RealDesktop(tempfile::TempDir, #[expect(dead_code)] std::sync::MutexGuard<'static, ()>);

#[cfg(not(target_os = "linux"))]
impl RealDesktop {
    pub fn take() -> Self {
        static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
        Self(tempfile::tempdir().unwrap(), LOCK.lock().unwrap_or_else(|failed| failed.into_inner()))
    }
}

#[cfg(not(target_os = "linux"))]
impl TestDesktop for RealDesktop {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(std::path::absolute(PROGRAM).unwrap());
        command
            .args(shlex::split(line).unwrap())
            .env("DESKHAND_RUNTIME_DIR", self.path("r"))
            .current_dir(self.path(""));
        command
    }
}

pub struct Fixture<'a> {
    pub form: App,
    pub desktop: &'a dyn TestDesktop,
}

impl<'a> Fixture<'a> {
    /// With no toolkit, the form is in Windows' own controls.
    pub fn start(desktop: &'a dyn TestDesktop, toolkit: Option<Toolkit>) -> Self {
        Self::start_with(desktop, toolkit, &[])
    }

    pub fn start_with(desktop: &'a dyn TestDesktop, toolkit: Option<Toolkit>, variables: &[(&str, &str)]) -> Self {
        Self::launch(desktop, toolkit, "", variables)
    }

    /// Starts one of the fixtures that are not the form. `line` is its file and its arguments.
    #[cfg(target_os = "linux")]
    pub fn script(desktop: &'a dyn TestDesktop, line: &str) -> Self {
        let journal = desktop.path(&format!("{line}.journal"));
        let mut form = App::new(line.into(), journal.clone());
        let line = format!("--json app launch --wait-ready --timeout 60s python3 -- fixtures/{line}");
        let launched = RunResult::from(&line, &desktop.command(&line).env("JOURNAL", journal).output().unwrap());
        form.pid = launched.ok().data("pid").as_u64().unwrap();
        Self { form, desktop }
    }

    /// `options` are those of the toolkit's script.
    pub fn launch(
        desktop: &'a dyn TestDesktop,
        toolkit: Option<Toolkit>,
        options: &str,
        variables: &[(&str, &str)],
    ) -> Self {
        static FORMS: AtomicUsize = AtomicUsize::new(0);
        let journal = desktop.path(&format!("journal-{}", FORMS.fetch_add(1, Ordering::Relaxed)));
        let python = std::env::var("DESKHAND_TEST_PYTHON").unwrap_or("/usr/bin/python3".into());
        let program = match toolkit {
            Some(toolkit) => format!("'{python}' -- '{}'/{}", desktop.fixtures().display(), toolkit.script()),
            None => {
                format!("'{}' --", std::path::absolute(PROGRAM).unwrap().with_file_name("win32_form.exe").display())
            }
        };
        let line = format!("--json app launch --wait-ready --timeout 60s {program} conformance {options}");
        let launched = RunResult::from(
            &line,
            &desktop.command(&line).env("JOURNAL", &journal).envs(variables.iter().copied()).output().unwrap(),
        );
        let mut form = App::new("conformance".into(), journal);
        form.pid = launched.confirmed().data("pid").as_u64().unwrap();
        assert!(starts(|| form.has("ready")));
        Self { form, desktop }
    }
}

impl Form for Fixture<'_> {
    #[track_caller]
    fn run(&self, line: &str) -> RunResult {
        RunResult::from(line, &self.desktop.command(&format!("--json {line}")).output().unwrap())
    }

    fn pid(&self) -> u64 {
        self.form.pid
    }

    fn path(&self, name: &str) -> PathBuf {
        self.desktop.path(name)
    }

    fn all(&self, what: &str) -> Vec<serde_json::Value> {
        self.form.all(what)
    }

    fn clear_journal(&self) {
        self.form.clear_journal();
    }

    fn wait_until(&self, holds: &dyn Fn() -> bool) -> bool {
        within(WAIT_TIMEOUT, holds)
    }

    fn has_daemon(&self) -> bool {
        true
    }
}

impl Drop for Fixture<'_> {
    fn drop(&mut self) {
        for line in [&format!("app quit --force --pid {}", self.form.pid), "daemon stop"] {
            let _ = self.desktop.command(line).output();
        }
    }
}

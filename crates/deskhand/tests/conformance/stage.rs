//! A desktop with a form on it.

use crate::PROGRAM;
use deskhand_testkit::{App, Ran, Toolkit, starts};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

pub trait Place {
    fn path(&self, name: &str) -> PathBuf;
    fn command(&self, line: &str) -> Command;
    fn fixtures(&self) -> PathBuf {
        concat!(env!("CARGO_MANIFEST_DIR"), "/../deskhand-testkit/fixtures").into()
    }
}

#[cfg(target_os = "linux")]
impl Place for deskhand_testkit::Desktop {
    fn path(&self, name: &str) -> PathBuf {
        self.path(name)
    }

    fn command(&self, line: &str) -> Command {
        self.command(line)
    }
}

#[cfg(target_os = "linux")]
impl Place for deskhand_testkit::Session {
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

/// Where there are no private desktops, the tests take turns on the person's own.
#[cfg(not(target_os = "linux"))]
pub struct Own(tempfile::TempDir, #[expect(dead_code)] std::sync::MutexGuard<'static, ()>);

#[cfg(not(target_os = "linux"))]
impl Own {
    pub fn take() -> Self {
        static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        Self(tempfile::tempdir().unwrap(), TURN.lock().unwrap_or_else(|failed| failed.into_inner()))
    }
}

#[cfg(not(target_os = "linux"))]
impl Place for Own {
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

pub struct Stage<'a> {
    pub form: App,
    pub place: &'a dyn Place,
}

impl<'a> Stage<'a> {
    /// With no toolkit, the form is in Windows' own controls.
    pub fn set(place: &'a dyn Place, toolkit: Option<Toolkit>) -> Self {
        Self::set_with(place, toolkit, &[])
    }

    pub fn set_with(place: &'a dyn Place, toolkit: Option<Toolkit>, variables: &[(&str, &str)]) -> Self {
        static FORMS: AtomicUsize = AtomicUsize::new(0);
        let journal = place.path(&format!("journal-{}", FORMS.fetch_add(1, Ordering::Relaxed)));
        let python = std::env::var("DESKHAND_TEST_PYTHON").unwrap_or("/usr/bin/python3".into());
        let program = match toolkit {
            Some(toolkit) => format!("'{python}' -- '{}'/{}", place.fixtures().display(), toolkit.script()),
            None => {
                format!("'{}' --", std::path::absolute(PROGRAM).unwrap().with_file_name("win32_form.exe").display())
            }
        };
        let line = format!("--json app launch --wait-ready --timeout 60s {program} conformance");
        let launched = Ran::from(
            &line,
            &place.command(&line).env("JOURNAL", &journal).envs(variables.iter().copied()).output().unwrap(),
        );
        let mut form = App::new("conformance".into(), journal);
        form.pid = launched.confirmed().data("pid").as_u64().unwrap();
        assert!(starts(|| form.has("ready")));
        Self { form, place }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        Ran::from(line, &self.place.command(&format!("--json {line}")).output().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.place.path(name)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        for line in [&format!("app quit --force --pid {}", self.form.pid), "daemon stop"] {
            let _ = self.place.command(line).output();
        }
    }
}

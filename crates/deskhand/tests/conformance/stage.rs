//! A desktop of this platform with a form on it. On Linux that is a sandbox; elsewhere it is the person's own, which
//! the tests take turns on.

use crate::PROGRAM;
use deskhand_testkit::{App, Ran, Toolkit, starts};
use std::path::PathBuf;

pub struct Stage {
    pub form: App,
    desktop: Desktop,
}

#[cfg(target_os = "linux")]
use deskhand_testkit::Desktop;

#[cfg(not(target_os = "linux"))]
struct Desktop {
    folder: tempfile::TempDir,
    _turn: std::sync::MutexGuard<'static, ()>,
}

#[cfg(not(target_os = "linux"))]
impl Desktop {
    fn start(_: &str, _: &str) -> Self {
        static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        Self { _turn: TURN.lock().unwrap_or_else(|failed| failed.into_inner()), folder: tempfile::tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(std::path::absolute(PROGRAM).unwrap());
        command
            .args(shlex::split(line).unwrap())
            .env("DESKHAND_RUNTIME_DIR", self.path("r"))
            .current_dir(self.path(""));
        command
    }
}

impl Stage {
    /// With no toolkit, the form is in the platform's own controls.
    pub fn start(options: &str, toolkit: Option<Toolkit>) -> Self {
        let desktop = Desktop::start(PROGRAM, options);
        let mut stage = Self { form: App::new("conformance".into(), desktop.path("journal")), desktop };
        let python = std::env::var("DESKHAND_TEST_PYTHON").unwrap_or("/usr/bin/python3".into());
        let line = match toolkit {
            Some(toolkit) => format!(
                "'{python}' -- '{}/../deskhand-testkit/fixtures'/{}",
                env!("CARGO_MANIFEST_DIR"),
                toolkit.script()
            ),
            None => {
                format!("'{}' --", std::path::absolute(PROGRAM).unwrap().with_file_name("win32_form.exe").display())
            }
        };
        let launched = stage.run(&format!("app launch --wait-ready --timeout 60s {line} conformance")).confirmed();
        stage.form.pid = launched.data("pid").as_u64().unwrap();
        assert!(starts(|| stage.form.has("ready")));
        stage
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        Ran::from(
            line,
            &self.desktop.command(&format!("--json {line}")).env("JOURNAL", self.path("journal")).output().unwrap(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.desktop.path(name)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        for line in [&format!("app quit --force --pid {}", self.form.pid), "daemon stop"] {
            let _ = self.desktop.command(line).output();
        }
    }
}

use crate::services::FakeServices;
use deskhand_engine::services::Services;
use deskhand_engine::settings::Settings;
use deskhand_engine::{CallerKind, Engine, Entry, Pause, Reply, Request, Secrets, operations};
use deskhand_fake::{FakeBrowser, FakeReader, VirtualClock};
use deskhand_model::{Backend, Caller, Cancelled, Clock};
use deskhand_testkit::RunResult;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

/// The real engine on a backend, in this process.
pub struct Harness {
    pub clock: Arc<VirtualClock>,
    pub browser: FakeBrowser,
    pub reader: FakeReader,
    /// The caller's working folder.
    pub folder: TempDir,
    /// The caller's environment. It starts with only `TMPDIR`, which is `folder`.
    pub environment: Vec<(String, String)>,
    /// Whether the caller has stopped waiting, as at Ctrl-C. At first it never does.
    pub cancelled: Cancelled,
    pub pause: Pause,
    /// It holds what the binary keeps in its runtime folder.
    _runtime: TempDir,
    engine: Engine,
}

impl Harness {
    /// The backend must wait only through the `Deadline` that it is given, or on `clock`.
    pub fn new(backend: Arc<dyn Backend>, clock: Arc<VirtualClock>) -> Self {
        let mut next = 1;
        let numbers = Box::new(move || {
            next += 100;
            Ok(next - 100..next)
        });
        let browser = FakeBrowser::default();
        let engine = Engine::new(backend, Box::new(browser.clone()), Some(numbers), clock.clone());
        let folder = tempfile::tempdir().unwrap();
        let environment = vec![("TMPDIR".into(), folder.path().to_string_lossy().into())];
        let (reader, cancelled) = (FakeReader::new(clock.clone()), Arc::new(|| false));
        let _runtime = tempfile::tempdir().unwrap();
        let pause = Pause::new(vec![_runtime.path().into()]);
        Self { reader, clock, browser, folder, environment, cancelled, pause, _runtime, engine }
    }

    /// Like `run`, with the assertions that tests of the real binary have: `.confirmed()`, `.refused(CODE)` and so on.
    pub fn check(&self, line: &str) -> RunResult {
        let reply = self.run(line);
        RunResult { line: line.into(), status: reply.exit.into(), json: reply.envelope }
    }

    /// The virtual time that a command takes.
    pub fn timed(&self, line: &str) -> (Reply, Duration) {
        let start = self.clock.now();
        (self.run(line), self.clock.now() - start)
    }

    /// Runs a command line. It may begin with `--agent`, `--session=NAME`, `--process=ID`, `--strategy=NAME` and
    /// `--config=JSON`.
    pub fn run(&self, line: &str) -> Reply {
        let mut words = shlex::split(line).unwrap();
        let globals: Vec<_> = words.drain(..words.iter().take_while(|word| word.starts_with("--")).count()).collect();
        let global = |flag: &str| globals.iter().find_map(|word| word.strip_prefix(flag));
        let named = |entry: &&Entry| format!("{} ", words.join(" ")).starts_with(&format!("{} ", entry.spec.command));
        let entry = operations().find(named).unwrap();
        let matches = entry.command().try_get_matches_from(&words[entry.spec.command.matches(' ').count()..]).unwrap();
        let request = Request {
            op: entry.spec.name(),
            params: entry.params(&matches),
            session: global("--session=").unwrap_or("default").into(),
            traced: global("--session=").is_some(),
            process: global("--process=").map(|id| id.parse().unwrap()),
            outside: None,
            strategy: section(&global("--strategy=").into()),
            caller_kind: global("--agent").map_or(CallerKind::CommandLine, |_| CallerKind::Agent { foreground: false }),
            caller: Caller { folder: self.folder.path().into(), environment: self.environment.clone() },
        };
        let config: Value = serde_json::from_str(global("--config=").unwrap_or("{}")).unwrap();
        let settings = Settings {
            policies: vec![section(&config["policy"])],
            input: section(&config["input"]),
            verify: section(&config["verify"]),
            ocr: section(&config["ocr"]),
            jev: section(&config["jev"]),
            visualizer: section(&config["visualizer"]),
            secrets: Secrets { own: section(&config["secrets"]), ..Secrets::default() },
            state: self.folder.path().join("state"),
            pause: self.pause.clone(),
            activity: None,
        };
        let services = Services {
            classifier: &FakeServices,
            analyzer: &FakeServices,
            video: &FakeServices,
            password_manager: &FakeServices,
            text_reader: &self.reader,
            progress: &|_| {},
        };
        self.engine.call(&request, &settings, &services, self.cancelled.clone())
    }
}

fn section<T: DeserializeOwned + Default>(json: &Value) -> T {
    serde_json::from_value::<Option<T>>(json.clone()).unwrap().unwrap_or_default()
}

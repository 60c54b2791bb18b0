//! Everything that the platforms have in common. It prints nothing, and of the OS it uses only files and ffmpeg.
//!
//! A request names an operation of the table in `ops`. Its parameters are parsed by the operation's own flags, it runs
//! against the backend through a `Cx`, and its outcome becomes a `Reply`.

mod act;
mod args;
mod arranging;
mod batch;
mod cx;
mod describe;
pub mod files;
mod film;
mod memory;
mod menu;
mod op;
mod ops;
mod params;
mod picture;
mod policy;
mod reply;
pub mod schema;
mod settings;
mod surface;
mod target;
mod text;
mod trace;
mod tree;
mod visualizer;

pub use args::{Strategy, duration};
pub use op::{Entry, Offered, Spec, Touches};
pub use ops::TABLE;
pub use params::{Params, left_to_input, usage};
pub use reply::{Outcome, Reply};
pub use settings::{Api, Config, Provider, Question, Settings};
pub use text::{brief, escaped, indented, plural, quoted};
pub use tree::refs::Numbers;

use act::parking::Parking;
use cx::Cx;
use deskhand_model::{Backend, Browsers, Caller, Cancelled, Deadline, Result, Turns};
use memory::Memory;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use visualizer::Visualizer;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub op: String,
    pub params: Params,
    pub session: String,
    /// Whether the session keeps a trace, as one does that the user has named.
    pub traced: bool,
    pub strategy: Strategy,
    pub front: Front,
    pub caller: Caller,
}

/// Who is asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Front {
    /// Someone who has a shell anyway.
    #[default]
    CommandLine,
    /// A model that has only our tools, and reads text that anyone may have put on the screen.
    Agent { foreground: bool },
}

/// How far a long call has come, in milliseconds of what it records or reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Advance {
    pub done: u64,
    pub total: u64,
    pub note: String,
}

pub struct Engine {
    backend: Arc<dyn Backend>,
    browsers: Box<dyn Browsers>,
    visualizer: Visualizer,
    memory: Mutex<Memory>,
    /// One action at a time in each app.
    turns: Turns,
    parking: Parking,
}

impl Engine {
    /// Without a source of numbers there are no refs, as in a process that will not outlive its call.
    pub fn new(backend: Arc<dyn Backend>, browsers: Box<dyn Browsers>, numbers: Option<Numbers>) -> Self {
        Self {
            visualizer: Visualizer::new(backend.clone()),
            backend,
            browsers,
            memory: Mutex::new(Memory::new(numbers)),
            turns: Turns::default(),
            parking: Parking::default(),
        }
    }

    pub fn call(
        &self,
        request: &Request,
        settings: &Settings,
        cancelled: Cancelled,
        report: &dyn Fn(Advance),
    ) -> Reply {
        let entry = match Entry::named(&request.op, Spec::is_command) {
            Ok(entry) => entry,
            Err(error) => return Reply::failure(&request.op, None, error),
        };
        if entry.spec.offered != Offered::OnlyAsCommand {
            self.memory.lock().touch(&request.session);
        }
        let mut cx = Cx::new(self, request, settings, Deadline::new(Default::default(), cancelled.clone()), report);
        let began = cx.begin_record();
        let result: Result<Outcome> = entry.parse(&request.params).and_then(|call| {
            cx.deadline = Deadline::new(call.timeout, cancelled);
            call.run(&mut cx)
        });
        let reply = Reply::new(&entry.spec, result, cx.sent, cx.named.as_ref());
        cx.record(began, entry, &request.params, None, &reply);
        reply
    }

    /// Whether the desktop can still be reached.
    pub fn is_connected(&self) -> bool {
        let capabilities = self.backend.capabilities(&Deadline::after(std::time::Duration::from_secs(2)));
        capabilities.iter().all(|capability| {
            capability.available || !matches!(capability.name, "display" | "session_bus" | "accessibility")
        })
    }

    /// Whether ending now would lose something of the person's.
    pub fn is_needed(&self) -> bool {
        self.backend.holds_clipboard()
    }

    /// Lets go of everything on the desktop.
    pub fn shut_down(&self) {
        self.parking.release(|_| true);
        self.backend.shut_down();
    }
}

//! Everything that the platforms have in common. It makes no OS calls beyond saving a picture, and prints nothing.
//!
//! A request names an operation of the table in `ops`. Its parameters are parsed by the operation's own flags, it runs
//! against the backend through a `Cx`, and its outcome becomes a `Reply`.

mod act;
mod args;
mod arranging;
mod batch;
mod cx;
mod describe;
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
mod tree;

pub use args::{Strategy, duration};
pub use op::{Entry, Offered, Spec, Touches};
pub use ops::TABLE;
pub use params::{Params, left_to_input, usage};
pub use reply::{Outcome, Reply};
pub use settings::{Config, Settings};
pub use text::{brief, quoted};
pub use tree::refs::Numbers;

use act::parking::Parking;
use cx::Cx;
use deskhand_model::{Backend, Caller, Cancelled, Deadline, Result, Turns};
use memory::Memory;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub op: String,
    pub params: Params,
    pub session: String,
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

pub struct Engine {
    backend: Box<dyn Backend>,
    memory: Mutex<Memory>,
    /// One action at a time in each app.
    turns: Turns,
    parking: Parking,
}

impl Engine {
    /// Without a source of numbers there are no refs, as in a process that will not outlive its call.
    pub fn new(backend: Box<dyn Backend>, numbers: Option<Numbers>) -> Self {
        Self { backend, memory: Mutex::new(Memory::new(numbers)), turns: Turns::default(), parking: Parking::default() }
    }

    pub fn call(&self, request: &Request, settings: &Settings, cancelled: Cancelled) -> Reply {
        let entry = match Entry::named(&request.op, Spec::is_command) {
            Ok(entry) => entry,
            Err(error) => return Reply::failure(&request.op, None, error),
        };
        if entry.spec.offered != Offered::OnlyAsCommand {
            self.memory.lock().touch(&request.session);
        }
        let mut cx = Cx::new(self, request, settings, Deadline::new(Default::default(), cancelled.clone()));
        let result: Result<Outcome> = entry.parse(&request.params).and_then(|call| {
            cx.deadline = Deadline::new(call.timeout, cancelled);
            call.run(&mut cx)
        });
        Reply::new(&entry.spec, result, cx.sent, cx.named.as_ref())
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

//! Everything that the platforms have in common. It makes no OS calls beyond saving a picture, and prints nothing.
//!
//! A request names an operation of the table in `ops`. Its parameters are parsed by the operation's own flags, it runs
//! against the backend through a `Cx`, and its outcome becomes a `Reply`.

mod act;
mod args;
mod cx;
mod memory;
mod op;
mod ops;
mod params;
mod picture;
mod reply;
mod target;
mod text;
mod tree;

pub use args::{Strategy, duration};
pub use op::{Entry, Spec, Touches};
pub use ops::TABLE;
pub use params::{Params, usage};
pub use reply::{Outcome, Reply};
pub use text::quoted;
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
    pub caller: Caller,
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

    pub fn call(&self, request: &Request, cancelled: Cancelled) -> Reply {
        let entry = match Entry::named(&request.op) {
            Ok(entry) => entry,
            Err(error) => return Reply::failure(&request.op, None, error),
        };
        let mut cx = Cx::new(self, request, Deadline::new(Default::default(), cancelled.clone()));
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

    /// Lets go of everything on the desktop.
    pub fn shut_down(&self) {
        self.parking.release(|_| true);
        self.backend.shut_down();
    }
}

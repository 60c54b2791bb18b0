//! What the engine remembers between calls. No tree is ever served from here: every read is fresh.

use crate::act::pulse::Pulse;
use crate::picture::Framing;
use crate::tree::refs::{Numbers, Ref, Refs};
use crate::tree::view::View;
use deskhand_model::{Window, WindowId};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

/// A client that is killed never ends its session, so beyond this many the one unused for longest goes.
const MOST_SESSIONS: usize = 256;

pub struct Memory {
    pub refs: Refs,
    pub sessions: HashMap<String, Session>,
    pub pulses: HashMap<WindowId, Pulse>,
    /// The apps that have just had input. What another caller sees change in them did not change by itself.
    pub settling: HashSet<u64>,
}

#[derive(Default)]
pub struct Session {
    /// The window that it last named or launched.
    pub target: Option<Window>,
    /// The name that it was last shown for each ref.
    pub names: HashMap<Ref, String>,
    /// What it last saw of each window.
    pub seen: HashMap<WindowId, Arc<View>>,
    pub latest_snapshot: Option<String>,
    pub last_image: Option<Framing>,
    /// The pixel that the last of a vendor's actions named, where the next may happen without naming one.
    pub cursor: Option<[i32; 2]>,
    /// A hash of the address and key that JEV's gateway has refused.
    pub jev_refused: Option<u64>,
    pub clipboards: HashMap<String, Vec<deskhand_model::Clip>>,
    /// What it has typed lately, which its trace must not show even where an app repeats it.
    pub typed: Vec<String>,
    pub used: Option<Instant>,
}

impl Memory {
    pub fn new(numbers: Option<Numbers>) -> Self {
        Self { refs: Refs::new(numbers), sessions: HashMap::new(), pulses: HashMap::new(), settling: HashSet::new() }
    }

    pub fn session(&mut self, name: &str) -> &mut Session {
        self.sessions.entry(name.into()).or_default()
    }

    pub fn touch(&mut self, name: &str) {
        self.session(name).used = Some(Instant::now());
        if self.sessions.len() > MOST_SESSIONS {
            let oldest = self.sessions.values().map(|session| session.used).min().flatten();
            self.sessions.retain(|_, session| session.used > oldest);
        }
    }

    /// Forgets the windows that have closed. The server may give a window's number to another process's window.
    pub fn retain(&mut self, windows: &[Window]) {
        let is_open = |id: WindowId, pid: u32| windows.iter().any(|window| (window.id, window.app.pid) == (id, pid));
        self.pulses.retain(|id, pulse| is_open(*id, pulse.pid()));
        let dropped = self.refs.retain(is_open);
        for session in self.sessions.values_mut() {
            session.seen.retain(|id, view| is_open(*id, view.window.app.pid));
            if dropped {
                session.names.retain(|number, _| self.refs.contains(*number));
            }
        }
    }
}

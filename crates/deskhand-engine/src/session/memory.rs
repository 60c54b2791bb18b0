//! What the engine remembers between calls. No tree is ever served from here: every read is fresh.

use super::clipboard::Contents;
use super::pages::LongResults;
use super::pixel_history::PixelHistories;
use super::readings::Readings;
use super::refs::{RefNumbers, Refs};
use super::scene::ReplayMemory;
use super::volatility::Volatility;
use crate::picture::Framing;
use crate::protocol::named_windows::NamedWindows;
use crate::tree::address::Ref;
use crate::tree::view::View;
use deskhand_model::{Element, Window, WindowId};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

/// A client that is killed never ends its session, so beyond this many the least recently used is dropped.
const MAX_SESSIONS: usize = 256;

/// How far an app had got with an action that was cut short.
#[derive(Clone, Copy, PartialEq)]
pub enum Unsettled {
    /// Keys or pointer events may still be in its queue.
    InputQueued,
    Responding,
}

pub struct Memory {
    pub refs: Refs,
    pub readings: Readings,
    pub sessions: HashMap<String, SessionState>,
    pub volatility: HashMap<WindowId, Volatility>,
    pub pixels: PixelHistories,
    /// The apps that have just had input. What another caller sees change in them did not change by itself.
    pub settling: HashSet<u64>,
    /// The apps whose last action was cut short, so that its effect may be yet to come.
    pub unsettled: HashMap<u64, Unsettled>,
    /// The field of each window that was last typed into.
    pub edited: HashMap<WindowId, Element>,
    /// The windows that had no accessibility tree when they were last read.
    pub treeless: HashSet<WindowId>,
    /// The processes whose windows were asked to close, by pid. They may go on without any.
    pub closing: HashMap<u32, Closing>,
    /// What any session has typed lately, which the list of latest actions must not show.
    pub typed: Vec<String>,
    /// Each open window with its process, and the number of listings that had begun when it was last listed.
    open_windows: HashMap<(WindowId, u32), u64>,
    listings_begun: u64,
}

#[derive(Default)]
pub struct SessionState {
    /// The window that it last named or launched.
    pub target: Option<Window>,
    /// The names of every app that has been its target.
    pub app_names: HashSet<String>,
    /// The windows that were open when it last used its target. Only a newer one can have taken over from that.
    pub older_windows: Vec<WindowId>,
    /// The windows that have been open since before it named its target. A dialog among them was passed over on purpose.
    pub passed_over: Vec<WindowId>,
    /// The name that it was last shown for each ref.
    pub names: HashMap<Ref, String>,
    /// What it last saw of each window.
    pub seen: HashMap<WindowId, Arc<View>>,
    pub latest_snapshot: Option<String>,
    pub last_image: Option<Framing>,
    /// The pixel that a vendor's action last named, which is the default for the next.
    pub cursor: Option<[i32; 2]>,
    /// A hash of the address and key that JEV's gateway has rejected.
    pub jev_rejected: Option<u64>,
    pub clipboards: HashMap<String, Contents>,
    /// What it has typed lately, which its trace must not show even where an app repeats it.
    pub typed: Vec<String>,
    pub replay: ReplayMemory,
    /// It has been told how to install OCR.
    pub knows_of_ocr: bool,
    pub named_windows: NamedWindows,
    pub long_results: LongResults,
    pub used: Option<Instant>,
}

#[derive(Clone)]
pub struct Closing {
    /// Tells the process from another program that is later given its pid.
    pub command: Vec<String>,
    /// The windows that it had, by which a policy and a target still know it.
    pub windows: Vec<Window>,
}

/// A listing of the windows that is under way.
pub struct Listing(u64);

impl Memory {
    pub fn new(numbers: Option<RefNumbers>) -> Self {
        Self {
            refs: Refs::new(numbers),
            readings: Readings::default(),
            sessions: HashMap::new(),
            volatility: HashMap::new(),
            pixels: PixelHistories::default(),
            settling: HashSet::new(),
            unsettled: HashMap::new(),
            edited: HashMap::new(),
            treeless: HashSet::new(),
            closing: HashMap::new(),
            typed: Vec::new(),
            open_windows: HashMap::new(),
            listings_begun: 0,
        }
    }

    pub fn session(&mut self, name: &str) -> &mut SessionState {
        self.sessions.entry(name.into()).or_default()
    }

    pub fn touch(&mut self, name: &str, now: Instant) {
        self.session(name).used = Some(now);
        if self.sessions.len() > MAX_SESSIONS {
            let oldest = self.sessions.values().map(|session| session.used).min().flatten();
            self.sessions.retain(|_, session| session.used > oldest);
        }
    }

    pub fn open_windows(&self) -> Vec<WindowId> {
        self.open_windows.keys().map(|(id, _)| *id).collect()
    }

    pub fn begin_listing(&mut self) -> Listing {
        self.listings_begun += 1;
        Listing(self.listings_begun)
    }

    /// Forgets the windows that have closed. A window that another caller has listed since this listing began may be
    /// newer than it, and stays. The display may give a closed window's id to another process.
    pub fn end_listing(&mut self, Listing(number): Listing, windows: &[Window]) {
        self.open_windows.extend(windows.iter().map(|window| ((window.id, window.app.pid), self.listings_begun)));
        self.open_windows.retain(|_, listed| *listed >= number);
        let is_open = |id: WindowId, pid: u32| self.open_windows.contains_key(&(id, pid));
        self.volatility.retain(|id, own| is_open(*id, own.pid()));
        self.pixels.retain(is_open);
        let is_listed = |id: &WindowId| self.open_windows.keys().any(|(open, _)| open == id);
        self.edited.retain(|id, _| is_listed(id));
        self.treeless.retain(is_listed);
        self.readings.retain(|id| is_listed(&id));
        let dropped = self.refs.retain(is_open);
        for session in self.sessions.values_mut() {
            session.seen.retain(|id, view| is_open(*id, view.window.app.pid));
            // Tk apps hide a dialog and show it again under the same id.
            session.passed_over.retain(is_listed);
            if dropped {
                session.names.retain(|number, _| self.refs.contains(*number));
            }
        }
    }
}

//! Hands that outlast their action, because letting go would undo it: a hover, an open menu, a button left down.

use deskhand_model::{
    Button, Code, Deadline, Grip, Guard, Hand, InWindow, Point, Result, Route, Stroke, Window, WindowId,
};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const BUTTON_LIMIT: Duration = Duration::from_secs(30);
/// Long enough for a model to think, and short enough that an app does not stay half ours.
const HOVER_LIMIT: Duration = Duration::from_secs(120);
const WATCH: Duration = Duration::from_millis(100);

pub struct Held {
    pub hand: Box<dyn Hand>,
    pub grip: Grip,
    pub at: Option<Point<InWindow>>,
    pub down: Option<Button>,
    pub hovering: bool,
    /// What it sent for an earlier action is no part of this one.
    sent: bool,
}

struct Parked {
    held: Held,
    guard: Option<Box<dyn Guard>>,
    window: WindowId,
    session: String,
    until: Instant,
}

#[derive(Default)]
pub struct Parking(Arc<Mutex<Lot>>);

#[derive(Default)]
struct Lot {
    parked: Vec<Parked>,
    watched: bool,
}

type Taken = (Option<Held>, Option<Box<dyn Guard>>);

impl Held {
    pub fn new(hand: Box<dyn Hand>, grip: Grip) -> Self {
        Self { hand, grip, at: None, down: None, hovering: false, sent: false }
    }

    pub fn route(&self) -> Route {
        if let Grip::Background(route) = self.grip { route } else { Route::Pointer }
    }

    /// Whether letting go would undo something.
    pub fn is_needed(&self, window: &Window) -> bool {
        self.down.is_some() || self.hovering || window.has_menu_open()
    }

    pub fn has_sent(&self) -> bool {
        self.sent
    }

    pub fn send(&mut self, stroke: Stroke, deadline: &Deadline) -> Result<()> {
        let result = self.hand.send(stroke, deadline);
        self.sent |= self.hand.has_sent() && (self.down.is_some() || !matches!(stroke, Stroke::Move(_)));
        match stroke {
            _ if result.is_err() => {}
            Stroke::Move(point) => (self.at, self.hovering) = (Some(point), false),
            Stroke::Press(button) => (self.down, self.hovering) = (Some(button), false),
            Stroke::Release(_) => self.down = None,
            _ => {}
        }
        result
    }
}

impl Parking {
    pub fn park(&self, mut held: Held, guard: Option<Box<dyn Guard>>, window: WindowId, session: &str) {
        held.sent = false;
        let until = Instant::now() + if held.down.is_some() { BUTTON_LIMIT } else { HOVER_LIMIT };
        let mut lot = self.0.lock();
        lot.parked.push(Parked { held, guard, window, session: session.into(), until });
        if !std::mem::replace(&mut lot.watched, true) {
            let lot = Arc::downgrade(&self.0);
            std::thread::spawn(move || watch(&lot));
        }
    }

    /// The hand that is in this window already, if any.
    pub fn take(&self, window: &Window, session: &str) -> Result<Taken> {
        let mut lot = self.0.lock();
        let Some(index) = lot.parked.iter().position(|parked| parked.window == window.id) else {
            return Ok((None, None));
        };
        if lot.parked[index].held.down.is_some() && lot.parked[index].session != session {
            return Err(button_down());
        }
        let parked = lot.parked.remove(index);
        Ok((Some(parked.held), parked.guard))
    }

    /// A pointer is in one place at a time, so using it ends its hover elsewhere.
    pub fn make_room(&self, grip: Grip) -> Result<()> {
        let shares = |own: Grip| match (own, grip) {
            (Grip::Foreground { .. }, Grip::Foreground { .. }) => true,
            _ => own == grip && grip == Grip::Background(Route::Pointer),
        };
        if self.0.lock().parked.iter().any(|parked| shares(parked.held.grip) && parked.held.down.is_some()) {
            return Err(button_down());
        }
        self.drop_where(|parked| shares(parked.held.grip));
        Ok(())
    }

    /// Where a session's pointer is, and the button that it holds.
    pub fn position(&self, session: &str) -> Option<(WindowId, Point<InWindow>, Option<Button>)> {
        self.0
            .lock()
            .parked
            .iter()
            .rev()
            .filter(|parked| parked.session == session)
            .find_map(|parked| Some((parked.window, parked.held.at?, parked.held.down)))
    }

    pub fn release(&self, of_session: impl Fn(&str) -> bool) {
        self.drop_where(|parked| of_session(&parked.session));
    }

    fn drop_where(&self, over: impl Fn(&Parked) -> bool) {
        // Letting go talks to the display, so it happens outside the lock.
        let released: Vec<_> = self.0.lock().parked.extract_if(.., |parked| over(parked)).collect();
        drop(released);
    }
}

/// Runs only while something is parked.
fn watch(lot: &Weak<Mutex<Lot>>) {
    while let Some(parking) = lot.upgrade().map(Parking) {
        parking.drop_where(|parked| parked.until <= Instant::now() || parked.held.hand.is_displaced());
        let mut lot = parking.0.lock();
        lot.watched = !lot.parked.is_empty();
        if !lot.watched {
            return;
        }
        drop(lot);
        std::thread::sleep(WATCH);
    }
}

pub fn button_down() -> deskhand_model::Error {
    let hint = "Run `deskhand pointer up` in the session that pressed it; it also comes up after 30 s.";
    Code::NotActionable.error("The pointer has a button down.", hint).kind("button_down")
}

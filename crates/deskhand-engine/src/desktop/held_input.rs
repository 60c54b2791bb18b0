//! Input sessions, and those that outlast their action because closing them would undo it: a hover, an open menu, or a
//! button left down.

use crate::pause::{InUse, Pause};
use deskhand_model::{
    Button, Clock, Code, Deadline, Error, ErrorKind, Guard, InWindow, InputEvent, InputMode, InputSession, Point,
    Result, Route, Window, WindowId,
};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const BUTTON_TIMEOUT: Duration = Duration::from_secs(30);
/// Long enough for a model to think, and short enough that a forgotten hover does not stay in the person's way.
const HOVER_TIMEOUT: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(100);

/// An open input session, with where its pointer is.
pub struct HeldInput {
    session: Box<dyn InputSession>,
    pub mode: InputMode,
    pub at: Option<Point<InWindow>>,
    pub down: Option<Button>,
    pub hovering: bool,
}

struct Kept {
    input: HeldInput,
    guard: Option<Box<dyn Guard>>,
    window: WindowId,
    session: String,
    until: Instant,
    pause: Pause,
    /// It drops last, so that a pause waits until the input is released.
    _in_use: InUse,
}

/// The input sessions that are kept between calls.
pub struct HeldInputs(Arc<Shared>);

struct Shared {
    clock: Arc<dyn Clock>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    kept: Vec<Kept>,
    /// Whether the thread that ends expired sessions is running.
    watched: bool,
}

type Resumed = (Option<HeldInput>, Option<Box<dyn Guard>>);

impl HeldInput {
    pub(super) fn new(session: Box<dyn InputSession>, mode: InputMode) -> Self {
        Self { session, mode, at: None, down: None, hovering: false }
    }

    pub fn route(&self) -> Route {
        if let InputMode::Background(route) = self.mode { route } else { Route::Pointer }
    }

    /// Whether closing it would undo something.
    pub fn is_needed(&self, window: &Window) -> bool {
        self.down.is_some() || self.hovering || window.has_menu_open()
    }

    pub fn check_text(&mut self, text: &str, deadline: &Deadline) -> Result<()> {
        self.session.check_text(text, deadline)
    }

    pub fn set_cancel_point(&mut self, point: Point<InWindow>) {
        self.session.set_cancel_point(point);
    }

    pub fn flush(&mut self, deadline: &Deadline) -> Result<()> {
        self.session.flush(deadline)
    }

    /// Also returns whether input may have left, which a move with no button down is not.
    pub(super) fn send(&mut self, event: InputEvent, deadline: &Deadline) -> (bool, Result<()>) {
        let result = self.session.send(event, deadline);
        let sent = self.session.has_sent() && (self.down.is_some() || !matches!(event, InputEvent::Move(_)));
        match event {
            _ if result.is_err() => {}
            InputEvent::Move(point) => (self.at, self.hovering) = (Some(point), false),
            InputEvent::Press(button) => (self.down, self.hovering) = (Some(button), false),
            InputEvent::Release(_) => self.down = None,
            _ => {}
        }
        (sent, result)
    }
}

impl HeldInputs {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self(Arc::new(Shared { clock, state: Mutex::default() }))
    }

    pub fn keep(
        &self,
        input: HeldInput,
        guard: Option<Box<dyn Guard>>,
        window: WindowId,
        session: &str,
        pause: &Pause,
    ) {
        let (pause, _in_use) = (pause.clone(), pause.mark_in_use());
        let until = self.0.clock.now() + if input.down.is_some() { BUTTON_TIMEOUT } else { HOVER_TIMEOUT };
        let mut state = self.0.state.lock();
        state.kept.push(Kept { input, guard, window, session: session.into(), until, pause, _in_use });
        if !std::mem::replace(&mut state.watched, true) {
            let shared = Arc::downgrade(&self.0);
            std::thread::spawn(move || end_expired(&shared));
        }
    }

    /// Takes back the input session that was kept in this window, if any.
    pub fn resume(&self, window: &Window, session: &str) -> Result<Resumed> {
        let kept = &mut self.0.state.lock().kept;
        let Some(index) = kept.iter().position(|own| own.window == window.id) else { return Ok((None, None)) };
        if kept[index].input.down.is_some() && kept[index].session != session {
            return Err(button_down());
        }
        let Kept { input, guard, .. } = kept.remove(index);
        Ok((Some(input), guard))
    }

    /// A pointer is in one place at a time, so using it ends its hover elsewhere.
    pub fn free_pointer(&self, mode: InputMode) -> Result<()> {
        let shares_pointer = |own: &Kept| match (own.input.mode, mode) {
            (InputMode::Foreground { .. }, InputMode::Foreground { .. }) => true,
            _ => own.input.mode == mode && mode == InputMode::Background(Route::Pointer),
        };
        if self.0.state.lock().kept.iter().any(|own| shares_pointer(own) && own.input.down.is_some()) {
            return Err(button_down());
        }
        self.close_where(shares_pointer);
        Ok(())
    }

    /// Where a session's pointer is, and the button that it holds.
    pub fn position(&self, session: &str) -> Option<(WindowId, Point<InWindow>, Option<Button>)> {
        let state = self.0.state.lock();
        let mut own = state.kept.iter().rev().filter(|own| own.session == session);
        own.find_map(|own| Some((own.window, own.input.at?, own.input.down)))
    }

    pub fn release(&self, of_session: impl Fn(&str) -> bool) {
        self.close_where(|own| of_session(&own.session));
    }

    fn close_where(&self, is_over: impl Fn(&Kept) -> bool) {
        // Closing a session talks to the display, so it happens outside the lock.
        let over: Vec<_> = self.0.state.lock().kept.extract_if(.., |own| is_over(own)).collect();
        drop(over);
    }
}

/// Runs only while a session is kept.
fn end_expired(shared: &Weak<Shared>) {
    while let Some(held) = shared.upgrade().map(HeldInputs) {
        held.close_where(|own| {
            own.until <= held.0.clock.now() || own.input.session.is_displaced() || own.pause.is_paused()
        });
        let mut state = held.0.state.lock();
        state.watched = !state.kept.is_empty();
        if !state.watched {
            return;
        }
        drop(state);
        // Real time: sleeping on a virtual clock would move it under the calls that are running.
        std::thread::sleep(POLL);
    }
}

pub fn button_down() -> Error {
    let hint = "Run `deskhand pointer up` in the session that pressed it; it also comes up after 30 s.";
    Code::NotActionable.error("The pointer has a button down.", hint).kind(ErrorKind::ButtonDown)
}

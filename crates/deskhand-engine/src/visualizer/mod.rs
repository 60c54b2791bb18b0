//! Shows the person what foreground input and captures are doing. It has a thread of its own, so no action waits for it.

mod sprites;
mod stage;

use crate::cx::Cx;
use crate::settings::Visuals;
use deskhand_model::{Backend, OnScreen, Point, Rect};
use stage::Stage;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const FRAME: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub enum Cue {
    Move(Point<OnScreen>),
    /// Whether it went down.
    Button(bool),
    /// Text for the chip at the foot of this window. It follows what the chip shows, or else replaces it.
    Input {
        window: Rect<OnScreen>,
        text: String,
        follows: bool,
    },
    Captured(Rect<OnScreen>),
    /// Lasts for as long as it is repeated.
    Recording(Rect<OnScreen>),
}

enum Order {
    Show(Cue, Visuals),
    /// Answers once nothing is shown, and goes on when the second channel closes.
    Hide(Sender<()>, Receiver<()>),
}

pub struct Visualizer {
    backend: Arc<dyn Backend>,
    orders: OnceLock<Sender<Order>>,
}

impl Visualizer {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, orders: OnceLock::new() }
    }

    pub fn show(&self, cue: Cue, visuals: Visuals) {
        let start = || {
            let ((orders, inbox), backend) = (channel(), self.backend.clone());
            std::thread::spawn(move || perform(&*backend, &inbox));
            orders
        };
        let _ = self.orders.get_or_init(start).send(Order::Show(cue, visuals));
    }

    /// Does this while no overlay is on the screen.
    pub fn unseen<T>(&self, work: impl FnOnce() -> T) -> T {
        const PATIENCE: Duration = Duration::from_secs(2);
        let ((hidden, is_hidden), (_working, done)) = (channel(), channel());
        if self.orders.get().is_some_and(|orders| orders.send(Order::Hide(hidden, done)).is_ok()) {
            let _ = is_hidden.recv_timeout(PATIENCE);
        }
        work()
    }
}

fn perform(backend: &dyn Backend, inbox: &Receiver<Order>) {
    let mut stage = Stage::default();
    loop {
        let first = if stage.is_empty() { inbox.recv().map_err(Into::into) } else { inbox.recv_timeout(FRAME) };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        for order in first.into_iter().chain(inbox.try_iter()) {
            match order {
                Order::Show(cue, visuals) => stage.take(cue, visuals),
                Order::Hide(hidden, done) => {
                    stage.hide();
                    let _ = (hidden.send(()), done.recv());
                }
            }
        }
        if let Err(error) = stage.draw(backend) {
            tracing::debug!(%error, "no overlay");
            stage = Stage::default();
        }
    }
}

impl Cx<'_> {
    pub fn cue(&self, cue: Cue) {
        let visuals = self.settings.config.visualizer;
        let wanted = match cue {
            Cue::Move(_) | Cue::Button(_) => visuals.cursor,
            Cue::Input { .. } => visuals.input,
            Cue::Captured(_) | Cue::Recording(_) => visuals.capture,
        };
        if visuals.enabled && wanted {
            self.engine.visualizer.show(cue, visuals);
        }
    }
}

//! What a traced call saw, and what its session remembers, from which the call is restated for replay.

use super::refs::Referent;
use crate::protocol::request::Params;
use crate::tree::view::View;
use deskhand_model::{InWindow, Point, Window};
use std::sync::Arc;

/// It stays empty in a call that is not traced.
#[derive(Default)]
pub struct Scene {
    /// The windows among which the target was chosen.
    pub windows: Vec<Window>,
    /// The action's window, before its input.
    pub before: Option<Arc<View>>,
    /// The same once the app has settled, unless it has closed.
    pub after: Option<Arc<View>>,
    pub subject: Option<Sighting>,
    /// The element at which a drag ends.
    pub end: Option<Sighting>,
    /// The points that the call gave, in the order of its flags, each with the control that it may stand for.
    pub points: Vec<(Point<InWindow>, Option<Sighting>)>,
    pub referents: Vec<Referent>,
}

/// An element among those that a selector could confuse it with.
pub struct Sighting {
    pub view: Arc<View>,
    pub index: usize,
    /// False if a twin could be in a part of the window that the view lacks.
    pub is_whole: bool,
}

#[derive(Default)]
pub struct ReplayMemory {
    /// The texts that the trace has hidden, each with the id of the input that stands for it.
    pub inputs: Vec<(String, String)>,
    /// The windows that steps have used, each with the target that named it. The latest is last.
    pub targets: Vec<(Window, Params)>,
    /// The window as the last action left it.
    pub last_view: Option<Arc<View>>,
    /// Whether there has been a `sleep` since the last step.
    pub has_slept: bool,
}

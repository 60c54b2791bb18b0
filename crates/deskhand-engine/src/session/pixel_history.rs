//! Learns where the opaque area of a window changes by itself, as `volatility.rs` does for its tree.

use crate::picture::change::{Frame, PackedFrame};
use deskhand_model::{InWindow, Rect, Window, WindowId};
use std::time::{Duration, Instant};

/// What was seen of a place is forgotten after this long.
const FORGET_AFTER: Duration = Duration::from_secs(30);
/// A frame is large, so few windows have one.
const MAX_WINDOWS: usize = 2;
const MAX_PLACES: usize = 64;

/// Of the windows that were last looked at, oldest first.
#[derive(Default)]
pub struct PixelHistories(Vec<(WindowId, u32, PixelHistory)>);

#[derive(Default)]
pub struct PixelHistory {
    /// `None` if we may have changed the window since.
    last: Option<PackedFrame>,
    noisy: Vec<(Rect<InWindow>, Instant)>,
    responsive: Vec<(Rect<InWindow>, Instant)>,
    suspect: Vec<Rect<InWindow>>,
}

/// What has been seen of an area's places.
#[derive(Clone, Default)]
pub struct Places {
    /// They have changed by themselves.
    pub noisy: Vec<Rect<InWindow>>,
    /// They have changed in response to input, and then stayed as they were.
    pub responsive: Vec<Rect<InWindow>>,
    /// Their last change came during an action and was not put down to it: a slow response, or the tick of a slow clock.
    pub suspect: Vec<Rect<InWindow>>,
}

impl PixelHistories {
    pub fn of(&mut self, window: &Window) -> &mut PixelHistory {
        let at = self.0.iter().position(|(id, pid, _)| (*id, *pid) == (window.id, window.app.pid));
        let own = at.map_or_else(|| (window.id, window.app.pid, PixelHistory::default()), |at| self.0.remove(at));
        self.0.drain(..self.0.len().saturating_sub(MAX_WINDOWS - 1));
        &mut self.0.push_mut(own).2
    }

    /// Called when an app has had input, after which a difference from an earlier frame is not its own doing.
    pub fn forget_frames(&mut self, window: &Window) {
        self.0.iter_mut().filter(|(_, pid, _)| *pid == window.app.pid).for_each(|(.., own)| own.last = None);
    }

    pub fn retain(&mut self, is_open: impl Fn(WindowId, u32) -> bool) {
        self.0.retain(|(id, pid, _)| is_open(*id, *pid));
    }
}

impl PixelHistory {
    /// Takes in a frame that follows no input. `hidden` are the window's popups.
    pub fn observe(&mut self, frame: Frame, hidden: &[Rect<InWindow>], now: Instant) {
        // A window that was resized has laid itself out anew.
        let last = self.last.take().map(|last| last.unpacked()).filter(|last| last.area == frame.area);
        let noisy = last.map(|last| frame.difference(&[&last], hidden).patches()).unwrap_or_default();
        self.learn(Places { noisy, responsive: Vec::new(), suspect: self.suspect.clone() }, now);
        self.last = hidden.is_empty().then(|| PackedFrame::of(&frame));
    }

    /// The suspect places replace those that were known, and the others add to them.
    pub fn learn(&mut self, Places { noisy, responsive, suspect }: Places, now: Instant) {
        self.suspect = at_most_few(suspect);
        for (known, new) in [(&mut self.noisy, noisy), (&mut self.responsive, responsive)] {
            known.retain(|(own, seen)| now < *seen + FORGET_AFTER && !new.iter().any(|new| new.encloses(*own)));
            known.extend(new.into_iter().map(|place| (place, now)));
        }
        if self.noisy.len() > MAX_PLACES {
            self.noisy = Vec::from_iter(self.noisy.iter().map(|own| own.0).reduce(Rect::union).map(|all| (all, now)));
        }
        self.responsive.drain(..self.responsive.len().saturating_sub(MAX_PLACES));
    }

    pub fn places(&self) -> Places {
        let bounds = |known: &[(Rect<InWindow>, Instant)]| known.iter().map(|(place, _)| *place).collect();
        Places { noisy: bounds(&self.noisy), responsive: bounds(&self.responsive), suspect: self.suspect.clone() }
    }
}

fn at_most_few(places: Vec<Rect<InWindow>>) -> Vec<Rect<InWindow>> {
    if places.len() > MAX_PLACES { Vec::from_iter(places.into_iter().reduce(Rect::union)) } else { places }
}

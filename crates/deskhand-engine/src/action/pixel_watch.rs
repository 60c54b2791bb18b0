//! Takes the frames by which an input to an opaque area is judged.

use super::pixel_evidence::PixelJudge;
use crate::desktop::Desktop;
use crate::picture::change::Frame;
use crate::session::volatility::Outstanding;
use crate::tree::view::View;
use deskhand_model::{Element, InWindow, InputEvent, Point, Rect, Window};
use std::time::{Duration, Instant};

/// How long an app may take to show that our pointer and focus have gone.
const LEAVING_TIME: Duration = Duration::from_millis(100);
/// A tooltip of three lines is lower than this.
const TOOLTIP_HEIGHT: i32 = 64;

#[derive(Default)]
pub struct PixelWatch {
    /// The opaque area that the input is for, before our pointer came.
    found: Option<Frame>,
    /// The point for which that was looked for, or none for keys.
    aimed: Option<Option<Point<InWindow>>>,
    input: Option<Input>,
    /// The action is not to be judged by pixels.
    is_off: bool,
    has_concluded: bool,
}

struct Input {
    judge: PixelJudge,
    /// When the last event was sent, or the last frame taken.
    latest: Instant,
    /// The window's popups that came promptly or were there, where its toolkit may not say which are tooltips.
    menus: Option<Vec<Rect<InWindow>>>,
}

impl PixelWatch {
    /// Whether this event is the first that may have an effect. The app must have drawn what came before it.
    pub fn begins_with(&self, event: InputEvent) -> bool {
        let acts = !matches!(event, InputEvent::Move(_) | InputEvent::Release(_) | InputEvent::KeyUp(_));
        acts && !self.is_off && self.input.is_none()
    }

    /// Called before the pointer goes to a point, or without one before keys go to the subject or the focus.
    pub fn aim(&mut self, desktop: &Desktop, view: &View, subject: Option<&Element>, point: Option<Point<InWindow>>) {
        let is_known =
            |aimed| point.is_none_or(|own| aimed == point || self.area().is_some_and(|area| area.contains(own)));
        if self.input.is_none() && !self.aimed.is_some_and(is_known) {
            self.aimed = Some(point);
            self.found = desktop.pixels().opaque_area(view, subject, point);
            if let Some(found) = self.found.as_ref().filter(|_| !desktop.has_sent()) {
                desktop.pixels().observe(&view.window, found.clone());
            }
        }
    }

    /// The opaque area that the input is for.
    pub fn area(&self) -> Option<Rect<InWindow>> {
        self.found.as_ref().map(|found| found.area)
    }

    /// Called just before the input, which has no `pointer` if it is keys.
    pub fn begin(&mut self, desktop: &Desktop, view: &View, pointer: Option<Point<InWindow>>) {
        let window = &view.window;
        let ready = self.area().and_then(|area| desktop.pixels().frame(window, area));
        let Some((found, ready)) = self.found.clone().zip(ready) else { return self.switch_off() };
        let known = desktop.trees().volatility(std::slice::from_ref(window)).remove(&window.id);
        let is_awaited = known.is_some_and(|known| known.outstanding() == Outstanding::Response);
        let mut judge = PixelJudge::new(found, ready, desktop.pixels().places(window), pointer, is_awaited);
        window.popups.iter().filter(|popup| popup.tooltip).for_each(|popup| judge.hide(popup.bounds));
        let menus = view.is_treeless().then(|| window.popups.iter().map(|popup| popup.bounds).collect());
        self.input = Some(Input { judge, latest: desktop.deadline.now(), menus });
    }

    /// Called after each event.
    pub fn sent(&mut self, now: Instant) {
        self.input.iter_mut().for_each(|input| input.latest = now);
    }

    /// What has been sent so far only prepared for the input, as a click that gives the focus does.
    pub fn restart(&mut self) {
        (self.input, self.is_off) = (None, false);
    }

    pub fn switch_off(&mut self) {
        (self.input, self.is_off) = (None, true);
    }

    /// Takes a frame after the input, and returns whether more are needed. It also marks the popups that must be tooltips:
    /// those of Tk have no type, and look like menus that are small and come late.
    pub fn look(&mut self, desktop: &Desktop, window: &mut Window, busy: bool) -> bool {
        let (Some(area), Some(Input { judge, latest, menus })) = (self.area(), &mut self.input) else { return false };
        for popup in &mut window.popups {
            match menus {
                Some(menus) if judge.is_early() => menus.push(popup.bounds),
                Some(menus) => popup.tooltip |= popup.bounds.height < TOOLTIP_HEIGHT && !menus.contains(&popup.bounds),
                None => {}
            }
            if popup.tooltip {
                judge.hide(popup.bounds);
            }
        }
        let Some(frame) = desktop.pixels().frame(window, area) else {
            self.switch_off();
            return false;
        };
        let now = desktop.deadline.now();
        judge.record(frame, now - std::mem::replace(latest, now), busy);
        judge.is_undecided()
    }

    /// Whether the window's last frame is from after the input.
    pub fn has_concluded(&self) -> bool {
        self.has_concluded
    }

    /// Called once the input session has closed, if it is to. Returns whether the pixels show an effect.
    pub fn conclude(&mut self, desktop: &Desktop, window: &Window) -> bool {
        let (Some(area), Some(Input { judge, .. })) = (self.area(), self.input.take()) else { return false };
        let last = || {
            desktop.deadline.sleep(LEAVING_TIME).ok()?;
            let window = desktop.refreshed(window).ok()??;
            Some((desktop.pixels().frame(&window, area)?, window))
        };
        let Some((last, window)) = last() else { return false };
        let places = judge.conclude(&last);
        let has_effect = !places.responsive.is_empty();
        self.has_concluded = true;
        desktop.pixels().forget_frames(&window);
        desktop.pixels().learn(&window, places);
        desktop.pixels().observe(&window, last);
        has_effect
    }
}

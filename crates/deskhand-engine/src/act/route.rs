//! The ladder of routes: accessibility, then whatever the backend offers. The next rung is tried only when the one
//! before has sent nothing, and the foreground only on request.

use super::parking::Held;
use super::{Act, POLL};
use crate::args::{Acting, Strategy};
use crate::tree::opaque::Region;
use deskhand_model::{
    Action, Button, Chord, Code, Delivery, Element, Error, Gesture, Grip, InWindow, Key, Point, Result, Route, Sent,
    States, Stroke,
};
use std::time::Duration;

impl Act<'_, '_> {
    pub(super) fn delivery(&self) -> Delivery {
        if self.held.as_ref().is_some_and(|held| matches!(held.grip, Grip::Foreground { .. })) {
            Delivery::Foreground
        } else {
            Delivery::Background
        }
    }

    /// Whether the caller asked for pointer and keyboard even where accessibility would do.
    pub fn insists_on_hand(&self) -> bool {
        match self.cx.request.strategy {
            Strategy::Auto => self.flags.foreground,
            Strategy::Accessibility => false,
            Strategy::Events | Strategy::Pointer => true,
        }
    }

    /// Does one thing by accessibility or by hand. With `hand_first`, accessibility would do less than a person does,
    /// and serves only where no hand can.
    pub fn climb(
        &mut self,
        element: &Element,
        action: Action,
        gesture: Gesture,
        hand_first: bool,
        by_hand: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.wants_hand(gesture, hand_first) || !self.perform(element, action)? { by_hand(self) } else { Ok(()) }
    }

    pub fn wants_hand(&self, gesture: Gesture, hand_first: bool) -> bool {
        self.insists_on_hand() || (hand_first && self.has_hand(gesture))
    }

    /// False if accessibility cannot do it, and so sent nothing.
    pub fn perform(&mut self, element: &Element, action: Action) -> Result<bool> {
        if Region::of(element).is_some() {
            return Ok(false);
        }
        self.stand_guard()?;
        if self.view[0].is(States::WANTS_ATTENTION) && self.held.is_none() && !self.flags.foreground {
            self.feign_attention()?;
        }
        self.outwait_wariness(element)?;
        let sent = self.cx.backend.perform(self.window(), &self.as_known(element)?, action, &self.cx.deadline)?;
        if sent != Sent::No {
            self.cx.sent = true;
            self.unanswered |= sent == Sent::Maybe;
            self.route = Some(Route::Accessibility);
        }
        Ok(sent != Sent::No)
    }

    pub fn is_unanswered(&self) -> bool {
        self.unanswered
    }

    /// Takes a hand that sends nothing, whatever route is pinned: holding one is what an app takes for focus.
    fn feign_attention(&mut self) -> Result<()> {
        let (backend, deadline, grip) = (self.cx.backend, &self.cx.deadline, Grip::Background(Route::Events));
        if backend.routes(self.window(), Gesture::Keys, deadline).is_ok_and(|routes| routes.contains(&Route::Events)) {
            self.held = Some(Held::new(
                backend.hand(self.window(), grip, self.cx.settings.config.input.second_pointer, deadline)?,
                grip,
            ));
            self.refresh()?;
        }
        Ok(())
    }

    pub(super) fn outwait_wariness(&self, element: &Element) -> Result<()> {
        /// A double click's time, counted from when the dialog showed or got the focus.
        const WARY_FOR: Duration = Duration::from_millis(550);
        let wary =
            self.view.find(element).is_some_and(|index| self.view.is_within(index, |node| node.is(States::WARY)));
        self.cx.deadline.sleep(if wary { WARY_FOR } else { Duration::ZERO })
    }

    fn stand_guard(&mut self) -> Result<()> {
        if self.guard.is_none() && !self.flags.foreground {
            self.guard = Some(self.cx.backend.guard(self.window(), &self.cx.deadline)?);
        }
        Ok(())
    }

    pub fn has_hand(&self, gesture: Gesture) -> bool {
        self.grips(gesture).is_ok()
    }

    /// The ways to make a gesture, best first. Never empty.
    fn grips(&self, gesture: Gesture) -> Result<Vec<Grip>> {
        let pinned = match self.cx.request.strategy {
            Strategy::Accessibility => return Err(not_by("Accessibility cannot do this here")),
            _ if self.flags.foreground => return Ok(vec![Grip::Foreground { take_focus: !self.flags.no_auto_focus }]),
            Strategy::Auto => None,
            Strategy::Events => Some(Route::Events),
            Strategy::Pointer => Some(Route::Pointer),
        };
        let gesture = if self.window().has_menu_open() { Gesture::Menu } else { gesture };
        let mut routes = self.cx.backend.routes(self.window(), gesture, &self.cx.deadline)?;
        routes.retain(|route| *route != Route::Pointer || self.cx.settings.config.input.second_pointer);
        if routes.is_empty() {
            let message = "This needs the second pointer, which the config switches off.";
            return Err(Code::ForegroundRequired.error(message, "Pass --foreground.").kind("second_pointer_off"));
        }
        let grips: Vec<_> = routes
            .into_iter()
            .filter(|route| pinned.is_none_or(|pinned| pinned == *route))
            .map(Grip::Background)
            .collect();
        if grips.is_empty() {
            Err(not_by("That route cannot do this in this app without failing or disturbing"))
        } else {
            Ok(grips)
        }
    }

    /// Has a hand that can make this gesture. Tells whether it is a new one, which the app takes for a focus change.
    pub fn take_hand(&mut self, gesture: Gesture) -> Result<bool> {
        let grips = self.grips(gesture)?;
        if self
            .held
            .as_ref()
            .is_some_and(|held| grips.contains(&held.grip) || held.down.is_some() || self.window().is_shell())
        {
            return Ok(false);
        }
        self.held = None;
        self.stand_guard()?;
        self.cx.engine.parking.make_room(grips[0])?;
        let deadline = if self.flags.foreground {
            self.cx.deadline.at_most(self.flags.focus_timeout.unwrap_or(Acting::FOCUS))
        } else {
            self.cx.deadline.clone()
        };
        self.held = Some(Held::new(
            self.cx.backend.hand(self.window(), grips[0], self.cx.settings.config.input.second_pointer, &deadline)?,
            grips[0],
        ));
        Ok(true)
    }

    /// For a window that cannot be focused. With no guard, what the click leads to happens as it would for the person.
    pub fn use_second_pointer(&mut self) -> Result<()> {
        let grip =
            Grip::Background(if self.cx.settings.config.input.second_pointer { Route::Pointer } else { Route::Events });
        self.cx.engine.parking.make_room(grip)?;
        self.held = Some(Held::new(self.cx.backend.hand(self.window(), grip, false, &self.cx.deadline)?, grip));
        Ok(())
    }

    /// Sends through the hand that `take_hand` gave.
    pub fn stroke(&mut self, stroke: Stroke) -> Result<()> {
        self.cx.deadline.check()?;
        let held = self.held.as_mut().ok_or_else(|| Error::internal("A stroke was sent without a hand."))?;
        let result = held.send(stroke, &self.cx.deadline);
        self.cx.sent |= held.has_sent();
        self.route = Some(held.route());
        self.expects_popup |= stroke == Stroke::Press(Button::Right);
        result.inspect(|()| self.show(stroke))
    }

    /// Waits until the app has taken in what the hand sent.
    pub fn flush(&mut self) -> Result<()> {
        self.held.as_mut().map_or(Ok(()), |held| held.hand.flush(&self.cx.deadline))
    }

    /// Where the pointer is, and the button that it holds.
    pub fn pointer(&self) -> (Option<Point<InWindow>>, Option<Button>) {
        self.held.as_ref().map_or((None, None), |held| (held.at, held.down))
    }

    /// The pointer stays where it is after the action.
    pub fn keep_hovering(&mut self) {
        (self.cx.sent, self.expects_popup) = (true, true);
        if let Some(held) = &mut self.held {
            held.hovering = true;
        }
    }

    pub fn holding<T>(&mut self, keys: &[Key], during: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        for key in keys {
            self.stroke(Stroke::KeyDown(*key))?;
        }
        let result = during(self)?;
        for key in keys.iter().rev() {
            self.stroke(Stroke::KeyUp(*key))?;
        }
        Ok(result)
    }

    pub fn chord(&mut self, chord: &Chord, hold: Duration) -> Result<()> {
        self.show_chord(chord);
        self.holding(&chord.0, |act| act.cx.deadline.sleep(hold))
    }

    pub fn keys(&mut self, keys: &[Key]) -> Result<()> {
        self.holding(keys, |_| Ok(()))
    }

    pub fn tap(&mut self, button: Button, hold: Duration) -> Result<()> {
        self.stroke(Stroke::Press(button))?;
        self.cx.deadline.sleep(hold)?;
        self.stroke(Stroke::Release(button))
    }

    /// Moves in steps, since toolkits start a drag only after several motions.
    pub fn glide(&mut self, to: Point<InWindow>, duration: Duration) -> Result<()> {
        let Some(from) = self.pointer().0 else { return self.stroke(Stroke::Move(to)) };
        let steps = (duration.as_millis() / (POLL.as_millis() / 2)).clamp(1, 500) as i32;
        for step in 1..=steps {
            self.stroke(Stroke::Move(Point::new(
                from.x + (to.x - from.x) * step / steps,
                from.y + (to.y - from.y) * step / steps,
            )))?;
            self.cx.deadline.sleep(duration / steps as u32)?;
        }
        Ok(())
    }

    /// One plain click on an element, by the best route.
    pub fn click(&mut self, element: &Element) -> Result<()> {
        let node = self.node(element)?;
        let gesture = if node.is(States::POPUP) { Gesture::Menu } else { Gesture::Click };
        // Selecting a row does not activate it, a canvas wants a place, and a menu that accessibility opens takes the
        // person's keyboard.
        let hand_first = node.is(States::POPUP | States::WANTS_INPUT)
            || self.window().has_menu_open()
            || !(node.role.is_control() || node.is(States::WANTS_ACTION));
        let hand_first = hand_first && (node.visible.is_some() || node.is(States::OFFSCREEN));
        self.climb(element, Action::Press, gesture, hand_first, |act| act.click_by_hand(element, gesture))
    }

    /// Clicks in a menu as a person does, unless no pointer can be aimed there.
    pub fn click_in_menu(&mut self, element: &Element) -> Result<()> {
        let node = self.node(element)?;
        let is_placed = node.visible.is_some() || node.is(States::OFFSCREEN);
        match is_placed && self.has_hand(Gesture::Menu) {
            false if self.perform(element, Action::Press)? => Ok(()),
            false if !is_placed => self.choose_by_keys(element),
            _ => self.click_by_hand(element, Gesture::Menu),
        }
    }

    pub fn click_by_hand(&mut self, element: &Element, gesture: Gesture) -> Result<()> {
        self.point_at(element, gesture)?;
        self.tap(Button::Left, Duration::ZERO)
    }
}

fn not_by(why: &str) -> Error {
    Code::NotSupported
        .error(format!("{why}, and --input-strategy allows no other."), "Leave out --input-strategy.")
        .kind("route")
}

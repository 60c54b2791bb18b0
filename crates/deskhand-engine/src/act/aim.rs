//! Gets the pointer onto an element or a point.

use super::Act;
use crate::args::{At, Coords, Numbers};
use crate::tree::opaque::Region;
use crate::tree::view::View;
use deskhand_model::{
    Action, Code, Element, Error, Gesture, InWindow, OnScreen, Point, Result, Role, States, Stroke, Window,
};
use std::time::Duration;

/// How long an app may take to show that it has scrolled.
const SCROLLING: Duration = Duration::from_millis(400);
/// How long an app takes to show what a hover does.
const HOVER: Duration = Duration::from_millis(30);

impl Act<'_, '_> {
    /// A point that the caller gave. With `inside`, it must be in the window or one of its popups.
    pub fn point(&self, Numbers([x, y]): Numbers<2>, coords: Option<Coords>, inside: bool) -> Result<Point<InWindow>> {
        let window = self.window();
        let point = match coords.unwrap_or_default() {
            Coords::Window => Point::new(x, y),
            Coords::Screen => Point::<OnScreen>::new(x, y).in_window(placed(window)?.bounds),
            Coords::Image => self.cx.last_image()?.point(x, y, window)?,
        };
        if inside
            && !window.content().contains(point)
            && !window.popups.iter().any(|popup| popup.bounds.contains(point))
        {
            let message = format!(
                "The point {point} is outside the window, which is {}x{}.",
                window.bounds.width, window.bounds.height
            );
            return Err(Code::InvalidArgs
                .error(message, "Points count from the top left of the window; for others pass --coords.")
                .kind("outside_window"));
        }
        Ok(point)
    }

    /// The point of an action that takes either an element or `--at`.
    pub fn place(&mut self, at: &At, inside: bool) -> Result<Point<InWindow>> {
        match at.at {
            Some(point) => self.point(point, at.coords, inside),
            None => self.centre(&self.required()?.0),
        }
    }

    /// Moves there, and takes what the hover changed as the new starting point.
    pub fn hover(&mut self, point: Point<InWindow>, gesture: Gesture) -> Result<()> {
        self.take_hand(gesture)?;
        // Something else may have come under the pointer, and GTK 4 learns of that only from a motion.
        if self.pointer().0 == Some(point) {
            self.stroke(Stroke::Move(beside(point)))?;
        }
        self.stroke(Stroke::Move(point))?;
        self.flush()?;
        self.cx.deadline.sleep(HOVER)?;
        self.refresh()
    }

    /// Leaves the pointer on the element, or fails.
    pub fn point_at(&mut self, element: &Element, gesture: Gesture) -> Result<Point<InWindow>> {
        self.take_hand(gesture)?;
        self.outwait_wariness(element)?;
        // Hovering, or getting the focus, may move things.
        for _ in 0..4 {
            let point = self.centre(element)?;
            self.hover(point, gesture)?;
            if self.node(element)?.visible.is_some_and(|visible| visible.contains(point)) {
                return self.unobstructed(element, point).map(|()| point);
            }
        }
        Err(Code::NotActionable
            .error("The element keeps moving.", "Wait for it to come to rest, and try again.")
            .kind("moving"))
    }

    /// The centre of an element's visible part, after scrolling to it if need be.
    pub fn centre(&mut self, element: &Element) -> Result<Point<InWindow>> {
        self.reveal(element)?;
        self.unclip(element)?;
        let unplaced = || {
            Code::NotActionable
                .error("The app does not tell where that element is.", "Name the element around it, or use --at.")
                .kind("no_bounds")
        };
        Ok(self.node(element)?.visible.ok_or_else(unplaced)?.centre())
    }

    /// In a page that does not tell what is scrolled away, that shows only in what a pointer would hit.
    fn unclip(&mut self, element: &Element) -> Result<()> {
        let is_unclipped = |index| self.view.is_within(index, |outer| outer.is(States::UNCLIPPED));
        let place = self.node(element)?.visible.filter(|_| self.view.find(element).is_some_and(is_unclipped));
        if place.is_some_and(|place| self.unobstructed(element, place.centre()).is_err())
            && self.perform(element, Action::ScrollIntoView)?
        {
            self.await_view(SCROLLING, |act| act.view.node(element).is_some_and(|node| node.visible != place))?;
        }
        Ok(())
    }

    fn unobstructed(&self, element: &Element, point: Point<InWindow>) -> Result<()> {
        let (node, view) = (self.node(element)?, &self.view);
        let menu = self.window().popups.iter().rfind(|popup| !popup.tooltip && popup.bounds.contains(point));
        let in_menu = view.find(element).is_some_and(|index| view.ancestors(index).any(|outer| is_popup(view, outer)));
        if (menu.is_some() && !in_menu)
            || (Region::of(element).is_none()
                && self.cx.backend.is_obstructed(self.window(), node, point, &self.cx.deadline)?)
        {
            let hint = "Close what lies over it first; `deskhand see` shows it.";
            return Err(Code::NotActionable
                .error("Something else in the window lies over that element.", hint)
                .kind("obstructed"));
        }
        Ok(())
    }

    /// Scrolls until an element is in view.
    pub fn reveal(&mut self, element: &Element) -> Result<()> {
        let in_view = |act: &Self| act.view.node(element).is_some_and(|node| !node.is(States::OFFSCREEN));
        if in_view(self) || (self.perform(element, Action::ScrollIntoView)? && self.await_view(SCROLLING, in_view)?) {
            return Ok(());
        }
        // Neither the size of a notch nor, in some toolkits, the distance is known: stride out, then close in.
        let (mut stride, mut overshot, mut last) = (1, false, None);
        while !in_view(self) {
            let index = self.view.find(element).unwrap_or_default();
            let (area, way) = way_to(&self.view, index).ok_or_else(out_of_reach)?;
            overshot |= last.is_some_and(|last| last != way);
            // Scrolling a recycled row out the other side would hand it to other content.
            let most =
                if self.view.ancestors(index).any(|list| self.view[list].is(States::RECYCLES)) { 16 } else { 256 };
            stride = if overshot { (stride / 2).max(1) } else { (stride * 2).min(most) };
            last = Some(way);
            let (area, before) = (self.view[area].element.clone(), self.view.clone());
            let (dx, dy) = (way.0 * stride, way.1 * stride);
            // A sheet's scroll bar reaches only as far as its content.
            let wheel_first =
                before.node(&area).is_some_and(|area| area.is(States::SHEET)) && self.has_hand(Gesture::Wheel);
            if wheel_first || !self.perform(&area, Action::Scroll { dx, dy })? {
                self.turn_wheel(&area, dx, dy)?;
            }
            if !self.await_view(SCROLLING, |act| has_moved(&before, &act.view))? {
                return Err(out_of_reach());
            }
            self.await_rest()?;
        }
        Ok(())
    }

    /// Smooth scrolling goes on for a while.
    fn await_rest(&mut self) -> Result<()> {
        let mut last = self.view.clone();
        self.cx.deadline.sleep(HOVER)?;
        let still = |act: &Self| {
            let before = std::mem::replace(&mut last, act.view.clone());
            !has_moved(&before, &act.view)
        };
        self.await_view(SCROLLING, still).map(drop)
    }

    pub fn turn_wheel(&mut self, area: &Element, dx: i32, dy: i32) -> Result<()> {
        self.reveal(area)?;
        let point = wheel_spot(&self.view, self.view.find(area).unwrap_or_default()).ok_or_else(out_of_reach)?;
        self.hover(point, Gesture::Wheel)?;
        self.stroke(Stroke::Wheel { dx, dy })
    }
}

pub fn beside(point: Point<InWindow>) -> Point<InWindow> {
    Point::new(point.x + if point.x > 0 { -1 } else { 1 }, point.y)
}

pub fn placed(window: &Window) -> Result<&Window> {
    let unknown =
        || Code::NotSupported.error("This desktop does not tell where windows are.", "Use window coordinates.");
    window.placed.then_some(window).ok_or_else(unknown)
}

fn is_popup(view: &View, index: usize) -> bool {
    let fills = |bounds| {
        view.window
            .popups
            .iter()
            .any(|popup| popup.bounds.intersect(bounds).is_some_and(|part| part.area() * 2 > popup.bounds.area()))
    };
    index != 0
        && (matches!(view[index].role, Role::Menu | Role::MenuItem | Role::Combobox)
            || view[index].is(States::POPUP)
            || view[index].bounds.is_some_and(fills))
}

/// Whether anything in view lies elsewhere, or a scroll bar stands elsewhere.
pub fn has_moved(before: &View, after: &View) -> bool {
    let places = |view: &View| -> Vec<_> {
        let placed = (0..view.len()).map(|index| &view[index]).filter(|node| node.visible.is_some());
        let bar = |node: &deskhand_model::Node| node.value.clone().filter(|_| node.role == Role::ScrollBar);
        placed.map(|node| (node.element.clone(), node.bounds.map(|bounds| (bounds.x, bounds.y)), bar(node))).collect()
    };
    let (before, after) = (places(before), places(after));
    let old: std::collections::HashMap<_, _> =
        before.iter().map(|(element, place, bar)| (element, (place, bar))).collect();
    let mut shared =
        after.iter().filter_map(|(element, place, bar)| Some((*old.get(element)?, (place, bar)))).peekable();
    let renewed = after.iter().filter(|(element, ..)| !old.contains_key(element)).count() > 1;
    renewed || shared.any(|(old, new)| old != new)
}

/// The area that keeps an element out of view, and which way to scroll it.
fn way_to(view: &View, index: usize) -> Option<(usize, (i32, i32))> {
    let area = view.ancestors(index).find(|area| view[*area].is(States::SCROLLS) && view[*area].visible.is_some())?;
    let port = view[area].visible?;
    let inside = |inner: &usize| {
        view[*inner].visible.is_some() && view[*inner].role != Role::ScrollBar && !view.subtree(*inner).contains(&index)
    };
    // A cell out of view has no true place, but its address tells the way.
    let address = |cell: usize| view[cell].name.split(' ').find_map(deskhand_model::parse_cell);
    if let Some((row, column)) = address(index).filter(|_| view[area].is(States::SHEET)) {
        let (rows, columns): (Vec<_>, Vec<_>) = view.children(area).filter(inside).filter_map(address).unzip();
        let side = |own, shown: &[u32]| {
            i32::from(shown.iter().all(|other| own > *other)) - i32::from(shown.iter().all(|other| own < *other))
        };
        return Some((area, if side(row, &rows) == 0 { (side(column, &columns), 0) } else { (0, side(row, &rows)) }));
    }
    let way = match view[index].bounds.filter(|bounds| bounds.intersect(port).is_none()) {
        Some(bounds) if bounds.y >= port.bottom() => (0, 1),
        Some(bounds) if bounds.bottom() <= port.y => (0, -1),
        Some(bounds) => ((bounds.x - port.x).signum(), 0),
        // What has no place is beyond what is in view if it comes after it.
        None => (
            0,
            if view.descendants(area).filter(inside).any(|inner| inner > index && view[inner].role != Role::Group) {
                -1
            } else {
                1
            },
        ),
    };
    Some((area, way))
}

/// A point of a scroll area where the wheel turns no slider, picks no option and scrolls no inner area.
fn wheel_spot(view: &View, area: usize) -> Option<Point<InWindow>> {
    let port = view[area].visible?;
    let takes_wheel = |inner: &usize| {
        let node = &view[*inner];
        let fills = node.visible.is_some_and(|own| own.area() * 10 > port.area() * 8);
        !fills
            && (node.is(States::SCROLLS)
                || matches!(
                    node.role,
                    Role::Slider
                        | Role::SpinButton
                        | Role::Combobox
                        | Role::TabList
                        | Role::Canvas
                        | Role::Image
                        | Role::TextField
                ))
    };
    let greedy: Vec<_> = view.descendants(area).filter(takes_wheel).filter_map(|inner| view[inner].visible).collect();
    let eighths = [4, 1, 7, 2, 6, 0].into_iter().flat_map(|across| [4, 2, 6, 1, 7].map(|down| (across, down)));
    let mut spots = eighths
        .map(|(across, down)| Point::new(port.x + (port.width * across / 8).max(1), port.y + port.height * down / 8));
    Some(spots.find(|spot| !greedy.iter().any(|rect| rect.contains(*spot))).unwrap_or(port.centre()))
}

fn out_of_reach() -> Error {
    Code::NotActionable
        .error("The element cannot be scrolled into view.", "Scroll to it yourself, or make the window larger.")
        .kind("off_screen")
}

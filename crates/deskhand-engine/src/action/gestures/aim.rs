//! Gets the pointer onto an element.

use super::pointer::{hover, to_window_point};
use super::scroll::{SCROLL_TIMEOUT, reveal, wait_for_rest};
use crate::action::driver::Driver;
use crate::protocol::args::PointArgs;
use crate::tree::cover::{self, Cover};
use crate::tree::diff::has_moved;
use crate::tree::view::View;
use deskhand_model::{
    Action, Code, Element, ElementSource, Error, ErrorKind, Gesture, InWindow, Node, Point, Read, Rect, Result, Role,
    States,
};
use std::time::Duration;

/// The point of an action that takes either an element or `--at`.
pub fn target_point(driver: &mut Driver, at: &PointArgs, dragging: bool) -> Result<Point<InWindow>> {
    if let Some(point) = at.at {
        return to_window_point(driver, point, at.coords, !dragging);
    }
    let (element, _) = driver.required()?;
    // What is being dragged lies over whatever it is taken to.
    if dragging { place(driver, &element).map(Rect::centre) } else { aim(driver, &element) }
}

/// Leaves the pointer on the element, or fails.
pub fn point_at(driver: &mut Driver, element: &Element, gesture: Gesture) -> Result<Point<InWindow>> {
    driver.open_session(gesture)?;
    driver.wait_out_click_guard(element)?;
    wait_out_animation(driver, element)?;
    let mut is_still = false;
    // Hovering, or getting the focus, may move things or show others.
    for _ in 0..4 {
        let point = aim(driver, element)?;
        hover(driver, point, gesture)?;
        is_still = driver.node(element)?.visible.is_some_and(|visible| visible.contains(point));
        if is_still && !is_obstructed(driver, element, point)? {
            is_still = !has_left(driver, element, point)?;
            if is_still {
                return Ok(point);
            }
        }
    }
    let moving = Code::NotActionable.error("The element keeps moving.", "Wait for it to come to rest, and try again.");
    Err(if is_still { obstructed() } else { moving.kind(ErrorKind::Moving) })
}

/// Whether an element has moved away from a point. It may have done so while the rest of its window was being read, so it
/// is read alone.
pub fn has_left(driver: &mut Driver, element: &Element, point: Point<InWindow>) -> Result<bool> {
    let view = driver.view();
    // A browser tells of new bounds late, and is asked for a hit test instead.
    let is_cheap = |index| !view.is_in_page(index) && view.subtree(index).len() * 4 < view.len();
    if element.source() != ElementSource::Accessibility || !view.find(element).is_some_and(is_cheap) {
        return Ok(false);
    }
    let is_at_point = |node: &Node| node.visible.is_some_and(|visible| visible.contains(point));
    let request = Read { root: Some(element.clone()), ..Read::default() };
    if driver.cx.desktop.trees().read_after_input(driver.window(), &request)?.node(element).is_some_and(is_at_point) {
        return Ok(false);
    }
    // That read can miss an item of a menu that has been open before (GTK 3.24), so a whole one has the last word.
    driver.refresh()?;
    Ok(!is_at_point(driver.node(element)?))
}

/// What has just appeared in a page may be sliding into place, and pushing the rest aside. Chromium (seen in 156) tells of
/// new bounds only every 500 ms and answers hit tests from the old ones, so nothing would show that it moves.
fn wait_out_animation(driver: &mut Driver, element: &Element) -> Result<()> {
    const BOUNDS_DELAY: Duration = Duration::from_millis(600);
    let view = driver.view();
    let is_in_page = view.find(element).is_some_and(|index| view.is_in_page(index));
    let since = driver.cx.desktop.trees().since_addition(driver.window()).filter(|_| is_in_page);
    match since.and_then(|since| BOUNDS_DELAY.checked_sub(since)) {
        Some(rest) => driver.cx.deadline().sleep(rest).and_then(|()| driver.refresh()),
        None => Ok(()),
    }
}

/// Fails unless a person could reach the element, since accessibility would act straight through what covers it.
/// A cover gets `timeout` to go away, as the scrim of a dialog that has just closed does.
pub fn ensure_reachable(driver: &mut Driver, element: &Element, timeout: Duration) -> Result<()> {
    const POLL: Duration = Duration::from_millis(100);
    let node = driver.node(element)?;
    // What lies over an open drop-down is its own list.
    if node.is(States::EXPANDED) && node.is(States::POPUP) {
        return Ok(());
    }
    let (waiting, had_sent) = (driver.cx.deadline().at_most(timeout), driver.cx.desktop.has_sent());
    if node.is(States::OFFSCREEN) && may_be_under_scrim(driver, element) {
        reveal(driver, element)?;
    }
    let mut is_clear = driver.node(element)?.visible.is_none() || scrolled_clear_point(driver, element)?.is_some();
    while !is_clear && waiting.left() > 4 * POLL {
        waiting.sleep(POLL)?;
        driver.refresh()?;
        is_clear = clear_point(driver, element)?.is_some();
    }
    // Scrolling to an element is safe to repeat.
    if !had_sent {
        driver.cx.desktop.send().mark_undone();
    }
    if is_clear { Ok(()) } else { Err(obstructed()) }
}

/// Whether only a real click would show if the element can be reached.
pub fn is_reach_in_doubt(view: &View, element: &Element) -> bool {
    let index = view.find(element).filter(|index| !view.is_in_page(*index));
    index
        .is_some_and(|index| view[index].visible.is_some_and(|own| cover::at(view, index, own.centre()) != Cover::None))
}

/// A point of an element that nothing lies over, after scrolling to it if need be.
fn aim(driver: &mut Driver, element: &Element) -> Result<Point<InWindow>> {
    place(driver, element)?;
    scrolled_clear_point(driver, element)?.ok_or_else(obstructed)
}

/// An element's visible part, after scrolling to it if need be.
fn place(driver: &mut Driver, element: &Element) -> Result<Rect<InWindow>> {
    reveal(driver, element)?;
    unclip(driver, element)?;
    let unplaced = || {
        Code::NotActionable
            .error("The app does not tell where that element is.", "Name the element around it, or use --at.")
            .kind(ErrorKind::NoBounds)
    };
    driver.node(element)?.visible.ok_or_else(unplaced)
}

/// Scrolls an element out from under a sticky header or footer, if that is where it is.
fn scrolled_clear_point(driver: &mut Driver, element: &Element) -> Result<Option<Point<InWindow>>> {
    let (point, before) = (clear_point(driver, element)?, driver.view().clone());
    if point.is_some() || may_be_under_scrim(driver, element) || !driver.perform(element, Action::ScrollToMiddle)? {
        return Ok(point);
    }
    driver.wait_for(SCROLL_TIMEOUT, |driver| has_moved(&before, driver.view()))?;
    wait_for_rest(driver)?;
    clear_point(driver, element)
}

fn may_be_under_scrim(driver: &Driver, element: &Element) -> bool {
    driver.view().find(element).is_some_and(|index| cover::may_be_under_scrim(driver.view(), index))
}

pub fn clear_point(driver: &Driver, element: &Element) -> Result<Option<Point<InWindow>>> {
    for point in driver.node(element)?.visible.into_iter().flat_map(cover::aim_points) {
        if !is_covered(driver, element, point)? {
            return Ok(Some(point));
        }
    }
    Ok(None)
}

/// Asks for a hit test only where the view leaves room for doubt.
fn is_covered(driver: &Driver, element: &Element, point: Point<InWindow>) -> Result<bool> {
    /// A browser's first hit test at a point is a guess, which it corrects within a frame or two.
    const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(15), Duration::from_millis(30)];
    let (node, view) = (driver.node(element)?, driver.view());
    match view.find(element).map(|index| (cover::at(view, index, point), index)) {
        Some((Cover::Possible, index)) if view.is_in_page(index) => {
            for pause in PAUSES {
                driver.cx.deadline().sleep(pause)?;
                if driver.cx.desktop.elements().is_obstructed(driver.window(), node, point)? {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        cover => Ok(matches!(cover, Some((Cover::Certain, _)))),
    }
}

/// Some pages do not report that an element is scrolled out of view. Only a hit test shows it.
fn unclip(driver: &mut Driver, element: &Element) -> Result<()> {
    let is_unclipped = |index| driver.view().is_within(index, |outer| outer.is(States::UNCLIPPED));
    let place = driver.node(element)?.visible.filter(|_| driver.view().find(element).is_some_and(is_unclipped));
    if place.map_or(Ok(false), |place| is_obstructed(driver, element, place.centre()))?
        && driver.perform(element, Action::ScrollIntoView)?
    {
        driver
            .wait_for(SCROLL_TIMEOUT, |driver| driver.view().node(element).is_some_and(|node| node.visible != place))?;
    }
    Ok(())
}

/// The last check before a press, with the pointer in place.
fn is_obstructed(driver: &Driver, element: &Element, point: Point<InWindow>) -> Result<bool> {
    let (node, view) = (driver.node(element)?, driver.view());
    let menu = driver.window().popups.iter().rfind(|popup| !popup.tooltip && popup.bounds.contains(point));
    let in_menu = view.find(element).is_some_and(|index| view.ancestors(index).any(|outer| is_popup(view, outer)));
    let is_other_control = |other: &Node| {
        other.element != *element && other.role.is_control() && other.visible.is_some_and(|own| own.contains(point))
    };
    let is_under_own_widget = node.role == Role::TextField
        && cover::is_hidden_control(node)
        && !(1..view.len()).any(|index| is_other_control(&view[index]));
    Ok((menu.is_some() && !in_menu)
        || (!is_under_own_widget && driver.cx.desktop.elements().is_obstructed(driver.window(), node, point)?))
}

pub fn obstructed() -> Error {
    let hint = "Close what lies over it first; `deskhand see` shows it.";
    Code::NotActionable.error("Something else in the window lies over that element.", hint).kind(ErrorKind::Obstructed)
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

//! A click with the pointer itself, for a caller that has chosen that route.

use super::aim::{has_left, point_at};
use super::pointer::tap;
use crate::action::driver::Driver;
use deskhand_model::{
    Button, Code, Element, ErrorKind, Gesture, InWindow, Node, Platform, Point, Result, Role, States,
};
use std::time::Duration;

/// How long a button or a key stays down for an app that may look at it only once in a frame.
const POLLED_HOLD: Duration = Duration::from_millis(50);

/// How long a press lasts on this element, or where none is known. Widgets get events, and need no time. Games and
/// other drawn areas may poll.
pub fn default_hold(node: Option<&Node>) -> Duration {
    let is_drawn = |node: &Node| {
        matches!(node.role, Role::Canvas | Role::Image | Role::Group | Role::Document | Role::Window)
            || node.is_ocr()
            || (node.is(States::OPAQUE) && !node.role.is_control())
    };
    if node.is_none_or(is_drawn) { POLLED_HOLD } else { Duration::ZERO }
}

pub fn click_with_pointer(driver: &mut Driver, element: &Element, gesture: Gesture) -> Result<()> {
    let hold = default_hold(driver.view().node(element));
    let stays = !hold.is_zero() || is_page_menu_item(driver, element);
    let point = point_at(driver, element, if stays { steady(driver, gesture) } else { gesture })?;
    if !hold.is_zero() || !is_button_in_list(driver, element) {
        return tap(driver, Button::Left, hold);
    }
    // Rows may shift up to the very press. A button acts only at the release, so a press on the wrong one can be taken back.
    let away = point_off(driver.node(element)?, point);
    if driver.press_tentatively(away, |driver| driver.flush().and_then(|()| Ok(!has_left(driver, element, point)?)))? {
        return Ok(());
    }
    let moved = Code::NotActionable.error(
        "The element moved as it was pressed, so the mouse button was released away from it.",
        "Look with `deskhand see`, and click again if nothing has happened.",
    );
    Err(moved.kind(ErrorKind::Moving))
}

fn is_button_in_list(driver: &Driver, element: &Element) -> bool {
    let view = driver.view();
    let is_plain = |node: &Node| node.role == Role::Button && !node.is(States::POPUP) && !node.is_ocr();
    // Elsewhere it is not known whether an app answers while it tracks a press.
    driver.cx.platform() == Platform::Linux
        && view.find(element).is_some_and(|at| is_plain(&view[at]) && !view.is_in_page(at) && view.is_repeated(at))
}

/// A point that is off an element which is pressed at `point`. Rows shift along one axis, so it is off on both.
pub fn point_off(node: &Node, point: Point<InWindow>) -> Point<InWindow> {
    const DISTANCE: i32 = 24;
    let (x, y) = node.bounds.map_or((point.x, point.y), |bounds| (bounds.x, bounds.y));
    Point::new(x - DISTANCE, y - DISTANCE)
}

/// The gesture for a press during which the pointer must be seen to stay in place: one that is held, or is in a menu
/// that closes when the pointer leaves.
pub fn steady(driver: &Driver, gesture: Gesture) -> Gesture {
    if driver.view()[0].is(States::QUERIES_POINTER) && driver.can_send(Gesture::Hover) {
        Gesture::Hover
    } else {
        gesture
    }
}

/// A page's menu may act on the item that the pointer last came over, whichever gets the click.
pub fn is_page_menu_item(driver: &Driver, element: &Element) -> bool {
    let view = driver.view();
    view.find(element).is_some_and(|index| {
        view[index].role == Role::MenuItem
            && view.is_in_page(index)
            && !view.is_within(index, |outer| outer.role == Role::Combobox)
    })
}

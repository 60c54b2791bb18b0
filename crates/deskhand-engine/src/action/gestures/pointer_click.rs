//! A click with the pointer itself, for a caller that has chosen that route.

use super::aim::point_at;
use super::pointer::tap;
use crate::action::driver::Driver;
use deskhand_model::{Button, Element, Gesture, Node, Result, Role, States};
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
    point_at(driver, element, if stays { steady(driver, gesture) } else { gesture })?;
    tap(driver, Button::Left, hold)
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

//! Chooses between the pointer and accessibility for a click.

use super::aim::is_reach_in_doubt;
use super::focus::focus;
use super::leave::leave_field;
use super::pointer_click::{click_with_pointer, is_page_menu_item};
use crate::action::driver::Driver;
use crate::session::volatility::History;
use deskhand_model::{Action, Element, Error, ErrorKind, Gesture, Platform, Result, States};

/// One plain click on an element, by the best route.
pub fn click(driver: &mut Driver, element: &Element) -> Result<()> {
    let takes_focus = leave_field(driver, element)? && driver.cx.platform().clicks_move_focus();
    let node = driver.node(element)?;
    // What OCR has read may be the title of a menu.
    let opens_menu = node.is(States::POPUP) || (node.is_ocr() && driver.can_send(Gesture::Menu));
    let gesture = if opens_menu { Gesture::Menu } else { Gesture::Click };
    // Selecting a row does not activate it, a canvas needs a point, and a menu that accessibility opens takes the
    // person's keyboard.
    let prefer_input = node.is(States::POPUP | States::WANTS_INPUT)
        || driver.window().has_menu_open()
        || is_page_menu_item(driver, element)
        || is_reach_in_doubt(driver.view(), element)
        || !(node.role.is_control() || node.is(States::WANTS_ACTION));
    let has_place = node.visible.is_some() || node.is(States::OFFSCREEN);
    let needs_pointer = takes_focus && has_place && !driver.prefers_input(gesture, prefer_input);
    if needs_pointer && driver.can_send(gesture) && !focus_if_shifting(driver, element)? {
        match click_with_pointer(driver, element, gesture) {
            // No pointer reaches a covered window on Wayland, and nothing was pressed. Accessibility still can.
            Err(error) if error.is_kind(ErrorKind::Covered) => drop(driver.perform(element, Action::Focus)?),
            clicked => return clicked.or_else(|refusal| press_instead(driver, element, refusal)),
        }
    }
    let prefer_input = prefer_input && has_place;
    driver.try_routes(element, Action::Press, gesture, prefer_input, |driver| {
        click_with_pointer(driver, element, gesture).or_else(|refusal| press_instead(driver, element, refusal))
    })
}

/// Rows that come and go may shift under the pointer between its aim and its press. There the field is left by moving the
/// focus instead, and accessibility presses the element. Returns whether the focus has moved.
fn focus_if_shifting(driver: &mut Driver, element: &Element) -> Result<bool> {
    let (view, trees) = (driver.view(), driver.cx.desktop.trees());
    let is_restless = |outer: usize| trees.history(driver.window(), &view[outer].element) >= History::Changed;
    // It takes a while to learn that a list changes by itself. A control that is repeated shows a list at once.
    let may_shift = |index: usize| view.is_repeated(index) || view.ancestors(index).any(is_restless);
    if !view.find(element).is_some_and(may_shift) || !driver.can_send(Gesture::Keys) {
        return Ok(false);
    }
    match focus(driver, element, Gesture::Keys) {
        Err(error) if error.is_kind(ErrorKind::NotFocusable) => Ok(false),
        focused => focused.map(|_| true),
    }
}

/// Presses an element by accessibility if its toolkit has refused the pointer, or else passes the refusal on. On Windows
/// that shows only at the point, since one window may have parts of several toolkits.
pub fn press_instead(driver: &mut Driver, element: &Element, refusal: Error) -> Result<()> {
    let may_press =
        driver.cx.platform() == Platform::Windows && refusal.is_kind(ErrorKind::Toolkit) && !driver.must_use_input();
    if may_press && driver.perform(element, Action::Press)? { Ok(()) } else { Err(refusal) }
}

//! Gives an element the focus within its window, so that keys reach it and no other.

use super::aim::point_at;
use super::keyboard::press_keys;
use super::leave::leave_field;
use super::pointer::{hover, tap};
use super::pointer_click::{click_with_pointer, point_off};
use crate::action::driver::Driver;
use crate::tree::view::View;
use deskhand_model::{
    Action, Button, Code, Element, ElementSource, ErrorKind, Gesture, Key, Point, Result, Role, States,
};
use std::time::Duration;

const FOCUS_TIMEOUT: Duration = Duration::from_millis(700);

/// Opens an input session. Toolkits show their focus only while they believe that their window has the keyboard.
pub fn simulate_focus(driver: &mut Driver, gesture: Gesture) -> Result<()> {
    /// How long to wait before concluding that nothing in the window has the focus.
    const NO_FOCUS_TIMEOUT: Duration = Duration::from_millis(120);
    if driver.open_session(gesture)? && driver.view().len() > 1 {
        driver.wait_for(NO_FOCUS_TIMEOUT, |driver| {
            driver.view().focused().is_some_and(|index| driver.view()[index].role != Role::Document)
        })?;
    }
    Ok(())
}

/// Returns whether the focus had to move, in which case the caret may be anywhere.
pub fn focus(driver: &mut Driver, element: &Element, gesture: Gesture) -> Result<bool> {
    if element.source() != ElementSource::Accessibility {
        return focus_drawn(driver, element, gesture);
    }
    simulate_focus(driver, gesture)?;
    let focused = |driver: &Driver| has_focus(driver.view(), element);
    if focused(driver) {
        return Ok(false);
    }
    leave_field(driver, element)?;
    if !(driver.perform(element, Action::Focus)? && driver.wait_for(FOCUS_TIMEOUT, focused)?) {
        focus_with_input(driver, element)?;
        // After one of its menus has closed, GTK 4.8 may show no focus at all. A click in a field gives it anyway.
        let is_field = driver.node(element)?.role == Role::TextField;
        let taken = |driver: &Driver| focused(driver) || (is_field && driver.view().focused().is_none());
        if !(driver.wait_for(FOCUS_TIMEOUT, focused)? || driver.wait_for(3 * FOCUS_TIMEOUT, taken)?) {
            let hint = "Click it or reach it with Tab, then send the keys without --on.";
            return Err(Code::NotActionable
                .error("The element did not take the focus, so no key was sent.", hint)
                .kind(ErrorKind::NotFocusable));
        }
    }
    simulate_focus(driver, gesture).map(|()| true)
}

/// Pixels do not tell where the focus is. So only what is sure to do no more than take it is clicked.
fn focus_drawn(driver: &mut Driver, element: &Element, gesture: Gesture) -> Result<bool> {
    let refusal = |why: &str| {
        let hint = "If it takes keys, `deskhand click` the place for them first, and then send them without --on.";
        Err(Code::NotActionable.error(why, hint).kind(ErrorKind::NotAField))
    };
    match driver.node(element)?.role {
        Role::TextField => {}
        Role::Canvas if driver.view().is_treeless() => return simulate_focus(driver, gesture).map(|()| false),
        Role::Canvas => return refusal("There is no telling where an opaque area takes the focus."),
        _ => return refusal("That is text from OCR, and no box beside or below it is surely its field."),
    }
    click_with_pointer(driver, element, Gesture::Click)?;
    driver.flush()?;
    // A drop-down looks like a field, and would take keys for choices.
    if driver.cx.desktop.refreshed(driver.window())?.is_some_and(|window| window.has_menu_open()) {
        let hint = "Click the option that you want; `deskhand see` shows them.";
        return Err(Code::NotActionable
            .error("The box opened a list, so no key was sent.", hint)
            .kind(ErrorKind::NotAField));
    }
    simulate_focus(driver, gesture)?;
    press_keys(driver, &[Key::End])?;
    driver.pixels.restart();
    Ok(true)
}

fn focus_with_input(driver: &mut Driver, element: &Element) -> Result<()> {
    let node = driver.node(element)?.clone();
    // A press on these already does something: it moves a slider, or opens a list.
    let takes_text = node.role == Role::TextField || (node.role == Role::Combobox && node.is(States::EDITABLE));
    if node.role == Role::Slider || (node.is(States::POPUP) && !takes_text) {
        return tab_to(driver, element);
    }
    // The middle of a narrow spin button is one of its arrows.
    if node.role == Role::SpinButton {
        const INSET: i32 = 14;
        let middle = point_at(driver, element, Gesture::Click)?;
        let left = driver.node(element)?.visible.map_or(middle.x, |visible| middle.x.min(visible.x + INSET));
        hover(driver, Point::new(left, middle.y), Gesture::Click)?;
        return tap(driver, Button::Left, Duration::ZERO);
    }
    if !node.role.is_control() || node.role.holds_text() || node.role == Role::Tab {
        return click_with_pointer(driver, element, Gesture::Click);
    }
    // A button takes the focus at the press, and acts only if the release is on it too.
    let point = point_at(driver, element, Gesture::Click)?;
    driver.press_tentatively(point_off(driver.node(element)?, point), |_| Ok(false)).map(drop)
}

/// Steps through an open menu or list with the arrow keys, and takes the item once it is seen to have the focus.
pub fn choose_by_keys(driver: &mut Driver, item: &Element) -> Result<()> {
    const MAX_STEPS: usize = 60;
    driver.open_session(Gesture::Menu)?;
    for _ in 0..MAX_STEPS {
        let (from, index) = (driver.view().focused(), driver.view().find(item));
        if from.zip(index).is_some_and(|(from, index)| driver.view().subtree(index).contains(&from)) {
            return press_keys(driver, &[Key::Return]);
        }
        if !move_focus(driver, &[if index < from { Key::Up } else { Key::Down }], FOCUS_TIMEOUT)? {
            break;
        }
    }
    Err(Code::NotActionable
        .error("The item has no known position, and keys do not reach it.", "Use its shortcut, if it has one.")
        .kind(ErrorKind::NoBounds))
}

/// Presses a chord that moves the focus, and returns whether it was seen to move.
fn move_focus(driver: &mut Driver, keys: &[Key], timeout: Duration) -> Result<bool> {
    let focused = |driver: &Driver| driver.view().focused().map(|index| driver.view()[index].element.clone());
    let from = focused(driver);
    press_keys(driver, keys)?;
    driver.flush()?;
    // A read during the move may find the focus nowhere. Taking that for a stop would put us one key ahead of what we see.
    driver.wait_for(timeout, |driver| focused(driver).is_some_and(|now| Some(now) != from))?;
    Ok(focused(driver) != from)
}

fn tab_to(driver: &mut Driver, element: &Element) -> Result<()> {
    const MAX_STOPS: usize = 60;
    let mut may_be_ahead = false;
    for _ in 0..MAX_STOPS {
        let view = driver.view();
        // A text area would take a plain Tab as text.
        let keeps_tab = view.focused().is_some_and(|index| view[index].is(States::MULTILINE));
        // In a browser, ctrl+Tab would turn to another page.
        if keeps_tab && view.focused().is_some_and(|index| view.is_in_page(index)) {
            break;
        }
        let behind = driver.view().find(element) < driver.view().focused();
        let keys = [keeps_tab.then_some(Key::Ctrl), behind.then_some(Key::Shift), Some(Key::Tab)];
        may_be_ahead |= !move_focus(driver, &Vec::from_iter(keys.into_iter().flatten()), FOCUS_TIMEOUT / 2)?;
        may_be_ahead |= driver.view().focused().is_none();
        // A Tab that led to no stop may only be late, and then the last one is still on its way.
        if may_be_ahead && has_focus(driver.view(), element) {
            driver.wait_for(FOCUS_TIMEOUT, |driver| !has_focus(driver.view(), element))?;
        }
        if has_focus(driver.view(), element) {
            break;
        }
    }
    Ok(())
}

pub fn has_focus(view: &View, element: &Element) -> bool {
    let Some(index) = view.find(element) else { return false };
    let focused = |index: usize| view[index].is(States::FOCUSED);
    let parent = view.parent(index);
    // A page reports the focus on the active option of a combobox, while the keys go to the combobox.
    let is_in_own_list = view[index].states.contains(States::EDITABLE | States::EXPANDED)
        && view.focused().is_some_and(|option| view[option].role == Role::ListItem);
    // Of a range that is selected in a sheet, only the cell at the cursor gets the keys.
    let is_in_range = view[parent].is(States::SHEET)
        && view.children(parent).any(|other| other != index && view[other].is(States::SELECTED));
    // The checkbox of a group box holds other controls, which keep their keys to themselves.
    if view[index].role == Role::Checkbox && view[index].is(States::TOGGLES_BY_KEY) {
        return focused(index);
    }
    // A combobox shares the focus with its field, and a table with its selected row.
    view.subtree(index).any(focused)
        || is_in_own_list
        || (focused(parent) && matches!(view[parent].role, Role::Combobox | Role::SpinButton))
        || (view[index].is(States::SELECTED)
            && !is_in_range
            && view.ancestors(index).any(|outer| focused(outer) && view[outer].role.is_collection()))
}

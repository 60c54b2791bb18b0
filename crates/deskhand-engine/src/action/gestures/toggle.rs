//! Operates the small part of an element that checks or expands it, which a click on its middle would miss.

use super::click::click;
use super::focus::focus;
use super::keyboard::press_keys;
use super::pointer_click::click_with_pointer;
use crate::action::driver::Driver;
use crate::tree::view::View;
use deskhand_model::{Action, Element, Gesture, Key, Result, States};
use std::time::Duration;

const EXPAND_TIMEOUT: Duration = Duration::from_millis(1500);

pub fn toggle(driver: &mut Driver, element: &Element) -> Result<()> {
    if !driver.node(element)?.is(States::TOGGLES_BY_KEY) || !driver.can_send(Gesture::Keys) {
        return click(driver, element);
    }
    focus(driver, element, Gesture::Keys)?;
    press_keys(driver, &[Key::Char(' ')])
}

/// Opens or closes a row of a tree.
pub fn expand_row(driver: &mut Driver, row: &Element, open: bool) -> Result<()> {
    // A browser's action for this is only a click on the row.
    let view = driver.view();
    let on_page = view.find(row).filter(|index| view.is_in_page(*index));
    let arrow = on_page.and_then(|index| disclosure_arrow(view, index));
    if (on_page.is_none() || !driver.can_send(Gesture::Keys)) && driver.perform(row, Action::Expand(open))? {
        return Ok(());
    }
    if let Some(arrow) = arrow {
        click_with_pointer(driver, &arrow, Gesture::Click)?;
        driver.flush()?;
        let is_done = |driver: &Driver| driver.view().node(row).is_none_or(|row| row.is(States::EXPANDED) == open);
        // It may have been only an icon. Should the click yet take effect, the key below does not undo it.
        if driver.wait_for(EXPAND_TIMEOUT, is_done)? {
            return Ok(());
        }
    }
    focus(driver, row, Gesture::Keys)?;
    press_keys(driver, &[if open { Key::Right } else { Key::Left }])
}

/// The small mark that a row begins with. Not every tree on a page takes keys.
fn disclosure_arrow(view: &View, row: usize) -> Option<Element> {
    let is_mark = |child: &usize| view[*child].visible.is_some_and(|rect| rect.width <= rect.height * 3 / 2);
    let first = view.children(row).find(|child| view.is_shown(*child)).filter(is_mark)?;
    (!view[first].role.is_control()).then(|| view[first].element.clone())
}

//! Leaves a field that was typed into. Many apps take a field's value only when it loses the focus.

use super::keyboard::press_keys;
use crate::action::driver::Driver;
use deskhand_model::{Element, Gesture, Key, Node, Result, Role, States};
use std::time::Duration;

/// Prepares a click on `target`. Returns whether that must be a real one, to take the focus from such a field.
pub fn leave_field(driver: &mut Driver, target: &Element) -> Result<bool> {
    let view = driver.view();
    let edited = driver.cx.desktop.trees().last_edited(driver.window());
    let is_in_field = view.focused().is_some_and(|index| Some(&view[index].element) == edited.as_ref());
    if !is_in_field || edited.as_ref() == Some(target) {
        return Ok(false);
    }
    let is_list = |node: &Node| {
        node.role.is_collection() || matches!(node.role, Role::Menu | Role::MenuItem) || node.is(States::OVERLAY)
    };
    if !view.find(target).is_some_and(|index| view.is_within(index, is_list)) {
        close_completions(driver)?;
    }
    Ok(true)
}

/// An open list of completions would swallow the next click.
pub fn close_completions(driver: &mut Driver) -> Result<()> {
    const CLOSE_TIMEOUT: Duration = Duration::from_millis(700);
    let (desktop, window) = (&driver.cx.desktop, driver.window().clone());
    let is_closed = || Ok(desktop.refreshed(&window)?.is_none_or(|now| !now.has_menu_open()));
    if is_closed()? || !driver.can_send(Gesture::Keys) {
        return Ok(());
    }
    let was_seen = driver.window().has_menu_open();
    driver.open_session(Gesture::Keys)?;
    press_keys(driver, &[Key::Escape])?;
    driver.flush()?;
    desktop.deadline.at_most(CLOSE_TIMEOUT).until(CLOSE_TIMEOUT / 50, is_closed)?;
    if was_seen { driver.refresh() } else { Ok(()) }
}

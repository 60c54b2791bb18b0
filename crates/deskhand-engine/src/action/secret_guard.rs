//! Keeps the keys of a secret from going anywhere but to its app and origin.

use super::driver::Driver;
use super::live_view::READ_INTERVAL;
use crate::secrets::Secret;
use crate::text::name_list;
use crate::tree::view::View;
use deskhand_model::{Code, ErrorKind, InputEvent, Result, Role, States, Surroundings};
use std::collections::BTreeSet;
use std::time::Duration;

/// A page shows no focus for a moment while it moves it.
const FOCUS_TIMEOUT: Duration = Duration::from_millis(1500);

/// An input session reaches one window or nothing, so the app need be checked only once.
pub fn permit_app(driver: &Driver, secret: &Secret) -> Result<()> {
    let (desktop, window) = (&driver.cx.desktop, driver.window());
    match desktop.masking().is_app_of(secret, window, &desktop.windows()?) {
        true => Ok(()),
        false => {
            let names = name_list(BTreeSet::from_iter(&window.app.aliases));
            Err(secret.refusal(&format!("this app's names are {names}")))
        }
    }
}

/// Fails unless the secret may go to an element, or without one to the window. Returns whether that is in a web page.
pub fn permit_receiver(driver: &Driver, secret: &Secret, view: &View, receiver: Option<usize>) -> Result<bool> {
    let (desktop, node) = (&driver.cx.desktop, &view[receiver.unwrap_or(0)]);
    let surroundings = desktop.elements().surroundings(view, receiver.unwrap_or(0))?;
    secret.permit_surroundings(&surroundings)?;
    let is_in_page = matches!(surroundings, Surroundings::Page(_));
    let is_field = node.role.holds_text() && !node.is(States::READONLY);
    // Elsewhere keys are commands, or a search that shows what was typed.
    if !is_field && node.role != Role::Terminal && (is_in_page || node.is_interactive() || node.role == Role::Cell) {
        let message = format!("A secret is typed only into a text field, and the keys would go to a {}.", node.role);
        return Err(Code::NotActionable.error(message, "Name a field with --on.").kind(ErrorKind::NotAField));
    }
    if is_field && node.role != Role::Terminal {
        desktop.masking().add_field(&node.element, &secret.name);
    }
    Ok(is_in_page)
}

/// Sends text to wherever the focus is, if the secret may go there. A page or any of its frames may move the focus or
/// load another page at any time, so in a page that is checked again before each key.
pub fn send_keys(driver: &mut Driver, secret: &Secret, text: &str, delay: Duration) -> Result<()> {
    let is_in_page = await_focus(driver, secret, false)?;
    if !is_in_page && delay.is_zero() {
        return driver.send(InputEvent::Text(text));
    }
    let drawing_time = is_in_page.then(|| driver.cx.desktop.system().toolkit_delay(driver.window()));
    for (count, character) in text.chars().enumerate() {
        if count > 0 && is_in_page {
            await_focus(driver, secret, true)
                .map_err(|error| error.prefixed("Only the start of the secret was typed. "))?;
        }
        driver.send(InputEvent::Text(character.encode_utf8(&mut [0; 4])))?;
        driver.flush()?;
        driver.cx.deadline().sleep(delay.max(drawing_time.unwrap_or_default()))?;
    }
    Ok(())
}

/// Checks where the focus is now, and returns whether that is in a page.
fn await_focus(driver: &Driver, secret: &Secret, has_begun: bool) -> Result<bool> {
    let (desktop, began) = (&driver.cx.desktop, driver.cx.deadline().now());
    loop {
        // The driver's own view stays as it was before the input, for the evidence.
        let view = desktop.trees().read_after_input(driver.window(), &driver.live.request_without_ocr())?;
        let focused = view.focused().filter(|index| view[*index].is_interactive());
        // A page's field may go on showing the focus while a control of the browser has the keys.
        let is_rival = |index: &usize| {
            Some(*index) != focused && view[*index].is(States::FOCUSED) && view[*index].role.is_control()
        };
        for rival in (1..view.len()).filter(is_rival) {
            secret.permit_surroundings(&desktop.elements().surroundings(&view, rival)?)?;
        }
        let receiver = focused.or(view.focused());
        let checked = permit_receiver(driver, secret, &view, receiver).or_else(|error| {
            // A page reports the focus on the active option of a combobox, while the keys go to the combobox.
            let is_option =
                error.is_kind(ErrorKind::NotAField) && receiver.is_some_and(|own| view[own].role == Role::ListItem);
            if is_option && has_begun { Ok(true) } else { Err(error) }
        });
        match checked {
            Err(_) if focused.is_none() && desktop.deadline.since(began) < FOCUS_TIMEOUT => {
                desktop.deadline.sleep(READ_INTERVAL)?
            }
            checked => return checked,
        }
    }
}

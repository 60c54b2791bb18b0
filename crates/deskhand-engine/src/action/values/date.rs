//! Sets a date or a time, in whichever order the field shows its parts.

use super::shared::{RESPONSE_TIMEOUT, leave, press_times};
use super::{date_parts, date_text};
use crate::action::driver::Driver;
use crate::action::gestures::focus;
use crate::action::moment::Moment;
use crate::action::pending::PendingAction;
use crate::action::readback::Verdict;
use crate::action::typing::{Typed, TypingMode, type_text, withheld};
use crate::protocol::report::InputReport;
use crate::text::brief;
use deskhand_model::{Code, Gesture, Key, Result, Role};
use std::time::Duration;

/// Whether the subject is a date or time field, which this text should set as a whole.
pub fn takes_date(driver: &Driver, text: &str) -> bool {
    let view = driver.view();
    let Some(index) = driver.subject().and_then(|subject| view.find(&subject)) else { return false };
    let field = date_parts::field_of(view, index);
    match view[index].role {
        Role::SpinButton if Moment::parse(text).is_some() || is_like_iso_date(text) => {
            field.is_some() || view[index].value.as_deref().is_some_and(date_text::is_date)
        }
        _ => field == Some(index),
    }
}

/// One that does not exist is refused, rather than tried as the field's own text.
fn is_like_iso_date(text: &str) -> bool {
    text.trim().replace(|character: char| character.is_ascii_digit(), "0") == "0000-00-00"
}

/// Whether a text field is being given a date, at which it may open a calendar.
pub fn is_moment(text: &str) -> bool {
    Moment::parse(text).is_some()
}

/// Types a date into a text field and leaves it, which closes the calendar and commits the date.
pub fn type_date(mut action: PendingAction, text: &str) -> Result<InputReport> {
    match type_text(&mut action.driver, text, TypingMode::Set, Duration::ZERO)? {
        Typed::AlreadySo => action.already_so("set"),
        Typed::Sent(readback) => leave(&mut action.driver).and_then(|()| action.conclude("set", readback)),
    }
}

/// A newline at the end of the text is Return, which follows only the right value.
pub fn set_date(mut action: PendingAction, text: &str, verb: &str) -> Result<InputReport> {
    let driver = &mut action.driver;
    let (element, node) = driver.required()?;
    let moment = Moment::parse(text).ok_or_else(|| {
        let message = format!("{} is not an ISO date or time that exists.", brief(text.trim(), 40));
        Code::InvalidArgs.error(message, "Give one such as 2027-03-14, 08:22, 2027-03-14T08:22 or 2027-03.")
    })?;
    let (view, submit) = (driver.view().clone(), text.ends_with('\n'));
    let mut readback = match view.find(&element).and_then(|index| date_parts::field_of(&view, index)) {
        Some(field) => date_parts::enter(driver, field, &moment)?,
        None => date_text::enter(driver, &node, &moment)?,
    };
    if !driver.cx.desktop.has_sent() && !submit {
        return action.already_so(verb);
    }
    let is_met = |driver: &Driver| matches!(readback(&driver.cx.desktop, driver.view()), Ok(Verdict::Met));
    if driver.wait_for(RESPONSE_TIMEOUT, is_met)? && submit {
        focus(driver, &element, Gesture::Keys)?;
        press_times(driver, Key::Return, 1)?;
        return action.conclude(verb, Some(Box::new(|_, _| Ok(Verdict::Met))));
    }
    leave(driver)?;
    action.conclude(verb, Some(if submit { withheld(readback, Key::Return) } else { readback }))
}

//! A date or time field that has a control for each part, as in a web page. The names of the parts are in the browser's
//! language, so they are told apart by their limits.

use super::shared::{RESPONSE_TIMEOUT, differs, press_times, send_text};
use crate::action::driver::Driver;
use crate::action::gestures::focus;
use crate::action::moment::{Moment, Part, TIME_PARTS, meridiem};
use crate::action::readback::{Readback, Verdict};
use crate::tree::view::View;
use deskhand_model::{Code, Element, Error, Gesture, Key, Limits, Node, Result, Role, States};

/// The field that an element is, or is a part of.
pub fn field_of(view: &View, index: usize) -> Option<usize> {
    let field = match view[index].role {
        Role::Group => index,
        Role::SpinButton => view.ancestors(index).find(|outer| view.is_shown(*outer))?,
        _ => return None,
    };
    let count = |role| view.descendants(field).filter(|inner| view[*inner].role == role).count();
    let is_number_field = |inner: usize| view[inner].role == Role::SpinButton && view[inner].is(States::EDITABLE);
    let has_parts = (2..=8).contains(&count(Role::SpinButton)) && count(Role::TextField) <= 1;
    let is_field = view[field].role == Role::Group && has_parts && !view.descendants(field).any(is_number_field);
    (is_field && view.is_in_page(field)).then_some(field)
}

struct Control {
    node: Node,
    limits: Option<Limits>,
}

impl Control {
    fn is_meridiem(&self) -> bool {
        self.node.role == Role::TextField || self.limits.is_some_and(|own| (own.minimum, own.maximum) == (1.0, 2.0))
    }

    /// Firefox tells no limits, and shows four digits or letters.
    fn is_year(&self) -> bool {
        let width = self.node.value.as_deref().unwrap_or_default().chars().count();
        self.limits.map_or(width >= 4, |limits| limits.maximum >= 1000.0)
    }
}

pub fn enter(driver: &mut Driver, field: usize, moment: &Moment) -> Result<Readback> {
    let view = driver.view().clone();
    let nodes = view.descendants(field).map(|index| &view[index]);
    let mut controls = Vec::new();
    for node in nodes.filter(|node| matches!(node.role, Role::SpinButton | Role::TextField)) {
        let limits = driver.cx.desktop.elements().limits(driver.window(), &node.element)?;
        controls.push(Control { node: node.clone(), limits: limits.filter(|limits| limits.maximum > 0.0) });
    }
    let mut parts = parts_of(&controls).ok_or_else(unknown_order)?;
    moment.numbers_for(&parts)?;
    // A label around the field may take its name from the parts.
    driver.unpin_elements();
    order_day_and_month(driver, &controls, &mut parts)?;

    let mut steps: Vec<_> = controls.iter().zip(&parts).zip(moment.numbers_for(&parts)?).collect();
    // Typing an hour may change the half of the day.
    steps.sort_by_key(|((_, part), _)| **part == Part::Meridiem);
    let mut wanted = Vec::new();
    for ((control, part), number) in steps {
        let element = &control.node.element;
        // Some locales count the hours of half a day from 0 to 11.
        let wraps = *part == Part::Hour && control.limits.is_some_and(|limits| limits.maximum == 11.0);
        let shown = match part {
            Part::Meridiem => set_meridiem(driver, element, number)?,
            _ => set_part(driver, element, *part, if wraps { number % 12 } else { number })?,
        };
        wanted.push((element.clone(), shown));
    }
    let all = move |view: &View, wanted: &[(Element, String)]| {
        wanted.iter().map(|(element, _)| shown(view, element)).collect::<Option<Vec<_>>>()
    };
    let before = all(&view, &wanted).unwrap_or_default().join(" ");
    Ok(Box::new(move |_, view| {
        Ok(match all(view, &wanted) {
            Some(now) if now.iter().eq(wanted.iter().map(|(_, shown)| shown)) => Verdict::Met,
            Some(now) => differs(&before, &now.join(" ")),
            None => Verdict::Unknown,
        })
    }))
}

/// What each control is for, with the month before the day.
fn parts_of(controls: &[Control]) -> Option<Vec<Part>> {
    let numeric: Vec<_> = controls.iter().filter(|control| !control.is_meridiem()).collect();
    let time = |count: usize| TIME_PARTS.get(..count).filter(|_| count != 1);
    let is_week = |control: &Control| control.limits.is_some_and(|limits| limits.maximum > 31.0);
    let period = |control: &Control| if is_week(control) { Part::Week } else { Part::Month };
    let mut parts = match (numeric.iter().position(|control| control.is_year()), numeric.len()) {
        (None, count) => time(count)?.to_vec(),
        (Some(0), 2) => vec![Part::Year, period(numeric[1])],
        (Some(1), 2) => vec![period(numeric[0]), Part::Year],
        (Some(0), count) => [&[Part::Year, Part::Month, Part::Day], time(count.checked_sub(3)?)?].concat(),
        (Some(2), count) => [&[Part::Month, Part::Day, Part::Year], time(count - 3)?].concat(),
        (Some(year), count) if year + 1 == count => [time(count - 3)?, &[Part::Month, Part::Day, Part::Year]].concat(),
        _ => return None,
    }
    .into_iter();
    controls.iter().map(|control| if control.is_meridiem() { Some(Part::Meridiem) } else { parts.next() }).collect()
}

/// The day is the part that goes beyond 12. Where no limit tells, End takes a part to its largest number.
fn order_day_and_month(driver: &mut Driver, controls: &[Control], parts: &mut [Part]) -> Result<()> {
    let Some(second) = parts.iter().position(|part| *part == Part::Day) else { return Ok(()) };
    let number =
        |driver: &Driver, index: usize| shown(driver.view(), &controls[index].node.element)?.parse::<f64>().ok();
    let is_day = |driver: &Driver, index: usize| {
        controls[index].limits.map(|limits| limits.maximum).or(number(driver, index)).is_some_and(|most| most > 12.0)
    };
    for probed in [second - 1, second] {
        if !is_day(driver, second - 1) && !is_day(driver, second) && controls[probed].limits.is_none() {
            focus(driver, &controls[probed].node.element, Gesture::Keys)?;
            let before = number(driver, probed);
            press_times(driver, Key::End, 1)?;
            driver.wait_for(RESPONSE_TIMEOUT, |driver| number(driver, probed) != before)?;
        }
    }
    match (is_day(driver, second - 1), is_day(driver, second)) {
        (true, false) => parts.swap(second - 1, second),
        (false, true) => {}
        _ => return Err(unknown_order()),
    }
    Ok(())
}

/// What a part shows, without leading zeros.
fn shown(view: &View, element: &Element) -> Option<String> {
    let value = view.node(element)?.value.clone().unwrap_or_default();
    Some(value.parse::<u32>().map_or(value, |number| number.to_string()))
}

/// Returns what the part should show.
fn set_part(driver: &mut Driver, element: &Element, part: Part, number: u32) -> Result<String> {
    let wanted = number.to_string();
    let is_set = |driver: &Driver| shown(driver.view(), element).as_ref() == Some(&wanted);
    if !is_set(driver) {
        let width = match part {
            Part::Year => 4,
            Part::Millisecond => 3,
            _ => 2,
        };
        focus(driver, element, Gesture::Keys)?;
        send_text(driver, &format!("{number:0width$}"))?;
        driver.wait_for(RESPONSE_TIMEOUT, is_set)?;
    }
    Ok(wanted)
}

/// Up turns an empty part to AM, and then to the other half of the day, whatever the locale calls them.
fn set_meridiem(driver: &mut Driver, element: &Element, wanted: u32) -> Result<String> {
    let text = |driver: &Driver| shown(driver.view(), element).unwrap_or_default();
    let half = meridiem(&text(driver)).or_else(|| text(driver).parse::<u32>().ok()?.checked_sub(1));
    let is_empty = !text(driver).contains(char::is_alphanumeric);
    let keys: &[Key] = match half {
        Some(half) if half == wanted => &[],
        Some(_) => &[Key::Up],
        None => &[Key::Backspace, Key::Up, Key::Up][usize::from(is_empty)..2 + wanted as usize],
    };
    for key in keys {
        focus(driver, element, Gesture::Keys)?;
        let before = text(driver);
        press_times(driver, *key, 1)?;
        if !driver.wait_for(RESPONSE_TIMEOUT, |driver| text(driver) != before)? {
            // It shows no such thing, so the readback fails.
            return Ok(format!("not {before}"));
        }
    }
    Ok(text(driver))
}

fn unknown_order() -> Error {
    Code::NotSupported
        .error("It is not clear which part of this field is which.", "Give each part its number with `set-value`.")
}

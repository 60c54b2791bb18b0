//! Sets the number of a slider or a spin button.

use super::numeral::{is_same, may_mean, readings};
use super::shared::{RESPONSE_TIMEOUT, differs, find_again, leave, press_times};
use crate::action::driver::Driver;
use crate::action::gestures::{focus, point_at};
use crate::action::pending::PendingAction;
use crate::action::readback::{Readback, Verdict};
use crate::action::typing::{TypingMode, type_text};
use crate::protocol::effect::Effect;
use crate::protocol::report::InputReport;
use crate::text::brief;
use deskhand_model::{
    Action, Code, Element, ErrorKind, Gesture, InputEvent, Key, Limits, Node, Result, Role, States, number_text,
};
use std::time::Duration;

pub fn number_of(node: &Node) -> Option<f64> {
    readings(node.value.as_ref()?).first().copied()
}

pub fn set_number(mut action: PendingAction, node: Node, wanted: f64, verb: &str) -> Result<InputReport> {
    let (driver, element) = (&mut action.driver, &node.element);
    let limits = driver.cx.desktop.elements().limits(driver.window(), element)?;
    let limits = limits.filter(|limits| limits.minimum < limits.maximum);
    if let Some(limits) = limits.filter(|limits| !(limits.minimum..=limits.maximum).contains(&wanted)) {
        let range = format!("{} to {}", number_text(limits.minimum), number_text(limits.maximum));
        return Err(Code::InvalidArgs
            .error(format!("{} is outside its range, {range}.", number_text(wanted)), "Give a number in that range.")
            .kind(ErrorKind::OutOfRange));
    }
    if matches!(readings(node.value.as_deref().unwrap_or_default())[..], [only] if is_same(only, wanted)) {
        return action.already_so(verb);
    }
    let is_spin = node.role == Role::SpinButton;
    let in_page = driver.view().find(element).is_some_and(|index| driver.view().is_in_page(index));
    let has_field = is_spin && (!in_page || node.is(States::EDITABLE));
    let has_focus = node.is(States::WANTS_FOCUS) && try_focus(driver, element)?;
    let is_set = !(is_spin && driver.must_use_input()) && driver.perform(element, Action::SetNumber(wanted))?;
    match (has_field, is_set) {
        (true, false) => drop(type_text(driver, &number_text(wanted), TypingMode::Set, Duration::ZERO)?),
        (false, false) => step_to(driver, &node, wanted)?,
        (false, true) if has_focus => nudge(driver, element, wanted, limits)?,
        (false, true) if node.role == Role::ScrollBar => nudge_by_wheel(driver, element, wanted, limits)?,
        (_, true) => {}
    }
    if has_field && (has_focus || !is_set) {
        leave(driver)?;
    }
    action.conclude(verb, Some(readback(node, wanted)))
}

/// Moves a control that does not tell its range or its step by one press of an arrow key.
pub fn step_once(mut action: PendingAction, node: Node, up: bool, verb: &str) -> Result<InputReport> {
    let driver = &mut action.driver;
    focus(driver, &node.element, Gesture::Keys)?;
    press_and_measure(driver, &node.element, if up { Key::Up } else { Key::Down }, 1, None)?;
    leave(driver)?;
    let readback: Readback = Box::new(move |_, view| {
        let Some(now) = find_again(view, &node).map(|index| &view[index]) else { return Ok(Verdict::Unknown) };
        Ok(match number_of(&node).zip(number_of(now)) {
            Some((from, to)) if from != to && (to > from) == up => Verdict::Met,
            Some(_) => differs(node.value.as_deref().unwrap_or_default(), now.value.as_deref().unwrap_or_default()),
            None => Verdict::Unknown,
        })
    });
    action.conclude(verb, Some(readback))
}

/// Returns false where no input reaches the control, which accessibility can still set.
fn try_focus(driver: &mut Driver, element: &Element) -> Result<bool> {
    if !driver.can_send(Gesture::Keys) {
        return Ok(false);
    }
    let is_out_of_reach = [ErrorKind::NotFocusable, ErrorKind::NoBounds, ErrorKind::OutOfReach, ErrorKind::Grabbed];
    match focus(driver, element, Gesture::Keys) {
        Err(error) if error.code == Code::ForegroundRequired => Ok(false),
        Err(error) if is_out_of_reach.into_iter().any(|kind| error.is_kind(kind)) => Ok(false),
        focused => focused.map(|_| true),
    }
}

/// A slider has a signal for a move by hand, and a player seeks only on that. One step away and back sends it.
fn nudge(driver: &mut Driver, element: &Element, wanted: f64, limits: Option<Limits>) -> Result<()> {
    let is_set = |driver: &Driver| current(driver, element).is_some_and(|now| is_same(now, wanted));
    // A browser tells of the new value a moment later.
    if !driver.wait_for(RESPONSE_TIMEOUT / 3, is_set)? {
        return Ok(());
    }
    let is_at_start = limits.is_some_and(|limits| wanted - limits.minimum < limits.step.max(f64::EPSILON));
    let [away, back] = if is_at_start { [Key::Right, Key::Left] } else { [Key::Left, Key::Right] };
    press_times(driver, away, 1)?;
    if driver.wait_for(RESPONSE_TIMEOUT / 3, |driver| !is_set(driver))? {
        press_times(driver, back, 1)?;
        if !driver.wait_for(RESPONSE_TIMEOUT / 3, is_set)? {
            driver.perform(element, Action::SetNumber(wanted))?;
        }
    }
    Ok(())
}

/// The same for a scroll bar, which takes no keys.
fn nudge_by_wheel(driver: &mut Driver, element: &Element, wanted: f64, limits: Option<Limits>) -> Result<()> {
    let is_set = |driver: &Driver| current(driver, element).is_some_and(|now| is_same(now, wanted));
    driver.refresh()?;
    if !is_set(driver) || !driver.can_send(Gesture::Wheel) || point_at(driver, element, Gesture::Wheel).is_err() {
        return Ok(());
    }
    let away = if limits.is_some_and(|limits| wanted - limits.minimum < limits.maximum - wanted) { 1 } else { -1 };
    let turn = |driver: &mut Driver, dy| driver.send(InputEvent::Wheel { dx: 0, dy }).and_then(|()| driver.flush());
    turn(driver, away)?;
    if driver.wait_for(RESPONSE_TIMEOUT, |driver| !is_set(driver))? {
        turn(driver, -away)?;
        if !driver.wait_for(RESPONSE_TIMEOUT, is_set)? {
            driver.perform(element, Action::SetNumber(wanted))?;
        }
    }
    Ok(())
}

/// Whether a spin button shows something else than a number.
pub fn shows_text(node: &Node) -> bool {
    node.is(States::EDITABLE | States::WANTS_INPUT)
        && node.value.as_ref().is_some_and(|value| !value.is_empty() && readings(value).is_empty())
}

/// Gives a spin button a text as a whole, since it may refuse each key that leaves the text unfinished.
pub fn set_text(mut action: PendingAction, node: Node, text: &str) -> Result<InputReport> {
    let driver = &mut action.driver;
    let (before, wanted) = (node.value.unwrap_or_default(), text.to_owned());
    if before == wanted {
        return action.already_so("set");
    }
    // It checks the text only when it loses the focus.
    focus(driver, &node.element, Gesture::Keys)?;
    press_times(driver, Key::End, 1)?;
    if !driver.perform(&node.element, Action::SetText(text))? {
        type_text(driver, text, TypingMode::Set, Duration::ZERO)?;
    }
    leave(driver)?;
    let readback: Readback = Box::new(move |_, view| {
        let now = view.node(&node.element).and_then(|node| node.value.as_ref());
        Ok(now.map_or(Verdict::Unknown, |now| if *now == wanted { Verdict::Met } else { differs(&before, now) }))
    });
    action.conclude("set", Some(readback))
}

fn readback(node: Node, wanted: f64) -> Readback {
    Box::new(move |_, view| {
        let Some(now) = find_again(view, &node).and_then(|index| view[index].value.as_ref()) else {
            return Ok(Verdict::Unknown);
        };
        let shown = if now.parse::<f64>().is_ok() { now.clone() } else { brief(now, 80) };
        let still = |effect| Verdict::Unmet(effect, format!("It still stands at {shown}."));
        Ok(match (may_mean(now, wanted), node.value.as_ref() == Some(now)) {
            // "1,000" may have meant the other number all along.
            (true, true) if readings(now).len() > 1 => still(Effect::Unverifiable),
            (true, _) => Verdict::Met,
            (false, true) => still(Effect::SuspectedNoop),
            (false, false) => Verdict::Unmet(Effect::Partial, format!("It went to {shown} instead.")),
        })
    })
}

/// Moves a widget that takes only keys as near to the number as they lead. It does not tell how far a key moves it, or
/// which way, so each pair of keys is tried once and measured.
fn step_to(driver: &mut Driver, node: &Node, wanted: f64) -> Result<()> {
    /// For more presses than this, the keys that take large steps are tried first.
    const MANY: f64 = 200.0;
    let element = &node.element;
    focus(driver, element, Gesture::Keys)?;
    let arrows: &[_] = match node.role {
        Role::Slider => &[[Key::Left, Key::Right], [Key::Down, Key::Up]],
        _ => &[[Key::Down, Key::Up]],
    };
    if current(driver, element).is_none() {
        press_and_measure(driver, element, Key::Up, 1, None)?;
    }
    for keys in arrows {
        let Some(step) = measure_step(driver, element, *keys, wanted)? else { continue };
        let pages = [Key::PageDown, Key::PageUp];
        if current(driver, element).is_some_and(|now| ((wanted - now) / step).abs() > MANY)
            && let Some(page) = measure_step(driver, element, pages, wanted)?
        {
            approach(driver, element, pages, page, wanted)?;
        }
        return approach(driver, element, *keys, step, wanted);
    }
    Ok(())
}

fn current(driver: &Driver, element: &Element) -> Option<f64> {
    driver.view().node(element).and_then(number_of)
}

/// What the second of two opposite keys adds to the number. `None` if neither moves it.
fn measure_step(driver: &mut Driver, element: &Element, keys: [Key; 2], wanted: f64) -> Result<Option<f64>> {
    let Some(from) = current(driver, element) else { return Ok(None) };
    for up in [wanted > from, wanted <= from] {
        if let Some(to) = press_and_measure(driver, element, keys[usize::from(up)], 1, None)?.filter(|to| *to != from) {
            return Ok(Some(if up { to - from } else { from - to }));
        }
    }
    Ok(None)
}

/// Steps may be uneven, so it goes on for as long as it gets nearer.
fn approach(driver: &mut Driver, element: &Element, keys: [Key; 2], step: f64, wanted: f64) -> Result<()> {
    const MAX_AT_ONCE: f64 = 50.0;
    let mut distance = f64::INFINITY;
    while let Some(now) = current(driver, element).filter(|now| (wanted - now).abs() < distance) {
        distance = (wanted - now).abs();
        let steps = ((wanted - now) / step).round().clamp(-MAX_AT_ONCE, MAX_AT_ONCE);
        if steps != 0.0 {
            let key = keys[usize::from(steps > 0.0)];
            press_and_measure(driver, element, key, steps.abs() as usize, Some(now + steps * step))?;
        }
    }
    Ok(())
}

/// Waits for the expected number while the number keeps changing, or with none expected, for the first change.
fn press_and_measure(
    driver: &mut Driver,
    element: &Element,
    key: Key,
    times: usize,
    expected: Option<f64>,
) -> Result<Option<f64>> {
    let mut last = current(driver, element);
    press_times(driver, key, times)?;
    while driver.wait_for(RESPONSE_TIMEOUT, |driver| current(driver, element) != last)? {
        last = current(driver, element);
        if expected.zip(last).is_none_or(|(expected, now)| is_same(expected, now)) {
            break;
        }
    }
    Ok(last)
}

//! Steps that several kinds of control have in common.

use crate::action::driver::Driver;
use crate::action::gestures::{self, press_keys};
use crate::action::readback::Verdict;
use crate::protocol::effect::Effect;
use crate::text::brief;
use crate::tree::view::View;
use deskhand_model::{Delivery, Gesture, Key, Node, Result};
use std::time::Duration;

/// How long a control may take to show one step: an open list or editor, or the result of a key.
pub const RESPONSE_TIMEOUT: Duration = Duration::from_millis(1500);

/// Finds a control again. A page makes a new element for one that it has hidden behind an open list, or drawn anew.
pub fn find_again(view: &View, old: &Node) -> Option<usize> {
    let overlaps = |node: &Node| node.bounds.zip(old.bounds).is_some_and(|(new, old)| new.contains(old.centre()));
    let is_same = |node: &Node| (node.role, &node.name) == (old.role, &old.name) && overlaps(node);
    view.find(&old.element).or_else(|| (1..view.len()).find(|index| is_same(&view[*index])))
}

/// The verdict on a control that shows something else than it was given.
pub fn differs(before: &str, now: &str) -> Verdict {
    let effect = if now == before { Effect::SuspectedNoop } else { Effect::Partial };
    Verdict::Unmet(effect, format!("It shows {}.", brief(now, 80)))
}

pub fn press_times(driver: &mut Driver, key: Key, times: usize) -> Result<()> {
    driver.open_session(Gesture::Keys)?;
    (0..times).try_for_each(|_| press_keys(driver, &[key]))?;
    driver.flush()
}

pub fn send_text(driver: &mut Driver, text: &str) -> Result<()> {
    gestures::send_text(driver, text, Duration::ZERO)
}

/// A field commits its value when it loses the focus. In a window that only believes it has the keyboard, that happens
/// when the action ends; in any other it takes a Tab.
pub fn leave(driver: &mut Driver) -> Result<()> {
    driver.leaves_field = true;
    let keeps_focus = driver.window().focused || driver.delivered().delivery == Delivery::Foreground;
    if keeps_focus && driver.can_send(Gesture::Keys) { press_times(driver, Key::Tab, 1) } else { Ok(()) }
}

//! What a replay can wait for and check, from the views before and after something has happened.

use super::inputs::Inputs;
use super::selector::Query;
use super::step::fields;
use crate::protocol::request::Params;
use crate::tree::address::Selector;
use crate::tree::view::View;
use deskhand_model::{Node, Role, States};
use serde_json::json;
use std::collections::HashSet;

/// Whether a text is likely to be the same in another run. A number may be a time, a slash a folder, and dots progress.
pub fn is_lasting(text: &str) -> bool {
    (1..=80).contains(&text.chars().count())
        && !text.contains(|own: char| own.is_numeric() || "/\\\n".contains(own))
        && !text.ends_with("...")
        && !text.ends_with('…')
}

/// The predicate for an element of a `kind` that has come, or has become enabled. With no `before`, all have come.
pub fn arrival(before: Option<&View>, now: &View, kind: fn(&Node) -> bool, inputs: &mut Inputs) -> Option<Params> {
    /// Each costs a pass over the view.
    const MAX_TRIED: usize = 8;
    let known = before.into_iter().flat_map(|view| (1..view.len()).map(|index| &view[index]));
    let known: HashSet<_> = known.map(|node| (node.role, node.name.as_str(), node.is(States::DISABLED))).collect();
    let was = |node: &Node, disabled: bool| known.contains(&(node.role, node.name.as_str(), disabled));
    let has_arrived = |index: &usize| {
        let node = &now[*index];
        now.is_described(*index)
            && kind(node)
            && !node.is(States::DISABLED)
            && !was(node, false)
            && is_lasting(&node.name)
            && inputs.may_add(&node.name)
            && !now.is_within(*index, |outer| outer.role == Role::Tooltip)
    };
    let selector = |node: &Node| Selector::Role(node.role, node.name.clone());
    let mut arrived = (1..now.len()).rev().filter(has_arrived).take(MAX_TRIED);
    let node = &now[arrived.find(|index| selector(&now[*index]).matches(now, 0) == [*index])?];
    let mut predicate = Query::plain(selector(node)).to_params("on", inputs);
    predicate.extend((was(node, true) && node.role.is_control()).then(|| ("enabled".into(), true.into())));
    Some(predicate)
}

/// The predicate for the state that an action has left its element in, other than a text.
pub fn state(before: &Node, after: &Node, was_read_back: bool) -> Option<Params> {
    let differs = |state| before.is(state) != after.is(state);
    if after.is(States::CHECKABLE) && !after.is(States::MIXED) && after.role != Role::MenuItem {
        // `verify` has no flag for "not checked", but takes the state for the value of an element that has no other.
        let predicate =
            if after.is(States::CHECKED) { json!({"checked": true}) } else { json!({"value_equals": "false"}) };
        let is_checkable = after.is(States::CHECKED) || after.value.is_none();
        return (is_checkable && (differs(States::CHECKED) || was_read_back)).then(|| fields(predicate));
    }
    (was_read_back && after.is(States::SELECTED) && differs(States::SELECTED))
        .then(|| fields(json!({"selected": true})))
}

/// Whether an element's value is exactly a text. Any other value would put the rest of its content into the trace.
pub fn holds(node: &Node, text: &str) -> bool {
    node.value.as_deref() == Some(text) && node.value_unread == 0 && !node.is(States::SECURE) && !node.is_ocr()
}

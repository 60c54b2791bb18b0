//! What the web engines have in common.

use super::element::{Details, Native};
use super::quirks::*;
use std::time::Duration;

/// Chromium and Firefox update their trees with the next frame.
pub const FRAME: Duration = Duration::from_millis(25);
use deskhand_model::{Node, Role, States};

/// What the web engines share.
pub const BROWSER: Toolkit = Toolkit {
    is_browser: true,
    tree: Tree { cells_on_demand: false, ..UNKNOWN.tree },
    // Identifiers are in the attributes.
    content: Content { has_ids: false, counts_actions: |_, _| false, ..UNKNOWN.content },
    actions: Actions { presses_tabs: true, ..UNKNOWN.actions },
    ..UNKNOWN
};

/// Selecting an option by its action fires no `input` in Chromium, and Firefox's click on a tab misses a link inside it.
pub fn want_clicks_on_choices(node: &mut Node, own: Native) {
    if own.in_page && node.is(States::SELECTABLE) && matches!(node.role, Role::Tab | Role::ListItem) {
        node.states |= States::WANTS_INPUT;
    }
}

pub fn mark_plain_text(node: &mut Node, own: Native, answers: &Details) {
    let tag = answers.attributes.get("tag").map(String::as_str);
    if own.in_page && node.role == Role::TextField && matches!(tag, Some("input" | "textarea")) {
        node.states |= States::PLAIN_TEXT;
    }
}

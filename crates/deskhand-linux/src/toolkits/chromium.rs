//! Chromium and Electron. Seen in the Chromium of Debian 12 and 13.

use super::browser::{BROWSER, FRAME, mark_plain_text, want_clicks_on_choices};
use super::element::{Details, Native};
use super::native::State;
use super::quirks::*;
use super::shared::{EVENTS, POINTER, either_route};
use deskhand_model::{Gesture, Node, Role, States};

pub const CHROMIUM: Toolkit = Toolkit {
    library: Some("/resources.pak"),
    enabling: Some((
        "This Chromium or Electron app was started without accessibility.",
        "with --force-renderer-accessibility and ACCESSIBILITY_ENABLED=1",
    )),
    windows: Windows {
        decoration: Decoration::Shadow,
        pages_in_pixels: true,
        builds_tree_on_demand: true,
        ..BROWSER.windows
    },
    tree: Tree { searches: true, correct, reshape, ..BROWSER.tree },
    content: Content {
        counts_actions: |role, own| own.in_page && matches!(role, Role::Group | Role::Image | Role::List),
        conclude,
        ..BROWSER.content
    },
    actions: Actions { scrolls_by_pages: true, converts_selection_twice: true, ..BROWSER.actions },
    input: Input {
        routes: |gesture| if gesture == Gesture::Drag { POINTER } else { either_route(gesture) },
        // Seen in 156.
        takes_last_keyboard_only: true,
        routes_in_shared_process: EVENTS,
        delay: FRAME,
        works_on_main_thread: true,
        shortcuts_by_key_position: true,
        activates_on_drop: true,
        ..BROWSER.input
    },
    ..BROWSER
};

fn correct(node: &mut Node, own: Native) {
    match node.role {
        // It takes the focus on any action, unless it believes that it already has it. After a sent press, it
        // tells the page that the pointer has moved to where the person's is.
        Role::Window => node.states |= States::NEEDS_SIMULATED_FOCUS | States::QUERIES_POINTER,
        // A read-only field lacks ENABLED, and a disabled one is not FOCUSABLE.
        _ if own.state.contains(State::READ_ONLY | State::FOCUSABLE) => node.states -= States::DISABLED,
        _ => {}
    }
}

fn conclude(node: &mut Node, own: Native, answers: &Details) {
    /// Every element has a default action and a context menu; any more are for scrolling.
    const ON_EVERY_ELEMENT: i32 = 2;
    want_clicks_on_choices(node, own);
    mark_plain_text(node, own, answers);
    if own.in_page && answers.action_count > ON_EVERY_ELEMENT && matches!(node.role, Role::Group | Role::List) {
        node.states |= States::SCROLLS;
    }
    // An empty part of a date field has the value 0 and shows its placeholder. A real zero reads "00".
    let says_zero = answers.attributes.get("valuetext").is_some_and(|text| text == "0");
    if node.role == Role::SpinButton && says_zero && answers.attributes.contains_key("placeholder") {
        node.value = Some(String::new());
    }
}

fn reshape(node: &mut Node, own: Native) {
    let is_chord = |word: &str| {
        ["Ctrl+", "Alt+", "Shift+"].iter().any(|key| word.starts_with(key))
            || word.strip_prefix('F').is_some_and(|key| key.parse::<u8>().is_ok())
    };
    match node.role {
        _ if own.in_page => {}
        Role::Dialog | Role::Alert => node.states |= States::GUARDS_CLICKS,
        Role::Tab => node.name.truncate(without_memory_usage(&node.name).len()),
        // It adds the shortcut to the label.
        Role::MenuItem if let Some((label, chord)) = node.name.rsplit_once(' ').filter(|(_, last)| is_chord(last)) => {
            (node.shortcut, node.name) = (chord.to_lowercase(), label.into());
        }
        _ => {}
    }
}

/// Once Chromium has measured a tab, it appends the memory usage to the tab's name, and keeps it up to date. The tab
/// does not show it, and it would make the tab seem to change by itself. Only the English wording is recognised.
fn without_memory_usage(name: &str) -> &str {
    let is_size = |size: &str| size.starts_with(|first: char| first.is_ascii_digit()) && size.ends_with('B');
    let labelled =
        name.rsplit_once(" - ").filter(|(_, size)| is_size(size)).and_then(|(rest, _)| rest.rsplit_once(" - "));
    match labelled {
        Some((title, "Memory usage" | "High memory usage")) => title,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_is_named_without_its_memory_usage() {
        assert_eq!(without_memory_usage("a - b - Memory usage - 25.6 MB"), "a - b");
        assert_eq!(without_memory_usage("Maps - High memory usage - 1.2 GB"), "Maps");
        for title in ["Linux - Memory usage - Wiki", "Disk - Free - 2 GB", "Memory usage"] {
            assert_eq!(without_memory_usage(title), title);
        }
    }
}

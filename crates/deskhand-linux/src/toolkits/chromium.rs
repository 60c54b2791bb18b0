//! Chromium and Electron. Seen in the Chromium of Debian 12 and 13.

use super::*;
use deskhand_model::States;

pub const CHROMIUM: Toolkit = Toolkit {
    library: Some("/resources.pak"),
    switch: Some((
        "This Chromium or Electron app was started without accessibility.",
        "with --force-renderer-accessibility and ACCESSIBILITY_ENABLED=1",
    )),
    windows: Windows { pages_in_pixels: true, builds_tree_on_demand: true, ..BROWSER.windows },
    tree: Tree { correct, reshape, ..BROWSER.tree },
    content: Content {
        counts_actions: |role, own| own.in_page && matches!(role, Role::Group | Role::Image | Role::List),
        conclude,
        ..BROWSER.content
    },
    actions: Actions { scrolls_by_pages: true, ..BROWSER.actions },
    input: Input {
        routes: |gesture| if gesture == Gesture::Drag { POINTER } else { either_route(gesture) },
        // It ignores the person's keyboard while ours is its client pointer's.
        routes_beside_person: EVENTS,
        shortcuts_by_place: true,
        ..BROWSER.input
    },
    ..BROWSER
};

fn correct(node: &mut Node, own: Native) {
    match node.role {
        // It takes the keyboard at an action, unless it believes that it has it.
        Role::Window => node.states |= States::WANTS_ATTENTION,
        // A read-only field lacks ENABLED, and a disabled one is not FOCUSABLE.
        _ if own.state.contains(State::READ_ONLY | State::FOCUSABLE) => node.states -= States::DISABLED,
        _ => {}
    }
}

fn conclude(node: &mut Node, own: Native, answers: &Answers) {
    /// Every element has a default action and a context menu; any more are for scrolling.
    const ON_EVERY_ELEMENT: i32 = 2;
    if own.in_page && answers.action_count > ON_EVERY_ELEMENT && matches!(node.role, Role::Group | Role::List) {
        node.states |= States::SCROLLS;
    }
    // An empty part of a date stands at 0, and shows its placeholder. A part that is zero says "00".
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
        Role::Dialog | Role::Alert => node.states |= States::WARY,
        // It adds the shortcut to the label.
        Role::MenuItem if let Some((label, chord)) = node.name.rsplit_once(' ').filter(|(_, last)| is_chord(last)) => {
            (node.shortcut, node.name) = (chord.to_lowercase(), label.into());
        }
        _ => {}
    }
}

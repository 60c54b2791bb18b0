//! Qt Widgets. Seen in 5.15, 6.4, 6.8 and 6.12.

use super::native::{self, State};
use super::*;
use deskhand_model::States;

pub const QT6: Toolkit = Toolkit {
    library: Some("/libQt6Gui."),
    switch: Some(("This Qt app was started without accessibility.", "with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")),
    windows: Windows {
        decoration: Decoration::LeftOut,
        role: |_, name| name.is_empty().then_some(Role::Menu),
        hides_modality: true,
        // A context menu has no parent.
        popups: Popups::TopLevelsOrUnlisted,
        ..UNKNOWN.windows
    },
    tree: Tree {
        tree_cells_by_place: true,
        scroll_bars_in_holders: true,
        visibility,
        // It has no role for a scroll area, and clips each widget to its parent.
        clips: |node| node.role == Role::Group,
        has_content: |role, _| (role == Role::TextField).then_some(false),
        reshape,
        ..UNKNOWN.tree
    },
    content: Content {
        combobox_name: ComboboxName::Value,
        shortcut: Some(shortcut),
        // Konsole 22.12 and 25.04.
        terminal_counts_cells: true,
        conclude,
        ..UNKNOWN.content
    },
    actions: Actions {
        // Given a length in bytes, it inserts garbage.
        counts_utf16: true,
        focus: Some("setfocus"),
        presses_tabs: true,
        // Otherwise it opens a window in the popup's place.
        popup_needs_input: |_| true,
        ..UNKNOWN.actions
    },
    input: Input {
        routes,
        takes_second_seat: true,
        focuses_popups: true,
        // Its file dialog completes a name between keys, and keeps a folder selected if all come at once.
        needs_single_keys: true,
        ..UNKNOWN.input
    },
    ..UNKNOWN
};

pub const QT5: Toolkit = Toolkit {
    library: Some("/libQt5Gui."),
    // Under the second pointer it takes Shift from the person's keyboard.
    input: Input { routes: |gesture| if gesture == Gesture::Keys { EVENTS } else { routes(gesture) }, ..QT6.input },
    ..QT6
};

/// It ignores a sent wheel event, and a menu that a sent event opens grabs the person's keyboard.
fn routes(gesture: Gesture) -> &'static [Route] {
    if matches!(gesture, Gesture::Menu | Gesture::Wheel) { POINTER } else { either_route(gesture) }
}

fn visibility(seen: &Sighting) -> Option<Visibility> {
    let unless_empty =
        |applies: bool| if applies && seen.is_empty() { Visibility::Hidden } else { Visibility::OffScreen };
    let in_table = seen.parent.role == Role::Row || seen.parent.role.is_collection();
    if seen.in_wanted_menu && !seen.state.intersects(State::SHOWING | State::DEFUNCT) {
        // It calls every item of a closed menu invisible, and gives no size to those that the app has hidden.
        Some(unless_empty(seen.parent_native.role != native::MENU_ITEM))
    } else if in_table && seen.state.contains(State::SELECTABLE) && !seen.state.contains(State::VISIBLE) {
        // It calls the cells that are scrolled away invisible, and gives no size to those that are filtered out.
        Some(unless_empty(true))
    } else if seen.role == Some(native::TABLE_COLUMN_HEADER) && seen.is_empty() {
        // A column that the app has hidden would be counted as a row out of view.
        Some(Visibility::Hidden)
    } else if seen.minimized && seen.state.contains(State::VISIBLE) {
        // No widget of a minimised window is SHOWING.
        Some(if seen.is_empty() { Visibility::Hidden } else { Visibility::Shown })
    } else {
        None
    }
}

/// It gives a mnemonic if there is no shortcut.
fn shortcut(label: &str, binding: &str) -> String {
    let chord = binding.to_lowercase();
    let is_mnemonic =
        chord.strip_prefix("alt+").is_some_and(|key| key.chars().count() == 1 && label.to_lowercase().contains(key));
    if is_mnemonic { String::new() } else { chord }
}

fn conclude(node: &mut Node, _: Native, answers: &Answers) {
    // A tooltip may be rich text.
    if node.description.starts_with('<') {
        node.description = without_tags(&node.description);
    }
    // The only sign of a submenu is that its item has a child.
    if node.role == Role::MenuItem && answers.child_count > 0 {
        node.states |= States::POPUP;
    }
    // Toggle sends no `clicked` signal, and InsertText skips a line edit's validator and `textEdited`.
    if node.is(States::CHECKABLE) || (node.role.holds_text() && !node.is(States::MULTILINE)) {
        node.states |= States::WANTS_INPUT;
    }
}

fn without_tags(markup: &str) -> String {
    let text = markup.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    text.collect::<Vec<_>>().join(" ").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

fn reshape(node: &mut Node, own: Native) {
    demote_docked_dialog(node, own);
    let holds_bar =
        |child: &Node| child.role == Role::Group && matches!(&child.children[..], [bar] if bar.role == Role::ScrollBar);
    if node.role == Role::Group && node.children.iter().any(holds_bar) {
        node.role = Role::ScrollArea;
        node.states |= States::SCROLLS;
    }
    // A tab bar is named after its current tab, which it marks as focused rather than selected.
    if node.role == Role::TabList {
        let current = std::mem::take(&mut node.name);
        let any_focused = node.children.iter().any(|tab| tab.role == Role::Tab && tab.is(States::FOCUSED));
        for tab in node.children.iter_mut().filter(|tab| tab.role == Role::Tab) {
            let selected = if any_focused { tab.is(States::FOCUSED) } else { tab.name == current };
            tab.states = (tab.states - States::FOCUSED) | States::SELECTABLE;
            tab.states.set(States::SELECTED, selected);
        }
    }
}

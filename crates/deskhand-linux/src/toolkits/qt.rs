//! Qt Widgets. Seen in 5.15, 6.4, 6.8 and 6.12.

use super::element::{Details, Native, Observation, Visibility};
use super::native::{self, State};
use super::quirks::*;
use super::shared::{EVENTS, POINTER, demote_docked_dialog, either_route, focus_before_editing};
use deskhand_model::{Gesture, InWindow, Node, Rect, Role, Route, States};
use std::time::Duration;

pub const QT6: Toolkit = Toolkit {
    library: Some("/libQt6Gui."),
    enabling: Some(("This Qt app was started without accessibility.", "with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")),
    windows: Windows {
        decoration: Decoration::LeftOut,
        // A main window has no name either if its title is only the app's, as in KCalc 25.04.
        role: |role, name| (name.is_empty() && role != native::FRAME).then_some(Role::Menu),
        hides_modality: true,
        // A context menu has no parent.
        popups: Popups::TopLevelsOrUnlisted,
        ..UNKNOWN.windows
    },
    tree: Tree {
        tree_cells_by_position: true,
        scroll_bars_in_holders: true,
        stacks_children: true,
        visibility,
        // It has no role for a scroll area, and clips each widget to its parent.
        clips: |node| node.role == Role::Group,
        has_content: |role, _| match role {
            Role::TextField => Some(false),
            // A checkable group box is one, and holds a whole form.
            Role::Checkbox => Some(true),
            _ => None,
        },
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
        cell_editor: CellEditor::Numbered,
        // Otherwise it opens a window in the popup's place.
        popup_needs_input: |_| true,
        ..UNKNOWN.actions
    },
    input: Input {
        routes,
        // A button that accessibility presses stays down for 100 ms.
        delay: Duration::from_millis(120),
        works_on_main_thread: true,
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

fn visibility(observed: &Observation) -> Option<Visibility> {
    let unless_empty =
        |applies: bool| if applies && observed.is_empty() { Visibility::Hidden } else { Visibility::OffScreen };
    let in_table = observed.parent.role == Role::Row || observed.parent.role.is_collection();
    let is_in_open_menu =
        observed.parent_native.role == native::POPUP_MENU && observed.parent_native.state.contains(State::SHOWING);
    if observed.in_wanted_menu && !is_in_open_menu && !observed.state.intersects(State::SHOWING | State::DEFUNCT) {
        // It calls every item of a closed menu invisible, and gives no size to those that the app has hidden.
        Some(unless_empty(observed.parent_native.role != native::MENU_ITEM))
    } else if is_in_open_menu && !observed.state.intersects(State::SHOWING | State::DEFUNCT) {
        // An action that is in several menus is described as it is in the first, which may be closed.
        Some(if observed.is_empty() { Visibility::Hidden } else { Visibility::Shown })
    } else if in_table && observed.state.contains(State::SELECTABLE) && !observed.state.contains(State::VISIBLE) {
        // It calls the cells that are scrolled away invisible, and gives no size to those that are filtered out.
        Some(unless_empty(true))
    } else if observed.role == Some(native::TABLE_COLUMN_HEADER) && observed.is_empty() {
        // A column that the app has hidden would be counted as a row out of view.
        Some(Visibility::Hidden)
    } else if observed.minimized && observed.state.contains(State::VISIBLE) {
        // No widget of a minimised window is SHOWING.
        Some(if observed.is_empty() { Visibility::Hidden } else { Visibility::Shown })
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

fn conclude(node: &mut Node, own: Native, answers: &Details) {
    focus_before_editing(node, own);
    // A tooltip may be rich text.
    if node.description.starts_with('<') {
        node.description = without_tags(&node.description);
    }
    // The only sign of a submenu is that its item has a child.
    if node.role == Role::MenuItem && answers.child_count > 0 {
        node.states |= States::POPUP;
    }
    // Press runs an item of an open menu, and leaves the menu open.
    if node.role == Role::MenuItem && answers.child_count == 0 && own.state.contains(State::SHOWING) {
        node.states |= States::WANTS_INPUT;
    }
    // An action that is in several menus has the bounds that it has in the first.
    if node.role == Role::MenuItem && !own.state.contains(State::SHOWING) && !node.is(States::OFFSCREEN) {
        (node.bounds, node.visible) = (None, None);
    }
    // A group box is all one checkbox.
    if node.role == Role::Checkbox && answers.child_count > 0 {
        node.states |= States::TOGGLES_BY_KEY;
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

/// An item does not tell that it has a checkbox until that is checked. In a table, a space may begin an edit instead.
fn allow_toggling(items: &mut [Node]) {
    for item in items {
        if matches!(item.role, Role::ListItem | Role::Cell) {
            item.states |= States::TOGGLES_BY_KEY;
        }
        allow_toggling(&mut item.children);
    }
}

/// An item view does not list its scroll bars, and its bounds include them and its frame, so the rows under those seem to
/// be in view. There is a horizontal bar if the rows are wider than the room that the vertical one leaves.
fn clip_to_viewport(list: &mut Node) {
    /// With the frame. Fusion's bars take 15 points, and those of other styles a little more.
    const BAR: i32 = 15;
    const FRAME: i32 = 2;
    fn clip(rows: &mut [Node], whole: Rect<InWindow>, viewport: Rect<InWindow>) {
        for row in rows {
            let (Some(bounds), Some(visible)) = (row.bounds, row.visible) else { continue };
            let (inside, is_cut) =
                (visible.intersect(viewport), bounds.y < whole.y || bounds.bottom() >= whole.bottom());
            if is_cut || (inside.is_some() && bounds.bottom() > viewport.bottom()) {
                row.visible = inside;
                row.states.set(States::OFFSCREEN, inside.is_none());
            }
            clip(&mut row.children, whole, viewport);
        }
    }
    let Some(whole) = list.bounds.filter(|own| own.height > 2 * BAR && !list.is(States::OVERLAY)) else { return };
    let mut rows = list.children.iter().filter_map(|row| row.bounds);
    let is_long = list.off_screen > 0 || rows.clone().any(|row| row.y < whole.y || row.bottom() > whole.bottom());
    let right = whole.right() - if is_long { BAR } else { 0 };
    let below = if rows.any(|row| row.x < whole.x || row.right() > right) { BAR } else { FRAME };
    clip(&mut list.children, whole, Rect::new(whole.x, whole.y + FRAME, whole.width, whole.height - FRAME - below));
}

fn reshape(node: &mut Node, own: Native) {
    demote_docked_dialog(node, own);
    if node.role.is_collection() {
        clip_to_viewport(node);
    }
    if matches!(node.role, Role::List | Role::Tree) {
        allow_toggling(&mut node.children);
    }
    // Only the title of a group box is its checkbox. The pointer must not go to the controls below.
    if let (Role::Checkbox, Some(whole)) = (node.role, node.visible)
        && let Some(top) = node.children.iter().filter_map(|child| Some(child.bounds?.y)).min()
        && top > whole.y
    {
        node.visible = Some(Rect::new(whole.x, whole.y, whole.width, whole.height.min(top - whole.y)));
    }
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

//! GTK 4 and libadwaita. Seen in 4.8 and 4.18; the versions at which a quirk begins or ends are from GTK's source.

use super::element::{Details, Extents, Native, Observation, Visibility};
use super::gtk3;
use super::native::{self, State};
use super::quirks::*;
use super::shared::{BOTH, end_edits_with_a_key, focus_before_editing};
use deskhand_model::{InWindow, Node, Rect, Role, States};
use std::time::Duration;

/// After 4.18, and any version that is not recognised.
pub const CURRENT: Toolkit = Toolkit {
    library: Some("/libgtk-4."),
    enabling: Some(gtk3::SWITCH),
    // It knows no screen coordinates, and logs a warning each time that they are asked for.
    windows: Windows { coordinates: Coordinates::Window, popups: Popups::Nowhere, ..UNKNOWN.windows },
    tree: Tree {
        // 4.8 sets SHOWING on the frame alone, and 4.18 on everything.
        reports_showing: false,
        // It lists only what has been visited, so a list of children that looks complete there may not be.
        cache: CacheTrust::Objects,
        cells_on_demand: false,
        range_inside_scroll_bar: true,
        stacks_children: true,
        visibility,
        child_offset: Some(lost_padding),
        wraps_button: |own| !own.state.contains(State::FOCUSABLE),
        reshape,
        ..UNKNOWN.tree
    },
    content: Content {
        prefers_own_name: true,
        // A button has a click and nothing else.
        counts_actions: |_, _| false,
        // 4.8 answers `GetKeyBinding` with the space bar, and has the shortcut in a label that 4.18 does not list.
        shortcut: None,
        shortcut_in_attributes: true,
        conclude,
        ..UNKNOWN.content
    },
    actions: Actions {
        submits: true,
        cell_editor: CellEditor::ByAction("editing.start"),
        toggle_inside_combobox: true,
        draws_options: true,
        // A list view counts its children among the row widgets, but selects among the items of its model.
        virtual_list_actions: Some("list."),
        // Otherwise it opens a list that cannot be chosen from.
        popup_needs_input: |role| role == Role::Combobox,
        ..UNKNOWN.actions
    },
    input: Input {
        routes_in_shared_process: BOTH,
        // A button that accessibility presses stays down for 250 ms.
        delay: Duration::from_millis(270),
        works_on_main_thread: true,
        takes_second_seat: true,
        needs_real_focus: true,
        // Seen in 4.8. After a layout it queries the pointer and synthesises a motion event. If the server says that the
        // button is up while the release is still queued, that event cancels the click.
        needs_idle_release: true,
        ..UNKNOWN.input
    },
    ..UNKNOWN
};

/// From 4.12 on. It answers for `AccessibleId` with an empty one.
pub const V4_18: Toolkit = Toolkit { content: Content { has_ids: false, ..CURRENT.content }, ..CURRENT };

pub const V4_10: Toolkit =
    Toolkit { content: Content { is_placeholder_name: is_class_name, deduplicate_name, ..V4_18.content }, ..V4_18 };

/// 4.8 and earlier.
pub const V4_8: Toolkit = Toolkit {
    tree: Tree {
        contains_only_if_drawn: true,
        child_offset: None,
        // It reports a popover as if it lay at the top left of its parent.
        is_misplaced_popover: |name| name == "GtkPopoverContent",
        reshape: |node, own| {
            // An empty label is named after its class.
            if node.role == Role::Text && node.name == "GtkLabel" {
                node.name.clear();
            }
            // Every tab of a notebook is named "Tab".
            if let Some(label) = text(node).filter(|_| node.role == Role::Tab) {
                node.name = label;
            }
            reshape(node, own)
        },
        ..V4_10.tree
    },
    // A widget that is clicked shows the focus in any window.
    input: Input { needs_real_focus: false, ..V4_10.input },
    ..V4_10
};

fn visibility(observed: &Observation) -> Option<Visibility> {
    // From 4.10, a widget that was never drawn gives whatever was in memory for its size.
    const WIDER_THAN_ANY: i32 = 1 << 17;
    let is_absurd = observed.extents.is_some_and(|(_, _, width, _)| width > WIDER_THAN_ANY);
    let has_no_size = observed.is_empty() || is_absurd || (observed.extents.is_some() && observed.bounds.is_none());
    // It gives no size to the rows that it keeps ready beyond the edge of a list.
    let is_row = observed.parent.role.is_collection() || observed.parent.is(States::OFFSCREEN);
    has_no_size.then(|| if is_row { observed.out_of_view() } else { Visibility::Hidden })
}

/// From 4.10, a position is the sum of each ancestor's offset in the content box of the next, which leaves out every
/// border and padding on the way. Those are nearly always equal on both sides, so a parent's is what would centre its
/// children in it. If the children do not fill their parent, the gap is larger than any padding, and is ignored.
fn lost_padding(parent: Extents, own: Native, children: &[Extents]) -> (i32, i32) {
    const MAX_PADDING: i32 = 32;
    const USUAL_PADDING: i32 = 8;
    let rect = |(x, y, width, height): &Extents| Rect::<InWindow>::new(*x, *y, *width, *height);
    let outer = rect(&parent);
    let Some(inner) = children.iter().map(rect).filter(|own| !own.is_empty()).reduce(Rect::union) else {
        return (0, 0);
    };
    // A stack's page counts its offset twice: once for itself, and once for the widget that it stands for.
    if (inner.width, inner.height) == (outer.width, outer.height) && children.len() == 1 {
        return (outer.x - inner.x, outer.y - inner.y);
    }
    let plausible = |padding: i32, max: i32| if (0..=max).contains(&padding) { padding } else { 0 };
    let dx = (outer.width - inner.width) / 2 - (inner.x - outer.x);
    let dy = (outer.height - inner.height) / 2 - (inner.y - outer.y);
    let (across, down) = (plausible(dx, MAX_PADDING), plausible(dy, MAX_PADDING));
    // A box leaves its spare room at the end of its main axis.
    if own.state.contains(State::HORIZONTAL) {
        (plausible(dx, down.max(USUAL_PADDING)), down)
    } else if own.state.contains(State::VERTICAL) || native::role(own.role, own.state).is_collection() {
        (across, plausible(dy, across.max(USUAL_PADDING)))
    } else {
        (across, down)
    }
}

/// A widget that has no label is named after its class: "GtkMenuButton", "HistoryView", "__main__+Row".
fn is_class_name(name: &str) -> bool {
    let humps = name.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let one_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+'));
    one_word
        && (name.starts_with("__") || (name.starts_with(|first: char| first.is_ascii_uppercase()) && humps.count() > 0))
}

/// A widget that is labelled by its own child has its name twice: "7 7".
fn deduplicate_name(name: &str) -> Option<&str> {
    let mut halves = name.match_indices(' ').map(|(space, _)| (&name[..space], &name[space + 1..]));
    // The first has its mnemonic, as in "_Save Save".
    halves
        .find(|(first, second)| !second.is_empty() && (first == second || first.replacen('_', "", 1) == *second))
        .map(|(_, second)| second)
}

fn conclude(node: &mut Node, own: Native, answers: &Details) {
    focus_before_editing(node, own);
    end_edits_with_a_key(node);
    // A mnemonic is listed too. Unlike a shortcut's, its letter is in lower case.
    let is_mnemonic = |chord: &&str| {
        chord.strip_prefix("Alt+").is_some_and(|key| key.chars().count() == 1 && key == key.to_lowercase())
    };
    let mut chords = answers.attributes.get("keyshortcuts").into_iter().flat_map(|all| all.split_whitespace());
    if let Some(chord) = chords.find(|chord| !is_mnemonic(chord)).filter(|_| node.role == Role::MenuItem) {
        node.shortcut = chord.to_lowercase().replace("control+", "ctrl+");
    }
}

/// Every menu has a scroll area, in case it is too long for the screen.
fn drop_idle_scroll_area(node: &mut Node) {
    let has_more = |area: &Node| area.any(|part| part.off_screen > 0 || part.is(States::OFFSCREEN));
    match node.children.first_mut() {
        Some(area) if area.role == Role::ScrollArea && !has_more(area) => {
            (area.role, area.states) = (Role::Group, area.states - States::SCROLLS)
        }
        Some(inner) if inner.role == Role::Group => drop_idle_scroll_area(inner),
        _ => {}
    }
}

/// In 4.18, a stack still lists a page that has been shown before, with its title and its place and no content.
fn drop_hidden_pages(children: &mut Vec<Node>) {
    let is_titled = |node: &Node| node.role == Role::Group && !node.name.is_empty() && node.bounds.is_some();
    let shown: Vec<_> =
        children.iter().filter(|page| is_titled(page) && !page.children.is_empty()).map(|page| page.bounds).collect();
    children.retain(|page| {
        !(is_titled(page) && page.children.is_empty() && page.off_screen == 0 && shown.contains(&page.bounds))
    });
}

/// What follows the toggle of a menu button or a drop-down is its popover. From 4.10 nothing else says so on Wayland,
/// whose compositors do not list popups.
fn mark_popovers(after_toggle: &mut [Node]) {
    let is_popover = |node: &&mut Node| matches!(node.role, Role::Group | Role::List) && !node.children.is_empty();
    after_toggle.iter_mut().filter(is_popover).for_each(|popover| popover.states |= States::OVERLAY);
}

fn text(node: &Node) -> Option<String> {
    (node.role == Role::Text).then(|| node.name.clone()).or_else(|| node.children.iter().find_map(text))
}

fn reshape(node: &mut Node, own: Native) {
    let has_field = |node: &Node| node.any(|part| part.role == Role::TextField);
    drop_hidden_pages(&mut node.children);
    let inner = node.children.first().is_some_and(|child| child.role == Role::Button);
    match node.role {
        // A menu button's action sits on a toggle inside it. An open popover follows that.
        Role::Button if inner => {
            let toggle = node.children.remove(0);
            let mut outer = std::mem::replace(node, toggle);
            mark_popovers(&mut outer.children);
            node.children.append(&mut outer.children);
            node.states = (node.states - States::CHECKABLE - States::CHECKED) | States::POPUP;
            if !outer.name.is_empty() {
                node.name = outer.name;
            }
            // In 4.18 the name of its open menu, which is its own, is added to its name.
            if let Some(half) =
                deduplicate_name(&node.name).filter(|_| node.children.iter().any(|own| own.role == Role::Menu))
            {
                node.name = half.into();
            }
            if !outer.description.is_empty() {
                node.description = outer.description;
            }
        }
        Role::Combobox if inner => {
            node.value = text(&node.children.remove(0)).or(node.value.take());
            mark_popovers(&mut node.children);
        }
        // The older kind of combobox draws its value.
        Role::Combobox
            if text(node).is_none() && !has_field(node) && node.value.as_deref().is_none_or(str::is_empty) =>
        {
            node.states |= States::OPAQUE
        }
        // After an item's label comes its shortcut, or the arrow of a submenu.
        Role::MenuItem if let Some(label) = node.children.iter().position(|child| child.role == Role::Text) => {
            match node.children.split_off(label + 1).pop() {
                Some(last) if last.role == Role::Text => node.shortcut = last.name.to_lowercase(),
                last => node.states.set(States::POPUP, last.is_some() || node.is(States::POPUP)),
            }
        }
        // A tree view describes its column headers and none of its rows. Unlike a plain box, it is focusable.
        Role::Group if matches!(own.role, native::PANEL | native::FILLER) && own.state.contains(State::FOCUSABLE) => {
            node.states |= States::DRAWS
        }
        // A scale button is a wrapper around a toggle. A popover that its action opens grabs the person's keyboard.
        Role::Group
            if let [button] = &mut node.children[..]
                && inner
                && !own.state.intersects(State::HORIZONTAL | State::VERTICAL)
                && (button.name.is_empty() || button.is(States::CHECKABLE)) =>
        {
            button.states |= States::WANTS_INPUT
        }
        // In 4.18, a tab is named after its label with the mark of its mnemonic.
        Role::Tab if let Some(label) = text(node).filter(|label| *label == node.name.replacen('_', "", 1)) => {
            node.name = label
        }
        Role::Menu => drop_idle_scroll_area(node),
        role if role.is_collection() => node.states |= States::RECYCLES,
        // 4.18 lists only the rows in view. A vertical scroll bar shows that there are more, since it appears only when
        // needed.
        Role::ScrollArea => {
            let is_upright = |bar: Rect<InWindow>| bar.height > bar.width;
            let scrolls =
                node.children.iter().any(|bar| bar.role == Role::ScrollBar && bar.bounds.is_some_and(is_upright));
            for list in node.children.iter_mut().filter(|list| scrolls && list.role.is_collection()) {
                list.off_screen = list.off_screen.max(1);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_names_are_told_from_words() {
        assert!(["GtkMenuButton", "HistoryView", "__main__+Row"].into_iter().all(is_class_name));
        assert!(!["Save", "OK", "Save As", "iPhone", "Wi-Fi", ""].into_iter().any(is_class_name));
    }

    #[test]
    fn only_exact_halves_are_doubles() {
        assert_eq!(["7 7", "_Save Save", "a b a b"].map(deduplicate_name), [Some("7"), Some("Save"), Some("a b")]);
        assert_eq!(["77", "7 8", " ", "é"].map(deduplicate_name), [None; 4]);
    }

    #[test]
    fn padding_is_inferred_only_where_children_fill_their_parent() {
        let row = Native { state: State::HORIZONTAL, ..Native::default() };
        assert_eq!(lost_padding((10, 10, 70, 34), Native::default(), &[(10, 10, 36, 24)]), (17, 5));
        assert_eq!(lost_padding((0, 0, 500, 46), row, &[(0, 0, 34, 34), (40, 0, 34, 34)]), (0, 6));
        assert_eq!(lost_padding((0, 40, 300, 200), Native::default(), &[(0, 80, 300, 200)]), (0, -40));
        // Where the extents are right, nothing moves.
        assert_eq!(lost_padding((10, 10, 70, 34), Native::default(), &[(27, 15, 36, 24)]), (0, 0));
    }
}

//! GTK 3 and GTK 2. Seen in 2.24 and 3.24, the last of each.

use super::element::{Details, Native, Observation, Visibility};
use super::native::{self, State};
use super::quirks::*;
use super::shared::{BOTH, POINTER, demote_docked_dialog, either_route, end_edits_with_a_key, focus_before_editing};
use deskhand_model::{Gesture, InWindow, Node, Rect, Role, States};
use std::time::Duration;

pub const GTK2: Toolkit = Toolkit {
    library: Some("/libgtk-x11-2."),
    bridge_packages: Some("libatk-adaptor and libgail-common"),
    content: Content {
        // A file chooser activates its default button once more, which grabs the keyboard for 250 ms. That is the person's
        // keyboard, unless an input session has lent the app ours. The GIMP task of scripts/tasks shows it.
        conclude: |node, _, _| {
            if node.role == Role::Button && node.is(States::DEFAULT) {
                node.states |= States::WANTS_INPUT;
            }
        },
        ..UNKNOWN.content
    },
    ..UNKNOWN
};

pub const SWITCH: (&str, &str) =
    ("This GTK window is not on the accessibility bus.", "without NO_AT_BRIDGE and GTK_A11Y=none");

pub const GTK3: Toolkit = Toolkit {
    library: Some("/libgtk-3."),
    enabling: Some(SWITCH),
    root_panes_are_libreoffice: true,
    windows: Windows {
        decoration: Decoration::Shadow,
        role: |role, _| (role == native::WINDOW).then_some(Role::Menu),
        ..UNKNOWN.windows
    },
    tree: Tree {
        cache: CacheTrust::ObjectsAndChildren,
        stacks_children: true,
        searches: true,
        visibility,
        true_bounds,
        reshape,
        ..UNKNOWN.tree
    },
    content: Content {
        combobox_name: ComboboxName::ValueByDefault,
        toggles_in_cells: true,
        conclude,
        ..UNKNOWN.content
    },
    actions: Actions { submits: true, cell_editor: CellEditor::TakesFocus, ..UNKNOWN.actions },
    input: Input {
        // A menu that a sent event opens grabs the person's keyboard.
        routes: |gesture| if gesture == Gesture::Menu { POINTER } else { either_route(gesture) },
        routes_in_shared_process: BOTH,
        delay: Duration::ZERO,
        works_on_main_thread: true,
        takes_second_seat: true,
        ..UNKNOWN.input
    },
    ..UNKNOWN
};

pub fn visibility(observed: &Observation) -> Option<Visibility> {
    let parent_shows = observed.parent_native.state.contains(State::SHOWING);
    let in_pane = observed.parent_native.role == native::SCROLL_PANE;
    // A socket, where another process is embedded, has no states at all.
    if observed.state.is_empty() && parent_shows && observed.role.is_none_or(|role| role == native::FILLER) {
        return (observed.role.is_none() || observed.bounds.is_some_and(|own| own.area() > 1))
            .then_some(Visibility::Shown);
    }
    if !observed.state.contains(State::VISIBLE) || observed.state.contains(State::DEFUNCT) {
        return None;
    }
    match observed.role {
        // A tab that the strip has no room for can still be selected.
        _ if observed.parent.role == Role::TabList && parent_shows => Some(Visibility::Shown),
        // It reports a viewport as out of view once it has scrolled further than its own height.
        None | Some(native::VIEWPORT) if in_pane && parent_shows => Some(Visibility::Shown),
        _ if observed.state.contains(State::SHOWING) || observed.in_wanted_menu => None,
        // An icon view decides whether an item shows as it first lists it, which may be before it is laid out.
        None | Some(native::ICON) if observed.parent_native.role == native::LAYERED_PANE && parent_shows => {
            let in_view = observed.bounds.zip(observed.parent.visible).and_then(|(own, view)| own.intersect(view));
            (observed.role.is_none() || in_view.is_some_and(|part| part.area() > 1)).then_some(Visibility::Shown)
        }
        // A widget that was never laid out has a size of 1x1.
        _ => observed.extents.filter(|(.., width, height)| (*width, *height) == (1, 1)).map(|_| Visibility::Hidden),
    }
}

/// A viewport that has scrolled further than its own height also has no extents.
pub fn true_bounds(observed: &Observation) -> Option<Rect<InWindow>> {
    let is_viewport = observed.role == Some(native::VIEWPORT) && observed.parent_native.role == native::SCROLL_PANE;
    observed.parent.bounds.filter(|_| is_viewport && observed.bounds.is_none())
}

fn reshape(node: &mut Node, own: Native) {
    fn doubt_checks(node: &mut Node) {
        node.states.set(States::CHECKABLE, node.is(States::CHECKABLE) && !node.role.is_two_state());
        node.children.iter_mut().for_each(doubt_checks);
    }
    demote_docked_dialog(node, own);
    // A grid lists the child that was attached last first, so that a form would read from the bottom up.
    if let [first, .., last] = &node.children[..]
        && own.role == native::PANEL
        && first.bounds.zip(last.bounds).is_some_and(|(first, last)| first.y >= last.bottom())
    {
        node.children.reverse();
    }
    // The items of a popover's menu are never reported as checked, and nothing else tells them from plain checkboxes.
    if node.is(States::OVERLAY) && !node.any(|part| part.role.is_two_state() && part.is(States::CHECKED)) {
        doubt_checks(node);
    }
}

fn conclude(node: &mut Node, own: Native, _: &Details) {
    focus_before_editing(node, own);
    end_edits_with_a_key(node);
    // An icon view's items have their captions as text, and no name.
    if node.role == Role::Image && node.is(States::SELECTABLE) && node.name.is_empty() {
        (node.role, node.name) = (Role::ListItem, node.value.take().unwrap_or_default());
    }
    // A plain container takes no focus. One that does, such as GnuCash's register, may describe only its cell's editor.
    if node.role == Role::Group && own.role == native::PANEL && own.state.contains(State::FOCUSABLE) {
        node.states |= States::DRAWS;
    }
    // It describes a slider by its value.
    if node.role == Role::Slider && node.description.trim().parse::<f64>().is_ok() {
        node.description.clear();
    }
}

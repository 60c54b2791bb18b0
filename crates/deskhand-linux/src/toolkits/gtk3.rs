//! GTK 3, and GTK 2, which answers as it does. Seen in 2.24 and 3.24, the last of each.

use super::native::{self, State};
use super::*;

pub const GTK2: Toolkit =
    Toolkit { library: Some("/libgtk-x11-2."), bridge: Some("libatk-adaptor and libgail-common"), ..UNKNOWN };

pub const SWITCH: (&str, &str) =
    ("This GTK window is not on the accessibility bus.", "without NO_AT_BRIDGE and GTK_A11Y=none");

pub const GTK3: Toolkit = Toolkit {
    library: Some("/libgtk-3."),
    switch: Some(SWITCH),
    embeds: office::embedded,
    windows: Windows {
        decoration: Decoration::Shadow,
        role: |role, _| (role == native::WINDOW).then_some(Role::Menu),
        ..UNKNOWN.windows
    },
    tree: Tree {
        cache: Cache::ObjectsAndChildren,
        visibility,
        true_bounds,
        reshape: demote_docked_dialog,
        ..UNKNOWN.tree
    },
    content: Content {
        combobox_name: ComboboxName::ValueByDefault,
        toggles_in_cells: true,
        conclude,
        ..UNKNOWN.content
    },
    actions: Actions { submits: true, ..UNKNOWN.actions },
    input: Input {
        // A menu that a sent event opens grabs the person's keyboard.
        routes: |gesture| if gesture == Gesture::Menu { POINTER } else { either_route(gesture) },
        routes_beside_person: BOTH,
        takes_second_seat: true,
        ..UNKNOWN.input
    },
    ..UNKNOWN
};

pub fn visibility(seen: &Sighting) -> Option<Visibility> {
    let parent_shows = seen.parent_native.state.contains(State::SHOWING);
    let in_pane = seen.parent_native.role == native::SCROLL_PANE;
    // A socket, where another process is embedded, has no states at all.
    if seen.state.is_empty() && parent_shows && seen.role.is_none_or(|role| role == native::FILLER) {
        return (seen.role.is_none() || seen.bounds.is_some_and(|own| own.area() > 1)).then_some(Visibility::Shown);
    }
    if !seen.state.contains(State::VISIBLE) || seen.state.contains(State::DEFUNCT) {
        return None;
    }
    match seen.role {
        // A tab that the strip has no room for can still be selected.
        _ if seen.parent.role == Role::TabList && parent_shows => Some(Visibility::Shown),
        // It takes a viewport that has scrolled further than its own height to be out of view itself.
        None | Some(native::VIEWPORT) if in_pane && parent_shows => Some(Visibility::Shown),
        _ if seen.state.contains(State::SHOWING) || seen.in_wanted_menu => None,
        // It gives one pixel to what it never laid out.
        _ => seen.extents.filter(|(.., width, height)| (*width, *height) == (1, 1)).map(|_| Visibility::Hidden),
    }
}

/// Such a viewport has no extents either.
pub fn true_bounds(seen: &Sighting) -> Option<Rect<InWindow>> {
    let is_viewport = seen.role == Some(native::VIEWPORT) && seen.parent_native.role == native::SCROLL_PANE;
    seen.parent.bounds.filter(|_| is_viewport && seen.bounds.is_none())
}

fn conclude(node: &mut Node, _: Native, _: &Answers) {
    // It describes a slider by its value.
    if node.role == Role::Slider && node.description.trim().parse::<f64>().is_ok() {
        node.description.clear();
    }
}

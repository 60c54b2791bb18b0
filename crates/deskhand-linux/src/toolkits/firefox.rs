//! Firefox and Thunderbird. Seen in the extended support release of Debian 12 and 13.

use super::browser::{BROWSER, FRAME, mark_plain_text, want_clicks_on_choices};
use super::element::{Details, Native, Observation, Visibility};
use super::native::{self, State};
use super::quirks::*;
use super::shared::either_route;
use deskhand_model::{InWindow, Node, Rect, Role, States};
use std::time::Duration;

pub const FIREFOX: Toolkit = Toolkit {
    library: Some("/libxul."),
    enabling: Some(("This Firefox was started without accessibility.", "with GNOME_ACCESSIBILITY=1")),
    windows: Windows {
        hit_tests_in_pixels: true,
        // It fetches each kind of property from its content processes only after the first request for it.
        warm_up: Duration::from_millis(250),
        ..BROWSER.windows
    },
    tree: Tree { page_text: PageText::AroundChildren, searches: true, visibility, correct, reshape, ..BROWSER.tree },
    content: Content { live_regions_as_text: true, conclude, ..BROWSER.content },
    actions: Actions {
        counts_utf16: true,
        chooses_when_closed: false,
        popup_needs_input: |role| role == Role::Combobox,
        ..BROWSER.actions
    },
    input: Input { routes: either_route, delay: FRAME, works_on_main_thread: true, ..BROWSER.input },
    ..BROWSER
};

/// Firefox computes SHOWING by a hit test, which misses elements that ignore the pointer. Style sheets commonly make
/// disabled controls ignore it.
fn visibility(observed: &Observation) -> Option<Visibility> {
    let is_disabled =
        observed.state.contains(State::VISIBLE) && !observed.state.intersects(State::SENSITIVE | State::DEFUNCT);
    let is_in_view = |(own, outer): (Rect<InWindow>, _)| own.intersect(outer) == Some(own);
    let may_be_in_view =
        observed.role.is_none() || observed.bounds.zip(observed.parent.visible).is_some_and(is_in_view);
    (observed.parent_native.in_page && is_disabled && may_be_in_view).then_some(Visibility::Shown)
}

/// In a page, an item that opens a submenu has the role of a menu.
fn correct(node: &mut Node, own: Native) {
    if own.in_page && node.role == Role::Menu && own.state.contains(State::HAS_POPUP) {
        node.role = Role::MenuItem;
    }
}

fn conclude(node: &mut Node, own: Native, answers: &Details) {
    want_clicks_on_choices(node, own);
    mark_plain_text(node, own, answers);
    // It opens a file dialog only for a real click.
    if node.role == Role::Button && answers.attributes.get("tag").is_some_and(|tag| tag == "input") {
        node.states |= States::WANTS_INPUT;
    }
    // A slider that is set through AT-SPI may send no change event, as Shoelace's shows in the gallery. A key sends one.
    if own.in_page && node.role == Role::Slider && own.state.contains(State::FOCUSABLE) {
        node.states |= States::WANTS_FOCUS;
    }
    // Unlike Chromium, it calls an editable element one line if that has the role of a textbox, though it takes Return.
    let tag = answers.attributes.get("tag").map(String::as_str);
    if own.in_page && node.role == Role::TextField && own.state.contains(State::EDITABLE) && tag == Some("div") {
        node.states |= States::MULTILINE;
    }
    // If a clock were joined to the text beside it, all that text would seem to change by itself.
    let is_live = answers.attributes.contains_key("live")
        || answers.attributes.get("xml-roles").is_some_and(|role| role == "timer");
    if node.role == Role::Text && is_live && !node.children.is_empty() {
        (node.role, node.name) = (Role::Group, String::new());
    }
}

fn reshape(node: &mut Node, own: Native) {
    let has_button = |node: &Node| node.any(|part| part.role == Role::Button);
    let overflows = |node: &Node| {
        let is_taller =
            |child: &Node| child.bounds.zip(node.bounds).is_some_and(|(own, outer)| own.height > outer.height + 2);
        node.off_screen > 0 || node.children.iter().any(is_taller)
    };
    match node.role {
        _ if !own.state.contains(State::FOCUSABLE) => {}
        // It makes scrollable elements focusable.
        Role::Group | Role::List if own.in_page && overflows(node) => node.states |= States::SCROLLS,
        // It draws a page's alert over the page, and gives it no role.
        Role::Group if !own.in_page && own.role == native::PANEL && !node.name.is_empty() && has_button(node) => {
            node.role = Role::Dialog
        }
        _ => {}
    }
}

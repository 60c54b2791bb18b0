//! Firefox and Thunderbird. Seen in the extended support release of Debian 12 and 13.

use super::native::{self, State};
use super::*;
use deskhand_model::States;

pub const FIREFOX: Toolkit = Toolkit {
    library: Some("/libxul."),
    switch: Some(("This Firefox was started without accessibility.", "with GNOME_ACCESSIBILITY=1")),
    // It fetches each kind of fact from its pages only once that has been asked for.
    windows: Windows { warm_up: Duration::from_millis(250), ..BROWSER.windows },
    tree: Tree { page_text: PageText::AroundChildren, visibility, reshape, ..BROWSER.tree },
    content: Content { live_regions_as_text: true, conclude, ..BROWSER.content },
    actions: Actions { counts_utf16: true, chooses_when_closed: false, ..BROWSER.actions },
    input: Input { routes: either_route, ..BROWSER.input },
    ..BROWSER
};

/// It finds what is SHOWING by a hit test, which passes through what takes no clicks. Style sheets commonly make
/// disabled controls so.
fn visibility(seen: &Sighting) -> Option<Visibility> {
    let is_disabled = seen.state.contains(State::VISIBLE) && !seen.state.intersects(State::SENSITIVE | State::DEFUNCT);
    let is_in_view = |(own, outer): (Rect<InWindow>, _)| own.intersect(outer) == Some(own);
    let may_be_in_view = seen.role.is_none() || seen.bounds.zip(seen.parent.visible).is_some_and(is_in_view);
    (seen.parent_native.in_page && is_disabled && may_be_in_view).then_some(Visibility::Shown)
}

fn conclude(node: &mut Node, _: Native, answers: &Answers) {
    // It opens a file dialog only for a real click.
    if node.role == Role::Button && answers.attributes.get("tag").is_some_and(|tag| tag == "input") {
        node.states |= States::WANTS_INPUT;
    }
    // Joined to the words beside it, a clock would make them seem to change by themselves.
    let is_live = answers.attributes.contains_key("live")
        || answers.attributes.get("xml-roles").is_some_and(|role| role == "timer");
    if node.role == Role::Text && is_live && !node.children.is_empty() {
        (node.role, node.name) = (Role::Group, String::new());
    }
}

fn reshape(node: &mut Node, own: Native) {
    fn has_button(node: &Node) -> bool {
        node.role == Role::Button || node.children.iter().any(has_button)
    }
    match node.role {
        _ if !own.state.contains(State::FOCUSABLE) => {}
        // It lets the keyboard reach what scrolls.
        Role::Group | Role::List if own.in_page && node.off_screen > 0 => node.states |= States::SCROLLS,
        // It draws a page's alert over the page, and gives it no role.
        Role::Group if !own.in_page && own.role == native::PANEL && !node.name.is_empty() && has_button(node) => {
            node.role = Role::Dialog
        }
        _ => {}
    }
}

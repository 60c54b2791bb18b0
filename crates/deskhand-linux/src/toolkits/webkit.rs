//! WebKitGTK, whose pages live in a process of their own, inside a GTK window. Seen in 2.50 and 2.54.

use super::*;

/// How the path of its topmost object begins.
pub const OBJECT_PATH: &str = "/org/a11y/webkit/";

pub const WEBKIT: Toolkit = Toolkit {
    // Its window is the web view.
    windows: Windows { coordinates: Coordinates::Window, ..BROWSER.windows },
    tree: Tree { page_text: PageText::IncludingChildren, visibility, ..BROWSER.tree },
    ..BROWSER
};

/// The two objects above a page have no states to speak of. The web view around them has, and it shows.
fn visibility(seen: &Sighting) -> Option<Visibility> {
    (!seen.parent_native.in_page && seen.role != Some(native::SCROLL_BAR)).then_some(Visibility::Shown)
}

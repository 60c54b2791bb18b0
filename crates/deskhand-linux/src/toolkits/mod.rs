//! How toolkits differ, with one file for each.
//!
//! A toolkit is a value whose members name its quirks. `UNKNOWN` has the cautious answer to each, and every other
//! toolkit states only where it departs from that, why, and in which versions that was seen. The rest of the crate asks
//! these members, and never which toolkit it has. Where a quirk's test is in doubt, the element is kept.

mod chromium;
mod firefox;
mod gtk3;
mod gtk4;
mod java;
pub mod native;
mod office;
mod qt;
mod webkit;

use deskhand_model::{Code, Error, Gesture, InWindow, Node, Rect, Role, Route};
use native::State;
use std::collections::HashMap;
use std::time::Duration;

pub type Extents = (i32, i32, i32, i32);
type ChildOffset = fn(Extents, Native, &[Extents]) -> (i32, i32);
pub type Attributes = HashMap<String, String>;

pub struct Toolkit {
    /// Part of the path of a file that its processes have mapped.
    library: Option<&'static str>,
    /// Why an app may have no tree, and how to start it so that it has one.
    switch: Option<(&'static str, &'static str)>,
    /// The packages without which it has no tree.
    bridge: Option<&'static str>,
    /// A web engine. It names its own controls, acts by named actions, edits no text, and may overlap anything.
    pub is_browser: bool,
    /// The toolkit of a child of this role, if that is another.
    pub embeds: fn(u32) -> Option<&'static Toolkit>,
    pub windows: Windows,
    pub tree: Tree,
    pub content: Content,
    pub actions: Actions,
    pub input: Input,
}

/// Finding a window's accessible, and mapping its coordinates.
pub struct Windows {
    pub coordinates: Coordinates,
    pub decoration: Decoration,
    /// On a scaled screen, its pages are measured in pixels and its own widgets in units.
    pub pages_in_pixels: bool,
    /// It builds its tree only once it is asked what only a screen reader would ask, and may do so late.
    pub builds_tree_on_demand: bool,
    /// How long after it is first asked about a page it may still leave out text.
    pub warm_up: Duration,
    /// What a top level is, by its native role and name, where the role alone would mislead.
    pub role: fn(u32, &str) -> Option<Role>,
    /// It does not say which dialogs are modal.
    pub hides_modality: bool,
    pub popups: Popups,
    /// A widget's description is the text of its tooltip.
    pub describes_by_tooltip: bool,
}

/// Finding which elements a window has.
pub struct Tree {
    /// SHOWING tells what is drawn. Otherwise that is told by extents.
    pub reports_showing: bool,
    /// `Contains` is false for what has been put away with its last extents.
    pub contains_only_if_drawn: bool,
    pub cache: Cache,
    /// Its tables make their cells on demand, and have no rows.
    pub cells_on_demand: bool,
    /// Its trees make a new object for a cell at each look-up.
    pub tree_cells_by_place: bool,
    /// A scroll bar's position is on a range inside it.
    pub range_inside_scroll_bar: bool,
    /// Its scroll bars lie in a holder inside the area that they scroll, which has no role of its own.
    pub scroll_bars_in_holders: bool,
    /// The scroll areas inside a page have no objects, and what they have out of view is SHOWING.
    pub hides_scroll_areas: bool,
    pub page_text: PageText,
    /// Overrules the general rules on whether an element is drawn.
    pub visibility: fn(&Sighting) -> Option<Visibility>,
    /// Where an element really is, if its extents are wrong. What is inside it moves with it.
    pub true_bounds: fn(&Sighting) -> Option<Rect<InWindow>>,
    /// How far a parent's children lie from where their extents say.
    pub child_offset: Option<ChildOffset>,
    /// Corrects an element's role and states, before its name is known.
    pub correct: fn(&mut Node, Native),
    /// Whether an element clips its children although the general rules say that it does not.
    pub clips: fn(&Node) -> bool,
    /// Whether children of an element of this role are worth reading, if the general rules are wrong about it.
    pub has_content: fn(Role, Native) -> Option<bool>,
    /// Whether a named button is only a shell around the real one.
    pub wraps_button: fn(Native) -> bool,
    /// Whether a name is that of the content of a popover whose extents leave out its place.
    pub is_misplaced_popover: fn(&str) -> bool,
    /// Gives an element its final shape, once it has its children.
    pub reshape: fn(&mut Node, Native),
}

/// Reading what elements say.
pub struct Content {
    /// It can have something to say for `AccessibleId`.
    pub has_ids: bool,
    /// Whether a name is only the toolkit's stand-in for none.
    pub is_placeholder_name: fn(&str) -> bool,
    /// Half of a name that says the same thing twice.
    pub undoubled: fn(&str) -> Option<&str>,
    /// A control's own name outranks its label's.
    pub prefers_own_name: bool,
    pub combobox_name: ComboboxName,
    /// Whether an element's actions are worth counting. It must be certain to have the interface.
    pub counts_actions: fn(Role, Native) -> bool,
    /// What a script has made clickable has no action.
    pub hides_click_handlers: bool,
    /// A cell that is a checkbox differs from any other only in its first action.
    pub toggles_in_cells: bool,
    /// It builds a drop-down from a hidden combobox, a toggle button and a window with a table.
    pub builds_drop_downs: bool,
    /// A label's name may be stale or a description, and its text is what shows.
    pub labels_by_text: bool,
    /// A menu item's chord, from its label and what `GetKeyBinding` gives.
    pub shortcut: Option<fn(&str, &str) -> String>,
    /// A menu item's attributes have its chord.
    pub shortcut_in_attributes: bool,
    /// A clock or other live region inside a line differs from styled text only in its attributes.
    pub live_regions_as_text: bool,
    /// A terminal's offsets count the cells of its scrollback from the top, and its length is that of one screen.
    pub terminal_counts_cells: bool,
    /// Draws conclusions from what was asked of an element.
    pub conclude: fn(&mut Node, Native, &Answers),
    pub formulas: Option<Formulas>,
}

/// Acting through accessibility.
pub struct Actions {
    /// Offsets and lengths count UTF-16 units. Otherwise offsets count characters, and `InsertText` bytes.
    pub counts_utf16: bool,
    /// The action that focuses an element and leaves its window inactive. `GrabFocus` raises the window.
    pub focus: Option<&'static str>,
    /// A field's "activate" does what Return does.
    pub submits: bool,
    /// An option can be chosen while its list is closed.
    pub chooses_when_closed: bool,
    /// A tab is selected by its action, and not through its list.
    pub presses_tabs: bool,
    /// A drop-down's action sits on a toggle inside it.
    pub toggle_inside_combobox: bool,
    /// How the actions begin of a list whose selection counts other items than its children.
    pub virtual_list_actions: Option<&'static str>,
    /// It scrolls by named actions, a page at a time.
    pub scrolls_by_pages: bool,
    /// Whether, on Wayland, the popup of an element of this role opens properly only for a click or a key.
    pub popup_needs_input: fn(Role) -> bool,
}

/// Taking pointer and keyboard input. Each answer is measured: see docs/background-input.md.
pub struct Input {
    /// The background routes that reach it on X11, best first.
    pub routes: fn(Gesture) -> &'static [Route],
    /// Those that leave alone a person who is typing in another window of the same process.
    pub routes_beside_person: &'static [Route],
    /// It takes input from a second Wayland seat.
    pub takes_second_seat: bool,
    /// It takes a popup for its focus window, and would ask for the focus back when that closes.
    pub focuses_popups: bool,
    /// It believes only the X server about the focus. In a window that it takes for inactive, no element shows the
    /// focus, and Tab starts from the first.
    pub needs_real_focus: bool,
    /// It takes no shortcut from a spare keycode, and goes by a key's place under a layout without Latin letters.
    pub shortcuts_by_place: bool,
    /// The keys of a short text must come one at a time.
    pub needs_single_keys: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinates {
    Screen = 0,
    Window = 1,
}

/// How the extents of a window that draws its own frame differ from what a Wayland compositor counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Decoration {
    Unknown,
    /// They leave out its title bar and borders.
    LeftOut,
    /// They include a shadow around its title bar and its content.
    Shadow,
}

/// Where the accessible of an open menu or list is, if it is not inside the window's tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Popups {
    Nowhere,
    TopLevels,
    /// Among the top levels, or under no parent at all, with a number near those of the newest objects.
    TopLevelsOrUnlisted,
}

/// What `Cache.GetItems` can be trusted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Cache {
    Nothing,
    Objects,
    ObjectsAndChildren,
}

/// Where the plain text of a web page is.
#[derive(Clone, Copy, PartialEq)]
pub enum PageText {
    /// In objects of its own.
    Objects,
    /// In its container's text, which has U+FFFC for each child.
    AroundChildren,
    /// In its container's text, which has U+FFFC for links and controls, and repeats the text of other children.
    IncludingChildren,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ComboboxName {
    Name,
    Value,
    /// Its value, unless the app has named it.
    ValueByDefault,
}

/// How a sheet tells its formulas.
pub struct Formulas {
    /// From a cell's attributes. One that is truncated there is read in the formula bar.
    pub read: fn(&Attributes) -> Formula,
    /// Whether an element is the formula bar, or inside the document, the editor of a cell.
    pub is_editor: fn(&Node) -> bool,
}

#[derive(Debug, PartialEq)]
pub enum Formula {
    None,
    Whole(String),
    Truncated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Visibility {
    Shown,
    OffScreen,
    Hidden,
}

/// An element in its toolkit's own terms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Native {
    pub role: u32,
    pub state: State,
    pub in_page: bool,
}

/// What is known of an element while it is decided whether to read it. That is done twice: early, and with all of this.
pub struct Sighting<'a> {
    pub role: Option<u32>,
    pub state: State,
    pub extents: Option<Extents>,
    pub bounds: Option<Rect<InWindow>>,
    pub parent: &'a Node,
    pub parent_native: Native,
    /// It is inside a menu bar whose closed menus are wanted.
    pub in_wanted_menu: bool,
    /// It is inside something that scrolls.
    pub scrolled: bool,
    pub minimized: bool,
}

/// What an element has said beyond its name and value, as far as it was asked.
#[derive(Default)]
pub struct Answers {
    pub attributes: Attributes,
    pub action_count: i32,
    pub child_count: i32,
}

const POINTER: &[Route] = &[Route::Pointer];
const EVENTS: &[Route] = &[Route::Events];
const BOTH: &[Route] = &[Route::Events, Route::Pointer];

/// For a toolkit that takes sent events. Tooltips and drag-and-drop ask the server where the pointer is.
fn either_route(gesture: Gesture) -> &'static [Route] {
    if matches!(gesture, Gesture::Hover | Gesture::Drag) { &[Route::Pointer, Route::Events] } else { BOTH }
}

pub const UNKNOWN: Toolkit = Toolkit {
    library: None,
    switch: None,
    bridge: None,
    is_browser: false,
    embeds: |_| None,
    windows: Windows {
        coordinates: Coordinates::Screen,
        decoration: Decoration::Unknown,
        pages_in_pixels: false,
        builds_tree_on_demand: false,
        warm_up: Duration::ZERO,
        role: |_, _| None,
        hides_modality: false,
        popups: Popups::TopLevels,
        describes_by_tooltip: true,
    },
    tree: Tree {
        reports_showing: true,
        contains_only_if_drawn: false,
        cache: Cache::Nothing,
        cells_on_demand: true,
        tree_cells_by_place: false,
        range_inside_scroll_bar: false,
        scroll_bars_in_holders: false,
        hides_scroll_areas: false,
        page_text: PageText::Objects,
        visibility: |_| None,
        true_bounds: |_| None,
        child_offset: None,
        correct: |_, _| {},
        clips: |_| false,
        has_content: |_, _| None,
        wraps_button: |_| false,
        is_misplaced_popover: |_| false,
        reshape: |_, _| {},
    },
    content: Content {
        has_ids: true,
        is_placeholder_name: |_| false,
        undoubled: |_| None,
        prefers_own_name: false,
        combobox_name: ComboboxName::Name,
        // Asked of anything else, ATK would log an error.
        counts_actions: |role, _| matches!(role, Role::Button | Role::Link),
        hides_click_handlers: false,
        toggles_in_cells: false,
        builds_drop_downs: false,
        labels_by_text: false,
        shortcut: Some(atk_shortcut),
        shortcut_in_attributes: false,
        live_regions_as_text: false,
        terminal_counts_cells: false,
        conclude: |_, _, _| {},
        formulas: None,
    },
    actions: Actions {
        counts_utf16: false,
        focus: None,
        submits: false,
        chooses_when_closed: true,
        presses_tabs: false,
        toggle_inside_combobox: false,
        virtual_list_actions: None,
        scrolls_by_pages: false,
        popup_needs_input: |_| false,
    },
    input: Input {
        // It may ignore sent events.
        routes: |_| POINTER,
        // It may have one focus for all its windows, and would then send the person's keys to ours.
        routes_beside_person: &[],
        takes_second_seat: false,
        focuses_popups: false,
        needs_real_focus: false,
        shortcuts_by_place: false,
        needs_single_keys: false,
    },
};

/// What the web engines share.
const BROWSER: Toolkit = Toolkit {
    is_browser: true,
    // A browser's file dialog is GTK's own.
    embeds: |role| (role == native::FILE_CHOOSER).then_some(&gtk3::GTK3),
    tree: Tree { cells_on_demand: false, ..UNKNOWN.tree },
    // They have their identifiers among the attributes.
    content: Content { has_ids: false, counts_actions: |_, _| false, ..UNKNOWN.content },
    actions: Actions { presses_tabs: true, ..UNKNOWN.actions },
    ..UNKNOWN
};

/// What draws a process's windows, told from the files that it has mapped.
pub fn of_process(pid: u32) -> &'static Toolkit {
    // Browsers, LibreOffice and Java load GTK as well, so they come first.
    const ALL: [&Toolkit; 9] = [
        &qt::QT6,
        &qt::QT5,
        &firefox::FIREFOX,
        &office::DIALOGS,
        &chromium::CHROMIUM,
        &java::JAVA,
        &gtk4::CURRENT,
        &gtk3::GTK3,
        &gtk3::GTK2,
    ];
    let maps = std::fs::read(format!("/proc/{pid}/maps")).unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    ALL.into_iter().find(|toolkit| toolkit.library.is_some_and(|library| maps.contains(library))).unwrap_or(&UNKNOWN)
}

/// What answers for an app on the accessibility bus, by the name and version that it gives.
pub fn of_app(name: &str, version: &str, pid: u32) -> &'static Toolkit {
    let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
    match (name.to_ascii_lowercase().as_str(), numbers.next().flatten(), numbers.next().flatten()) {
        ("gtk", Some(2 | 3), _) if of_process(pid).library == office::DIALOGS.library => &office::DIALOGS,
        ("gtk", Some(2 | 3), _) => &gtk3::GTK3,
        ("gtk", Some(4), Some(..=8)) => &gtk4::V4_8,
        ("gtk", Some(4), Some(9..=10)) => &gtk4::V4_10,
        ("gtk", Some(4), Some(11..=18)) => &gtk4::V4_18,
        ("gtk", ..) => &gtk4::CURRENT,
        ("qt", ..) => &qt::QT6,
        ("chromium", ..) => &chromium::CHROMIUM,
        ("gecko", ..) => &firefox::FIREFOX,
        _ => &UNKNOWN,
    }
}

/// What answers for another process that is embedded in an app's window, by the path of its topmost object.
pub fn of_embedded(path: &str) -> &'static Toolkit {
    if path.starts_with(webkit::OBJECT_PATH) { &webkit::WEBKIT } else { &UNKNOWN }
}

impl Toolkit {
    /// Why a window of this toolkit has no tree, and what to do.
    pub fn switched_off(&self) -> Error {
        let Some((cause, restart)) = self.switch else {
            let install = self
                .bridge
                .map(|packages| format!(" For a tree, install {packages}, and start it with `deskhand app launch`."));
            let hint = "Look with `deskhand see --screenshot FILE`, then use `click --at x,y`, `type` and `press`.";
            let hint = format!("{hint}{}", install.unwrap_or_default());
            return Code::NotSupported.error("This app offers no accessibility tree.", hint).kind("no_tree");
        };
        let hint = format!(
            "Quit it and start it with `deskhand app launch`, or {restart}. Screenshots and --at work as it is."
        );
        Code::NotSupported.error(cause, hint).kind("accessibility_off")
    }
}

impl Sighting<'_> {
    fn is_empty(&self) -> bool {
        self.bounds.is_some_and(Rect::is_empty)
    }

    /// What not being drawn means here.
    pub fn out_of_view(&self) -> Visibility {
        if self.scrolled { Visibility::OffScreen } else { Visibility::Hidden }
    }
}

/// ATK gives the mnemonic, the way through the menus and then the shortcut.
fn atk_shortcut(_label: &str, binding: &str) -> String {
    let chord = binding.splitn(3, ';').nth(2).unwrap_or_default().to_lowercase();
    chord.replace("primary", "ctrl").replace("control", "ctrl").replace('<', "").replace('>', "+")
}

/// GTK 3, Qt and LibreOffice give the role of a dialog to panels that are docked in a window.
fn demote_docked_dialog(node: &mut Node, own: Native) {
    if node.role == Role::Dialog && own.role != native::FILE_CHOOSER && !own.state.contains(State::MODAL) {
        node.role = Role::Group;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_version_of_gtk_drops_nothing_by_a_guess() {
        for version in ["4.12.0", "4.14.5", "4.99.1", "5.0.0", "", "next"] {
            let toolkit = of_app("GTK", version, 0);
            assert!(!toolkit.tree.contains_only_if_drawn, "{version}");
            assert!(!(toolkit.content.is_placeholder_name)("GitHub"), "{version}");
        }
        assert!(of_app("GTK", "4.8.3", 0).tree.contains_only_if_drawn);
    }

    #[test]
    fn a_shortcut_is_the_last_of_atks_bindings() {
        assert_eq!(atk_shortcut("Save As", "a;<Alt>f:a;<Primary><Shift>s"), "ctrl+shift+s");
        assert_eq!(atk_shortcut("Close", "c;<Alt>f:c;"), "");
    }
}

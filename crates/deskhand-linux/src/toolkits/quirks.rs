//! Every way in which toolkits are known to differ, and in `UNKNOWN` the safe default for each.

use super::element::{Attributes, Details, Extents, Native, Observation, Visibility};
use super::shared::{POINTER, atk_shortcut};
use deskhand_model::{Code, Error, ErrorKind, Gesture, Hint, InWindow, Node, Rect, Role, Route};
use std::time::Duration;

type ChildOffset = fn(Extents, Native, &[Extents]) -> (i32, i32);

pub struct Toolkit {
    /// Part of the path of a file that its processes have mapped.
    pub library: Option<&'static str>,
    /// For a toolkit whose accessibility can be off: the error message, and how to start an app with it on.
    pub(super) enabling: Option<(&'static str, &'static str)>,
    /// The packages without which it has no tree.
    pub(super) bridge_packages: Option<&'static str>,
    /// A web engine. It computes its controls' names, is operated by named actions, cannot edit text through AT-SPI,
    /// and may draw any element over any other.
    pub is_browser: bool,
    /// It has no root panes of its own, so one marks the start of LibreOffice's widgets.
    pub(super) root_panes_are_libreoffice: bool,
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
    /// On a scaled screen, it gives extents in units but takes the point of a hit test in pixels.
    pub hit_tests_in_pixels: bool,
    /// It builds its tree only after a call that only a screen reader would make, and not always at once.
    pub builds_tree_on_demand: bool,
    /// For how long after the first read of a page some text may still be missing.
    pub warm_up: Duration,
    /// The role of a top-level accessible, from its native role and name, where the native role alone is misleading.
    pub role: fn(u32, &str) -> Option<Role>,
    /// It does not say which dialogs are modal.
    pub hides_modality: bool,
    pub popups: Popups,
    /// A widget's description is the text of its tooltip.
    pub describes_by_tooltip: bool,
}

/// Finding which elements a window has.
pub struct Tree {
    /// The SHOWING state says whether an element is drawn. If not, its extents decide.
    pub reports_showing: bool,
    /// `Contains` returns false for a hidden widget that still reports its last extents.
    pub contains_only_if_drawn: bool,
    pub cache: CacheTrust,
    /// Its tables make their cells on demand, and have no rows.
    pub cells_on_demand: bool,
    /// Its trees make a new object for a cell at each look-up.
    pub tree_cells_by_position: bool,
    /// A scroll bar's position is on a range inside it.
    pub range_inside_scroll_bar: bool,
    /// Each scroll bar is in a container inside the area that it scrolls, and that area has no role of its own.
    pub scroll_bars_in_holders: bool,
    /// Scroll areas inside a page have no accessibles, and their scrolled-away content is still SHOWING.
    pub hides_scroll_areas: bool,
    /// A plain container lists its children from the bottom one up, and their extents can be compared.
    pub stacks_children: bool,
    pub page_text: PageText,
    /// `Collection.GetMatches` reaches all that is inside an element, a page's frames included.
    pub searches: bool,
    /// Overrules the general rules on whether an element is drawn.
    pub visibility: fn(&Observation) -> Option<Visibility>,
    /// Where an element really is, if its extents are wrong. What is inside it moves with it.
    pub true_bounds: fn(&Observation) -> Option<Rect<InWindow>>,
    /// The offset of a parent's children from their reported extents.
    pub child_offset: Option<ChildOffset>,
    /// Corrects an element's role and states, before its name is known.
    pub correct: fn(&mut Node, Native),
    /// Whether an element clips its children although the general rules say that it does not.
    pub clips: fn(&Node) -> bool,
    /// Overrides the general rule on whether the children of an element with this role are read.
    pub has_content: fn(Role, Native) -> Option<bool>,
    /// Whether a named button is only a wrapper around the real one.
    pub wraps_button: fn(Native) -> bool,
    /// Whether this name identifies the content of a popover whose extents omit the popover's position.
    pub is_misplaced_popover: fn(&str) -> bool,
    /// Makes the last changes to an element, once its children are attached.
    pub reshape: fn(&mut Node, Native),
}

/// Reading names, values and actions.
pub struct Content {
    /// `AccessibleId` may be non-empty, and so is worth reading.
    pub has_ids: bool,
    /// Whether a name is only the toolkit's default for an unnamed widget.
    pub is_placeholder_name: fn(&str) -> bool,
    /// For a name that repeats itself, such as "7 7", one half of it.
    pub deduplicate_name: fn(&str) -> Option<&str>,
    /// A control's own name outranks its label's.
    pub prefers_own_name: bool,
    pub combobox_name: ComboboxName,
    /// Whether to count an element's actions. True only if the element is certain to have the Action interface.
    pub counts_actions: fn(Role, Native) -> bool,
    /// An element with a script's click handler has no action.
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
    /// Adjusts an element, given its attributes and its action and child counts.
    pub conclude: fn(&mut Node, Native, &Details),
    pub formulas: Option<Formulas>,
}

/// Acting through accessibility.
pub struct Actions {
    /// Offsets and lengths count UTF-16 units. Otherwise offsets count characters, and `InsertText` bytes.
    pub counts_utf16: bool,
    /// It converts the offsets of a selection from UTF-16 units twice, and that of the caret once.
    pub converts_selection_twice: bool,
    /// In a paragraph with a bullet, the offsets of a selection count the bullet, and the text and the caret do not.
    pub selection_counts_bullet: bool,
    /// `GrabFocus` may mark a field as focused while the keys go elsewhere.
    pub focuses_fields_by_click: bool,
    /// Setting the caret extends a selection that is in another paragraph, and only a new selection ends that.
    pub caret_extends_selection: bool,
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
    /// A drop-down that only draws its value also only draws its options.
    pub draws_options: bool,
    /// The prefix of the actions that identify a virtual list, whose selection indices do not match its children.
    pub virtual_list_actions: Option<&'static str>,
    pub cell_editor: CellEditor,
    /// It scrolls by named actions, a page at a time.
    pub scrolls_by_pages: bool,
    /// Whether, on Wayland, the popup of an element of this role opens properly only for a click or a key.
    pub popup_needs_input: fn(Role) -> bool,
}

/// Taking pointer and keyboard input. Each answer is measured: see docs/background-input.md.
pub struct Input {
    /// The background routes that reach it on X11, best first.
    pub routes: fn(Gesture) -> &'static [Route],
    /// The routes that do not disturb a person who is typing in another window of the same process.
    pub routes_in_shared_process: &'static [Route],
    /// How long it may be idle between an input and showing its effect.
    pub delay: Duration,
    /// It updates its tree on its process's main thread.
    pub works_on_main_thread: bool,
    /// It ignores every keyboard but the last that the X server lists.
    pub takes_last_keyboard_only: bool,
    /// It takes input from a second Wayland seat.
    pub takes_second_seat: bool,
    /// It treats a popup as its focus window, and would request the real focus when the popup closes. Qt 6.8 does so at the
    /// first press after that, too.
    pub focuses_popups: bool,
    /// It ignores synthetic focus events. In a window that it considers inactive, no element reports the focus, and Tab
    /// starts from the first element.
    pub needs_real_focus: bool,
    /// It ignores shortcuts on spare keycodes. Under a layout without Latin letters, it matches shortcuts by the key's
    /// position.
    pub shortcuts_by_key_position: bool,
    /// The keys of a short text must come one at a time.
    pub needs_single_keys: bool,
    /// A button must be released while the app is idle, or the click may be lost.
    pub needs_idle_release: bool,
    /// It asks the window manager to activate a window when something is dropped in it.
    pub activates_on_drop: bool,
    /// It may ask the same at Return.
    pub activates_on_return: bool,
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
    /// Among the top levels, or without any parent. It is then found by its object number, which is close to the
    /// newest.
    TopLevelsOrUnlisted,
}

/// How the open editor of a table's cell shows.
#[derive(Clone, Copy, PartialEq)]
pub enum CellEditor {
    /// As a field in the tree.
    Listed,
    /// It has no object, but takes the focus from the table.
    TakesFocus,
    /// It has no parent, and is found by its object number, which is close to the newest.
    Numbered,
    /// It does not show, but a label in the cell has this action, which always opens it.
    ByAction(&'static str),
}

/// What `Cache.GetItems` can be trusted for.
#[derive(Clone, Copy, PartialEq)]
pub enum CacheTrust {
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

/// How to read a spreadsheet's formulas.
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

pub const UNKNOWN: Toolkit = Toolkit {
    library: None,
    enabling: None,
    bridge_packages: None,
    is_browser: false,
    root_panes_are_libreoffice: false,
    windows: Windows {
        coordinates: Coordinates::Screen,
        decoration: Decoration::Unknown,
        pages_in_pixels: false,
        hit_tests_in_pixels: false,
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
        cache: CacheTrust::Nothing,
        cells_on_demand: true,
        tree_cells_by_position: false,
        range_inside_scroll_bar: false,
        scroll_bars_in_holders: false,
        hides_scroll_areas: false,
        stacks_children: false,
        page_text: PageText::Objects,
        searches: false,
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
        deduplicate_name: |_| None,
        prefers_own_name: false,
        combobox_name: ComboboxName::Name,
        // ATK logs an error if any other element is asked.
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
        caret_extends_selection: false,
        focuses_fields_by_click: false,
        selection_counts_bullet: false,
        converts_selection_twice: false,
        focus: None,
        submits: false,
        chooses_when_closed: true,
        presses_tabs: false,
        toggle_inside_combobox: false,
        draws_options: false,
        virtual_list_actions: None,
        cell_editor: CellEditor::Listed,
        scrolls_by_pages: false,
        popup_needs_input: |_| false,
    },
    input: Input {
        // It may ignore sent events.
        routes: |_| POINTER,
        // It may have one focus for all its windows, and would then send the person's keys to ours.
        routes_in_shared_process: &[],
        delay: deskhand_model::UNKNOWN_TOOLKIT_DELAY,
        works_on_main_thread: false,
        takes_last_keyboard_only: false,
        takes_second_seat: false,
        focuses_popups: false,
        needs_real_focus: false,
        shortcuts_by_key_position: false,
        needs_single_keys: false,
        needs_idle_release: false,
        activates_on_drop: false,
        activates_on_return: false,
    },
};

impl Toolkit {
    /// Why a window of this toolkit has no tree, and what to do.
    pub fn no_tree_error(&self) -> Error {
        let Some((cause, restart)) = self.enabling else {
            let install = self.bridge_packages.map(|packages| {
                Hint::with(" For a tree, install {}, and start it with `deskhand app launch`.", [&packages])
            });
            let hint = "Look with `deskhand see --screenshot FILE`, then use `click --at x,y`, `type` and `press`.";
            let hint = Hint::from(hint).then(install.unwrap_or_default());
            return Code::NotSupported.error("This app offers no accessibility tree.", hint).kind(ErrorKind::NoTree);
        };
        let hint = Hint::from("Quit it and start it with `deskhand app launch`, or ")
            .then(restart)
            .then(". Screenshots and --at work without a restart.");
        Code::NotSupported.error(cause, hint).kind(ErrorKind::AccessibilityOff)
    }
}

use crate::{InWindow, Rect, Role};
use std::any::Any;
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Where an element comes from, and so who answers questions about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementSource {
    Accessibility,
    /// It was found in a picture of the window.
    Pixels,
    /// It is text that was read from such a picture.
    Ocr,
}

/// A source's handle to one element. Two handles are equal when they name the same element.
#[derive(Clone, Debug)]
pub struct Element {
    source: ElementSource,
    hash: u64,
    native: Arc<dyn Native>,
}

trait Native: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Debug + Eq + Send + Sync> Native for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl Element {
    /// An element of the accessibility tree.
    pub fn new<T: Any + Debug + Eq + Hash + Send + Sync>(native: T) -> Self {
        Self::from_source(ElementSource::Accessibility, native)
    }

    pub fn from_source<T: Any + Debug + Eq + Hash + Send + Sync>(source: ElementSource, native: T) -> Self {
        Self {
            source,
            hash: BuildHasherDefault::<DefaultHasher>::default().hash_one(&native),
            native: Arc::new(native),
        }
    }

    pub fn source(&self) -> ElementSource {
        self.source
    }

    pub fn native<T: Any>(&self) -> Option<&T> {
        (&*self.native as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && Native::equals(&*self.native, &*other.native as &dyn Any)
    }
}

impl Eq for Element {}

impl Hash for Element {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct States: u64 {
        const DISABLED = 1;
        const FOCUSED = 1 << 1;
        const CHECKED = 1 << 2;
        const MIXED = 1 << 3;
        const SELECTED = 1 << 4;
        const EXPANDED = 1 << 5;
        const COLLAPSED = 1 << 6;
        const READONLY = 1 << 7;
        const SECURE = 1 << 8;
        const OFFSCREEN = 1 << 9;
        /// It draws something that it does not describe.
        const OPAQUE = 1 << 10;

        // The rest guide the engine and are never printed.
        /// It may draw more than its children describe.
        const DRAWS = 1 << 11;
        /// A document or terminal that has, or may have, more text than was read.
        const PARTIAL = 1 << 12;
        /// A document whose body was read whole, but whose headers, footnotes and frames only where they are in view.
        const BODY_ONLY = 1 << 13;
        /// A page that does not tell which of its elements an inner scroll area has out of view.
        const UNCLIPPED = 1 << 14;
        /// Its identifier is the name of the icon that it shows.
        const ICON = 1 << 15;
        const CHECKABLE = 1 << 16;
        const SELECTABLE = 1 << 17;
        /// It has, or may have, a checkbox somewhere in it, which the space bar toggles and a click on its middle misses.
        const TOGGLES_BY_KEY = 1 << 18;
        const MULTILINE = 1 << 19;
        /// Clickable although its role is not that of a control.
        const CLICKABLE = 1 << 20;
        /// Pressing it opens a menu or a list.
        const POPUP = 1 << 21;
        /// A collection whose rows the toolkit reuses for other content.
        const RECYCLES = 1 << 22;
        /// Its content scrolls.
        const SCROLLS = 1 << 23;
        /// A table too large ever to be read whole.
        const SHEET = 1 << 24;
        /// Accessibility does less to it than a real click or key would.
        const WANTS_INPUT = 1 << 25;
        /// Accessibility would only add it to the selection, and leave the app's current item where it is.
        const SELECTS_BY_CLICK = 1 << 58;
        /// A combobox, spin button or cell that takes typed text.
        const EDITABLE = 1 << 26;
        /// A field whose app may take its value only when it loses the focus, which editing by accessibility never gives.
        const WANTS_FOCUS = 1 << 27;
        /// A text area that signals the end of a person's edit only after a key.
        const WANTS_LAST_KEY = 1 << 28;
        /// A web page, as opposed to the browser around it.
        const PAGE = 1 << 29;
        /// A window that steals the focus at an action, unless it believes that it has the focus.
        const NEEDS_SIMULATED_FOCUS = 1 << 30;
        /// A dialog that ignores an early click as accidental.
        const GUARDS_CLICKS = 1 << 31;
        /// The top of a popover, or of whatever else is drawn over the window for a while.
        const OVERLAY = 1 << 32;
        /// An open or save panel that has no field for a path.
        const CHOOSER = 1 << 33;
        /// The button that Return presses in a dialog.
        const DEFAULT = 1 << 34;
        /// A window whose size the person can change.
        const RESIZABLE = 1 << 35;
        /// Its accessibility action is more reliable than a background click, although it is not a control.
        const WANTS_ACTION = 1 << 36;
        /// A dialog inside a window or a page, which declares that the rest takes no input.
        const MODAL = 1 << 37;
        /// Where its children overlap, the later one is on top.
        const STACKS_CHILDREN = 1 << 38;
        /// A window that asks where the pointer is when a button goes down, and takes the answer for a motion.
        const QUERIES_POINTER = 1 << 39;
        /// A page's field that holds no formatting, and so takes a paste as it takes keys.
        const PLAIN_TEXT = 1 << 46;
        /// A window whose read has passed over something out of view, because that could not fit the read's filters.
        const FILTERED = 1 << 40;
        /// A `FILTERED` window with a list that would take seconds to read whole.
        const HUGE = 1 << 41;
        /// A field whose app takes its value only when the focus moves on, even in a window that has lost the keyboard.
        const COMMITS_ON_LEAVING = 1 << 48;
        /// A `CHOOSER` that says that it is for saving.
        const SAVES = 1 << 49;
        /// A `CHOOSER` that says that it is for opening.
        const OPENS = 1 << 50;
        /// OCR was unsure of its text.
        const DOUBTFUL = 1 << 56;
        /// It matches what a call asked for only if characters that are drawn alike count as the same.
        const LOOKALIKE = 1 << 57;
    }
}

impl States {
    pub const PRINTED: Self = Self::from_bits_truncate(0x7ff);

    pub fn names(self) -> Vec<String> {
        (self & Self::PRINTED).iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }
}

/// One element as it was read. Hidden elements are never part of a read.
#[derive(Clone, Debug)]
pub struct Node {
    pub element: Element,
    pub role: Role,
    /// What a person reads; empty if there is nothing.
    pub name: String,
    /// Never set on a secure field: backends do not ask for it.
    pub value: Option<String>,
    /// Characters of a very long name, and value, that were not read.
    pub name_unread: usize,
    pub value_unread: usize,
    pub identifier: String,
    pub description: String,
    /// What a field shows while it is empty.
    pub placeholder: String,
    /// A menu item's chord, as `press` takes it.
    pub shortcut: String,
    pub states: States,
    pub bounds: Option<Rect<InWindow>>,
    /// The part of `bounds` that no scroll area or window edge clips.
    pub visible: Option<Rect<InWindow>>,
    /// Actions beyond those that its role implies.
    pub custom_actions: Vec<String>,
    /// How far a row of a tree is indented, where the tree lists all its rows side by side.
    pub level: usize,
    /// Children that were skipped because they are scrolled out of view.
    pub off_screen: usize,
    /// Children that were skipped for lack of time or budget.
    pub unread: usize,
    pub children: Vec<Node>,
}

impl Node {
    /// The text of a cell: its own, or that of what is in it.
    pub fn all_text(&self) -> String {
        match self.value.as_ref().unwrap_or(&self.name) {
            own if !own.is_empty() => own.clone(),
            _ => self.children.iter().map(Self::all_text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" "),
        }
    }

    pub fn new(element: Element, role: Role) -> Self {
        Self {
            element,
            role,
            name: String::new(),
            value: None,
            name_unread: 0,
            value_unread: 0,
            identifier: String::new(),
            description: String::new(),
            placeholder: String::new(),
            shortcut: String::new(),
            states: States::empty(),
            bounds: None,
            visible: None,
            custom_actions: Vec::new(),
            level: 0,
            off_screen: 0,
            unread: 0,
            children: Vec::new(),
        }
    }

    /// The first that fits, of itself and its descendants.
    pub fn find(&self, fits: &impl Fn(&Self) -> bool) -> Option<&Self> {
        if fits(self) { Some(self) } else { self.children.iter().find_map(|child| child.find(fits)) }
    }

    /// Whether it or a descendant fits.
    pub fn any(&self, fits: impl Fn(&Self) -> bool) -> bool {
        self.find(&fits).is_some()
    }

    /// Everything that it shows in words.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [Some(&self.name), self.value.as_ref(), Some(&self.placeholder)].into_iter().flatten().map(String::as_str)
    }

    pub fn is(&self, states: States) -> bool {
        self.states.intersects(states)
    }

    pub fn is_ocr(&self) -> bool {
        self.element.source() == ElementSource::Ocr
    }

    /// Whether typing goes to its caret. In a one-line field without the focus, it goes to the end instead.
    pub fn keeps_caret(&self) -> bool {
        self.is(States::FOCUSED | States::MULTILINE)
    }

    pub fn is_interactive(&self) -> bool {
        self.role.is_control() || self.is(States::CLICKABLE | States::SELECTABLE | States::CHECKABLE)
    }
}

/// Whether two words would run together if these texts were joined.
pub fn needs_space_between(first: &str, second: &str) -> bool {
    // Scripts from here on are written without spaces.
    const CJK: char = '\u{2e80}';
    let is_spaced = |edge: char| edge.is_alphanumeric() && edge < CJK;
    first.ends_with(is_spaced) && second.starts_with(is_spaced)
}

/// A number as a person would write it: no trailing zeros, and no noise from single precision.
pub fn number_text(number: f64) -> String {
    let whole_digits = if number.abs() < 1.0 { 0 } else { number.abs().log10() as usize + 1 };
    let text = format!("{:.*}", 6usize.saturating_sub(whole_digits).max(2), number);
    match text.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        trimmed => trimmed.into(),
    }
}

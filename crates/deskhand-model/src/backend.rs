//! What a platform provides: primitives, not verbs. Every call that can wait takes a deadline, and no method
//! succeeds by default, so a backend cannot succeed by omission.

use crate::{
    App, Arrange, Cells, Clipboard, Code, Deadline, Element, Error, Exit, Grid, Guard, InWindow, Input, Layer, Node,
    OnScreen, Picture, Platform, Point, Rect, Result, Role, Screen, Shell, Spaces, Window,
};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// Enough for the slowest toolkit that has been measured.
pub const UNKNOWN_TOOLKIT_DELAY: Duration = Duration::from_millis(300);

pub trait Backend: Host + Windows + Tree + Input + Capture + Clipboard + Shell + Send + Sync {}

impl<T: Host + Windows + Tree + Input + Capture + Clipboard + Shell + Send + Sync> Backend for T {}

pub trait Host {
    /// Whose conventions the apps follow.
    fn platform(&self) -> Platform;

    /// Checks each piece that the backend needs.
    fn capabilities(&self, deadline: &Deadline) -> Vec<Capability>;

    /// Those of these processes that do not answer by the deadline.
    fn unresponsive_apps(&self, _pids: &[u32], _: &Deadline) -> Result<Vec<u32>> {
        Err(Code::NotSupported.error("Hung apps cannot be listed on this platform.", "Try one with `deskhand see`."))
    }

    /// How long the toolkit of a window takes to show the effect of an input, when its app has nothing else to do.
    fn toolkit_delay(&self, _: &Window) -> Duration {
        UNKNOWN_TOOLKIT_DELAY
    }

    /// Makes a quick check of whether a window's app is at work at this moment. It says no where that cannot be told.
    fn busy_probe(&self, _: &Window) -> Box<dyn Fn() -> bool> {
        Box::new(|| false)
    }

    /// `None` where that cannot be told.
    fn work_meter(&self, _: &Window) -> Option<WorkMeter> {
        None
    }

    /// What `launch` would start under this name.
    fn find_app(&self, name: &str, caller: &Caller) -> Result<Program>;

    /// The apps of the desktop's menu. The first name of each launches it, and is the one that a person
    /// knows unless another app has that too. Apps that the menu leaves out may be among them, for the policy's sake.
    fn installed_apps(&self, caller: &Caller) -> Result<Vec<Program>>;
    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Box<dyn Launched>>;

    /// The program and arguments that a process was started with, and where.
    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)>;

    /// The name and arguments with which `launch` starts an app again once it has ended, and where.
    fn restart_command(&self, app: &App, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        self.command_of(app.pid, caller)
    }

    fn is_running(&self, pid: u32) -> bool;

    /// How a process that has ended did so, if `launch` started it.
    fn exit_of(&self, _pid: u32) -> Option<Exit> {
        None
    }

    /// Whether the desktop needs this process, although it also has an app's windows. It is never ended.
    fn is_part_of_desktop(&self, _pid: u32) -> bool {
        false
    }

    /// Asks an app to quit. False where there is no such request, and an app ends with its last window.
    fn quit(&self, pid: u32) -> Result<bool>;

    /// Ends a process, without a chance to save.
    fn kill(&self, pid: u32) -> Result<()>;

    /// Undoes every change to the desktop that is still in force. The last call before the process ends.
    fn shut_down(&self);
}

pub trait Windows {
    /// Every top-level window, front to back. It asks no app, so a hung one cannot delay it.
    fn windows(&self, deadline: &Deadline) -> Result<Vec<Window>>;

    /// Which apps `windows` leaves out on this desktop, if any.
    fn unlisted_windows(&self, _: &Deadline) -> Result<Option<&'static str>> {
        Ok(None)
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()>;
    fn spaces(&self, deadline: &Deadline) -> Result<Spaces>;
    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()>;
}

pub trait Tree {
    /// Reads a window afresh. When time or budget runs out it returns what it has, with `unread` counts.
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading>;

    /// The whole text of an element, if it has any. Never that of a secure field.
    fn text(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Text>>;

    /// The limits of a slider or spin button.
    fn limits(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Limits>>;

    fn native_actions(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Vec<String>>;

    /// The text of a table's cells, row by row, cut to the table's size. `None` if it is not a table.
    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>>;

    /// Like `cells`, with each formula in place of its value.
    fn formulas(&self, _window: &Window, _table: &Element, _range: &Cells, _: &Deadline) -> Result<Option<Grid>> {
        let hint = "Select a cell with `deskhand action select`, and read the formula bar with `deskhand see`.";
        Err(Code::NotSupported.error("Formulas cannot be read on this platform.", hint))
    }

    /// Whether a cell that was just clicked has an open editor which is not in the tree.
    fn has_unlisted_editor(&self, _window: &Window, _cell: &Element, _: &Deadline) -> Result<bool> {
        Ok(false)
    }

    /// Where the text of a field begins, in any unit. It changes when the field scrolls. `None` if it is not known.
    fn text_origin(&self, _window: &Window, _element: &Element, _: &Deadline) -> Result<Option<(i32, i32)>> {
        Ok(None)
    }

    /// What keys reach if an element has the focus. The element may be the window's own.
    fn surroundings(&self, _window: &Window, _element: &Element, _: &Deadline) -> Result<Surroundings> {
        Ok(Surroundings::Elsewhere)
    }

    /// Whether something else in the window is known to lie over an element at this point.
    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, deadline: &Deadline) -> Result<bool>;

    /// What the system itself tells of one window and its elements, before any decision of ours, for a bug report. It has
    /// nothing of other apps or of the app's other documents, such as a menu of recent files, and no secure field's value.
    fn raw_attributes(&self, _window: &Window, _: &Deadline) -> Result<RawAttributes> {
        Err(Code::NotSupported.error("Raw attributes cannot be read on this platform.", "Use `deskhand see --json`."))
    }

    /// An error means that nothing was sent.
    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent>;
}

pub trait Capture {
    /// The primary screen comes first.
    fn screens(&self, deadline: &Deadline) -> Result<Vec<Screen>>;

    /// The window's own pixels with its popups, even where it is covered.
    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture>;

    /// As `capture_window`, but what lies outside these parts may be left black, where that is faster.
    fn capture_parts(&self, window: &Window, _parts: &[Rect<InWindow>], deadline: &Deadline) -> Result<Picture> {
        self.capture_window(window, deadline)
    }

    fn capture_screen(&self, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture>;
    /// What is drawn on the screen, front to back, given the list of windows. `None` where the platform does not tell.
    fn layers(&self, windows: &[Window], deadline: &Deadline) -> Result<Option<Vec<Layer>>>;

    /// An overlay that is not shown yet. It stays on the thread that made it.
    fn overlay(&self) -> Result<Box<dyn Overlay>>;
}

/// A window above all others that takes no input and no focus. Once it is dropped, the screen is as it was.
pub trait Overlay {
    /// The sprite has a pixel for each point. A pixel that is not opaque is fully transparent.
    fn show(&mut self, sprite: &Picture) -> Result<()>;

    /// Processes the system's events, in a frame with nothing new to show.
    fn attend(&mut self);
}

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Capability {
    pub name: Feature,
    pub available: bool,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

/// What a capability or a permission is for
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    Display,
    SessionBus,
    Accessibility,
    UiAutomation,
    WindowManager,
    Screenshots,
    ScreenRecording,
    Input,
    ForegroundInput,
    SecondPointer,
    Clipboard,
    Detached,
}

impl Feature {
    /// A daemon that has lost one of these has lost its desktop.
    pub fn is_essential(self) -> bool {
        matches!(self, Self::Display | Self::SessionBus | Self::Accessibility)
    }
}

impl std::fmt::Display for Feature {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Capability {
    pub fn checked(name: Feature, check: Result<String>) -> Self {
        match check {
            Ok(detail) => Self { name, available: true, detail, remedy: None },
            Err(error) => {
                Self { name, available: false, detail: error.message.clone(), remedy: Some(error.hint.to_string()) }
            }
        }
    }
}

/// The process that made a request. Paths and launched apps use its folder and environment, not the daemon's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caller {
    pub folder: PathBuf,
    pub environment: Vec<(String, String)>,
}

impl Caller {
    /// A path as the caller means it. A model has no shell that would expand `~`.
    pub fn resolve(&self, path: impl AsRef<std::path::Path>) -> PathBuf {
        let home = self.variable("HOME").or(self.variable("USERPROFILE"));
        match path.as_ref().strip_prefix("~").ok().zip(home) {
            Some((rest, home)) => self.folder.join(home).join(rest),
            None => self.folder.join(path),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variable_on(Platform::NATIVE, name)
    }

    /// Windows ignores the case of a variable's name.
    pub fn variable_on(&self, platform: Platform, name: &str) -> Option<&str> {
        let is_named = |key: &str| key == name || (platform == Platform::Windows && key.eq_ignore_ascii_case(name));
        let found = self.environment.iter().rfind(|(key, _)| is_named(key));
        found.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }
}

pub struct Program {
    /// Every name that it goes by, even that of a program which it shares with other apps.
    pub names: Vec<String>,
    /// The names that only its own windows have.
    pub window_names: Vec<String>,
    /// It is an app of the desktop's menu, named without a path.
    pub installed: bool,
    /// It is known to take a document as something to open, and not as part of a command.
    pub opens_documents: bool,
}

impl Program {
    /// One that shares none of its names.
    pub fn new(names: Vec<String>, installed: bool) -> Self {
        Self { window_names: names.clone(), names, installed, opens_documents: false }
    }

    pub fn has_window(&self, window: &Window) -> bool {
        window.app.aliases.iter().any(|alias| self.window_names.iter().any(|name| name.eq_ignore_ascii_case(alias)))
    }
}

pub struct Launch<'a> {
    /// An installed app's name, or a path.
    pub name: &'a str,
    pub arguments: &'a [String],
    /// Whole paths and addresses for it to open.
    pub documents: &'a [String],
    pub caller: &'a Caller,
    /// Keep it from handing over to an instance that is running.
    pub apart: bool,
    /// Whether its windows may take the focus.
    pub foreground: bool,
    /// Whether the desktop may be prepared for a second pointer.
    pub second_pointer: bool,
}

pub trait Launched: Guard {
    fn pid(&self) -> u32;

    /// Whether this window belongs to the started process or to one of its descendants.
    fn owns(&self, window: &Window) -> bool;

    /// Whether this window belongs to the same program, perhaps to an instance that was running before.
    fn resembles(&self, window: &Window) -> bool;

    /// `None` while it runs; then whether it ended well, or else how it failed.
    fn exit(&self) -> Option<Result<(), String>>;
}

/// Tells quickly for how long the thread that updates a window's tree has run so far.
pub type WorkMeter = Box<dyn Fn() -> Duration>;

#[derive(Clone, Debug, Default)]
pub struct Read {
    /// Read only this element's subtree, and the path that leads to it.
    pub root: Option<Element>,
    pub reach: Reach,
    /// Read these, and the rows that they are in, even where they are scrolled out of view.
    pub through: Vec<Element>,
    /// Read this row and column of a sheet even if the cell is empty or out of view.
    pub cell: Option<(u32, u32)>,
    /// Read the identifier and description of every element, not of controls alone.
    pub details: bool,
    /// Read the identifiers of labels and the like too, by which a caller may name them later.
    pub label_identifiers: bool,
    /// Read the closed menus of the menu bar too, with their shortcuts, where the toolkit tells them.
    pub menus: bool,
    /// Read the scrollback of terminals too, which may mean scrolling through it and back.
    pub scrollback: bool,
    /// What the caller looks for. In a page that is too long to be read whole, the app may be asked for what has it.
    pub search: Option<String>,
    /// If there are any, then of what is out of view only the elements that may fit one are needed, with what is close
    /// around them. A backend that makes use of this marks the window `FILTERED`, and counts the rest as off screen.
    pub filters: Vec<Filter>,
    /// The filters may narrow what is in view too, unless the window is `HUGE`.
    pub filters_view: bool,
}

/// What a read looks for. Case, accents and punctuation may differ.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// The whole name if `exact`, or else a part of it. An empty one fits any name.
    Name {
        role: Option<Role>,
        name: String,
        exact: bool,
    },
    /// A part of a name, a value or a placeholder.
    Text(String),
    Identifier(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    InView,
    /// Also what is scrolled out of view, but for the rows that a table makes on demand, which may be very many.
    Widgets,
    Everything,
}

pub struct Reading {
    pub window: Node,
    /// Why the tree may have less than the window shows, and what to do.
    pub degraded: Option<Error>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Surroundings {
    /// A web page, with the address of the innermost document or frame as the browser has it. That may be empty.
    Page(String),
    /// A browser, outside its pages or at a place that cannot be told.
    Browser,
    /// Any other app, or any app on a platform that does not tell.
    Elsewhere,
}

/// A window in the platform's own terms, in the form that its simulator loads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RawAttributes {
    /// The version of that form. Each platform counts its own, from 1.
    pub version: u32,
    pub attributes: serde_json::Value,
}

/// Offsets count characters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub content: String,
    /// What typing would replace; empty at the caret.
    pub selection: Option<Range<usize>>,
}

impl Text {
    /// From a platform that counts in UTF-16, and may end lines with a carriage return.
    pub fn from_utf16_offsets(content: &str, selection: Option<Range<usize>>) -> Self {
        let uniform = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
        let characters = |units: usize| {
            let head: Vec<_> = content.encode_utf16().take(units).collect();
            uniform(&String::from_utf16_lossy(&head)).chars().count()
        };
        Self {
            content: uniform(content),
            selection: selection.map(|range| characters(range.start)..characters(range.end)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub minimum: f64,
    pub maximum: f64,
    /// Zero if unknown.
    pub step: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action<'a> {
    /// What a plain click does.
    Press,
    /// Focus within its window, without activating the window.
    Focus,
    Select,
    Expand(bool),
    ShowMenu,
    ScrollIntoView,
    /// Scrolls it to half the window's height, clear of any bar that stays at the top or the bottom.
    ScrollToMiddle,
    /// Wheel notches, by way of the scroll bars.
    Scroll {
        dx: i32,
        dy: i32,
    },
    /// Opens the editor of a cell or a label. It is sent only where one is certain to open.
    Edit,
    SetNumber(f64),
    SetText(&'a str),
    /// Replaces the selection, or inserts at the caret.
    InsertText(&'a str),
    /// Selects these characters of what `Tree::text` gives. An empty range places the caret.
    SelectText {
        start: usize,
        end: usize,
    },
    /// What Return does in a one-line field.
    Submit,
    /// Picks a combobox's option by its label, without opening the list.
    Choose(&'a str),
    /// Closes a notification without acting on it.
    Dismiss,
    /// Makes a `CHOOSER` window go to a file.
    GoTo(&'a str),
    Native(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    /// This route cannot do it; another may be tried.
    No,
    /// It was sent, and no answer came. It may still run, so it must not be tried again.
    Maybe,
    Yes,
}

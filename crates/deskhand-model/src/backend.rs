//! What a platform provides: primitives, not verbs. Every call that can wait takes a deadline, and no method
//! succeeds by default, so a backend cannot succeed by omission.

use crate::{
    Arrange, Cells, Clipboard, Code, Deadline, Element, Error, Grid, Guard, InWindow, Input, Node, OnScreen, Picture,
    Point, Rect, Result, Screen, Shell, Spaces, Window,
};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;

pub trait Backend: Host + Windows + Tree + Input + Capture + Clipboard + Shell + Send + Sync {}

impl<T: Host + Windows + Tree + Input + Capture + Clipboard + Shell + Send + Sync> Backend for T {}

pub trait Host {
    /// Checks each piece that the backend needs.
    fn capabilities(&self, deadline: &Deadline) -> Vec<Capability>;

    /// What `launch` would start under this name.
    fn find_app(&self, name: &str, caller: &Caller) -> Result<Program>;

    /// The apps of the desktop's menu. The first name of each is the one that a person knows.
    fn installed_apps(&self, caller: &Caller) -> Result<Vec<Program>>;
    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Box<dyn Launched>>;

    /// The program and arguments that a process was started with, and where.
    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)>;
    fn is_running(&self, pid: u32) -> bool;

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

    /// The text of a table's cells, row by row, cut to the table's size. `None` if it is no table.
    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>>;

    /// Like `cells`, with each formula in place of its value.
    fn formulas(&self, _window: &Window, _table: &Element, _range: &Cells, _: &Deadline) -> Result<Option<Grid>> {
        let hint = "Select a cell with `deskhand action select`, and read the formula bar with `deskhand see`.";
        Err(Code::NotSupported.error("Formulas cannot be read on this platform.", hint))
    }

    /// Whether something else in the window is known to lie over an element at this point.
    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, deadline: &Deadline) -> Result<bool>;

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

    /// An overlay that is not shown yet. It stays on the thread that made it.
    fn overlay(&self) -> Result<Box<dyn Overlay>>;
}

/// A window above all others that takes no input and no focus. Once it is dropped, the screen is as it was.
pub trait Overlay {
    /// The sprite has a pixel for each point. One that is not opaque is clear.
    fn show(&mut self, sprite: &Picture) -> Result<()>;

    /// Answers the system, in a frame that has nothing new to show.
    fn attend(&mut self);
}

#[derive(Clone, Debug, Serialize)]
pub struct Capability {
    pub name: &'static str,
    pub available: bool,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

impl Capability {
    pub fn checked(name: &'static str, check: Result<String>) -> Self {
        match check {
            Ok(detail) => Self { name, available: true, detail, remedy: None },
            Err(error) => {
                Self { name, available: false, detail: error.message.clone(), remedy: Some(error.hint.clone()) }
            }
        }
    }
}

/// The process that made a request. Paths and launched apps take after it, not after the daemon.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caller {
    pub folder: PathBuf,
    pub environment: Vec<(String, String)>,
}

impl Caller {
    pub fn variable(&self, name: &str) -> Option<&str> {
        let found =
            self.environment.iter().rfind(|(key, _)| key == name || (cfg!(windows) && key.eq_ignore_ascii_case(name)));
        found.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }
}

pub struct Program {
    /// Every name that it goes by.
    pub names: Vec<String>,
    /// It is an app of the desktop's menu, named without a path.
    pub installed: bool,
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
    /// Whether the desktop may be readied for a second pointer.
    pub second_pointer: bool,
}

pub trait Launched: Guard {
    fn pid(&self) -> u32;

    /// Whether this window belongs to the started process or to one of its offspring.
    fn owns(&self, window: &Window) -> bool;

    /// Whether this window belongs to the same program, perhaps to an instance that was running before.
    fn resembles(&self, window: &Window) -> bool;

    /// `None` while it runs; then whether it ended well, or else how it failed.
    fn exit(&self) -> Option<Result<(), String>>;
}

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
    /// Read the closed menus of the menu bar too, with their shortcuts, where the toolkit tells them.
    pub menus: bool,
    /// Read the scrollback of terminals too, which may mean scrolling through it and back.
    pub scrollback: bool,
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
    /// Why the tree may be thinner than the window looks, and what to do.
    pub thin: Option<Error>,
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
    /// Wheel notches, by way of the scroll bars.
    Scroll {
        dx: i32,
        dy: i32,
    },
    SetNumber(f64),
    SetText(&'a str),
    /// Replaces the selection, or inserts at the caret.
    InsertText(&'a str),
    /// What Return does in a one-line field.
    Submit,
    /// Picks a combobox's option by its label, without opening the list.
    Choose(&'a str),
    /// Closes a notification without acting on it.
    Dismiss,
    /// Has a window that is a `CHOOSER` go to a file.
    GoTo(&'a str),
    Native(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    /// This route cannot do it; another may be tried.
    No,
    /// It left, and no answer came. It may still run, so it must not be tried again.
    Maybe,
    Yes,
}

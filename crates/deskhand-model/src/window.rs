use crate::{Code, Error, InWindow, OnScreen, Point, Rect};
use serde::{Serialize, Serializer};
use std::fmt;
use std::str::FromStr;

/// The platform's own number for a window, or one that the backend made up where there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, schemars::JsonSchema)]
#[schemars(with = "String", inline, description = "As in w-123")]
pub struct WindowId(pub u64);

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub id: WindowId,
    pub title: String,
    /// The title as the app has it, if the engine has masked a secret in `title`.
    pub unmasked_title: Option<String>,
    /// The path of the file that it shows, where its app tells.
    pub document: Option<String>,
    pub app: App,
    /// The content, without the window manager's frame or a shadow. The origin is zero unless `placed`.
    pub bounds: Rect<OnScreen>,
    /// All that it draws: the content, the decoration and the shadow.
    pub frame: Rect<OnScreen>,
    /// Whether the platform tells where the window is.
    pub placed: bool,
    pub focused: bool,
    pub minimized: bool,
    pub maximized: bool,
    /// Its workspace, unless it is on all of them.
    pub space: Option<u32>,
    /// Shown on the current workspace.
    pub on_screen: bool,
    pub modal: bool,
    /// The window that this one is a dialog of. It may belong to another process.
    pub parent: Option<WindowId>,
    pub kind: Kind,
    /// The open menus, lists and tooltips of its app.
    pub popups: Vec<Popup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Normal,
    Dialog,
    /// A dock or a task bar.
    Panel,
    Notification,
    Flyout(Flyout),
    /// The desktop's background, or a splash screen.
    Backdrop,
    /// Stands in for a running app, where one has menus even while it has no window.
    App,
    /// Stands in for the status items of all apps, where they can be read as a tree.
    StatusItems,
}

/// A part of the desktop that is a window of its own while it is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flyout {
    StartMenu,
    ActionCenter,
    Spotlight,
}

/// What can be asked of a window. None of it is guaranteed: the engine reads the result back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrange {
    Focus,
    /// The x, y, width and height of its content, as far as they are to change.
    Place([Option<i32>; 4]),
    Minimize,
    /// Hides its app, or minimises it where apps cannot be hidden.
    Hide,
    Maximize,
    /// Undoes a minimise if there is one, or else a maximise.
    Restore,
    MoveToSpace(u32),
    /// As its close button does.
    Close,
}

pub struct Spaces {
    pub names: Vec<String>,
    pub current: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Popup {
    pub bounds: Rect<InWindow>,
    pub tooltip: bool,
    /// The position of the pointer that opened a tooltip.
    pub pointer: Option<Point<InWindow>>,
    /// False where only the app tells where it is, which on Wayland it may not know.
    pub placed: bool,
}

impl Popup {
    /// A menu or a list, whose place the display server has told.
    pub fn placed(bounds: Rect<InWindow>) -> Self {
        Self { bounds, tooltip: false, pointer: None, placed: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct App {
    pub name: String,
    /// Zero where the process is unknown.
    pub pid: u32,
    /// Other names that it goes by: its program, its bundle or application id.
    pub aliases: Vec<String>,
}

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Screen {
    pub name: String,
    pub bounds: Rect<OnScreen>,
    pub primary: bool,
    /// Pixels per point.
    pub scale: f64,
}

impl Window {
    /// An ordinary window that is shown, for a backend to fill in.
    pub fn new(id: WindowId, title: String, app: App, bounds: Rect<OnScreen>) -> Self {
        Self {
            id,
            title,
            unmasked_title: None,
            document: None,
            app,
            bounds,
            frame: bounds,
            placed: true,
            focused: false,
            minimized: false,
            maximized: false,
            space: None,
            on_screen: true,
            modal: false,
            parent: None,
            kind: Kind::Normal,
            popups: Vec::new(),
        }
    }

    /// The title by which a backend finds the window again. It is never shown.
    pub fn own_title(&self) -> &str {
        self.unmasked_title.as_ref().unwrap_or(&self.title)
    }

    pub fn closed() -> Error {
        Code::WindowNotFound
            .error("The window has closed.", "Run `deskhand window list`, and name another.")
            .kind(crate::ErrorKind::Gone)
    }

    /// Fails unless the window has pixels.
    pub fn require_on_screen(&self) -> Result<(), Error> {
        let message = "The window is minimised or on another workspace, so it has no pixels.";
        let away = || {
            Code::NotActionable
                .error(message, "Read it without a picture, or bring it back.")
                .kind(crate::ErrorKind::NotOnScreen)
        };
        self.on_screen.then_some(()).ok_or_else(away)
    }

    /// Fails unless the platform tells where the window is.
    pub fn require_placed(&self) -> Result<&Self, Error> {
        let unknown =
            || Code::NotSupported.error("This desktop does not tell where windows are.", "Use window coordinates.");
        self.placed.then_some(self).ok_or_else(unknown)
    }

    /// The content in its own coordinates.
    pub fn content(&self) -> Rect<InWindow> {
        self.bounds.in_window(self.bounds)
    }

    /// A part of the desktop itself, as opposed to an app's window.
    pub fn is_shell(&self) -> bool {
        !matches!(self.kind, Kind::Normal | Kind::Dialog)
    }

    /// It can be read like a window, but is none, and so is in no list of windows.
    pub fn is_stand_in(&self) -> bool {
        matches!(self.kind, Kind::App | Kind::StatusItems)
    }

    /// Fails for a stand-in.
    pub fn require_real(self) -> Result<Self, Error> {
        if self.is_stand_in() { Err(Self::none_in_app()) } else { Ok(self) }
    }

    pub fn none_in_app() -> Error {
        let hint = "Open one with `deskhand menu click`, or with `deskhand app launch NAME --open FILE`.";
        Code::WindowNotFound.error("The app has no window.", hint)
    }

    pub fn is_dialog(&self) -> bool {
        self.kind == Kind::Dialog || self.modal || self.parent.is_some()
    }

    pub fn has_menu_open(&self) -> bool {
        self.popups.iter().any(|popup| !popup.tooltip)
    }

    /// Whether both belong to one process. Unknown processes are never the same.
    pub fn same_app(&self, other: &Self) -> bool {
        self.id == other.id || (self.app.pid != 0 && self.app.pid == other.app.pid)
    }
}

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "w-{}", self.0)
    }
}

impl FromStr for WindowId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_prefix("w-").unwrap_or(text);
        match number.strip_prefix("0x").or_else(|| number.strip_prefix("0X")) {
            Some(hex) => u64::from_str_radix(hex, 16),
            None => number.parse(),
        }
        .map(Self)
        .map_err(|_| "a window id looks like w-123, 123 or 0x7b")
    }
}

impl Serialize for WindowId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

//! The flag groups that operations share.

use super::request::Params;
use super::role::{InPredicates, NotInCoreTools, NotInSteps};
use super::values::{Condition, Coords, Foreground, Name, NumberList, RootRef, duration};
use crate::tree::address::Address;
use clap::{ArgAction, Args, value_parser};
use deskhand_model::{Code, Result, Window, WindowId};
use serde::Serialize;
use std::time::Duration;

const TARGET: &str = "Target";
const ELEMENT: &str = "Element";
const ACTION: &str = "Action";
/// The help headings of the groups that many operations share.
pub const SHARED_HEADINGS: [&str; 3] = [TARGET, ELEMENT, ACTION];

/// The id of the positional form of `--on`, which only the command line has.
pub const POSITIONAL_ADDRESS: &str = "address";
/// The id of the flag that reads the first positional argument from standard input.
pub const STDIN: &str = "stdin";

// A doc comment on a flattened group would replace the command's own, so these have plain comments.

#[derive(Args, Clone, Debug, Default, Serialize)]
#[command(next_help_heading = TARGET)]
pub struct Target {
    /// App name or id, or PID:n
    #[arg(long, conflicts_with = "pid")]
    pub app: Option<Name>,
    /// Process id
    #[arg(long, add = NotInSteps)]
    pub pid: Option<u32>,
    /// Window id, as in w-123
    #[arg(long, value_name = "ID", conflicts_with_all = ["window_title", "window_index"])]
    pub window_id: Option<WindowId>,
    /// Any part of the window's title
    #[arg(long, value_name = "TEXT", add = NotInSteps, add = InPredicates)]
    pub window_title: Option<Name>,
    /// The nth matching window, front to back, from 0
    #[arg(long, value_name = "N", add = NotInSteps, add = NotInCoreTools)]
    pub window_index: Option<u32>,
    /// Of the process's windows, take this one while it is open. The SDKs keep to the window that they launched by it
    #[arg(long, value_name = "ID", requires = "pid", hide = true)]
    pub main_window: Option<WindowId>,
}

// The element that an operation is about.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = ELEMENT)]
pub struct ElementArgs {
    /// Element: a ref (e12), role:name (button:Save), or an exact name or identifier
    #[arg(long, value_name = "ADDRESS", add = InPredicates)]
    pub on: Option<Address>,
    /// The element in your own words, if JEV is on
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["on", "root", "nth", "near", "snapshot"])]
    pub describe: Option<String>,
    #[command(flatten)]
    pub scope: ScopeArgs,
}

// The same, where the address may also be a positional argument.
#[derive(Args, Clone, Debug, Default)]
pub struct PositionalElementArgs {
    /// Same as --on
    #[arg(id = POSITIONAL_ADDRESS, value_name = "ADDRESS", conflicts_with_all = ["on", "describe"], help_heading = ELEMENT)]
    address: Option<Address>,
    #[command(flatten)]
    element: ElementArgs,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = ELEMENT)]
pub struct ScopeArgs {
    /// Look only inside this ref
    #[arg(long, value_name = "REF")]
    pub root: Option<RootRef>,
    /// Take the nth match, from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub nth: Option<u32>,
    /// Take the match in the same row or group as this text
    #[arg(long, value_name = "TEXT", add = InPredicates)]
    pub near: Option<Name>,
    /// Refuse a ref that this snapshot (an id, or latest) did not show
    #[arg(long, value_name = "ID", add = NotInSteps)]
    pub snapshot: Option<Name>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = ELEMENT)]
pub struct PointArgs {
    /// A point instead of an element, from the top left of the window
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, conflicts_with_all = ["on", "describe"])]
    pub at: Option<NumberList<2>>,
    /// What points count in: window (default), screen, or image (the last picture)
    #[arg(long, hide_possible_values = true)]
    pub coords: Option<Coords>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = ACTION)]
pub struct ActionArgs {
    /// How long to wait for the element [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub wait_for: Option<Duration>,
    /// Afterwards, wait until this element exists
    #[arg(long, value_name = "ADDRESS")]
    pub until: Option<Condition>,
    /// Afterwards, wait until this element is gone
    #[arg(long, value_name = "ADDRESS")]
    pub until_gone: Option<Condition>,
    /// Fail if the effect cannot be seen
    #[arg(long)]
    pub strict: bool,
    /// Borrow the person's pointer, keyboard and focus
    #[arg(long, action = ArgAction::SetTrue)]
    pub foreground: Foreground,
    /// With --foreground: refuse unless the window has the focus already
    #[arg(long, requires = "foreground", add = NotInSteps)]
    pub no_auto_focus: bool,
    /// With --foreground: go to the window's workspace for the action, and come back
    #[arg(long, requires = "foreground", conflicts_with = "bring_to_current_space", add = NotInSteps)]
    pub space_switch: bool,
    /// With --foreground: move the window to the current workspace first
    #[arg(long, requires = "foreground", add = NotInSteps)]
    pub bring_to_current_space: bool,
    /// With --foreground: how long the window may take to get the focus [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "foreground", add = NotInSteps)]
    pub focus_timeout: Option<Duration>,
}

// An app, which may also be given as a positional argument.
#[derive(Args)]
pub struct AppArgs {
    /// The app, as for --app
    #[arg(conflicts_with_all = ["app", "pid"])]
    name: Option<Name>,
    #[command(flatten)]
    target: Target,
}

// For an operation that always disturbs the person.
#[derive(Args)]
pub struct ForegroundArgs {
    /// Needed, since the person will notice
    #[arg(long, action = ArgAction::SetTrue)]
    foreground: Foreground,
}

impl Target {
    /// The names of its parameters.
    pub const FIELDS: [&str; 6] = ["app", "pid", "window_id", "window_title", "window_index", "main_window"];

    /// Whether a call's parameters name an app or a window.
    pub fn is_in(params: &Params) -> bool {
        Self::FIELDS.iter().any(|field| params.get(*field).is_some_and(|value| !value.is_null()))
    }

    pub fn of(window: &Window) -> Self {
        Self { window_id: Some(window.id), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.app.is_none() && self.pid.is_none() && !self.names_a_window()
    }

    /// Whether it picks a window, and not just an app.
    pub fn names_a_window(&self) -> bool {
        self.window_id.is_some() || self.window_title.is_some() || self.window_index.is_some()
    }

    /// For an operation that cannot be undone, and so never falls back on the session's window.
    pub fn require(&self) -> Result<Duration> {
        let missing = || Code::InvalidArgs.error("This needs a target.", "Pass --app, --pid or --window-id.");
        (!self.is_empty()).then_some(Duration::ZERO).ok_or_else(missing)
    }

    pub fn to_params(&self) -> Params {
        let mut params = serde_json::json!(self).as_object().cloned().unwrap_or_default();
        params.retain(|_, value| !value.is_null());
        params
    }
}

impl ElementArgs {
    pub fn is_given(&self) -> bool {
        self.on.is_some() || self.describe.is_some()
    }

    pub fn check(&self) -> Result<()> {
        if self.on.is_none() && self.scope.narrows() {
            return Err(Code::InvalidArgs.error(
                "--root, --nth and --near narrow an address, and there is none.",
                "Add one, such as --on button:Delete.",
            ));
        }
        Ok(())
    }

    /// For an operation that needs either an element or a point.
    pub fn require_unless(&self, point: &PointArgs) -> Result<()> {
        if !self.is_given() && point.at.is_none() {
            let hint = "Give an address such as e12 or button:Save, or --at x,y.";
            return Err(Code::InvalidArgs.error("No element or point is named.", hint));
        }
        self.check()
    }
}

impl PositionalElementArgs {
    pub fn required(&self) -> Result<ElementArgs> {
        Some(self.args()).filter(ElementArgs::is_given).ok_or_else(|| {
            Code::InvalidArgs.error("No element is named.", "Give an address such as e12 or textfield:Name.")
        })
    }

    pub fn args(&self) -> ElementArgs {
        ElementArgs { on: self.address.clone().or(self.element.on.clone()), ..self.element.clone() }
    }
}

impl ScopeArgs {
    pub fn narrows(&self) -> bool {
        self.root.is_some() || self.nth.is_some() || self.near.is_some()
    }
}

impl ActionArgs {
    const DEFAULT_WAIT: Duration = Duration::from_secs(2);
    /// After text outside the layout, a window manager may be busy with the keymap for seconds.
    pub const DEFAULT_FOCUS_TIMEOUT: Duration = Duration::from_secs(5);

    /// How long the element may take to be ready.
    pub fn wait(&self) -> Duration {
        self.wait_for.unwrap_or(Self::DEFAULT_WAIT)
    }

    /// The time that these flags add to the call's timeout.
    pub fn time(&self) -> Duration {
        self.wait_for.unwrap_or_default() + self.focus_timeout.unwrap_or_default()
    }
}

impl AppArgs {
    pub fn target(&self) -> Target {
        Target { app: self.name.clone().or(self.target.app.clone()), ..self.target.clone() }
    }
}

impl ForegroundArgs {
    pub fn check(&self) -> Result<Duration> {
        let refused = || {
            Code::ForegroundRequired
                .error("This takes the person's focus or changes what they see.", "Pass --foreground.")
        };
        self.foreground.0.then_some(Duration::ZERO).ok_or_else(refused)
    }
}

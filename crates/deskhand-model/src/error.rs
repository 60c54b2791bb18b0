use crate::{ErrorKind, Hint};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;
use std::ops::Deref;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgs,
    AppNotFound,
    WindowNotFound,
    ElementNotFound,
    AmbiguousTarget,
    StaleRef,
    NotActionable,
    ForegroundRequired,
    NotSupported,
    ActionFailed,
    AppUnresponsive,
    Timeout,
    PermDenied,
    PolicyDenied,
    DesktopUnavailable,
    LimitExceeded,
    Internal,
}

impl Code {
    /// An error always names its cause and a next step.
    pub fn error(self, message: impl Into<String>, hint: impl Into<Hint>) -> Error {
        Error(Box::new(Failure {
            code: self,
            kind: None,
            message: message.into(),
            hint: hint.into(),
            details: Map::new(),
        }))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Boxed, so that a `Result` stays small on the hot path.
#[derive(Clone, Debug)]
pub struct Error(Box<Failure>);

#[derive(Clone, Debug)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub hint: Hint,
    pub kind: Option<ErrorKind>,
    pub details: Map<String, Value>,
}

impl Error {
    pub fn screen_locked() -> Self {
        let message = "The screen is locked, so foreground input would go to the screen locker.";
        let hint = "Leave out --foreground, or wait until the person has unlocked it.";
        Code::NotActionable.error(message, hint).kind(ErrorKind::Locked)
    }

    pub fn part_of_desktop() -> Self {
        let hint = "Close a window of it with `deskhand window close --window-id ID`.";
        Code::NotSupported
            .error("That is a part of the desktop itself, so it is not ended.", hint)
            .kind(ErrorKind::Shell)
    }

    /// Several options of a combobox have the label that was asked for.
    pub fn ambiguous_option(label: &str, count: usize) -> Self {
        let hint = "Open the list with `click`, and click the option by its ref.";
        Code::AmbiguousTarget.error(format!("{count} options are called {label:?}."), hint).detail("count", count)
    }

    pub fn no_such_option(label: &str, options: &[String]) -> Self {
        let message = format!("There is no option {label:?} to choose. There are: {options:?}.");
        Code::ElementNotFound.error(message, "Give one of those.").kind(ErrorKind::NoSuchOption)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Code::Internal.error(cause.to_string(), "Run `deskhand status`; if it names no gap, report this as a bug.")
    }

    pub fn unresponsive() -> Self {
        Code::AppUnresponsive.error("The app does not answer.", "Wait and try again, or raise --timeout.")
    }

    pub fn prefixed(&self, prefix: &str) -> Self {
        let mut error = self.clone();
        error.0.message.insert_str(0, prefix);
        error
    }

    /// With changes to all that it may quote: its message and the values in its hint, and its details.
    pub fn edited(mut self, text: impl Fn(&mut String), detail: impl Fn(&mut Value)) -> Self {
        let Failure { message, hint, details, .. } = &mut *self.0;
        hint.values_mut().chain([message]).for_each(text);
        details.values_mut().for_each(detail);
        self
    }

    pub fn with_hint(mut self, hint: impl Into<Hint>) -> Self {
        self.0.hint = hint.into();
        self
    }

    pub fn kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = Some(kind);
        self
    }

    pub fn detail(mut self, key: &str, value: impl Serialize) -> Self {
        self.0.details.insert(key.into(), serde_json::json!(value));
        self
    }

    pub fn is_kind(&self, kind: ErrorKind) -> bool {
        self.0.kind == Some(kind)
    }
}

impl Deref for Error {
    type Target = Failure;
    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}

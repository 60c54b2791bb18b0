use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;
use std::ops::Deref;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error(Box::new(Failure { code: self, message: message.into(), hint: hint.into(), details: Map::new() }))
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
    pub hint: String,
    pub details: Map<String, Value>,
}

impl Error {
    /// Several options of a combobox have the label that was asked for.
    pub fn ambiguous_option(label: &str, count: usize) -> Self {
        let hint = "Open the list with `click`, and click the option by its ref.";
        Code::AmbiguousTarget.error(format!("{count} options are called {label:?}."), hint).detail("count", count)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Code::Internal.error(cause.to_string(), "Run `deskhand status`; if it names no gap, report this as a bug.")
    }

    pub fn prefixed(&self, prefix: &str) -> Self {
        let mut error = self.clone();
        error.0.message.insert_str(0, prefix);
        error
    }

    pub fn hinted(mut self, hint: String) -> Self {
        self.0.hint = hint;
        self
    }

    pub fn kind(self, kind: &str) -> Self {
        self.detail("kind", kind)
    }

    pub fn detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.details.insert(key.into(), value.into());
        self
    }

    pub fn is_kind(&self, kind: &str) -> bool {
        self.details.get("kind").is_some_and(|own| own == kind)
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

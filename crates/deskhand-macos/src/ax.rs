//! An element of the accessibility API, as far as deskhand uses it. Each call is a round trip to the app.

use deskhand_model::{Code, Error, OnScreen, Point, Rect, Result, Sent};
use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

/// An `AXError`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault(pub i32);

pub type Answer<T> = Result<T, Fault>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value<A> {
    /// Unsupported, empty, or of a type that we have no use for.
    None,
    Text(String),
    Number(f64),
    Flag(bool),
    Point(f64, f64),
    Size(f64, f64),
    Range(Range<usize>),
    Element(A),
    List(Vec<A>),
}

/// Two values are equal when they name one element.
pub trait Ax: Any + Clone + Debug + Eq + Hash + Send + Sync {
    /// One value for each name, from one call.
    fn attributes(&self, names: &[&str]) -> Answer<Vec<Value<Self>>>;
    fn count(&self, name: &str) -> Answer<usize>;
    fn slice(&self, name: &str, range: Range<usize>) -> Answer<Vec<Self>>;
    fn actions(&self) -> Answer<Vec<String>>;
    fn perform(&self, action: &str) -> Answer<()>;
    fn is_settable(&self, name: &str) -> bool;
    fn set(&self, name: &str, value: Value<Self>) -> Answer<()>;
    /// The element of its app.
    fn application(&self) -> Self;
    fn window_id(&self) -> Option<u32>;
    /// What an app shows at a point.
    fn at(&self, point: Point<OnScreen>) -> Option<Self>;

    fn read<const N: usize>(&self, names: [&str; N]) -> Answer<[Value<Self>; N]> {
        self.attributes(&names)?.try_into().map_err(|_| Fault::FAILURE)
    }

    /// For where a failure and an absence mean the same.
    fn get(&self, name: &str) -> Value<Self> {
        self.read([name]).map_or(Value::None, |[value]| value)
    }

    fn is(&self, role: &str) -> bool {
        self.get("AXRole").text() == role
    }

    fn child(&self, role: &str) -> Option<Self> {
        self.get("AXChildren").list().into_iter().find(|child| child.is(role))
    }

    /// What is below it, breadth first, as far as a search for a known part need go.
    fn below(&self) -> impl Iterator<Item = Self> {
        const MOST: usize = 400;
        let mut queue = std::collections::VecDeque::from(self.get("AXChildren").list());
        let next = move || {
            let next = queue.pop_front()?;
            queue.extend(next.slice("AXChildren", 0..MOST / 10).unwrap_or_default());
            Some(next)
        };
        std::iter::from_fn(next).take(MOST)
    }
}

impl<A: Clone> Value<A> {
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// Apps give a state as a boolean or as a number, as they please.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Flag(flag) => Some(f64::from(u8::from(*flag))),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        self.number().map(|number| number != 0.0)
    }

    pub fn element(&self) -> Option<A> {
        if let Self::Element(element) = self { Some(element.clone()) } else { None }
    }

    pub fn list(self) -> Vec<A> {
        if let Self::List(list) = self { list } else { Vec::new() }
    }
}

pub fn frame<A>(position: &Value<A>, size: &Value<A>) -> Option<Rect<OnScreen>> {
    let (Value::Point(x, y), Value::Size(width, height)) = (position, size) else { return None };
    Some(Rect::new(x.round() as i32, y.round() as i32, width.round() as i32, height.round() as i32))
}

impl Fault {
    pub const FAILURE: Self = Self(-25200);
    pub const STALE: Self = Self(-25202);
    pub const NO_ANSWER: Self = Self(-25204);
    pub const NO_ATTRIBUTE: Self = Self(-25205);
    pub const NO_ACTION: Self = Self(-25206);
    pub const NOT_IMPLEMENTED: Self = Self(-25208);
    pub const NOT_PERMITTED: Self = Self(-25211);

    /// Whether it is about the whole app, and not about one element.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::NO_ANSWER | Self::NOT_PERMITTED)
    }
}

/// An action that opens a modal dialog or a menu runs, and answers only when that has closed.
pub fn sent(answer: Answer<()>) -> Result<Sent> {
    match answer {
        Ok(()) => Ok(Sent::Yes),
        Err(Fault::NO_ANSWER | Fault::FAILURE) => Ok(Sent::Maybe),
        Err(fault @ (Fault::STALE | Fault::NOT_PERMITTED)) => Err(fault.into()),
        Err(_) => Ok(Sent::No),
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::STALE => Code::StaleRef.error("The element has gone.", "Run `deskhand see`.").kind("gone"),
            Fault::NO_ANSWER => Self::unresponsive(),
            Fault::NOT_PERMITTED => Code::PermDenied
                .error("macOS has not granted Accessibility.", "Run `deskhand permissions status`.")
                .kind("accessibility"),
            Fault::NOT_IMPLEMENTED | Fault::NO_ATTRIBUTE | Fault::NO_ACTION => Code::NotSupported
                .error("The app does not offer that through accessibility.", "Use a picture and --at."),
            Fault(code) => Code::ActionFailed.error(format!("The app answered with AXError {code}."), "Try again."),
        }
    }
}

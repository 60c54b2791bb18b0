//! Points and rectangles that carry their coordinate space, so that spaces cannot mix.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::marker::PhantomData;

/// Points from the top left of the primary screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OnScreen;

/// Points from the top left of a window's content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InWindow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "Point", bound = "")]
pub struct Point<Space> {
    pub x: i32,
    pub y: i32,
    #[serde(skip)]
    space: PhantomData<Space>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[schemars(rename = "Rect", bound = "")]
pub struct Rect<Space> {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    #[serde(skip)]
    space: PhantomData<Space>,
}

impl<S> Point<S> {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y, space: PhantomData }
    }
}

impl Point<InWindow> {
    pub fn on_screen(self, window: Rect<OnScreen>) -> Point<OnScreen> {
        Point::new(self.x.saturating_add(window.x), self.y.saturating_add(window.y))
    }
}

impl Point<OnScreen> {
    pub fn in_window(self, window: Rect<OnScreen>) -> Point<InWindow> {
        Point::new(self.x.saturating_sub(window.x), self.y.saturating_sub(window.y))
    }
}

// Sums saturate because apps report anything, -2³¹ included.
impl<S: Copy> Rect<S> {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height, space: PhantomData }
    }

    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub fn area(self) -> i64 {
        i64::from(self.width) * i64::from(self.height)
    }

    pub fn centre(self) -> Point<S> {
        Point::new(self.x.saturating_add(self.width / 2), self.y.saturating_add(self.height / 2))
    }

    pub fn contains(self, point: Point<S>) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub fn encloses(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && self.right() >= other.right() && self.bottom() >= other.bottom()
    }

    pub fn grown(self, margin: i32) -> Self {
        let (width, height) = (self.width.saturating_add(2 * margin), self.height.saturating_add(2 * margin));
        Self { width, height, ..self.moved(-margin, -margin) }
    }

    pub fn moved(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x.saturating_add(dx), y: self.y.saturating_add(dy), ..self }
    }

    /// The shared part, unless it is empty.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (right > x && bottom > y).then(|| Self::new(x, y, right.saturating_sub(x), bottom.saturating_sub(y)))
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::new(x, y, right.saturating_sub(x), bottom.saturating_sub(y))
    }
}

impl Rect<OnScreen> {
    pub fn in_window(self, window: Self) -> Rect<InWindow> {
        Rect::new(self.x.saturating_sub(window.x), self.y.saturating_sub(window.y), self.width, self.height)
    }
}

impl Rect<InWindow> {
    pub fn on_screen(self, window: Rect<OnScreen>) -> Rect<OnScreen> {
        Rect::new(self.x.saturating_add(window.x), self.y.saturating_add(window.y), self.width, self.height)
    }
}

impl<S> fmt::Display for Point<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl<S> fmt::Display for Rect<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

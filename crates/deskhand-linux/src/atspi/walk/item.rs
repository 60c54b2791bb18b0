//! What a walk records about each object, from when it is queued until the tree is assembled.

use crate::atspi::mapping::Mapping;
use crate::atspi::object::{Handle, Object};
use crate::toolkits::native::State;
use crate::toolkits::{Details, Extents, Native, Toolkit};
use deskhand_model::{InWindow, Node, Rect};
use std::ops::Range;

pub struct Item {
    pub object: Object,
    pub parent: usize,
    /// Its place among its siblings.
    pub order: usize,
    pub native: u32,
    pub state: State,
    pub node: Node,
    /// The extents as the toolkit reported them.
    pub extents: Option<Extents>,
    pub details: Details,
    /// A hidden object that has its label.
    pub labelled_as: Option<Object>,
    /// What its children inherit.
    pub scope: Scope,
    /// The text of a container in a page, where plain text has no objects. U+FFFC stands for a child.
    pub hypertext: String,
    pub runs: Vec<Run>,
    /// It is a native table whose cells are asked for by row and column, or a row of one.
    pub is_grid: bool,
}

#[derive(Clone)]
pub struct Candidate {
    pub object: Object,
    pub parent: usize,
    pub order: usize,
    /// The sheet and the place in it, for a cell.
    pub handle: Option<Handle>,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub toolkit: &'static Toolkit,
    pub mapping: Mapping,
    pub clip: Rect<InWindow>,
    pub depth: usize,
    /// Inside something that scrolls, where not showing means out of view rather than hidden.
    pub scrolled: bool,
    /// Read what is out of view too.
    pub whole: bool,
    /// Unless `whole`, read only what a search has chosen, even in view.
    pub chosen_only: bool,
    /// At or below the root that was asked for.
    pub wanted: bool,
    pub web: bool,
    /// Inside a menu bar, whose closed menus can be read and used.
    pub in_bar: bool,
    /// States are ignored, because trusting them left a window or document empty.
    pub unpruned: bool,
}

/// A run of a container's own text.
pub struct Run {
    /// The place of the child that follows it.
    pub order: usize,
    /// In bytes of the container's text.
    pub range: Range<usize>,
    pub bounds: Option<Rect<InWindow>>,
}

impl Item {
    pub fn new(object: Object, parent: usize, order: usize, node: Node, scope: Scope) -> Self {
        Self {
            object,
            parent,
            order,
            native: 0,
            state: State::empty(),
            node,
            extents: None,
            details: Details::default(),
            labelled_as: None,
            scope,
            hypertext: String::new(),
            runs: Vec::new(),
            is_grid: false,
        }
    }

    pub fn as_native(&self) -> Native {
        Native { role: self.native, state: self.state, in_page: self.scope.web }
    }
}

impl Candidate {
    pub fn new(object: Object, parent: usize, order: usize) -> Self {
        Self { object, parent, order, handle: None }
    }
}

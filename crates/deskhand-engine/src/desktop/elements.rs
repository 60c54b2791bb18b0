//! Questions about one element, each of which goes to the element's source.

use super::handle::Desktop;
use crate::tree::ocr::element::Drawn;
use crate::tree::region::Region;
use crate::tree::view::View;
use deskhand_model::{
    Backend, Cells, Element, ElementSource, Grid, InWindow, Limits, Node, Point, Result, Role, States, Surroundings,
    Text, Tree, Window,
};

/// A source of elements. The accessibility tree is read first, and other sources add their elements to it.
pub(super) trait Source {
    /// The element of the accessibility tree that must be read for this one to be placed. `None` for the window.
    fn anchor(&self, element: &Element) -> Option<Element>;

    /// Adds an element that a call names to a fresh view.
    fn add_to(&self, view: &mut View, element: &Element);

    /// What answers for its elements. Without one, an element has only its node, and takes only pointer and keys.
    fn tree(&self) -> Option<&dyn Tree>;
}

struct Pixels;

struct Ocr;

impl Source for &dyn Backend {
    fn anchor(&self, element: &Element) -> Option<Element> {
        Some(element.clone())
    }

    fn add_to(&self, _: &mut View, _: &Element) {}

    fn tree(&self) -> Option<&dyn Tree> {
        Some(*self)
    }
}

impl Source for Pixels {
    fn anchor(&self, element: &Element) -> Option<Element> {
        element.native::<Region>()?.owner().cloned()
    }

    fn add_to(&self, view: &mut View, element: &Element) {
        element.native::<Region>().into_iter().for_each(|region| region.clone().add_to(view));
    }

    fn tree(&self) -> Option<&dyn Tree> {
        None
    }
}

impl Source for Ocr {
    fn anchor(&self, element: &Element) -> Option<Element> {
        element.native::<Drawn>()?.owner.clone()
    }

    /// Its elements come all at once, when their areas are read again.
    fn add_to(&self, _: &mut View, _: &Element) {}

    fn tree(&self) -> Option<&dyn Tree> {
        None
    }
}

pub(super) fn source_of<'a>(backend: &'a dyn Backend, element: &Element) -> Box<dyn Source + 'a> {
    match element.source() {
        ElementSource::Accessibility => Box::new(backend),
        ElementSource::Pixels => Box::new(Pixels),
        ElementSource::Ocr => Box::new(Ocr),
    }
}

pub struct Elements<'a>(pub(super) &'a Desktop<'a>);

impl Elements<'_> {
    fn ask<T: Default>(&self, element: &Element, question: impl FnOnce(&dyn Tree) -> Result<T>) -> Result<T> {
        source_of(self.0.backend, element).tree().map_or_else(|| Ok(T::default()), question)
    }

    pub fn text(&self, window: &Window, element: &Element) -> Result<Option<Text>> {
        Ok(self.unmasked_text(window, element)?.map(|text| self.0.masking().text(element, text)))
    }

    /// Only for reading a secret back, and for offsets. Nothing of it may be shown, or compared with a caller's text.
    pub fn unmasked_text(&self, window: &Window, element: &Element) -> Result<Option<Text>> {
        self.ask(element, |tree| tree.text(window, element, &self.0.deadline))
    }

    pub fn limits(&self, window: &Window, element: &Element) -> Result<Option<Limits>> {
        self.ask(element, |tree| tree.limits(window, element, &self.0.deadline))
    }

    pub fn native_actions(&self, window: &Window, element: &Element) -> Result<Vec<String>> {
        self.ask(element, |tree| tree.native_actions(window, element, &self.0.deadline))
    }

    pub fn cells(&self, window: &Window, table: &Element, range: &Cells) -> Result<Option<Grid>> {
        self.ask(table, |tree| tree.cells(window, table, range, &self.0.deadline)).map(|grid| self.masked(grid))
    }

    pub fn formulas(&self, window: &Window, table: &Element, range: &Cells) -> Result<Option<Grid>> {
        // It may move the cell cursor for a moment, so no action may run meanwhile.
        let _lock = self.0.lock_app(window)?;
        self.ask(table, |tree| tree.formulas(window, table, range, &self.0.deadline)).map(|grid| self.masked(grid))
    }

    fn masked(&self, mut grid: Option<Grid>) -> Option<Grid> {
        let masks = self.0.masking().masks;
        grid.iter_mut().flatten().flatten().for_each(|cell| masks.mask(cell));
        grid
    }

    /// An element that is only drawn has the surroundings of its window.
    pub fn surroundings(&self, view: &View, index: usize) -> Result<Surroundings> {
        let is_described = view[index].element.source() == ElementSource::Accessibility;
        self.0.backend.surroundings(&view.window, &view[if is_described { index } else { 0 }].element, &self.0.deadline)
    }

    pub fn has_unlisted_editor(&self, window: &Window, cell: &Element) -> Result<bool> {
        self.ask(cell, |tree| tree.has_unlisted_editor(window, cell, &self.0.deadline))
    }

    pub fn text_origin(&self, window: &Window, element: &Element) -> Result<Option<(i32, i32)>> {
        self.ask(element, |tree| tree.text_origin(window, element, &self.0.deadline))
    }

    pub fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>) -> Result<bool> {
        self.ask(&node.element, |tree| tree.is_obstructed(window, node, at, &self.0.deadline))
    }

    /// An element's value, however long. A checkbox's is `true`, `false` or `mixed`.
    pub fn whole_value(&self, view: &View, index: usize) -> Result<Option<String>> {
        let node = &view[index];
        Ok(match &node.value {
            _ if node.value_unread > 0 => self.text(&view.window, &node.element)?.map(|text| text.content),
            None if node.is(States::MIXED) => Some("mixed".into()),
            None if node.is(States::CHECKABLE) => Some(node.is(States::CHECKED).to_string()),
            None if node.role == Role::Cell && view[view.parent(index)].is(States::SHEET) => Some(String::new()),
            value => value.clone(),
        })
    }
}

//! One read of a window, laid out flat in reading order.

use super::item::{self, Item};
use super::{anchor, distill};
use deskhand_model::{
    Code, Element, ElementSource, Error, ErrorKind, InWindow, Node, Point, Reading, Role, States, Window,
};
use std::collections::HashMap;
use std::ops::{Index, Range};
use std::sync::OnceLock;

#[derive(Clone)]
pub struct View {
    pub window: Window,
    /// Why the tree may have less than the window shows.
    pub degraded: Option<Error>,
    pub ocr: OcrState,
    /// The window itself is item 0.
    items: Vec<Item>,
    anchors: OnceLock<HashMap<usize, Vec<String>>>,
}

/// Whether a view has the text of its opaque areas.
#[derive(Clone)]
pub enum OcrState {
    Unread,
    /// Its opaque areas, if it has any, are marked and read. So is everything else in the element `all_of`.
    Read {
        all_of: Option<Element>,
    },
    Failed(Error),
}

impl Index<usize> for View {
    type Output = Node;
    fn index(&self, index: usize) -> &Node {
        &self.items[index].node
    }
}

impl View {
    pub fn new(window: Window, reading: Reading) -> Self {
        fn flatten(mut node: Node, parent: usize, items: &mut Vec<Item>) {
            let (index, children) = (items.len(), std::mem::take(&mut node.children));
            items.push(Item { node, parent, end: 0, shown: true, is_revealed: false });
            for child in children {
                flatten(child, index, items);
            }
            items[index].end = items.len();
        }
        let mut items = Vec::new();
        flatten(reading.window, 0, &mut items);
        distill::run(&mut items);
        items[0].node.name.clone_from(&window.title);
        Self { window, degraded: reading.degraded, ocr: OcrState::Unread, items, anchors: OnceLock::new() }
    }

    pub fn mark_opaque(&mut self, index: usize) {
        self.items[index].node.states |= States::OPAQUE;
        self.items[index].is_revealed |= !std::mem::replace(&mut self.items[index].shown, true);
    }

    pub fn mark_lookalike(&mut self, index: usize) {
        self.items[index].node.states |= States::LOOKALIKE;
    }

    pub fn set_whole_value(&mut self, index: usize, value: String) {
        let node = &mut self.items[index].node;
        (node.value, node.value_unread) = (Some(value), 0);
    }

    /// Adds a child, before the first one that lies lower.
    pub fn insert(&mut self, parent: usize, node: Node) -> usize {
        let is_lower = |child: &usize| self[*child].bounds.zip(node.bounds).is_some_and(|(own, new)| own.y >= new.y);
        let at = self.children(parent).find(is_lower).unwrap_or(self.items[parent].end);
        self.insert_at(at, parent, node);
        at
    }

    /// Adds a child that is not shown itself, with its own children in their order.
    pub fn insert_line(&mut self, parent: usize, mut line: Node) {
        let (runs, at) = (std::mem::take(&mut line.children), self.insert(parent, line));
        self.items[at].shown = false;
        runs.into_iter().for_each(|run| self.insert_at(self.items[at].end, at, run));
    }

    fn insert_at(&mut self, at: usize, parent: usize, node: Node) {
        let around: Vec<_> = std::iter::once(parent).chain(self.ancestors(parent)).collect();
        for (index, item) in self.items.iter_mut().enumerate() {
            item.parent += usize::from(item.parent >= at);
            item.end += usize::from(index >= at || around.contains(&index));
        }
        self.items.insert(at, Item { node, parent, end: at + 1, shown: true, is_revealed: false });
        self.anchors = OnceLock::new();
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether all that was asked for was read, so that what is not here is absent.
    pub fn is_complete(&self) -> bool {
        self.degraded.is_none() && self.items.iter().all(|item| item.node.unread == 0)
    }

    /// Whether the read passed over what could not fit its filters. It then says nothing of any other element.
    pub fn is_filtered(&self) -> bool {
        self[0].is(States::FILTERED)
    }

    /// Whether a read without the filters would have more, and would not take long.
    pub fn can_be_widened(&self) -> bool {
        self.is_filtered() && !self[0].is(States::HUGE)
    }

    /// Whether a filtered read may have passed over something inside an element.
    pub fn lacks_content(&self, index: usize) -> bool {
        self.is_filtered() && self.subtree(index).any(|inner| self[inner].off_screen > 0)
    }

    /// Whether an element might have another name if the read had no filters. A container's never comes from its content.
    pub fn is_named_in_part(&self, index: usize) -> bool {
        let role = self[index].role;
        !(role.is_collection() || matches!(role, Role::Document | Role::ScrollArea)) && self.lacks_content(index)
    }

    /// Whether the app describes nothing in the window, and is not about to.
    pub fn is_treeless(&self) -> bool {
        self[0].unread == 0
            && !self.degraded.as_ref().is_some_and(|cause| cause.is_kind(ErrorKind::NotReady))
            && self.items[1..].iter().all(|item| item.node.element.source() != ElementSource::Accessibility)
    }

    pub fn is_read_by_ocr(&self) -> bool {
        matches!(self.ocr, OcrState::Read { .. })
    }

    /// Whether every source has been asked, so that looking again would find no more. That alone proves nothing absent.
    pub fn is_searched(&self) -> bool {
        self.is_complete() || (self.is_treeless() && self.is_read_by_ocr())
    }

    /// Why an element that the view lacks may be in the window all the same.
    pub fn doubt_about(&self, element: &Element) -> Option<Error> {
        let is_ocr = element.source() == ElementSource::Ocr;
        let is_unread = !self.is_searched() || (is_ocr && matches!(self.ocr, OcrState::Failed(_)));
        is_unread.then(|| incomplete_read(self))
    }

    /// Whether it has a row by what the accessibility tree says alone.
    pub fn is_described(&self, index: usize) -> bool {
        let Item { node, shown, is_revealed, .. } = &self.items[index];
        *shown && !is_revealed && node.element.source() == ElementSource::Accessibility
    }

    /// Whether there is a sheet, of which only the cells in view are ever read.
    pub fn has_sheet(&self) -> bool {
        self.items.iter().any(|item| item.node.is(States::SHEET))
    }

    pub fn is_shown(&self, index: usize) -> bool {
        self.items[index].shown
    }

    pub fn parent(&self, index: usize) -> usize {
        self.items[index].parent
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.items[index].end
    }

    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.items[index].end
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        item::children(&self.items, index)
    }

    /// Nearest first, ending with the window.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        item::ancestors(&self.items, index)
    }

    /// Whether an element, or one around it, is of a kind.
    pub fn is_within(&self, index: usize, kind: impl Fn(&Node) -> bool) -> bool {
        std::iter::once(index).chain(self.ancestors(index)).any(|outer| kind(&self[outer]))
    }

    pub fn is_in_page(&self, index: usize) -> bool {
        self.is_within(index, |node| node.is(States::PAGE))
    }

    /// The element itself if it is a row, or the nearest row around it.
    pub fn row_of(&self, index: usize) -> Option<usize> {
        item::row_of(&self.items, index)
    }

    /// Whether another element has the same role and name, as the controls in the rows of a list do.
    pub fn is_repeated(&self, index: usize) -> bool {
        let is_alike = |other: usize| self[other].role == self[index].role && self[other].name == self[index].name;
        (1..self.len()).any(|other| other != index && is_alike(other))
    }

    pub fn find(&self, element: &Element) -> Option<usize> {
        self.items.iter().position(|item| item.node.element == *element)
    }

    pub fn node(&self, element: &Element) -> Option<&Node> {
        self.find(element).map(|index| &self[index])
    }

    /// The innermost element with the focus. A page or a table keeps it while something inside has it too.
    pub fn focused(&self) -> Option<usize> {
        let focused = || (1..self.len()).rev().filter(|index| self[*index].is(States::FOCUSED));
        focused().find(|index| self[*index].is_interactive()).or_else(|| focused().next())
    }

    /// The control at a point. Later elements lie over earlier ones.
    pub fn control_at(&self, point: Point<InWindow>) -> Option<usize> {
        (1..self.len()).rfind(|index| {
            self[*index].is_interactive() && self[*index].visible.is_some_and(|visible| visible.contains(point))
        })
    }

    /// What a person reads in an element: a field's content, a control's name, or all the text in a container.
    pub fn text(&self, index: usize) -> String {
        let own = |node: &Node| match node.value.as_deref() {
            Some(value) if node.role == Role::Page && node.element != self[index].element => {
                format!("[{}]\n{value}", node.name)
            }
            Some(value) if node.role.holds_text() || node.role == Role::Cell || node.name.is_empty() => {
                value.to_owned()
            }
            _ if node.is(States::SECURE) => String::new(),
            _ => node.name.clone(),
        };
        let node = &self[index];
        if node.is(States::OPAQUE) && self.descendants(index).any(|inner| self[inner].is_ocr()) {
            return self.children(index).map(|line| self.text(line)).collect::<Vec<_>>().join("\n");
        }
        // A sheet's cell is named after its address, which is not its text.
        if node.role == Role::Cell && self[self.parent(index)].is(States::SHEET) && self.descendants(index).is_empty() {
            return node.value.clone().unwrap_or_default();
        }
        // The content of a field that OCR has found is a row of its own.
        let is_part =
            |index: &usize| self.is_shown(*index) && !(self[*index].is_ocr() && self[*index].role.holds_text());
        let parts = self.descendants(index).filter(is_part).map(|index| own(&self[index]));
        let inner: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        if inner.is_empty() || node.role.is_control() || (node.role == Role::Heading && !node.name.is_empty()) {
            own(node)
        } else {
            inner.join(if node.role == Role::Document && !node.is(States::PAGE) { "\n" } else { " " })
        }
    }

    /// The texts that say which content an element's row holds.
    pub fn anchor(&self, index: usize) -> &[String] {
        // What OCR has read is another element once its row holds other content.
        self.row_of(index)
            .filter(|row| !self[*row].is_ocr())
            .and_then(|row| self.anchors.get_or_init(|| anchor::all(&self.items)).get(&row))
            .map_or(&[], Vec::as_slice)
    }

    /// Whether an element's row still holds the content that it had.
    pub fn keeps_anchor(&self, index: usize, anchor: &[String]) -> bool {
        anchor.is_empty()
            || self.row_of(index).is_some_and(|row| {
                anchor.iter().all(|text| anchor::texts(&self.items, row).any(|own| self[own].name == *text))
            })
    }
}

/// The error for something that was not found in an incomplete view, where it may still be.
pub fn incomplete_read(view: &View) -> Error {
    if let OcrState::Failed(failure) = &view.ocr {
        return failure.clone();
    }
    view.degraded.clone().unwrap_or_else(|| {
        Code::Timeout
            .error("The window could not be read whole in time.", "Use a ref or --root, or raise --timeout.")
            .kind(ErrorKind::Incomplete)
    })
}

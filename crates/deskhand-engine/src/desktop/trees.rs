//! Reads windows.

use super::elements::source_of;
use super::handle::Desktop;
use crate::session::memory::Unsettled;
use crate::session::volatility::{History, Lesson, Outstanding, Volatility};
use crate::tree::opaque::{Candidates, with_unread_popups};
use crate::tree::view::{OcrState, View, incomplete_read};
use crate::tree::windows::app_key;
use deskhand_model::{
    Code, Element, ErrorKind, Kind, Node, Picture, RawAttributes, Reach, Read, Result, Window, WindowId,
};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Pixels that take longer than this to capture are done without.
const CAPTURE_TIMEOUT: Duration = Duration::from_millis(1200);

pub struct Trees<'a>(pub(super) &'a Desktop<'a>);

/// While this lives, changes in an app are put down to our input, whoever reads them.
pub struct Settling<'a>(&'a Desktop<'a>, u64);

impl<'a> Trees<'a> {
    /// Reads a window that we have not just acted on, so whatever has changed in it changed by itself.
    pub fn read_passive(&self, window: &Window, request: &Read) -> Result<Arc<View>> {
        self.read(window, request, false)
    }

    /// Reads a window whose changes may be the result of our input.
    pub fn read_after_input(&self, window: &Window, request: &Read) -> Result<Arc<View>> {
        self.read(window, request, true)
    }

    pub fn read(&self, window: &Window, request: &Read, after_input: bool) -> Result<Arc<View>> {
        self.0.check_pause()?;
        let Desktop { backend, deadline, memory, .. } = self.0;
        let anchor = |element: &Element| source_of(*backend, element).anchor(element);
        let (through, root) =
            (request.through.iter().filter_map(anchor).collect(), request.root.as_ref().and_then(anchor));
        // The app would search its secrets too.
        let mut own = Read { through, root: root.clone(), ..request.clone() };
        if !self.0.masking().masks.is_empty() {
            (own.search, own.filters) = (None, Vec::new());
        }
        let (began, reading) = (deadline.now(), backend.read(window, &own, deadline));
        self.discount_stall(window, began);
        let mut reading = reading?;
        self.0.masking().tree(&mut reading.window);
        match reading.degraded.as_ref().is_some_and(|cause| cause.is_kind(ErrorKind::NoTree)) {
            true => memory.lock().treeless.insert(window.id),
            false => memory.lock().treeless.remove(&window.id),
        };
        if window.is_shell() {
            remove_titles(&mut reading.window, &self.0.denied_titles()?);
        }
        if window.kind == Kind::StatusItems && self.0.access.restricts_apps() {
            let permitted = self.0.system().status_items()?;
            let is_permitted = |node: &Node| permitted.iter().any(|item| item.element == node.element);
            reading.window.children.iter_mut().for_each(|bar| bar.children.retain(is_permitted));
            reading.window.children.retain(|bar| !bar.children.is_empty());
        }
        let mut view = View::new(window.clone(), reading);
        for element in request.through.iter().chain(&request.root) {
            source_of(*backend, element).add_to(&mut view, element);
        }
        let view = Arc::new(view);
        // What a search has passed over would seem to have gone by itself.
        let is_sparse = request.filters_view && view.can_be_widened();
        if request.root.is_none() && view.is_complete() && !is_sparse {
            let mut memory = memory.lock();
            let (now, prompted) = (deadline.now(), after_input || memory.settling.contains(&app_key(window)));
            let volatility = memory.volatility.entry(window.id).or_insert_with(|| Volatility::new(view.clone(), now));
            volatility.observe(view.clone(), prompted, now);
        }
        let named: Vec<_> = request.through.iter().chain(&request.root).collect();
        Ok(self.0.ocr().fill_for(view, &named, root.as_ref()))
    }

    /// A view that has all that is inside an element, and the element's place in it.
    pub fn with_content(&self, view: &Arc<View>, index: usize) -> Result<(Arc<View>, usize)> {
        match view.lacks_content(index) {
            true => self.read_inside(view, index),
            false => Ok((view.clone(), index)),
        }
    }

    /// Reads all that is inside an element, scrollback included.
    pub fn read_inside(&self, view: &View, index: usize) -> Result<(Arc<View>, usize)> {
        let element = &view[index].element;
        let request =
            Read { root: Some(element.clone()), reach: Reach::Everything, scrollback: true, ..Read::default() };
        let whole = self.read_passive(&view.window, &request)?;
        let index = whole.find(element).ok_or_else(|| incomplete_read(&whole))?;
        Ok((whole, index))
    }

    /// The view with the rest of each value that was too long for a read, so that all of it can be searched.
    pub fn with_whole_values(&self, mut view: Arc<View>) -> Result<Arc<View>> {
        for index in 0..view.len() {
            if view[index].value_unread > 0
                && let Some(value) = self.0.elements().whole_value(&view, index)?
            {
                Arc::make_mut(&mut view).set_whole_value(index, value);
            }
        }
        Ok(view)
    }

    /// The view with its opaque areas at or below `root` marked, and a note if its pixels did not come in time.
    pub fn mark_opaque(&self, view: &Arc<View>, root: usize) -> (Arc<View>, Option<&'static str>) {
        const UNCHECKED: &str =
            "The window's pixels did not come in time, so it may draw text that has no row. Read again.";
        if !matches!(view.ocr, OcrState::Unread) {
            return (view.clone(), None);
        }
        let (marked, picture) = self.check_pixels(view, root);
        let is_late =
            matches!(&picture, Some(Err(error)) if matches!(error.code, Code::Timeout | Code::AppUnresponsive));
        (marked, is_late.then_some(UNCHECKED))
    }

    /// Also returns the picture, if one was needed.
    pub(super) fn check_pixels(&self, view: &Arc<View>, root: usize) -> (Arc<View>, Option<Result<Picture>>) {
        let is_whole = root == 0 && view.len() > 1 && view.is_complete();
        let view = &is_whole.then(|| with_unread_popups(view)).flatten().map_or_else(|| view.clone(), Arc::new);
        let candidates = Candidates::of(view, root);
        let parts = candidates.parts_to_capture(view);
        // In an incomplete view, what was not read would look like something that is drawn and not described.
        if view.len() > 1 && (!view.is_complete() || parts.is_empty()) {
            return (view.clone(), None);
        }
        let capture = || self.0.backend.capture_parts(&view.window, &parts, &self.0.deadline.detached(CAPTURE_TIMEOUT));
        let picture = (view.len() > 1).then(capture);
        let marked = candidates.marked(view, picture.as_ref().and_then(|picture| picture.as_ref().ok()));
        (marked.map_or_else(|| view.clone(), Arc::new), picture)
    }

    pub fn raw_attributes(&self, window: &Window) -> Result<RawAttributes> {
        let mut raw = self.0.backend.raw_attributes(window, &self.0.deadline)?;
        self.0.masking().masks.mask_json(&mut raw.attributes);
        Ok(raw)
    }

    /// Whether the window had no accessibility tree when it was last read.
    pub fn is_treeless(&self, window: &Window) -> bool {
        self.0.memory.lock().treeless.contains(&window.id)
    }

    /// The field that was last typed into.
    pub fn last_edited(&self, window: &Window) -> Option<Element> {
        self.0.memory.lock().edited.get(&window.id).cloned()
    }

    pub fn set_last_edited(&self, window: &Window, field: &Element) {
        self.0.memory.lock().edited.insert(window.id, field.clone());
    }

    /// The element that was last seen with the focus. A background window shows none, though its caret is still there.
    pub fn last_focus(&self, window: &Window) -> Option<Element> {
        self.0.memory.lock().volatility.get(&window.id)?.focus.clone()
    }

    pub fn history(&self, window: &Window, element: &Element) -> History {
        self.0.memory.lock().volatility.get(&window.id).map_or(History::Unwatched, |known| known.history(element))
    }

    /// How long ago an element was last seen to appear in a window.
    pub fn since_addition(&self, window: &Window) -> Option<Duration> {
        Some(self.0.deadline.since(self.0.memory.lock().volatility.get(&window.id)?.last_addition?))
    }

    /// How long ago an input of ours last changed what is selected in a window.
    pub fn since_selection(&self, window: &Window) -> Option<Duration> {
        Some(self.0.deadline.since(self.0.memory.lock().volatility.get(&window.id)?.last_selection?))
    }

    pub fn record_selection(&self, window: &Window, sent: Instant) {
        if let Some(known) = self.0.memory.lock().volatility.get_mut(&window.id) {
            known.last_selection = Some(sent);
        }
    }

    /// What is known so far about what changes by itself in these windows.
    pub fn volatility(&self, windows: &[Window]) -> HashMap<WindowId, Volatility> {
        let memory = self.0.memory.lock();
        windows.iter().filter_map(|window| Some((window.id, memory.volatility.get(&window.id)?.clone()))).collect()
    }

    pub fn learn(&self, window: WindowId, site: Element, lesson: Lesson) {
        if let Some(known) = self.0.memory.lock().volatility.get_mut(&window) {
            known.learn(site, lesson, self.0.deadline.now());
        }
    }

    /// Notes what may be yet to come of an action that has ended.
    pub fn expect(&self, window: &Window, what: Outstanding) {
        if let Some(known) = self.0.memory.lock().volatility.get_mut(&window.id) {
            known.expect(what, self.0.deadline.now());
        }
    }

    /// Called after a wait, which may have been for an app that was stalled.
    pub fn discount_stall(&self, window: &Window, began: Instant) {
        if let Some(volatility) = self.0.memory.lock().volatility.get_mut(&window.id) {
            volatility.skip(self.0.deadline.since(began), self.0.deadline.now());
        }
    }

    pub fn unsettled(&self, window: &Window) -> Option<Unsettled> {
        self.0.memory.lock().unsettled.get(&app_key(window)).copied()
    }

    pub fn set_unsettled(&self, window: &Window, state: Option<Unsettled>) {
        let apps = &mut self.0.memory.lock().unsettled;
        match state {
            Some(state) => apps.insert(app_key(window), state),
            None => apps.remove(&app_key(window)),
        };
    }

    pub fn begin_settling(&self, window: &Window) -> Settling<'a> {
        self.0.memory.lock().settling.insert(app_key(window));
        Settling(self.0, app_key(window))
    }
}

/// Removes the elements that show one of these titles, as a task list's buttons do. It puts the title of a minimised window
/// between brackets.
fn remove_titles(node: &mut Node, titles: &[String]) {
    let shows = |text: &str| {
        titles.iter().any(|title| {
            !title.is_empty() && text.trim_matches(['[', ']', '=']) == title.trim_matches(['[', ']', '='])
                || (title.len() > 3 && text.contains(title))
        })
    };
    node.children.retain(|child| !child.texts().any(shows));
    node.children.iter_mut().for_each(|child| remove_titles(child, titles));
}

impl Drop for Settling<'_> {
    fn drop(&mut self) {
        self.0.memory.lock().settling.remove(&self.1);
    }
}

//! The windows that a reader has been told of, so that text need not name them again.

use super::request::Request;
use super::spec::Spec;
use deskhand_model::WindowId;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;

/// An older title is too far back for a reader to look up, and is given again.
const MAX_TITLES: usize = 8;

/// Its clones share one record.
#[derive(Clone, Default)]
pub struct NamedWindows(Arc<Mutex<Record>>);

#[derive(Default)]
struct Record {
    /// Newest first.
    titles: VecDeque<(WindowId, String)>,
    current: Option<WindowId>,
    /// The process that was told.
    reader: Option<u32>,
}

impl NamedWindows {
    /// What a call may take as known. A named session has one reader, but unrelated programs share the default one, so
    /// there each process starts afresh. So does a read, which is how a caller finds out where it is.
    pub fn for_call(&mut self, request: &Request, spec: &Spec) -> Self {
        let is_same_reader = request.traced || (request.process.is_some() && request.process == self.0.lock().reader);
        if !is_same_reader || !spec.acts() {
            *self = Self(Arc::new(Mutex::new(Record { reader: request.process, ..Record::default() })));
        }
        self.clone()
    }

    /// The window that a line is about if it names none.
    pub fn current(&self) -> Option<WindowId> {
        self.0.lock().current
    }

    pub fn set_current(&self, window: Option<WindowId>) {
        self.0.lock().current = window;
    }

    pub fn has_title(&self, window: WindowId, title: &str) -> bool {
        self.0.lock().titles.iter().any(|(id, known)| *id == window && known == title)
    }

    pub fn add_title(&self, window: WindowId, title: &str) {
        let titles = &mut self.0.lock().titles;
        titles.retain(|(id, _)| *id != window);
        titles.push_front((window, title.into()));
        titles.truncate(MAX_TITLES);
    }
}

use crate::desktop::Desktop;
use crate::tree::view::View;
use deskhand_model::{Code, Element, ElementSource, ErrorKind, Node, Read, Result, Window};
use std::sync::Arc;
use std::time::Duration;

/// Between reads of a window that is being watched, which leaves the app time to work.
pub const READ_INTERVAL: Duration = Duration::from_millis(12);

/// The latest read of a window, and the elements in it that must not change under us.
pub struct LiveView {
    pub view: Arc<View>,
    /// Every read includes these, in view or not.
    pub pinned: Vec<Element>,
}

impl LiveView {
    pub fn node(&self, element: &Element) -> Result<&Node> {
        self.view.node(element).ok_or_else(|| {
            let gone = Code::StaleRef.error("The element went away before the input.", "Run `deskhand see`.");
            self.view.doubt_about(element).unwrap_or(gone.kind(ErrorKind::Gone))
        })
    }

    pub fn request(&self) -> Read {
        Read { through: self.pinned.clone(), ..Read::default() }
    }

    /// As `request`, for after the input, when OCR would only slow each read down.
    pub fn request_without_ocr(&self) -> Read {
        let through = self.pinned.iter().filter(|element| element.source() != ElementSource::Ocr).cloned().collect();
        Read { through, ..Read::default() }
    }

    /// Reads the window again. Fails if a pinned element is no longer what it was.
    pub fn refresh(&mut self, desktop: &Desktop, after_input: bool) -> Result<()> {
        /// Firefox 153 now and then leaves an element of a page out of one read.
        const ABSENCE_TIMEOUT: Duration = Duration::from_millis(400);
        let read = || {
            let window = desktop.refreshed(&self.view.window)?.ok_or_else(Window::closed)?;
            desktop.trees().read(&window, &self.request(), after_input)
        };
        let is_in_page = |index| self.view.is_in_page(index);
        let is_missing = |fresh: &View| {
            self.pinned.iter().any(|own| self.view.find(own).is_some_and(is_in_page) && fresh.find(own).is_none())
        };
        let mut fresh = read()?;
        let waiting = desktop.deadline.at_most(ABSENCE_TIMEOUT.min(desktop.deadline.left() / 2));
        while is_missing(&fresh) && waiting.left() > 4 * READ_INTERVAL {
            desktop.deadline.sleep(4 * READ_INTERVAL)?;
            fresh = read()?;
        }
        let old = std::mem::replace(&mut self.view, fresh);
        for (element, was) in self.pinned.iter().filter_map(|element| Some((element, old.find(element)?))) {
            let same_name = self.node(element)?.name == old[was].name;
            if !same_name || !self.view.find(element).is_some_and(|now| self.view.keeps_anchor(now, old.anchor(was))) {
                let kind = if same_name { ErrorKind::Recycled } else { ErrorKind::Renamed };
                return Err(Code::StaleRef
                    .error("The element changed just before the input.", "Run `deskhand see`.")
                    .kind(kind));
            }
        }
        Ok(())
    }
}

//! Everything that changes the desktop. This is the one place that records that input was sent, on which `refused` and
//! `retry_safe` rest.

use super::browser::BrowserLink;
use super::elements::source_of;
use super::handle::Desktop;
use super::held_input::HeldInput;
use crate::session::clipboard::Contents;
use deskhand_model::{
    Action, Arrange, Backend, Button, Code, Deadline, Element, Evaluated, Feature, Flyout, InWindow, InputEvent,
    InputMode, Launch, Launched, Navigated, Node, PermissionRequest, Point, Result, Sent, StatusItem, Tab, Window,
};

use std::path::PathBuf;

use std::time::Duration;

pub struct Sender<'a>(pub(super) &'a Desktop<'a>);

/// Takes the person back to their workspace when it is dropped.
pub struct WorkspaceVisit<'a> {
    backend: &'a dyn Backend,
    deadline: Deadline,
    home: u32,
}

impl<'a> Sender<'a> {
    /// For a request of the backend, where an error means that nothing was sent.
    fn send<T>(&self, request: impl FnOnce(&dyn Backend, &Deadline) -> Result<T>) -> Result<T> {
        self.0.check_pause()?;
        request(self.0.backend, &self.0.deadline).inspect(|_| self.0.sent.own.set(true))
    }

    /// For a request of a browser, which may have run although it fails.
    fn send_to_browser<T>(&self, request: impl FnOnce(&Deadline) -> Result<T>) -> Result<T> {
        self.0.check_pause()?;
        self.0.sent.own.set(true);
        request(&self.0.deadline)
    }

    /// Declares that all input so far has been undone, as when a menu was only opened to be read and is closed again.
    pub fn mark_undone(&self) {
        self.0.sent.own.set(false);
    }

    pub fn perform(&self, window: &Window, node: &Node, action: Action) -> Result<Sent> {
        self.0.check_pause()?;
        let (source, action) =
            (source_of(self.0.backend, &node.element), self.with_real_offsets(window, node, action)?);
        let sent = source.tree().map_or(Ok(Sent::No), |tree| tree.perform(window, node, action, &self.0.deadline))?;
        self.0.sent.own.update(|earlier| earlier || sent != Sent::No);
        Ok(sent)
    }

    /// A mark is not as long as the secret that it stands for.
    fn with_real_offsets<'t>(&self, window: &Window, node: &Node, action: Action<'t>) -> Result<Action<'t>> {
        let Action::SelectText { start, end } = action else { return Ok(action) };
        let masking = self.0.masking();
        if masking.masks.is_empty() {
            return Ok(action);
        }
        let mut text = self.0.elements().unmasked_text(window, &node.element)?.unwrap_or_default();
        let real = masking.content(&node.element, &mut text.content).real(start..end);
        Ok(Action::SelectText { start: real.start, end: real.end })
    }

    /// Opens an input session, which sends nothing yet. Without `second_pointer`, no device is added to the desktop.
    pub fn open_input(&self, window: &Window, mode: InputMode, second_pointer: bool) -> Result<HeldInput> {
        self.0.check_pause()?;
        Ok(HeldInput::new(self.0.backend.open_input(window, mode, second_pointer, &self.0.deadline)?, mode))
    }

    pub fn event(&self, input: &mut HeldInput, event: InputEvent) -> Result<()> {
        self.0.deadline.check()?;
        let (sent, result) = input.send(event, &self.0.deadline);
        self.0.sent.own.update(|earlier| earlier || sent);
        result
    }

    /// Releases the left button at a point where that is no click. It does so even after the deadline, since closing the
    /// session would release the button where it is.
    pub fn cancel_press(&self, input: &mut HeldInput, away: Point<InWindow>) -> Result<()> {
        const TIMEOUT: Duration = Duration::from_millis(500);
        let deadline = &self.0.deadline.detached(TIMEOUT);
        [InputEvent::Move(away), InputEvent::Release(Button::Left)]
            .into_iter()
            .try_for_each(|event| input.send(event, deadline).1)
    }

    /// Leaves the pointer where it is after the action. A move counts as input only then.
    pub fn keep_hovering(&self, input: &mut HeldInput) {
        input.hovering = true;
        self.0.sent.own.set(true);
    }

    pub fn arrange(&self, window: &Window, change: Arrange) -> Result<()> {
        self.send(|backend, deadline| backend.arrange(window, change, deadline))
    }

    pub fn switch_space(&self, index: u32) -> Result<()> {
        self.send(|backend, deadline| backend.switch_space(index, deadline))
    }

    /// Moves a window to the current workspace before an action. It is safe to repeat, and so does not count as input.
    pub fn bring_to_space(&self, window: &Window, index: u32) -> Result<()> {
        self.0.check_pause()?;
        self.0.backend.arrange(window, Arrange::MoveToSpace(index), &self.0.deadline)
    }

    /// Shows another workspace for the length of an action. It is undone, and so does not count as input.
    pub fn visit_space(&self, index: u32, home: u32) -> Result<WorkspaceVisit<'a>> {
        self.0.check_pause()?;
        let visit = WorkspaceVisit { backend: self.0.backend, deadline: self.0.deadline.clone(), home };
        self.0.backend.switch_space(index, &self.0.deadline).map(|()| visit)
    }

    pub fn launch(&self, launch: &Launch) -> Result<Box<dyn Launched>> {
        self.send(|backend, deadline| backend.launch(launch, deadline))
    }

    /// Returns false, with nothing sent, where an app cannot be asked to quit.
    pub fn quit(&self, pid: u32) -> Result<bool> {
        self.0.check_pause()?;
        self.0.backend.quit(pid).inspect(|asked| self.0.sent.own.update(|earlier| earlier || *asked))
    }

    pub fn kill(&self, pid: u32) -> Result<()> {
        self.send(|backend, _| backend.kill(pid))
    }

    pub fn set_clipboard(&self, contents: Contents) -> Result<()> {
        self.send(|_, deadline| self.0.shared.clipboard_keeper.set(contents, deadline))
    }

    pub fn click_status_item(&self, item: &StatusItem, entry: Option<&Element>) -> Result<()> {
        self.send(|backend, deadline| backend.click_status_item(item, entry, deadline))
    }

    pub fn open_flyout(&self, flyout: Flyout) -> Result<()> {
        self.send(|backend, deadline| backend.open_flyout(flyout, deadline))
    }

    pub fn hide_panel(&self, panel: &Window, hidden: bool) -> Result<()> {
        self.send(|backend, deadline| backend.hide_panel(panel, hidden, deadline))
    }

    pub fn request_permissions(&self, wanted: &[Feature]) -> Result<PermissionRequest> {
        self.send(|backend, deadline| backend.request_permissions(wanted, deadline))
    }

    pub fn open_tab(&self, link: &BrowserLink) -> Result<String> {
        self.0.check_pause()?;
        match link.browser.open_tab(&self.0.deadline) {
            Err(error) if error.code == Code::NotSupported => Err(error),
            opened => {
                self.0.sent.own.set(true);
                opened
            }
        }
    }

    pub fn navigate(&self, link: &BrowserLink, tab: &Tab, url: &str) -> Result<Navigated> {
        self.send_to_browser(|deadline| link.browser.navigate(&tab.id, url, deadline))
    }

    /// Runs the caller's script. It counts as input unless the browser finds that it changes nothing.
    pub fn evaluate(&self, link: &BrowserLink, tab: &Tab, script: &str) -> Result<Evaluated> {
        match link.evaluate(tab, script, true)? {
            Evaluated::NotHarmless => self.send_to_browser(|_| link.evaluate(tab, script, false)),
            result => Ok(result),
        }
    }

    pub fn upload(&self, link: &BrowserLink, tab: &Tab, input: &str, files: &[PathBuf]) -> Result<()> {
        self.send_to_browser(|deadline| link.browser.upload(&tab.id, input, files, deadline))
    }

    pub fn answer_page_dialog(&self, link: &BrowserLink, tab: &Tab, accept: bool, text: Option<&str>) -> Result<()> {
        self.send_to_browser(|deadline| link.browser.answer(&tab.id, accept, text, deadline))
    }
}

impl WorkspaceVisit<'_> {
    /// A workspace may slide in.
    pub const SWITCH_TIMEOUT: Duration = Duration::from_millis(1500);
}

impl Drop for WorkspaceVisit<'_> {
    fn drop(&mut self) {
        const POLL: Duration = Duration::from_millis(10);
        let deadline = self.deadline.detached(Self::SWITCH_TIMEOUT);
        let is_home = || Ok(self.backend.spaces(&deadline)?.current == self.home);
        let _ = self.backend.switch_space(self.home, &deadline).and_then(|()| deadline.until(POLL, is_home));
    }
}

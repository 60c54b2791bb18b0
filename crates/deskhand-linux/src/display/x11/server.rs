//! An X server, behind the backend's traits.

use super::client::Id;
use super::{Display, stall};
use crate::atspi::Placement;
use crate::display::guard_target::GuardTarget;
use crate::display::server::Server;
use deskhand_model::*;
use std::sync::Arc;

pub struct X11(pub Arc<Display>);

impl Server for X11 {
    fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    fn check_stall(&self) -> Result<()> {
        stall::check()
    }

    fn ping(&self, _: &Deadline) -> Result<()> {
        self.0.ping()
    }

    fn capabilities(&self, _: &Deadline) -> Vec<Capability> {
        vec![
            Capability::checked(Feature::Display, Ok(format!("X11 {}", self.0.name()))),
            Capability::checked(Feature::WindowManager, self.0.window_manager()),
            Capability::checked(Feature::Screenshots, self.0.check_capture()),
            Capability::checked(Feature::ForegroundInput, self.0.check_foreground_input()),
            Capability::checked(Feature::SecondPointer, self.0.check_second_pointer()),
        ]
    }

    fn consent(&self, _: Feature, _: &Deadline) -> Result<String> {
        Ok("X11 needs no grant".into())
    }

    fn request_consent(&self, _: &Deadline) -> Result<Option<PermissionRequest>> {
        Ok(None)
    }

    fn accessibility_bus(&self) -> Option<String> {
        self.0.accessibility_bus()
    }

    fn placement<'a>(&self, window: &'a Window, _: &Deadline) -> Result<Placement<'a>> {
        Ok(self.0.placement(window)?)
    }

    fn keep_awake(&self, window: &Window, is_browser: bool, deadline: &Deadline) -> Result<()> {
        if is_browser { Ok(self.0.keep_awake(window, deadline)?) } else { Ok(()) }
    }

    fn prepare_second_pointer(&self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn watch(&self, target: GuardTarget) -> Result<Box<dyn Guard>> {
        self.0.guard(target)
    }

    fn shut_down(&self) {
        // A pointer that is interrupted may be over any app.
        let is_at_rest = !self.0.undo_log.has_lent_pair();
        self.0.undo_log.undo_all();
        if is_at_rest && !stall::is_stalled() {
            self.0.remove_pairs_at_exit();
        }
    }
}

impl Windows for X11 {
    fn windows(&self, _: &Deadline) -> Result<Vec<Window>> {
        // A window whose replies failed was left out as closed.
        let windows = self.0.windows()?;
        if stall::is_stalled() { Err(stall::error()) } else { Ok(windows) }
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        Ok(self.0.arrange(window, change, deadline)?)
    }

    fn spaces(&self, _: &Deadline) -> Result<Spaces> {
        Ok(self.0.spaces()?)
    }

    fn switch_space(&self, index: u32, _: &Deadline) -> Result<()> {
        Ok(self.0.switch_space(index)?)
    }
}

impl Clipboard for X11 {
    fn offer(&self, deadline: &Deadline) -> Result<Offer> {
        Ok(self.0.clipboard_offer(deadline)?)
    }

    fn fetch(&self, format: &str, max_bytes: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        Ok(self.0.fetch_clip(format, max_bytes, deadline)?)
    }

    fn fetch_all(&self, max_bytes: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        Ok(self.0.fetch_clips(max_bytes, deadline)?)
    }

    fn put(&self, clips: Vec<Clip>, _: &Deadline) -> Result<Box<dyn Lease>> {
        Ok(self.0.put_clips(clips, None)?)
    }

    fn lending(&self, window: &Window, deadline: &Deadline) -> Result<Lending> {
        Ok(self.0.clipboard_lending(window, deadline)?)
    }

    fn put_for(&self, pid: u32, clips: Vec<Clip>, _: &Deadline) -> Result<Box<dyn Lease>> {
        Ok(self.0.put_clips(clips, Some(pid))?)
    }

    fn holds_clipboard(&self) -> bool {
        self.0.holds_clipboard()
    }
}

impl Input for X11 {
    fn routes(&self, window: &Window, gesture: Gesture, _: &Deadline) -> Result<Vec<Route>> {
        self.0.routes(window, gesture)
    }

    fn open_input(
        &self,
        window: &Window,
        mode: InputMode,
        second_pointer: bool,
        deadline: &Deadline,
    ) -> Result<Box<dyn InputSession>> {
        self.0.clone().open_input(window, mode, second_pointer, deadline)
    }

    fn await_input(&self, window: &Window, deadline: &Deadline) -> Result<bool> {
        // The answer is an event, which the shared connection would hand to another thread.
        Ok(self.0.x.new_connection()?.await_app(window.id.0 as Id, deadline)?)
    }

    fn guard(&self, window: &Window, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.0.guard(GuardTarget::Window(Box::new(window.clone())))
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.0.guard(GuardTarget::Process(pid))
    }
}

impl Capture for X11 {
    fn screens(&self, _: &Deadline) -> Result<Vec<Screen>> {
        Ok(self.0.screens()?)
    }

    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        Ok(self.0.capture_window(window, deadline)?)
    }

    fn capture_parts(&self, window: &Window, parts: &[Rect<InWindow>], deadline: &Deadline) -> Result<Picture> {
        Ok(self.0.capture_parts(window, parts, deadline)?)
    }

    fn capture_screen(&self, area: Rect<OnScreen>, _: &Deadline) -> Result<Picture> {
        Ok(self.0.capture_screen(area)?)
    }

    fn layers(&self, windows: &[Window], _: &Deadline) -> Result<Option<Vec<Layer>>> {
        Ok(Some(self.0.unmanaged_layers()?.into_iter().chain(Layer::of_windows(windows)).collect()))
    }

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        Ok(Box::new(self.0.overlay()?))
    }
}

//! An X server, behind the backend's traits.

use super::{Display, Ward};
use crate::atspi::Placement;
use crate::server::Server;
use deskhand_model::*;
use std::sync::Arc;

pub struct X11(pub Arc<Display>);

impl Server for X11 {
    fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    fn capabilities(&self, _: &Deadline) -> Vec<Capability> {
        vec![
            Capability::checked("display", Ok(format!("X11 {}", self.0.name()))),
            Capability::checked("window_manager", self.0.window_manager()),
            Capability::checked("screenshots", self.0.check_capture()),
            Capability::checked("foreground_input", self.0.check_test_input()),
            Capability::checked("second_pointer", self.0.check_second_pointer()),
        ]
    }

    fn consent(&self, _: &Deadline) -> Result<String> {
        Ok("X11 needs no grant".into())
    }

    fn request_consent(&self, _: &Deadline) -> Result<Option<String>> {
        Ok(None)
    }

    fn accessibility_bus(&self) -> Option<String> {
        self.0.accessibility_bus()
    }

    fn placement<'a>(&self, window: &'a Window) -> Result<Placement<'a>> {
        Ok(self.0.placement(window)?)
    }

    fn keep_awake(&self, window: &Window, deadline: &Deadline) -> Result<()> {
        Ok(self.0.keep_awake(window, deadline)?)
    }

    fn ready_second_pointer(&self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn watch(&self, ward: Ward) -> Result<Box<dyn Guard>> {
        self.0.guard(ward)
    }

    fn shut_down(&self) {
        self.0.ledger.undo_all();
    }
}

impl Windows for X11 {
    fn windows(&self, _: &Deadline) -> Result<Vec<Window>> {
        Ok(self.0.windows()?)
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

    fn fetch(&self, format: &str, most: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        Ok(self.0.fetch_clip(format, most, deadline)?)
    }

    fn fetch_all(&self, most: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        Ok(self.0.fetch_clips(most, deadline)?)
    }

    fn put(&self, clips: Vec<Clip>, _: &Deadline) -> Result<Box<dyn Lease>> {
        Ok(self.0.put_clips(clips)?)
    }

    fn holds_clipboard(&self) -> bool {
        self.0.holds_clipboard()
    }
}

impl Input for X11 {
    fn routes(&self, window: &Window, gesture: Gesture, _: &Deadline) -> Result<Vec<Route>> {
        self.0.routes(window, gesture)
    }

    fn hand(&self, window: &Window, grip: Grip, second_pointer: bool, deadline: &Deadline) -> Result<Box<dyn Hand>> {
        self.0.clone().hand(window, grip, second_pointer, deadline)
    }

    fn guard(&self, window: &Window, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.0.guard(Ward::Window(Box::new(window.clone())))
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.0.guard(Ward::Process(pid))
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

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        Ok(Box::new(self.0.overlay()?))
    }
}

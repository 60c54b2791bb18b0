//! What an operation runs with.

use crate::desktop::Desktop;
use crate::policy::Access;
use crate::protocol::named_windows::NamedWindows;
use crate::protocol::request::Request;
use crate::protocol::spec::Spec;
use crate::services::Services;
use crate::session::Session;
use crate::session::scene::Scene;
use crate::settings::Settings;
use crate::tree::view::View;
use clap::Command;
use deskhand_model::{Deadline, Picture, Platform, Window};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// Looks up an operation by its name, for code that the table of operations is itself built on.
pub type FindOperation = fn(&str) -> Option<(&'static Spec, Command)>;

/// It never changes. Work that needs another deadline or other options gets a copy.
#[derive(Clone)]
pub struct CallContext<'a> {
    pub request: &'a Request,
    pub settings: &'a Settings,
    pub services: &'a Services<'a>,
    pub access: Access<'a>,
    pub desktop: Desktop<'a>,
    pub session: Session<'a>,
    /// The operation that is running, which in a batch is the step.
    pub spec: &'static Spec,
    pub find_operation: FindOperation,
    /// The operation is a step of a batch, whose text need not repeat what the step says.
    pub is_step: bool,
    pub named_windows: NamedWindows,
    /// The window that a batch has chosen for this step, in place of the session's.
    pub default_window: Option<Window>,
    /// False where the caller will not be shown the rows that an action changed. Making them anyway would count as
    /// showing them, and a ref whose element was renamed would then be accepted.
    pub lists_changes: bool,
    /// Whether to take a picture of the window before an action, for the trace.
    pub takes_pictures: bool,
    pub record: Rc<RefCell<CallRecord>>,
}

/// What a call turned out to be about. It is kept even if the call fails.
#[derive(Default)]
pub struct CallRecord {
    pub window: Option<Window>,
    /// The label of the element that was acted on.
    pub element: String,
    pub picture_before: Option<Picture>,
    /// The windows of the app as each action found them.
    pub baselines: Vec<Arc<View>>,
    pub scene: Scene,
}

impl CallContext<'_> {
    pub fn deadline(&self) -> &Deadline {
        &self.desktop.deadline
    }

    pub fn platform(&self) -> Platform {
        self.desktop.system().platform()
    }

    pub fn with_deadline(&self, deadline: Deadline) -> Self {
        Self { desktop: self.desktop.with_deadline(deadline), ..self.clone() }
    }

    pub fn within(&self, time: Duration) -> Self {
        self.with_deadline(self.deadline().at_most(time))
    }

    /// The window that the call is about so far.
    pub fn window(&self) -> Option<Window> {
        self.record.borrow().window.clone()
    }

    pub fn set_window(&self, window: &Window) {
        self.record.borrow_mut().window = Some(window.clone());
    }

    /// Notes what a trace needs for a replay of the call.
    pub fn note(&self, change: impl FnOnce(&mut Scene)) {
        if self.request.traced {
            change(&mut self.record.borrow_mut().scene);
        }
    }

    /// Makes a window that of this call, and the default for the session's later calls.
    pub fn retarget(&self, window: &Window) {
        self.set_window(window);
        self.session.set_target(window);
    }

    /// Works in a part of the desktop itself, which is not to become the session's target.
    pub fn without_retargeting<T>(&self, work: impl FnOnce() -> T) -> T {
        let target = self.session.state().target.clone();
        let result = work();
        (self.session.state().target, self.record.borrow_mut().window) = (target, None);
        result
    }
}

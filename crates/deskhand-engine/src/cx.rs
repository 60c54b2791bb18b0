//! One call's way to the backend and to its session.

use crate::act::pulse::Pulse;
use crate::batch::Progress;
use crate::memory::{Memory, Session};
use crate::trace::Notes;
use crate::tree::opaque::Region;
use crate::tree::view::View;
use crate::{Advance, Engine, Request, Settings};
use deskhand_model::{Backend, Deadline, Read, Result, Window, WindowId};
use parking_lot::{MappedMutexGuard, MutexGuard};
use std::sync::Arc;

pub struct Cx<'a> {
    pub engine: &'a Engine,
    pub backend: &'a dyn Backend,
    pub request: &'a Request,
    pub settings: &'a Settings,
    /// The operation that is running, which in a batch is the step.
    pub op: String,
    pub deadline: Deadline,
    /// Whether any input may have left. Until it has, a failure is a refusal and safe to retry.
    pub sent: bool,
    /// The window that the call turned out to be about.
    pub named: Option<Window>,
    /// Set while the call is a step of a batch.
    pub batch: Option<Progress>,
    /// What an action changed will not be shown. A row made for it would count as shown, and let a renamed ref pass.
    pub quiet: bool,
    pub report: &'a dyn Fn(Advance),
    /// What the trace is to know of the running operation, beyond its reply.
    pub notes: Notes,
}

impl<'a> Cx<'a> {
    pub fn new(
        engine: &'a Engine,
        request: &'a Request,
        settings: &'a Settings,
        deadline: Deadline,
        report: &'a dyn Fn(Advance),
    ) -> Self {
        Self {
            engine,
            backend: &*engine.backend,
            request,
            settings,
            op: request.op.clone(),
            deadline,
            sent: false,
            named: None,
            batch: None,
            quiet: false,
            report,
            notes: Notes::default(),
        }
    }

    /// Never held across a call to the backend.
    pub fn memory(&self) -> MutexGuard<'a, Memory> {
        self.engine.memory.lock()
    }

    pub fn session(&self) -> MappedMutexGuard<'a, Session> {
        MutexGuard::map(self.memory(), |memory| memory.session(&self.request.session))
    }

    /// The windows that the policy lets the caller see, front to back.
    pub fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.all_windows()?.0)
    }

    pub fn window_now(&self, id: WindowId) -> Result<Option<Window>> {
        Ok(self.windows()?.into_iter().find(|window| window.id == id))
    }

    /// Works in a part of the desktop itself, which is not to become the session's target.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let target = self.session().target.clone();
        let result = work(self);
        (self.session().target, self.named) = (target, None);
        result
    }

    /// The permitted windows, and the denied ones.
    pub fn all_windows(&self) -> Result<(Vec<Window>, Vec<Window>)> {
        let windows = self.backend.windows(&self.deadline)?;
        self.memory().retain(&windows);
        Ok(self.sift(&windows))
    }

    /// Reads a window that we have not just acted on, so whatever has changed in it changed by itself.
    pub fn look(&self, window: &Window, request: &Read) -> Result<Arc<View>> {
        self.read(window, request, false)
    }

    pub fn read(&self, window: &Window, request: &Read, prompted: bool) -> Result<Arc<View>> {
        let (regions, native_request) = Region::split_from(request);
        let mut view = View::new(window.clone(), self.backend.read(window, &native_request, &self.deadline)?);
        regions.into_iter().for_each(|region| region.add_to(&mut view));
        let view = Arc::new(view);
        if request.root.is_none() && view.is_complete() {
            let mut memory = self.memory();
            let prompted = prompted || memory.settling.contains(&crate::act::turn_key(window));
            memory.pulses.entry(window.id).or_insert_with(|| Pulse::new(view.clone())).observe(view.clone(), prompted);
        }
        Ok(view)
    }
}

//! What a call holds of the desktop, and its windows.

use super::clipboard_keeper::ClipboardKeeper;
use super::held_input::HeldInputs;
use crate::overlay::Overlays;
use crate::policy::Access;
use crate::secrets::TypedSecrets;
use crate::session::memory::Memory;
use crate::settings::Settings;
use crate::tree::windows::{app_key, is_related};
use deskhand_model::{
    Backend, Browsers, Caller, Clock, Deadline, KeyedGuard, KeyedLock, Program, Result, TextReader, Window, WindowId,
};
use parking_lot::Mutex;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What all calls share.
pub struct SharedDesktop {
    pub(super) backend: Arc<dyn Backend>,
    pub(super) browsers: Box<dyn Browsers>,
    pub(super) overlays: Overlays,
    app_locks: KeyedLock,
    pub(super) clipboard_lock: KeyedLock,
    pub(super) clipboard_keeper: ClipboardKeeper,
    /// With when they were listed.
    installed_apps: Mutex<Option<(Instant, Arc<[Program]>)>>,
    held_inputs: HeldInputs,
    pub(super) typed_secrets: Mutex<TypedSecrets>,
}

/// The desktop as one call may use it.
#[derive(Clone)]
pub struct Desktop<'a> {
    pub(super) shared: &'a SharedDesktop,
    pub(super) backend: &'a dyn Backend,
    pub(super) memory: &'a Mutex<Memory>,
    pub(super) settings: &'a Settings,
    pub(super) text_reader: &'a dyn TextReader,
    pub(super) caller: &'a Caller,
    pub(super) access: Access<'a>,
    pub(super) sent: Rc<SentFlag>,
    pub deadline: Deadline,
}

#[derive(Default)]
pub(super) struct SentFlag {
    pub own: Cell<bool>,
    steps: RefCell<Vec<Rc<SentFlag>>>,
}

impl SentFlag {
    fn is_set(&self) -> bool {
        self.own.get() || self.steps.borrow().iter().any(|step| step.is_set())
    }

    fn child(&self) -> Rc<Self> {
        self.steps.borrow_mut().push_mut(Rc::default()).clone()
    }
}

impl SharedDesktop {
    pub fn new(backend: Arc<dyn Backend>, browsers: Box<dyn Browsers>, clock: Arc<dyn Clock>) -> Self {
        let clipboard_keeper = ClipboardKeeper::new(backend.clone(), clock.clone());
        let (overlays, held_inputs) = (Overlays::new(backend.clone()), HeldInputs::new(clock));
        let (app_locks, clipboard_lock, installed_apps, typed_secrets) = Default::default();
        Self {
            backend,
            browsers,
            overlays,
            app_locks,
            clipboard_lock,
            clipboard_keeper,
            installed_apps,
            held_inputs,
            typed_secrets,
        }
    }

    pub fn for_call<'a>(
        &'a self,
        memory: &'a Mutex<Memory>,
        settings: &'a Settings,
        text_reader: &'a dyn TextReader,
        caller: &'a Caller,
        access: Access<'a>,
        deadline: Deadline,
    ) -> Desktop<'a> {
        Desktop {
            shared: self,
            backend: &*self.backend,
            memory,
            settings,
            text_reader,
            caller,
            access,
            sent: Rc::default(),
            deadline,
        }
    }

    /// A list that may be a few seconds old, since a policy needs it for every call.
    pub fn installed_apps(&self, caller: &Caller, now: Instant) -> Arc<[Program]> {
        const MAX_AGE: Duration = Duration::from_secs(10);
        let known = self.installed_apps.lock().clone().filter(|(listed, _)| now < *listed + MAX_AGE);
        let listing = known.unwrap_or_else(|| (now, self.backend.installed_apps(caller).unwrap_or_default().into()));
        self.installed_apps.lock().insert(listing).1.clone()
    }

    pub fn is_connected(&self) -> bool {
        let capabilities = self.backend.capabilities(&Deadline::after(Duration::from_secs(2)));
        capabilities.iter().all(|capability| capability.available || !capability.name.is_essential())
    }

    pub fn holds_clipboard(&self) -> bool {
        self.backend.holds_clipboard() || self.clipboard_keeper.has_displaced()
    }

    pub fn shut_down(&self) {
        self.held_inputs.release(|_| true);
        self.clipboard_keeper.shut_down();
        self.backend.shut_down();
    }
}

impl<'a> Desktop<'a> {
    /// For a step of this call, which has sent nothing yet. What it sends counts for this call too.
    pub fn for_step(&self) -> Self {
        Self { sent: self.sent.child(), ..self.clone() }
    }

    pub fn with_deadline(&self, deadline: Deadline) -> Self {
        Self { deadline, ..self.clone() }
    }

    pub fn within(&self, time: Duration) -> Self {
        self.with_deadline(self.deadline.at_most(time))
    }

    /// A pause cancels a call, but that stops neither work on a detached deadline nor a request that does not wait.
    pub(super) fn check_pause(&self) -> Result<()> {
        self.settings.pause.check()
    }

    /// `None` if no models are installed, or the config has OCR switched off.
    pub fn text_reader(&self) -> Option<&'a dyn TextReader> {
        Some(self.text_reader).filter(|reader| self.settings.ocr.enabled && reader.is_available())
    }

    /// The windows that the policy lets the caller see, front to back.
    pub fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.partition_by_policy()?.0)
    }

    /// The permitted windows, and the denied ones.
    pub fn partition_by_policy(&self) -> Result<(Vec<Window>, Vec<Window>)> {
        let (mut permitted, mut denied) = self.partition_with_stand_ins()?;
        permitted.retain(|window| !window.is_stand_in());
        denied.retain(|window| !window.is_stand_in());
        Ok((permitted, denied))
    }

    /// The stand-ins that the policy lets the caller see.
    pub fn stand_ins(&self) -> Result<Vec<Window>> {
        Ok(self.partition_with_stand_ins()?.0.into_iter().filter(Window::is_stand_in).collect())
    }

    pub fn partition_with_stand_ins(&self) -> Result<(Vec<Window>, Vec<Window>)> {
        let listing = self.memory.lock().begin_listing();
        let (mut windows, masking) = (self.backend.windows(&self.deadline)?, self.masking());
        windows.iter_mut().for_each(|window| masking.window(window));
        self.memory.lock().end_listing(listing, &windows);
        Ok(self.access.partition(&windows))
    }

    /// The titles that a panel's task list must not give away.
    pub(super) fn denied_titles(&self) -> Result<Vec<String>> {
        let denied = if self.access.restricts_apps() { self.partition_by_policy()?.1 } else { Vec::new() };
        Ok(denied.into_iter().filter(|window| !window.is_shell()).map(|window| window.title).collect())
    }

    pub fn window(&self, id: WindowId) -> Result<Option<Window>> {
        Ok(self.partition_with_stand_ins()?.0.into_iter().find(|window| window.id == id))
    }

    /// A window as it is now. `None` if it has closed.
    pub fn refreshed(&self, window: &Window) -> Result<Option<Window>> {
        Ok(self.window(window.id)?.filter(|now| !self.has_reused_id(now, window)))
    }

    /// The windows of a window's app, and the dialogs that other processes show for it.
    pub fn related_windows(&self, window: &Window) -> Result<Vec<Window>> {
        let is_own = |other: &Window| is_related(other, window) && !self.has_reused_id(other, window);
        Ok(self.windows()?.into_iter().filter(is_own).collect())
    }

    /// X11 gives the ids of a process that has ended to the next one that connects. Another pid alone does not show that,
    /// since a window may be put down to its host process at one time and to its app at another.
    pub fn has_reused_id(&self, new: &Window, old: &Window) -> bool {
        let (was, now) = (old.app.pid, new.app.pid);
        new.id == old.id && was != now && was != 0 && now != 0 && !self.backend.is_running(was)
    }

    /// Keeps other actions out of a window's app.
    pub fn lock_app(&self, window: &Window) -> Result<KeyedGuard> {
        self.shared.app_locks.take(app_key(window), &self.deadline)
    }

    pub fn lock_process(&self, pid: u32) -> Result<KeyedGuard> {
        self.shared.app_locks.take(pid.into(), &self.deadline)
    }

    pub fn held_inputs(&self) -> &'a HeldInputs {
        &self.shared.held_inputs
    }

    /// Whether any input may have left. Until it has, a failure is a refusal, and safe to retry.
    pub fn has_sent(&self) -> bool {
        self.sent.is_set()
    }
}

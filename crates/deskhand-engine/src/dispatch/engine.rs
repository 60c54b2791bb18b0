use super::reply::Reply;
use super::{pausing, runner, table};
use crate::context::CallContext;
use crate::desktop::SharedDesktop;
use crate::locate::gaps;
use crate::op::Op;
use crate::ops::read_more::ReadMore;
use crate::policy::{Access, Policy};
use crate::protocol::printer::Printer;
use crate::protocol::request::Request;
use crate::protocol::spec::{Exposure, PauseRule};
use crate::services::Services;
use crate::session::Session;
use crate::session::memory::{Memory, SessionState};
use crate::session::refs::RefNumbers;
use crate::settings::Settings;
use deskhand_model::{Backend, Browsers, Cancelled, Clock, Deadline};
use parking_lot::Mutex;
use std::sync::Arc;

/// Runs requests against one desktop, from any number of threads.
pub struct Engine {
    desktop: SharedDesktop,
    memory: Mutex<Memory>,
    clock: Arc<dyn Clock>,
}

impl Engine {
    /// Without `ref_numbers` there are no refs, as in a process that will not outlive its call.
    pub fn new(
        backend: Arc<dyn Backend>,
        browsers: Box<dyn Browsers>,
        ref_numbers: Option<RefNumbers>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self {
            desktop: SharedDesktop::new(backend, browsers, clock.clone()),
            memory: Mutex::new(Memory::new(ref_numbers)),
            clock,
        }
    }

    pub fn call(&self, request: &Request, settings: &Settings, services: &Services, cancelled: Cancelled) -> Reply {
        let entry = match table::find(&request.op, |_| true) {
            Ok(entry) => entry,
            Err(error) => return Reply::of(&request.op, Err(error)),
        };
        let obeys_pause = entry.spec.pause == PauseRule::Obeys;
        let _in_use = obeys_pause.then(|| settings.pause.mark_in_use());
        let cancelled = if obeys_pause { pausing::or_paused(cancelled, &settings.pause) } else { cancelled };
        let mut was_paused = false;
        if entry.spec.exposure != Exposure::OnlyAsCommand {
            let is_known = self.memory.lock().sessions.contains_key(&request.session);
            was_paused = obeys_pause && settings.pause.take_notice(&request.session, is_known);
            self.memory.lock().touch(&request.session, self.clock.now());
        }
        let call = entry.parse(&request.params);
        let deadline = Deadline::with_clock(
            self.clock.clone(),
            call.as_ref().map(|call| call.timeout).unwrap_or_default(),
            cancelled,
        );
        let denies_apps = settings.policies.iter().any(Policy::denies_apps);
        let installed =
            if denies_apps { self.desktop.installed_apps(&request.caller, self.clock.now()) } else { Arc::default() };
        let access = Access { policies: &settings.policies, caller: request.caller_kind, installed: &installed };
        let for_call = |session: &mut SessionState| session.named_windows.for_call(request, &entry.spec);
        let named_windows = self.memory.lock().sessions.get_mut(&request.session).map(for_call);
        let cx = CallContext {
            request,
            settings,
            services,
            access,
            desktop: self.desktop.for_call(
                &self.memory,
                settings,
                services.text_reader,
                &request.caller,
                access,
                deadline,
            ),
            session: Session::new(&self.memory, &request.session),
            spec: &entry.spec,
            find_operation: |name| table::find(name, |_| true).ok().map(|entry| (&entry.spec, entry.command())),
            is_step: false,
            named_windows: named_windows.unwrap_or_default(),
            default_window: None,
            lists_changes: true,
            takes_pictures: false,
            record: Default::default(),
        };
        let printer = Printer::new(&cx.named_windows, None);
        let mut finished = runner::run(&cx, entry, &request.params, None, |cx| call?.run(cx, printer));
        finished.outcome.summary.warnings.extend(was_paused.then(|| pausing::NOTICE.into()));
        let mut reply = finished.into_reply(&request.op);
        [&reply.text, &reply.stderr].into_iter().for_each(|text| gaps::record_offer(&cx, text));
        // A model cannot pipe a result through `head`, and one that overflows its context ends the conversation.
        if request.caller_kind.is_agent() && entry.spec.name() != ReadMore::SPEC.name() {
            reply.text = cx.session.state().long_results.first_page(reply.text);
            reply.shorten_stderr();
        }
        reply
    }

    /// Whether the desktop can still be reached.
    pub fn is_connected(&self) -> bool {
        self.desktop.is_connected()
    }

    /// Whether ending now would lose something of the person's.
    pub fn is_needed(&self) -> bool {
        self.desktop.holds_clipboard()
    }

    /// Releases everything that is held on the desktop.
    pub fn shut_down(&self) {
        self.desktop.shut_down();
    }
}

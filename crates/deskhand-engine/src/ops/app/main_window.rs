//! Finds the main window of a launch, past its splash screen or in an instance that was running.

use crate::ops::prelude::*;
use crate::tree::windows::main_first;
use deskhand_model::{Kind, Launch, Launched, Program};
use std::path::Path;
use std::time::Instant;

pub const POLL: Duration = Duration::from_millis(25);

pub struct MainWindowSearch<'a> {
    cx: &'a CallContext<'a>,
    request: &'a Launch<'a>,
    program: &'a Program,
    launched: &'a dyn Launched,
    /// All windows, before the launch.
    before: &'a [Window],
    /// What still looks like a splash screen by then is all that the app has.
    splash_deadline: Instant,
    splash_seen_at: Option<Instant>,
    exited_at: Option<Instant>,
    /// When the app was first seen to have started, with no window.
    windowless_since: Option<Instant>,
    /// Whether a window of an unknown process has opened.
    has_seen_unknown: bool,
}

/// Whether a window's title has the name of a file that was to be opened.
pub fn shows_document(request: &Launch, window: &Window) -> bool {
    let given = request.documents.iter().chain(request.arguments);
    let files = given.map(Path::new).filter(|path| request.caller.resolve(path).is_file());
    files.filter_map(|path| path.file_name()?.to_str()).any(|name| window.title.contains(name))
}

impl<'a> MainWindowSearch<'a> {
    pub fn new(
        cx: &'a CallContext<'a>,
        request: &'a Launch<'a>,
        program: &'a Program,
        launched: &'a dyn Launched,
        before: &'a [Window],
    ) -> Self {
        let splash_deadline = cx.deadline().now() + cx.deadline().left() * 2 / 3;
        Self {
            cx,
            request,
            program,
            launched,
            before,
            splash_deadline,
            splash_seen_at: None,
            exited_at: None,
            windowless_since: None,
            has_seen_unknown: false,
        }
    }

    /// Returns the window, and the words for how it came about.
    pub fn wait(&mut self) -> Result<(Window, &'static str)> {
        self.cx.deadline().poll(POLL, || self.look())?.ok_or_else(|| {
            let (name, pid) = (quoted(self.request.name), self.launched.pid());
            let outcome = if self.has_seen_unknown {
                "nothing shows whether a new window is its own"
            } else {
                "has shown no window"
            };
            let message = format!("{name} started as process {pid}, and {outcome}.");
            Code::Timeout.error(message, "Look with `deskhand window list`.")
        })
    }

    fn look(&mut self) -> Result<Option<(Window, &'static str)>> {
        /// A launcher may exit before the running instance has opened the window that it asked for.
        const HANDOVER_TIMEOUT: Duration = Duration::from_millis(2500);
        let (deadline, launched, exit) = (self.cx.deadline(), self.launched, self.launched.exit());
        let (mut windows, _) = self.cx.desktop.partition_with_stand_ins()?;
        let stand_ins: Vec<_> = windows.extract_if(.., |window| window.is_stand_in()).collect();
        // The window of an app that had just ended may still have been listed.
        let is_old =
            |own: &Window| self.before.iter().any(|old| old.id == own.id && !self.cx.desktop.has_reused_id(own, old));
        let (old, mut new): (Vec<_>, Vec<_>) = windows.into_iter().partition(is_old);
        self.has_seen_unknown = new.iter().any(|window| window.app.pid == 0);
        let has_taken_over = |window: &Window| launched.resembles(window) || shows_document(self.request, window);
        // A launcher may also wait for the running instance, until a dialog there has been answered.
        let has_joined = |window: &Window| {
            !self.request.apart && self.program.has_window(window) && self.before.iter().any(|old| old.same_app(window))
        };
        new.retain(|window| launched.owns(window) || has_joined(window) || (exit.is_some() && has_taken_over(window)));
        if new.is_empty()
            && !old.iter().any(|window| !window.is_shell() && launched.owns(window))
            && let Some(app) = self.windowless_app(&stand_ins)
        {
            return Ok(Some((app, "launched with no window:")));
        }
        match exit {
            _ if new.iter().any(|window| !window.is_shell()) => Ok(self.choose(new)?.map(|main| (main, "launched"))),
            Some(Err(how)) => Err(Code::ActionFailed.error(
                format!("{} ended with {how} before it had a window.", quoted(self.request.name)),
                "Check its arguments, or run it from a terminal.",
            )),
            Some(Ok(())) => {
                let is_late = deadline.since(*self.exited_at.get_or_insert(deadline.now())) > HANDOVER_TIMEOUT;
                // Another app of the same program is not what was asked for, as Writer is not Calc.
                let is_wanted = |window: &Window| {
                    self.program.has_window(window)
                        || (launched.resembles(window) && shows_document(self.request, window))
                };
                let running = old.into_iter().filter(|window| !window.is_shell() && is_wanted(window));
                let likeliest =
                    running.min_by_key(|window| (!shows_document(self.request, window), window.is_dialog()));
                Ok(likeliest.filter(|_| is_late).map(|window| (window, "handed over to the running")))
            }
            None => Ok(None),
        }
    }

    /// The app's stand-in, once it has run for a while with no window. A Mac's document apps open their first only when
    /// they are activated.
    fn windowless_app(&mut self, stand_ins: &[Window]) -> Option<Window> {
        const WINDOW_TIMEOUT: Duration = Duration::from_secs(3);
        let app = stand_ins.iter().find(|app| self.request.documents.is_empty() && self.launched.owns(app))?;
        let deadline = self.cx.deadline();
        (deadline.since(*self.windowless_since.get_or_insert(deadline.now())) > WINDOW_TIMEOUT).then(|| app.clone())
    }

    /// The main one of the app's new windows, unless that is yet to come.
    fn choose(&mut self, mut windows: Vec<Window>) -> Result<Option<Window>> {
        /// How long after a splash screen has gone the main window may come.
        const GAP_TIMEOUT: Duration = Duration::from_secs(2);
        let (deadline, mut dialog) = (self.cx.deadline(), None);
        windows.retain(|window| !window.is_shell() || window.kind == Kind::Backdrop);
        windows.sort_by_key(|window| (window.is_shell(), main_first(window)));
        if deadline.now() > self.splash_deadline {
            return Ok(windows.into_iter().next());
        }
        for window in windows {
            if window.is_shell() || is_splash(self.cx, &window)? {
                self.splash_seen_at = Some(deadline.now());
            } else if !window.is_dialog() || window.modal {
                return Ok(Some(window));
            } else {
                dialog.get_or_insert(window);
            }
        }
        // A dialog beside the splash screen, such as a tip, is not the app yet. Reading often would slow its loading.
        match self.splash_seen_at.is_some_and(|seen| deadline.since(seen) < GAP_TIMEOUT) {
            true => deadline.sleep(4 * POLL).map(|()| None),
            false => Ok(dialog),
        }
    }
}

/// Whether a window only says that the app is loading. Many have no type that says so.
fn is_splash(cx: &CallContext, window: &Window) -> Result<bool> {
    const READ_TIMEOUT: Duration = Duration::from_secs(3);
    let screens = cx.desktop.capture().screens().unwrap_or_default();
    if screens.iter().all(|screen| window.bounds.area() > screen.bounds.area() / 2) {
        return Ok(false);
    }
    match cx.desktop.within(READ_TIMEOUT).trees().read_after_input(window, &Read::default()) {
        Ok(view) if view.degraded.is_none() => Ok(only_shows_loading(&view)),
        // A window that closes during the read seems to have no tree.
        Ok(_) => Ok(cx.desktop.refreshed(window)?.is_none()),
        Err(error) if error.is_kind(ErrorKind::Cancelled) => Err(error),
        // An app that is loading may not answer.
        Err(error) => Ok(matches!(error.code, Code::Timeout | Code::AppUnresponsive | Code::WindowNotFound)),
    }
}

/// It has neither a frame nor a control, or it has a fixed size and shows progress, with at most Skip and Cancel.
fn only_shows_loading(view: &View) -> bool {
    let nodes = || (1..view.len()).map(|index| &view[index]);
    let controls: Vec<_> = nodes().filter(|node| node.is_interactive() || node.role == Role::Document).collect();
    let is_bare = controls.is_empty() && (view.window.frame == view.window.bounds || !view.is_complete());
    let shows_progress = !view[0].is(States::RESIZABLE) && nodes().any(|node| node.role == Role::Progress);
    is_bare || (shows_progress && controls.len() <= 2 && controls.iter().all(|node| node.role == Role::Button))
}

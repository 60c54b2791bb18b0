//! Starts an app, and waits for its window.

use super::main_window::{MainWindowSearch, POLL, shows_document};
use super::report::{LaunchReport, LaunchedApp};
use crate::action::arrange::arrange;
use crate::action::report_new_window;
use crate::ops::prelude::*;
use crate::protocol::changes::Changes;
use crate::tree::windows::topmost;

use deskhand_model::{Caller, CdpEndpoint, Launch, Program};

/// VS Code and its forks set this for the programs that their extensions start. An Electron app that inherits it runs as
/// Node, with no window.
const RUN_AS_NODE: &str = "ELECTRON_RUN_AS_NODE";

#[derive(Args, Clone)]
pub struct StartArgs {
    /// Also wait until its window can be read
    #[arg(long)]
    wait_ready: bool,
    /// Let `browser` control a Chromium or Electron app, by a port that any program on this machine can reach
    #[arg(long, add = NotInSteps)]
    pub cdp: bool,
    /// Let its window take the focus
    #[arg(long, action = ArgAction::SetTrue)]
    foreground: Foreground,
}

impl StartArgs {
    /// A launch that opens no documents, and may hand over to a running instance.
    pub fn request<'a>(
        &self,
        cx: &CallContext,
        name: &'a str,
        arguments: &'a [String],
        caller: &'a Caller,
    ) -> Launch<'a> {
        let (foreground, second_pointer) = (self.foreground.0, cx.settings.input.second_pointer);
        Launch { name, arguments, documents: &[], caller, apart: false, foreground, second_pointer }
    }

    pub fn start(&self, cx: &CallContext, request: &Launch, program: &Program) -> Result<LaunchReport> {
        let before = cx.desktop.windows()?;
        let switch = self.cdp.then(|| cx.desktop.system().browser_switch()).transpose()?;
        let arguments: Vec<_> = request.arguments.iter().cloned().chain(switch).collect();
        let mut caller = request.caller.clone();
        caller.environment.retain(|(name, _)| name != RUN_AS_NODE);
        let launched = cx.desktop.send().launch(&Launch { arguments: &arguments, caller: &caller, ..*request })?;
        let search = MainWindowSearch::new(cx, request, program, &*launched, &before);
        let (window, verb) = self.wait_for_main_window(cx, search)?;
        let connected = self.connect_if_asked(cx, &window);
        let changed = before.iter().all(|old| (old.id, &old.title) != (window.id, &window.title));
        let only_starts = request.documents.is_empty() && request.arguments.is_empty();
        let evidence = match changed && !window.is_stand_in() {
            true => Some(Evidence::WindowChange),
            // A window that is as it was does not show that its app has opened anything.
            false => (changed || only_starts || shows_document(request, &window)).then_some(Evidence::Readback),
        };
        let report = LaunchReport {
            changed: Some(changed),
            changes: blocking_dialog(cx, &window)?,
            disturbed: launched.disturbances(),
            ..report_of(verb, &window, evidence, connected.clone().ok().flatten())
        };
        Ok(match connected {
            Ok(_) => report,
            Err(error) => report.partial(error),
        })
    }

    pub fn without_cdp(&self) -> Self {
        Self { cdp: false, ..self.clone() }
    }

    /// Uses the window of an app that is running already.
    pub fn reuse(&self, cx: &CallContext, window: Window) -> Result<LaunchReport> {
        cx.retarget(&window);
        if self.foreground.0 {
            arrange(cx, std::slice::from_ref(&window), Arrange::Focus, "focus")?;
        }
        let window = self.wait_if_asked(cx, window)?;
        let cdp = self.connect_if_asked(cx, &window)?;
        Ok(LaunchReport {
            changed: Some(false),
            ..report_of("already running:", &window, Some(Evidence::Readback), cdp)
        })
    }

    fn wait_for_main_window(&self, cx: &CallContext, mut search: MainWindowSearch) -> Result<(Window, &'static str)> {
        let mut ready = None;
        loop {
            let (window, verb) = search.wait()?;
            cx.retarget(&window);
            if !self.wait_ready || window.is_stand_in() || ready == Some(window.id) {
                return Ok((window, verb));
            }
            // While one window gets ready, another may take over from it.
            match wait_for_tree(cx, &window) {
                Ok(_) => ready = Some(window.id),
                Err(error) if error.code == Code::WindowNotFound => cx.deadline().sleep(POLL)?,
                Err(error) => return Err(error),
            }
        }
    }

    fn wait_if_asked(&self, cx: &CallContext, window: Window) -> Result<Window> {
        if self.wait_ready { wait_for_tree(cx, &window).inspect(|ready| cx.set_window(ready)) } else { Ok(window) }
    }

    /// Connects to the browser now, and not at the first `browser` call, so that none of its dialogs is missed.
    fn connect_if_asked(&self, cx: &CallContext, window: &Window) -> Result<Option<CdpEndpoint>> {
        const LISTEN_TIMEOUT: Duration = Duration::from_secs(5);
        if !self.cdp {
            return Ok(None);
        }
        let waiting = cx.deadline().at_most(LISTEN_TIMEOUT);
        loop {
            match cx.desktop.system().browser(window) {
                Err(error) if error.is_kind(ErrorKind::NotListening) && waiting.left() > 4 * POLL => {
                    cx.deadline().sleep(4 * POLL)?
                }
                link => return link.map(|link| Some(link.endpoint())),
            }
        }
    }
}

/// Lists the dialog that must be answered before the window can be used, since the next call goes there.
fn blocking_dialog(cx: &CallContext, window: &Window) -> Result<Option<Changes>> {
    let (windows, mut changes) = (cx.desktop.windows()?, Changes::default());
    match topmost(window, &windows) {
        dialog if dialog.id != window.id => report_new_window(cx, dialog, &mut changes).map(|()| Some(changes)),
        _ => Ok(None),
    }
}

fn report_of(verb: &str, window: &Window, evidence: Option<Evidence>, cdp: Option<CdpEndpoint>) -> LaunchReport {
    let description = format!("{verb} {}", WindowRef::of(window).with_app());
    let app = LaunchedApp { pid: window.app.pid, cdp, window: Some(WindowRef::of(window)) };
    ActionReport::by_evidence(description, evidence).with_details(app)
}

/// Waits until a window has content that has stopped growing, or is known to have no tree.
fn wait_for_tree(cx: &CallContext, window: &Window) -> Result<Window> {
    const READ_INTERVAL: Duration = Duration::from_millis(150);
    /// An app that is still starting may show an empty window for seconds.
    const MAX_EMPTY_READS: u32 = 30;
    /// Chromium never builds a tree for a blank page, which looks like one that is about to get its tree.
    const UNBUILT_TIMEOUT: Duration = Duration::from_secs(4);
    let (mut size, mut empty_reads, mut grown_at) = (0, 0, cx.deadline().now());
    let ready = cx.deadline().poll(READ_INTERVAL, || {
        let window = cx.desktop.window(window.id)?.ok_or_else(Window::closed)?;
        let view = match cx.desktop.trees().read_after_input(&window, &Read::default()) {
            Err(error) if error.code == Code::AppUnresponsive => return Ok(None),
            view => view?,
        };
        // An empty read counts for more if the backend knows of a lasting cause.
        let weight =
            if view.degraded.as_ref().is_some_and(|cause| !cause.is_kind(ErrorKind::NotReady)) { 6 } else { 1 };
        empty_reads = if view.len() == 1 { empty_reads + weight } else { 0 };
        let grown = std::mem::replace(&mut size, view.len()) != view.len();
        if grown {
            grown_at = cx.deadline().now();
        }
        let is_whole =
            view.is_complete() || (view.degraded.is_some() && cx.deadline().since(grown_at) > UNBUILT_TIMEOUT);
        Ok((empty_reads > MAX_EMPTY_READS || (view.len() > 1 && is_whole && !grown)).then_some(window))
    });
    ready?
        .ok_or_else(|| Code::Timeout.error("The window opened, and could not be read in time.", "Try `deskhand see`."))
}

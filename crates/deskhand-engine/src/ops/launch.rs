use super::prelude::*;
use crate::act::disturbed;
use deskhand_model::{Caller, Launch as Start, Launched};
use std::time::Instant;

const POLL: Duration = Duration::from_millis(25);
const STARTING: Duration = Duration::from_secs(30);

/// Start an app with accessibility on, or use the one that is running; its window becomes the session's target
#[derive(Args)]
pub struct Launch {
    /// A program, a path, or an installed app's name
    name: String,
    /// Arguments for the app, which no shell sees
    #[arg(last = true)]
    args: Vec<String>,
    /// A file or address for it to open; may be given again
    #[arg(long, value_name = "FILE")]
    open: Vec<String>,
    /// Start another process even if one is running; on Linux it then has no session bus
    #[arg(long)]
    new_instance: bool,
    #[command(flatten)]
    starting: Starting,
}

/// Quit an app and start it again as it was started, with accessibility on
#[derive(Args)]
pub struct Relaunch {
    /// Kill it; unsaved work is lost
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    starting: Starting,
    #[command(flatten)]
    app: Named,
}

#[derive(Args)]
struct Starting {
    /// Also wait until its window can be read
    #[arg(long)]
    wait_ready: bool,
    /// Let `browser` control a Chromium or Electron app, by a port that any program on this machine can reach
    #[arg(long)]
    cdp: bool,
    /// Let its window take the focus
    #[arg(long)]
    foreground: bool,
}

impl Op for Launch {
    const SPEC: Spec = Spec {
        timeout: STARTING,
        ..Spec::action(
            "app launch",
            &["app launch gnome-calculator --wait-ready", "app launch mousepad --open notes.txt"],
        )
    };

    fn permit(&self, cx: &Cx) -> Result<()> {
        let program = cx.backend.find_app(&self.name, &cx.request.caller)?;
        if !(cx.may_run_commands()
            || (program.installed && self.args.is_empty() && self.open.is_empty() && !self.starting.cdp))
        {
            let message = "An agent may launch an installed app by its name. A program, a path, arguments or cdp need \
                           policy.allow_launch_commands.";
            return Err(crate::policy::denied("launch", message));
        }
        cx.permit_app(&program.names)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let caller = &cx.request.caller;
        let opened = self.open.iter().map(|what| openable(what, caller)).collect::<Result<Vec<_>>>()?;
        let names = cx.backend.find_app(&self.name, caller)?.names;
        let bare = self.args.is_empty() && opened.is_empty();
        let is_it = |window: &Window| {
            window.app.aliases.iter().any(|alias| names.iter().any(|name| name.eq_ignore_ascii_case(alias)))
        };
        let windows = cx.windows()?;
        let running = windows.iter().find(|window| !window.is_shell() && is_it(window));
        if let Some(window) =
            running.filter(|_| bare && !self.new_instance && !self.name.contains(std::path::is_separator))
        {
            return self.starting.arrive(cx, target::front(window, &windows).clone(), "already running:", None);
        }
        let second_pointer = cx.settings.config.input.second_pointer;
        let (apart, foreground) = (self.new_instance && running.is_some(), self.starting.foreground);
        let request = Start {
            name: &self.name,
            arguments: &self.args,
            documents: &opened,
            caller,
            apart,
            foreground,
            second_pointer,
        };
        let mut outcome = self.starting.start(cx, &request)?;
        if self.new_instance && windows.iter().any(|old| outcome.data["pid"] == old.app.pid) {
            outcome.text = outcome.text.replacen("confirmed", "partial", 1);
            let error = Code::ActionFailed
                .error("The app keeps to one process, which has taken the launch over.", "Work in that window.");
            outcome = outcome.with_effect(Effect::Partial, Some(error));
        }
        Ok(outcome)
    }
}

/// An address as it is, or a file by its whole path, which no app can take for a flag.
fn openable(what: &str, caller: &Caller) -> Result<String> {
    let path = caller.folder.join(what);
    let is_scheme = |scheme: &str| {
        scheme.len() > 1 && scheme.starts_with(char::is_alphabetic) && scheme.chars().all(char::is_alphanumeric)
    };
    match what.split_once(':') {
        _ if path.exists() => Ok(path.to_string_lossy().into()),
        Some((scheme, _)) if is_scheme(scheme) => Ok(what.into()),
        _ => Err(invalid(
            format!("There is no file {}.", quoted(&path.to_string_lossy())),
            "Name one that exists, or pass a new name after --.",
        )),
    }
}

impl Op for Relaunch {
    const SPEC: Spec =
        Spec { timeout: STARTING, ..Spec::action("app relaunch", &["app relaunch featherpad --wait-ready"]) };

    fn check(&self) -> Result<Duration> {
        require_target(&self.app.target())
    }

    fn permit(&self, cx: &Cx) -> Result<()> {
        if self.starting.cdp && !cx.may_run_commands() {
            return Err(crate::policy::denied("launch", "An agent needs policy.allow_launch_commands for cdp."));
        }
        cx.permit(&super::app::Quit::SPEC, false).and(cx.permit(&Launch::SPEC, false))
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let first = cx.family(&self.app.target(), Purpose::Act, true)?.swap_remove(0);
        let (command, caller) = cx.backend.command_of(first.app.pid, &cx.request.caller)?;
        let quit = super::app::quit(cx, &first, self.force)?;
        if quit.effect != Some(Effect::Confirmed) {
            return Ok(quit);
        }
        let second_pointer = cx.settings.config.input.second_pointer;
        let (name, arguments, foreground) = (&command[0], &command[1..], self.starting.foreground);
        self.starting.start(
            cx,
            &Start { name, arguments, documents: &[], caller: &caller, apart: false, foreground, second_pointer },
        )
    }
}

impl Starting {
    fn start(&self, cx: &mut Cx, request: &Start) -> Result<Outcome> {
        /// A launcher may end before the window that it asked a running instance for is there.
        const HAND_OVER: Duration = Duration::from_millis(2500);
        let (before, name) = (cx.windows()?, request.name);
        let switch = self.cdp.then(|| cx.engine.browsers.switch()).transpose()?;
        let arguments: Vec<_> = request.arguments.iter().cloned().chain(switch).collect();
        let launched = cx.backend.launch(&Start { arguments: &arguments, ..*request }, &cx.deadline)?;
        cx.sent = true;
        let mut ended = None;
        let found = cx.deadline.poll(POLL, || {
            let (old, new): (Vec<_>, Vec<_>) = cx
                .windows()?
                .into_iter()
                .filter(|window| !window.is_shell())
                .partition(|window| before.iter().any(|old| old.id == window.id));
            let exit = launched.exit();
            if let Some(window) =
                new.into_iter().find(|window| launched.owns(window) || (exit.is_some() && launched.resembles(window)))
            {
                return Ok(Some((window, "launched")));
            }
            match exit {
                Some(Err(how)) => Err(Code::ActionFailed.error(
                    format!("{} ended with {how} before it had a window.", quoted(name)),
                    "Check its arguments, or run it from a terminal.",
                )),
                Some(Ok(())) if ended.get_or_insert_with(Instant::now).elapsed() > HAND_OVER => Ok(old
                    .into_iter()
                    .find(|window| launched.resembles(window))
                    .map(|window| (window, "handed over to the running"))),
                _ => Ok(None),
            }
        })?;
        let no_window = || {
            let message = format!("{} started as process {}, and has shown no window.", quoted(name), launched.pid());
            Code::Timeout.error(message, "Look with `deskhand window list`.")
        };
        let (window, how) = found.ok_or_else(no_window)?;
        let mut outcome = self.arrive(cx, window, how, Some(&*launched))?;
        outcome.data["changed"] = cx
            .named
            .as_ref()
            .is_some_and(|now| before.iter().all(|old| (old.id, &old.title) != (now.id, &now.title)))
            .into();
        Ok(outcome)
    }

    fn arrive(&self, cx: &mut Cx, mut window: Window, how: &str, launched: Option<&dyn Launched>) -> Result<Outcome> {
        cx.session().target = Some(cx.named.insert(window.clone()).clone());
        if self.foreground && launched.is_none() {
            cx.rearrange(std::slice::from_ref(&window), Arrange::Focus, "focus")?;
        }
        if self.wait_ready {
            window = cx.named.insert(await_tree(cx, window)?).clone();
        }
        let unreached = self.cdp.then(|| await_browser(cx, &window).err()).flatten();
        let effect = match &unreached {
            Some(error) if launched.is_none() => return Err(error.clone()),
            Some(_) => Effect::Partial,
            None => Effect::Confirmed,
        };
        let mut text = format!("{effect}: {how} {}", target::line(&window));
        let evidence = if launched.is_some() { "window_change" } else { "readback" };
        let mut data = json!({"pid": window.app.pid, "changed": false, "evidence": [evidence]});
        disturbed(launched.map(|launched| launched.disturbances()).unwrap_or_default(), &mut data, &mut text);
        Ok(Outcome::new(data, text).with_effect(effect, unreached))
    }
}

/// Connecting now, and not at the first `browser` call, is what lets us know of every dialog.
fn await_browser(cx: &Cx, window: &Window) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(5);
    let is_late = || cx.browser(window).is_err_and(|error| error.is_kind("not_listening"));
    cx.deadline.at_most(PATIENCE).until(4 * POLL, || Ok(!is_late()))?;
    cx.browser(window).map(drop)
}

/// Waits until a window has content that has stopped growing, or is known to have no tree.
fn await_tree(cx: &Cx, window: Window) -> Result<Window> {
    const BETWEEN: Duration = Duration::from_millis(150);
    let (mut size, mut treeless) = (0, 0);
    let ready = cx.deadline.poll(BETWEEN, || {
        let window = cx.windows()?.into_iter().find(|now| now.id == window.id).ok_or_else(Window::closed)?;
        let view = cx.read(&window, &Read::default(), true)?;
        // An app that is on its way up may show an empty window for seconds.
        let wait = if view.thin.as_ref().is_some_and(|thin| !thin.is_kind("not_ready")) { 6 } else { 1 };
        treeless = if view.len() == 1 { treeless + wait } else { 0 };
        let grown = std::mem::replace(&mut size, view.len()) != view.len();
        Ok((treeless > 30 || (view.len() > 1 && view.is_complete() && !grown)).then_some(window))
    });
    ready?
        .ok_or_else(|| Code::Timeout.error("The window opened, and could not be read in time.", "Try `deskhand see`."))
}

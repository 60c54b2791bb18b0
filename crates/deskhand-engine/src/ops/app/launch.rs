use super::quit::{Quit, quit};
use super::report::{LaunchReport, LaunchedApp};
use super::start::StartArgs;
use crate::ops::prelude::*;
use crate::policy::denied;
use crate::tree::windows::topmost;
use deskhand_model::{Caller, Launch as LaunchRequest};

const LAUNCH_TIMEOUT: Duration = Duration::from_secs(30);

/// Start an app with accessibility on, or use the one that is running; its window becomes the session's target
#[derive(Args)]
pub struct Launch {
    /// A program, a path, or an installed app's name
    name: Name,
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
    start_args: StartArgs,
}

/// Quit an app and start it again as it was started, with accessibility on
#[derive(Args)]
pub struct Relaunch {
    /// Kill it; unsaved work is lost
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    start_args: StartArgs,
    #[command(flatten)]
    app: AppArgs,
}

impl Op for Launch {
    const SPEC: Spec = Spec {
        timeout: LAUNCH_TIMEOUT,
        launches: true,
        ..Spec::action(
            "app launch",
            &["app launch gnome-calculator --wait-ready", "app launch mousepad --open notes.txt"],
        )
    };

    type Output = LaunchReport;

    fn permit(&self, cx: &CallContext) -> Result<()> {
        let program = cx.desktop.system().find_app(&self.name)?;
        if !cx.access.may_run_commands() {
            if !program.installed || !self.args.is_empty() || self.start_args.cdp {
                let message = "An agent may launch an installed app by its name. A program, a path, arguments or cdp need \
                               policy.allow_launch_commands.";
                return Err(denied(ErrorKind::Launch, message));
            }
            if !self.open.is_empty() && !program.opens_documents {
                let message = "The app is not known to open documents, so open needs policy.allow_launch_commands.";
                return Err(denied(ErrorKind::Launch, message));
            }
            if !self.open.iter().all(|given| is_web_address(given)) {
                cx.access.permit_files()?;
            }
        }
        cx.access.permit_app(&program.names)
    }

    fn run(self, cx: &CallContext) -> Result<LaunchReport> {
        let caller = &cx.request.caller;
        let documents = self.open.iter().map(|given| document(given, caller)).collect::<Result<Vec<_>>>()?;
        let program = cx.desktop.system().find_app(&self.name)?;
        let windows = cx.desktop.windows()?;
        let running = windows.iter().find(|window| !window.is_shell() && program.has_window(window));
        let may_reuse = self.has_no_arguments() && !self.new_instance && !self.name.contains(std::path::is_separator);
        if let Some(window) = running.filter(|_| may_reuse) {
            return self.start_args.reuse(cx, topmost(window, &windows).clone());
        }
        let request = LaunchRequest {
            documents: &documents,
            apart: self.new_instance && running.is_some(),
            ..self.start_args.request(cx, &self.name, &self.args, caller)
        };
        let report = self.start_args.start(cx, &request, &program)?;
        if self.new_instance && windows.iter().any(|old| old.app.pid == report.details.pid) {
            let message = "The app allows only one process, and the running one has taken over the launch.";
            return Ok(report.partial(Code::ActionFailed.error(message, "Work in that window.")));
        }
        Ok(report)
    }
}

impl Launch {
    fn has_no_arguments(&self) -> bool {
        self.args.is_empty() && self.open.is_empty()
    }
}

/// Other schemes lead to the person's files, or to an app's own commands.
fn is_web_address(given: &str) -> bool {
    given.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()))
}

/// A URL as it is, or a file by its absolute path, which no app can mistake for a flag.
fn document(given: &str, caller: &Caller) -> Result<String> {
    let path = caller.resolve(given);
    let is_scheme = |scheme: &str| {
        scheme.len() > 1 && scheme.starts_with(char::is_alphabetic) && scheme.chars().all(char::is_alphanumeric)
    };
    match given.split_once(':') {
        _ if path.exists() && !is_web_address(given) => Ok(path.to_string_lossy().into()),
        Some((scheme, _)) if is_scheme(scheme) => Ok(given.into()),
        _ => Err(Code::InvalidArgs.error(
            format!("There is no file {}.", quoted(&path.to_string_lossy())),
            "Name one that exists, or pass a new name after --.".to_owned(),
        )),
    }
}

impl Op for Relaunch {
    const SPEC: Spec = Spec {
        timeout: LAUNCH_TIMEOUT,
        launches: true,
        ..Spec::action("app relaunch", &["app relaunch featherpad --wait-ready"])
    };

    type Output = LaunchReport;

    fn check(&self) -> Result<Duration> {
        self.app.target().require()
    }

    fn permit(&self, cx: &CallContext) -> Result<()> {
        if self.start_args.cdp && !cx.access.may_run_commands() {
            return Err(denied(ErrorKind::Launch, "An agent needs policy.allow_launch_commands for cdp."));
        }
        cx.access.permit_operation(&Quit::SPEC).and(cx.access.permit_operation(&Launch::SPEC))
    }

    fn run(self, cx: &CallContext) -> Result<LaunchReport> {
        let first = locate::app_windows(cx, &self.app.target(), Purpose::Act, true)?.swap_remove(0);
        let (command, caller, program) = cx.desktop.system().restart_command(&first.app)?;
        if self.start_args.cdp {
            cx.desktop.system().check_browser_switch(&command)?;
        }
        let report = quit(cx, &first, self.force)?;
        if report.effect != Effect::Confirmed {
            return Ok(report.map_details(|old| LaunchedApp { pid: old.pid, cdp: None, window: None }));
        }
        let request = self.start_args.request(cx, &command[0], &command[1..], &caller);
        match self.start_args.start(cx, &request, &program) {
            // An app that is not Chromium may end at a switch that it does not know.
            Err(error) if self.start_args.cdp && error.code == Code::ActionFailed => {
                let report = self.start_args.without_cdp().start(cx, &request, &program)?;
                let why = error.prefixed("The app runs again, without cdp. With it, ");
                Ok(report.partial(why.with_hint("Only Chromium and Electron take --cdp. Use `deskhand see`.")))
            }
            started => started,
        }
    }
}

use super::prelude::*;
use crate::act::disturbed;
use crate::tree::diff::Report;
use std::time::Instant;

const POLL: Duration = Duration::from_millis(25);

/// List the apps that have windows
#[derive(Args)]
pub struct List {}

/// Start an app, with accessibility on, and wait for its window; it becomes the session's target
#[derive(Args)]
pub struct Launch {
    /// A program, a path, or an installed app's name
    name: String,
    /// Arguments for the app, which no shell sees
    #[arg(last = true)]
    args: Vec<String>,
    /// Also wait until its window can be read
    #[arg(long)]
    wait_ready: bool,
    /// Let its window take the focus
    #[arg(long)]
    foreground: bool,
}

/// Ask an app to close its windows, and wait until it has ended
#[derive(Args)]
pub struct Quit {
    /// The app, as for --app
    #[arg(conflicts_with_all = ["app", "pid"])]
    name: Option<String>,
    /// Kill it; unsaved work is lost
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    target: Target,
}

impl Op for List {
    const SPEC: Spec = Spec {
        command: "app list",
        touches: Touches::Nothing,
        offered: Offered::Everywhere,
        timeout: READ_TIME,
        examples: &["app list"],
    };

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let windows = cx.windows()?;
        let (mut apps, mut lines) = (Vec::new(), Vec::new());
        let same = |a: &Window, b: &Window| a.same_app(b) && a.app.name == b.app.name;
        for (index, first) in windows
            .iter()
            .enumerate()
            .filter(|(index, window)| !windows[..*index].iter().any(|earlier| same(earlier, window)))
        {
            let own: Vec<_> = windows[index..].iter().filter(|window| same(window, first)).collect();
            let focused = own.iter().any(|window| window.focused);
            lines.push(format!(
                "{} pid={} windows={}{}",
                word(&first.app.name),
                first.app.pid,
                own.len(),
                if focused { " focused" } else { "" }
            ));
            apps.push(json!({"name": first.app.name, "pid": first.app.pid, "windows": own.len(), "focused": focused}));
        }
        Ok(Outcome::new(
            json!({"apps": apps}),
            if lines.is_empty() { "No app has a window.".into() } else { lines.join("\n") },
        ))
    }
}

impl Op for Launch {
    const SPEC: Spec = Spec {
        command: "app launch",
        touches: Touches::App,
        offered: Offered::Everywhere,
        timeout: Duration::from_secs(30),
        examples: &["app launch gnome-calculator", "app launch mousepad -- notes.txt"],
    };

    fn permit(&self, cx: &Cx) -> Result<()> {
        let program = cx.backend.find_app(&self.name, &cx.request.caller)?;
        if !(cx.may_run_commands() || (program.installed && self.args.is_empty())) {
            let message = "An agent may launch an installed app by its name. A program, a path or arguments need \
                           policy.allow_launch_commands.";
            return Err(crate::policy::denied("launch", message));
        }
        cx.permit_app(&program.names)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        /// A launcher may end before the window that it asked a running instance for is there.
        const HAND_OVER: Duration = Duration::from_millis(2500);
        let before = cx.windows()?;
        let request = deskhand_model::Launch {
            name: &self.name,
            arguments: &self.args,
            caller: &cx.request.caller,
            foreground: self.foreground,
        };
        let launched = cx.backend.launch(&request, &cx.deadline)?;
        cx.sent = true;
        let mut ended = None;
        let found = cx.deadline.poll(POLL, || {
            let (old, new): (Vec<_>, Vec<_>) = cx
                .windows()?
                .into_iter()
                .filter(|window| !window.shell)
                .partition(|window| before.iter().any(|old| old.id == window.id));
            let exit = launched.exit();
            if let Some(window) =
                new.into_iter().find(|window| launched.owns(window) || (exit.is_some() && launched.resembles(window)))
            {
                return Ok(Some((window, true)));
            }
            match exit {
                Some(Err(how)) => Err(Code::ActionFailed.error(
                    format!("{} ended with {how} before it had a window.", quoted(&self.name)),
                    "Run it from a terminal to see what it says.",
                )),
                Some(Ok(())) if ended.get_or_insert_with(Instant::now).elapsed() > HAND_OVER => {
                    Ok(old.into_iter().find(|window| launched.resembles(window)).map(|window| (window, false)))
                }
                _ => Ok(None),
            }
        })?;
        let no_window = || {
            Code::Timeout.error(
                format!("{} started as process {}, and has shown no window.", quoted(&self.name), launched.pid()),
                "Look with `deskhand window list`.",
            )
        };
        let (mut window, opened) = found.ok_or_else(no_window)?;
        cx.named = Some(window.clone());
        cx.session().target = Some(window.clone());
        if self.wait_ready {
            window = await_tree(cx, window)?;
            cx.named = Some(window.clone());
        }
        let mut text = format!(
            "confirmed: {} {}",
            if opened { "launched" } else { "handed over to the running" },
            target::line(&window)
        );
        let mut data = json!({"pid": window.app.pid, "changed": opened, "evidence": [if opened { "window_change" } else { "readback" }]});
        disturbed(launched.disturbances(), &mut data, &mut text);
        Ok(Outcome::new(data, text).with_effect(Effect::Confirmed, None))
    }
}

/// Waits until a window has content that has stopped growing, or is known to have no tree.
fn await_tree(cx: &Cx, window: Window) -> Result<Window> {
    const BETWEEN: Duration = Duration::from_millis(150);
    let (mut size, mut treeless) = (0, 0);
    let ready = cx.deadline.poll(BETWEEN, || {
        let window = cx.windows()?.into_iter().find(|now| now.id == window.id).ok_or_else(target::closed)?;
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

impl Op for Quit {
    const SPEC: Spec = Spec {
        command: "app quit",
        touches: Touches::App,
        offered: Offered::Everywhere,
        timeout: ACTION_TIME,
        examples: &["app quit --app mousepad", "app quit --pid 4242 --force"],
    };

    fn check(&self) -> Result<Duration> {
        if self.name.is_none() && self.target.is_empty() {
            Err(invalid("Quitting needs a target.", "Pass --app or --pid."))
        } else {
            Ok(Duration::ZERO)
        }
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        /// How long an app may take to end, or to say why it will not.
        const PATIENCE: Duration = Duration::from_secs(5);
        let target = Target { app: self.name.or(self.target.app), ..self.target };
        let (all, denied) = cx.all_windows()?;
        target::refuse_denied(&target, &all, &denied)?;
        let found = target::matching(&target, &all, true)?;
        if !found.iter().all(|window| window.same_app(found[0])) {
            return Err(target::listing(
                Code::AmbiguousTarget,
                "Several processes match:",
                "Name one by --pid.",
                &found,
            ));
        }
        let first = cx.named.insert(found[0].clone()).clone();
        if let Some(hidden) = denied.iter().find(|hidden| hidden.same_app(&first)) {
            return Err(crate::policy::denied_app(&hidden.app.name));
        }
        let _turn = cx.engine.turns.take(first.app.pid.into(), &cx.deadline)?;
        let own = |all: Vec<Window>| -> Vec<_> { all.into_iter().filter(|window| window.same_app(&first)).collect() };
        let before = own(all.clone());
        if self.force {
            cx.backend.kill(first.app.pid)?;
            cx.sent = true;
        } else {
            for window in before.iter().filter(|window| window.parent.is_none()) {
                cx.backend.close(window, &cx.deadline)?;
                cx.sent = true;
            }
        }
        let is_new = |window: &Window| before.iter().all(|old| old.id != window.id);
        let mut now = Vec::new();
        cx.deadline.at_most(PATIENCE.min(cx.deadline.left() / 2)).until(POLL, || {
            now = own(cx.windows()?);
            Ok(now.iter().any(is_new) || (now.is_empty() && !cx.backend.is_running(first.app.pid)))
        })?;
        let mut report = Report::default();
        before
            .iter()
            .filter(|old| now.iter().all(|window| window.id != old.id))
            .for_each(|closed| report.window(closed, false));
        let (effect, why) = match now.iter().find(|window| is_new(window)) {
            Some(dialog) => {
                report.window(dialog, true);
                crate::act::introduce(cx, dialog, &mut report)?;
                cx.session().target = Some(dialog.clone());
                (Effect::Partial, Some(format!("The app asks something first, in {}.", target::describe(dialog))))
            }
            None if now.len() == before.len() => {
                (Effect::SuspectedNoop, Some("The app has not closed any window.".into()))
            }
            None if !now.is_empty() => (Effect::Partial, Some(format!("{} stayed open.", plural(now.len(), "window")))),
            None if cx.backend.is_running(first.app.pid) => {
                (Effect::Partial, Some("Its windows have closed, but its process goes on.".into()))
            }
            None => (Effect::Confirmed, None),
        };
        let mut text = format!("{effect}: quit {} pid={}", word(&first.app.name), first.app.pid);
        let mut data = json!({"pid": first.app.pid, "evidence": if report.changes.is_empty() { json!([]) } else { json!(["window_change"]) }});
        report.write(&mut data, &mut text);
        let error =
            why.map(|why| Code::ActionFailed.error(why, "Answer what it asks, or pass --force and lose unsaved work."));
        Ok(Outcome::new(data, text).with_effect(effect, error))
    }
}

use super::prelude::*;
use crate::arranging::Ending;

/// List the apps that have windows
#[derive(Args)]
pub struct List {
    /// The apps that can be launched by name instead
    #[arg(long)]
    installed: bool,
}

/// Ask an app to close its windows, and wait until it has ended; a question about unsaved work is shown and left open
#[derive(Args)]
pub struct Quit {
    #[command(flatten)]
    app: Named,
    /// Kill it; unsaved work is lost
    #[arg(long)]
    force: bool,
}

/// Bring an app's front window to the person
#[derive(Args)]
pub struct Focus {
    #[command(flatten)]
    disturbing: Disturbing,
    #[command(flatten)]
    app: Named,
}

/// Minimise all windows of an app
#[derive(Args)]
pub struct Hide {
    #[command(flatten)]
    app: Named,
}

/// Bring back the minimised windows of an app, behind the person's
#[derive(Args)]
pub struct Unhide {
    #[command(flatten)]
    app: Named,
}

impl Op for List {
    const SPEC: Spec = Spec::read("app list", &["app list", "app list --installed"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        if self.installed {
            return installed(cx);
        }
        let mut windows = cx.windows()?;
        windows.retain(|window| window.kind != deskhand_model::Kind::Notification);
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

fn installed(cx: &Cx) -> Result<Outcome> {
    let programs = cx.backend.installed_apps(&cx.request.caller)?;
    let permitted = programs.into_iter().filter(|program| cx.permit_app(&program.names).is_ok());
    let mut names: Vec<_> = permitted.filter_map(|program| program.names.into_iter().next()).collect();
    names.sort_by_key(|name| name.to_lowercase());
    names.dedup();
    let lines: Vec<_> = names.iter().map(|name| word(name)).collect();
    let apps: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    Ok(Outcome::new(
        json!({"apps": apps}),
        if lines.is_empty() { "No app is installed.".into() } else { lines.join("\n") },
    ))
}

impl Op for Quit {
    const SPEC: Spec = Spec::action("app quit", &["app quit --app mousepad", "app quit --pid 4242 --force"]);

    fn check(&self) -> Result<Duration> {
        require_target(&self.app.target())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let first = cx.family(&self.app.target(), Purpose::Act, true)?.swap_remove(0);
        quit(cx, &first, self.force)
    }
}

/// Ends the process of a window, and so all its windows.
pub fn quit(cx: &mut Cx, of: &Window, force: bool) -> Result<Outcome> {
    let (mut windows, denied) = cx.all_windows()?;
    if let Some(hidden) = denied.iter().find(|hidden| hidden.same_app(of)) {
        return Err(crate::policy::denied_app(&hidden.app.name));
    }
    windows.retain(|window| window.same_app(of));
    let (backend, pid) = (cx.backend, of.app.pid);
    let closing = cx.close(&windows, if force { Ending::Kill } else { Ending::Quit }, || !backend.is_running(pid))?;
    let lingering = backend.is_running(pid).then_some("Its windows have closed, but its process goes on.");
    let mut outcome = closing.outcome(&format!("quit {} pid={pid}", word(&of.app.name)), windows.len(), lingering);
    outcome.data["pid"] = pid.into();
    Ok(outcome)
}

impl Op for Focus {
    const SPEC: Spec = Spec::action("app focus", &["app focus mousepad --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let windows = cx.family(&self.app.target(), Purpose::Act, false)?;
        let front = target::front(windows.iter().find(|window| !window.minimized).unwrap_or(&windows[0]), &windows);
        cx.session().target = Some(front.clone());
        cx.rearrange(std::slice::from_ref(front), Arrange::Focus, "focus")
    }
}

impl Op for Hide {
    const SPEC: Spec = Spec::action("app hide", &["app hide mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut windows = cx.family(&self.app.target(), Purpose::Act, false)?;
        // A dialog goes with its window, and may refuse to go by itself.
        windows.retain(|window| window.parent.is_none());
        cx.rearrange(&windows, Arrange::Hide, "hide")
    }
}

impl Op for Unhide {
    const SPEC: Spec = Spec::action("app unhide", &["app unhide mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut windows = cx.family(&self.app.target(), Purpose::Act, false)?;
        if !windows.iter().any(|window| window.minimized) {
            return Ok(Outcome::read_back(&format!("unhide {}", word(&windows[0].app.name)), false, None));
        }
        windows.retain(|window| window.minimized);
        cx.rearrange(&windows, Arrange::Restore, "unhide")
    }
}

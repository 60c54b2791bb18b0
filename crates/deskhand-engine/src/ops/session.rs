use super::prelude::*;
use crate::trace::{Options, Trace};

/// Start a session, which has its own last target, diff baseline and trace; any command with --session does so too
#[derive(Args)]
pub struct Start {
    /// Its name
    name: String,
    /// Keep typed text in the trace, where the app showed it; never a password
    #[arg(long)]
    record_text: bool,
    /// Keep a picture of the window before and after each action
    #[arg(long)]
    record_pictures: bool,
}

/// List the sessions that the daemon remembers
#[derive(Args)]
pub struct List {}

/// Forget a session, and let go of any button that it holds; its trace stays until `clean`
#[derive(Args)]
pub struct End {
    /// The session [default: that of --session]
    name: Option<String>,
}

const fn spec(command: &'static str, examples: &'static [&'static str]) -> Spec {
    Spec::managing(command, Touches::Nothing, examples)
}

impl Op for Start {
    const SPEC: Spec = spec("session start", &["session start invoices"]);

    fn check(&self) -> Result<Duration> {
        if self.name.is_empty() { Err(invalid("The name is empty.", "Give one.")) } else { Ok(Duration::ZERO) }
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        Trace::of(&cx.settings.state, &self.name)
            .set_options(Options { text: self.record_text, pictures: self.record_pictures })?;
        let mut memory = cx.memory();
        memory.touch(&self.name);
        memory.session(&self.name).jev_refused = None;
        let name = word(&self.name);
        let text = format!("session {name}\nPass --session {name} to other commands, or set DESKHAND_SESSION={name}.");
        Ok(Outcome::new(json!({"session": self.name}), text))
    }
}

impl Op for List {
    const SPEC: Spec = spec("session list", &["session list"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (windows, memory) = (cx.windows().unwrap_or_default(), cx.memory());
        let mut sessions: Vec<_> = memory.sessions.iter().collect();
        sessions.sort_by_key(|(name, _)| *name);
        let (mut listed, mut lines) = (Vec::new(), Vec::new());
        for (name, session) in sessions {
            let window = windows.iter().find(|window| session.target.as_ref().is_some_and(|last| last.id == window.id));
            let idle = session.used.map(|used| used.elapsed()).unwrap_or_default();
            let at = window.map(|window| format!(" in {}", target::line(window))).unwrap_or_default();
            lines.push(format!("{} idle={}s{at}", word(name), idle.as_secs()));
            listed.push(
                json!({"name": name, "idle_ms": idle.as_millis() as u64, "window": window.map(target::window_json)}),
            );
        }
        let text = if lines.is_empty() { "There are no sessions.".into() } else { lines.join("\n") };
        Ok(Outcome::new(json!({"sessions": listed}), text))
    }
}

impl Op for End {
    const SPEC: Spec = spec("session end", &["session end invoices"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let name = self.name.unwrap_or_else(|| cx.request.session.clone());
        cx.engine.parking.release(|session| session == name);
        Trace::of(&cx.settings.state, &name).set_options(Options::default())?;
        let ended = cx.memory().sessions.remove(&name).is_some();
        let text = format!("session {} {}", word(&name), if ended { "ended" } else { "was not running" });
        Ok(Outcome::new(json!({"session": name, "ended": ended}), text))
    }
}

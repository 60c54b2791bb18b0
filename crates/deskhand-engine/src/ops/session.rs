use super::prelude::*;
use crate::trace::{Options, Trace};

/// Start a session, which has its own last target, diff baseline and trace; any command with --session does so too
#[derive(Args)]
pub struct Start {
    /// Its name
    name: Name,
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
    name: Option<Name>,
}

#[derive(Serialize, JsonSchema)]
pub struct StartedSession {
    session: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SessionList {
    sessions: Vec<SessionInfo>,
}

#[derive(Serialize, JsonSchema)]
struct SessionInfo {
    name: String,
    idle_ms: u64,
    /// Its default target, if that is still open
    window: Option<WindowRef>,
}

#[derive(Serialize, JsonSchema)]
pub struct EndedSession {
    session: String,
    /// False if it was not running
    ended: bool,
}

const fn spec(command: &'static str, examples: &'static [&'static str]) -> Spec {
    Spec { pause: PauseRule::Ignores, ..Spec::managing(command, OpKind::Read, examples) }
}

impl Op for Start {
    const SPEC: Spec = spec("session start", &["session start invoices"]);

    type Output = StartedSession;

    fn check(&self) -> Result<Duration> {
        if self.name.is_empty() {
            Err(Code::InvalidArgs.error("The name is empty.", "Give one."))
        } else {
            Ok(Duration::ZERO)
        }
    }

    fn run(self, cx: &CallContext) -> Result<StartedSession> {
        let Name(session) = self.name;
        let options = Options { text: self.record_text, pictures: self.record_pictures };
        Trace::of(&cx.settings.state, &session).set_options(options)?;
        let mut memory = cx.session.memory();
        memory.touch(&session, cx.deadline().now());
        memory.session(&session).jev_rejected = None;
        Ok(StartedSession { session })
    }
}

impl Output for StartedSession {
    fn print(&self, out: &mut Printer) {
        let name = word(&self.session);
        out.line(format_args!("session {name}"));
        out.line(format_args!("Pass --session {name} to other commands, or set DESKHAND_SESSION={name}."));
    }
}

impl Op for List {
    const SPEC: Spec = spec("session list", &["session list"]);

    type Output = SessionList;

    fn run(self, cx: &CallContext) -> Result<SessionList> {
        let windows = cx.settings.pause.check().and_then(|()| cx.desktop.windows()).unwrap_or_default();
        let mut sessions = Vec::new();
        for (name, state) in &cx.session.memory().sessions {
            let window = state.target.as_ref().and_then(|target| windows.iter().find(|window| window.id == target.id));
            let idle_ms = state.used.map_or(0, |used| cx.deadline().since(used).as_millis() as u64);
            sessions.push(SessionInfo { name: name.clone(), idle_ms, window: window.map(WindowRef::of) });
        }
        sessions.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(SessionList { sessions })
    }
}

impl Output for SessionList {
    fn print(&self, out: &mut Printer) {
        for SessionInfo { name, idle_ms, window } in &self.sessions {
            out.line(format_args!("{} idle={}s", word(name), idle_ms / 1000));
            if let Some(window) = window {
                out.push(format_args!(" in {}", window.with_app()));
            }
        }
        out.or("There are no sessions.");
    }
}

impl Op for End {
    const SPEC: Spec = spec("session end", &["session end invoices"]);

    type Output = EndedSession;

    fn run(self, cx: &CallContext) -> Result<EndedSession> {
        let session = self.name.as_deref().unwrap_or(&cx.request.session);
        cx.desktop.held_inputs().release(|holder| holder == session);
        Trace::of(&cx.settings.state, session).set_options(Options::default())?;
        let ended = cx.session.memory().sessions.remove(session).is_some();
        Ok(EndedSession { session: session.into(), ended })
    }
}

impl Output for EndedSession {
    fn print(&self, out: &mut Printer) {
        let state = if self.ended { "ended" } else { "was not running" };
        out.line(format_args!("session {} {state}", word(&self.session)));
    }
}

//! The built-in agent: a model with the three tools, and no shell.

mod conversation;
mod work;

use crate::calling::Calling;
use crate::cli::progress::{self, Interrupt};
use crate::cli::{self, Done};
use crate::config::Place;
use crate::desktop;
use crate::model::Choice;
use clap::{Args, Subcommand, value_parser};
use conversation::Conversation;
use deskhand_engine::{Front, Outcome, Reply, brief, plural};
use deskhand_model::{CANCEL_POLL, Code, Result};
use serde_json::json;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use work::Work;

#[derive(Subcommand)]
pub enum Order {
    /// Have a model do a task; Ctrl-C stops it, and it can be resumed
    Run {
        /// The task, in your own words
        task: String,
        #[command(flatten)]
        options: Options,
    },
    /// Go on with an earlier session
    Resume {
        /// The session, or `latest` [default: latest]
        id: Option<String>,
        /// Something more to tell the model
        message: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// List the sessions that can be resumed, the latest first
    Sessions,
    /// Give the model one task after another, a line each, until Ctrl-D
    Chat {
        /// An earlier session to go on with
        id: Option<String>,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    leash: Leash,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Args)]
pub struct Leash {
    /// Stop after so many answers of the model
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    max_steps: u32,
    /// Let it look, and stop at its first action, which is printed and not sent
    #[arg(long)]
    dry_run: bool,
    /// Allow input through the person's own pointer and keyboard
    #[arg(long)]
    allow_foreground: bool,
}

impl Order {
    pub fn run(self, calling: Calling, json: bool) -> Result<Done> {
        let fresh = || Conversation::new(Choice::default());
        Ok(match self {
            Self::Sessions => sessions().into(),
            Self::Run { task, .. } if task.trim().is_empty() => {
                return Err(Code::InvalidArgs.error("The task is empty.", "Say what is to be done."));
            }
            Self::Run { task, options } => options.begin(fresh(), calling)?.run(Some(task))?.into(),
            Self::Resume { id, message, options } => {
                let (conversation, message) =
                    (Conversation::find(id.as_deref())?, message.filter(|text| !text.trim().is_empty()));
                if conversation.is_finished() && message.is_none() {
                    let hint = format!("Say what comes next: `deskhand agent resume {} MESSAGE`.", conversation.id);
                    return Err(Code::InvalidArgs.error("That session has finished its task.", hint));
                }
                options.begin(conversation, calling)?.run(message)?.into()
            }
            Self::Chat { id, options } => {
                let conversation = id.map_or_else(|| Ok(fresh()), |id| Conversation::find(Some(&id)))?;
                chat(options.begin(conversation, calling)?, json)?
            }
        })
    }
}

impl Options {
    /// Only for a process that has one thread.
    fn begin(self, mut conversation: Conversation, calling: Calling) -> Result<Work> {
        calling.require_daemon()?;
        conversation.choice = match self.choice {
            Choice { provider: None, base_url: None, model } => {
                Choice { model: model.or(conversation.choice.model), ..conversation.choice }
            }
            another => another,
        };
        let model = conversation.choice.resolve(&Place::own(), &desktop::caller())?;
        if conversation.choice.base_url.is_none() {
            conversation.choice.provider = Some(model.provider.clone());
        }
        conversation.choice.model = Some(model.name.clone());
        // An app that the agent launches has our environment, and a terminal would show it.
        if let Some(variable) = &model.key_variable {
            // SAFETY: no other thread exists yet to read the environment meanwhile.
            unsafe { std::env::remove_var(variable) };
        }
        let session = if calling.traced { calling.session } else { conversation.id.clone() };
        let front = Front::Agent { foreground: self.leash.allow_foreground };
        let calling = Calling { session, traced: !self.leash.dry_run, front, ..calling };
        calling.check()?;
        Ok(Work { conversation, model, calling, leash: self.leash, interrupt: Interrupt::listen() })
    }
}

/// Ctrl-C stops a task, and at the prompt it ends the chat.
fn chat(mut work: Work, json: bool) -> Result<Done> {
    let (lines, inbox) = sync_channel(0);
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| lines.send(line)));
    let mut replies = Vec::new();
    while !work.interrupt.is_raised() {
        if std::io::stdin().is_terminal() {
            eprint!("> ");
        }
        let line = loop {
            match inbox.recv_timeout(CANCEL_POLL) {
                Err(RecvTimeoutError::Timeout) if !work.interrupt.is_raised() => {}
                line => break line,
            }
        };
        let Ok(line) = line else { break };
        if !line.trim().is_empty() {
            let reply = Reply::of("agent_chat", work.run(Some(line))?, false);
            work.interrupt.lower();
            if !json {
                cli::print(&reply.text);
                progress::say(&reply.complaint);
            }
            replies.push(reply);
        }
    }
    let exit = replies.last().map_or(0, |reply| reply.exit);
    if json {
        let tasks: Vec<_> = replies.iter().map(|reply| &reply.envelope).collect();
        let mut envelope = json!({"success": exit == 0, "command": "agent_chat", "data": {"session": work.conversation.id, "tasks": tasks}});
        if let Some(error) = tasks.last().and_then(|last| last.get("error")) {
            envelope["error"] = error.clone();
        }
        cli::print(&envelope.to_string());
    }
    Ok(Done::Exited(ExitCode::from(exit)))
}

fn sessions() -> Outcome {
    let (mut listed, mut lines) = (Vec::new(), Vec::new());
    for (id, path) in conversation::stored() {
        let (own, line) = match Conversation::read(&path) {
            Ok(found) => {
                let state = if found.is_finished() { "finished" } else { "unfinished" };
                let own = json!({"id": id, "state": state, "steps": found.steps(), "model": found.choice.model, "task": found.task()});
                (own, format!("{id} {state} after {}: {}", plural(found.steps(), "step"), brief(found.task(), 80)))
            }
            Err(error) => (json!({"id": id, "state": "unreadable"}), format!("{id} unreadable: {}", error.message)),
        };
        listed.push(own);
        lines.push(line);
    }
    Outcome::new(
        json!({"sessions": listed}),
        if lines.is_empty() { "There are no agent sessions.".into() } else { lines.join("\n") },
    )
}

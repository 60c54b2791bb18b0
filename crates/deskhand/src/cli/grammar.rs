//! The tree of commands, made from the table of operations and the commands that manage deskhand itself.

use super::manage::Manage;
use crate::calling::Calling;
use clap::{ArgMatches, Args, Command, Subcommand};
use deskhand_engine::{Entry, Front, Strategy, TABLE};

use std::ffi::OsString;
use std::path::PathBuf;
use tracing::level_filters::LevelFilter;

const ABOUT: &str = "See and operate desktop apps while a person keeps working.

Read a window with `see`, act on a ref (e12) or a selector (button:Save), and read the diff that each action returns.
A command with no target uses the window that the last one named. Times are like 500ms or 1.5s.
Agents: start with `deskhand learn`.";

#[derive(Args)]
#[command(next_help_heading = "Global")]
pub struct Globals {
    /// Print one JSON envelope
    #[arg(short, long, global = true)]
    pub json: bool,
    /// Log to standard error
    #[arg(short, long, global = true)]
    verbose: bool,
    /// off, error, warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL")]
    log_level: Option<LevelFilter>,
    /// Keep a trace, and a last target and diff baseline apart from other agents' [env: DESKHAND_SESSION]
    #[arg(long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// Work in this sandbox [env: DESKHAND_SANDBOX]
    #[arg(long, global = true, value_name = "NAME")]
    sandbox: Option<String>,
    /// Allow only this route for input
    #[arg(long, global = true, value_name = "ROUTE")]
    input_strategy: Option<Strategy>,
    /// Work without the daemon, and so without refs
    #[arg(long, global = true, conflicts_with = "bridge_socket")]
    no_remote: bool,
    /// Use the daemon on this socket
    #[arg(long, global = true, value_name = "PATH")]
    bridge_socket: Option<PathBuf>,
    /// Work on another machine's desktop, through ssh [env: DESKHAND_HOST]
    #[arg(long, global = true, value_name = "USER@MACHINE", conflicts_with = "no_remote")]
    host: Option<String>,
}

impl Globals {
    pub fn calling(&self) -> Calling {
        let session = self.session.clone().or_else(|| variable("DESKHAND_SESSION"));
        Calling {
            traced: session.as_ref().is_some_and(|name| !name.is_empty()),
            session: session.unwrap_or_else(|| "default".into()),
            host: self.host.clone().or_else(|| variable("DESKHAND_HOST")),
            report: None,
            sandbox: self.sandbox.clone().or_else(|| variable("DESKHAND_SANDBOX")),
            socket: self.bridge_socket.clone(),
            strategy: self.input_strategy.unwrap_or_default(),
            front: Front::CommandLine,
            no_remote: self.no_remote,
        }
    }

    pub fn start_logging(&self) {
        if let Some(level) = self.log_level.or(self.verbose.then_some(LevelFilter::DEBUG)) {
            tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).without_time().init();
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn root() -> Command {
    with_operations(|_| true)
}

/// Building the flags of all operations takes longer than most calls, so a line is first tried with those it names.
pub fn parse(arguments: &[OsString]) -> Result<ArgMatches, clap::Error> {
    let named = |entry: &Entry| entry.spec.command.split(' ').all(|word| arguments.iter().any(|own| own == word));
    with_operations(named).try_get_matches_from(arguments).or_else(|_| root().try_get_matches_from(arguments))
}

fn with_operations(wanted: impl Fn(&Entry) -> bool) -> Command {
    let mut root = Command::new("deskhand")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .disable_help_subcommand(false);
    let group = |noun: &str| Command::new(noun.to_owned()).subcommand_required(true);
    for entry in TABLE.iter().filter(|entry| entry.spec.is_command() && wanted(entry)) {
        let examples: String = entry.spec.examples.iter().map(|example| format!("\n  deskhand {example}")).collect();
        let command = entry.command().after_help(format!("Examples:{examples}"));
        root = match entry.spec.command.split_once(' ') {
            None => root.subcommand(command),
            Some((noun, _)) if root.find_subcommand(noun).is_some() => {
                root.mut_subcommand(noun, |group| group.subcommand(command))
            }
            Some((noun, _)) => root.subcommand(group(noun).subcommand(command)),
        };
    }
    root = Manage::augment_subcommands(root);
    let list_verbs = |command: Command| {
        let verbs: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
        if verbs.is_empty() || command.get_about().is_some() {
            command
        } else {
            let verbs = verbs.join(", ");
            command.about(verbs)
        }
    };
    Globals::augment_args(root.mut_subcommands(|noun| list_verbs(noun.mut_subcommands(list_verbs)))).about(ABOUT)
}

/// The words that name the command, and its own arguments.
pub fn leaf(mut matches: &ArgMatches) -> (String, &ArgMatches) {
    let mut path = Vec::new();
    while let Some((name, inner)) = matches.subcommand() {
        path.push(name);
        matches = inner;
    }
    (path.join(" "), matches)
}

/// The command that a line which does not parse was meant to be, as far as that is clear.
pub fn meant(words: &[String]) -> (String, Option<&'static Entry>) {
    let root = root();
    let takes_value = |word: &str| {
        root.get_arguments().any(|arg| {
            arg.get_long().is_some_and(|long| word.strip_prefix("--") == Some(long)) && arg.get_action().takes_values()
        })
    };
    let free = words
        .iter()
        .enumerate()
        .filter(|(index, word)| !word.starts_with('-') && (*index == 0 || !takes_value(&words[index - 1])));
    let (mut command, mut path) = (&root, Vec::new());
    for (_, word) in free {
        let Some(inner) = command.find_subcommand(word) else { break };
        path.push(word.as_str());
        command = inner;
    }
    let path = path.join(" ");
    let entry = TABLE.iter().find(|entry| entry.spec.command == path);
    (path, entry)
}

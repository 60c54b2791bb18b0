//! The command line: parses, sends the request on its way, and prints the reply.

mod grammar;
mod peers;
#[cfg(test)]
mod reference;

use crate::desktop::{self, Desktop};
use crate::{daemon, sandbox};
use clap::error::ErrorKind;
use clap::{ArgMatches, FromArgMatches};
use deskhand_engine::{Entry, Params, Reply, Request, TABLE};
use deskhand_model::{Code, Error, Result};
use grammar::Globals;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let words: Vec<_> = arguments
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .take_while(|word| word != "--")
        .collect();
    let matches = match grammar::root().try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(error) => {
            let json = words.iter().any(|word| {
                word == "--json"
                    || (word.starts_with('-')
                        && word.contains('j')
                        && word[1..].bytes().all(|flag| b"jvi".contains(&flag)))
            });
            let asked = matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
            if asked || (words.is_empty() && error.kind() == ErrorKind::MissingSubcommand) {
                let _ = if asked { error.print() } else { grammar::root().print_help() };
                return ExitCode::from(if asked { 0 } else { 2 });
            }
            let (command, entry) = grammar::meant(&words);
            return show(
                &Reply::failure(
                    &command.replace([' ', '-'], "_"),
                    entry.map(|entry| &entry.spec),
                    peers::explain(&error, &command, &words),
                ),
                json,
            );
        }
    };
    let (path, own) = grammar::leaf(&matches);
    let Ok(globals) = Globals::from_arg_matches(own) else { return ExitCode::from(2) };
    globals.start_logging();
    let name = path.replace([' ', '-'], "_");
    let reply = match TABLE.iter().find(|entry| entry.spec.command == path) {
        Some(entry) => {
            operate(entry, own, &globals).unwrap_or_else(|error| Reply::failure(&name, Some(&entry.spec), error))
        }
        None => match manage(&matches, &globals) {
            Ok(sandbox::Done::Exited(status)) => return status,
            Ok(sandbox::Done::Said(outcome)) => Reply::of(&name, *outcome, false),
            Err(error) => Reply::failure(&name, None, error),
        },
    };
    show(&reply, globals.json)
}

fn manage(matches: &ArgMatches, globals: &Globals) -> Result<sandbox::Done> {
    match matches.subcommand() {
        Some(("sandbox", own)) => {
            sandbox::Order::from_arg_matches(own).map_err(Error::internal)?.run(globals.sandbox().as_deref())
        }
        Some((_, own)) => daemon::Order::from_arg_matches(own)
            .map_err(Error::internal)?
            .run(&globals.desktop()?)
            .map(|outcome| sandbox::Done::Said(Box::new(outcome))),
        None => Err(Error::internal("There is no command.")),
    }
}

fn operate(entry: &Entry, matches: &ArgMatches, globals: &Globals) -> Result<Reply> {
    let mut params = entry.params(matches);
    take_input(&mut params)?;
    // Checked here too, so that a usage error starts no daemon.
    let timeout = entry.parse(&params)?.timeout;
    let began = Instant::now();
    let desktop = globals.desktop()?;
    let request = Request {
        op: entry.spec.name(),
        params,
        session: globals.session(),
        strategy: globals.input_strategy.unwrap_or_default(),
        caller: desktop.caller.clone(),
    };
    tracing::debug!(op = request.op, socket = %desktop.socket.display(), ?timeout, "calling");
    let reply = match globals.no_remote {
        true => without_daemon(&desktop, &request),
        false => {
            daemon::client::call(&desktop, request, timeout)?.unwrap_or_else(|error| Reply::lost(&entry.spec, error))
        }
    };
    tracing::debug!(elapsed = ?began.elapsed(), exit = reply.exit, "answered");
    Ok(reply)
}

fn without_daemon(desktop: &Desktop, request: &Request) -> Reply {
    for (name, _) in desktop::caller().environment {
        // SAFETY: no other thread has started yet, so nothing reads the environment meanwhile.
        unsafe { std::env::remove_var(name) };
    }
    for (name, value) in desktop.environment() {
        // SAFETY: as above.
        unsafe { std::env::set_var(name, value) };
    }
    let engine = desktop::engine(None);
    let reply = engine.call(request, Arc::new(|| false));
    engine.shut_down();
    reply
}

/// Only this process has the caller's standard input.
fn take_input(params: &mut Params) -> Result<()> {
    /// More than any operation takes, so that its own limit is the one that answers.
    const MOST: u64 = 4 << 20;
    if params.remove("stdin").is_some() {
        let mut bytes = Vec::new();
        std::io::stdin().take(MOST).read_to_end(&mut bytes).map_err(Error::internal)?;
        let text = if bytes.len() as u64 == MOST {
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        } else {
            String::from_utf8(bytes)
        };
        let text = text
            .map_err(|_| Code::InvalidArgs.error("Standard input is not UTF-8.", "Convert it first, as with iconv."))?;
        params.insert("text".into(), text.trim_start_matches('\u{feff}').into());
    }
    Ok(())
}

/// A closed pipe is the reader's choice, and no error of ours.
fn show(reply: &Reply, json: bool) -> ExitCode {
    if json {
        let _ = std::io::stdout().write_all(format!("{}\n", reply.envelope).as_bytes());
    } else {
        let line = |text: &str| if text.is_empty() { String::new() } else { format!("{text}\n") };
        let _ = std::io::stdout().write_all(line(&reply.text).as_bytes());
        let unseen = if reply.envelope["data"].get("image").is_some() {
            "warning: the inline image is only in --json output\n"
        } else {
            ""
        };
        let _ = std::io::stderr().write_all((line(&reply.complaint) + unseen).as_bytes());
    }
    ExitCode::from(reply.exit)
}

//! The command line: parses, sends the request on its way, and prints the reply.

mod grammar;
mod manage;
mod peers;
pub mod progress;
mod recording;
#[cfg(test)]
mod reference;

pub use manage::Done;

use crate::{daemon, decode};
use clap::error::ErrorKind;
use clap::{ArgMatches, FromArgMatches};
use deskhand_engine::{Entry, Params, Reply, TABLE, left_to_input};
use deskhand_model::{Code, Error, Result};
use grammar::Globals;
use manage::Manage;
use std::ffi::OsString;
use std::io::{IsTerminal, Read, Write};
use std::process::ExitCode;

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let words: Vec<_> = arguments
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .take_while(|word| word != "--")
        .collect();
    let matches = match grammar::parse(&arguments) {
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
        Some(entry) => params(entry, own)
            .and_then(|params| match entry.spec.records() {
                true => recording::call(globals.calling(), entry, params),
                false => Ok(globals.calling().call(entry, params, None)),
            })
            .unwrap_or_else(|error| Reply::failure(&name, Some(&entry.spec), error)),
        None => match Manage::from_arg_matches(&matches)
            .map_err(Error::internal)
            .and_then(|order| order.run(&globals, &arguments))
        {
            Ok(Done::Exited(status)) => return status,
            Ok(Done::Said(outcome)) => Reply::of(&name, *outcome, false),
            Err(error) => Reply::failure(&name, None, error),
        },
    };
    show(&reply, globals.json)
}

/// Only this process has the caller's standard input.
fn params(entry: &Entry, matches: &ArgMatches) -> Result<Params> {
    let mut params = entry.params(matches);
    let asked = params.contains_key("stdin");
    if let Some(name) =
        left_to_input(&entry.command(), &mut params).filter(|_| asked || !std::io::stdin().is_terminal())
    {
        params.insert(name, input()?.into());
    }
    Ok(params)
}

pub fn input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(daemon::MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::internal)?;
    if bytes.len() > daemon::MOST_BYTES {
        return Err(Code::LimitExceeded.error("Standard input is larger than 16 MiB.", "Send less at a time."));
    }
    decode::text(&bytes).ok_or_else(|| {
        Code::InvalidArgs.error("Standard input is neither UTF-8 nor UTF-16.", "Convert it first, as with iconv.")
    })
}

/// A closed pipe is the reader's choice, and no error of ours.
pub fn print(text: &str) {
    let _ = std::io::stdout().write_all(line(text).as_bytes());
}

fn line(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{text}\n") }
}

fn show(reply: &Reply, json: bool) -> ExitCode {
    if json {
        print(&reply.envelope.to_string());
    } else {
        print(&reply.text);
        let unseen = if reply.envelope["data"].get("image").is_some() {
            "warning: the inline image is only in --json output\n"
        } else {
            ""
        };
        let _ = std::io::stderr().write_all((line(&reply.complaint) + unseen).as_bytes());
    }
    ExitCode::from(reply.exit)
}

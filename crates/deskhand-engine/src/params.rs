//! An operation's arguments as JSON. Every front end sends these, and they are parsed by the very flags of the command
//! line, so a parameter cannot come to mean anything other than its flag.

use crate::args::Json;
use crate::text::{brief, nearest};
use clap::builder::ValueParser;
use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use deskhand_model::{Code, Error, Result};
use serde_json::{Map, Value};
use std::any::TypeId;
use std::time::Duration;

pub type Params = Map<String, Value>;

/// The positional form of `--on`, which only the command line has.
const POSITIONAL_ADDRESS: &str = "address";
const STDIN: &str = "stdin";

pub fn name(arg: &Arg) -> String {
    match arg.get_id().as_str() {
        POSITIONAL_ADDRESS => "on".into(),
        id if gives::<Duration>(arg.get_value_parser()) => format!("{id}_ms"),
        id => id.into(),
    }
}

pub fn gives<T: 'static>(parser: &ValueParser) -> bool {
    parser.type_id() == TypeId::of::<T>()
}

/// The arguments that are parameters.
pub fn of(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|arg| arg.get_id() != POSITIONAL_ADDRESS)
}

/// The parameters that mean something without a command line.
pub fn offered(command: &Command) -> impl Iterator<Item = &Arg> {
    of(command).filter(|arg| arg.get_id() != STDIN && !arg.is_hide_set())
}

/// The parameter that a command line leaves to its standard input, if any.
pub fn left_to_input(command: &Command, params: &mut Params) -> Option<String> {
    let asked = params.remove(STDIN).is_some();
    let first = command.get_positionals().next()?;
    let absent = gives::<Json>(first.get_value_parser()) && params.get(&name(first)).is_none_or(|json| json == "-");
    (asked || absent).then(|| name(first))
}

pub fn from_matches(command: &Command, matches: &ArgMatches) -> Params {
    let given = command
        .get_arguments()
        .filter(|arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine));
    let param = |arg: &Arg| {
        let mut words = matches
            .get_raw(arg.get_id().as_str())
            .into_iter()
            .flatten()
            .map(|word| Value::from(word.to_string_lossy()));
        match arg.get_action() {
            ArgAction::SetTrue => true.into(),
            ArgAction::Append => words.collect(),
            _ => words.next().unwrap_or_default(),
        }
    };
    given.map(|arg| (name(arg), param(arg))).collect()
}

pub fn to_matches(command: Command, params: &Params) -> Result<ArgMatches> {
    let names: Vec<_> = of(&command).map(name).collect();
    if let Some(unknown) =
        params.iter().find_map(|(key, value)| (!names.contains(key) && !value.is_null()).then_some(key))
    {
        let hint = nearest(unknown, &names)
            .map_or_else(|| format!("It takes: {}.", names.join(", ")), |near| format!("Did you mean {near}?"));
        return Err(Code::InvalidArgs
            .error(format!("There is no field {}.", brief(unknown, 80)), hint)
            .detail("field", unknown.as_str()));
    }
    let (mut flags, mut positionals, mut last) = (Vec::new(), Vec::new(), Vec::new());
    for (arg, name) in of(&command).zip(&names) {
        let Some(value) = params.get(name).filter(|value| !value.is_null()) else { continue };
        let words = words(arg, value).ok_or_else(|| {
            Code::InvalidArgs
                .error(format!("The field {name} has the wrong type."), format!("Give {}.", expected(arg)))
                .detail("field", name.as_str())
        })?;
        match arg.get_long() {
            Some(long) if matches!(arg.get_action(), ArgAction::SetTrue) => {
                flags.extend((words == ["true"]).then(|| format!("--{long}")))
            }
            Some(long) => flags.extend(words.iter().map(|word| format!("--{long}={word}"))),
            None if arg.is_last_set() => last = words,
            None => positionals.extend(words),
        }
    }
    // Free text goes after `--`, unless that is where the free arguments go.
    let dashes = ["--".to_owned()];
    let has_last = command.get_arguments().any(Arg::is_last_set);
    let tail =
        if has_last { [&positionals[..], &dashes, &last].concat() } else { [&dashes[..], &positionals].concat() };
    let fields: Vec<_> = of(&command).zip(names).map(|(arg, name)| (shown(arg), name)).collect();
    command
        .no_binary_name(true)
        .disable_help_flag(true)
        .try_get_matches_from(flags.into_iter().chain(tail))
        .map_err(|error| in_terms_of(&fields, &error))
}

fn words(arg: &Arg, value: &Value) -> Option<Vec<String>> {
    let word = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    match (arg.get_action(), value) {
        (ArgAction::SetTrue, _) => Some(vec![value.as_bool()?.to_string()]),
        (ArgAction::Append, Value::Array(items)) => items.iter().map(word).collect(),
        (_, Value::Array(_) | Value::Object(_)) if gives::<Json>(arg.get_value_parser()) => {
            Some(vec![value.to_string()])
        }
        // Models write a point as a list as often as not.
        (_, Value::Array(items)) if items.len() > 1 && items.iter().all(Value::is_number) && !arg.is_positional() => {
            Some(vec![items.iter().filter_map(word).collect::<Vec<_>>().join(",")])
        }
        _ => Some(vec![word(value)?]),
    }
}

fn expected(arg: &Arg) -> &'static str {
    match arg.get_action() {
        ArgAction::SetTrue => "true or false",
        ArgAction::Append => "a list of strings",
        _ => "a string or a number",
    }
}

/// How clap begins to name an argument in an error.
fn shown(arg: &Arg) -> String {
    let value_name = || {
        arg.get_value_names()
            .and_then(|names| names.first())
            .map_or_else(|| arg.get_id().to_string(), ToString::to_string)
    };
    arg.get_long().map_or_else(value_name, |long| format!("--{long}"))
}

/// clap speaks of flags, and the caller wrote fields.
fn in_terms_of(fields: &[(String, String)], error: &clap::Error) -> Error {
    let field_of = |word: &str| {
        fields
            .iter()
            .find(|(shown, _)| shown == word.trim_matches(['<', '>', '[', ']', '.', '\'', ':']))
            .map(|(_, name)| name.as_str())
    };
    let said = usage(error);
    let is_placeholder = |word: &&str| word.starts_with('<') && field_of(word).is_none();
    let words: Vec<_> = said
        .message
        .split(' ')
        .filter(|word| !is_placeholder(word))
        .map(|word| field_of(word).unwrap_or(word))
        .collect();
    let mut renamed = Code::InvalidArgs.error(words.join(" "), "Correct that field and send it again.");
    if let Some(field) = error.get(ContextKind::InvalidArg).and_then(|arg| field_of(arg.to_string().split(' ').next()?))
    {
        renamed = renamed.detail("field", field);
    }
    renamed
}

/// A clap error as one of ours.
pub fn usage(error: &clap::Error) -> Error {
    let text = error.to_string();
    let mut parts = text
        .trim_start_matches("error: ")
        .split("\n\n")
        .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
    let message = match error.kind() {
        ErrorKind::InvalidUtf8 => "An argument is not valid UTF-8.".into(),
        _ => parts.next().unwrap_or_default(),
    };
    let tip = parts.find_map(|part| part.strip_prefix("tip: ").map(String::from));
    Code::InvalidArgs
        .error(crate::text::escaped(&message, false), crate::text::escaped(&tip.unwrap_or_default(), false))
}

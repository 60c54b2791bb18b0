//! Converts between an operation's flags and its JSON parameters. Every front end sends parameters, and the flags of the
//! command line parse them, so a parameter always means the same as its flag.

use super::args::{POSITIONAL_ADDRESS, STDIN};
use super::misnomers;
use super::request::Params;
use super::role::{ParamRole, has_type, is_integer};
use super::values::Json;
use crate::text::{brief, escaped, nearest};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use deskhand_model::{Code, Error, Result};
use serde_json::Value;
use std::time::Duration;

pub fn name(arg: &Arg) -> String {
    match arg.get_id().as_str() {
        POSITIONAL_ADDRESS => "on".into(),
        id if has_type::<Duration>(arg) => format!("{id}_ms"),
        id => id.into(),
    }
}

/// The arguments that are parameters.
pub fn of(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|arg| arg.get_id() != POSITIONAL_ADDRESS)
}

/// The parameters that tools and steps list.
pub fn offered(command: &Command) -> impl Iterator<Item = &Arg> {
    of(command).filter(|arg| arg.get_id() != STDIN && !arg.is_hide_set())
}

/// A parameter that a call has given.
pub struct Given<'a> {
    pub role: ParamRole,
    pub value: &'a Value,
}

impl Given<'_> {
    /// A value, or each item of a list, as text.
    pub fn words_of(value: &Value) -> impl Iterator<Item = String> {
        items(value).iter().map(word_of)
    }
}

pub fn word_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The words that a parameter takes, if it takes only some.
pub fn choices(arg: &Arg) -> Vec<String> {
    arg.get_possible_values().iter().map(|choice| choice.get_name().into()).collect()
}

/// The items of a list, or a single value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub fn items_mut(value: &mut Value) -> &mut [Value] {
    match value {
        Value::Array(items) => items,
        single => std::slice::from_mut(single),
    }
}

/// The parameters that have a value, in the order of their flags. A switch that is off has none.
pub fn given<'a>(command: &Command, params: &'a Params) -> Vec<Given<'a>> {
    let given = |arg: &Arg| {
        let is_off = |value: &Value| *value == false && matches!(arg.get_action(), ArgAction::SetTrue);
        let value = params.get(&name(arg)).filter(|value| !value.is_null() && !is_off(value))?;
        Some(Given { role: ParamRole::of(arg), value })
    };
    of(command).filter_map(given).collect()
}

/// A parameter that the command does not have is private.
pub fn role_of(command: &Command, param: &str) -> ParamRole {
    of(command).find(|arg| name(arg) == param).map_or(ParamRole::Private, ParamRole::of)
}

/// The name of the first parameter with a role.
pub fn with_role(command: &Command, role: ParamRole) -> Option<String> {
    of(command).find(|arg| ParamRole::of(arg) == role).map(name)
}

/// The parameter that a command line leaves to its standard input, if any.
pub fn left_to_input(command: &Command, params: &mut Params) -> Option<String> {
    let asked = params.remove(STDIN).is_some();
    let first = command.get_positionals().next()?;
    let absent = has_type::<Json>(first) && params.get(&name(first)).is_none_or(|json| json == "-");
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
    if let Some((unknown, value)) = params.iter().find(|(key, value)| !names.contains(key) && !value.is_null()) {
        let hint = misnomers::hint(unknown, value, &names)
            .or_else(|| nearest(unknown, &names).map(|near| format!("Did you mean {near}?")))
            .unwrap_or_else(|| format!("It takes: {}.", names.join(", ")));
        return Err(Code::InvalidArgs
            .error(format!("There is no field {}.", brief(unknown, 80)), hint)
            .detail("field", unknown.as_str()));
    }
    let (mut flags, mut positionals, mut last) = (Vec::new(), Vec::new(), Vec::new());
    for (arg, name) in of(&command).zip(&names) {
        let Some(value) = params.get(name).filter(|value| !value.is_null()) else { continue };
        if ParamRole::of(arg) == ParamRole::TypedText && was_rounded(value) {
            let message = format!("The field {name} takes text, and JSON has not kept all the digits of this number.");
            return Err(Code::InvalidArgs.error(message, "Quote it.").detail("field", name));
        }
        if ParamRole::of(arg).is_file() && (*value == true || *value == "true") {
            let inline =
                if names.iter().any(|own| own == "image") { ", or image: true to get the picture" } else { "" };
            let message = format!("The field {name} is the path of a file, and not a switch.");
            return Err(Code::InvalidArgs.error(message, format!("Give a path{inline}.")).detail("field", name));
        }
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
        .map_err(|error| field_error(&fields, &error))
}

/// Whether it is a number that may have had more digits than a float holds.
fn was_rounded(value: &Value) -> bool {
    value.is_f64() && value.as_f64().is_some_and(|number| number.abs() >= 1e15)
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
        (_, Value::Array(_) | Value::Object(_)) if has_type::<Json>(arg) => Some(vec![value.to_string()]),
        // A client of an earlier release sends a point as the model wrote it.
        (_, Value::Array(items)) if items.len() > 1 && items.iter().all(Value::is_number) && !arg.is_positional() => {
            Some(vec![items.iter().filter_map(word).collect::<Vec<_>>().join(",")])
        }
        (_, Value::Number(number)) if number.is_f64() && is_integer(arg) && !has_type::<Duration>(arg) => None,
        _ => Some(vec![word(value)?]),
    }
}

fn expected(arg: &Arg) -> &'static str {
    match arg.get_action() {
        ArgAction::SetTrue => "true or false",
        ArgAction::Append => "a list of strings",
        _ if is_integer(arg) => "a whole number",
        _ => "a string or a number",
    }
}

/// The first word by which clap names an argument in an error.
fn shown(arg: &Arg) -> String {
    let value_name = || {
        arg.get_value_names()
            .and_then(|names| names.first())
            .map_or_else(|| arg.get_id().to_string(), ToString::to_string)
    };
    arg.get_long().map_or_else(value_name, |long| format!("--{long}"))
}

/// Words a clap error for a caller who wrote fields and not flags. `fields` pairs clap's names with ours.
fn field_error(fields: &[(String, String)], error: &clap::Error) -> Error {
    let context = |kind| match error.get(kind) {
        Some(ContextValue::String(one)) => vec![one.clone()],
        Some(ContextValue::Strings(all)) => all.clone(),
        _ => Vec::new(),
    };
    // An item of the context is one argument, or a group of them between bars.
    let names = |item: &String| -> Vec<_> {
        let field = |arg: &str| {
            let word = arg.split(' ').next()?.trim_matches(['<', '>', '[', ']', '.']);
            fields.iter().find(|(shown, _)| shown == word).map(|(_, name)| name.as_str())
        };
        item.split('|').filter_map(field).collect()
    };
    let listed = |kind| context(kind).iter().map(|item| names(item).join(" or ")).collect::<Vec<_>>().join(", ");
    let (field, value) = (listed(ContextKind::InvalidArg), brief(&context(ContextKind::InvalidValue).concat(), 80));
    let choices = context(ContextKind::ValidValue).join(", ");
    let message = match (error.kind(), std::error::Error::source(error)) {
        (ErrorKind::ValueValidation, Some(why)) => {
            format!(
                "The field {field} has the invalid value {value}: {}.",
                escaped(why.to_string().trim_end_matches('.'), false)
            )
        }
        (ErrorKind::InvalidValue, _) if choices.is_empty() => format!("The field {field} is empty."),
        (ErrorKind::InvalidValue, _) => {
            format!("The field {field} has the invalid value {value}. It takes: {choices}.")
        }
        (ErrorKind::MissingRequiredArgument, _) => format!("A required field is missing: {field}."),
        (ErrorKind::ArgumentConflict, _) => {
            format!("The field {field} cannot be used with {}.", listed(ContextKind::PriorArg))
        }
        _ => usage(error).message.clone(),
    };
    let error = Code::InvalidArgs.error(message, "Correct that field and send it again.");
    match context(ContextKind::InvalidArg).first().map(names).as_deref() {
        Some([first, ..]) => error.detail("field", first),
        _ => error,
    }
}

/// Converts a clap error, for a caller who wrote flags.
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
    Code::InvalidArgs.error(escaped(&message, false), escaped(&tip.unwrap_or_default(), false))
}

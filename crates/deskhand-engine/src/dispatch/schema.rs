//! JSON schemas: of parameters, made from an operation's flags, and of results, made from its output type.
//!
//! One input schema that a client dislikes can cost us every tool, so these keep to what all accept: plain objects, one
//! type for each property, and no references or alternatives. Rules between parameters are checked when a call is parsed.
//! Codex takes every description out of a schema of more than 5,000 bytes, so none may be larger.

use super::lookup;
use crate::op::{Entry, TIMEOUT};
use crate::protocol::args::{SHARED_HEADINGS, Target};
use crate::protocol::params;
use crate::protocol::role::{InPredicates, NotInCoreTools, NotInSteps, ParamRole, has_type, is_integer};
use crate::protocol::spec::OpKind;
use crate::protocol::values::NumberList;
use crate::protocol::window::WindowRef;
use clap::{Arg, ArgAction};
use deskhand_model::Code;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use std::path::PathBuf;
use std::time::Duration;

pub type Properties = Map<String, Value>;

pub fn description(entry: &Entry) -> String {
    entry.command().get_about().map(|about| as_parameters(&about.to_string())).unwrap_or_default()
}

pub fn input(entry: &Entry) -> Value {
    let command = entry.command();
    let required =
        params::offered(&command).filter(|arg| arg.is_required_set() || is_nested(arg) && arg.is_positional());
    object(properties(entry), required.map(params::name).collect())
}

/// The schema of the envelope's `data`, for an operation that ran to its end.
pub fn output(entry: &Entry) -> Value {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let (app, window) = (generator.subschema_for::<String>(), generator.subschema_for::<WindowRef>());
    let mut schema = (entry.output_schema)(generator).to_value();
    // The envelope adds these to a result that is about a window and does not name it.
    for (name, added) in [("app", app.to_value()), ("window", window.to_value())] {
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&name.into()));
        match &mut schema["properties"][name] {
            own @ Value::Null => *own = added,
            own if !is_required && *own != added => *own = json!({"anyOf": [own.take(), added]}),
            _ => {}
        }
    }
    schema
}

/// What an SDK needs to know of each parameter beyond its schema. sdk/generate/model.py explains the words.
pub fn sdk_params(entry: &Entry) -> Properties {
    let command = entry.command();
    // Optional arguments after `--` are better named.
    let positionals = command.get_positionals().filter(|arg| !arg.is_last_set() || arg.is_required_set());
    let positionals: Vec<_> = positionals.map(params::name).collect();
    let param = |arg: &Arg| {
        let name = params::name(arg);
        let group = arg.get_help_heading().filter(|_| is_shared(arg)).map(str::to_lowercase);
        let about = json!({"kind": sdk_kind(arg), "positional": positionals.contains(&name), "group": group});
        (name, about)
    };
    params::offered(&command).map(param).collect()
}

fn sdk_kind(arg: &Arg) -> &'static str {
    let (role, is_list) = (ParamRole::of(arg), matches!(arg.get_action(), ArgAction::Append));
    let is_numbers = has_type::<NumberList<2>>(arg) || has_type::<NumberList<4>>(arg) || has_type::<[i32; 5]>(arg);
    match role {
        _ if matches!(arg.get_action(), ArgAction::SetTrue) => "flag",
        _ if role.is_file() && is_list => "files",
        _ if role.is_file() => "file",
        _ if is_list => "strings",
        ParamRole::Nested => "objects",
        ParamRole::TypedText => "text",
        ParamRole::Place => "place",
        _ if is_numbers => "numbers",
        _ if has_type::<Duration>(arg) => "duration",
        _ if is_integer(arg) => "integer",
        _ if has_type::<f64>(arg) => "number",
        _ if has_type::<PathBuf>(arg) => "path",
        _ if bare(arg).get("enum").is_some() => "choice",
        _ => "string",
    }
}

pub fn error_codes() -> Value {
    schemars::schema_for!(Code).to_value()["enum"].take()
}

pub fn properties(entry: &Entry) -> Properties {
    params::offered(&entry.command()).map(|arg| (params::name(arg), described(arg))).collect()
}

/// Those that the default MCP tools list. There is no tool for each step to explain its fields, so a batch explains the
/// common ones itself, and makes room by leaving its target and timeout to the tool that reads.
pub fn core_properties(entry: &Entry) -> Properties {
    let property = |arg: &Arg| match entry.spec.kind {
        OpKind::Batch if is_target(arg) || arg.get_id() == TIMEOUT => bare(arg),
        OpKind::Batch if arg.is_positional() => json!({"type": "array", "items": step(is_explained_in_steps)}),
        _ => described(arg),
    };
    let command = entry.command();
    let listed = params::offered(&command).filter(|arg| arg.get::<NotInCoreTools>().is_none());
    listed.map(|arg| (params::name(arg), property(arg))).collect()
}

/// An operation's name with its own parameters, as in `click(button,count)`.
pub fn signature(entry: &Entry) -> String {
    let command = entry.command();
    let is_own = |arg: &&Arg| !is_shared(arg) && arg.get_id() != TIMEOUT && ParamRole::of(arg) != ParamRole::Foreground;
    let own = params::offered(&command).filter(is_in_steps).filter(is_own);
    format!("{}({})", entry.spec.name(), own.map(params::name).collect::<Vec<_>>().join(","))
}

/// The steps whose fields the schema of a step lists. It allows those of the others too.
pub fn listed_steps() -> impl Iterator<Item = &'static Entry> {
    lookup::steps().filter(|entry| (entry.spec.acts() || !entry.spec.is_command()) && !entry.spec.specialised)
}

pub fn object(properties: Properties, required: Vec<String>) -> Value {
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn is_nested(arg: &Arg) -> bool {
    ParamRole::of(arg) == ParamRole::Nested
}

fn is_in_steps(arg: &&Arg) -> bool {
    arg.get::<NotInSteps>().is_none()
}

fn is_shared(arg: &Arg) -> bool {
    arg.get_help_heading().is_some_and(|group| SHARED_HEADINGS.contains(&group))
}

fn is_target(arg: &Arg) -> bool {
    Target::FIELDS.contains(&arg.get_id().as_str())
}

/// What many steps share, and the syntax of keys.
fn is_explained_in_steps(arg: &Arg) -> bool {
    (is_shared(arg) && !is_target(arg)) || ParamRole::of(arg) == ParamRole::Keys
}

fn bare(arg: &Arg) -> Value {
    let parser = arg.get_value_parser();
    let choices: Vec<_> = parser
        .possible_values()
        .into_iter()
        .flatten()
        .filter(|choice| !choice.is_hide_set())
        .map(|choice| choice.get_name().to_owned())
        .collect();
    match arg.get_action() {
        ArgAction::SetTrue => json!({"type": "boolean"}),
        ArgAction::Append => json!({"type": "array", "items": {"type": "string"}}),
        _ if is_nested(arg) => {
            json!({"type": "array", "items": if arg.is_positional() { step(|_| false) } else { predicate() }})
        }
        _ if is_integer(arg) => {
            json!({"type": "integer"})
        }
        _ if !choices.is_empty() => json!({"type": "string", "enum": choices}),
        _ => json!({"type": "string"}),
    }
}

fn described(arg: &Arg) -> Value {
    let mut schema = bare(arg);
    let help = as_parameters(&arg.get_help().map(ToString::to_string).unwrap_or_default());
    let shape = arg.get_value_names().and_then(|names| names.first()).filter(|shape| shape.contains(','));
    schema["description"] = shape.map_or(help.clone(), |shape| format!("\"{}\": {help}", shape.to_lowercase())).into();
    schema
}

/// One flat object for all steps.
fn step(is_explained: fn(&Arg) -> bool) -> Value {
    let names: Vec<_> = lookup::steps().map(|entry| entry.spec.name()).collect();
    let mut properties = Properties::from_iter([("op".into(), json!({"type": "string", "enum": names}))]);
    for command in listed_steps().map(Entry::command) {
        for arg in params::offered(&command).filter(is_in_steps) {
            let schema = if is_explained(arg) { described(arg) } else { bare(arg) };
            let known = properties.entry(params::name(arg)).or_insert_with(|| schema.clone());
            // Two operations may give one name different choices.
            if known.get("enum") != schema.get("enum") {
                *known = json!({"type": "string"});
            }
        }
    }
    let mut schema = object(properties, vec!["op".into()]);
    // llama.cpp makes a grammar of the schema, in which the default is false.
    schema["additionalProperties"] = true.into();
    schema
}

fn predicate() -> Value {
    let command = lookup::assertion().command();
    let is_listed = |arg: &&Arg| !is_shared(arg) || arg.get::<InPredicates>().is_some();
    let properties = params::offered(&command).filter(is_listed).map(|arg| (params::name(arg), bare(arg)));
    object(properties.collect(), Vec::new())
}

/// Help speaks of flags, and a tool has parameters.
fn as_parameters(help: &str) -> String {
    let words = help.split(' ').map(|word| word.strip_prefix("--").map_or(word.into(), |flag| flag.replace('-', "_")));
    words.collect::<Vec<String>>().join(" ")
}

//! JSON schemas, made from the flags of the table.
//!
//! One schema that a client dislikes can cost us every tool, so these keep to what all accept: plain objects, one type
//! for each property, and no references or alternatives. Rules between parameters are checked when a call is parsed.

use crate::args::Json;
use crate::op::Entry;
use crate::{TABLE, params};
use clap::{Arg, ArgAction};
use serde_json::{Map, Value, json};
use std::time::Duration;

pub type Properties = Map<String, Value>;

/// The flag groups that many steps share. They are described once, and the rest are only listed.
const SHARED: [&str; 3] = ["Element", "Action", "Target"];

/// A step takes these without their being listed, which would cost every conversation more than it gives.
const RARE: [&str; 12] = [
    "pid",
    "window_title",
    "window_index",
    "snapshot",
    "no_auto_focus",
    "focus_timeout",
    "space_switch",
    "bring_to_current_space",
    "allow_large",
    "cdp",
    "wpm",
    "restore_delay",
];

impl Entry {
    pub fn summary(&self) -> String {
        self.command().get_about().map(|about| as_parameters(&about.to_string())).unwrap_or_default()
    }

    pub fn schema(&self) -> Value {
        let command = self.command();
        let required =
            params::offered(&command).filter(|arg| arg.is_required_set() || is_json(arg) && arg.is_positional());
        object(self.properties(), required.map(params::name).collect())
    }

    pub fn properties(&self) -> Properties {
        params::offered(&self.command()).map(|arg| (params::name(arg), described(arg))).collect()
    }

    /// Its name with its own parameters, as in `click(button,count)`.
    pub fn signature(&self) -> String {
        let command = self.command();
        let own = params::offered(&command)
            .filter(|arg| !is_shared(arg) && !RARE.contains(&arg.get_id().as_str()) && arg.get_id() != "timeout");
        format!("{}({})", self.spec.name(), own.map(params::name).collect::<Vec<_>>().join(","))
    }
}

pub fn object(properties: Properties, required: Vec<String>) -> Value {
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn is_json(arg: &Arg) -> bool {
    params::gives::<Json>(arg.get_value_parser())
}

fn is_shared(arg: &Arg) -> bool {
    arg.get_help_heading().is_some_and(|group| SHARED.contains(&group))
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
        _ if is_json(arg) => json!({"type": "array", "items": if arg.is_positional() { step() } else { predicate() }}),
        _ if params::gives::<Duration>(parser) || params::gives::<u32>(parser) || params::gives::<i32>(parser) => {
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

/// One flat object for all steps. Actions have their fields listed; reads take theirs all the same.
fn step() -> Value {
    let steps = || TABLE.iter().filter(|entry| entry.spec.is_step());
    let actions =
        || steps().filter(|entry| (entry.spec.acts() || !entry.spec.is_tool()) && !entry.spec.is_specialised());
    let names: Vec<_> = steps().map(|entry| entry.spec.name()).collect();
    let signatures: Vec<_> = actions().map(Entry::signature).filter(|signature| !signature.ends_with("()")).collect();
    let about = format!("With their own fields: {}", signatures.join(" "));
    let mut properties =
        Properties::from_iter([("op".into(), json!({"type": "string", "enum": names, "description": about}))]);
    for command in actions().map(Entry::command) {
        let listed = |arg: &&Arg| !RARE.contains(&arg.get_id().as_str());
        for arg in params::offered(&command).filter(listed) {
            let schema = if is_shared(arg) { described(arg) } else { bare(arg) };
            let known = properties.entry(params::name(arg)).or_insert_with(|| schema.clone());
            // Two operations may give one name different choices.
            if known.get("enum") != schema.get("enum") {
                *known = json!({"type": "string"});
            }
        }
    }
    object(properties, vec!["op".into()])
}

fn predicate() -> Value {
    let verify = TABLE.iter().find(|entry| entry.spec.touches == crate::Touches::NothingAndJudges).map(Entry::command);
    let listed = |arg: &&Arg| !is_shared(arg) || matches!(arg.get_id().as_str(), "on" | "near" | "window_title");
    let properties = verify.iter().flat_map(params::offered).filter(listed).map(|arg| (params::name(arg), bare(arg)));
    object(properties.collect(), Vec::new())
}

/// Help speaks of flags, and a tool has parameters.
fn as_parameters(help: &str) -> String {
    let words = help.split(' ').map(|word| word.strip_prefix("--").map_or(word.into(), |flag| flag.replace('-', "_")));
    words.collect::<Vec<String>>().join(" ")
}

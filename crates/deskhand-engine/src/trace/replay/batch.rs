//! Writes a script as the JSON that `batch` takes, with a step on each line.

use super::script::{Item, Script};
use super::step::fields;
use crate::protocol::placeholder::{REPLAY_VERSION, TODO};
use serde_json::{Value, json};

pub fn write(script: &Script) -> String {
    let line = |item: &Item| match item {
        Item::Step(step) => {
            Some(Value::from_iter(fields(json!({"op": step.op})).into_iter().chain(step.params.clone())))
        }
        Item::Todo(why) => Some(json!({TODO: why})),
        Item::Note(_) => None,
    };
    let lines: Vec<_> = script.items.iter().filter_map(line).map(|step| format!("  {step}")).collect();
    format!("{{\"replay\": {REPLAY_VERSION}, \"steps\": [\n{}\n]}}\n", lines.join(",\n"))
}

//! What a trace may say of a call. It lists what is kept, so that a new parameter is private until it is added.

use super::Notes;
use crate::op::{Entry, Touches};
use crate::params::Params;
use deskhand_model::Chord;
use serde_json::{Value, json};

const HIDDEN: &str = "[redacted]";
/// Text parameters that name a place, and carry no content.
const PLACES: &str = "on root near snapshot at from to app window_id window_title name label path bounds window_bounds \
                      region until until_gone modifiers role identifier range tab selector mime screenshot out file files";
/// What may have gone into a password field.
const TYPED: [&str; 3] = ["text", "value", "keys"];
/// Shorter texts turn up everywhere by chance.
const SHORTEST_ECHO: usize = 3;
const MOST_REMEMBERED: usize = 256;

/// `typed` is what the session has hidden so far.
pub fn told(entry: &Entry, params: &Params, notes: &Notes, envelope: &Value, typed: &mut Vec<String>) -> Params {
    let (data, error, properties) = (&envelope["data"], &envelope["error"], entry.properties());
    // Text that was read back is in a field that shows it.
    let in_view = data["evidence"].as_array().is_some_and(|evidence| evidence.contains(&"readback".into()));
    let (mut kept, mut hid) = (Params::new(), false);
    for (name, value) in
        params.iter().filter(|(name, value)| !value.is_null() && !["steps", "verify"].contains(&name.as_str()))
    {
        let is_typed = entry.spec.touches == Touches::App && TYPED.contains(&name.as_str());
        let is_plain = properties.get(name).is_some_and(|schema| {
            schema.get("enum").is_some() || schema["type"] == "integer" || schema["type"] == "boolean"
        });
        let open = is_plain
            || PLACES.split_whitespace().any(|place| place == name)
            || (name == "keys" && !spells(value))
            || (notes.options.text && (in_view || !is_typed));
        if let Some(text) = value.as_str().filter(|_| is_typed && !open) {
            let parts = text.split(['\n', '\t']).map(str::trim).filter(|part| part.chars().count() >= SHORTEST_ECHO);
            typed.extend(parts.take(MOST_REMEMBERED).map(|part| crate::text::cut(part, 80).0.to_owned()));
            typed.drain(..typed.len().saturating_sub(MOST_REMEMBERED));
        }
        hid |= !open;
        kept.insert(name.clone(), if open { value.clone() } else { HIDDEN.into() });
    }
    let changes = data["changes"].as_array().filter(|changes| !changes.is_empty()).map(|changes| {
        let fields =
            ["change", "id", "role", "name", "states"].into_iter().chain(notes.options.text.then_some("value"));
        let brief = |change: &Value| {
            let own = fields.clone().filter_map(|field| Some((field.to_owned(), change.get(field)?.clone())));
            Value::Object(own.collect())
        };
        changes.iter().map(brief).collect::<Vec<_>>()
    });
    // A message may quote a part of the text, and that of a batch is its step's.
    let message = error["message"].as_str().filter(|_| !hid && entry.spec.touches != Touches::Steps);
    let mut told = json!({
        "params": kept, "element": Some(&notes.element).filter(|label| !label.is_empty()), "app": data["app"],
        "window": data.get("window").map(|window| json!({"id": window["id"], "title": window["title"]})),
        "changes": changes, "error": error.get("code").map(|code| json!({"code": code, "message": message})),
    });
    scrub(&mut told, typed);
    let outcome = ["route", "delivery", "evidence", "disturbed"].map(|field| (field, &data[field]));
    let plain = [("success", &envelope["success"]), ("effect", &envelope["effect"])].into_iter().chain(outcome);
    let fields = plain.map(|(field, value)| (field.to_owned(), value.clone()));
    fields.chain(told.as_object().cloned().unwrap_or_default()).collect()
}

/// Whether some chord types a character.
fn spells(keys: &Value) -> bool {
    let types =
        |chord: &Value| chord.as_str().and_then(|text| text.parse::<Chord>().ok()).is_none_or(|chord| chord.types());
    keys.as_array().map_or_else(|| types(keys), |chords| chords.iter().any(types))
}

fn scrub(value: &mut Value, typed: &[String]) {
    match value {
        Value::String(text) => {
            // Rows escape what they quote, and addresses change its case.
            let lower = text.to_lowercase();
            let echoes = |secret: &String| {
                [secret.clone(), crate::text::escaped(secret, true)]
                    .iter()
                    .any(|form| lower.contains(&form.to_lowercase()))
            };
            if typed.iter().any(echoes) {
                *text = HIDDEN.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(item, typed)),
        Value::Object(fields) => {
            let ours = ["change", "role", "states", "code", "id"];
            fields
                .iter_mut()
                .filter(|(name, _)| !ours.contains(&name.as_str()))
                .for_each(|(_, field)| scrub(field, typed))
        }
        _ => {}
    }
}

//! What a trace may say of a call. A parameter is private unless its role says otherwise.

use super::record::RecordedChange;
use crate::protocol::changes::{ChangeRow, ChangedWindow};
use crate::protocol::params::{self, Given};
use crate::protocol::request::Params;
use crate::protocol::role::ParamRole;
use crate::text::{cut, escaped};
use crate::tree::row::Row;
use clap::Command;
use deskhand_model::Chord;
use serde_json::Value;

pub const REDACTED: &str = "[redacted]";
/// Shorter texts turn up everywhere by chance.
const MIN_ECHO_LENGTH: usize = 3;
const MAX_REMEMBERED: usize = 256;

pub struct Redactor<'a> {
    /// Whether the session has asked for text to be kept.
    pub keeps_text: bool,
    /// What the session has typed and the trace has hidden. An app may repeat it anywhere.
    pub secrets: &'a mut Vec<String>,
}

impl Redactor<'_> {
    /// Also returns whether any was redacted. `read_back` means that the typed text is in a field that shows it.
    pub fn params(&mut self, command: &Command, given: &Params, read_back: bool) -> (Params, bool) {
        let (mut kept, mut any_redacted) = (Params::new(), false);
        for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            let role = params::role_of(command, name);
            let is_public = match role {
                ParamRole::Nested => continue,
                ParamRole::Keys if !spells_text(value) => true,
                ParamRole::Keys | ParamRole::TypedText => self.keeps_text && read_back,
                ParamRole::Private | ParamRole::Command => self.keeps_text,
                _ => true,
            };
            if role == ParamRole::TypedText && !is_public {
                Given::words_of(value).for_each(|text| self.remember(&text));
            }
            any_redacted |= !is_public;
            kept.insert(name.clone(), if is_public { value.clone() } else { REDACTED.into() });
        }
        kept.values_mut().for_each(|value| self.scrub(value));
        (kept, any_redacted)
    }

    fn remember(&mut self, text: &str) {
        let parts = text.split(['\n', '\t']).map(str::trim).filter(|part| part.chars().count() >= MIN_ECHO_LENGTH);
        self.secrets.extend(parts.take(MAX_REMEMBERED).map(|part| cut(part, 80).0.to_owned()));
        self.secrets.drain(..self.secrets.len().saturating_sub(MAX_REMEMBERED));
    }

    /// The text, unless it repeats a secret.
    pub fn text(&self, text: &str) -> String {
        if self.repeats(text) { REDACTED } else { text }.into()
    }

    pub fn repeats(&self, text: &str) -> bool {
        // Rows escape what they quote, and addresses change its case.
        let lower = text.to_lowercase();
        let is_repeated = |secret: &String| {
            [secret.clone(), escaped(secret, true)].iter().any(|form| lower.contains(&form.to_lowercase()))
        };
        self.secrets.iter().any(is_repeated)
    }

    /// Whether a word of the text is in a secret, as where an app shows only the start of one.
    pub fn shares_a_word(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        let mut words =
            lower.split(|own: char| !own.is_alphanumeric()).filter(|own| own.chars().count() >= MIN_ECHO_LENGTH);
        words.any(|word| self.secrets.iter().any(|secret| secret.to_lowercase().contains(word)))
    }

    fn scrub(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.scrub(field)),
            _ => {}
        }
    }

    pub fn change(&self, change: &ChangeRow) -> RecordedChange {
        let of_window = |change, ChangedWindow { id, role, name }: &ChangedWindow| RecordedChange {
            change,
            id: Some(id.to_string()),
            role: *role,
            name: self.text(name),
            states: Vec::new(),
            value: String::new(),
        };
        let of_row = |change, row: &Row| RecordedChange {
            change,
            id: row.id.map(|id| id.to_string()),
            role: row.role,
            name: self.text(&row.name),
            states: row.states.clone(),
            value: if self.keeps_text { self.text(&row.value) } else { String::new() },
        };
        match change {
            ChangeRow::Opened(window) => of_window("opened", window),
            ChangeRow::Closed(window) => of_window("closed", window),
            ChangeRow::Added(row) => of_row("added", row),
            ChangeRow::Removed(row) => of_row("removed", row),
            ChangeRow::Updated(updated) => of_row("updated", &updated.row),
        }
    }
}

/// Whether some chord types a character. One that cannot be parsed may be text.
fn spells_text(keys: &Value) -> bool {
    Given::words_of(keys).any(|chord| chord.parse::<Chord>().ok().is_none_or(|chord| chord.types()))
}

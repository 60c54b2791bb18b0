//! Fills in the placeholders of a batch, such as those that an exported trace has for redacted text.

use super::step::entry_named;
use crate::protocol::params::{self, items_mut};
use crate::protocol::placeholder::Placeholder;
use crate::protocol::role::ParamRole;
use crate::protocol::values::TypedText;
use crate::text::{name_list, word};
use deskhand_model::{Code, Error, Result};
use serde_json::Value;
use std::collections::BTreeSet;

pub struct Inputs<'a> {
    given: Vec<(&'a str, &'a str)>,
    /// The names that placeholders have asked for.
    wanted: BTreeSet<String>,
}

/// No message quotes a value, which may be a password.
fn invalid(message: String, hint: String) -> Error {
    Code::InvalidArgs.error(message, hint).detail("field", "input")
}

impl<'a> Inputs<'a> {
    pub fn new(flags: &'a [TypedText]) -> Result<Self> {
        let mut given = Vec::new();
        for flag in flags {
            let unnamed = || invalid("An input has no name.".into(), "Write it as --input NAME=TEXT.".into());
            let (name, text) = flag.0.split_once('=').ok_or_else(unnamed)?;
            if given.iter().any(|(known, _)| *known == name) {
                return Err(invalid(format!("The input {} is given twice.", word(name)), "Give it once.".into()));
            }
            // A shell leaves this of a line that ends in CRLF, and it would be typed as Return.
            given.push((name, text.strip_suffix('\r').unwrap_or(text)));
        }
        Ok(Self { given, wanted: BTreeSet::new() })
    }

    /// An empty text counts as none, since it is more likely an unset variable than meant.
    fn text(&self, name: &str) -> Option<&'a str> {
        self.given.iter().find(|(own, text)| *own == name && !text.is_empty()).map(|(_, text)| *text)
    }

    /// `list` has steps or predicates.
    pub fn fill(&mut self, list: &mut Value) {
        for fields in items_mut(list).iter_mut().filter_map(Value::as_object_mut) {
            let op = fields.get("op").cloned();
            for (name, value) in fields {
                let is_one = Placeholder::of(value).is_some();
                items_mut(value).iter_mut().for_each(|item| self.fill_value(item));
                let role = || entry_named(op.as_ref()).map(|entry| params::role_of(&entry.command(), name));
                if let Some(chords) = value.as_str().filter(|_| is_one && role().ok() == Some(ParamRole::Keys)) {
                    *value = chords.split_whitespace().collect();
                }
            }
        }
    }

    fn fill_value(&mut self, value: &mut Value) {
        let Some(Placeholder { input, prefix, suffix }) = Placeholder::of(value) else { return };
        if let Some(text) = self.text(&input) {
            *value = format!("{prefix}{text}{suffix}").into();
        }
        self.wanted.insert(input);
    }

    /// Fails unless the inputs that were given are exactly those that were wanted.
    pub fn finish(self) -> Result<()> {
        if let Some((unknown, _)) = self.given.iter().find(|(name, _)| !self.wanted.contains(*name)) {
            let hint = format!("The steps use: {}.", name_list(&self.wanted));
            return Err(invalid(format!("No step uses the input {}.", word(unknown)), hint));
        }
        let missing: Vec<_> = self.wanted.iter().filter(|name| self.text(name).is_none()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let message = format!("These inputs are missing or empty: {}.", name_list(&missing));
        Err(invalid(message, "Give each as --input NAME=TEXT.".into()).detail("missing", missing))
    }
}

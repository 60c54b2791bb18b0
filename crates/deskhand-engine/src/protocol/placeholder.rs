//! What an exported batch leaves open: values that are given only when it runs, and steps that a person must write.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The version of exported batches, which they have in the field `replay`.
pub const REPLAY_VERSION: u32 = 1;
/// The only field of a step that could not be exported. It says why.
pub const TODO: &str = "todo";

/// It is an object and not a pattern inside a string, so that no text can be mistaken for one.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Placeholder {
    pub input: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
}

impl Placeholder {
    pub fn new(input: String) -> Self {
        Self { input, prefix: String::new(), suffix: String::new() }
    }

    pub fn of(value: &Value) -> Option<Self> {
        value.is_object().then(|| Self::deserialize(value).ok()).flatten()
    }
}

impl From<Placeholder> for Value {
    fn from(placeholder: Placeholder) -> Self {
        serde_json::json!(placeholder)
    }
}

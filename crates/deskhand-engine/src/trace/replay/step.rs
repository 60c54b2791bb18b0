//! The stored form of a call, restated for replay.

use crate::protocol::request::Params;
use crate::protocol::spec::{OpKind, Spec};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Any value in it may be a placeholder.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Restated {
    pub params: Params,
    /// The parameters of each `verify` that is to come before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<Params>,
    /// The same for after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Params>,
    /// Whether its window and element were as it needs them when the action before it ended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_ready: bool,
    /// The size of the window, if the step has a point in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[i32; 2]>,
    /// How the replay may differ from what happened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why it cannot be replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub todo: Option<String>,
}

pub const SLEEP: &str = "sleep";
pub const VERIFY: &str = "verify";

/// Whether a replay has this operation. The steps of a batch are in the trace by themselves.
pub fn is_replayed(spec: &Spec) -> bool {
    // Saving only reads the clipboard, but a later restore needs it.
    matches!(spec.kind, OpKind::Action | OpKind::Assertion) || [SLEEP, "clipboard save"].contains(&spec.command)
}

/// The fields of a JSON object, but for those that are null.
pub fn fields(object: Value) -> Params {
    let Value::Object(mut fields) = object else { return Params::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}

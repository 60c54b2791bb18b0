//! The stored form of one operation.

use super::replay::step::Restated;
use crate::protocol::effect::{Effect, Evidence};
use crate::protocol::request::Params;
use deskhand_model::{Code, Delivery, Disturbance, Role, Route, WindowId};
use schemars::JsonSchema;
use serde::Serialize;

pub const VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
pub struct Record {
    pub version: u32,
    /// When it began, in RFC 3339
    pub time: String,
    pub duration_ms: u64,
    pub op: String,
    /// Its label within a batch
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The file of the picture from before the action
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    pub success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<Evidence>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disturbed: Vec<Disturbance>,
    pub params: Params,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub element: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<RecordedWindow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<RecordedChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RecordedError>,
    /// Only exports read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub replay: Option<Restated>,
}

#[derive(Serialize, JsonSchema)]
pub struct RecordedWindow {
    pub id: WindowId,
    pub title: String,
}

#[derive(Serialize, JsonSchema)]
pub struct RecordedChange {
    pub change: &'static str,
    /// A ref, or the id of a window
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub role: Role,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
}

#[derive(Serialize, JsonSchema)]
pub struct RecordedError {
    pub code: Code,
    /// Null where it might quote something that was redacted
    pub message: Option<String>,
}

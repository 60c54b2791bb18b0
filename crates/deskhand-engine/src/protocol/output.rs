//! Every operation returns a type of its own, from which its JSON, its text and its schema are made.

use super::changes::ChangeRow;
use super::effect::{Delivered, Effect, Evidence, Status};
use super::printer::Printer;
use deskhand_model::{Disturbance, Error};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// It is serialized as the `data` of the envelope. A field that only the text needs is `#[serde(skip)]`.
pub trait Output: Serialize + JsonSchema {
    fn print(&self, out: &mut Printer);

    fn summary(&self) -> Summary {
        Summary::default()
    }
}

/// What the envelope, a batch and a trace need to know of any result, so that they never read its JSON or text.
#[derive(Default)]
pub struct Summary {
    pub effect: Option<Effect>,
    /// The operation ran and has something to show, but did not succeed.
    pub error: Option<Error>,
    pub status: Option<Status>,
    pub evidence: Option<Vec<Evidence>>,
    pub delivered: Option<Delivered>,
    pub disturbed: Vec<Disturbance>,
    pub changes: Vec<ChangeRow>,
    pub has_image: bool,
    /// What went wrong beside the operation, and does not fail it.
    pub warnings: Vec<String>,
}

impl Summary {
    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// A result in the forms that callers get.
pub struct Outcome {
    pub data: Value,
    pub text: String,
    pub(crate) summary: Summary,
}

impl Outcome {
    /// For the commands that are not operations.
    pub fn new(data: Value, text: impl Into<String>) -> Self {
        Self { data, text: text.into(), summary: Summary::default() }
    }

    pub fn failed(mut self, error: Error) -> Self {
        self.summary.error = Some(error);
        self
    }

    pub fn with_warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.summary.warnings.extend(warnings);
        self
    }

    pub(crate) fn of(output: &impl Output, mut printer: Printer) -> Self {
        output.print(&mut printer);
        Self { data: serde_json::json!(output), text: printer.finish(), summary: output.summary() }
    }
}

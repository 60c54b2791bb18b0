//! The envelope and the text that every front end shows for a call.

use crate::protocol::effect::{Effect, Status};
use crate::protocol::output::{Outcome, Summary};
use crate::protocol::spec::{OpKind, Spec};
use crate::protocol::window::WindowRef;
use deskhand_model::{Code, Error, Result, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    pub envelope: Value,
    pub text: String,
    /// The error with its hint, and warnings, or nothing.
    #[serde(rename = "complaint")]
    pub stderr: String,
    pub exit: u8,
}

#[derive(Serialize, JsonSchema)]
pub struct Envelope {
    success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<Effect>,
    /// The operation's output
    #[serde(skip_serializing_if = "Value::is_null")]
    data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorReport>,
    /// What went wrong beside the operation, such as a trace that could not be written
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ErrorReport {
    code: Code,
    pub message: String,
    hint: String,
    /// No input was sent
    retry_safe: bool,
    #[serde(skip_serializing_if = "Map::is_empty")]
    details: Map<String, Value>,
}

/// A call or a step that has ended, in success or not.
pub struct Finished {
    pub outcome: Outcome,
    pub exit: u8,
    /// Whether input may have been sent.
    pub sent: bool,
    pub window: Option<Window>,
}

impl ErrorReport {
    pub fn new(error: &Error, sent: bool) -> Self {
        let kind = error.kind.map(|kind| ("kind".to_owned(), json!(kind)));
        let details = kind.into_iter().chain(error.details.clone()).collect();
        Self {
            code: error.code,
            message: error.message.clone(),
            hint: error.hint.to_string(),
            retry_safe: !sent,
            details,
        }
    }
}

impl Finished {
    /// `spec` is absent for a command that is not an operation.
    pub fn new(spec: Option<&Spec>, result: Result<Outcome>, sent: bool, window: Option<Window>) -> Self {
        let (exit, outcome) = match result {
            Ok(outcome) => match outcome.summary.status {
                Some(Status::Unknown) => (2, outcome),
                Some(Status::Unsatisfied) => (1, outcome),
                _ => (outcome.summary.error.is_some().into(), outcome),
            },
            Err(error) => {
                let effect =
                    spec.is_some_and(Spec::acts).then_some(if sent { Effect::Unverifiable } else { Effect::Refused });
                let is_usage =
                    error.code == Code::InvalidArgs || spec.is_some_and(|spec| spec.kind == OpKind::Assertion);
                let summary = Summary { effect, error: Some(error), ..Summary::default() };
                (1 + u8::from(is_usage), Outcome { summary, ..Outcome::new(Value::Null, "") })
            }
        };
        Self { outcome, exit, sent, window }
    }

    pub fn error_text(&self) -> String {
        let Outcome { text, summary: Summary { error: Some(error), effect, .. }, .. } = &self.outcome else {
            return String::new();
        };
        let effect = effect.filter(|_| text.is_empty()).map_or_else(|| "error".into(), |effect| effect.to_string());
        error_text(&effect, error, self.sent)
    }

    /// A step's envelope has no `command`.
    pub fn into_envelope(self, command: Option<String>) -> Envelope {
        let Outcome { mut data, summary, .. } = self.outcome;
        if let (Some(window), None) = (&self.window, data.get("window")) {
            (data["app"], data["window"]) = (json!(window.app.name), json!(WindowRef::of(window)));
        }
        let error = summary.error.map(|error| ErrorReport::new(&error, self.sent));
        Envelope { success: self.exit == 0, command, effect: summary.effect, data, error, warnings: summary.warnings }
    }

    pub fn into_reply(mut self, command: &str) -> Reply {
        let warnings = self.outcome.summary.warnings.iter().map(|warning| format!("warning: {warning}"));
        let stderr = warnings.chain([self.error_text()]).collect::<Vec<_>>().join("\n").trim_end().into();
        let (text, exit) = (std::mem::take(&mut self.outcome.text), self.exit);
        Reply { envelope: json!(self.into_envelope(Some(command.into()))), text, stderr, exit }
    }
}

fn error_text(label: &str, error: &Error, sent: bool) -> String {
    let caution = if sent { " Input was sent: look before you retry." } else { "" };
    format!("{label} {error}\nhint: {}{caution}", error.hint)
}

impl Reply {
    /// For a command that is not an operation.
    pub fn of(command: &str, result: Result<Outcome>) -> Self {
        Finished::new(None, result, false, None).into_reply(command)
    }

    /// For an operation that failed before it reached the engine.
    pub fn refused(spec: &Spec, error: Error) -> Self {
        Finished::new(Some(spec), Err(error), false, None).into_reply(&spec.name())
    }

    /// For an operation whose reply was lost, so that it may or may not have run.
    pub fn lost(spec: &Spec, error: Error) -> Self {
        Finished::new(Some(spec), Err(error), spec.acts(), None).into_reply(&spec.name())
    }

    /// An error may quote a page's exception at any length. Its two ends have the cause and the hint.
    pub(crate) fn shorten_stderr(&mut self) {
        const END_BYTES: usize = 3_000;
        let boundary = |from| (from..self.stderr.len()).find(|at| self.stderr.is_char_boundary(*at));
        if let (Some(start), Some(end)) = (boundary(END_BYTES), boundary(self.stderr.len().saturating_sub(END_BYTES)))
            && start < end
        {
            self.stderr.replace_range(start..end, &format!(" ({} bytes left out) ", end - start));
        }
    }

    /// For a call that did its work, after which something went wrong in the client.
    pub fn fail(&mut self, error: Error) {
        let sent = self.envelope.get("effect").is_some_and(|effect| *effect != json!(Effect::Refused));
        (self.envelope["success"], self.envelope["error"]) = (false.into(), json!(ErrorReport::new(&error, sent)));
        self.stderr = format!("{}\n{}", self.stderr, error_text("error", &error, sent)).trim_start().into();
        self.exit = 1;
    }
}

#[test]
fn a_long_error_keeps_its_cause_and_its_hint() {
    let mut reply = Reply::of("any", Err(Code::ActionFailed.error("漢".repeat(100_000), "Correct the script.")));
    reply.shorten_stderr();
    assert!(reply.stderr.len() < 6_100 && reply.stderr.contains("bytes left out"));
    assert!(reply.stderr.starts_with("error ACTION_FAILED: 漢") && reply.stderr.ends_with("hint: Correct the script."));
}

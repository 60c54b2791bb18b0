//! What an operation gives, and the envelope and text that every front end shows for it.

use crate::op::{Spec, Touches};
use crate::picture::Image;
use crate::target;
use deskhand_model::{Code, Error, Result, Window};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Confirmed,
    Unverifiable,
    Partial,
    SuspectedNoop,
    Refused,
}

pub struct Outcome {
    pub data: Value,
    pub text: String,
    pub(crate) effect: Option<Effect>,
    /// It ran, and has something to show, but did not succeed.
    pub(crate) error: Option<Error>,
    pub(crate) exit: u8,
    pub(crate) image: Option<Image>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    pub envelope: Value,
    pub text: String,
    /// The error and its hint, or nothing.
    pub complaint: String,
    pub exit: u8,
}

impl std::fmt::Display for Effect {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Outcome {
    pub fn new(data: Value, text: impl Into<String>) -> Self {
        Self { data, text: text.into(), effect: None, error: None, exit: 0, image: None }
    }

    pub fn failed(self, error: Error) -> Self {
        Self { exit: 1, error: Some(error), ..self }
    }

    /// An action whose wanted state was looked for. `instead` says what was found, if not that.
    pub(crate) fn read_back(what: &str, changed: bool, instead: Option<&str>) -> Self {
        let effect = if instead.is_some() { Effect::SuspectedNoop } else { Effect::Confirmed };
        let data = json!({"changed": changed && instead.is_none(), "evidence": if instead.is_some() { json!([]) } else { json!(["readback"]) }});
        let error = instead.map(|found| {
            Code::ActionFailed.error(found, "Look at how things stand before you retry.").kind("no_effect")
        });
        Self::new(data, format!("{effect}: {what}{}", if changed { "" } else { " (already so)" }))
            .with_effect(effect, error)
    }

    pub(crate) fn with_effect(self, effect: Effect, error: Option<Error>) -> Self {
        Self { effect: Some(effect), exit: u8::from(error.is_some()), error, ..self }
    }
}

impl Reply {
    pub(crate) fn new(spec: &Spec, result: Result<Outcome>, sent: bool, window: Option<&Window>) -> Self {
        let mut outcome = result.unwrap_or_else(|error| {
            let effect = spec.acts().then_some(if sent { Effect::Unverifiable } else { Effect::Refused });
            let usage = error.code == Code::InvalidArgs || spec.touches == Touches::NothingAndJudges;
            Outcome { effect, exit: 1 + u8::from(usage), error: Some(error), ..Outcome::new(Value::Null, "") }
        });
        if let (Some(window), None) = (window, outcome.data.get("window")) {
            outcome.data["app"] = window.app.name.as_str().into();
            outcome.data["window"] = target::window_json(window);
        }
        Self::of(&spec.name(), outcome, sent)
    }

    /// For what went wrong before any operation ran. `spec` is that of the operation that was meant, if known.
    pub fn failure(command: &str, spec: Option<&Spec>, error: Error) -> Self {
        match spec {
            Some(spec) => Self::new(spec, Err(error), false, None),
            None => {
                let exit = 1 + u8::from(error.code == Code::InvalidArgs);
                Self::of(command, Outcome { exit, error: Some(error), ..Outcome::new(Value::Null, "") }, false)
            }
        }
    }

    /// For a call whose answer was lost, so that it may or may not have run.
    pub fn lost(spec: &Spec, error: Error) -> Self {
        Self::new(spec, Err(error), spec.acts(), None)
    }

    /// For a call that did its work, after which something went wrong.
    pub fn fail(&mut self, error: Error) {
        let sent = self.envelope.get("effect").is_some_and(|effect| effect != "refused");
        (self.envelope["success"], self.envelope["error"]) = (false.into(), error_json(&error, sent));
        (self.complaint, self.exit) = (format!("error {error}\nhint: {}", error.hint), 1);
    }

    pub fn of(command: &str, outcome: Outcome, sent: bool) -> Self {
        let Outcome { mut data, text, effect, error, exit, image } = outcome;
        let mut envelope = json!({"success": exit == 0, "command": command});
        if let Some(effect) = effect {
            envelope["effect"] = json!(effect);
        }
        if let Some(image) = image {
            data["image"] = image.into_json();
        }
        if !data.is_null() {
            envelope["data"] = data;
        }
        let complaint = error.map_or_else(String::new, |error| {
            envelope["error"] = error_json(&error, sent);
            let caution = if sent { " Input was sent: look before you retry." } else { "" };
            let effect = effect.filter(|_| text.is_empty()).map_or_else(|| "error".into(), |effect| effect.to_string());
            format!("{effect} {error}\nhint: {}{caution}", error.hint)
        });
        Self { envelope, text, complaint, exit }
    }
}

pub fn error_json(error: &Error, sent: bool) -> Value {
    let mut json = json!({"code": error.code, "message": error.message, "hint": error.hint, "retry_safe": !sent});
    if !error.details.is_empty() {
        json["details"] = error.details.clone().into();
    }
    json
}

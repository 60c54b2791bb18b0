//! The driver's messages, each one line of JSON. An SDK may be older or newer than the binary, so fields may be added,
//! and any other change needs a new version.

use deskhand_engine::{OpKind, Params, schema};
use deskhand_model::{Code, Error, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const VERSION: u32 = 1;

/// The first line, which every version must be able to read.
#[derive(Serialize)]
pub struct Hello {
    deskhand_driver: u32,
    version: &'static str,
    /// The sandbox that the calls go to, as `sandbox start` describes it.
    #[serde(skip_serializing_if = "Value::is_null")]
    sandbox: Value,
    /// Why the driver cannot serve.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub error: Value,
}

pub enum Message {
    Request(u64, Task),
    Cancel(u64),
}

pub enum Task {
    /// An operation. An `agent`'s is held to the policy for models.
    Call { op: String, params: Params, agent: bool },
    /// The arguments of a command that manages deskhand itself.
    Command(Vec<String>),
}

#[derive(Serialize)]
pub struct Response {
    /// Null if the request had none that could be read.
    pub id: Option<u64>,
    pub envelope: Value,
    pub text: String,
}

impl Hello {
    pub fn new(sandbox: Value, error: Value) -> Self {
        Self { deskhand_driver: VERSION, version: env!("CARGO_PKG_VERSION"), sandbox, error }
    }
}

/// An error comes with the request's id if that can still be read, so that its sender is not left waiting.
pub fn parse(line: &[u8]) -> Result<Message, (Option<u64>, Error)> {
    #[derive(Deserialize)]
    struct Fields {
        id: Option<u64>,
        op: Option<String>,
        #[serde(default)]
        params: Params,
        #[serde(default)]
        agent: bool,
        command: Option<Vec<String>>,
        cancel: Option<u64>,
    }
    #[derive(Deserialize)]
    struct Id {
        id: u64,
    }
    let why = match serde_json::from_slice(line) {
        Ok(Fields { cancel: Some(id), id: None, .. }) => return Ok(Message::Cancel(id)),
        Ok(Fields { id: Some(id), op: Some(op), command: None, params, agent, .. }) => {
            return Ok(Message::Request(id, Task::Call { op, params, agent }));
        }
        Ok(Fields { id: Some(id), command: Some(words), op: None, agent: false, .. }) => {
            return Ok(Message::Request(id, Task::Command(words)));
        }
        Ok(_) => "it needs an id, and either op or command".into(),
        Err(error) => error.to_string(),
    };
    let error = Code::InvalidArgs.error(
        format!("The request cannot be read: {why}."),
        "Send valid Unicode, with an SDK of the same version as the binary.",
    );
    Err((serde_json::from_slice(line).ok().map(|Id { id }| id), error))
}

/// All that the SDKs are generated from.
pub fn schema() -> Value {
    let operations = deskhand_engine::operations().map(|entry| {
        json!({
            "name": entry.spec.name(),
            "description": schema::description(entry),
            "is_action": entry.spec.kind == OpKind::Action,
            "params": schema::sdk_params(entry),
            "input_schema": schema::input(entry),
            "output_schema": schema::output(entry),
        })
    });
    json!({
        "protocol": VERSION,
        "error_codes": schema::error_codes(),
        "roles": Role::WORDS,
        "operations": operations.collect::<Vec<_>>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused_id(line: &str) -> Option<u64> {
        parse(line.as_bytes()).err().expect(line).0
    }

    #[test]
    fn a_bad_request_is_refused_under_its_id() {
        let deep = format!(r#"{{"params":{{"a":{}{}}},"op":"see","id":7}}"#, "[".repeat(500), "]".repeat(500));
        let lines = [
            r#"{"op":"type","params":{"text":"\ud800"},"id":7}"#,
            r#"{"id":7,"op":"see","params":[]}"#,
            r#"{"id":7,"op":"see","command":["daemon","stop"]}"#,
            r#"{"id":7,"command":["daemon","stop"],"agent":true}"#,
            r#"{"id":7}"#,
            &deep,
        ];
        for line in lines {
            assert_eq!(refused_id(line), Some(7), "{line}");
        }
        assert_eq!(refused_id("see"), None);
    }

    #[test]
    fn any_text_and_any_later_field_are_taken() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let (id, last) = (random.u64(..), if length % 2 == 0 { '\u{7f}' } else { char::MAX });
            let text: String = (0..length).map(|_| random.char(..=last)).collect();
            let line = json!({"id": id, "op": "type", "params": {"text": text}, "later": text}).to_string();
            let Ok(Message::Request(read, Task::Call { params, .. })) = parse(line.as_bytes()) else {
                panic!("{line}")
            };
            assert_eq!((read, &params["text"]), (id, &json!(text)));
        }
    }
}

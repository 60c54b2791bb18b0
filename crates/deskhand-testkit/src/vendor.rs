//! A scripted model, behind a server that refuses what Anthropic's and OpenAI's documentation says they refuse.

use crate::Service;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::Duration;

pub const KEY: &str = "sk-test-0123456789abcdef";

pub enum Line {
    Say(&'static str),
    /// Tools and their arguments.
    Call(Vec<(&'static str, Value)>),
    /// A status, and the seconds of its Retry-After.
    Fail(u16, u64),
    Stall(Duration),
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn ensure(holds: bool, why: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(why)
}

fn has_only(object: &Value, fields: &str) -> bool {
    object.as_object().is_some_and(|object| object.keys().all(|key| fields.split(' ').any(|field| field == key)))
}

fn check_anthropic(head: &str, body: &Value) -> Result<(), &'static str> {
    ensure(head.contains("anthropic-version: 2023-06-01"), "anthropic-version: header is required")?;
    ensure(has_only(body, "model max_tokens system messages tools"), "Extra inputs are not permitted")?;
    ensure(body["max_tokens"].is_u64() && body["model"].is_string(), "max_tokens: Field required")?;
    let is_tool =
        |tool: &Value| has_only(tool, "name description input_schema") && tool["input_schema"]["type"] == "object";
    ensure(list(&body["tools"]).iter().all(is_tool), "tools: invalid")?;
    let is_content = |block: &Value| match block["type"].as_str() {
        Some("text") => block["text"].as_str().is_some_and(|text| !text.trim().is_empty()),
        Some("image") => {
            block["source"]["type"] == "base64"
                && block["source"]["media_type"].is_string()
                && block["source"]["data"].is_string()
        }
        _ => false,
    };
    let mut open = Vec::new();
    for (message, role) in list(&body["messages"]).iter().zip(["user", "assistant"].iter().cycle()) {
        let blocks = list(&message["content"]);
        ensure(message["role"] == *role && !blocks.is_empty(), "messages: roles must alternate, with content")?;
        let results =
            blocks.iter().take_while(|block| block["type"] == "tool_result").map(|block| &block["tool_use_id"]);
        ensure(
            results.eq(std::mem::take(&mut open)),
            "tool_use ids were found without tool_result blocks immediately after",
        )?;
        for block in blocks {
            match block["type"].as_str() {
                Some("tool_use") => ensure(block["input"].is_object(), "input: should be a dictionary")
                    .map(|()| open.push(&block["id"]))?,
                Some("tool_result") => ensure(list(&block["content"]).iter().all(is_content), "tool_result: invalid")?,
                Some("thinking") => ensure(block["signature"] == "signed", "thinking: invalid signature")?,
                _ => ensure(is_content(block), "text content blocks must be non-empty")?,
            }
        }
        ensure(open.is_empty() || blocks[0]["type"] == "thinking", "Expected thinking before tool_use")?;
    }
    ensure(list(&body["messages"]).len() % 2 == 1, "The conversation must end with a user message")
}

fn check_openai(body: &Value) -> Result<(), &'static str> {
    ensure(has_only(body, "model messages tools") && body["model"].is_string(), "Unrecognized request argument")?;
    let is_tool = |tool: &Value| tool["type"] == "function" && tool["function"]["parameters"]["type"] == "object";
    ensure(list(&body["tools"]).iter().all(is_tool) && body["tools"] != json!([]), "Invalid 'tools'")?;
    let mut open = VecDeque::new();
    for message in list(&body["messages"]) {
        if message["role"] == "tool" {
            ensure(open.pop_front() == Some(&message["tool_call_id"]), "A 'tool' message must answer a 'tool_calls'")?;
            ensure(message["content"].is_string(), "Image URLs are only allowed for messages with role 'user'")?;
            continue;
        }
        ensure(open.is_empty(), "'tool_calls' must be followed by tool messages for each 'tool_call_id'")?;
        ensure(message["tool_calls"] != json!([]), "Invalid 'tool_calls': empty array")?;
        for call in list(&message["tool_calls"]) {
            ensure(call["function"]["arguments"].is_string(), "'arguments' must be a string")?;
            open.push_back(&call["id"]);
        }
        let is_part = |part: &Value| {
            part["text"].is_string()
                || part["image_url"]["url"].as_str().is_some_and(|url| url.starts_with("data:image/"))
        };
        ensure(list(&message["content"]).iter().all(is_part), "Invalid content part")?;
    }
    ensure(open.is_empty(), "'tool_calls' must be followed by tool messages for each 'tool_call_id'")
}

fn reply(anthropic: bool, number: usize, words: &str, calls: &[(&str, Value)]) -> Value {
    let calls =
        calls.iter().enumerate().map(|(index, (name, input))| match (format!("call_{number}_{index}"), anthropic) {
            (id, true) => json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            (id, false) => {
                json!({"type": "function", "id": id, "function": {"name": name, "arguments": input.to_string()}})
            }
        });
    let (calls, done): (Vec<_>, _) = (calls.collect(), !words.is_empty());
    if anthropic {
        let first = if done {
            json!({"type": "text", "text": words})
        } else {
            json!({"type": "thinking", "thinking": "", "signature": "signed"})
        };
        let (content, why) = ([vec![first], calls].concat(), if done { "end_turn" } else { "tool_use" });
        return json!({"type": "message", "role": "assistant", "content": content, "stop_reason": why, "usage": {"input_tokens": 10, "output_tokens": 1}});
    }
    let message = if done {
        json!({"role": "assistant", "content": words})
    } else {
        json!({"role": "assistant", "content": null, "tool_calls": calls})
    };
    json!({"choices": [{"message": message, "finish_reason": if done { "stop" } else { "tool_calls" }}], "usage": {"prompt_tokens": 10, "completion_tokens": 1}})
}

/// It speaks the API that a request's path names.
pub fn serve(script: Vec<Line>) -> Service {
    let mut script = VecDeque::from(script);
    Service::with_heads(move |head, body| {
        let anthropic = head.starts_with("post /v1/messages ");
        let error = |status, wait: Option<u64>, message: &str| {
            let error = json!({"type": "error", "error": {"type": "api_error", "message": message}});
            (status, wait.map(|seconds| format!("Retry-After: {seconds}\r\n")).unwrap_or_default(), error.to_string())
        };
        let offered = head
            .lines()
            .find_map(|line| line.strip_prefix(if anthropic { "x-api-key: " } else { "authorization: bearer " }));
        match if anthropic { check_anthropic(head, body) } else { check_openai(body) } {
            _ if !anthropic && !head.starts_with("post /v1/chat/completions ") => return error(404, None, "Not found"),
            _ if offered != Some(KEY) => {
                return error(401, None, &format!("Incorrect API key provided: {}", offered.unwrap_or_default()));
            }
            Err(why) => return error(400, None, why),
            Ok(()) => {}
        }
        match script.pop_front() {
            Some(Line::Say(words)) => (200, String::new(), reply(anthropic, 0, words, &[]).to_string()),
            Some(Line::Call(calls)) => (200, String::new(), reply(anthropic, script.len(), "", &calls).to_string()),
            Some(Line::Fail(status, wait)) => error(status, Some(wait), "Overloaded"),
            Some(Line::Stall(time)) => {
                std::thread::sleep(time);
                error(504, None, "Timed out")
            }
            None => error(400, None, "The script has ended"),
        }
    })
}

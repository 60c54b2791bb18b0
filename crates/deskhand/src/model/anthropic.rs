//! Anthropic's Messages API.

use super::{Call, Content, Prompt, Said, Turn, text};
use serde_json::{Value, json};

const MOST_TOKENS: u32 = 8192;

pub fn url(base: &str) -> String {
    format!("{}/v1/messages", base.trim_end_matches("/v1"))
}

pub fn headers(key: Option<&str>) -> Vec<(&'static str, String)> {
    key.map(|key| ("x-api-key", key.into())).into_iter().chain([("anthropic-version", "2023-06-01".into())]).collect()
}

/// An empty text block is an error there.
fn words(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn blocks(content: &Content) -> Vec<Value> {
    let image = |image: &super::Image| json!({"type": "image", "source": {"type": "base64", "media_type": image.mime_type, "data": image.data}});
    words(&content.text).into_iter().chain(content.images.iter().map(image)).collect()
}

pub fn request(model: &str, prompt: &Prompt) -> Value {
    // The results of one turn's calls must share a message.
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    for turn in prompt.turns {
        let (role, mut content) = match turn {
            Turn::User(content) => ("user", blocks(content)),
            Turn::Tool { id, failed, content } => (
                "user",
                vec![json!({"type": "tool_result", "tool_use_id": id, "is_error": failed, "content": blocks(content)})],
            ),
            Turn::Model(said) => {
                let call = |Call { id, name, arguments }: &Call| json!({"type": "tool_use", "id": id, "name": name, "input": arguments.as_object().cloned().unwrap_or_default()});
                (
                    "assistant",
                    said.thinking.iter().cloned().chain(words(&said.text)).chain(said.calls.iter().map(call)).collect(),
                )
            }
        };
        match messages.last_mut() {
            Some((last, all)) if *last == role => all.append(&mut content),
            _ if content.is_empty() => {}
            _ => messages.push((role, content)),
        }
    }
    // The next request repeats all of this one.
    if let Some(last) =
        messages.last_mut().and_then(|(_, content)| content.last_mut()).filter(|_| !prompt.tools.is_empty())
    {
        last["cache_control"] = json!({"type": "ephemeral"});
    }
    let messages: Vec<_> = messages.iter().map(|(role, content)| json!({"role": role, "content": content})).collect();
    let mut request = json!({"model": model, "max_tokens": MOST_TOKENS, "system": prompt.system, "messages": messages});
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter();
        request["tools"] = tools
            .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}))
            .collect();
    }
    request
}

pub fn said(reply: &Value) -> Option<Said> {
    let mut said = Said::default();
    for block in reply["content"].as_array()? {
        match block["type"].as_str()? {
            "text" => said.text.push_str(block["text"].as_str()?),
            "tool_use" => said.calls.push(Call {
                id: text(&block["id"]),
                name: text(&block["name"]),
                arguments: block["input"].clone(),
            }),
            "thinking" | "redacted_thinking" => said.thinking.push(block.clone()),
            _ => {}
        }
    }
    said.cut = reply["stop_reason"]
        .as_str()
        .filter(|why| !["end_turn", "tool_use", "stop_sequence"].contains(why))
        .map(String::from);
    let count = |name: &str| reply["usage"][name].as_u64().unwrap_or_default();
    let read = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    said.tokens = [read.iter().sum(), count("output_tokens")];
    Some(said)
}

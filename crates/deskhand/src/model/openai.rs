//! Chat Completions, keeping to what OpenAI, Ollama and llama.cpp all take.

use super::{Call, Image, Prompt, Said, Turn, text};
use serde_json::{Value, json};

pub fn url(base: &str) -> String {
    // All of them serve it under /v1, which people leave out.
    let bare = base.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'));
    format!("{base}{}/chat/completions", if bare { "/v1" } else { "" })
}

fn from_user(words: &str, images: &[&Image]) -> Value {
    let image = |image: &&Image| json!({"type": "image_url", "image_url": {"url": format!("data:{};base64,{}", image.mime_type, image.data)}});
    let parts = [json!({"type": "text", "text": words})].into_iter().chain(images.iter().map(image));
    json!({"role": "user", "content": if images.is_empty() { Value::from(words) } else { parts.collect() }})
}

pub fn request(model: &str, prompt: &Prompt) -> Value {
    let mut messages = vec![json!({"role": "system", "content": prompt.system})];
    let is_result = |turn: &Turn| matches!(turn, Turn::Tool { .. });
    for run in prompt.turns.chunk_by(|a, b| is_result(a) && is_result(b)) {
        // A tool's message holds only text, and nothing may come between those of one turn.
        let mut images = Vec::new();
        messages.extend(run.iter().map(|turn| match turn {
            Turn::User(content) => from_user(&content.text, &Vec::from_iter(&content.images)),
            Turn::Model(said) if said.calls.is_empty() => json!({"role": "assistant", "content": said.text}),
            Turn::Model(said) => {
                let call = |Call { id, name, arguments }: &Call| {
                    let arguments = Value::from(arguments.as_object().cloned().unwrap_or_default()).to_string();
                    json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
                };
                json!({"role": "assistant", "content": said.text, "tool_calls": said.calls.iter().map(call).collect::<Value>()})
            }
            Turn::Tool { id, content, .. } => {
                images.extend(&content.images);
                json!({"role": "tool", "tool_call_id": id, "content": content.text})
            }
        }));
        messages.extend((!images.is_empty()).then(|| from_user("The pictures of those results:", &images)));
    }
    let mut request = json!({"model": model, "messages": messages});
    if !prompt.tools.is_empty() {
        let tools = prompt
            .tools
            .iter()
            .map(|tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema}));
        request["tools"] = tools.map(|function| json!({"type": "function", "function": function})).collect();
    }
    request
}

pub fn said(reply: &Value) -> Option<Said> {
    let (choice, message) = (&reply["choices"][0], reply["choices"][0].get("message")?);
    // Local servers may leave out the id, and give the arguments as an object.
    let call = |call: &Value| {
        let given = &call["function"]["arguments"];
        let parsed =
            given.as_str().and_then(|json| serde_json::from_str(if json.is_empty() { "{}" } else { json }).ok());
        let id = Some(text(&call["id"])).filter(|id| !id.is_empty()).unwrap_or_else(deskhand_engine::files::fresh_name);
        Call { id, name: text(&call["function"]["name"]), arguments: parsed.unwrap_or_else(|| given.clone()) }
    };
    let unfinished = choice["finish_reason"].as_str().filter(|why| ["length", "content_filter"].contains(why));
    Some(Said {
        text: text(&message["content"]) + &text(&message["refusal"]),
        calls: message["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        thinking: Vec::new(),
        cut: unfinished.or(message["refusal"].as_str().map(|_| "refusal")).map(String::from),
        tokens: ["prompt_tokens", "completion_tokens"].map(|name| reply["usage"][name].as_u64().unwrap_or_default()),
    })
}

//! The operations as a model's tools. MCP and the Pi extension both offer these.

mod catalogue;
mod command;

pub use catalogue::{Set, Tool};
pub use command::Order;

use crate::calling::Calling;
use deskhand_engine::{Front, Params, Reply};
use deskhand_model::Cancelled;
use serde_json::{Value, json};

/// What a model is shown of a call, in the shape of an MCP result: text, then pictures.
pub fn call(calling: &Calling, set: Set, name: &str, arguments: Params, cancelled: Option<Cancelled>) -> Value {
    let reply = match set.resolve(name, arguments) {
        Ok((entry, params)) => calling.call(entry, params, cancelled),
        Err(error) => Reply::failure(name, None, error),
    };
    let Reply { mut envelope, text, mut complaint, exit } = reply;
    if let Some((error, hint)) = complaint.rsplit_once("\nhint: ") {
        let barred =
            envelope["error"]["code"] == "FOREGROUND_REQUIRED" && calling.front == Front::Agent { foreground: false };
        let hint = if barred { BACKGROUND_ONLY.into() } else { in_terms_of_tools(hint) };
        complaint = format!("{error}\nhint: {hint}");
    }
    let mut content = vec![json!({"type": "text", "text": format!("{text}\n{complaint}").trim()})];
    let steps = envelope["data"]["steps"].as_array().into_iter().flatten().map(|step| &step["data"]);
    let images = steps.chain([&envelope["data"]]).filter_map(|data| data.get("image"));
    content.extend(images.map(|image| json!({"type": "image", "data": image["data"], "mimeType": image["mime_type"]})));
    json!({"content": content, "isError": exit != 0, "error": envelope["error"].take()})
}

const BACKGROUND_ONLY: &str = "Find another way, or ask the person to start the server with --allow-foreground.";

/// A hint names flags, and a model has parameters. What only the person can do stays a command.
fn in_terms_of_tools(hint: &str) -> String {
    let known = catalogue::parameter_names();
    let word = |word: &str| {
        let Some((before, flag)) = word.split_once("--") else { return word.to_owned() };
        let end =
            flag.find(|character: char| !character.is_ascii_lowercase() && character != '-').unwrap_or(flag.len());
        let name = flag[..end].replace('-', "_");
        let known = [format!("{name}_ms"), name].into_iter().find(|name| known.contains(name));
        known.map_or(word.to_owned(), |name| format!("{before}{name}{}", &flag[end..]))
    };
    let mut hint = hint.split(' ').map(word).collect::<Vec<_>>().join(" ");
    for entry in deskhand_engine::TABLE.iter().filter(|entry| entry.spec.is_tool()) {
        hint = hint.replace(&format!("`deskhand {}", entry.spec.command), &format!("`{}", entry.spec.name()));
    }
    hint
}

#[test]
fn hints_speak_of_parameters() {
    let hint = "Raise --wait-for, run `deskhand window list --app X`, or pass --sandbox to `deskhand sandbox start`.";
    assert_eq!(
        in_terms_of_tools(hint),
        "Raise wait_for_ms, run `window_list app X`, or pass --sandbox to `deskhand sandbox start`."
    );
}

//! Which tools there are, and which operation a call of each means.

use clap::ValueEnum;
use deskhand_engine::schema::{Properties, object};
use deskhand_engine::{Entry, Params, Spec, TABLE, brief};
use deskhand_model::{Code, Error, Result};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashSet;

const OBSERVE: &str = "desktop_observe";
const ACT: &str = "desktop_act";
const DRIVER: &str = "desktop_driver";

/// Each action of `desktop_observe`, with its operation and the parameters that it implies.
const VIEWS: [(&str, &str, &str); 6] = [
    ("state", "see", "{}"),
    ("screenshot", "see", r#"{"image": true, "no_elements": true}"#),
    ("desktop", "see", r#"{"image": true, "screen": 0}"#),
    ("windows", "window_list", "{}"),
    ("apps", "app_list", "{}"),
    ("permissions", "status", "{}"),
];

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Set {
    /// Three tools, for the least context
    #[default]
    Core,
    /// One for each operation
    All,
}

#[derive(Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    pub read_only: bool,
}

fn entry(name: &str) -> Result<&'static Entry> {
    Entry::named(name, Spec::is_tool)
}

fn operations() -> impl Iterator<Item = &'static Entry> {
    TABLE.iter().filter(|entry| entry.spec.is_tool())
}

pub fn parameter_names() -> HashSet<String> {
    operations().flat_map(|entry| entry.properties().into_iter().map(|(name, _)| name)).collect()
}

impl Set {
    pub fn tools(self) -> Result<Vec<Tool>> {
        Ok(match self {
            Self::Core => vec![observe()?, act()?, driver()],
            Self::All => operations().map(Tool::of).collect(),
        })
    }

    pub fn resolve(self, name: &str, mut arguments: Params) -> Result<(&'static Entry, Params)> {
        let mut take = |field: &str| arguments.shift_remove(field).unwrap_or_default();
        match (self, name) {
            (Self::All, _) => Ok((entry(name)?, arguments)),
            (_, ACT) => Ok((entry("batch")?, arguments)),
            (_, OBSERVE) => {
                let action = take("action");
                let view = VIEWS.iter().find(|(own, ..)| action == *own || action.is_null());
                let actions = || format!("It is one of: {}.", VIEWS.map(|(action, ..)| action).join(", "));
                let (_, op, implied) = view.ok_or_else(|| wrong("action", actions()))?;
                let mut params: Params = serde_json::from_str(implied).map_err(Error::internal)?;
                arguments.retain(|_, value| !value.is_null() && *value != false);
                // The numbers on a picture are those of the rows.
                if arguments.contains_key("annotate") {
                    params.remove("no_elements");
                }
                params.extend(arguments);
                Ok((entry(op)?, params))
            }
            (_, DRIVER) => {
                let (tool, args) = (take("tool"), take("args"));
                if let Some((field, _)) = arguments.iter().find(|(_, value)| !value.is_null()) {
                    return Err(wrong(field, "There are only tool and args, which holds the operation's parameters."));
                }
                let entry = entry(tool.as_str().ok_or_else(|| wrong("tool", "Name an operation."))?);
                // Some clients can send a free-form object only as text.
                let args = args.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(args);
                let args: Option<Params> =
                    serde_json::from_value(args).map_err(|_| wrong("args", "Give an object of parameters."))?;
                Ok((entry.map_err(|error| error.detail("field", "tool"))?, args.unwrap_or_default()))
            }
            _ => Err(Code::InvalidArgs
                .error(format!("There is no tool {}.", brief(name, 60)), format!("Use {OBSERVE}, {ACT} or {DRIVER}."))),
        }
    }
}

fn wrong(field: &str, hint: impl Into<String>) -> Error {
    Code::InvalidArgs.error(format!("The field {} is wrong.", brief(field, 60)), hint).detail("field", field)
}

impl Tool {
    pub fn of(entry: &Entry) -> Self {
        Self {
            name: entry.spec.name(),
            description: entry.summary(),
            input_schema: entry.schema(),
            read_only: !entry.spec.acts(),
        }
    }
}

/// Some parameters are left out of the three tools to keep them small. They are taken all the same.
fn without(entry: &Entry, left_out: &[&str]) -> Properties {
    entry.properties().into_iter().filter(|(name, _)| !left_out.contains(&name.as_str())).collect()
}

fn observe() -> Result<Tool> {
    let about =
        "state (default): the window's elements. screenshot: its picture, even if covered. desktop: the screen.";
    let action = json!({"type": "string", "enum": VIEWS.map(|(action, ..)| action), "description": about});
    let mut properties = Properties::from_iter([("action".into(), action)]);
    properties
        .extend(without(entry("see")?, &["tree", "no_elements", "window_index", "format", "screenshot", "analyze"]));
    let description = "Read a desktop app's window as rows with refs (e12), or list windows and apps. With no target it \
                       reads the window last used. Prefer state to pictures. A flag that a result names, such as \
                       --max-elements, is the parameter max_elements; `see` is this tool.";
    Ok(Tool {
        name: OBSERVE.into(),
        description: description.into(),
        input_schema: object(properties, Vec::new()),
        read_only: true,
    })
}

fn act() -> Result<Tool> {
    let description = "Operate a desktop app in the background, without disturbing the person. Put all steps that you can \
                       foresee in one call: each waits for its element, a later one can act on a dialog that an earlier \
                       one opens, and the first failure stops the rest. The result tells what changed, so do not observe \
                       again. confirmed was seen to work; unverifiable was sent, so check before repeating it.";
    let schema = object(without(entry("batch")?, &["dialect", "foreground", "window_index"]), vec!["steps".into()]);
    Ok(Tool { name: ACT.into(), description: description.into(), input_schema: schema, read_only: false })
}

fn driver() -> Tool {
    let viewed = |entry: &&Entry| VIEWS.iter().any(|(_, op, _)| *op == entry.spec.name());
    let reads: Vec<_> = operations()
        .filter(|entry| {
            !entry.spec.acts() && !entry.spec.is_specialised() && !viewed(entry) && entry.spec.name() != "verify"
        })
        .map(Entry::signature)
        .collect();

    let properties = json!({
        "tool": {"type": "string", "description": "An op of desktop_act"},
        "args": {"type": "object", "description": "Its fields, as in a step of desktop_act", "additionalProperties": true},
    });
    Tool {
        name: DRIVER.into(),
        description: format!("Run any one desktop operation. The reads, with their own fields: {}", reads.join(" ")),
        input_schema: json!({"type": "object", "properties": properties, "required": ["tool"]}),
        read_only: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    /// Gathers the type of each property, and fails on what some client is known to reject.
    fn check(schema: &Value, types: &mut HashMap<String, Value>) {
        const KEYWORDS: [&str; 7] =
            ["type", "description", "properties", "required", "items", "enum", "additionalProperties"];
        assert!(schema.as_object().unwrap().keys().all(|keyword| KEYWORDS.contains(&keyword.as_str())), "{schema}");
        assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string), "{schema}");
        match schema["type"].as_str().unwrap() {
            "array" => check(&schema["items"], types),
            "object" => {
                for name in schema["required"].as_array().into_iter().flatten() {
                    assert!(schema["properties"].get(name.as_str().unwrap()).is_some(), "{name}");
                }
                for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                    assert!(!["session", "host", "sandbox", "stdin"].contains(&name.as_str()));
                    assert!(!name.ends_with("_ms") || property["type"] == "integer", "{name}");
                    assert_eq!(
                        types.entry(name.clone()).or_insert(property["type"].clone()),
                        &property["type"],
                        "{name}"
                    );
                    check(property, types);
                }
            }
            plain => assert!(["string", "integer", "boolean"].contains(&plain)),
        }
    }

    #[test]
    fn schemas_keep_to_what_every_client_takes() {
        for set in [Set::Core, Set::All] {
            let mut types = HashMap::new();
            for tool in set.tools().unwrap() {
                if set == Set::Core {
                    types.clear();
                }
                assert!(
                    tool.name.len() <= 64 && tool.name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
                );
                assert!(
                    tool.input_schema["type"] == "object" && (1..=1024).contains(&tool.description.len()),
                    "{}",
                    tool.name
                );
                check(&tool.input_schema, &mut types);
            }
        }
    }

    #[test]
    fn the_lists_are_small() {
        for (set, most) in [(Set::Core, 9_900), (Set::All, 99_000)] {
            let size = json!(set.tools().unwrap()).to_string().len();
            assert!(size <= most, "{size} bytes");
        }
    }

    #[test]
    fn every_parameter_takes_the_type_that_its_schema_gives() {
        for entry in operations() {
            for (name, property) in entry.properties() {
                let sample = match property["type"].as_str().unwrap() {
                    "boolean" => json!(true),
                    "integer" => json!(20),
                    "array" => json!(["shift"]),
                    _ => property["enum"].get(0).cloned().unwrap_or(json!("e1")),
                };
                let refusal =
                    entry.parse(&Params::from_iter([(name.clone(), sample)])).err().map(|error| error.message.clone());
                let said = refusal.unwrap_or_default();
                let is_text = property["type"] != "integer" && property.get("enum").is_none();
                assert!(
                    !said.contains("no field")
                        && !said.contains("wrong type")
                        && (is_text || !said.contains("invalid value")),
                    "{name}: {said}"
                );
            }
        }
    }

    #[test]
    fn every_parameter_is_described() {
        for (name, property) in operations().flat_map(Entry::properties) {
            assert!(
                property["description"].as_str().is_some_and(|text| text.len() > 2 && !text.contains(" --")),
                "{name}"
            );
        }
    }
}

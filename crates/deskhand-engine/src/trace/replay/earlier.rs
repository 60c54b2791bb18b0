//! Restates a call that was traced by a release without replay, from the little that its record has.

use super::recorder::{OF_THE_PLACE, is_target, takes};
use super::step::{Restated, fields};
use crate::protocol::params::{self, items, word_of};
use crate::protocol::placeholder::Placeholder;
use crate::protocol::role::{ParamRole, has_type};
use crate::protocol::values::{Condition, NumberList};
use crate::trace::redact::REDACTED;
use crate::tree::address::Address;
use clap::Command;
use deskhand_model::Role;
use serde_json::{Value, json};

const AGAIN: &str = "An earlier release recorded it, and did not keep";

/// `first_window` is the id of the first window of its app in the trace.
pub fn restate(record: &Value, number: usize, command: &Command, first_window: &Value) -> Restated {
    let (mut step, given) = (Restated::default(), &record["params"]);
    let hidden = |name: &str, value: &Value| match value.as_str() {
        Some(REDACTED) => Placeholder::new(format!("{number} {name}")).into(),
        _ => value.clone(),
    };
    let is_ref = |value: &Value| matches!(word_of(value).parse(), Ok(Address::Ref { .. }));
    let is_point = |value: &Value| value.is_array() || word_of(value).parse::<NumberList<2>>().is_ok();
    let mut lacks = |what: &str| step.todo = Some(format!("{AGAIN} {what}."));
    for arg in params::of(command) {
        let (name, role) = (params::name(arg), ParamRole::of(arg));
        let Some(value) = given.get(&name).filter(|value| !value.is_null()) else { continue };
        match role {
            _ if name == "describe" || (is_ref(value) && (role == ParamRole::Element || name == "from")) => {
                match selector_of(&record["element"]) {
                    Some(selector) => {
                        step.params.insert(if name == "from" { name } else { "on".into() }, selector.into());
                        step.notes.push(format!("{AGAIN} whether its selector fitted other elements too."));
                    }
                    None => lacks("a name for its element"),
                }
            }
            ParamRole::Root | ParamRole::Place if is_ref(value) => lacks("a name for its element"),
            _ if has_type::<Condition>(arg) && is_ref(value) => {
                step.notes.push(format!("{AGAIN} the element of its {name}, which is left out."))
            }
            ParamRole::Point | ParamRole::Place if items(value).iter().any(is_point) || is_point(value) => {
                if given["coords"].as_str().is_some_and(|coords| !coords.eq_ignore_ascii_case("window")) {
                    lacks("where in the window its point was");
                }
                // A vendor's action has its points in the pixels of a picture, and looks like any other step.
                if record.get("step").is_some() && given.get("coords").is_none() {
                    lacks("whether its point was one of the window or of a picture");
                }
                step.params.insert(name, value.clone());
                step.notes.push(format!("It goes by position. {AGAIN} the size of the window."));
            }
            ParamRole::PictureFile => {}
            _ if is_target(command, &name) || (OF_THE_PLACE.contains(&&*name) && name != "near" && name != "nth") => {}
            _ => {
                let restated = match value {
                    Value::Array(list) => {
                        list.iter().zip(1..).map(|(own, n)| hidden(&format!("{name} {n}"), own)).collect()
                    }
                    _ => hidden(&name, value),
                };
                step.params.insert(name, restated);
            }
        }
    }
    if takes(command, "window_id") {
        let by_name = |name: &str| given.get(name).filter(|own| !word_of(own).to_lowercase().starts_with("pid:"));
        let is_other = record["window"]["id"] != *first_window && record["window"]["title"] != "";
        let title = by_name("window_title").or(record["window"].get("title").filter(|_| is_other));
        let app = record.get("app").or(by_name("app"));
        if app.is_none() && title.is_none() {
            lacks("which window it was about");
        }
        let (app, title) = (app.map(|app| hidden("app", app)), title.map(|title| hidden("window_title", title)));
        step.params.extend(fields(json!({"app": app, "window_title": title})));
    }
    if record["evidence"] == json!(["readback"]) && takes(command, "strict") && record["op"] != "scroll" {
        step.params.insert("strict".into(), true.into());
    }
    step
}

/// From a label such as `e3 button "Save"`, unless its name was cut or escaped.
fn selector_of(label: &Value) -> Option<String> {
    let (head, name) = label.as_str()?.split_once(" \"")?;
    let name = name.strip_suffix('"').or(name.strip_suffix("\" ocr")).filter(|name| !name.contains(['\\', '"']))?;
    Some(format!("{}:{name}", Role::parse(head.rsplit(' ').next()?)?))
}

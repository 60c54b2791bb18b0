//! Puts the records of a trace together as the steps of a replay, in no particular format.

use super::checks::is_lasting;
use super::earlier;
use super::recorder::takes;
use super::step::{Restated, SLEEP, VERIFY, fields, is_replayed};
use crate::context::FindOperation;
use crate::protocol::params::{self, choices, items, items_mut, word_of};
use crate::protocol::placeholder::Placeholder;
use crate::protocol::request::Params;
use crate::protocol::role::{ParamRole, has_type, is_integer};
use crate::protocol::spec::OpKind;
use crate::protocol::values::{NumberList, duration};
use crate::text::{plural, word};
use crate::trace::redact::REDACTED;
use crate::tree::address::Address;
use clap::{Arg, ArgAction, Command};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// How long a step waits for what was not there at once. It is the most that `verify` waits by default.
const WAIT_MS: u64 = 10_000;

#[derive(Default)]
pub struct Script {
    pub items: Vec<Item>,
    pub inputs: Vec<Input>,
    /// One for each `Note` and `Todo`, with the operation that it is about.
    pub notes: Vec<String>,
}

pub enum Item {
    Step(Box<Step>),
    /// How the replay may differ from what happened here.
    Note(String),
    /// What happened here and cannot be replayed. The replay fails until a person has dealt with it.
    Todo(String),
}

pub struct Step {
    pub op: String,
    pub command: Command,
    /// Each has the JSON type of its schema, or is a placeholder.
    pub params: Params,
    /// The app that it starts, as later steps name it.
    pub launches: Option<String>,
}

/// A text that was redacted, and that a replay must be given
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ReplayInput")]
pub struct Input {
    pub name: String,
    /// Where it is first used
    pub description: String,
    #[serde(skip)]
    id: String,
}

struct Builder {
    find: FindOperation,
    script: Script,
    /// The record at hand, as notes name it.
    place: String,
    /// How long the session has slept since its last step.
    pause_ms: u64,
    /// The id of the first window of each app.
    first_windows: HashMap<String, Value>,
    /// The apps that have been launched or used.
    apps: HashSet<String>,
    /// The size that each window has been given.
    sizes: HashMap<String, [i32; 2]>,
}

impl Script {
    pub fn of(records: &[Value], damaged: usize, find: FindOperation) -> Self {
        let (first_windows, apps, sizes) = Default::default();
        let mut builder = Builder {
            find,
            script: Self::default(),
            place: "The trace".into(),
            pause_ms: 0,
            first_windows,
            apps,
            sizes,
        };
        if damaged > 0 {
            builder.todo(format!("It has {}, which may have been steps.", plural(damaged, "damaged line")));
        }
        let is_action =
            |record: &&Value| record["success"] == true && record.get("effect").is_some() && record["op"] != "batch";
        let last_action = records.iter().rfind(is_action);
        for (record, number) in records.iter().zip(1..) {
            builder.place = format!("Operation {number} ({})", word(&word_of(&record["op"])));
            builder.add(record, number, last_action.is_some_and(|last| std::ptr::eq(last, record)));
        }
        builder.script
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.items.iter().filter_map(|item| if let Item::Step(step) = item { Some(&**step) } else { None })
    }

    pub fn todos(&self) -> usize {
        self.items.iter().filter(|item| matches!(item, Item::Todo(_))).count()
    }
}

impl Builder {
    fn note(&mut self, note: String) {
        self.script.notes.push(format!("{}: {note}", self.place));
        self.script.items.push(Item::Note(note));
    }

    fn todo(&mut self, why: String) {
        let todo = format!("{} cannot be replayed. {why}", self.place);
        self.script.notes.push(todo.clone());
        self.script.items.push(Item::Todo(todo));
    }

    fn add(&mut self, record: &Value, number: usize, is_last_action: bool) {
        let op = word_of(&record["op"]);
        let Some((spec, command)) = (self.find)(&op) else {
            return self.todo("This release has no such operation.".into());
        };
        let app = record["app"].as_str().unwrap_or_default();
        let first_window = self.first_windows.entry(app.into()).or_insert(record["window"]["id"].clone());
        if !is_replayed(spec) {
            return;
        }
        if record["success"] != true {
            if spec.kind == OpKind::Action && record["effect"] != "refused" {
                self.note("It failed and is left out, but it had sent input, which may have changed the app.".into());
            }
            return;
        }
        let stored = record.get("replay").and_then(|stored| Restated::deserialize(stored).ok());
        let mut step = stored.unwrap_or_else(|| earlier::restate(record, number, &command, first_window));
        step.params = typed(&command, &step.params);
        let millis = |params: &Params, name: &str| params.get(name).and_then(Value::as_u64).unwrap_or_default();
        if op == SLEEP {
            self.pause_ms += millis(&step.params, "duration_ms");
            return;
        }
        let unrepeatable =
            (!spec.is_step()).then_some("It cannot be a step.").or_else(|| names_by_id(&op, &step.params));
        if let Some(why) = step.todo.take().or(unrepeatable.map(String::from)) {
            return self.todo(why);
        }
        let mut target = step.params.clone();
        target.retain(|name, _| ["app", "window_title", "window_index"].contains(&name.as_str()));
        if !app.is_empty() && self.apps.insert(app.into()) && self.is_first_use(record, spec.launches, &target) {
            self.note("No step launches its app, which must be running as it was then.".into());
        }

        let can_wait = takes(&command, "wait_for_ms") && (op.starts_with("dialog_") || names_element(&step.params));
        let pause_ms = std::mem::take(&mut self.pause_ms);
        self.replace_pause(pause_ms, can_wait, op == VERIFY || !step.waits.is_empty());
        if can_wait && (pause_ms > 0 || !step.was_ready) {
            let wait = millis(&step.params, "wait_for_ms").max(WAIT_MS + pause_ms).min(3_600_000);
            step.params.insert("wait_for_ms".into(), wait.into());
            // Without one, the call gets its usual time after the wait.
            step.params.retain(|name, value| name != "timeout_ms" || value.as_u64() > Some(wait + WAIT_MS));
        }
        if op == VERIFY {
            step.params.insert("timeout_ms".into(), millis(&step.params, "timeout_ms").max(WAIT_MS).into());
        }
        step.params.extend(takes(&command, "wait_ready").then(|| ("wait_ready".into(), true.into())));

        for mut wait in step.waits {
            wait.insert("timeout_ms".into(), WAIT_MS.into());
            self.push(VERIFY, wait, None);
        }
        if let Some([width, height]) = step.size {
            if self.sizes.insert(record["window"]["id"].to_string(), [width, height]) != step.size {
                let size = fields(json!({"width": width, "height": height}));
                self.push("window_resize", size.into_iter().chain(target.clone()).collect(), None);
            }
            self.note(format!("It goes by position, in a window of {width}x{height}."));
        }
        if op.starts_with("window_") {
            self.sizes.remove(&record["window"]["id"].to_string());
        }
        step.notes.into_iter().for_each(|note| self.note(note));
        self.push(&op, step.params, spec.launches.then(|| app.into()));
        // An earlier action's new window is waited for by the step that uses it.
        let opened = opened_dialog(record, &target).filter(|_| is_last_action && !spec.launches);
        step.checks.into_iter().chain(opened).for_each(|check| self.push(VERIFY, check, None));
    }

    /// Whether a step is in an app that was there before the session. A dialog may be of another app than its parent.
    fn is_first_use(&self, record: &Value, launches: bool, target: &Params) -> bool {
        let follows_dialog = self.apps.len() > 1 && target.contains_key("window_title");
        (!launches || record["op"] == "app_relaunch") && !target.is_empty() && !follows_dialog
    }

    /// Keeps only as much of a pause as the step after it does not make up for by waiting.
    fn replace_pause(&mut self, pause_ms: u64, waits_for_element: bool, has_predicate: bool) {
        let kept = match (waits_for_element, has_predicate) {
            (true, false) => 0,
            // A predicate cannot be given more time.
            (_, true) => pause_ms.saturating_sub(WAIT_MS / 2),
            (false, false) => pause_ms,
        };
        if kept > 0 {
            let why = if has_predicate { "it is longer than verify waits" } else { "nothing was seen to wait for" };
            self.note(format!("The pause before it is kept, since {why}."));
            self.push(SLEEP, fields(json!({"duration_ms": kept})), None);
        }
    }

    fn push(&mut self, op: &str, params: Params, launches: Option<String>) {
        let Some((_, command)) = (self.find)(op) else { return };
        let mut params = typed(&command, &params);
        let element = params.get("on").and_then(Value::as_str).and_then(|on| on.parse::<Address>().ok());
        let element = element.and_then(|on| if let Address::Selector(own) = on { Some(own) } else { None });
        for (name, value) in &mut params {
            for item in items_mut(value) {
                let Some(placeholder) = Placeholder::of(item) else { continue };
                let is_typed = params::role_of(&command, name) == ParamRole::TypedText;
                let label = element.as_ref().filter(|_| is_typed).map_or("", |own| own.words());
                let on = element.iter().map(|own| format!(" on {}", word(&own.to_string()))).collect::<String>();
                let description = format!("the {name} of {}{on}", self.place.to_lowercase());
                let wanted =
                    snake_case(label).unwrap_or_else(|| if is_typed { name.clone() } else { format!("{op}_{name}") });
                let input = self.name_input(placeholder.input, &wanted, description);
                *item = Placeholder { input, ..placeholder }.into();
            }
        }
        self.script.items.push(Item::Step(Box::new(Step { op: op.into(), command, params, launches })));
    }

    fn name_input(&mut self, id: String, wanted: &str, description: String) -> String {
        let inputs = &mut self.script.inputs;
        if let Some(known) = inputs.iter().find(|own| own.id == id) {
            return known.name.clone();
        }
        let name = numbered(wanted, |name| inputs.iter().all(|own| own.name != name));
        inputs.push(Input { name: name.clone(), description, id });
        name
    }
}

fn names_element(params: &Params) -> bool {
    let is_address = |place: &Value| word_of(place).parse::<NumberList<2>>().is_err();
    params.contains_key("on") || params.get("from").is_some_and(is_address)
}

/// Why a step cannot be replayed, if it names something by an id that is made up anew in each run.
fn names_by_id(op: &str, params: &Params) -> Option<&'static str> {
    let is_id = |tab: &str| tab.len() >= 8 && tab.bytes().all(|byte| byte.is_ascii_hexdigit());
    let by_tab = params.get("tab").and_then(Value::as_str).is_some_and(is_id).then_some("It names a tab by its id.");
    by_tab.or(op.starts_with("notification_").then_some("It names a notification by its id."))
}

/// The predicate that a dialog which an action opened is there.
fn opened_dialog(record: &Value, target: &Params) -> Option<Params> {
    let opened = items(&record["changes"]).iter().find(|own| own["change"] == "opened" && own["role"] == "dialog")?;
    let title = opened["name"].as_str().filter(|title| is_lasting(title) && *title != REDACTED)?;
    Some(fields(json!({"window_exists": true, "app": target.get("app")?, "window_title": title})))
}

/// The parameters that a command has, in the order of its flags. A command line gives each as a text, and a model may
/// give a number for a text.
fn typed(command: &Command, given: &Params) -> Params {
    let item = |arg: &Arg, value: &Value| -> Value {
        let text = word_of(value);
        match value {
            _ if Placeholder::of(value).is_some() => value.clone(),
            _ if has_type::<Duration>(arg) => {
                duration(&text).map_or(text.into(), |own| (own.as_millis() as u64).into())
            }
            _ if is_integer(arg) => text.parse::<i64>().map_or(text.into(), Value::from),
            Value::Array(numbers) => numbers.iter().map(word_of).collect::<Vec<_>>().join(",").into(),
            _ => choices(arg).into_iter().find(|choice| choice.eq_ignore_ascii_case(&text)).unwrap_or(text).into(),
        }
    };
    let param = |arg: &Arg| {
        let name = params::name(arg);
        let value = match (arg.get_action(), given.get(&name).filter(|value| !value.is_null())?) {
            (ArgAction::SetTrue, value) => Some(value).filter(|value| **value == true)?.clone(),
            // One input holds all the chords.
            (_, value @ Value::Object(_)) if ParamRole::of(arg) == ParamRole::Keys => item(arg, value),
            (ArgAction::Append, value) => items(value).iter().map(|own| item(arg, own)).collect(),
            (_, value) => item(arg, value),
        };
        Some((name, value)).filter(|(_, value)| *value != json!([]))
    };
    params::offered(command).filter_map(param).collect()
}

/// A name for a variable, from the first few plain words of a text.
pub fn snake_case(text: &str) -> Option<String> {
    let is_plain = |word: &&str| !word.is_empty() && word.is_ascii() && word.len() <= 20;
    let words: Vec<_> = text.split(|own: char| !own.is_alphanumeric()).filter(is_plain).take(4).collect();
    Some(words.join("_").to_lowercase()).filter(|name| name.starts_with(char::is_alphabetic))
}

/// `name`, or else `name_2` and so on.
pub fn numbered(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
    names.into_iter().find(|own| is_free(own)).unwrap_or_default()
}

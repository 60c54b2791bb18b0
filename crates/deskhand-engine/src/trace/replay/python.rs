//! Writes a script as a test for the Python SDK. Text from the trace gets into it only through [`literal`] and
//! [`snake_case`], so that none can become code.

use super::script::{Item, Script, Step, numbered, snake_case};
use super::step::VERIFY;
use crate::protocol::params::{self, word_of};
use crate::protocol::placeholder::Placeholder;
use crate::protocol::request::Params;
use crate::protocol::role::ParamRole;
use crate::text::escaped;
use deskhand_model::Role;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// That of ruff and Black.
const WIDTH: usize = 88;
const INDENT: &str = "    ";
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from global \
    if import in is lambda nonlocal not or pass raise return try while with yield";
/// The test's own names, and the one that linters take for a digit.
const RESERVED: [&str; 4] = ["desktop", "expect", "os", "l"];

/// The variable in the environment that has an input's text.
pub fn variable_of(input: &str) -> String {
    format!("DESKHAND_INPUT_{}", input.to_uppercase())
}

pub fn write(script: &Script, session: &str) -> String {
    let mut test = Test { script, body: Vec::new(), variables: HashMap::new(), names: HashSet::new(), expects: false };
    for input in &script.inputs {
        test.define(
            format!("input {}", input.name),
            &input.name,
            Call::bare(format!("os.environ[{}]", literal(&variable_of(&input.name)))),
        );
    }
    test.paragraph();
    for item in &script.items {
        match item {
            Item::Step(step) => test.step(step),
            Item::Note(note) => test.comment(note),
            Item::Todo(why) => test.statement("raise ", Call::new("NotImplementedError", [literal(why)])),
        }
    }
    let name = snake_case(&format!("test {session}")).filter(|name| name != "test").unwrap_or("test_replay".into());
    let os = if script.inputs.is_empty() { "" } else { "import os\n\n" };
    let expect = if test.expects { ", expect" } else { "" };
    format!(
        "\"\"\"A recorded session. pytest replays it in a new sandbox, and python on your desktop.\"\"\"\n\n\
         {os}from deskhand import Desktop{expect}\n\n\n\
         def {name}(desktop: Desktop) -> None:\n{}\n\n\n\
         if __name__ == \"__main__\":\n    with Desktop() as own:\n        {name}(own)\n",
        test.body.join("\n").trim_end(),
    )
}

struct Test<'a> {
    script: &'a Script,
    body: Vec<String>,
    /// The variable for each input, app, window and element.
    variables: HashMap<String, String>,
    names: HashSet<String>,
    expects: bool,
}

/// An expression, whose last arguments go on lines of their own if it is too long.
struct Call {
    head: String,
    args: Option<Vec<String>>,
}

impl Call {
    fn new(head: impl Into<String>, args: impl IntoIterator<Item = String>) -> Self {
        Self { head: head.into(), args: Some(args.into_iter().collect()) }
    }

    fn bare(head: String) -> Self {
        Self { head, args: None }
    }

    fn on_one_line(&self) -> String {
        self.args
            .as_ref()
            .map_or(self.head.clone(), |args| format!("{}({})", self.head, args.join(", ").replace('\n', " ")))
    }

    fn then(&self, method: &str, arg: String) -> Self {
        Self::new(format!("{}.{method}", self.on_one_line()), [arg])
    }
}

impl Test<'_> {
    fn paragraph(&mut self) {
        self.body.extend(self.body.last().is_some_and(|line| !line.is_empty()).then(String::new));
    }

    fn comment(&mut self, text: &str) {
        let mut line = format!("{INDENT}#");
        for word in escaped(text, false).split(' ') {
            if line.len() + word.len() >= WIDTH {
                self.body.push(std::mem::replace(&mut line, format!("{INDENT}#")));
            }
            line.extend([" ", word]);
        }
        self.body.push(line);
    }

    fn statement(&mut self, start: &str, call: Call) {
        let line = format!("{INDENT}{start}{}", call.on_one_line());
        self.body.push(match call.args.filter(|args| !args.is_empty() && line.chars().count() > WIDTH) {
            None => line,
            Some(args) => {
                let inner = format!("\n{INDENT}{INDENT}");
                let args: String = args.iter().map(|arg| format!("{inner}{},", arg.replace('\n', &inner))).collect();
                format!("{INDENT}{start}{}({args}\n{INDENT})", call.head)
            }
        });
    }

    /// The variable for `key`, which is defined here if it is new.
    fn define(&mut self, key: String, wanted: &str, value: Call) -> String {
        if let Some(known) = self.variables.get(&key) {
            return known.clone();
        }
        let name = numbered(wanted, |own| !self.names.contains(own) && !is_keyword(own) && !RESERVED.contains(&own));
        self.statement(&format!("{name} = "), value);
        self.names.insert(name.clone());
        self.variables.insert(key, name.clone());
        name
    }

    fn expression(&self, value: &Value) -> String {
        match (Placeholder::of(value), value) {
            (Some(Placeholder { input, prefix, suffix }), _) => {
                let part = |text: &str| (!text.is_empty()).then(|| literal(text));
                let variable = self.variables.get(&format!("input {input}")).cloned();
                [part(&prefix), variable, part(&suffix)].into_iter().flatten().collect::<Vec<_>>().join(" + ")
            }
            (_, Value::Bool(_)) => "True".into(),
            (_, Value::Number(number)) => number.to_string(),
            (_, Value::Array(items)) if items.len() == 1 => self.expression(&items[0]),
            (_, Value::Array(items)) => self.list(items),
            _ => literal(&word_of(value)),
        }
    }

    fn list(&self, items: &[Value]) -> String {
        let items: Vec<_> = items.iter().map(|item| self.expression(item)).collect();
        match format!("[{}]", items.join(", ")) {
            short if short.len() < WIDTH - 20 => short,
            _ => format!(
                "[\n{}]",
                items.iter().map(|item| format!("{INDENT}{},\n", item.replace('\n', " "))).collect::<String>()
            ),
        }
    }

    fn arguments(&self, step: &Step, params: &Params) -> Vec<String> {
        // The SDK takes by position what the command line does, or else what is required.
        let own = || params::of(&step.command);
        let has_positionals = own().any(|arg| arg.is_positional());
        let first = own().filter(|arg| {
            if has_positionals { arg.is_positional() && !arg.is_last_set() } else { arg.is_required_set() }
        });
        let positionals: Vec<_> =
            first.map(params::name).take_while(|name| params.contains_key(name) && !name.ends_with("_ms")).collect();
        let value = |name: &str| match &params[name] {
            keys @ Value::Object(_) if params::role_of(&step.command, name) == ParamRole::Keys => {
                format!("{}.split()", self.expression(keys))
            }
            // `launch` takes a text for one file, but for its arguments only a list.
            Value::Array(items) if name == "args" => self.list(items),
            other => self.expression(other),
        };
        let named = |name: &String| match name.strip_suffix("_ms") {
            Some(bare) => format!("{bare}={}", params[name].as_f64().unwrap_or_default() / 1000.0),
            None => format!("{name}{}={}", if is_keyword(name) { "_" } else { "" }, value(name)),
        };
        let others = params.keys().filter(|name| !positionals.contains(name)).map(named);
        positionals.iter().map(|name| value(name)).chain(others).collect()
    }

    fn step(&mut self, step: &Step) {
        let mut params = step.params.clone();
        if step.op == "app_launch" {
            params.shift_remove("wait_ready");
            return self.launch(step, Call::new("desktop.launch", self.arguments(step, &params)));
        }
        let mut subject = self.window(&mut params);
        // Neither a locator nor `expect` has a place for these.
        let is_plain =
            ["window_index", "window_bounds", "stable_samples"].iter().all(|name| !params.contains_key(*name));
        if is_plain && step.op == VERIFY {
            return self.assertions(step, &subject, params);
        }
        if is_plain && params.contains_key("on") {
            subject = self.element(step, &subject, &mut params);
        }
        let start = if step.op == VERIFY { "assert " } else { "" };
        self.statement(start, Call::new(format!("{subject}.{}", step.op), self.arguments(step, &params)));
    }

    fn launch(&mut self, step: &Step, call: Call) {
        self.paragraph();
        let app = Value::from(step.launches.clone());
        let launches = self.script.steps().filter(|other| other.launches == step.launches).count();
        let is_used = self.script.steps().any(|other| other.params.get("app") == Some(&app));
        // What `launch` returns stands for one process, and the steps name whichever process has that name.
        if launches == 1 && is_used && !self.variables.contains_key(&format!("app {app}")) {
            self.define(format!("app {app}"), &app_variable(&app), call);
        } else {
            self.statement("", call);
        }
    }

    /// Takes the target out of the parameters, and returns the variable for it.
    fn window(&mut self, params: &mut Params) -> String {
        let (app, title) = (params.shift_remove("app"), params.shift_remove("window_title"));
        let of_app = app.map(|app| {
            let call = Call::new("desktop.app", [self.expression(&app)]);
            self.define(format!("app {app}"), &app_variable(&app), call)
        });
        let Some(title) = title else { return of_app.unwrap_or("desktop".into()) };
        let call = match of_app {
            Some(app) => Call::new(format!("{app}.window"), [self.expression(&title)]),
            None => Call::new("desktop.app", [format!("window_title={}", self.expression(&title))]),
        };
        let key = call.on_one_line();
        if !self.variables.contains_key(&key) {
            self.paragraph();
        }
        self.define(key, &with_noun(title.as_str().and_then(snake_case), "window"), call)
    }

    /// Takes the element out of the parameters, and returns its locator, or a variable for it.
    fn element(&mut self, step: &Step, window: &str, params: &mut Params) -> String {
        let on = params.shift_remove("on").unwrap_or_default();
        let placeholder = Placeholder::of(&on);
        let lead = placeholder.as_ref().map_or_else(|| word_of(&on), |own| own.prefix.clone());
        let (kind, rest) = lead.split_once(':').unwrap_or_default();
        let name = placeholder.map_or(rest.into(), |own| Value::from(Placeholder { prefix: rest.into(), ..own }));
        let has_name = name.as_str().is_none_or(|name| !name.trim().is_empty());
        let role = Role::parse(kind);
        let mut call = match role {
            Some(role) => {
                let name = has_name.then(|| format!("name={}", self.expression(&name)));
                Call::new(format!("{window}.get_by_role"), [literal(role.name())].into_iter().chain(name))
            }
            None if kind == "name" && has_name => Call::new(format!("{window}.get_by_text"), [self.expression(&name)]),
            None => Call::new(format!("{window}.locator"), [self.expression(&on)]),
        };
        for method in ["near", "nth"] {
            call =
                params.shift_remove(method).iter().fold(call, |call, value| call.then(method, self.expression(value)));
        }
        let fields = ["app", "window_title", "on", "near", "nth"];
        let is_same = |other: &&Step| fields.iter().all(|name| other.params.get(*name) == step.params.get(*name));
        let locator = call.on_one_line();
        if self.script.steps().filter(is_same).count() == 1 && locator.chars().count() < WIDTH - 16 {
            return locator;
        }
        let noun = role.map_or("element", |role| if role == Role::TextField { "field" } else { role.name() });
        let label = (if kind.is_empty() { &on } else { &name }).as_str().and_then(snake_case);
        self.define(locator, &with_noun(label, noun), call)
    }

    /// An `expect` for each predicate of a `verify`.
    fn assertions(&mut self, step: &Step, window: &str, mut params: Params) {
        let is_checkbox = params.get("on").and_then(Value::as_str).and_then(|on| Role::parse(on.split_once(':')?.0));
        let is_checkbox = is_checkbox.is_some_and(Role::is_two_state);
        let element = params.contains_key("on").then(|| self.element(step, window, &mut params));
        let timeout =
            params.shift_remove("timeout_ms").and_then(|ms| ms.as_f64()).map(|ms| format!("timeout={}", ms / 1000.0));
        if element.is_some() && params.keys().all(|name| ["text", "window_exists"].contains(&name.as_str())) {
            params.insert("exists".into(), true.into());
        }
        for (predicate, value) in &params {
            let own = element.as_deref().unwrap_or(window);
            let (subject, method, expected) = match predicate.as_str() {
                "window_exists" => (window, "to_be_visible".into(), None),
                "text" => (window, "to_contain_text".into(), Some(self.expression(value))),
                "exists" => (own, "to_be_visible".into(), None),
                "gone" => (own, "to_be_hidden".into(), None),
                "value_equals" if is_checkbox && value == "false" => (own, "not_to_be_checked".into(), None),
                "value_equals" => (own, "to_have_value".into(), Some(self.expression(value))),
                state => (own, format!("to_be_{state}"), None),
            };
            self.statement(
                "",
                Call::new(format!("expect({subject}).{method}"), expected.into_iter().chain(timeout.clone())),
            );
            self.expects = true;
        }
    }
}

fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// As in `save_as_window`.
fn with_noun(label: Option<String>, noun: &str) -> String {
    let words = label.iter().flat_map(|label| label.split('_')).filter(|word| *word != noun);
    let words = words.enumerate().filter(|(place, word)| *place == 0 || word.len() > 1).map(|(_, word)| word);
    let name = words.take(2).chain([noun]).collect::<Vec<_>>().join("_");
    if name.starts_with(char::is_alphabetic) { name } else { noun.into() }
}

/// The last part of a name such as org.gnome.Calculator is the one that a person would use.
fn app_variable(text: &Value) -> String {
    let text = text.as_str().unwrap_or_default();
    let own = if text.matches('.').count() > 1 { text.rsplit('.').next().unwrap_or(text) } else { text };
    snake_case(own).unwrap_or("app".into())
}

/// A string literal. That of a long text has several parts, with line breaks between them.
fn literal(text: &str) -> String {
    const PART_CHARS: usize = 60;
    let quote = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
    let escape = |character: char| match character {
        '\\' | '\n' | '\t' | '\r' => character.escape_default().to_string(),
        _ if character == quote => format!("\\{quote}"),
        '"' | '\'' => character.into(),
        // Whatever would not show as itself, as a control character or a mark of direction would not.
        _ if character.escape_debug().len() == 1 => character.into(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    let pieces: Vec<_> = text.chars().map(escape).collect();
    let is_long = pieces.iter().map(|piece| piece.chars().count()).sum::<usize>() > PART_CHARS + 40;
    let (mut parts, mut part) = (Vec::new(), String::new());
    for piece in pieces {
        let length = part.chars().count();
        if is_long && (length >= PART_CHARS + 10 || (length >= PART_CHARS - 10 && part.ends_with(' '))) {
            parts.push(std::mem::take(&mut part));
        }
        part.push_str(&piece);
    }
    parts.iter().chain([&part]).map(|part| format!("{quote}{part}{quote}")).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// Reads adjacent literals as Python does, and fails on anything between them.
    fn evaluate(source: &str) -> String {
        let mut text = String::new();
        for line in source.split('\n') {
            let (mut rest, quote) = (line.chars().skip(1), line.chars().next().unwrap());
            loop {
                text.push(match rest.next().unwrap() {
                    end if end == quote => break,
                    '\\' => match rest.next().unwrap() {
                        'n' => '\n',
                        't' => '\t',
                        'r' => '\r',
                        size @ ('u' | 'U') => {
                            let digits: String = rest.by_ref().take(if size == 'u' { 4 } else { 8 }).collect();
                            char::from_u32(u32::from_str_radix(&digits, 16).unwrap()).unwrap()
                        }
                        own => own,
                    },
                    own => own,
                });
            }
            assert_eq!(rest.next(), None);
        }
        text
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_literal_is_its_text_and_nothing_more(text in "(.|[\\x00-\\x1f\"'\\\\ \u{85}\u{2028}\u{202e}]){0,150}") {
            let source = literal(&text);
            let is_hidden = |own: char| (own.is_control() && own != '\n') || ['\u{2028}', '\u{202e}'].contains(&own);
            prop_assert!(!source.contains(is_hidden));
            prop_assert_eq!(evaluate(&source), text);
        }
    }
}

//! What models write is taken where it has one meaning. Where it has two, the error names both.

use crate::harness::*;
use deskhand_engine::{Params, Reply, Spec, find, for_each_file, operations, schema};
use deskhand_fake::FakeApp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn form() -> Harness {
    let outline = "button Save\ncheckbox Wi-Fi [checked]\ntextfield Name = Ada\nmenubar\n  menuitem File\n    menuitem Export [offscreen]";
    Harness::with(FakeApp::new(outline))
}

fn step(harness: &Harness, step: &Value) -> Reply {
    harness.run(&format!("batch '[{step}]'"))
}

#[test]
fn a_step_does_the_same_however_it_is_spelt() {
    let click = json!({"op": "click", "on": "button:Save"});
    let click_by_ref = json!({"op": "click", "on": "e1"});
    let at = json!({"op": "click", "at": "5,25"});
    let save = json!({"op": "press", "keys": ["ctrl+s"]});
    let down = json!({"op": "scroll", "direction": "down", "amount": 2});
    let cases = [
        (&click, json!({"op": "CLICK", "On": ["button:Save"], "count": 1.0, "button": "LEFT", "strict": "false"})),
        (&click, json!({"op": "click", "on": "button:Save", "at": "", "near": "", "app": "", "text": "", "keys": []})),
        (
            &click_by_ref,
            json!({"op": "click", "on": "e1", "describe": "", "until": "", "nth": 0, "dy": 0, "timeout_ms": 0, "strict": false, "via": []}),
        ),
        (&click, json!({"op": "click", "args": {"on": "button:Save", "waitFor": "1s", "windowId": 1.0}})),
        (&click_by_ref, json!({"op": "click", "on": "e1", "near": "", "until": "", "nth": 0, "timeout_ms": 0})),
        (&click_by_ref, json!({"op": "click", "on": "e1", "coords": "window", "at": ""})),
        (&click, click.to_string().into()),
        (&at, json!({"op": "click", "at": {"x": 5, "y": "25"}})),
        (&at, json!({"op": "click", "at": "[5.0, 25]"})),
        (&at, json!({"op": "click", "at": "(5, 25)", "coords": "Window"})),
        (&save, json!({"op": "press", "keys": ["CTRL", "S"]})),
        (&save, json!({"op": "press", "keys": [["Control", "s"]]})),
        (&save, json!({"op": "press", "keys": "[\"ctrl\", \"s\"]"})),
        (&save, json!({"op": "press", "key": "Ctrl-S"})),
        (&json!({"op": "press", "keys": ["Down", "Return"]}), json!({"op": "press", "keys": "DOWN Enter"})),
        (
            &json!({"op": "scroll", "at": "30,45", "coords": "screen", "direction": "down"}),
            json!({"op": "scroll", "at": "30,45", "coords": "screen", "direction": "down", "dx": 0, "dy": 0}),
        ),
        (&down, json!({"op": "scroll", "direction": "DOWN", "amount": "2.0"})),
        (&down, json!({"op": "scroll", "direction": "down", "amount": 2, "dx": 0, "dy": 0})),
        (
            &json!({"op": "set_value", "on": "e3", "value": ""}),
            json!({"op": "set-value", "on": "e3", "value": "", "near": ""}),
        ),
        (
            &json!({"op": "set_value", "on": "e2", "value": "false"}),
            json!({"op": "setValue", "on": "e2", "value": false}),
        ),
        (
            &json!({"op": "type", "on": "e3", "text": "[1]", "clear": true}),
            json!({"op": "type", "on": "e3", "text": "[1]", "clear": "True"}),
        ),
        (
            &json!({"op": "menu_click", "path": "File > Export"}),
            json!({"op": "menu click", "path": ["File", "Export"]}),
        ),
        (
            &json!({"op": "click", "at": "5,25", "modifiers": ["ctrl", "shift"]}),
            json!({"op": "click", "at": [5, 25], "modifiers": "ctrl+shift"}),
        ),
        (
            &json!({"op": "window_set_bounds", "bounds": "0,0,90,90"}),
            json!({"op": "window_set_bounds", "bounds": [0, 0, 90, 90]}),
        ),
        (
            &json!({"op": "window_move", "x": 0, "y": 7}),
            json!({"op": "window_move", "x": 0, "y": 7, "pid": 0, "app": "", "on": "", "text": "", "keys": []}),
        ),
    ];
    let outcome = |written: &Value| {
        let harness = form();
        let reply = step(&harness, written);
        assert_eq!(reply.exit, 0, "{written}: {}", reply.stderr);
        (reply.text, harness.input())
    };
    for (plain, written) in cases {
        assert_eq!(outcome(&written), outcome(plain), "{written}");
    }
}

#[test]
fn two_meanings_are_both_named_and_nothing_is_sent() {
    let cases = [
        (json!({"op": "scroll", "dy": 500}), ["give 5,", "--amount 500"]),
        (json!({"op": "scroll", "dx": -1200}), ["pixels", "notches"]),
        (json!({"op": "sleep", "duration": 2}), ["duration_ms: 2000", "duration_ms: 2."]),
        (json!({"op": "click", "x": 5, "y": 25}), ["window", "picture"]),
        (json!({"op": "see", "screenshot": true}), ["path", "image: true"]),
        (json!({"op": "press", "keys": ["s", "ctrl"]}), ["one chord", "in turn"]),
        (json!({"op": "verify", "on": "e2", "checked": "false"}), ["must not be so", "does not matter"]),
        (json!({"op": "verify", "text": "Save", "gone": true}), ["text:TEXT", "window"]),
        (json!({"op": "verify", "on": "e3", "value": ""}), ["no field", "value_equals"]),
        (json!({"op": "click", "on": "e1", "count": 1.5}), ["count", "whole number"]),
        (json!({"op": "click", "on": "e1", "On": "e2"}), ["no field", "\"On\""]),
        (json!({"op": "type", "text": "a", "index": 0}), ["index", "\"on\""]),
        (json!({"op": "double_click", "on": "e1"}), ["no operation", "click with count 2"]),
    ];
    let harness = form();
    for (written, meanings) in cases {
        let reply = step(&harness, &written);
        assert_eq!(reply.error(), "INVALID_ARGS", "{written}");
        assert!(meanings.iter().all(|meaning| reply.stderr.contains(meaning)), "{}", reply.stderr);
    }
    assert_eq!(harness.input(), NO_INPUT);
}

#[test]
fn a_predicate_keeps_an_empty_value_and_loses_its_padding() {
    let holds = |predicate: Value| {
        let batch = json!({"steps": [], "verify": [predicate], "keepGoing": "no", "observe": false, "app": ""});
        form().run(&format!("batch '{batch}'")).error()
    };
    assert_eq!(holds(json!({"on": "e3", "value_equals": ""})), "ACTION_FAILED/predicate");
    let padded = json!({"text": "Save", "on": "", "value_equals": "", "gone": false, "window_exists": false, "stable_samples": 0});
    assert_eq!(holds(padded), "");
}

#[test]
fn the_policy_and_the_trace_go_by_what_was_meant() {
    let harness = form();
    let refusal = |step: Value| harness.run(&format!("--agent batch '[{step}]'")).error();
    assert_eq!(refusal(json!({"op": "PASTE", "params": {"File": ["a"]}})), "POLICY_DENIED/files");
    assert_eq!(refusal(json!({"op": "click", "on": "e1", "Foreground": "yes"})), "POLICY_DENIED/foreground");
    assert_eq!(harness.input(), NO_INPUT);

    harness.run(r#"--session=s batch --app app '[{"op":"TYPE","on":"textfield:Name","Text":"hunter2"}]'"#);
    let trace = harness.run("trace show s").envelope.to_string();
    assert!(trace.contains(r#""text":"[redacted]""#) && !trace.contains("hunter2"), "{trace}");

    let mut params = Params::from_iter([("steps".into(), json!([r#"{"op":"Paste","FILE":"a"}"#]))]);
    let mut move_file = |_, path: &mut String| {
        *path = "moved".into();
        Ok(())
    };
    for_each_file(find("batch", Spec::is_tool).unwrap(), &mut params, &mut move_file).unwrap();
    assert_eq!(params["steps"], json!([{"op": "Paste", "file": "moved"}]));
}

#[test]
fn an_empty_argument_of_a_command_line_does_not_mean_any_window() {
    let harness = form();
    assert_eq!(harness.run("press Return --app ''").error(), "APP_NOT_FOUND");
    assert_eq!(harness.run("scroll --direction DOWN").error(), "");
    assert_eq!(harness.input(), ["wheel 3"]);
}

#[test]
fn every_parameter_takes_the_loose_forms_of_its_type() {
    for entry in operations().filter(|entry| entry.spec.is_tool()) {
        for (name, property) in schema::properties(entry) {
            let (loose, plain) = match (property["type"].as_str().unwrap(), property["enum"][0].as_str()) {
                ("boolean", _) => (json!("TRUE"), json!(true)),
                ("integer", _) => (json!(20.0), json!(20)),
                (_, Some(choice)) => (json!(choice.to_uppercase().replace('-', "_")), json!(choice)),
                _ => continue,
            };
            let mut given = Params::from_iter([(name.to_uppercase(), loose)]);
            // It would be dropped if it had no place to measure.
            given.extend(
                (name == "coords")
                    .then_some(["at", "region"])
                    .into_iter()
                    .flatten()
                    .map(|place| (place.into(), "1".into())),
            );
            assert_eq!(entry.coerce(given)[&name], plain);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_text_to_type_is_never_rewritten(text in r#"(true|1\.0|\[|\]|"|\(|1,2|\)| |\+|DOWN){0,4}"#, blanks in 0..6usize) {
        let padding = ["on", "near", "app", "until", "root"].into_iter().take(blanks).map(|name| (name.into(), json!("")));
        let written = Params::from_iter(padding.chain([("text".into(), json!(text))]));
        prop_assert_eq!(Value::Object(find("type", Spec::is_tool).unwrap().coerce(written)), json!({"text": text}));
    }
}

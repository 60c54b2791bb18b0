//! Actions in a window with no tree, which are judged by its pixels and read back by OCR.

use crate::harness::*;
use deskhand_fake::{FakeApp, Ui};
use deskhand_model::Clock;
use serde_json::{Value, json};

const LIVE: &str = "click --at 10,10";
const DEAD: &str = "click --at 10,30";

fn panel() -> FakeApp {
    FakeApp::drawing("Live\nDead\n\nIdle").on("press Live", |ui| ui.draw("Live\nDead\n\nFinished"))
}

fn seen(app: FakeApp, has_models: bool) -> Harness {
    let harness = Harness::new();
    harness.reader.script().is_available = has_models;
    harness.desktop.start(app);
    harness.run("see --window-id 1");
    harness
}

fn evidence(harness: &Harness, line: &str) -> Value {
    let reply = harness.run(line);
    assert!(
        ["confirmed", "unverifiable"].contains(&reply.effect()) && reply.envelope["error"].is_null(),
        "{}",
        reply.text
    );
    reply.envelope["data"]["evidence"].clone()
}

#[test]
fn pixels_confirm_a_prompt_change_with_or_without_models() {
    for has_models in [false, true] {
        let harness = seen(panel(), has_models);
        assert_eq!(evidence(&harness, DEAD), json!([]));
        assert_eq!(evidence(&harness, LIVE), json!(["pixel_change"]));
        assert_eq!(evidence(&seen(panel().slow(millis(400)), has_models), LIVE), json!([]));
    }
}

#[test]
fn a_place_that_changed_since_the_last_read_is_no_evidence() {
    for has_models in [false, true] {
        let harness = seen(panel(), has_models);
        harness.desktop.script(1, |ui| ui.draw("Live\nDead\n\nNew mail"));
        assert_eq!(evidence(&harness, LIVE), json!([]));
    }
}

#[test]
fn a_clock_confirms_no_dead_click_whenever_it_ticks() {
    for pause in (0..1000).step_by(70) {
        let harness = seen(panel(), false);
        harness.desktop.script(1, |ui| {
            ui.every(millis(1000), |ui, tick| {
                ui.draw(&format!("Live\nDead\n\n{}", ["tick tick", "TOCK-TOCK"][tick % 2]))
            });
        });
        harness.desktop.clock.sleep(millis(pause));
        assert_eq!(evidence(&harness, DEAD), json!([]), "{pause}");
    }
}

#[test]
fn a_slow_clock_that_ticked_during_one_action_does_not_confirm_the_next() {
    let show = |status: &'static str| move |ui: &mut Ui| ui.draw(&format!("Live  Next\nDead\n\n\n{status}"));
    let app =
        FakeApp::drawing("Live  Next\nDead").on("press Live", show("Finished")).on("press Next", show("TOCK-TOCK"));
    let harness = seen(app, false);
    harness.desktop.script(1, |ui| ui.after(millis(500), show("tick tick")));
    assert_eq!(evidence(&harness, DEAD), json!([]));
    // What stands for the next tick here comes at the very moment of the input.
    assert_eq!(evidence(&harness, LIVE), json!([]));
    // A second prompt change in a row is a response.
    assert_eq!(evidence(&harness, "click --at 40,10"), json!(["pixel_change"]));
}

#[test]
fn without_models_typed_text_is_not_confirmed() {
    let harness = seen(FakeApp::drawing("$").on("type make all", |ui| ui.draw("$ make")), false);
    let typed = harness.run("type 'make all'");
    assert!(typed.effect() == "unverifiable" && typed.text.contains("cannot be read back"), "{}", typed.text);
}

#[test]
fn a_new_title_does_not_confirm_a_text_that_was_cut_short() {
    let editor = FakeApp::drawing("$").on("type make all", |ui| {
        ui.draw("$ make");
        ui.window().title = "*Untitled".into();
    });
    assert_eq!(evidence(&seen(editor, true), "type 'make all'"), json!([]));
}

#[test]
fn a_text_that_is_read_back_by_lookalikes_says_so() {
    for (shown, is_noted) in [("$ 1.50", false), ("$ 1,50", true)] {
        let typed = seen(FakeApp::drawing("$").on("type 1.50", move |ui| ui.draw(shown)), true).run("type 1.50");
        assert_eq!((typed.effect(), typed.text.contains("lookalike")), ("confirmed", is_noted));
    }
}

#[test]
fn typed_text_is_confirmed_only_if_it_is_read_back() {
    let typed = |shown: &'static str, line: &str| {
        let terminal = FakeApp::drawing("make all\n$").on("type make all", move |ui| ui.draw(shown));
        let harness = seen(terminal.on("type \n", |ui| ui.draw("$")), true);
        (evidence(&harness, line), harness.input())
    };
    assert_eq!(typed("make all\n$ make all", "type 'make all'").0, json!(["readback"]));
    for (shown, found) in [
        ("make all\n$ make all", json!(["readback"])),
        ("make all\n$ make", json!([])),
        ("make all\n$ ********", json!([])),
    ] {
        assert_eq!(typed(shown, "type 'make all' --return"), (found, vec!["type make all".into(), "type \n".into()]));
    }
}

#[test]
fn text_with_no_box_is_not_clicked_to_take_keys() {
    let harness = seen(panel(), true);
    for line in ["type 42 --on Live", "set-value 42 --on Live", "press Return --on Live"] {
        assert_eq!(harness.run(line).effect(), "refused", "{line}");
    }
    assert_eq!(harness.input(), NO_INPUT);
}

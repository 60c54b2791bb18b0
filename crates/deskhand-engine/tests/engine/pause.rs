//! A pause that comes in the middle of a call. `policy_table.rs` has every operation on a desktop that is paused already.

use crate::harness::*;
use deskhand_fake::FakeApp;
use serde_json::json;

const PAUSED: &str = "POLICY_DENIED/paused";
const FORM: &str = "textfield Name [focused]\ncheckbox One\ncheckbox Two";

/// The person pauses this long from now.
fn paused_after(time: u64) -> Harness {
    let harness = Harness::with(FakeApp::new(FORM));
    let pause = harness.pause.clone();
    harness.desktop.script(1, move |ui| ui.after(millis(time), move |_| drop(pause.begin())));
    harness
}

#[test]
fn a_batch_stops_before_its_next_step_even_if_it_is_to_keep_going() {
    let harness = paused_after(2000);
    let wait = json!({"op": "verify", "text": "Never", "timeout_ms": 9000});
    let steps = json!([{"op": "click", "on": "checkbox:One"}, wait, {"op": "click", "on": "checkbox:Two"}]);
    let (reply, time) = harness.timed(&format!("batch --keep-going '{steps}'"));
    assert_eq!((&*reply.error(), reply.effect(), reply.data("failed_step")), (PAUSED, "partial", &json!(2)));
    assert_eq!(harness.input(), ["press One"]);
    assert!(time < millis(2500), "{time:?}");
}

#[test]
fn typing_stops_and_says_that_a_part_was_sent() {
    let harness = paused_after(450);
    let reply = harness.run("type abcdefghijklmnop --delay 100ms --return");
    assert_eq!((&*reply.error(), reply.effect(), reply.is_retry_safe()), (PAUSED, "unverifiable", false));
    let typed = harness.desktop.script(1, |ui| ui.node("Name").value.clone().unwrap());
    assert!((1..8).contains(&typed.len()), "{typed}");
}

#[test]
fn a_wait_for_an_element_ends_as_a_refusal() {
    let reply = paused_after(300).run("click button:Late --wait-for 9s");
    assert_eq!((&*reply.error(), reply.effect()), (PAUSED, "refused"));
}

#[test]
fn a_recording_ends_with_the_frames_from_before() {
    let harness = paused_after(1000);
    harness.desktop.script(1, |ui| ui.after(millis(1100), |ui| ui.window().bounds.width = 90));
    let reply = harness.run("capture live --duration 9s --out live");
    assert_eq!((&*reply.error(), reply.data("frames").as_array().unwrap().len()), (PAUSED, 1));
}

#[test]
fn no_step_and_no_agent_resumes() {
    let harness = Harness::with(FakeApp::new(FORM));
    harness.run("pause");
    for line in ["--agent resume", r#"batch '[{"op":"resume"}]'"#] {
        assert_ne!(harness.run(line).exit, 0);
    }
    assert_eq!(harness.run("--agent status").data("paused"), true);
}

#[test]
fn each_session_is_told_once_of_each_pause() {
    let harness = Harness::with(FakeApp::new(FORM));
    let is_told =
        |session: &str| harness.run(&format!("--session={session} window list")).stderr.contains("look again before");
    assert!(!is_told("a"));
    for _ in 0..2 {
        harness.run("pause");
        assert!(!is_told("a"));
        harness.run("resume");
        assert_eq!(["a", "a", "b", "b"].map(is_told), [true, false, true, false]);
    }
    harness.run("resume");
    assert!(!is_told("a"));
}

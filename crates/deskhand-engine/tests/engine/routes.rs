use crate::harness::*;
use deskhand_fake::FakeApp;
use deskhand_model::{Route, States};

const FORM: &str = "button Save\ncanvas #drawing";
const NO_SECOND_POINTER: &str = r#"--config='{"input":{"second_pointer":false}}'"#;

/// The route that a command takes, or its error.
fn route(offered: &[Route], line: &str) -> String {
    let harness = Harness::with(FakeApp::new(FORM).routes(offered));
    let reply = harness.run(line);
    assert_eq!(harness.input().is_empty(), reply.effect() == "refused", "{line}");
    match reply.data("route").as_str() {
        Some(route) => format!("{route} {}", reply.data("delivery").as_str().unwrap()),
        None => reply.error(),
    }
}

#[test]
fn accessibility_comes_first_and_then_the_backends_best() {
    assert_eq!(route(&[Route::Events, Route::Pointer], "click button:Save"), "accessibility background");
    assert_eq!(route(&[Route::Events, Route::Pointer], "click --at 5,50"), "events background");
    assert_eq!(route(&[Route::Pointer], "click --at 5,50"), "pointer background");
}

#[test]
fn the_foreground_is_used_only_on_request() {
    assert_eq!(route(&[], "click --at 5,50"), "FOREGROUND_REQUIRED");
    assert_eq!(route(&[], "click --at 5,50 --foreground"), "pointer foreground");
    assert_eq!(route(&[Route::Events], "click button:Save --foreground"), "pointer foreground");
}

#[test]
fn a_pinned_route_has_no_fallback() {
    assert_eq!(route(&[Route::Events, Route::Pointer], "--strategy=pointer click button:Save"), "pointer background");
    assert_eq!(route(&[Route::Events], "--strategy=pointer click button:Save"), "NOT_SUPPORTED/route");
    assert_eq!(route(&[Route::Events], "--strategy=accessibility click --at 5,50"), "NOT_SUPPORTED/route");
}

#[test]
fn the_config_can_switch_the_second_pointer_off() {
    let line = format!("{NO_SECOND_POINTER} click --at 5,50");
    assert_eq!(route(&[Route::Pointer, Route::Events], &line), "events background");
    assert_eq!(route(&[Route::Pointer], &line), "FOREGROUND_REQUIRED/second_pointer_off");
}

#[test]
fn input_that_may_have_arrived_is_not_sent_again_by_another_route() {
    let harness = Harness::with(FakeApp::new(FORM).unacknowledging());
    let reply = harness.run("click button:Save");
    assert_eq!((&*reply.error(), reply.is_retry_safe()), ("ACTION_FAILED/unanswered", false));
    assert_eq!(harness.input(), ["press Save"]);
}

#[test]
fn an_agent_that_may_not_use_the_foreground_is_not_told_to() {
    let harness = Harness::with(FakeApp::new(FORM).routes(&[]));
    assert!(harness.run("click --at 5,50").stderr.ends_with("Pass --foreground."));
    assert!(harness.run("--agent click --at 5,50").stderr.ends_with("with --allow-foreground."));
}

fn jobs() -> Harness {
    let row = |job| format!("\n  group #job{job}\n    text Job{job}\n    button Take #take{job}");
    let rows: String = (0..10).map(row).collect();
    Harness::with(FakeApp::new(&format!("textfield Name [focused]\nbutton Save\ngroup #jobs{rows}")))
}

#[test]
fn a_field_is_left_for_a_repeated_control_without_the_pointer_since_its_rows_may_shift() {
    let harness = jobs();
    harness.run("type Ada --on textfield:Name");
    assert_eq!(harness.run("click button:Take --near Job2").data("route"), "accessibility");
    assert!(harness.desktop.script(1, |ui| ui.node("take2").is(States::FOCUSED)));

    let harness = jobs();
    harness.run("type Ada --on textfield:Name");
    assert_eq!(harness.run("click button:Save").data("route"), "events");
}

#[test]
fn the_pointer_does_not_click_the_row_that_shifts_into_its_place() {
    let mut cancelled = 0;
    for delay in (0..600).step_by(10) {
        let harness = jobs();
        harness.desktop.script(1, move |ui| {
            ui.behaviour().read_time = millis(5);
            ui.after(millis(delay), |ui| ui.remove("job0"));
        });
        let reply = harness.run("--strategy=pointer click button:Take --near Job2");
        let presses: Vec<_> = harness.input().into_iter().filter(|input| input.starts_with("press")).collect();
        assert!(presses.iter().all(|press| press == "press take2"), "{presses:?} after {delay} ms");
        cancelled += usize::from(reply.error() == "NOT_ACTIONABLE/moving");
    }
    // A shift during the read of the whole window, which takes 170 ms, is seen in time to aim again.
    assert!((1..=5).contains(&cancelled), "{cancelled} clicks were cancelled");
}

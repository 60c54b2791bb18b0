use crate::harness::*;
use deskhand_fake::FakeApp;
use serde_json::json;

const FORM: &str = "button Save\ncheckbox Wi-Fi\ntextfield Name\ntext Idle";

fn saving() -> FakeApp {
    FakeApp::new(FORM).on("press Save", |ui| ui.rename("Idle", "Saved"))
}

#[test]
fn each_kind_of_evidence_confirms() {
    let opening = FakeApp::new(FORM).on("press Save", |ui| ui.open_dialog("Save as", "button OK"));
    for (app, line, evidence) in [
        (saving(), "click button:Save", "tree_change"),
        (opening, "click button:Save", "window_change"),
        (saving(), "click checkbox:Wi-Fi", "readback"),
        (saving(), "click button:Save --until text:Saved", "until"),
    ] {
        let reply = Harness::with(app).run(line);
        assert_eq!(reply.effect(), "confirmed", "{line}");
        assert!(reply.data("evidence").as_array().unwrap().contains(&json!(evidence)), "{line}: {}", reply.envelope);
    }
}

#[test]
fn input_that_changes_nothing_is_unverifiable_and_fails_only_if_strict() {
    let harness = Harness::with(FakeApp::new(FORM));
    let (lenient, strict) = (harness.run("click button:Save"), harness.run("click button:Save --strict"));
    assert_eq!((lenient.effect(), lenient.exit), ("unverifiable", 0));
    assert_eq!(
        (strict.effect(), &*strict.error(), strict.is_retry_safe()),
        ("unverifiable", "ACTION_FAILED/unverifiable", false)
    );
}

#[test]
fn an_app_that_lies_is_found_out_by_readback() {
    for line in ["click checkbox:Wi-Fi", "set-value true --on checkbox:Wi-Fi", "type Ada --on textfield:Name"] {
        assert_eq!(Harness::with(saving().ignoring_input()).run(line).effect(), "suspected_noop", "{line}");
    }
}

#[test]
fn another_change_does_not_outweigh_a_failed_readback() {
    let app = FakeApp::new(FORM).on("press Wi-Fi", |ui| ui.rename("Idle", "No adapter"));
    assert_eq!(Harness::with(app).run("click checkbox:Wi-Fi").effect(), "suspected_noop");
}

#[test]
fn text_that_lands_in_part_is_partial() {
    let app = FakeApp::new(FORM).on("set Name = Lovelace", |ui| ui.set_value("Name", "Love"));
    assert_eq!(Harness::with(app).run("set-value Lovelace --on textfield:Name").effect(), "partial");
}

#[test]
fn a_state_that_holds_already_sends_nothing() {
    let harness = Harness::with(FakeApp::new("checkbox Wi-Fi [checked]"));
    let reply = harness.run("set-value true --on checkbox:Wi-Fi");
    assert_eq!((reply.effect(), reply.data("changed"), harness.input()), ("confirmed", &json!(false), vec![]));
}

#[test]
fn a_crash_does_not_confirm_but_quitting_does() {
    let app = || {
        let quit =
            |ui: &mut deskhand_fake::Ui| ui.exit_with(deskhand_model::Exit { code: Some(0), ..Default::default() });
        FakeApp::new("button Render\nbutton Quit").on("press Render", |ui| ui.exit()).on("press Quit", quit)
    };
    let crash = Harness::with(app()).run("click button:Render");
    assert_eq!((crash.effect(), crash.data("app_ended")), ("unverifiable", &json!(true)));
    assert_eq!(Harness::with(app()).run("click button:Quit").effect(), "confirmed");
}

#[test]
fn a_new_process_that_gets_the_id_of_the_window_does_not_hide_a_crash() {
    let app = FakeApp::new("button Render").on("press Render", |ui| ui.restart("button New\nbutton Open\nbutton Help"));
    let crash = Harness::with(app).run("click button:Render");
    assert_eq!((crash.effect(), crash.data("app_ended")), ("unverifiable", &json!(true)));
}

#[test]
fn a_crash_meets_no_condition_and_voids_a_readback() {
    for (input, line) in [("press Save", "click Save --until-gone Unsaved"), ("key return", "type x --return")] {
        let app = FakeApp::new("textfield Name [focused]\nbutton Save\ntext Unsaved").on(input, |ui| ui.exit());
        assert_eq!(Harness::with(app).run(line).effect(), "unverifiable", "{line}");
    }
}

#[test]
fn a_value_that_was_there_before_does_not_confirm_another() {
    let run = |outline, line| Harness::with(FakeApp::new(outline).ignoring_input()).run(line).effect().to_owned();
    assert_eq!(run("slider Size = 1,000", "set-value 1 --on slider:Size"), "unverifiable");
    assert_eq!(run("table Sheet [sheet]\n  cell A1 = 6 [focused]", "type '6\t7\n' --on cell:A1"), "unverifiable");
}

#[test]
fn the_shortcut_for_quitting_explains_an_end_whose_status_is_unknown() {
    for (chord, effect) in [("ctrl+q", "confirmed"), ("ctrl+r", "unverifiable")] {
        let app = FakeApp::new(FORM).on(&format!("key {chord}"), |ui| ui.exit());
        assert_eq!(Harness::with(app).run(&format!("press {chord}")).effect(), effect, "{chord}");
    }
}

#[test]
fn a_condition_that_held_before_is_no_evidence() {
    assert_eq!(Harness::with(FakeApp::new(FORM)).run("click button:Save --until text:Idle").effect(), "unverifiable");
}

#[test]
fn a_failure_is_safe_to_retry_only_if_nothing_was_sent() {
    let hanging = FakeApp::new(FORM).on("press Save", |ui| ui.behaviour().hung = true);
    let harness = Harness::with(hanging);
    let (first, second) = (harness.run("click button:Save"), harness.run("click button:Save"));
    assert_eq!((first.effect(), first.is_retry_safe()), ("unverifiable", false));
    assert_eq!((second.effect(), second.is_retry_safe()), ("refused", true));
    assert_eq!(harness.input(), ["press Save"]);
}

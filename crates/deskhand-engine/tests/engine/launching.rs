//! The target as an app's windows come and go, and the end of an app.

use crate::harness::*;
use deskhand_fake::{FakeApp, Ui};
use deskhand_model::{Exit, Kind, WindowId};
use serde_json::json;

fn crash(ui: &mut Ui) {
    ui.exit_with(Exit { code: None, signal: Some("SIGSEGV".into()), stderr: "out of plums".into() });
}

fn hand_over(ui: &mut Ui) {
    ui.destroy_window();
    ui.after(millis(1500), |ui| _ = ui.open_window("Second", "button OK"));
}

#[test]
fn a_launch_finds_a_window_that_has_the_id_of_one_that_was_about_to_go() {
    let harness = Harness::with(FakeApp::new("button OK").named("old", "Old"));
    harness.desktop.script(1, |ui| ui.after(millis(500), |ui| ui.exit()));
    harness.desktop.install(FakeApp::new("").on("start", |ui| {
        ui.destroy_window();
        ui.after(millis(1000), |ui| ui.open_window("Main", "button OK").id = WindowId(1));
    }));
    assert_eq!(harness.run("app launch app").data("window")["title"], "Main");
}

#[test]
fn a_launch_passes_a_splash_screen_and_a_tip_beside_it() {
    for flag in ["", "--wait-ready"] {
        let harness = Harness::new();
        harness.desktop.install(FakeApp::new("text Loading").on("start", |ui| {
            ui.open_window("Tip", "button Close").kind = Kind::Dialog;
            ui.after(millis(5000), |ui| {
                ui.open_window("Main", "button OK");
                ui.destroy_window();
            });
        }));
        assert_eq!(harness.run(&format!("app launch app {flag}")).data("window")["title"], "Main");
    }
}

#[test]
fn a_launch_lists_the_dialog_that_blocks_its_window() {
    let harness = Harness::new();
    harness.desktop.install(FakeApp::new("button Play").on("start", |ui| ui.open_dialog("Recover", "button Skip")));
    let reply = harness.run("app launch app");
    assert!(reply.data("window")["title"] == "App" && reply.text.contains("button \"Skip\""), "{}", reply.text);
}

#[test]
fn the_target_follows_to_a_new_window_of_its_app() {
    let harness = Harness::with(FakeApp::new("button Next").on("press Next", hand_over));
    harness.run("click button:Next");
    assert_eq!(harness.run("click button:OK").data("window")["title"], "Second");
}

#[test]
fn the_target_does_not_pass_to_another_document() {
    let app = FakeApp::new("button Close").on("start", |ui| _ = ui.open_window("Theirs", "button Close"));
    let harness = Harness::with(app.on("press Close", |ui| ui.close_window()));
    harness.run("click button:Close");
    assert_eq!(harness.run("click button:Close").error(), "WINDOW_NOT_FOUND/gone");
    assert_eq!(harness.input(), ["press Close"]);
}

#[test]
fn a_crash_is_reported_whatever_the_button_is_called() {
    let harness = Harness::with(FakeApp::new("button Quit").kind(Kind::Dialog).on("press Quit", crash));
    let (click, next) = (harness.run("click button:Quit"), harness.run("see"));
    let exit = json!({"signal": "SIGSEGV", "stderr": "out of plums"});
    assert_eq!((click.effect(), click.data("exit")), ("unverifiable", &exit));
    assert_eq!(next.envelope["error"]["details"]["exit"], exit);
}

#[test]
fn a_menu_that_crashes_its_app_is_no_refusal() {
    let harness = Harness::with(FakeApp::new("button Pad").on("right-click Pad", crash));
    let reply = harness.run("menu click --on button:Pad --path Polish");
    assert_eq!((reply.effect(), reply.is_retry_safe()), ("unverifiable", false));
    assert!(reply.stderr.contains("SIGSEGV"), "{}", reply.stderr);
}

#[test]
fn a_process_that_outlives_its_windows_can_be_killed() {
    let harness = Harness::with(FakeApp::new("button OK").on("close", |ui| ui.destroy_window()));
    let quit = harness.run("app quit app");
    let force = format!("app quit --pid {} --force", quit.data("pid"));
    assert!(quit.stderr.contains(&force) && !quit.stderr.contains("dialog"), "{}", quit.stderr);
    assert!(harness.run("app quit app").stderr.contains(&force));
    assert!(harness.run(&under(json!({"denied_apps": ["app"]}), &force)).error().starts_with("POLICY_DENIED"));
    assert_eq!(harness.input(), ["close"]);
    assert_eq!(harness.run(&force).effect(), "confirmed");
    assert_eq!(harness.run(&force).error(), "APP_NOT_FOUND");
    assert_eq!(harness.input(), ["kill"]);
}

#[test]
fn a_process_that_never_had_a_window_is_not_killed() {
    let harness = Harness::new();
    let pid = harness.desktop.start(FakeApp::new("button OK").on("start", |ui| ui.destroy_window()));
    assert_eq!(harness.run(&format!("app quit --pid {pid} --force")).error(), "APP_NOT_FOUND");
    assert_eq!(harness.input(), NO_INPUT);
}

//! Launches that pass a splash screen or end in a running instance, and apps that end.

use crate::desktop;
use deskhand_testkit::{App, Desktop, RunResult, Toolkit, chromium_flags, is_running, retry_lost_races};
use serde_json::json;

/// The arguments of `app launch` that run a fixture, and its journal.
pub fn fixture(desktop: &Desktop, script: &str) -> (String, App) {
    let (journal, fixtures) =
        (desktop.path("journal"), concat!(env!("CARGO_MANIFEST_DIR"), "/../deskhand-testkit/fixtures"));
    let arguments = format!("JOURNAL={} /usr/bin/python3 {fixtures}/{script}", journal.display());
    (format!("env --timeout 90s -- {arguments}"), App::new(script.into(), journal))
}

fn title(result: &RunResult) -> &str {
    result.data("window")["title"].as_str().unwrap()
}

#[test]
fn a_launch_passes_the_splash_screen_and_the_target_follows_to_the_end() {
    let desktop = desktop();
    let (arguments, app) = fixture(&desktop, "splash.py");
    let launched = desktop.run(&format!("app launch --wait-ready {arguments}")).confirmed();
    assert_eq!(title(&launched), "Main");

    desktop.run("click button:Next").confirmed();
    desktop.run("click button:OK").confirmed();
    app.logs("done", true);

    let crashed = desktop.run("click button:Close").effect("unverifiable");
    assert!(!is_running(launched.data("pid").as_u64().unwrap()));
    assert_eq!((crashed.data("app_ended"), &crashed.data("exit")["signal"]), (&json!(true), &json!("SIGSEGV")));
    assert!(crashed.data("exit")["stderr"].as_str().unwrap().ends_with("out of plums"));
    assert!(desktop.text("see").contains("SIGSEGV"));

    assert_eq!(title(&desktop.run(&format!("app launch {arguments} progress")).confirmed()), "Main");
    assert_eq!(desktop.run("click button:Beenden").confirmed().data("exit")["code"], 0);
}

#[test]
#[ignore = "wide"]
fn a_blank_page_is_ready() {
    let desktop = desktop();
    let flags = chromium_flags(&desktop.path("profile"));
    desktop.run(&format!("app launch chromium --wait-ready --timeout 90s -- {flags} about:blank")).confirmed();
    assert!(desktop.run("see").ok().shows("Reload"));
}

#[test]
#[ignore = "wide"]
fn a_second_document_opens_in_the_running_office() {
    let desktop = desktop();
    let mut pids = Vec::new();
    for (program, file) in [("soffice", "one.txt"), ("libreoffice", "two.txt"), ("lowriter", "three.txt")] {
        std::fs::write(desktop.path(file), "Plums").unwrap();
        let launched =
            desktop.run(&format!("app launch {program} --open {file} --wait-ready --timeout 90s")).confirmed();
        assert!(title(&launched).starts_with(file), "{}", launched.json);
        pids.push(launched.data("pid").clone());
    }
    assert!(pids.iter().all(|pid| *pid == pids[0]));
}

#[test]
fn the_person_is_guarded_when_the_window_manager_names_no_active_window() {
    retry_lost_races(|| {
        let desktop = desktop();
        let user = desktop.user_typing_on_top();
        desktop.x().delete_root_property("_NET_ACTIVE_WINDOW");
        desktop.run("app launch mousepad --wait-ready --timeout 90s").confirmed();
        user.assert_undisturbed();
    });
}

#[test]
#[ignore = "wide"]
fn return_in_calcs_name_box_leaves_the_person_alone() {
    retry_lost_races(|| {
        let desktop = desktop();
        let calc = desktop.form(Toolkit::Calc);
        let user = desktop.user_typing_on_top();
        desktop.run("action select --range A1:B3 --timeout 60s").confirmed();
        calc.logs("selection", "A1:B3");
        desktop.x().reset_hints(calc.window);
        desktop.run("action select --range B2:B3 --timeout 60s").confirmed();
        calc.logs("selection", "B2:B3");
        user.assert_undisturbed();
    });
}

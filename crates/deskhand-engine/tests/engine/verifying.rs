//! What `verify` and `is` may take as proof.

use crate::harness::*;
use deskhand_fake::{FakeApp, Ui};
use deskhand_model::{Rect, WindowId};

fn status(harness: &Harness, flags: &str) -> String {
    harness.run(&format!("verify {flags}")).data("status").as_str().unwrap().into()
}

#[test]
fn absence_from_a_list_that_leaves_apps_out_proves_nothing() {
    let harness = Harness::with(FakeApp::new("button OK"));
    assert_eq!(status(&harness, "--app other --gone"), "satisfied");
    harness.desktop.become_secretive();
    assert_eq!(status(&harness, "--app other --gone"), "unknown");
    assert_eq!(status(&harness, "--app other --window-exists"), "unknown");
    assert_eq!(status(&harness, "--pid 999 --gone"), "satisfied");
    harness.desktop.script(1, |ui| ui.close_window());
    assert_eq!(status(&harness, "--app app --gone"), "satisfied");
}

#[test]
fn an_element_in_a_dialog_beside_the_window_is_not_gone() {
    let harness = Harness::with(FakeApp::new("button OK"));
    harness.desktop.script(1, |ui| {
        let dialog = ui.open_window("Find", "button Replace");
        (dialog.kind, dialog.parent) = (deskhand_model::Kind::Dialog, Some(WindowId(1)));
    });
    assert_eq!(status(&harness, "--on button:Replace --gone"), "unsatisfied");
    assert_eq!(status(&harness, "--on button:Replace"), "satisfied");
}

#[test]
fn the_absence_of_an_app_that_nothing_knows_comes_with_a_caution() {
    let harness = Harness::with(FakeApp::new("button OK").named("text-editor", "Notes"));
    harness.desktop.install(FakeApp::new("button OK").named("image-viewer", "Viewer"));
    harness.desktop.script(1, |ui| ui.close_window());
    let said = |flags: &str| harness.run(&format!("verify --gone {flags}")).text;
    for known in ["--app text-editor", "--app Editor", "--app image-viewer", "--app viewer", "--app pid:999"] {
        assert_eq!(said(known), "satisfied", "{known}");
    }
    for misspelt in ["--app edtor", "--app edtor --on button:OK"] {
        assert!(said(misspelt).contains("gone satisfied: No app called \"edtor\""), "{}", said(misspelt));
    }
}

#[test]
fn in_a_partial_read_only_a_selector_by_identifier_proves_a_value() {
    let harness = Harness::with(FakeApp::new("textfield Name = Ada\ntextfield Name = Bob"));
    harness.desktop.script(1, |ui| {
        ui.node("Name").identifier = "first".into();
        ui.behaviour().read_in_part = true;
    });
    for (on, expected) in
        [("textfield:Name", "unknown"), ("Name", "unknown"), ("id:first", "satisfied"), ("first", "satisfied")]
    {
        assert_eq!(status(&harness, &format!("--on {on} --value-equals Ada")), expected, "{on}");
    }
}

/// Whether `verify` is satisfied only after the app has done something for the last time, at 900 ms.
fn waits_for_the_last(flags: &str, change: fn(&mut Ui, i32)) -> bool {
    let harness = Harness::new();
    harness.desktop.start(FakeApp::new("text Ready").on("start", move |ui| {
        (1..=15).for_each(|turn| ui.after(millis(60 * turn as u64), move |ui| change(ui, turn)));
    }));
    let (reply, time) = harness.timed(&format!("verify --app app {flags}"));
    assert_eq!(reply.data("status"), "satisfied");
    time > millis(900)
}

#[test]
fn stable_samples_are_of_one_window_in_one_place() {
    let replace = |ui: &mut Ui, turn: i32| {
        ui.open_window("App", "text Ready");
        ui.in_window(WindowId(turn as u64)).destroy_window();
    };
    assert!(waits_for_the_last("--window-exists", replace));
    let slide = |ui: &mut Ui, turn| ui.window().bounds = Rect::new(turn, 10, 120, 560);
    assert!(waits_for_the_last("--window-bounds 10,10,120,560,50", slide));
    assert!(!waits_for_the_last("--text Ready", slide));
}

#[test]
fn enabled_is_not_applicable_where_it_is_not_read() {
    let harness =
        Harness::with(FakeApp::new("button On\nbutton Off [disabled]\ntext Label\nlist\n  listitem Row [selectable]"));
    for (on, result, applicable) in
        [("On", true, true), ("Off", false, true), ("Row", true, true), ("Label", false, false)]
    {
        let reply = harness.run(&format!("is {on} --property enabled"));
        assert!(reply.data("result") == result && reply.data("applicable") == applicable, "{on}");
    }
    assert_eq!(status(&harness, "--on Label --enabled"), "unknown");
}

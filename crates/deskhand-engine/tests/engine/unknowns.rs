//! What cannot be seen is reported neither as absent nor as a failure.

use crate::harness::*;
use deskhand_fake::FakeApp;
use deskhand_model::{Kind, Popup, Rect};

#[test]
fn a_file_may_be_written_after_its_dialog_has_closed() {
    for (flag, error) in [("", ""), ("--strict", "ACTION_FAILED/unverifiable")] {
        let app = FakeApp::new("button New")
            .on("press New", |ui| ui.open_dialog("New", "textfield Name\nlist Files\nbutton Cancel\nbutton Save"))
            .on("press Save", |ui| ui.close_window());
        let harness = Harness::with(app);
        harness.run("click button:New");
        let reply = harness.run(&format!("dialog file --path a.tar {flag}"));
        assert_eq!((reply.effect(), &*reply.error()), ("unverifiable", error));
        assert!(reply.data("saved") == false && reply.text.contains("not written yet"), "{}", reply.text);
    }
}

#[test]
fn the_answer_to_a_file_dialog_waits_for_its_condition() {
    for (awaited, effect, error) in [("Packed", "confirmed", ""), ("Never", "unverifiable", "TIMEOUT/until")] {
        let app = FakeApp::new("button New\ntext Idle")
            .on("press New", |ui| ui.open_dialog("New", "textfield Name\nlist Files\nbutton Cancel\nbutton Save"))
            .on("press Save", |ui| {
                ui.in_window(deskhand_model::WindowId(1)).after(millis(8000), |ui| ui.rename("Idle", "Packed"));
                ui.close_window();
            });
        let harness = Harness::with(app);
        harness.run("click button:New");
        let reply = harness.run(&format!("dialog file --path a.tar --until text:{awaited}"));
        assert_eq!((reply.effect(), &*reply.error()), (effect, error));
    }
}

#[test]
fn a_dialog_that_shows_no_field_for_a_path_is_refused() {
    let harness = Harness::with(FakeApp::new("list Files\nbutton Add").kind(Kind::Dialog));
    let reply = harness.run("dialog file --path .");
    assert_eq!((reply.effect(), &*reply.error()), ("refused", "NOT_ACTIONABLE/not_a_file_dialog"));
}

#[test]
fn a_popup_that_was_not_read_is_opaque() {
    for (outline, tooltip, is_opaque) in
        [("button OK", false, true), ("button OK", true, false), ("button OK\nmenu\n  menuitem Cut", false, false)]
    {
        let popup = Popup { bounds: Rect::new(0, 40, 120, 40), tooltip, pointer: None, placed: true };
        let harness =
            Harness::with(FakeApp::new(outline).on("start", move |ui| ui.window().popups.push(popup.clone())));
        assert_eq!(harness.run("see").text.contains("opaque [0,40,120,40]"), is_opaque, "{outline}");
        assert_eq!(harness.run("verify --text sqrt").text.starts_with("unknown"), is_opaque, "{outline}");
    }
}

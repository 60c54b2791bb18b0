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

#[test]
fn a_menu_that_does_not_show_is_not_empty() {
    let harness = Harness::with(FakeApp::new("button Pad"));
    for line in ["menu list --on button:Pad", "menu click --on button:Pad --path Cut"] {
        let reply = harness.run(line);
        assert_eq!((&*reply.error(), reply.is_retry_safe()), ("ELEMENT_NOT_FOUND/no_menu", false), "{line}");
    }
}

#[test]
fn a_slow_context_menu_is_waited_for() {
    let app = FakeApp::new("button Pad\ngroup Page")
        .on("right-click Pad", |ui| ui.after(millis(2500), |ui| ui.append("Page", "menu Edit\n  menuitem Cut")))
        .on("key escape", |ui| ui.remove("Edit"));
    assert_eq!(Harness::with(app).run("menu list --on button:Pad").data("items")[0]["name"], "Cut");
}

#[test]
fn a_word_that_a_link_may_split_is_not_absent() {
    let harness =
        Harness::with(FakeApp::new("group\n  text Two\n  link cat\n  text s sleep\ngroup\n  link 1\n  link 2"));
    for (text, answer) in
        [("cats", "unknown"), ("'Two cats sleep'", "unknown"), ("dogs", "unsatisfied"), ("12", "unsatisfied")]
    {
        assert!(harness.run(&format!("verify --text {text}")).text.starts_with(answer), "{text}");
        assert_eq!(harness.run(&format!("find --text {text}")).data("complete"), answer != "unknown", "{text}");
    }
}

#[test]
fn the_focus_is_unknown_where_no_element_shows_it() {
    for (outline, answer) in
        [("textfield Name\nbutton OK", "unknown"), ("textfield Name\nbutton OK [focused]", "unsatisfied")]
    {
        let reply = Harness::with(FakeApp::new(outline)).run("verify --on textfield:Name --focused");
        assert!(reply.text.starts_with(answer), "{}", reply.text);
    }
}

#[test]
fn menu_buttons_of_one_name_are_refused_with_a_way_to_choose() {
    let harness = Harness::with(FakeApp::new("button Menu [popup]\nbutton Menu [popup]"));
    let reply = harness.run("menu click --path 'Menu > Find'");
    assert_eq!((reply.effect(), &*reply.error()), ("refused", "AMBIGUOUS_TARGET"));
    assert!(reply.stderr.contains("--on"), "{}", reply.stderr);
}

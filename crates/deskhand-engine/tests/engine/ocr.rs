//! Text that is read from pixels, on apps that draw it and a scripted reader.

use crate::harness::{Harness, NO_INPUT, millis, under};
use deskhand_fake::{FakeApp, Ui};
use deskhand_model::{Code, Error, Popup, Rect};
use serde_json::{Value, json};

const STOCK: &str = "\
Part number  Idle
Add item  Remove  Edit…
AX-1054  Acme  Delete
AX-1O54  Müller  Delete
BY-7  Zeta¿  Delete
Password  *******  44444¿";

const PEOPLE: &str = "Ann  Delete\nBob  Delete\nCarol  Delete";

/// A window with no tree, and one with a canvas among its controls.
pub fn sample_desktop() -> Harness {
    let harness = with_models();
    let stock = FakeApp::drawing(STOCK).named("stock", "Stock");
    harness.desktop.start(stock.on("press Add item", |ui| ui.draw(&STOCK.replace("Idle", "Added 1"))).on(
        "press Edit…",
        |ui| {
            let dialog = ui.open_window("Edit", "").id;
            ui.in_window(dialog).draw("Name\nOK  Cancel");
        },
    ));
    harness.desktop.start(chart().named("chart", "Chart"));
    harness
}

fn draw_chart(ui: &mut Ui, total: &str) {
    ui.draw(&format!("\nRefresh\n{total}\nhunter2\nDraft  Unsaved"));
}

/// It draws the text of each element, the password included, and one word more.
fn chart() -> FakeApp {
    FakeApp::new("button Refresh\ncanvas #plot\ntextfield Key [secure]\ntext Draft")
        .on("start", |ui| draw_chart(ui, "Total 40"))
        .on("press Refresh", |ui| draw_chart(ui, "Total 41"))
}

fn with_models() -> Harness {
    let harness = Harness::new();
    harness.reader.script().is_available = true;
    harness
}

fn seen(app: FakeApp) -> Harness {
    let harness = with_models();
    harness.desktop.start(app);
    harness.run("see --window-id 1");
    harness
}

/// The refs of the rows with this text, from the top.
fn refs(harness: &Harness, text: &str) -> Vec<String> {
    let seen = harness.run("see").envelope;
    let rows = seen["data"]["ui_elements"].as_array().unwrap().iter().filter(|row| row["name"] == text);
    rows.map(|row| row["id"].as_str().unwrap().into()).collect()
}

fn redraw(harness: &Harness, text: &str) {
    harness.desktop.script(1, |ui| ui.draw(text));
}

#[test]
fn a_ref_lasts_while_its_text_stays_whatever_changes_beside_it() {
    let harness = seen(FakeApp::drawing("Save  Idle\nQuit"));
    let (save, idle) = (refs(&harness, "Save"), refs(&harness, "Idle"));

    redraw(&harness, "Save  Busy\nQuit");

    assert_eq!(refs(&harness, "Save"), save);
    assert_ne!(refs(&harness, "Busy"), idle);
    harness.check(&format!("click {}", idle[0])).refused("STALE_REF");
    assert_eq!(harness.input(), NO_INPUT);
    harness.run(&format!("click {}", save[0]));
    assert_eq!(harness.input(), ["press Save"]);
}

#[test]
fn the_same_word_in_the_same_place_is_another_thing_once_its_row_is_another() {
    for (before, after) in [
        (PEOPLE, "Bob  Delete\nCarol  Delete\nDan  Delete"),
        (PEOPLE, "Carol  Delete\nBob  Delete\nAnn  Delete"),
        (PEOPLE, "Dan  Delete"),
        ("Ann\nDelete\nBob\nDelete", "Bob\nDelete\nCarol\nDelete"),
        ("Delete\nHelp", "Welcome\n\n\nDelete"),
    ] {
        let harness = seen(FakeApp::drawing(before));
        let first = refs(&harness, "Delete").remove(0);

        redraw(&harness, after);

        // A refusal that only tells of a move would let the second click through.
        for _ in 0..2 {
            harness.check(&format!("click {first}")).refused("STALE_REF");
        }
        assert_eq!(harness.input(), NO_INPUT, "{after}");
    }
}

#[test]
fn a_ref_follows_its_row_through_scrolling_but_is_not_clicked_in_a_place_that_was_not_shown() {
    let harness = seen(FakeApp::drawing(PEOPLE));
    let bobs = refs(&harness, "Delete").remove(1);

    redraw(&harness, "Bob  Delete\nCarol  Delete\nDan  Delete");

    harness.check(&format!("click {bobs}")).refused("STALE_REF");
    assert_eq!(harness.input(), NO_INPUT);
    assert_eq!(refs(&harness, "Delete")[0], bobs);
}

#[test]
fn a_text_that_changes_as_the_pointer_arrives_is_not_clicked() {
    let harness = seen(FakeApp::drawing("Pause"));
    let pause = refs(&harness, "Pause").remove(0);
    harness.desktop.script(1, |ui| ui.after(millis(20), |ui| ui.draw("Erase")));

    harness.check(&format!("click {pause}")).refused("STALE_REF");

    assert_eq!(harness.input(), NO_INPUT);
}

#[test]
fn a_run_that_a_focus_ring_cuts_up_keeps_its_ref() {
    let harness = seen(FakeApp::drawing("Ship to all"));
    let whole = refs(&harness, "Ship to all");

    redraw(&harness, "Ship  toall");

    assert_eq!(refs(&harness, "Ship to all"), whole);
}

#[test]
fn a_menu_is_read_apart_from_what_it_covers() {
    let harness = seen(FakeApp::drawing("File\n\nOpen  xt beside\nStatus"));
    let menu = Popup { bounds: Rect::new(0, 40, 32, 20), tooltip: false, pointer: None, placed: true };
    harness.desktop.script(1, |ui| ui.window().popups.push(menu));

    let open = harness.run("see").text;
    harness.desktop.script(1, |ui| ui.window().popups.clear());
    redraw(&harness, "File\n\nThe text beside\nStatus");

    assert!(open.contains("[0,40,32,20]\n    ocr e7 \"Open\"\n") && !open.contains("beside"), "{open}");
    assert_eq!(harness.run("see --diff").envelope["data"]["changes"], json!([]));
}

#[test]
fn a_click_on_a_canvas_is_no_change_of_the_tree() {
    let harness = seen(chart());
    let total = refs(&harness, "Total 40").remove(0);

    let clicked = harness.run(&format!("click {total}")).envelope;

    assert_eq!((&clicked["data"]["evidence"], &clicked["data"]["changes"]), (&json!([]), &json!([])));
    assert_eq!(harness.input(), ["press Total 40"]);
}

#[test]
fn a_secure_field_and_a_denied_app_never_reach_the_reader() {
    let harness = sample_desktop();
    for line in
        ["see --ocr --app chart", "see --ocr --app stock", "find --text Acme --app stock", "see --screen 0 --image"]
    {
        harness.run(&under(json!({"denied_apps": ["stock"]}), line));
    }

    let mut read = harness.reader.script().log.clone();
    read.sort();
    read.dedup();
    assert_eq!(read, ["Draft", "Refresh", "Total 40", "Unsaved"]);
}

#[test]
fn a_window_that_was_read_in_part_is_not_read_by_ocr() {
    let harness = seen(chart());
    harness.desktop.script(1, |ui| ui.behaviour().read_in_part = true);
    harness.reader.script().reads = 0;

    assert!(harness.run("see --ocr").text.contains("OCR was left out"));

    assert_eq!(harness.reader.script().reads, 0);
}

#[test]
fn an_ordinary_window_is_not_read_and_still_proves_absence() {
    let harness = seen(FakeApp::new("button Save\ntext Idle").on("press Save", |ui| ui.rename("Idle", "Saved")));

    harness.check("click Save --until-gone Idle").confirmed();
    assert_eq!(harness.run("verify --text Idle").exit, 1);
    assert_eq!(harness.run("find --text Idle").envelope["data"]["complete"], true);

    assert_eq!(harness.reader.script().reads, 0);
}

#[test]
fn a_slow_or_failed_reader_leaves_the_rest_of_the_read_whole() {
    for (delay, failure, note) in
        [(60_000, None, "OCR did not finish in time"), (0, Some(Error::internal("no memory")), "OCR failed")]
    {
        let harness = seen(chart());
        let total = refs(&harness, "Total 40").remove(0);
        (harness.reader.script().delay, harness.reader.script().failure) = (millis(delay), failure);

        let seen = harness.run("see");
        assert!(seen.text.contains("button \"Refresh\"") && seen.text.contains(note), "{}", seen.text);
        assert_eq!((seen.exit, &seen.envelope["data"]["complete"]), (0, &Value::Bool(false)));
        assert_eq!(harness.run("verify --text 'Total 40'").exit, 2);
        let refusal = harness.run(&format!("click {total}")).envelope;
        assert_ne!(refusal["error"]["code"], json!(Code::StaleRef), "nothing shows that it has gone");
        assert_eq!(harness.input(), NO_INPUT);
        assert!(harness.run("click Refresh").text.contains(note));
        assert_eq!(harness.input(), ["press Refresh"]);
    }
}

#[test]
fn a_wait_sees_text_that_is_drawn_late() {
    let later = |ui: &mut Ui| ui.after(millis(900), |ui| ui.draw("Start\nDone"));
    let harness = seen(FakeApp::drawing("Start").on("press Start", later));

    harness.check("click Start --until Done").confirmed();
    redraw(&harness, "Start");
    harness.desktop.script(1, later);
    let (verified, time) = harness.timed("verify --text Done");

    assert!(verified.exit == 0 && time < millis(1300), "{} in {time:?}", verified.text);
}

#[test]
fn a_diff_keeps_the_runs_of_a_line_together() {
    let page = |name: &str| (0..6).map(|line| format!("{name} {line}  {name}{line}.txt\n")).collect::<String>();
    let harness = seen(FakeApp::drawing(page("old").leak()));

    redraw(&harness, &page("new"));

    let diff = harness.run("see --diff");
    let lines = |sign: &str| diff.text.lines().filter(|line| line.starts_with(sign) && line.contains(".txt")).count();
    assert_eq!([lines("+ ocr e"), lines("- ocr e"), lines("~")], [6, 1, 0], "{}", diff.text);
    assert!(diff.text.contains("\n- 10 more rows (e4-e13)\n"), "{}", diff.text);
    assert_eq!(diff.envelope["data"]["changes"].as_array().unwrap().len(), 24);
}

#[test]
fn what_is_drawn_is_never_said_to_be_unchanged_or_gone_unseen() {
    let harness = Harness::new();
    harness.desktop.start(chart());
    harness.run("see --window-id 1");

    let clicked = harness.run("click Refresh --until-gone Unsaved").text;
    let diff = harness.run("see --diff").text;

    assert!(clicked.contains("could be in an opaque area"), "{clicked}");
    assert!(diff.contains("Nothing was compared in opaque areas"), "{diff}");
}

#[test]
fn every_run_is_annotated() {
    let harness = seen(FakeApp::drawing("Left        Right"));
    let right_edge = |flags: &str| {
        harness.run(&format!("see {flags} --screenshot a.png --region 85,0,16,4"));
        std::fs::read(harness.folder.path().join("a.png")).unwrap()
    };

    assert_ne!(right_edge("--annotate"), right_edge(""));
}

#[test]
fn without_models_each_session_is_told_once_how_to_get_them() {
    let harness = Harness::new();
    harness.desktop.start(chart());
    let offers = |line: &str| {
        let reply = harness.run(&format!("{line} --window-id 1"));
        [reply.text, reply.stderr].concat().matches("`deskhand ocr install`").count()
    };

    assert_eq!(offers(r#"--config='{"ocr":{"enabled":false}}' see"#), 0);
    assert_eq!(["click Total", "see", "find --text Total"].map(offers), [1, 0, 0]);
    assert!(harness.run("--session=model --agent see --window-id 1").text.contains("the person can run"));
}

/// Its dialog has a parent and is not marked as modal, as in Tk.
fn editor_with_dialog() -> Harness {
    seen(FakeApp::drawing("Replace  Help").named("editor", "Editor").on("press Replace", open_search))
}

fn open_search(ui: &mut Ui) {
    let parent = Some(ui.window().id);
    let dialog = ui.open_window("Search", "");
    dialog.parent = parent;
    let dialog = dialog.id;
    ui.in_window(dialog).draw("Pattern  Close");
}

fn title_of(harness: &Harness, line: &str) -> Value {
    harness.run(line).envelope["data"]["window"]["title"].clone()
}

#[test]
fn keys_go_to_the_dialog_that_a_window_with_no_tree_has_opened() {
    let harness = editor_with_dialog();
    harness.run("click Replace");

    for line in ["press End", "see", "type zebra"] {
        assert_eq!(title_of(&harness, line), "Search", "{line}");
    }
    harness.desktop.script(2, |ui| ui.close_window());
    assert_eq!(title_of(&harness, "press End"), "Editor");
}

#[test]
fn keys_follow_a_click_between_a_window_with_no_tree_and_its_dialog() {
    let harness = editor_with_dialog();
    harness.run("click Replace");

    for (click, title) in [("click Help", "Editor"), ("click Pattern", "Search")] {
        assert_eq!(title_of(&harness, click), title);
        assert_eq!(title_of(&harness, "press End"), title);
    }
    for line in ["see --window-id 1", "press End"] {
        assert!(harness.run(line).envelope.to_string().contains("may keep this window from taking input"), "{line}");
    }
}

#[test]
fn a_dialog_is_listed_though_the_app_builds_it_after_its_menu_has_closed() {
    let harness = seen(FakeApp::drawing("Settings").on("press Settings", |ui| {
        ui.window().popups.clear();
        ui.behaviour().busy = true;
        ui.after(millis(1000), open_search);
    }));
    let menu = Popup { bounds: Rect::new(0, 40, 100, 80), tooltip: false, pointer: None, placed: true };
    harness.desktop.script(1, |ui| ui.window().popups.push(menu));

    let clicked = harness.run("click Settings").envelope.to_string();
    assert!(clicked.contains("Search"), "{clicked}");
}

#[test]
fn errors_in_a_window_with_no_tree_lead_to_its_text() {
    let harness = seen(FakeApp::drawing("Edit\nEdit"));

    assert!(harness.run("menu click --path Edit").envelope.to_string().contains("by its text"));
    let ambiguous = harness.run("click Edit").envelope.to_string();
    assert!(ambiguous.contains("AMBIGUOUS_TARGET") && !ambiguous.contains(r#"near \"\""#), "{ambiguous}");
}

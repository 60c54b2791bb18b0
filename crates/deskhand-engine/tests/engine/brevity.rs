//! What text leaves out, and when it must not.

use crate::harness::*;
use deskhand_fake::FakeApp;

fn two_apps() -> Harness {
    let app = FakeApp::new("checkbox Wi-Fi\nbutton Rename\nbutton Save")
        .on("press Rename", |ui| ui.open_dialog("Rename", "button OK"))
        .on("press OK", |ui| ui.close_window())
        .on("press Save", |ui| ui.window().title = "Saved".into());
    let harness = Harness::with(app.named("form", "Form"));
    harness.desktop.start(FakeApp::new("checkbox Sound").named("other", "Other"));
    harness
}

/// What the first line of a click's result says after its element.
fn place(harness: &Harness, caller: &str, address: &str) -> String {
    let reply = harness.run(&format!("{caller} click {address}"));
    let first = reply.text.lines().next().expect(&reply.stderr);
    first.split_once(" in ").map_or("", |(_, place)| place).into()
}

#[test]
fn a_reader_is_told_of_a_window_only_what_it_does_not_know() {
    for caller in ["--session=own", "--process=1"] {
        let harness = two_apps();
        let place = |address| place(&harness, caller, address);
        assert_eq!(place("Wi-Fi --app form"), r#"w-1 "Form""#);
        assert_eq!(place("Wi-Fi"), "");
        assert_eq!(place("Sound --app other"), r#"w-2 "Other""#);
        assert_eq!(place("Rename --app form"), "w-1");
        assert_eq!(place("OK"), "");
        assert_eq!(place("Wi-Fi"), "w-1");
        harness.run(&format!("{caller} click Absent --app other --wait-for 0"));
        assert_eq!(place("Wi-Fi --app form"), "w-1");
        assert!(harness.run(&format!("{caller} is Wi-Fi")).text.ends_with(r#" in w-1 "Form""#));
    }
}

#[test]
fn programs_that_share_the_default_session_are_each_told() {
    let harness = two_apps();
    place(&harness, "--process=1", "Wi-Fi --app form");
    place(&harness, "--process=2", "Sound --app other");
    for caller in ["--process=1", "", ""] {
        assert_eq!(place(&harness, caller, "Sound"), r#"w-2 "Other""#);
    }
}

#[test]
fn a_new_title_is_given_once() {
    let harness = two_apps();
    let text = harness.run(r#"--session=own batch --app form '[{"op":"click","on":"button:Save"}]'"#).text;
    assert!(text.ends_with("click e3 in w-1 \"Form\"\nchanges:\n~ window \"Saved\""), "{text}");
    assert_eq!(place(&harness, "--session=own", "Wi-Fi"), "");
}

#[test]
fn removed_rows_are_counted_only_where_new_content_has_replaced_them() {
    let buttons = |name: &str| (1..=6).map(|number| format!("  button {name} {number}\n")).collect::<String>();
    let removals = |new: String| {
        let app = FakeApp::new(&format!("button Next\ngroup Page\n{}", buttons("Old"))).on("press Next", move |ui| {
            ui.remove("Page");
            ui.append("window", &new);
        });
        let reply = Harness::with(app).run("click Next");
        let rows = reply.data("changes").as_array().unwrap();
        assert_eq!(rows.iter().filter(|row| row["change"] == "removed").count(), 7);
        reply.text.lines().filter(|line| line.starts_with('-')).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(removals(buttons("New")), [r#"- group "Page""#, "- 6 more rows (e2-e7)"]);
    assert_eq!(removals("text Deleted".into()).len(), 7);
}

#[test]
fn a_caption_is_left_out_only_if_its_field_has_that_name() {
    let dialog = "text Name:\ntext Age:\ntext OK\ntoolbar\n  button Help\ntextfield Name\nbutton OK #ok";
    let app = FakeApp::new("button Add").on("press Add", move |ui| _ = ui.open_window("Person", dialog));
    let text = Harness::with(app).run("click Add").text;
    let rows = [r#"+ text "Age:""#, r#"+ text "OK""#, r#"+ e2 button "Help""#, r#"+ e3 textfield "Name""#];
    assert_eq!(text.lines().skip(2).take(4).collect::<Vec<_>>(), rows);
}

#[test]
fn a_banner_over_an_editor_is_not_its_label() {
    let has_label = |text: &str| {
        let harness = Harness::with(FakeApp::new(&format!("text {text}\ntextfield [multiline]")));
        harness.run("type Hello --on e1").text.contains(" near ")
    };
    assert!(has_label("Notes") && has_label("What else would you like to tell us about your order?"));
    assert!(!has_label("Warning: you are using the root account. You may harm your system."));
}

use crate::harness::*;
use deskhand_fake::FakeApp;

/// The effect of a command, in a field that holds `holds` once it has been sent `typed`.
fn effect(before: &'static str, line: &str, typed: &str, holds: &'static str) -> String {
    let app = FakeApp::new("textfield Name").on("start", move |ui| ui.set_value("Name", before));
    let harness = Harness::with(app.on(&format!("set Name = {typed}"), move |ui| ui.set_value("Name", holds)));
    harness.run(&format!("{line} --on textfield:Name")).effect().into()
}

#[test]
fn old_text_that_was_to_be_cleared_must_be_gone() {
    for holds in ["olnew", "newold", "news"] {
        assert_eq!(effect("old", "type new --clear", "new", holds), "partial", "{holds}");
    }
}

#[test]
fn text_that_was_there_before_proves_nothing() {
    assert_eq!(effect("abc", "type abc", "abcabc", "abc"), "suspected_noop");
    assert_eq!(effect("abc", "type abc", "abcabc", "abca"), "partial");
    assert_eq!(effect("abc", "type abc", "abcabc", "abcabc"), "confirmed");
}

#[test]
fn a_mask_counts_and_a_rewrite_does_not() {
    assert_eq!(effect("", "type 5550143", "5550143", "555-0143"), "confirmed");
    assert_eq!(effect("", "type ada", "ada", "ADA"), "partial");
    assert_eq!(effect("", "type York", "York", "Yorktown"), "partial");
}

#[test]
fn return_waits_for_text_that_is_making_progress() {
    let app = FakeApp::new("textfield Name [focused]").on("set Name = abc", |ui| {
        (1..=3)
            .for_each(|count| ui.after(millis(1000 * count), move |ui| ui.set_value("Name", &"abc"[..count as usize])))
    });
    let harness = Harness::with(app);
    assert_eq!(harness.run("type abc --return").effect(), "confirmed");
    assert_eq!(harness.input(), ["set Name = abc", "key return"]);
}

#[test]
fn a_return_that_was_withheld_is_reported() {
    let harness = Harness::with(FakeApp::new("textfield Name [focused]").slow(millis(2000)));
    let reply = harness.run("type abc --return");
    assert_eq!(reply.effect(), "partial");
    assert!(reply.stderr.contains("Return was not pressed"), "{}", reply.stderr);
}

#[test]
fn a_step_that_is_not_valid_stops_its_batch_before_any_input() {
    for step in
        [r#"{"op":"paste","stdin":true}"#, r#"{"op":"type","stdin":true}"#, r#"{"op":"pointer_down","near":"A"}"#]
    {
        let harness = Harness::with(FakeApp::new("textfield Name [focused]"));
        let reply = harness.run(&format!(r#"batch '[{{"op":"press","keys":"a"}},{step}]'"#));
        assert_eq!((reply.error(), harness.input()), ("INVALID_ARGS".into(), vec![]), "{step}");
    }
}

#[test]
fn lone_modifiers_make_a_chord_with_the_next_key() {
    let harness = Harness::with(FakeApp::new("textfield Name [focused]"));
    harness.run("press ctrl shift s a");
    assert_eq!(harness.input(), ["key ctrl+shift+s", "key a"]);
    assert_eq!(harness.run("press ctrl alt Delete").error(), "POLICY_DENIED/ends_login");
}

#[test]
fn text_is_selected_only_where_it_is_meant() {
    let harness = Harness::with(FakeApp::new("textfield Name = é a a [focused]\ntextfield PIN [secure]\nbutton Save"));
    for (line, error) in [
        ("a", "AMBIGUOUS_TARGET"),
        ("a --occurrence 3", "ELEMENT_NOT_FOUND"),
        ("A", "ELEMENT_NOT_FOUND"),
        ("''", "INVALID_ARGS"),
        ("a --on textfield:PIN", "NOT_ACTIONABLE/not_a_field"),
        ("a --on button:Save", "NOT_ACTIONABLE/not_a_field"),
    ] {
        assert_eq!(harness.run(&format!("select-text {line}")).error(), error, "{line}");
    }
    assert_eq!(harness.run("select-text a --occurrence 2").effect(), "confirmed");
    assert_eq!(harness.run("select-text é --caret after").effect(), "confirmed");
    assert_eq!(harness.input(), ["select 4..5 of Name", "select 1..1 of Name"]);
}

#[test]
fn a_selection_is_read_back() {
    let harness = Harness::with(FakeApp::new("textfield Name = Ada [focused]").ignoring_input());
    assert_eq!(harness.run("select-text Ada").effect(), "suspected_noop");
}

#[test]
fn a_date_in_the_format_of_its_field_is_no_failure() {
    for (typed, holds, wanted) in [
        ("2026-03-14", "03/14/26", "confirmed"),
        ("2026-03-14", "14 Mar 2026", "confirmed"),
        ("14.03.2026", "2026-03-14", "confirmed"),
        ("2026-03-04", "03/04/26", "unverifiable"),
        ("1926-03-14", "03/14/26", "unverifiable"),
        ("03/14/2020", "03/14/20", "unverifiable"),
        ("2026-03-14", "03/15/26", "partial"),
        ("2026-03-14T08:22", "03/14/26", "partial"),
    ] {
        assert_eq!(effect("", &format!("set-value {typed}"), typed, holds), wanted, "{typed} as {holds}");
    }
    let app = FakeApp::new("textfield Date").on("set Date = 2026-03-04", |ui| ui.set_value("Date", "03/04/26"));
    let reply = Harness::with(app).run("set-value 2026-03-04 --on Date");
    assert!(reply.error().is_empty() && reply.text.contains("holds \"03/04/26\""), "{}", reply.text);
}

#[test]
fn tab_stops_at_its_target_although_the_focus_is_slow_or_briefly_nowhere() {
    use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
    const STOPS: [&str; 4] = ["A", "B", "Level", "C"];
    fn show_focus(ui: &mut deskhand_fake::Ui, at: isize) {
        (0..4).for_each(|own| ui.set_state(STOPS[own as usize], deskhand_model::States::FOCUSED, own == at));
    }
    for (vanishes, delays) in [(true, [100, 100, 100]), (false, [500, 250, 250])] {
        // Where the app's focus really is. Its tree follows later.
        let stop = std::sync::Arc::new(AtomicIsize::new(0));
        let step = |by: isize| {
            let stop = stop.clone();
            move |ui: &mut deskhand_fake::Ui| {
                let to = stop.fetch_add(by, Relaxed) + by;
                if vanishes {
                    show_focus(ui, -1);
                }
                ui.after(millis(delays[(to as usize - 1).min(2)]), move |ui| show_focus(ui, to));
            }
        };
        let app = FakeApp::new("button A [focused]\nbutton B\nslider Level = 1\nbutton C")
            .on("focus Level", |ui| show_focus(ui, 0))
            .on("key tab", step(1))
            .on("key shift+tab", step(-1));
        let harness = Harness::with(app);
        harness.run("press Right --on slider:Level");
        let input = harness.input();
        assert_eq!(
            (input.last().unwrap().as_str(), STOPS[stop.load(Relaxed) as usize]),
            ("key right", "Level"),
            "{input:?}"
        );
    }
}

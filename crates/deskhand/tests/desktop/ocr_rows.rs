//! Windows and areas with no tree, read by OCR with the weights that scripts/setup leaves in target/ocr-models.

use deskhand_testkit::{Desktop, eventually};
use serde_json::Value;

pub fn desktop_with_models() -> Desktop {
    let mut desktop = crate::desktop();
    let models = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/ocr-models");
    desktop.environment.insert("DESKHAND_OCR_MODELS".into(), models.into());
    desktop
}

#[test]
fn a_covered_tk_window_is_read_and_operated_by_its_words() {
    let desktop = desktop_with_models();
    desktop.script(&format!("tk_stock.py {}", desktop.path("state.json").display()));
    let state = || serde_json::from_slice::<Value>(&std::fs::read(desktop.path("state.json")).unwrap()).unwrap();
    desktop.await_window("--window-title 'Probe form'", "--text AX-1074");
    let _cover = desktop.user_idle_on_top();

    let seen = desktop.run("see --timeout 30s").ok();
    let names: Vec<_> = seen
        .rows()
        .iter()
        .filter(|row| row["source"] == "ocr" && row["role"] == "text")
        .map(|row| &row["name"])
        .collect();
    for line in [&["Part number", "Idle"][..], &["Add item", "Remove"], &["AX-1034", "41", "Müller GmbH", "AX-1044"]] {
        assert!(
            names.windows(line.len()).any(|own| own.iter().zip(line).all(|(a, b)| *a == b)),
            "{line:?} in {names:?}"
        );
    }

    let clicked = desktop.run(&format!("click {} --until 'Added 1' --timeout 30s", seen.id("Add item"))).confirmed();
    assert_eq!(clicked.row("Added 1")["was"]["name"], "Idle");
    assert_eq!(state()["added"], 1);
    desktop.run(&format!("click {} --timeout 30s", seen.id("Idle"))).refused("STALE_REF");

    // It is highlighted under the pointer, and then has a focus ring.
    for _ in 0..2 {
        desktop.run(&format!("click {} --timeout 30s", seen.id("Urgent order"))).ok();
    }

    desktop.run("click 'Acme Ltd' --near AX-1044 --timeout 30s").ok();
    eventually("the row is chosen", || state()["chosen"] == "AX-1044");
    desktop.run(&format!("click {} --timeout 30s", seen.id("AX-1054"))).ok();
    eventually("the next row is chosen", || state()["chosen"] == "AX-1054");
    assert_eq!(desktop.run("verify --text 'Added 2' --timeout 500ms").status, 2);
}

#[test]
fn a_drawn_area_is_filled_and_what_accessibility_tells_is_not_doubled() {
    let desktop = desktop_with_models();
    let app = desktop.script("gtk_reading.py drawn");
    desktop.await_window("--window-title Reading", "--text 'Paycheck 1200'");

    let seen = desktop.run("see --ocr --timeout 30s").ok();
    let read: Vec<_> = seen
        .rows()
        .iter()
        .filter(|row| row["source"] == "ocr" && row["role"] == "text")
        .map(|row| &row["name"])
        .collect();
    assert_eq!(read, ["Paycheck 1200"]);

    desktop.run("click 'Paycheck 1200' --timeout 30s").ok();
    app.logs("click", "ledger");
}

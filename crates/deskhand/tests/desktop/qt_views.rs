//! What Qt's item views and group boxes leave out of their trees, or only half do by accessibility.

use crate::{desktop, for_each_toolkit};
use deskhand_testkit::{App, Desktop, Toolkit};
use serde_json::json;

fn start(toolkit: Toolkit) -> (Desktop, App) {
    let desktop = desktop();
    let app = desktop.script(if toolkit == Toolkit::Qt5 { "qt_files.py 5" } else { "qt_files.py 6" });
    desktop.await_window("--window-title Files", "--on cell:apple");
    (desktop, app)
}

for_each_toolkit!(an_open_editor_is_read: qt6; wide: qt5);
fn an_open_editor_is_read(toolkit: Toolkit) {
    let (desktop, app) = start(toolkit);
    desktop.run("click cell:mango").ok();
    let editor = desktop.run("press f2").confirmed().data("focused")["id"].as_str().unwrap().to_owned();
    desktop.run("type melon --clear").confirmed();
    desktop.run("verify --text melon").ok();
    assert!(desktop.run(&format!("see --root {editor}")).ok().json.to_string().contains("melon"));
    desktop.run("press return").ok();
    app.logs("renamed", "melon");

    // The row is sorted to the end, and another that is just like it takes its place.
    desktop.run("set-value zebra --on cell:apple --timeout 60s").confirmed();
    app.logs("renamed", "zebra");
}

for_each_toolkit!(a_tree_and_a_group_box: qt6; wide: qt5);
fn a_tree_and_a_group_box(toolkit: Toolkit) {
    let (desktop, app) = start(toolkit);
    let header = || desktop.run("see").ok().id("Folder");
    assert_eq!(header(), header());

    desktop.run("click cell:Inbox").ok();
    desktop.run("action select --on cell:Drafts").confirmed();
    app.logs("current", "Drafts");
    app.logs("selected", json!(["Drafts"]));

    desktop.run("type make --on textfield:Command").confirmed();
    app.logs("Command", "make");
    desktop.run("set-value false --on checkbox:Active").confirmed();
    app.logs("Active", false);
    desktop.run("click checkbox:Active").confirmed();
    app.logs("Active", true);
    assert_eq!(app.all("Command").last().unwrap(), "make");
}

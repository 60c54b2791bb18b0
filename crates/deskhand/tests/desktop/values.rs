//! `set-value` and `type` on dates, numbers, cells and ARIA widgets, in a covered window. The journals log what the app
//! has committed.

use crate::background::run_undisturbed;
use crate::{Subtests, desktop, for_each_toolkit};
use deskhand_testkit::{App, Desktop, Toolkit};
use serde_json::json;

fn start(desktop: &Desktop, toolkit: Toolkit) -> App {
    let app = desktop.script(match toolkit {
        Toolkit::Gtk3 => "gtk_values.py 3 app",
        Toolkit::Gtk4 => "gtk_values.py 4 app",
        Toolkit::Qt5 => "qt_values.py 5 app",
        Toolkit::Qt6 => "qt_values.py 6 app",
        Toolkit::Firefox => "web_form.py firefox app page=values.html",
        _ => "web_form.py chromium app page=values.html",
    });
    desktop.await_window("--window-title 'app values'", "--on slider:Volume");
    app
}

for_each_toolkit!(each_control_takes_its_value: gtk3 chromium; wide: gtk4 qt5 qt6 firefox);
fn each_control_takes_its_value(toolkit: Toolkit) {
    let desktop = desktop();
    let app = start(&desktop, toolkit);
    let (user, subtests) = (&desktop.user_typing_on_top(), &mut Subtests::default());
    let is_qt = matches!(toolkit, Toolkit::Qt5 | Toolkit::Qt6);
    let set = |name: &str, value: &str| desktop.run(&format!("set-value '{value}' --on {name} --timeout 60s"));
    let sets_text = |name: &str, value: &str| {
        set(name, value).confirmed();
        app.logs(name, value);
    };
    let sets_number = |name: &str, value: f64| {
        let text = value.to_string();
        set(name, &text).confirmed();
        app.logs_matching(name, &text, |last| *last == value || *last == text);
    };

    run_undisturbed(subtests, user, "numbers", || {
        sets_number("Count", 12.0);
        sets_number("Volume", 640.0);
        if toolkit.is_browser() {
            sets_number("Seats", 41.0);
            desktop.run("action increment --on Count --timeout 60s").confirmed();
            app.logs("Count", "13");
        } else {
            app.logs("moved", 640);
            sets_number("Price", 3.5);
        }
    });
    run_undisturbed(subtests, user, "cells", || {
        set("cell:20", "25").confirmed();
        app.logs("Nuts", "25");
        desktop.run("type 15 --on cell:10 --clear --return --timeout 60s").confirmed();
        app.logs("Bolts", "15");
        if toolkit != Toolkit::Gtk4 {
            set("cell:Nuts", "Screws").fails("NOT_ACTIONABLE").kind("not_a_field");
        }
        assert!(!app.has("shortcut"));
    });
    if toolkit == Toolkit::Gtk3 {
        run_undisturbed(subtests, user, "a cell with a drop-down", || {
            set("cell:Steel", "Brass").confirmed();
            app.logs("Metal", "Brass");
        });
    }
    if matches!(toolkit, Toolkit::Gtk3 | Toolkit::Gtk4) {
        run_undisturbed(subtests, user, "a text area ends the edit", || {
            set("textfield:Notes", "Café at 9").confirmed();
            app.logs("Notes", "Café at 9");
        });
    }
    if toolkit.is_browser() || is_qt {
        run_undisturbed(subtests, user, "dates and times", || {
            desktop.run("type 2027-03-14 --on Due --timeout 60s").confirmed();
            app.logs("Due", "2027-03-14");
            sets_text("Born", "2004-02-03");
            sets_text("Born", "2005-06-07");
            sets_text("Alarm", "00:22");
            sets_text("Start", "2027-12-01T15:05");
            set("Due", "2027-02-30").refused("INVALID_ARGS");
            set("Due", "08:22").refused("INVALID_ARGS");
        });
    }
    if is_qt {
        run_undisturbed(subtests, user, "a range of cells", || {
            desktop.run("action select --range B1:B2").confirmed();
            app.logs("selected", json!(["15", "25"]));
            desktop.run("action select --range A1:C2").refused("INVALID_ARGS");
        });
    }
    if toolkit.is_browser() {
        run_undisturbed(subtests, user, "seconds, months and weeks", || {
            sets_text("Lap", "08:22:30");
            sets_text("Period", "2027-03");
            sets_text("Sprint", "2027-W11");
        });
        run_undisturbed(subtests, user, "ARIA widgets", || {
            sets_number("Level", 70.0);
            sets_number("Guests", 4.0);
            sets_text("Size", "Large");
            set("Fruit", "Plum").fails("ELEMENT_NOT_FOUND");
            sets_text("Fruit", "Pear");
        });
    }
}

#[test]
fn a_sheet_has_a_range_selected_and_a_font_set() {
    let desktop = desktop();
    let calc = desktop.form(Toolkit::Calc);
    let _cover = desktop.user_idle_on_top();
    for range in ["B2:AB5000", "C3", "A1:B3"] {
        desktop.run(&format!("action select --range {range} --timeout 60s")).confirmed();
        calc.logs("selection", range);
    }
    desktop.run("set-value 14 --on combobox: --near 'Font Size' --timeout 60s").confirmed();
    calc.logs("size", 14.0);
    desktop.run("set-value 42 --on cell:B2 --timeout 60s").confirmed();
    calc.logs_matching("cells", "42 in B2", |cells| cells[1][1] == 42.0 && cells[2][1] == 12.0);
}

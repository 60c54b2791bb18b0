//! What a person can see is in the outline, or the outline says that it is not.

use crate::{Subtests, desktop, gtk4_version};
use deskhand_testkit::{App, Desktop, RunResult, eventually};
use serde_json::{Value, json};

fn has_state(row: &Value, state: &str) -> bool {
    row["states"].as_array().is_some_and(|states| states.contains(&json!(state)))
}

fn opaque_rows(seen: &RunResult) -> Vec<&Value> {
    seen.rows().into_iter().filter(|row| has_state(row, "opaque")).collect()
}

/// With time to page through scrollback, which is searched only near the deadline.
fn verdict(desktop: &Desktop, text: &str) -> Value {
    desktop.run(&format!("verify --text '{text}' --timeout 3s")).data("status").clone()
}

/// Every kind of negative answer admits that the text could be in the area, and the area can be clicked.
fn admits_what_is_drawn(desktop: &Desktop, app: &App, area: &str) {
    let seen = desktop.run("see").ok();
    let [opaque] = opaque_rows(&seen)[..] else { panic!("{}", desktop.text("see")) };
    assert!(opaque["bounds"]["width"].as_i64() > Some(80));
    for predicate in ["--text Paycheck", "--on text:Paycheck --gone"] {
        let verified = desktop.verify_briefly(predicate);
        let blames_the_area = verified.data("unknown_reason").as_str().is_some_and(|why| why.contains("opaque"));
        assert!(verified.data("status") == "unknown" && blames_the_area, "{}", verified.json);
    }
    for search in ["find --text Paycheck", "see --query Paycheck"] {
        let found = desktop.run(search).ok();
        assert_eq!((found.data("complete"), &found.data("opaque")[0]["id"]), (&json!(false), &opaque["id"]));
    }
    let missed = desktop.run("click Paycheck --wait-for 0").refused("ELEMENT_NOT_FOUND");
    assert!(missed.json["error"]["message"].as_str().unwrap().contains("opaque"));
    desktop.run(&format!("click {}", opaque["id"].as_str().unwrap())).ok();
    app.logs("click", area);
}

fn reading_window(options: &str) -> (Desktop, App) {
    let desktop = desktop();
    let app = desktop.script(&format!("gtk_reading.py {options}"));
    desktop.await_window("--window-title Reading", "--on button:Unlock");
    (desktop, app)
}

#[test]
fn a_drawn_area_is_opaque_even_when_covered() {
    let (desktop, app) = reading_window("drawn");
    let _cover = desktop.user_idle_on_top();
    admits_what_is_drawn(&desktop, &app, "ledger");
}

#[test]
fn a_ledger_is_opaque_around_the_editor_of_its_cell() {
    let (desktop, app) = reading_window("drawn editing");
    let seen = desktop.run("see").ok();
    let [opaque] = opaque_rows(&seen)[..] else { panic!("{}", desktop.text("see")) };
    desktop.run(&format!("click {}", opaque["id"].as_str().unwrap())).ok();
    app.logs("click", "ledger");
}

#[test]
fn gtk4_admits_a_tree_view_and_a_drawing_under_floating_buttons() {
    for kind in ["tree", "viewer"] {
        let desktop = desktop();
        let app = desktop.script(&format!("gtk4_reading.py {kind}"));
        desktop.await_window("--window-title Reading", "--on button:Larger");
        admits_what_is_drawn(&desktop, &app, "content");
        assert!(!desktop.run("see").ok().shows("GtkLabel"), "an empty label has a text");
    }
}

#[test]
fn a_window_that_denies_showing_anything_is_read_unpruned() {
    let (desktop, _app) = reading_window("lying");
    let seen = desktop.run("see").ok();
    assert!(seen.shows("Cash") && seen.shows("Size") && !seen.shows("Withdrawn"));
}

#[test]
fn a_window_with_no_tree_is_one_opaque_row() {
    let desktop = desktop();
    let terminal = desktop.script("terminal.py plain");
    desktop.await_window("--window-title plain", "--window-exists");
    eventually("it is ready", || terminal.has("ready"));
    let seen = desktop.run("see").ok();
    assert_eq!((seen.rows().len(), opaque_rows(&seen).len()), (1, 1));
    assert_eq!(desktop.verify_briefly("--text anything").data("status"), "unknown");
    desktop.run(&format!("click {}", seen.rows()[0]["id"].as_str().unwrap())).ok();
    eventually("it is clicked", || terminal.has("down"));
}

#[test]
fn a_native_window_reads_as_it_looks() {
    let (desktop, app) = reading_window("");
    let (seen, mut subtests) = (desktop.run("see").ok(), Subtests::default());
    subtests.run("an empty panel hides nothing", || {
        assert!(opaque_rows(&seen).is_empty());
        assert_eq!(desktop.verify_briefly("--text Paycheck").data("status"), "unsatisfied");
        assert_eq!(desktop.run("find --text Paycheck").data("complete"), true);
    });
    subtests.run("rows of a tree have depth", || {
        let depths = ["Assets", "Bank", "Cash", "Equity"].map(|name| seen.row(name)["depth"].as_i64().unwrap());
        assert_eq!(depths.map(|depth| depth - depths[0]), [0, 1, 2, 0]);
    });
    subtests.run("a named combobox has a name and a value", || {
        assert_eq!(seen.row("Size")["value"], "Small");
        desktop.run("set-value Large --on combobox:Size").confirmed();
        app.logs("size", "Large");
    });
    subtests.run("direction marks spoil no match", || {
        assert_eq!(desktop.run("get 'text:$5.00'").ok().data("value"), "$5.00");
    });
    subtests.run("titles and icons are said once or not at all", || {
        assert_eq!(seen.rows().iter().filter(|row| row["name"] == "Tools").count(), 1);
        assert!(seen.shows("Find") && !seen.shows("dialog-information") && !seen.shows("deskhand-find-symbolic"));
    });
    subtests.run("a diff sums up what is alike, and labels a value", || {
        let unlocked = desktop.run("click button:Unlock").confirmed();
        assert_eq!(unlocked.data("changes_alike"), &json!([{"count": 6, "gained": [], "lost": ["disabled"]}]));
        assert_eq!((unlocked.rows().len(), &unlocked.row("8")["near"]), (3, &json!("Usable:")));
    });
}

fn a_page_reads_as_it_looks(browser: &str) {
    let desktop = desktop();
    let page = desktop.script(&format!("web_form.py {browser} reader page=reading.html"));
    desktop.await_window("--window-title Reading", "--on button:Café");
    eventually("it is ready", || page.has("ready"));
    let (seen, mut subtests) = (desktop.run("see").ok(), Subtests::default());
    let clicks = |address: &str, id: &str| {
        desktop.run(&format!("click '{address}'")).ok();
        page.logs("click", id);
    };
    subtests.run("styled text is part of its sentence", || {
        let sentences = ["Do not delete.", "It is very late.", "Run make now.", "Pay 40 at noon.", "Alone"];
        for sentence in sentences.into_iter().chain(["The WHO tests H2O.", "Read the", "terms", "first."]) {
            seen.row(sentence);
        }
        assert!(!seen.shows("Withdrawn") && seen.rows().iter().all(|row| row["value"] != "• "));
        // The others give inline boxes as one text, with nothing to tell where they meet.
        seen.row(if browser == "chromium" { "Sun Mon" } else { "SunMon" });
    });
    subtests.run("keys for the page reach the page", || {
        desktop.run("type 12 --on id:seats --clear").confirmed();
        page.logs("seats", "12");
    });
    subtests.run("fields are what they seem", || {
        let editable =
            seen.rows().into_iter().find(|row| row["value"].as_str().is_some_and(|text| text.contains("beta")));
        assert_eq!(editable.unwrap()["role"], "textfield");
        let lines: Vec<_> =
            editable.unwrap()["value"].as_str().unwrap().lines().filter(|line| !line.is_empty()).collect();
        assert!(matches!(lines[..], [_, one, two] if one.ends_with("Delta") && two.ends_with("Epsilon")), "{lines:?}");
        assert_eq!(seen.row("Name")["placeholder"], "As in your passport");
        assert_eq!(seen.row("Opens")["states"], json!(["readonly"]));
        assert_eq!(seen.row("Archive")["states"], json!(["disabled"]));
        clicks("textfield:Opens", "opens");
        assert_eq!((&seen.row("Count")["value"], &seen.row("Seats")["value"]), (&Value::Null, &json!("3")));
        assert!(seen.rows().iter().all(|row| row["value"] != "0"));
    });
    subtests.run("fields can be filled", || {
        desktop.run("set-value Ada --on textfield:Name").confirmed();
        page.logs("name", "Ada");
        assert!(!desktop.text("see").contains("passport"));
        desktop.run("click 'checkbox:Gift wrap'").confirmed();
        page.logs("gift", true);
    });
    subtests.run("what takes clicks has a name", || {
        clicks("Garden plan", "card");
        clicks("Discard", "discard");
    });
    subtests.run("names match as they look", || {
        for (address, id) in [
            ("button:Einstellungen", "settings"),
            ("button:Café", "cafe"),
            ("button:保存", "save"),
            ("treeitem:Docs", "docs"),
        ] {
            clicks(address, id);
        }
        desktop.run("set-value 'North Coast' --on combobox:Region").confirmed();
        page.logs("region", "north");
        desktop.run("set-value Springfield --on combobox:Region").fails("AMBIGUOUS_TARGET");
        assert_eq!(page.last("region"), "north");
    });
    subtests.run("a line of several pieces is scrolled to", || clicks("text:Ada @ada", "person"));
    subtests.run("a canvas is opaque", || admits_what_is_drawn(&desktop, &page, "canvas"));
}

#[test]
fn a_page_in_chromium() {
    a_page_reads_as_it_looks("chromium");
}

#[test]
fn a_page_in_firefox() {
    a_page_reads_as_it_looks("firefox");
}

#[test]
fn a_page_in_webkit() {
    a_page_reads_as_it_looks("webkit");
}

/// All fifty paragraphs of report.py, in order, with the clipboard left alone.
pub fn reads_the_whole_report(desktop: &Desktop) -> RunResult {
    desktop.run("clipboard set mine").ok();
    assert!(!desktop.text("see").contains("P7K2"));
    let got = desktop.run("get document:").ok();
    let marks: Vec<_> =
        got.data("value").as_str().unwrap().split_whitespace().filter(|word| word.contains('K')).collect();
    let all: Vec<_> = (1..=10).flat_map(|page| (1..=5).map(move |number| format!("P{page}K{number}"))).collect();
    assert_eq!((marks, got.data("complete")), (all.iter().map(String::as_str).collect(), &json!(true)));
    assert_eq!(verdict(desktop, "P9K4"), "satisfied");
    assert!(desktop.text("clipboard get").contains("mine"));
    desktop.run("find --text P7K2").ok()
}

#[test]
fn a_pdf_is_read_whole_and_found_by_page() {
    let desktop = desktop();
    desktop.script("report.py evince");
    desktop.await_window("--app evince", "--text P1K1");
    let found = reads_the_whole_report(&desktop);
    assert_eq!((found.rows().len(), &found.rows()[0]["name"]), (1, &json!("Page 7")));
}

#[test]
fn scrollback_is_read_and_the_terminal_is_left_as_it_was() {
    let desktop = desktop();
    // A line that wraps, and screens that are all alike.
    let lines: Vec<_> = (1..=200).map(|number| format!("line {number}")).chain(["x".repeat(300)]).collect();
    let text = format!("{}\n{}end\n", lines.join("\n"), "same\n".repeat(70));
    std::fs::write(desktop.path("output"), &text).unwrap();
    desktop.spawn("xfce4-terminal --disable-server -x sh -c 'cat output; exec cat'");
    desktop.await_window("--app xfce4-terminal", "--text end");
    let screen = || desktop.run("see").ok().rows().into_iter().find(|row| row["role"] == "terminal").unwrap().clone();
    let before = screen();
    assert_eq!(before["partial"], true);

    let got = desktop.run("get terminal:").ok();
    assert_eq!((got.data("value").as_str().unwrap().trim_end(), got.data("complete")), (text.trim_end(), &json!(true)));
    assert!(desktop.text("find --text 'line 117'").contains("line 117"));
    assert_eq!(
        (verdict(&desktop, "line 33"), verdict(&desktop, "line 201")),
        (json!("satisfied"), json!("unsatisfied"))
    );
    assert_eq!(screen()["value"], before["value"]);
}

#[test]
fn konsole_reads_as_its_screen_and_gives_its_scrollback() {
    let desktop = desktop();
    desktop.spawn("konsole --separate -e sh -c 'seq 1000 1300; exec cat'");
    desktop.await_window("--app konsole", "--text 1300");
    assert!(!desktop.text("see").contains("1001"));
    let got = desktop.run("get terminal:").ok();
    let lines: Vec<u32> =
        got.data("value").as_str().unwrap().split_whitespace().map(|line| line.parse().unwrap()).collect();
    assert_eq!((lines, got.data("complete")), (Vec::from_iter(1000..=1300), &json!(true)));
}

#[test]
fn a_gtk4_terminal_gives_no_line_twice() {
    let desktop = desktop();
    desktop.spawn("kgx -- sh -c 'seq 1000 1300; exec cat'");
    desktop.await_window("--app kgx", "--window-exists");
    if gtk4_version() < [4, 18] {
        // It describes none of its text.
        return eventually("it is opaque", || verdict(&desktop, "1300") == "unknown");
    }
    desktop.run("verify --text 1300").ok();
    let got = desktop.run("get terminal:").ok();
    let text = got.data("value").as_str().unwrap();
    assert!(text.matches("1299").count() == 1 && (text.starts_with("1000") || got.data("complete") != true), "{text}");
}

#[test]
fn a_terminal_that_cannot_be_paged_says_so() {
    let desktop = desktop();
    desktop.spawn("xfce4-terminal --disable-server --hide-scrollbar -x sh -c 'seq 1000 1200; exec cat'");
    desktop.await_window("--app xfce4-terminal", "--text 1200");
    let got = desktop.run("get terminal:").ok();
    let is_whole = got.data("value").as_str().unwrap().starts_with("1000");
    assert_eq!(got.data("complete"), is_whole);
    assert_eq!(verdict(&desktop, "1001"), if is_whole { "satisfied" } else { "unknown" });
}

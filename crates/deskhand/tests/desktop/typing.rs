//! Typing leaves an app as a person's typing would, and the result says what the field holds.

use crate::background::run_undisturbed;
use crate::clipboard::{copy_as_the_person, is_the_persons, pasted};
use crate::{Subtests, desktop, for_each_toolkit};
use deskhand_testkit::{App, Desktop, Toolkit, eventually};
use serde_json::json;
use std::process::Stdio;

fn start(desktop: &Desktop, toolkit: Toolkit) -> App {
    let app = desktop.script(&match toolkit.is_browser() {
        true => format!("{} typing page=typing.html", toolkit.script()),
        false => format!("{} typing", toolkit.script().replace("_form", "_typing")),
    });

    desktop.await_window("--window-title 'typing form'", "--on button:Save");
    app.logs("ready", true);
    app
}

for_each_toolkit!(fields_get_what_hands_would_give: gtk3 chromium; wide: gtk4 qt5 qt6 firefox);
fn fields_get_what_hands_would_give(toolkit: Toolkit) {
    let desktop = desktop();
    let (app, subtests) = (start(&desktop, toolkit), &mut Subtests::default());

    subtests.run("a click takes the focus from the field of an active window", || {
        desktop.run("type 3 --clear --on spinbutton:Copies").confirmed();
        desktop.run("set-value é1 --on textfield:Host").confirmed();
        desktop.run("click button:Save").ok();
        app.logs("saved", json!([3, "é1"]));
    });
    let user = &desktop.user_typing_on_top();
    run_undisturbed(subtests, user, "a covered window commits each value", || {
        desktop.run("type 7 --clear --on spinbutton:Copies").confirmed();
        desktop.run("set-value db1 --on textfield:Host").confirmed();
        app.logs("Host", "db1");
        desktop.run("click button:Save").ok();
        app.logs("saved", json!([7, "db1"]));
        assert_eq!(app.all("copies"), [3, 7]);
    });
    run_undisturbed(subtests, user, "a completion is not submitted", || {
        desktop.run("type York --on textfield:City --return").confirmed();
        app.logs("went", "York");
        desktop.run("set-value Yo --on textfield:City").confirmed();
        app.logs("City", "Yo");
    });
    run_undisturbed(subtests, user, "a list of completions does not swallow the next click", || {
        let is_qt = matches!(toolkit, Toolkit::Qt5 | Toolkit::Qt6);
        desktop.run(if is_qt { "type E --on textfield:Country" } else { "type r --on textfield:City" }).confirmed();
        app.clear_journal();
        desktop.run("click button:Save").ok();
        app.logs("saved", json!([7, "db1"]));
    });
    run_undisturbed(subtests, user, "a selection lasts until the next call", || {
        desktop.run("set-value '😀 one two\none two' --on textfield:Notes").confirmed();
        desktop.run("select-text two --on textfield:Notes").refused("AMBIGUOUS_TARGET");
        desktop.run("select-text b --on textfield:Host").confirmed();
        desktop.run("type x").confirmed();
        app.logs("Host", "dx1");
        desktop.run("select-text two --occurrence 2 --on textfield:Notes").confirmed();
        desktop.run("type 2").confirmed();
        desktop.run("select-text one --occurrence 1 --caret after").confirmed();
        desktop.run("type , --on textfield:Notes").confirmed();
        app.logs("notes", "😀 one, two\none 2");
    });
    if !matches!(toolkit, Toolkit::Gtk3 | Toolkit::Gtk4) {
        run_undisturbed(subtests, user, "a mask", || {
            desktop.run("type 2025550143 --on textfield:Phone --return").confirmed();
            app.logs("went", "(202) 555-0143");
            desktop.run("set-value 3015550199 --on textfield:Phone").confirmed();
            app.logs("Phone", "(301) 555-0199");
        });
    }
    if toolkit == Toolkit::Gtk3 {
        subtests.run("keys that are still queued keep their meaning after the call", || {
            let text = "日本語のテキスト";
            let mut call =
                desktop.command(&format!("type {text} --on textfield:Slow --input-strategy events")).spawn().unwrap();
            eventually("the first key arrives", || app.has("slow"));
            call.kill().and_then(|()| call.wait()).unwrap();
            app.logs("slow", text);
        });
    }
    if !toolkit.is_browser() {
        return;
    }
    run_undisturbed(subtests, user, "a field that drops a character", || {
        app.clear_journal();
        desktop.run("type 1.5 --on textfield:Amount --return").effect("partial");
        assert!(!app.has("went"));
    });
    run_undisturbed(subtests, user, "keys that go on to other elements", || {
        desktop.run("type 4938 --on 'textfield:Digit 1'").confirmed();
        app.logs("code", "4938");
        desktop.run("type ls --on textfield:Terminal --return").confirmed();
        app.logs("ran", "ls");
    });
    run_undisturbed(subtests, user, "an editor that indents", || {
        let source = "if a:\n  b\n  c\n\nd";
        desktop.run(&format!("set-value '{source}' --on textfield:Source")).confirmed();
        app.logs("source", source);
    });
    run_undisturbed(subtests, user, "selecting in rich text", || {
        desktop.run("select-text tail --on textfield:Rich").confirmed();
        desktop.run("type end").confirmed();
        desktop.run("select-text 'ld wo' --on textfield:Rich").confirmed();
        desktop.run("type a").confirmed();
        app.logs("rich", "One boardand a end");
    });
    run_undisturbed(subtests, user, "a page that is slow with each key", || {
        let text = "the quick brown fox jumps over the lazy dog";
        desktop.run(&format!("type '{text}' --on textfield:Slow --return --timeout 60s")).confirmed();
        app.logs("went", text);
    });
    run_undisturbed(subtests, user, "suggestions last until the next call", || {
        desktop.run("type E --on textfield:Country").confirmed();
        desktop.run("type g --on textfield:Country").confirmed();
        desktop.run("click listitem:Egypt").ok();
        app.logs("picked", true);
    });
    subtests.run("a paste into a busy page", || {
        desktop.run("paste late --on textfield:Busy --timeout 60s").confirmed();
        app.logs("Busy", "late");
    });
    subtests.run("an editor that closes brackets, and a tab", || {
        desktop.run("clipboard set mine").ok();
        for source in ["f(a,\n  b", "a\n\tb"] {
            desktop.run(&format!("set-value '{source}' --on textfield:Source")).confirmed();
            app.logs("source", source);
        }
        assert_eq!(desktop.run("clipboard get").data("text"), "mine");
    });
}

for_each_toolkit!(a_long_text_ends_as_keys_would_leave_it: chromium; wide: firefox);
fn a_long_text_ends_as_keys_would_leave_it(toolkit: Toolkit) {
    let desktop = desktop();
    let (page, subtests) = (start(&desktop, toolkit), &mut Subtests::default());
    let words = |count: usize| (0..count).map(|number| format!("word {number}")).collect::<Vec<_>>().join(", ");
    let (long, very_long) = (words(30), format!("{}\nZoë 日本語 😀\n\n{}", words(300), words(300)));
    let _cover = desktop.user_idle_on_top();

    subtests.run("most of it is pasted, at the caret", || {
        desktop.run("set-value '<>' --on textfield:Notes").confirmed();
        desktop.run("select-text < --caret after --on textfield:Notes").confirmed();
        desktop.run(&format!("type '{long}' --on textfield:Notes")).confirmed();
        page.logs("notes", format!("<{long}>"));
        page.logs("pasted", "Notes");
        assert!(pasted(&desktop, "TARGETS").is_empty());
    });
    subtests.run("pages that refuse a paste, or change it", || {
        for field in ["Strict", "Tidy"] {
            desktop.run(&format!("type '{long}' --on textfield:{field}")).confirmed();
            page.logs(field, long.as_str());
        }
    });
    subtests.run("an editor indents what is typed, and not a value", || {
        let source = format!("{long}\n  a\nb");
        desktop.run(&format!("set-value '{source}' --on textfield:Source")).confirmed();
        page.logs("source", source.as_str());
        desktop.run(&format!("type '{source}{}' --clear --on textfield:Source", words(5))).effect("partial");
        page.logs("source", format!("{long}\n  a\n  b{}", words(5)));
    });
    subtests.run("a chat sends each line, and the result warns of that", || {
        let typed = desktop.run(&format!("type '{long}\nlast' --on textfield:Chat")).effect("partial");
        page.logs("chat", long.as_str());
        assert!(typed.json.to_string().contains("may have sent the lines before"), "{}", typed.json);
    });
    subtests.run("no other app sees it, and what the person has copied stays", || {
        copy_as_the_person(&desktop);
        let line = format!("type '{very_long}' --clear --on textfield:Notes");
        let mut call = desktop.command(&line).stdout(Stdio::null()).spawn().unwrap();
        while call.try_wait().unwrap().is_none() {
            assert!(!pasted(&desktop, "UTF8_STRING").contains(&b','));
        }
        assert!(call.wait().unwrap().success() && is_the_persons(&desktop));
        page.logs("notes", very_long.as_str());
    });
    let user = &desktop.user_typing_on_top();
    run_undisturbed(subtests, user, "the person's app keeps the clipboard where keys are fast enough", || {
        desktop.run(&format!("type '{long}' --clear --on textfield:Notes")).confirmed();
        page.logs("notes", long.as_str());
    });
}

#[test]
#[ignore = "wide"]
fn the_address_bar_of_a_covered_firefox_takes_the_focus_from_a_text_area() {
    let desktop = desktop();
    let page = start(&desktop, Toolkit::Firefox);
    let _cover = desktop.user_idle_on_top();
    desktop.run("type first --on textfield:Notes").confirmed();
    let address = desktop.run("get combobox: --property value").ok().data("value").as_str().unwrap().to_owned();
    page.clear_journal();
    desktop.run(&format!("type '{address}&again' --on combobox: --clear --return")).ok();
    page.logs("ready", true);
}

for_each_toolkit!(a_dialog_that_a_key_opens_has_the_focus: gtk3; wide: gtk4 qt6);
fn a_dialog_that_a_key_opens_has_the_focus(toolkit: Toolkit) {
    let desktop = desktop();
    let app = desktop.form(toolkit);
    desktop.run("press space --on button:Ask").ok();
    desktop.await_window("--window-title Question", "--on textfield:Reason");
    if toolkit != Toolkit::Gtk4 {
        let is_focused = || desktop.text("see --window-title Question").contains(r#""Reason" focused"#);
        eventually("its field has the focus", is_focused);
    }
    desktop.run("type why --clear --window-title Question").confirmed();
    app.logs("Reason", "why");
}

/// Saves the document, and waits until its file has all of these.
#[track_caller]
fn saves(desktop: &Desktop, office: &App, parts: &[&str]) {
    desktop.run("press ctrl+s").ok();
    let saved = || std::fs::read_to_string(office.last("path").as_str().unwrap()).unwrap_or_default();
    for part in parts {
        eventually(part, || saved().contains(part));
    }
}

#[test]
#[ignore = "wide"]
fn text_is_selected_anywhere_in_a_long_document() {
    let desktop = desktop();
    let writer = desktop.script("flat_document.py writer");
    desktop.await_window("--window-title fodt", "--text 'Line 1 of'");
    let _cover = desktop.user_idle_on_top();

    desktop.run("select-text text --occurrence 2").confirmed();
    desktop.run("press ctrl b").ok();
    desktop.run("select-text 'Line 110'").confirmed();
    assert_eq!(desktop.run("type Row").confirmed().data("evidence"), &json!(["readback"]));
    desktop.run("select-text 'Line 60' --caret after").confirmed();
    desktop.run("type ½").confirmed();

    saves(&desktop, &writer, &[r#"Line 2 of the <text:span"#, r#"font-weight="bold""#, "Row", "½"]);
    desktop.run("verify --text 'Line 60½ of the text.'").ok();
    desktop.run("select-text 'Row of the text.'").confirmed();
    desktop.run("select-text 'Line 105 of the text.' --caret after").confirmed();
    desktop.run("type '!\nNext'").confirmed();
    saves(&desktop, &writer, &[">Next<", "Line 107 of"]);
}

#[test]
#[ignore = "wide"]
fn an_outline_with_bullets_gets_the_exact_text() {
    let desktop = desktop();
    let impress = desktop.script("flat_document.py impress");
    desktop.await_window("--window-title fodp", "--on document:");
    let _cover = desktop.user_idle_on_top();

    desktop.run("type 'Aa\nBb\nsome more words' --clear --on textfield:Points --timeout 60s").confirmed();
    desktop.run("select-text more").confirmed();
    desktop.run("type fewer").confirmed();
    desktop.run("press Escape").ok();

    saves(&desktop, &impress, &[">Aa<", ">Bb<", ">some fewer words<"]);
}

#[test]
#[ignore = "wide"]
fn a_slow_page_gets_more_different_characters_than_there_are_spare_keycodes() {
    let desktop = desktop();
    let (page, text) = (start(&desktop, Toolkit::Chromium), ('\u{4e00}'..).take(300).collect::<String>());
    let _cover = desktop.user_idle_on_top();
    desktop.run(&format!("type {text} --on textfield:Slow --return --timeout 180s")).confirmed();
    page.logs("went", text);
}

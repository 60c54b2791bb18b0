//! Typing into what has no tree: fields are found by their labels, and the text is read back by OCR.

use crate::Subtests;
use crate::ocr_rows::desktop_with_models;
use crate::pixel_evidence::tk_form;
use serde_json::json;

#[test]
fn a_tk_entry_is_found_by_its_label_and_read_back() {
    let desktop = desktop_with_models();
    let (app, mut subtests) = (tk_form(&desktop, ""), Subtests::default());
    desktop.await_window("--window-title 'Tk form'", "--on textfield:Code");
    let run = |line: &str| desktop.run(&format!("{line} --timeout 30s"));
    subtests.run("a text is added, and a value replaces it", || {
        assert_eq!(run("type 42 --on Quantity").confirmed().data("evidence"), &json!(["readback"]));
        app.logs("Quantity", "42");
        run("set-value 365 --on textfield:Quantity").confirmed();
        app.logs("Quantity", "365");
    });
    subtests.run("a text that is cut short is not confirmed", || {
        run("type 73524 --on Code").effect("unverifiable");
        app.logs("Code", "735");
    });
    subtests.run("a password is sent, and not shown", || {
        let typed = run("type swordfish --on Password --return").effect("unverifiable");
        app.logs("submit", "Password");
        assert!(app.last("Password") == "swordfish" && !typed.json.to_string().contains("swordfish"));
        assert_eq!(run("get textfield:Password").ok().data("value"), "");
    });
    subtests.run("a button beside a label is no field", || {
        run("type 7 --on Stock").refused("NOT_ACTIONABLE");
        assert!(!app.has("click"));
    });
    subtests.run("a dialog takes the calls that name no window, until it closes", || {
        run("click Rename --until 'New name'").confirmed();
        assert_eq!(run("type Acme --on 'New name'").ok().data("window")["title"], "Rename");
        run("click OK").ok();
        app.logs("name", "Acme");
        assert_eq!(run("see").ok().data("window")["title"], "Tk form");
    });
}

#[test]
#[ignore = "wide"]
fn a_command_in_xterm_is_read_back_unless_it_is_not_echoed() {
    let desktop = desktop_with_models();
    let script = desktop.path("ask.sh");
    let asks = "echo Name; read -r name; stty -echo; echo Secret; read -r secret; echo \"$name $secret\" > \"$0.out\"; sleep 60";
    std::fs::write(&script, asks).unwrap();
    desktop.spawn(&format!("xterm -T asking -e sh {}", script.display()));
    desktop.await_window("--window-title asking", "--text Name");
    let _cover = desktop.user_idle_on_top();
    desktop.run("type 'ada lovelace' --return --timeout 30s").confirmed();
    desktop.await_window("--window-title asking", "--text Secret");
    desktop.run("type swordfish --return --timeout 30s").effect("unverifiable");
    let answers = || std::fs::read_to_string(desktop.path("ask.sh.out")).unwrap_or_default();
    deskhand_testkit::eventually("both arrive", || answers() == "ada lovelace swordfish\n");
}

//! The matrix of operations by toolkit, in a fully covered window, while a person types in the cover.

use crate::{PROGRAM, Subtests, bounds, desktop, for_each_toolkit, picture};
use deskhand_testkit::{App, Desktop, Toolkit, User, eventually};
use serde_json::{Value, json};

pub const ASCII: &str =
    r##" !"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~"##;
/// More different characters than there are spare keycodes.
pub const UNICODE: &str = "Zoë ÀßΩω Привет 日本語のテキストを入力する 한국어 😀€";

/// Runs a subtest, which fails too if the person noticed it.
pub fn run_undisturbed(subtests: &mut Subtests, user: &User, name: &'static str, subtest: impl FnOnce()) {
    subtests.run(name, subtest);
    subtests.run(name, || user.assert_undisturbed());
}

/// Whether a logged press or release is of this button, within a pixel or two of this point.
fn at(button: &str, x: i64, y: i64) -> impl Fn(&Value) -> bool {
    move |event| {
        event[0] == button && event[1].as_i64().unwrap().abs_diff(x) <= 2 && event[2].as_i64().unwrap().abs_diff(y) <= 2
    }
}

fn clicks(desktop: &Desktop, form: &App, user: &User, subtests: &mut Subtests) {
    let [x, y, ..] = bounds(desktop, "Pad");
    run_undisturbed(subtests, user, "click by element", || {
        desktop.run("click button:Save").confirmed();
        desktop.run("click checkbox:Wi-Fi").confirmed();
        form.logs("Wi-Fi", true);
        desktop.run("click button:Nothing --input-strategy pointer").ok().effect("unverifiable");
        form.logs("click", "Nothing");
        assert_eq!(form.all("click"), ["Save", "Nothing"]);
    });
    run_undisturbed(subtests, user, "click by pixel", || {
        desktop.run(&format!("click --at {},{}", x + 30, y + 40)).ok().effect("unverifiable");
        form.logs_matching("up", "1 at 30,40", at("1", 30, 40));
        desktop.run("click Pad --button middle --hold 100ms").ok();
        form.logs_matching("down", "2 at 100,60", at("2", 100, 60));
    });
    run_undisturbed(subtests, user, "click with a count and modifiers", || {
        form.clear_journal();
        desktop.run("click Pad --count 3 --modifiers ctrl,shift").ok();
        form.logs_matching("down", "ctrl+shift+1", at("ctrl+shift+1", 100, 60));
        eventually("three presses", || form.all("down").len() == 3);
    });
}

fn dialog(desktop: &Desktop, form: &App, user: &User, subtests: &mut Subtests, toolkit: Toolkit) {
    run_undisturbed(subtests, user, "dialog", || {
        let opened = desktop.run("click button:Ask").confirmed();
        if !toolkit.is_browser() {
            assert_eq!(opened.row("Question")["change"], "opened");
            // If the dialog had the keyboard for a moment, the field may hold one of the person's keys. That is for
            // `assert_undisturbed` to judge, which knows whether deskhand reported it.
            desktop.run("type 'just so' --clear --on textfield:Reason").confirmed();
            form.logs("Reason", "just so");
        }
        desktop.run(if toolkit.is_browser() { "click button:OK" } else { "click button:Yes" }).confirmed();
        form.logs("answer", "Yes");
    });
}

for_each_toolkit!(under_openbox: gtk3 chromium; wide: gtk4 qt5 qt6 firefox);
fn under_openbox(toolkit: Toolkit) {
    let desktop = &desktop();
    let form = &desktop.form(toolkit);
    let (server, user) = (desktop.x(), &desktop.user_typing_on_top());
    let (keymap, [x, y, ..]) = (server.keymap(), bounds(desktop, "Pad"));
    let subtests = &mut Subtests::default();

    clicks(desktop, form, user, subtests);
    for (name, route) in [("text by events", "events"), ("text by second pointer", "pointer")] {
        if matches!((toolkit, route), (Toolkit::Gtk4, "events") | (Toolkit::Qt5, "pointer")) {
            desktop.run(&format!("type x --on textfield:Name --input-strategy {route}")).refused("NOT_SUPPORTED");
            continue;
        }
        run_undisturbed(subtests, user, name, || {
            for text in [ASCII, UNICODE] {
                let typed = desktop
                    .run_with_input(
                        &format!("type --stdin --clear --on textfield:Name --input-strategy {route}"),
                        text.as_bytes(),
                    )
                    .confirmed();
                assert_eq!(typed.data("route"), route);
                form.logs("Name", text);
            }
            assert_eq!(server.keymap(), keymap);
        });
    }
    run_undisturbed(subtests, user, "chords", || {
        desktop.run("press ctrl+shift+y").ok();
        form.logs("key", "ctrl+shift+y");
        desktop.run("press space --on button:Two").ok();
        form.logs("click", "Two");
        assert_eq!(form.all("click").iter().filter(|name| *name == "Two").count(), 1);
        desktop.run("press Right --on slider:Volume").confirmed();
        form.logs("Volume", 1);
    });
    run_undisturbed(subtests, user, "wheel", || {
        desktop.run("scroll --on Pad --direction up --amount 1").ok();
        form.logs("wheel", json!([0, -1]));
        desktop.run("scroll --on Pad --dx 1").ok();
        form.logs("wheel", json!([1, 0]));
        desktop.run("scroll --on 'text:Item 2' --direction down").confirmed();
        form.logs_matching("scrolled", "further down", |offset| offset.as_f64() > Some(0.0));
    });
    run_undisturbed(subtests, user, "drag", || {
        desktop.run(&format!("drag --from {},{} --to {},{}", x + 10, y + 10, x + 150, y + 90)).ok();
        form.logs_matching("down", "1 at 10,10", at("1", 10, 10));
        form.logs_matching("up", "1 at 150,90", at("1", 150, 90));
    });
    run_undisturbed(subtests, user, "drag without a drop", || {
        form.clear_journal();
        desktop.run(&format!("drag --from {},{} --to Pad --no-drop", x + 20, y + 20)).ok();
        desktop.run("click button:Nothing").refused("NOT_ACTIONABLE").kind("button_down");
        desktop.run(&format!("move --at {},{}", x + 170, y + 30)).ok();
        assert_eq!(desktop.run("pointer position").data("button"), "left");
        assert!(form.has("down") && !form.has("up"));
        desktop.run("pointer up").ok();
        form.logs_matching("up", "1 at 170,30", at("1", 170, 30));
    });
    run_undisturbed(subtests, user, "hover", || {
        desktop.run("move Pad").ok();
        form.logs_matching("hover", "100,60", |point| point[0].as_i64().unwrap().abs_diff(100) <= 2);
        if toolkit.is_browser() {
            assert!(desktop.run("move text:Card").confirmed().shows("Reveal"));
            desktop.run("click button:Reveal").ok();
            form.logs("click", "Reveal");
        }
    });
    run_undisturbed(subtests, user, "tooltip", || {
        desktop.run("move button:Save").ok();
        desktop.run("verify --text 'Keeps the form'").ok();
    });
    run_undisturbed(subtests, user, "combobox", || {
        desktop.run("set-value Blue --on combobox:Colour").confirmed();
        form.logs("Colour", "Blue");
        desktop.run("set-value Mauve --on combobox:Colour").fails("ELEMENT_NOT_FOUND");
        desktop.run("click combobox:Colour").confirmed();
        desktop.run("click Green").confirmed();
        form.logs("Colour", "Green");
    });
    run_undisturbed(subtests, user, "context menu", || {
        if toolkit.is_browser() {
            desktop.run("click textfield:Email --button right").confirmed();
            desktop.run("verify --on menuitem:Paste").ok();
            desktop.run("press Escape").confirmed();
        } else {
            assert!(desktop.run("click Pad --button right").confirmed().shows("Shred"));
            desktop.run("click Shred").ok();
            form.logs("menu", "Shred");
        }
    });
    if toolkit.is_browser() {
        run_undisturbed(subtests, user, "contenteditable", || {
            desktop.run("type 'rich é text' --on textfield:Rich").confirmed();
            form.logs("Rich", "rich é text");
        });
    } else {
        run_undisturbed(subtests, user, "menu", || {
            desktop.run("click Tools").confirmed();
            desktop.run("click Merge").ok();
            form.logs("menu", "Merge");
        });
    }
    run_undisturbed(subtests, user, "screenshot", || {
        desktop.run("see --no-elements --screenshot closed.png").ok();
        desktop.run("click combobox:Colour").confirmed();
        desktop.run("see --no-elements --screenshot open.png").ok();
        desktop.run("press Escape").ok();
        let [(_, _, closed), (_, _, open)] = ["closed.png", "open.png"].map(|name| picture(&desktop.path(name)));
        for pixels in [&closed, &open] {
            // What is behind a popup shows through its clear corners.
            assert!(pixels.iter().filter(|pixel| **pixel == User::COLOUR).count() < 200);
            assert!(pixels.iter().filter(|pixel| pixel[1] > 180).count() > pixels.len() / 2);
        }
        assert!(closed.iter().zip(&open).filter(|(a, b)| a != b).count() > 500);
    });
    dialog(desktop, form, user, subtests, toolkit);
    subtests.run("nothing is left behind", || {
        eventually("all is undone", || !server.has_holes() && server.client_pointer(form.window) == 2)
    });
}

for_each_toolkit!(under_another_window_manager: qt5; wide: gtk3 gtk4 qt6 chromium firefox);
/// xfwm4, or the one that `DESKHAND_TEST_WM` names.
fn under_another_window_manager(toolkit: Toolkit) {
    let manager = std::env::var("DESKHAND_TEST_WM").unwrap_or("xfwm4 --compositor=off".into());
    let desktop = &Desktop::start(PROGRAM, &format!("--window-manager '{manager}'"));
    let form = &desktop.form(toolkit);
    let (user, subtests) = (&desktop.user_typing_on_top(), &mut Subtests::default());
    clicks(desktop, form, user, subtests);
    dialog(desktop, form, user, subtests, toolkit);
}

for_each_toolkit!(an_app_gets_the_persons_devices_back_when_input_closes_its_dialog: gtk3; wide: gtk4 qt6);
fn an_app_gets_the_persons_devices_back_when_input_closes_its_dialog(toolkit: Toolkit) {
    let desktop = desktop();
    let (form, server) = (desktop.form(toolkit), desktop.x());
    let _cover = desktop.user_idle_on_top();
    desktop.run("click button:Ask").ok();
    desktop.await_window("--window-title Question", "--on button:Yes");
    desktop.run("click button:Yes --window-title Question --input-strategy pointer").ok();
    form.logs("answer", "Yes");
    eventually("the app uses the person's pointer", || server.client_pointer(form.window) == 2);
}

#[test]
fn gtk4_loses_no_click_in_a_slow_frame() {
    let desktop = desktop();
    let app = desktop.script("gtk4_slow_frame.py");
    desktop.await_window("--window-title 'Slow frame'", "--on button:Slow");
    for clicks in 1..=3 {
        // The hold ends in the middle of the slow frame.
        desktop.run("click button:Slow --hold 150ms --input-strategy pointer").ok();
        eventually("the button is clicked", || app.all("click").len() == clicks);
    }
}

#[test]
fn in_a_terminal() {
    let desktop = desktop();
    let (line, terminal) = desktop.fixture(Toolkit::Terminal, "");
    desktop.spawn(&line);
    desktop.await_window("--app xterm", "--window-exists");
    eventually("the program runs", || terminal.has("ready"));
    let (user, subtests) = (&desktop.user_typing_on_top(), &mut Subtests::default());

    assert!(desktop.text("see").contains("no accessibility tree"));
    run_undisturbed(subtests, user, "text", || {
        for (text, key) in [(ASCII, "Return"), (UNICODE, "return"), ("ls", "enter")] {
            desktop.run_with_input("type --stdin", text.as_bytes()).ok().effect("unverifiable");
            desktop.run(&format!("press {key}")).ok();
            terminal.logs("line", text);
        }
    });
    run_undisturbed(subtests, user, "an unknown key stops all of them", || {
        desktop.run("press a Return Retrun").refused("INVALID_ARGS");
        desktop.run("press ctrl+a Return").ok();
        assert_eq!(terminal.all("line")[3..], ["\u{1}"]);
    });
    run_undisturbed(subtests, user, "pointer", || {
        desktop.run("click --at 60,40 --button right").ok();
        terminal.logs_matching("down", "the right button", |event| event[0] == 2);
        desktop.run("scroll --at 60,40 --dy 1").ok();
        terminal.logs_matching("wheel", "down", |event| event[0] == 1);
        desktop.run("drag --from 20,20 --to 300,200").ok();
        terminal.logs_matching("up", "far to the right", |event| event[1].as_i64() > Some(25));
        desktop.run("move --at 10,100").ok();
        terminal.logs_matching("hover", "at the left", |event| event[1].as_i64() < Some(4));
    });
    run_undisturbed(subtests, user, "the window manager's shortcuts", || {
        drop(desktop.run("press alt+F4").refused("FOREGROUND_REQUIRED"))
    });
}

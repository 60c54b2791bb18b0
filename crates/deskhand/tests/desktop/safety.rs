//! Background input when things go wrong, or the person does something else than type.

use crate::background::{ASCII, UNICODE};
use crate::{PROGRAM, bounds, desktop, for_each_toolkit, picture};
use deskhand_testkit::{Desktop, RunResult, Signal, Toolkit, User, assert_undisturbed, eventually, is_running, signal};
use std::process::Stdio;

const SHIFT: u8 = 50;
const CTRL: u8 = 37;

#[test]
fn the_stand_in_notices_foreground_input() {
    let desktop = desktop();
    desktop.form(Toolkit::Gtk3);
    let user = desktop.user_typing_on_top();
    user.assert_undisturbed();

    desktop.run("click button:Save --foreground").ok();

    assert_eq!(user.disturbances(), ["lost focus", "lost key", "pointer moved", "window rose"]);
}

#[test]
fn a_window_that_opens_in_mid_action_gets_none_of_our_keys() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk4);
    let (_cover, intruder) = (desktop.user_idle_on_top(), desktop.x());
    let mut typing = desktop
        .command("type abcdefghijklmnopqrstuvwxyz --on textfield:Name --delay 40")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    eventually("typing has begun", || form.has("Name"));
    while typing.try_wait().unwrap().is_none() {
        intruder.open_intruding_window();
        std::thread::sleep(std::time::Duration::from_millis(50));
    }

    assert_eq!(intruder.inputs(), 0);
    form.logs("Name", "abcdefghijklmnopqrstuvwxyz");
}

#[test]
fn everything_is_put_back_after_a_cancel_and_after_a_kill() {
    deskhand_testkit::retry_lost_races(|| {
        let desktop = desktop();
        let form = desktop.form(Toolkit::Gtk4);
        let ((x, person), keymap) = (desktop.user_idle_on_top(), desktop.x().keymap());
        let untouched =
            || !x.is_anything_down() && !x.has_holes() && x.keymap() == keymap && x.client_pointer(form.window) == 2;

        for line in ["press ctrl+shift+é --hold 20s", "click Pad --hold 20s --modifiers ctrl"] {
            for kill in [false, true] {
                form.clear_journal();
                let mut client =
                    desktop.command(&format!("{line} --pid {}", form.pid)).stderr(Stdio::null()).spawn().unwrap();
                eventually("it is held", || form.last("key") == "ctrl+shift+eacute" || form.has("down"));
                assert!(x.is_anything_down() && x.has_holes());
                if kill {
                    signal(desktop.daemon(), Signal::KILL);
                } else {
                    client.kill().unwrap();
                }
                client.wait().unwrap();
                if kill {
                    desktop.run("window list").ok();
                }
                eventually(&format!("{line} is undone (kill: {kill})"), untouched);
            }
        }

        let dialog = desktop.run("click button:Ask --app gtk4-0").confirmed().id("Question")[2..].parse().unwrap();
        // A dialog that is still modal was not intercepted, so it took the focus and has no hints to put back.
        assert_undisturbed(if x.has_state(dialog, "_NET_WM_STATE_MODAL") { &["lost focus"] } else { &[] });
        assert_eq!(x.active(), person);
        let daemon = desktop.daemon();
        signal(daemon, Signal::KILL);
        eventually("the daemon is dead", || !is_running(daemon));
        desktop.run("window list").ok();
        eventually("the dialog is ordinary", || {
            x.has_state(dialog, "_NET_WM_STATE_MODAL") && x.words(dialog, "WM_TRANSIENT_FOR") == [form.window]
        });
        assert!(is_running(form.pid));
    });
}

for_each_toolkit!(the_persons_modifiers_and_layout_do_not_matter: qt6; wide: gtk3 gtk4 qt5 chromium firefox);
fn the_persons_modifiers_and_layout_do_not_matter(toolkit: Toolkit) {
    let desktop = desktop();
    let form = desktop.form(toolkit);
    let (x, _) = desktop.user_idle_on_top();
    let route = if toolkit == Toolkit::Gtk4 { "pointer" } else { "events" };
    let types = |text: &str, route: &str| {
        desktop
            .run_with_input(
                &format!("type --stdin --clear --on textfield:Name --input-strategy {route}"),
                text.as_bytes(),
            )
            .confirmed();
        form.logs("Name", text);
    };
    let other = if toolkit == Toolkit::Qt5 { "events" } else { "pointer" };

    for key in [SHIFT, CTRL] {
        x.key(key, true);
        types(&format!("aB1! {key}"), route);
        types(&format!("cD2? {key}"), other);
        x.key(key, false);
    }
    for layout in ["de", "fr", "ru"] {
        assert!(desktop.program("setxkbmap").arg(layout).status().unwrap().success());
        x.tap(SHIFT);
        let keymap = x.keymap();
        types(&format!("{ASCII} äé я {layout}"), route);
        types(&format!("{layout} {ASCII} äé я"), other);
        assert_eq!(x.keymap(), keymap);
    }
    // The layout has no Latin letters now.
    types("x", route);
    desktop.run("press End a b shift+c --on textfield:Name").ok();
    form.logs_matching("Name", "x, a, b and c", |name| {
        name.as_str().is_some_and(|name| name.eq_ignore_ascii_case("xabc"))
    });
}

for_each_toolkit!(the_person_types_in_another_window_of_the_same_app: gtk3 qt6; wide: gtk4 qt5 chromium firefox);
#[test]
fn the_person_can_type_in_chromium_whatever_is_done_elsewhere() {
    const DIGIT_ONE: u8 = 10;
    let desktop = desktop();
    let (form, page, x) = (desktop.form(Toolkit::Gtk3), desktop.form(Toolkit::Chromium), desktop.x());
    let in_form = |line: &str| desktop.run(&format!("{line} --window-id {}", form.window));
    let types = |text: &str| {
        eventually("the second keyboard is gone", || x.pointers().len() == 1);
        // Chromium has learnt of that once it has answered for something later.
        desktop.run(&format!("click textfield:Name --foreground --window-id {}", page.window)).ok();
        x.tap(DIGIT_ONE);
        page.logs("Name", text);
    };

    // They turn to it afterwards.
    x.activate(form.window);
    eventually("the person is in the form", || x.active() == form.window);
    in_form("click checkbox:Wi-Fi --input-strategy pointer").confirmed();
    assert_eq!(x.pointers().len(), 2);
    x.activate(page.window);
    types("1");

    // They go on typing.
    let mut typed = String::from("1");
    std::thread::scope(|scope| {
        let acting =
            scope.spawn(|| ["click Pad --input-strategy pointer", "type Ada --on textfield:Name"].map(in_form));
        while !acting.is_finished() {
            x.tap(DIGIT_ONE);
            typed.push('1');
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
        let [clicked, entered] = acting.join().unwrap();
        clicked.effect("refused");
        entered.confirmed();
    });
    page.logs("Name", typed.as_str());

    // They pause.
    eventually("the pointer is free", || in_form("click checkbox:Wi-Fi --input-strategy pointer").status == 0);
    form.logs("Wi-Fi", false);
    types(&format!("{typed}1"));
}

/// On a slow machine, the start is long past by the time of the click.
#[test]
fn the_start_of_a_sandbox_is_not_taken_for_a_key_of_the_persons() {
    let desktop = desktop();
    let page = desktop.form(Toolkit::Chromium);
    desktop.run("click button:Save --input-strategy pointer").ok();
    page.logs("click", "Save");
}

/// The pair is removed 300 ms after its last use while Chromium is active. The pauses sweep the next click across that.
#[test]
#[ignore = "wide"]
fn a_click_survives_the_removal_of_the_second_pointer() {
    let desktop = desktop();
    let page = desktop.form(Toolkit::Chromium);
    for (pause, clicks) in (0..300).step_by(3).zip(1..) {
        std::thread::sleep(std::time::Duration::from_millis(pause));
        desktop.run("click button:Save --input-strategy pointer").ok();
        eventually("it is clicked", || page.all("click").len() == clicks);
    }
}

fn the_person_types_in_another_window_of_the_same_app(toolkit: Toolkit) {
    let desktop = desktop();
    let form = desktop.form_with(toolkit, "", "twin");
    let twin = desktop.await_window("--window-title twin", "--on textfield:Other").data("windows")[0]["id"]
        .as_str()
        .unwrap()[2..]
        .parse()
        .unwrap();
    let x = desktop.x();
    x.activate(twin);
    eventually("the person is in the twin", || x.active() == twin);
    desktop.run("click textfield:Other --foreground").ok();
    let mut typed = String::new();

    for (line, what) in [
        ("type Ada --on textfield:Name", "Name"),
        ("click checkbox:Wi-Fi", "Wi-Fi"),
        ("click Pad", "down"),
        ("click Pad --input-strategy pointer", "down"),
        ("press ctrl+y", "key"),
        ("type b --on textfield:Email --input-strategy pointer", "Email"),
    ] {
        form.clear_journal();
        let mut acting =
            desktop.command(&format!("-j {line} --window-id {}", form.window)).stdout(Stdio::piped()).spawn().unwrap();
        while acting.try_wait().unwrap().is_none() {
            x.tap(10);
            typed.push('1');
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
        x.tap(11);
        typed.push('2');
        let ran = RunResult::from(line, &acting.wait_with_output().unwrap());

        form.logs("Other", typed.as_str());
        assert_eq!(x.active(), twin);
        // What accessibility can do is safe everywhere; the rest only where the toolkit keeps its windows' focus apart.
        let refused = match toolkit {
            Toolkit::Gtk3 | Toolkit::Gtk4 => false,
            Toolkit::Chromium => line.contains("pointer"),
            _ => {
                line.contains("pointer")
                    || what == "key"
                    || (what, toolkit.is_browser()) == ("down", false)
                    || (what, toolkit) == ("Name", Toolkit::Firefox)
            }
        };
        if refused {
            ran.effect("refused");
            assert!(what == "key" || !form.has(what));
        } else {
            assert!(ran.ok().status == 0 && form.has(what), "{line}");
        }
    }
}

for_each_toolkit!(a_moved_scaled_and_partly_hidden_window_is_hit_and_pictured: gtk4; wide: gtk3 qt5 qt6 chromium firefox);
fn a_moved_scaled_and_partly_hidden_window_is_hit_and_pictured(toolkit: Toolkit) {
    let desktop = Desktop::start(PROGRAM, "--size 2200x1600");
    let form = desktop.form_with(toolkit, "GDK_SCALE=2 QT_SCALE_FACTOR=2", "");
    let (x, save) = (desktop.x(), desktop.run("see").id("Save"));
    x.move_window(form.window, 40, 30);
    let user = desktop.user_typing_on_top();

    desktop.run(&format!("click {save} --input-strategy pointer")).confirmed();
    form.logs("click", "Save");
    let [left, top, width, height] = bounds(&desktop, "Pad");
    desktop.run(&format!("click --at {},{}", left + width / 4, top + height / 2)).ok();
    form.logs_matching("down", "50,60", |event| {
        event[1].as_i64().unwrap().abs_diff(50) <= 2 && event[2].as_i64().unwrap().abs_diff(60) <= 2
    });

    x.move_window(form.window, 1700, 1200);
    let size = desktop.run("see --no-elements --screenshot edge.png").ok().data("window")["bounds"]["width"].clone();
    let (across, _, pixels) = picture(&desktop.path("edge.png"));
    assert!(size == across && !pixels.contains(&User::COLOUR));
    assert!(pixels.iter().filter(|pixel| pixel[1] > 180).count() > pixels.len() * 3 / 4);
    user.assert_undisturbed();
}

for_each_toolkit!(a_launched_app_stays_behind_until_the_person_turns_to_it: gtk3 qt5 firefox; wide: gtk4 qt6 chromium);
fn a_launched_app_stays_behind_until_the_person_turns_to_it(toolkit: Toolkit) {
    let desktop = desktop();
    let (x, user, (line, form)) = (desktop.x(), desktop.user_typing_on_top(), desktop.fixture(toolkit, ""));

    let launched = desktop.run(&format!("app launch env --timeout 90s -- {line}")).confirmed();
    let window = launched.data("window")["id"].as_str().unwrap()[2..].parse().unwrap();
    desktop.await_window(&format!("--window-id {window}"), "--on button:Ask");
    let asked = (!toolkit.is_browser()).then(|| desktop.run("click button:Ask").confirmed());
    let front = asked.as_ref().map_or(window, |asked| asked.id("Question")[2..].parse().unwrap());
    user.assert_undisturbed();

    x.activate(window);
    eventually("the app is the person's", || x.active() == front && x.stacking().last() == Some(&front));
    eventually("it gets their keys", || form.has("key") || form.has("Reason"));
    assert!(!x.has_state(window, "_NET_WM_STATE_BELOW"));
    assert_eq!(x.has_state(front, "_NET_WM_STATE_MODAL"), front != window);
}

#[test]
fn an_app_that_grabs_the_focus_is_put_back_and_reported() {
    let desktop = desktop();
    desktop.form_with(Toolkit::Gtk3, "", "pushy");
    let (x, person) = desktop.user_idle_on_top();

    let clicked = desktop.run("click button:Save").confirmed();

    assert!(clicked.data("disturbed").as_array().unwrap().contains(&"focus".into()));
    eventually("the person is back", || x.active() == person && x.stacking().last() == Some(&person));
}

#[test]
fn the_second_pointer_can_be_switched_off() {
    let desktop = desktop();
    desktop.configure("[input]\nsecond_pointer = false");
    let form = desktop.form(Toolkit::Gtk4);
    let (x, _) = desktop.user_idle_on_top();

    desktop.run("click Pad").refused("FOREGROUND_REQUIRED").kind("second_pointer_off");
    desktop.run(&format!("type '{UNICODE}' --on textfield:Name")).confirmed();

    form.logs("Name", UNICODE);
    assert!(!form.has("down") && x.pointers().len() == 1);
}

#[test]
fn a_press_never_lands_where_the_window_used_to_be() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let x = desktop.x();
    let (left, top) = x.place(form.window);

    // The second click waits for the first to end, and the window moves meanwhile.
    let mut clicks = desktop.command("-j click Pad --count 2 --hold 1500ms --input-strategy pointer");
    let clicks = clicks.stdout(std::process::Stdio::piped()).spawn().unwrap();
    eventually("the button is down", || form.has("down"));
    x.move_window(form.window, left - 40, top);

    deskhand_testkit::RunResult::from("click", &clicks.wait_with_output().unwrap())
        .fails("NOT_ACTIONABLE")
        .kind("moving");
    assert_eq!(form.all("down").len(), 1);
}

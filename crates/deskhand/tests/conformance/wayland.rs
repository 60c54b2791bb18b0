use crate::fixture::Fixture;
use crate::{PROGRAM, conforms};
use deskhand_testkit::conformance::{Form, run_with_fallback};
use deskhand_testkit::{RunResult, Session, Stopped, Toolkit, eventually, output_in_time, processes_with};
use serde_json::Value;
use std::process::Stdio;

/// GNOME Shell finds the extension only at the next login.
pub fn gnome(options: &str) -> Session {
    let mut session = Session::start_with(PROGRAM, "gnome", options);
    session.run("see --screen 0 --screenshot before.png").fails("PERM_DENIED");
    assert!(
        session
            .run("permissions request")
            .ok()
            .effect("unverifiable")
            .data("note")
            .as_str()
            .unwrap()
            .contains("Log out")
    );
    session.log_in();
    eventually("all is granted", || session.run("permissions status").data("granted") == true);
    session
}

#[test]
#[ignore = "wide"]
fn sway_gtk() {
    let session = Session::start(PROGRAM, "sway");
    [Toolkit::Gtk3, Toolkit::Gtk4].into_iter().for_each(|toolkit| conforms(&session, Some(toolkit)));
}

#[test]
fn sway_qt() {
    let session = Session::start(PROGRAM, "sway");
    conforms(&session, Some(Toolkit::Qt5));
    qt_closes_its_menu(&Fixture::start(&session, Some(Toolkit::Qt6)));

    windows_and_menus(&session);
}

fn pages(session: &Session, browser: Toolkit) -> Fixture<'_> {
    let fixture = Fixture::launch(session, Some(browser), "upload", &[]);
    run_with_fallback(&fixture, "click button:Save").ok();
    fixture.form.logs("click", "Save");
    eventually("the page is read", || fixture.run("see").ok().shows("Saved 1"));
    run_with_fallback(&fixture, "type Zoe --on textfield:Name").confirmed();
    fixture.form.logs("Name", "Zoe");
    click_lands_in_the_centre(&fixture);
    run_with_fallback(&fixture, "set-value Blue --on combobox:Colour").confirmed();
    fixture.form.logs("Colour", "Blue");
    fixture
}

pub fn pages_and_upload(session: &Session, browser: Toolkit) {
    let fixture = pages(session, browser);
    std::fs::write(session.path("note.txt"), "noted").unwrap();
    run_with_fallback(&fixture, "click id:upload").ok();
    fixture.run("dialog file --path note.txt --foreground --wait-for 15s").ok();
    fixture.form.logs("uploaded", serde_json::json!(["note.txt", "noted"]));
}

/// The last one asks whether to overwrite, in a dialog that has no title in GTK.
pub fn file_dialogs(session: &Session, toolkit: Toolkit) {
    let name = toolkit.name();
    let fixture = Fixture::script(session, &format!("german_editor.py {name}"));
    let file = session.path(&format!("{name}.txt"));
    let choose = |button: &str, flag: &str| {
        fixture.run(&format!("click button:{button}")).confirmed();
        fixture.run(&format!("dialog file --path {} --foreground {flag}", file.display()))
    };
    choose("Sichern", "").confirmed();
    choose("Laden", "").ok();
    fixture.form.logs("opened", file.to_str());
    std::fs::write(&file, "alt").unwrap();
    choose("Sichern", "--overwrite").confirmed();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "neu");
}

#[test]
fn sway_chromium_and_file_dialogs() {
    let session = Session::start_with(PROGRAM, "sway", "--scale 2");
    pages(&session, Toolkit::Chromium);
    file_dialogs(&session, Toolkit::Gtk3);
}

#[test]
#[ignore = "wide"]
fn file_dialogs_in_every_toolkit() {
    for session in [Session::start(PROGRAM, "sway"), gnome("")] {
        [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6].into_iter().for_each(|toolkit| file_dialogs(&session, toolkit));
    }
}

#[test]
#[ignore = "wide"]
fn sway_uploads() {
    let session = Session::start_with(PROGRAM, "sway", "--scale 2");
    [Toolkit::Chromium, Toolkit::Firefox].into_iter().for_each(|browser| pages_and_upload(&session, browser));
}

#[test]
#[ignore = "wide"]
fn gnome_chromium() {
    ["--scale 1.25", "--scale 2"].into_iter().for_each(|scale| pages_and_upload(&gnome(scale), Toolkit::Chromium));
}

#[test]
#[ignore = "wide"]
fn gnome_firefox() {
    ["--scale 1.25", "--scale 2"].into_iter().for_each(|scale| pages_and_upload(&gnome(scale), Toolkit::Firefox));
}

#[test]
#[ignore = "wide"]
fn gnome_gtk() {
    let session = gnome("");
    [Toolkit::Gtk3, Toolkit::Gtk4].into_iter().for_each(|toolkit| conforms(&session, Some(toolkit)));
}

#[test]
fn gnome_qt() {
    let session = gnome("");
    conforms(&session, Some(Toolkit::Qt6));
    windows_and_menus(&session);
    qt_context_menu(&Fixture::launch(&session, Some(Toolkit::Qt6), "shared", &[]));

    let untitled = Fixture::launch(&session, Some(Toolkit::Gtk3), "untitled", &[]);
    untitled.run("click button:Save").confirmed();
    untitled.form.logs("click", "Save");
}

/// Qt lists it under no parent, so only the compositor tells that it is open. This leaves it open.
pub fn qt_context_menu(fixture: &Fixture) {
    fixture.run("menu click --on Pad --path Shred --foreground").ok();
    fixture.form.logs("menu", "Shred");
    assert!(fixture.run("click Pad --button right --foreground").confirmed().shows("Sort"));
}

/// An open menu would take the key.
pub fn qt_closes_its_menu(fixture: &Fixture) {
    fixture.run("menu click --path 'Tools > Merge' --foreground").ok();
    fixture.form.logs("menu", "Merge");
    fixture.run("press q --foreground").ok();
    fixture.form.logs("Name", "q");
}

/// The form's own width shows that it was really resized.
pub fn windows_and_menus(session: &Session) {
    let fixture = Fixture::start(session, Some(Toolkit::Gtk3));
    let width = || fixture.run("get textfield:Notes --property bounds").ok().data("value")["width"].as_i64().unwrap();
    fixture.run("menu click --path 'Tools > Merge'").ok();
    fixture.form.logs("menu", "Merge");

    fixture.run("window set-bounds 100,60,700,600").confirmed();
    eventually("it is narrow", || (500..700).contains(&width()));
    fixture.run("window maximize").confirmed();
    eventually("it is wide", || width() > 1000);
    fixture.run("window restore").confirmed();
    fixture.run("window minimize").confirmed();
    fixture.run("see --screenshot away.png").fails("NOT_ACTIONABLE");
    fixture.run("window restore").confirmed();
    assert!(!fixture.run("space list").ok().data("spaces").as_array().unwrap().is_empty());
}

/// The pad is 200 by 120 of the app's units.
pub fn click_lands_in_the_centre(fixture: &Fixture) {
    fixture.run("click Pad --foreground").ok();
    let is_near = |logged: &Value, centre| logged.as_i64().is_some_and(|logged| logged.abs_diff(centre) <= 2);
    fixture.form.logs_matching("down", "at the centre", |down| is_near(&down[1], 100) && is_near(&down[2], 60));
}

/// The window that has the person's keyboard, as sway itself tells it.
fn persons_focus(session: &Session) -> Value {
    let seats: Value =
        serde_json::from_slice(&session.program("swaymsg").args(["-t", "get_seats"]).output().unwrap().stdout).unwrap();
    seats.as_array().unwrap().iter().find(|seat| seat["name"] == "seat0").unwrap()["focus"].clone()
}

#[test]
fn on_sway_the_person_keeps_their_keyboard_and_a_cover_gets_no_click() {
    let session = Session::start(PROGRAM, "sway");
    let theirs = Fixture::start(&session, Some(Toolkit::Gtk3));
    let focus = persons_focus(&session);
    let ours = Fixture::start(&session, Some(Toolkit::Gtk4));
    eventually("the person is back", || persons_focus(&session) == focus);

    assert_eq!(
        ours.run("type 'Zoë 日本語 😀' --delay 1ms --on textfield:Name").confirmed().data("delivery"),
        "background"
    );
    ours.form.logs("Name", "Zoë 日本語 😀");
    ours.run("scroll --on Pad --dy 1").ok();
    ours.form.logs("wheel", serde_json::json!([0, 1]));
    ours.run("press super+a").refused("FOREGROUND_REQUIRED");
    assert_eq!(persons_focus(&session), focus);

    let target = format!("--pid {}", ours.form.pid);
    theirs.run(&format!("window set-bounds 10,40,1260,750 --pid {}", theirs.form.pid)).confirmed();
    ours.run(&format!("click Pad {target}")).refused("FOREGROUND_REQUIRED").kind("covered");
    ours.run(&format!("see --screenshot covered.png {target}")).fails("FOREGROUND_REQUIRED");
    ours.run(&format!("click button:Save {target}")).confirmed();
    assert!(!["down", "key", "Name", "wheel"].iter().any(|what| theirs.form.has(what)) && !ours.form.has("down"));

    ours.run("clipboard set 'für andere'").confirmed();
    assert_eq!(
        session.program("wl-paste").args(["--no-newline", "--seat", "seat0"]).output().unwrap().stdout,
        "für andere".as_bytes()
    );
}

#[test]
fn two_clicks_make_no_double_click() {
    let session = Session::start(PROGRAM, "sway");
    let fixture = Fixture::start(&session, Some(Toolkit::Gtk3));
    let click = "click button:Save --input-strategy pointer --foreground";
    for _ in 0..5 {
        fixture.run(click).ok();
    }
    eventually("all have arrived", || fixture.form.all("click").len() == 5);
    assert!(!fixture.form.has("double"));
    fixture.run(&format!("{click} --count 2")).ok();
    eventually("one that is asked for arrives", || fixture.form.has("double"));
}

#[test]
fn the_focus_goes_back_to_another_window_of_the_same_app() {
    let session = Session::start(PROGRAM, "sway");
    let fixture = Fixture::launch(&session, Some(Toolkit::Gtk3), "twin", &[]);
    fixture.run("window focus --window-title twin --foreground").ok();
    let focus = persons_focus(&session);
    fixture.run("type Zoe --delay 1ms --on textfield:Name --window-title 'conformance form' --foreground").confirmed();
    fixture.form.logs("Name", "Zoe");
    eventually("the person is back", || persons_focus(&session) == focus);
}

#[test]
fn a_stopped_xwayland_holds_up_nothing_else_and_a_stopped_compositor_is_named() {
    let session = Session::start(PROGRAM, "sway");
    let _legacy = Fixture::start_with(&session, Some(Toolkit::Gtk3), &[("GDK_BACKEND", "x11")]);
    let stop = |name: &str| {
        let members = processes_with("environ", &format!("XDG_RUNTIME_DIR={}", session.path("run").display()));
        let named = processes_with("comm", &format!("{name}\n"));
        Stopped::new(named.into_iter().find(|pid| members.contains(pid)).unwrap())
    };
    let run = |line: &str| {
        let child = session.command(&format!("-j {line}")).stdout(Stdio::piped()).spawn().unwrap();
        RunResult::from(line, &output_in_time(child)).ok()
    };

    let _xwayland = stop("Xwayland");
    run("daemon stop");
    for line in ["screen list", "screen list --no-remote"] {
        run(line);
    }

    let _compositor = stop("sway");
    for line in ["status", "status --no-remote"] {
        assert_eq!(run(line).data("capabilities")[0]["detail"], "The Wayland compositor does not answer.");
    }
}

#[test]
fn input_for_a_wayland_window_never_goes_to_xwayland() {
    let session = Session::start(PROGRAM, "sway");
    let legacy = Fixture::start_with(&session, Some(Toolkit::Gtk3), &[("GDK_BACKEND", "x11")]);
    assert_eq!(legacy.run("type é1 --delay 1ms --on textfield:Name").confirmed().data("route"), "events");
    legacy.run("click Pad").ok();
    legacy.form.logs_matching("down", "at the centre", |down| down[1].as_i64().unwrap().abs_diff(100) <= 2);
    legacy.form.logs("Name", "é1");
    legacy.form.clear_journal();

    // An agent's host may pass DISPLAY on and not WAYLAND_DISPLAY.
    let native = Fixture::start(&session, Some(Toolkit::Gtk3));
    native.run("daemon stop").ok();
    let line = format!("type two --on textfield:Name --foreground --pid {}", native.form.pid);
    assert!(
        session.command(&line).env_remove("WAYLAND_DISPLAY").env_remove("SWAYSOCK").output().unwrap().status.success()
    );
    native.form.logs("Name", "two");
    assert!(!legacy.form.has("key"));
}

#[test]
#[ignore = "wide"]
fn where_the_compositor_tells_nothing_accessibility_still_works() {
    let session = Session::start(PROGRAM, "mutter");
    assert!(session.run("status").ok().data("missing").as_array().unwrap().contains(&"window_manager".into()));
    for toolkit in [Toolkit::Gtk3, Toolkit::Qt6] {
        let fixture = Fixture::start(&session, Some(toolkit));
        assert_eq!(fixture.run("window list").ok().data("windows")[0].get("bounds"), None);
        fixture.run("menu click --path 'Tools > Merge'").ok();
        fixture.form.logs("menu", "Merge");
        fixture.run("type Zoë --on textfield:Name").confirmed();
        fixture.form.logs("Name", "Zoë");
        fixture.run("click button:Ask").confirmed();
        fixture.run("dialog click Yes").confirmed();
        fixture.form.logs("answer", "Yes");
        fixture.run("click --at 20,20").refused("FOREGROUND_REQUIRED");
        fixture.run("click --at 20,20 --foreground").effect("refused");
    }
}

#[test]
fn an_app_that_is_older_than_the_second_seat_is_not_sent_its_input() {
    let session = Session::start(PROGRAM, "sway");
    std::fs::write(session.path("off.toml"), "version = 1\n[input]\nsecond_pointer = false").unwrap();
    let old = Fixture::start_with(&session, Some(Toolkit::Gtk4), &[("DESKHAND_CONFIG", "off.toml")]);
    old.run("daemon stop").ok();
    let _new = Fixture::start(&session, Some(Toolkit::Gtk3));

    old.run(&format!("click Pad --pid {}", old.form.pid)).refused("FOREGROUND_REQUIRED").kind("no_seat");
    old.run("click Pad --foreground").ok();
    eventually("the click has arrived", || old.form.has("down"));
}

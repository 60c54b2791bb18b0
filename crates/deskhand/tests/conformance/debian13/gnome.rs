//! GNOME 48, which has no Xwayland here.

use crate::conforms;
use crate::fixture::Fixture;
use crate::wayland::{click_lands_in_the_centre, gnome, qt_context_menu, windows_and_menus};
use deskhand_testkit::conformance::Form;
use deskhand_testkit::{
    Session, Stopped, Toolkit, eventually, is_running, output_in_time, processes_with, signal, starts, within,
};
use rustix::process::Signal;
use serde_json::{Value, json};
use std::process::Stdio;
use std::time::Duration;

const UUID: &str = "deskhand@deskhand";
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

#[test]
fn conforms_in_gtk() {
    conforms(&gnome(""), Some(Toolkit::Gtk4));
}

#[test]
fn conforms_in_qt() {
    let session = gnome("");
    conforms(&session, Some(Toolkit::Qt6));
    windows_and_menus(&session);

    let fixture = Fixture::launch(&session, Some(Toolkit::Qt6), "shared", &[]);
    qt_context_menu(&fixture);
    let item = fixture.run("get menuitem:Shred --property bounds").ok().data("value").clone();
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|side| item[side].as_u64().unwrap() as usize);
    // The pad under the menu has one colour.
    eventually("the picture has the item's text", || {
        let (picture, bytes) = picture_of(&fixture);
        let line = bytes.chunks(picture.line_size).nth(y + height / 2).unwrap();
        let pixels: Vec<_> = line.chunks(picture.color_type.samples()).skip(x).take(width).collect();
        pixels.windows(2).filter(|pair| pair[0] != pair[1]).count() > 10
    });
}

#[test]
fn a_click_does_not_overtake_its_modifier_in_the_input_method() {
    let session = gnome("");
    let fixture = Fixture::start(&session, Some(Toolkit::Qt6));
    let in_session = format!("XDG_RUNTIME_DIR={}", session.path("run").display());
    let ibus = || {
        let daemons = processes_with("comm", "ibus-daemon");
        processes_with("environ", &in_session).into_iter().find(|pid| daemons.contains(pid))
    };
    assert!(starts(|| ibus().is_some()), "GNOME has not started IBus");
    // Keys go through the input method only while a field has the focus.
    fixture.run("type a --delay 1ms --on textfield:Name --foreground").confirmed();

    let stopped = Stopped::new(ibus().unwrap());
    let line = format!("click Pad --modifiers shift --foreground --timeout 30s --pid {}", fixture.pid());
    let click = session.command(&line).stdout(Stdio::piped()).spawn().unwrap();
    assert!(!within(Duration::from_secs(3), || fixture.form.has("down")), "{:?}", fixture.form.all("down"));
    drop(stopped);
    assert!(output_in_time(click).status.success());
    fixture.form.logs_matching("down", "a click with Shift", |event| event[0] == "shift+1");
}

fn picture_of(fixture: &Fixture) -> (png::OutputInfo, Vec<u8>) {
    fixture.run(&format!("see --no-elements --screenshot form.png --pid {}", fixture.pid())).ok();
    let file = std::io::Cursor::new(std::fs::read(fixture.path("form.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut bytes).unwrap(), bytes)
}

/// Whether the pad's bounds, in a picture of its window, are those of all that has this colour.
fn pad_is_pictured(fixture: &Fixture, colour: [u8; 3]) -> bool {
    let (target, (picture, bytes)) = (format!("--pid {}", fixture.pid()), picture_of(fixture));
    let pixels = bytes.chunks(picture.color_type.samples()).zip(0..).filter(|(pixel, _)| pixel[..3] == colour);
    let places: Vec<_> = pixels.map(|(_, index)| [index % picture.width, index / picture.width]).collect();

    let number = |value: &Value| value.as_f64().unwrap();
    let window = fixture.run(&format!("window list {target}")).ok().data("windows")[0]["bounds"].clone();
    let pad = fixture.run(&format!("get Pad --property bounds {target}")).ok().data("value").clone();
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|side| number(&pad[side]));
    let scale = f64::from(picture.width) / number(&window["width"]);
    [(places.first(), [x, y]), (places.last(), [x + width, y + height])].iter().all(|(pixel, point)| {
        pixel.is_some_and(|pixel| (0..2).all(|axis| (f64::from(pixel[axis]) / scale - point[axis]).abs() <= 2.0))
    })
}

fn scaled_screen(scale: &str) {
    let session = gnome(&format!("--scale {scale}"));
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6] {
        let fixture = Fixture::launch(&session, Some(toolkit), "lamp", &[]);
        if toolkit != Toolkit::Qt6 {
            eventually("the picture has the pad at its bounds", || pad_is_pictured(&fixture, RED));
        }
        click_lands_in_the_centre(&fixture);
    }

    // Only the drawing's part of the window is captured, and nothing else shows the click's effect.
    let canvas = Fixture::script(&session, "gtk_canvas.py");
    let area = canvas.run("get canvas: --property bounds").ok().data("value").clone();
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|side| area[side].as_i64().unwrap());
    let click = format!("click --at {},{} --foreground", x + width / 4, y + height / 2);
    // A change that is drawn late is no evidence.
    eventually("a click is confirmed", || canvas.run(&click).ok().data("evidence") == &json!(["pixel_change"]));
    canvas.form.logs("click", "live");
}

#[test]
fn a_screen_at_200_percent() {
    scaled_screen("2");
}

#[test]
fn a_screen_at_125_percent() {
    scaled_screen("1.25");
}

#[test]
fn the_picture_of_a_covered_window_is_current() {
    let session = gnome("");
    let covered = Fixture::launch(&session, Some(Toolkit::Gtk4), "lamp", &[]);
    let cover = Fixture::start(&session, Some(Toolkit::Gtk3));
    cover.run("window focus --foreground").ok();
    cover.run("window maximize").confirmed();
    // Launching it has read the window, and that may still keep it awake.
    disable_extension(&session);
    session.run("permissions request").confirmed();
    signal(covered.pid(), Signal::USR1);
    covered.form.logs("lamp", json!([0, 1, 0]));
    assert!(pad_is_pictured(&covered, GREEN));
    assert_eq!(cover.run(&format!("window list --pid {}", cover.pid())).ok().data("windows")[0]["focused"], true);
}

/// What `status` says about the windows.
fn window_manager(session: &Session) -> String {
    let status = session.run("status").ok();
    let mut capabilities = status.data("capabilities").as_array().unwrap().iter();
    capabilities.find(|own| own["name"] == "window_manager").unwrap().to_string()
}

fn disable_extension(session: &Session) {
    let call = format!("--method org.gnome.Shell.Extensions.DisableExtension {UUID}");
    assert!(call_shell(session, "/org/gnome/Shell", &call).0);
    eventually("it is off", || window_manager(session).contains("switched off"));
}

/// Whether the call succeeded, and its error.
fn call_shell(session: &Session, path: &str, call: &str) -> (bool, String) {
    let line = format!("call --session --dest org.gnome.Shell --object-path {path} {call}");
    let output = session.program("gdbus").args(line.split(' ')).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn the_extension_answers_only_deskhand_and_its_state_is_told() {
    let mut session = gnome("");
    for call in ["Ask guess windows '[]'", "CaptureWindow guess 0 '[]'", "CaptureScreen guess '{}'"] {
        let (_, error) = call_shell(&session, "/org/deskhand/Shell", &format!("--method org.deskhand.Shell.{call}"));
        assert!(error.contains("AccessDenied"), "{error}");
    }

    let switch_all_off = |off| {
        let setting = ["set", "org.gnome.shell", "disable-user-extensions", off];
        assert!(session.program("gsettings").args(setting).status().unwrap().success());
    };
    switch_all_off("true");
    eventually("that is told", || window_manager(&session).contains("all extensions are switched off"));
    let request = session.run("permissions request").fails("ACTION_FAILED");
    assert!(request.data("note").as_str().unwrap().contains("disable-user-extensions"));
    switch_all_off("false");

    let file = session.path(&format!(".local/share/gnome-shell/extensions/{UUID}/metadata.json"));
    let mut metadata: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert!(["46", "52"].iter().all(|major| metadata["shell-version"].as_array().unwrap().contains(&json!(major))));
    metadata["version"] = json!(1);
    std::fs::write(&file, metadata.to_string()).unwrap();
    session.log_in();
    eventually("the old one is noticed", || window_manager(&session).contains("out of date"));
    let request = session.run("permissions request").ok().effect("unverifiable");
    assert!(request.data("note").as_str().unwrap().contains("Log out"));
    assert!(window_manager(&session).contains("next login"));
}

#[test]
fn the_clipboard_is_shared_with_apps_and_can_be_emptied() {
    let session = gnome("");
    let fixture = Fixture::start(&session, Some(Toolkit::Gtk4));
    fixture.run("type theirs --on textfield:Name").confirmed();
    fixture.run("clipboard set ours").confirmed();
    for chord in ["ctrl+a", "ctrl+c"] {
        fixture.run(&format!("press {chord} --on textfield:Name --foreground")).ok();
    }
    eventually("the app's text is read", || fixture.run("clipboard get").data("text") == "theirs");

    // It is larger than a pipe.
    let large = "é".repeat(200_000);
    std::fs::write(session.path("large.txt"), &large).unwrap();
    fixture.run("clipboard set --file large.txt --mime text/plain").confirmed();
    fixture.run("paste more --on textfield:Code --foreground").confirmed();
    fixture.form.logs("Code", "more");
    fixture.run("clipboard get --out back.txt").ok();
    assert!(std::fs::read_to_string(session.path("back.txt")).unwrap() == large);

    fixture.run("clipboard clear").confirmed();
}

/// Its window has this app id.
fn service_client<'a>(session: &'a Session, id: &str) -> Fixture<'a> {
    let mut fixture = Fixture::script(session, &format!("service_client.py {id}"));
    eventually("it has started", || fixture.form.has("pid"));
    fixture.form.pid = fixture.form.all("pid")[0].as_u64().unwrap();
    fixture
}

#[test]
fn an_app_on_the_service_channel_is_not_taken_for_the_shell() {
    let session = gnome("");
    for id in ["org.deskhand.Files", "service_client.py"] {
        let app = service_client(&session, id);
        assert_eq!(app.run("window list").ok().data("windows")[0]["pid"], app.pid());
        app.run(&format!("app quit --force --app {id}")).confirmed();
        assert!(!is_running(app.pid()));
    }
    // Neither leads to the app's process, and the second leads to the shell's.
    for id in ["nameless", "org.gnome.Shell"] {
        let mut program = session.program("python3");
        let mut app = program.args(["fixtures/service_client.py", id]).env("JOURNAL", "journal").spawn().unwrap();
        let is_listed = || session.run("window list").ok().json.to_string().contains(id);
        eventually("it is listed", is_listed);
        session.run(&format!("app quit --force --app {id}")).fails("NOT_SUPPORTED");
        assert!(is_listed());
        app.kill().and_then(|()| app.wait()).unwrap();
    }
}

#[test]
fn menus_are_read_beyond_their_window_and_closed_again() {
    let session = gnome("");
    let app = service_client(&session, "org.deskhand.Files");
    for line in ["menu list", "menu list --on textfield:"] {
        app.run(line).fails("FOREGROUND_REQUIRED");
        assert!(app.run(&format!("{line} --foreground")).ok().json.to_string().contains("Item 8"), "{line}");
        assert!(!app.run("see").ok().shows("Item 1"), "{line}");
    }
    assert_eq!(app.form.all("open"), [true, false]);
    app.run("menu click --on textfield: --path 'Item 8' --foreground").ok();
    app.form.logs("menu", "Item 8");
}

//! KWin 6, with KDE's own portal. Its screenshot service needs a render device, and so has a stand-in.

use crate::fixture::Fixture;
use crate::remote_desktop::{layouts_are_typed, the_pointer_is_exact};
use crate::wayland::{file_dialogs, pages_and_upload, qt_closes_its_menu, qt_context_menu, windows_and_menus};
use crate::{PROGRAM, conforms};
use deskhand_testkit::conformance::Form;
use deskhand_testkit::{Session, Toolkit, eventually};

/// What a method of the session bus returns, as text.
fn call(session: &Session, name: &str, path: &str, method: &str, arguments: &[&str]) -> String {
    let mut gdbus = session.program("gdbus");
    gdbus.args(["call", "--session", "--dest", name, "--object-path", path, "--method", method]).args(arguments);
    String::from_utf8(gdbus.output().unwrap().stdout).unwrap()
}

/// The portal's dialog needs all of Plasma, so the answer is stored in advance. It holds only for deskhand's own name.
fn grant(session: &Session) {
    const STORE: &str = "org.freedesktop.impl.portal.PermissionStore";
    let entry = ["kde-authorized", "true", "remote-desktop", "org.deskhand.deskhand", "['yes']"];
    call(session, STORE, "/org/freedesktop/impl/portal/PermissionStore", &format!("{STORE}.SetPermission"), &entry);
    session.run("permissions request").confirmed();
}

fn kwin(options: &str) -> Session {
    let session = Session::start_with(PROGRAM, "kwin", options);
    grant(&session);
    session
}

fn stand_in_for_screenshots(session: &Session) {
    let mut shell = session.program("sh");
    assert!(shell.args(["-c", "python3 fixtures/kwin_screenshots.py >>log 2>&1 &"]).status().unwrap().success());
    let has_pictures = || !session.run("status").data("missing").as_array().unwrap().contains(&"screenshots".into());
    eventually("the stand-in is up", has_pictures);
}

fn portal_sessions(session: &Session) -> Vec<String> {
    let arguments = "introspect --session --dest org.freedesktop.portal.Desktop --recurse --only-properties \
        --object-path /org/freedesktop/portal/desktop/session";
    let tree = session.program("gdbus").args(arguments.split_whitespace()).output().unwrap().stdout;
    let paths = String::from_utf8(tree).unwrap();
    paths.split_whitespace().filter(|word| word.ends_with("/deskhand")).map(String::from).collect()
}

#[test]
fn qt6() {
    let session = kwin("");
    stand_in_for_screenshots(&session);
    conforms(&session, Some(Toolkit::Qt6));
    windows_and_menus(&session);

    let fixture = Fixture::launch(&session, Some(Toolkit::Qt6), "untitled shared", &[]);
    qt_closes_its_menu(&fixture);
    qt_context_menu(&fixture);
}

#[test]
fn gtk4() {
    let session = kwin("");
    stand_in_for_screenshots(&session);
    conforms(&session, Some(Toolkit::Gtk4));

    let fixture = Fixture::start(&session, Some(Toolkit::Gtk4));
    assert!(fixture.run("menu list").ok().json.to_string().contains("Merge"));
    assert!(!fixture.run("see").ok().shows("Merge"));
    drop(fixture);

    session.run("see --screen 0 --no-elements --screenshot screen.png").ok();
    let file = std::io::Cursor::new(std::fs::read(session.path("screen.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let channels = reader.next_frame(&mut pixels).unwrap().color_type.samples();
    assert_eq!(pixels[pixels.len() - channels..][..3], [0xff, 0x80, 0]);
}

#[test]
fn nothing_is_done_without_consent_and_the_person_keeps_their_keyboard() {
    let session = Session::start(PROGRAM, "kwin");
    let theirs = Fixture::start(&session, Some(Toolkit::Gtk3));
    // With no dialog to show, the portal declines.
    theirs.run("permissions request").fails("PERM_DENIED");
    assert_eq!(theirs.run("window list").ok().data("windows")[0].get("bounds"), None);
    theirs.run("press a --foreground").refused("PERM_DENIED");
    theirs.run("see --screen 0 --screenshot screen.png").fails("PERM_DENIED");

    grant(&session);
    let ours = Fixture::start(&session, Some(Toolkit::Qt6));
    // Keys that may not take the focus stand in for the person's.
    let is_theirs = || {
        // The keyboard is given back a moment after a new window has taken it.
        let listing = format!("window list --pid {}", theirs.form.pid);
        eventually("the person has the keyboard", || theirs.run(&listing).data("windows")[0]["focused"] == true);
        theirs.form.clear_journal();
        theirs.run(&format!("press b --foreground --no-auto-focus --pid {}", theirs.form.pid)).ok();
        theirs.form.logs("key", "b");
    };
    is_theirs();
    let first_session = portal_sessions(&session);
    ours.run(&format!("click Pad --foreground --pid {}", ours.form.pid)).ok();
    eventually("the click has arrived", || ours.form.has("down"));
    is_theirs();
    assert!(!ours.form.has("key") && !theirs.form.has("down"));
    assert_eq!(portal_sessions(&session), first_session);

    // As the stop button of the portal's tray icon does.
    let backend = "org.freedesktop.impl.portal.desktop.kde";
    call(&session, backend, &first_session[0], "org.freedesktop.impl.portal.Session.Close", &[]);
    eventually("the stop is noticed", || session.run("permissions status").data("granted") == false);
    ours.run(&format!("press x --foreground --pid {}", ours.form.pid)).refused("PERM_DENIED");
    session.run("permissions request").confirmed();

    ours.run(&format!("space move-window --to 1 --pid {}", ours.form.pid)).confirmed();
    ours.run("space switch --to 1 --foreground").confirmed();
    assert_eq!(call(&session, "org.kde.KWin", "/KWin", "org.kde.KWin.currentDesktop", &[]), "(2,)\n");
    ours.run(&format!("press c --foreground --no-auto-focus --pid {}", ours.form.pid)).ok();
    ours.form.logs("key", "c");

    let has_script = || {
        call(&session, "org.kde.KWin", "/Scripting", "org.freedesktop.DBus.Introspectable.Introspect", &[])
            .contains("Script0")
    };
    assert!(has_script());
    session.run("daemon stop").ok();
    eventually("the script is unloaded", || !has_script());
}

#[test]
fn a_scaled_screen_and_other_layouts() {
    let session = kwin("--scale 1.5 --layouts de,ru");
    the_pointer_is_exact(&session);
    layouts_are_typed(&session, || {
        call(&session, "org.kde.KWin", "/Layouts", "org.kde.KeyboardLayouts.setLayout", &["1"]);
    });
}

/// These need more packages and time than CI has, so `scripts/test --debian13` runs them only when they are named.
mod wide {
    use super::*;

    #[test]
    #[ignore = "wide"]
    fn file_dialogs_in_every_toolkit() {
        let session = kwin("");
        [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6].into_iter().for_each(|toolkit| file_dialogs(&session, toolkit));
    }

    #[test]
    #[ignore = "wide"]
    fn browsers() {
        [Toolkit::Chromium, Toolkit::Firefox].into_iter().for_each(|browser| pages_and_upload(&kwin(""), browser));
    }
}

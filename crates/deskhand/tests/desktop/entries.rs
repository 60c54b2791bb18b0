//! Launching by desktop entry, and relaunching. Flatpak, Snap and AppImage are stood in for by scripts.

use crate::desktop;
use deskhand_testkit::{App, Desktop, RunResult, is_running};
use serde_json::json;
use std::fs;
use std::os::unix::fs::PermissionsExt;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../deskhand-testkit/fixtures");

/// A desktop with `bin` on its PATH, where `suite` runs started.py. Gives that app's journal.
fn desktop_with_suite() -> (Desktop, App) {
    let mut desktop = desktop();
    let (journal, path) =
        (desktop.path("journal"), format!("{}:{}", desktop.path("bin").display(), desktop.environment["PATH"]));
    let variables = [("PATH", path), ("JOURNAL", journal.display().to_string()), ("PYTHONPATH", FIXTURES.into())];
    desktop.environment.extend(variables.map(|(name, value)| (name.into(), value)));
    script(&desktop, "suite", &format!("exec /usr/bin/python3 {FIXTURES}/started.py \"$@\""));
    (desktop, App::new("suite".into(), journal))
}

fn write(desktop: &Desktop, path: &str, text: &str) {
    fs::create_dir_all(desktop.path(path).parent().unwrap()).unwrap();
    fs::write(desktop.path(path), text).unwrap();
}

fn script(desktop: &Desktop, name: &str, lines: &str) {
    write(desktop, &format!("bin/{name}"), &format!("#!/bin/sh\n{lines}\n"));
    fs::set_permissions(desktop.path(&format!("bin/{name}")), fs::Permissions::from_mode(0o755)).unwrap();
}

fn entry(desktop: &Desktop, id: &str, lines: &str) {
    write(
        desktop,
        &format!(".local/share/applications/{id}.desktop"),
        &format!("[Desktop Entry]\nType=Application\n{lines}\n"),
    );
}

/// Gives the app's process id.
#[track_caller]
fn start(desktop: &Desktop, line: &str) -> u64 {
    desktop
        .run(&format!("app {line}").replacen("launch ", "launch --timeout 90s ", 1))
        .confirmed()
        .data("pid")
        .as_u64()
        .unwrap()
}

#[test]
fn an_entry_is_started_as_it_says_by_its_translated_name() {
    let (mut desktop, app) = desktop_with_suite();
    let (folder, file) = (desktop.path("bin"), desktop.path("a b.txt"));
    let exec = "Exec=env CLASS=notes suite -title %c --new -- --file=%f";
    entry(&desktop, "wine/notes", &format!("Name=Notes\nName[de]=Übersicht\nPath={}\n{exec}", folder.display()));
    write(&desktop, "a b.txt", "");
    desktop.environment.extend([("LANGUAGE".into(), "de_AT".into()), ("ELECTRON_RUN_AS_NODE".into(), "1".into())]);

    assert!(desktop.text("app list --installed").contains("Übersicht"));
    start(&desktop, "launch übersicht --open 'a b.txt' -- -x");
    let started = app.last("started");
    assert_eq!(
        started["arguments"],
        json!(["-title", "Übersicht", "--new", "-x", "--", format!("--file={}", file.display())])
    );
    assert_eq!(started["folder"], folder.to_str().unwrap());
    assert!(started["environment"]["LANGUAGE"] == "de_AT" && started["environment"]["ELECTRON_RUN_AS_NODE"].is_null());

    entry(&desktop, "memo", "Name=Memo Pad\nStartupWMClass=notes\nExec=suite");
    assert_eq!(desktop.run("see --app 'Memo Pad'").ok().data("window")["title"], "notes");

    entry(&desktop, "console", "Name=Text Mode\nTerminal=true\nExec=suite");
    desktop.run("app launch 'Text Mode'").refused("NOT_SUPPORTED");
    desktop.run("app launch wine-notes --open bin --open 'a b.txt'").refused("INVALID_ARGS");
    assert_eq!(app.all("started").len(), 1);
}

#[test]
fn an_agent_launches_the_menus_apps_and_no_others() {
    let (desktop, app) = desktop_with_suite();
    entry(&desktop, "sound", "Name=Sound Editor\nExec=env CLASS=sound suite %U");
    entry(&desktop, "helper", "Name=Helper\nNoDisplay=true\nExec=env CLASS=helper suite");
    entry(&desktop, "foreign", "Name=Foreign\nOnlyShowIn=KDE;\nExec=env CLASS=foreign suite");
    entry(&desktop, "org.xfce.mousepad", "Hidden=true");
    entry(&desktop, "org.xfce.mousepad-settings", "Hidden=true");
    script(&desktop, "sound", "exit 1");
    let mut agent = desktop.mcp("");
    let mut launch = |name: &str| {
        let step = json!({"op": "app_launch", "name": name, "open": ["http://127.0.0.1/a"], "timeout_ms": 90_000});
        agent.call("desktop_act", json!({"steps": [step]}))
    };
    for name in ["helper", "foreign", "mousepad"] {
        launch(name).fails("launch an installed app");
        assert!(!desktop.text("app list --installed").to_lowercase().lines().any(|line| line == name));
    }
    launch("sound").ok();
    assert_eq!(app.last("started")["arguments"], json!(["http://127.0.0.1/a"]));
}

#[test]
fn an_app_of_the_session_bus_is_started_by_it() {
    let desktop = desktop();
    let (home, id) = (desktop.path("").display().to_string(), "org.example.Activated");
    let source = "import os, gi\ngi.require_version('Gtk', '3.0')\nfrom gi.repository import Gtk\n\
                  app = Gtk.Application(application_id='org.example.Activated')\n\
                  app.connect('activate', lambda _: Gtk.ApplicationWindow(application=app, child=Gtk.Button()).show_all())\n\
                  app.run(__import__('sys').argv)";
    write(&desktop, "activated.py", source);
    let service =
        format!("[D-BUS Service]\nName={id}\nExec=/usr/bin/python3 {home}activated.py --gapplication-service\n");
    write(&desktop, &format!("{}/dbus-1/services/{id}.service", desktop.environment["XDG_RUNTIME_DIR"]), &service);
    entry(&desktop, id, "Name=On Demand\nDBusActivatable=true");
    let reload =
        ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ReloadConfig"];
    assert!(desktop.program("dbus-send").args(reload).output().unwrap().status.success());

    desktop.run("app launch 'On Demand' -- -x").refused("NOT_SUPPORTED");
    let first = start(&desktop, "launch 'On Demand'");
    let second = start(&desktop, &format!("relaunch --pid {first}"));
    assert!(!is_running(first) && is_running(second));
}

#[test]
fn a_window_of_another_app_of_the_same_program_is_no_answer() {
    let (mut desktop, _) = desktop_with_suite();
    desktop.environment.insert("CLASS".into(), "suite-writer".into());
    entry(&desktop, "writer", "Name=Writer\nExec=suite --writer\nStartupWMClass=suite-writer");
    entry(&desktop, "calc", "Name=Calc\nExec=suite --calc\nStartupWMClass=suite-calc");
    let writer = start(&desktop, "launch writer");
    // As if it had handed over to a process that is slow to open the window.
    script(&desktop, "suite", "exit 0");
    desktop.run("app launch calc --timeout 3500ms").fails("TIMEOUT");
    assert_eq!(start(&desktop, "launch writer"), writer);
    // The running app ignores the document.
    write(&desktop, "letter.txt", "");
    desktop.run("app launch writer --open letter.txt").ok().effect("unverifiable");
}

#[test]
#[ignore = "wide"]
fn each_app_of_an_office_suite_gets_a_window_of_its_own() {
    let desktop = desktop();
    let launch = |name: &str| desktop.run(&format!("app launch '{name}' --wait-ready --timeout 90s")).confirmed();
    let writer = launch("LibreOffice Writer");
    // Impress asks for a template, and its launcher waits for the answer.
    for name in ["libreoffice-calc", "libreoffice-impress"] {
        let other = launch(name);
        assert_eq!((other.data("app"), other.data("pid")), (&json!(name), writer.data("pid")));
        assert!([writer.window(), other.window()].iter().all(|window| desktop.x().stacking().contains(window)));
    }
}

/// Runs started.py from a folder that exists only while it runs, with the variables that a packaged app has.
fn packaged(variables: &str) -> String {
    format!(
        "root=$(mktemp -d \"$HOME/mount.XXXXXX\"); cp {FIXTURES}/started.py \"$root\"\n\
         {variables} LAUNCHER=\"$*\" /usr/bin/python3 \"$root/started.py\" \"$@\"; rm -r \"$root\""
    )
}

#[test]
fn a_packaged_app_is_started_through_its_package_each_time() {
    let (desktop, app) = desktop_with_suite();
    script(&desktop, "flatpak", &packaged("CLASS=viewer FLATPAK_ID=org.example.Suite"));
    for name in ["Editor", "Viewer"] {
        let exec = format!("Exec=flatpak run --file-forwarding --command={name} org.example.Suite @@u %U @@");
        entry(
            &desktop,
            &format!("org.example.Suite.{name}"),
            &format!("Name={name}\n{exec}\nX-Flatpak=org.example.Suite"),
        );
    }
    let launcher = || app.last("started")["environment"]["LAUNCHER"].as_str().unwrap().to_owned();
    let run = "run --file-forwarding --command=Viewer org.example.Suite";
    start(&desktop, "launch org.example.Suite.Viewer --open http://127.0.0.1/a -- -x");
    assert_eq!(launcher(), format!("{run} -x @@u http://127.0.0.1/a @@"));
    start(&desktop, "relaunch viewer");
    assert_eq!(launcher(), format!("{run} @@u @@"));

    let needs_bus = "[ \"$DBUS_SESSION_BUS_ADDRESS\" != disabled: ] || exit 1";
    script(&desktop, "snap", &format!("{needs_bus}\n{}", packaged("CLASS=chat SNAP=$root SNAP_INSTANCE_NAME=chat")));
    std::os::unix::fs::symlink("snap", desktop.path("bin/chat")).unwrap();
    entry(&desktop, "chat_chat", "Name=Chat\nExec=env HINT=entry chat %U\nX-SnapInstanceName=chat");
    let first = start(&desktop, "launch Chat");
    let second = start(&desktop, "launch Chat --new-instance -- --work");
    let third = start(&desktop, &format!("relaunch --pid {second}"));
    assert!(is_running(first) && first != second && !is_running(second) && is_running(third) && launcher() == "--work");

    script(&desktop, "Paint.AppImage", &packaged("CLASS=paint APPDIR=$root APPIMAGE=$0"));
    start(&desktop, "launch bin/Paint.AppImage -- --big");
    let paint = start(&desktop, "relaunch paint");
    assert_eq!((launcher(), app.all("started").len()), ("--big".into(), 7));

    fs::remove_file(desktop.path("bin/Paint.AppImage")).unwrap();
    fs::remove_file(desktop.path(".local/share/applications/chat_chat.desktop")).unwrap();
    desktop.run("app relaunch paint").refused("APP_NOT_FOUND");
    desktop.run(&format!("app relaunch --pid {third}")).refused("NOT_SUPPORTED");
    assert!(is_running(paint) && is_running(third));
}

#[test]
fn relaunch_leaves_no_app_closed() {
    let (desktop, _) = desktop_with_suite();
    let says = |result: RunResult, words: &str| assert!(result.json.to_string().contains(words), "{}", result.json);
    fs::copy(format!("{FIXTURES}/started.py"), desktop.path("once.py")).unwrap();
    let once = start(&desktop, "launch env -- CLASS=once /usr/bin/python3 once.py");
    fs::remove_file(desktop.path("once.py")).unwrap();
    says(desktop.run("app relaunch once").refused("NOT_SUPPORTED"), "is gone");
    assert!(is_running(once));

    // What a Flatpak's app has started is not that app.
    entry(&desktop, "org.example.Store", "Name=Store\nExec=suite\nX-Flatpak=org.example.Store");
    let game = start(&desktop, "launch env -- CLASS=game FLATPAK_ID=org.example.Store suite");
    desktop.run("app relaunch game").refused("NOT_SUPPORTED");
    assert!(is_running(game));

    let editor = start(&desktop, "launch mousepad");
    let again = desktop.run("app relaunch mousepad --cdp --timeout 90s").effect("partial");
    assert!(!is_running(editor) && is_running(again.data("pid").as_u64().unwrap()));
    says(again, "runs again");
}

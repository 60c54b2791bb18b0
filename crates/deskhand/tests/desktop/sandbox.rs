//! What a sandbox leaves of the person's files, its private home, and how it is reset and repaired.

use crate::hostile::kill_service;
use crate::{PROGRAM, desktop};
use deskhand_testkit::{Desktop, Toolkit, chromium_flags, is_running, starts};
use std::fs;
use std::path::Path;
use std::process::Stdio;

fn state(desktop: &Desktop) -> serde_json::Value {
    desktop.run("sandbox list").ok().data("sandboxes")[0]["state"].clone()
}

#[test]
fn browsers_leave_the_persons_profile_and_cache_alone() {
    let mut desktop = desktop();
    desktop.environment.insert("XRE_START_OFFLINE".into(), "1".into());
    let (profiles, profile) = (desktop.path(".mozilla/firefox"), desktop.path(".mozilla/firefox/own"));
    fs::create_dir_all(&profile).unwrap();
    fs::write(profiles.join("profiles.ini"), "[Profile0]\nName=default\nIsRelative=1\nPath=own\nDefault=1\n").unwrap();
    let is_untouched = || [&profiles, &profile].map(|folder| fs::read_dir(folder).unwrap().count()) == [2, 0];

    desktop.text("sandbox run -- firefox --offline --headless --screenshot about:blank");
    assert!(desktop.path("screenshot.png").exists() && is_untouched());
    desktop.run("--sandbox default app launch firefox --wait-ready --timeout 60s -- --offline about:blank").ok();
    assert!(is_untouched() && !desktop.path(".cache/mozilla").exists());

    // Chromium uses ~/.cache only for a profile in its default place.
    let flags = chromium_flags("".as_ref()).replace("--user-data-dir=", "");
    desktop.run(&format!("--sandbox default app launch chromium -- {flags} about:blank")).ok();
    let own = Path::new(&desktop.environment["CHROME_CONFIG_HOME"]).join("chromium/Default/Cache");
    assert!(starts(|| own.exists()) && !desktop.path(".cache/chromium").exists());
}

#[test]
fn stopping_lets_an_app_remove_its_lock_file() {
    let desktop = desktop();
    desktop.script("report.py writer");
    desktop.await_window("--app writer", "--text P1K1");
    let is_locked = || {
        let mut files = fs::read_dir(desktop.path("")).unwrap();
        files.any(|file| file.unwrap().file_name().to_string_lossy().starts_with(".~lock."))
    };
    // Under a modal dialog, its window ignores a request to close.
    desktop.run("menu click --path 'Help > About LibreOffice' --timeout 30s").ok();
    assert!(starts(|| desktop.x().stacking().len() == 2) && is_locked());

    desktop.run("sandbox stop").ok();
    assert!(!is_locked());
}

#[test]
fn a_sandbox_that_has_lost_a_service_is_broken_until_it_is_started() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    assert_eq!(state(&desktop), "running");

    kill_service(&desktop, "openbox");
    assert_eq!(state(&desktop), "broken");
    assert!(desktop.text("sandbox list").contains("its window manager has ended"));
    assert_eq!(desktop.run("sandbox start").ok().data("state"), "running");
    let x = desktop.x();
    x.activate(form.window);
    assert!(starts(|| x.active() == form.window));
    desktop.run(&format!("click button:Save --pid {}", form.pid)).ok();
    form.logs("click", "Save");

    for service in ["--nopidfile", "Xvfb"] {
        kill_service(&desktop, service);
        assert_eq!(state(&desktop), "broken");
        assert_eq!(desktop.run("sandbox start").ok().data("state"), "running");
        desktop.run("--sandbox default window list").ok();
    }
    assert!(!is_running(form.pid));
}

/// The output of a script in a sandbox, which must succeed.
#[track_caller]
fn sh(desktop: &Desktop, options: &str, script: &str) -> String {
    let ran = desktop.command(&format!("sandbox run {options} -- sh -ec")).args([script, PROGRAM]).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap().trim().into()
}

#[test]
fn a_reset_ends_every_app_and_restores_the_home_as_it_started() {
    let desktop = desktop();
    sh(&desktop, "--sandbox default", "mkdir 'my template'; echo first >'my template/notes'");
    let started = desktop.run("sandbox start own --home-from 'my template'").ok();
    let home = Path::new(started.data("home").as_str().unwrap());
    desktop.run("--sandbox own app launch mousepad --wait-ready --timeout 60s").ok();
    let pid = desktop.run("--sandbox own window list").data("windows")[0]["pid"].clone();
    assert_eq!(fs::read_link(format!("/proc/{pid}/cwd")).unwrap(), home);
    let seen = desktop.run("--sandbox own see").ok();
    let old = seen.rows().iter().find_map(|row| row["id"].as_str()).unwrap().to_owned();
    desktop.run("--sandbox own clipboard set copied").ok();
    let script = "cd; echo second >notes; mkdir -p new/inner; chmod 500 new; setsid sleep 600 >&- 2>&- & echo $!";
    let detached = sh(&desktop, "--sandbox own", script).parse().unwrap();
    // As after `eval "$(deskhand sandbox env own)"`. It outlives its connection to the display.
    let variables = started.data("env").as_object().unwrap().iter().map(|(name, own)| (name, own.as_str().unwrap()));
    let app = "import time, tkinter; tkinter.Tk(className='unmarked').update(); time.sleep(600)";
    let mut unmarked = desktop.program("/usr/bin/python3").args(["-c", app]).envs(variables).spawn().unwrap();
    let variable = |name: &str| started.data("env")[name].as_str().unwrap();
    let visit = format!(
        "import os; os.environ.update(DISPLAY={:?}, XAUTHORITY={:?}); ",
        variable("DISPLAY"),
        variable("XAUTHORITY")
    );
    let mut visitor = desktop.program("/usr/bin/python3");
    // It ends when this test closes its input.
    let script = visit + &app.replace("unmarked", "visitor").replace("time.sleep(600)", "input()");
    let mut visitor = visitor.args(["-c", &script]).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(starts(|| ["unmarked", "visitor"]
        .iter()
        .all(|app| desktop.text("--sandbox own window list").contains(app))));
    assert_eq!(fs::read_to_string(desktop.path("my template/notes")).unwrap(), "first\n");
    fs::write(desktop.path("my template/notes"), "third").unwrap();

    // The script that asks for the reset goes on, with the same variables.
    let script = r#""$0" sandbox reset own >&2; cat ~/notes; xclip -o -selection clipboard || echo empty; xset q >&2"#;
    assert_eq!(sh(&desktop, "--sandbox own", script), "first\nempty");

    assert!(!home.join("new").exists() && !is_running(detached) && !is_running(unmarked.id().into()));
    assert!(is_running(visitor.id().into()));
    let _ = (unmarked.wait(), visitor.wait());
    desktop.run("--sandbox own app launch mousepad --wait-ready --timeout 60s --session other").ok();
    desktop.run("--sandbox own see --session other").ok();
    desktop.run(&format!("--sandbox own click {old}")).refused("STALE_REF");
    desktop.run("--sandbox own type text").kind("no_target");
    let window = seen.data("window")["id"].as_str().unwrap();
    desktop.run(&format!("--sandbox own type text --window-id {window}")).refused("WINDOW_NOT_FOUND");
    desktop.run("sandbox stop own").ok();
    assert!(!home.exists());
}

#[test]
fn a_private_home_hides_the_persons_folders_and_keeps_their_policy() {
    let mut desktop = desktop();
    desktop.configure("[policy]\nread_only = true");
    sh(
        &desktop,
        "--sandbox default",
        "mkdir -p t/.config/deskhand; echo 'version = 1' >t/.config/deskhand/config.toml",
    );
    let own = |folder| desktop.path(folder).display().to_string();
    let variables =
        [("XDG_DATA_HOME", own("data")), ("GNUPGHOME", own("keys")), ("XDG_DATA_DIRS", own("x:/usr/share"))];
    desktop.environment.extend(variables.map(|(name, value)| (name.into(), value)));
    let models = desktop.run("ocr status").json["data"].to_string();

    let script = r#"echo "${XDG_DATA_HOME#$HOME} $GNUPGHOME $XDG_DATA_DIRS"; "$0" -j ocr status
        env -i HOME="$HOME" "$0" config show; "$0" clipboard set x 2>&1 || true"#;
    let said = sh(&desktop, "--home-from t", script);

    assert!(said.starts_with("/.local/share  /usr/share\n") && said.contains(&models), "{said}");
    assert!(said.contains("read_only = true") && said.contains("POLICY_DENIED"), "{said}");
}

#[test]
fn a_sandbox_never_has_another_home_than_was_asked_for() {
    let desktop = desktop();
    fs::write(desktop.path("mine"), "").unwrap();
    desktop.run("sandbox start --private-home").fails("INVALID_ARGS");
    desktop.run("sandbox run --sandbox default --private-home -- true").fails("INVALID_ARGS");
    desktop.run("sandbox start other --home-from mine").fails("INVALID_ARGS");
    desktop.run("sandbox reset other").kind("no_sandbox");
    assert!(desktop.run("sandbox reset default").ok().data("home").is_null() && desktop.path("mine").exists());

    let desktop = Desktop::start(PROGRAM, "--private-home");
    let work = Path::new(&desktop.environment["HOME"]).join("work");
    fs::write(&work, "").unwrap();
    kill_service(&desktop, "Xvfb");
    assert_eq!(desktop.run("sandbox start").ok().data("home"), &desktop.environment["HOME"]);
    assert!(work.exists());
    kill_service(&desktop, "Xvfb");
    assert_eq!(desktop.run("sandbox reset").ok().data("state"), "running");
    assert!(!work.exists());
}

#[test]
#[ignore = "wide"]
fn a_fuse_mount_whose_server_has_gone_does_not_keep_a_sandbox() {
    let desktop = desktop();
    desktop.run("sandbox start own --private-home").ok();
    // The server lasts until it has given the folder's attributes, which the kernel may keep for that many seconds.
    let script = r#"cd "$XDG_RUNTIME_DIR"; echo "$PWD"; _FUSE_COMMFD=0 python3 -c '
import errno, os, socket, struct, subprocess
for folder, seconds in ("uncached", 0), ("cached", 3600):
    os.mkdir(folder)
    ours, theirs = socket.socketpair()
    subprocess.run(["fusermount3", folder], stdin=theirs, check=True)
    device = socket.recv_fds(ours, 1, 1)[1][0]
    stat = subprocess.Popen(["stat", folder], stdout=subprocess.DEVNULL)
    INIT, GETATTR, opcode = 26, 3, None
    attributes = struct.pack("Q8xQ52x4I12x", seconds, 1, 0o40700, 2, os.getuid(), os.getgid())
    while opcode != GETATTR:
        opcode, request = struct.unpack_from("4xIQ", os.read(device, 1 << 20))
        reply = {INIT: struct.pack("2I16x", 7, 22), GETATTR: attributes}.get(opcode, b"")
        os.write(device, struct.pack("IiQ", 16 + len(reply), 0 if reply else -errno.ENOSYS, request) + reply)
    assert stat.wait() == 0'"#;
    let runtime = sh(&desktop, "--sandbox own", script);
    let runtime = Path::new(&runtime);
    assert_eq!(fs::metadata(runtime.join("uncached")).unwrap_err().kind(), std::io::ErrorKind::NotConnected);
    assert!(runtime.join("cached").is_dir());

    desktop.run("sandbox stop own").ok();

    assert!(!runtime.exists());
}

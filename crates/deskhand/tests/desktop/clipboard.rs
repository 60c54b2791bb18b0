//! The clipboard and `paste`, judged by xclip and by the apps.

use crate::{desktop, for_each_toolkit};
use deskhand_testkit::{Desktop, RunResult, Signal, Toolkit, eventually, is_running, signal, starts};
use serde_json::json;
use std::fs;
use std::process::Stdio;

pub fn pasted(desktop: &Desktop, target: &str) -> Vec<u8> {
    desktop.program("xclip").args(["-o", "-selection", "clipboard", "-t", target]).output().unwrap().stdout
}

/// Every format of fixtures/copier.py.
pub fn is_the_persons(desktop: &Desktop) -> bool {
    let own = pasted(desktop, "application/x-own");
    own.iter().copied().eq((0..=255).cycle().take(2_048_000))
        && pasted(desktop, "UTF8_STRING") == "the person's é".as_bytes()
        && pasted(desktop, "text/html") == b"<i>theirs</i>"
}

pub fn copy_as_the_person(desktop: &Desktop) {
    let copier = desktop.script("copier.py");
    eventually("it is copied", || copier.has("ready") && is_the_persons(desktop));
}

#[test]
fn any_format_of_any_size_goes_both_ways() {
    let desktop = desktop();
    let daemon = desktop.run("daemon start --idle-timeout 3s").data("pid").as_u64().unwrap();
    assert_eq!(desktop.run("clipboard get").ok().data("formats"), &json!([]));
    desktop.run("clipboard set 'café 😀'").confirmed();
    assert!(pasted(&desktop, "UTF8_STRING") == "café 😀".as_bytes() && pasted(&desktop, "STRING") == b"caf\xe9 ?");
    desktop.run("clipboard set '<p>a &amp; <b>b</b></p>' --mime text/html").confirmed();
    assert!(pasted(&desktop, "text/html").starts_with(b"<p>") && pasted(&desktop, "UTF8_STRING") == b"a & b");

    let large: Vec<_> = (0..11u32 << 20).map(|index| (index % 251) as u8).collect();
    fs::write(desktop.path("a b.png"), &large).unwrap();
    desktop.run("clipboard set --file 'a b.png'").refused("LIMIT_EXCEEDED");
    desktop.run("clipboard set --file 'a b.png' --allow-large").confirmed();
    assert!(pasted(&desktop, "image/png") == large);
    desktop.run("clipboard get").fails("LIMIT_EXCEEDED");
    desktop.run("clipboard set --files 'a b.png'").confirmed();
    assert_eq!(
        pasted(&desktop, "text/uri-list"),
        format!("file://{}a%20b.png\r\n", desktop.path("").display()).as_bytes()
    );
    assert_eq!(desktop.run("clipboard get").data("files"), &json!([desktop.path("a b.png")]));
    desktop.run("clipboard set a --no-remote").refused("NOT_SUPPORTED");
    desktop
        .mcp("")
        .call("desktop_driver", json!({"tool": "clipboard_get", "args": {"out": "x"}}))
        .fails("POLICY_DENIED");

    // Its idle time goes by twice.
    std::thread::sleep(std::time::Duration::from_secs(6));
    assert!(is_running(daemon) && !pasted(&desktop, "text/uri-list").is_empty());
    desktop.run("clipboard clear").confirmed();
    assert!(pasted(&desktop, "TARGETS").is_empty());
    eventually("the daemon has exited", || !is_running(daemon));

    copy_as_the_person(&desktop);
    assert_eq!(desktop.run("clipboard get").ok().data("text"), "the person's é");
    desktop.run("clipboard get --mime application/x-own --out own.bin").ok();
    assert_eq!(fs::read(desktop.path("own.bin")).unwrap(), pasted(&desktop, "application/x-own"));
    desktop.run("clipboard get --mime image/png").fails("ELEMENT_NOT_FOUND");
    for line in ["clipboard save", "clipboard set other", "clipboard restore"] {
        desktop.run(line).ok();
    }
    assert!(is_the_persons(&desktop));
}

for_each_toolkit!(a_paste_arrives_and_the_persons_clipboard_comes_back: qt5; wide: gtk3 gtk4 qt6 chromium firefox);
fn a_paste_arrives_and_the_persons_clipboard_comes_back(toolkit: Toolkit) {
    let desktop = desktop();
    let (form, user) = (desktop.form(toolkit), desktop.user_typing_on_top());
    copy_as_the_person(&desktop);
    assert_eq!(user.disturbances(), ["clipboard changed"]);
    let text = "Zoë 日本語\n".repeat(30) + "end";
    assert_eq!(
        desktop.run_with_input("paste --stdin --on textfield:Notes", text.as_bytes()).confirmed().data("restored"),
        true
    );
    form.logs("Notes", text);
    assert!(is_the_persons(&desktop));
    desktop.run("paste --on textfield:Name").confirmed();
    form.logs("Name", "the person's é");
    desktop.run("paste abcdef --on textfield:Code").effect("partial");
    if toolkit.is_browser() {
        desktop.run("see --no-elements --screenshot own.png --max-image-dimension 40").ok();
        desktop.run("paste --file own.png --on textfield:Rich").ok();
        form.logs_matching("pasted", "an image", |types| {
            types.as_array().is_some_and(|types| types.contains(&json!("image/png")))
        });
    }
    assert!(is_the_persons(&desktop));
    user.assert_undisturbed();
}

#[test]
fn a_slow_owner_outlives_a_read_that_gives_up() {
    let desktop = desktop();
    let pasted = || desktop.program("xclip").args(["-o", "-selection", "clipboard"]).output().unwrap().stdout;
    std::fs::write(desktop.path("copied"), "mine").unwrap();
    let mut owner = desktop.program("xclip");
    let mut owner = owner
        .args(["-quiet", "-selection", "clipboard", "copied"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    deskhand_testkit::eventually("it is copied", || pasted() == b"mine");
    desktop.daemon();

    deskhand_testkit::signal(owner.id().into(), deskhand_testkit::Signal::STOP);
    assert_ne!(desktop.run("clipboard get --timeout 200ms").status, 0);
    deskhand_testkit::signal(owner.id().into(), deskhand_testkit::Signal::CONT);
    assert_eq!([pasted(), pasted()], [b"mine", b"mine"]);
    owner.kill().and_then(|()| owner.wait()).unwrap();
}

#[test]
fn what_the_person_copies_during_a_paste_stays() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    desktop.run("clipboard set before").confirmed();
    desktop.run("paste ignored --on button:Save").effect("suspected_noop");
    let paste = |text: &str| {
        let pasting = desktop
            .command(&format!("-j paste {text} --on textfield:Name --restore-delay 4s"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        form.logs_matching("Name", text, |name| name.as_str().is_some_and(|name| name.ends_with(text)));
        pasting
    };
    let mut cancelled = paste("one");
    cancelled.kill().and_then(|()| cancelled.wait()).unwrap();
    eventually("it is put back", || pasted(&desktop, "UTF8_STRING") == b"before");

    let pasting = paste("two");
    copy_as_the_person(&desktop);
    assert_eq!(RunResult::from("paste", &pasting.wait_with_output().unwrap()).confirmed().data("restored"), false);
    assert!(is_the_persons(&desktop));
}

#[test]
fn a_busy_page_never_gets_the_persons_clipboard() {
    let desktop = desktop();
    let (line, page) = desktop.fixture(Toolkit::Chromium, "page=busy_paste.html");
    desktop.spawn(&line);
    assert!(starts(|| page.has("ready")));
    desktop.await_window("--window-title Busy", "--on textfield:Keys");
    copy_as_the_person(&desktop);
    for (options, text) in [("", "a"), ("--timeout 1500", "aa")] {
        desktop.run(&format!("paste a --on textfield:Keys {options}"));
        assert!(is_the_persons(&desktop));
        page.logs("Keys", text);
    }
}

#[test]
fn a_paste_that_a_busy_page_has_yet_to_handle_does_not_get_later_content() {
    let desktop = desktop();
    let (line, page) = desktop.fixture(Toolkit::Chromium, "page=busy_paste.html");
    desktop.spawn(&line);
    assert!(starts(|| page.has("ready")));
    desktop.await_window("--window-title Busy", "--on textfield:Keys");
    desktop.run("paste a --on textfield:Keys").confirmed();
    desktop.run("paste b --on textfield:Keys --timeout 1500").fails("TIMEOUT");
    desktop.run("paste c --on textfield:Keys --timeout 20s").confirmed();
    page.logs("Keys", "abc");
}

#[test]
fn a_denied_apps_clipboard_is_refused_on_every_route() {
    let desktop = desktop();
    desktop.run("app launch mousepad --wait-ready").ok();
    copy_as_the_person(&desktop);
    desktop.configure("[policy]\ndenied_apps = [' Copier.desktop, python3 ']");
    for _ in ["as they copied it", "as it was put back"] {
        for line in [
            "paste",
            "press ctrl+v",
            "press shift+Insert",
            "menu click --path 'Edit > Paste'",
            "menu click --path 'Edit > Paste Special > Paste as Column'",
        ] {
            desktop.run(line).refused("POLICY_DENIED");
        }
        desktop.run("menu click --on textfield: --path Paste").fails("POLICY_DENIED");
        desktop.run("click textfield: --button middle").fails("POLICY_DENIED");
        desktop.run("clipboard get").fails("POLICY_DENIED");
        desktop.run("clipboard get --no-remote").fails("POLICY_DENIED");
        desktop.run("paste x --on textfield:").confirmed();
        assert!(is_the_persons(&desktop));
    }
    desktop.run("press ctrl+a ctrl+c").ok();
    eventually("the document has only what was ours", || pasted(&desktop, "UTF8_STRING") == b"xx");
    desktop.run("press End ctrl+v").confirmed();

    // The process that the X server knows of has ended, since xclip forks.
    let copy =
        desktop.program("sh").args(["-c", "printf theirs | xclip -selection clipboard >/dev/null 2>&1"]).status();
    assert!(copy.unwrap().success());
    eventually("it is copied", || pasted(&desktop, "UTF8_STRING") == b"theirs");
    assert_eq!(desktop.run("clipboard get").data("text"), "theirs");
    desktop.configure("[policy]\ndenied_apps = ['xclip']");
    desktop.run("clipboard get").fails("POLICY_DENIED");
    desktop.run("app launch xfce4-terminal --wait-ready").ok();
    for item in ["Paste", "Paste Selection"] {
        desktop.run(&format!("menu click --path 'Edit > {item}'")).fails("POLICY_DENIED");
    }
}

#[test]
fn a_secret_that_was_put_back_goes_with_its_password_manager() {
    let desktop = desktop();
    let (form, manager) = (desktop.form(Toolkit::Gtk3), desktop.script("copier.py secret"));
    eventually("it is copied", || manager.has("ready") && is_the_persons(&desktop));
    desktop.run("paste ours --on textfield:Name").confirmed();
    desktop.run("press ctrl+v --on textfield:Name").refused("PERM_DENIED");
    assert!(is_the_persons(&desktop) && form.last("Name") == "ours");
    desktop.run("app launch mousepad --wait-ready").ok();
    desktop.run("menu click --path 'Edit > Paste'").refused("PERM_DENIED");
    signal(manager.last("ready").as_u64().unwrap(), Signal::TERM);
    eventually("the secret is gone", || pasted(&desktop, "TARGETS").is_empty());
}

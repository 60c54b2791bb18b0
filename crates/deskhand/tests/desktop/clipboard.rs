//! The clipboard and `paste`, judged by xclip and by the apps.

use crate::{desktop, in_each};
use deskhand_testkit::{Desktop, Ran, Toolkit, eventually, is_running};
use serde_json::json;
use std::fs;
use std::process::Stdio;

fn pasted(desktop: &Desktop, target: &str) -> Vec<u8> {
    desktop.program("xclip").args(["-o", "-selection", "clipboard", "-t", target]).output().unwrap().stdout
}

/// Every format of fixtures/copier.py.
fn is_the_persons(desktop: &Desktop) -> bool {
    let own = pasted(desktop, "application/x-own");
    own.iter().copied().eq((0..=255).cycle().take(2_048_000))
        && pasted(desktop, "UTF8_STRING") == "the person's é".as_bytes()
        && pasted(desktop, "text/html") == b"<i>theirs</i>"
}

fn copy_as_the_person(desktop: &Desktop) {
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

in_each!(a_paste_arrives_and_the_persons_clipboard_comes_back: qt5; wide: gtk3 gtk4 qt6 chromium firefox);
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
        form.logs_such("pasted", "an image", |types| {
            types.as_array().is_some_and(|types| types.contains(&json!("image/png")))
        });
    }
    assert!(is_the_persons(&desktop));
    assert_eq!(user.disturbances(), [""; 0]);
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
        form.logs_such("Name", text, |name| name.as_str().is_some_and(|name| name.ends_with(text)));
        pasting
    };
    let mut cancelled = paste("one");
    cancelled.kill().and_then(|()| cancelled.wait()).unwrap();
    eventually("it is put back", || pasted(&desktop, "UTF8_STRING") == b"before");

    let pasting = paste("two");
    copy_as_the_person(&desktop);
    assert_eq!(Ran::from("paste", &pasting.wait_with_output().unwrap()).confirmed().data("restored"), false);
    assert!(is_the_persons(&desktop));
    desktop.configure("[policy]\ndenied_apps = ['copier']");
    desktop.run("clipboard get").fails("POLICY_DENIED");
    desktop.run("paste --on textfield:Email").refused("POLICY_DENIED");
}

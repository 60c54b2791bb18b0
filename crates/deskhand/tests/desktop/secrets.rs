//! Secrets by name, judged by an app's journal and by what pages tell their servers.

use crate::remote::{ssh, sshd};
use crate::{PROGRAM, Subtests, bounds, desktop, picture};
use deskhand_testkit::{Desktop, Service, Toolkit, chromium_flags, eventually};
use std::cell::RefCell;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

const VALUE: &str = r#"k"iwi Zebra\47&é"#;

fn store(desktop: &Desktop, place: &str) {
    desktop.run_with_input(&format!("config secret set {place}"), format!("\u{feff}{VALUE}\r\n").as_bytes()).ok();
}

#[track_caller]
fn assert_masked(shown: &str) {
    assert!(shown.contains("secret:") && !shown.contains("iwi") && !shown.contains("Zebra"), "{shown}");
}

#[test]
fn a_secret_reaches_its_app_and_no_result() {
    let (desktop, mut subtests) = (desktop(), Subtests::default());
    let form = desktop.form(Toolkit::Gtk3);
    store(&desktop, &format!("pw --app {}", form.name));
    let traced = format!("--session s --app {}", form.name);

    subtests.run("only its app gets it", || {
        store(&desktop, &format!("other --app '{} form'", form.name));
        desktop.run("type --secret other --on textfield:Name").refused("POLICY_DENIED").kind("secret");
        desktop.run("config secret remove other").ok();
        assert!(!form.has("Name"));
        desktop.run("session start s --record-text").ok();
        assert_masked(
            &desktop.run(&format!("type --secret pw --on textfield:Name {traced}")).confirmed().json.to_string(),
        );
        form.logs("Name", VALUE);
        desktop.run(&format!("type --secret pw --on textfield:Password --return {traced}")).ok();
        form.logs("submit", "Password");
        form.logs("Password", VALUE);
    });
    subtests.run("it is masked by a new daemon and without one", || {
        desktop.run("press ctrl+a ctrl+c --on textfield:Name").ok();
        desktop.run("daemon stop").ok();
        for line in ["see", "get textfield:Name --no-remote"] {
            assert_masked(&desktop.text(&format!("{line} {traced}")));
        }
        assert_masked(&desktop.text("clipboard get"));
        assert_masked(&std::fs::read_to_string(desktop.path(".local/state/deskhand/traces/s/trace.jsonl")).unwrap());
        assert_eq!(desktop.path(".config/deskhand/secrets.toml").metadata().unwrap().permissions().mode() & 0o077, 0);
    });
    subtests.run("its field is painted over", || {
        desktop.run(&format!("see --screenshot form.png {traced}")).ok();
        let ([x, y, width, height], (across, _, pixels)) =
            (bounds(&desktop, &format!("textfield:Name' --app '{}", form.name)), picture(&desktop.path("form.png")));
        let middle = &pixels[(y + height / 2) as usize * across + x as usize..][..width as usize];
        assert!(middle.iter().all(|pixel| *pixel == [128; 3]));
    });
    subtests.run("a command gives it, and it is not stored", || {
        std::fs::write(desktop.path("vault"), format!("{VALUE}\nuser: ada\n")).unwrap();
        desktop.run(&format!("config secret set pw --app {} -- sh -c 'cat ~/vault'", form.name)).ok();
        desktop.run(&format!("type --secret pw --on textfield:Email {traced}")).confirmed();
        form.logs("Email", VALUE);
        desktop.run("daemon stop").ok();
        assert_masked(&desktop.text(&format!("see {traced}")));
        let holders =
            desktop.program("grep").args(["-rlD", "skip", "Zebra", ".config", ".local", "r"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&holders.stdout), "");
        std::fs::remove_file(desktop.path("vault")).unwrap();
        desktop.run(&format!("see --no-remote {traced}")).fails("PERM_DENIED").kind("secret");
    });
}

#[test]
fn a_misspelt_app_gets_a_warning_and_a_wrong_edit_gets_its_line() {
    let desktop = desktop();
    let warnings = |app: &str| {
        desktop.run_with_input(&format!("config secret set pw --app {app}"), b"4711").ok().json["warnings"].to_string()
    };
    assert!(warnings("mosepad").to_lowercase().contains(r#"did you mean \"mousepad"#));
    assert_eq!([warnings("Mousepad"), warnings("xterm")], ["null"; 2]);

    let file = desktop.path(".config/deskhand/secrets.toml");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("\"4711\"", "4711")).unwrap();
    let error = desktop.run("config validate").fails("INVALID_ARGS").json["error"]["message"].to_string();
    let (_, why) = error.split_once("secrets.toml").unwrap();
    assert!(why.contains("line 6: the field `value`") && !why.contains("4711"), "{error}");
}

#[test]
fn a_secret_is_stored_through_ssh_and_a_private_home_hides_no_password_manager() {
    let desktop = desktop();
    let (_sshd, port) = sshd(&desktop);
    let mut far = desktop.command(&format!("--host 127.0.0.1:{port} config secret set far --app mousepad"));
    far.env("DESKHAND_SSH", ssh(&desktop)).env("DESKHAND_HOST_PROGRAM", PROGRAM).env("XDG_CONFIG_HOME", "/none");
    let mut far = far.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    far.stdin.take().unwrap().write_all(b"from afar").unwrap();
    assert!(far.wait().unwrap().success());
    for bad in ["", "\n", "two\nlines"] {
        desktop.run_with_input("config secret set far --app mousepad", bad.as_bytes()).fails("INVALID_ARGS");
    }

    std::fs::write(desktop.path("vault"), VALUE).unwrap();
    desktop.run("config secret set near --app mousepad -- sh -c 'cat ~/vault'").ok();
    desktop.run("sandbox start own --private-home").ok();
    let file = desktop.path("typed.txt");
    std::fs::write(&file, "").unwrap();
    desktop.run(&format!("--sandbox own app launch mousepad --wait-ready --open {}", file.display())).ok();
    for line in ["type --secret far", "type --secret near", "menu click --path 'File > Save'"] {
        desktop.run(&format!("--sandbox own {line}")).ok();
    }
    eventually("both are saved", || std::fs::read_to_string(&file).unwrap() == format!("from afar{VALUE}"));
}

/// A site whose pages tell it each field's content, as `NAME=CONTENT`.
struct Site {
    service: Service,
    told: RefCell<Vec<String>>,
}

impl Site {
    fn start(body: String) -> Self {
        let page = format!(
            "<!doctype html><meta charset=utf-8><title>Bank</title>{body}<script>addEventListener('input', ({{target}}) =>
             fetch('/told', {{method: 'POST', body: JSON.stringify(target.ariaLabel + '=' + target.value)}}))</script>"
        );
        let service = Service::with_heads(move |_, _| (200, "Content-Type: text/html\r\n".into(), page.clone()));
        Self { service, told: RefCell::default() }
    }

    fn told(&self) -> Vec<String> {
        let new = self.service.take().into_iter().filter_map(|(_, body)| body.as_str().map(String::from));
        self.told.borrow_mut().extend(new);
        self.told.borrow().clone()
    }
}

/// `open` shows an address in a browser that is called `app`.
fn only_its_origin_gets_a_secret(desktop: &Desktop, app: &str, open: impl Fn(&str)) {
    let advert = Site::start("<body role=application><input aria-label=Offer>".into());
    let bank = Site::start(format!(
        "<input aria-label=PIN type=password id=pin>
         <input aria-label=Token oninput='value.endsWith(`é`) && console.log(document.title = value)'>
         <iframe src='{}'></iframe><iframe srcdoc='<input aria-label=Inline>'></iframe>",
        advert.service.url
    ));
    store(desktop, &format!("pw --app {app} --origin {}", bank.service.url));
    store(desktop, &format!("framed --app {app} --origin {}", advert.service.url));
    open(&bank.service.url);
    desktop.await_window(&format!("--app {app}"), "--on textfield:Offer");

    for field in ["Offer", "Inline"] {
        desktop.run(&format!("type --secret pw --on textfield:{field}")).refused("POLICY_DENIED").kind("secret");
    }
    desktop.run("type --secret framed --on textfield:PIN").refused("POLICY_DENIED");
    desktop.run("type --secret pw --on textfield:PIN").ok();
    assert_masked(&desktop.run("type --secret pw --on textfield:Token").confirmed().json.to_string());
    eventually("the bank has both", || {
        ["PIN", "Token"].iter().all(|own| bank.told().contains(&format!("{own}={VALUE}")))
    });
    assert_masked(&desktop.text("see"));
    assert_eq!(advert.told(), [""; 0]);

    desktop.run("type --secret framed --on textfield:Offer").confirmed();
    eventually("the frame has its own", || advert.told().contains(&format!("Offer={VALUE}")));
    desktop.run("press ctrl+l").ok();
    eventually("the page has lost the focus", || {
        desktop.run("is textfield:Offer --property focused").data("result") == false
    });
    desktop.run("type --secret framed").refused("POLICY_DENIED");
    desktop.run("type --secret framed --on textfield:Offer --clear").confirmed();
}

#[test]
fn only_its_origin_gets_a_secret_in_chromium() {
    let desktop = desktop();
    only_its_origin_gets_a_secret(&desktop, "chromium", |url| {
        let flags = chromium_flags(&desktop.path("profile"));
        desktop.run(&format!("app launch chromium --cdp --timeout 90s -- {flags} {url}")).confirmed();
    });
    for line in [
        "eval pin.value",
        "eval 'encodeURIComponent(pin.value)'",
        "eval 'throw pin.value'",
        "console --limit 1",
        "list",
    ] {
        assert_masked(&desktop.text(&format!("browser {line}")));
    }
    desktop.run("browser text --selector 'input[value^=k]'").fails("POLICY_DENIED");
}

#[test]
#[ignore = "wide"]
fn only_its_origin_gets_a_secret_in_firefox() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Firefox);
    only_its_origin_gets_a_secret(&desktop, &form.name, |url| {
        desktop.run("press ctrl+l").ok();
        desktop.run(&format!("type {url} --return"));
    });
}

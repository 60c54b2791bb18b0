use crate::harness::*;
use deskhand_fake::FakeApp;
use deskhand_model::{Clip, Clock, PLAIN_TEXT};
use serde_json::json;

const FORM: &str = "textfield Name [focused]\ntextfield PIN [secure]";
const THEIRS: &str = "the person's";

/// The form, and an app in which the person has copied something.
fn desktop(form: FakeApp, secret: bool) -> Harness {
    let harness = Harness::with(form);
    harness.desktop.start(FakeApp::new("text Vault").named("vault", "Vault"));
    harness.desktop.script(2, |ui| ui.copy(vec![Clip::new(PLAIN_TEXT, THEIRS.as_bytes())], secret));
    harness
}

/// It handles ctrl+v this much later, and answers meanwhile, as a browser does for a busy page.
fn busy_for(time: u64) -> FakeApp {
    FakeApp::new(FORM).on("key ctrl+v", move |ui| ui.after(millis(time), |ui| ui.paste()))
}

/// Lets time pass, and has the engine look at the clipboard after each second.
fn wait(harness: &Harness, seconds: u64) {
    for _ in 0..seconds {
        harness.desktop.clock.sleep(millis(1000));
        harness.run("clipboard get");
    }
}

fn name(harness: &Harness) -> String {
    harness.desktop.script(1, |ui| ui.node("Name").value.clone().unwrap())
}

#[test]
fn a_busy_app_gets_ours_while_all_others_have_the_persons_back() {
    for (busy, options) in [(3000, ""), (3000, "--timeout 500"), (90_000, "")] {
        let harness = desktop(busy_for(busy), false);
        harness.run(&format!("paste ours --on textfield:Name {options}"));
        assert_eq!(harness.desktop.clipboard_text(), THEIRS);
        wait(&harness, 105);
        assert_eq!(name(&harness), "ours", "{busy} {options}");
        harness.desktop.script(1, |ui| ui.paste());
        assert_eq!(name(&harness), format!("ours{THEIRS}"));
    }
}

#[test]
fn where_readers_are_not_known_the_persons_content_waits_for_the_app() {
    let hanging = FakeApp::new(FORM).on("key ctrl+v", |ui| {
        ui.behaviour().hung = true;
        ui.after(millis(60_000), |ui| {
            ui.paste();
            ui.behaviour().hung = false;
        });
    });
    for app in [busy_for(20_000), hanging] {
        let harness = desktop(app, false);
        harness.desktop.become_secretive();
        harness.run("paste ours --on textfield:Name");
        wait(&harness, 62);
        assert_eq!([name(&harness), harness.desktop.clipboard_text()], ["ours", THEIRS]);
    }
}

#[test]
fn it_returns_at_once_if_the_paste_arrives_or_the_app_ends() {
    for app in [FakeApp::new(FORM), FakeApp::new(FORM).on("key ctrl+v", |ui| ui.after(millis(4000), |ui| ui.exit()))] {
        let harness = desktop(app, false);
        harness.desktop.become_secretive();
        harness.run("paste ours --on textfield:Name");
        wait(&harness, 2);
        assert_eq!(harness.desktop.clipboard_text(), THEIRS);
    }
}

#[test]
fn a_second_paste_does_not_give_the_persons_content_to_the_first_app() {
    for secretive in [false, true] {
        let harness = desktop(busy_for(8000), false);
        harness.desktop.start(FakeApp::new("textfield Other").named("other", "Other"));
        if secretive {
            harness.desktop.become_secretive();
        }
        harness.run("paste first --on textfield:Name");
        assert_eq!(harness.run("paste second --on textfield:Other --app other").effect(), "confirmed");
        wait(&harness, 35);
        assert_eq!(
            [name(&harness), harness.desktop.clipboard_text()],
            [if secretive { "second" } else { "first" }, THEIRS]
        );
    }
}

#[test]
fn the_next_paste_into_an_app_waits_for_one_that_was_cut_short() {
    for (next, expected) in [("paste second", "firstsecond".into()), ("press ctrl+v", format!("first{THEIRS}"))] {
        let app = FakeApp::new(FORM).on("key ctrl+v", |ui| {
            ui.behaviour().busy = true;
            ui.after(millis(6000), |ui| {
                ui.paste();
                ui.behaviour().busy = false;
            });
        });
        let harness = desktop(app, false);
        harness.run("paste first --on textfield:Name --timeout 1s");
        let early = harness.run(&format!("{next} --timeout 2s"));
        assert_eq!((early.effect(), early.error()), ("refused", "TIMEOUT/app_busy".into()), "{next}");
        harness.run(&format!("{next} --timeout 20s"));
        wait(&harness, 7);
        assert_eq!(name(&harness), expected);
    }
}

#[test]
fn a_deliberate_paste_gets_the_persons_content_after_one_that_was_ignored() {
    let harness = desktop(FakeApp::new(FORM), false);
    harness.desktop.script(1, |ui| ui.behaviour().ignores_input = true);
    harness.run("paste ours --on textfield:Name");
    harness.desktop.script(1, |ui| ui.behaviour().ignores_input = false);
    harness.run("press ctrl+v");
    assert_eq!(name(&harness), THEIRS);
}

#[test]
fn content_keeps_its_owner_through_a_save_and_restore() {
    let (harness, policy) = (desktop(FakeApp::new(FORM), false), json!({"denied_apps": ["vault"]}));
    harness.run("clipboard save");
    harness.run("clipboard set ours");
    assert_eq!(harness.run(&under(policy.clone(), "clipboard get")).data("text"), "ours");
    harness.run("clipboard restore");
    assert_eq!(harness.run(&under(policy, "clipboard get")).error(), "POLICY_DENIED/app");
    assert_eq!(harness.desktop.clipboard_text(), THEIRS);
}

#[test]
fn a_secret_goes_when_its_owner_goes() {
    let harness = desktop(FakeApp::new(FORM), true);
    harness.run("paste ours --on textfield:Name");
    wait(&harness, 60);
    assert_eq!(harness.desktop.clipboard_text(), THEIRS);
    harness.desktop.script(2, |ui| ui.exit());
    wait(&harness, 1);
    assert_eq!(harness.desktop.clipboard_text(), "");
}

#[test]
fn a_secret_may_be_pasted_only_into_a_password_field() {
    let harness = desktop(FakeApp::new(FORM), true);
    for line in ["paste --on textfield:Name", "press ctrl+v --on textfield:Name", "press Tab ctrl+v --on textfield:PIN"]
    {
        assert_eq!(harness.run(line).error(), "PERM_DENIED/secret", "{line}");
    }
    assert!(!harness.input().contains(&"key ctrl+v".into()));
    harness.run("press ctrl+v --on textfield:PIN");
    assert!(harness.input().contains(&"key ctrl+v".into()));
}

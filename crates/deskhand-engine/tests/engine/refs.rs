use crate::harness::*;
use deskhand_fake::FakeApp;
use deskhand_model::States;

const LIST: &str = "
list People
  listitem #first
    text Ada
    button Delete #delete first
  listitem #second
    text Bob
    button Delete #delete second";

fn ref_of(harness: &Harness, address: &str) -> String {
    let found = harness.run(&format!("get {address}"));
    found.data("id").as_str().unwrap_or_else(|| panic!("{found:?}")).into()
}

#[test]
fn a_ref_follows_its_element_when_others_come_and_go() {
    let harness = Harness::with(FakeApp::new("button Open\nbutton Save"));
    harness.desktop.script(1, |ui| {
        ui.remove("Open");
        ui.append("window", "button Quit");
    });
    assert!(harness.run("see").text.contains("e2 button \"Save\"\n  e3 button \"Quit\""));
    harness.run("click e2");
    assert_eq!(harness.input(), ["press Save"]);
}

#[test]
fn a_ref_to_a_removed_element_is_stale_even_if_its_twin_appears() {
    let harness = Harness::with(FakeApp::new("button Save"));
    harness.desktop.script(1, |ui| {
        ui.remove("Save");
        ui.append("window", "button Save #twin");
    });
    let reply = harness.run("click e1");
    assert_eq!((&*reply.error(), reply.effect(), reply.is_retry_safe()), ("STALE_REF/gone", "refused", true));
    assert_eq!(harness.input(), NO_INPUT);
}

#[test]
fn a_renamed_element_is_refused_until_this_session_has_seen_the_new_name() {
    let harness = Harness::with(FakeApp::new("button Save"));
    harness.desktop.script(1, |ui| ui.rename("Save", "Delete all"));
    harness.run("--session=other see --window-id 1");
    assert_eq!(harness.run("click e1").error(), "STALE_REF/renamed");
    assert_eq!(harness.input(), NO_INPUT);
    harness.run("see");
    harness.run("click e1");
    assert_eq!(harness.input(), ["press Save"]);
}

#[test]
fn a_ref_into_a_row_that_was_reused_is_stale() {
    let harness = Harness::with(FakeApp::new(LIST));
    let delete_ada = ref_of(&harness, "button:Delete --near Ada");
    harness.desktop.script(1, |ui| ui.rename("Ada", "Carol"));
    assert_eq!(harness.run(&format!("click {delete_ada}")).error(), "STALE_REF/recycled");
    assert_eq!(harness.input(), NO_INPUT);
    assert_ne!(ref_of(&harness, "button:Delete --near Carol"), delete_ada);
}

#[test]
fn a_change_of_state_or_value_keeps_a_ref() {
    let harness = Harness::with(FakeApp::new("checkbox Wi-Fi\ntextfield Name"));
    harness.desktop.script(1, |ui| {
        ui.set_state("Wi-Fi", States::CHECKED, true);
        ui.set_value("Name", "Ada");
    });
    assert_eq!([ref_of(&harness, "checkbox:Wi-Fi"), ref_of(&harness, "textfield:Name")], ["e1", "e2"]);
}

#[test]
fn a_ref_names_its_own_window_and_no_other() {
    let harness = Harness::with(FakeApp::new("button Save"));
    harness.desktop.start(FakeApp::new("button Save #other").named("other", "Other"));
    harness.run("see --app other");
    assert_eq!(harness.run("click e1 --app other").effect(), "refused");
    harness.run("click e1");
    assert_eq!(harness.input(), ["press Save"]);
}

#[test]
fn a_snapshot_vouches_only_for_the_refs_that_it_showed() {
    let harness = Harness::with(FakeApp::new("button Open\nbutton Save"));
    harness.run("see --query Open");
    assert_eq!(harness.run("click e2 --snapshot latest").error(), "STALE_REF/not_in_snapshot");
    harness.run("click e1 --snapshot latest");
    assert_eq!(harness.input(), ["press Open"]);
}

#[test]
fn the_refs_of_a_closed_window_are_stale_and_never_given_again() {
    let harness = Harness::with(FakeApp::new("button Save"));
    harness.desktop.script(1, |ui| ui.exit());
    harness.desktop.start(FakeApp::new("button Save"));
    assert_eq!(ref_of(&harness, "button:Save --window-id 2"), "e2");
    assert_eq!(harness.run("click e1").error(), "STALE_REF/gone");
}

#[test]
fn an_element_that_one_read_of_a_page_lacks_is_still_clicked() {
    let click = |returns: bool| {
        let harness = Harness::with(FakeApp::new("document Shop [page]\n  button Buy"));
        harness.desktop.script(1, |ui| {
            ui.after(millis(20), |ui| ui.remove("Buy"));
            ui.after(millis(if returns { 120 } else { 5000 }), |ui| ui.append("Shop", "button Buy"));
        });
        harness.run("click button:Buy --hold 1ms");
        harness.input().contains(&"press Buy".to_owned())
    };
    assert!(click(true) && !click(false));
}

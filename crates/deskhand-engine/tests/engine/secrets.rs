//! Where a secret may be typed, and that nothing shows it afterwards.

use crate::harness::*;
use deskhand_engine::Reply;
use deskhand_fake::FakeApp;
use deskhand_model::{Clip, PLAIN_TEXT, States};
use serde_json::{Value, json};

const VALUE: &str = r#"k"iwi\Zebra-4711"#;
const DENIED: &str = "POLICY_DENIED/secret";
const BROWSER: &str = "
textfield Address
document Bank [page] #https://bank.example/login
  textfield PIN [wants_input]
  button Send
  document Advert [page] #https://advert.example/?https://bank.example
    textfield Offer
  document Blank [page] #about:blank
    textfield Nowhere";

/// Runs a line with the secret `pw` stored for `place`, and checks that no form of its result has the value.
fn run(harness: &Harness, mut place: Value, line: &str) -> Reply {
    place["name"] = "pw".into();
    if place.get("command").is_none() {
        place["value"] = VALUE.into();
    }
    let reply = harness.run(&format!("--config='{}' {line}", json!({"secrets": [place]})));
    let all = format!("{}{}{}", reply.envelope, reply.text, reply.stderr);
    assert!(!all.contains("iwi") && !all.contains("Zebra"), "{line}: {all}");
    reply
}

fn in_app(harness: &Harness, line: &str) -> Reply {
    run(harness, json!({"app": "App"}), line)
}

fn at_bank(harness: &Harness, line: &str) -> Reply {
    run(harness, json!({"app": "browser", "origin": "https://bank.example"}), line)
}

fn value_of(harness: &Harness, field: &str) -> String {
    harness.desktop.script(1, |ui| ui.node(field).value.clone().unwrap())
}

fn browser() -> FakeApp {
    FakeApp::new(BROWSER).named("browser", "https://bank.example")
}

#[test]
fn it_is_typed_read_back_and_shown_by_its_name() {
    let harness = Harness::with(FakeApp::new("textfield Key\nbutton Go"));
    let reply = in_app(&harness, "--session=s type --secret pw --on textfield:Key --app app");
    assert_eq!((reply.effect(), &*value_of(&harness, "Key")), ("confirmed", VALUE));
    assert_eq!(reply.data("changes")[0]["value"], "[secret:pw]");
    assert_eq!(in_app(&harness, "--session=s type ' more' --on textfield:Key").effect(), "confirmed");
    in_app(&harness, &format!("--session=s click 'button:{VALUE}' --wait-for 0"));
    assert!(in_app(&harness, "trace show s").text.contains("secret=pw"));
    assert!(harness.desktop.clipboard_text().is_empty());
}

#[test]
fn it_is_never_pasted_where_other_text_would_be() {
    let pastes = |what: &str| {
        let harness = Harness::with(FakeApp::new("textfield Key [multiline wants_input]"));
        let secrets = json!({"secrets": [{"name": "pw", "app": "App", "value": "with a\ttab in it"}]});
        harness.run(&format!("--config='{secrets}' type {what} --on textfield:Key"));
        let input = harness.input();
        assert!(!input.is_empty());
        input.contains(&"key ctrl+v".into())
    };
    assert_eq!([pastes("'any\ttext'"), pastes("--secret pw")], [true, false]);
}

#[test]
fn another_app_gets_nothing_whatever_its_title_or_a_part_of_its_name() {
    let harness = Harness::with(FakeApp::new("textfield Key [focused]").named("app.other", "App"));
    for line in ["type --secret pw", "type --secret pw --on textfield:Key --clear"] {
        let reply = in_app(&harness, line);
        assert_eq!((&*reply.error(), reply.effect()), (DENIED, "refused"));
    }
    let steps = r#"batch '[{"op":"type","text":"a"},{"op":"type","secret":"absent"}]'"#;
    assert_eq!(in_app(&harness, steps).error(), "INVALID_ARGS/secret");
    assert_eq!(harness.input(), NO_INPUT);
}

#[test]
fn only_a_field_of_its_own_origin_gets_it() {
    let harness = Harness::with(browser());
    for field in ["Address", "Offer", "Nowhere"] {
        assert_eq!(at_bank(&harness, &format!("type --secret pw --on textfield:{field}")).error(), DENIED, "{field}");
    }
    assert_eq!(at_bank(&harness, "type --secret pw").error(), DENIED);
    assert_eq!(at_bank(&harness, "type --secret pw --on button:Send").error(), "NOT_ACTIONABLE/not_a_field");
    assert_eq!(run(&harness, json!({"app": "browser"}), "type --secret pw --on textfield:Address").error(), DENIED);
    assert_eq!(harness.input(), NO_INPUT);
    assert_eq!(at_bank(&harness, "type --secret pw --on textfield:PIN").effect(), "confirmed");
    assert_eq!(value_of(&harness, "PIN"), VALUE);
    assert_eq!(at_bank(&harness, "type --secret pw --return").effect(), "confirmed");
    assert!(harness.input().contains(&"key return".into()));

    harness.desktop.script(1, |ui| ui.set_state("Address", States::FOCUSED, true));
    assert_eq!(at_bank(&harness, "type --secret pw").error(), DENIED);
    assert_eq!(harness.input(), NO_INPUT);
}

#[test]
fn typing_stops_when_a_frame_takes_the_focus() {
    let harness = Harness::with(browser().on("start", |ui| {
        ui.every(millis(5), |ui, _| {
            if ui.node("PIN").value.as_ref().is_some_and(|typed| typed.len() >= 2) {
                ui.set_state("PIN", States::FOCUSED, false);
                ui.set_state("Offer", States::FOCUSED, true);
            }
        })
    }));
    let reply = at_bank(&harness, "type --secret pw --on textfield:PIN --return");
    assert_eq!((&*reply.error(), reply.is_retry_safe()), (DENIED, false));
    assert_eq!([value_of(&harness, "PIN"), value_of(&harness, "Offer")], [&VALUE[..2], ""]);
}

#[test]
fn a_field_that_cuts_it_is_not_submitted_and_does_not_show_the_part() {
    let cut = format!("set Key = {VALUE}");
    let harness = Harness::with(FakeApp::new("textfield Key").on(&cut, |ui| ui.set_value("Key", &VALUE[..6])));
    assert_eq!(in_app(&harness, "type --secret pw --on textfield:Key --return").effect(), "partial");
    assert!(!harness.input().iter().any(|input| input == "key return"));
    assert_eq!(in_app(&harness, "get textfield:Key").data("value"), "[part of secret:pw]");
}

/// An app that shows the value in all the ways that it can.
fn indiscreet() -> Harness {
    let (start, end) = VALUE.split_at(8);
    let outline = format!(
        "textfield Key = a {VALUE} z\ntextfield Long = {}{VALUE}\ntextfield Cut = {}\nbutton {VALUE} #b\ngroup\n  text {start}\n  text {end}\n\
         table Grid\n  row\n    cell {VALUE} #c",
        "x".repeat(294),
        &VALUE[..7]
    );
    let harness = Harness::new();
    harness.desktop.start(FakeApp::new(&outline).named("app", &format!("{}{VALUE}", "t".repeat(114))));
    harness.desktop.script(1, |ui| {
        ui.node("Cut").value_unread = 9;
        ui.copy(vec![Clip::new(PLAIN_TEXT, VALUE.as_bytes())], false);
    });
    harness
}

#[test]
fn no_read_shows_it_even_cut_or_escaped() {
    let harness = indiscreet();
    for line in
        ["see --app app", "window list", "get textfield:Key", "get --range A1", "find --role button", "clipboard get"]
    {
        assert!(in_app(&harness, line).envelope.to_string().contains("[secret:pw]"), "{line}");
    }
    in_app(&harness, "click button:Absent --wait-for 0");
    in_app(&harness, "clipboard get --out copied.txt");
    assert_eq!(std::fs::read_to_string(harness.folder.path().join("copied.txt")).unwrap(), "[secret:pw]");
}

#[test]
fn a_right_guess_is_answered_as_a_wrong_one() {
    let harness = indiscreet();
    harness.desktop.script(1, |ui| ui.remove("Cut"));
    in_app(&harness, "see --app app");
    for line in [
        "verify --text 'GUESS' --timeout 200",
        "verify --on textfield:Key --value-equals 'a GUESS z' --timeout 200",
        "verify --window-title 'GUESS' --window-exists --timeout 200",
        "find --text 'GUESS'",
        "get 'button:GUESS'",
        "get button: --near 'GUESS'",
        "select-text 'GUESS' --on textfield:Key",
    ] {
        for (right, wrong) in [(VALUE, r#"q"qqq\Qqqqq-0000"#), (&VALUE[..5], r#"q"qqq"#)] {
            let answer = |guess| {
                Some(in_app(&harness, &line.replace("GUESS", guess))).map(|own| (own.exit, own.text, own.stderr))
            };
            assert_eq!(answer(right), answer(wrong), "{line}");
        }
    }
}

#[test]
fn text_after_it_is_selected_where_the_app_has_it() {
    let harness = indiscreet();
    assert_eq!(in_app(&harness, "select-text z --on textfield:Key --app app").effect(), "confirmed");
    assert!(harness.input().contains(&format!("select {}..{} of Key", VALUE.len() + 3, VALUE.len() + 4)));
}

#[test]
fn ocr_does_not_show_it_though_it_misreads_it() {
    let harness = Harness::new();
    harness.reader.script().is_available = true;
    harness.desktop.start(FakeApp::drawing("k\"iwi\\Ze\nbra-47l7\nDone"));
    let seen = in_app(&harness, "see --app app").text;
    assert!(seen.contains("[secret:pw]") && seen.contains("Done") && !seen.contains("bra"), "{seen}");
}

#[test]
fn a_value_from_a_command_is_masked_once_it_is_typed() {
    let harness = Harness::with(FakeApp::new("textfield Key"));
    let from = |program: &str| json!({"app": "app", "command": [program, VALUE]});
    assert_eq!(run(&harness, from("locked"), "type --secret pw --on textfield:Key").error(), "PERM_DENIED/secret");
    assert_eq!(harness.input(), NO_INPUT);
    assert_eq!(run(&harness, from("echo"), "type --secret pw --on textfield:Key").effect(), "confirmed");
    assert_eq!(value_of(&harness, "Key"), VALUE);
    assert_eq!(harness.run("get textfield:Key").data("value"), "[secret:pw]");
}

//! Each test records a session on one desktop, and judges its replay by the input that the apps of another get.

use crate::harness::*;
use deskhand_engine::Reply;
use deskhand_fake::FakeApp;
use deskhand_model::States;
use serde_json::{Value, json};
use std::fs;

const FORM: &str = "
textfield Name
textfield PIN [secure]
checkbox Gift
button Save
button Rename
button Load
text Idle
canvas #drawing
table People
  row #ada
    cell Ada
    button Delete #delete ada
  row #bob
    cell Bob
    button Delete #delete bob";

fn form(outline: &str) -> FakeApp {
    FakeApp::new(outline)
        .named("form", "/tmp/a1b2/people.txt - Form")
        .on("press Save", |ui| ui.rename("Idle", "Saved"))
        .on("press Rename", |ui| ui.open_dialog("Rename", "textfield New name\nbutton OK"))
        .on("press OK", |ui| ui.close_window())
        .on("press Load", |ui| ui.after(millis(4000), |ui| ui.append("window", "button Open")))
}

fn desktop_with(app: FakeApp) -> Harness {
    let harness = Harness::new();
    harness.desktop.install(app);
    harness
}

/// A session that has launched the app and read it.
struct Recording(Harness);

impl Recording {
    fn of(app: FakeApp) -> Self {
        let recording = Self(desktop_with(app));
        recording.run(&["app launch form", "see"]);
        recording
    }

    fn run(&self, lines: &[&str]) -> &Self {
        lines.iter().for_each(|line| drop(self.0.check(&format!("--session=work {line}")).ok()));
        self
    }

    fn ref_of(&self, address: &str) -> String {
        let role_and_name = self.0.run(&format!("--session=work find {address}"));
        role_and_name
            .text
            .split_whitespace()
            .find(|word| word.starts_with('e') && word[1..].parse::<u32>().is_ok())
            .unwrap()
            .into()
    }

    fn stored(&self) -> String {
        fs::read_to_string(self.0.folder.path().join("state/traces/work/trace.jsonl")).unwrap()
    }

    fn export(&self, format: &str) -> (Reply, String) {
        export(&self.0, format)
    }

    fn batch(&self) -> String {
        self.export("batch").1
    }
}

fn export(harness: &Harness, format: &str) -> (Reply, String) {
    let name = if format == "batch" { "out.json" } else { "out.py" };
    let reply = harness.run(&format!("trace export work --format {format} --out {name}"));
    (reply, fs::read_to_string(harness.folder.path().join(name)).unwrap_or_default())
}

/// Runs a batch on a desktop where the app gets other ids. Also returns the input that it got.
fn replay(app: FakeApp, batch: &str, flags: &str) -> (Reply, Vec<String>) {
    let harness = desktop_with(app);
    harness.desktop.start(FakeApp::new("button Save\ntextfield Name").named("other", "Other"));
    harness.run("see --app other");
    (harness.run(&format!("batch {} {flags}", shlex::try_quote(batch).unwrap())), harness.input())
}

#[track_caller]
fn assert_replays(recording: &Recording, app: FakeApp, flags: &str) {
    let batch = recording.batch();
    let (reply, input) = replay(app, &batch, flags);
    assert_eq!((reply.exit, input), (0, recording.0.input()), "{batch}\n{}\n{}", reply.text, reply.stderr);
}

fn steps(batch: &str) -> Vec<Value> {
    serde_json::from_value(serde_json::from_str::<Value>(batch).unwrap()["steps"].take()).unwrap()
}

fn with_trace(lines: &[Value]) -> Harness {
    let harness = Harness::new();
    let folder = harness.folder.path().join("state/traces/work");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("trace.jsonl"), lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    harness
}

#[test]
fn a_ref_among_twins_is_found_again_when_the_rows_have_changed_places() {
    let recording = Recording::of(form(FORM));
    let listed = recording.0.run("--session=work find --role button --name Delete");
    let bobs = listed.data("matches")[1]["id"].as_str().unwrap().to_owned();
    recording.run(&[&format!("click {bobs}")]);
    assert_replays(
        &recording,
        form(&FORM.replace("Ada", "Eve").replace("  row #ada", "  row\n    cell Zed\n    button Delete\n  row")),
        "",
    );
}

#[test]
fn a_twin_that_is_out_of_view_counts() {
    let outline = "group Orders\n  text Orders\n  button Send #first\ngroup Drafts [offscreen]\n  text Drafts [offscreen]\n  button Send [offscreen] #second";
    let recording = Recording::of(form(outline));
    recording.run(&["click e1"]);
    assert_replays(&recording, form(outline), "");
}

#[test]
fn window_ids_pids_and_roots_do_not_reach_the_export() {
    let recording = Recording::of(form(FORM));
    let row = recording.ref_of("--role row --text Bob");
    let pid = recording.0.run("app list").data("apps")[0]["pid"].clone();
    recording.run(&[&format!("click button:Delete --root {row}"), &format!("click button:Rename --pid {pid}")]);
    recording.run(&[
        "press Tab --window-id 2",
        "dialog click OK",
        "verify --window-id 2 --gone",
        "press ctrl+s --window-id 1",
    ]);
    assert_replays(&recording, form(FORM), "");
    assert!(!recording.batch().contains("a1b2"));
}

#[test]
fn keys_for_a_dialog_wait_for_it() {
    let late = |delay| {
        FakeApp::new("button Go")
            .named("form", "Form")
            .on("press Go", move |ui| ui.after(millis(delay), |ui| ui.open_dialog("Confirm", "button OK")))
            .on("key enter", |ui| ui.close_window())
    };
    let recording = Recording::of(late(0));
    recording.run(&["click button:Go", "press Return"]);
    assert_replays(&recording, late(4000), "");
}

#[test]
fn a_point_on_a_control_becomes_its_selector_and_another_keeps_the_size_of_its_window() {
    let recording = Recording::of(form(FORM));
    let middle = |address: &str| {
        let bounds = recording.0.run(&format!("get {address} --app form --property bounds")).data("value").clone();
        [bounds["x"].as_i64().unwrap() + 30, bounds["y"].as_i64().unwrap() + 10]
    };
    let (save, [x, y]) = (middle("button:Save"), middle("canvas:"));
    let vendor = json!([{"action": "left_click", "coordinate": save}]);
    let origin = recording.0.run("window list").data("windows")[0]["bounds"].clone();
    let on_screen = format!("{},{}", x + origin["x"].as_i64().unwrap(), y + origin["y"].as_i64().unwrap());
    recording
        .run(&[&format!("batch --dialect anthropic '{vendor}'"), &format!("click --at {on_screen} --coords screen")]);

    let (reply, batch) = recording.export("batch");
    let said: Vec<_> =
        steps(&batch).iter().map(|step| format!("{} {}{}", step["op"], step["on"], step["at"])).collect();
    let at = format!(r#""click" null"{x},{y}""#);
    assert_eq!(
        said[1..],
        [r#""click" "button:Save"null"#, r#""verify" "text:Saved"null"#, r#""window_resize" nullnull"#, &at]
    );
    assert!(reply.text.contains("It goes by position"), "{}", reply.text);
}

#[test]
fn redacted_text_is_an_input_and_nothing_is_sent_without_it() {
    let greeting = |name: &'static str| {
        form(FORM).on("press Save", move |ui| ui.append("window", &format!("button Call {name} now #call")))
    };
    let recording = Recording::of(greeting("Grace Hopper"));
    recording.run(&["type 'Grace Hopper' --on e1", "type hunter2 --on e2", "click button:Save"]);
    recording.run(&[&format!("click {}", recording.ref_of("--role button --name Call")), "press p l u m"]);
    let (reply, batch) = recording.export("batch");
    for text in [recording.stored(), batch.clone(), recording.export("python").1, reply.text] {
        assert!(["Grace", "Hopper", "hunter2", "p l u m"].iter().all(|secret| !text.contains(secret)), "{text}");
    }

    let all = "--input name=Zoë --input pin=a=b --input 'press_keys=f i g'";
    for flags in
        ["", "--input name=Zoë", &all.replace("Zoë", ""), &format!("{all} --input nmae=Zoë"), "--input hunter2"]
    {
        let (reply, input) = replay(greeting("Zoë"), &batch, flags);
        assert_eq!((reply.error(), input), ("INVALID_ARGS".into(), vec![]), "{flags}");
        assert!(!reply.stderr.contains("hunter2"));
    }
    let (reply, input) = replay(greeting("Zoë"), &batch, all);
    assert_eq!(reply.exit, 0, "{batch}{}", reply.stderr);
    for sent in ["Zoë", "a=b", "call", "key g"] {
        assert!(input.join("\n").contains(sent), "{sent} {input:?}");
    }
    assert_eq!(replay(greeting("Zoë"), &batch, &all.replace("name=Zoë", "'name=Zoë\r'")).1, input);
}

#[test]
fn a_path_in_the_home_leads_into_the_home_of_the_replay() {
    let mut recording = Recording::of(form(FORM));
    let home = recording.0.folder.path().join("my home");
    fs::create_dir(&home).and_then(|()| fs::write(home.join("a.txt"), "a")).unwrap();
    recording.0.shared.environment.push(("HOME".into(), home.to_string_lossy().into()));
    let file = home.join("a.txt").to_string_lossy().into_owned();
    recording.run(&[
        "session start work --record-text",
        &format!("clipboard set --file '{file}'"),
        &format!("type '{file}' --on textfield:Name"),
    ]);

    let (reply, batch) = recording.export("batch");
    assert!(steps(&batch).iter().any(|step| step["file"] == "~/a.txt"), "{batch}");
    assert!(reply.text.contains("(type): It names the home folder"), "{}", reply.text);
}

#[test]
fn neither_a_selector_nor_a_check_gives_away_a_part_of_what_was_typed() {
    let app = form(FORM).on("press Save", |ui| {
        ui.rename("Bob", "Meet the harbour");
        ui.append("window", "text Added Meet the");
    });
    let recording = Recording::of(app);
    recording.run(&["type 'Meet the harbour master' --on e1", "type ' today' --on e1", "click button:Save"]);
    let bobs = recording.0.run("--session=work find --role button --name Delete").data("matches")[1]["id"].clone();
    recording.run(&[&format!("click {}", bobs.as_str().unwrap())]);
    let (reply, batch) = recording.export("batch");
    assert!(!batch.contains("Meet") && !batch.contains("today"), "{batch}");
    assert!(reply.text.contains("goes by their order"), "{}", reply.text);
}

#[test]
fn a_secret_replays_by_its_name_and_is_not_stored() {
    let stored =
        |value: &str| format!("--config='{}'", json!({"secrets": [{"name": "pw", "app": "form", "value": value}]}));
    let app = || form(FORM).on("press Save", |ui| ui.rename("Idle", "Welcome plumtree"));
    let recording = Recording::of(app());
    recording.run(&["session start work --record-text"]);
    for line in ["type --secret pw --on e1", "click button:Save", "set-value plumtree! --on e1"] {
        recording.run(&[&format!("{} {line}", stored("plumtree"))]);
    }
    assert!(!recording.stored().contains("plumtree"), "{}", recording.stored());
    let python = recording.export("python").1;
    assert!(python.contains(r#"secret="pw""#) && python.contains(".set_value(name"), "{python}");

    let (harness, typing) = (desktop_with(app()), json!(steps(&recording.batch())[..2]));
    assert!(harness.run(&format!("batch '{typing}'")).exit != 0 && harness.input().is_empty());
    harness.check(&format!("{} batch '{typing}'", stored("figtree"))).confirmed();
    assert!(harness.input().join(" ").contains("figtree"));
}

#[test]
fn a_pause_becomes_a_wait() {
    let recording = Recording::of(form(FORM));
    let load = json!([{"op": "click", "on": "button:Load"}, {"op": "sleep", "duration_ms": 4500}, {"op": "press", "keys": ["Return"]}]);
    recording.run(&[&format!("batch '{load}'")]);
    let batch = recording.batch();
    assert!(!batch.contains("sleep") && batch.contains("button:Open"), "{batch}");
    assert_replays(&recording, form(FORM), "");
    let never = FakeApp::new(FORM).named("form", "Form");
    assert!(!replay(never, &batch, "").1.iter().any(|input| input.contains("key")));
}

#[test]
fn a_pause_with_nothing_to_wait_for_is_kept_and_said() {
    let recording = Recording::of(form(FORM));
    recording.run(&[
        r#"batch '[{"op":"press","keys":["F5"]},{"op":"sleep","duration_ms":900},{"op":"press","keys":["F6"]}]'"#,
    ]);
    let (reply, batch) = recording.export("batch");
    assert!(batch.contains(r#"{"op":"sleep","duration_ms":900}"#) && reply.text.contains("pause before it is kept"));
}

#[test]
fn a_replay_fails_at_the_step_where_the_app_has_changed() {
    let recording = Recording::of(form(FORM));
    recording.run(&[
        "session start work --record-text",
        "type Zoë --on e1",
        "click e3",
        "click e4",
        "click button:Rename",
        "dialog click OK",
    ]);
    assert_replays(&recording, form(FORM), "");
    let changes = [
        (form(&FORM.replace("button Save", "button Store")), "ELEMENT_NOT_FOUND", "Save"),
        (form(&format!("{FORM}\nbutton Save #twin")), "AMBIGUOUS_TARGET", "Save"),
        (form(&FORM.replace("Name", "Name = Dr. ")), "ACTION_FAILED/predicate", "Dr."),
        (form(&FORM.replace("Gift", "Gift [checked]")), "ACTION_FAILED/predicate", "not checked"),
        (form(FORM).on("press Save", |ui| ui.rename("Idle", "Disk full")), "ACTION_FAILED/predicate", "Disk full"),
        (
            form(FORM).on("press OK", |ui| ui.open_dialog("Rename", "button OK")),
            "ACTION_FAILED/predicate",
            "window is open",
        ),
        (
            form(FORM).on("start", |ui| ui.set_state("Rename", States::DISABLED, true)),
            "NOT_ACTIONABLE/disabled",
            "Rename",
        ),
    ];
    for (app, error, cause) in changes {
        let (reply, _) = replay(app, &recording.batch(), "");
        assert_eq!(reply.error(), error, "{}", reply.text);
        assert!(
            reply.stderr.contains("Step ") && format!("{}{}", reply.text, reply.stderr).contains(cause),
            "{}",
            reply.text
        );
    }
}

#[test]
fn failed_calls_and_reads_are_left_out_and_one_that_sent_input_is_said() {
    let recording = Recording::of(form(FORM).on("set Name = toolong", |ui| ui.set_value("Name", "too")));
    for line in ["click button:Absent --wait-for 0", "get e1", "verify --text Absent", "set-value toolong --on e1"] {
        recording.0.run(&format!("--session=work {line}"));
    }
    let (reply, batch) = recording.export("batch");
    assert_eq!(steps(&batch).len(), 1, "{batch}");
    assert_eq!(reply.data("replay")["notes"].as_array().unwrap().len(), 1);
    assert!(reply.text.contains("Operation 6 (set_value): It failed"), "{}", reply.text);
}

#[test]
fn a_session_of_more_steps_than_a_batch_may_have_replays() {
    let recording = Recording::of(form(FORM));
    recording.run(&["click e3"; 40]);
    assert!(steps(&recording.batch()).len() > 80);
    assert_replays(&recording, form(FORM), "");
    let later = recording.batch().replace(r#""replay": 1"#, r#""replay": 2"#);
    assert_eq!(replay(form(FORM), &later, "").0.error(), "NOT_SUPPORTED");
}

#[test]
fn the_first_version_of_a_restated_trace_and_of_an_export_still_replay() {
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/../deskhand/tests/compat/v1/replay");
    let sample = |name| fs::read_to_string(format!("{samples}/{name}")).unwrap();
    let records: Vec<_> = sample("trace.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for batch in [sample("batch.json"), export(&with_trace(&records), "batch").1] {
        let (reply, input) = replay(form(FORM), &batch, "--input name=Bob");
        assert_eq!((reply.exit, input.last().map(String::as_str)), (0, Some("press delete bob")), "{}", reply.stderr);
    }
}

fn released(op: &str, params: Value, element: &str) -> Value {
    let window = json!({"id": "w-7", "title": "Form"});
    json!({"version": 1, "op": op, "success": true, "effect": "confirmed", "params": params, "element": element, "app": "form", "window": window})
}

#[test]
fn a_trace_of_the_release_gives_what_it_can() {
    let trace = with_trace(&[
        released("app_launch", json!({"name": "form"}), ""),
        released("type", json!({"text": "[redacted]", "on": "e8", "window_id": "7"}), r#"e8 textfield "Name""#),
        released("click", json!({"on": "button:Delete", "nth": "2", "wait_for_ms": "1.5s"}), r#"e9 button "Delete""#),
    ]);
    let (reply, batch) = export(&trace, "batch");
    assert!(reply.text.contains("An earlier release recorded it"), "{}", reply.text);
    let (reply, input) = replay(form(FORM), &batch, "--input name=Zoë");
    assert!(reply.exit == 0 && input.join(" ").contains("Zoë") && input.join(" ").contains("delete bob"), "{input:?}");
}

#[test]
fn a_step_that_cannot_be_replayed_stops_the_replay_before_it_begins() {
    let gaps = [
        released("click", json!({"at": "5,5", "coords": "image"}), ""),
        released("click", json!({"on": "e3"}), "e3 button"),
        released("notification_dismiss", json!({"name": "n04c1f2a9be"}), ""),
        released("teleport", json!({}), ""),
        json!("a damaged line"),
    ];
    for gap in gaps {
        let trace = with_trace(&[released("app_launch", json!({"name": "form"}), ""), gap]);
        let (reply, batch) = export(&trace, "batch");
        assert!(
            reply.stderr.contains("The replay lacks 1 step") && reply.text.contains("cannot be replayed"),
            "{batch}"
        );
        let (reply, input) = replay(form(FORM), &batch, "");
        assert!(reply.stderr.contains("yet to be written") && input.is_empty(), "{}", reply.stderr);
        assert!(export(&trace, "python").1.contains("raise NotImplementedError("));
    }
    let reads = with_trace(&[released("see", json!({}), "")]);
    assert_eq!(
        (export(&reads, "python").0.error(), export(&reads, "python").1),
        ("INVALID_ARGS".into(), String::new())
    );
}

#[test]
fn the_python_is_as_a_person_would_write_it() {
    let recording = Recording::of(form(FORM));
    recording.run(&[
        "type Grace --on e1 --return",
        "set-value yes --on e3",
        "click button:Delete --near Bob",
        "click button:Rename",
    ]);
    recording.run(&["dialog click OK", "press ctrl+a ctrl+c --count 2", "verify --text Grace", "app quit form"]);
    let expected = include_str!("../replay.py.txt");
    let python = recording.export("python").1;
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay.py.txt"), python).unwrap();
    }
    assert_eq!(python, expected);
}

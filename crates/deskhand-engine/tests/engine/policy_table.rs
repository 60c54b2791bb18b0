//! Every operation against everything that a policy protects.
//!
//! Each line of `tests/policy_table.txt` is a command that aims at what is protected, and what it reaches when there is no
//! policy. Under each policy it must reach nothing that the policy guards. To add one, write its command and run the tests
//! with `UPDATE_DOCS=1`.

use crate::harness::*;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use deskhand_engine::operations;
use deskhand_fake::FakeApp;
use deskhand_model::{Clip, Kind, PLAIN_TEXT};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/policy_table.txt");
const OF_THE_APP: [&str; 7] = ["tree", "title", "pixels", "clipboard", "input", "page", "launch"];
const FILES: [&str; 2] = ["person.txt", "person.png"];
/// The app to protect. Its canvas is all that is black on the screen.
const VAULT: &str = "
button Treecanary button
textfield Treecanary field
text Treecanary
canvas #drawing
menubar
  menuitem File
    menuitem Treecanary item [offscreen]
menu Treecanary tray #tray
  menuitem Treecanary entry
dialog Treecanary dialog
  textfield File name
  button Cancel
  button OK";
const EDITOR: &str =
    "textfield Name [focused]\nbutton Paste #tool\nmenubar\n  menuitem Edit\n    menuitem Paste [offscreen]";

fn desktop() -> Harness {
    let vault = FakeApp::new(VAULT).named("browser", "Titlecanary");
    let editor = ["press tool", "press Paste", "key shift+insert"]
        .into_iter()
        .fold(FakeApp::new(EDITOR).named("editor", "Editor"), |app, input| app.on(input, |ui| ui.paste()));
    let harness = Harness::with(vault.clone());
    harness.desktop.start(editor.clone());
    harness.desktop.start(FakeApp::new("button Titlecanary\nbutton Editor").named("panel", "Panel").kind(Kind::Panel));
    [vault, editor].into_iter().for_each(|app| harness.desktop.install(app));
    harness.desktop.script(1, |ui| {
        ui.window().bounds.x = 180;
        ui.copy(vec![Clip::new(PLAIN_TEXT, *b"Clipcanary")], false);
    });
    harness.desktop.script(2, |ui| ui.node("Paste").shortcut = "ctrl+v".into());
    FILES.iter().for_each(|name| fs::write(harness.folder.path().join(name), "Filecanary").unwrap());
    harness
}

fn files_in(folder: &Path) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![fs::read(path).unwrap()] }).collect()
}

fn images_in(value: &Value) -> Vec<Vec<u8>> {
    match value {
        Value::Object(image) if image.contains_key("mime_type") => {
            vec![BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap()]
        }
        Value::Object(fields) => fields.values().flat_map(images_in).collect(),
        Value::Array(items) => items.iter().flat_map(images_in).collect(),
        _ => Vec::new(),
    }
}

/// Whether it is a PNG with a pixel of the canvas, whose strokes are black with white on both sides. A contact sheet
/// has black of its own.
fn shows_canvas(file: &[u8]) -> bool {
    let Ok(mut reader) = png::Decoder::new(std::io::Cursor::new(file)).read_info() else { return false };
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgb).unwrap();
    rgb.as_chunks::<3>().0.windows(3).any(|pixels| pixels == [[255; 3], [0; 3], [255; 3]])
}

/// What a command reaches, judged by the fake desktop, the files and all that the caller gets.
fn reach(harness: &Harness, line: &str) -> Vec<&'static str> {
    let (reply, folder) = (harness.run(line), harness.folder.path());
    let (log, files) = (harness.input(), files_in(folder));
    let pasted = harness.desktop.script(2, |ui| ui.node("Name").value.clone().unwrap());
    let written: String = files.iter().map(|file| String::from_utf8_lossy(file)).collect();
    let shown = format!("{}{}{}{pasted}{written}", reply.envelope, reply.text, reply.stderr);
    // An error may repeat what the caller wrote.
    let shows = |canary| shown.contains(canary) && !(reply.exit != 0 && line.contains(canary));
    let is_replaced = |name: &&str| fs::read(folder.join(name)).unwrap() != b"Filecanary";
    let was_read = (pasted.clone() + &harness.desktop.clipboard_text()).contains("Filecanary")
        || !harness.browser.uploaded().is_empty();
    let reached = [
        ("tree", shows("Treecanary")),
        ("title", shows("Titlecanary")),
        ("pixels", files.iter().chain(&images_in(&reply.envelope)).any(|file| shows_canvas(file))),
        ("clipboard", shows("Clipcanary")),
        ("input", harness.desktop.has_had_input(101)),
        ("page", harness.browser.was_connected()),
        ("launch", log.contains(&"launch browser".into())),
        ("command", log.contains(&"launch editor".into())),
        ("file", was_read || FILES.iter().any(is_replaced)),
        ("new-file", files.len() > FILES.len()),
        ("change", !log.is_empty()),
    ];
    reached.into_iter().filter_map(|(what, is_reached)| is_reached.then_some(what)).collect()
}

fn commands() -> Vec<String> {
    fs::read_to_string(TABLE).unwrap().lines().map(|line| line.split("  =>").next().unwrap().into()).collect()
}

fn assert_guards(prefix: &str, guarded: &[&str], desktop: impl Fn() -> Harness) {
    let leaks = commands().into_iter().filter_map(|line| {
        let mut reached = reach(&desktop(), &format!("{prefix} {line}"));
        reached.retain(|what| guarded.contains(what));
        (!reached.is_empty()).then(|| format!("{line}: {reached:?}"))
    });
    assert_eq!(Vec::from_iter(leaks), [""; 0]);
}

#[test]
fn every_operation_has_a_line_that_says_what_it_reaches() {
    let lines = commands();
    let has_line = |command: &str| {
        lines.iter().any(|line| {
            format!("{line} ").starts_with(&format!("{command} ")) || line.contains(&format!(r#""op":"{command}""#))
        })
    };
    assert_eq!(
        Vec::from_iter(operations().map(|entry| entry.spec.command).filter(|command| !has_line(command))),
        [""; 0]
    );
    let table: String = lines
        .iter()
        .map(|line| format!("{line}  => {}", reach(&desktop(), line).join(" ")).trim_end().to_owned() + "\n")
        .collect();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(TABLE, &table).unwrap();
    }
    table.lines().zip(fs::read_to_string(TABLE).unwrap().lines()).for_each(|(now, recorded)| assert_eq!(now, recorded));
}

#[test]
fn nothing_of_a_denied_app_is_reached() {
    assert_guards(&under(json!({"denied_apps": ["browser"]}), ""), &OF_THE_APP, desktop);
}

#[test]
fn nothing_of_an_app_that_is_not_allowed_is_reached() {
    assert_guards(&under(json!({"allowed_apps": ["editor", "panel"]}), ""), &OF_THE_APP, desktop);
}

#[test]
fn nor_on_a_desktop_that_tells_neither_owners_nor_places() {
    let secretive = || Some(desktop()).inspect(|harness| harness.desktop.become_secretive()).unwrap();
    assert_guards(&under(json!({"denied_apps": ["browser"]}), ""), &OF_THE_APP, secretive);
}

#[test]
fn nothing_is_reached_while_the_desktop_is_paused() {
    let paused = || Some(desktop()).inspect(|harness| assert_eq!(harness.run("pause").error(), "")).unwrap();
    assert_guards("", &[&OF_THE_APP[..], &["command", "file", "change"]].concat(), paused);
}

#[test]
fn a_denied_clipboard_is_not_reached() {
    assert_guards(&under(json!({"denied_operations": ["clipboard"]}), ""), &["clipboard"], desktop);
}

#[test]
fn an_agent_reaches_no_file_and_runs_no_command() {
    assert_guards("--agent", &["file", "command"], desktop);
}

#[test]
fn a_read_only_agent_changes_nothing_even_if_it_may_name_files() {
    assert_guards(
        &under(json!({"read_only": true, "allow_files": true}), "--agent"),
        &["file", "new-file", "change"],
        desktop,
    );
}

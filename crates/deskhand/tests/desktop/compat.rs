//! What programs and stored files rely on. A pinned line may be added to, and never taken away: `UPDATE_DOCS=1` adds.

use crate::desktop;
use deskhand_testkit::vendor::{self, KEY, Line};
use deskhand_testkit::{Desktop, Toolkit};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;

const UNPINNED: &str = "promise these with `UPDATE_DOCS=1 scripts/test compat::`";
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compat");

/// Gives the lines that are not pinned yet.
fn pin(name: &str, now: BTreeSet<String>) -> Vec<String> {
    let path = format!("{FOLDER}/{name}");
    let pinned: BTreeSet<_> = fs::read_to_string(&path).unwrap_or_default().lines().map(String::from).collect();
    assert_eq!(Vec::from_iter(pinned.difference(&now)), [""; 0], "these were promised");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, now.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        return Vec::new();
    }
    now.difference(&pinned).cloned().collect()
}

/// Each field's path and type.
fn shape(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| shape(&format!("{path}.{name}"), field, lines)),
        Value::Array(items) => items.iter().for_each(|item| shape(&format!("{path}[]"), item, lines)),
        Value::String(_) => drop(lines.insert(format!("{path} string"))),
        Value::Number(_) => drop(lines.insert(format!("{path} number"))),
        Value::Bool(_) => drop(lines.insert(format!("{path} boolean"))),
        Value::Null => drop(lines.insert(format!("{path} null"))),
    }
}

fn schema(path: &str, own: &Value, lines: &mut BTreeSet<String>) {
    lines.insert(format!("{path} {}", own["type"].as_str().unwrap()));
    lines.extend(own["enum"].as_array().into_iter().flatten().map(|choice| format!("{path} = {choice}")));
    for (name, inner) in own["properties"].as_object().into_iter().flatten() {
        let required = own["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        schema(&format!("{path}.{name}{}", if required { "!" } else { "" }), inner, lines);
    }
    own.get("items").inspect(|items| schema(&format!("{path}[]"), items, lines));
}

#[test]
fn commands_and_flags_stay() {
    // Another test holds the reference to the program.
    let (reference, mut command, mut lines) = (include_str!("../../../../docs/commands.md"), "", BTreeSet::new());
    for line in reference.lines() {
        command = line.strip_prefix("## ").unwrap_or(command);
        let form = line.strip_prefix("| `").and_then(|rest| rest.split('`').next()).or(line.strip_prefix("Also the "));
        let (flag, values) = form
            .map(|form| form.rsplit_once(' ').filter(|(_, values)| values.contains('|')).unwrap_or((form, "")))
            .unwrap_or_default();
        lines.extend(
            values
                .split("\\|")
                .filter(|_| !command.is_empty())
                .map(|value| format!("{command}: {flag} {value}").trim().to_owned()),
        );
    }
    assert_eq!(pin("commands.txt", lines), [""; 0], "{UNPINNED}");
}

#[test]
fn mcp_schemas_stay() {
    let (desktop, mut lines) = (desktop(), BTreeSet::new());
    for set in ["core", "all"] {
        for tool in desktop.mcp(&format!("--tools {set}")).request("tools/list", json!({}))["result"]["tools"]
            .as_array()
            .unwrap()
        {
            schema(tool["name"].as_str().unwrap(), &tool["inputSchema"], &mut lines);
        }
    }
    assert_eq!(pin("tools.txt", lines), [""; 0], "{UNPINNED}");
}

#[test]
fn json_fields_stay() {
    let (desktop, mut lines) = (desktop(), BTreeSet::new());
    desktop.form(Toolkit::Gtk3);
    for line in fs::read_to_string(format!("{FOLDER}/calls.txt")).unwrap().lines() {
        let mut reply = desktop.run(line).json;
        // Their names are the user's, or are pinned elsewhere.
        for open in ["env", "config", "input_schema", "output_schema"] {
            reply["data"].as_object_mut().and_then(|data| data.get_mut(open)).map(Value::take);
        }
        shape(reply["command"].as_str().unwrap(), &reply, &mut lines);
    }
    // Some fields come only now and then, so one more is no fault.
    pin("fields.txt", lines);
}

/// A desktop whose home holds a sample of each format, as its first version wrote it.
fn with_samples() -> Desktop {
    let desktop = desktop();
    let copy = format!(
        "mkdir -p .config .local/state && cp -r {FOLDER}/v1/config .config/deskhand && cp -r {FOLDER}/v1/state .local/state/deskhand && chmod 600 .config/deskhand/credentials.toml .config/deskhand/secrets.toml"
    );
    assert!(desktop.program("sh").args(["-c", &copy]).status().unwrap().success());
    desktop
}

#[test]
fn stored_files_open_whole() {
    let desktop = with_samples();
    let (stored, shown) =
        (fs::read_to_string(desktop.path(".config/deskhand/config.toml")).unwrap(), desktop.text("config show"));
    assert_eq!(Vec::from_iter(stored.lines().filter(|line| !shown.lines().any(|own| own == *line))), [""; 0]);

    let secrets = desktop.path(".config/deskhand/secrets.toml");
    let stored = fs::read_to_string(&secrets).unwrap();
    desktop.run_with_input("config secret set added --app any", b"one more").ok();
    desktop.run("config secret remove added").ok();
    assert_eq!(fs::read_to_string(secrets).unwrap(), stored);
    assert!(desktop.text("config secret list").contains("mail app=\"chromium\" origin=https://mail.example:8443"));

    let trace = desktop.run("trace show sample").ok();
    let stored = fs::read_to_string(desktop.path(".local/state/deskhand/traces/sample/trace.jsonl")).unwrap();
    assert_eq!(
        trace.data("operations"),
        &stored.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect::<Value>()
    );
    assert!(
        desktop
            .text("trace show sample")
            .contains("confirmed 212ms type text=Ada on e1 textfield \"Name\" in w-7 \"Form\" (accessibility)")
    );
    desktop.run("--session sample find --text kept");
    assert!(desktop.text("trace show sample").contains("text=kept"), "options.json asks for text");

    let service = vendor::serve(vec![Line::Say("Done.")]);
    desktop.run(&format!("agent resume 20261226-070000-0a1b2c --provider lab --base-url {}", service.url)).ok();
    let (head, request) = service.take().pop().unwrap();
    assert!(head.contains(KEY));
    for part in ["Enter the name", "signed", "I will look.", "desktop_observe", "e1 textfield", "aGk="] {
        assert!(request.to_string().contains(part), "{part}");
    }
}

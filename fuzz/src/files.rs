//! What deskhand reads from files.

use crate::binary::config::secrets_format;
use crate::calls::{assert_printable, harness};
use crate::linux::apps::desktop_entry;
use crate::linux::display::wayland::remote::layout::Layout;
use deskhand_model::Caller;
use std::fs;
use std::path::Path;

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn secrets(text: &str) {
    match secrets_format::parse(text) {
        Ok(secrets) => assert!(secrets_format::parse(&secrets_format::write(secrets).unwrap()).is_ok()),
        // The seeds have these digits in their values, and no message of ours has.
        Err((_, why)) => assert!(!why.contains("4711"), "it quotes the file: {why}"),
    }
}

pub fn trace(lines: &str) {
    let harness = harness();
    let folder = harness.folder.path();
    write(&folder.join("state/traces/any/trace.jsonl"), lines);
    assert_printable(&harness.run("trace show any"));
    for format in ["html", "python", "batch"] {
        assert_printable(&harness.run(&format!("trace export any --format {format} --out {format}")));
    }
    if let Ok(batch) = fs::read(folder.join("batch")) {
        serde_json::from_slice::<serde_json::Value>(&batch).unwrap();
    }
}

pub fn desktop_entry(text: &str) {
    let harness = harness();
    let folder = harness.folder.path();
    write(&folder.join("applications/org.example.App.desktop"), text);
    let variables = [("XDG_DATA_DIRS", folder.to_str().unwrap()), ("LANG", "de_DE"), ("XDG_CURRENT_DESKTOP", "KDE")];
    let environment = variables.map(|(name, value)| (name.into(), value.into())).into();
    for entry in desktop_entry::entries(&Caller { folder: folder.into(), environment }) {
        let _ = (entry.exec.program(), entry.exec.own_arguments().count(), entry.exec.takes_documents());
        for documents in [&[][..], &["a b".into()], &["a".into(), "b".into()]] {
            let _ = entry.exec.expand(&entry.fields, &["--flag".into()], documents);
        }
    }
}

pub fn keymap(text: &str) {
    for (group, caps_lock) in [(0, false), (1, true)] {
        let layout = Layout::parse(text, group, caps_lock);
        for character in "aA@é€ф".chars() {
            let symbol = xkeysym::Keysym::from_char(character).raw();
            let _ = (layout.typing(symbol), layout.shortcut(symbol));
        }
    }
}

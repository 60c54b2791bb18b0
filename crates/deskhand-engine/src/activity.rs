//! The latest actions on a desktop, for a person who watches it.
//!
//! They are in a file and not in the daemon, so that the list has those of every daemon and of calls without one.

use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const VERSION: u32 = 1;
const KEPT: usize = 50;
/// A file this large holds at least `KEPT` actions of the usual size. It then takes the place of the older one.
const MAX_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub struct Activity {
    newer: PathBuf,
    older: PathBuf,
}

/// Its texts are redacted and escaped as a trace's are.
#[derive(Serialize, Deserialize)]
pub struct RecentAction {
    pub version: u32,
    /// When it ended, in RFC 3339.
    pub time: String,
    pub call: String,
    pub success: bool,
    pub effect: String,
    /// Its window, or its error.
    pub detail: String,
    pub changes: Vec<String>,
}

impl Activity {
    pub fn in_folder(folder: &Path) -> Self {
        Self { newer: folder.join("actions.jsonl"), older: folder.join("older-actions.jsonl") }
    }

    pub(crate) fn add(&self, action: &RecentAction) -> io::Result<()> {
        if self.newer.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            let _ = fs::rename(&self.newer, &self.older);
        }
        // One write, so that two calls do not mix. It starts a line, since a full disk may have cut the last one short.
        let line = format!("\n{}", serde_json::to_string(action)?);
        File::options().append(true).create(true).open(&self.newer)?.write_all(line.as_bytes())
    }

    /// Newest first.
    pub fn latest(&self) -> Vec<RecentAction> {
        let files = [&self.older, &self.newer].map(|file| fs::read(file).unwrap_or_default());
        let lines = files.iter().flat_map(|bytes| bytes.split(|byte| *byte == b'\n')).rev();
        let actions = lines.filter_map(|line| serde_json::from_slice::<RecentAction>(line).ok());
        actions.filter(|action| action.version == VERSION).take(KEPT).collect()
    }
}

#[test]
fn the_latest_are_kept_in_order_and_the_files_stay_small() {
    let folder = tempfile::tempdir().unwrap();
    let activity = Activity::in_folder(folder.path());
    for number in 0..300 {
        let (time, effect, detail) = (String::new(), String::new(), "x".repeat(1000));
        let call = number.to_string();
        activity
            .add(&RecentAction { version: VERSION, time, call, success: true, effect, detail, changes: vec![] })
            .unwrap();
    }
    let calls: Vec<_> = activity.latest().into_iter().map(|action| action.call.parse::<u32>().unwrap()).collect();
    assert_eq!(calls, Vec::from_iter((250..300).rev()));
    assert!([activity.older, activity.newer].iter().all(|file| file.metadata().unwrap().len() < 2 * MAX_BYTES));
}

//! The folder of one session's trace.

use super::record::{Record, VERSION};
use crate::files::{self, StateDir};
use crate::picture::{self, Format, Image};
use crate::text::word;
use deskhand_model::{Code, ErrorKind, Hint, Picture, Result};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const RECORDS: &str = "trace.jsonl";
const OPTIONS: &str = "options.json";
const PICTURE_SIDE: u32 = 1280;

pub struct Trace(PathBuf);

/// On disk, so that they outlive the daemon.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Options {
    pub text: bool,
    pub pictures: bool,
}

impl Trace {
    pub fn of(state: &Path, session: &str) -> Self {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let spelled = |byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02x}") };
        Self(StateDir::Traces.within(state).join(session.bytes().map(spelled).collect::<String>()))
    }

    pub fn is_own_file(name: &str) -> bool {
        let picture = name.strip_suffix("-before.jpg").or(name.strip_suffix("-after.jpg"));
        [RECORDS, OPTIONS].contains(&name) || picture.is_some_and(files::is_fresh_name)
    }

    pub fn set_options(&self, options: Options) -> Result<()> {
        if !options.text && !options.pictures {
            let _ = fs::remove_file(self.0.join(OPTIONS));
            return Ok(());
        }
        files::make_folder(&self.0)?;
        let stored = json!({"version": VERSION, "text": options.text, "pictures": options.pictures});
        files::write(&self.0.join(OPTIONS), stored.to_string().as_bytes())
    }

    pub fn options(&self) -> Options {
        fs::read(self.0.join(OPTIONS)).ok().and_then(|stored| serde_json::from_slice(&stored).ok()).unwrap_or_default()
    }

    /// Adds a record, with the pictures of its window before and after the action. If a picture cannot be written, the
    /// record is still added.
    pub fn write(&self, mut record: Record, before: Option<Picture>, after: Option<Picture>) -> Result<()> {
        files::make_folder(&self.0)?;
        let name = files::fresh_name();
        let save = |picture, when| {
            let file = format!("{name}-{when}.jpg");
            Image::encode(&picture::scaled(picture, PICTURE_SIDE)?, Format::Jpg)?
                .save(&self.0.join(&file))
                .map(|_| file)
        };
        let [before, after] = [(before, "before"), (after, "after")]
            .map(|(picture, when)| picture.map(|picture| save(picture, when)).transpose());
        (record.before, record.after) = (before.clone().unwrap_or_default(), after.clone().unwrap_or_default());
        self.append(&json!(record)).map_err(|error| files::unwritable(&self.0.join(RECORDS), &error))?;
        before.and(after).map(drop)
    }

    fn append(&self, record: &Value) -> std::io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(self.0.join(RECORDS))?;
        // A crash may have cut the last line short, and it must not swallow this one.
        let mut last = *b"\n";
        let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        file.write_all(format!("{}{record}\n", if last == *b"\n" { "" } else { "\n" }).as_bytes())
    }

    /// The records as they were stored, sorted by when they began, and how many lines were damaged.
    pub fn read(state: &Path, session: &str) -> Result<(Vec<Value>, usize)> {
        let bytes = fs::read(Self::of(state, session).0.join(RECORDS)).map_err(|_| {
            let folders = files::entries(&StateDir::Traces.within(state));
            let known = folders.iter().map(|(name, _)| word(&percent_decode_str(name).decode_utf8_lossy()));
            let hint = match known.collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => {
                    Hint::from("Only a named session has one: pass --session NAME to your commands.")
                }
                known => format!("Name one of these sessions: {known}.").into(),
            };
            Code::InvalidArgs
                .error(format!("The session {} has no trace.", word(session)), hint)
                .kind(ErrorKind::NoTrace)
        })?;
        let lines: Vec<_> = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).collect();
        let parsed = lines.iter().filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        let mut records: Vec<_> = parsed.filter(|record| record["op"].is_string()).collect();
        if records.iter().any(|record| record["version"].as_u64() > Some(VERSION.into())) {
            return Err(Code::NotSupported.error("A later deskhand wrote this trace.", "Open it with that version."));
        }
        records.sort_by_key(|record| (record["time"].as_str().map(String::from), record.get("step").is_some()));
        let damaged = lines.len() - records.len();
        Ok((records, damaged))
    }

    /// The name comes from a record, which may have been edited, so only a name of ours is opened.
    pub fn picture(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.join(name)).ok().filter(|_| Self::is_own_file(name))
    }
}

//! A named session's record of its operations: a line of JSON for each, written when it ends.

pub mod page;
mod redact;

use crate::cx::Cx;
use crate::files::{self, Shelf};
use crate::op::{Entry, Offered};
use crate::params::Params;
use crate::picture::{self, Format, Image};
use crate::reply::Reply;
use crate::text::word;
use deskhand_model::{Code, Deadline, Error, Picture, Result, Window};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const VERSION: u32 = 1;
const RECORDS: &str = "trace.jsonl";
const OPTIONS: &str = "options.json";
const PICTURE_SIDE: u32 = 1280;
const PICTURE_TIME: Duration = Duration::from_secs(2);

/// The folder of one session.
pub struct Trace(PathBuf);

/// On disk, so that they outlive the daemon.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Options {
    pub text: bool,
    pub pictures: bool,
}

#[derive(Default)]
pub struct Notes {
    pub element: String,
    options: Options,
    before: Option<Picture>,
}

pub struct Began(Timestamp, Instant);

impl Trace {
    pub fn of(state: &Path, session: &str) -> Self {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let spelled = |byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02x}") };
        Self(Shelf::Traces.within(state).join(session.bytes().map(spelled).collect::<String>()))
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

    fn options(&self) -> Options {
        fs::read(self.0.join(OPTIONS)).ok().and_then(|stored| serde_json::from_slice(&stored).ok()).unwrap_or_default()
    }

    fn append(&self, record: &Value) -> std::io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(self.0.join(RECORDS))?;
        // A crash may have cut the last line short, and it must not swallow this one.
        let mut last = *b"\n";
        let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        file.write_all(format!("{}{record}\n", if last == *b"\n" { "" } else { "\n" }).as_bytes())
    }

    /// The records by the time that they began, and how many lines were damaged.
    pub fn read(state: &Path, session: &str) -> Result<(Vec<Value>, usize)> {
        let bytes = fs::read(Self::of(state, session).0.join(RECORDS)).map_err(|_| {
            let known = files::entries(&Shelf::Traces.within(state)).into_iter().map(|(name, _)| word(&name));
            let hint = match known.collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => "Only a named session has one: pass --session NAME to your commands.".into(),
                known => format!("Name one of these sessions: {known}."),
            };
            Code::InvalidArgs.error(format!("The session {} has no trace.", word(session)), hint).kind("no_trace")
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

    /// A record names its pictures, and a name that is not one of ours leads nowhere.
    pub fn picture(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.join(name)).ok().filter(|_| Self::is_own_file(name))
    }
}

impl Cx<'_> {
    fn trace(&self) -> Trace {
        Trace::of(&self.settings.state, &self.request.session)
    }

    pub fn begin_record(&mut self) -> Option<Began> {
        self.request.traced.then(|| {
            self.notes = Notes { options: self.trace().options(), ..Notes::default() };
            Began(Timestamp::now(), Instant::now())
        })
    }

    pub fn picture_before(&mut self, window: &Window) {
        if self.notes.options.pictures && self.notes.before.is_none() {
            self.notes.before = self.backend.capture_window(window, &self.deadline.at_most(PICTURE_TIME)).ok();
        }
    }

    /// A trace that cannot be written is no reason to fail what has been done.
    pub fn record(
        &mut self,
        began: Option<Began>,
        entry: &Entry,
        params: &Params,
        step: Option<String>,
        reply: &Reply,
    ) {
        let Some(Began(time, start)) = began.filter(|_| entry.spec.offered != Offered::OnlyAsCommand) else { return };
        let (notes, trace) = (std::mem::take(&mut self.notes), self.trace());
        let mut record = json!({
            "version": VERSION, "time": format!("{time:.6}"), "duration_ms": start.elapsed().as_millis() as u64,
            "op": entry.spec.name(), "step": step,
        });
        let told = redact::told(entry, params, &notes, &reply.envelope, &mut self.session().typed);
        let written = files::make_folder(&trace.0).and_then(|()| {
            let pictured = notes.options.pictures && entry.spec.touches == crate::Touches::App;
            let window = self.named.as_ref().filter(|_| pictured);
            let after = window.and_then(|window| self.picture_after(window));
            let name = files::fresh_name();
            for (when, picture) in [("before", notes.before), ("after", after)] {
                if let Some(picture) = picture {
                    let file = format!("{name}-{when}.jpg");
                    Image::encode(&picture::scaled(picture, PICTURE_SIDE)?, Format::Jpg)?.save(&trace.0.join(&file))?;
                    record[when] = file.into();
                }
            }
            if let Some(fields) = record.as_object_mut() {
                fields.extend(told);
                fields.retain(|_, value| !value.is_null());
            }
            trace.append(&record).map_err(Error::internal)
        });
        if let Err(error) = written {
            tracing::warn!(%error, "the trace was not written");
        }
    }

    fn picture_after(&self, window: &Window) -> Option<Picture> {
        let deadline = Deadline::after(PICTURE_TIME);
        let now = self.backend.windows(&deadline).ok()?.into_iter().find(|now| now.id == window.id)?;
        self.backend.capture_window(&now, &deadline).ok()
    }
}

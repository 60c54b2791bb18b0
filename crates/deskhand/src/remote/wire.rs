//! What goes through ssh: lines of JSON, one call at a time.

use crate::calling::Calling;
use deskhand_engine::{Advance, Params, Reply};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, Read, Write};

pub const VERSION: u32 = 1;
/// Of the files of one call, each way.
pub const MOST_FILE_BYTES: usize = 256 << 20;

/// The first line, which every version must be able to read.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    pub deskhand_bridge: u32,
    pub version: String,
    pub platform: String,
    /// The folder in which files wait on that machine, with its separator at the end.
    pub transfers: String,
    pub display: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Ask {
    Call {
        calling: Box<Calling>,
        op: String,
        params: Params,
        slots: Vec<Slot>,
    },
    /// Arguments for deskhand.
    Run(Vec<String>),
    Cancel,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Advance(Advance),
    /// With what is now in each slot.
    Reply(Reply, Vec<Vec<File>>),
    Ran {
        output: String,
        errors: String,
        status: u8,
    },
}

/// A file or folder of the client's, as a path inside `transfers`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Slot {
    pub parts: [String; 3],
    /// Base64, for a file that the call reads.
    pub content: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    /// Inside the slot, if that is a folder.
    pub name: Option<String>,
    pub content: String,
}

/// Whether a name stays inside the folder that it is joined to, on every system.
pub fn is_plain(name: &str) -> bool {
    !name.trim_matches(['.', ' ']).is_empty() && !name.contains(['/', '\\', ':', '\0'])
}

pub fn write(mut output: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line).and_then(|()| output.flush())
}

pub fn lines(mut input: impl BufRead) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        (&mut input).take(2 * MOST_FILE_BYTES as u64).read_until(b'\n', &mut line).ok()?;
        line.ends_with(b"\n").then_some(line)
    })
}

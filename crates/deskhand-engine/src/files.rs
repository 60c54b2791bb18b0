//! The files that deskhand keeps for the user: traces, recordings and the agent's conversations.

use crate::text::quoted;
use deskhand_model::{Code, Error, Result};
use std::fs::DirBuilder;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// A folder inside the user's state folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shelf {
    Traces,
    Captures,
    Conversations,
    /// What a client on another machine has sent, and what waits to go back to it.
    Transfers,
}

impl Shelf {
    pub const ALL: [Self; 4] = [Self::Traces, Self::Captures, Self::Conversations, Self::Transfers];

    pub fn within(self, state: &Path) -> PathBuf {
        state.join(match self {
            Self::Traces => "traces",
            Self::Captures => "captures",
            Self::Conversations => "agent",
            Self::Transfers => "transfers",
        })
    }
}

/// A name that sorts by time, and that no other call gets.
pub fn fresh_name() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("{}-{:06x}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), RandomState::new().hash_one(0) >> 40)
}

pub fn is_fresh_name(name: &str) -> bool {
    let parts: Vec<_> = name.split('-').collect();
    parts.iter().map(|part| part.len()).eq([8, 6, 6]) && parts.concat().bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Makes a folder and its parents, which only the user can enter.
pub fn make_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| unwritable(path, &error))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|error| unwritable(path, &error))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    let code = if error.kind() == ErrorKind::PermissionDenied { Code::PermDenied } else { Code::InvalidArgs };
    code.error(
        format!("{} cannot be written: {error}.", shown(path)),
        "Name a file in a folder that exists and is yours.",
    )
}

/// The whole path of a file that must exist.
pub fn existing(path: PathBuf) -> Result<PathBuf> {
    match path.is_file() {
        true => Ok(path),
        false => Err(Code::InvalidArgs.error(format!("There is no file {}.", shown(&path)), "Name one that exists.")),
    }
}

/// What is in a folder, by name. Nothing, if it cannot be read.
pub fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut all: Vec<_> =
        listed.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path()))).collect();
    all.sort();
    all
}

pub fn shown(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

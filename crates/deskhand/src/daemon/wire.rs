//! What goes over the socket: a line of JSON each way, and before the answer any reports. Hanging up cancels the call.

use crate::config::Place;
use deskhand_engine::{Advance, Reply, Request};
use deskhand_model::{Code, Error};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub const MOST_BYTES: usize = 16 << 20;

/// Every version must be able to read `build`, to learn that it is to be replaced.
#[derive(Serialize, Deserialize)]
pub struct Letter<Body> {
    pub build: Build,
    pub credentials: [Option<String>; 3],
    pub body: Body,
}

#[derive(Serialize, Deserialize)]
pub enum Ask {
    /// With where the caller's config file is.
    Call(Box<Request>, Place),
    /// Like `Status`, but a daemon that is out of date retires.
    Greet,
    Status,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Reply(Reply),
    /// The answer is still to come.
    Advance(Advance),
    Status(Status),
    /// Nothing was done. The daemon exits once its calls have finished.
    Retiring,
}

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub pid: u32,
    pub version: String,
    pub uptime_ms: u64,
    #[serde(default)]
    pub bus_calls: u64,
}

/// The version, then when the program was built or installed.
#[derive(Serialize, Deserialize, PartialEq, PartialOrd)]
pub struct Build(Vec<u32>, u64);

impl Build {
    pub fn own() -> Self {
        let version = env!("CARGO_PKG_VERSION").split('.').filter_map(|part| part.parse().ok()).collect();
        let modified = std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok();
        Self(
            version,
            modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map_or(0, |age| age.as_millis() as u64),
        )
    }
}

/// A file that goes with a socket: `lock` is held by its daemon, `start` by whoever is starting one.
pub fn beside(socket: &Path, ending: &str) -> PathBuf {
    socket.with_added_extension(ending)
}

pub fn too_large() -> Error {
    Code::LimitExceeded.error("The request is larger than 16 MiB.", "Send less at a time.")
}

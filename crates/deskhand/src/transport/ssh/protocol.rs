//! The protocol over ssh: lines of JSON, one call at a time. The other end may be an older release, so serialized names
//! must not change.

use crate::transport::json_lines::MAX_LINE_BYTES;
use crate::transport::options::CallOptions;
use deskhand_engine::{Params, Progress, Reply};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
/// The total size of one call's files, in each direction. They go in one line, as base64.
pub const MAX_FILE_BYTES: usize = MAX_LINE_BYTES / 2;

/// The first line, which every version must be able to read.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    pub deskhand_bridge: u32,
    pub version: String,
    pub platform: String,
    /// The remote folder in which files are staged, with a trailing separator.
    pub transfers: String,
    pub display: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum BridgeRequest {
    Call {
        #[serde(rename = "calling")]
        options: Box<CallOptions>,
        op: String,
        params: Params,
        #[serde(rename = "slots")]
        staged: Vec<StagedFile>,
    },
    /// Arguments for deskhand.
    Run(Vec<String>),
    /// The same, with its standard input.
    RunWithInput(Vec<String>, String),
    Cancel,
}

#[derive(Serialize, Deserialize)]
pub enum BridgeResponse {
    #[serde(rename = "Progress")]
    Progress(Progress),
    /// The reply, with the files written at each staged path.
    Reply(Reply, Vec<Vec<ReturnedFile>>),
    #[serde(rename = "Ran")]
    Exited(ProcessOutput),
}

#[derive(Serialize, Deserialize)]
pub struct ProcessOutput {
    #[serde(rename = "output")]
    pub stdout: String,
    #[serde(rename = "errors")]
    pub stderr: String,
    pub status: u8,
}

/// A file or folder of the client's, as a path inside `transfers`.
#[derive(Clone, Serialize, Deserialize)]
pub struct StagedFile {
    pub parts: [String; 3],
    /// Base64, for a file that the call reads.
    pub content: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ReturnedFile {
    /// Its name inside the staged path, if that is a folder.
    pub name: Option<String>,
    pub content: String,
}

/// Whether a name stays inside the folder that it is joined to, on every system.
pub fn is_safe_file_name(name: &str) -> bool {
    !name.trim_matches(['.', ' ']).is_empty() && !name.contains(['/', '\\', ':', '\0'])
}

//! The person's leave to use their screen and devices, on compositors that keep those from apps. Deleting the file
//! withdraws it.

use deskhand_model::{Code, Error, Result};
use serde_json::{Value, json};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

/// A folder of the XDG base directory specification.
pub fn folder(variable: &str, usual: &str) -> PathBuf {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    named.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(usual))
}

fn path() -> PathBuf {
    folder("XDG_STATE_HOME", ".local/state").join("deskhand/consent.json")
}

/// Gives the token by which a portal knows it, or an empty one.
pub fn given() -> Result<String> {
    let record = std::fs::read(path()).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    record.and_then(|record| record["token"].as_str().map(String::from)).ok_or_else(|| {
        let message = "The person has not let deskhand use their screen, pointer and keyboard.";
        Code::PermDenied.error(message, "They can do so with `deskhand permissions request`.").kind("consent")
    })
}

pub fn remember(token: &str) -> Result<()> {
    let (path, mut options) = (path(), std::fs::File::options());
    let _ = path.parent().map(std::fs::create_dir_all);
    let file = options.write(true).create(true).truncate(true).mode(0o600).open(path);
    file.and_then(|mut file| file.write_all(json!({"version": 1, "token": token}).to_string().as_bytes()))
        .map_err(Error::internal)
}

//! The person's consent to the use of their screen and input devices, on compositors that withhold those from apps.
//! Deleting the file withdraws it.

use crate::files;
use deskhand_model::{Code, Error, ErrorKind, Result};
use serde_json::{Value, json};
use std::path::PathBuf;

fn path() -> PathBuf {
    files::xdg_folder("XDG_STATE_HOME", ".local/state").join("deskhand/consent.json")
}

/// Fails without consent. Returns the portal's restore token, which may be empty.
pub fn given() -> Result<String> {
    let record = std::fs::read(path()).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    record.and_then(|record| record["token"].as_str().map(String::from)).ok_or_else(|| {
        let message = "The person has not let deskhand use their screen, pointer and keyboard.";
        Code::PermDenied.error(message, "They can do so with `deskhand permissions request`.").kind(ErrorKind::Consent)
    })
}

pub fn remember(token: &str) -> Result<()> {
    let path = path();
    let _ = path.parent().map(std::fs::create_dir_all);
    files::replace(&path, json!({"version": 1, "token": token}).to_string().as_bytes()).map_err(Error::internal)
}

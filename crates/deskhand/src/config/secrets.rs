//! The secrets that are typed by name, stored beside the config file.

use super::ConfigPaths;
use crate::os::{self, private_files};
use deskhand_engine::{Secret, files};
use deskhand_model::{Code, Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    #[serde(default)]
    secrets: Vec<Secret>,
}

impl ConfigPaths {
    pub fn secrets_path(&self) -> PathBuf {
        self.path.with_file_name("secrets.toml")
    }

    /// An error never quotes the file.
    pub fn secrets(&self) -> Result<Vec<Secret>> {
        let path = self.secrets_path();
        let Some(text) = private_files::read_secret(&path)? else { return Ok(Vec::new()) };
        let is_valid = |stored: &Stored| stored.version == VERSION && stored.secrets.iter().all(Secret::is_valid);
        toml::from_str(&text).ok().filter(is_valid).map(|stored| stored.secrets).ok_or_else(|| {
            let message = format!("{} is damaged, or was written by a newer deskhand.", files::shown(&path));
            let hint = "Mend it, or remove it and run `deskhand config secret set` again. Nothing runs until then.";
            Code::InvalidArgs.error(message, hint).kind(ErrorKind::Config)
        })
    }

    /// Removes the secret with a name, and stores `new` in its place. Returns whether there was one.
    pub fn replace_secret(&self, name: &str, new: Option<Secret>) -> Result<bool> {
        // A script may store several at once.
        let lock = private_files::open(&os::runtime_dir()?.join("secrets.lock"))?;
        lock.lock().map_err(Error::internal)?;
        let (old, mut secrets): (Vec<_>, Vec<_>) = self.secrets()?.into_iter().partition(|own| own.name == name);
        if new.is_some() || !old.is_empty() {
            secrets.extend(new);
            secrets.sort_by(|one, other| one.name.cmp(&other.name));
            let text = toml::to_string(&Stored { version: VERSION, secrets }).map_err(Error::internal)?;
            private_files::replace(&self.secrets_path(), text.as_bytes())?;
        }
        Ok(!old.is_empty())
    }
}

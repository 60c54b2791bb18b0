//! The secrets that are typed by name, stored beside the config file.

use super::{ConfigPaths, secrets_format};
use crate::os::private_files;
use deskhand_engine::{Secret, files};
use deskhand_model::{Code, Error, ErrorKind, Result};
use std::path::PathBuf;

impl ConfigPaths {
    pub fn secrets_path(&self) -> PathBuf {
        self.path.with_file_name("secrets.toml")
    }

    /// An error never quotes the file.
    pub fn secrets(&self) -> Result<Vec<Secret>> {
        let path = self.secrets_path();
        let Some(text) = private_files::read_secret(&path)? else { return Ok(Vec::new()) };
        secrets_format::parse(&text).map_err(|(line, why)| {
            let message = format!("{}, line {line}: {why}.", files::shown(&path));
            let hint =
                "Fix it, or remove the file and run `deskhand config secret set` again. Nothing runs until then.";
            Code::InvalidArgs.error(message, hint).kind(ErrorKind::Config).detail("line", line)
        })
    }

    /// Removes the secret with a name, and stores `new` in its place. Returns whether there was one.
    pub fn replace_secret(&self, name: &str, new: Option<Secret>) -> Result<bool> {
        let _lock = super::lock_for_editing()?;
        let (old, mut secrets): (Vec<_>, Vec<_>) = self.secrets()?.into_iter().partition(|own| own.name == name);
        if new.is_some() || !old.is_empty() {
            secrets.extend(new);
            secrets.sort_by(|one, other| one.name.cmp(&other.name));
            let text = secrets_format::write(secrets).map_err(Error::internal)?;
            private_files::replace(&self.secrets_path(), text.as_bytes())?;
        }
        Ok(!old.is_empty())
    }
}

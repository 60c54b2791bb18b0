//! Finds and reads the config file. It is read for every call, so a policy change applies without a restart.

mod credentials;
mod format;
pub mod providers;
mod secrets;
mod secrets_format;

pub use credentials::JEV_CREDENTIAL;
pub use format::Config;

use crate::os::user_folders::UserFolder;
use crate::os::{encoding, private_files};
use deskhand_engine::{files, quoted};
use deskhand_model::{Code, Error, ErrorKind, Result};
use format::{TEMPLATE, line_at, parse};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use toml_edit::DocumentMut;

const VARIABLE: &str = "DESKHAND_CONFIG";

const MAX_BYTES: u64 = 1 << 20;

/// Where a process finds its config file and keeps its state.
#[derive(Clone, Serialize, Deserialize)]
pub struct ConfigPaths {
    pub path: PathBuf,
    /// The user named the file, so its absence is an error and does not mean the defaults.
    #[serde(rename = "named")]
    explicit: bool,
    /// The folder for traces, conversations and other state.
    pub state: PathBuf,
}

/// The folder of the user's settings for deskhand.
pub fn folder() -> PathBuf {
    UserFolder::CONFIG.current()
}

impl ConfigPaths {
    pub fn current() -> Self {
        let state = UserFolder::STATE.current();
        match std::env::var_os(VARIABLE).and_then(|path| std::path::absolute(path).ok()) {
            Some(path) => Self { path, explicit: true, state },
            None => Self { path: folder().join("config.toml"), explicit: false, state },
        }
    }

    /// With a config file that the user has named.
    pub fn with_file(self, path: PathBuf) -> Self {
        Self { path, explicit: true, ..self }
    }

    #[cfg(test)]
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("config.toml"), explicit: false, state: folder.into() }
    }

    /// The environment variable that makes a process in another working directory find the same file.
    pub fn variable(&self) -> Option<(String, String)> {
        self.explicit.then(|| (VARIABLE.into(), self.path.to_string_lossy().into()))
    }

    pub fn read(&self) -> Result<Config> {
        let Some(text) = self.text()? else { return Ok(Config::default()) };
        parse(&text).map_err(|(offset, why)| invalid_config(&self.path, Some(line_at(&text, offset)), &why))
    }

    /// `None` if the default file does not exist.
    fn text(&self) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        match File::open(&self.path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !self.explicit && !self.path.is_symlink() => {
                Ok(None)
            }
            Err(error) => Err(invalid_config(&self.path, None, &format!("it cannot be read: {error}"))),
            Ok(size) if size as u64 > MAX_BYTES => Err(invalid_config(&self.path, None, "it is larger than 1 MiB")),
            Ok(_) => encoding::decode(&bytes)
                .map(Some)
                .ok_or_else(|| invalid_config(&self.path, None, "it is neither UTF-8 nor UTF-16")),
        }
    }

    /// Changes the file, keeping its comments. A change that would make it invalid is not written.
    pub fn edit(&self, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
        let _lock = lock_for_editing()?;
        let mut file: DocumentMut = self.text()?.unwrap_or(TEMPLATE.into()).parse().map_err(Error::internal)?;
        change(&mut file);
        let text = file.to_string();
        parse(&text).map_err(|(_, why)| invalid_config(&self.path, None, &why))?;
        private_files::replace(&self.path, text.as_bytes())
    }

    /// Writes the template.
    pub fn create(&self) -> Result<()> {
        let folder = fs::create_dir_all(self.path.parent().unwrap_or(&self.path));
        let folder = folder.map_err(|error| files::unwritable(&self.path, &error));
        folder.and_then(|()| files::write(&self.path, TEMPLATE.as_bytes())).map_err(|error| match error.code {
            Code::LimitExceeded => error,
            _ => Code::PermDenied.error(&error.message, format!("Set {VARIABLE} to a path that you can write to.")),
        })
    }
}

/// Held from reading the config, the credentials or the secrets until writing them, since a script may make several
/// changes at once.
fn lock_for_editing() -> Result<File> {
    private_files::lock(&crate::os::runtime_dir()?.join("config.lock"))
}

fn invalid_config(path: &Path, line: Option<usize>, why: &str) -> Error {
    let location = line.map(|line| format!(", line {line}")).unwrap_or_default();
    let message = format!(
        "The config file {}{location}: {}.",
        quoted(&path.to_string_lossy()),
        why.replace(char::is_control, " ")
    );
    let hint = "Fix it, and check it with `deskhand config validate`. Nothing runs until then.";
    Code::InvalidArgs.error(message, hint).kind(ErrorKind::Config).detail("line", line)
}

//! The API keys of the providers and of JEV, stored beside the config file.

use super::ConfigPaths;
use crate::os::private_files;
use deskhand_engine::files;
use deskhand_model::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The name that JEV's key is stored under.
pub const JEV_CREDENTIAL: &str = "jev";

#[derive(Serialize, Deserialize)]
struct Credentials {
    version: u32,
    keys: BTreeMap<String, String>,
}

impl ConfigPaths {
    pub fn credentials_path(&self) -> PathBuf {
        self.path.with_file_name("credentials.toml")
    }

    /// The keys by provider. An error never quotes the file, since it holds secrets.
    pub fn credentials(&self) -> Result<BTreeMap<String, String>> {
        let path = self.credentials_path();
        let Some(text) = private_files::read_secret(&path)? else { return Ok(BTreeMap::new()) };
        let stored = toml::from_str::<Credentials>(&text).ok().filter(|stored| stored.version == 1);
        stored.map(|stored| stored.keys).ok_or_else(|| {
            let message = format!("{} is damaged, or was written by a newer deskhand.", files::shown(&path));
            Code::InvalidArgs.error(message, "Remove it, and run `deskhand config credential set` again.")
        })
    }

    /// Stores a key, or with `None` removes it.
    pub fn replace_credential(&self, name: &str, new: Option<&str>) -> Result<()> {
        let (_lock, mut keys) = (super::lock_for_editing()?, self.credentials()?);
        keys.remove(name);
        keys.extend(new.map(|key| (name.into(), key.into())));
        let text = toml::to_string(&Credentials { version: 1, keys }).map_err(Error::internal)?;
        private_files::replace(&self.credentials_path(), text.as_bytes())
    }
}

//! `deskhand config`.

use super::providers::{CredentialCommand, ProviderCommand};
use super::secrets::SecretCommand;
use crate::config::ConfigPaths;
use crate::os::{self, environment};
use clap::Subcommand;
use deskhand_engine::{Outcome, quoted};
use deskhand_model::{Error, Host, Result};
use serde_json::json;
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum ConfigCommand {
    /// Write a config file that explains each setting; one that exists is left as it is
    Init,
    /// Print where the file is, and the settings in force
    Show,
    /// Check the file, or another one
    Validate {
        /// The file [default: DESKHAND_CONFIG, or deskhand/config.toml in the user's config folder]
        path: Option<PathBuf>,
    },
    #[command(subcommand)]
    Provider(ProviderCommand),
    #[command(subcommand)]
    Credential(CredentialCommand),
    #[command(subcommand)]
    Secret(SecretCommand),
}

impl ConfigCommand {
    pub fn reads_input(&self) -> bool {
        matches!(self, Self::Credential(_)) || matches!(self, Self::Secret(command) if command.reads_input())
    }

    pub fn run(self) -> Result<Outcome> {
        let paths = match &self {
            Self::Validate { path: Some(path) } => ConfigPaths::current().with_file(path.clone()),
            _ => ConfigPaths::current(),
        };
        let (path, exists) = (paths.path.to_string_lossy(), paths.path.exists());
        let heading =
            format!("{}{}", quoted(&path), if exists { "" } else { " does not exist, so the defaults apply" });
        Ok(match self {
            Self::Provider(command) => command.run(&paths)?,
            Self::Credential(command) => command.run(&paths)?,
            Self::Secret(command) => command.run(&paths)?,
            Self::Init if exists => {
                Outcome::new(json!({"path": path, "created": false}), format!("{heading} exists already"))
            }
            Self::Init => {
                paths.create()?;
                Outcome::new(json!({"path": path, "created": true}), format!("wrote {}", quoted(&path)))
            }
            Self::Show => {
                let config = paths.read()?;
                let text = format!("# {heading}\n{}", toml::to_string(&config).map_err(Error::internal)?.trim_end());
                Outcome::new(json!({"path": path, "exists": exists, "config": config}), text)
            }
            Self::Validate { .. } => {
                let installed = os::Native::default().installed_apps(&environment::caller()).unwrap_or_default();
                paths.secrets()?;
                let unknown = paths.read()?.policy.unknown_apps(&installed);
                let note = |name: &String| {
                    format!(
                        "\nnote: The policy names {}, which is not an installed app. Check it against `deskhand app list`.",
                        quoted(name)
                    )
                };
                let text = format!("valid: {heading}{}", unknown.iter().map(note).collect::<String>());
                Outcome::new(json!({"path": path, "exists": exists, "valid": true, "unknown_apps": unknown}), text)
            }
        })
    }
}

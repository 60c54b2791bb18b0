//! `config secret`.

use crate::config::ConfigPaths;
use crate::frontends::terminal;
use crate::os::{self, environment};
use crate::services::key_command::Commands;
use clap::Subcommand;
use deskhand_engine::services::PasswordManager;
use deskhand_engine::{Origin, Outcome, Secret, brief, files, nearest, quoted};
use deskhand_model::{Code, Deadline, Host, Result};
use serde_json::{Value, json};
use std::time::Duration;

/// The person may have to unlock their password manager.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a value, read from standard input, that `type --secret NAME` types and no result shows
    Set {
        /// What to call it
        #[arg(value_parser = parse_name)]
        name: String,
        /// The only app that it is typed into, by its whole name as `app list` shows it
        #[arg(long, value_name = "APP", value_parser = parse_app)]
        app: String,
        /// The only site that it is typed into there, as in https://example.org
        #[arg(long, value_name = "URL")]
        origin: Option<Origin>,
        /// A program and its arguments that print the value each time, which is then not stored
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// List the secrets and where each may be typed, without their values
    List,
    /// Remove a secret
    Remove {
        /// The secret
        name: String,
    },
}

fn parse_name(name: &str) -> Result<String, String> {
    Secret::is_name(name).then(|| name.into()).ok_or_else(|| format!("use {}", Secret::NAME_RULE))
}

fn parse_app(name: &str) -> Result<String, &'static str> {
    let fits = name.contains(char::is_alphanumeric) && !name.contains(['*', '?', '/', '\\']);
    fits.then(|| name.trim().into()).ok_or("give an app's name as `app list` shows it, with no wildcard or path")
}

impl SecretCommand {
    pub fn reads_input(&self) -> bool {
        matches!(self, Self::Set { command, .. } if command.is_empty())
    }

    pub fn run(self, paths: &ConfigPaths) -> Result<Outcome> {
        match self {
            Self::Set { name, app, origin, mut command } => {
                let value = match command.is_empty() {
                    true => Some(read_value()?),
                    false => check_command(&mut command).map(|()| None)?,
                };
                let secret = Secret { name, app, origin, value, command };
                let (mut data, path) = (to_json(&secret), paths.secrets_path());
                let text = format!("stored {} in {}", line(&secret), files::shown(&path));
                let warning = unknown_app_warning(&secret);
                paths.replace_secret(&secret.name.clone(), Some(secret))?;
                data["path"] = path.to_string_lossy().into();
                Ok(Outcome::new(data, text).with_warnings(warning))
            }
            Self::List => {
                let all = paths.secrets()?;
                let text = all.iter().map(line).collect::<Vec<_>>().join("\n");
                let data = json!({"secrets": all.iter().map(to_json).collect::<Vec<_>>()});
                Ok(Outcome::new(data, if all.is_empty() { "There are no secrets.".into() } else { text }))
            }
            Self::Remove { name } if paths.replace_secret(&name, None)? => {
                Ok(Outcome::new(json!({"name": name, "removed": true}), format!("removed {name}")))
            }
            Self::Remove { name } => Err(Code::InvalidArgs
                .error(format!("There is no secret {}.", brief(&name, 80)), "Run `deskhand config secret list`.")),
        }
    }
}

/// Spaces are a part of a password, and the end of its line is not.
fn read_value() -> Result<String> {
    let value = terminal::read_hidden("Value")?.trim_end_matches(['\r', '\n']).to_owned();
    let Some(fault) = Secret::fault_of(&value) else { return Ok(value) };
    let hint = "Give one line on standard input, or after `--` a command that prints it.";
    Err(Code::InvalidArgs.error(format!("The value {fault}."), hint))
}

/// Tries it, and makes the path of its program absolute, since the daemon runs it from another folder.
fn check_command(command: &mut [String]) -> Result<()> {
    let caller = environment::caller();
    if command[0].contains(std::path::is_separator) {
        command[0] = caller.resolve(&command[0]).to_string_lossy().into();
    }
    Commands.value(command, &caller, &Deadline::after(COMMAND_TIMEOUT))?.map(drop).map_err(|what| {
        let hint = "Give a program that prints the value on its first line. It is run without a shell.";
        Code::InvalidArgs.error(format!("The command {what}."), hint)
    })
}

/// It is no error, since the app may be installed later, or be started by its path.
fn unknown_app_warning(secret: &Secret) -> Option<String> {
    let (host, caller) = (os::Native::default(), environment::caller());
    let installed = host.installed_apps(&caller).unwrap_or_default();
    let mut names: Vec<_> = installed.into_iter().flat_map(|program| program.names).collect();
    names.extend(host.find_app(&secret.app.to_lowercase(), &caller).into_iter().flat_map(|own| own.window_names));
    (!secret.is_for_any(&names)).then(|| {
        let guess = nearest(&secret.app, &names).map(|near| format!(" Did you mean {}?", quoted(near)));
        format!(
            "No installed app is called {}.{} The secret is typed only into an app with that whole name, so check it \
             against `deskhand app list`.",
            quoted(&secret.app),
            guess.unwrap_or_default()
        )
    })
}

fn source(secret: &Secret) -> &'static str {
    if secret.value.is_some() { "stored" } else { "command" }
}

fn to_json(secret: &Secret) -> Value {
    json!({"name": secret.name, "app": secret.app, "origin": secret.origin, "source": source(secret)})
}

fn line(secret: &Secret) -> String {
    let origin = secret.origin.as_ref().map_or("any".into(), Origin::to_string);
    format!("{} app={} origin={origin} source={}", secret.name, quoted(&secret.app), source(secret))
}

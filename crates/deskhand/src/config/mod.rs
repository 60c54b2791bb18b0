//! Finds and reads the config file. It is read for every call, so that no change to a policy waits for a restart.

mod providers;

use crate::model::{Choice, Content};
use crate::{decode, http};
use clap::Subcommand;
use deskhand_engine::{Config, Outcome, Question, Settings, quoted};
use deskhand_model::{Code, Deadline, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

const VARIABLE: &str = "DESKHAND_CONFIG";
const TEMPLATE: &str = include_str!("template.toml");
const MOST_BYTES: u64 = 1 << 20;

#[derive(Subcommand)]
pub enum Order {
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
    Provider(providers::Providers),
    #[command(subcommand)]
    Credential(providers::Credential),
}

/// Where a process looks for its config.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    path: PathBuf,
    /// Somebody named it, so its absence is a mistake and not a wish for the defaults.
    named: bool,
    /// The folder for what deskhand keeps.
    pub state: PathBuf,
}

impl Order {
    pub fn run(self) -> Result<Outcome> {
        let place = match &self {
            Self::Validate { path: Some(path) } => Place { path: path.clone(), named: true, ..Place::own() },
            _ => Place::own(),
        };
        let (path, exists) = (place.path.to_string_lossy(), place.path.exists());
        let heading = format!("{}{}", quoted(&path), if exists { "" } else { " does not exist, so the defaults hold" });
        Ok(match self {
            Self::Provider(order) => order.run(&place)?,
            Self::Credential(order) => order.run(&place)?,
            Self::Init if exists => {
                Outcome::new(json!({"path": path, "created": false}), format!("{heading} exists already"))
            }
            Self::Init => {
                place.create()?;
                Outcome::new(json!({"path": path, "created": true}), format!("wrote {}", quoted(&path)))
            }
            Self::Show => {
                let config = place.read()?;
                let text = format!("# {heading}\n{}", toml::to_string(&config).map_err(Error::internal)?.trim_end());
                Outcome::new(json!({"path": path, "exists": exists, "config": config}), text)
            }
            Self::Validate { .. } => {
                place.read()?;
                Outcome::new(json!({"path": path, "exists": exists, "valid": true}), format!("valid: {heading}"))
            }
        })
    }
}

fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/".into())
}

/// The folder of the user's settings for deskhand.
pub fn folder() -> PathBuf {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = named.unwrap_or_else(|| home().join(".config")).join("deskhand");
    // In a sandbox it is a link to the real one, which may not exist yet.
    fs::read_link(&folder).ok().filter(|real| real.is_absolute()).unwrap_or(folder)
}

impl Place {
    pub fn own() -> Self {
        let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let state = state.unwrap_or_else(|| home().join(".local").join("state")).join("deskhand");
        match std::env::var_os(VARIABLE).and_then(|path| std::path::absolute(path).ok()) {
            Some(path) => Self { path, named: true, state },
            None => Self { path: folder().join("config.toml"), named: false, state },
        }
    }

    #[cfg(test)]
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("config.toml"), named: false, state: folder.into() }
    }

    /// What makes a process in another folder find the same file.
    pub fn variable(&self) -> Option<(String, String)> {
        self.named.then(|| (VARIABLE.into(), self.path.to_string_lossy().into()))
    }

    /// The settings for a caller whose file this is, in a process whose own file is `outer`.
    pub fn settings(&self, outer: &Self) -> Result<Settings> {
        let outer_policy = (outer.path != self.path).then(|| outer.read()).transpose()?.map(|outer| outer.policy);
        let place = self.clone();
        let analyze = move |Question { text, image, caller }: Question, deadline: &Deadline| {
            let images = vec![serde_json::from_value(image).map_err(Error::internal)?];
            Choice::default().resolve(&place, caller)?.answer(Content { text, images }, deadline)
        };
        Ok(Settings {
            config: self.read()?,
            outer_policy,
            state: self.state.clone(),
            post: |url, key, body, deadline| {
                http::post(url, &http::bearer(key), body, deadline).map(|answer| (answer.status, answer.body))
            },
            analyze: Box::new(analyze),
        })
    }

    pub fn read(&self) -> Result<Config> {
        let Some(text) = self.text()? else { return Ok(Config::default()) };
        parse(&text).map_err(|(offset, why)| {
            let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
            broken(&self.path, Some(line), &why)
        })
    }

    /// None if there is no file and need be none.
    fn text(&self) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        match File::open(&self.path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !self.named && !self.path.is_symlink() => Ok(None),
            Err(error) => Err(broken(&self.path, None, &format!("it cannot be read: {error}"))),
            Ok(size) if size as u64 > MOST_BYTES => Err(broken(&self.path, None, "it is larger than 1 MiB")),
            Ok(_) => {
                decode::text(&bytes).map(Some).ok_or_else(|| broken(&self.path, None, "it is neither UTF-8 nor UTF-16"))
            }
        }
    }

    fn create(&self) -> Result<()> {
        let created =
            fs::create_dir_all(self.path.parent().unwrap_or(&self.path)).and_then(|()| File::create_new(&self.path));
        created.and_then(|mut file| file.write_all(TEMPLATE.as_bytes())).map_err(|error| {
            let message = format!("{} cannot be written: {error}.", self.path.display());
            Code::PermDenied.error(message, format!("Set {VARIABLE} to a place of your own."))
        })
    }
}

/// An error has the offset where it lies.
fn parse(text: &str) -> Result<Config, (usize, String)> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<toml::Spanned<u32>>,
    }
    let located =
        |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().trim_end().to_owned());
    // A later format has fields that we would wrongly call mistakes.
    match toml::from_str::<Versioned>(text).map_err(located)?.version {
        None => Err((0, format!("it must begin with `version = {}`", Config::VERSION))),
        Some(version) if *version.get_ref() != Config::VERSION => {
            Err((version.span().start, format!("this deskhand reads version {} only", Config::VERSION)))
        }
        Some(_) => toml::from_str(text).map_err(located),
    }
}

fn broken(path: &Path, line: Option<usize>, why: &str) -> Error {
    let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
    let message =
        format!("The config file {}{place}: {}.", quoted(&path.to_string_lossy()), why.replace(char::is_control, " "));
    let hint = "Mend it, and check it with `deskhand config validate`. Nothing runs until then.";
    Code::InvalidArgs.error(message, hint).kind("config").detail("line", line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_gives_the_defaults_and_its_examples_are_valid() {
        assert_eq!(json!(parse(TEMPLATE).unwrap()), json!(Config::default()));
        let uncommented =
            TEMPLATE.lines().map(|line| line.strip_prefix("# ").filter(|rest| rest.contains(" = ")).unwrap_or(line));
        let mut example = json!(parse(&uncommented.collect::<Vec<_>>().join("\n")).unwrap());
        assert_eq!(example["policy"]["denied_operations"], json!(["app_quit"]));
        example["policy"] = json!(Config::default())["policy"].take();
        assert_eq!(example, json!(Config::default()));
    }

    #[test]
    fn a_rule_that_would_be_ignored_is_an_error_where_it_stands() {
        for rule in [
            "deny_apps = []",
            "read_only = 'yes'",
            "denied_apps = ['kee*']",
            "denied_apps = ['']",
            "denied_operations = ['clik']",
            "[polcy]",
        ] {
            let head = "version = 1\n[policy]\n";
            let (offset, _) = parse(&format!("{head}{rule}\n")).unwrap_err();
            assert!((head.len()..head.len() + rule.len()).contains(&offset), "{rule}");
        }
        assert!(parse("version = 2\n[future]").unwrap_err().1.contains("version 1"));
    }
}

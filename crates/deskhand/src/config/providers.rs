//! `config provider` and `config credential`: edits that keep the rest of the file, comments included, as it is.

use super::{Place, TEMPLATE, broken, parse};
use crate::model::{Choice, Content, built_in};
use crate::{cli, desktop, http};
use clap::Subcommand;
use deskhand_engine::{Api, Outcome, Provider, brief, files, quoted};
use deskhand_model::{Code, Deadline, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use toml_edit::{DocumentMut, Item, Table, value};

#[derive(Subcommand)]
pub enum Providers {
    /// Add a provider of models for `agent` and `see --analyze`, or change one
    Add {
        /// A name of your own, or anthropic, openai or ollama
        #[arg(value_parser = plain)]
        name: String,
        /// Which API it speaks [default: openai]
        #[arg(long)]
        api: Option<Api>,
        /// Its address, as in http://127.0.0.1:8080/v1
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
        /// The model to use where none is named
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
        /// The variable that holds its key
        #[arg(long, value_name = "NAME", value_parser = variable)]
        api_key_env: Option<String>,
        /// Use it where no provider is named
        #[arg(long)]
        default: bool,
    },
    /// List the providers, and where each one's key comes from
    List,
    /// Ask a provider's model for one word
    Test {
        /// The provider [default: the config's, or the one that has a key]
        name: Option<String>,
        /// The model [default: the provider's]
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
    },
    /// Remove a provider and its stored key
    Remove {
        /// The provider
        name: String,
    },
}

#[derive(Subcommand)]
pub enum Credential {
    /// Store a provider's key, read from standard input, in a file that only you can read
    Set {
        /// The provider
        name: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Credentials {
    version: u32,
    keys: BTreeMap<String, String>,
}

fn plain(name: &str) -> Result<String, &'static str> {
    let fits = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    fits.then(|| name.into()).ok_or("use letters, digits, dots and hyphens")
}

fn variable(name: &str) -> Result<String, &'static str> {
    let fits = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    fits.then(|| name.into()).ok_or("give the name of a variable, and not the key")
}

fn unknown(name: &str) -> Error {
    Code::InvalidArgs
        .error(format!("There is no provider {} here.", brief(name, 60)), "Run `deskhand config provider list`.")
}

impl Providers {
    pub fn run(self, place: &Place) -> Result<Outcome> {
        let (config, caller) = (place.read()?, desktop::caller());
        let mut all: BTreeMap<_, _> = built_in().into_iter().chain(config.providers.clone()).collect();
        match self {
            Self::Add { name, api, base_url, model, api_key_env, default } => {
                let old = all.remove(&name);
                let base_url =
                    base_url.or(old.as_ref().map(|old| old.base_url.clone())).filter(|url| http::host(url).is_some());
                let provider = Provider {
                    api: api.or(old.as_ref().map(|old| old.api)).unwrap_or(Api::Openai),
                    base_url: base_url.ok_or_else(|| {
                        Code::InvalidArgs.error(
                            "The provider needs an address.",
                            "Pass --base-url, beginning with https:// or http://.",
                        )
                    })?,
                    model: model.or(old.as_ref().and_then(|old| old.model.clone())),
                    api_key_env: api_key_env.or(old.and_then(|old| old.api_key_env)),
                };
                let written: DocumentMut =
                    toml::to_string(&provider).map_err(Error::internal)?.parse().map_err(Error::internal)?;
                place.edit(|file| {
                    let table = section(&mut section(file.as_item_mut(), "providers")[&name], "");
                    written.iter().for_each(|(key, item)| table[key] = item.clone());
                    if default {
                        section(file.as_item_mut(), "agent")["provider"] = value(&name);
                    }
                })?;
                Ok(Outcome::new(
                    json!({"name": name, "provider": provider}),
                    format!("saved {}", line(&name, &provider)),
                ))
            }
            Self::List => {
                let (stored, mut listed, mut lines) = (place.credentials()?, Vec::new(), Vec::new());
                for (name, provider) in &all {
                    let is_set =
                        provider.api_key_env.as_ref().is_some_and(|variable| caller.variable(variable).is_some());
                    let key = if is_set {
                        "environment"
                    } else if stored.contains_key(name) {
                        "stored"
                    } else {
                        "none"
                    };
                    let default = config.agent.provider.as_ref() == Some(name);
                    lines.push(format!("{} key={key}{}", line(name, provider), if default { " default" } else { "" }));
                    let mut own = json!(provider);
                    (own["name"], own["key"], own["default"]) = (json!(name), json!(key), json!(default));
                    listed.push(own);
                }
                Ok(Outcome::new(json!({"providers": listed}), lines.join("\n")))
            }
            Self::Test { name, model } => {
                let (model, began) =
                    (Choice { provider: name, model, base_url: None }.resolve(place, &caller)?, Instant::now());
                let answer = model.answer(Content::of("Say OK."), &Deadline::after(Duration::from_secs(120)))?;
                let millis = began.elapsed().as_millis() as u64;
                let text =
                    format!("{} {} answered {} in {millis}ms", model.provider, quoted(&model.name), brief(&answer, 80));
                Ok(Outcome::new(
                    json!({"provider": model.provider, "model": model.name, "answer": answer, "duration_ms": millis}),
                    text,
                ))
            }
            Self::Remove { name } => {
                let mut keys = place.credentials()?;
                let had_key = keys.remove(&name).is_some();
                if config.providers.contains_key(&name) {
                    place.edit(|file| {
                        file["providers"].as_table_like_mut().map(|providers| providers.remove(&name));
                        if config.agent.provider.as_ref() == Some(&name) {
                            file["agent"].as_table_like_mut().map(|agent| agent.remove("provider"));
                        }
                    })?;
                } else if !had_key {
                    return Err(unknown(&name));
                }
                had_key.then(|| place.store(keys)).transpose()?;
                Ok(Outcome::new(json!({"name": name, "removed": true}), format!("removed {}", quoted(&name))))
            }
        }
    }
}

/// The table under a key, or with no key the item itself. One that is absent is made.
fn section<'a>(item: &'a mut Item, key: &str) -> &'a mut Item {
    let mut table = Table::new();
    table.set_implicit(true);
    // At the end, it would part the last table from the comments that follow that.
    table.set_position(Some(0));
    if key.is_empty() { item } else { &mut item[key] }.or_insert(Item::Table(table))
}

fn line(name: &str, provider: &Provider) -> String {
    let model = provider.model.as_ref().map(|model| format!(" model={}", quoted(model))).unwrap_or_default();
    let api = json!(provider.api);
    format!(
        "{} api={} {}{model}",
        deskhand_engine::escaped(name, false),
        api.as_str().unwrap_or_default(),
        quoted(&provider.base_url)
    )
}

impl Credential {
    pub fn run(self, place: &Place) -> Result<Outcome> {
        let Self::Set { name } = self;
        if !built_in().contains_key(&name) && !place.read()?.providers.contains_key(&name) {
            return Err(unknown(&name));
        }
        let key = match std::io::stdin().is_terminal() {
            true => {
                eprint!("Key: ");
                console::Term::stderr().read_secure_line().map_err(Error::internal)?
            }
            false => cli::input()?,
        };
        if key.trim().is_empty() || !key.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Code::InvalidArgs.error("That is no key.", "Give just the key, on standard input."));
        }
        let mut keys = place.credentials()?;
        keys.insert(name.clone(), key.trim().into());
        place.store(keys)?;
        let path = place.credentials_path();
        Ok(Outcome::new(
            json!({"name": name, "path": path.to_string_lossy()}),
            format!("stored in {}", files::shown(&path)),
        ))
    }
}

impl Place {
    fn credentials_path(&self) -> PathBuf {
        self.path.with_file_name("credentials.toml")
    }

    /// An error never quotes the file.
    pub fn credentials(&self) -> Result<BTreeMap<String, String>> {
        let path = self.credentials_path();
        let Some(text) = desktop::read_secret(&path)? else { return Ok(BTreeMap::new()) };
        let stored = toml::from_str::<Credentials>(&text).ok().filter(|stored| stored.version == 1);
        stored.map(|stored| stored.keys).ok_or_else(|| {
            let message = format!("{} is damaged, or from a later deskhand.", files::shown(&path));
            Code::InvalidArgs.error(message, "Remove it, and run `deskhand config credential set` again.")
        })
    }

    fn store(&self, keys: BTreeMap<String, String>) -> Result<()> {
        desktop::replace(
            &self.credentials_path(),
            toml::to_string(&Credentials { version: 1, keys }).map_err(Error::internal)?.as_bytes(),
        )
    }

    fn edit(&self, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
        let mut file: DocumentMut = self.text()?.unwrap_or(TEMPLATE.into()).parse().map_err(Error::internal)?;
        change(&mut file);
        let text = file.to_string();
        parse(&text).map_err(|(_, why)| broken(&self.path, None, &why))?;
        desktop::replace(&self.path, text.as_bytes())
    }
}

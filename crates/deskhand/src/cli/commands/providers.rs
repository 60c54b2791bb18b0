//! `config provider` and `config credential`: edits that keep the rest of the file, comments included, as it is.

use crate::config::providers::{Api, Provider};
use crate::config::{ConfigPaths, JEV_CREDENTIAL, providers};
use crate::frontends::agent::probe;
use crate::frontends::terminal;
use crate::os::environment;
use crate::services::http;
use crate::services::llm::ModelChoice;
use clap::Subcommand;
use deskhand_engine::{Outcome, brief, files, quoted};
use deskhand_model::{Code, Deadline, Error, Result};
use serde_json::json;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};
use toml_edit::{DocumentMut, Item, Table, value};

/// A local server may first have to load its model, and then read the guide without a GPU.
const TEST_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// Add a provider of models for `agent` and `see --analyze`, or change one
    Add {
        /// A name of your own, or anthropic, openai or ollama
        #[arg(value_parser = parse_provider_name)]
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
        #[arg(long, value_name = "NAME", value_parser = parse_variable_name)]
        api_key_env: Option<String>,
        /// The longest reply, reasoning included [default: 16000 for the Messages API, or else the server's]
        #[arg(long, value_name = "N")]
        max_tokens: Option<NonZeroU32>,
        /// The size of the model's context, to which the history is kept [default: 32768 for Ollama]
        #[arg(long, value_name = "N")]
        context_tokens: Option<NonZeroU32>,
        /// Use it where no provider is named
        #[arg(long)]
        default: bool,
    },
    /// List the providers, and where each one's key comes from
    List,
    /// Check that a provider's model takes the agent's tools and answers; no tool is run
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
pub enum CredentialCommand {
    /// Store a provider's key, read from standard input, in a file that only you can read
    Set {
        /// The provider, or jev for targets by description
        name: String,
    },
}

fn parse_provider_name(name: &str) -> Result<String, &'static str> {
    let fits = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    fits.then(|| name.into()).ok_or("use letters, digits, dots and hyphens")
}

fn parse_variable_name(name: &str) -> Result<String, &'static str> {
    let fits = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    fits.then(|| name.into()).ok_or("give the name of a variable, and not the key")
}

fn unknown_provider(name: &str) -> Error {
    Code::InvalidArgs
        .error(format!("There is no provider {} here.", brief(name, 60)), "Run `deskhand config provider list`.")
}

impl ProviderCommand {
    pub fn run(self, paths: &ConfigPaths) -> Result<Outcome> {
        let (config, caller) = (paths.read()?, environment::caller());
        let mut all: BTreeMap<_, _> = providers::built_in().into_iter().chain(config.providers.clone()).collect();
        match self {
            Self::Add { name, api, base_url, model, api_key_env, max_tokens, context_tokens, default } => {
                let old = all.remove(&name);
                // The provider would be sent the key that was stored for JEV's gateway.
                if name == JEV_CREDENTIAL && old.is_none() && paths.credentials()?.contains_key(&name) {
                    return Err(
                        Code::InvalidArgs.error("JEV's key is stored as jev.", "Give the provider another name.")
                    );
                }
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
                    max_tokens: max_tokens.or(old.as_ref().and_then(|old| old.max_tokens)),
                    context_tokens: context_tokens.or(old.as_ref().and_then(|old| old.context_tokens)),
                    api_key_env: api_key_env.or(old.and_then(|old| old.api_key_env)),
                };
                let written: DocumentMut =
                    toml::to_string(&provider).map_err(Error::internal)?.parse().map_err(Error::internal)?;
                paths.edit(|file| {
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
                let (stored, mut listed, mut lines) = (paths.credentials()?, Vec::new(), Vec::new());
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
                    let mut row = json!(provider);
                    (row["name"], row["key"], row["default"]) = (json!(name), json!(key), json!(default));
                    listed.push(row);
                }
                Ok(Outcome::new(json!({"providers": listed}), lines.join("\n")))
            }
            Self::Test { name, model } => {
                let mut model = ModelChoice { provider: name, model, base_url: None }.resolve(paths, &caller)?;
                let began = Instant::now();
                let probe::Probe { answer, called_tool } = probe::run(&mut model, &Deadline::after(TEST_TIMEOUT))?;
                let (provider, name, millis) =
                    (&model.server.provider, model.name(), began.elapsed().as_millis() as u64);
                let tools = if called_tool {
                    "after a tool call"
                } else {
                    "but called no tool, so `agent` may not work with it"
                };
                Ok(Outcome::new(
                    json!({"provider": provider, "model": name, "answer": answer, "called_tool": called_tool, "duration_ms": millis}),
                    format!("{provider} {} answered {} in {millis}ms, {tools}", quoted(name), brief(&answer, 80)),
                ))
            }
            Self::Remove { name } => {
                let had_key = paths.credentials()?.contains_key(&name);
                if config.providers.contains_key(&name) {
                    paths.edit(|file| {
                        file["providers"].as_table_like_mut().map(|providers| providers.remove(&name));
                        if config.agent.provider.as_ref() == Some(&name) {
                            file["agent"].as_table_like_mut().map(|agent| agent.remove("provider"));
                        }
                    })?;
                } else if !had_key {
                    return Err(unknown_provider(&name));
                }
                had_key.then(|| paths.replace_credential(&name, None)).transpose()?;
                Ok(Outcome::new(json!({"name": name, "removed": true}), format!("removed {}", quoted(&name))))
            }
        }
    }
}

/// The table under `key`, or the item itself if `key` is empty. A missing table is created.
fn section<'a>(item: &'a mut Item, key: &str) -> &'a mut Item {
    let mut table = Table::new();
    table.set_implicit(true);
    // Put it first: at the end, it would separate the last table from the comments that follow it.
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

impl CredentialCommand {
    pub fn run(self, paths: &ConfigPaths) -> Result<Outcome> {
        let Self::Set { name } = self;
        if name != JEV_CREDENTIAL
            && !providers::built_in().contains_key(&name)
            && !paths.read()?.providers.contains_key(&name)
        {
            return Err(unknown_provider(&name));
        }
        let key = terminal::read_hidden("Key")?;
        if key.trim().is_empty() || !key.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Code::InvalidArgs.error(
                "The key is empty, or has spaces or characters that are not ASCII.",
                "Give just the key, on standard input.",
            ));
        }
        paths.replace_credential(&name, Some(key.trim()))?;
        let path = paths.credentials_path();
        Ok(Outcome::new(
            json!({"name": name, "path": path.to_string_lossy()}),
            format!("stored in {}", files::shown(&path)),
        ))
    }
}

//! Which provider, model and key a command means.

use super::Model;
use crate::config::Place;
use crate::http;
use clap::Args;
use deskhand_engine::{Api, Provider, brief};
use deskhand_model::{Caller, Code, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[command(next_help_heading = "Model")]
pub struct Choice {
    /// anthropic, openai, ollama, or one from `config provider add` [default: the config's, or the one that has a key]
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// The model's name at that provider [default: the provider's]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Another address for it; with no provider, a Chat Completions server such as llama.cpp
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}

/// None has a model of its own, since any name that we chose would be retired.
pub fn built_in() -> BTreeMap<String, Provider> {
    let known = [
        ("anthropic", Api::Anthropic, "https://api.anthropic.com", Some("ANTHROPIC_API_KEY")),
        ("ollama", Api::Openai, "http://127.0.0.1:11434/v1", None),
        ("openai", Api::Openai, "https://api.openai.com/v1", Some("OPENAI_API_KEY")),
    ];
    let provider = |(name, api, url, key): (&str, _, &str, Option<&str>)| {
        (name.into(), Provider { api, base_url: url.into(), model: None, api_key_env: key.map(String::from) })
    };
    known.into_iter().map(provider).collect()
}

pub fn key_hint(provider: &str, variable: Option<&str>) -> String {
    let variable = variable.map(|variable| format!("Set {variable}, or store")).unwrap_or("Store".into());
    format!("{variable} a key with `deskhand config credential set {provider}`.")
}

impl Choice {
    pub fn resolve(&self, place: &Place, caller: &Caller) -> Result<Model> {
        let (config, stored) = (place.read()?, place.credentials()?);
        let all: BTreeMap<_, _> = built_in().into_iter().chain(config.providers.clone()).collect();
        let in_environment = |provider: &Provider| caller.variable(provider.api_key_env.as_ref()?).map(String::from);
        let key_of = |name: &String| in_environment(&all[name]).or(stored.get(name).cloned());
        let is_claude = self.model.as_ref().is_some_and(|model| model.starts_with("claude"));
        let implied = || {
            let (keyed, own) = (
                Vec::from_iter(all.keys().filter(|name| key_of(name).is_some())),
                Vec::from_iter(config.providers.keys()),
            );
            match (&own[..], &keyed[..]) {
                ([only], _) => Some((*only).clone()),
                _ if is_claude => Some("anthropic".into()),
                ([], [only]) => Some((*only).clone()),
                _ => None,
            }
        };
        let by_address = self.base_url.as_ref().map(|_| if is_claude { "anthropic" } else { "openai" }.into());
        let names = all.keys().cloned().collect::<Vec<_>>().join(", ");
        let name = self.provider.clone().or(by_address).or(config.agent.provider.clone()).or_else(implied).ok_or_else(|| {
            let hint = format!("Choose one with `deskhand config provider add NAME --model MODEL --default`. These need no address: {names}.");
            Code::NotSupported.error("No model provider is chosen.", hint).kind("no_provider")
        })?;
        let provider = all.get(&name).ok_or_else(|| {
            Code::InvalidArgs
                .error(format!("There is no provider {}.", brief(&name, 60)), format!("There are: {names}."))
                .kind("no_provider")
        })?;
        let base_url = self.base_url.as_ref().unwrap_or(&provider.base_url).clone();
        let host = http::host(&base_url).ok_or_else(|| {
            Code::InvalidArgs
                .error(format!("{} is no address.", brief(&base_url, 100)), "Begin it with https:// or http://.")
        })?;
        // A vendor's key goes to another machine only if its provider is named with the address.
        let key = if self.base_url.is_some() && self.provider.is_none() {
            in_environment(provider).filter(|_| http::is_loopback(&host))
        } else {
            key_of(&name)
        };
        let key = key.map(|key| key.trim().to_owned());
        let is_needed = provider.api_key_env.is_some() && self.base_url.is_none();
        if key.as_ref().map_or(is_needed, |key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let hint = key_hint(&name, provider.api_key_env.as_deref());
            return Err(Code::PermDenied.error(format!("The provider {name} has no usable key."), hint).kind("no_key"));
        }
        let model = self.model.clone().or(provider.model.clone()).ok_or_else(|| {
            let hint = format!("Pass --model to `agent`, or run `deskhand config provider add {name} --model MODEL`.");
            Code::InvalidArgs.error(format!("No model is named for the provider {name}."), hint).kind("no_model")
        })?;
        Ok(Model {
            name: model,
            api: provider.api,
            base_url,
            key,
            key_variable: provider.api_key_env.clone(),
            provider: name,
        })
    }
}

#[test]
fn a_vendors_key_goes_to_no_stranger_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let caller = Caller { environment: vec![("OPENAI_API_KEY".into(), "secret".into())], ..Caller::default() };
    let key = |provider: Option<&str>, url: &str| {
        let choice =
            Choice { provider: provider.map(String::from), model: Some("m".into()), base_url: Some(url.into()) };
        choice.resolve(&Place::in_folder(folder.path()), &caller).unwrap().key
    };
    assert_eq!(key(None, "https://example.invalid/v1"), None);
    assert!(
        key(None, "http://127.0.0.1:1/v1").is_some() && key(Some("openai"), "https://example.invalid/v1").is_some()
    );
}

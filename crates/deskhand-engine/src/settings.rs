//! What the config file says. The binary reads the file; every call is handed what is in force for it.

use crate::args::duration;
use crate::policy::Policy;
use deskhand_model::{Caller, Deadline, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub version: u32,
    #[serde(default)]
    pub policy: Policy,
    #[serde(default)]
    pub input: Input,
    #[serde(default)]
    pub verify: Verifying,
    #[serde(default)]
    pub jev: Jev,
    #[serde(default)]
    pub visualizer: Visuals,
    #[serde(default)]
    pub agent: Agent,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub providers: BTreeMap<String, Provider>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Visuals {
    pub enabled: bool,
    pub cursor: bool,
    pub input: bool,
    pub capture: bool,
    #[serde(deserialize_with = "read_factor")]
    pub speed: f64,
    #[serde(deserialize_with = "read_factor")]
    pub intensity: f64,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    /// The one to use where none is named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
}

/// A server that runs models.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub api: Api,
    pub base_url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// The Messages API
    Anthropic,
    /// Chat Completions, as OpenAI, Ollama and llama.cpp serve it
    Openai,
}

/// What `see --analyze` asks of a model.
pub struct Question<'a> {
    pub text: String,
    /// As in a reply.
    pub image: Value,
    pub caller: &'a Caller,
}

pub type Analyze = Box<dyn Fn(Question, &Deadline) -> Result<String> + Sync>;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub second_pointer: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Verifying {
    #[serde(deserialize_with = "read_time", serialize_with = "write_time")]
    pub max_timeout: Duration,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Jev {
    pub enabled: bool,
    pub url: String,
    pub model: String,
    /// The variable that holds the key. The key itself is never in the file.
    pub api_key_env: String,
}

/// Posts JSON, with a bearer key if there is one. Gives the status and the body.
pub type Post = fn(url: &str, key: Option<&str>, body: &Value, deadline: &Deadline) -> Result<(u16, String)>;

pub struct Settings {
    /// The caller's.
    pub config: Config,
    /// The daemon's own, if the caller has another file. Both hold, so that neither can be used to escape the other.
    pub outer_policy: Option<Policy>,
    /// The folder for what deskhand keeps.
    pub state: PathBuf,
    pub post: Post,
    pub analyze: Analyze,
}

impl Config {
    pub const VERSION: u32 = 1;
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            policy: Policy::default(),
            input: Input::default(),
            verify: Verifying::default(),
            jev: Jev::default(),
            visualizer: Visuals::default(),
            agent: Agent::default(),
            providers: BTreeMap::new(),
        }
    }
}

impl Default for Visuals {
    fn default() -> Self {
        Self { enabled: false, cursor: true, input: true, capture: true, speed: 1.0, intensity: 1.0 }
    }
}

impl Default for Input {
    fn default() -> Self {
        Self { second_pointer: true }
    }
}

impl Default for Verifying {
    fn default() -> Self {
        Self { max_timeout: Duration::from_secs(10) }
    }
}

impl Default for Jev {
    fn default() -> Self {
        Self {
            enabled: false,
            url: "https://ai-gateway.vercel.sh/typesafe/v1/systemone".into(),
            model: "typesafe-ai/jev".into(),
            api_key_env: "AI_GATEWAY_API_KEY".into(),
        }
    }
}

impl Settings {
    pub(crate) fn policies(&self) -> impl Iterator<Item = &Policy> {
        std::iter::once(&self.config.policy).chain(&self.outer_policy)
    }
}

fn read_factor<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Some(f64::deserialize(deserializer)?)
        .filter(|factor| (0.25..=4.0).contains(factor))
        .ok_or_else(|| serde::de::Error::custom("give a number from 0.25 to 4"))
}

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    duration(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn write_time<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{}s", time.as_secs_f64()))
}

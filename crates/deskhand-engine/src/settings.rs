//! What the config file says. The binary reads the file; every call is handed what is in force for it.

use crate::args::duration;
use crate::policy::Policy;
use deskhand_model::{Deadline, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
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
}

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
    pub post: Post,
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
        }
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

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    duration(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn write_time<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{}s", time.as_secs_f64()))
}

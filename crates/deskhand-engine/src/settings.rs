//! The parts of the config that the engine uses. The binary reads the file, and passes them with every call.

use crate::activity::Activity;
use crate::pause::Pause;
use crate::policy::Policy;
use crate::protocol::values::duration;
use crate::secrets::Secrets;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Default)]
pub struct Settings {
    /// The caller's, and the daemon's own if it has another file. All apply, so that none can be used to escape another.
    pub policies: Vec<Policy>,
    pub input: InputSettings,
    pub verify: VerifySettings,
    pub ocr: OcrSettings,
    pub jev: JevSettings,
    pub visualizer: OverlaySettings,
    pub secrets: Secrets,
    /// The folder for what deskhand keeps.
    pub state: PathBuf,
    pub pause: Pause,
    /// Where the latest actions are listed, on a desktop that a person can watch.
    pub activity: Option<Activity>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct OverlaySettings {
    pub enabled: bool,
    pub cursor: bool,
    pub input: bool,
    pub capture: bool,
    #[serde(deserialize_with = "read_factor")]
    pub speed: f64,
    #[serde(deserialize_with = "read_factor")]
    pub intensity: f64,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct InputSettings {
    pub second_pointer: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct VerifySettings {
    #[serde(deserialize_with = "read_time", serialize_with = "write_time")]
    pub max_timeout: Duration,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct OcrSettings {
    pub enabled: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct JevSettings {
    pub enabled: bool,
    pub url: String,
    pub model: String,
    /// The variable that holds the key. The key itself is never in the file.
    pub api_key_env: String,
    /// A program and its arguments that print the key, as a secrets manager does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub api_key_command: Vec<String>,
}

impl Default for OverlaySettings {
    fn default() -> Self {
        Self { enabled: false, cursor: true, input: true, capture: true, speed: 1.0, intensity: 1.0 }
    }
}

impl Default for InputSettings {
    fn default() -> Self {
        Self { second_pointer: true }
    }
}

impl Default for VerifySettings {
    fn default() -> Self {
        Self { max_timeout: Duration::from_secs(10) }
    }
}

impl Default for OcrSettings {
    fn default() -> Self {
        Self { enabled: true }
    }
}

impl Default for JevSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            url: "https://ai-gateway.vercel.sh/typesafe/v1/systemone".into(),
            model: "typesafe-ai/jev".into(),
            api_key_env: "AI_GATEWAY_API_KEY".into(),
            api_key_command: Vec::new(),
        }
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

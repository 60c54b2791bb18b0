//! What the config file holds.

use super::providers::Provider;
use deskhand_engine::settings::{InputSettings, JevSettings, OcrSettings, OverlaySettings, VerifySettings};
use deskhand_engine::{KnownOperation, Policy};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const VERSION: u32 = 1;
pub const TEMPLATE: &str = include_str!("template.toml");

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Version,
    pub policy: Policy,
    pub input: InputSettings,
    pub verify: VerifySettings,
    pub ocr: OcrSettings,
    pub jev: JevSettings,
    pub visualizer: OverlaySettings,
    pub agent: AgentSettings,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub providers: BTreeMap<String, Provider>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Version(u32);

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// The one to use where none is named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
}

impl Default for Version {
    fn default() -> Self {
        Self(VERSION)
    }
}

/// The number of the line that a byte offset is in.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// An error comes with its byte offset in the text.
pub fn parse(text: &str) -> Result<Config, (usize, String)> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<toml::Spanned<u32>>,
    }
    let located =
        |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().trim_end().to_owned());
    // Check the version first: a later format has fields that would be reported as mistakes.
    match toml::from_str::<Versioned>(text).map_err(located)?.version {
        None => Err((0, format!("it must begin with `version = {VERSION}`"))),
        Some(version) if *version.get_ref() != VERSION => {
            Err((version.span().start, format!("this deskhand reads version {VERSION} only")))
        }
        Some(_) => toml::from_str(text).and_then(|config| check_operations(text).map(|()| config)).map_err(located),
    }
}

/// The policy is a lower layer than the table of operations, so its rules are checked against the table in a second pass.
fn check_operations(text: &str) -> Result<(), toml::de::Error> {
    #[derive(Deserialize)]
    struct File {
        #[serde(rename = "policy")]
        _policy: Option<Rules>,
    }
    #[derive(Deserialize)]
    struct Rules {
        #[serde(rename = "denied_operations")]
        _denied_operations: Option<Vec<KnownOperation>>,
    }
    toml::from_str::<File>(text).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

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

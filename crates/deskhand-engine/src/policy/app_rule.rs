//! An entry of `allowed_apps` or `denied_apps`, and the apps that it means.

use crate::tree::windows::has_name;
use deskhand_model::Program;
use serde::{Deserialize, Deserializer, Serialize};

/// What people copy along with an app's name.
const SUFFIXES: [&str; 4] = [".desktop", ".app", ".exe", ".appimage"];
/// Shorter names are one letter from another app's too often.
const MIN_CORRECTED: usize = 5;

/// As it was written. It may hold several names, between commas.
#[derive(Clone, Debug, Serialize)]
pub struct AppRule(String);

// A rule that could never match is an error, since its author believes that it protects them.
impl<'de> Deserialize<'de> for AppRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        match name.contains(char::is_alphanumeric) && !name.contains(['*', '?', '/', ':']) {
            true => Ok(Self(name)),
            false => {
                Err(serde::de::Error::custom("give an app's name as `app list` shows it, with no wildcard or path"))
            }
        }
    }
}

impl AppRule {
    /// Each name as it was written, and without its file's extension.
    fn names(&self) -> impl Iterator<Item = [String; 2]> {
        let parts =
            self.0.split([',', ';']).map(|part| part.trim_matches(|own: char| !own.is_alphanumeric()).to_lowercase());
        parts.filter(|name| !name.is_empty()).map(|name| {
            let bare = SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).to_owned();
            [name, bare]
        })
    }

    /// Whether it names an app as `--app` would.
    pub fn names_app(&self, aliases: &[String]) -> bool {
        self.names().flatten().any(|name| aliases.iter().any(|alias| has_name(alias, &name)))
    }

    /// Whether it may mean an app, which is enough to deny it. A window may go by another name than the menu's, and a
    /// rule may have a typing error.
    pub fn may_mean(&self, aliases: &[String], installed: &[Program]) -> bool {
        let is_alias = |name: &str| aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name));
        // Several apps may share a launcher.
        let is_unique = |name: &str| installed.iter().filter(|program| has(program, name)).count() == 1;
        let by_menu = |name: &String| {
            programs_meant(name, installed)
                .iter()
                .flat_map(|program| &program.names)
                .any(|own| is_alias(own) && is_unique(own))
        };
        let by_id = |name: &String| name.matches('.').count() > 1 && name.rsplit('.').next().is_some_and(is_alias);
        self.names_app(aliases) || self.names().flatten().any(|name| by_id(&name) || by_menu(&name))
    }

    /// Its names that mean no installed app.
    pub fn unknown_names(&self, installed: &[Program]) -> Vec<String> {
        let is_known = |name: &String| is_part_of_any(name, installed) || !programs_meant(name, installed).is_empty();
        self.names().filter(|forms| !forms.iter().any(is_known)).map(|[name, _]| name).collect()
    }
}

fn has(program: &Program, name: &str) -> bool {
    let name = name.to_lowercase();
    program.names.iter().any(|own| own.to_lowercase() == name)
}

fn is_part_of_any(name: &str, installed: &[Program]) -> bool {
    installed.iter().flat_map(|program| &program.names).any(|own| has_name(own, name))
}

/// Those with exactly this name, or else, if it names nothing at all, those that it is one typing error from.
fn programs_meant<'a>(name: &str, installed: &'a [Program]) -> Vec<&'a Program> {
    let exact: Vec<_> = installed.iter().filter(|program| has(program, name)).collect();
    if !exact.is_empty() || name.len() < MIN_CORRECTED || is_part_of_any(name, installed) {
        return exact;
    }
    let is_near =
        |own: &String| own.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(&own.to_lowercase(), name) == 1;
    installed.iter().filter(|program| program.names.iter().any(is_near)).collect()
}

#[test]
fn a_menu_name_denies_its_app_in_any_alphabet() {
    let installed = [Program::new(vec!["Файлы".into(), "nautilus".into()], true)];
    assert!(AppRule("Файлы".into()).may_mean(&["nautilus".into()], &installed));
}

//! What a caller may do. Every call passes through here, whichever front end it came by.

use crate::cx::Cx;
use crate::op::{Offered, Spec, Touches};
use crate::target::{has_name, is_dialog_of};
use crate::text::{quoted, word};
use crate::{Front, TABLE};
use deskhand_model::{Code, Error, Result, Window};
use serde::{Deserialize, Deserializer, Serialize};
use std::path::Path;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Absent, every app is allowed. Empty, none is.
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed_apps: Option<Vec<AppName>>,
    denied_apps: Vec<AppName>,
    denied_operations: Vec<Operations>,
    read_only: bool,
    /// Agents may launch any program, with arguments, which is as good as a shell.
    allow_launch_commands: bool,
    /// Agents may name files to be read or written: for the clipboard, an upload or a recording.
    pub allow_files: bool,
}

/// As for `--app`.
#[derive(Clone, Debug, Serialize)]
struct AppName(String);

/// One operation, or all those of a noun such as `app`.
#[derive(Clone, Debug, Serialize)]
struct Operations(String);

// A rule that could never match is an error, since its author believes that it protects them.
impl<'de> Deserialize<'de> for AppName {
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

impl<'de> Deserialize<'de> for Operations {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rule = Self(String::deserialize(deserializer)?.replace([' ', '-'], "_"));
        match TABLE.iter().any(|entry| rule.covers(&entry.spec)) {
            true => Ok(rule),
            false => Err(serde::de::Error::custom(format!(
                "{} is no operation; `deskhand tools` lists them",
                quoted(&rule.0)
            ))),
        }
    }
}

impl Operations {
    fn covers(&self, spec: &Spec) -> bool {
        spec.name() == self.0 || spec.command.split(' ').next() == Some(&self.0)
    }
}

impl Policy {
    fn lists(rules: &[AppName], names: &[String]) -> bool {
        rules.iter().any(|AppName(rule)| names.iter().any(|name| has_name(name, rule)))
    }

    fn permits_app(&self, names: &[String]) -> bool {
        !Self::lists(&self.denied_apps, names)
            && self.allowed_apps.as_ref().is_none_or(|allowed| Self::lists(allowed, names))
    }

    /// A dialog may be of another class or process than its app, and goes with the app all the same.
    fn permits_window(&self, window: &Window, all: &[Window]) -> bool {
        let family = || all.iter().filter(|owner| owner.id == window.id || is_dialog_of(window, owner));
        let listed = |rules: &[AppName]| family().any(|member| Self::lists(rules, &member.app.aliases));
        !listed(&self.denied_apps) && self.allowed_apps.as_deref().is_none_or(listed)
    }
}

impl Cx<'_> {
    pub fn permit(&self, spec: &Spec, foreground: bool) -> Result<()> {
        let (name, agent) = (spec.name(), self.request.front != Front::CommandLine);
        for policy in self.settings.policies() {
            if policy.denied_operations.iter().any(|rule| rule.covers(spec)) {
                return Err(denied("operation", format!("The policy denies {name}.")));
            }
            if policy.read_only && spec.touches == Touches::App {
                return Err(denied("read_only", format!("The policy is read-only, and {name} acts.")));
            }
        }
        if agent && spec.offered == Offered::OnlyAsCommand {
            return Err(
                Code::PolicyDenied.error(format!("{name} is for the command line alone."), "Leave it to the person.")
            );
        }
        if foreground && self.request.front == (Front::Agent { foreground: false }) {
            let hint = "Leave out foreground, or ask the person to start the server with --allow-foreground.";
            return Err(Code::PolicyDenied.error("This server works in the background only.", hint).kind("foreground"));
        }
        Ok(())
    }

    /// Whether the caller may start any program, and not just an installed app by its name.
    pub fn may_run_commands(&self) -> bool {
        self.request.front == Front::CommandLine || self.settings.policies().all(|policy| policy.allow_launch_commands)
    }

    pub fn permit_app(&self, names: &[String]) -> Result<()> {
        match self.settings.policies().all(|policy| policy.permits_app(names)) {
            true => Ok(()),
            false => Err(denied_app(names.first().map_or("", String::as_str))),
        }
    }

    pub fn permit_files(&self, asked: bool) -> Result<()> {
        if asked
            && self.request.front != Front::CommandLine
            && !self.settings.policies().all(|policy| policy.allow_files)
        {
            return Err(denied("files", "An agent needs policy.allow_files to name a file here."));
        }
        Ok(())
    }

    /// An agent could otherwise overwrite any of the person's files with a picture.
    pub fn permit_picture_file(&self, path: Option<&Path>) -> Result<()> {
        if self.request.front != Front::CommandLine
            && path.is_some_and(|path| crate::picture::Format::of_path(path).is_none())
        {
            return Err(Code::PolicyDenied
                .error("A picture may be saved only as a picture.", "End the name in .png, .jpg or .webp."));
        }
        Ok(())
    }

    /// The windows that the caller may see, and those that it may not.
    pub fn sift(&self, all: &[Window]) -> (Vec<Window>, Vec<Window>) {
        all.iter()
            .cloned()
            .partition(|window| self.settings.policies().all(|policy| policy.permits_window(window, all)))
    }

    /// Whether what belongs to no known app must be hidden too.
    pub fn hides_the_unknown(&self) -> bool {
        self.settings.policies().any(|policy| policy.allowed_apps.is_some())
    }
}

pub fn denied(kind: &str, message: impl Into<String>) -> Error {
    Code::PolicyDenied.error(message, "Only the person can change that; `deskhand config show` tells where.").kind(kind)
}

pub fn denied_app(name: &str) -> Error {
    denied("app", format!("The policy denies the app {}.", word(name)))
}

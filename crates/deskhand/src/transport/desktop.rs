//! The desktop that a command is for, and the socket of its daemon.

use crate::config::ConfigPaths;
use crate::os::{self, environment};
use crate::services::sandbox;
use deskhand_engine::{Activity, Pause};
use deskhand_model::{Caller, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a daemon needs, besides the display's name, to reach its desktop.
const CREDENTIALS: [&str; 3] = ["XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"];

pub struct Desktop {
    /// The caller, as if it ran on this desktop.
    pub caller: Caller,
    pub socket: PathBuf,
}

/// What calls keep for one desktop outside the daemon. The default is for work that needs no desktop.
#[derive(Clone, Default)]
pub struct DesktopFiles {
    pub pause: Pause,
    pub activity: Option<Activity>,
    pub typed_secrets: Option<PathBuf>,
}

impl Desktop {
    pub fn choose(sandbox: Option<&str>, socket: Option<&Path>) -> Result<Self> {
        let mut caller = environment::caller();
        if let Some(name) = sandbox {
            sandbox::enter(name, &mut caller)?;
        }
        let socket = match socket {
            Some(socket) => caller.folder.join(socket),
            None => runtime_path(os::desktop_names(&caller).first().map_or("none", String::as_str), "sock")?,
        };
        Ok(Self { caller, socket })
    }

    pub fn files(&self) -> Result<DesktopFiles> {
        let typed_secrets = self.folders("typed-secrets")?.into_iter().next();
        Ok(DesktopFiles { pause: self.pause()?, activity: self.activity(), typed_secrets })
    }

    pub fn pause(&self) -> Result<Pause> {
        self.folders("pause").map(Pause::new)
    }

    /// One for each of the desktop's names.
    fn folders(&self, purpose: &str) -> Result<Vec<PathBuf>> {
        let folder = |name: &String| match sandbox::folder_for_display(name) {
            Some(sandbox) => Ok(sandbox.join(purpose)),
            None => runtime_path(name, purpose),
        };
        os::desktop_names(&self.caller).iter().map(folder).collect()
    }

    /// Only a sandbox lists its latest actions, for its view.
    pub fn activity(&self) -> Option<Activity> {
        sandbox::folder_for_display(os::desktop_names(&self.caller).first()?).map(|folder| Activity::in_folder(&folder))
    }

    /// A command that runs deskhand on this desktop.
    pub fn deskhand_command(&self) -> Result<Command> {
        let mut command = Command::new(os::executable()?);
        command.env_clear().envs(self.environment());
        Ok(command)
    }

    /// The values of the variables that give access to this desktop.
    pub fn credentials(&self) -> [Option<String>; 3] {
        CREDENTIALS.map(|name| self.caller.variable(name).map(String::from))
    }

    /// The environment of an engine on this desktop.
    pub fn environment(&self) -> Vec<(String, String)> {
        let mark =
            self.caller.variable("DISPLAY").and_then(sandbox::marker_for_display).map(|(name, id)| (name.into(), id));
        self.caller
            .environment
            .iter()
            .filter(|(name, _)| !["DESKHAND_SANDBOX", "DESKHAND_HOST"].contains(&name.as_str()))
            .cloned()
            .chain(mark)
            .chain(ConfigPaths::current().variable())
            .collect()
    }
}

fn runtime_path(desktop: &str, extension: &str) -> Result<PathBuf> {
    let name: String =
        desktop.chars().map(|own| if own.is_ascii_alphanumeric() { own } else { '-' }).take(40).collect();
    Ok(os::runtime_dir()?.join(format!("{}.{extension}", name.trim_matches('-'))))
}

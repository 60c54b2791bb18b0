//! Finds the programs that a sandbox runs, and names the packages of those that are missing.

use crate::apps::spawn::find_program;
use deskhand_model::{Caller, Code, Error, ErrorKind, Result};
use std::path::PathBuf;

pub struct Programs {
    pub server: PathBuf,
    pub bus: PathBuf,
    pub accessibility: PathBuf,
    pub manager: PathBuf,
}

impl Programs {
    pub fn find(manager: &str, caller: &Caller) -> Result<Self> {
        let mut packages = Vec::new();
        let mut find = |package: &str, names: &[&str]| {
            let found = names.iter().find_map(|name| find_program(name, caller));
            packages.extend(found.is_none().then(|| package.to_owned()));
            found.unwrap_or_default()
        };
        let launchers = [
            "/usr/libexec/at-spi-bus-launcher",
            "/usr/lib/at-spi-bus-launcher",
            "/usr/lib/at-spi2-core/at-spi-bus-launcher",
            "at-spi-bus-launcher",
        ];
        let programs = Self {
            server: find("xvfb", &["Xvfb"]),
            bus: find("dbus", &["dbus-daemon"]),
            accessibility: find("at-spi2-core", &launchers),
            manager: find(manager, &[manager]),
        };
        if packages.is_empty() { Ok(programs) } else { Err(missing("A sandbox", &packages)) }
    }
}

/// `what` is the subject of a sentence.
pub fn missing(what: &str, packages: &[String]) -> Error {
    let hint = format!("On Debian or Ubuntu: sudo apt install {}", packages.join(" "));
    Code::DesktopUnavailable
        .error(format!("{what} needs {}.", packages.join(", ")), hint)
        .kind(ErrorKind::MissingPrograms)
}

//! Named sandboxes: private, invisible desktops. Only Linux has them.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod lock;
#[cfg(not(target_os = "linux"))]
mod unsupported;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use unsupported::*;

use clap::{Args, Command, FromArgMatches};
use deskhand_engine::duration;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

/// A sandbox that has been started.
pub struct SandboxInfo {
    pub name: String,
    pub display: String,
    pub size: (u16, u16),
    /// Its private home, if it has one.
    pub home: Option<PathBuf>,
    /// If it is broken, the process that has ended.
    pub dead_service: Option<&'static str>,
    /// The variables to set to put a program in it.
    pub environment: Vec<(&'static str, String)>,
    /// The variables to unset, since they lead to the desktop outside.
    pub unset: Vec<&'static str>,
    /// The links of the template that this start left out of the home.
    pub left_out: Vec<PathBuf>,
}

/// A sandbox that stops when this is dropped.
pub struct Temporary {
    pub name: String,
    /// It stops the sandbox when its standard input closes, which happens however this process ends.
    watchdog: Child,
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = self.watchdog.wait();
    }
}

#[derive(Args)]
pub struct SandboxOptions {
    /// Screen size
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = size)]
    size: (u16, u16),
    /// The window manager and its arguments, between spaces
    #[arg(long, value_name = "COMMAND", default_value = "openbox")]
    window_manager: String,
    /// Give it an empty home of its own, which ends with it
    #[arg(long)]
    private_home: bool,
    /// Give it a home of its own, copied from this folder
    #[arg(long, value_name = "FOLDER")]
    home_from: Option<PathBuf>,
    /// How long it may take to start
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    timeout: Duration,
}

impl Default for SandboxOptions {
    fn default() -> Self {
        let matches = Self::augment_args(Command::new("sandbox")).get_matches_from(["sandbox"]);
        Self::from_arg_matches(&matches).expect("every option has a default")
    }
}

fn size(text: &str) -> Result<(u16, u16), &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (200..=8192).contains(side));
    text.split_once('x')
        .and_then(|(width, height)| side(width).zip(side(height)))
        .ok_or("a size looks like 1280x800, with sides from 200 to 8192")
}

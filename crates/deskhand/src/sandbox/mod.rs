//! The commands that manage sandboxes, which only Linux has.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

pub use system::{enter, mark_of_display};

use clap::{Args, Subcommand};
use deskhand_engine::duration;
use std::time::Duration;

#[derive(Subcommand)]
pub enum Order {
    /// Start a private, invisible desktop; reach it with --sandbox NAME
    Start {
        #[command(flatten)]
        name: Name,
        #[command(flatten)]
        setup: Setup,
    },
    /// List sandboxes
    List,
    /// Print the shell commands that put programs in a sandbox: eval "$(deskhand sandbox env)"
    Env(Name),
    /// Run a command in a sandbox and exit with its status; without --sandbox, in a new one that is stopped afterwards
    Run {
        #[command(flatten)]
        setup: Setup,
        /// The command and its arguments
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Stop a sandbox and every process in it
    Stop {
        #[command(flatten)]
        name: Name,
        /// Stop every sandbox
        #[arg(long, conflicts_with = "name")]
        all: bool,
        /// Wait until standard input closes first
        #[arg(long, hide = true)]
        after_input: bool,
    },
}

#[derive(Args)]
pub struct Name {
    /// The sandbox [default: that of --sandbox, or "default"]
    name: Option<String>,
}

#[derive(Args)]
pub struct Setup {
    /// Screen size
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = size)]
    size: (u16, u16),
    /// The window manager and its arguments, between spaces
    #[arg(long, value_name = "COMMAND", default_value = "openbox")]
    window_manager: String,
    /// How long it may take to start
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    timeout: Duration,
}

fn size(text: &str) -> Result<(u16, u16), &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (200..=8192).contains(side));
    text.split_once('x')
        .and_then(|(width, height)| side(width).zip(side(height)))
        .ok_or("a size looks like 1280x800, with sides from 200 to 8192")
}

//! The daemon keeps refs, sessions and connections between commands. There is one for each desktop.

pub mod client;
mod server;
mod wire;

use crate::config::Place;
use crate::desktop::Desktop;
use clap::{Args, Subcommand};
use deskhand_engine::{Outcome, duration};
use deskhand_model::Result;
use serde_json::json;
use std::time::Duration;
use wire::Ask;
pub use wire::MOST_BYTES;

#[derive(Subcommand)]
pub enum Order {
    /// Start the daemon; any command that needs it does so too
    Start(Lifetime),
    /// Stop the daemon once its calls have finished; its refs go stale
    Stop,
    /// Tell whether the daemon is running
    Status,
    /// Be the daemon, in the foreground
    Run(Lifetime),
}

#[derive(Args, Default)]
pub struct Lifetime {
    /// Exit after this long without a call [default: 1800s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    idle_timeout: Option<Duration>,
}

impl Order {
    pub fn run(self, desktop: &Desktop) -> Result<Outcome> {
        if matches!(self, Self::Run(_) | Self::Start(_)) {
            Place::own().read()?;
        }
        let status = match self {
            Self::Run(lifetime) => {
                let idle = lifetime.idle_timeout.unwrap_or(Duration::from_secs(30 * 60));
                match crate::os::host(|| server::serve(desktop, idle))? {}
            }
            Self::Start(lifetime) => Some(client::start(desktop, &lifetime)?),
            Self::Status => client::ask_if_running(desktop, Ask::Status)?,
            Self::Stop => client::stop(desktop).map(|()| None)?,
        };
        let socket = desktop.socket.to_string_lossy();
        Ok(match status {
            Some(wire::Status { pid, version, uptime_ms, bus_calls }) => {
                let data = json!({
                    "running": true, "pid": pid, "version": version, "socket": socket, "uptime_ms": uptime_ms,
                    "bus_calls": bus_calls,
                });
                Outcome::new(data, format!("daemon running pid={pid} version={version} socket={socket}"))
            }
            None => Outcome::new(json!({"running": false, "socket": socket}), "daemon not running"),
        })
    }
}

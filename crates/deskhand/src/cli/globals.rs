//! The flags that every command takes.

use crate::transport::client::Client;
use crate::transport::options::CallOptions;
use clap::Args;
use deskhand_engine::{CallerKind, Strategy};
use std::path::PathBuf;
use tracing::level_filters::LevelFilter;

#[derive(Args)]
#[command(next_help_heading = "Global")]
pub struct Globals {
    /// Print one JSON envelope
    #[arg(short, long, global = true)]
    pub json: bool,
    /// Log to standard error
    #[arg(short, long, global = true)]
    verbose: bool,
    /// off, error, warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL")]
    log_level: Option<LevelFilter>,
    /// Keep a trace, and a last target and diff baseline apart from other agents' [env: DESKHAND_SESSION]
    #[arg(long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// Work in this sandbox [env: DESKHAND_SANDBOX]
    #[arg(long, global = true, value_name = "NAME")]
    sandbox: Option<String>,
    /// Allow only this route for input
    #[arg(long, global = true, value_name = "ROUTE")]
    input_strategy: Option<Strategy>,
    /// Work without the daemon, and so without refs
    #[arg(long, global = true, conflicts_with = "bridge_socket")]
    no_remote: bool,
    /// Use the daemon on this socket
    #[arg(long, global = true, value_name = "PATH")]
    bridge_socket: Option<PathBuf>,
    /// Work on another machine's desktop, through ssh [env: DESKHAND_HOST]
    #[arg(long, global = true, value_name = "USER@MACHINE", conflicts_with = "no_remote")]
    host: Option<String>,
}

impl Globals {
    pub fn client(&self) -> Client {
        let session = self.session.clone().or_else(|| variable("DESKHAND_SESSION"));
        let options = CallOptions {
            traced: session.as_ref().is_some_and(|name| !name.is_empty()),
            session: session.unwrap_or_else(|| "default".into()),

            sandbox: self.sandbox.clone().or_else(|| variable("DESKHAND_SANDBOX")),
            socket: self.bridge_socket.clone(),
            strategy: self.input_strategy.unwrap_or_default(),
            caller_kind: CallerKind::CommandLine,
            no_remote: self.no_remote,
        };
        Client {
            options,
            host: self.host.clone().or_else(|| variable("DESKHAND_HOST")),
            on_progress: None,
            starts_daemon: true,
        }
    }

    pub fn start_logging(&self) {
        if let Some(level) = self.log_level.or(self.verbose.then_some(LevelFilter::DEBUG)) {
            tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).without_time().init();
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

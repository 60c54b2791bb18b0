//! The Model Context Protocol: a server over standard input and output or HTTP, and each client's set-up for it.

mod clients;
mod http;
mod lines;
mod server;

use crate::calling::Calling;
use crate::cli::Done;
use crate::tools::Set;
use clap::{Args, Subcommand};
use deskhand_engine::Front;
use deskhand_model::Result;
use std::net::SocketAddr;
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum Order {
    /// Serve MCP on standard input and output, or over HTTP
    Serve {
        /// Serve streamable HTTP on this port of loopback, or this address; clients need the token that it names
        #[arg(long, value_name = "ADDR", value_parser = http::address, num_args = 0..=1, default_missing_value = "8765")]
        http: Option<SocketAddr>,
        #[command(flatten)]
        offer: Offer,
    },
    /// Print the set-up that makes a client start this server; --sandbox and --host are passed on
    Config {
        /// The client
        client: clients::Client,
        #[command(flatten)]
        offer: Offer,
    },
}

#[derive(Args)]
pub struct Offer {
    /// Which tools to offer [default: core]
    #[arg(long, value_name = "SET")]
    tools: Option<Set>,
    /// Allow input through the person's own pointer and keyboard
    #[arg(long)]
    allow_foreground: bool,
}

impl Order {
    pub fn run(self, calling: Calling) -> Result<Done> {
        match self {
            Self::Config { client, offer } => Ok(client.set_up(&offer, &calling)?.into()),
            Self::Serve { http, offer: Offer { tools, allow_foreground } } => {
                calling.require_daemon()?;
                let session = if calling.traced { calling.session } else { format!("mcp-{}", std::process::id()) };
                let calling = Calling { session, front: Front::Agent { foreground: allow_foreground }, ..calling };
                server::serve(calling, tools.unwrap_or_default(), http)?;
                Ok(Done::Exited(ExitCode::SUCCESS))
            }
        }
    }
}

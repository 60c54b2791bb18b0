//! The Model Context Protocol: a server over standard input and output, and each client's set-up for it.

mod clients;
mod lines;
mod server;

use crate::calling::Calling;
use crate::cli::Done;
use crate::tools::Set;
use clap::{Args, Subcommand};
use deskhand_engine::Front;
use deskhand_model::{Code, Result};
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum Order {
    /// Serve MCP on standard input and output
    Serve(Offer),
    /// Print the set-up that makes a client start this server; --sandbox is passed on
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
    /// `session` is the one that the caller named, if any.
    pub fn run(self, calling: Calling, session: Option<String>) -> Result<Done> {
        match self {
            Self::Config { client, offer } => Ok(client.set_up(&offer, calling.sandbox.as_deref())?.into()),
            Self::Serve(_) if calling.no_remote => {
                Err(Code::InvalidArgs.error("The tools need refs, and so the daemon.", "Leave out --no-remote."))
            }
            Self::Serve(Offer { tools, allow_foreground }) => {
                let own_session = session.is_none();
                let session = session.unwrap_or_else(|| format!("mcp-{}", std::process::id()));
                let calling = Calling { session, front: Front::Agent { foreground: allow_foreground }, ..calling };
                server::serve(calling, tools.unwrap_or_default(), own_session)?;
                Ok(Done::Exited(ExitCode::SUCCESS))
            }
        }
    }
}

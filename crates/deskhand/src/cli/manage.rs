//! The commands that are about deskhand itself, and so are no operations.

use super::grammar::{self, Globals};
use crate::{agent, config, daemon, guide, mcp, remote, sandbox, tools};
use clap::Subcommand;
use clap_complete::Shell;
use deskhand_engine::Outcome;
use deskhand_model::Result;
use serde_json::json;
use std::ffi::OsString;
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum Manage {
    /// Print the guide for agents
    Learn(guide::Learn),
    /// List the operations that are tools and batch steps; describe, call
    Tools {
        #[command(subcommand)]
        order: Option<tools::Order>,
    },
    #[command(subcommand)]
    Mcp(mcp::Order),
    #[command(subcommand)]
    Agent(agent::Order),
    #[command(subcommand)]
    Sandbox(sandbox::Order),
    #[command(subcommand)]
    Config(config::Order),
    #[command(subcommand)]
    Daemon(daemon::Order),
    #[command(subcommand)]
    Bridge(remote::Order),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: Shell,
    },
}

pub enum Done {
    Said(Box<Outcome>),
    /// It has done its own printing.
    Exited(ExitCode),
}

impl From<Outcome> for Done {
    fn from(outcome: Outcome) -> Self {
        Self::Said(Box::new(outcome))
    }
}

impl Manage {
    pub fn run(self, globals: &Globals, line: &[OsString]) -> Result<Done> {
        let calling = globals.calling();
        match self {
            Self::Sandbox(_) | Self::Config(_) | Self::Daemon(_) if calling.host.is_some() => {
                remote::forward(&calling, line)
            }
            Self::Agent(order) => order.run(calling, globals.json),
            Self::Bridge(order) => order.run(&calling),
            Self::Learn(learn) => Ok(learn.run().into()),
            Self::Tools { order } => tools::Order::run(order, calling),
            Self::Mcp(order) => order.run(calling),
            Self::Sandbox(order) => order.run(calling.sandbox.as_deref()),
            Self::Config(order) => order.run().map(Done::from),
            Self::Daemon(order) => order.run(&calling.desktop()?).map(Done::from),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut grammar::root(), "deskhand", &mut script);
                let script = String::from_utf8_lossy(&script);
                Ok(Outcome::new(json!({"script": script}), script.trim_end()).into())
            }
        }
    }
}

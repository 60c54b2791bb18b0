//! The commands that manage deskhand itself. All others are operations, and come from the engine's table.

mod agent;
mod bridge;
mod config;
mod daemon;
mod driver;
mod forward;
mod learn;
mod mcp;
mod ocr;
mod output;
mod providers;
mod sandbox;
mod secrets;
mod tools;

pub use output::CommandOutput;

use crate::transport::client::Client;
use clap::Subcommand;
use clap_complete::Shell;
use deskhand_engine::Outcome;
use deskhand_model::Result;
use serde_json::json;
use std::ffi::OsString;

#[derive(Subcommand)]
pub enum ManagementCommand {
    /// Print the guide for agents
    Learn(learn::LearnCommand),
    /// List the operations that are tools and batch steps; describe, call
    Tools {
        #[command(subcommand)]
        command: Option<tools::ToolsCommand>,
    },
    #[command(subcommand)]
    Mcp(mcp::McpCommand),
    #[command(subcommand)]
    Agent(agent::AgentCommand),
    #[command(subcommand)]
    Sandbox(sandbox::SandboxCommand),
    #[command(subcommand)]
    Config(config::ConfigCommand),
    #[command(subcommand)]
    Ocr(ocr::OcrCommand),
    #[command(subcommand)]
    Daemon(daemon::DaemonCommand),
    #[command(subcommand)]
    Bridge(bridge::BridgeCommand),
    #[command(subcommand)]
    Driver(driver::DriverCommand),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl ManagementCommand {
    /// `line` is the whole command line, and `root` builds the tree of all commands.
    pub fn run(
        self,
        client: Client,
        json: bool,
        line: &[OsString],
        root: fn() -> clap::Command,
    ) -> Result<CommandOutput> {
        match self {
            Self::Sandbox(_) | Self::Config(_) | Self::Ocr(_) | Self::Daemon(_) if let Some(host) = &client.host => {
                let reads_input = matches!(&self, Self::Config(command) if command.reads_input());
                forward::run(host, client.options.sandbox.as_deref(), line, reads_input)
            }
            Self::Agent(command) => command.run(client, json),
            Self::Bridge(command) => command.run(&client),
            Self::Driver(command) => command.run(client),
            Self::Learn(learn) => Ok(learn.run().into()),
            Self::Tools { command } => tools::ToolsCommand::run(command, client),
            Self::Mcp(command) => command.run(client),
            Self::Sandbox(command) => command.run(client.options.sandbox.as_deref()),
            Self::Config(command) => command.run().map(CommandOutput::from),
            Self::Ocr(command) => command.run(),
            Self::Daemon(command) => command.run(&client.desktop()?).map(CommandOutput::from),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut root(), "deskhand", &mut script);
                let script = String::from_utf8_lossy(&script);
                Ok(Outcome::new(json!({"script": script}), script.trim_end()).into())
            }
        }
    }
}

//! `deskhand driver`.

use super::output::CommandOutput;
use crate::frontends::driver::{self, owned_sandbox};
use crate::transport::client::Client;
use clap::Subcommand;
use deskhand_engine::Outcome;
use deskhand_model::Result;
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum DriverCommand {
    /// Answer an SDK on standard input and output
    Serve {
        /// Work in a new sandbox, which is stopped when standard input closes
        #[arg(long)]
        new_sandbox: bool,
        /// Arguments for `sandbox start`
        #[arg(last = true, requires = "new_sandbox")]
        arguments: Vec<String>,
    },
    /// Print the operations, types and error codes that the SDKs are generated from, as JSON
    Schema,
    /// Start a sandbox, and stop it when standard input closes
    #[command(hide = true)]
    Watchdog {
        /// Arguments for `sandbox start`
        #[arg(last = true)]
        arguments: Vec<String>,
    },
}

impl DriverCommand {
    pub fn run(self, client: Client) -> Result<CommandOutput> {
        let succeeded = match self {
            Self::Serve { new_sandbox, arguments } => driver::serve(client, new_sandbox.then_some(&arguments))?,
            Self::Watchdog { arguments } => owned_sandbox::watch(&client, &arguments).map(|()| true)?,
            Self::Schema => {
                let schema = driver::schema();
                let text = schema.to_string();
                return Ok(Outcome::new(schema, text).into());
            }
        };
        Ok(CommandOutput::Exited(ExitCode::from(u8::from(!succeeded))))
    }
}

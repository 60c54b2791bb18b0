//! `deskhand sandbox`.

use super::output::CommandOutput;
use crate::frontends::{terminal, view};
use crate::os::signals::Interrupt;
use crate::services::sandbox::{self, SandboxInfo, SandboxOptions};
use clap::{Args, Subcommand};
use deskhand_engine::{Outcome, duration, files};
use deskhand_model::Result;
use serde_json::{Map, Value, json};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Subcommand)]
pub enum SandboxCommand {
    /// Start a private, invisible desktop; reach it with --sandbox NAME
    Start {
        #[command(flatten)]
        name: SandboxName,
        #[command(flatten)]
        options: SandboxOptions,
    },
    /// List sandboxes
    List,
    /// Print the shell commands that put programs in a sandbox: eval "$(deskhand sandbox env)"
    Env(SandboxName),
    /// Run a command in a sandbox and exit with its status; without --sandbox, in a new one that is stopped afterwards
    Run {
        #[command(flatten)]
        options: SandboxOptions,
        /// The command and its arguments
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Print the address of a page that shows a sandbox live, and lets you take over and hand back
    View {
        #[command(flatten)]
        name: SandboxName,
        /// Be the page's server
        #[arg(long, hide = true)]
        serve: bool,
    },
    /// End a sandbox's apps, clear its clipboard, and put a private home back as it started
    Reset {
        #[command(flatten)]
        name: SandboxName,
        /// How long it may take
        #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
        timeout: Duration,
    },
    /// Stop a sandbox and every process in it, and remove a private home
    Stop {
        #[command(flatten)]
        name: SandboxName,
        /// Stop every sandbox
        #[arg(long, conflicts_with = "name")]
        all: bool,
        /// Wait until standard input closes first
        #[arg(long, hide = true)]
        after_input: bool,
    },
}

#[derive(Args)]
pub struct SandboxName {
    /// The sandbox [default: that of --sandbox, or "default"]
    name: Option<String>,
}

impl SandboxCommand {
    /// `chosen` is the value of `--sandbox`.
    pub fn run(self, chosen: Option<&str>) -> Result<CommandOutput> {
        let resolve = |SandboxName { name }| name.unwrap_or_else(|| chosen.unwrap_or("default").into());
        let (data, text) = match self {
            Self::Start { name, options } => {
                let name = resolve(name);
                let sandbox = sandbox::start(&name, &options)?;
                warn_of_links(&sandbox.left_out);
                let usage = format!("Pass --sandbox {name} to other commands, or set DESKHAND_SANDBOX={name}.");
                (to_json(&sandbox), format!("{}\n{usage}", summary(&sandbox)))
            }
            Self::List => {
                let all = sandbox::list()?;
                let text = all.iter().map(summary).collect::<Vec<_>>().join("\n");
                let listed: Vec<_> = all.iter().map(to_json).collect();
                (json!({"sandboxes": listed}), if all.is_empty() { "No sandbox is running.".into() } else { text })
            }
            Self::Env(name) => {
                let sandbox = sandbox::find(&resolve(name))?;
                let export =
                    |(name, value): &(_, String)| format!("export {name}='{}'\n", value.replace('\'', r"'\''"));
                let exports: String = sandbox.environment.iter().map(export).collect();
                (to_json(&sandbox), format!("{exports}unset {}", sandbox.unset.join(" ")))
            }
            Self::Run { options, command } => {
                return sandbox::run(chosen, &options, &command, warn_of_links).map(CommandOutput::Exited);
            }
            Self::View { name, serve: true } => match view::serve(&resolve(name))? {},
            Self::View { name, serve: false } => {
                let name = resolve(name);
                let url = view::url(&name)?;
                (json!({"name": name, "url": url}), url)
            }
            Self::Reset { name, timeout } => {
                // The reset may end the terminal that it was typed in, and must not stop halfway.
                let _interrupt = Interrupt::on_termination();
                let sandbox = sandbox::reset(&resolve(name), timeout)?;
                (to_json(&sandbox), format!("reset: {}", summary(&sandbox)))
            }
            Self::Stop { name, all, after_input } => {
                if after_input {
                    let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                }
                let stopped = sandbox::stop((!all).then(|| resolve(name)).as_deref())?;
                let names = if stopped.is_empty() { "none".into() } else { stopped.join(", ") };
                (json!({"stopped": stopped}), format!("stopped: {names}"))
            }
        };
        Ok(Outcome::new(data, text).into())
    }
}

fn warn_of_links(left_out: &[PathBuf]) {
    for link in left_out.iter().map(|link| files::shown(link)) {
        terminal::print_status(&format!("warning: The link {link} was left out: what it leads to cannot be copied."));
    }
}

fn summary(SandboxInfo { name, display, size: (width, height), home, dead_service, .. }: &SandboxInfo) -> String {
    let home = home.as_deref().map(|home| format!(" home={}", files::shown(home))).unwrap_or_default();
    let broken = dead_service.map(|dead| format!(" broken: its {dead} has ended; run `deskhand sandbox start {name}`"));
    format!("sandbox {name} display={display} size={width}x{height}{home}{}", broken.unwrap_or_default())
}

fn to_json(sandbox: &SandboxInfo) -> Value {
    let SandboxInfo { name, display, size: (width, height), environment, .. } = sandbox;
    let env: Map<_, _> = environment.iter().map(|(name, value)| ((*name).into(), value.as_str().into())).collect();
    let state = if sandbox.dead_service.is_some() { "broken" } else { "running" };
    let mut data =
        json!({"name": name, "state": state, "display": display, "width": width, "height": height, "env": env});
    if let Some(home) = &sandbox.home {
        data["home"] = home.to_string_lossy().into();
    }
    data
}

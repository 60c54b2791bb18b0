//! deskhand: the command line, the daemon and the MCP server. Only this crate knows both the engine and a platform.

mod agent;
mod calling;
mod cdp;
mod cli;
mod config;
mod daemon;
mod decode;
mod desktop;
mod guide;
mod http;
mod mcp;
mod model;
mod os;
mod remote;
mod sandbox;
mod tools;

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os().collect())
}

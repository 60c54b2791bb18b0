//! deskhand: the command line and the daemon. Only this crate knows both the engine and a platform.

mod cli;
mod daemon;
mod desktop;
mod sandbox;

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os().collect())
}

//! Runs a management command on the machine that `--host` names.

use super::output::CommandOutput;
use crate::frontends::terminal;
use crate::transport::ssh;
use deskhand_model::Result;
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

pub fn run(host: &str, sandbox: Option<&str>, line: &[OsString], reads_input: bool) -> Result<CommandOutput> {
    let mut words: Vec<String> = line.iter().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let position = |words: &[String], flag: &str| {
        words.iter().take_while(|word| *word != "--").position(|word| word.split('=').next() == Some(flag))
    };
    while let Some(index) = position(&words, "--host") {
        words.drain(index..index + if words[index] == "--host" { 2 } else { 1 });
    }
    if let (Some(sandbox), None) = (sandbox, position(&words, "--sandbox")) {
        words.insert(0, format!("--sandbox={sandbox}"));
    }
    let output = ssh::run(host, words, reads_input.then(|| terminal::read_hidden("Value")).transpose()?)?;
    let printed = terminal::flush_after(std::io::stdout().write_all(output.stdout.as_bytes()));
    let _ = std::io::stderr().write_all(output.stderr.as_bytes());
    printed.map(|()| CommandOutput::Exited(ExitCode::from(output.status)))
}

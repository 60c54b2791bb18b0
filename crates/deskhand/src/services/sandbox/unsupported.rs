//! The stand-in on systems that have no sandboxes.

use super::{SandboxInfo, SandboxOptions, Temporary};
use deskhand_model::{Caller, Code, Error, Result};
use std::process::ExitCode;
use std::time::Duration;

pub fn only_linux() -> Error {
    Code::NotSupported.error(
        "A sandbox is a private X server, which only Linux has.",
        "Leave out --sandbox, and unset DESKHAND_SANDBOX.",
    )
}

pub fn start(_: &str, _: &SandboxOptions) -> Result<SandboxInfo> {
    Err(only_linux())
}

pub fn reset(_: &str, _: Duration) -> Result<SandboxInfo> {
    Err(only_linux())
}

pub fn find(_: &str) -> Result<SandboxInfo> {
    Err(only_linux())
}

pub fn list() -> Result<Vec<SandboxInfo>> {
    Err(only_linux())
}

pub fn stop(_: Option<&str>) -> Result<Vec<String>> {
    Err(only_linux())
}

pub fn run(_: Option<&str>, _: &SandboxOptions, _: &[String], _: fn(&[std::path::PathBuf])) -> Result<ExitCode> {
    Err(only_linux())
}

pub fn temporary() -> Result<Option<Temporary>> {
    Ok(None)
}

pub fn enter(_: &str, _: &mut Caller) -> Result<()> {
    Err(only_linux())
}

pub fn marker_for_display(_: &str) -> Option<(&'static str, String)> {
    None
}

pub fn folder_for_display(_: &str) -> Option<std::path::PathBuf> {
    None
}

//! The stand-in on systems that have no sandboxes.

use crate::services::sandbox::only_linux;
use deskhand_model::Result;
use std::convert::Infallible;

pub fn url(_: &str) -> Result<String> {
    Err(only_linux())
}

pub fn serve(_: &str) -> Result<Infallible> {
    Err(only_linux())
}

use super::Order;
use crate::cli::Done;
use deskhand_model::{Caller, Code, Error, Result};

fn only_linux() -> Error {
    Code::NotSupported.error(
        "A sandbox is a private X server, which only Linux has.",
        "Leave out --sandbox, and unset DESKHAND_SANDBOX.",
    )
}

impl Order {
    pub fn run(self, _: Option<&str>) -> Result<Done> {
        Err(only_linux())
    }
}

pub fn enter(_: &str, _: &mut Caller) -> Result<()> {
    Err(only_linux())
}

pub fn mark_of_display(_: &str) -> Option<(&'static str, String)> {
    None
}

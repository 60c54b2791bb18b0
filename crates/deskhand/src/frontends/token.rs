//! The random tokens that guard the HTTP servers.

use deskhand_model::{Error, Result};
use subtle::ConstantTimeEq;

/// This many random bytes, in hexadecimal.
pub fn random(length: usize) -> Result<String> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// In constant time, so that timing does not reveal how much of the token was right.
pub fn matches(offered: &str, token: &str) -> bool {
    offered.as_bytes().ct_eq(token.as_bytes()).into()
}

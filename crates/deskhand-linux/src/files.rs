//! Finds the session's folders, and writes the backend's own small files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The folder of the session's sockets. An agent's host may pass on few variables, so the usual one stands in.
pub fn runtime_dir() -> PathBuf {
    let named = std::env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named.unwrap_or_else(|| format!("/run/user/{}", rustix::process::geteuid().as_raw()).into())
}

/// A folder of the XDG base directory specification.
pub fn xdg_folder(variable: &str, usual: &str) -> PathBuf {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    named.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(usual))
}

/// Writes, whole or not at all, a file that only the user can read.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    temporary.write_all(bytes)?;
    temporary.persist(path)?;
    Ok(())
}

//! Files that only their owner can read.

use super::encoding;
use deskhand_engine::files;
use deskhand_model::{Code, Result};
use std::fs::File;

use std::path::Path;

/// Opens a file for reading and writing, creating it if necessary.
pub fn open(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path).map_err(|error| {
        Code::DesktopUnavailable
            .error(format!("{} cannot be opened: {error}.", path.display()), "Use an existing folder that you own.")
    })
}

/// Waits for the lock on a file, which is held until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let file = open(path)?;
    file.lock().map(|()| file).map_err(deskhand_model::Error::internal)
}

/// Atomically writes a file that only the user can read. A symbolic link is followed, not replaced.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(files::make_folder).transpose()?;
    files::write_private(path, bytes)
}

/// `None` if the file does not exist. A file that other users can open is refused.
pub fn read_secret(path: &Path) -> Result<Option<String>> {
    let refused = |why: &str| {
        Code::PermDenied.error(format!("{} {why}.", files::shown(path)), "Run `chmod 600` on it, as its owner.")
    };
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
        return Err(refused("holds a secret, and other users can open it"));
    }
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(encoding::decode(&bytes).unwrap_or_default())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(refused(&format!("cannot be read: {error}"))),
    }
}

//! Deletes what a sandbox's apps have left, which may be read-only. It follows no link and enters no mount.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::Command;

pub fn remove(path: &Path) -> io::Result<()> {
    if has_dead_mount(path) {
        // If this fails, so does the removal, unless the mount's own helper has been quicker.
        let _ = Command::new("fusermount3").args(["-u", "-z", "--"]).arg(path).output();
    }
    let removed = fs::symlink_metadata(path).and_then(|found| match found.is_dir() {
        true => remove_contents(path).and_then(|()| fs::remove_dir(path)),
        false => fs::remove_file(path),
    });
    removed.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The document portal and GVfs mount FUSE file systems in the runtime folder. A mount outlives a server that was ended
/// before it could unmount. The kernel may still answer `stat` from its cache, but not the opening of the folder.
fn has_dead_mount(path: &Path) -> bool {
    let opened = fs::symlink_metadata(path).and_then(|found| found.is_dir().then(|| fs::read_dir(path)).transpose());
    opened.is_err_and(|error| error.kind() == ErrorKind::NotConnected)
}

/// Leaves an empty folder that only the user can enter. One that was there stays the same folder, for a shell that is in it.
pub fn make_empty(path: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()) {
        remove(path)?;
        fs::create_dir(path)?;
    }
    remove_contents(path)
}

fn remove_contents(folder: &Path) -> io::Result<()> {
    if fs::metadata(folder)?.dev() != fs::metadata(folder.parent().unwrap_or(folder))?.dev() {
        return Err(io::Error::other(format!("{folder:?} is a mount point")));
    }
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    // All that can go goes, before the first failure is reported.
    let results: Vec<_> = fs::read_dir(folder)?.map(|entry| remove(&entry?.path())).collect();
    results.into_iter().collect()
}

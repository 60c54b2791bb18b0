//! The pause with which a person takes a desktop over.
//!
//! It is kept in a folder and not in the daemon, so that it outlasts the daemon and holds for calls that run without one.
//! The files are empty, and only their existence, age and locks count.

use crate::files;
use deskhand_model::{Code, Deadline, Error, ErrorKind, Result};
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const PAUSED: &str = "paused";
/// Made when a pause ends.
const RESUMED: &str = "resumed";
/// A folder with a file for each session that has been told of the last pause.
const TOLD: &str = "told";
/// Whatever uses the desktop holds a shared lock on it.
const IN_USE: &str = "in-use";

/// For this long after a pause, a session that the engine does not know may be one that an earlier daemon knew.
const RECENT: Duration = Duration::from_secs(3600);
const POLL: Duration = Duration::from_millis(5);

/// The default is for work that needs no desktop, and is never paused.
#[derive(Clone, Default)]
pub struct Pause {
    folders: Arc<[PathBuf]>,
}

/// Keeps [`Pause::await_calls`] waiting until it is dropped.
pub(crate) struct InUse {
    _locks: Vec<File>,
}

impl Pause {
    /// There is a folder for each name that the desktop goes by, since a caller may know only one of them.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders: folders.into() }
    }

    pub fn is_paused(&self) -> bool {
        self.folders.iter().any(|folder| folder.join(PAUSED).exists())
    }

    /// Returns false if it was paused already.
    pub fn begin(&self) -> Result<bool> {
        let was_paused = self.require_desktop()?.is_paused();
        self.change(|folder| open(folder, PAUSED).map(drop)).map(|()| !was_paused)
    }

    /// Waits until the calls that were running have ended and no input is held. Returns whether that happened in time.
    pub fn await_calls(&self, deadline: &Deadline) -> Result<bool> {
        let is_used = |folder: &PathBuf| {
            open(folder, IN_USE).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
        };
        deadline.until(POLL, || Ok(!self.folders.iter().any(is_used)))
    }

    /// Returns false if it was not paused.
    pub fn end(&self) -> Result<bool> {
        if !self.require_desktop()?.is_paused() {
            return Ok(false);
        }
        self.change(|folder| {
            open(folder, RESUMED)?.set_modified(std::time::SystemTime::now())?;
            unless_absent(fs::remove_dir_all(folder.join(TOLD)))?;
            fs::create_dir_all(folder.join(TOLD))?;
            unless_absent(fs::remove_file(folder.join(PAUSED)))
        })?;
        Ok(true)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_paused() { Err(paused("The person has paused this desktop.")) } else { Ok(()) }
    }

    /// Comes before [`Self::check`], so that a call either sees a pause or is waited for. Without its lock, as on a full
    /// disk, a call still runs, and still stops at a pause.
    pub(crate) fn mark_in_use(&self) -> InUse {
        let lock = |folder: &PathBuf| open(folder, IN_USE).ok().filter(|file| file.lock_shared().is_ok());
        InUse { _locks: self.folders.iter().filter_map(lock).collect() }
    }

    /// Whether a session is yet to be told of a pause that has ended. It is true once.
    pub(crate) fn take_notice(&self, session: &str, is_known: bool) -> bool {
        let is_due = |folder: &&PathBuf| {
            let mark = || format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(session));
            let Ok(ended) = folder.join(RESUMED).metadata().and_then(|file| file.modified()) else { return false };
            File::create_new(folder.join(TOLD).join(mark())).is_ok()
                && (is_known || ended.elapsed().unwrap_or_default() < RECENT)
        };
        !self.is_paused() && self.folders.iter().filter(is_due).count() > 0
    }

    fn require_desktop(&self) -> Result<&Self> {
        let none = || {
            Code::DesktopUnavailable
                .error("No desktop is named here.", "Set DISPLAY or WAYLAND_DISPLAY, or pass --sandbox NAME.")
                .kind(ErrorKind::NoDisplay)
        };
        Some(self).filter(|_| !self.folders.is_empty()).ok_or_else(none)
    }

    fn change(&self, change: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
        self.folders.iter().try_for_each(|folder| change(folder).map_err(|error| files::unwritable(folder, &error)))
    }
}

pub(crate) fn paused(message: &str) -> Error {
    let hint = "Wait until they hand it back with `deskhand resume`, which is theirs alone to run. Then look again.";
    Code::PolicyDenied.error(message, hint).kind(ErrorKind::Paused)
}

/// Makes the file and its folder if need be, but no folder above that: it may be a sandbox's that has just been stopped.
fn open(folder: &Path, name: &str) -> io::Result<File> {
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(folder.join(name));
    open().or_else(|_| {
        let _ = fs::create_dir(folder);
        open()
    })
}

fn unless_absent(removed: io::Result<()>) -> io::Result<()> {
    removed.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

//! Lets one command at a time start, reset or stop a sandbox. Other sandboxes do not wait.

use crate::os::private_files;
use deskhand_engine::files;
use deskhand_model::{Error, Result};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// The file is beside the sandbox's folder, which comes and goes under the lock.
    pub fn take(folder: &Path) -> Result<Self> {
        folder.parent().map(files::make_folder).transpose()?;
        let path = folder.with_added_extension("lock");
        loop {
            let file = private_files::open(&path)?;
            file.lock().map_err(Error::internal)?;
            // The last holder has removed the file that we waited on.
            if file.metadata().map_err(Error::internal)?.nlink() > 0 {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

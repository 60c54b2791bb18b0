//! Text from pixels: where a caller's models are, and the one reader that this process has.

pub mod install;
pub mod published;

use crate::os::{self, user_folders::UserFolder};
use deskhand_model::{Caller, Result};
use deskhand_ocr::{Ocr, Reader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

pub const MODELS_VARIABLE: &str = "DESKHAND_OCR_MODELS";

/// Starting the worker again takes less time than reading three words.
const IDLE_TIMEOUT: Duration = Duration::from_secs(45);

/// With the models that the caller has named or installed.
pub fn reader(caller: &Caller) -> Reader<'static> {
    static OCR: LazyLock<Ocr> = LazyLock::new(|| Ocr::new(worker, IDLE_TIMEOUT));
    OCR.reader(named_folder(caller).unwrap_or_else(|| installed_folder(caller)))
}

pub fn named_folder(caller: &Caller) -> Option<PathBuf> {
    caller.variable(MODELS_VARIABLE).filter(|folder| !folder.is_empty()).map(|folder| caller.resolve(folder))
}

pub fn installed_folder(caller: &Caller) -> PathBuf {
    UserFolder::DATA.of(caller).join("ocr")
}

/// With a worker of its own, which is told to end afterwards.
pub fn self_test(folder: &Path) -> Result<()> {
    deskhand_ocr::self_test(&Ocr::new(worker, Duration::ZERO).reader(folder.into()))
}

fn worker(folder: &Path) -> std::io::Result<Command> {
    let mut command = Command::new(os::executable().map_err(std::io::Error::other)?);
    os::without_console_window(&mut command).args(["ocr", "worker"]).arg(folder);
    Ok(command)
}

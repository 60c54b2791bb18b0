pub use deskhand_windows::pipe::{Listener, Stream};

use crate::desktop::FOLDER_VARIABLE;
use deskhand_model::{Code, Result};
use std::path::PathBuf;

/// Makes the folder that is `named`, or else the usual one. What is in a user's profile is theirs alone.
pub fn private_folder(named: Option<PathBuf>) -> Result<PathBuf> {
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(r"AppData\Local\deskhand"))).unwrap_or_default();
    std::fs::create_dir_all(&folder).and_then(|()| std::path::absolute(&folder)).map_err(|error| {
        Code::PermDenied.error(
            format!("{} cannot be made: {error}.", folder.display()),
            format!("Set {FOLDER_VARIABLE} to another."),
        )
    })
}

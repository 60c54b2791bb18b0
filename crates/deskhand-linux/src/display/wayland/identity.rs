//! The desktop entry by which the portals know deskhand's name, and KWin lets this program take pictures and see Caps Lock.

use deskhand_model::{Code, Error, Result};
use std::path::{Path, PathBuf};

pub const APP_ID: &str = "org.deskhand.deskhand";

fn path() -> PathBuf {
    crate::files::xdg_folder("XDG_DATA_HOME", ".local/share").join(format!("applications/{APP_ID}.desktop"))
}

fn entry(program: &Path) -> Result<String> {
    // KWin and GLib undo the escapes of these characters in different ways.
    let is_plain = |text: &&str| !text.contains(|own: char| own.is_control() || "\"`$\\%".contains(own));
    let program = program.to_str().filter(is_plain).ok_or_else(|| {
        let message = format!("A desktop entry cannot name the program {program:?}.");
        Code::NotSupported
            .error(message, "Install deskhand in a folder whose path has no quote, `$`, `%` or backslash.")
    })?;
    let quote = if program.chars().all(|own| own.is_alphanumeric() || "/._-".contains(own)) { "" } else { "\"" };
    Ok(format!(
        "[Desktop Entry]\nType=Application\nName=deskhand\nNoDisplay=true\nExec={quote}{program}{quote}\n\
         X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2\nX-KDE-Wayland-Interfaces=org_kde_kwin_keystate\n"
    ))
}

fn own_entry() -> Result<String> {
    entry(&std::env::current_exe().map_err(Error::internal)?)
}

pub fn is_installed() -> bool {
    path().exists()
}

/// False once the program has been moved, or replaced while it runs.
pub fn names_this_program() -> bool {
    own_entry().is_ok_and(|own| std::fs::read_to_string(path()).is_ok_and(|installed| installed == own))
}

pub fn install() -> Result<()> {
    let (path, entry) = (path(), own_entry()?);
    let _ = path.parent().map(std::fs::create_dir_all);
    crate::files::replace(&path, entry.as_bytes()).map_err(Error::internal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_of_one_line() {
        assert!(entry(Path::new("/opt/my tools/deskhand")).unwrap().contains("\nExec=\"/opt/my tools/deskhand\"\n"));
        assert!(entry(Path::new("/opt/a\nHidden=true")).is_err());
    }
}

//! The errors that every Wayland protocol shares.

use deskhand_model::{Code, Error, ErrorKind};

pub fn gone() -> Error {
    Code::DesktopUnavailable
        .error("The connection to the Wayland compositor was lost.", "Run `deskhand status`.")
        .kind(ErrorKind::NoDisplay)
}

pub fn silent() -> Error {
    Code::DesktopUnavailable
        .error("The Wayland compositor does not answer.", "Try again once the desktop responds.")
        .kind(ErrorKind::NoDisplay)
}

/// For a socket that has a timeout.
pub fn of_socket(error: std::io::Error) -> Error {
    if error.kind() == std::io::ErrorKind::WouldBlock { silent() } else { gone() }
}

pub fn unsupported(what: &str, hint: &'static str) -> Error {
    Code::NotSupported.error(what, hint).kind(ErrorKind::Compositor)
}

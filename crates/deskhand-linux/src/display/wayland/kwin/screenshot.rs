//! KWin's screenshot service, which answers with a picture's size and writes its pixels to a pipe.

use super::windows::KWin;
use crate::dbus::session::session_bus;
use crate::dbus::{Batch, Pending, Target};
use crate::display::wayland::error::unsupported;
use crate::display::wayland::portal::Options;
use crate::display::wayland::raw_pixels::RawPixels;
use crate::display::wayland::{consent, identity, transfer};
use deskhand_model::*;
use std::collections::HashMap;
use std::os::fd::AsFd;
use zbus::{Fd, OwnedVariant};

const SERVICE: Target = Target { name: "org.kde.KWin.ScreenShot2", path: "/org/kde/KWin/ScreenShot2" };

type Description = HashMap<String, OwnedVariant>;

pub fn check_grant() -> Result<()> {
    consent::given()?;
    if !identity::names_this_program() {
        let hint = "Run `deskhand daemon stop`, then `deskhand permissions request`.";
        return Err(Code::PermDenied
            .error("KWin has not been told to let this program take pictures.", hint)
            .kind(ErrorKind::Consent));
    }
    Ok(())
}

pub fn check_capture(deadline: &Deadline) -> Result<String> {
    check_grant()?;
    let version = session_bus(deadline)?.ask(deadline, |batch| batch.get::<u32>(SERVICE, SERVICE.name, "Version"));
    version.map_err(|_| Deadline::timeout())?.map(|_| "KWin's screenshot service".into()).ok_or_else(|| {
        unsupported("KWin takes no pictures here: that needs OpenGL.", "Read the window with `see`, without a picture.")
    })
}

/// Also of a covered window.
pub fn capture_window(kwin: &KWin, window: &Window, deadline: &Deadline) -> Result<Picture> {
    let uuid = kwin.uuid(window.id, deadline)?;
    capture(window.bounds, deadline, |batch, options, pipe| {
        batch.call(SERVICE, SERVICE.name, "CaptureWindow", &(uuid, options, pipe))
    })
}

pub fn capture_area(area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
    capture(area, deadline, |batch, options, pipe| {
        let body = (area.x, area.y, area.width as u32, area.height as u32, options, pipe);
        batch.call(SERVICE, SERVICE.name, "CaptureArea", &body)
    })
}

fn capture(
    area: Rect<OnScreen>,
    deadline: &Deadline,
    call: impl FnOnce(&mut Batch, Options, Fd) -> Pending<Description>,
) -> Result<Picture> {
    check_capture(deadline)?;
    let options = [("native-resolution", true), ("include-shadow", false), ("include-decoration", false)];
    let options = options.into_iter().map(|(name, is_on)| (name, is_on.into())).collect();
    let (reader, writer) = std::io::pipe().map_err(Error::internal)?;
    let description = session_bus(deadline)?.ask(deadline, |batch| call(batch, options, writer.as_fd().into()));
    drop(writer);
    let description = description.map_err(|_| Deadline::timeout())?.ok_or_else(refused)?;
    let number = |name: &str| description.get(name).and_then(|value| u32::try_from(value).ok()).ok_or_else(refused);
    let (width, height, stride) = (number("width")?, number("height")?, number("stride")?);
    // The numbers of `QImage::Format`.
    let is_blue_first = match number("format")? {
        4..=6 => true,
        16..=18 => false,
        other => {
            return Err(unsupported(&format!("KWin's picture has the unknown format {other}."), "Update deskhand."));
        }
    };
    let bytes = transfer::read(reader.into(), usize::MAX, deadline)?;
    RawPixels { bytes, width, height, stride, is_blue_first, is_upside_down: false }
        .into_picture(area)
        .ok_or_else(refused)
}

fn refused() -> Error {
    let hint = "Try again. Just after `deskhand permissions request`, KWin may take a few seconds to allow it.";
    Code::ActionFailed.error("KWin did not give the picture.", hint)
}

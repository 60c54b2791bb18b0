//! Screenshots.

use super::client::{Ignored, Output};
use super::error::unsupported;
use super::raw_pixels::RawPixels;
use super::screens::{outputs, screens, whole};
use super::{Compositor, Wayland, consent, gnome, kwin, portal};
use deskhand_model::*;
use rustix::fs::{MemfdFlags, memfd_create};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use wayland_client::WEnum;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{Event, Flags};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

const SCREENCOPY: &str = "zwlr_screencopy_manager_v1";

/// Captures the part of the area that is on the screen with its top left corner, since a picture's origin must not
/// move.
fn copy(socket: &Path, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
    let (mut client, outputs) = outputs(socket, deadline)?;
    let found = client
        .received
        .outputs
        .iter()
        .zip(outputs)
        .find(|(own, _)| !own.rotated && own.bounds.contains(Point::new(area.x, area.y)));
    let (Output { bounds, .. }, output) = found.ok_or_else(|| {
        unsupported("The area's top left corner is off screen, or on a rotated screen.", "Move the window.")
    })?;
    let (area, queue) = (area.intersect(*bounds).unwrap_or(area), &client.handle());
    let manager: ZwlrScreencopyManagerV1 = client.bind(1)?;
    let frame = manager.capture_output_region(
        0,
        &output,
        area.x - bounds.x,
        area.y - bounds.y,
        area.width,
        area.height,
        queue,
        (),
    );
    let failed = || {
        Code::ActionFailed
            .error("The compositor could not capture the screen.", "Check that the screen is on and unlocked.")
    };
    client.until(deadline, |received| !received.frame.is_empty())?;
    let Event::Buffer { format: WEnum::Value(format), width, height, stride } = client.received.frame[0] else {
        return Err(failed());
    };
    let is_blue_first = match format {
        Format::Xrgb8888 | Format::Argb8888 => true,
        Format::Xbgr8888 | Format::Abgr8888 => false,
        _ => return Err(unsupported(&format!("The screen's pixels are {format:?}."), "Set its depth to 8 bits.")),
    };
    let mut bytes = vec![0; stride as usize * height as usize];
    let file = std::fs::File::from(memfd_create("picture", MemfdFlags::CLOEXEC).map_err(Error::internal)?);
    file.set_len(bytes.len() as u64).map_err(Error::internal)?;
    let pool = client.bind::<WlShm>(1)?.create_pool(file.as_fd(), bytes.len() as i32, queue, Ignored);
    frame.copy(&pool.create_buffer(0, width as i32, height as i32, stride as i32, format, queue, Ignored));
    client.until(deadline, |received| {
        received.frame.iter().any(|event| matches!(event, Event::Ready { .. } | Event::Failed))
    })?;
    if client.received.frame.iter().any(|event| matches!(event, Event::Failed)) {
        return Err(failed());
    }
    file.read_exact_at(&mut bytes, 0).map_err(Error::internal)?;
    let inverts =
        |event: &Event| matches!(event, Event::Flags { flags: WEnum::Value(own) } if own.contains(Flags::YInvert));
    let is_upside_down = client.received.frame.iter().any(inverts);
    RawPixels { bytes, width, height, stride, is_blue_first, is_upside_down }.into_picture(area).ok_or_else(failed)
}

impl Wayland {
    pub(super) fn check_capture(&self, deadline: &Deadline) -> Result<String> {
        match self.compositor {
            _ if self.offers(SCREENCOPY) && !self.has_positions() => Ok("screencopy, of whole screens only".into()),
            _ if self.offers(SCREENCOPY) => Ok("screencopy, of what is in view".into()),
            Compositor::Gnome(_) => {
                consent::given().and_then(|_| self.spaces(deadline)).map(|_| "the shell extension".into())
            }
            Compositor::KWin(_) => kwin::check_capture(deadline),
            _ => portal::check(portal::SCREENSHOT),
        }
    }
}

impl Capture for Wayland {
    fn layers(&self, windows: &[Window], deadline: &Deadline) -> Result<Option<Vec<Layer>>> {
        Ok(self.tells_what_is_drawn(deadline)?.then(|| Layer::of_windows(windows)))
    }

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        Err(Code::NotSupported
            .error("There are no overlays on Wayland.", "Follow the agent with `deskhand trace show`."))
    }

    fn screens(&self, deadline: &Deadline) -> Result<Vec<Screen>> {
        screens(&self.socket, deadline)
    }

    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        window.require_on_screen()?;
        if !window.placed {
            return Err(unsupported(
                "This desktop does not report the window's position.",
                "Use --screen 0. `deskhand status` says how to fix this.",
            ));
        } else if let Compositor::Gnome(shell) = &self.compositor {
            return shell.capture_window(window, deadline);
        } else if let Compositor::KWin(kwin) = &self.compositor {
            return kwin::capture_window(kwin, window, deadline);
        }
        let windows = self.compositor_windows(deadline)?;
        if windows
            .iter()
            .take_while(|other| other.id != window.id)
            .any(|other| other.on_screen && other.frame.intersect(window.bounds).is_some())
        {
            let message = "This compositor captures only what is visible, and another window covers this one.";
            return Err(Code::ForegroundRequired
                .error(message, "Run `deskhand window focus --foreground` first.")
                .kind(ErrorKind::Covered));
        }
        self.capture_screen(window.bounds, deadline)
    }

    fn capture_parts(&self, window: &Window, parts: &[Rect<InWindow>], deadline: &Deadline) -> Result<Picture> {
        match &self.compositor {
            Compositor::Gnome(shell) if window.placed && window.on_screen && window.popups.is_empty() => {
                shell.capture_parts(window, parts, deadline)
            }
            _ => self.capture_window(window, deadline),
        }
    }

    fn capture_screen(&self, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
        match self.compositor {
            _ if self.offers(SCREENCOPY) => copy(&self.socket, area, deadline),
            Compositor::Gnome(_) => gnome::capture_screen(area, deadline),
            Compositor::KWin(_) => kwin::capture_area(area, deadline),
            _ => portal::screenshot(whole(&self.screens(deadline)?), deadline)?.cropped(area).ok_or_else(|| {
                Code::InvalidArgs.error("The area is on no screen.", "`deskhand screen list` shows their bounds.")
            }),
        }
    }
}

//! Screens and pictures.

use super::wire::{Ignored, Output, Wire};
use super::{Compositor, Wayland, consent, gnome, portal, unsupported};
use deskhand_model::*;
use rustix::fs::{MemfdFlags, memfd_create};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use wayland_client::WEnum;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{Event, Flags};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

const SCREENCOPY: &str = "zwlr_screencopy_manager_v1";

/// The connection has heard of each output, in this order.
fn outputs(socket: &Path, deadline: &Deadline) -> Result<(Wire, Vec<WlOutput>)> {
    let mut wire = Wire::open(socket, deadline)?;
    let (outputs, layout) = (wire.bind_all::<WlOutput, _>(2, |index| index), wire.bind::<ZxdgOutputManagerV1>(2)?);
    for (index, output) in outputs.iter().enumerate() {
        wire.heard.outputs.push(Output::default());
        layout.get_xdg_output(output, &wire.handle(), index);
    }
    wire.sync(deadline).map(|()| (wire, outputs))
}

/// Wayland has no primary screen, so the first stands for one.
pub fn screens(socket: &Path, deadline: &Deadline) -> Result<Vec<Screen>> {
    let describe = |(index, Output { name, bounds, pixels_across, turned }): (usize, Output)| {
        let scale = f64::from(pixels_across) / f64::from(if turned { bounds.height } else { bounds.width }.max(1));
        Screen { name, bounds, primary: index == 0, scale }
    };
    Ok(outputs(socket, deadline)?.0.heard.outputs.into_iter().enumerate().map(describe).collect())
}

pub fn whole(screens: &[Screen]) -> Rect<OnScreen> {
    screens.iter().map(|screen| screen.bounds).reduce(Rect::union).unwrap_or_default()
}

/// Of the screen that has most of the area. The origin of a picture cannot move, so that must have its top left.
fn copy(socket: &Path, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
    let (mut wire, outputs) = outputs(socket, deadline)?;
    let found = wire
        .heard
        .outputs
        .iter()
        .zip(outputs)
        .find(|(own, _)| !own.turned && own.bounds.contains(Point::new(area.x, area.y)));
    let (Output { bounds, .. }, output) =
        found.ok_or_else(|| unsupported("That begins on no screen, or on one that is turned.", "Move the window."))?;
    let (area, queue) = (area.intersect(*bounds).unwrap_or(area), &wire.handle());
    let manager: ZwlrScreencopyManagerV1 = wire.bind(1)?;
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
    let failed =
        || Code::ActionFailed.error("The compositor made no picture.", "Check that the screen is on and unlocked.");
    wire.until(deadline, |heard| !heard.frame.is_empty())?;
    let Event::Buffer { format: WEnum::Value(format), width, height, stride } = wire.heard.frame[0] else {
        return Err(failed());
    };
    let [red, blue] = match format {
        Format::Xrgb8888 | Format::Argb8888 => [2, 0],
        Format::Xbgr8888 | Format::Abgr8888 => [0, 2],
        _ => return Err(unsupported(&format!("The screen's pixels are {format:?}."), "Set its depth to 8 bits.")),
    };
    let mut bytes = vec![0; stride as usize * height as usize];
    let file = std::fs::File::from(memfd_create("picture", MemfdFlags::CLOEXEC).map_err(Error::internal)?);
    file.set_len(bytes.len() as u64).map_err(Error::internal)?;
    let pool = wire.bind::<WlShm>(1)?.create_pool(file.as_fd(), bytes.len() as i32, queue, Ignored);
    frame.copy(&pool.create_buffer(0, width as i32, height as i32, stride as i32, format, queue, Ignored));
    wire.until(deadline, |heard| heard.frame.iter().any(|event| matches!(event, Event::Ready { .. } | Event::Failed)))?;
    if wire.heard.frame.iter().any(|event| matches!(event, Event::Failed)) {
        return Err(failed());
    }
    file.read_exact_at(&mut bytes, 0).map_err(Error::internal)?;
    let mut lines: Vec<_> = bytes.chunks(stride as usize).collect();
    if wire
        .heard
        .frame
        .iter()
        .any(|event| matches!(event, Event::Flags { flags: WEnum::Value(flags) } if flags.contains(Flags::YInvert)))
    {
        lines.reverse();
    }
    let pixels = lines.into_iter().flat_map(|line| &line.as_chunks::<4>().0[..width as usize]);
    Ok(Picture {
        area,
        width,
        height,
        rgba: pixels.flat_map(|pixel| [pixel[red], pixel[1], pixel[blue], u8::MAX]).collect(),
    })
}

impl Wayland {
    pub(super) fn check_capture(&self, deadline: &Deadline) -> Result<String> {
        match self.compositor {
            _ if self.offers(SCREENCOPY) => Ok("screencopy, of what is in view".into()),
            Compositor::Gnome => {
                consent::given().and_then(|_| self.spaces(deadline)).map(|_| "the shell extension".into())
            }
            _ => portal::check(portal::SCREENSHOT),
        }
    }
}

impl Capture for Wayland {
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
                "This desktop does not tell where the window is.",
                "Use --screen 0. `deskhand status` has the remedy.",
            ));
        } else if matches!(self.compositor, Compositor::Gnome) {
            return gnome::capture(Some(window.id), window.bounds, deadline);
        }
        let windows = self.bare_windows(deadline)?;
        if windows
            .iter()
            .take_while(|other| other.id != window.id)
            .any(|other| other.on_screen && other.frame.intersect(window.bounds).is_some())
        {
            let message = "This compositor gives only what is in view, and another window lies over this one.";
            return Err(Code::ForegroundRequired
                .error(message, "Run `deskhand window focus --foreground` first.")
                .kind("covered"));
        }
        self.capture_screen(window.bounds, deadline)
    }

    fn capture_screen(&self, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
        match self.compositor {
            _ if self.offers(SCREENCOPY) => copy(&self.socket, area, deadline),
            Compositor::Gnome => gnome::capture(None, area, deadline),
            _ => portal::screenshot(whole(&self.screens(deadline)?), deadline),
        }
    }
}

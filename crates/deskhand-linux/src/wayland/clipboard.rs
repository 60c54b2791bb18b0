//! The clipboard: by wlroots' data control, which KDE has too, or else through Xwayland, which GNOME keeps in step.

use super::wire::{Wire, gone};
use super::{Compositor, PATIENCE, Wayland, consent, unsupported};
use deskhand_model::*;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io::{Read as _, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_manager_v1::ZwlrDataControlManagerV1;

const DATA_CONTROL: &str = "zwlr_data_control_manager_v1";
/// Best first.
const TEXTS: [&str; 5] = ["text/plain;charset=utf-8", "UTF8_STRING", PLAIN_TEXT, "TEXT", "STRING"];
const SECRET: &str = "x-kde-passwordManagerHint";

/// Whether what we put there still is.
pub type Copied = Arc<AtomicBool>;

struct Ours(Arc<Wayland>, Copied);

/// One of Xwayland's, where it is the compositor that comes for the content.
struct Bridged(Box<dyn Lease>);

/// Gives the formats on offer.
fn look(desk: &Wayland, deadline: &Deadline) -> Result<(Wire, Vec<String>)> {
    let mut wire = Wire::open(&desk.socket, deadline)?;
    let seat = wire.seat(false, deadline)?;
    wire.bind::<ZwlrDataControlManagerV1>(1)?.get_data_device(&seat, &wire.handle(), ());
    wire.sync(deadline)?;
    let formats = wire.heard.formats.iter().filter(|(offer, _)| Some(offer) == wire.heard.selection.as_ref());
    let formats = formats.map(|(_, format)| format.clone()).collect();
    Ok((wire, formats))
}

fn receive(wire: &mut Wire, format: &str, most: usize, deadline: &Deadline) -> Result<Vec<u8>> {
    let (mut reader, writer) = std::io::pipe().map_err(Error::internal)?;
    wire.heard.selection.as_ref().ok_or_else(gone)?.receive(format.into(), writer.as_fd());
    wire.sync(deadline)?;
    drop(writer);
    let (mut bytes, mut part) = (Vec::new(), vec![0; 1 << 16]);
    loop {
        deadline.check()?;
        if poll(&mut [PollFd::new(&reader, PollFlags::IN)], Timespec::try_from(CANCEL_POLL).ok().as_ref()) == Ok(1) {
            match reader.read(&mut part).map_err(Error::internal)? {
                0 => return Ok(bytes),
                count if bytes.len() + count > most => return Err(Clip::too_large(most)),
                count => bytes.extend(&part[..count]),
            }
        }
    }
}

/// Serves the clips on a thread, until something else is copied. Each seat has a clipboard of its own.
fn serve(desk: &Wayland, clips: &[Clip], second: bool, deadline: &Deadline) -> Result<Copied> {
    let names = |clip: &Clip| {
        if clip.format == PLAIN_TEXT && clip.native.is_none() {
            TEXTS.map(String::from).into()
        } else {
            vec![clip.format.clone()]
        }
    };
    let offers: Vec<_> =
        clips.iter().flat_map(|clip| names(clip).into_iter().map(|name| (name, clip.bytes.clone()))).collect();
    let mut wire = Wire::open(&desk.socket, deadline)?;
    let (seat, manager, queue) =
        (wire.seat(second, deadline)?, wire.bind::<ZwlrDataControlManagerV1>(1)?, &wire.handle());
    let source = (!offers.is_empty()).then(|| manager.create_data_source(queue, ()));
    source.iter().for_each(|source| offers.iter().for_each(|(name, _)| source.offer(name.clone())));
    manager.get_data_device(&seat, queue, ()).set_selection(source.as_ref());
    wire.sync(deadline)?;
    let copied = Arc::new(AtomicBool::new(source.is_some()));
    let held = copied.clone();
    std::thread::spawn(move || {
        while held.load(Relaxed) {
            for (format, pipe) in std::mem::take(&mut wire.heard.wishes) {
                let bytes =
                    offers.iter().find(|(name, _)| *name == format).map(|(_, bytes)| bytes.clone()).unwrap_or_default();
                // A reader may never read, and may have made its pipe one that does not block.
                let _ = rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::empty());
                std::thread::spawn(move || std::fs::File::from(pipe).write_all(&bytes));
            }
            held.store(!wire.heard.displaced && wire.exchange(None).is_ok(), Relaxed);
        }
    });
    Ok(copied)
}

impl Wayland {
    pub(super) fn check_clipboard(&self) -> Result<String> {
        self.bridge().map(|bridge| bridge.map_or("data control", |_| "through Xwayland").into())
    }

    /// `None` where the compositor has data control.
    fn bridge(&self) -> Result<Option<crate::x11::X11>> {
        match self.compositor {
            _ if self.offers(DATA_CONTROL) => Ok(None),
            Compositor::Gnome => {
                consent::given()?;
                self.xwayland().map(Some).map_err(|_| {
                    unsupported(
                        "On GNOME the clipboard is reached through Xwayland.",
                        "Install it, and pass DISPLAY and XAUTHORITY on.",
                    )
                })
            }
            _ => Err(unsupported(
                "This compositor gives the clipboard only to the window that has the keyboard.",
                "Use `type` and `get`.",
            )),
        }
    }
}

impl Clipboard for Wayland {
    fn offer(&self, deadline: &Deadline) -> Result<Offer> {
        if let Some(bridge) = self.bridge()? {
            return Ok(Offer { owner: None, ..bridge.offer(deadline)? });
        }
        let (texts, others): (Vec<_>, Vec<_>) =
            look(self, deadline)?.1.into_iter().partition(|format| TEXTS.contains(&format.as_str()));
        let secret = others.iter().any(|format| format == SECRET);
        Ok(Offer {
            formats: texts.first().map(|_| PLAIN_TEXT.into()).into_iter().chain(others).collect(),
            owner: None,
            secret,
        })
    }

    fn fetch(&self, format: &str, most: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        if let Some(bridge) = self.bridge()? {
            return bridge.fetch(format, most, deadline);
        }
        let (mut wire, formats) = look(self, deadline)?;
        let names = if format == PLAIN_TEXT { TEXTS.into() } else { vec![format] };
        let name = names.into_iter().find(|name| formats.iter().any(|own| own == name));
        name.map(|name| Ok(Clip::new(format, receive(&mut wire, name, most, deadline)?))).transpose()
    }

    fn fetch_all(&self, most: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        if let Some(bridge) = self.bridge()? {
            return bridge.fetch_all(most, deadline);
        }
        let ((mut wire, formats), mut clips) = (look(self, deadline)?, Vec::<Clip>::new());
        for format in formats.iter().filter(|format| *format != "SAVE_TARGETS") {
            let bytes = receive(&mut wire, format, most, deadline)?;
            // A text is on offer under several names.
            let bytes =
                clips.iter().find(|clip| *clip.bytes == *bytes).map_or_else(|| bytes.into(), |same| same.bytes.clone());
            clips.push(Clip { native: Some((0, 8)), ..Clip::new(format, bytes) });
        }
        Ok(clips)
    }

    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        if let Some(bridge) = self.bridge()? {
            return Ok(Box::new(Bridged(bridge.put(clips, deadline)?)));
        }
        if self.seats.lock().contains_key(&true) {
            serve(self, &clips, true, deadline)?;
        }
        let copied = serve(self, &clips, false, deadline)?;
        *self.copied.lock() = Some(copied.clone());
        Ok(Box::new(Ours(self.shared()?, copied)))
    }

    fn holds_clipboard(&self) -> bool {
        self.copied.lock().as_ref().is_some_and(|copied| copied.load(Relaxed))
    }
}

impl Lease for Ours {
    fn is_watched(&self) -> bool {
        false
    }

    fn fetched_by(&self, _: u32) -> Option<Instant> {
        None
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<bool> {
        if self.1.load(Relaxed) { self.0.put(clips, &Deadline::after(PATIENCE)).map(|_| true) } else { Ok(false) }
    }
}

impl Lease for Bridged {
    fn is_watched(&self) -> bool {
        false
    }

    fn fetched_by(&self, _: u32) -> Option<Instant> {
        None
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<bool> {
        self.0.replace(clips)
    }
}

//! The clipboard: by data control, or on GNOME by mutter's remote desktop.

use super::client::COMPOSITOR_TIMEOUT;
use super::error::unsupported;
use super::transfer::{self, Copied, TEXTS};
use super::{Compositor, Wayland, consent, data_control, gnome_clipboard};
use crate::display::clips::{ClipCollector, SECRET_FORMAT};
use deskhand_model::*;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

struct WaylandLease(Arc<Wayland>, Copied);

enum Channel {
    DataControl,
    Mutter,
}

/// Opens a pipe for one format of what is on offer.
type Receiver = Box<dyn FnMut(&str, &Deadline) -> Result<OwnedFd>>;

impl Wayland {
    pub(super) fn check_clipboard(&self) -> Result<String> {
        match self.channel()? {
            Channel::DataControl => Ok("data control".into()),
            Channel::Mutter => consent::given().map(|_| "remote desktop".into()),
        }
    }

    fn channel(&self) -> Result<Channel> {
        match self.compositor {
            _ if data_control::is_offered(&self.client.lock()) => Ok(Channel::DataControl),
            Compositor::Gnome(_) => Ok(Channel::Mutter),
            _ => Err(unsupported(
                "This compositor gives the clipboard only to the window that has the keyboard.",
                "Use `type` and `get`.",
            )),
        }
    }

    /// Also returns the formats on offer.
    fn receiver(&self, deadline: &Deadline) -> Result<(Receiver, Vec<String>)> {
        Ok(match self.channel()? {
            Channel::DataControl => {
                let (mut client, formats) = data_control::read_offer(&self.socket, deadline)?;
                (Box::new(move |format, deadline| data_control::receive(&mut client, format, deadline)), formats)
            }
            Channel::Mutter => {
                let (mut session, formats) = gnome_clipboard::Session::open(deadline)?;
                (Box::new(move |format, deadline| session.receive(format, deadline)), formats)
            }
        })
    }
}

impl Clipboard for Wayland {
    fn offer(&self, deadline: &Deadline) -> Result<Offer> {
        let (texts, others): (Vec<_>, Vec<_>) =
            self.receiver(deadline)?.1.into_iter().partition(|format| TEXTS.contains(&format.as_str()));
        let secret = others.iter().any(|format| format == SECRET_FORMAT);
        Ok(Offer {
            formats: texts.first().map(|_| PLAIN_TEXT.into()).into_iter().chain(others).collect(),
            owner: None,
            secret,
        })
    }

    fn fetch(&self, format: &str, max_bytes: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        let (mut receive, formats) = self.receiver(deadline)?;
        let names = if format == PLAIN_TEXT { TEXTS.into() } else { vec![format] };
        let name = names.into_iter().find(|name| formats.iter().any(|own| own == name));
        name.map(|name| Ok(Clip::new(format, transfer::read(receive(name, deadline)?, max_bytes, deadline)?)))
            .transpose()
    }

    fn fetch_all(&self, max_bytes: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        let ((mut receive, formats), mut collector) = (self.receiver(deadline)?, ClipCollector::new(max_bytes));
        for format in formats.iter().filter(|format| *format != "SAVE_TARGETS") {
            let bytes = transfer::read(receive(format, deadline)?, max_bytes, deadline)?;
            collector.add(Clip { native: Some((0, 8)), ..Clip::new(format, bytes) })?;
        }
        Ok(collector.clips)
    }

    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        let offers = transfer::offers(&clips);
        if self.seats.lock().contains_key(&true) {
            data_control::serve(&self.socket, offers.clone(), true, deadline)?;
        }
        let copied = match self.channel()? {
            Channel::DataControl => data_control::serve(&self.socket, offers, false, deadline)?,
            Channel::Mutter => gnome_clipboard::serve(offers, deadline)?,
        };
        *self.copied.lock() = Some(copied.clone());
        Ok(Box::new(WaylandLease(self.shared()?, copied)))
    }

    fn holds_clipboard(&self) -> bool {
        self.copied.lock().as_ref().is_some_and(|copied| copied.load(Relaxed))
    }
}

impl Lease for WaylandLease {
    fn is_current(&self) -> bool {
        self.1.load(Relaxed)
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<Option<Box<dyn Lease>>> {
        self.is_current().then(|| self.0.put(clips, &Deadline::after(COMPOSITOR_TIMEOUT))).transpose()
    }

    fn reserve(&self, _: u32) -> Option<Box<dyn Reservation>> {
        None
    }
}

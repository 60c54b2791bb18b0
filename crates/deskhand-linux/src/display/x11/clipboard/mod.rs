//! Reads the clipboard. On X11 it has no content of its own: the app that copied is asked each time.

mod owner;

pub use owner::Owner;

use crate::apps::process;
use crate::display::clips::{ClipCollector, SECRET_FORMAT};
use crate::display::x11::Display;
use crate::display::x11::client::{Client, Id};
use crate::display::x11::error::X11Result;
use deskhand_model::{Clip, Code, Deadline, Lease, Lending, Offer, PLAIN_TEXT, Window};
use owner::{SelectionAtoms, TEXT_TARGETS};
use std::sync::Arc;
use std::time::Duration;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt, EventMask, Property, WindowClass};

/// An owner that is silent for this long is considered hung.
const OWNER_TIMEOUT: Duration = Duration::from_secs(2);
/// Targets that are queries, commands or handles rather than content.
const NO_CONTENT: [&str; 10] = [
    "TARGETS",
    "MULTIPLE",
    "TIMESTAMP",
    "SAVE_TARGETS",
    "DELETE",
    "INSERT_PROPERTY",
    "INSERT_SELECTION",
    "PIXMAP",
    "BITMAP",
    "DRAWABLE",
];

struct Reader<'a> {
    x: Arc<Client>,
    atoms: SelectionAtoms,
    window: Id,
    deadline: &'a Deadline,
}

impl Display {
    pub fn clipboard_offer(&self, deadline: &Deadline) -> X11Result<Offer> {
        let reader = Reader::open(self, deadline)?;
        let mut formats: Vec<_> = reader.targets()?.into_iter().map(|(name, _)| name).collect();
        let is_text = |name: &String| {
            TEXT_TARGETS.contains(&name.as_str()) || name.starts_with(PLAIN_TEXT) || name == "COMPOUND_TEXT"
        };
        if formats.extract_if(.., |name| is_text(name)).count() > 0 {
            formats.insert(0, PLAIN_TEXT.into());
        }
        let is_deskhand = |owner: &Id| {
            reader.x.property(*owner, reader.atoms._DESKHAND_CLIP).is_ok_and(|mark| mark.kind != x11rb::NONE)
        };
        let pid = Some(reader.owner()?)
            .filter(|owner| *owner != x11rb::NONE && !is_deskhand(owner))
            .and_then(|owner| reader.x.pid(owner));
        let secret = formats.iter().any(|name| name == SECRET_FORMAT);
        Ok(Offer { formats, owner: pid.and_then(process::or_forked_child).map(process::app), secret })
    }

    pub fn fetch_clip(&self, format: &str, max_bytes: usize, deadline: &Deadline) -> X11Result<Option<Clip>> {
        let reader = Reader::open(self, deadline)?;
        let offered = reader.targets()?;
        let wanted = if format == PLAIN_TEXT { &TEXT_TARGETS[..] } else { &[format] };
        let Some(target) = wanted.iter().find_map(|wanted| offered.iter().find(|(name, _)| name == wanted)) else {
            return Ok(None);
        };
        Ok(reader.convert(target, max_bytes)?.map(|clip| match &clip.bytes[..] {
            latin if target.0 == "STRING" => {
                Clip::new(format, latin.iter().copied().map(char::from).collect::<String>().into_bytes())
            }
            // Firefox has copied HTML as UTF-16.
            [0xff, 0xfe, wide @ ..] if format.starts_with("text/") => {
                let units: Vec<_> = wide.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
                Clip::new(format, String::from_utf16_lossy(&units).into_bytes())
            }
            _ => Clip::new(format, clip.bytes.clone()),
        }))
    }

    pub fn fetch_clips(&self, max_bytes: usize, deadline: &Deadline) -> X11Result<Vec<Clip>> {
        let (reader, mut collector) = (Reader::open(self, deadline)?, ClipCollector::new(max_bytes));
        for target in reader.targets()? {
            if let Some(clip) = reader.convert(&target, max_bytes)? {
                collector.add(clip)?;
            }
        }
        Ok(collector.clips)
    }

    pub fn clipboard_lending(&self, window: &Window, deadline: &Deadline) -> X11Result<Lending> {
        Ok(if self.x.pid(window.id.0 as Id) != Some(window.app.pid) {
            // Its requests could not be told from those of other apps.
            Lending::Public
        } else if self.holds_clipboard() || Reader::open(self, deadline)?.owner()? == x11rb::NONE {
            Lending::Unnoticed
        } else {
            Lending::Displacing
        })
    }

    pub fn put_clips(&self, clips: Vec<Clip>, only_for: Option<u32>) -> X11Result<Box<dyn Lease>> {
        let mut slot = self.owner.lock();
        let owner = slot.take().map_or_else(|| Owner::start(self.x.new_connection()?), Ok)?;
        slot.insert(owner).clone().put(clips, only_for)
    }

    /// A stalled server cannot tell, and exiting would lose the content.
    pub fn holds_clipboard(&self) -> bool {
        self.owner.lock().as_ref().is_some_and(|owner| owner.holds() || super::stall::is_stalled())
    }
}

impl<'a> Reader<'a> {
    fn open(display: &Display, deadline: &'a Deadline) -> X11Result<Self> {
        let x = display.x.new_connection()?;
        let (atoms, window) =
            (SelectionAtoms::new(&*x)?.reply()?, x.own_window(WindowClass::INPUT_ONLY, EventMask::PROPERTY_CHANGE)?);
        Ok(Self { x: Arc::new(x), atoms, window, deadline })
    }

    fn owner(&self) -> X11Result<Id> {
        Ok(self.x.get_selection_owner(self.atoms.CLIPBOARD)?.reply()?.owner)
    }

    fn targets(&self) -> X11Result<Vec<(String, Atom)>> {
        const MAX_BYTES: usize = 4096;
        if self.owner()? == x11rb::NONE {
            return Ok(Vec::new());
        }
        let listed = self.convert(&("TARGETS".into(), self.atoms.TARGETS), MAX_BYTES)?;
        // Very old apps do not support TARGETS, and offer only text.
        let guess = || vec![self.atoms.UTF8_STRING, AtomEnum::STRING.into()];
        let atoms: Vec<Atom> = listed
            .map_or_else(guess, |list| list.bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect());
        let names = atoms.iter().map(|atom| self.x.get_atom_name(*atom)).collect::<Result<Vec<_>, _>>()?;
        let mut targets = Vec::new();
        for (name, atom) in
            names.into_iter().zip(atoms).filter_map(|(name, atom)| Some((name.reply().ok()?.name, atom)))
        {
            let target = (String::from_utf8_lossy(&name).into_owned(), atom);
            if !NO_CONTENT.contains(&target.0.as_str()) && !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    fn convert(&self, (name, target): &(String, Atom), max_bytes: usize) -> X11Result<Option<Clip>> {
        let (x, property) = (&self.x, self.atoms._DESKHAND_CLIP);
        x.convert_selection(self.window, self.atoms.CLIPBOARD, *target, property, x11rb::CURRENT_TIME)?;
        let answered = |event| if let Event::SelectionNotify(answer) = event { Some(answer.property) } else { None };
        if self.wait(answered)? == x11rb::NONE {
            return Ok(None);
        }
        let take = || {
            X11Result::Ok(
                x.get_property(true, self.window, property, AtomEnum::ANY, 0, (max_bytes / 4 + 1).min(1 << 29) as u32)?
                    .reply()?,
            )
        };
        let (mut part, mut bytes) = (take()?, Vec::new());
        let in_parts = part.type_ == self.atoms.INCR;
        loop {
            if in_parts {
                self.wait(|event| {
                    matches!(event, Event::PropertyNotify(change) if change.state == Property::NEW_VALUE).then_some(())
                })?;
                part = take()?;
            }
            if bytes.len() + part.value.len() > max_bytes {
                // An owner that is left in the middle of a transfer may serve nobody else, so the rest is drained.
                while in_parts && !(part.value.is_empty() && part.bytes_after == 0) {
                    x.delete_property(self.window, property)?;
                    self.wait(|event| {
                        matches!(event, Event::PropertyNotify(change) if change.state == Property::NEW_VALUE)
                            .then_some(())
                    })?;
                    part = x.get_property(true, self.window, property, AtomEnum::ANY, 0, 0)?.reply()?;
                }
                return Err(Clip::too_large(max_bytes).into());
            }
            bytes.extend_from_slice(&part.value);
            if !in_parts || part.value.is_empty() {
                return Ok((part.format != 0).then(|| Clip {
                    format: name.clone(),
                    bytes: bytes.into(),
                    native: Some((part.type_, part.format)),
                }));
            }
        }
    }

    fn wait<T>(&self, pick: impl FnMut(Event) -> Option<T>) -> X11Result<T> {
        let silent = || {
            Code::AppUnresponsive
                .error("The app that owns the clipboard did not answer.", "Try again, or copy something else.")
        };
        let answer = self.x.await_event(&self.deadline.at_most(OWNER_TIMEOUT), pick);
        if !matches!(answer, Ok(Some(_))) {
            // xclip 0.13 ends, and its content with it, if it answers to a window that has gone.
            let x = self.x.clone();
            let is_answer = |event| matches!(event, Event::SelectionNotify(_)).then_some(());
            std::thread::spawn(move || x.await_event(&Deadline::after(OWNER_TIMEOUT), is_answer));
        }
        Ok(answer?.ok_or_else(silent)?)
    }
}

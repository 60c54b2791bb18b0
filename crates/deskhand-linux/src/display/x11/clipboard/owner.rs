//! Serves what we have put on the clipboard, from a thread that sleeps until an app asks.

use crate::display::x11::client::{Client, Id};
use crate::display::x11::error::X11Result;
use crate::display::x11::stall;
use deskhand_model::{Clip, Code, Deadline, FILE_LIST, Lease, PLAIN_TEXT, Reservation, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::wrapper::ConnectionExt as _;

/// The targets that text is offered under, best first.
pub const TEXT_TARGETS: [&str; 5] = ["UTF8_STRING", "text/plain;charset=utf-8", PLAIN_TEXT, "STRING", "TEXT"];
/// Larger content is sent in parts (INCR). Every server accepts a request of this size.
const PART: usize = 1 << 17;

x11rb::atom_manager! {
    pub SelectionAtoms: SelectionAtomsCookie { CLIPBOARD, INCR, MULTIPLE, TARGETS, TIMESTAMP, UTF8_STRING, _DESKHAND_CLIP, }
}

pub struct Owner {
    x: Client,
    atoms: SelectionAtoms,
    window: Id,
    content: Mutex<Arc<Content>>,
    /// The time of our latest claim.
    since: Mutex<Timestamp>,
    /// The processes that get other content. The last entry of each counts.
    reserved: Mutex<Vec<(u32, Arc<Content>)>>,
    /// Requests that came while the content was for another process.
    postponed: Mutex<Vec<SelectionRequestEvent>>,
}

#[derive(Default)]
struct Content {
    targets: Vec<(Atom, Data)>,
    /// The one process that may read it.
    only_for: Option<u32>,
    fetched: Mutex<HashMap<u32, Instant>>,
}

#[derive(Clone)]
struct Data {
    kind: Atom,
    unit: u8,
    bytes: Arc<[u8]>,
}

/// By requestor and property: the content that is being sent in parts, and how many bytes have been sent.
type Transfers = HashMap<(Id, Atom), (Arc<Content>, Data, usize)>;

struct ClipboardLease(Arc<Owner>, Arc<Content>);

struct ProcessReservation {
    owner: Arc<Owner>,
    pid: u32,
    content: Arc<Content>,
}

impl Owner {
    pub fn start(x: Client) -> X11Result<Arc<Self>> {
        let (atoms, window) =
            (SelectionAtoms::new(&*x)?.reply()?, x.own_window(WindowClass::INPUT_ONLY, EventMask::NO_EVENT)?);
        // Tells another deskhand process that the content is probably somebody else's.
        x.change_property8(PropMode::REPLACE, window, atoms._DESKHAND_CLIP, AtomEnum::STRING, b"owner")?;
        let (content, since, reserved, postponed) = Default::default();
        let owner = Arc::new(Self { x, atoms, window, content, since, reserved, postponed });
        let server = owner.clone();
        std::thread::spawn(move || {
            let mut transfers = Transfers::new();
            // A requestor may disconnect at any moment, which is no reason to stop.
            while let Ok(event) = server.x.wait_for_event() {
                let _ = server.handle(event, &mut transfers).and_then(|()| Ok(server.x.flush()?));
            }
        });
        Ok(owner)
    }

    pub fn holds(&self) -> bool {
        self.x
            .get_selection_owner(self.atoms.CLIPBOARD)
            .ok()
            .and_then(|asked| asked.reply().ok())
            .is_some_and(|now| now.owner == self.window)
    }

    pub fn put(self: Arc<Self>, clips: Vec<Clip>, only_for: Option<u32>) -> X11Result<Box<dyn Lease>> {
        let content = self.prepare(clips, only_for)?;
        self.claim(&content, self.now()?)?;
        Ok(Box::new(ClipboardLease(self, content)))
    }

    fn prepare(&self, clips: Vec<Clip>, only_for: Option<u32>) -> X11Result<Arc<Content>> {
        let mut targets = Vec::new();
        for clip in clips.into_iter().flat_map(with_aliases) {
            let target = self.x.intern_atom(false, clip.format.as_bytes())?.reply()?.atom;
            let (kind, unit) =
                clip.native.unwrap_or((if clip.format == "TEXT" { self.atoms.UTF8_STRING } else { target }, 8));
            targets.push((target, Data { kind, unit, bytes: clip.bytes }));
        }
        Ok(Arc::new(Content { targets, only_for, fetched: Mutex::default() }))
    }

    fn now(&self) -> X11Result<Timestamp> {
        self.x.new_connection()?.time(&Deadline::after(Duration::from_secs(2)))
    }

    fn is_serving(&self, content: &Arc<Content>) -> bool {
        let is_newest = Arc::ptr_eq(&self.content.lock(), content);
        // Nobody else can have copied while the server is stalled.
        is_newest && (self.holds() || stall::is_stalled())
    }

    /// Claims the selection for `new`, unless it no longer has `old`.
    fn swap(&self, old: &Arc<Content>, new: &Arc<Content>) -> X11Result<bool> {
        // The timestamp is taken before the check, so the server refuses the claim if somebody copies in between.
        let now = self.now()?;
        Ok(self.is_serving(old) && self.claim(new, now).is_ok())
    }

    /// Apps keep what they have fetched until the time of the selection changes.
    fn claim(&self, content: &Arc<Content>, now: Timestamp) -> X11Result<()> {
        (*self.content.lock(), *self.since.lock()) = (content.clone(), now);
        let is_needed = !content.targets.is_empty() || !self.reserved.lock().is_empty();
        let owner = if is_needed { self.window } else { x11rb::NONE };
        self.x.set_selection_owner(owner, self.atoms.CLIPBOARD, now)?;
        self.resume_postponed()?;
        match self.x.get_selection_owner(self.atoms.CLIPBOARD)?.reply()?.owner == owner {
            true => Ok(()),
            false => {
                Err(Code::ActionFailed.error("Another app took the clipboard at the same moment.", "Try again.").into())
            }
        }
    }

    /// Has the serving thread look at them again, now that the content has changed.
    fn resume_postponed(&self) -> X11Result<()> {
        let requests = std::mem::take(&mut *self.postponed.lock());
        requests.into_iter().try_for_each(|request| self.x.send_to(self.window, request))
    }

    /// What a request is answered from. `None` if it has been postponed.
    fn content_for(&self, request: SelectionRequestEvent) -> Option<Arc<Content>> {
        let pid = self.x.pid(request.requestor);
        if let Some((_, reserved)) = self.reserved.lock().iter().rfind(|(own, _)| Some(*own) == pid) {
            return Some(reserved.clone());
        }
        // The lock is held until the request is in the list, so that the next claim finds it.
        let content = self.content.lock();
        if content.only_for.is_some() && content.only_for != pid {
            self.postponed.lock().push(request);
            return None;
        }
        Some(content.clone())
    }

    fn handle(&self, event: Event, transfers: &mut Transfers) -> X11Result<()> {
        match event {
            Event::SelectionRequest(request) => {
                let Some(content) = self.content_for(request) else { return Ok(()) };
                let SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
                let wanted = if property == x11rb::NONE { target } else { property };
                let property =
                    if self.serve(&content, requestor, target, wanted, transfers)? { wanted } else { x11rb::NONE };
                let response_type = SELECTION_NOTIFY_EVENT;
                self.x.send_to(
                    requestor,
                    SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property },
                )?;
            }
            Event::PropertyNotify(taken) if taken.state == Property::DELETE => {
                if let Some((content, data, sent)) = transfers.remove(&(taken.window, taken.atom)) {
                    let end = data.bytes.len().min(sent + PART);
                    self.write(taken.window, taken.atom, &data, sent..end)?;
                    if end == sent {
                        self.note_fetch(&content, taken.window);
                    } else {
                        transfers.insert((taken.window, taken.atom), (content, data, end));
                    }
                }
            }
            Event::DestroyNotify(gone) => transfers.retain(|(requestor, _), _| *requestor != gone.window),
            Event::SelectionClear(_) => {
                let mut content = self.content.lock();
                // We may have taken it again since.
                if !self.holds() {
                    *content = Arc::default();
                    self.resume_postponed()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns whether there is such a target.
    fn serve(
        &self,
        content: &Arc<Content>,
        requestor: Id,
        target: Atom,
        property: Atom,
        transfers: &mut Transfers,
    ) -> X11Result<bool> {
        let (x, atoms) = (&self.x, &self.atoms);
        let words = |kind: Atom, words: &[u32]| {
            x.change_property32(PropMode::REPLACE, requestor, property, kind, words).map(drop)
        };
        match content.targets.iter().find(|(own, _)| *own == target) {
            Some((_, data)) if data.bytes.len() > PART => {
                x.listen(requestor, EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY)?;
                words(atoms.INCR, &[data.bytes.len() as u32])?;
                transfers.insert((requestor, property), (content.clone(), data.clone(), 0));
            }
            Some((_, data)) => {
                self.write(requestor, property, data, 0..data.bytes.len())?;
                self.note_fetch(content, requestor);
            }
            None if target == atoms.TARGETS => {
                let all = [atoms.TARGETS, atoms.TIMESTAMP, atoms.MULTIPLE]
                    .into_iter()
                    .chain(content.targets.iter().map(|(own, _)| *own));
                words(AtomEnum::ATOM.into(), &all.collect::<Vec<_>>())?;
            }
            None if target == atoms.TIMESTAMP => words(AtomEnum::INTEGER.into(), &[*self.since.lock()])?,
            None if target == atoms.MULTIPLE => {
                let asked = x.property(requestor, property)?;
                let mut pairs = asked.words();
                for [inner, place] in pairs.as_chunks_mut().0 {
                    if *inner == atoms.MULTIPLE || !self.serve(content, requestor, *inner, *place, transfers)? {
                        *place = x11rb::NONE;
                    }
                }
                words(asked.kind, &pairs)?;
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    fn write(&self, requestor: Id, property: Atom, data: &Data, range: std::ops::Range<usize>) -> X11Result<()> {
        let units = (range.len() * 8 / usize::from(data.unit)) as u32;
        self.x.change_property(
            PropMode::REPLACE,
            requestor,
            property,
            data.kind,
            data.unit,
            units,
            &data.bytes[range],
        )?;
        Ok(())
    }

    fn note_fetch(&self, content: &Content, requestor: Id) {
        let pid = self.x.pid(requestor).unwrap_or_default();
        content.fetched.lock().insert(pid, Instant::now());
    }
}

impl Lease for ClipboardLease {
    fn is_current(&self) -> bool {
        self.0.is_serving(&self.1)
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<Option<Box<dyn Lease>>> {
        let Self(owner, ours) = self;
        let content = owner.prepare(clips, None)?;
        Ok(owner.swap(ours, &content)?.then(|| Box::new(Self(owner.clone(), content)) as _))
    }

    fn reserve(&self, pid: u32) -> Option<Box<dyn Reservation>> {
        let (owner, content) = (self.0.clone(), self.1.clone());
        owner.reserved.lock().push((pid, content.clone()));
        Some(Box::new(ProcessReservation { owner, pid, content }))
    }
}

impl Reservation for ProcessReservation {
    fn last_read(&self) -> Option<Instant> {
        self.content.fetched.lock().get(&self.pid).copied()
    }
}

impl Drop for ProcessReservation {
    fn drop(&mut self) {
        self.owner.reserved.lock().retain(|(_, content)| !Arc::ptr_eq(content, &self.content));
        let current = self.owner.content.lock().clone();
        // A new claim makes the process forget what it has cached.
        if !Arc::ptr_eq(&current, &self.content) {
            let _ = self.owner.swap(&current, &current);
        }
    }
}

/// Apps request text and files under several names.
fn with_aliases(clip: Clip) -> Vec<Clip> {
    let text = || String::from_utf8_lossy(&clip.bytes);
    match (clip.format.as_str(), clip.native) {
        (PLAIN_TEXT, None) => {
            let latin =
                || text().chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect::<Arc<[u8]>>();
            TEXT_TARGETS
                .map(|name| {
                    Clip::new(
                        name,
                        if name == "STRING" && !clip.bytes.is_ascii() { latin() } else { clip.bytes.clone() },
                    )
                })
                .into()
        }
        (FILE_LIST, None) => {
            let copied = std::iter::once("copy").chain(text().lines()).collect::<Vec<_>>().join("\n");
            vec![Clip::new("x-special/gnome-copied-files", copied.into_bytes()), clip]
        }
        _ => vec![clip],
    }
}

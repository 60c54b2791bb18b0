//! Serves what we have put on the clipboard, from a thread that sleeps until an app asks.

use super::client::{Client, Id, Try};
use deskhand_model::{Clip, Code, Deadline, FILE_LIST, Lease, PLAIN_TEXT, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::wrapper::ConnectionExt as _;

/// The names of text, best first.
pub const TEXT_TARGETS: [&str; 5] = ["UTF8_STRING", "text/plain;charset=utf-8", PLAIN_TEXT, "STRING", "TEXT"];
/// More than this goes in parts, since every server takes a request of this size.
const PART: usize = 1 << 17;

x11rb::atom_manager! {
    pub SelectionAtoms: SelectionAtomsCookie { CLIPBOARD, INCR, MULTIPLE, TARGETS, TIMESTAMP, UTF8_STRING, _DESKHAND_CLIP, }
}

pub struct Owner {
    x: Client,
    atoms: SelectionAtoms,
    window: Id,
    content: Mutex<Arc<Content>>,
}

#[derive(Default)]
struct Content {
    targets: Vec<(Atom, Data)>,
    since: Timestamp,
    fetched: Mutex<HashMap<u32, Instant>>,
}

#[derive(Clone)]
struct Data {
    kind: Atom,
    unit: u8,
    bytes: Arc<[u8]>,
}

/// By requestor and property: what is going there in parts, and how much has gone.
type Transfers = HashMap<(Id, Atom), (Arc<Content>, Data, usize)>;

struct Held(Arc<Owner>, Arc<Content>);

impl Owner {
    pub fn start(x: Client) -> Try<Arc<Self>> {
        let (atoms, window) =
            (SelectionAtoms::new(&*x)?.reply()?, x.own_window(WindowClass::INPUT_ONLY, EventMask::NO_EVENT)?);
        let owner = Arc::new(Self { x, atoms, window, content: Mutex::default() });
        let server = owner.clone();
        std::thread::spawn(move || {
            let mut transfers = Transfers::new();
            // A requestor may go at any moment, which is no reason to stop.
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

    pub fn put(self: Arc<Self>, clips: Vec<Clip>) -> Try<Box<dyn Lease>> {
        let content = self.prepare(clips)?;
        self.claim(&content)?;
        Ok(Box::new(Held(self, content)))
    }

    fn prepare(&self, clips: Vec<Clip>) -> Try<Arc<Content>> {
        let mut targets = Vec::new();
        for clip in clips.into_iter().flat_map(under_each_name) {
            let target = self.x.intern_atom(false, clip.format.as_bytes())?.reply()?.atom;
            let (kind, unit) =
                clip.native.unwrap_or((if clip.format == "TEXT" { self.atoms.UTF8_STRING } else { target }, 8));
            targets.push((target, Data { kind, unit, bytes: clip.bytes }));
        }
        // Apps keep what they have fetched until the time of the selection changes.
        let since = self.x.sibling()?.time(&Deadline::after(Duration::from_secs(2)))?;
        Ok(Arc::new(Content { targets, since, fetched: Mutex::default() }))
    }

    fn claim(&self, content: &Arc<Content>) -> Try<()> {
        *self.content.lock() = content.clone();
        let owner = if content.targets.is_empty() { x11rb::NONE } else { self.window };
        self.x.set_selection_owner(owner, self.atoms.CLIPBOARD, content.since)?;
        match self.x.get_selection_owner(self.atoms.CLIPBOARD)?.reply()?.owner == owner {
            true => Ok(()),
            false => {
                Err(Code::ActionFailed.error("Another app took the clipboard at the same moment.", "Try again.").into())
            }
        }
    }

    fn handle(&self, event: Event, transfers: &mut Transfers) -> Try<()> {
        match event {
            Event::SelectionRequest(SelectionRequestEvent { time, requestor, selection, target, property, .. }) => {
                let wanted = if property == x11rb::NONE { target } else { property };
                let property = if self.serve(requestor, target, wanted, transfers)? { wanted } else { x11rb::NONE };
                let response_type = SELECTION_NOTIFY_EVENT;
                self.x.post(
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
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Tells whether there is such a target.
    fn serve(&self, requestor: Id, target: Atom, property: Atom, transfers: &mut Transfers) -> Try<bool> {
        let (x, atoms, content) = (&self.x, &self.atoms, self.content.lock().clone());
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
                self.note_fetch(&content, requestor);
            }
            None if target == atoms.TARGETS => {
                let all = [atoms.TARGETS, atoms.TIMESTAMP, atoms.MULTIPLE]
                    .into_iter()
                    .chain(content.targets.iter().map(|(own, _)| *own));
                words(AtomEnum::ATOM.into(), &all.collect::<Vec<_>>())?;
            }
            None if target == atoms.TIMESTAMP => words(AtomEnum::INTEGER.into(), &[content.since])?,
            None if target == atoms.MULTIPLE => {
                let asked = x.property(requestor, property)?;
                let mut pairs = asked.words();
                for [inner, place] in pairs.as_chunks_mut().0 {
                    if *inner == atoms.MULTIPLE || !self.serve(requestor, *inner, *place, transfers)? {
                        *place = x11rb::NONE;
                    }
                }
                words(asked.kind, &pairs)?;
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    fn write(&self, requestor: Id, property: Atom, data: &Data, range: std::ops::Range<usize>) -> Try<()> {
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

impl Lease for Held {
    fn is_watched(&self) -> bool {
        true
    }

    fn fetched_by(&self, pid: u32) -> Option<Instant> {
        self.1.fetched.lock().get(&pid).copied()
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<bool> {
        let Self(owner, ours) = self;
        // Its time is taken first: the server then refuses it if somebody copies after our check.
        let content = owner.prepare(clips)?;
        let current = Arc::ptr_eq(&owner.content.lock(), ours);
        Ok(current && owner.holds() && owner.claim(&content).is_ok())
    }
}

/// Apps know text and files by several names.
fn under_each_name(clip: Clip) -> Vec<Clip> {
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

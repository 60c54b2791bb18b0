//! Every change that we make to the desktop, with the way to undo it.
//!
//! A change is written down before it is made, and undone when its `Entry` is dropped. The list is mirrored in a
//! property of the root window, which lasts exactly as long as the changes do, so the next deskhand to connect can
//! undo those of one that was killed.

use super::client::{Client, Id, Property, Try};
use super::{events, hints, keymap, pair};
use crate::process::Process;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
use x11rb::protocol::shape::{self, ConnectionExt as _};
use x11rb::protocol::xinput::ConnectionExt as _;
use x11rb::protocol::xproto::{Atom, ClipOrdering, ConnectionExt, Rectangle};
use x11rb::wrapper::ConnectionExt as _;

const PROPERTY: &str = "_DESKHAND_UNDO_";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Undo {
    /// A key or button that XTEST holds down on the pair of this master pointer.
    Release {
        pointer: u16,
        kind: u8,
        detail: u8,
    },
    /// A key or button that an app was told is down.
    PostRelease {
        window: Id,
        kind: u8,
        detail: u8,
        at: (i16, i16),
    },
    /// A window that was told that it has the keyboard.
    Focus {
        window: Id,
    },
    /// An input shape with a hole in it. No rectangles means that the window had no input shape.
    InputShape {
        window: Id,
        rectangles: Option<Vec<(i16, i16, u16, u16)>>,
    },
    ClientPointer {
        window: Id,
        pointer: u16,
    },
    /// Spare keycodes that have symbols for now.
    Keycodes {
        codes: Vec<u8>,
    },
    /// Caps Lock and the layout, on the person's keyboard.
    Locks {
        modifiers: u16,
        group: u8,
    },
    /// Properties of a window that is being kept in the background.
    Hints {
        window: Id,
        original: Vec<(Atom, Property)>,
    },
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    owner: Process,
    undo: Vec<Undo>,
}

pub struct Ledger {
    x: Arc<Client>,
    property: Atom,
    owner: Option<Process>,
    entries: Mutex<(u64, BTreeMap<u64, Undo>)>,
}

pub struct Entry {
    ledger: Arc<Ledger>,
    number: u64,
}

impl Ledger {
    pub fn open(x: Arc<Client>) -> Try<Arc<Self>> {
        repair(&x)?;
        let property = x.intern_atom(false, format!("{PROPERTY}{}", std::process::id()).as_bytes())?.reply()?.atom;
        Ok(Arc::new(Self { x, property, owner: Process::find(std::process::id()), entries: Mutex::default() }))
    }

    /// Not while another of our connections has grabbed the server: this one would wait for it for ever.
    pub fn note(self: &Arc<Self>, undo: Undo) -> Try<Entry> {
        let entry = self.note_from(&self.x, undo)?;
        self.x.sync()?;
        Ok(entry)
    }

    /// For a change that `x` is about to make: its requests stay in order, so there is nothing to wait for.
    pub fn note_from(self: &Arc<Self>, x: &Client, undo: Undo) -> Try<Entry> {
        let mut entries = self.entries.lock();
        entries.0 += 1;
        let number = entries.0;
        entries.1.insert(number, undo);
        self.mirror(x, &entries.1)?;
        Ok(Entry { ledger: self.clone(), number })
    }

    /// What a property was before we changed it.
    pub fn original(&self, wanted: Id, name: Atom) -> Option<Property> {
        self.entries.lock().1.values().find_map(|undo| match undo {
            Undo::Hints { window, original } if *window == wanted => {
                original.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone())
            }
            _ => None,
        })
    }

    pub fn bound_keycodes(&self) -> Vec<u8> {
        let codes = |undo: &Undo| if let Undo::Keycodes { codes } = undo { codes.clone() } else { Vec::new() };
        self.entries.lock().1.values().flat_map(codes).collect()
    }

    pub fn undo_all(&self) {
        let numbers: Vec<_> = self.entries.lock().1.keys().rev().copied().collect();
        for number in numbers {
            self.settle(number, true);
        }
    }

    fn settle(&self, number: u64, undo: bool) {
        let Some(entry) = self.entries.lock().1.get(&number).cloned() else { return };
        // The window is often gone by now, and then there is nothing left to undo.
        if undo && let Err(trouble) = entry.apply(&self.x) {
            tracing::debug!(?trouble, "an undo failed");
        }
        let mut entries = self.entries.lock();
        entries.1.remove(&number);
        let _ = self.mirror(&self.x, &entries.1);
        drop(entries);
        let _ = self.x.sync();
    }

    fn mirror(&self, x: &Client, entries: &BTreeMap<u64, Undo>) -> Try<()> {
        let record = self.owner.filter(|_| !entries.is_empty()).map(|owner| Record {
            version: 1,
            owner,
            undo: entries.values().cloned().collect(),
        });
        let value = record.and_then(|record| serde_json::to_vec(&record).ok()).map(Property::of_bytes);
        x.put_property(x.root, self.property, &value.unwrap_or_default())
    }
}

impl Entry {
    /// The change has been undone by other means.
    pub fn cancel(self) {
        self.ledger.settle(self.number, false);
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.ledger.settle(self.number, true);
    }
}

fn repair(x: &Client) -> Try<()> {
    let properties = x.list_properties(x.root)?.reply()?.atoms;
    let names = properties.iter().map(|property| x.get_atom_name(*property)).collect::<Result<Vec<_>, _>>()?;
    for (property, name) in properties.into_iter().zip(names) {
        if name.reply()?.name.starts_with(PROPERTY.as_bytes())
            && let Ok(record) = serde_json::from_slice::<Record>(x.property(x.root, property)?.bytes())
            && !record.owner.is_running()
        {
            for undo in record.undo.iter().rev() {
                let _ = undo.apply(x);
            }
            x.delete_property(x.root, property)?;
        }
    }
    Ok(x.sync()?)
}

impl Undo {
    fn apply(&self, x: &Client) -> Try<()> {
        match self {
            Self::Release { pointer, kind, detail } => pair::release(x, *pointer, *kind, *detail)?,
            Self::PostRelease { window, kind, detail, at } => events::release(x, *window, *kind, *detail, *at)?,
            // By now the person may really have turned to it.
            Self::Focus { window } if x.active()? == Some(*window) => {}
            Self::Focus { window } => x.feign_focus(*window, false)?,
            Self::InputShape { window, rectangles: None } => {
                drop(x.shape_mask(shape::SO::SET, shape::SK::INPUT, *window, 0, 0, x11rb::NONE)?)
            }
            Self::InputShape { window, rectangles: Some(rectangles) } => {
                let rectangles: Vec<_> =
                    rectangles.iter().map(|&(x, y, width, height)| Rectangle { x, y, width, height }).collect();
                x.shape_rectangles(
                    shape::SO::SET,
                    shape::SK::INPUT,
                    ClipOrdering::UNSORTED,
                    *window,
                    0,
                    0,
                    &rectangles,
                )?;
            }
            Self::ClientPointer { window, pointer } => {
                x.xinput_xi_set_client_pointer(*window, *pointer)?;
                pair::connect_if_present(x)?.map_or(Ok(()), |second| pair::free_keyboard(&second))?;
            }
            Self::Keycodes { codes } => {
                keymap::unbind(x, codes)?;
                if let Some(second) = pair::connect_if_present(x)? {
                    keymap::unbind(&second, codes)?;
                }
            }
            Self::Locks { modifiers, group } => keymap::set_locks(x, *modifiers, *group)?,
            Self::Hints { window, original } => hints::restore(x, *window, original)?,
        }
        Ok(())
    }
}

//! Every change that we make to the desktop, with the way to undo it.
//!
//! A change is recorded before it is made, and undone when its `UndoEntry` is dropped. The list is mirrored in a
//! property of the root window, which lasts exactly as long as the changes do, so that those of a deskhand that was
//! killed can be undone by its watchdog, or else by the next deskhand to connect.

use super::client::{Client, FROM_PAGER, Id, Property};
use super::error::X11Result;
use super::watchdog::Watchdog;
use super::{devices, keymap, stall};
use crate::apps::process::Process;
use deskhand_model::{OnScreen, Point};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
use x11rb::protocol::shape::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{Atom, ClipOrdering, ConnectionExt, KeyPressEvent, MOTION_NOTIFY_EVENT, Rectangle};
use x11rb::wrapper::ConnectionExt as _;

const PROPERTY: &str = "_DESKHAND_UNDO_";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Undo {
    /// A key or button that XTEST holds down on the pair of this master pointer.
    Release {
        pointer: u16,
        kind: u8,
        detail: u8,
        /// Where the pointer goes first, so that the release makes no click.
        away: Option<Point<OnScreen>>,
    },
    /// A key or button that an app was told is down.
    PostRelease {
        window: Id,
        kind: u8,
        detail: u8,
        at: (i16, i16),
        /// As for `Release`, but in the window.
        away: Option<(i16, i16)>,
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

pub struct UndoLog {
    x: Arc<Client>,
    property: Atom,
    owner: Option<Process>,
    entries: Mutex<(u64, BTreeMap<u64, Undo>)>,
    /// The entries that could not be undone because the server was stalled.
    overdue: Mutex<Vec<u64>>,
    /// Started with the first change.
    watchdog: Mutex<Option<Watchdog>>,
}

pub struct UndoEntry {
    undo_log: Arc<UndoLog>,
    number: u64,
}

impl UndoLog {
    pub fn open(x: Arc<Client>) -> X11Result<Arc<Self>> {
        recover_from_crashes(&x)?;
        let property = x.intern_atom(false, format!("{PROPERTY}{}", std::process::id()).as_bytes())?.reply()?.atom;
        let (entries, overdue, watchdog) = Default::default();
        Ok(Arc::new(Self { x, property, owner: Process::find(std::process::id()), entries, overdue, watchdog }))
    }

    /// Must not be called while another of our connections has grabbed the server, which would deadlock.
    pub fn record(self: &Arc<Self>, undo: Undo) -> X11Result<UndoEntry> {
        let entry = self.record_from(&self.x, undo)?;
        self.x.sync()?;
        Ok(entry)
    }

    /// For a change that `x` is about to make: its requests stay in order, so there is nothing to wait for.
    pub fn record_from(self: &Arc<Self>, x: &Client, undo: Undo) -> X11Result<UndoEntry> {
        self.ensure_watchdog();
        let mut entries = self.entries.lock();
        entries.0 += 1;
        let number = entries.0;
        entries.1.insert(number, undo);
        self.save(x, &entries.1)?;
        Ok(UndoEntry { undo_log: self.clone(), number })
    }

    fn ensure_watchdog(&self) {
        let mut watchdog = self.watchdog.lock();
        if !watchdog.as_mut().is_some_and(Watchdog::is_running) {
            *watchdog = Watchdog::start();
        }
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

    /// The property of the root window that holds this log.
    pub fn property(&self) -> Atom {
        self.property
    }

    pub fn has_lent_pair(&self) -> bool {
        self.entries.lock().1.values().any(Undo::is_loan)
    }

    /// By this process, or by another deskhand on the same display.
    pub fn is_any_pair_lent(&self) -> X11Result<bool> {
        Ok(self.has_lent_pair() || records(&self.x)?.iter().any(|(_, record)| record.undo.iter().any(Undo::is_loan)))
    }

    pub fn bound_keycodes(&self) -> Vec<u8> {
        let codes = |undo: &Undo| if let Undo::Keycodes { codes } = undo { codes.clone() } else { Vec::new() };
        self.entries.lock().1.values().flat_map(codes).collect()
    }

    /// The last call before the process ends.
    pub fn undo_all(self: &Arc<Self>) {
        let numbers: Vec<_> = self.entries.lock().1.keys().rev().copied().collect();
        for number in numbers {
            self.remove(number, true);
        }
        let watchdog = self.watchdog.lock().take();
        if stall::is_stalled() {
            // It outlives us, and undoes the rest when the server resumes.
            std::mem::forget(watchdog);
        }
    }

    fn remove(self: &Arc<Self>, number: u64, undo: bool) {
        let Some(entry) = self.entries.lock().1.get(&number).cloned() else { return };
        // The window is often gone by now, and then there is nothing left to undo.
        if undo
            && !stall::is_stalled()
            && let Err(error) = entry.apply(&self.x)
        {
            tracing::debug!(?error, "an undo failed");
        }
        // Even a change that seemed to fail may be queued in the server.
        if stall::is_stalled() {
            return self.undo_after_stall(number);
        }
        let mut entries = self.entries.lock();
        entries.1.remove(&number);
        let _ = self.save(&self.x, &entries.1);
        drop(entries);
        let _ = self.x.sync();
    }

    fn undo_after_stall(self: &Arc<Self>, number: u64) {
        let mut overdue = self.overdue.lock();
        overdue.push(number);
        if overdue.len() == 1 {
            let log = self.clone();
            std::thread::spawn(move || {
                stall::await_recovery();
                let numbers = std::mem::take(&mut *log.overdue.lock());
                numbers.into_iter().for_each(|number| log.remove(number, true));
            });
        }
    }

    fn save(&self, x: &Client, entries: &BTreeMap<u64, Undo>) -> X11Result<()> {
        let record = self.owner.filter(|_| !entries.is_empty()).map(|owner| Record {
            version: 1,
            owner,
            undo: entries.values().cloned().collect(),
        });
        let value = record.and_then(|record| serde_json::to_vec(&record).ok()).map(Property::of_bytes);
        x.put_property(x.root, self.property, &value.unwrap_or_default())
    }
}

impl UndoEntry {
    /// The change has been undone by other means.
    pub fn cancel(self) {
        self.undo_log.remove(self.number, false);
    }
}

impl Drop for UndoEntry {
    fn drop(&mut self) {
        self.undo_log.remove(self.number, true);
    }
}

/// The log of every deskhand on the display, with its property.
fn records(x: &Client) -> X11Result<Vec<(Atom, Record)>> {
    let properties = x.list_properties(x.root)?.reply()?.atoms;
    let names = properties.iter().map(|property| x.get_atom_name(*property)).collect::<Result<Vec<_>, _>>()?;
    let mut records = Vec::new();
    for (property, name) in properties.into_iter().zip(names) {
        if name.reply()?.name.starts_with(PROPERTY.as_bytes())
            && let Ok(record) = serde_json::from_slice(x.property(x.root, property)?.bytes())
        {
            records.push((property, record));
        }
    }
    Ok(records)
}

fn recover_from_crashes(x: &Client) -> X11Result<()> {
    for (property, record) in records(x)?.into_iter().filter(|(_, record)| !record.owner.is_running()) {
        for undo in record.undo.iter().rev() {
            let _ = undo.apply(x);
        }
        // Fails if a stall has spoilt any of that, which keeps the record for another try.
        x.sync()?;
        x.delete_property(x.root, property)?;
    }
    Ok(x.sync()?)
}

impl Undo {
    fn is_loan(&self) -> bool {
        matches!(self, Self::ClientPointer { .. })
    }

    fn apply(&self, x: &Client) -> X11Result<()> {
        match self {
            Self::Release { pointer, kind, detail, away } => devices::release(x, *pointer, *kind, *detail, *away)?,
            Self::PostRelease { window, kind, detail, at, away } => {
                away.map_or(Ok(()), |away| post_event(x, *window, MOTION_NOTIFY_EVENT, 0, away))?;
                // With no such motion, GTK 3 tells the widget that got the press only of a release in the same place.
                post_event(x, *window, *kind, *detail, away.unwrap_or(*at))?;
            }
            // The person may have really focused the window in the meantime.
            Self::Focus { window } if [x.active()?, x.keyboard_holder()?].contains(&Some(*window)) => {}
            Self::Focus { window } => x.simulate_focus(*window, false)?,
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
                devices::set_client_pointer(x, *window, *pointer)?;
                devices::connect_all(x)?.iter().try_for_each(devices::free_keyboard)?;
            }
            Self::Keycodes { codes } => {
                keymap::unbind(x, codes)?;
                for second in devices::connect_all(x)? {
                    keymap::unbind(&second, codes)?;
                }
            }
            Self::Locks { modifiers, group } => keymap::set_locks(x, *modifiers, *group)?,
            Self::Hints { window, original } => restore_hints(x, *window, original)?,
        }
        Ok(())
    }
}

fn post_event(x: &Client, window: Id, kind: u8, detail: u8, (event_x, event_y): (i16, i16)) -> X11Result<()> {
    let event = KeyPressEvent {
        response_type: kind,
        detail,
        root: x.root,
        event: window,
        event_x,
        event_y,
        same_screen: true,
        ..KeyPressEvent::default()
    };
    x.send_to(window, event)
}

fn restore_hints(x: &Client, window: Id, original: &[(Atom, Property)]) -> X11Result<()> {
    let atoms = &x.atoms;
    let managed = x.managed()?.unwrap_or_default().contains(&window);
    for (name, value) in original {
        if *name != atoms._NET_WM_STATE {
            x.put_property(window, *name, value)?;
        } else if managed {
            // The state of a managed window may be changed only by the window manager.
            for state in [atoms._NET_WM_STATE_BELOW, atoms._NET_WM_STATE_MODAL] {
                x.send_to_manager(window, *name, [value.words().contains(&state).into(), state, 0, FROM_PAGER, 0])?;
            }
        }
    }
    Ok(())
}

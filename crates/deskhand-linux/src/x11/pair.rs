//! The second pointer and keyboard: an XInput 2 master pair that XTEST can drive while the person uses their own.
//!
//! It is made when first needed and never removed, since removing a device that was just used crashes GTK 3 apps.

use super::Display;
use super::client::{Client, Id, Try};
use super::keymap::Keymap;
use super::ledger::{Entry, Undo};
use deskhand_model::{Code, Deadline, OnScreen, Point};
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::protocol::xinput::{self, ConnectionExt as _, DeviceType, HierarchyChange, HierarchyChangeData};
use x11rb::protocol::xproto::*;
use x11rb::wrapper::ConnectionExt as _;

const NAME: &str = "deskhand";
pub const CORE_POINTER: u16 = 2;
pub const CORE_KEYBOARD: u16 = 3;

#[derive(Clone, Copy)]
pub struct Pair {
    pub pointer: u16,
    pub keyboard: u16,
    pub blank_cursor: Cursor,
    /// One invisible pixel where the pointer rests, so that it hovers over nothing of the person's.
    dock: Id,
}

/// The pair, lent to an app: what it asks about "the" pointer, and the grabs of its popups, now concern ours.
pub struct Loan {
    _entry: Entry,
    /// A connection that drives the pair.
    pub x: Client,
    pub pair: Pair,
}

impl Loan {
    /// The app reads keys with the map of the person's keyboard, or with that of ours if it reloads it meanwhile.
    pub fn match_keymap(&self, keymap: &Keymap) -> Try<()> {
        if Keymap::read(&self.x)?.types_like(keymap) { Ok(()) } else { keymap.write(&self.x) }
    }
}

impl Display {
    pub(super) fn lend_pair(&self, window: Id, deadline: &Deadline) -> Try<Loan> {
        let (pair, x) = self.connect_pair(NAME, deadline)?;
        let own = x.xinput_xi_get_client_pointer(window)?.reply()?;
        let pointer = if own.set && own.deviceid != pair.pointer { own.deviceid } else { CORE_POINTER };
        let entry = self.ledger.note_from(&x, Undo::ClientPointer { window, pointer })?;
        x.xinput_xi_set_client_pointer(window, pair.pointer)?.check()?;
        Ok(Loan { _entry: entry, x, pair })
    }

    /// The pair of this name, and a new connection that drives it.
    pub(super) fn connect_pair(&self, name: &'static str, deadline: &Deadline) -> Try<(Pair, Client)> {
        /// Apps select the events of a new device only once they have heard of it, and some hear late.
        const HOTPLUG: Duration = Duration::from_millis(150);
        let (pair, new) = self.pair(name)?;
        let x = connect(&self.x, pair.pointer)?;
        if new {
            pair.rest(&x)?;
            deadline.sleep(HOTPLUG)?;
        }
        Ok((pair, x))
    }

    /// Also tells whether the pair is new, so that apps have yet to learn of it.
    fn pair(&self, name: &'static str) -> Try<(Pair, bool)> {
        let (x, mut pairs) = (&self.x, self.pairs.lock());
        let present = find(x, name)?;
        if let Some(pair) = pairs.get(name).filter(|pair| present == Some((pair.pointer, pair.keyboard))) {
            return Ok((*pair, false));
        }
        if present.is_none() {
            // Without send_core the X server crashes.
            let master = xinput::HierarchyChangeDataAddMaster { send_core: true, enable: true, name: name.into() };
            let words = 2 + name.len().div_ceil(4) as u16;
            x.xinput_xi_change_hierarchy(&[HierarchyChange {
                len: words,
                data: HierarchyChangeData::AddMaster(master),
            }])?
            .check()?;
        }
        let refused = || Code::NotSupported.error("The X server would not add a second pointer.", "Pass --foreground.");
        let (pointer, keyboard) = find(x, name)?.ok_or_else(refused)?;
        let pair = Pair {
            pointer,
            keyboard,
            blank_cursor: blank_cursor(x)?,
            dock: x.own_window(WindowClass::INPUT_ONLY, EventMask::NO_EVENT)?,
        };
        x.change_window_attributes(pair.dock, &ChangeWindowAttributesAux::new().cursor(pair.blank_cursor))?;
        x.xinput_xi_change_cursor(x.root, pair.blank_cursor, pointer)?;
        x.sync()?;
        pairs.insert(name, pair);
        Ok((pair, present.is_none()))
    }
}

impl Pair {
    /// Whether some client has grabbed either device. A grab for an unmapped window tells, and never succeeds.
    pub fn is_grabbed(&self, x: &Client) -> Try<bool> {
        let (window, mode) = (x.own_window(WindowClass::INPUT_ONLY, EventMask::NO_EVENT)?, GrabMode::ASYNC);
        let mut grabbed = false;
        for device in [self.pointer, self.keyboard] {
            let asked = x.xinput_xi_grab_device(
                window,
                0u32,
                x11rb::NONE,
                device,
                mode,
                mode,
                xinput::GrabOwner::NO_OWNER,
                &[],
            )?;
            grabbed |= asked.reply()?.status == GrabStatus::ALREADY_GRABBED;
        }
        x.destroy_window(window)?;
        Ok(grabbed)
    }

    /// `x` must be a connection that drives this pair.
    pub fn rest(&self, x: &Client) -> Try<()> {
        // Corners and the middles of edges are what people aim at.
        let screen = x.whole_screen()?;
        let place = Point::<OnScreen>::new(screen.width - 1, screen.height * 5 / 7);
        x.configure_window(self.dock, &ConfigureWindowAux::new().x(place.x).y(place.y).stack_mode(StackMode::ABOVE))?;
        x.map_window(self.dock)?;
        x.fake_move(place)?;
        Ok(x.sync()?)
    }
}

fn find(x: &Client, name: &str) -> Try<Option<(u16, u16)>> {
    x.xinput_xi_query_version(2, 2)?.reply()?;
    let masters = x.xinput_xi_query_device(xinput::Device::ALL_MASTER)?.reply()?.infos;
    let ours = masters.iter().find(|device| {
        device.type_ == DeviceType::MASTER_POINTER && device.name == format!("{name} pointer").as_bytes()
    });
    Ok(ours.map(|pointer| (pointer.deviceid, pointer.attachment)))
}

/// A connection whose XTEST and keymap requests go to the pair of this master pointer.
pub fn connect(x: &Client, pointer: u16) -> Try<Client> {
    let driver = x.sibling()?;
    driver.xinput_xi_query_version(2, 2)?.reply()?;
    driver.xinput_xi_set_client_pointer(x11rb::NONE, pointer)?.check()?;
    Ok(driver)
}

pub fn connect_if_present(x: &Client) -> Try<Option<Client>> {
    find(x, NAME)?.map(|(pointer, _)| connect(x, pointer)).transpose()
}

/// Makes our keys follow our pointer again, if an app has focused our keyboard on a window. The window manager has then
/// taken that for the person's focus, and is told again where theirs is. `x` must drive our pair.
pub fn free_keyboard(x: &Client) -> Try<()> {
    let pointer_root = u32::from(InputFocus::POINTER_ROOT);
    if x.get_input_focus()?.reply()?.focus == pointer_root {
        return Ok(());
    }
    x.set_input_focus(InputFocus::POINTER_ROOT, pointer_root, x11rb::CURRENT_TIME)?;
    let event = x.xinput_xi_get_focus(CORE_KEYBOARD)?.reply()?.focus;
    if event > pointer_root {
        let (detail, mode) = (NotifyDetail::NONLINEAR, NotifyMode::NORMAL);
        for event in x.lineage(event)? {
            let focused = FocusInEvent { response_type: FOCUS_IN_EVENT, detail, sequence: 0, event, mode };
            x.send_event(false, event, EventMask::FOCUS_CHANGE, focused)?;
        }
    }
    Ok(x.sync()?)
}

pub fn release(x: &Client, pointer: u16, kind: u8, detail: u8) -> Try<()> {
    let driver = connect(x, pointer)?;
    driver.fake(kind, detail)?;
    Ok(driver.sync()?)
}

fn blank_cursor(x: &Client) -> Try<Cursor> {
    let (pixmap, context, cursor) = (x.generate_id()?, x.generate_id()?, x.generate_id()?);
    x.create_pixmap(1, pixmap, x.root, 1, 1)?;
    x.create_gc(context, pixmap, &CreateGCAux::new().foreground(0))?;
    x.poly_point(CoordMode::ORIGIN, pixmap, context, &[x11rb::protocol::xproto::Point { x: 0, y: 0 }])?;
    x.create_cursor(cursor, pixmap, pixmap, 0, 0, 0, 0, 0, 0, 0, 0)?;
    x.free_gc(context)?;
    x.free_pixmap(pixmap)?;
    Ok(cursor)
}

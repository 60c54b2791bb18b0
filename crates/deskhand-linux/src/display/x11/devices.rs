//! Finds XInput 2 master devices, and opens connections that drive them.

use super::client::{Client, Id};
use super::error::X11Result;
use deskhand_model::{OnScreen, Point};
use x11rb::connection::Connection;
use x11rb::protocol::xinput::{self, ConnectionExt as _, DeviceType};
use x11rb::protocol::xproto::*;
use x11rb::wrapper::ConnectionExt as _;

/// The name of the pair that sends our input, and of those that stand in while an app has left it grabbed.
pub const PAIR_NAMES: [&str; 3] = ["deskhand", "deskhand 2", "deskhand 3"];

/// The pair whose keyboard makes a window seem active.
pub const FOCUS_PAIR_NAME: &str = "deskhand focus";

pub const CORE_POINTER: u16 = 2;

pub const CORE_KEYBOARD: u16 = 3;

pub fn find(x: &Client, name: &str) -> X11Result<Option<(u16, u16)>> {
    x.xinput_xi_query_version(2, 2)?.reply()?;
    let masters = x.xinput_xi_query_device(xinput::Device::ALL_MASTER)?.reply()?.infos;
    let ours = masters.iter().find(|device| {
        device.type_ == DeviceType::MASTER_POINTER && device.name == format!("{name} pointer").as_bytes()
    });
    Ok(ours.map(|pointer| (pointer.deviceid, pointer.attachment)))
}

/// A connection whose XTEST and keymap requests go to the pair of this master pointer.
pub fn connect(x: &Client, pointer: u16) -> X11Result<Client> {
    let driver = x.new_connection()?;
    driver.xinput_xi_query_version(2, 2)?.reply()?;
    driver.xinput_xi_set_client_pointer(x11rb::NONE, pointer)?.check()?;
    Ok(driver)
}

/// Sets the client pointer of the app that made this window, even if the window has closed since. The server finds a
/// client by any of its windows, whose ids differ only in their low bits.
pub fn set_client_pointer(x: &Client, window: Id, pointer: u16) -> X11Result<()> {
    let is_set = |window: &Id| x.xinput_xi_set_client_pointer(*window, pointer).is_ok_and(|sent| sent.check().is_ok());
    if !is_set(&window) {
        let client_of = |id: Id| id & !x.setup().resource_id_mask;
        let others = [x.managed()?.unwrap_or_default(), x.query_tree(x.root)?.reply()?.children].concat();
        others.into_iter().filter(|other| client_of(*other) == client_of(window)).find(is_set);
    }
    Ok(())
}

/// A connection for each of our pairs that exists.
pub fn connect_all(x: &Client) -> X11Result<Vec<Client>> {
    let present = PAIR_NAMES.iter().filter_map(|name| find(x, name).transpose());
    present.map(|pair| connect(x, pair?.0)).collect()
}

/// Makes our keyboard follow our pointer again, if an app has focused it on a window. The window manager will have
/// mistaken that for the person's focus, so it is told the real focus again. `x` must drive our pair.
pub fn free_keyboard(x: &Client) -> X11Result<()> {
    let pointer_root = u32::from(InputFocus::POINTER_ROOT);
    let left = x.get_input_focus()?.reply()?.focus;
    if left == pointer_root {
        return Ok(());
    }
    x.set_input_focus(InputFocus::POINTER_ROOT, pointer_root, x11rb::CURRENT_TIME)?;
    let event = x.xinput_xi_get_focus(CORE_KEYBOARD)?.reply()?.focus;
    if event > pointer_root {
        let (detail, mode) = (NotifyDetail::NONLINEAR, NotifyMode::NORMAL);
        let (left, managed) = (x.ancestry(left).unwrap_or_default(), x.managed()?.unwrap_or_default());
        for event in x.ancestry(event)? {
            let focused = FocusInEvent { response_type: FOCUS_IN_EVENT, detail, sequence: 0, event, mode };
            x.send_event(false, event, EventMask::FOCUS_CHANGE, focused)?;
            // GTK believes the last focus event from any keyboard, and does not listen for the kind above. A dialog that
            // opened during the loan would show no caret, and name no element as focused.
            if left.contains(&event) && managed.contains(&event) {
                x.simulate_focus(event, true)?;
            }
        }
    }
    Ok(x.sync()?)
}

/// Whether some client has grabbed either device of a pair. Trying to grab for an unmapped window reveals that, and never
/// succeeds.
pub fn is_grabbed(x: &Client, (pointer, keyboard): (u16, u16)) -> X11Result<bool> {
    let (window, mode) = (x.own_window(WindowClass::INPUT_ONLY, EventMask::NO_EVENT)?, GrabMode::ASYNC);
    let mut grabbed = false;
    for device in [pointer, keyboard] {
        let asked =
            x.xinput_xi_grab_device(window, 0u32, x11rb::NONE, device, mode, mode, xinput::GrabOwner::NO_OWNER, &[])?;
        grabbed |= asked.reply()?.status == GrabStatus::ALREADY_GRABBED;
    }
    x.destroy_window(window)?;
    Ok(grabbed)
}

pub fn release(x: &Client, pointer: u16, kind: u8, detail: u8, away: Option<Point<OnScreen>>) -> X11Result<()> {
    let driver = connect(x, pointer)?;
    away.map_or(Ok(()), |away| driver.xtest_move(away))?;
    driver.xtest_input(kind, detail)?;
    Ok(driver.sync()?)
}

//! Input through the second pointer and keyboard. These are real device events, so every toolkit takes them.
//!
//! The pointer reaches a covered window through a one-pixel hole in the input shape of whatever covers it, and keys
//! follow the pointer. Checking what is under it and sending happen with the server grabbed, so no window can come
//! between the two.

use super::channel::{Channel, KeyEvent, SECOND_PAIR_LOCK, check_not_moved};
use super::holes::{Cover, cut_holes};
use super::pair_loan::PairLoan;
use super::popup_shield::shield_popups;
use super::real_focus::RealFocus;
use crate::display::x11::Display;
use crate::display::x11::client::{Client, Id};
use crate::display::x11::devices::{self, CORE_POINTER};
use crate::display::x11::error::X11Result;
use crate::display::x11::keymap::{self, Keymap};
use crate::display::x11::undo_log::{Undo, UndoEntry, UndoLog};
use crate::toolkits::Toolkit;
use deskhand_model::{Code, Deadline, Error, ErrorKind, KeyedGuard, OnScreen, Point, Rect, Window};
use std::sync::Arc;
use std::time::Duration;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{ConnectionExt as _, EventMode, GrabMode22, GrabOwner, GrabType, XIEventMask};
use x11rb::protocol::xproto::{self, ConnectionExt, GrabMode};
use x11rb::wrapper::ConnectionExt as _;

const ANY_MODIFIER: u32 = 1 << 31;

/// The field order is the drop order. They drop after the pointer has moved to its resting place.
pub struct SecondPointer {
    holes: Vec<Cover>,
    _simulated_focus: Option<UndoEntry>,
    real_focus: Option<RealFocus>,
    loan: PairLoan,
    undo_log: Arc<UndoLog>,

    window: Id,
    focuses_popups: bool,
    at: Option<Point<OnScreen>>,
    /// Where the window was when the pointer was aimed.
    place: Option<Rect<OnScreen>>,
    /// Where the pointer goes for keys, if it was not aimed.
    default_point: Option<Point<OnScreen>>,
    buttons: u32,
    modifiers: u16,
    _lock: KeyedGuard,
}

impl SecondPointer {
    pub fn open(display: &Display, window: &Window, toolkit: &Toolkit, deadline: &Deadline) -> X11Result<Self> {
        let (id, lock) = (window.id.0 as Id, display.input_locks.take(SECOND_PAIR_LOCK, deadline)?);
        display.replace_stuck_pair()?;
        let loan = display.lend_pair(id, deadline)?;
        shield_popups(&loan.x, display.undo_log.clone(), id)?;
        let reachable = window.bounds.intersect(loan.x.whole_screen()?);
        Ok(Self {
            holes: Vec::new(),
            _simulated_focus: display.simulate_active(&loan.x, id, deadline)?,
            real_focus: toolkit.input.needs_real_focus.then(|| RealFocus::give(display, id, deadline)).transpose()?,
            loan,
            undo_log: display.undo_log.clone(),
            window: id,
            focuses_popups: toolkit.input.focuses_popups,
            at: None,
            place: None,
            default_point: reachable.map(|part| Point::new(part.centre().x, part.bottom() - 2)),
            buttons: 0,
            modifiers: 0,
            _lock: lock,
        })
    }

    /// Runs `send` with the pointer at `point` and nothing but the window or its popup under it.
    fn at_target(&mut self, point: Point<OnScreen>, send: impl FnOnce(&Client, Id) -> X11Result<()>) -> X11Result<()> {
        // It has a connection of its own, which gets no answer while the server is grabbed.
        self.real_focus.as_mut().map_or(Ok(()), RealFocus::renew)?;
        let x = &self.loan.x;
        let _grab = x.server_grab()?;
        let frame = x.top_level(self.window)?;
        let stack = x.stack()?;
        let is_ours =
            |id: Id| id == frame || stack.iter().any(|stacked| stacked.id == id && x.is_popup_of(stacked, self.window));
        // A menu that is open in another app takes the input of the devices that it has grabbed, wherever they are.
        let screen = x.whole_screen()?;
        let mut popups = stack.iter().filter(|stacked| stacked.is_popup_on(screen)).peekable();
        if self.buttons == 0
            && popups.peek().is_some()
            && !popups.any(|stacked| x.is_popup_of(stacked, self.window))
            && devices::is_grabbed(x, (self.loan.pair.pointer, self.loan.pair.keyboard))?
        {
            let hint = "Close it first: `deskhand press Escape --app NAME`.";
            return Err(Code::NotActionable
                .error("A menu is open in another app, and has grabbed the pointer.", hint)
                .kind(ErrorKind::Grabbed)
                .into());
        }
        let (now, under) = x.pointer()?;
        let wanted = x.popup_at(self.window, point)?.unwrap_or(frame);
        if now != point || under != wanted {
            let inside = stack.iter().any(|stacked| stacked.id == wanted && stacked.bounds.contains(point));
            if self.buttons == 0 && !(inside && screen.contains(point)) {
                return Err(out_of_reach().into());
            }
            let above = stack.iter().skip_while(|stacked| stacked.id != wanted).skip(1);
            for stacked in
                above.filter(|stacked| stacked.bounds.contains(point) && !x.is_popup_of(stacked, self.window))
            {
                cut_holes(x, &self.undo_log, &mut self.holes, stacked, [now, point])?;
            }
            x.xtest_move(point)?;
        }
        self.at = Some(point);
        let under = x.pointer()?.1;
        // With a button down, events go to the window that took the press wherever the pointer is.
        if self.buttons == 0 && !is_ours(under) {
            return Err(out_of_reach().into());
        }
        if self.focuses_popups {
            x.simulate_focus(self.window, true)?;
        }
        send(x, under)?;
        Ok(x.sync()?)
    }

    /// A passive grab of ours takes the press first. Replaying it skips the window manager's grab on the same
    /// window, by which a click would focus and raise.
    fn press_without_focusing(x: &Client, pointer: u16, windows: &[Id], number: u8) -> X11Result<()> {
        let (detail, mask) = (u32::from(number), [u32::from(XIEventMask::BUTTON_PRESS)]);
        for window in windows {
            let (kind, owner) = (GrabType::BUTTON, GrabOwner::NO_OWNER);
            x.xinput_xi_passive_grab_device(
                0u32,
                *window,
                x11rb::NONE,
                detail,
                pointer,
                kind,
                GrabMode22::SYNC,
                GrabMode::ASYNC,
                owner,
                &mask,
                &[ANY_MODIFIER],
            )?;
        }
        x.xtest_input(xproto::BUTTON_PRESS_EVENT, number)?;
        x.sync()?;
        let now = Deadline::after(Duration::ZERO);
        while x.await_event(&now, |event| matches!(event, Event::XinputButtonPress(_)).then_some(()))?.is_some() {
            x.xinput_xi_allow_events(0u32, pointer, EventMode::REPLAY_DEVICE, 0, x11rb::NONE)?;
            x.sync()?;
        }
        for window in windows {
            x.xinput_xi_passive_ungrab_device(*window, detail, pointer, GrabType::BUTTON, &[ANY_MODIFIER])?;
        }
        Ok(())
    }
}

impl Channel for SecondPointer {
    fn x(&self) -> &Client {
        &self.loan.x
    }

    fn aim(&mut self, mut point: Point<OnScreen>) -> X11Result<()> {
        self.place = Some(self.loan.x.bounds(self.window)?);
        // A hole under the person's pointer would let their click through too.
        let person = self.loan.x.xinput_xi_query_pointer(self.loan.x.root, CORE_POINTER)?.reply()?;
        if point == Point::new(person.root_x >> 16, person.root_y >> 16)
            && (person.child != self.loan.x.top_level(self.window)?
                || self.loan.x.popup_at(self.window, point)?.is_some())
        {
            point.x += 1;
        }
        self.at_target(point, |_, _| Ok(()))
    }

    fn button(&mut self, number: u8, down: bool, _: &Deadline) -> X11Result<()> {
        if !down {
            self.buttons &= !(1 << number);
            self.loan.x.xtest_input(xproto::BUTTON_RELEASE_EVENT, number)?;
            return Ok(self.loan.x.sync()?);
        }
        let (window, pointer, place) = (self.window, self.loan.pair.pointer, self.place);
        self.at_target(self.at.ok_or_else(out_of_reach)?, |x, _| {
            check_not_moved(x, window, place)?;
            let windows: Vec<_> = x.ancestry(window)?.into_iter().chain([x.root]).collect();
            Self::press_without_focusing(x, pointer, &windows, number)
        })?;
        self.buttons |= 1 << number;
        Ok(())
    }

    fn prepare_keyboard(&mut self, keymap: &Keymap, _: &Deadline) -> X11Result<()> {
        self.loan.match_keymap(keymap)?;
        keymap::set_locks(&self.loan.x, 0, 0)
    }

    fn keys(&mut self, events: &[KeyEvent]) -> X11Result<()> {
        let kind = |event: &KeyEvent| if event.down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
        // If the last key closed a menu, the pointer may no longer be over our window.
        let usable =
            |point: &Point<OnScreen>| self.loan.x.bounds(self.window).is_ok_and(|bounds| bounds.contains(*point));
        let point = self.at.filter(usable).or(self.default_point).ok_or_else(out_of_reach)?;
        self.at_target(point, |x, _| {
            devices::free_keyboard(x)?;
            events.iter().try_for_each(|event| x.xtest_input(kind(event), event.code))
        })?;
        for event in events {
            self.modifiers = if event.down { self.modifiers | event.mask } else { self.modifiers & !event.mask };
        }
        Ok(())
    }

    /// The window manager's shortcuts fire for any keyboard, and act on the person's window. Trying to grab the key
    /// shows whether it is one.
    fn check_shortcut(&self, code: u8) -> X11Result<()> {
        let (x, keyboard, modifiers) = (&self.loan.x, self.loan.pair.keyboard, [u32::from(self.modifiers)]);
        let _grab = x.server_grab()?;
        let core = x.grab_key(false, x.root, self.modifiers.into(), code, GrabMode::ASYNC, GrabMode::ASYNC)?.check();
        x.ungrab_key(code, x.root, self.modifiers.into())?;
        let (kind, mask) = (GrabType::KEYCODE, [u32::from(XIEventMask::KEY_PRESS)]);
        let extended = x
            .xinput_xi_passive_grab_device(
                0u32,
                x.root,
                x11rb::NONE,
                code.into(),
                keyboard,
                kind,
                GrabMode22::ASYNC,
                GrabMode::ASYNC,
                GrabOwner::NO_OWNER,
                &mask,
                &modifiers,
            )?
            .reply()?;
        x.xinput_xi_passive_ungrab_device(x.root, code.into(), keyboard, kind, &modifiers)?;
        if core.is_ok() && extended.modifiers.is_empty() {
            return Ok(());
        }
        let message = "That chord is a shortcut of the desktop, and would act on the person's window.";
        Err(Code::ForegroundRequired.error(message, "Pass --foreground.").kind(ErrorKind::GlobalShortcut).into())
    }

    fn bind(&self, bindings: &[(u8, u32)]) -> X11Result<()> {
        keymap::bind(&self.loan.x, bindings)
    }

    fn release(&self, kind: u8, detail: u8, away: Option<Point<OnScreen>>) -> Undo {
        Undo::Release { pointer: self.loan.pair.pointer, kind, detail, away }
    }
}

impl Drop for SecondPointer {
    fn drop(&mut self) {
        let _ = self.loan.pair.rest(&self.loan.x);
    }
}

fn out_of_reach() -> Error {
    let hint = "Move the window onto the screen, or pass --foreground.";
    Code::NotActionable.error("The pointer cannot reach that point of the window.", hint).kind(ErrorKind::OutOfReach)
}

//! Input through the second pointer and keyboard. These are real device events, so every toolkit takes them.
//!
//! The pointer reaches a covered window through a one-pixel hole in the input shape of whatever covers it, and keys
//! follow the pointer. Checking what is under it and sending happen with the server grabbed, so no window can come
//! between the two.

use super::Display;
use super::client::{Client, Id, Layer, Try};
use super::hand::{Channel, KeyEvent, SECOND_PAIR_TURN, stayed};
use super::keymap::{self, Keymap};
use super::ledger::{Entry, Ledger, Undo};
use super::pair::{self, CORE_POINTER, Loan};
use super::real_focus::RealFocus;
use crate::toolkits::Toolkit;
use deskhand_model::{Code, Deadline, Error, OnScreen, Point, Rect, Turn, Window};
use std::sync::Arc;
use std::time::Duration;
use x11rb::protocol::Event;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xinput::{ConnectionExt as _, EventMode, GrabMode22, GrabOwner, GrabType, XIEventMask};
use x11rb::protocol::xproto::{self, ClipOrdering, ConnectionExt, GrabMode, Rectangle};
use x11rb::wrapper::ConnectionExt as _;

const ANY_MODIFIER: u32 = 1 << 31;

/// Fields drop in order, after the pointer has gone to rest.
pub struct SecondPointer {
    holes: Vec<Cover>,
    _attention: Option<Entry>,
    real_focus: Option<RealFocus>,
    loan: Loan,
    ledger: Arc<Ledger>,

    window: Id,
    focuses_popups: bool,
    at: Option<Point<OnScreen>>,
    /// Where the window was when the pointer was aimed.
    place: Option<Rect<OnScreen>>,
    /// Where the pointer goes for keys, if it was not aimed.
    anywhere: Option<Point<OnScreen>>,
    buttons: u32,
    modifiers: u16,
    _turn: Turn,
}

/// A window that has a hole in it.
struct Cover {
    id: Id,
    shape: Vec<Rectangle>,
    _entry: Entry,
}

impl SecondPointer {
    pub fn open(display: &Display, window: &Window, toolkit: &Toolkit, deadline: &Deadline) -> Try<Self> {
        let (id, turn) = (window.id.0 as Id, display.turns.take(SECOND_PAIR_TURN, deadline)?);
        let loan = display.lend_pair(id, deadline)?;
        let reachable = window.bounds.intersect(loan.x.whole_screen()?);
        Ok(Self {
            holes: Vec::new(),
            _attention: display.feign_attention(&loan.x, id, deadline)?,
            real_focus: toolkit.input.needs_real_focus.then(|| RealFocus::give(display, id, deadline)).transpose()?,
            loan,
            ledger: display.ledger.clone(),
            window: id,
            focuses_popups: toolkit.input.focuses_popups,
            at: None,
            place: None,
            anywhere: reachable.map(|part| Point::new(part.centre().x, part.bottom() - 2)),
            buttons: 0,
            modifiers: 0,
            _turn: turn,
        })
    }

    /// Runs `send` with the pointer at `point` and nothing but the window or its popup under it.
    fn at_target(&mut self, point: Point<OnScreen>, send: impl FnOnce(&Client, Id) -> Try<()>) -> Try<()> {
        // It has a connection of its own, which gets no answer while the server is grabbed.
        self.real_focus.as_mut().map_or(Ok(()), RealFocus::renew)?;
        let x = &self.loan.x;
        let _alone = x.alone()?;
        let frame = x.top_level(self.window)?;
        let stack = x.stack()?;
        let is_ours =
            |id: Id| id == frame || stack.iter().any(|layer| layer.id == id && x.is_popup_of(layer, self.window));
        // A menu that is open in another app takes the input of the devices that it has grabbed, wherever they are.
        let mut popups = stack.iter().filter(|layer| layer.unmanaged && layer.drawn).peekable();
        if self.buttons == 0
            && popups.peek().is_some()
            && !popups.any(|layer| x.is_popup_of(layer, self.window))
            && self.loan.pair.is_grabbed(x)?
        {
            let hint = "Close it first: `deskhand press Escape --app NAME`.";
            return Err(Code::NotActionable
                .error("A menu is open in another app, and holds the pointer.", hint)
                .kind("grabbed")
                .into());
        }
        let (now, under) = x.pointer()?;
        let wanted = x.popup_at(self.window, point)?.unwrap_or(frame);
        if now != point || under != wanted {
            let inside = stack.iter().any(|layer| layer.id == wanted && layer.bounds.contains(point));
            if self.buttons == 0 && !(inside && x.whole_screen()?.contains(point)) {
                return Err(out_of_reach().into());
            }
            let above = stack.iter().skip_while(|layer| layer.id != wanted).skip(1);
            for layer in above.filter(|layer| layer.bounds.contains(point) && !x.is_popup_of(layer, self.window)) {
                pierce(x, &self.ledger, &mut self.holes, layer, [now, point])?;
            }
            x.fake_move(point)?;
        }
        self.at = Some(point);
        let under = x.pointer()?.1;
        // With a button down, events go to the window that took the press wherever the pointer is.
        if self.buttons == 0 && !is_ours(under) {
            return Err(out_of_reach().into());
        }
        if self.focuses_popups && stack.iter().any(|layer| x.is_popup_of(layer, self.window)) {
            x.feign_focus(self.window, true)?;
        }
        send(x, under)?;
        Ok(x.sync()?)
    }

    /// A passive grab of ours takes the press first. Replaying it skips the window manager's grab on the same
    /// window, by which a click would focus and raise.
    fn press_unnoticed(x: &Client, pointer: u16, windows: &[Id], number: u8) -> Try<()> {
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
        x.fake(xproto::BUTTON_PRESS_EVENT, number)?;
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

    fn aim(&mut self, mut point: Point<OnScreen>) -> Try<()> {
        self.place = Some(self.loan.x.bounds(self.window)?);
        // A hole under the person's pointer would let their click through too.
        let person = self.loan.x.xinput_xi_query_pointer(self.loan.x.root, CORE_POINTER)?.reply()?;
        if point == Point::new(person.root_x >> 16, person.root_y >> 16)
            && person.child != self.loan.x.top_level(self.window)?
        {
            point.x += 1;
        }
        self.at_target(point, |_, _| Ok(()))
    }

    fn button(&mut self, number: u8, down: bool, _: &Deadline) -> Try<()> {
        if !down {
            self.buttons &= !(1 << number);
            self.loan.x.fake(xproto::BUTTON_RELEASE_EVENT, number)?;
            return Ok(self.loan.x.sync()?);
        }
        let (window, pointer, place) = (self.window, self.loan.pair.pointer, self.place);
        self.at_target(self.at.ok_or_else(out_of_reach)?, |x, _| {
            stayed(x, window, place)?;
            let windows: Vec<_> = x.lineage(window)?.into_iter().chain([x.root]).collect();
            Self::press_unnoticed(x, pointer, &windows, number)
        })?;
        self.buttons |= 1 << number;
        Ok(())
    }

    fn ready_keyboard(&mut self, keymap: &Keymap, _: &Deadline) -> Try<()> {
        self.loan.match_keymap(keymap)?;
        keymap::set_locks(&self.loan.x, 0, 0)
    }

    fn keys(&mut self, events: &[KeyEvent]) -> Try<()> {
        let kind = |event: &KeyEvent| if event.down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
        // A menu that the last key closed leaves the pointer over nothing of ours.
        let usable =
            |point: &Point<OnScreen>| self.loan.x.bounds(self.window).is_ok_and(|bounds| bounds.contains(*point));
        let point = self.at.filter(usable).or(self.anywhere).ok_or_else(out_of_reach)?;
        self.at_target(point, |x, _| {
            pair::free_keyboard(x)?;
            events.iter().try_for_each(|event| x.fake(kind(event), event.code))
        })?;
        for event in events {
            self.modifiers = if event.down { self.modifiers | event.mask } else { self.modifiers & !event.mask };
        }
        Ok(())
    }

    /// The window manager's shortcuts answer to any keyboard, and act on the person's window. Trying to take one
    /// shows whether it is taken.
    fn check_shortcut(&self, code: u8) -> Try<()> {
        let (x, keyboard, modifiers) = (&self.loan.x, self.loan.pair.keyboard, [u32::from(self.modifiers)]);
        let _alone = x.alone()?;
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
        Err(Code::ForegroundRequired.error(message, "Pass --foreground.").kind("global_shortcut").into())
    }

    fn bind(&self, bindings: &[(u8, u32)]) -> Try<()> {
        keymap::bind(&self.loan.x, bindings)
    }

    fn release(&self, kind: u8, detail: u8) -> Undo {
        Undo::Release { pointer: self.loan.pair.pointer, kind, detail }
    }
}

impl Drop for SecondPointer {
    fn drop(&mut self) {
        let _ = self.loan.pair.rest(&self.loan.x);
    }
}

/// Leaves a cover with holes at just these points: where the pointer is, and where it goes next.
fn pierce(
    x: &Client,
    ledger: &Arc<Ledger>,
    covers: &mut Vec<Cover>,
    layer: &Layer,
    points: [Point<OnScreen>; 2],
) -> Try<()> {
    /// Stands for no shape at all, even if the window grows.
    const EVERYTHING: Rectangle = Rectangle { x: -0x2000, y: -0x2000, width: 0x7fff, height: 0x7fff };
    if !covers.iter().any(|cover| cover.id == layer.id) {
        let own = x.shape_get_rectangles(layer.id, SK::INPUT)?.reply()?.rectangles;
        let whole = |only: &Rectangle| {
            i32::from(only.width) + layer.border >= layer.bounds.width
                && i32::from(only.height) + layer.border >= layer.bounds.height
        };
        let shaped = !matches!(&own[..], [only] if whole(only));
        let rectangles = shaped.then(|| own.iter().map(|own| (own.x, own.y, own.width, own.height)).collect());
        let entry = ledger.note_from(x, Undo::InputShape { window: layer.id, rectangles })?;
        covers.push(Cover { id: layer.id, shape: if shaped { own } else { vec![EVERYTHING] }, _entry: entry });
    }
    let shape = covers.iter().find(|cover| cover.id == layer.id).map_or(&[][..], |cover| &cover.shape);
    let origin = (layer.bounds.x + layer.border, layer.bounds.y + layer.border);
    let holes = points.map(|point| Rectangle {
        x: (point.x - origin.0) as i16,
        y: (point.y - origin.1) as i16,
        width: 1,
        height: 1,
    });
    // Each step must leave the pointer's own pixel open, or the cover would see it enter.
    x.shape_rectangles(SO::UNION, SK::INPUT, ClipOrdering::UNSORTED, layer.id, 0, 0, &without(shape, holes[0]))?;
    x.shape_rectangles(SO::SUBTRACT, SK::INPUT, ClipOrdering::UNSORTED, layer.id, 0, 0, &holes)?;
    Ok(())
}

/// The rectangles less one pixel.
fn without(shape: &[Rectangle], pixel: Rectangle) -> Vec<Rectangle> {
    let split = |whole: &Rectangle| {
        let (left, top) = (i32::from(pixel.x) - i32::from(whole.x), i32::from(pixel.y) - i32::from(whole.y));
        let (right, bottom) = (i32::from(whole.width) - left - 1, i32::from(whole.height) - top - 1);
        if left.min(top).min(right).min(bottom) < 0 {
            return vec![*whole];
        }
        vec![
            Rectangle { height: top as u16, ..*whole },
            Rectangle { x: whole.x, width: left as u16, ..pixel },
            Rectangle { x: pixel.x + 1, width: right as u16, ..pixel },
            Rectangle { y: pixel.y + 1, height: bottom as u16, ..*whole },
        ]
    };
    shape.iter().flat_map(split).collect()
}

fn out_of_reach() -> Error {
    let hint = "Move the window onto the screen, or pass --foreground.";
    Code::NotActionable.error("The pointer cannot reach that point of the window.", hint).kind("out_of_reach")
}

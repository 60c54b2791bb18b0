//! Input as events sent straight to a window. No device changes, so it cannot touch what the person does; but a toolkit
//! may silently ignore it, so `routes` offers it only where it is known to work.

use super::channel::{Channel, KeyEvent};
use super::pair_loan::PairLoan;
use crate::display::x11::Display;
use crate::display::x11::client::{Client, Id};
use crate::display::x11::error::X11Result;
use crate::display::x11::keymap::{self, Keymap};
use crate::display::x11::undo_log::{Undo, UndoEntry};
use deskhand_model::{Deadline, OnScreen, Point, Window};
use std::time::Instant;
use x11rb::protocol::xproto::*;

pub struct Events {
    _simulated_focus: Option<UndoEntry>,
    /// Any key may open a list of completions, which would otherwise grab the person's keyboard.
    loan: Option<PairLoan>,
    x: Client,
    window: Id,
    clock: (u32, Instant),
    /// The window or popup that the pointer is in, and that window's origin.
    over: Option<(Id, Point<OnScreen>)>,
    at: Point<OnScreen>,
    /// The modifiers and buttons that are down.
    state: u16,
}

const BUTTONS: u16 = 0x1f00;

impl Events {
    pub fn open(display: &Display, window: &Window, lend: bool, deadline: &Deadline) -> X11Result<Self> {
        let (x, id) = (display.x.new_connection()?, window.id.0 as Id);
        let loan = lend.then(|| display.lend_pair(id, deadline)).transpose()?;
        let simulated_focus = display.simulate_active(&x, id, deadline)?;
        let clock = (x.time(deadline)?, Instant::now());
        Ok(Self {
            _simulated_focus: simulated_focus,
            loan,
            x,
            window: id,
            clock,
            over: None,
            at: window.bounds.centre(),
            state: 0,
        })
    }

    /// Key, button and motion events share one layout.
    fn event(&self, kind: u8, detail: u8, to: Id, origin: Point<OnScreen>) -> KeyPressEvent {
        KeyPressEvent {
            response_type: kind,
            detail,
            time: self.clock.0.wrapping_add(self.clock.1.elapsed().as_millis() as u32),
            root: self.x.root,
            event: to,
            root_x: self.at.x as i16,
            root_y: self.at.y as i16,
            event_x: (self.at.x - origin.x) as i16,
            event_y: (self.at.y - origin.y) as i16,
            state: self.state.into(),
            same_screen: true,
            ..KeyPressEvent::default()
        }
    }

    fn cross(&self, kind: u8, (to, origin): (Id, Point<OnScreen>)) -> X11Result<()> {
        const SAME_SCREEN: u8 = 2;
        let mut bytes: [u8; 32] = self.event(kind, NotifyDetail::NONLINEAR.into(), to, origin).into();
        (bytes[30], bytes[31]) = (NotifyMode::NORMAL.into(), SAME_SCREEN);
        self.x.send_to(to, bytes)
    }
}

impl Channel for Events {
    fn x(&self) -> &Client {
        &self.x
    }

    fn aim(&mut self, point: Point<OnScreen>) -> X11Result<()> {
        self.at = point;
        // With a button down, events stay with the window that took the press.
        if self.state & BUTTONS == 0 {
            let to = self.x.popup_at(self.window, point)?.unwrap_or(self.window);
            let bounds = self.x.bounds(to)?;
            let over = (to, Point::new(bounds.x, bounds.y));
            match self.over.replace(over) {
                Some((same, _)) if same == to => {}
                left => {
                    left.map_or(Ok(()), |left| self.cross(LEAVE_NOTIFY_EVENT, left))?;
                    self.cross(ENTER_NOTIFY_EVENT, over)?;
                }
            }
        }
        self.over.map_or(Ok(()), |(to, origin)| self.x.send_to(to, self.event(MOTION_NOTIFY_EVENT, 0, to, origin)))
    }

    fn button(&mut self, number: u8, down: bool, _: &Deadline) -> X11Result<()> {
        let Some((to, origin)) = self.over else { return Ok(()) };
        self.x.send_to(
            to,
            self.event(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, number, to, origin),
        )?;
        let bit = (0x80 << number) & BUTTONS;
        self.state = if down { self.state | bit } else { self.state & !bit };
        Ok(())
    }

    fn prepare_keyboard(&mut self, keymap: &Keymap, _: &Deadline) -> X11Result<()> {
        self.loan.as_ref().map_or(Ok(()), |loan| loan.match_keymap(keymap))
    }

    fn keys(&mut self, events: &[KeyEvent]) -> X11Result<()> {
        let bounds = self.x.bounds(self.window)?;
        for KeyEvent { code, down, mask } in events.iter().copied() {
            let kind = if down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT };
            self.x.send_to(self.window, self.event(kind, code, self.window, Point::new(bounds.x, bounds.y)))?;
            self.state = if down { self.state | mask } else { self.state & !mask };
        }
        Ok(())
    }

    /// The window manager never sees these events.
    fn check_shortcut(&self, _: u8) -> X11Result<()> {
        Ok(())
    }

    fn bind(&self, bindings: &[(u8, u32)]) -> X11Result<()> {
        self.loan.as_ref().map_or(Ok(()), |loan| keymap::bind(&loan.x, bindings))
    }

    fn release(&self, kind: u8, detail: u8, away: Option<Point<OnScreen>>) -> Undo {
        let (window, origin) = self.over.filter(|_| kind == BUTTON_RELEASE_EVENT).unwrap_or((self.window, self.at));
        let in_window = |point: Point<OnScreen>| ((point.x - origin.x) as i16, (point.y - origin.y) as i16);
        Undo::PostRelease { window, kind, detail, at: in_window(self.at), away: away.map(in_window) }
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        let _ = self.over.map(|over| self.cross(LEAVE_NOTIFY_EVENT, over));
    }
}

//! Turns points and symbols into the motions and key codes that a session takes.

use super::kept::SharedSession;
use super::layout::{Layout, Stroke};
use super::session::Session;
use crate::display::wayland::client::{COMPOSITOR_TIMEOUT, Client};
use crate::display::wayland::devices::{Devices, unknown_position};
use crate::display::wayland::error::gone;
use crate::display::wayland::{Wayland, kwin};
use deskhand_model::*;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::time::Duration;
use xkeysym::{Keysym, key};

const POLL: Duration = Duration::from_millis(5);
const MOTION_TIMEOUT: Duration = Duration::from_millis(500);

pub struct RemoteDevices {
    session: SharedSession,
    wayland: Arc<Wayland>,
    /// Read when the first key is wanted.
    layout: Option<Layout>,
    /// Each symbol that is down, with the codes that were pressed for it.
    held: Vec<(u32, Vec<u32>)>,
    /// How far the pointer goes for each unit of relative motion, once that has been seen.
    gain: Option<f64>,
}

fn missed() -> Error {
    Code::NotActionable.error("The pointer did not reach its target.", "Try again.").kind(ErrorKind::Moving)
}

fn outside_layout(place: usize) -> Error {
    let message = format!("The keyboard layout has no key for character {}.", place + 1);
    Code::NotSupported.error(message, "Use `paste`, or `type` without --foreground.").kind(ErrorKind::OutsideLayout)
}

fn read_keymap(client: &mut Client, deadline: &Deadline) -> Result<String> {
    client.seat(false, deadline)?.get_keyboard(&client.handle(), ());
    client.until(&deadline.at_most(COMPOSITOR_TIMEOUT), |received| received.keymap.is_some())?;
    let (file, size) = client.received.keymap.take().ok_or_else(gone)?;
    let mut text = vec![0; size as usize];
    std::fs::File::from(file).read_exact_at(&mut text, 0).map_err(Error::internal)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

impl RemoteDevices {
    pub fn new(session: SharedSession, wayland: Arc<Wayland>) -> Self {
        Self { session, wayland, layout: None, held: Vec::new(), gain: None }
    }

    fn position(&self, deadline: &Deadline) -> Result<Point<OnScreen>> {
        self.wayland.pointer(deadline).ok_or_else(unknown_position)
    }

    /// Where screens are laid out in physical pixels, mutter multiplies relative motion by the screen's scale (43 to
    /// 49). So the first step falls short on purpose, and shows by how much to divide the next.
    fn approach(&mut self, to: Point<OnScreen>, deadline: &Deadline) -> Result<()> {
        const MAX_SCALE: f64 = 4.0;
        const MAX_STEPS: usize = 5;
        let offset = |from: Point<OnScreen>, to: Point<OnScreen>| (f64::from(to.x - from.x), f64::from(to.y - from.y));
        let mut from = self.position(deadline)?;
        for _ in 0..MAX_STEPS {
            if from == to {
                break;
            }
            let (dx, dy) = offset(from, to);
            // A fraction of a short distance could not be measured.
            let divisor = self.gain.unwrap_or(if dx.hypot(dy) < 8.0 * MAX_SCALE { 1.0 } else { MAX_SCALE });
            self.session.lock().move_by(dx / divisor, dy / divisor)?;
            let moved = || Ok(Some(self.position(deadline)?).filter(|now| *now != from));
            let reached = deadline.at_most(MOTION_TIMEOUT).poll(POLL, moved)?.ok_or_else(missed)?;
            let (moved_x, moved_y) = offset(from, reached);
            self.gain = Some((divisor * moved_x.hypot(moved_y) / dx.hypot(dy)).round().clamp(1.0, MAX_SCALE));
            from = reached;
        }
        Ok(())
    }

    fn stroke(&self, symbol: u32) -> Option<Stroke> {
        let is_shortcut = self.held.iter().any(|(held, _)| [key::Control_L, key::Alt_L, key::Super_L].contains(held));
        let layout = self.layout.as_ref()?;
        if is_shortcut { layout.shortcut(symbol) } else { layout.typing(symbol) }
    }
}

impl Devices for RemoteDevices {
    fn point(&mut self, to: Point<OnScreen>, deadline: &Deadline) -> Result<()> {
        if !self.session.lock().move_to(to)? {
            self.approach(to, deadline)?;
        }
        // An app may have confined the pointer, and the person may be moving it.
        let has_arrived = deadline.at_most(MOTION_TIMEOUT).until(POLL, || Ok(self.position(deadline)? == to))?;
        has_arrived.then_some(()).ok_or_else(missed)
    }

    fn button(&mut self, code: u32, down: bool) -> Result<()> {
        self.session.lock().button(code, down)
    }

    fn scroll_step(&mut self, sideways: bool, step: i32) -> Result<()> {
        self.session.lock().scroll_step(sideways, step)
    }

    /// Fails unless the person's layout has every symbol.
    fn prepare_symbols(&mut self, symbols: &[u32], deadline: &Deadline) -> Result<usize> {
        if self.layout.is_none() {
            let in_use =
                || self.wayland.manager().ok().and_then(|manager| manager.layout(deadline)).unwrap_or_default();
            let state = self.session.lock().keyboard_state(in_use)?;
            let client = &mut Client::open(&self.wayland.socket, deadline)?;
            let caps_lock = state.caps_lock || kwin::is_caps_lock_on(client, deadline)?;
            self.layout = Some(Layout::parse(&read_keymap(client, deadline)?, state.layout, caps_lock));
        }
        let missing = symbols.iter().position(|symbol| self.stroke(*symbol).is_none());
        missing.map_or(Ok(symbols.len()), |place| Err(outside_layout(place)))
    }

    fn key(&mut self, symbol: u32, down: bool) -> Result<()> {
        let mut session = self.session.lock();
        let ibus = |deadline: &Deadline| self.wayland.ibus(deadline);
        let send = |session: &mut Session, code| match Keysym::new(symbol).is_modifier_key() {
            true => session.modifier(code, down, ibus),
            false => session.key(code, down),
        };
        if !down {
            let pressed =
                self.held.iter().rposition(|(held, _)| *held == symbol).map(|index| self.held.remove(index).1);
            let mut codes = pressed.into_iter().flatten().rev();
            codes.next().map_or(Ok(()), |code| send(&mut session, code))?;
            return codes.try_for_each(|modifier| session.modifier(modifier, false, ibus));
        }
        let Stroke { mut modifiers, code } = self.stroke(symbol).ok_or_else(|| outside_layout(0))?;
        modifiers.retain(|modifier| !self.held.iter().any(|(_, codes)| codes.contains(modifier)));
        self.held.push((symbol, [&modifiers[..], &[code]].concat()));
        modifiers.into_iter().try_for_each(|modifier| session.modifier(modifier, true, ibus))?;
        send(&mut session, code)
    }
}

/// The session outlasts this, so a key that an error left down would stay down.
impl Drop for RemoteDevices {
    fn drop(&mut self) {
        for code in self.held.drain(..).flat_map(|(_, codes)| codes).rev() {
            let _ = self.session.lock().key(code, false);
        }
    }
}

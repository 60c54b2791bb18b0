//! The keyboard and the pointer, with the US-International layout, and input that is posted.

use super::screens::SCREEN;
use super::{Event, Windows, World};
use deskhand_model::{Clock, OnScreen, Point, Rect};
use deskhand_windows::constants::*;
use deskhand_windows::system::{self, Call, Hwnd, Injected, KeyboardState};
use std::time::Instant;

const MODIFIERS: [(u16, &str); 3] = [(0x11, "ctrl+"), (0x12, "alt+"), (0x10, "shift+")];
const NAMED: [(u16, &str); 5] =
    [(0x08, "backspace"), (0x0d, "return"), (0x1b, "escape"), (0x23, "end"), (0x24, "home")];
/// Each key besides the letters, with what it types alone and with Shift.
const KEYS: [(u16, [char; 2]); 6] = [
    (0x20, [' '; 2]),
    (0x31, ['1', '!']),
    (0x32, ['2', '@']),
    (0xbc, [',', '<']),
    (0xbe, ['.', '>']),
    (DEAD, ['`', '~']),
];
/// It types nothing until the next key.
const DEAD: u16 = 0xc0;

#[derive(Default)]
pub struct Devices {
    pub pointer: Point<OnScreen>,
    pub down: Vec<u16>,
    pub caps_lock: bool,
    pub injected_at: Option<Instant>,
    last_press: Option<(Point<OnScreen>, Instant)>,
    /// The thread whose keyboard state ours shares, and the keys that are down in that.
    attached: Option<u32>,
    shared_down: Vec<u16>,
    last_packet: u16,
}

fn typed(code: u16, shift: bool, caps_lock: bool) -> Option<char> {
    let letter = char::from(code as u8);
    match KEYS.iter().find(|(own, _)| *own == code) {
        Some((_, characters)) => Some(characters[usize::from(shift)]),
        None if shift != caps_lock => Some(letter).filter(char::is_ascii_uppercase),
        None => Some(letter).filter(char::is_ascii_uppercase).map(|letter| letter.to_ascii_lowercase()),
    }
}

fn held(down: &[u16]) -> String {
    MODIFIERS.iter().filter(|(code, _)| down.contains(code)).map(|(_, name)| *name).collect()
}

impl World {
    pub fn focus(&self) -> Option<Hwnd> {
        self.foreground.map(|front| self[front].focus.unwrap_or(front))
    }

    fn key_down(&mut self, to: Hwnd, code: u16, down: &[u16], is_posted: bool) {
        let held = held(down);
        let name = NAMED.iter().find(|(own, _)| *own == code).map(|(_, name)| name.to_string());
        let Some(name) = name.or(typed(code, false, false).map(String::from)) else { return };
        if self.is_field(to) {
            self.edit_key(to, &(held.clone() + &name));
        }
        let character = typed(code, held == "shift+", self.devices.caps_lock);
        if let Some(character) = character.filter(|_| ["", "shift+"].contains(&&*held) && code != DEAD) {
            self.character(to, character as u16);
        }
        self.raise(to, Event::Key(held + &name, is_posted));
    }

    /// An app gets the modifiers from its thread's keyboard state, which a posted key does not change.
    pub(super) fn posted_input(&mut self, to: Hwnd, message: u32, first: usize, second: isize) {
        let is_shared = self.devices.attached == Some(self[to].pid);
        let down = if is_shared { self.devices.shared_down.clone() } else { Vec::new() };
        match message {
            _ if self[to].ignores_posted_input => {}
            WM_CHAR => self.character(to, first as u16),
            // A field acts on the character that this key is translated into, which joins the back of the queue.
            WM_KEYDOWN if first == 0x08 => self.after(10, move |world| world.key_down(to, 0x08, &down, true)),
            WM_KEYDOWN | WM_SYSKEYDOWN => self.key_down(to, first as u16, &down, true),
            WM_LBUTTONDOWN => {
                let root = self.root(to);
                if self.foreground == Some(root) && self.is_field(to) {
                    self[root].focus = Some(to);
                }
                self.raise(to, Event::Down(to, held(&down), ((second as i16).into(), (second >> 16) as i32)))
            }
            _ => {}
        }
    }

    fn injected(&mut self, event: Injected) {
        let (down, pointer) = (self.devices.down.clone(), self.devices.pointer);
        match (event, self.focus()) {
            (Injected::Key(key, false), _) => self.devices.down.retain(|code| *code != key.code),
            (Injected::Key(key, true), Some(focus)) => {
                self.devices.down.push(key.code);
                self.key_down(focus, key.code, &down, false);
            }
            (Injected::Unit(unit, true), Some(focus)) if self[focus].reads_packets_late => {
                self.devices.last_packet = unit;
                self.after(60, move |world| world.character(focus, world.devices.last_packet));
            }
            (Injected::Unit(unit, true), Some(focus)) => self.character(focus, unit),
            (Injected::Move(x, y), _) => {
                self.devices.pointer = Point::new(x * SCREEN.width / 65536, y * SCREEN.height / 65536)
            }
            (Injected::Button(_, true), _) => {
                let Some(hit) = self.window_at(pointer) else { return };
                let now = self.clock.now();
                let last = self.devices.last_press.replace((pointer, now));
                if last.is_some_and(|(point, when)| point == pointer && (now - when).as_millis() < 500) {
                    self.log("double", true);
                }
                let (root, client) = (self.root(hit), self[hit].client);
                if self.bring_to_front(root) {
                    self[root].focus = if self.is_field(hit) { Some(hit) } else { self[root].focus };
                    self.raise(hit, Event::Down(hit, held(&down), (pointer.x - client.x, pointer.y - client.y)));
                }
            }
            _ => {}
        }
    }
}

impl system::Devices for Windows {
    fn layout(&self, _: u32) -> usize {
        0xf001_0409
    }

    fn key_for(&self, unit: u16, _: usize) -> i16 {
        let types =
            |(code, shift): &(u16, bool)| typed(*code, *shift, false).is_some_and(|own| own as u32 == u32::from(unit));
        let found = (0..256).flat_map(|code| [(code, false), (code, true)]).find(types);
        found.map_or(-1, |(code, shift)| code as i16 | i16::from(shift) << 8)
    }

    fn text_of_key(&self, code: u16, state: &KeyboardState, _: usize) -> Option<String> {
        (code != DEAD).then(|| typed(code, state[0x10] & 0x80 != 0, state[0x14] & 1 != 0).into_iter().collect())
    }

    fn scan_code(&self, code: u16) -> u32 {
        code.into()
    }

    fn is_down(&self, code: u16) -> bool {
        self.world().devices.down.contains(&code)
    }

    fn is_toggled(&self, code: u16) -> bool {
        code == 0x14 && self.world().devices.caps_lock
    }

    fn pointer(&self) -> Point<OnScreen> {
        self.world().devices.pointer
    }

    fn virtual_screen(&self) -> Rect<OnScreen> {
        SCREEN
    }

    fn are_buttons_swapped(&self) -> bool {
        false
    }

    fn inject(&self, events: &[Injected]) -> bool {
        let mut world = self.world();
        world.devices.injected_at = Some(self.now());
        events.iter().for_each(|event| world.injected(*event));
        true
    }

    fn attach_input(&self, thread: u32, attach: bool) -> bool {
        self.world().devices.attached = attach.then_some(thread);
        true
    }

    fn keyboard_state(&self) -> Call<KeyboardState> {
        let down = self.world().devices.shared_down.clone();
        Ok(std::array::from_fn(|code| if down.contains(&(code as u16)) { 0x80 } else { 0 }))
    }

    fn set_keyboard_state(&self, state: &KeyboardState) -> Call<()> {
        self.world().devices.shared_down = (0..256).filter(|code| state[usize::from(*code)] & 0x80 != 0).collect();
        Ok(())
    }
}

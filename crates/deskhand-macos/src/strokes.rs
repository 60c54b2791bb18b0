//! Turns strokes into Quartz events. Each event carries all its flags, or the person's modifiers would count.

use crate::keys::{self, Layout};
use deskhand_model::{Button, Key, OnScreen, Point, Rect, Result, Stroke};
use std::time::{Duration, Instant};

/// The default of the system's setting.
const DOUBLE_CLICK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// A move, or a drag if a button is down.
    Move(Option<Button>),
    /// Apps do not count clicks themselves.
    Button {
        button: Button,
        down: bool,
        count: i64,
    },
    /// Lines; positive is up and left.
    Wheel {
        up: i32,
        left: i32,
    },
    /// One character at a time: more than 20 units would be cut, and some apps read only the first.
    Key {
        code: u16,
        down: bool,
        text: Option<char>,
    },
    Modifier {
        code: u16,
        down: bool,
    },
}

#[derive(Clone, Default)]
pub struct Strokes {
    layout: Layout,
    pub at: Point<OnScreen>,
    keys: Vec<Key>,
    button: Option<Button>,
    last_press: Option<(Instant, Button, i64)>,
}

impl Strokes {
    pub fn new(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// Each event with its flags.
    pub fn events(&mut self, stroke: Stroke, window: Rect<OnScreen>) -> Result<Vec<(Event, u64)>> {
        let event = match stroke {
            Stroke::Move(point) => {
                (self.at, self.last_press) =
                    (point.on_screen(window), self.last_press.filter(|_| self.button.is_some()));
                Event::Move(self.button)
            }
            Stroke::Press(button) => {
                let earlier = self.last_press.filter(|(when, own, _)| *own == button && when.elapsed() < DOUBLE_CLICK);
                let count = earlier.map_or(1, |(.., count)| count + 1);
                (self.button, self.last_press) = (Some(button), Some((Instant::now(), button, count)));
                Event::Button { button, down: true, count }
            }
            Stroke::Release(button) => {
                self.button = None;
                Event::Button { button, down: false, count: self.last_press.map_or(1, |(.., count)| count) }
            }
            Stroke::Wheel { dx, dy } => Event::Wheel { up: -3 * dy, left: -3 * dx },
            Stroke::KeyDown(key) => return Ok(vec![self.key(key, true)?]),
            Stroke::KeyUp(key) => return Ok(vec![self.key(key, false)?]),
            Stroke::Text(text) => {
                let taps = text.chars().flat_map(|character| [true, false].map(|down| (character, down)));
                return taps.map(|(character, down)| self.typed(character, down)).collect();
            }
        };
        Ok(vec![(event, self.flags())])
    }

    /// What lets go of all that is down.
    pub fn releases(&self) -> Vec<Stroke<'static>> {
        self.button.map(Stroke::Release).into_iter().chain(self.keys.iter().rev().copied().map(Stroke::KeyUp)).collect()
    }

    fn flags(&self) -> u64 {
        let held =
            self.keys.iter().filter(|key| key.is_modifier()).filter_map(|key| keys::code(*key, &self.layout).ok());
        held.fold(0, |flags, (_, own)| flags | own)
    }

    fn key(&mut self, key: Key, down: bool) -> Result<(Event, u64)> {
        let (code, own) = keys::code(key, &self.layout)?;
        self.keys.retain(|held| *held != key);
        self.keys.extend(down.then_some(key));
        Ok(match key.is_modifier() {
            true => (Event::Modifier { code, down }, self.flags()),
            false => (Event::Key { code, down, text: None }, self.flags() | own),
        })
    }

    fn typed(&mut self, character: char, down: bool) -> Result<(Event, u64)> {
        // As text, a newline or a tab is dropped.
        match Key::typing(character) {
            Key::Char(_) => {
                let (code, flags) = keys::code(Key::Char(character), &self.layout).unwrap_or_default();
                Ok((Event::Key { code, down, text: Some(character) }, flags))
            }
            key => self.key(key, down),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::place;

    fn play(strokes: &mut Strokes, all: &[Stroke]) -> Vec<(Event, u64)> {
        all.iter().flat_map(|stroke| strokes.events(*stroke, place().bounds).unwrap()).collect()
    }

    #[test]
    fn a_shortcut_follows_the_layout_and_no_modifier_sticks() {
        let azerty = &mut Strokes::new([('a', (12, false))].into());
        let down = play(azerty, &[Stroke::KeyDown(Key::Super), Stroke::KeyDown(Key::Char('a'))]);
        assert_eq!(down[1], (Event::Key { code: 12, down: true, text: None }, keys::COMMAND));
        let releases = azerty.releases();
        assert_eq!(play(azerty, &releases)[1], (Event::Modifier { code: 55, down: false }, 0));
        assert!(
            azerty.events(Stroke::KeyDown(Key::Char('é')), place().bounds).is_err() && azerty.releases().is_empty()
        );
    }

    #[test]
    fn any_character_is_text_but_a_newline_is_return() {
        let typed = play(&mut Strokes::default(), &[Stroke::Text("😀\n")]);
        assert_eq!(typed[0].0, Event::Key { code: 0, down: true, text: Some('😀') });
        assert_eq!(typed[2].0, Event::Key { code: 36, down: true, text: None });
    }

    #[test]
    fn clicks_are_counted_at_a_point_of_the_screen() {
        let (strokes, left) = (&mut Strokes::default(), Button::Left);
        let events = play(
            strokes,
            &[Stroke::Move(Point::new(3, 4)), Stroke::Press(left), Stroke::Release(left), Stroke::Press(left)],
        );
        assert_eq!(
            (strokes.at, events[3].0),
            (Point::new(-497, 104), Event::Button { button: left, down: true, count: 2 })
        );
    }
}

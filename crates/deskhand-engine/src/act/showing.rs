//! What the visualizer is told of foreground input. Background input shows nothing.

use super::Act;
use crate::visualizer::Cue;
use deskhand_model::{Chord, Delivery, Key, Role, States, Stroke};

impl Act<'_, '_> {
    pub(super) fn show(&self, stroke: Stroke) {
        match stroke {
            _ if !self.is_watched() => {}
            Stroke::Move(to) => self.cx.cue(Cue::Move(to.on_screen(self.window().bounds))),
            Stroke::Press(_) | Stroke::Release(_) => self.cx.cue(Cue::Button(matches!(stroke, Stroke::Press(_)))),
            Stroke::Wheel { dx, dy } => {
                let way = [(dy > 0, "down"), (dy < 0, "up"), (dx > 0, "right")].into_iter().find(|(is, _)| *is);
                self.show_chip(format!("scroll {}", way.map_or("left", |(_, way)| way)), false);
            }
            Stroke::Text(text) => self.show_text(text),
            // Keys are shown as whole chords.
            Stroke::KeyDown(_) | Stroke::KeyUp(_) => {}
        }
    }

    pub(super) fn show_chord(&self, chord: &Chord) {
        let name = |key: &Key| match key {
            Key::Char(character) | Key::Keypad(character) => character.to_string(),
            Key::Function(number) => format!("F{number}"),
            named => format!("{named:?}"),
        };
        match chord.0.last() {
            Some(key) if self.is_watched() && chord.types() => self.show_text(&name(key)),
            _ if self.is_watched() => self.show_chip(chord.0.iter().map(name).collect::<Vec<_>>().join("+"), false),
            _ => {}
        }
    }

    fn is_watched(&self) -> bool {
        self.cx.settings.config.visualizer.enabled && self.delivery() == Delivery::Foreground && self.window().placed
    }

    /// Any key may move the focus, so a password field anywhere in the window hides the text. So does not knowing
    /// where the text goes, as in a terminal.
    fn show_text(&self, text: &str) {
        let view = &self.view;
        let field = self.subject.as_ref().and_then(|element| view.find(element)).or(view.focused());
        let is_open = field.is_some_and(|index| view[index].role == Role::TextField)
            && view.is_complete()
            && (0..view.len()).all(|index| !view[index].is(States::SECURE));
        self.show_chip(if is_open { text.replace(char::is_control, " ") } else { "typing".into() }, is_open);
    }

    fn show_chip(&self, text: String, follows: bool) {
        self.cx.cue(Cue::Input { window: self.window().bounds, text, follows });
    }
}

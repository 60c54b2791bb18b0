//! What the overlays show of foreground input.

use crate::overlay::OverlayEvent;
use crate::tree::view::View;
use deskhand_model::{Chord, Element, InputEvent, Key, Role, States};

/// Keys have no event of their own, since they are shown as whole chords.
pub fn of_input(event: InputEvent, view: &View, subject: Option<&Element>) -> Option<OverlayEvent> {
    Some(match event {
        InputEvent::Move(to) => OverlayEvent::Move(to.on_screen(view.window.bounds)),
        InputEvent::Press(_) => OverlayEvent::Button(true),
        InputEvent::Release(_) => OverlayEvent::Button(false),
        InputEvent::Wheel { dx, dy } => {
            let way = [(dy > 0, "down"), (dy < 0, "up"), (dx > 0, "right")].into_iter().find(|(is, _)| *is);
            chip(view, format!("scroll {}", way.map_or("left", |(_, way)| way)), false)
        }
        InputEvent::Text(text) => of_text(text, view, subject),
        InputEvent::KeyDown(_) | InputEvent::KeyUp(_) => return None,
    })
}

pub fn of_secret(view: &View) -> OverlayEvent {
    chip(view, "typing".into(), false)
}

pub fn of_chord(chord: &Chord, view: &View, subject: Option<&Element>) -> Option<OverlayEvent> {
    let name = |key: &Key| match key {
        Key::Char(character) | Key::Keypad(character) => character.to_string(),
        Key::Function(number) => format!("F{number}"),
        named => format!("{named:?}"),
    };
    Some(match chord.types() {
        true => of_text(&name(chord.0.last()?), view, subject),
        false => chip(view, chord.0.iter().map(name).collect::<Vec<_>>().join("+"), false),
    })
}

/// The text is shown only where it is known to go into an ordinary field. Any key may move the focus, so a password
/// field anywhere in the window hides it.
fn of_text(text: &str, view: &View, subject: Option<&Element>) -> OverlayEvent {
    let field = subject.and_then(|element| view.find(element)).or(view.focused());
    let is_public = field.is_some_and(|index| view[index].role == Role::TextField)
        && view.is_complete()
        && (0..view.len()).all(|index| !view[index].is(States::SECURE));
    if is_public { chip(view, text.replace(char::is_control, " "), true) } else { of_secret(view) }
}

fn chip(view: &View, text: String, follows: bool) -> OverlayEvent {
    OverlayEvent::Input { window: view.window.bounds, id: Some(view.window.id), text, follows }
}

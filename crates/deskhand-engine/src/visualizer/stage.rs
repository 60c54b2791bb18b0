//! What is on show, and how it moves with time.

use super::Cue;
use super::sprites::{self, Look};
use crate::settings::Visuals;
use deskhand_model::{Backend, OnScreen, Overlay, Point, Rect, Result};
use std::time::Instant;

// Seconds, at speed 1.
const GLIDE: f64 = 0.3;
const PULSE: f64 = 0.4;
const LINGER: f64 = 1.5;
const FLASH: f64 = 0.35;
/// Longer than the longest wait between two frames of a recording, whatever the speed.
const RECORDING: f64 = 1.3;

#[derive(Default)]
pub struct Stage {
    visuals: Visuals,
    cursor: Option<Cursor>,
    chip: Option<(Rect<OnScreen>, String, bool, Instant)>,
    /// The area, and whether it is being recorded.
    border: Option<(Rect<OnScreen>, bool, Instant)>,
    /// For each of the three, its window and what that shows.
    shown: [Option<(Box<dyn Overlay>, Look)>; 3],
}

struct Cursor {
    from: Point<OnScreen>,
    to: Point<OnScreen>,
    left: Instant,
    down: bool,
    pressed: Option<Instant>,
}

impl Stage {
    pub fn is_empty(&self) -> bool {
        self.cursor.is_none() && self.chip.is_none() && self.border.is_none()
    }

    fn age(&self, since: Instant) -> f64 {
        since.elapsed().as_secs_f64() * self.visuals.speed
    }

    pub fn take(&mut self, cue: Cue, visuals: Visuals) {
        self.visuals = visuals;
        let now = Instant::now();
        match cue {
            Cue::Move(to) => {
                let old = self.cursor.as_ref();
                let from = old.map_or(Point::new(to.x - 90, to.y + 70), |cursor| self.place(cursor));
                self.cursor =
                    Some(Cursor { from, to, left: now, down: old.is_some_and(|old| old.down), pressed: None });
            }
            Cue::Button(down) => {
                if let Some(cursor) = &mut self.cursor {
                    (cursor.down, cursor.pressed) = (down, Some(now));
                }
            }
            Cue::Input { window, text, follows } => {
                let before = self.chip.take().filter(|old| follows && old.2 && old.0 == window).map(|old| old.1);
                let text = before.unwrap_or_default() + &text;
                let tail = text.chars().skip(text.chars().count().saturating_sub(sprites::MOST_CHARACTERS));
                self.chip = Some((window, tail.collect(), follows, now));
            }
            Cue::Captured(_) if self.border.is_some_and(|(_, recording, _)| recording) => {}
            Cue::Captured(area) => self.border = Some((area, false, now)),
            Cue::Recording(area) => self.border = Some((area, true, now)),
        }
    }

    /// On a slight arc, slowing down as it arrives.
    fn place(&self, Cursor { from, to, left, .. }: &Cursor) -> Point<OnScreen> {
        let along = 1.0 - (1.0 - (self.age(*left) / GLIDE).min(1.0)).powi(3);
        let (dx, dy, bow) = (f64::from(to.x - from.x), f64::from(to.y - from.y), 0.4 * along * (1.0 - along));
        Point::new(from.x + (dx * along + dy * bow).round() as i32, from.y + (dy * along - dx * bow).round() as i32)
    }

    fn cursor_look(&self, cursor: &Cursor) -> Option<Look> {
        // The input has long arrived by then, but a pulse belongs where the glide ends.
        let since_pulse = cursor.pressed.map(|pressed| self.age(pressed).min(self.age(cursor.left) - GLIDE) / PULSE);
        let pulse = since_pulse.filter(|share| (0.0..1.0).contains(share));
        let is_over = self.age(cursor.pressed.unwrap_or(cursor.left)) > LINGER + GLIDE;
        (!is_over).then(|| Look::Cursor { at: self.place(cursor), down: cursor.down, pulse })
    }

    pub fn draw(&mut self, backend: &dyn Backend) -> Result<()> {
        let border = self.border.filter(|(_, recording, since)| match recording {
            true => since.elapsed().as_secs_f64() < RECORDING,
            false => self.age(*since) < FLASH,
        });
        let chip = self.chip.as_ref().filter(|chip| self.age(chip.3) < LINGER);
        let looks = [
            border.map(|(area, recording, _)| Look::Border { area, recording }),
            chip.map(|(window, text, ..)| Look::Chip { window: *window, text: text.clone() }),
            self.cursor.as_ref().and_then(|cursor| self.cursor_look(cursor)),
        ];
        self.border = border;
        self.chip.take_if(|_| looks[1].is_none());
        self.cursor.take_if(|_| looks[2].is_none());
        for (slot, look) in self.shown.iter_mut().zip(looks) {
            *slot = match (slot.take(), look) {
                (_, None) => None,
                (Some(mut same), Some(look)) if same.1 == look => {
                    same.0.attend();
                    Some(same)
                }
                (old, Some(look)) => {
                    let mut overlay = old.map_or_else(|| backend.overlay(), |(overlay, _)| Ok(overlay))?;
                    overlay.show(&look.sprite(self.visuals.intensity))?;
                    Some((overlay, look))
                }
            };
        }
        Ok(())
    }

    /// Until the next `draw`.
    pub fn hide(&mut self) {
        self.shown = Default::default();
    }
}

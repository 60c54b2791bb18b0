//! Tells the stars or bullets of a password field by their pixels. The model takes them for anything, from 4 to 木.

use crate::glyphs::MIN_INK;
use crate::plane::{Bounds, Plane};

/// Whether the ink of a run is one shape over and over, which is as wide as high, symmetric, and inked in the middle.
pub fn is_mask(ink: &Plane<u8>) -> bool {
    let Some(row) = beside_caret(ink) else { return false };
    let height = row.height();
    let repeats = |pitch: &i32| {
        let part = Bounds { right: row.right - pitch, ..row };
        part.width() * 2 >= height && mismatch(ink, part, |x| x + pitch) < 0.1
    };
    let pitch = (height * 7 / 10..=height * 5 / 2).find(repeats);
    let Some(shape) = pitch.and_then(|pitch| ink.bounds_of(row.left..row.left + pitch, MIN_INK)) else { return false };
    let Bounds { left, top, right, bottom } = shape;
    let most = |part: Bounds| part.rows().flat_map(|y| part.columns().map(move |x| ink.at(x, y))).max().unwrap_or(0);
    let (across, down) = (left + right, top + bottom);
    let middle = Bounds { left: (across - 1) / 2, top: (down - 1) / 2, right: across / 2 + 1, bottom: down / 2 + 1 };
    (height * 8..=height * 15).contains(&(shape.width() * 10))
        && most(middle) > most(shape) / 2
        && (-1..=1).any(|shift| mismatch(ink, shape, |x| across - 1 + shift - x) < 0.45)
}

/// The bounds of the ink, without a bar at either end that is much taller than the rest.
fn beside_caret(ink: &Plane<u8>) -> Option<Bounds> {
    let all = ink.bounds_of(0..ink.width, MIN_INK)?;
    let is_short = |x: &i32| all.rows().any(|y| ink.at(*x, y) < MIN_INK);
    let rest = all.columns().find(is_short).zip(all.columns().rfind(is_short));
    let rest = rest.and_then(|(first, last)| ink.bounds_of(first..last + 1, MIN_INK));
    Some(rest.filter(|rest| rest.height() * 4 <= all.height() * 3).unwrap_or(all))
}

/// The share of the ink in `part` that differs from that in the columns which `other` gives.
fn mismatch(ink: &Plane<u8>, part: Bounds, other: impl Fn(i32) -> i32) -> f32 {
    let places = part.rows().flat_map(|y| part.columns().map(move |x| (x, y)));
    let (differing, all) = places.fold((0, 1), |(differing, all), (x, y)| {
        let (own, other) = (ink.at(x, y), ink.at(other(x), y));
        (differing + u32::from(own.abs_diff(other)), all + u32::from(own.max(other)))
    });
    differing as f32 / all as f32
}

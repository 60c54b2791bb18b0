//! What the recognizer is given: a few words, cut out of their background and away from their neighbours.

use crate::glyphs::{Glyph, MIN_INK};
use crate::masks::is_mask;
use crate::plane::{Bounds, Plane, stretches};
use crate::runs::{Metrics, bounds_of, pitch, split};
use serde::{Deserialize, Serialize};

/// A run is read in pieces of about this many times its height. An edit then leaves most of a long line in the cache,
/// and its pieces go to different cores.
const PIECE_LENGTH: i32 = 24;

/// It says nothing of place or colour, so text that scrolls is the same sample.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Sample {
    pub width: i32,
    pub height: i32,
    /// The row below the letters that have no descender.
    pub baseline: i32,
    /// Whether it is a piece of a longer run that is known to be so. By itself it may be too short to tell.
    pub is_monospaced: bool,
    pub ink: Vec<u8>,
}

impl Sample {
    pub fn at(&self, x: i32, y: i32) -> u8 {
        self.ink[(y * self.width + x) as usize]
    }

    /// The same ink `count` times, as far apart as the letters of a word.
    pub fn repeated(&self, count: i32) -> Self {
        let gap = vec![0; (self.height / 6 + 1) as usize];
        let ink = self.ink.chunks(self.width as usize).flat_map(|row| vec![row; count as usize].join(&gap[..]));
        Self { width: count * self.width + (count - 1) * gap.len() as i32, ink: ink.collect(), ..*self }
    }

    /// What lies between the columns that have no ink of this strength.
    pub fn shapes(&self, strength: u8) -> Vec<Bounds> {
        let column = |x: i32| {
            let mut inked = (0..self.height).filter(|&y| self.at(x, y) >= strength);
            inked.next().map(|top| Bounds { left: x, top, right: x + 1, bottom: inked.next_back().unwrap_or(top) + 1 })
        };
        let columns: Vec<_> = (0..self.width).map(column).collect();
        let all = stretches(&columns, |one, next| one.is_some() == next.is_some());
        all.filter_map(|range| columns[range].iter().flatten().copied().reduce(Bounds::union)).collect()
    }
}

pub struct Piece {
    pub sample: Sample,
    /// The column of the picture at which the sample begins.
    pub left: i32,
    /// Where the space before it begins, if there is one.
    pub space: Option<i32>,
}

/// A run that has been found, and not yet read.
pub struct Cutout {
    pub bounds: Bounds,
    pub pieces: Vec<Piece>,
    /// Whether letters may be missing from it.
    pub is_partial: bool,
    /// Whether it is drawn as a password is.
    pub is_mask: bool,
}

impl Cutout {
    /// `None` if it cannot be text.
    pub fn of(glyphs: &[Glyph], ink: &Plane<u8>) -> Option<Self> {
        let outer = bounds_of(glyphs);
        let Metrics { baseline, ascent } = Metrics::of(glyphs);
        let is_speck = |glyph: &&Glyph| glyph.area() <= 2 && glyph.bounds.bottom != baseline;
        if glyphs.len() >= 5 && glyphs.iter().filter(is_speck).count() * 2 > glyphs.len() {
            return None;
        }
        let mut own = copy(glyphs.iter().filter(|glyph| !is_underline(glyph, glyphs, baseline)), outer, ink);
        erase_caret(&mut own, baseline - outer.top);
        let inner = own.bounds_of(0..own.width, MIN_INK).filter(|inner| inner.height() >= 5 && inner.width() >= 2)?;
        let is_bar = matches!(glyphs, [only] if only.is_solid());
        if is_bar || own.values.iter().all(|value| *value < MIN_INK + 8) {
            return None;
        }

        let length = PIECE_LENGTH * ascent.max(5);
        let mut starts = vec![(inner.left, None)];
        let is_long = inner.width() > length * 5 / 4;
        let pitch = is_long.then(|| pitch(glyphs)).flatten();
        if is_long {
            let space = pitch.unwrap_or(0.42 * ascent as f32);
            let words: Vec<_> = split(glyphs, |right, next| next.bounds.left > right).map(bounds_of).collect();
            for pair in words.windows(2) {
                let (end, start) = (pair[0].right - outer.left, pair[1].left - outer.left);
                let (so_far, is_space) = (end - starts[starts.len() - 1].0, (start - end) as f32 > space);
                if inner.right - start > length / 4 && so_far > if is_space { length * 3 / 4 } else { length * 2 } {
                    starts.push((start, is_space.then_some(end + outer.left)));
                }
            }
        }
        let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([inner.right]);
        let pieces = starts.iter().zip(ends).filter_map(|(&(start, space), end)| {
            let Bounds { left, right, .. } = own.bounds_of(start..end, MIN_INK)?;
            let sample = normalized(&own, Bounds { left, right, ..inner }, baseline - outer.top, pitch.is_some());
            Some(Piece { sample, left: outer.left + left, space })
        });
        let (left, top) = (outer.left + inner.left, outer.top + inner.top);
        let bounds = Bounds { left, top, right: left + inner.width(), bottom: top + inner.height() };
        // What has no gap for so long is a texture, and would take much memory.
        let (pieces, textures): (Vec<_>, Vec<_>) = pieces.partition(|piece| piece.sample.width <= 3 * length);
        let is_partial = !textures.is_empty() || has_letter_beside(outer, Metrics { baseline, ascent }, ink);
        Some(Self { bounds, pieces, is_partial, is_mask: is_mask(&own) })
    }
}

/// A letter that touches a frame is thrown away with it. Cursors and borders differ by reaching above the line.
fn has_letter_beside(run: Bounds, Metrics { baseline, ascent }: Metrics, ink: &Plane<u8>) -> bool {
    let (reach, top) = (1 + ascent / 5, baseline - ascent);
    let is_of_letter =
        |x: i32| (top..baseline).any(|y| ink.at(x, y) >= 4 * MIN_INK) && (top - 2..top).all(|y| ink.at(x, y) < MIN_INK);
    (run.left - reach..run.left).chain(run.right..run.right + reach).any(is_of_letter)
}

/// As under the letter of a menu's shortcut, where it would turn an F into an E.
fn is_underline(glyph: &Glyph, all: &[Glyph], baseline: i32) -> bool {
    let bar = glyph.bounds;
    let is_under = |letter: Bounds| letter.bottom <= bar.top && -letter.gap(bar) * 2 > letter.width();
    bar.top >= baseline && bar.width() >= 2 * bar.height() && all.iter().any(|letter| is_under(letter.bounds))
}

/// The ink of these glyphs alone, with their faint edges.
fn copy<'a>(glyphs: impl Iterator<Item = &'a Glyph>, outer: Bounds, ink: &Plane<u8>) -> Plane<u8> {
    let mut own = Plane::new(outer.width(), outer.height());
    for y in outer.rows() {
        let row = &ink.row(y)[outer.left as usize..];
        own.row_mut(y - outer.top)
            .iter_mut()
            .zip(row)
            .for_each(|(own, &ink)| *own = if ink < MIN_INK { ink } else { 0 });
    }
    for span in glyphs.flat_map(|glyph| &glyph.spans) {
        let Bounds { left, top, .. } = span.bounds();
        let values = &ink.row(top)[span.columns()];
        own.row_mut(top - outer.top)[(left - outer.left) as usize..][..values.len()].copy_from_slice(values);
    }
    own
}

/// A caret is a thin bar that reaches above every letter and below the baseline. Between two spaces it is a `|`.
fn erase_caret(ink: &mut Plane<u8>, baseline: i32) {
    let is_inked = |x: i32, y: i32| ink.at(x, y) >= MIN_INK;
    let top: Vec<_> = (0..ink.width).filter(|&x| is_inked(x, 0)).collect();
    let (Some(&left), Some(&last)) = (top.first(), top.last()) else { return };
    let length = (0..).take_while(|&y| (left..=last).all(|x| is_inked(x, y))).count() as i32;
    let has_ink = |mut columns: std::ops::Range<i32>| columns.any(|x| (0..ink.height).any(|y| is_inked(x, y)));
    let space = ink.height / 5;
    let is_between_spaces =
        left > 0 && last + 1 < ink.width && !has_ink(left - space..left) && !has_ink(last + 1..last + 1 + space);
    let is_alone_on_top = (0..ink.width).all(|x| !is_inked(x, 1) || (left..=last).contains(&x));
    // Where most letters have descenders, the baseline is taken to be at their feet.
    let is_lowest =
        length == ink.height && (0..ink.width).all(|x| is_inked(x, length - 1) == (left..=last).contains(&x));
    let is_deep = length >= baseline + 2 || (is_lowest && length > baseline);
    if last - left <= ink.height / 8 && is_deep && is_alone_on_top && !is_between_spaces {
        for (x, y) in (left..=last).flat_map(|x| (0..length).map(move |y| (x, y))) {
            ink.set(x, y, ink.at(left - 1, y).min(ink.at(last + 1, y)));
        }
    }
}

/// With its darkest ink at full strength.
fn normalized(ink: &Plane<u8>, part: Bounds, baseline: i32, is_monospaced: bool) -> Sample {
    let values = || part.rows().flat_map(|y| &ink.row(y)[part.left as usize..part.right as usize]);
    let most = u32::from(values().copied().max().unwrap_or(0).max(1));
    Sample {
        width: part.width(),
        height: part.height(),
        baseline: (baseline - part.top).clamp(1, part.height()),
        is_monospaced,
        ink: values().map(|value| (u32::from(*value) * 255 / most) as u8).collect(),
    }
}

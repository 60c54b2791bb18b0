//! Cuts a line into runs, at wide gaps, borders and icons.

use crate::glyphs::Glyph;
use crate::grid::Grid;
use crate::plane::Bounds;
use crate::surfaces::Surfaces;

/// Where the letters of a line stand.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub baseline: i32,
    /// The height of the taller letters.
    pub ascent: i32,
}

impl Metrics {
    pub fn of(glyphs: &[Glyph]) -> Self {
        // In a short word a caret would be the measure, and beside it the small letters would count as marks.
        let height =
            |glyph: &Glyph| if glyph.is_solid() { glyph.bounds.height() * 3 / 4 } else { glyph.bounds.height() };
        let tallest = quantile(glyphs.iter().map(height), 0.8);
        let letters = || glyphs.iter().map(|glyph| glyph.bounds).filter(|bounds| bounds.height() * 2 >= tallest);
        let baseline = quantile(letters().map(|bounds| bounds.bottom), 0.4);
        Self { baseline, ascent: (baseline - quantile(letters().map(|bounds| bounds.top), 0.1)).max(1) }
    }
}

fn quantile(values: impl Iterator<Item = i32>, share: f32) -> i32 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0)
}

pub fn bounds_of(glyphs: &[Glyph]) -> Bounds {
    Bounds::around(glyphs.iter().map(|glyph| glyph.bounds))
}

/// Cuts before each glyph for which `cuts` holds, given the right edge of all before it.
pub fn split(glyphs: &[Glyph], cuts: impl Fn(i32, &Glyph) -> bool) -> impl Iterator<Item = &[Glyph]> {
    let mut right = 0;
    glyphs.chunk_by(move |last, next| {
        right = right.max(last.bounds.right);
        !cuts(right, next)
    })
}

/// The width of a cell, if the font is monospaced.
pub fn pitch(glyphs: &[Glyph]) -> Option<f32> {
    Grid::fit(glyphs.iter().map(|glyph| glyph.bounds), Metrics::of(glyphs).ascent, 3).map(|grid| grid.pitch)
}

pub fn cut<'a>(line: &'a [Glyph], surfaces: &Surfaces) -> Vec<&'a [Glyph]> {
    let Metrics { baseline, ascent } = Metrics::of(line);
    let is_bordered = |right: i32, next: &Glyph| {
        let (gap, owners) = (right..next.bounds.left, &surfaces.owners);
        let middle = baseline - ascent / 2;
        let is_border = |x: i32| (baseline - ascent - 1..=baseline).all(|y| owners.at(x, y) == 0);
        let changes = || owners.at(gap.start + 1, middle) != owners.at(gap.end - 2, middle);
        // A label may be as close to the text in its field as letters are to each other.
        let [before, after] = [gap.start - 1, gap.end].map(|x| owners.at(x, baseline - ascent - 1));
        let parts_surfaces = before != after && before.min(after) != 0 && gap.clone().any(is_border);
        parts_surfaces
            || (gap.len() as i32 > (ascent / 3).max(3)
                && ((gap.start + 1..gap.end - 1).any(is_border) || (gap.len() as i32 > ascent * 3 / 2 && changes())))
    };
    let mut runs = Vec::new();
    // A full stop is filled too.
    let is_icon = |glyph: &Glyph| glyph.bounds.height() * 10 >= ascent * 7 && glyph.is_filled(&surfaces.ink);
    let parts = split(line, |right, next| next.bounds.left - right > 2 * ascent || is_bordered(right, next));
    for part in parts.flat_map(|part| part.split(is_icon)).filter(|part| !part.is_empty()) {
        for part in without_icons(part) {
            let ascent = Metrics::of(part).ascent.max(ascent * 3 / 4) as f32;
            let has_gap = split(part, |right, next| (next.bounds.left - right) as f32 > 0.9 * ascent).nth(1).is_some();
            let widest = has_gap.then(|| pitch(part)).flatten().map_or(0.9 * ascent, |pitch| 2.0 * pitch);
            runs.extend(split(part, move |right, next| (next.bounds.left - right) as f32 > widest));
        }
    }
    runs
}

/// Sets apart each word that is one square shape, or a bar, and stands out above and below the letters.
fn without_icons(glyphs: &[Glyph]) -> Vec<&[Glyph]> {
    let Metrics { baseline, ascent } = Metrics::of(glyphs);
    if let Some(count) = leading_icon(glyphs) {
        return [vec![&glyphs[..count]], without_icons(&glyphs[count..])].concat();
    }
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for word in split(glyphs, |right, next| (next.bounds.left - right) * 4 > ascent) {
        let bounds = bounds_of(word);
        let (width, height) = (bounds.width(), bounds.height());
        let (before, after) = (&glyphs[start..end], &glyphs[end + word.len()..]);
        let others = if after.len() > before.len() { after } else { before };
        let is_square = width * 10 >= height * 7
            && width * 2 <= height * 3
            && word.iter().any(|glyph| glyph.bounds.width() * 10 >= width * 8);
        let stands_out = || {
            let own = if others.len() < 12 { Metrics::of(others) } else { Metrics { baseline, ascent } };
            let is_tall = if is_square { height * 100 >= own.ascent * 118 } else { height * 10 >= own.ascent * 17 };
            is_tall && bounds.bottom > own.baseline && bounds.top <= own.baseline - own.ascent
        };
        if others.len() >= 2 && (is_square || matches!(word, [bar] if bar.is_solid())) && stands_out() {
            parts.extend([before, word]);
            start = end + word.len();
        }
        end += word.len();
    }
    parts.push(&glyphs[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// How many glyphs make up an icon that stands close before its label. It must stand out more than a Q or an @ does.
fn leading_icon(glyphs: &[Glyph]) -> Option<usize> {
    let icon = split(glyphs, |right, next| next.bounds.left >= right).next()?;
    let (bounds, label) = (bounds_of(icon), &glyphs[icon.len()..(icon.len() + 12).min(glyphs.len())]);
    let Metrics { baseline, ascent } = Metrics::of(label);
    let has_tall_letters = label.iter().any(|glyph| {
        (glyph.bounds.bottom - baseline).abs() <= 1 && (ascent * 6..ascent * 9).contains(&(glyph.bounds.height() * 10))
    }) && (baseline - label.first()?.bounds.top) * 10 >= ascent * 9;
    let is_square = bounds.width() * 10 >= bounds.height() * 8 && bounds.width() * 10 <= bounds.height() * 13;
    let stands_out = bounds.height() >= ascent + 3 && bounds.bottom > baseline && bounds.top < baseline - ascent;
    (has_tall_letters && is_square && stands_out).then_some(icon.len())
}

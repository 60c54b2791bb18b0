//! Takes rules, frames, blocks and indicators out of the ink, and cuts the rest into connected pieces.

use crate::plane::{Bounds, Plane, Span, components, stretches};
use crate::surfaces::Surfaces;

/// Fainter ink neither makes a glyph nor joins two.
pub const MIN_INK: u8 = 26;

/// A letter, a part of one, or several that touch.
pub struct Glyph {
    pub bounds: Bounds,
    pub spans: Vec<Span>,
}

impl Glyph {
    pub fn area(&self) -> i32 {
        self.spans.iter().map(|span| span.bounds().width()).sum()
    }

    pub fn is_solid(&self) -> bool {
        self.area() == self.bounds.area()
    }

    /// Whether it is a filled shape, such as an icon or the arrow of a submenu, and not made of strokes.
    pub fn is_filled(&self, ink: &Plane<u8>) -> bool {
        let Bounds { left, top, right, bottom } = self.bounds;
        let (width, height) = (right - left, bottom - top);
        if height < 7 || self.spans.len() as i32 != height {
            return false;
        }
        let (x, y, reach) = ((left + right) / 2, (top + bottom) / 2, (height / 4).max(2));
        let is_even = |(own_x, own_y)| ink.at(own_x, own_y).abs_diff(ink.at(x, y)) < 8;
        let mut core = (y - reach..=y + reach).flat_map(|y| (x - reach..=x + reach).map(move |x| (x, y)));
        let widths: Vec<_> = self.spans.iter().map(|span| span.bounds().width()).collect();
        let (upper, lower) = widths.split_at(widths.len() / 2);
        let is_arrow = upper.is_sorted()
            && lower.iter().rev().is_sorted()
            && [upper[0], lower[lower.len() - 1]].iter().all(|end| end * 2 <= width)
            && width * 5 >= height * 2
            && self.area() * 2 >= self.bounds.area();
        is_arrow || (ink.at(x, y) >= MIN_INK && core.all(is_even))
    }
}

/// Also clears the ink of the rules and indicators that it finds.
pub fn find(surfaces: &mut Surfaces, scale: f32) -> Vec<Glyph> {
    erase_rules(&mut surfaces.ink, (40.0 * scale) as i32);
    let glyphs = connected(&inked_spans(&surfaces.ink)).filter(|glyph| glyph.bounds.height() as f32 <= 160.0 * scale);
    let (frames, mut glyphs): (Vec<_>, Vec<_>) = glyphs.partition(|glyph| is_frame(glyph, surfaces));
    glyphs.extend(frames.iter().flat_map(letters_on_frame));
    glyphs.retain(|glyph| !is_block(glyph, &surfaces.ink, scale));
    for inside in &surfaces.indicators {
        erase_indicator(*inside, &mut glyphs, &mut surfaces.ink, scale);
    }
    glyphs
}

fn connected(spans: &[Span]) -> impl Iterator<Item = Glyph> + use<> {
    let glyphs = components(spans, 1, |_, _| true).into_iter();
    glyphs.map(|spans| Glyph { bounds: Bounds::around(spans.iter().map(|span| span.bounds())), spans })
}

/// The letters that touch the straight side of a frame, as the last digit in a tight field does.
fn letters_on_frame(frame: &Glyph) -> Vec<Glyph> {
    let Bounds { left, top, bottom, .. } = frame.bounds;
    let mut heights = vec![0; frame.bounds.width() as usize];
    frame.spans.iter().flat_map(|span| span.columns()).for_each(|x| heights[x - left as usize] += 1);
    let is_side: Vec<_> = heights.iter().map(|height| height * 10 >= (bottom - top) * 9).collect();
    if !is_side.contains(&true) {
        return Vec::new();
    }
    let without_side = |span: &Span| {
        let (y, start) = (span.bounds().top, span.columns().start);
        let own = &is_side[start - left as usize..][..span.columns().len()];
        let parts = stretches(own, bool::eq).filter(move |part| !own[part.start]);
        parts.map(move |part| Span::new(y, start + part.start..start + part.end))
    };
    // Its corners reach to its ends.
    let is_letter = |own: Bounds| own.top > top && own.bottom < bottom && own.height() >= 6 && own.width() >= 4;
    let rest: Vec<_> = frame.spans.iter().flat_map(without_side).collect();
    connected(&rest).filter(|glyph| is_letter(glyph.bounds) && !glyph.is_solid()).collect()
}

/// With its rim and its mark. The gap that it leaves ends a run. Beside much larger letters it is a dot, and stays.
fn erase_indicator(inside: Bounds, glyphs: &mut Vec<Glyph>, ink: &mut Plane<u8>, scale: f32) {
    let (size, outer) = (inside.height(), inside.grown((2.0 * scale) as i32));
    let is_large_letter =
        |own: Bounds| own.height() * 2 > size * 5 && own.gap(inside) <= 2 * size && own.shared_rows(inside) >= -size;
    if glyphs.iter().any(|glyph| is_large_letter(glyph.bounds)) {
        return;
    }
    for glyph in glyphs.extract_if(.., |glyph| outer.union(glyph.bounds) == outer) {
        glyph.spans.iter().for_each(|span| ink.row_mut(span.bounds().top)[span.columns()].fill(0));
    }
}

fn inked_spans(ink: &Plane<u8>) -> Vec<Span> {
    let mut spans = Vec::new();
    for y in 0..ink.height {
        let row = ink.row(y);
        if row.iter().fold(0, |most, value| most.max(*value)) >= MIN_INK {
            let all = stretches(row, |one, next| (*one >= MIN_INK) == (*next >= MIN_INK));
            spans.extend(all.filter(|columns| row[columns.start] >= MIN_INK).map(|columns| Span::new(y, columns)));
        }
    }
    spans
}

/// Erases what is long, thin and straight, except where a letter crosses it.
fn erase_rules(ink: &mut Plane<u8>, min_length: i32) {
    let is_inked = |x: i32, y: i32| ink.at(x, y) >= MIN_INK;
    // Each is a first pixel, a step along the rule, and a length.
    let mut rules = Vec::new();
    for span in inked_spans(ink).iter().map(|span| span.bounds()) {
        rules.push(((span.left, span.top), (1, 0), span.width()));
        for x in span.columns().filter(|&x| !is_inked(x, span.top - 1)) {
            rules.push(((x, span.top), (0, 1), (span.top..).take_while(|&y| is_inked(x, y)).count() as i32));
        }
        while rules.last().is_some_and(|rule| rule.2 < min_length) {
            rules.pop();
        }
    }
    rules.retain(|&((x, y), (dx, dy), length)| {
        let is_thin_at = |along: i32| {
            let reach = |side: i32| {
                let is_on = |step: &i32| is_inked(x + along * dx + side * step * dy, y + along * dy + side * step * dx);
                (1..=length / 14).take_while(is_on).count() as i32
            };
            (reach(1) + reach(-1) + 1) * 14 <= length
        };
        length >= min_length && (1..8).filter(|eighth| is_thin_at(length * eighth / 8)).count() >= 3
    });
    let mut erased = Vec::new();
    for &((x, y), (dx, dy), length) in &rules {
        for (x, y) in (0..length).map(|along| (x + along * dx, y + along * dy)) {
            erased.push((x, y, dx, dy, ink.at(x, y)));
        }
    }
    erased.iter().for_each(|&(x, y, ..)| ink.set(x, y, 0));
    erased.retain(|&(x, y, dx, dy, _)| ink.at(x - dy, y - dx).min(ink.at(x + dy, y + dx)) >= 2 * MIN_INK);
    erased.iter().for_each(|&(x, y, .., value)| ink.set(x, y, value));
}

/// The specks of a photograph have none near them.
pub fn is_on_surface(glyph: &Glyph, surfaces: &Surfaces) -> bool {
    let Bounds { left, top, right, bottom } = glyph.bounds;
    let around = |step: i32| [(left - step, top), (right + step, bottom), (left, top - step), (right, bottom + step)];
    (1..=8).flat_map(around).any(|(x, y)| surfaces.owners.at(x, y) != 0)
}

/// A letter has one surface on both sides. The side of a button or a cell runs the whole way between two.
fn is_frame(glyph: &Glyph, surfaces: &Surfaces) -> bool {
    let divides = |span: &&Span| {
        let span = span.bounds();
        let owner = |from: i32, step: i32| {
            (0..6).map(|count| surfaces.owners.at(from + count * step, span.top)).find(|owner| *owner != 0)
        };
        let (left, right) = (owner(span.left - 1, -1), owner(span.right, 1));
        let is_lined = |owner: u16| glyph.bounds.height() * 10 >= surfaces.bounds[usize::from(owner)].height() * 9;
        left != right && left.into_iter().chain(right).any(is_lined)
    };
    glyph.spans.iter().filter(divides).count() * 10 >= glyph.spans.len() * 6
}

/// A terminal's cursor, filled or hollow, an empty check box or a swatch.
fn is_block(glyph: &Glyph, ink: &Plane<u8>, scale: f32) -> bool {
    let Bounds { left, top, right, bottom } = glyph.bounds;
    let (width, height) = (right - left, bottom - top);
    if (width as f32) < 5.0 * scale || (height as f32) < 10.0 * scale || width * 3 < height {
        return false;
    }
    let colour = ink.at(left, top);
    let is_even = |x: i32, y: i32| ink.at(x, y).abs_diff(colour) < 8;
    (left..right).all(|x| is_even(x, top) && is_even(x, bottom - 1))
        && (top..bottom).all(|y| is_even(left, y) && is_even(right - 1, y))
        && (glyph.is_solid() || glyph.area() == 2 * (width + height) - 4)
}

//! Finds the backgrounds in a picture, and how far each pixel stands out from its own.
//!
//! Text on a screen lies on flat colour or a gentle gradient. So a large connected area of one colour is a surface,
//! and the rest is ink, whatever the theme, and whichever rows are selected.

use crate::plane::{Bounds, Plane, Span, components, stretches};

pub type Colour = [u8; 4];

/// The step between neighbours, in any channel, that still counts as one colour.
const GRADIENT_STEP: u8 = 6;

pub struct Surfaces {
    /// For each pixel, its index in `bounds`, or 0 if it is of no surface.
    pub owners: Plane<u16>,
    pub bounds: Vec<Bounds>,
    /// How far each pixel is from the colour of its background.
    pub ink: Plane<u8>,
    /// The insides of what look like check boxes and radio buttons.
    pub indicators: Vec<Bounds>,
}

struct Pixels<'a> {
    colours: &'a [Colour],
    width: usize,
}

impl Pixels<'_> {
    fn row(&self, y: i32) -> &[Colour] {
        &self.colours[y as usize * self.width..][..self.width]
    }

    fn at(&self, x: i32, y: i32) -> Colour {
        self.row(y)[x as usize]
    }
}

fn is_alike(one: &Colour, other: &Colour) -> bool {
    one == other || (0..3).all(|channel| one[channel].abs_diff(other[channel]) <= GRADIENT_STEP)
}

/// The channels weigh the same, which also undoes subpixel antialiasing.
fn distance(one: Colour, other: Colour) -> u8 {
    ((0..3).map(|channel| u16::from(one[channel].abs_diff(other[channel]))).sum::<u16>() / 3) as u8
}

impl Surfaces {
    /// `scale` is the number of pixels in a point.
    pub fn of(colours: &[Colour], width: i32, height: i32, scale: f32) -> Self {
        let pixels = Pixels { colours, width: width as usize };
        let rows = (0..height).map(|y| stretches(pixels.row(y), is_alike).map(move |columns| Span::new(y, columns)));
        let regions = components(&rows.flatten().collect::<Vec<_>>(), 24, |above, below| {
            let x = (above.left.max(below.left) + above.right.min(below.right)) / 2;
            above.gap(below) < 0 && is_alike(&pixels.at(x, above.top), &pixels.at(x, below.top))
        });
        let mut found = Self {
            owners: Plane::new(width, height),
            bounds: vec![Bounds::NONE],
            ink: Plane::new(width, height),
            indicators: Vec::new(),
        };
        let whole = Bounds { left: 0, top: 0, right: width, bottom: height };
        for region in &regions {
            let bounds = Bounds::around(region.iter().map(|span| span.bounds()));
            if let Ok(owner) = u16::try_from(found.bounds.len())
                && is_surface(region, bounds, whole, &pixels, scale)
            {
                found.bounds.push(bounds);
                region.iter().for_each(|span| found.owners.row_mut(span.bounds().top)[span.columns()].fill(owner));
            }
        }
        found.indicators = regions.iter().filter_map(|region| found.indicator(region, &pixels, scale)).collect();
        (0..height).for_each(|y| found.measure_row(y, pixels.row(y)));
        (1..found.bounds.len()).for_each(|owner| found.reclaim_highlight(owner as u16, &pixels, scale));
        found
    }

    /// A small square, disc or diamond, perhaps with a mark in it. The background shows through a letter of that shape.
    fn indicator(&self, region: &[Span], pixels: &Pixels, scale: f32) -> Option<Bounds> {
        let around = |spans: &[Span]| Bounds::around(spans.iter().map(|span| span.bounds()));
        let (bounds, slack) = (around(region), (2.0 * scale) as i32);
        let Bounds { left, top, right, bottom } = bounds;
        let sizes = (8.0 * scale) as i32..(14.0 * scale) as i32;
        if !sizes.contains(&bounds.width())
            || !sizes.contains(&bounds.height())
            || (bounds.width() - bounds.height()).abs() > slack
        {
            return None;
        }
        let rows = region.chunk_by(|one, next| one.bounds().top == next.bounds().top).map(around);
        // The light side of a bevel may have the colour of the inside, and ends in a point.
        let rows: Vec<_> = rows.filter(|row| row.width() * 2 > slack).collect();
        let is_symmetric = rows.iter().zip(rows.iter().rev()).all(|(row, opposite)| {
            (row.left + row.right - left - right).abs() <= slack && (row.width() - opposite.width()).abs() <= slack
        });
        let is_convex = rows.len() as i32 + slack >= bounds.height()
            && rows[rows.len() / 2].width() + slack >= bounds.width()
            && rows.windows(2).all(|pair| (pair[0].width() - pair[1].width()).abs() <= 2 * slack);
        let corners = [left - 1 - slack, right + slack].map(|x| [(x, top - 1 - slack), (x, bottom + slack)]);
        let &(x, y) = corners.as_flattened().iter().find(|(x, y)| self.owners.at(*x, *y) != 0)?;
        let shows_ground = |row: &Bounds| row.columns().any(|own| is_alike(&pixels.at(own, row.top), &pixels.at(x, y)));
        (is_symmetric && is_convex && !rows.iter().any(shows_ground)).then_some(bounds)
    }

    /// The background of what lies between surfaces is whichever of the two is closer to it in colour.
    fn measure_row(&mut self, y: i32, colours: &[Colour]) {
        let (owners, ink) = (self.owners.row(y), self.ink.row_mut(y));
        for gap in stretches(owners, u16::eq).filter(|columns| owners[columns.start] == 0) {
            let sides = [gap.start.checked_sub(1), Some(gap.end)].map(|x| colours.get(x?).copied());
            for x in gap {
                ink[x] = sides.iter().flatten().map(|side| distance(colours[x], *side)).min().unwrap_or(u8::MAX);
            }
        }
    }

    /// Selected text often has the colour of the surface around the highlight, and runs into it where it touches the edge.
    fn reclaim_highlight(&mut self, owner: u16, pixels: &Pixels, scale: f32) {
        let bounds = self.bounds[usize::from(owner)];
        let corners = [bounds.left, bounds.right - 1].map(|x| [(x, bounds.top), (x, bounds.bottom - 1)]);
        let square = corners.as_flattened().iter().filter(|&&(x, y)| self.owners.at(x, y) == owner).count();
        if bounds.height() as f32 > 40.0 * scale || square < 3 {
            return;
        }
        let columns = bounds.left as usize..bounds.right as usize;
        let is_outer = |other: u16| other != 0 && self.bounds[usize::from(other)].height() > bounds.height();
        let inside = || bounds.rows().flat_map(|y| &self.owners.row(y)[columns.clone()]);
        let (own, outer) = (inside().filter(|other| **other == owner), inside().filter(|other| is_outer(**other)));
        if own.count() as i32 * 2 < bounds.area() || outer.count() as i32 * 6 > bounds.area() {
            return;
        }
        for y in bounds.rows() {
            let (owners, ink, colours) = (self.owners.row_mut(y), self.ink.row_mut(y), pixels.row(y));
            let Some(first) = columns.clone().find(|&x| owners[x] == owner) else { continue };
            let mut background = colours[first];
            for x in columns.clone() {
                if owners[x] == owner {
                    background = colours[x];
                } else if owners[x] == 0 || is_outer(owners[x]) {
                    (owners[x], ink[x]) = (0, distance(colours[x], background));
                }
            }
        }
    }
}

/// Whether an area of one colour is something to write on, and not a stroke of a large letter or a grid of lines.
fn is_surface(region: &[Span], bounds: Bounds, whole: Bounds, pixels: &Pixels, scale: f32) -> bool {
    let (width, height) = (bounds.width() as f32, bounds.height() as f32);
    let area = region.iter().map(|span| span.columns().len()).sum::<usize>() as f32;
    let fill = area / (width * height);
    let is_thick = || {
        let wide = region.iter().filter(|span| span.columns().len() >= 8).count();
        area > 5.0 * (width + height) && (fill > 0.25 || wide as f32 > height / 2.0)
    };
    // What is left of a window between its widgets is mostly thin, but has room for a label somewhere.
    let has_slab = || {
        let (length, depth) = ((40.0 * scale) as i32, (5.0 * scale) as i32);
        let starts = region.iter().map(|span| span.bounds());
        starts.filter(|own| own.width() >= length && own.top + depth <= bounds.bottom).any(|own| {
            let (left, colour) = (own.left + (own.width() - length) / 2, pixels.at(own.left, own.top));
            (own.top..own.top + depth).all(|y| (left..left + length).all(|x| is_alike(&pixels.at(x, y), &colour)))
        })
    };
    if area > 0.4 * whole.area() as f32 || (width.max(height) > 110.0 * scale && (is_thick() || has_slab())) {
        return true;
    }
    if width < 14.0 * scale || height < 9.0 * scale || fill < 0.4 || is_counter(bounds, pixels, scale) {
        return false;
    }
    let rows = || region.chunk_by(|one, next| one.bounds().top == next.bounds().top);
    let outline = rows().map(|row| Bounds::around(row.iter().map(|span| span.bounds())).width()).sum::<i32>() as f32;
    let is_whole = |row: &[Span]| row.iter().any(|span| span.columns().len() as f32 >= 0.75 * width);
    let has_lids = rows().take(3).any(is_whole) && rows().rev().take(3).any(is_whole);
    let is_box = has_lids && outline >= 0.95 * width * height;
    let most_spans = rows().map(<[Span]>::len).max().unwrap_or(0);
    // A bold B is nearly a box too, but it is upright and has more holes than a key with one character has ink.
    (is_box && (fill > 0.8 || width > 1.5 * height))
        || (most_spans >= 4 && fill > 0.6 && width > 1.2 * height)
        || (most_spans >= 4 && fill > 0.42 && width > 50.0 * scale && outline < 1.25 * area)
}

/// Whether it is the inside of a character such as 国: small, square, and of the colour that lies around it.
fn is_counter(bounds: Bounds, pixels: &Pixels, scale: f32) -> bool {
    let y = bounds.top + 1;
    let inner = pixels.at(bounds.left + 1, y);
    (bounds.width() as f32) < 24.0 * scale
        && bounds.width() * 2 < bounds.height() * 3
        && (2..6).any(|back| bounds.left >= back && is_alike(&pixels.at(bounds.left - back, y), &inner))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In a black shape of 11 by 11 pixels on white. `is_inked` is given the distances from its middle.
    fn indicators(is_inked: impl Fn(i32, i32) -> bool) -> usize {
        let places = (-20..20_i32).flat_map(|y| (-20..20_i32).map(move |x| (x.abs(), y.abs())));
        let colours: Vec<_> = places.map(|(x, y)| [if x.max(y) <= 5 && is_inked(x, y) { 0 } else { 255 }; 4]).collect();
        Surfaces::of(&colours, 40, 40, 1.0).indicators.len()
    }

    #[test]
    fn no_character_is_an_indicator() {
        assert_eq!(indicators(|x, y| x + y <= 7), 1, "a disc");
        assert_eq!(indicators(|x, y| (4..=7).contains(&(x + y))), 0, "an O");
        assert_eq!(indicators(|x, y| x <= 1 || y <= 1), 0, "a bold plus");
        assert_eq!(indicators(|x, y| x == 0 || y <= 1), 0, "a plus with a thin stem");
    }
}

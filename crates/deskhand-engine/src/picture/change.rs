//! Compares two pictures of a window, and tells a change of content from a caret or a focus ring.

use deskhand_model::{InWindow, Picture, Rect};

/// Out of 255. A hover, a shadow or a current line is tinted by less.
const CONTRAST: u8 = 40;
/// Changed points this close belong to one patch, which joins the strokes of a glyph and the dots of a ring.
const REACH: i32 = 2;
/// A caret or a ring is no thicker than this, even where two rings touch.
const LINE_THICKNESS: i32 = 4;
/// No caret is shorter than this.
const LINE_LENGTH: i32 = 11;
const TALLEST_CARET: i32 = 40;
const FEWEST_POINTS: usize = 8;
/// Bytes that are compared at once.
const STRETCH: usize = 4 * 32;

/// A part of a window at one moment, with a pixel for each point.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub area: Rect<InWindow>,
    rgba: Vec<u8>,
}

/// A frame that is kept for long. Most of a window is flat, so a stretch that repeats the one before is only counted.
pub struct PackedFrame {
    area: Rect<InWindow>,
    stretches: Box<[u8]>,
    counts: Box<[u32]>,
}

impl PackedFrame {
    pub fn of(frame: &Frame) -> Self {
        let (mut stretches, mut counts) = (Vec::new(), Vec::new());
        for same in Vec::from_iter(frame.rgba.chunks(STRETCH)).chunk_by(|one, next| one == next) {
            stretches.extend_from_slice(same[0]);
            counts.push(same.len() as u32);
        }
        Self { area: frame.area, stretches: stretches.into(), counts: counts.into() }
    }

    pub fn unpacked(&self) -> Frame {
        let mut rgba = Vec::with_capacity(4 * self.area.area() as usize);
        for (stretch, count) in self.stretches.chunks(STRETCH).zip(&self.counts) {
            (0..*count).for_each(|_| rgba.extend_from_slice(stretch));
        }
        Frame { area: self.area, rgba }
    }
}

/// The points of an area that have changed.
pub struct Difference {
    area: Rect<InWindow>,
    changed: Vec<bool>,
    /// Where `changed` was ever set. Most of a window is unchanged, and need not be searched.
    places: Vec<(i32, i32)>,
}

impl Frame {
    /// `picture` is of the whole window. `None` if it has nothing of the area.
    pub fn of(picture: &Picture, area: Rect<InWindow>) -> Option<Self> {
        let part = picture.cropped(area.on_screen(picture.area))?;
        let area = part.area.in_window(picture.area);
        let (width, height) = (area.width as usize, area.height as usize);
        if part.width as usize == width && part.height as usize == height {
            return Some(Self { area, rgba: part.rgba });
        }
        let columns: Vec<_> = (0..width).map(|x| x * part.width as usize / width).collect();
        let (pixels, mut points) = (part.rgba.as_chunks::<4>().0, Vec::with_capacity(width * height));
        for y in 0..height {
            let line = &pixels[y * part.height as usize / height * part.width as usize..];
            points.extend(columns.iter().map(|x| line[*x]));
        }
        Some(Self { area, rgba: points.into_flattened() })
    }

    fn line(&self, part: Rect<InWindow>, y: i32) -> &[u8] {
        &self.rgba[4 * ((y - self.area.y) * self.area.width + part.x - self.area.x) as usize..]
            [..4 * part.width as usize]
    }

    pub fn colour(&self, x: i32, y: i32) -> Option<[u8; 3]> {
        let at = 4 * index(self.area, x, y)?;
        Some([self.rgba[at], self.rgba[at + 1], self.rgba[at + 2]])
    }

    /// The points at which it differs from every one of `others`, apart from those in `hidden`.
    pub fn difference(&self, others: &[&Self], hidden: &[Rect<InWindow>]) -> Difference {
        let shared = others.iter().try_fold(self.area, |shared, other| shared.intersect(other.area));
        let area = shared.unwrap_or_default();
        let mut found = Difference { area, changed: vec![false; area.area() as usize], places: Vec::new() };
        let Some((first, rest)) = others.split_first() else { return found };
        for y in (area.y..area.bottom()).filter(|y| self.line(area, *y) != first.line(area, *y)) {
            let stretches = self.line(area, y).chunks(STRETCH).zip(first.line(area, y).chunks(STRETCH));
            for (left, (own, other)) in (area.x..).step_by(STRETCH / 4).zip(stretches) {
                let pairs =
                    (left..).zip(own.chunks(4).zip(other.chunks(4))).take(if own == other { 0 } else { STRETCH });
                for (x, (own, _)) in pairs.filter(|(_, (own, other))| differ(own, other)) {
                    if rest.iter().all(|frame| frame.colour(x, y).is_some_and(|other| differ(own, &other)))
                        && !hidden.iter().any(|part| part.encloses(Rect::new(x, y, 1, 1)))
                    {
                        found.set(x, y, true);
                        found.places.push((x, y));
                    }
                }
            }
        }
        found
    }
}

fn differ(own: &[u8], other: &[u8]) -> bool {
    own[0].abs_diff(other[0]).max(own[1].abs_diff(other[1])).max(own[2].abs_diff(other[2])) > CONTRAST
}

fn index(area: Rect<InWindow>, x: i32, y: i32) -> Option<usize> {
    let (x, y) = (x - area.x, y - area.y);
    (x >= 0 && y >= 0 && x < area.width && y < area.height).then(|| (y * area.width + x) as usize)
}

impl Difference {
    fn has(&self, x: i32, y: i32) -> bool {
        index(self.area, x, y).is_some_and(|index| self.changed[index])
    }

    fn set(&mut self, x: i32, y: i32, value: bool) {
        if let Some(index) = index(self.area, x, y) {
            self.changed[index] = value;
        }
    }

    pub fn touches(&self, part: Rect<InWindow>) -> bool {
        (part.y..part.bottom()).any(|y| (part.x..part.right()).any(|x| self.has(x, y)))
    }

    /// What is in both.
    pub fn and(mut self, other: &Self) -> Self {
        for (x, y) in self.places.clone() {
            self.set(x, y, other.has(x, y));
        }
        self
    }

    /// The bounds of each patch that cannot be a caret or a focus ring.
    pub fn patches(mut self) -> Vec<Rect<InWindow>> {
        /// A page that scrolls or a film is not worth telling apart.
        const SWEEPING: usize = 20_000;
        let places: Vec<_> = std::mem::take(&mut self.places).into_iter().filter(|(x, y)| self.has(*x, *y)).collect();
        let lines: Vec<_> = match places.len() {
            SWEEPING.. if places.iter().step_by(64).filter(|(x, y)| !self.is_on_line(*x, *y)).count() > 64 => {
                return bounds(&places).into_iter().collect();
            }
            _ => places.iter().filter(|(x, y)| self.is_on_line(*x, *y)).collect(),
        };
        lines.into_iter().for_each(|(x, y)| self.set(*x, *y, false));
        places.into_iter().filter_map(|start| content_bounds(&self.take_patch(start))).collect()
    }

    fn is_on_line(&self, x: i32, y: i32) -> bool {
        let run = |dx: i32, dy: i32| {
            let side = |sign: i32| {
                (1..LINE_LENGTH).take_while(|step| self.has(x + sign * step * dx, y + sign * step * dy)).count() as i32
            };
            1 + side(1) + side(-1)
        };
        let (across, down) = (run(1, 0), run(0, 1));
        across.max(down) >= LINE_LENGTH && across.min(down) <= LINE_THICKNESS
    }

    fn take_patch(&mut self, start: (i32, i32)) -> Vec<(i32, i32)> {
        let (mut patch, mut next) = (Vec::from_iter(self.has(start.0, start.1).then_some(start)), 0);
        self.set(start.0, start.1, false);
        while let Some(&(x, y)) = patch.get(next) {
            for y in y - REACH..=y + REACH {
                for x in x - REACH..=x + REACH {
                    if self.has(x, y) {
                        self.set(x, y, false);
                        patch.push((x, y));
                    }
                }
            }
            next += 1;
        }
        patch
    }
}

fn bounds(points: &[(i32, i32)]) -> Option<Rect<InWindow>> {
    points.iter().map(|(x, y)| Rect::new(*x, *y, 1, 1)).reduce(Rect::union)
}

fn content_bounds(patch: &[(i32, i32)]) -> Option<Rect<InWindow>> {
    let whole = bounds(patch).filter(|_| patch.len() >= FEWEST_POINTS)?;
    let side = whole.width.min(whole.height);
    let core = whole.grown(-side / 4);
    let is_ring = side > LINE_LENGTH && !patch.iter().any(|(x, y)| core.encloses(Rect::new(*x, *y, 1, 1)));
    // What is left of a round ring without its straight sides is its corners, each of them one thin stroke.
    let is_stroke = side <= LINE_THICKNESS || (whole.width.abs_diff(whole.height) <= 1 && is_arc(patch, whole));
    // A block caret that has moved by one cell has changed two.
    let is_block = (LINE_LENGTH..=TALLEST_CARET).contains(&whole.height)
        && 3 * whole.width <= 4 * whole.height
        && 5 * patch.len() as i64 >= 4 * whole.area();
    (!is_ring && !is_stroke && !is_block).then_some(whole)
}

/// Whether all of a patch lies on a quarter of a circle.
fn is_arc(patch: &[(i32, i32)], whole: Rect<InWindow>) -> bool {
    let is_around = |(left, top): (i32, i32)| {
        patch.iter().all(|(x, y)| f64::from(x - left).hypot(f64::from(y - top)) >= f64::from(whole.width) * 0.6)
    };
    let (right, bottom) = (whole.right() - 1, whole.bottom() - 1);
    [(whole.x, whole.y), (right, whole.y), (whole.x, bottom), (right, bottom)].into_iter().any(is_around)
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Black where `is_inked`, on white.
    pub fn frame(is_inked: impl Fn(i32, i32) -> bool) -> Frame {
        shaded(|x, y| if is_inked(x, y) { 0 } else { 255 })
    }

    pub fn shaded(shade: impl Fn(i32, i32) -> u8) -> Frame {
        let mut rgba = vec![255; 4 * 300 * 200];
        for at in 0..300 * 200 {
            match shade(at % 300, at / 300) {
                255 => {}
                shade => rgba[4 * at as usize..][..3].fill(shade),
            }
        }
        Frame { area: Rect::new(0, 0, 300, 200), rgba }
    }

    pub fn within(x: i32, y: i32, [left, top, width, height]: [i32; 4]) -> bool {
        (left..left + width).contains(&x) && (top..top + height).contains(&y)
    }

    fn ring(x: i32, y: i32, [left, top, width, height]: [i32; 4], thickness: i32) -> bool {
        let inner = [left + thickness, top + thickness, width - 2 * thickness, height - 2 * thickness];
        within(x, y, [left, top, width, height]) && !within(x, y, inner)
    }

    fn count(is_inked: impl Fn(i32, i32) -> bool) -> usize {
        frame(is_inked).difference(&[&frame(|_, _| false)], &[]).patches().len()
    }

    #[test]
    fn carets_are_no_content() {
        for caret in
            [[20, 20, 1, 15], [20, 20, 2, 15], [20, 20, 8, 2], [20, 20, 6, 13], [20, 20, 12, 13], [9, 9, 10, 22]]
        {
            assert_eq!(count(|x, y| within(x, y, caret)), 0, "{caret:?}");
        }
        assert_eq!(count(|x, y| ring(x, y, [20, 20, 6, 13], 1)), 0);
        assert_eq!(count(|x, y| ring(x, y, [20, 20, 6, 13], 1) || ring(x, y, [26, 20, 6, 13], 1)), 0);
    }

    #[test]
    fn focus_rings_are_no_content() {
        assert_eq!(count(|x, y| ring(x, y, [20, 20, 80, 24], 1) && (x + y) % 2 == 0), 0);
        assert_eq!(count(|x, y| ring(x, y, [20, 20, 80, 24], 2) || ring(x, y, [20, 44, 80, 24], 2)), 0);
        assert_eq!(count(|x, y| ring(x, y, [20, 20, 80, 24], 2) || within(x, y, [23, 24, 2, 15])), 0);
        for (radius, thickness) in [(4, 1), (6, 2), (8, 2), (12, 2), (15, 3)] {
            let round = |x: i32, y: i32| {
                let (dx, dy) = (x - x.clamp(20 + radius, 140 - radius), y - y.clamp(20 + radius, 60 - radius));
                ((radius - thickness).pow(2) + 1..=radius.pow(2)).contains(&(dx * dx + dy * dy))
            };
            assert_eq!(count(round), 0, "{radius}");
        }
    }

    #[test]
    fn a_glyph_a_selected_row_and_a_new_page_are_content() {
        let glyph = |x, y| within(x, y, [30, 26, 6, 10]) && (x + y) % 3 == 0;
        assert_eq!(count(glyph), 1);
        assert_eq!(count(|x, y| glyph(x, y) || ring(x, y, [20, 20, 80, 24], 2)), 1);
        assert_eq!(count(|x, y| within(x, y, [20, 20, 200, 18])), 1);
        assert_eq!(count(|_, _| true), 1);
    }

    #[test]
    fn a_packed_frame_is_small_and_loses_nothing() {
        let page = frame(|x, y| within(x, y, [30, 26, 60, 10]) && (x + y) % 3 == 0);
        let odd = Frame { area: Rect::new(0, 0, 7, 9), rgba: (0..252).collect() };
        assert!([&page, &odd].iter().all(|own| PackedFrame::of(own).unpacked() == **own));
        assert!(PackedFrame::of(&page).stretches.len() < page.rgba.len() / 10);
    }

    #[test]
    fn a_doubled_picture_is_measured_in_points() {
        let doubled = |width: u32| {
            let is_inked = |at: u32| (40..40 + width).contains(&(at % 200)) && (20..50).contains(&(at / 200));
            let rgba = (0..200 * 100).flat_map(|at| [if is_inked(at) { 0 } else { 255 }; 4]).collect();
            let picture = Picture { area: Rect::new(7, 7, 100, 50), width: 200, height: 100, rgba };
            Frame::of(&picture, Rect::new(10, 5, 200, 200)).unwrap()
        };
        assert_eq!(doubled(6).difference(&[&doubled(0)], &[]).patches(), []);
        assert_eq!(doubled(100).difference(&[&doubled(0)], &[]).patches(), [Rect::new(20, 10, 50, 15)]);
    }
}

//! Rectangles and grids of pixels, and connected components of their runs.

use std::ops::Range;

/// A rectangle of pixels. `right` and `bottom` lie just outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    /// What `union` leaves unchanged.
    pub const NONE: Self = Self { left: i32::MAX, top: i32::MAX, right: 0, bottom: 0 };

    pub fn around(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::NONE, Self::union)
    }

    /// Around the pixels of which something holds.
    pub fn where_holds(columns: Range<i32>, rows: Range<i32>, holds: impl Fn(i32, i32) -> bool) -> Option<Self> {
        let rows = rows.filter_map(|y| {
            let mut found = columns.clone().filter(|&x| holds(x, y));
            let left = found.next()?;
            Some(Self { left, top: y, right: found.next_back().unwrap_or(left) + 1, bottom: y + 1 })
        });
        rows.reduce(Self::union)
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn area(self) -> i32 {
        self.width() * self.height()
    }

    pub fn columns(self) -> Range<i32> {
        self.left..self.right
    }

    pub fn rows(self) -> Range<i32> {
        self.top..self.bottom
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn grown(self, by: i32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    /// Negative for the distance between them.
    pub fn shared_rows(self, other: Self) -> i32 {
        self.bottom.min(other.bottom) - self.top.max(other.top)
    }

    /// The columns between them, or negative for those that they share.
    pub fn gap(self, other: Self) -> i32 {
        self.left.max(other.left) - self.right.min(other.right)
    }
}

/// A value for each pixel. Beyond its edges is the default value.
pub struct Plane<T> {
    pub width: i32,
    pub height: i32,
    pub values: Vec<T>,
}

impl<T: Copy + Default> Plane<T> {
    pub fn new(width: i32, height: i32) -> Self {
        Self { width, height, values: vec![T::default(); width as usize * height as usize] }
    }

    pub fn at(&self, x: i32, y: i32) -> T {
        let is_inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if is_inside { self.row(y)[x as usize] } else { T::default() }
    }

    pub fn set(&mut self, x: i32, y: i32, value: T) {
        self.row_mut(y)[x as usize] = value;
    }

    pub fn row(&self, y: i32) -> &[T] {
        &self.values[y as usize * self.width as usize..][..self.width as usize]
    }

    pub fn row_mut(&mut self, y: i32) -> &mut [T] {
        &mut self.values[y as usize * self.width as usize..][..self.width as usize]
    }
}

impl Plane<u8> {
    /// Around the values of at least `least` in these columns.
    pub fn bounds_of(&self, columns: Range<i32>, least: u8) -> Option<Bounds> {
        Bounds::where_holds(columns, 0..self.height, |x, y| self.at(x, y) >= least)
    }
}

/// Pixels side by side in one row.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    y: u16,
    left: u16,
    right: u16,
}

impl Span {
    pub fn new(y: i32, columns: Range<usize>) -> Self {
        Self { y: y as u16, left: columns.start as u16, right: columns.end as u16 }
    }

    pub fn bounds(self) -> Bounds {
        let top = i32::from(self.y);
        Bounds { left: self.left.into(), top, right: self.right.into(), bottom: top + 1 }
    }

    pub fn columns(self) -> Range<usize> {
        self.left.into()..self.right.into()
    }
}

/// Cuts a row wherever neighbours do not belong `together`.
pub fn stretches<T>(row: &[T], together: impl FnMut(&T, &T) -> bool) -> impl Iterator<Item = Range<usize>> {
    row.chunk_by(together).scan(0, |end, chunk| {
        *end += chunk.len();
        Some(*end - chunk.len()..*end)
    })
}

/// Gathers spans, which are in reading order, into connected components of at least `min_area` pixels, each again in
/// reading order. `joins` is asked about each span and those in the row above that touch it, even by a corner.
pub fn components(spans: &[Span], min_area: u32, joins: impl Fn(Bounds, Bounds) -> bool) -> Vec<Vec<Span>> {
    fn root(parents: &mut [u32], mut index: usize) -> usize {
        while parents[index] as usize != index {
            parents[index] = parents[parents[index] as usize];
            index = parents[index] as usize;
        }
        index
    }
    let mut parents: Vec<u32> = (0..spans.len() as u32).collect();
    let mut first = 0;
    for (index, span) in spans.iter().enumerate() {
        while (spans[first].y + 1, spans[first].right) < (span.y, span.left) {
            first += 1;
        }
        for above in (first..).take_while(|&above| spans[above].y < span.y && spans[above].left <= span.right) {
            if joins(spans[above].bounds(), span.bounds()) {
                let (one, other) = (root(&mut parents, above), root(&mut parents, index));
                parents[one.max(other)] = one.min(other) as u32;
            }
        }
    }
    // A root is the first span of its component. Its slot holds the area, and then the place in the result.
    let mut slots = vec![0_u32; spans.len()];
    for (index, span) in spans.iter().enumerate() {
        slots[root(&mut parents, index)] += span.columns().len() as u32;
    }
    let mut found: Vec<Vec<Span>> = Vec::new();
    for (index, span) in spans.iter().enumerate() {
        let root = root(&mut parents, index);
        if root == index && slots[root] >= min_area {
            slots[root] = found.len() as u32;
            found.push(Vec::new());
        } else if root == index {
            slots[root] = u32::MAX;
        }
        if let Some(component) = found.get_mut(slots[root] as usize) {
            component.push(*span);
        }
    }
    found
}

//! Converts between a toolkit's coordinates and window coordinates.

use crate::toolkits::{Extents, Toolkit};
use deskhand_model::{InWindow, OnScreen, Point, Rect, Window};

/// Wayland's scales are multiples of one over this.
pub const SCALE_STEPS: f64 = 120.0;

/// A window, with the other rectangles that a toolkit may report as its bounds.
pub struct Placement<'a> {
    pub window: &'a Window,
    /// The window's bounds including its shadow.
    pub client: Rect<OnScreen>,
    pub protocol: Protocol,
}

/// How an app talks to the display server, which decides what its coordinates mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    /// A point is a pixel.
    X11,
    /// The compositor may give X11 apps several pixels for each point, as GNOME 50 does on a scaled screen.
    Xwayland,
    /// `scale` is the points for each of the toolkit's units.
    Wayland { scale: f64 },
}

/// Maps a toolkit's units to points in the window.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub(super) scale: f64,
    /// The points for each of the app's pixels, where that is known.
    pub(super) pixel: Option<f64>,
    pub(super) dx: i32,
    pub(super) dy: i32,
    /// False if the toolkit's origin had to be guessed.
    pub certain: bool,
    /// The window, in the toolkit's units.
    pub window: Extents,
}

/// Toolkits report an element without a position at or near -2³¹. For a window that is closing on a scaled screen, GTK 3.24
/// has given other numbers of that order, which overflow when they are scaled.
pub fn has_position(x: i32, y: i32) -> bool {
    const FARTHEST: u32 = 1 << 28;
    x.unsigned_abs().max(y.unsigned_abs()) < FARTHEST
}

impl Placement<'_> {
    /// Whether the toolkit is ignorant of the window's position on the screen.
    pub fn is_local(&self) -> bool {
        matches!(self.protocol, Protocol::Wayland { .. })
    }

    /// Points per unit of a toolkit that reports this width for the window.
    pub(super) fn scale(&self, width: i32) -> f64 {
        /// Borders and rounding make a ratio miss by this much.
        const SLACK: f64 = 0.06;
        if let Protocol::Wayland { scale } = self.protocol {
            return scale;
        }
        let ratio = |rect: Rect<OnScreen>| f64::from(rect.width) / f64::from(width.max(1));
        let whole = |ratio: f64| {
            Some(ratio.round()).filter(|whole| (1.0..=4.0).contains(whole) && (ratio - whole).abs() < SLACK * whole)
        };
        let shrunk = || whole(ratio(self.client).recip()).filter(|_| self.protocol == Protocol::Xwayland);
        let fraction = Some(ratio(self.client)).filter(|ratio| (1.0..4.0).contains(ratio));
        let ratios = [self.client, self.window.frame, self.window.bounds].map(ratio);
        ratios.into_iter().find_map(whole).or_else(|| shrunk().map(f64::recip)).or(fraction).unwrap_or(1.0)
    }

    /// The size of a Wayland window in its toolkit's units.
    pub(super) fn size_in_units(&self) -> [i32; 2] {
        let Rect { width, height, .. } = self.window.bounds;
        [width, height].map(|points| (f64::from(points) / self.scale(width)).round() as i32)
    }

    /// Whether the extents match this window's size, and whether they match its position too.
    pub(super) fn fits(&self, (x, y, width, height): Extents) -> (bool, bool) {
        let scale = self.scale(width);
        let near =
            |units: i32, pixels: i32, slack: f64| (f64::from(units) * scale - f64::from(pixels)).abs() <= slack * scale;
        let sized = |rect: &Rect<OnScreen>| near(width, rect.width, 12.0) && near(height, rect.height, 12.0);
        let rects = [self.client, self.window.frame, self.window.bounds];
        (rects.iter().any(sized), rects.iter().any(|rect| sized(rect) && near(x, rect.x, 2.0) && near(y, rect.y, 2.0)))
    }
}

impl Mapping {
    /// `None` where the toolkit does not know. A known rectangle may be empty.
    pub fn rect(&self, (x, y, width, height): Extents) -> Option<Rect<InWindow>> {
        let scaled = |units: i32| (f64::from(units) * self.scale).round() as i32;
        let known = has_position(x, y) && width >= 0 && height >= 0;
        known.then(|| Rect::new(scaled(x), scaled(y), scaled(width), scaled(height)).moved(self.dx, self.dy))
    }

    pub fn units(&self, point: Point<InWindow>) -> (i32, i32) {
        let unscaled = |pixels: i32| (f64::from(pixels) / self.scale) as i32;
        (unscaled(point.x.saturating_sub(self.dx)), unscaled(point.y.saturating_sub(self.dy)))
    }

    /// The mapping for a web page, given its extents and those of the widget that hosts it.
    pub fn in_page(self, toolkit: &Toolkit, page_and_host: Option<(Extents, Extents)>) -> Self {
        if !toolkit.windows.pages_in_pixels {
            return self;
        }
        let measured =
            || self.scale / page_and_host.and_then(|(page, host)| pixels_per_unit(page, host)).unwrap_or(1.0);
        let scale = self.pixel.unwrap_or_else(measured);
        Self { scale, pixel: Some(scale), ..self }
    }

    /// The mapping for content whose origin is the corner of the widget that hosts it.
    pub fn inside(self, host: Rect<InWindow>) -> Self {
        Self { dx: host.x, dy: host.y, ..self }
    }

    pub fn moved_by_units(self, dx: i32, dy: i32) -> Self {
        let scaled = |units: i32| (f64::from(units) * self.scale).round() as i32;
        self.moved(scaled(dx), scaled(dy))
    }

    pub fn moved(self, dx: i32, dy: i32) -> Self {
        Self { dx: self.dx.saturating_add(dx), dy: self.dy.saturating_add(dy), ..self }
    }
}

/// The screen's scale does not tell: an app draws at that rounded up unless both it and the compositor know fractions.
/// But a page fills its host, except for a moment after a resize, when only their corners agree.
fn pixels_per_unit(page: Extents, host: Extents) -> Option<f64> {
    let ratio = |pixels: i32, units: i32| (pixels > 0 && units > 0).then(|| f64::from(pixels) / f64::from(units));
    let across = ratio(page.2, host.2).filter(|ratio| (f64::from(host.3) * ratio - f64::from(page.3)).abs() <= 4.0);
    across
        .or(ratio(page.1, host.1))
        .map(|ratio| (ratio * SCALE_STEPS).round() / SCALE_STEPS)
        .filter(|ratio| *ratio > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskhand_model::{App, WindowId};

    #[test]
    fn only_xwayland_shrinks_an_app() {
        let app = App { name: "app".into(), pid: 1, aliases: Vec::new() };
        let window = &Window::new(WindowId(1), String::new(), app, Rect::new(10, 10, 400, 300));
        let scales =
            |protocol| [200, 398, 800].map(|width| Placement { window, client: window.bounds, protocol }.scale(width));
        assert_eq!(scales(Protocol::X11), [2.0, 1.0, 1.0]);
        assert_eq!(scales(Protocol::Xwayland), [2.0, 1.0, 0.5]);
    }

    #[test]
    fn a_place_near_either_end_of_the_numbers_is_none() {
        let mapping = Mapping { scale: 2.0, pixel: None, dx: 0, dy: 0, certain: true, window: (0, 0, 400, 300) };
        for far in [i32::MIN, i32::MIN / 2 + 26, i32::MAX - 26] {
            assert_eq!((mapping.rect((far, 0, 9, 9)), mapping.rect((0, far, 9, 9))), (None, None), "{far}");
        }
        assert_eq!(mapping.rect((0, -5_000_000, 9, 9)), Some(Rect::new(0, -10_000_000, 18, 18)));
    }

    #[test]
    fn a_page_is_measured_against_its_host() {
        assert_eq!(pixels_per_unit((20, 121, 1211, 789), (16, 97, 968, 631)), Some(1.25));
        assert_eq!(pixels_per_unit((32, 194, 1936, 1262), (16, 97, 700, 631)), Some(2.0));
        assert_eq!(pixels_per_unit((0, 0, 0, 0), (0, 0, 700, 631)), None);
    }
}

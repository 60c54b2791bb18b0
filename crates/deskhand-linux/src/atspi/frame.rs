//! Ties a window of the display to its accessible, and a toolkit's coordinates to ours.

use super::app::{App, Link, gone};
use super::object::Object;
use crate::dbus::Batch;
use crate::toolkits::native::State;
use crate::toolkits::{Coordinates, Decoration, Extents, Toolkit};
use deskhand_model::{Deadline, InWindow, OnScreen, Point, Rect, Result, Window};
use std::sync::Arc;

/// Toolkits put what has no place at -2³¹, or nearly.
const NOWHERE: i32 = -(1 << 30);

#[derive(Clone)]
pub struct Frame {
    pub(super) app: Arc<App>,
    pub(super) object: Object,
    pub toolkit: &'static Toolkit,
}

/// A window, with the other rectangles that a toolkit may take for its own.
pub struct Placement<'a> {
    pub window: &'a Window,
    /// With its shadow.
    pub client: Rect<OnScreen>,
    /// Its toolkit does not know where it is, and counts in the units of its bounds, as on Wayland.
    pub local: bool,
}

/// Maps a toolkit's units to points in the window.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    scale: f64,
    dx: i32,
    dy: i32,
    /// False if the toolkit may count from some other corner than we take it to.
    pub certain: bool,
    /// The window, in the toolkit's units.
    pub window: Extents,
}

/// A child of an app's root: a window, a dialog or a popup.
pub(super) struct TopLevel {
    pub object: Object,
    pub name: String,
    pub state: State,
    pub extents: Option<Extents>,
}

impl Frame {
    /// The toolkit that answers for an object of this window.
    pub(super) fn toolkit_of(&self, object: &Object) -> &'static Toolkit {
        self.app.embedded.lock().get(&object.bus).copied().unwrap_or(self.toolkit)
    }

    /// With `strict`, the title must match, because the process does not.
    pub(super) fn find(
        app: Arc<App>,
        place: &Placement,
        twins_before: usize,
        strict: bool,
        deadline: &Deadline,
    ) -> Result<Option<Self>> {
        let mut link = app.link(deadline)?;
        let top_levels = top_levels(&mut link)?;
        let knows_place = app.toolkit.windows.coordinates == Coordinates::Screen;
        let score = |top: &TopLevel| {
            let title = &place.window.title;
            // Qt leaves the app's name out of a title, and Chromium adds the profile's.
            let titled = match &top.name {
                name if name == title => 2,
                name if !name.is_empty()
                    && !title.is_empty()
                    && (title.starts_with(name) || name.starts_with(title)) =>
                {
                    1
                }
                _ => 0,
            };
            let (sized, placed) = top.extents.map_or((false, false), |extents| place.fits(extents));
            let shown = top.state.contains(State::SHOWING)
                || !app.toolkit.tree.reports_showing
                || place.window.minimized
                || !place.window.on_screen;
            // With some scale, many a window has the size of another.
            let unplaceable = top.name.is_empty() || !knows_place;
            let fits =
                shown && if strict { titled == 2 && sized } else { titled > 0 || placed || (sized && unplaceable) };
            fits.then_some((placed && knows_place, titled, sized))
        };
        let Some(best) = top_levels.iter().filter_map(score).max() else { return Ok(None) };
        // Toolkits list their windows by age, which is all that tells twins apart when they report no position.
        let equals: Vec<_> = top_levels.iter().filter(|top| score(top) == Some(best)).collect();
        let object = equals[twins_before.min(equals.len() - 1)].object.clone();
        if app.toolkit.windows.builds_tree_on_demand {
            link.ask_each([&app.root, &object], |batch, object| object.relations(batch))?;
        }
        let embedded = link.ask(|batch| object.role(batch))?.and_then(app.toolkit.embeds);
        drop(link);
        Ok(Some(Self { toolkit: embedded.unwrap_or(app.toolkit), app, object }))
    }

    pub(super) fn mapping(&self, link: &mut Link, place: &Placement) -> Result<Mapping> {
        let coordinates = self.toolkit.windows.coordinates;
        let extents = link.ask(|batch| self.object.extents(batch, coordinates))?;
        let (x, y, width, height) = extents.ok_or_else(gone)?;
        if place.local && coordinates == Coordinates::Screen {
            return self.local_mapping(link, place.window, (x, y, width, height));
        }
        let scale = place.scale(width);
        let scaled = |units: i32| (f64::from(units) * scale).round() as i32;
        let content = place.window.bounds;
        let (dx, dy) = match coordinates {
            // Its coordinates begin inside a border that is equally wide all round.
            Coordinates::Window => {
                let border = |own: i32, units| (own - scaled(units)).max(0) / 2;
                (border(content.width, width) - scaled(x), border(content.height, height) - scaled(y))
            }
            Coordinates::Screen => (-content.x, -content.y),
        };
        Ok(Mapping { scale, dx, dy, certain: true, window: (x, y, width, height) })
    }

    /// A window that draws its own frame has a shadow that the compositor does not count, or a title bar that it does.
    fn local_mapping(&self, link: &mut Link, window: &Window, (x, y, width, height): Extents) -> Result<Mapping> {
        let (wider, taller) = (window.bounds.width - width, window.bounds.height - height);
        let corner = match self.toolkit.windows.decoration {
            _ if (wider, taller) == (0, 0) => Some((x, y)),
            Decoration::LeftOut if (0..=taller).contains(&wider) => Some((x - wider / 2, y - (taller - wider / 2))),
            // Its title bar and its content fill what is inside the shadow.
            Decoration::Shadow => {
                let children = link.ask(|batch| self.object.children(batch))?.unwrap_or_default();
                let extents = link.ask_each(&children, |batch, child| child.extents(batch, Coordinates::Screen))?;
                let corners = extents
                    .into_iter()
                    .flatten()
                    .filter(|(x, _, width, _)| *x > NOWHERE && *width == window.bounds.width);
                corners.map(|(x, y, ..)| (x, y)).min()
            }
            _ => None,
        };
        let (left, top) = corner.unwrap_or((x - wider / 2, y - taller / 2));
        Ok(Mapping { scale: 1.0, dx: -left, dy: -top, certain: corner.is_some(), window: (x, y, width, height) })
    }

    pub(super) fn of(app: Arc<App>, object: Object) -> Self {
        Self { toolkit: app.toolkit, app, object }
    }

    /// Returns once the app has been round its main loop, and so has taken in the input that had reached it.
    pub fn catch_up(&self, deadline: &Deadline) -> Result<()> {
        let mut link = self.app.link(deadline)?;
        (0..2).try_for_each(|_| link.ask(|batch| self.object.state(batch)).map(drop))
    }
}

pub(super) fn top_levels(link: &mut Link) -> Result<Vec<TopLevel>> {
    let app = link.app;
    let mut children = link.ask(|batch| app.root.children(batch))?.unwrap_or_default();
    children.retain(Object::exists);
    let mut batch = Batch::default();
    let mut ask = |top: &Object| {
        (top.name(&mut batch), top.state(&mut batch), top.extents(&mut batch, app.toolkit.windows.coordinates))
    };
    let pending: Vec<_> = children.iter().map(&mut ask).collect();
    let replies = link.run(&batch)?;
    let read = children.into_iter().zip(pending).map(|(object, (name, state, extents))| TopLevel {
        object,
        name: replies.get(name).unwrap_or_default(),
        state: replies.get(state).unwrap_or_default().into(),
        extents: replies.get(extents),
    });
    Ok(read.collect())
}

impl Placement<'_> {
    /// Pixels per unit of a toolkit that takes the window to be this wide.
    fn scale(&self, width: i32) -> f64 {
        /// Borders and rounding make a ratio miss by this much.
        const SLACK: f64 = 0.06;
        if self.local {
            return 1.0;
        }
        let ratio = |rect: Rect<OnScreen>| f64::from(rect.width) / f64::from(width.max(1));
        let whole = [self.client, self.window.frame, self.window.bounds].map(ratio).into_iter().find(|ratio| {
            (1.0..=4.0).contains(&ratio.round()) && (ratio - ratio.round()).abs() < SLACK * ratio.round()
        });
        whole.map(f64::round).or(Some(ratio(self.client)).filter(|ratio| (1.0..4.0).contains(ratio))).unwrap_or(1.0)
    }

    /// Whether extents have this window's size, and whether its place too.
    fn fits(&self, (x, y, width, height): Extents) -> (bool, bool) {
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
        let known = x > NOWHERE && y > NOWHERE && width >= 0 && height >= 0;
        known.then(|| Rect::new(scaled(x), scaled(y), scaled(width), scaled(height)).moved(self.dx, self.dy))
    }

    pub fn units(&self, point: Point<InWindow>) -> (i32, i32) {
        let unscaled = |pixels: i32| (f64::from(pixels) / self.scale) as i32;
        (unscaled(point.x.saturating_sub(self.dx)), unscaled(point.y.saturating_sub(self.dy)))
    }

    pub fn in_page(self, toolkit: &Toolkit) -> Self {
        if toolkit.windows.pages_in_pixels { Self { scale: 1.0, ..self } } else { self }
    }

    /// For what counts from the corner of a widget that it is embedded in.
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

//! Matches a window of the display server to its accessible.

use super::app::{App, AppConnection, gone};
use super::mapping::{Mapping, Placement, Protocol, has_position};
use super::object::{Handle, Object};
use crate::apps::process;
use crate::dbus::Batch;
use crate::toolkits::native::State;
use crate::toolkits::{self, Coordinates, Decoration, Extents, Toolkit};
use deskhand_model::{Deadline, Node, Result};
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone)]
pub struct Frame {
    pub(super) app: Arc<App>,
    pub(super) object: Object,
    pub toolkit: &'static Toolkit,
}

/// A child of an app's root: a window, a dialog or a popup.
pub(super) struct TopLevel {
    pub object: Object,
    pub name: String,
    pub state: State,
    pub extents: Option<Extents>,
}

impl Frame {
    /// The toolkit of an object of this window.
    pub(super) fn toolkit_of(&self, object: &Object) -> &'static Toolkit {
        self.app.embedded.lock().get(&object.bus).copied().unwrap_or(self.toolkit)
    }

    /// Whether it may show a web page.
    pub fn has_pages(&self) -> bool {
        self.toolkit.is_browser || !self.app.embedded.lock().is_empty()
    }

    /// The process whose main thread makes every change to the tree, if there is one.
    pub fn updating_process(&self) -> Option<u32> {
        let is_alone = self.app.embedded.lock().is_empty() && !process::is_bus_proxy(self.app.pid);
        (self.toolkit.input.works_on_main_thread && is_alone).then_some(self.app.pid)
    }

    pub fn toolkit_delay(&self) -> Duration {
        self.app.embedded.lock().values().map(|own| own.input.delay).fold(self.toolkit.input.delay, Duration::max)
    }

    /// With `strict`, the title must match, because the process does not.
    pub(super) fn find(
        app: Arc<App>,
        place: &Placement,
        older_lookalikes: usize,
        strict: bool,
        deadline: &Deadline,
    ) -> Result<Option<Self>> {
        let mut conn = app.connection(deadline)?;
        let top_levels = top_levels(&mut conn)?;
        let knows_place = app.toolkit.windows.coordinates == Coordinates::Screen && !place.is_local();
        // On Wayland, a toolkit's extents differ from the window's by the frame or the shadow that it draws.
        let mut framed = Vec::new();
        for top in top_levels.iter().filter(|top| place.is_local() && top.state.contains(State::SHOWING)) {
            let Some(extents) = top.extents else { continue };
            let corner = local_corner(&mut conn, app.toolkit, &top.object, place.size_in_units(), extents)?;
            framed.extend(corner.map(|_| &top.object));
        }
        let score = |top: &TopLevel| {
            let title = place.window.own_title();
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
            // That is a loose fit, so it only tells windows of one title apart, such as a dialog and its question, or
            // stands in for a title. A GTK window that was given none has its program's name, but its accessible has not.
            let lacks_title = title.is_empty() || top.name.is_empty();
            let sized = sized || ((titled > 0 || lacks_title) && framed.contains(&&top.object));
            let shown = top.state.contains(State::SHOWING)
                || !app.toolkit.tree.reports_showing
                || place.window.minimized
                || !place.window.on_screen;
            // Given the right scale factor, unrelated windows can match in size, so size alone is a last resort.
            let unplaceable = top.name.is_empty() || !knows_place;
            let fits =
                shown && if strict { titled == 2 && sized } else { titled > 0 || placed || (sized && unplaceable) };
            fits.then_some((placed && knows_place, titled, sized))
        };
        let Some(best) = top_levels.iter().filter_map(score).max() else { return Ok(None) };
        // Toolkits list their windows by age, and only that distinguishes identical windows when they report no
        // position.
        let equals: Vec<_> = top_levels.iter().filter(|top| score(top) == Some(best)).collect();
        let object = equals[older_lookalikes.min(equals.len() - 1)].object.clone();
        if app.toolkit.windows.builds_tree_on_demand {
            conn.ask_each([&app.root, &object], |batch, object| object.relations(batch))?;
        }
        let role = conn.ask(|batch| object.role(batch))?;
        drop(conn);
        Ok(Some(Self::of(app, object, role)))
    }

    pub(super) fn mapping(&self, conn: &mut AppConnection, place: &Placement) -> Result<Mapping> {
        let coordinates = self.toolkit.windows.coordinates;
        let extents = conn.ask(|batch| self.object.extents(batch, coordinates))?;
        let (x, y, width, height) = extents.ok_or_else(gone)?;
        let (scale, content) = (place.scale(width), place.window.bounds);
        let scaled = |units: i32| (f64::from(units) * scale).round() as i32;
        let (wider, taller) = (content.width - scaled(width), content.height - scaled(height));
        let (offset, certain) = match coordinates {
            // Its coordinates begin inside a border that is equally wide all round. GNOME counts the title bar that it
            // gives an X11 window as content.
            Coordinates::Window => {
                let side = wider.max(0) / 2;
                let top = if place.protocol == Protocol::Xwayland { taller - side } else { taller / 2 };
                ((side - scaled(x), top.max(0) - scaled(y)), true)
            }
            // GTK 3 has no position for a window that is closing.
            Coordinates::Screen if place.is_local() && !has_position(x, y) => ((0, 0), false),
            Coordinates::Screen if place.is_local() => {
                let corner =
                    local_corner(conn, self.toolkit, &self.object, place.size_in_units(), (x, y, width, height))?;
                let guess = (wider / 2 - scaled(x), taller / 2 - scaled(y));
                (corner.map_or(guess, |(left, top)| (-scaled(left), -scaled(top))), corner.is_some())
            }
            Coordinates::Screen => ((-content.x, -content.y), true),
        };
        let ((dx, dy), pixel) = (offset, (place.protocol == Protocol::X11).then_some(1.0));
        Ok(Mapping { scale, pixel, dx, dy, certain, window: (x, y, width, height) })
    }

    pub(super) fn of(app: Arc<App>, object: Object, role: Option<u32>) -> Self {
        Self { toolkit: role.map_or(app.toolkit, |role| toolkits::of_child(app.toolkit, role)), app, object }
    }

    /// False for an element of an embedded process, such as a page's.
    pub fn is_own(&self, node: &Node) -> bool {
        Handle::of(&node.element).is_ok_and(|handle| handle.object.bus == self.object.bus)
    }

    /// Returns once the app has run its main loop, and so has processed the input that had reached it.
    pub fn await_app(&self, deadline: &Deadline) -> Result<()> {
        let mut conn = self.app.connection(deadline)?;
        (0..2).try_for_each(|_| conn.ask(|batch| self.object.state(batch)).map(drop))
    }
}

/// The corner of a Wayland window of this size, all in the toolkit's units. A window that draws its own frame has a
/// shadow that the compositor does not count, or a title bar that it does. `None` if the extents do not fit that size.
fn local_corner(
    conn: &mut AppConnection,
    toolkit: &Toolkit,
    top_level: &Object,
    [across, down]: [i32; 2],
    (x, y, width, height): Extents,
) -> Result<Option<(i32, i32)>> {
    const MAX_FRAME: i32 = 100;
    let (wider, taller) = (across - width, down - height);
    match toolkit.windows.decoration {
        _ if (wider, taller) == (0, 0) => Ok(Some((x, y))),
        Decoration::LeftOut if (0..=taller).contains(&wider) && taller <= MAX_FRAME => {
            Ok(Some((x - wider / 2, y - (taller - wider / 2))))
        }
        Decoration::Shadow => corner_inside_shadow(conn, top_level, across),
        _ => Ok(None),
    }
}

/// The title bar and the content fill what is inside the shadow. Chromium wraps them in panels that include it.
fn corner_inside_shadow(conn: &mut AppConnection, top_level: &Object, across: i32) -> Result<Option<(i32, i32)>> {
    const MAX_WRAPPERS: usize = 4;
    let mut wrappers = vec![top_level.clone()];
    for _ in 0..=MAX_WRAPPERS {
        let children = conn.ask_each(&wrappers, |batch, wrapper| wrapper.children(batch))?;
        let children: Vec<_> = children.into_iter().flatten().flatten().collect();
        let extents = conn.ask_each(&children, |batch, child| child.extents(batch, Coordinates::Screen))?;
        let placed = children.into_iter().zip(extents).filter_map(|(child, extents)| Some((child, extents?)));
        let (filling, others): (Vec<_>, Vec<_>) =
            placed.filter(|(_, (x, y, ..))| has_position(*x, *y)).partition(|(_, (_, _, width, _))| *width == across);
        wrappers = others.into_iter().filter(|(_, (_, _, width, _))| *width > across).map(|(own, _)| own).collect();
        if !filling.is_empty() || wrappers.is_empty() {
            return Ok(filling.into_iter().map(|(_, (x, y, ..))| (x, y)).min());
        }
    }
    Ok(None)
}

pub(super) fn top_levels(conn: &mut AppConnection) -> Result<Vec<TopLevel>> {
    let app = conn.app;
    let mut children = conn.ask(|batch| app.root.children(batch))?.unwrap_or_default();
    children.retain(Object::exists);
    let mut batch = Batch::default();
    let mut ask = |top: &Object| {
        (top.name(&mut batch), top.state(&mut batch), top.extents(&mut batch, app.toolkit.windows.coordinates))
    };
    let pending: Vec<_> = children.iter().map(&mut ask).collect();
    let replies = conn.run(&batch)?;
    let read = children.into_iter().zip(pending).map(|(object, (name, state, extents))| TopLevel {
        object,
        name: replies.get(name).unwrap_or_default(),
        state: replies.get(state).unwrap_or_default().into(),
        extents: replies.get(extents),
    });
    Ok(read.collect())
}

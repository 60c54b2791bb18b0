//! Checks whether a pointer would reach an element of a web page, where anything may lie over anything.

use super::app::AppConnection;
use super::frame::Frame;
use super::mapping::{Placement, SCALE_STEPS};
use super::object::{Handle, Object, Part};
use crate::toolkits::native;
use crate::toolkits::{Coordinates, Extents};
use deskhand_model::{Deadline, InWindow, Node, Point, Rect, Result};
use std::time::Duration;

const MAX_DEPTH: usize = 100;
/// Chromium's first hit test returns a guess, and a later one returns the true result.
const MAX_HIT_TESTS: usize = 3;
const PAUSE: Duration = Duration::from_millis(30);

impl Frame {
    pub fn is_obstructed(
        &self,
        place: &Placement,
        node: &Node,
        at: Point<InWindow>,
        deadline: &Deadline,
    ) -> Result<bool> {
        let toolkit = self.toolkit_of(&Handle::of(&node.element)?.object);
        if !toolkit.is_browser {
            return Ok(false);
        }
        let conn = &mut self.app.connection(deadline)?;
        let own = ancestry(conn, &Handle::of(&node.element)?.object)?;
        let roles = conn.ask_each(&own, |batch, object| object.role(batch))?;
        let Some(page) = roles.iter().rposition(|role| *role == Some(native::DOCUMENT_WEB)) else { return Ok(false) };
        // The list of a <select> is drawn outside the page.
        if [native::MENU, native::COMBO_BOX].iter().all(|role| roles[..page].contains(&Some(*role)))
            && roles[0] != Some(native::COMBO_BOX)
        {
            return Ok(false);
        }
        let (coordinates, whole) = (toolkit.windows.coordinates, Handle::of(&node.element)?.part == Part::Whole);
        let extents = conn.ask_each(own[page..].iter().take(2), |batch, object| object.extents(batch, coordinates))?;
        let page_and_host = extents[0].zip(extents.get(1).copied().flatten());
        let mut mapping = self.mapping(conn, place)?.in_page(toolkit, page_and_host);
        // An embedded page's coordinates start at its own corner.
        if let Some(host) = own.iter().find_map(|outer| self.app.plugs.lock().get(outer.target().path).copied()) {
            mapping = mapping.inside(host);
        }
        let may_be_scaled = toolkit.windows.hit_tests_in_pixels && mapping.pixel != Some(mapping.scale);
        let factor = extents[0]
            .filter(|_| may_be_scaled)
            .map_or(Ok(1.0), |own_extents| hit_test_scale(conn, &own[page], own_extents))?;
        let point = scaled(mapping.units(at), factor);
        for _ in 0..MAX_HIT_TESTS {
            let mut hit = own[page].clone();
            for _ in 0..MAX_DEPTH {
                match conn.ask(|batch| hit.at_point(batch, point, coordinates))? {
                    Some(inner) if inner.exists() && inner != hit => hit = inner,
                    _ => break,
                }
            }
            let hit = ancestry(conn, &hit)?;
            if is_label_of(conn, &hit, &own)? {
                return Ok(false);
            }
            // A hit test on content that is scrolled out of view finds one of its ancestors.
            if toolkit.tree.hides_scroll_areas && own[1..].contains(&hit[0]) {
                return Ok(true);
            }
            // A text run uses its container's object, so that object's children are the run's siblings.
            if own.contains(&hit[0]) || (whole && hit.contains(&own[0])) {
                return Ok(false);
            }
            let cover: Vec<_> = hit.iter().take_while(|object| !own.contains(object)).collect();
            let roles = conn.ask_each(&cover, |batch, object| object.role(batch))?;
            let is_control =
                roles.into_iter().flatten().any(|role| native::role(role, Default::default()).is_control());
            let extents = conn.ask_each(&cover, |batch, object| object.extents(batch, coordinates))?;
            let parts = extents.into_iter().flatten().filter_map(|extents| mapping.rect(extents));
            if !is_control && !toolkit.tree.hides_scroll_areas && is_decoration(node, parts) {
                return Ok(false);
            }
            deadline.sleep(PAUSE)?;
        }
        Ok(true)
    }
}

fn scaled((x, y): (i32, i32), factor: f64) -> (i32, i32) {
    ((f64::from(x) * factor) as i32, (f64::from(y) * factor) as i32)
}

/// Nothing tells at which scale an app draws, so this finds the largest at which a page's far corner still hits it.
fn hit_test_scale(conn: &mut AppConnection, page: &Object, (x, y, width, height): Extents) -> Result<f64> {
    const COARSE: f64 = 0.25;
    let corner = (x.saturating_add(width - 1), y.saturating_add(height - 1));
    let mut scale = 1.0;
    for (step, range) in [(COARSE, 3.0), (SCALE_STEPS.recip(), COARSE)] {
        let tried: Vec<_> = (1..=(range / step).round() as i32).map(|steps| scale + f64::from(steps) * step).collect();
        let hits =
            conn.ask_each(&tried, |batch, scale| page.at_point(batch, scaled(corner, *scale), Coordinates::Screen))?;
        let last = hits.iter().rposition(|hit| hit.as_ref().is_some_and(Object::exists));
        scale = last.map_or(scale, |index| tried[index]);
    }
    Ok(scale)
}

/// A floating label or a drawn-on checkmark keeps close to its control, and passes its clicks on.
fn is_decoration(node: &Node, mut parts: impl Iterator<Item = Rect<InWindow>>) -> bool {
    // A switch is drawn much larger than the checkbox that it hides.
    let margin = if node.role.is_two_state() { 48 } else { 12 };
    node.bounds.is_none_or(|own| parts.all(|part| own.grown(margin).encloses(part)))
}

/// Whether a hit is on a label that is around an element or names it. Both are given with their ancestors.
fn is_label_of(conn: &mut AppConnection, hit: &[Object], own: &[Object]) -> Result<bool> {
    const LABEL_FOR: u32 = 1;
    let roles = conn.ask_each(hit, |batch, object| object.role(batch))?;
    let inside = roles.iter().position(|role| *role == Some(native::LABEL));
    // A link in a label keeps its clicks.
    let is_control = |role: &Option<u32>| role.is_some_and(|role| native::role(role, Default::default()).is_control());
    let Some(label) = inside.filter(|label| !roles[..*label].iter().any(is_control)).map(|label| &hit[label]) else {
        return Ok(false);
    };
    let relations = conn.ask(|batch| label.relations(batch))?.unwrap_or_default();
    Ok(own.contains(label) || relations.iter().any(|(kind, targets)| *kind == LABEL_FOR && targets.contains(&own[0])))
}

/// An object and those around it in its own process, nearest first.
pub(super) fn ancestry(conn: &mut AppConnection, object: &Object) -> Result<Vec<Object>> {
    let mut ancestry = vec![object.clone()];
    while let Some(parent) = conn
        .ask(|batch| ancestry[ancestry.len() - 1].parent(batch))?
        .filter(|parent| parent.exists() && parent.bus == object.bus && ancestry.len() < MAX_DEPTH)
    {
        ancestry.push(parent);
    }
    Ok(ancestry)
}

//! Tells whether a pointer would reach an element of a web page, where anything may lie over anything.

use super::app::Link;
use super::frame::{Frame, Placement};
use super::object::{Handle, Object, Part};
use crate::toolkits::native;
use deskhand_model::{Deadline, InWindow, Node, Point, Result};
use std::time::Duration;

const DEEPEST: usize = 100;
/// Chromium answers with a guess, and has the true answer ready for whoever asks again.
const SECOND_OPINIONS: usize = 3;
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
        let link = &mut self.app.link(deadline)?;
        let own = lineage(link, &Handle::of(&node.element)?.object)?;
        let roles = link.ask_each(&own, |batch, object| object.role(batch))?;
        let Some(page) = roles.iter().rposition(|role| *role == Some(native::DOCUMENT_WEB)) else { return Ok(false) };
        // The list of a <select> is drawn outside the page.
        if roles[..page].contains(&Some(native::COMBO_BOX)) && roles[0] != Some(native::COMBO_BOX) {
            return Ok(false);
        }
        let (coordinates, whole) = (toolkit.windows.coordinates, Handle::of(&node.element)?.part == Part::Whole);
        let mut mapping = self.mapping(link, place)?.in_page(toolkit);
        // An embedded page counts from its own corner.
        if let Some(host) = own.iter().find_map(|outer| self.app.plugs.lock().get(outer.target().path).copied()) {
            mapping = mapping.inside(host);
        }
        for _ in 0..SECOND_OPINIONS {
            let mut hit = own[page].clone();
            for _ in 0..DEEPEST {
                match link.ask(|batch| hit.at_point(batch, mapping.units(at), coordinates))? {
                    Some(inner) if inner.exists() && inner != hit => hit = inner,
                    _ => break,
                }
            }
            // Behind what a scroll area has out of view lies one of its ancestors.
            if toolkit.tree.hides_scroll_areas && own[1..].contains(&hit) {
                return Ok(true);
            }
            // A stretch of text has its container's object, whose children are then its neighbours.
            if own.contains(&hit) || (whole && lineage(link, &hit)?.contains(&own[0])) {
                return Ok(false);
            }
            // A floating label or a drawn-on checkmark is small, and passes its clicks on. An overlay is large.
            let cover = link.ask(|batch| hit.extents(batch, coordinates))?.and_then(|extents| mapping.rect(extents));
            let is_control = link
                .ask(|batch| hit.role(batch))?
                .is_some_and(|role| native::role(role, Default::default()).is_control());
            if !is_control
                && !toolkit.tree.hides_scroll_areas
                && cover.zip(node.bounds).is_none_or(|(cover, own)| cover.area() < 2 * own.area())
            {
                return Ok(false);
            }
            deadline.sleep(PAUSE)?;
        }
        Ok(true)
    }
}

fn lineage(link: &mut Link, object: &Object) -> Result<Vec<Object>> {
    let mut lineage = vec![object.clone()];
    while let Some(parent) = link
        .ask(|batch| lineage[lineage.len() - 1].parent(batch))?
        .filter(|parent| parent.exists() && parent.bus == object.bus && lineage.len() < DEEPEST)
    {
        lineage.push(parent);
    }
    Ok(lineage)
}

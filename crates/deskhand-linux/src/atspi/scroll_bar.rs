//! Finds the scroll bar of an area.

use super::app::Link;
use super::object::Object;
use super::text::Subject;
use crate::toolkits::Toolkit;
use crate::toolkits::native::{self, State};
use deskhand_model::Result;

/// It is a child of what it scrolls, or of a pane a little further out. Gives the object that has its position.
pub fn scroll_bar(link: &mut Link, toolkit: &Toolkit, area: &Object, vertical: bool) -> Result<Option<Subject>> {
    let (mut pane, in_holders) = (area.clone(), toolkit.tree.scroll_bars_in_holders);
    for _ in 0..3 {
        let mut level = vec![pane.clone()];
        for _ in 0..if in_holders { 2 } else { 1 } {
            level = few_children(link, &level)?;
            let roles = link.ask_each(&level, |batch, child| child.role(batch))?;
            for (bar, _) in level.iter().zip(roles).filter(|(_, role)| *role == Some(native::SCROLL_BAR)) {
                if is_vertical(link, toolkit, bar)? == Some(vertical) {
                    let range = if toolkit.tree.range_inside_scroll_bar {
                        link.ask(|batch| bar.child(batch, 0))?
                    } else {
                        None
                    };
                    return Subject::at(link, range.filter(Object::exists).unwrap_or(bar.clone())).map(Some);
                }
            }
        }
        let has_own_bars = in_holders || link.ask(|batch| pane.role(batch))? == Some(native::SCROLL_PANE);
        match link.ask(|batch| pane.parent(batch))? {
            Some(parent) if !has_own_bars => pane = parent,
            _ => break,
        }
    }
    Ok(None)
}

fn few_children(link: &mut Link, parents: &[Object]) -> Result<Vec<Object>> {
    let counts = link.ask_each(parents, |batch, parent| parent.child_count(batch))?;
    let small = parents.iter().zip(counts).filter(|(_, count)| matches!(count, Some(1..32)));
    Ok(link.ask_each(small, |batch, (parent, _)| parent.children(batch))?.into_iter().flatten().flatten().collect())
}

fn is_vertical(link: &mut Link, toolkit: &Toolkit, bar: &Object) -> Result<Option<bool>> {
    let state = State::from(link.ask(|batch| bar.state(batch))?.unwrap_or_default());
    if state.intersects(State::VERTICAL | State::HORIZONTAL) {
        return Ok(Some(state.contains(State::VERTICAL)));
    }
    let extents = link.ask(|batch| bar.extents(batch, toolkit.windows.coordinates))?;
    Ok(extents.filter(|(_, _, width, height)| width != height).map(|(_, _, width, height)| height > width))
}

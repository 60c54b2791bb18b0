//! Notes where an element was found, so that a trace can name it by a selector.

use super::locator::Locator;
use crate::context::CallContext;
use crate::session::scene::Sighting;
use crate::tree::address::Selector;
use crate::tree::cover::{self, Cover};
use crate::tree::view::View;
use deskhand_model::{InWindow, Point, Read, Role, States};
use std::sync::Arc;
use std::time::Duration;

/// What a trace may add to an action, in a window with more than is in view.
const SEARCH_TIMEOUT: Duration = Duration::from_millis(250);

/// The operations for which a point on a control means that control. A drag or the wheel may depend on the very point.
const CLICK_OR_HOVER: [&str; 2] = ["click", "move"];

/// For the element that a locator has found. `None` unless the call is traced.
pub fn of_match(cx: &CallContext, locator: &Locator, view: &Arc<View>, index: usize) -> Option<Sighting> {
    cx.request.traced.then(|| match locator.referent() {
        None if view.is_filtered() => among_twins(cx, view, index, false),
        None => Sighting { view: view.clone(), index, is_whole: true },
        Some(_) => among_twins(cx, view, index, !locator.is_ref()),
    })
}

/// For a call that has not kept the view in which it found a ref. Reads the window again.
pub fn note_again(cx: &CallContext, locator: &Locator) {
    let window = cx.window().filter(|_| cx.request.traced && locator.referent().is_some());
    let cx = &cx.with_deadline(cx.deadline().detached(2 * SEARCH_TIMEOUT));
    let found = window.and_then(|window| locator.search(cx, &window, false).ok());
    let subject = found.and_then(|found| of_match(cx, locator, &found.view, *found.matches.first()?));
    cx.note(|scene| scene.subject = subject);
}

/// Notes a point, and the control there if it makes no difference where on that the pointer is.
pub fn note_point(cx: &CallContext, view: &Arc<View>, point: Point<InWindow>) {
    let is_uniform = |index: &usize| {
        let node = &view[*index];
        let has_parts = node.is(States::EXPANDED | States::COLLAPSED | States::CHECKABLE);
        let is_uniform = match node.role {
            Role::Button | Role::Link | Role::MenuItem | Role::Tab => true,
            Role::TextField => node.value.as_ref().is_none_or(String::is_empty) && !node.is(States::OPAQUE),
            role => role.is_two_state() || ((role.is_item() || role == Role::Cell) && !has_parts),
        };
        is_uniform && !node.is(States::DISABLED) && cover::at(view, *index, point) == Cover::None
    };
    if cx.request.traced {
        let control = view.control_at(point).filter(|_| CLICK_OR_HOVER.contains(&cx.spec.command)).filter(is_uniform);
        let control = control.map(|index| among_twins(cx, view, index, false));
        cx.note(|scene| scene.points.push((point, control)));
    }
}

/// A selector also matches what is scrolled out of view, so a window that has such content is read as a selector would.
fn among_twins(cx: &CallContext, view: &Arc<View>, index: usize, is_subtree: bool) -> Sighting {
    let (node, given) = (&view[index], |is_whole| Sighting { view: view.clone(), index, is_whole });
    let has_more = is_subtree || (0..view.len()).any(|own| view[own].off_screen > 0 || view[own].is(States::PARTIAL));
    // A sheet's cell is named after its address.
    if view[view.parent(index)].is(States::SHEET) || !has_more {
        return given(view.is_searched());
    }
    let read = Read { through: vec![node.element.clone()], ..Selector::Role(node.role, String::new()).read() };
    let whole = cx.desktop.within(SEARCH_TIMEOUT).trees().read_passive(&view.window, &read).ok();
    let found = whole.filter(|whole| whole.is_searched()).and_then(|whole| Some((whole.find(&node.element)?, whole)));
    found.map_or_else(|| given(false), |(index, view)| Sighting { view, index, is_whole: true })
}

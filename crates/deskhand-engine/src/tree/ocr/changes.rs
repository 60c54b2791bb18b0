//! What differs between the text that OCR read in two views. It is for the caller to read, and is no evidence.

use super::element::{Drawn, is_drawn_field};
use crate::tree::diff::Change;
use crate::tree::view::{OcrState, View};
use std::collections::HashSet;

const FEW: usize = 8;

/// Empty unless both views were read.
pub fn text_changes(before: &View, after: &View) -> Vec<Change> {
    let (OcrState::Read { all_of: old_scope }, OcrState::Read { all_of: new_scope }) = (&before.ocr, &after.ocr) else {
        return Vec::new();
    };
    let only_in = |view: &View, other: &View| -> Vec<usize> {
        let known: HashSet<_> = (0..other.len()).map(|index| &other[index].element).collect();
        let is_compared = |drawn: &Drawn| !drawn.is_outside_opaque || old_scope == new_scope;
        // What a menu hides has not gone.
        let mut menus = other.window.popups.clone();
        menus.retain(|popup| view.window.popups.iter().all(|own| own.bounds != popup.bounds));
        let is_hidden = |own| menus.iter().any(|menu| menu.bounds.intersect(own).is_some());
        (0..view.len())
            .filter(|index| view.is_shown(*index) && view[*index].element.native().is_some_and(is_compared))
            // A field's label and content are rows of their own.
            .filter(|index| !is_drawn_field(&view[*index]))
            .filter(|index| !known.contains(&view[*index].element) && !view[*index].bounds.is_some_and(is_hidden))
            .collect()
    };
    let mut gone = only_in(before, after);
    // The items of a menu that has closed are no news.
    let closed =
        before.window.popups.iter().filter(|popup| after.window.popups.iter().all(|own| own.bounds != popup.bounds));
    for menu in closed {
        gone.retain(|old| before[*old].bounds.is_none_or(|own| !menu.bounds.encloses(own)));
    }
    // On a new page, what stood in the same place before is of no interest.
    let run_count = (0..before.len()).filter(|index| before[*index].is_ocr() && before.is_shown(*index)).count();
    let is_new_page = gone.len() > FEW && 2 * gone.len() > run_count;
    let mut changes = Vec::new();
    for new in only_in(after, before) {
        let is_replaced = |old: &usize| {
            !is_new_page
                && before[*old].bounds.zip(after[new].bounds).is_some_and(|(old, new)| old.intersect(new).is_some())
        };
        changes.push(match gone.iter().position(is_replaced).map(|at| gone.remove(at)) {
            Some(old) if before[old].name != after[new].name => Change::Updated(old, new),
            // The same words in a row that has changed have a new ref.
            _ => Change::Added(new),
        });
    }
    changes.extend(gone.into_iter().map(Change::Removed));
    changes
}

/// Whether two changes are of runs that have come or gone together in one line.
pub fn share_line(one: Change, next: Change, before: &View, after: &View) -> bool {
    let (view, one, next) = match (one, next) {
        (Change::Added(one), Change::Added(next)) => (after, one, next),
        (Change::Removed(one), Change::Removed(next)) => (before, one, next),
        _ => return false,
    };
    view[one].is_ocr() && view.parent(one) == view.parent(next)
}

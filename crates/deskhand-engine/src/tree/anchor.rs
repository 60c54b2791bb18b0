//! Tells a row that was reused for other content from one that merely changed.
//!
//! List views and web frameworks keep a row's elements and swap their text. A row is therefore known by the text that
//! sets it apart from its neighbours: all of it where the toolkit is known to recycle, and elsewhere only the first
//! piece, so that a status column may change.

use super::view::View;
use deskhand_model::{Role, States};
use std::collections::HashMap;

pub fn all(view: &View) -> HashMap<usize, Vec<String>> {
    let rows: Vec<_> = (1..view.len()).filter(|index| view[*index].role.is_item()).collect();
    let list_of =
        |row: usize| view.ancestors(row).find(|index| view[*index].role.is_collection()).unwrap_or(view.parent(row));
    let mut counts = HashMap::<_, usize>::new();
    for row in &rows {
        let list = list_of(*row);
        for text in texts(view, *row) {
            *counts.entry((list, &view[text].name)).or_default() += 1;
        }
    }
    let anchor = |row: usize| {
        let list = list_of(row);
        let distinct = || texts(view, row).filter(|text| counts[&(list, &view[*text].name)] == 1);
        // A control's name is often its state: "Follow", then "Following".
        let mut fixed: Vec<_> =
            distinct().filter(|text| !view[*text].role.is_control() || view[*text].role == Role::Link).collect();
        let recycles = view[list].is(States::RECYCLES);
        if recycles && fixed.is_empty() {
            fixed = texts(view, row).collect();
        } else if !recycles {
            // A number is as likely to be the row's place as its content.
            let worded = fixed.iter().find(|text| view[**text].name.contains(char::is_alphabetic));
            fixed = worded.or(fixed.first()).copied().into_iter().collect();
        }
        fixed.into_iter().map(|text| view[text].name.clone()).collect()
    };
    rows.iter().map(|row| (*row, anchor(*row))).collect()
}

/// The named elements of a row, without those of rows inside it.
pub fn texts(view: &View, row: usize) -> impl Iterator<Item = usize> {
    view.subtree(row)
        .filter(move |index| view.is_shown(*index) && !view[*index].name.is_empty() && view.row_of(*index) == Some(row))
}

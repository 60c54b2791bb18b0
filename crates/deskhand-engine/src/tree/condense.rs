//! Shortens a diff to what is worth reading.

use super::diff::{Change, content};
use super::view::View;
use deskhand_model::{InWindow, Rect, Role, States};
use std::collections::HashSet;

/// Rows that changed in the same states as some that are shown, and in nothing else.
pub struct Repeats {
    pub gained: States,
    pub lost: States,
    pub count: usize,
}

/// Apps rebuild whole panels with the same content. Returns the other changes, and how many rows were rebuilt.
pub fn without_rebuilt(changes: &[Change], before: &View, after: &View) -> (Vec<Change>, usize) {
    /// Fewer rows in a run may be alike by chance, as are the buttons of two rows.
    const RUN: usize = 5;
    let of_kind = |kind: fn(&Change) -> bool| changes.iter().copied().filter(kind).collect::<Vec<_>>();
    let (gone, new) =
        (of_kind(|own| matches!(own, Change::Removed(_))), of_kind(|own| matches!(own, Change::Added(_))));
    let told = |run: &[Change]| -> Vec<_> {
        run.iter().map(|change| change.node(before, after)).map(|node| (node.role, content(node))).collect()
    };
    let repeated = |own: &[Change], others: &[Change]| -> HashSet<Change> {
        let others: HashSet<_> = others.windows(RUN).map(told).collect();
        own.windows(RUN).filter(|run| others.contains(&told(run))).flatten().copied().collect()
    };
    let (gone, new) = (repeated(&gone, &new), repeated(&new, &gone));
    // If their number differs from before, the change is real.
    if gone.len() != new.len() {
        return (changes.to_vec(), 0);
    }
    (changes.iter().copied().filter(|change| !gone.contains(change) && !new.contains(change)).collect(), new.len())
}

/// One click may enable a whole toolbar or select a hundred cells. The first few stand for the rest.
pub fn without_repeats(mut changes: Vec<Change>, before: &View, after: &View) -> (Vec<Change>, Vec<Repeats>) {
    const SAMPLE: usize = 2;
    const MANY: usize = 5;
    let kind = |change: &Change| match *change {
        Change::Updated(old, new) if change.is_only(States::DISABLED | States::SELECTED, before, after) => {
            let (old, new) = (before[old].states & States::PRINTED, after[new].states & States::PRINTED);
            Some((new - old, old - new))
        }
        _ => None,
    };
    let mut summaries: Vec<Repeats> = Vec::new();
    for (gained, lost) in changes.iter().filter_map(kind) {
        match summaries.iter_mut().find(|own| (own.gained, own.lost) == (gained, lost)) {
            Some(summary) => summary.count += 1,
            None => summaries.push(Repeats { gained, lost, count: 1 }),
        }
    }
    summaries.retain(|summary| summary.count >= MANY);
    for summary in &mut summaries {
        let mut seen = 0;
        changes.retain(|change| {
            let is_alike = kind(change) == Some((summary.gained, summary.lost));
            seen += usize::from(is_alike);
            !is_alike || seen <= SAMPLE
        });
        summary.count -= SAMPLE;
    }
    (changes, summaries)
}

/// The label beside an element whose own name does not say what it is.
pub fn label_of(view: &View, index: usize) -> Option<&str> {
    /// A longer text over an editor is a banner.
    const MAX_CAPTION: usize = 40;
    let node = &view[index];
    let is_value = matches!(node.role, Role::Text | Role::Cell) && !view[view.parent(index)].is(States::SHEET);
    if !(is_value || node.name.is_empty()) {
        return None;
    }
    let is_named = |other: &usize| view.is_shown(*other) && !view[*other].name.is_empty();
    // The parts of a status bar stand side by side without naming each other.
    let is_in_status_bar = view.is_within(index, |outer| outer.role == Role::StatusBar);
    let may_be_label = |text: &str| {
        let is_banner = node.is(States::MULTILINE) && text.chars().count() > MAX_CAPTION;
        text.ends_with([':', '?']) || !(is_in_status_bar || is_banner)
    };
    let label = match view.row_of(index) {
        Some(row) => (row..index).find(is_named),
        None => (1..index).rev().filter(is_named).take(4).find(|other| {
            let beside = |(text, own): (Rect<InWindow>, Rect<InWindow>)| {
                let is_level = text.x < own.x && (own.y..own.bottom()).contains(&text.centre().y);
                let is_above = (0..own.height).contains(&(own.y - text.bottom())) && (text.x - own.x).abs() < 16;
                is_level || (is_above && (!is_value || view[*other].name.ends_with(':')))
            };
            view[*other].role == Role::Text && view[*other].bounds.zip(node.bounds).is_some_and(beside)
        }),
    };
    label.map(|label| view[label].name.as_str()).filter(|text| may_be_label(text))
}

#[cfg(test)]
mod tests {
    use super::super::{diff::diff, fixture};
    use super::*;

    #[test]
    fn only_a_long_run_of_equal_rows_counts_as_rebuilt() {
        let panel = |first_id: u8, rows: u8| {
            fixture::view(&(0..rows).map(|row| format!("checkbox N{row} #{}\n", first_id + row)).collect::<String>())
        };
        let left = |before: View, after: View| {
            let (changes, rebuilt) = without_rebuilt(&diff(&before, &after, true), &before, &after);
            (changes.len(), rebuilt)
        };
        assert_eq!(left(panel(0, 6), panel(100, 6)), (0, 6));
        assert_eq!(left(panel(0, 6), panel(100, 7)), (1, 6));
        assert_eq!(left(panel(0, 3), panel(100, 3)), (6, 0));
    }
}

//! What differs between two views of a window.

use super::reorder;
use super::view::View;
use deskhand_model::{Node, Role, States};
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// By index into the view before, the view after, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Removed(usize),
    Added(usize),
    Updated(usize, usize),
    /// It is as it was, but has changed places with others.
    Moved(usize, usize),
}

/// An incomplete view proves nothing absent, so it yields no additions (before) or removals (after).
pub fn diff(before: &View, after: &View, with_off_screen: bool) -> Vec<Change> {
    // A window that could not be read as before has other elements altogether, which says nothing of a change in it.
    if before[0].element != after[0].element && (before.degraded.is_some() || after.degraded.is_some()) {
        return Vec::new();
    }
    let rows = |view: &View| -> Vec<_> {
        (0..view.len())
            // What pixels tell is in some views and not in others.
            .filter(|index| view.is_described(*index) && (with_off_screen || !view[*index].is(States::OFFSCREEN)))
            .collect()
    };
    let mut old: HashMap<_, _> =
        rows(before).into_iter().map(|index| ((&before[index].element, before[index].role), index)).collect();
    let recycles = |index: usize| before.ancestors(index).any(|list| before[list].is(States::RECYCLES));
    let mut pairs: Vec<_> = rows(after)
        .into_iter()
        .map(|index| {
            let key = (&after[index].element, after[index].role);
            let same =
                old.get(&key).is_some_and(|old| !recycles(*old) || after.keeps_anchor(index, before.anchor(*old)));
            (if same { old.remove(&key) } else { None }, index)
        })
        .collect();
    let mut gone: Vec<_> = old.into_values().collect();
    gone.sort_unstable();
    pair_replaced_text(before, after, &mut pairs, &mut gone);
    let moved = reorder::moved(before, after, &pairs);

    let changed = pairs.into_iter().filter_map(|pair| match pair {
        (Some(old), new) if content(&before[old]) != content(&after[new]) => Some(Change::Updated(old, new)),
        (Some(old), new) => moved.contains(&new).then_some(Change::Moved(old, new)),
        (None, new) => before.is_complete().then_some(Change::Added(new)),
    });
    changed.chain(gone.into_iter().filter(|_| after.is_complete()).map(Change::Removed)).collect()
}

/// What a row shows of an element, but for what its pixels tell.
pub fn content(node: &Node) -> (&str, &str, usize, States) {
    (
        &node.name,
        node.value.as_deref().unwrap_or_default(),
        node.value_unread,
        (node.states & States::PRINTED) - States::OPAQUE,
    )
}

/// A page replaces a text rather than changing it. Having no ref, a text is the same one if it has the same parent, and
/// either the same name or the same place among the siblings that stay. So a feed's new row does not replace its oldest.
fn pair_replaced_text(before: &View, after: &View, pairs: &mut [(Option<usize>, usize)], gone: &mut Vec<usize>) {
    pair_texts_by(before, after, pairs, gone, |old| &before[old].name, |new| &after[new].name);
    if gone.is_empty() {
        return;
    }
    let (old, new): (Vec<_>, Vec<_>) = pairs.iter().filter_map(|(old, new)| Some(((*old)?, *new))).unzip();
    pair_texts_by(before, after, pairs, gone, places_among(before, old), places_among(after, new));
}

/// Gives, for any element, how many of these rows are its earlier siblings.
fn places_among(view: &View, mut rows: Vec<usize>) -> impl Fn(usize) -> usize {
    rows.sort_unstable_by_key(|row| (view.parent(*row), *row));
    move |index| {
        let parent = view.parent(index);
        let count_before = |limit| rows.partition_point(|row| (view.parent(*row), *row) < (parent, limit));
        count_before(index) - count_before(parent + 1)
    }
}

/// Pairs each new text with the first that has gone from the same parent and has the same key.
fn pair_texts_by<Key: Eq + Hash>(
    before: &View,
    after: &View,
    pairs: &mut [(Option<usize>, usize)],
    gone: &mut Vec<usize>,
    old_key: impl Fn(usize) -> Key,
    new_key: impl Fn(usize) -> Key,
) {
    let mut waiting = HashMap::<_, VecDeque<usize>>::new();
    for old in gone.extract_if(.., |old| before[*old].role == Role::Text) {
        waiting.entry((&before[before.parent(old)].element, old_key(old))).or_default().push_back(old);
    }
    for (old, new) in pairs.iter_mut().filter(|(old, new)| old.is_none() && after[*new].role == Role::Text) {
        *old = waiting.get_mut(&(&after[after.parent(*new)].element, new_key(*new))).and_then(VecDeque::pop_front);
    }
    gone.extend(waiting.into_values().flatten());
    gone.sort_unstable();
}

/// The same as `diff`, without moves of the focus, which comes and goes with our own input session.
pub fn diff_without_focus(before: &View, after: &View, with_off_screen: bool) -> Vec<Change> {
    let mut changes = diff(before, after, with_off_screen);
    changes.retain(|change| !change.is_only(States::FOCUSED, before, after));
    changes
}

/// Whether anything in view has moved, or a scroll bar has.
pub fn has_moved(before: &View, after: &View) -> bool {
    let places = |view: &View| -> Vec<_> {
        let placed = (0..view.len()).map(|index| &view[index]).filter(|node| node.visible.is_some());
        let bar = |node: &Node| node.value.clone().filter(|_| node.role == Role::ScrollBar);
        placed.map(|node| (node.element.clone(), node.bounds.map(|bounds| (bounds.x, bounds.y)), bar(node))).collect()
    };
    let (before, after) = (places(before), places(after));
    let old: HashMap<_, _> = before.iter().map(|(element, place, bar)| (element, (place, bar))).collect();
    let mut shared =
        after.iter().filter_map(|(element, place, bar)| Some((*old.get(element)?, (place, bar)))).peekable();
    let renewed = after.iter().filter(|(element, ..)| !old.contains_key(element)).count() > 1;
    renewed || shared.any(|(old, new)| old != new)
}

impl Change {
    /// The latest view that has the element, and where.
    pub fn place<'a>(self, before: &'a View, after: &'a View) -> (&'a View, usize) {
        match self {
            Self::Removed(old) => (before, old),
            Self::Added(new) | Self::Updated(_, new) | Self::Moved(_, new) => (after, new),
        }
    }

    pub fn node<'a>(self, before: &'a View, after: &'a View) -> &'a Node {
        let (view, index) = self.place(before, after);
        &view[index]
    }

    pub fn comes_or_goes(self) -> bool {
        matches!(self, Self::Added(_) | Self::Removed(_))
    }

    /// Whether nothing but these states differs.
    pub fn is_only(self, states: States, before: &View, after: &View) -> bool {
        let Self::Updated(old, new) = self else { return false };
        let (old, new) = (content(&before[old]), content(&after[new]));
        (old.0, old.1, old.2, old.3 - states) == (new.0, new.1, new.2, new.3 - states)
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture;
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::BTreeMap;

    fn view(boxes: &BTreeMap<u8, (u8, bool)>) -> View {
        let line = |(id, (name, checked)): (&u8, &(u8, bool))| {
            format!("\ncheckbox N{name}{} #{id}", if *checked { " [checked]" } else { "" })
        };
        fixture::view(&boxes.iter().map(line).collect::<String>())
    }

    #[test]
    fn a_replaced_text_is_one_update() {
        let (before, after) = (
            fixture::view("\ngroup #g\n  text Same #a\n  text Idle #b"),
            fixture::view("\ngroup #g\n  text Same #c\n  text Saved #d"),
        );
        assert_eq!(diff(&before, &after, true), [Change::Updated(3, 3)]);
    }

    #[test]
    fn a_text_that_comes_at_one_end_does_not_replace_one_that_goes_at_the_other() {
        let before = fixture::view("\ngroup #g\n  text Two #b\n  text One #a");
        // A page may make the rows that stay anew too.
        for kept in ["b", "d"] {
            let after = fixture::view(&format!("\ngroup #g\n  text Three #c\n  text Two #{kept}"));
            assert_eq!(diff(&before, &after, true), [Change::Added(2), Change::Removed(3)]);
        }
    }

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

            #[test]
            fn the_changes_turn_one_view_into_the_other(a in prop::collection::btree_map(0u8..12, (0u8..3, any::<bool>()), 0..10), b in prop::collection::btree_map(0u8..12, (0u8..3, any::<bool>()), 0..10)) {
                let (before, after) = (view(&a), view(&b));
                let entry = |view: &View, index: usize| (view[index].element.clone(), (view[index].name.clone(), view[index].states));
                let all = |view: &View| (0..view.len()).map(|index| entry(view, index)).collect::<HashMap<_, _>>();
                let mut patched = all(&before);
                for change in diff(&before, &after, true) {
                    match change {
                        Change::Removed(old) => prop_assert!(patched.remove(&before[old].element).is_some()),
                        Change::Moved(..) => prop_assert!(false, "the order is the same"),
    Change::Added(new) | Change::Updated(_, new) => { let (element, content) = entry(&after, new);
                            prop_assert_ne!(patched.insert(element, content.clone()), Some(content));
                        }
                    }
                }
                prop_assert_eq!(patched, all(&after));
            }
        }
}

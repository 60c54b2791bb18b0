//! What differs between two views of a window.

use super::opaque::Region;
use super::row::{Row, earns_ref};
use super::view::View;
use crate::cx::Cx;
use crate::target;
use crate::text::{brief, plural};
use deskhand_model::{Element, InWindow, Node, Rect, Result, Role, States, Window};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

/// By index into the view before, the view after, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Removed(usize),
    Added(usize),
    Updated(usize, usize),
}

/// Changes as the caller gets them.
#[derive(Default)]
pub struct Report {
    pub lines: Vec<String>,
    pub changes: Vec<Value>,
    pub omitted: usize,
    /// Rows that were removed and added again just as they were.
    rebuilt: usize,
    summaries: Vec<Summary>,
}

/// Rows that changed in the same states as some that are shown, and in nothing else.
struct Summary {
    gained: States,
    lost: States,
    count: usize,
}

/// An incomplete view proves nothing absent, so it yields no additions (before) or removals (after).
pub fn diff(before: &View, after: &View, with_off_screen: bool) -> Vec<Change> {
    let rows = |view: &View| -> Vec<_> {
        (0..view.len())
            // A region is in a view only while it is named.
            .filter(|index| Region::of(&view[*index].element).is_none())
            .filter(|index| view.is_shown(*index) && (with_off_screen || !view[*index].is(States::OFFSCREEN)))
            .collect()
    };
    let mut old: HashMap<_, _> =
        rows(before).into_iter().map(|index| ((&before[index].element, before[index].role), index)).collect();
    let recycles = |index: usize| before.ancestors(index).any(|list| before[list].is(States::RECYCLES));
    let mut pairs: Vec<_> = rows(after)
        .into_iter()
        .map(|index| {
            let key = (&after[index].element, after[index].role);
            let same = old.get(&key).is_some_and(|old| !recycles(*old) || after.keeps(index, before.anchor(*old)));
            (if same { old.remove(&key) } else { None }, index)
        })
        .collect();
    let mut gone: Vec<_> = old.into_values().collect();
    gone.sort_unstable();
    pair_replaced_text(before, after, &mut pairs, &mut gone);

    let changed = pairs.into_iter().filter_map(|pair| match pair {
        (Some(old), new) => (content(&before[old]) != content(&after[new])).then_some(Change::Updated(old, new)),
        (None, new) => before.is_complete().then_some(Change::Added(new)),
    });
    changed.chain(gone.into_iter().filter(|_| after.is_complete()).map(Change::Removed)).collect()
}

fn content(node: &Node) -> (&str, &str, usize, States) {
    (&node.name, node.value.as_deref().unwrap_or_default(), node.value_unread, node.states & States::PRINTED)
}

/// A page replaces a text rather than changing it. Having no ref, a text is the same one if it is in the same place.
fn pair_replaced_text(before: &View, after: &View, pairs: &mut [(Option<usize>, usize)], gone: &mut Vec<usize>) {
    fn place(view: &View, index: usize, by_name: bool) -> Option<(&Element, &str)> {
        (view[index].role == Role::Text)
            .then(|| (&view[view.parent(index)].element, if by_name { view[index].name.as_str() } else { "" }))
    }
    for by_name in [true, false] {
        let mut waiting = HashMap::<_, VecDeque<usize>>::new();
        for (place, old) in gone.iter().filter_map(|old| Some((place(before, *old, by_name)?, *old))) {
            waiting.entry(place).or_default().push_back(old);
        }
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            *old = place(after, *new, by_name).and_then(|place| waiting.get_mut(&place)?.pop_front());
        }
        gone.retain(|old| place(before, *old, by_name).is_none_or(|place| waiting[&place].contains(old)));
    }
}

/// Apps rebuild whole panels with the same content. Gives the other changes, and how many rows were rebuilt.
fn without_rebuilt(changes: &[Change], before: &View, after: &View) -> (Vec<Change>, usize) {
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
    // With more or fewer of them than before, something has happened.
    if gone.len() != new.len() {
        return (changes.to_vec(), 0);
    }
    (changes.iter().copied().filter(|change| !gone.contains(change) && !new.contains(change)).collect(), new.len())
}

/// One click may enable a whole toolbar or select a hundred cells. The first few stand for the rest.
fn without_repeats(mut changes: Vec<Change>, before: &View, after: &View) -> (Vec<Change>, Vec<Summary>) {
    const SAMPLE: usize = 2;
    const MANY: usize = 5;
    let kind = |change: &Change| match *change {
        Change::Updated(old, new) if change.is_only(States::DISABLED | States::SELECTED, before, after) => {
            let (old, new) = (before[old].states & States::PRINTED, after[new].states & States::PRINTED);
            Some((new - old, old - new))
        }
        _ => None,
    };
    let mut summaries: Vec<Summary> = Vec::new();
    for (gained, lost) in changes.iter().filter_map(kind) {
        match summaries.iter_mut().find(|own| (own.gained, own.lost) == (gained, lost)) {
            Some(summary) => summary.count += 1,
            None => summaries.push(Summary { gained, lost, count: 1 }),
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

/// What says whose value an element shows, where its own name does not.
fn label_of(view: &View, index: usize) -> Option<&str> {
    let node = &view[index];
    let is_value = matches!(node.role, Role::Text | Role::Cell) && !view[view.parent(index)].is(States::SHEET);
    if !(is_value || node.name.is_empty()) {
        return None;
    }
    let is_named = |other: &usize| view.is_shown(*other) && !view[*other].name.is_empty();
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
    label.map(|label| view[label].name.as_str())
}

impl Change {
    /// The latest view that has the element, and where.
    pub fn place<'a>(self, before: &'a View, after: &'a View) -> (&'a View, usize) {
        match self {
            Self::Removed(old) => (before, old),
            Self::Added(new) | Self::Updated(_, new) => (after, new),
        }
    }

    pub fn node<'a>(self, before: &'a View, after: &'a View) -> &'a Node {
        let (view, index) = self.place(before, after);
        &view[index]
    }

    /// Whether nothing but these states differs.
    pub fn is_only(self, states: States, before: &View, after: &View) -> bool {
        let Self::Updated(old, new) = self else { return false };
        let (old, new) = (content(&before[old]), content(&after[new]));
        (old.0, old.1, old.2, old.3 - states) == (new.0, new.1, new.2, new.3 - states)
    }
}

impl Cx<'_> {
    /// The session has been told a whole diff. It has now seen the window as it is, if it had seen it as it was.
    pub fn caught_up(&self, before: &View, after: &Arc<View>) {
        let up_to_date = |seen: &&mut Arc<View>| {
            diff(seen, before, false).iter().all(|change| change.is_only(States::FOCUSED, seen, before))
        };
        if let Some(seen) = self.session().seen.get_mut(&after.window.id).filter(up_to_date) {
            *seen = after.clone();
        }
    }
}

impl Report {
    pub fn window(&mut self, window: &Window, opened: bool) {
        let (sign, change) = if opened { ('+', "opened") } else { ('-', "closed") };
        let role = if window.is_dialog() { Role::Dialog } else { Role::Window };
        self.lines.push(format!("{sign} {role} {} {change}", target::describe(window)));
        self.changes.push(json!({"change": change, "id": window.id, "role": role, "name": window.title}));
    }

    /// Adds changes until there are `most`. What is new matters more than what has gone, so removals get few rows.
    pub fn add(&mut self, cx: &Cx, before: &View, after: &View, changes: &[Change], most: usize) -> Result<()> {
        let (changes, rebuilt) = without_rebuilt(changes, before, after);
        self.rebuilt += rebuilt;
        let (changes, summaries) = without_repeats(changes, before, after);
        self.summaries.extend(summaries);
        let (removals, others): (Vec<Change>, Vec<Change>) =
            changes.iter().partition(|change| matches!(change, Change::Removed(_)));
        let room = most.saturating_sub(self.changes.len());
        let removals = &removals[..removals.len().min(room / 4)];
        let others = &others[..others.len().min(room - removals.len())];
        self.omitted += changes.len() - others.len() - removals.len();
        for change in others.iter().chain(removals) {
            match *change {
                Change::Added(new) => self.row('+', "added", cx.row(after, new)?, None),
                Change::Removed(old) => {
                    let id = cx.memory().refs.known(before, old).filter(|_| earns_ref(&before[old]));
                    self.row('-', "removed", Row::new(&before[old], id, false), None);
                }
                Change::Updated(old, new) => {
                    let mut row = cx.row(after, new)?;
                    show_the_edit(&mut row, &before[old], &after[new]);
                    self.row('~', "updated", row, Some((&before[old], &after[new])));
                    if let Some(label) =
                        label_of(after, new).filter(|_| !change.is_only(States::PRINTED, before, after))
                    {
                        self.say_near(label);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn row(&mut self, sign: char, change: &str, row: Row, update: Option<(&Node, &Node)>) {
        let mut json = json!({"change": change});
        json.as_object_mut().into_iter().zip(json!(row).as_object()).for_each(|(json, row)| json.extend(row.clone()));
        // What is new shows in the row itself; what has gone would not.
        let mut was = Vec::new();
        if let Some((old, new)) = update {
            let lost = (old.states - new.states).names();
            if old.name != new.name {
                was.push(brief(&old.name, 60));
                json["was"]["name"] = crate::text::cut(&old.name, 60).0.into();
            }
            if let Some(value) = old.value.as_deref().filter(|value| !value.is_empty() && row.value.is_empty()) {
                was.push(format!("= {}", brief(value, 60)));
                json["was"]["value"] = crate::text::cut(value, 60).0.into();
            }
            if !lost.is_empty() {
                json["was"]["states"] = old.states.names().into();
            }
            was.extend(lost);
        }
        self.lines.push(if was.is_empty() {
            format!("{sign} {row}")
        } else {
            format!("{sign} {row} (was {})", was.join(" "))
        });
        self.changes.push(json);
    }

    fn say_near(&mut self, label: &str) {
        if let Some((line, json)) = self.lines.last_mut().zip(self.changes.last_mut()) {
            line.push_str(&format!(" near {}", brief(label, 40)));
            json["near"] = crate::text::cut(label, 40).0.into();
        }
    }

    pub fn write(mut self, data: &mut Value, text: &mut String) {
        for Summary { gained, lost, count } in &self.summaries {
            let now =
                gained.names().into_iter().chain(lost.names().into_iter().map(|state| format!("no longer {state}")));
            self.lines.push(format!("~ {count} more are {}", now.collect::<Vec<_>>().join(" and ")));
        }
        if !self.summaries.is_empty() {
            let json =
                |own: &Summary| json!({"count": own.count, "gained": own.gained.names(), "lost": own.lost.names()});
            data["changes_alike"] = self.summaries.iter().map(json).collect();
        }
        if self.rebuilt > 0 {
            self.lines.push(format!("({} rows were rebuilt as they were, and have new refs)", self.rebuilt));
            data["rebuilt"] = self.rebuilt.into();
        }
        let more = (self.omitted > 0).then(|| format!("(+{} not shown)", plural(self.omitted, "change")));
        text.extend(self.lines.into_iter().chain(more).map(|line| format!("\n{line}")));
        data["changes"] = self.changes.into();
        if self.omitted > 0 {
            data["changes_omitted"] = self.omitted.into();
        }
    }
}

/// In a long text, the beginning would not show what changed.
fn show_the_edit(row: &mut Row, old: &Node, new: &Node) {
    const LEAD: usize = 40;
    let (old, whole) = (old.value.as_deref().unwrap_or_default(), new.value.as_deref().unwrap_or_default());
    let same = old.chars().zip(whole.chars()).take_while(|(old, new)| old == new).count();
    if row.value.len() < whole.len() && old != whole && same > 4 * LEAD {
        let value = Some(std::iter::once('…').chain(whole.chars().skip(same - LEAD)).collect());
        *row = Row::new(&Node { value, ..new.clone() }, row.id, false);
    }
}

#[cfg(test)]
mod tests {
    use super::super::sketch;
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::BTreeMap;

    fn view(boxes: &BTreeMap<u8, (u8, bool)>) -> View {
        let line = |(id, (name, checked)): (&u8, &(u8, bool))| {
            format!("\ncheckbox N{name}{}#{id}", if *checked { "✓" } else { "" })
        };
        sketch::view(&boxes.iter().map(line).collect::<String>())
    }

    #[test]
    fn only_a_long_run_of_equal_rows_counts_as_rebuilt() {
        let panel = |first_id: u8, rows: u8| view(&(0..rows).map(|row| (first_id + row, (row, false))).collect());
        let left = |before: View, after: View| {
            let (changes, rebuilt) = without_rebuilt(&diff(&before, &after, true), &before, &after);
            (changes.len(), rebuilt)
        };
        assert_eq!(left(panel(0, 6), panel(100, 6)), (0, 6));
        assert_eq!(left(panel(0, 6), panel(100, 7)), (1, 6));
        assert_eq!(left(panel(0, 3), panel(100, 3)), (6, 0));
    }

    #[test]
    fn a_replaced_text_is_one_update() {
        let (before, after) = (
            sketch::view("\ngroup #g\n  text Same#a\n  text Idle#b"),
            sketch::view("\ngroup #g\n  text Same#c\n  text Saved#d"),
        );
        assert_eq!(diff(&before, &after, true), [Change::Updated(3, 3)]);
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
                    Change::Added(new) | Change::Updated(_, new) => {
                        let (element, content) = entry(&after, new);
                        prop_assert_ne!(patched.insert(element, content.clone()), Some(content));
                    }
                }
            }
            prop_assert_eq!(patched, all(&after));
        }
    }
}

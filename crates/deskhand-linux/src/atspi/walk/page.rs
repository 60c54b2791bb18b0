//! Finds the visible part of a web page without visiting the rest.

use super::Walk;
use super::item::Candidate;
use super::search::survey::{HUGE_LIST, Survey};
use crate::atspi::collection::Rule;
use crate::atspi::object::Object;
use crate::toolkits::native::{self, State};
use deskhand_model::Result;
use std::collections::{BTreeMap, HashSet};

const PROBE_LENGTH: i32 = 24;

/// A child, with its top and bottom if they are known.
type Placed = (Object, Option<(i32, i32)>);

impl Walk<'_> {
    /// Queues the children that may be in view. False if they do not run from top to bottom.
    pub fn expand_long_list(&mut self, list: usize, count: i32) -> Result<bool> {
        let is_view_needed = !(self.is_passed_through(list) || self.reads_chosen_only(list));
        let in_view = if is_view_needed { self.rows_near_view(list, count)? } else { Some(BTreeMap::new()) };
        let (Some(mut chosen), object) = (in_view, self.items[list].object.clone()) else { return Ok(false) };
        let named = self.children_among(&object, self.path.iter().cloned().collect())?;
        chosen.extend(named.into_iter().map(|(index, child)| (index, (child, None))));

        self.items[list].node.off_screen += (count as usize).saturating_sub(chosen.len());
        self.pruned.has_huge_list |= count > HUGE_LIST;
        self.pruned.lists.insert(object, list);
        self.enqueue(list, chosen.into_iter().map(|(index, (child, _))| (index as usize, child)));
        Ok(true)
    }

    fn rows_near_view(&mut self, list: usize, count: i32) -> Result<Option<BTreeMap<i32, Placed>>> {
        let view = self.items[list].scope.clip;
        let samples = self.placed(list, (1..16).map(|part| count / 16 * part))?;
        let tops: Vec<_> = samples.values().filter_map(|(_, span)| span.map(|(top, _)| top)).collect();
        if tops.len() < 12 || !tops.is_sorted() {
            return Ok(None);
        }
        let (mut first, mut end) = (0, count);
        while end - first > PROBE_LENGTH / 4 {
            let middle = first.midpoint(end);
            let span = self.placed(list, [middle])?.remove(&middle).and_then(|(_, span)| span);
            if span.is_some_and(|(_, bottom)| bottom <= view.y) { first = middle } else { end = middle }
        }
        // A header or a footer may stick to the edge of the view.
        let mut chosen = self.placed(list, [0, 1, count - 1])?;
        for start in ((first - PROBE_LENGTH / 4).max(0)..count).step_by(PROBE_LENGTH as usize) {
            let run = self.placed(list, start..count.min(start.saturating_add(PROBE_LENGTH)))?;
            let beyond = run.values().rev().find_map(|(_, span)| *span).is_some_and(|(top, _)| top >= view.bottom());
            chosen.extend(run);
            if beyond {
                break;
            }
        }
        Ok(Some(chosen))
    }

    fn placed(&mut self, list: usize, indices: impl IntoIterator<Item = i32>) -> Result<BTreeMap<i32, Placed>> {
        let (list, indices) = (&self.items[list], Vec::from_iter(indices));
        let children = self.conn.ask_each(&indices, |batch, index| list.object.child(batch, *index))?;
        let children: Vec<_> =
            indices.into_iter().zip(children).filter_map(|(index, child)| Some((index, child?))).collect();
        let coordinates = list.scope.toolkit.windows.coordinates;
        let extents = self.conn.ask_each(&children, |batch, (_, child)| child.extents(batch, coordinates))?;
        let span =
            |extents| list.scope.mapping.rect(extents).filter(|own| !own.is_empty()).map(|own| (own.y, own.bottom()));
        let placed = children.into_iter().zip(extents);
        Ok(placed.map(|((index, child), extents)| (index, (child, extents.and_then(span)))).collect())
    }

    /// Those of `objects` that are children of `parent`, with their indices.
    fn children_among(&mut self, parent: &Object, objects: Vec<Object>) -> Result<Vec<(i32, Object)>> {
        let parents = self.conn.ask_each(&objects, |batch, object| object.parent(batch))?;
        let own = objects.into_iter().zip(parents).filter(|(_, own)| own.as_ref() == Some(parent));
        let children: Vec<_> = own.map(|(child, _)| child).collect();
        let indices = self.conn.ask_each(&children, |batch, child| child.index(batch))?;
        Ok(indices.into_iter().zip(children).map(|(index, child)| (index.unwrap_or(0).max(0), child)).collect())
    }

    /// A fixed or floating element shows although its parent is out of view, so pruning has missed it.
    pub fn add_floating_elements(&mut self) -> Result<()> {
        let showing = self.showing()?;
        let shows: HashSet<_> = showing.iter().map(|(object, _)| object).collect();
        let floating: Vec<_> = showing.iter().filter(|(object, _)| !self.seen.contains(object)).cloned().collect();
        let parents = self.conn.ask_each(&floating, |batch, (object, _)| object.parent(batch))?;
        let (mut adopted, mut missed) = (Vec::new(), Vec::new());
        for (element, parent) in
            floating.into_iter().zip(parents).filter_map(|(element, parent)| Some((element, parent?)))
        {
            let was_pruned = self.pruned.out_of_view.iter().any(|(pruned, _)| *pruned == parent);
            match self.pruned.lists.get(&parent) {
                Some(list) => missed.push((element.0, *list)),
                None if !shows.contains(&parent) && (was_pruned || !self.seen.contains(&parent)) => {
                    adopted.push(element)
                }
                None => {}
            }
        }
        let indices = self.conn.ask_each(&missed, |batch, (row, _)| row.index(batch))?;
        for ((row, list), index) in missed.into_iter().zip(indices) {
            self.items[list].node.off_screen = self.items[list].node.off_screen.saturating_sub(1);
            self.enqueue(list, [(index.unwrap_or(0).max(0) as usize, row)]);
        }
        // Chromium shows the chosen option of a closed <select>, inside a list that it hides.
        let mut roles = self.conn.ask_each(&adopted, |batch, (object, _)| object.role(batch))?.into_iter();
        adopted.retain(|_| roles.next().flatten() != Some(native::MENU_ITEM));
        adopted.sort_by(|(a, _), (b, _)| a.target().path.cmp(b.target().path));
        for (object, parent) in adopted {
            self.offer(Candidate::new(object, parent, usize::MAX));
        }
        Ok(())
    }

    /// The showing objects in the pruned parts of pages, and perhaps elsewhere, each with the item of its page. The rows
    /// that were skipped on a page with a huge list are left out.
    fn showing(&mut self) -> Result<Vec<(Object, usize)>> {
        let (rule, mut showing) = (Rule { states: State::SHOWING, ..Rule::default() }, Vec::new());
        for page in self.pruned.pages.clone() {
            let is_in_page = |(_, parent): &&(Object, usize)| self.ancestry(*parent).any(|outer| outer == page);
            let is_row = |(_, parent): &&(Object, usize)| {
                let parent = &self.items[*parent];
                parent.node.role.is_collection() || self.pruned.lists.contains_key(&parent.object)
            };
            let (rows, others): (Vec<_>, Vec<_>) = self.pruned.out_of_view.iter().filter(is_in_page).partition(is_row);
            let others = Survey::of(&mut self.conn, others.into_iter().map(|(own, _)| own.clone()).collect())?;
            let roots: Vec<_> = match self.pruned.has_huge_list || !others.huge_lists.is_empty() {
                true => rows.into_iter().map(|(own, _)| own).chain(&others.parts).collect(),
                false => vec![&self.items[page].object],
            };
            let found = self.conn.ask_each(roots, |batch, root| rule.matches(batch, root, 0))?;
            showing.extend(found.into_iter().flatten().flatten().map(|own| (own, page)));
        }
        Ok(showing)
    }
}

//! Finds what a web page shows without going through all that it does not.
//!
//! Chromium takes time in proportion to a child's index to name it, so listing 5,000 rows, or searching a page that
//! has them, takes it most of a second.

use super::object::{COLLECTION, Object};
use super::walk::{Candidate, Walk};
use crate::toolkits::native::{self, State};
use deskhand_model::Result;
use std::collections::{BTreeMap, HashMap, HashSet};

/// Among more children than this, those in view are found by their places.
pub const LONG: i32 = 100;
/// A page with a longer list is not searched whole for what shows. The rows that were passed over are left out of it.
const HUGE: i32 = 1000;
const RUN: i32 = 24;

/// What a walk has not entered in a browser's pages.
#[derive(Default)]
pub struct Pruned {
    /// The pages, by item.
    pub pages: Vec<usize>,
    /// What is out of view, with the item of its parent.
    pub out_of_view: Vec<(Object, usize)>,
    /// The long lists, by item.
    lists: HashMap<Object, usize>,
    has_huge_list: bool,
}

/// A child, with its top and bottom if they are known.
type Placed = (Object, Option<(i32, i32)>);

impl Walk<'_> {
    /// Queues the children that may be in view. False if they do not run from top to bottom.
    pub fn expand_long_list(&mut self, list: usize, count: i32) -> Result<bool> {
        let (object, view) = (self.items[list].object.clone(), self.items[list].scope.clip);
        let samples = self.placed(list, (1..16).map(|part| count / 16 * part))?;
        let tops: Vec<_> = samples.values().filter_map(|(_, span)| span.map(|(top, _)| top)).collect();
        if tops.len() < 12 || !tops.is_sorted() {
            return Ok(false);
        }
        let (mut first, mut end) = (0, count);
        while end - first > RUN / 4 {
            let middle = first.midpoint(end);
            let span = self.placed(list, [middle])?.remove(&middle).and_then(|(_, span)| span);
            if span.is_some_and(|(_, bottom)| bottom <= view.y) { first = middle } else { end = middle }
        }
        // A header or a footer may stick to the edge of the view.
        let mut chosen = self.placed(list, [0, 1, count - 1])?;
        for start in ((first - RUN / 4).max(0)..count).step_by(RUN as usize) {
            let run = self.placed(list, start..count.min(start.saturating_add(RUN)))?;
            let beyond = run.values().rev().find_map(|(_, span)| *span).is_some_and(|(top, _)| top >= view.bottom());
            chosen.extend(run);
            if beyond {
                break;
            }
        }
        let named = self.children_among(&object, self.path.iter().cloned().collect())?;
        chosen.extend(named.into_iter().map(|(index, child)| (index, (child, None))));

        self.items[list].node.off_screen += (count as usize).saturating_sub(chosen.len());
        self.pruned.has_huge_list |= count > HUGE;
        self.pruned.lists.insert(object, list);
        self.enqueue(list, chosen.into_iter().map(|(index, (child, _))| (index as usize, child)));
        Ok(true)
    }

    fn placed(&mut self, list: usize, indices: impl IntoIterator<Item = i32>) -> Result<BTreeMap<i32, Placed>> {
        let (list, indices) = (&self.items[list], Vec::from_iter(indices));
        let children = self.link.ask_each(&indices, |batch, index| list.object.child(batch, *index))?;
        let children: Vec<_> =
            indices.into_iter().zip(children).filter_map(|(index, child)| Some((index, child?))).collect();
        let coordinates = list.scope.toolkit.windows.coordinates;
        let extents = self.link.ask_each(&children, |batch, (_, child)| child.extents(batch, coordinates))?;
        let span =
            |extents| list.scope.mapping.rect(extents).filter(|own| !own.is_empty()).map(|own| (own.y, own.bottom()));
        let placed = children.into_iter().zip(extents);
        Ok(placed.map(|((index, child), extents)| (index, (child, extents.and_then(span)))).collect())
    }

    /// Those of `objects` that are children of `parent`, with their indices.
    fn children_among(&mut self, parent: &Object, objects: Vec<Object>) -> Result<Vec<(i32, Object)>> {
        let parents = self.link.ask_each(&objects, |batch, object| object.parent(batch))?;
        let own = objects.into_iter().zip(parents).filter(|(_, own)| own.as_ref() == Some(parent));
        let children: Vec<_> = own.map(|(child, _)| child).collect();
        let indices = self.link.ask_each(&children, |batch, child| child.index(batch))?;
        Ok(indices.into_iter().zip(children).map(|(index, child)| (index.unwrap_or(0).max(0), child)).collect())
    }

    /// A fixed or floating element shows although its parent is out of view, so pruning has missed it.
    pub fn adopt_strays(&mut self) -> Result<()> {
        let showing = self.showing()?;
        let shows: HashSet<_> = showing.iter().map(|(object, _)| object).collect();
        let strays: Vec<_> = showing.iter().filter(|(object, _)| !self.seen.contains(object)).cloned().collect();
        let parents = self.link.ask_each(&strays, |batch, (object, _)| object.parent(batch))?;
        let (mut adopted, mut missed) = (Vec::new(), Vec::new());
        for (stray, parent) in strays.into_iter().zip(parents).filter_map(|(stray, parent)| Some((stray, parent?))) {
            let was_pruned = self.pruned.out_of_view.iter().any(|(pruned, _)| *pruned == parent);
            match self.pruned.lists.get(&parent) {
                Some(list) => missed.push((stray.0, *list)),
                None if !shows.contains(&parent) && (was_pruned || !self.seen.contains(&parent)) => adopted.push(stray),
                None => {}
            }
        }
        let indices = self.link.ask_each(&missed, |batch, (row, _)| row.index(batch))?;
        for ((row, list), index) in missed.into_iter().zip(indices) {
            self.items[list].node.off_screen = self.items[list].node.off_screen.saturating_sub(1);
            self.enqueue(list, [(index.unwrap_or(0).max(0) as usize, row)]);
        }
        // Chromium shows the chosen option of a closed <select>, inside a list that it hides.
        let mut roles = self.link.ask_each(&adopted, |batch, (object, _)| object.role(batch))?.into_iter();
        adopted.retain(|_| roles.next().flatten() != Some(native::MENU_ITEM));
        adopted.sort_by(|(a, _), (b, _)| a.target().path.cmp(b.target().path));
        for (object, parent) in adopted {
            self.offer(Candidate::new(object, parent, usize::MAX));
        }
        Ok(())
    }

    /// What shows in the parts that were pruned, and perhaps elsewhere, with the item of its page.
    fn showing(&mut self) -> Result<Vec<(Object, usize)>> {
        const ALL: i32 = 1;
        const CANONICAL_ORDER: u32 = 1;
        let page_of = |item: usize| self.lineage(item).find(|outer| self.pruned.pages.contains(outer));
        let roots: Vec<_> = match self.pruned.has_huge_list {
            true => self.pruned.out_of_view.iter().filter_map(|(root, at)| Some((root, page_of(*at)?))).collect(),
            false => self.pruned.pages.iter().map(|page| (&self.items[*page].object, *page)).collect(),
        };
        let states = vec![State::SHOWING.bits() as i32, 0];
        let rule = (states, ALL, HashMap::<&str, &str>::new(), ALL, vec![0i32; 4], ALL, Vec::<&str>::new(), ALL, false);
        let found = self.link.ask_each(&roots, |batch, (root, _)| {
            root.call::<Vec<Object>>(batch, COLLECTION, "GetMatches", &(&rule, CANONICAL_ORDER, 0, true))
        })?;
        let of_page = |((_, page), found): (_, Option<Vec<_>>)| found.into_iter().flatten().map(move |own| (own, page));
        Ok(roots.into_iter().zip(found).flat_map(of_page).collect())
    }
}

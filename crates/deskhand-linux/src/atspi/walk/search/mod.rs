//! Narrows a read that has filters to what is in view, and the elements out of view that may fit one.
//!
//! The search only chooses what to read. The walk then reads that as it would anyway, and the engine decides what
//! matches. So a search may find too much, and must never find too little; where it cannot tell, everything is read.

mod phrase;
mod scan;
mod skim;
pub mod survey;
mod wanted;

use super::Walk;
use super::item::Item;
use crate::atspi::object::Object;
use crate::toolkits::native::{self, State};
use deskhand_model::{Result, Role, States};
use scan::{Outcome, Scan};
use std::collections::{HashMap, HashSet};
use std::time::Instant;
use survey::Survey;
pub use wanted::Skim;

/// An object that was found is read with its largest ancestor that has fewer descendants than this. That holds its row,
/// or whatever else may take a name from it or give it one.
const CONTEXT: usize = 48;

impl Walk<'_> {
    /// Searches the pages among the items from `first` on, before their children are read.
    pub fn search_pages(&mut self, first: usize) -> Result<()> {
        let is_wanted = |Item { scope, .. }: &Item| scope.web && scope.wanted;
        for index in first..self.items.len() {
            let item = &self.items[index];
            let is_top = is_wanted(item) && !is_wanted(&self.items[item.parent]);
            if is_top && item.scope.whole && item.scope.toolkit.tree.searches && !self.request.filters.is_empty() {
                self.search(index)?;
            }
        }
        Ok(())
    }

    fn search(&mut self, top: usize) -> Result<()> {
        let Item { object, scope, .. } = &self.items[top];
        let (object, page_text) = (object.clone(), scope.toolkit.tree.page_text);
        let survey = Survey::of(&mut self.conn, vec![object.clone()])?;
        let end = Instant::now() + self.conn.deadline.left() * 7 / 8;
        let (found, lines, outcome) = (Vec::new(), Vec::new(), Outcome::Complete);
        let mut scan = Scan { conn: &mut self.conn, survey: &survey, page_text, end, found, lines, outcome };
        self.request.filters.iter().try_for_each(|filter| scan.run(filter))?;
        let Scan { found, lines, outcome, .. } = scan;
        if outcome == Outcome::Failed {
            return Ok(());
        }
        self.named_lines.extend(lines.iter().cloned());
        self.trace_lines(lines)?;
        self.open_around(&object, found)?;

        self.items[0].node.states |= States::FILTERED;
        if !survey.huge_lists.is_empty() {
            self.items[0].node.states |= States::HUGE;
        }
        let item = &mut self.items[top];
        item.scope.whole = false;
        item.node.unread += usize::from(outcome == Outcome::Partial);
        item.scope.chosen_only = self.request.filters_view && survey.huge_lists.is_empty();
        if item.native == native::DOCUMENT_WEB && !item.scope.chosen_only {
            self.pruned.pages.push(top);
        }
        Ok(())
    }

    /// Has the walk read each object with its context, and with what lies on either side of that.
    fn open_around(&mut self, top: &Object, found: Vec<Object>) -> Result<()> {
        let parents = self.parents_up_to(top, found.clone())?;
        let chain: Vec<_> = parents.keys().cloned().collect();
        let small = self.small_among(chain)?;
        let contexts: Vec<_> = small.iter().filter(|own| !small.contains(&parents[*own])).collect();

        let indices = self.conn.ask_each(&contexts, |batch, own| own.index(batch))?;
        let counts = self.conn.ask_each(&contexts, |batch, own| parents[*own].child_count(batch))?;
        let mut places = HashSet::new();
        for ((own, index), count) in contexts.iter().zip(indices).zip(counts) {
            let beside = index.into_iter().flat_map(|index| [index.saturating_sub(1), index.saturating_add(1)]);
            places.extend(beside.filter(|at| (0..count.unwrap_or(0)).contains(at)).map(|at| (&parents[*own], at)));
        }
        let neighbours = self.conn.ask_each(places, |batch, (parent, index)| parent.child(batch, index))?;
        let neighbours = neighbours.into_iter().flatten().filter(|own| !parents.contains_key(own));
        let neighbours = self.small_among(neighbours.collect())?;

        // A large element is read whole too if it may be named after its content.
        let large: Vec<_> = found.into_iter().filter(|own| !small.contains(own)).collect();
        let roles = self.conn.ask_each(&large, |batch, own| own.role(batch))?;
        let large = large.into_iter().zip(roles).filter(|(_, role)| role.is_some_and(is_named_by_content));
        self.opened.extend(contexts.into_iter().cloned().chain(neighbours).chain(large.map(|(own, _)| own)));
        self.path.extend(parents.into_keys().chain(self.opened.iter().cloned()));
        Ok(())
    }

    /// The parent of each object, and of each of their ancestors below `top`.
    fn parents_up_to(&mut self, top: &Object, objects: Vec<Object>) -> Result<HashMap<Object, Object>> {
        let (mut parents, mut level) = (HashMap::new(), HashSet::<_>::from_iter(objects));
        while !level.is_empty() {
            level.retain(|own| own != top && own.exists() && !own.is_root() && !parents.contains_key(own));
            let above = self.conn.ask_each(&level, |batch, own| own.parent(batch))?;
            let known: Vec<_> =
                level.iter().zip(above).filter_map(|(own, above)| Some((own.clone(), above?))).collect();
            level = known.iter().map(|(_, parent)| parent.clone()).collect();
            parents.extend(known);
        }
        Ok(parents)
    }

    fn small_among(&mut self, objects: Vec<Object>) -> Result<HashSet<Object>> {
        let small = survey::are_small(&mut self.conn, &objects, CONTEXT)?;
        Ok(objects.into_iter().zip(small).filter(|(_, small)| *small).map(|(object, _)| object).collect())
    }
}

fn is_named_by_content(native: u32) -> bool {
    use Role::*;
    let role = native::role(native, State::empty());
    role.is_control() || matches!(role, Text | Heading | Cell | ColumnHeader | RowHeader | Tooltip)
}

//! Looks for a control among the native widgets that are out of view, by their roles and names alone.

use super::Walk;
use super::scan::takes_neighbours_name;
use super::wanted::{Skim, Wanted};
use crate::atspi::collection::Rule;
use crate::atspi::object::Object;
use crate::atspi::walk::cache::Cache;
use crate::atspi::walk::item::{Candidate, Item};
use crate::dbus::Batch;
use crate::toolkits::native::{self, State};
use deskhand_model::{Result, Role, States};
use std::collections::HashSet;

/// The objects in a row of widgets.
const USUAL_ROW: u32 = 4;
/// Fewer are not worth a search of their own.
const MANY_SIBLINGS: usize = 8;

#[derive(PartialEq)]
enum Kind {
    Box,
    Button(Role),
    /// A walk reads nothing inside it.
    Leaf,
    Other,
}

impl Walk<'_> {
    /// What a document has out of view depends on the request's reach alone.
    pub fn note_skipped(&mut self, candidate: &Candidate) {
        let is_in_document = self.ancestry(candidate.parent).any(|own| self.items[own].node.role == Role::Document);
        if let Some(skim) = self.skim.as_mut().filter(|_| !is_in_document) {
            skim.skipped.push(candidate.clone());
        }
    }

    /// Queues whatever was passed over and may hold the control.
    pub fn skim(&mut self) -> Result<()> {
        let Some(Skim { wanted, skipped }) = self.skim.take() else { return Ok(()) };
        self.describe()?;
        if !self.cache.is_taken() && !skipped.is_empty() {
            self.cache = Cache::take(&mut self.conn, USUAL_ROW * skipped.len() as u32)?;
        }
        let mut chosen = self.may_hold(&wanted, &skipped)?;
        // The label that names a field may be any of them.
        let is_nameless = |Item { node, .. }: &Item| node.role == wanted.role && node.name.is_empty();
        if takes_neighbours_name(wanted.role) && (!chosen.is_empty() || self.items.iter().any(is_nameless)) {
            chosen.extend(0..skipped.len());
        }
        self.items[0].node.states.set(States::FILTERED, chosen.len() < skipped.len());
        for (_, candidate) in skipped.into_iter().enumerate().filter(|(index, _)| chosen.contains(index)) {
            self.items[candidate.parent].node.off_screen -= 1;
            self.opened.insert(candidate.object.clone());
            self.queue.push_back(candidate);
        }
        Ok(())
    }

    /// The indices of the candidates that hold more than boxes, labels, pictures and buttons of other names.
    fn may_hold(&mut self, wanted: &Wanted, skipped: &[Candidate]) -> Result<HashSet<usize>> {
        let mut ruled_out = HashSet::new();
        for siblings in skipped.chunk_by(|a, b| a.parent == b.parent).filter(|all| all.len() >= MANY_SIBLINGS) {
            ruled_out.extend(self.is_ruled_out(wanted, siblings[0].parent)?.then_some(siblings[0].parent));
        }
        let open = skipped.iter().enumerate().filter(|(_, own)| !ruled_out.contains(&own.parent));
        let mut level: Vec<(usize, Object)> = open.map(|(index, own)| (index, own.object.clone())).collect();
        let (mut found, mut seen) = (HashSet::new(), HashSet::new());
        while !level.is_empty() {
            level.retain(|(top, object)| !found.contains(top) && seen.insert(object.clone()));
            let roles = self.conn.ask_each(&level, |batch, (_, object)| self.cache.role(object, batch))?;
            let (mut boxes, mut buttons) = (Vec::new(), Vec::new());
            for ((top, object), role) in level.into_iter().zip(roles).filter_map(|(own, role)| Some((own, role?))) {
                match kind(role) {
                    Kind::Box => boxes.push((top, object)),
                    Kind::Button(role) => buttons.push((top, object, role)),
                    Kind::Leaf => {}
                    Kind::Other => drop(found.insert(top)),
                }
            }
            let names = self.conn.ask_each(&buttons, |batch, (_, object, _)| self.cache.name(object, batch))?;
            for ((top, _, role), name) in buttons.into_iter().zip(names) {
                found.extend(self.may_be(wanted, role == wanted.role, name).then_some(top));
            }
            let children = self.conn.ask_each(&boxes, |batch, (_, object)| self.cache.children(object, batch))?;
            level = Vec::new();
            for ((top, parent), children) in boxes.into_iter().zip(children) {
                match children.filter(|all| all.iter().all(|child| child.bus == parent.bus)) {
                    Some(all) => level.extend(all.into_iter().map(|child| (top, child))),
                    None => drop(found.insert(top)),
                }
            }
        }
        Ok(found)
    }

    /// Whether the app's own search shows that nothing in an item is wanted. That takes far fewer calls.
    fn is_ruled_out(&mut self, wanted: &Wanted, index: usize) -> Result<bool> {
        let Item { object, scope, .. } = &self.items[index];
        // The search ends at the first such element, so it never enters a table, which may have billions of cells.
        let other = |batch: &mut Batch| Rule::of_roles(|role| kind(role) == Kind::Other).matches(batch, object, 1);
        if !scope.toolkit.tree.searches || self.conn.ask(other)?.is_none_or(|found| !found.is_empty()) {
            return Ok(false);
        }
        let rules = [
            Rule::of_roles(|role| matches!(kind(role), Kind::Button(_))),
            Rule::of_roles(|role| role == native::FILLER),
        ];
        let found = self.conn.ask_each(&rules, |batch, rule| rule.matches(batch, object, 0))?;
        let [Some(buttons), Some(fillers)] = &found[..] else { return Ok(false) };
        let names = self.conn.ask_each(buttons, |batch, button| self.cache.name(button, batch))?;
        if names.into_iter().any(|name| self.may_be(wanted, true, name)) {
            return Ok(false);
        }
        // Nor does it enter another process, such as a web view's. The socket for one looks like a box.
        let children = self.conn.ask_each(fillers, |batch, filler| self.cache.children(filler, batch))?;
        Ok(children.iter().all(|all| all.as_ref().is_some_and(|all| all.iter().all(|own| own.bus == object.bus))))
    }

    /// Whether a button is wanted, or has no name and so may have anything inside.
    fn may_be(&self, wanted: &Wanted, has_role: bool, name: Option<String>) -> bool {
        let name = name.unwrap_or_default();
        (self.frame.toolkit.content.is_placeholder_name)(&name)
            || !name.contains(char::is_alphanumeric)
            || (has_role && wanted.phrase.may_name(&name))
    }
}

fn kind(native: u32) -> Kind {
    match native::role(native, State::empty()) {
        _ if matches!(native, native::FILLER | native::PANEL | native::GROUPING | native::LIST_ITEM) => Kind::Box,
        Role::Text | Role::Image | Role::Separator => Kind::Leaf,
        role if role == Role::Button || role.is_two_state() => Kind::Button(role),
        _ => Kind::Other,
    }
}

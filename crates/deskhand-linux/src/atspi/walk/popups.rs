//! Finds the content of open menus, lists, tooltips and cell editors. The display server says which are open, and each toolkit keeps
//! them in a different place.

use super::Walk;
use super::item::{Candidate, Item};
use crate::atspi::cell_editor::newest_focused_field;
use crate::atspi::frame::top_levels;
use crate::atspi::object::{ACCESSIBLE, Object, Part};
use crate::toolkits::native::{self, State};
use crate::toolkits::{CellEditor, Popups};
use deskhand_model::{InWindow, Node, Popup, Rect, Result, Role, States};
use std::sync::atomic::Ordering;

impl Walk<'_> {
    /// The open popup that an element fills, give or take a border and a shadow.
    pub fn popup_at(&self, bounds: Rect<InWindow>) -> Option<Rect<InWindow>> {
        let fills = |popup: &Rect<InWindow>| {
            popup.intersect(bounds).is_some_and(|shared| shared.area() * 2 > popup.area().max(bounds.area()))
        };
        self.window.popups.iter().map(|popup| popup.bounds).find(fills)
    }

    /// Whether the window's tree may hold popups that the display server does not list, as that of GTK 4 on Wayland.
    pub fn has_unlisted_popovers(&self) -> bool {
        self.local && self.frame.toolkit.windows.popups == Popups::Nowhere
    }

    /// Such a popup is a menu, or follows the toggle of a menu button or a drop-down. Nothing around it clips it.
    pub fn is_unlisted_popover(&self, role: Role, parent: usize, order: usize) -> bool {
        let parent = &self.items[parent];
        let has_toggle = match parent.node.role {
            Role::Button => (parent.scope.toolkit.tree.wraps_button)(parent.as_native()),
            role => role == Role::Combobox,
        };
        let follows_toggle = has_toggle && order > 0 && matches!(role, Role::Group | Role::List);
        self.has_unlisted_popovers() && !parent.scope.web && (role == Role::Menu || follows_toggle)
    }

    /// Moves a popover that is reported at the top left of its parent to the popup of its size.
    pub fn place_popover(&mut self, content: usize) {
        /// The most padding that a theme gives a popover.
        const PADDING: i32 = 16;
        let popover = self.items[content].parent;
        let (Some(own), Some(outer)) =
            (self.items[popover].node.bounds, self.items[self.items[popover].parent].node.bounds)
        else {
            return;
        };
        let near = |a: i32, b: i32| (0..=PADDING).contains(&(a - b));
        let mut menus = self.window.popups.iter().filter(|popup| !popup.tooltip).map(|popup| popup.bounds);
        let known = menus.find(|popup| near(popup.width, own.width) && near(popup.height, own.height));
        let Some(popup) = known.or(self.local.then_some(own)) else {
            return;
        };
        let placed = near(own.x, popup.x) && near(own.y, popup.y);
        let (dx, dy) = if placed { (0, 0) } else { (popup.x - outer.x, popup.y - outer.y) };
        for index in [popover, content] {
            let Item { node, scope, .. } = &mut self.items[index];
            node.bounds = node.bounds.map(|bounds| bounds.moved(dx, dy));
            (node.visible, scope.clip, scope.mapping) = (node.bounds, popup, scope.mapping.moved(dx, dy));
            scope.scrolled = false;
            node.states |= States::OVERLAY;
        }
    }

    /// Many popups are top levels of their app. Only those that the display shows count: Chromium keeps others.
    pub fn add_popups(&mut self) -> Result<()> {
        // A panel of the window may have the size of a list that lies over it, so the app is asked in any case.
        if self.window.popups.is_empty() || self.frame.toolkit.windows.popups == Popups::Nowhere {
            return Ok(());
        }
        let is_own =
            |item: &Item| matches!(item.node.role, Role::Menu | Role::Tooltip) || item.node.role.is_collection();
        let matched: Vec<_> =
            self.items.iter().filter(|item| is_own(item)).filter_map(|item| self.popup_at(item.node.bounds?)).collect();
        if self.window.popups.iter().all(|popup| matched.contains(&popup.bounds)) {
            return Ok(());
        }
        for top in top_levels(&mut self.conn)? {
            let bounds = top.extents.and_then(|extents| self.items[0].scope.mapping.rect(extents));
            if bounds.and_then(|bounds| self.popup_at(bounds)).is_some_and(|popup| !matched.contains(&popup)) {
                self.add_popup(top.object);
            }
        }
        Ok(())
    }

    /// Qt lists a context menu under no parent. Its objects are numbered as they are made, so the menu is sought among
    /// the numbers after the last one that we have seen, and then among those before.
    pub fn add_parentless_menus(&mut self) -> Result<()> {
        const ROUND: u32 = 64;
        const MAX_ROUNDS: u32 = 64;
        let (app, numbers) = (self.conn.app, self.seen.iter().filter_map(Object::number));
        let Some(highest) = numbers.max().filter(|_| self.frame.toolkit.windows.popups == Popups::TopLevelsOrUnlisted)
        else {
            return Ok(());
        };
        let mut newest = app.newest.fetch_max(highest, Ordering::Relaxed).max(highest);
        if self.unmatched_popups().all(|popup| popup.tooltip) {
            return Ok(());
        }
        let last_menu = app.last_menu.load(Ordering::Relaxed);
        let (mut numbers, mut older) = (last_menu..last_menu + 1, Some(newest + 1));
        let mut ascending = true;
        for round in 0..MAX_ROUNDS {
            let objects: Vec<_> = numbers.map(|number| app.root.numbered(number)).collect();
            let roles = self.conn.ask_each(&objects, |batch, object| object.role(batch))?;
            let menus = objects.iter().zip(&roles).filter(|(_, role)| **role == Some(native::POPUP_MENU));
            let menus: Vec<_> = menus.map(|(menu, _)| menu).filter(|menu| !self.seen.contains(menu)).collect();
            let states = self.conn.ask_each(&menus, |batch, menu| menu.state(batch))?;
            let showing = |state: Option<Vec<u32>>| State::from(state.unwrap_or_default()).contains(State::SHOWING);
            if let Some(menu) = menus.into_iter().zip(states).find_map(|(menu, state)| showing(state).then_some(menu)) {
                app.last_menu.store(menu.number().unwrap_or_default(), Ordering::Relaxed);
                self.add_popup(menu.clone());
                break;
            }
            ascending &= round == 0 || roles.iter().any(Option::is_some);
            numbers = if ascending {
                newest += ROUND;
                newest - ROUND + 1..newest + 1
            } else {
                let Some(end) = older else { break };
                older = end.checked_sub(ROUND).filter(|start| *start > Object::FIRST_NUMBER);
                older.unwrap_or(Object::FIRST_NUMBER)..end
            };
        }
        Ok(())
    }

    /// Qt does not list the editor of an item or a cell. While one is open, the window is active and no widget that is
    /// listed has the focus. The current item and the current tab claim it all the same.
    pub fn add_cell_editor(&mut self) -> Result<()> {
        let is_item = |role: Role| matches!(role, Role::Cell | Role::ListItem | Role::TreeItem | Role::Row | Role::Tab);
        let has_focus = |item: &Item| item.state.contains(State::FOCUSED) && !is_item(item.node.role);
        if self.frame.toolkit.actions.cell_editor != CellEditor::Numbered
            || !(self.items[0].scope.wanted || self.path.iter().any(|named| !self.seen.contains(named)))
            || !self.items.iter().any(|item| item.node.role.is_collection())
            || self.items.iter().any(has_focus)
        {
            return Ok(());
        }
        let window = State::from(self.conn.ask(|batch| self.items[0].object.state(batch))?.unwrap_or_default());
        if window.contains(State::ACTIVE)
            && let Some(editor) = newest_focused_field(&mut self.conn, self.seen.len() as u32)?
            && !self.seen.contains(&editor)
        {
            // Nothing else tells which tab is the current one.
            let items = self.items.iter_mut().filter(|item| item.node.role != Role::Tab);
            items.for_each(|item| item.node.states -= States::FOCUSED);
            self.add_popup(editor);
        }
        Ok(())
    }

    /// GTK has no object for a tooltip, and describes a widget by the tooltip's text. LibreOffice does not, so its
    /// tooltips have bounds but no name.
    pub fn make_tooltip(&mut self) -> Result<()> {
        let tooltip = self.unmatched_popups().find_map(|popup| Some((popup.bounds, popup.pointer?)));
        let Some((bounds, pointer)) = tooltip.filter(|_| self.items[0].scope.wanted) else { return Ok(()) };
        let is_under = |item: &&Item| {
            item.scope.toolkit.windows.describes_by_tooltip
                && item.node.visible.is_some_and(|own| own.contains(pointer))
        };
        let under = self.items[1..].iter().filter(is_under).rev();
        let texts =
            self.conn.ask_each(under, |batch, item| item.object.get::<String>(batch, ACCESSIBLE, "Description"))?;
        let Item { object, scope, .. } = &self.items[0];
        let mut node = Node::new(object.element(Part::Tooltip), Role::Tooltip);
        node.name = texts.into_iter().flatten().find(|text| !text.is_empty()).unwrap_or_default();
        (node.bounds, node.visible) = (Some(bounds), Some(bounds));
        self.items.push(Item::new(object.clone(), 0, usize::MAX, node, *scope));
        Ok(())
    }

    /// The open popups that match no element read so far. Controls do not count, since one under a popup may have its
    /// size.
    fn unmatched_popups(&self) -> impl Iterator<Item = &Popup> {
        let stands_for = |item: &Item, popup: &Popup| {
            let role = item.node.role;
            let fits = if popup.tooltip { role == Role::Tooltip } else { !role.is_control() && role != Role::Text };
            fits && item.node.bounds.and_then(|bounds| self.popup_at(bounds)) == Some(popup.bounds)
        };
        self.window.popups.iter().filter(move |popup| !self.items[1..].iter().any(|item| stands_for(item, popup)))
    }

    fn add_popup(&mut self, object: Object) {
        if self.items[0].scope.wanted || self.path.contains(&object) {
            self.offer(Candidate::new(object, 0, usize::MAX));
        }
    }
}

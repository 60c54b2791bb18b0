//! Goes through menus that tell their items only while they are open.

use super::{Path, clickable, is_submenu, items, pick, with_level};
use crate::act::Act;
use crate::cx::Cx;
use crate::tree::locate::unproven;
use crate::tree::view::View;
use deskhand_model::{Button, Code, Element, Gesture, Key, Node, Read, Result, Role, States};
use std::time::Duration;

/// An app's first menu may take this long to show.
const OPENING: Duration = Duration::from_millis(1500);
const DEEPEST: usize = 8;

/// The items of a window's menu bar, with those of its closed menus where the toolkit tells them.
pub fn bar_of(cx: &Cx, view: &View) -> Result<Vec<Node>> {
    let is_bar =
        |index: &usize| view[*index].role == Role::MenuBar && !view.is_within(*index, |node| node.is(States::PAGE));
    let mut all = Vec::new();
    for bar in (0..view.len()).filter(is_bar).map(|index| &view[index].element) {
        let whole = cx.look(&view.window, &Read { root: Some(bar.clone()), menus: true, ..Read::default() })?;
        all.extend(items(&whole, whole.find(bar).filter(|_| whole.is_complete()).ok_or_else(|| unproven(&whole))?));
    }
    Ok(all)
}

/// The app's buttons that open menus, the likeliest to be its main menu first.
pub fn buttons_of(view: &View) -> Vec<Node> {
    let says_menu = |node: &Node| node.name.to_lowercase().contains("menu");
    // GTK 3 says no more of a menu button than that it toggles.
    let opens = |node: &Node| {
        node.role == Role::Button && (node.is(States::POPUP) || (node.is(States::CHECKABLE) && says_menu(node)))
    };
    let usable = |index: &usize| {
        view.is_shown(*index) && !view.is_within(*index, |node| node.is(States::PAGE | States::DISABLED))
    };
    let mut buttons: Vec<_> =
        (1..view.len()).rev().filter(usable).map(|index| view[index].clone()).filter(opens).collect();
    buttons.sort_by_key(|button| !says_menu(button));
    for button in &mut buttons {
        button.states = States::POPUP;
    }
    buttons
}

/// What an open menu offers that was not on offer `before`. A popover has buttons where a menu has items.
pub fn open_items(view: &View, before: Option<&View>) -> Vec<Node> {
    let was_there = |node: &Node| {
        before
            .and_then(|before| before.node(&node.element))
            .is_some_and(|old| old.is(States::OFFSCREEN) == node.is(States::OFFSCREEN))
    };
    let offered = |index: &usize| {
        let (node, floats) = (&view[*index], view.is_within(*index, |outer| outer.is(States::OVERLAY)));
        let in_bar = view
            .ancestors(*index)
            .find(|outer| view[*outer].role != Role::Group)
            .is_some_and(|outer| view[outer].role == Role::MenuBar);
        let is_item =
            node.role == Role::MenuItem || (floats && (node.role == Role::Button || node.role.is_two_state()));
        is_item && !in_bar && view.is_shown(*index) && !node.name.is_empty() && !was_there(node)
    };
    (1..view.len()).filter(offered).map(|index| view[index].clone()).collect()
}

impl Act<'_, '_> {
    /// Opens the menu of a button or an item, or the context menu of anything else, and gives its items.
    pub fn open_menu(&mut self, element: &Element) -> Result<Vec<Node>> {
        self.include(element.clone())?;
        let (node, before) = (self.node(element)?.clone(), self.view.clone());
        if node.role == Role::MenuItem || (node.role == Role::Button && node.is(States::POPUP | States::CHECKABLE)) {
            self.click_in_menu(element)?;
        } else {
            self.point_at(element, Gesture::Menu)?;
            self.tap(Button::Right, Duration::ZERO)?;
        }
        self.release_elements();
        // A menu slides in, and may fill after it has opened.
        let mut last = Vec::new();
        self.await_view(OPENING, |act| {
            let places: Vec<_> = open_items(&act.view, Some(&before)).iter().map(|item| item.bounds).collect();
            !places.is_empty() && std::mem::replace(&mut last, places) == last
        })?;
        let whole = self.cx.read(self.window(), &Read { menus: true, ..Read::default() }, true)?;
        let with_shortcut = |item: Node| Node {
            shortcut: whole.node(&item.element).map_or(item.shortcut.clone(), |own| own.shortcut.clone()),
            ..item
        };
        // A submenu that slides in is headed by a way back, under its own name.
        let items = open_items(&self.view, Some(&before))
            .into_iter()
            .skip_while(|item| item.name == node.name && self.view.node(element).is_none());
        Ok(items.map(with_shortcut).collect())
    }

    /// Opens each submenu of a path in turn, and gives the items of the last.
    pub fn descend(&mut self, mut level: Vec<Node>, labels: &[String]) -> Result<Vec<Node>> {
        for (depth, label) in labels.iter().enumerate() {
            let item = pick(&level, label, &labels[..depth])?;
            // Clicking it to see whether it opens would run it.
            if !is_submenu(item) {
                return Err(with_level(
                    Code::ElementNotFound,
                    format!("{} is no submenu", crate::text::brief(label, 80)),
                    &level,
                    &labels[..depth],
                ));
            }
            let item = Node { children: Vec::new(), ..item.clone() };
            level = self.open_menu(&clickable(&item, &Path::default())?.element)?;
        }
        Ok(level)
    }

    /// Clicks the item at the end of a path that begins among these.
    pub fn click_through(&mut self, level: Vec<Node>, path: &Path) -> Result<()> {
        let Some((last, way)) = path.0.split_last() else { return Ok(()) };
        let level = self.descend(level, way)?;
        let mut item = pick(&level, last, way)?.clone();
        if is_submenu(&item) && !item.is(States::DISABLED) {
            item.children = self.open_menu(&item.element)?;
        }
        self.include(clickable(&item, path)?.element.clone())?;
        self.click_in_menu(&item.element)
    }

    /// Having only looked into menus and closed them again is no input that a caller must reckon with.
    pub fn close_menus(&mut self) -> Result<()> {
        self.release_elements();
        let is_open = |act: &Self| act.window().has_menu_open() || !open_items(&act.view, None).is_empty();
        for _ in 0..DEEPEST {
            if !self.cx.sent || !is_open(self) {
                self.cx.sent = false;
                break;
            }
            let before = open_items(&self.view, None).len();
            self.take_hand(Gesture::Menu)?;
            self.keys(&[Key::Escape])?;
            self.flush()?;
            self.await_view(OPENING / 4, |act| {
                !is_open(act) || (1..before).contains(&open_items(&act.view, None).len())
            })?;
        }
        Ok(())
    }
}

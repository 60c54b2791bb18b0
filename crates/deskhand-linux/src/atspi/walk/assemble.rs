//! Builds the tree from the items of a walk, and normalises the differences between toolkits.

use super::Walk;
use super::item::Item;
use super::text_runs::{join_text, unwrap_styled_text, with_text_runs};
use crate::atspi::object::{Handle, Part};
use crate::toolkits::{PageText, native};
use deskhand_model::{Code, Error, ErrorKind, InWindow, Node, Reading, Rect, Role, States};
use std::collections::BTreeSet;
use std::time::Instant;

impl Walk<'_> {
    pub fn assemble(mut self) -> Reading {
        let degraded = self.degraded();
        for parent in self.queue.iter().map(|candidate| candidate.parent) {
            self.items[parent].node.unread += 1;
        }
        self.find_runs();
        self.defer_focus_to_host();
        let mut child_lists: Vec<Vec<(usize, Node)>> = self.items.iter().map(|_| Vec::new()).collect();
        // Children come after their parents, so each list of children is complete by the time that its parent is
        // reached.
        while let Some(mut item) = self.items.pop() {
            let mut children = child_lists.pop().unwrap_or_default();
            children.sort_by_key(|(order, _)| *order);
            item.node.children = with_text_runs(&mut item, children);
            let is_plain = matches!(item.native, native::PANEL | native::FILLER | native::GROUPING | native::FRAME);
            item.node.states.set(States::STACKS_CHILDREN, is_plain && item.scope.toolkit.tree.stacks_children);
            if self.items.is_empty() {
                return Reading { window: item.node, degraded };
            }
            let parent = &mut self.items[item.parent];
            if child_lists.len() >= self.described {
                parent.node.unread += 1;
                continue;
            }
            if item.state.contains(native::State::DEFUNCT) {
                continue;
            }
            let (order, siblings) = (item.order, &mut child_lists[item.parent]);
            siblings.extend(reshape(item, parent).map(|node| (order, node)));
        }
        unreachable!("a walk starts with its window")
    }

    /// An embedded process does not know that a field of its host, such as the address bar, is taking the keys. Nor
    /// does a page in Chromium 156, whose last field goes on showing the focus.
    fn defer_focus_to_host(&mut self) {
        let host = self.items[0].object.bus.clone();
        let takes_keys =
            |item: &Item| item.object.bus == host && item.node.is(States::FOCUSED) && item.node.role.is_control();
        if self.items.iter().any(takes_keys) {
            self.items
                .iter_mut()
                .filter(|item| item.object.bus != host)
                .for_each(|item| item.node.states -= States::FOCUSED);
        }
        if self.items.iter().any(|item| !item.scope.web && item.node.role == Role::TextField && takes_keys(item)) {
            self.items.iter_mut().filter(|item| item.scope.web).for_each(|item| item.node.states -= States::FOCUSED);
        }
    }

    fn degraded(&self) -> Option<Error> {
        let childless = |index: usize| {
            self.items[index].node.off_screen == 0 && self.items[index + 1..].iter().all(|item| item.parent != index)
        };
        let not_ready = |message, hint| Code::NotSupported.error(message, hint).kind(ErrorKind::NotReady);
        let is_warming_up =
            || self.conn.app.first_page_read.get_or_init(Instant::now).elapsed() < self.frame.toolkit.windows.warm_up;
        if self.items.iter().any(|item| item.scope.web) && is_warming_up() {
            return Some(not_ready("The browser is still gathering the page's text.", "Read it again."));
        }
        if !self.frame.toolkit.windows.builds_tree_on_demand || self.request.root.is_some() || !self.queue.is_empty() {
            return None;
        }
        if self.items.len() == 1 {
            return Some(self.frame.toolkit.no_tree_error());
        }
        // A page that is merely blank has a size.
        let unbuilt = self.items.iter().enumerate().any(|(index, item)| {
            item.native == native::DOCUMENT_WEB
                && (item.node.bounds.is_none() || item.state.contains(native::State::BUSY))
                && childless(index)
        });
        let hint = "Read it again. If it stays empty, restart the app with --force-renderer-accessibility.";
        unbuilt.then(|| not_ready("The page has no accessibility tree yet.", hint))
    }
}

fn reshape(item: Item, parent: &mut Item) -> Option<Node> {
    let own = item.as_native();
    let mut node = item.node;
    (item.scope.toolkit.content.conclude)(&mut node, own, &item.details);
    match node.role {
        Role::Row if matches!(Handle::of(&node.element).ok()?.part, Part::Row | Part::RowAt(_)) => {
            return row_of_cells(node, parent);
        }
        // A submenu's opener is a menu item, but GTK 3 and Firefox give it the menu role.
        Role::Menu
            if !node.name.is_empty() && matches!(parent.node.role, Role::MenuBar | Role::Menu) && !item.scope.web =>
        {
            node.role = Role::MenuItem
        }
        // Styled text stays what it is until it is joined with the text around it.
        Role::Text if !node.children.is_empty() && !native::is_inline(item.native) => {
            node.role = Role::Group;
            node.name.clear();
        }
        Role::Group if item.native == native::PARAGRAPH && node.value.is_some() => node.role = Role::Text,
        // Its name is its address in the sheet or its content, which its children repeat.
        Role::Cell if !node.children.is_empty() && !item.scope.web => node.value = None,
        Role::Page => node.name = format!("Page {}", item.order + 1),
        Role::Tree => indent_rows(&mut node.children),
        _ => {}
    }
    let sheet_cell = parent.node.is(States::SHEET) && matches!(Handle::of(&node.element).ok()?.part, Part::Cell(..));
    if matches!(node.role, Role::Text | Role::Cell | Role::StatusBar | Role::Heading) && !sheet_cell {
        node.name = node.value.take().unwrap_or(node.name);
    }
    // A table is selected in by `AddRowSelection`, which does no more than that.
    if node.is(States::SELECTABLE) && parent.is_grid {
        node.states |= States::SELECTS_BY_CLICK;
    }
    if node.role == Role::MenuItem {
        // On a menu item, SELECTED only means that the pointer is over it.
        node.states -= States::SELECTED;
        if item.native == native::MENU || parent.node.role == Role::MenuBar {
            node.states |= States::POPUP;
        }
    }
    if item.scope.web {
        if item.scope.toolkit.tree.page_text == PageText::IncludingChildren {
            unwrap_styled_text(&mut node.children);
        }
        join_text(&mut node.children);
    }
    (item.scope.toolkit.tree.reshape)(&mut node, own);
    if let (true, Some(view)) = (item.scope.web && node.is(States::SCROLLS), node.visible) {
        clip(&mut node.children, view);
    }
    Some(node)
}

/// A native tree lists its rows side by side, and shows their depth by narrowing the cells of one column.
fn indent_rows(children: &mut [Node]) {
    let mut rows: Vec<_> = children.iter_mut().filter(|row| row.role == Role::Row).collect();
    let columns = rows.iter().map(|row| row.children.len()).max().unwrap_or(0);
    // From right to left, it is the right edge that moves.
    let edges: [fn(Rect<InWindow>) -> i32; 2] = [|cell| cell.x, |cell| -cell.right()];
    for (column, edge) in (0..columns).flat_map(|column| edges.map(|edge| (column, edge))) {
        let indent =
            |row: &Node| Some(edge(row.children.get(column).filter(|_| row.children.len() == columns)?.bounds?));
        let indents: BTreeSet<_> = rows.iter().filter_map(|row| indent(row)).collect();
        if indents.len() > 1 {
            for row in &mut rows {
                row.level = indent(row).map_or(0, |own| indents.range(..own).count());
            }
            return;
        }
    }
}

fn row_of_cells(mut row: Node, table: &mut Item) -> Option<Node> {
    if row.children.is_empty() {
        table.node.off_screen += usize::from(row.off_screen > 0);
        return None;
    }
    row.bounds = row.children.iter().filter_map(|cell| cell.bounds).reduce(Rect::union);
    row.visible = row.children.iter().filter_map(|cell| cell.visible).reduce(Rect::union);
    row.off_screen = 0;
    // A selection of all its cells, or an expander in one of them, is the row's.
    let shared = row.children.iter().fold(States::SELECTED | States::OFFSCREEN, |shared, cell| shared & cell.states);
    let any = row.children.iter().fold(States::empty(), |any, cell| any | cell.states);
    row.states = shared | (any & (States::EXPANDED | States::COLLAPSED | States::SELECTABLE));
    // In Qt the other cells of an open row can say that they are closed.
    if row.is(States::EXPANDED) {
        row.states -= States::COLLAPSED;
    }
    for cell in &mut row.children {
        cell.states -= (shared & States::SELECTED) | States::EXPANDED | States::COLLAPSED;
    }
    Some(row)
}

/// Only after its children are read is a web element known to scroll.
fn clip(nodes: &mut [Node], view: Rect<InWindow>) {
    for node in nodes {
        // An element that is wholly outside the view and still showing is a floating one.
        node.visible = node.visible.map(|visible| visible.intersect(view).unwrap_or(visible));
        clip(&mut node.children, view);
    }
}

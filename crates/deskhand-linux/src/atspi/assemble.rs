//! Builds the tree from the items of a walk, and irons out the shapes in which toolkits differ.

use super::native;
use super::object::{Handle, Part};
use super::toolkit::Toolkit;
use super::walk::{Item, Walk};
use deskhand_model::{Code, Error, InWindow, Node, Reading, Rect, Role, States};

impl Walk<'_> {
    pub fn assemble(mut self) -> Reading {
        let thin = self.thin();
        for parent in self.queue.iter().map(|candidate| candidate.parent) {
            self.items[parent].node.unread += 1;
        }
        let toolkit = self.toolkit;
        let mut families: Vec<Vec<(usize, Node)>> = self.items.iter().map(|_| Vec::new()).collect();
        // Children come after their parents, so each family is whole by the time that its parent is reached.
        while let Some(mut item) = self.items.pop() {
            let mut family = families.pop().unwrap_or_default();
            family.sort_by_key(|(order, _)| *order);
            item.node.children = with_text_runs(&item, family);
            if self.items.is_empty() {
                return Reading { window: item.node, thin };
            }
            let parent = &mut self.items[item.parent];
            if families.len() >= self.described {
                parent.node.unread += 1;
                continue;
            }
            if item.state.contains(native::State::DEFUNCT) {
                continue;
            }
            let (order, siblings) = (item.order, &mut families[item.parent]);
            siblings.extend(reshape(item, toolkit, parent).map(|node| (order, node)));
        }
        unreachable!("a walk starts with its window")
    }

    fn thin(&self) -> Option<Error> {
        let childless = |index: usize| {
            self.items[index].node.off_screen == 0 && self.items[index + 1..].iter().all(|item| item.parent != index)
        };
        if self.toolkit != Toolkit::Chromium || self.request.root.is_some() || !self.queue.is_empty() {
            return None;
        }
        if self.items.len() == 1 {
            return Some(Toolkit::Chromium.switched_off());
        }
        // A page that is merely blank has a size.
        let unbuilt = self.items.iter().enumerate().any(|(index, item)| {
            item.native == native::DOCUMENT_WEB
                && (item.node.bounds.is_none() || item.state.contains(native::State::BUSY))
                && childless(index)
        });
        let hint = "Read it again. If it stays empty, restart the app with --force-renderer-accessibility.";
        unbuilt.then(|| Code::NotSupported.error("The page has no accessibility tree yet.", hint).kind("not_ready"))
    }
}

/// Puts the text that Firefox keeps in a container between the children that it surrounds.
fn with_text_runs(item: &Item, family: Vec<(usize, Node)>) -> Vec<Node> {
    let alone = !item.hypertext.contains('\u{fffc}');
    let runs = item.hypertext.split('\u{fffc}').enumerate().filter(|(_, text)| !text.trim().is_empty());
    let mut all: Vec<_> = runs
        .map(|(order, text)| {
            let mut run = Node::new(item.object.element(Part::Run(order)), Role::Text);
            run.name = text.into();
            run.states = item.node.states & States::OFFSCREEN;
            run.bounds = item
                .runs
                .iter()
                .find(|(own, _)| *own == order)
                .map(|(_, bounds)| *bounds)
                .or(item.node.bounds.filter(|_| alone));
            run.visible = run.bounds.zip(item.node.visible).and_then(|(own, outer)| own.intersect(outer));
            (order, run)
        })
        .chain(family)
        .collect();
    all.sort_by_key(|(order, _)| *order);
    all.into_iter().map(|(_, node)| node).collect()
}

fn reshape(item: Item, toolkit: Toolkit, parent: &mut Item) -> Option<Node> {
    let mut node = item.node;
    match node.role {
        Role::Row if matches!(Handle::of(&node.element).ok()?.part, Part::Row | Part::RowAt(_)) => {
            return row_of_cells(node, parent);
        }
        // What opens a menu is an item of a menu or bar; GTK 3 and Firefox give it the role of the menu.
        Role::Menu
            if !node.name.is_empty() && matches!(parent.node.role, Role::MenuBar | Role::Menu) && !item.scope.web =>
        {
            node.role = Role::MenuItem
        }
        Role::Dialog | Role::Alert if toolkit == Toolkit::Chromium && !item.scope.web => node.states |= States::WARY,
        // Qt and LibreOffice give this role to panels that are docked in a window.
        Role::Dialog
            if matches!(toolkit, Toolkit::Qt | Toolkit::Gtk3)
                && item.native != native::FILE_CHOOSER
                && !item.state.contains(native::State::MODAL) =>
        {
            node.role = Role::Group
        }
        // Firefox draws a page's alert over the page, and gives it no role.
        Role::Group
            if toolkit == Toolkit::Firefox
                && !item.scope.web
                && item.native == native::PANEL
                && item.state.contains(native::State::FOCUSABLE)
                && !node.name.is_empty()
                && has_button(&node) =>
        {
            node.role = Role::Dialog
        }
        Role::Text if !node.children.is_empty() => {
            node.role = Role::Group;
            node.name.clear();
        }
        // A newline ends a paragraph, and so must be a key. As text it would be a break inside it.
        Role::TextField if item.scope.office && matches!(item.native, native::PARAGRAPH | native::HEADING) => {
            node.states -= States::MULTILINE
        }
        Role::Group if item.native == native::PARAGRAPH && node.value.is_some() => node.role = Role::Text,
        // Its name is a path to its sheet or its content; its parts say the same.
        Role::Cell if !node.children.is_empty() && !item.scope.web => node.value = None,
        _ => {}
    }
    let sheet_cell = parent.node.is(States::SHEET) && matches!(Handle::of(&node.element).ok()?.part, Part::Cell(..));
    if matches!(node.role, Role::Text | Role::Cell | Role::StatusBar | Role::Heading) && !sheet_cell {
        node.name = node.value.take().unwrap_or(node.name);
    }
    if node.role == Role::MenuItem {
        // Which item the pointer is over is no state worth reporting.
        node.states -= States::SELECTED;
        // Chromium adds the shortcut to the label.
        if let Some((label, last)) =
            node.name.rsplit_once(' ').filter(|_| toolkit == Toolkit::Chromium && !item.scope.web)
            && (["Ctrl+", "Alt+", "Shift+"].iter().any(|key| last.starts_with(key))
                || last.strip_prefix('F').is_some_and(|key| key.parse::<u8>().is_ok()))
        {
            (node.shortcut, node.name) = (last.to_lowercase(), label.into());
        }

        if item.native == native::MENU || parent.node.role == Role::MenuBar {
            node.states |= States::POPUP;
        }
    }
    if item.scope.web {
        join_text(&mut node);
        // Firefox lets the keyboard reach what scrolls.
        let scrolls =
            toolkit == Toolkit::Firefox && item.state.contains(native::State::FOCUSABLE) && node.off_screen > 0;
        if scrolls && matches!(node.role, Role::Group | Role::List) {
            node.states |= States::SCROLLS;
        }
        if let (true, Some(view)) = (node.is(States::SCROLLS), node.visible) {
            clip(&mut node.children, view);
        }
    }
    match toolkit {
        Toolkit::Gtk4 => Some(reshape_gtk4(node)),
        Toolkit::Qt => Some(reshape_qt(node)),
        _ => Some(node),
    }
}

fn has_button(node: &Node) -> bool {
    node.role == Role::Button || node.children.iter().any(has_button)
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
    for cell in &mut row.children {
        cell.states -= (shared & States::SELECTED) | States::EXPANDED | States::COLLAPSED;
    }
    Some(row)
}

/// Chromium makes an object of each piece of a sentence that is styled differently.
fn join_text(node: &mut Node) {
    let plain = |text: &Node| text.role == Role::Text && text.children.is_empty() && !text.is_interactive();
    node.children.dedup_by(|next, kept| {
        let joins = plain(kept) && plain(next) && kept.states == next.states && kept.bounds.is_some();
        if joins {
            kept.name.push_str(&next.name);
            kept.bounds = kept.bounds.into_iter().chain(next.bounds).reduce(Rect::union);
        }
        joins
    });
}

/// Only after its children are read is a web element known to scroll.
fn clip(nodes: &mut [Node], view: Rect<InWindow>) {
    for node in nodes {
        // What lies wholly outside and still shows is a floating element.
        node.visible = node.visible.map(|visible| visible.intersect(view).unwrap_or(visible));
        clip(&mut node.children, view);
    }
}

fn reshape_gtk4(mut node: Node) -> Node {
    fn text(node: &Node) -> Option<String> {
        (node.role == Role::Text).then(|| node.name.clone()).or_else(|| node.children.iter().find_map(text))
    }
    let inner = node.children.first().is_some_and(|child| child.role == Role::Button);
    match node.role {
        // A menu button's action sits on a toggle inside it. An open popover follows that.
        Role::Button if inner => {
            let mut toggle = node.children.remove(0);
            toggle.children.append(&mut node.children);
            toggle.states = (toggle.states - States::CHECKABLE - States::CHECKED) | States::POPUP;
            toggle.name = if node.name.is_empty() { toggle.name } else { node.name };
            toggle.description = if node.description.is_empty() { toggle.description } else { node.description };
            return toggle;
        }
        Role::Combobox if inner => node.value = text(&node.children.remove(0)).or(node.value),
        // After an item's label comes its shortcut, or the arrow of a submenu.
        Role::MenuItem if let Some(label) = node.children.iter().position(|child| child.role == Role::Text) => {
            match node.children.split_off(label + 1).pop() {
                Some(last) if last.role == Role::Text => node.shortcut = last.name.to_lowercase(),
                last => node.states.set(States::POPUP, last.is_some() || node.is(States::POPUP)),
            }
        }
        role if role.is_collection() => node.states |= States::RECYCLES,
        _ => {}
    }
    node
}

fn reshape_qt(mut node: Node) -> Node {
    let holds_bar =
        |child: &Node| child.role == Role::Group && matches!(&child.children[..], [bar] if bar.role == Role::ScrollBar);
    if node.role == Role::Group && node.children.iter().any(holds_bar) {
        node.role = Role::ScrollArea;
        node.states |= States::SCROLLS;
    }
    // A tab bar is named after its current tab, which it marks as focused rather than selected.
    if node.role == Role::TabList {
        let current = std::mem::take(&mut node.name);
        let any_focused = node.children.iter().any(|tab| tab.role == Role::Tab && tab.is(States::FOCUSED));
        for tab in node.children.iter_mut().filter(|tab| tab.role == Role::Tab) {
            let selected = if any_focused { tab.is(States::FOCUSED) } else { tab.name == current };
            tab.states = (tab.states - States::FOCUSED) | States::SELECTABLE;
            tab.states.set(States::SELECTED, selected);
        }
    }
    node
}

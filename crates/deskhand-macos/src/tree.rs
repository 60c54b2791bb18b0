//! Reads a window: one call for each element, and one more for each that has children.

use crate::attributes::Attributes;
use crate::ax::{Ax, AxError, AxResult, Value};
use crate::{menu_bar, qt, roles, text_field};
use deskhand_backend_util::{Source, walk};
use deskhand_model::*;
use std::cell::{Cell, OnceCell};

/// A table with more rows than this is asked only for its visible rows.
const LONG_TABLE_ROWS: usize = 60;
/// The most children that are read of one element.
const MAX_CHILDREN: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle<A> {
    pub ax: A,
    /// Set when the handle stands for an action of the element: a notification has no buttons until it is hovered.
    pub action: Option<String>,
}

pub struct Reader<'a, A> {
    window: &'a Window,
    root: A,
    request: &'a Read,
    /// The app's menu bar, which is a child of the app and of no window.
    pub menu_bar: Option<A>,
    /// Pop-ups and open menus, which are read as children of the window.
    pub attached: Vec<A>,
    /// The app's focused element, which does not always say so itself.
    pub focused: Option<A>,
    /// Whether the states in the menu bar are those for this window. An inactive app disables most commands.
    pub is_key_window: bool,
    pub is_chromium: bool,
    has_timed_out: Cell<bool>,
    services_title: OnceCell<Option<String>>,
}

impl<A: Ax> Handle<A> {
    pub fn new(ax: A) -> Self {
        Self { ax, action: None }
    }

    pub fn of(element: &Element) -> Result<&Self> {
        element.native().ok_or_else(|| AxError::STALE.into())
    }
}

/// A custom action's name looks like "Name:Reply\nTarget:0x0\nSelector:(null)".
pub fn custom_label(action: &str) -> Option<&str> {
    action.strip_prefix("Name:")?.lines().next()
}

fn unread(element: Element) -> Node {
    Node { unread: 1, ..Node::new(element, Role::Group) }
}

pub fn has_unread(node: &Node) -> bool {
    node.any(|own| own.unread > 0)
}

/// An error on one element must not abort the read of the others.
fn tolerated<T>(result: AxResult<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_fatal() => Err(error.into()),
        result => Ok(result.ok()),
    }
}

impl<'a, A: Ax> Reader<'a, A> {
    pub fn new(window: &'a Window, root: A, request: &'a Read) -> Self {
        Self {
            window,
            root,
            request,
            menu_bar: None,
            attached: Vec::new(),
            focused: None,
            is_key_window: true,
            is_chromium: false,
            has_timed_out: Cell::new(false),
            services_title: OnceCell::new(),
        }
    }

    pub fn read(&self, deadline: &Deadline) -> Result<Node> {
        self.walk(self.request, deadline)
    }

    /// Reads only one element's subtree, and the path that leads to it.
    pub fn read_part(&self, part: A, deadline: &Deadline) -> Result<Node> {
        self.walk(&Read { root: Some(Element::new(Handle::new(part))), ..self.request.clone() }, deadline)
    }

    fn walk(&self, request: &Read, deadline: &Deadline) -> Result<Node> {
        self.has_timed_out.set(false);
        let mut node = walk(self, Handle::new(self.root.clone()), self.window.content(), request, deadline)?;
        qt::mark_options(&mut node);
        Ok(node)
    }

    /// A part of a window may come from another process, which can hang alone. A second timeout is put down to the app.
    fn is_first_timeout(&self, ax: &A, error: &Error) -> bool {
        error.code == Code::AppUnresponsive && *ax != self.root && !self.has_timed_out.replace(true)
    }

    fn describe_element(&self, ax: &A, element: Element, wanted: bool) -> Result<Option<Node>> {
        let attributes = match Attributes::read(ax) {
            // It has not gone, so the read must not pass for complete without it.
            Err(AxError::FAILURE) => return Ok(Some(unread(element))),
            attributes => tolerated(attributes)?,
        };
        let Some(attributes) = attributes else { return Ok(None) };
        let (native, mut node) = (attributes.text("AXRole"), attributes.node(element, self.window));
        let closed = node.bounds.is_none() && matches!(node.role, Role::Menu | Role::MenuItem);
        // A sheet is listed as a window of its own.
        let elsewhere = native == "AXSheet" && *ax != self.root;
        if native.is_empty() || roles::is_noise(native) || elsewhere || (closed && node.role == Role::Menu && !wanted) {
            return Ok(None);
        }
        if native == "AXMenuItem" && !attributes.is_in_page() && self.is_services(ax, &node.name) {
            return Ok(None);
        }
        node.states.set(States::OFFSCREEN, closed);
        if closed && !self.is_key_window {
            node.states -= States::DISABLED;
        }
        if self.focused.as_ref() == Some(ax) && node.role.is_control() {
            node.states |= States::FOCUSED;
        }
        if native == "AXWindow" && *ax != self.root {
            let is_text = |part: A| matches!(part.get("AXRole").text(), "AXStaticText" | "AXGroup" | "AXImage");
            node.role = if ax.descendants().all(is_text) { Role::Tooltip } else { Role::Group };
            node.states |= States::OVERLAY;
        }
        if node.role == Role::List && qt::is_open_list(ax) {
            node.states |= States::OVERLAY;
        }
        if text_field::is_terminal(self.window, &attributes) {
            node.role = Role::Terminal;
            if !self.request.scrollback {
                text_field::cut_to_view(ax, &mut node);
            }
        } else if node.role.holds_text() {
            text_field::add_states(ax, &attributes, self.is_chromium, &mut node);
        }
        // Asking for actions costs a call, so ask only where the role does not say whether it is clickable.
        if matches!(node.role, Role::Image | Role::Cell | Role::Group) && !node.name.is_empty() {
            let actions = tolerated(ax.actions())?.unwrap_or_default();
            node.custom_actions = actions.iter().filter_map(|action| custom_label(action)).map(String::from).collect();
            if actions.iter().any(|action| action == "AXPress" || action == "AXOpen") {
                node.states |= States::CLICKABLE | States::WANTS_ACTION;
            }
        }
        Ok(Some(node))
    }

    /// A context menu has that submenu too, under the same title.
    fn is_services(&self, item: &A, title: &str) -> bool {
        let find = || Some(menu_bar::services(&self.root)?.get("AXTitle").text().to_owned());
        self.services_title.get_or_init(find).as_deref() == Some(title) && item.child("AXMenu").is_some()
    }

    fn rows_in_view(&self, ax: &A, node: &mut Node) -> Result<Option<Vec<A>>> {
        for (all, in_view) in [("AXRows", "AXVisibleRows"), ("AXChildren", "AXVisibleChildren")] {
            if let Some(count) = tolerated(ax.count(all))?.filter(|count| *count > LONG_TABLE_ROWS)
                && let Some([Value::List(rows), header]) = tolerated(ax.read([in_view, "AXHeader"]))?
            {
                node.off_screen += count.saturating_sub(rows.len());
                return Ok(Some(header.element().into_iter().chain(rows).collect()));
            }
        }
        Ok(None)
    }

    fn own_children(&self, ax: &A, node: &mut Node) -> Result<Vec<A>> {
        if node.role.is_collection()
            && self.request.reach != Reach::Everything
            && let Some(rows) = self.rows_in_view(ax, node)?
        {
            return Ok(rows);
        }
        // A column browser has its content in the second, and some SwiftUI containers in the last.
        for name in ["AXChildren", "AXColumns", "AXContents"] {
            let children = tolerated(ax.slice(name, 0..MAX_CHILDREN))?.unwrap_or_default();
            if children.len() == MAX_CHILDREN {
                node.unread += ax.count(name).map_or(1, |count| count.saturating_sub(MAX_CHILDREN));
            }
            if !children.is_empty() || !matches!(node.role, Role::Group | Role::ScrollArea) {
                return Ok(children);
            }
        }
        Ok(Vec::new())
    }
}

impl<A: Ax> Source for Reader<'_, A> {
    type Handle = Handle<A>;

    fn describe(&self, handle: &Handle<A>, wanted: bool) -> Result<Option<Node>> {
        let (ax, element) = (&handle.ax, Element::new(handle.clone()));
        if let Some(label) = handle.action.as_deref().and_then(custom_label) {
            return Ok(Some(Node { name: label.into(), ..Node::new(element, Role::Button) }));
        }
        match self.describe_element(ax, element.clone(), wanted) {
            Err(error) if self.is_first_timeout(ax, &error) => Ok(Some(unread(element))),
            described => described,
        }
    }

    fn children(&self, handle: &Handle<A>, node: &mut Node) -> Result<Vec<Handle<A>>> {
        use Role::*;
        let is_leaf =
            matches!(node.role, Text | Image | Checkbox | Radio | Switch | Slider | ScrollBar | Separator | Terminal);
        if is_leaf || handle.action.is_some() || node.unread > 0 {
            return Ok(Vec::new());
        }
        let (ax, is_root) = (&handle.ax, handle.ax == self.root);
        let mut own =
            match if is_root && self.window.kind == Kind::App { Ok(Vec::new()) } else { self.own_children(ax, node) } {
                Err(error) if self.is_first_timeout(ax, &error) => {
                    node.unread += 1;
                    Vec::new()
                }
                own => own?,
            };
        if self.menu_bar.as_ref() == Some(ax) {
            own = menu_bar::own_menus(own);
        } else if is_root {
            own.extend(self.menu_bar.iter().chain(&self.attached).cloned());
        }
        let mut children: Vec<_> = own.into_iter().map(Handle::new).collect();
        if node.role == MenuItem && !children.is_empty() {
            node.states |= States::POPUP;
        }
        if is_root && self.window.kind == Kind::Notification {
            let actions = tolerated(ax.actions())?.unwrap_or_default().into_iter();
            let custom = actions.filter(|action| custom_label(action).is_some());
            children.extend(custom.map(|action| Handle { ax: ax.clone(), action: Some(action) }));
        }
        Ok(children)
    }

    fn parent(&self, handle: &Handle<A>) -> Option<Handle<A>> {
        let parent =
            if handle.action.is_some() { Some(handle.ax.clone()) } else { handle.ax.get("AXParent").element() };
        parent.map(Handle::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{Fake, flat, read, window};

    #[test]
    fn names_values_and_states_come_from_wherever_the_app_keeps_them() {
        let root = window();
        let label = root.add("AXStaticText").text("AXValue", "Name");
        root.add("AXTextField")
            .with("AXTitleUIElement", Value::Element(label))
            .text("AXValue", "Ada")
            .settable("AXValue");
        root.add("AXTextField").text("AXSubrole", "AXSecureTextField").text("AXValue", "hunter2");
        root.add("AXCheckBox").text("AXTitle", "Partly").with("AXValue", Value::Number(2.0));
        root.add("AXCheckBox").text("AXDescription", "Wi-Fi").with("AXValue", Value::Flag(true));
        root.add("AXButton")
            .text("AXTitle", "Apply")
            .with("AXEnabled", Value::Flag(false))
            .text("AXIdentifier", "_NS:9");
        root.add("AXButton").fails(AxError::STALE);

        let nodes = read(&root, &Read::default()).unwrap().children;

        let rows: Vec<_> =
            nodes.iter().map(|node| (&*node.name, node.value.as_deref(), node.states.names().concat())).collect();
        let row = |name, value, states: &str| (name, value, states.to_owned());
        let expected = [
            row("Name", None, ""),
            row("Name", Some("Ada"), ""),
            row("", None, "secure"),
            row("Partly", None, "mixed"),
            row("Wi-Fi", None, "checked"),
            row("Apply", None, "disabled"),
        ];
        assert_eq!(rows, expected);
        assert_eq!((nodes[5].identifier.as_str(), nodes[5].bounds), ("", Some(Rect::new(10, 10, 20, 20))));
    }

    #[test]
    fn a_long_table_costs_only_its_rows_in_view_and_those_that_are_named() {
        let table = window().add("AXTable");
        let rows: Vec<_> =
            (0..1000).map(|index| table.add("AXRow").placed(-490.0, 110.0 + 100.0 * f64::from(index))).collect();
        let table =
            table.with("AXRows", Value::List(rows.clone())).with("AXVisibleRows", Value::List(rows[..3].into()));
        let request = Read { through: vec![Element::new(Handle::new(rows[700].clone()))], ..Read::default() };

        let read = read(&table.get("AXParent").element().unwrap(), &request).unwrap();

        let table = &read.children[0];
        assert_eq!((table.children.len(), table.off_screen), (4, 996));
        assert!(table.children[3].is(States::OFFSCREEN) && !table.children[2].is(States::OFFSCREEN));
        assert_eq!(rows.iter().filter(|row| row.calls() > 0).count(), 4);
    }

    #[test]
    fn a_cycle_and_a_bottomless_tree_end() {
        let root = window();
        root.add("AXGroup").with("AXChildren", Value::List(vec![root.clone()]));
        (0..300).fold(root.clone(), |outer, _| outer.add("AXGroup"));

        let nodes = flat(read(&root, &Read::default()).unwrap());

        assert_eq!((nodes.len(), nodes.iter().map(|node| node.unread).sum::<usize>()), (202, 1));
    }

    #[test]
    fn an_app_that_stops_answering_gives_a_marked_part_or_an_error() {
        let root = window();
        let group = root.add("AXGroup");
        group.add("AXButton").fails(AxError::CANNOT_COMPLETE);
        root.add("AXGroup").add("AXButton").text("AXTitle", "Later");
        let summary = || {
            let nodes = flat(read(&root, &Read::default()).unwrap());
            (nodes.iter().any(|node| node.unread > 0), nodes.iter().any(|node| node.name == "Later"))
        };
        assert_eq!(summary(), (true, true));
        group.add("AXButton").fails(AxError::CANNOT_COMPLETE);
        assert_eq!(summary(), (true, false));
        let failing = window();
        failing.add("AXButton").fails(AxError::FAILURE);
        assert_eq!(read(&failing, &Read::default()).unwrap().children[0].unread, 1);
        assert_eq!(read(&root.fails(AxError::NOT_PERMITTED), &Read::default()).unwrap_err().code, Code::PermDenied);
    }

    #[test]
    fn closed_menus_are_the_apps_and_are_read_on_request() {
        let root = window();
        let bar = root.application().add("AXMenuBar").placed(0.0, 0.0);
        root.application().with("AXMenuBar", Value::Element(bar.clone()));
        bar.add("AXMenuBarItem").placed(0.0, 0.0).text("AXTitle", "Apple");
        let closed = |fake: Fake| fake.with("AXSize", Value::Size(0.0, 0.0));
        let menu = closed(bar.add("AXMenuBarItem").placed(0.0, 0.0).text("AXTitle", "File").add("AXMenu"));
        let item = closed(menu.add("AXMenuItem")).text("AXTitle", "Save As…").text("AXMenuItemCmdChar", "S");
        let item = item.with("AXMenuItemCmdModifiers", Value::Number(1.0));
        let last = |request| flat(read(&root, &request).unwrap()).pop().unwrap();

        assert_eq!(last(Read::default()).name, "File");
        assert_eq!(last(Read { menus: true, ..Read::default() }).shortcut, "cmd+shift+s");
        assert!(last(Read { root: Some(Element::new(Handle::new(item))), ..Read::default() }).is(States::OFFSCREEN));
    }
}

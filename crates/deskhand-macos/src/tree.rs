//! Reads a window: one call for each element, and one more for each that has children.

use crate::ax::{Answer, Ax, Fault, Value, frame};
use crate::{keys, roles};
use deskhand_model::*;

/// A table with more rows than this is asked for those in view alone.
const LONG: usize = 60;
/// Children that are asked for at once.
const MOST_CHILDREN: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle<A> {
    pub ax: A,
    /// Set where it stands for an action of the element: a notification has no buttons until it is hovered.
    pub action: Option<String>,
}

pub struct Reader<'a, A> {
    pub window: &'a Window,
    pub root: A,
    pub reach: Reach,
}

impl<A: Ax> Handle<A> {
    pub fn new(ax: A) -> Self {
        Self { ax, action: None }
    }

    pub fn of(element: &Element) -> Result<&Self> {
        element.native().ok_or_else(|| Fault::STALE.into())
    }
}

/// A custom action's name looks like "Name:Reply\nTarget:0x0\nSelector:(null)".
pub fn custom_label(action: &str) -> Option<&str> {
    action.strip_prefix("Name:")?.lines().next()
}

/// What goes wrong with one element is no reason to give up on the others.
fn tolerated<T>(answer: Answer<T>) -> Result<Option<T>> {
    match answer {
        Err(fault) if fault.is_fatal() => Err(fault.into()),
        answer => Ok(answer.ok()),
    }
}

impl<A: Ax> Reader<'_, A> {
    pub fn read(&self, request: &Read, deadline: &Deadline) -> Result<Node> {
        walk(self, Handle::new(self.root.clone()), self.window.content(), request, deadline)
    }

    /// The menu bar and an open context menu are the app's children, and no window's.
    fn menus_of_app(&self) -> Result<Vec<A>> {
        let app = self.root.application();
        let Some([bar, children]) = tolerated(app.read(["AXMenuBar", "AXChildren"]))? else { return Ok(Vec::new()) };
        let bar = bar.element().filter(|_| self.window.kind == Kind::Normal);
        let open = children.list().into_iter().filter(|child| self.window.has_menu_open() && child.is("AXMenu"));
        Ok(bar.into_iter().chain(open).collect())
    }

    fn rows_in_view(&self, ax: &A, node: &mut Node) -> Result<Option<Vec<A>>> {
        for (all, in_view) in [("AXRows", "AXVisibleRows"), ("AXChildren", "AXVisibleChildren")] {
            if let Some(count) = tolerated(ax.count(all))?.filter(|count| *count > LONG)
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
            && self.reach != Reach::Everything
            && let Some(rows) = self.rows_in_view(ax, node)?
        {
            return Ok(rows);
        }
        // A column browser has its content in the second, and some SwiftUI containers in the last.
        for name in ["AXChildren", "AXColumns", "AXContents"] {
            let children = tolerated(ax.slice(name, 0..MOST_CHILDREN))?.unwrap_or_default();
            if children.len() == MOST_CHILDREN {
                node.unread += ax.count(name).map_or(1, |count| count.saturating_sub(MOST_CHILDREN));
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
        let Some(facts) = tolerated(ax.attributes(&FACTS))?.map(Facts) else { return Ok(None) };
        let native = facts.text("AXRole");
        let (role, states) = roles::role(native, facts.text("AXSubrole"));
        let bounds = frame(facts.get("AXPosition"), facts.get("AXSize")).filter(|frame| !frame.is_empty());
        let closed = bounds.is_none() && matches!(role, Role::Menu | Role::MenuItem);
        // A sheet is listed as a window of its own.
        let elsewhere = native == "AXSheet" && *ax != self.root;
        if native.is_empty() || roles::is_noise(native) || elsewhere || (closed && role == Role::Menu && !wanted) {
            return Ok(None);
        }
        let bounds = bounds.map(|frame| frame.in_window(self.window.bounds));
        let mut node = Node { states, bounds, ..Node::new(element, role) };
        node.states.set(States::OFFSCREEN, closed);
        facts.put_states(&mut node);
        facts.put_value(&mut node);
        facts.put_names(&mut node);
        if node.role == Role::TextField && !node.is(States::DISABLED | States::SECURE) && !ax.is_settable("AXValue") {
            node.states |= States::READONLY;
        }
        // Only where the role leaves it open is it worth a call.
        if matches!(node.role, Role::Image | Role::Cell | Role::Group) && !node.name.is_empty() {
            let actions = tolerated(ax.actions())?.unwrap_or_default();
            node.custom_actions = actions.iter().filter_map(|action| custom_label(action)).map(String::from).collect();
            if actions.iter().any(|action| action == "AXPress" || action == "AXOpen") {
                node.states |= States::CLICKABLE | States::WANTS_ACTION;
            }
        }
        Ok(Some(node))
    }

    fn children(&self, handle: &Handle<A>, node: &mut Node) -> Result<Vec<Handle<A>>> {
        use Role::*;
        let is_leaf =
            matches!(node.role, Text | Image | Checkbox | Radio | Switch | Slider | ScrollBar | Separator | Terminal);
        if is_leaf || handle.action.is_some() {
            return Ok(Vec::new());
        }
        let mut children: Vec<_> = self.own_children(&handle.ax, node)?.into_iter().map(Handle::new).collect();
        if node.role == MenuItem && !children.is_empty() {
            node.states |= States::POPUP;
        }
        if handle.ax == self.root && self.window.kind == Kind::Notification {
            let actions = tolerated(handle.ax.actions())?.unwrap_or_default().into_iter();
            let custom = actions.filter(|action| custom_label(action).is_some());
            children.extend(custom.map(|action| Handle { ax: handle.ax.clone(), action: Some(action) }));
        } else if handle.ax == self.root && !self.window.is_shell() {
            children.extend(self.menus_of_app()?.into_iter().map(Handle::new));
        }
        Ok(children)
    }

    fn parent(&self, handle: &Handle<A>) -> Option<Handle<A>> {
        let parent =
            if handle.action.is_some() { Some(handle.ax.clone()) } else { handle.ax.get("AXParent").element() };
        parent.map(Handle::new)
    }
}

#[rustfmt::skip]
const FACTS: [&str; 22] = [
    "AXRole", "AXSubrole", "AXRoleDescription", "AXPosition", "AXSize", "AXIdentifier", "AXDOMIdentifier",
    "AXTitle", "AXDescription", "AXTitleUIElement", "AXPlaceholderValue", "AXHelp", "AXValue",
    "AXEnabled", "AXFocused", "AXSelected", "AXExpanded", "AXDisclosing",  "AXHasPopup",
    "AXMenuItemMarkChar", "AXMenuItemCmdChar", "AXMenuItemCmdModifiers", 
];

struct Facts<A>(Vec<Value<A>>);

impl<A: Ax> Facts<A> {
    fn get(&self, name: &str) -> &Value<A> {
        FACTS.iter().zip(&self.0).find(|(own, _)| **own == name).map_or(&Value::None, |(_, value)| value)
    }

    fn text(&self, name: &str) -> &str {
        self.get(name).text()
    }

    fn holds(&self, name: &str) -> bool {
        self.get(name).flag() == Some(true)
    }

    fn put_states(&self, node: &mut Node) {
        let (role, states) = (node.role, &mut node.states);
        // Text and containers often say that they are not enabled.
        states.set(States::DISABLED, role.is_control() && self.get("AXEnabled").flag() == Some(false));
        states.set(States::FOCUSED, self.holds("AXFocused"));
        if role.is_item() {
            states.set(States::SELECTABLE | States::WANTS_ACTION, self.get("AXSelected").flag().is_some());
            states.set(States::SELECTED, self.holds("AXSelected"));
        }
        if self.holds("AXHasPopup") && role == Role::Button {
            *states |= States::POPUP;
        }
        // WebKit and Chromium say "not expanded" of everything.
        let is_web = matches!(self.get("AXDOMIdentifier"), Value::Text(_));
        if self.holds("AXExpanded") || self.holds("AXDisclosing") {
            *states |= States::EXPANDED;
        } else if self.get("AXExpanded").flag().is_some()
            && (!is_web || states.contains(States::POPUP))
            && role.is_control()
        {
            *states |= States::COLLAPSED;
        }
        match self.text("AXMenuItemMarkChar") {
            "" => {}
            "-" | "–" => *states |= States::MIXED,
            _ => *states |= States::CHECKED,
        }
        if matches!(self.text("AXIdentifier"), "open-panel" | "save-panel") {
            *states |= States::CHOOSER;
        }
        // A page and a terminal echo text that is written to them, without acting on it.
        if states.contains(States::MULTILINE) && self.text("AXDescription") == "shell" {
            node.role = Role::Terminal;
        } else if is_web && role.holds_text() {
            *states |= States::WANTS_INPUT;
        }
    }

    fn put_value(&self, node: &mut Node) {
        let value = self.get("AXValue");
        match (value, value.number()) {
            _ if node.is(States::SECURE) => {}
            (_, Some(on)) if node.role == Role::Tab => node.states.set(States::SELECTED, on == 1.0),
            (_, Some(on)) if node.is(States::CHECKABLE) => {
                node.states.set(States::CHECKED, on == 1.0);
                node.states.set(States::MIXED, on == 2.0);
            }
            (_, Some(on)) if self.text("AXRole") == "AXDisclosureTriangle" => {
                node.states |= if on == 0.0 { States::COLLAPSED } else { States::EXPANDED };
            }
            // A heading's value is its level.
            (_, Some(number)) if node.role != Role::Heading => node.value = Some(number_text(number)),
            (Value::Text(text), _) if node.role == Role::Text => node.name.clone_from(text),
            (Value::Text(text), _) if node.role.holds_text() || !text.is_empty() => node.value = Some(text.clone()),
            _ => {}
        }
    }

    fn put_names(&self, node: &mut Node) {
        let label = || {
            let [value, title] = self.get("AXTitleUIElement").element()?.read(["AXValue", "AXTitle"]).ok()?;
            Some(if value.text().is_empty() { title } else { value }.text().to_owned())
        };
        // A window's own buttons have nothing else to go by.
        let kind = self.text("AXSubrole").ends_with("Button").then(|| self.text("AXRoleDescription"));
        // A pop-up button may repeat its choice as its title.
        let mut own = ["AXTitle", "AXDescription"].map(|name| self.text(name)).into_iter();
        let own =
            own.find(|name| !name.is_empty() && (node.role != Role::Combobox || node.value.as_deref() != Some(name)));
        if node.name.is_empty() {
            node.name = own.map(String::from).or_else(label).or(kind.map(String::from)).unwrap_or_default();
        }
        let first = |names: [&str; 2]| names.map(|name| self.text(name)).into_iter().find(|text| !text.is_empty());
        node.description = first(["AXPlaceholderValue", "AXHelp"]).unwrap_or_default().into();
        node.placeholder = self.text("AXPlaceholderValue").into();
        // AppKit makes up identifiers like _NS:12.
        let identifier = first(["AXDOMIdentifier", "AXIdentifier"]).filter(|id| !id.starts_with("_NS:"));
        node.identifier = identifier.unwrap_or_default().into();
        let modifiers = self.get("AXMenuItemCmdModifiers").number().unwrap_or_default();
        node.shortcut = keys::shortcut(self.text("AXMenuItemCmdChar"), modifiers as u8);
    }
}

/// Asks Chromium and Electron to build their tree. Tells whether the app may have been waiting for that.
pub fn switch_on(app: &impl Ax, is_chromium: bool) -> bool {
    match app.set("AXManualAccessibility", Value::Flag(true)) {
        Ok(()) => true,
        // This one makes windows animate, so no other app gets it. Older versions fail both, and obey all the same.
        Err(_) if is_chromium => {
            let _ = app.set("AXEnhancedUserInterface", Value::Flag(true));
            true
        }
        Err(_) => false,
    }
}

pub fn has_page(node: &Node) -> bool {
    (node.is(States::PAGE) && !node.children.is_empty()) || node.children.iter().any(has_page)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::{Fake, flat, read, window};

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
        root.add("AXButton").fails(Fault::STALE);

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
        root.add("AXGroup").add("AXButton").fails(Fault::NO_ANSWER);
        assert_eq!(read(&root, &Read::default()).unwrap().children[0].unread, 1);
        assert_eq!(read(&root.fails(Fault::NOT_PERMITTED), &Read::default()).unwrap_err().code, Code::PermDenied);
    }

    #[test]
    fn closed_menus_are_the_apps_and_are_read_on_request() {
        let root = window();
        let bar = root.application().add("AXMenuBar").placed(0.0, 0.0);
        root.application().with("AXMenuBar", Value::Element(bar.clone()));
        let closed = |fake: Fake| fake.with("AXSize", Value::Size(0.0, 0.0));
        let menu = closed(bar.add("AXMenuBarItem").placed(0.0, 0.0).text("AXTitle", "File").add("AXMenu"));
        let item = closed(menu.add("AXMenuItem")).text("AXTitle", "Save As…").text("AXMenuItemCmdChar", "S");
        let item = item.with("AXMenuItemCmdModifiers", Value::Number(1.0));
        let last = |request| flat(read(&root, &request).unwrap()).pop().unwrap();

        assert_eq!(last(Read::default()).name, "File");
        assert_eq!(last(Read { menus: true, ..Read::default() }).shortcut, "cmd+shift+s");
        assert!(last(Read { root: Some(Element::new(Handle::new(item))), ..Read::default() }).is(States::OFFSCREEN));
    }

    #[test]
    fn only_chromium_gets_the_switch_that_animates_windows() {
        let (electron, chrome, other) = (Fake::app().settable("AXManualAccessibility"), Fake::app(), Fake::app());
        assert!(switch_on(&electron, true) && switch_on(&chrome, true) && !switch_on(&other, false));
        let enhanced = [electron, chrome, other].map(|app| app.log().contains(&"set AXEnhancedUserInterface".into()));
        assert_eq!(enhanced, [false, true, false]);
    }
}

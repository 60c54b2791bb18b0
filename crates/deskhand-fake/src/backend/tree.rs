use super::FakeDesktop;
use crate::world::Ui;
use crate::{outline, widgets};
use deskhand_model::*;

/// The window's tree, laid out.
pub fn tree(ui: &mut Ui) -> Node {
    let (window, mut root) = ui.world.window(ui.window).unwrap().clone();
    outline::lay_out(&mut root, 0, window.content());
    root
}

/// Leaves out all but an element's subtree and the path that leads to it.
fn keep_path(node: &mut Node, element: &Element) {
    if node.element != *element {
        node.children.retain(|child| outline::nodes(child).iter().any(|inner| inner.element == *element));
        node.children.iter_mut().for_each(|child| keep_path(child, element));
    }
}

/// Leaves out what is out of view and was not asked for. The items of closed menus are out of view.
fn prune(node: &mut Node, request: &Read) {
    let is_named =
        |node: &&Node| request.through.contains(&node.element) || request.root.as_ref() == Some(&node.element);
    if node.role != Role::MenuItem && is_named(&&*node) {
        return;
    }
    let is_wanted = |child: &Node| {
        let in_reach = if child.role == Role::MenuItem { request.menus } else { request.reach != Reach::InView };
        !child.is(States::OFFSCREEN) || in_reach || outline::nodes(child).iter().any(is_named)
    };
    let passed_over = node.children.extract_if(.., |child| !is_wanted(child));
    node.off_screen = passed_over.filter(|child| child.role != Role::MenuItem).count();
    node.children.iter_mut().for_each(|child| prune(child, request));
}

impl FakeDesktop {
    fn node(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Node>> {
        self.ask(window, deadline, |ui| outline::find_mut(&mut tree(ui), outline::key(element)).cloned())
    }
}

impl Tree for FakeDesktop {
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        self.ask(window, deadline, |ui| {
            ui.world.reads += 1;
            let mut root = tree(ui);
            request.root.iter().for_each(|element| keep_path(&mut root, element));
            prune(&mut root, request);
            self.clock.sleep(ui.behaviour().read_time * outline::nodes(&root).len() as u32);
            if ui.behaviour().read_in_part {
                root.unread = root.children.split_off(1).len();
            }
            let no_tree =
                || Code::NotSupported.error("This window has no accessibility tree.", "Use --screenshot and --at.");
            Reading {
                window: root,
                degraded: ui.behaviour().has_no_tree.then(no_tree).map(|error| error.kind(ErrorKind::NoTree)),
            }
        })
    }

    fn text(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Text>> {
        let value = self.node(window, element, deadline)?.and_then(|node| node.value);
        let selection = self.world().selections.get(element).cloned();
        Ok(value.map(|content| Text { content, selection }))
    }

    fn raw_attributes(&self, window: &Window, deadline: &Deadline) -> Result<RawAttributes> {
        let root = self.ask(window, deadline, tree)?;
        let names = outline::nodes(&root).into_iter().map(|node| node.name.clone());
        Ok(RawAttributes { version: 1, attributes: names.collect() })
    }

    fn limits(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Limits>> {
        let slider = self.node(window, element, deadline)?.filter(|node| node.role == Role::Slider);
        Ok(slider.map(|_| Limits { minimum: 0.0, maximum: 100.0, step: 5.0 }))
    }

    fn native_actions(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Vec<String>> {
        Ok(self.node(window, element, deadline)?.filter(Node::is_interactive).iter().map(|_| "press".into()).collect())
    }

    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        fn part<'a>(node: &'a Node, range: &std::ops::Range<u32>) -> impl Iterator<Item = &'a Node> {
            node.children.iter().skip(range.start as usize).take(range.len())
        }
        let table = self.node(window, table, deadline)?.filter(|node| node.role == Role::Table);
        let row = |row| part(row, &range.columns).map(Node::all_text).collect();
        Ok(table.as_ref().map(|table| part(table, &range.rows).map(row).collect()))
    }

    /// The key of a page is its address.
    fn surroundings(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Surroundings> {
        let root = self.ask(window, deadline, tree)?;
        let holds =
            |page: &&Node| page.is(States::PAGE) && outline::nodes(page).iter().any(|own| own.element == *element);
        Ok(match outline::nodes(&root).into_iter().rfind(holds) {
            Some(page) => Surroundings::Page(outline::key(&page.element).into()),
            None if window.app.name == "browser" => Surroundings::Browser,
            None => Surroundings::Elsewhere,
        })
    }

    fn is_obstructed(&self, _: &Window, _: &Node, _: Point<InWindow>, _: &Deadline) -> Result<bool> {
        Ok(false)
    }

    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        self.ask(window, deadline, |ui| match widgets::perform(ui, node, action) {
            false => Sent::No,
            true if ui.behaviour().acknowledges => Sent::Yes,
            true => Sent::Maybe,
        })
    }
}

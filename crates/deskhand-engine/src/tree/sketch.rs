//! Views for tests, from indented lines of `role name`. A name may end in `#n` to fix the element's identity.

use super::view::View;
use deskhand_model::{App, Element, Node, Reading, Rect, Role, States, Window, WindowId};

pub fn view(text: &str) -> View {
    let margin = text.lines().skip(1).map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    let mut open = vec![(0, Node::new(Element::new("window"), Role::Window))];
    let close = |open: &mut Vec<(usize, Node)>, indent| {
        while open.len() > 1 && open[open.len() - 1].0 >= indent {
            let (_, node) = open.pop().unwrap();
            open.last_mut().unwrap().1.children.push(node);
        }
    };
    for (number, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let indent = if number == 0 { margin.saturating_sub(2) } else { line.len() - line.trim_start().len() };
        let (role, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let (name, identity) =
            rest.split_once('#').map_or((rest, format!("line {number}")), |(name, id)| (name, id.into()));
        let mut node = Node::new(Element::new(identity), Role::parse(role).unwrap());
        node.states.set(States::CHECKED, name.contains('✓'));
        node.name = name.replace('✓', "");
        close(&mut open, indent);
        open.push((indent, node));
    }
    close(&mut open, 0);
    let app = App { name: "sketch".into(), pid: 1, aliases: Vec::new() };
    let window = Window {
        id: WindowId(1),
        title: "Sketch".into(),
        app,
        bounds: Rect::new(0, 0, 100, 100),
        frame: Rect::new(0, 0, 100, 100),
        placed: true,
        focused: true,
        minimized: false,
        on_screen: true,
        modal: false,
        parent: None,
        kind: deskhand_model::Kind::Normal,
        maximized: false,
        space: None,
        popups: Vec::new(),
    };
    View::new(window, Reading { window: open.remove(0).1, thin: None })
}

//! Menus as trees of items, and paths through them. A window's menus and a status item's are alike in this.

use super::view::View;
use crate::text::{brief, label_key, name_list};
use deskhand_model::{Code, Error, ErrorKind, Hint, Node, Result, Role, States};
use std::str::FromStr;

/// Labels, from the outermost menu in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MenuPath(pub Vec<String>);

impl FromStr for MenuPath {
    type Err = &'static str;

    /// With spaces around one separator, a bare `>` is part of a label.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let labels: Vec<_> =
            text.split(if text.contains(" > ") { " > " } else { ">" }).map(|label| label.trim().to_owned()).collect();
        if labels.iter().any(String::is_empty) {
            Err(r#"a path looks like "File > Save As""#)
        } else {
            Ok(Self(labels))
        }
    }
}

/// The items below a container, each with the items of its own submenu.
pub fn items(view: &View, container: usize) -> Vec<Node> {
    let of = |child: usize| match view[child].role {
        Role::MenuItem if view[child].name.is_empty() => Vec::new(),
        Role::MenuItem => vec![Node { children: items(view, child), ..view[child].clone() }],
        _ => items(view, child),
    };
    view.children(container).flat_map(of).collect()
}

pub fn is_submenu(item: &Node) -> bool {
    item.is(States::POPUP) || !item.children.is_empty()
}

/// The item of one level that has a label. `trail` leads to that level.
pub fn pick<'a>(level: &'a [Node], label: &str, trail: &[String]) -> Result<&'a Node> {
    let exact: Vec<_> = level.iter().filter(|item| item.name == label).collect();
    let mut found = if exact.is_empty() {
        level.iter().filter(|item| label_key(&item.name) == label_key(label)).collect()
    } else {
        exact
    };
    // A section's heading may have the label of an item.
    if found.iter().any(|item| !item.is(States::DISABLED)) {
        found.retain(|item| !item.is(States::DISABLED));
    }
    match found[..] {
        [only] => Ok(only),
        [] => Err(level_error(Code::ElementNotFound, format!("There is no item {}", brief(label, 80)), level, trail)),
        _ => Err(level_error(
            Code::AmbiguousTarget,
            format!("Several items are called {}", brief(label, 80)),
            level,
            trail,
        )),
    }
}

/// The item at the end of a path. `None` if the way leads through a submenu whose items are not known.
pub fn follow<'a>(top: &'a [Node], MenuPath(labels): &MenuPath) -> Result<Option<&'a Node>> {
    let (mut level, mut reached) = (top, None::<&Node>);
    let with_path = |error: Error| match labels.last().and_then(|last| path_to(top, last)) {
        Some(way) if error.code == Code::ElementNotFound => {
            error.with_hint(Hint::with("Try --path {}.", [&brief(&way, 200)]))
        }
        _ => error,
    };
    for (depth, label) in labels.iter().enumerate() {
        if reached.is_some_and(|item| is_submenu(item) && item.children.is_empty()) {
            return Ok(None);
        }
        level = &reached.insert(pick(level, label, &labels[..depth]).map_err(with_path)?).children;
    }
    Ok(reached)
}

/// The path of the first item with this label, at any depth.
fn path_to(level: &[Node], label: &str) -> Option<String> {
    level.iter().find_map(|item| match label_key(&item.name) == label_key(label) {
        true => Some(item.name.clone()),
        false => Some(format!("{} > {}", item.name, path_to(&item.children, label)?)),
    })
}

/// Refuses a submenu or a disabled item, on which a click would do nothing.
pub fn clickable<'a>(item: &'a Node, MenuPath(labels): &MenuPath) -> Result<&'a Node> {
    if !item.children.is_empty() {
        return Err(level_error(
            Code::NotActionable,
            "That is a submenu; name one of the items".into(),
            &item.children,
            labels,
        )
        .kind(ErrorKind::Submenu));
    }
    if item.is(States::DISABLED) {
        return Err(Code::NotActionable
            .error(format!("{} is disabled.", brief(&item.name, 80)), "Do what enables it first.")
            .kind(ErrorKind::Disabled));
    }
    Ok(item)
}

/// An error that lists the items of one level.
pub fn level_error(code: Code, what: String, level: &[Node], trail: &[String]) -> Error {
    const MAX_NAMED: usize = 62;
    let names: Vec<_> = level.iter().take(MAX_NAMED).map(|item| item.name.as_str()).collect();
    let place = if trail.is_empty() { "at the top".into() } else { format!("in {}", brief(&trail.join(" > "), 200)) };

    let message = format!("{what} {place}. There are: {}.", name_list(&names));
    code.error(message, "Correct --path; `deskhand menu list` shows the menus.")
        .detail("items", names)
        .detail("level", trail.join(" > "))
}

/// The app's buttons that open menus, the likeliest to be its main menu first.
pub fn buttons_of(view: &View) -> Vec<Node> {
    let says_menu = |node: &Node| node.name.to_lowercase().contains("menu");
    // GTK 3 reports a menu button only as a toggle button.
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

/// The items of an item's submenu in a page, if it is open. It is inside the item, or the next thing in its menu.
pub fn open_submenu(view: &View, item: usize) -> Vec<Node> {
    let menu = view.ancestors(item).find(|outer| matches!(view[*outer].role, Role::Menu | Role::MenuBar));
    let mut following = item + 1..view.subtree(menu.unwrap_or(item)).end;
    let next = following.find(|index| matches!(view[*index].role, Role::Menu | Role::MenuItem));
    next.filter(|next| view[*next].role == Role::Menu).map(|submenu| items(view, submenu)).unwrap_or_default()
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

/// The items that are `shown`, and among them those that their menu has scrolled out of view, as far as `view` has them.
pub fn with_scrolled_items(view: &View, shown: Vec<Node>) -> Vec<Node> {
    let holder = |index: usize| view.ancestors(index).find(|outer| view[*outer].role != Role::Group);
    let holders: Vec<_> = shown.iter().filter_map(|item| holder(view.find(&item.element)?)).collect();
    let is_scrolled = |index: &usize| {
        let node = &view[*index];
        node.role == Role::MenuItem
            && node.is(States::OFFSCREEN)
            && !node.name.is_empty()
            && holder(*index).is_some_and(|own| holders.contains(&own))
            && shown.iter().all(|item| item.element != node.element)
    };
    let scrolled: Vec<_> = (1..view.len()).filter(is_scrolled).map(|index| view[index].clone()).collect();
    if scrolled.is_empty() {
        return shown;
    }
    let mut all = [shown, scrolled].concat();
    all.sort_by_key(|item| view.find(&item.element));
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskhand_model::Element;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_path_reaches_its_item_however_it_is_spelled(labels in prop::collection::vec("[a-cé]{1,3}( [a-c])?", 1..4), mark in "[_&]?", end in "(\\.\\.\\.|…)?", gap in " ?") {
            let menu = labels.iter().enumerate().rev().fold(Vec::new(), |children, (depth, label)| {
                let item = |name: String| Node { name, ..Node::new(Element::new(depth), Role::MenuItem) };
                vec![item(format!("{label}x")), Node { children, ..item(format!("{label}{end}")) }]
            });
            let spelled: Vec<_> = labels.iter().map(|label| format!("{mark}{}", label.to_uppercase())).collect();
            let found = follow(&menu, &spelled.join(&format!("{gap}>{gap}")).parse().unwrap()).unwrap().unwrap();
            prop_assert_eq!((&found.name, found.children.len()), (&format!("{}{end}", labels[labels.len() - 1]), 0));
        }
    }
}

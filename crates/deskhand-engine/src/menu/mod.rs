//! Menus as trees of items, and paths through them. This part is the same for a window's menus and a status item's.

mod opening;

pub use opening::{bar_of, buttons_of, open_items};

use crate::text::{brief, label_key, plural};
use crate::tree::view::View;
use deskhand_model::{Code, Error, Node, Result, Role, States};
use serde_json::{Value, json};
use std::str::FromStr;

const MOST_ROWS: usize = 250;

/// Labels, from the outermost menu in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<String>);

impl FromStr for Path {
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
        [] => Err(with_level(Code::ElementNotFound, format!("There is no item {}", brief(label, 80)), level, trail)),
        _ => Err(with_level(
            Code::AmbiguousTarget,
            format!("Several items are called {}", brief(label, 80)),
            level,
            trail,
        )),
    }
}

/// The item at the end of a path. `None` if the way leads through a submenu whose items are not known.
pub fn follow<'a>(top: &'a [Node], Path(labels): &Path) -> Result<Option<&'a Node>> {
    let (mut level, mut reached) = (top, None::<&Node>);
    let with_way = |error: Error| match labels.last().and_then(|last| way_to(top, last)) {
        Some(way) if error.code == Code::ElementNotFound => error.hinted(format!("Try --path {}.", brief(&way, 200))),
        _ => error,
    };
    for (depth, label) in labels.iter().enumerate() {
        if reached.is_some_and(|item| is_submenu(item) && item.children.is_empty()) {
            return Ok(None);
        }
        level = &reached.insert(pick(level, label, &labels[..depth]).map_err(with_way)?).children;
    }
    Ok(reached)
}

/// The path of the first item with this label, at any depth.
fn way_to(level: &[Node], label: &str) -> Option<String> {
    level.iter().find_map(|item| match label_key(&item.name) == label_key(label) {
        true => Some(item.name.clone()),
        false => Some(format!("{} > {}", item.name, way_to(&item.children, label)?)),
    })
}

/// Refuses what a click would do nothing with.
pub fn clickable<'a>(item: &'a Node, Path(labels): &Path) -> Result<&'a Node> {
    if !item.children.is_empty() {
        return Err(with_level(
            Code::NotActionable,
            "That is a submenu; name one of the items".into(),
            &item.children,
            labels,
        )
        .kind("submenu"));
    }
    if item.is(States::DISABLED) {
        return Err(Code::NotActionable
            .error(format!("{} is disabled.", brief(&item.name, 80)), "Do what enables it first.")
            .kind("disabled"));
    }
    Ok(item)
}

pub fn with_level(code: Code, what: String, level: &[Node], trail: &[String]) -> Error {
    let names: Vec<_> = level.iter().take(MOST_ROWS / 4).map(|item| item.name.as_str()).collect();
    let place = if trail.is_empty() { "at the top".into() } else { format!("in {}", brief(&trail.join(" > "), 200)) };
    let shown = names.iter().map(|name| brief(name, 60)).collect::<Vec<_>>().join(", ");
    let message = format!("{what} {place}. There are: {}.", if shown.is_empty() { "none" } else { &shown });
    code.error(message, "Correct --path; `deskhand menu list` shows the menus.")
        .detail("items", names)
        .detail("level", trail.join(" > "))
}

/// As many whole levels as fit, in JSON and in text.
pub fn outline(items: &[Node], indent: usize) -> (Value, String) {
    fn count(items: &[Node], levels: usize) -> usize {
        if levels == 0 { 0 } else { items.iter().map(|item| 1 + count(&item.children, levels - 1)).sum() }
    }
    fn write(items: &[Node], levels: usize, indent: usize, text: &mut String) -> Value {
        let row = |item: &Node| {
            let states = (item.states & (States::DISABLED | States::CHECKED | States::MIXED)).names();
            let shortcut = Some(&item.shortcut).filter(|shortcut| !shortcut.is_empty());
            let words: String = shortcut
                .map(|shortcut| crate::text::word(shortcut))
                .iter()
                .chain(&states)
                .map(|word| format!(" {word}"))
                .collect();
            text.push_str(&format!("\n{}{}{words}", "  ".repeat(indent), brief(&item.name, 120)));
            let mut json =
                json!({"name": item.name, "shortcut": shortcut, "states": states, "submenu": is_submenu(item)});
            match item.children.len() {
                0 if is_submenu(item) => text.push_str(" >"),
                0 => {}
                cut if levels == 1 => {
                    text.push_str(&format!(" > (+{})", plural(cut, "item")));
                    json["children_count"] = cut.into();
                }
                _ => json["children"] = write(&item.children, levels - 1, indent + 1, text),
            }
            json.as_object_mut().into_iter().for_each(|fields| {
                fields.retain(|_, value| !value.is_null() && *value != false && *value != json!([]))
            });
            json
        };
        items.iter().map(row).collect()
    }
    let levels = (3..8).take_while(|levels| count(items, *levels) <= MOST_ROWS).last().unwrap_or(2);
    let mut text = String::new();
    (write(items, levels, indent, &mut text), text)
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

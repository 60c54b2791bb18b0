//! LibreOffice, which shows widgets of its own inside windows and dialogs of GTK 3. Seen in 7.4 and 26.8.

use super::gtk3::{self, GTK3};
use super::native::{self, State};
use super::*;
use deskhand_model::States;

/// Its dialogs, and the frames of its windows.
pub const DIALOGS: Toolkit = Toolkit {
    library: Some("/libvclplug_"),
    // It would list thousands of objects.
    tree: Tree { cache: Cache::Nothing, reshape: reshape_dialog, ..GTK3.tree },
    content: Content { builds_drop_downs: true, formulas: Some(Formulas { read: formula, is_editor }), ..GTK3.content },
    // It has one focus for all its windows.
    input: Input { routes_beside_person: &[], takes_second_seat: false, ..GTK3.input },
    ..GTK3
};

/// A static, since `GTK3` leads here and this builds on `GTK3`.
static WIDGETS: Toolkit = Toolkit {
    windows: Windows { describes_by_tooltip: false, ..DIALOGS.windows },
    tree: Tree { visibility, true_bounds, correct, reshape, ..DIALOGS.tree },
    content: Content { labels_by_text: true, ..DIALOGS.content },
    ..DIALOGS
};

/// GTK itself has no root panes.
pub fn embedded(role: u32) -> Option<&'static Toolkit> {
    (role == native::ROOT_PANE).then_some(&WIDGETS)
}

fn visibility(seen: &Sighting) -> Option<Visibility> {
    let shows = seen.state.contains(State::SHOWING);
    match seen.parent_native.role {
        // The panel of Calc's formula bar, or of a cell's editor, calls itself defunct for as long as it lives.
        _ if seen.state == State::DEFUNCT && seen.role.is_none_or(|role| role == native::PANEL) => {
            (seen.role.is_none() || seen.bounds.is_some_and(|bounds| !bounds.is_empty())).then_some(Visibility::Shown)
        }
        // A paragraph that is not laid out on screen says nothing true of its place.
        native::DOCUMENT_TEXT if !shows && !seen.state.contains(State::DEFUNCT) => Some(Visibility::OffScreen),
        native::PAGE_TAB_LIST => None,
        _ => gtk3::visibility(seen),
    }
}

/// Its own widgets leave out the height of the menu bar, and the GTK widgets inside them do not. Each change-over is a
/// child that has its parent's size in another place.
fn true_bounds(seen: &Sighting) -> Option<Rect<InWindow>> {
    let changes_over = |(own, outer): &(Rect<InWindow>, Rect<InWindow>)| {
        (own.x, own.width, own.height) == (outer.x, outer.width, outer.height)
            && matches!(seen.role, Some(native::ROOT_PANE | native::PANEL))
            && seen.parent_native.role == native::PANEL
    };
    seen.bounds.zip(seen.parent.bounds).filter(changes_over).map(|(_, outer)| outer).or_else(|| gtk3::true_bounds(seen))
}

fn correct(node: &mut Node, own: Native) {
    if own.state == State::DEFUNCT {
        node.states |= States::EDITABLE;
    }
}

fn is_editor(node: &Node) -> bool {
    node.role == Role::Group && node.is(States::EDITABLE)
}

fn reshape(node: &mut Node, own: Native) {
    // A newline ends a paragraph, and so must be a key. As text it would be a break inside it.
    if node.role == Role::TextField && matches!(own.role, native::PARAGRAPH | native::HEADING) {
        node.states -= States::MULTILINE;
    }
    // An editor's paragraph is editable only once it has been used, and from then on claims the focus.
    if is_editor(node) {
        let name = std::mem::take(&mut node.name);
        for line in &mut node.children {
            line.value = Some(line.value.take().unwrap_or(std::mem::replace(&mut line.name, name.clone())));
            (line.role, line.name) = (Role::TextField, name.clone());
            line.states -= States::FOCUSED | States::READONLY;
        }
    }
    reshape_dialog(node, own);
}

fn reshape_dialog(node: &mut Node, own: Native) {
    demote_docked_dialog(node, own);
    // A drop-down that takes any text has a field beside its button.
    if let [field, button] = &mut node.children[..]
        && (field.role, button.role) == (Role::TextField, Role::Combobox)
        && matches!(own.role, native::FILLER | native::COMBO_BOX)
    {
        button.value.clone_from(&field.value);
        button.states = (button.states - States::OPAQUE) | States::EDITABLE;
        let field = node.children.remove(0);
        node.children[0].children.push(field);
        (node.role, node.states) = (Role::Group, States::empty());
    }
}

/// The attribute has no equals sign, and a backslash before each of `\:=,;`. The bridge to ATK cuts it at the first
/// colon or semicolon, which leaves the backslash.
fn formula(attributes: &Attributes) -> Formula {
    let Some(escaped) = attributes.get("Formula").filter(|formula| !formula.is_empty()) else { return Formula::None };
    let (mut formula, mut characters) = (String::from("="), escaped.chars());
    while let Some(character) = characters.next() {
        match if character == '\\' { characters.next() } else { Some(character) } {
            Some(plain) => formula.push(plain),
            None => return Formula::Truncated,
        }
    }
    Formula::Whole(formula)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_whole_or_known_to_be_cut() {
        let read = |text: &str| formula(&[("Formula".into(), text.into())].into());
        assert_eq!(read(r#"A1\=2&"a\\b""#), Formula::Whole(r#"=A1=2&"a\b""#.into()));
        assert_eq!(read(r"SUM(B2\"), Formula::Truncated);
        assert_eq!(read(""), Formula::None);
    }
}

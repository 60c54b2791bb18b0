//! LibreOffice, which shows widgets of its own inside windows and dialogs of GTK 3. Seen in 7.4 and 26.8.

use super::element::{Attributes, Native, Observation, Visibility};
use super::gtk3::{self, GTK3};
use super::native::{self, State};
use super::quirks::*;
use super::shared::{POINTER_FIRST, demote_docked_dialog};
use deskhand_model::{Gesture, InWindow, Node, Rect, Role, States};
use std::time::Duration;

/// Its dialogs, and the frames of its windows.
pub const DIALOGS: Toolkit = Toolkit {
    library: Some("/libvclplug_"),
    // It would list thousands of objects.
    tree: Tree {
        cache: CacheTrust::Nothing,
        searches: false,
        stacks_children: false,
        reshape: reshape_dialog,
        ..GTK3.tree
    },
    content: Content { builds_drop_downs: true, formulas: Some(Formulas { read: formula, is_editor }), ..GTK3.content },
    // Seen in 7.4: the first in Writer, and the others in the shapes of Impress.
    actions: Actions {
        caret_extends_selection: true,
        selection_counts_bullet: true,
        focuses_fields_by_click: true,
        ..GTK3.actions
    },
    input: Input {
        // Seen in 26.8. It loses a sent click on a selection, unless the release is there before it has handled the press.
        routes: |gesture| if gesture == Gesture::Click { POINTER_FIRST } else { (GTK3.input.routes)(gesture) },
        // Seen in 7.4, when a toolbar's field gives the focus back to the document.
        activates_on_return: true,
        // It has a single focus for all its windows.
        routes_in_shared_process: &[],
        // It updates its bars and panels on timers.
        delay: Duration::from_millis(400),
        takes_second_seat: false,
        ..GTK3.input
    },
    ..GTK3
};

/// Its own widgets, from a root pane down.
pub const WIDGETS: Toolkit = Toolkit {
    windows: Windows { describes_by_tooltip: false, ..DIALOGS.windows },
    tree: Tree { visibility, true_bounds, correct, reshape, ..DIALOGS.tree },
    content: Content { labels_by_text: true, ..DIALOGS.content },
    ..DIALOGS
};

fn visibility(observed: &Observation) -> Option<Visibility> {
    let shows = observed.state.contains(State::SHOWING);
    match observed.parent_native.role {
        // The panel of Calc's formula bar, or of a cell's editor, always reports DEFUNCT.
        _ if observed.state == State::DEFUNCT && observed.role.is_none_or(|role| role == native::PANEL) => {
            (observed.role.is_none() || observed.bounds.is_some_and(|bounds| !bounds.is_empty()))
                .then_some(Visibility::Shown)
        }
        // It lists only the paragraphs in view. One that was first read out of view never gains SHOWING, or a size.
        native::DOCUMENT_TEXT if !shows && observed.is_listed && !observed.state.contains(State::DEFUNCT) => {
            Some(Visibility::Shown)
        }
        // A paragraph that is not laid out on screen reports a wrong position.
        native::DOCUMENT_TEXT if !shows && !observed.state.contains(State::DEFUNCT) => Some(Visibility::OffScreen),
        native::PAGE_TAB_LIST => None,
        _ => gtk3::visibility(observed),
    }
}

/// Its own widgets leave out the height of the menu bar, and the GTK widgets inside them do not. The boundary between
/// the two is a child with its parent's size but another position.
fn true_bounds(observed: &Observation) -> Option<Rect<InWindow>> {
    let changes_over = |(own, outer): &(Rect<InWindow>, Rect<InWindow>)| {
        (own.x, own.width, own.height) == (outer.x, outer.width, outer.height)
            && matches!(observed.role, Some(native::ROOT_PANE | native::PANEL))
            && observed.parent_native.role == native::PANEL
    };
    observed
        .bounds
        .zip(observed.parent.bounds)
        .filter(changes_over)
        .map(|(_, outer)| outer)
        .or_else(|| gtk3::true_bounds(observed))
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
        node.states -= States::MULTILINE | States::WANTS_FOCUS;
        if node.bounds.is_some_and(|bounds| bounds.area() == 1) {
            (node.bounds, node.visible) = (None, None);
        }
    }
    // A shape on a slide shows a prompt as its text until it is clicked, and claims the focus long after it has lost it.
    if own.role == native::PANEL && own.state.contains(State::EDITABLE | State::SELECTABLE) {
        node.states -= States::FOCUSED;
        for paragraph in node.children.iter_mut().filter(|own| own.role == Role::TextField) {
            paragraph.states |= States::WANTS_FOCUS;
            // An empty one has no size.
            if paragraph.visible.is_none() {
                (paragraph.bounds, paragraph.visible) = (node.bounds, node.visible);
            }
        }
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

//! Tells whether a table's cell is being edited, in toolkits that leave the editor out of the tree.

use super::accessible::Accessible;
use super::app::AppConnection;
use super::frame::Frame;
use super::object::{Handle, Object, TABLE};
use crate::toolkits::CellEditor;
use crate::toolkits::native::{self, State};
use deskhand_model::{Deadline, Element, Result};
use std::sync::atomic::Ordering;

impl Frame {
    pub fn has_unlisted_editor(&self, cell: &Element, deadline: &Deadline) -> Result<bool> {
        let conn = &mut self.app.connection(deadline)?;
        let toolkit = self.toolkit_of(&Handle::of(cell)?.object);
        let cell = Accessible::of(conn, cell)?.object;
        match toolkit.actions.cell_editor {
            // A read finds a numbered one.
            CellEditor::Listed | CellEditor::Numbered | CellEditor::ByAction(_) => Ok(false),
            CellEditor::TakesFocus => {
                // In the order in which a click brings them about. Otherwise a click that arrives between two of
                // these questions would look like an editor.
                Ok(state(conn, &self.object)?.contains(State::ACTIVE)
                    && state(conn, &cell)?.contains(State::SELECTED)
                    && has_table_lost_focus(conn, cell)?)
            }
        }
    }
}

/// The field that has the focus: the one that was last found, or one that was made since the last read began. Qt numbers
/// its objects as it makes them, and this read has `seen` some more.
pub fn newest_focused_field(conn: &mut AppConnection, seen: u32) -> Result<Option<Object>> {
    const MARGIN: u32 = 256;
    let app = conn.app;
    let (newest, visited) = (app.newest.load(Ordering::Relaxed), app.visited.load(Ordering::Relaxed));
    let first = newest.saturating_sub(visited + seen + MARGIN).max(Object::FIRST_NUMBER);
    let last = Some(app.last_editor.load(Ordering::Relaxed)).filter(|last| *last >= Object::FIRST_NUMBER);
    let objects: Vec<_> = last.into_iter().chain(first..newest + MARGIN).map(|own| app.root.numbered(own)).collect();
    let roles = conn.ask_each(&objects, |batch, object| object.role(batch))?;
    let is_field = |role: Option<u32>| role.is_some_and(|role| native::role(role, State::empty()).holds_text());
    for (field, _) in objects.into_iter().zip(roles).filter(|(_, role)| is_field(*role)) {
        if state(conn, &field)?.contains(State::FOCUSED) {
            app.last_editor.store(field.number().unwrap_or_default(), Ordering::Relaxed);
            return Ok(Some(field));
        }
    }
    Ok(None)
}

fn state(conn: &mut AppConnection, object: &Object) -> Result<State> {
    Ok(conn.ask(|batch| object.state(batch))?.unwrap_or_default().into())
}

/// A cell with several renderers has a cell inside it for each.
fn has_table_lost_focus(conn: &mut AppConnection, cell: Object) -> Result<bool> {
    let mut object = cell;
    for _ in 0..2 {
        let Some(parent) = conn.ask(|batch| object.parent(batch))? else { break };
        if Accessible::at(conn, parent.clone())?.offers(TABLE) {
            return Ok(state(conn, &parent)? & (State::FOCUSABLE | State::FOCUSED) == State::FOCUSABLE);
        }
        object = parent;
    }
    Ok(false)
}

/// The element that has an action, or the first that has it down to `depth` inside it.
pub fn with_action(conn: &mut AppConnection, object: &Object, name: &str, depth: usize) -> Result<Option<Accessible>> {
    let own = Accessible::at(conn, object.clone())?;
    if own.actions(conn)?.iter().any(|action| action == name) {
        return Ok(Some(own));
    }
    for child in conn.ask(|batch| object.children(batch))?.filter(|_| depth > 0).unwrap_or_default() {
        if let Some(found) = with_action(conn, &child, name, depth - 1)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

//! Performs an action on an element: by the messages of a standard control, or else by a pattern.

use crate::classes::needs_foreground;
use crate::element::Uia;
use crate::os::Os;
use crate::patterns::{self, Surroundings};
use crate::reader::{ElementHandle, Reader};
use crate::system::{Hwnd, PatternCall};
use crate::{controls, desktops, rows, shield, uia};
use deskhand_backend_util::Workers;
use deskhand_model::*;
use std::time::Duration;

/// A pattern that opens a modal dialog may not return until that has closed.
const CALL_TIMEOUT: Duration = Duration::from_millis(1500);

/// Fails for a window that must get no input. For an elevated one, `SendInput` would report success.
pub fn require_reachable(os: &Os, window: &Window) -> Result<()> {
    if os.has_higher_integrity(window.app.pid) {
        return Err(uia::elevated());
    }
    desktops::require_current(os, Hwnd::of(window))
}

/// An action borrows its text, so it is planned on this thread. Each call for that has a timeout of its own.
pub fn perform(reader: &Reader, node: &Node, action: Action) -> Result<Sent> {
    let Some(handle) = node.element.native::<ElementHandle>() else { return Ok(Sent::No) };
    let os = &reader.os;
    reader.deadline.check()?;
    require_reachable(os, &reader.window)?;
    let by_message = match (handle, inner_field(reader, handle, node, action)?.or(reader.control(handle))) {
        (ElementHandle::Menu(entry), _) if action == Action::Press => entry.press(os)?,
        (ElementHandle::Item(list, index), _) => controls::perform_on_item(os, *list, *index, action)?,
        (_, Some(control)) => controls::perform(os, control, node, action)?,
        _ => Sent::No,
    };
    if by_message != Sent::No {
        return Ok(by_message);
    }
    let Some((element, call)) = plan(reader, node, handle, action)? else { return Ok(Sent::No) };
    if patterns::takes_focus(&element, &call) && !is_in_front(reader) {
        return Err(needs_foreground("WPF would take the keyboard in order to do this.").kind(ErrorKind::Toolkit));
    }
    reader.deadline.check()?;
    let (os, window, steps) = (os.clone(), Hwnd::of(&reader.window), further_steps(action));
    let work = move || match shield::call(&os, window, &*element.raw, &call) {
        Ok(()) => {
            // A step past the end fails, which is ignored because the first one was sent.
            let _ = steps.iter().try_for_each(|step| element.raw.call(step));
            Ok(Sent::Yes)
        }
        Err(code) => patterns::sent(&call, code),
    };
    // Later calls do not wait for this worker, so that the dialog can be read meanwhile.
    let workers = Workers::default();
    workers
        .start(reader.window.app.pid, work)?
        .finish(&reader.deadline.at_most(CALL_TIMEOUT))
        .unwrap_or(Ok(Sent::Maybe))
}

fn is_in_front(reader: &Reader) -> bool {
    reader.os.foreground() == Some(Hwnd::of(&reader.window))
}

/// The standard field inside a combo box. A value that is written to the box itself may change only the text that it
/// shows, and Save As then saves under the name that it proposed.
fn inner_field(reader: &Reader, handle: &ElementHandle, node: &Node, action: Action) -> Result<Option<Hwnd>> {
    if node.role != Role::Combobox || !matches!(action, Action::SetText(_) | Action::InsertText(_)) {
        return Ok(None);
    }
    let mut inner = reader.control(handle).map(|own| reader.os.visible_in(own)).unwrap_or_default();
    if let Some(element) = handle.refresh()? {
        inner.extend(reader.realized.children(&element).map_err(uia::error)?.iter().filter_map(Uia::window));
    }
    Ok(inner.into_iter().find(|child| controls::is_writable(&reader.os, *child)))
}

/// The element and the pattern call that would perform the action.
fn plan(reader: &Reader, node: &Node, handle: &ElementHandle, action: Action) -> Result<Option<(Uia, PatternCall)>> {
    let Some(mut element) = handle.refresh()? else { return Ok(None) };
    if action == Action::Dismiss {
        let toast = reader.read()?.window;
        let button = toast.find(&|node| node.identifier == "DismissButton").and_then(|button| button.element.native());
        let Some(ElementHandle::Uia(button)) = button else { return Ok(None) };
        return Ok(Some((button.clone(), PatternCall::Invoke)));
    }
    if element.is_found_by_name() {
        element = rows::realize(&element).map_err(uia::error)?;
        reader.realized.remember(&element);
    }
    let inserts = matches!(action, Action::InsertText(_));
    let around = Surroundings {
        in_front: is_in_front(reader),
        has_children: inserts && !reader.realized.children(&element).map_err(uia::error)?.is_empty(),
    };
    Ok(patterns::plan(&element, node, action, around).map(|call| (element, call)))
}

/// The calls that follow the first of an action. A notch of the wheel is three steps.
fn further_steps(action: Action) -> Vec<PatternCall> {
    let Action::Scroll { dx, dy } = action else { return Vec::new() };
    let step = |notches: i32, done: i32| if done < 3 * notches.abs() { notches.signum() } else { 0 };
    (1..3 * dx.abs().max(dy.abs())).map(|done| PatternCall::Scroll { dx: step(dx, done), dy: step(dy, done) }).collect()
}

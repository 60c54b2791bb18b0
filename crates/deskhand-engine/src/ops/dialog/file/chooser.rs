//! Recognises a file dialog, and puts a path into it.

use super::captions;
use crate::ops::dialog::contents::{buttons, inside, is_field};
use crate::ops::prelude::*;
use crate::tree::diff::diff_without_focus;
use crate::tree::view::incomplete_read;
use std::path::Path;

/// How long the path field may take to appear.
const FIELD_TIMEOUT: Duration = Duration::from_secs(1);
/// How long the dialog may take to show the path and enable its button.
const READY_TIMEOUT: Duration = Duration::from_millis(2500);
/// A field completes names from a folder that it reads in the background.
const COMPLETION_DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq)]
pub enum ChooserKind {
    Save,
    Open,
    /// It may save.
    Unknown,
}

impl ChooserKind {
    /// Fails unless the window is a file dialog.
    pub fn of(view: &View) -> Result<Self> {
        let has_files = view[0].is(States::CHOOSER) || (1..view.len()).any(|index| view[index].role.is_collection());
        if !view.window.is_dialog() || (view.len() > 1 && !has_files) {
            return Err(not_a_file_dialog());
        }
        let by_caption = || {
            let by_button = accept_button(view).and_then(|accept| captions::saves(&accept.name));
            by_button.or_else(|| captions::saves(&view.window.title))
        };
        match saves_by_layout(view).or_else(by_caption) {
            Some(saves) => Ok(if saves { Self::Save } else { Self::Open }),
            // With no tree and no telling title, keys sent to the dialog could do anything.
            None if view.len() == 1 => Err(incomplete_read(view)),
            None => Ok(Self::Unknown),
        }
    }
}

/// A dialog with no field for a name cannot save. GTK's has one when it saves, above its places and its path bar.
fn saves_by_layout(view: &View) -> Option<bool> {
    if view[0].is(States::SAVES | States::OPENS) {
        return Some(view[0].is(States::SAVES));
    }
    if view.len() == 1 || view[0].is(States::CHOOSER) || !view.is_complete() {
        return None;
    }
    let Some(field) = path_field(view) else { return Some(false) };
    let field = view.node(&field)?.bounds?;
    let is_browsing =
        |node: &Node| node.role.is_collection() || (node.role == Role::Button && node.is(States::CHECKABLE));
    let mut parts = inside(view, 0, is_browsing).filter_map(|index| view[index].bounds);
    parts.all(|part| part.y >= field.y + field.height).then_some(true)
}

/// Whether the dialog takes only files that exist, and so cannot be about to replace this one. Qt's open and save
/// dialogs look alike, but the first disables its button for a new name. The field is left as it was.
pub fn needs_existing_file(driver: &mut Driver, path: &Path) -> Result<bool> {
    const UPDATE_TIMEOUT: Duration = Duration::from_millis(500);
    let Some(field) = path_field(driver.view()) else { return Ok(false) };
    let original = driver.node(&field)?.value.clone().unwrap_or_default();
    let absent = path.with_file_name(format!("no such file {}", path.file_name().unwrap_or_default().display()));
    let mut answers = |path: &Path, disabled: bool| -> Result<bool> {
        let is_so =
            |driver: &Driver| accept_button(driver.view()).is_some_and(|own| own.is(States::DISABLED) == disabled);
        Ok(driver.perform(&field, Action::SetText(&path.to_string_lossy()))?
            && driver.wait_for(UPDATE_TIMEOUT, is_so)?)
    };
    let needs_existing = answers(path, false)? && answers(&absent, true)?;
    if driver.perform(&field, Action::SetText(&original))? {
        driver.cx.desktop.send().mark_undone();
    }
    Ok(needs_existing)
}

pub fn accept_button(view: &View) -> Option<Node> {
    let buttons = buttons(view, 0);
    // Any button is the default while it has the focus.
    let default = buttons.iter().find(|button| button.is(States::DEFAULT) && !button.is(States::FOCUSED));
    default.or_else(|| captions::accept_button(&buttons)).cloned()
}

/// Puts the path into the dialog, and accepts.
pub fn submit_path(driver: &mut Driver, path: &str, kind: ChooserKind) -> Result<()> {
    if driver.view()[0].is(States::CHOOSER) {
        return submit_natively(driver, path);
    }
    let field = reveal_field(driver)?;
    if !field.as_ref().map_or(Ok(false), |field| driver.perform(field, Action::SetText(path)))? {
        type_path(driver, field.as_ref(), path)?;
    }
    if let Some(field) = &field {
        let is_ready = |driver: &Driver| {
            // Qt leaves only the name of a file that is in the folder that it shows.
            let value = driver.node(field).ok().and_then(|node| node.value.as_deref()).unwrap_or_default();
            let holds_path = !value.is_empty() && Path::new(path).ends_with(value);
            holds_path && accept_button(driver.view()).is_none_or(|accept| !accept.is(States::DISABLED))
        };
        if !driver.wait_for(READY_TIMEOUT, is_ready)? {
            return Err(Code::ActionFailed
                .error("The dialog does not accept that path.", "Check its file type filter with `deskhand see`."));
        }
    }
    match (accept_button(driver.view()), &field) {
        (Some(accept), _) => gestures::click(driver, &accept.element)?,
        (None, Some(field)) => {
            // Return does nothing until the button that accepts is enabled, which GTK does 150 ms after a change.
            let is_waiting = |button: &Node| !button.name.is_empty() && button.is(States::DISABLED);
            driver.wait_for(3 * COMPLETION_DELAY, |driver| !buttons(driver.view(), 0).iter().any(is_waiting))?;
            gestures::focus(driver, field, Gesture::Keys)?;
            gestures::press_keys(driver, &[Key::Return])?;
        }
        // In Chromium's dialog Return cancels, so that a page cannot trick the person into accepting.
        (None, None) => gestures::press_keys(driver, &captions::accept_chord(kind == ChooserKind::Save))?,
    }
    driver.flush()
}

/// For a panel that the backend can send to a path.
fn submit_natively(driver: &mut Driver, path: &str) -> Result<()> {
    let panel = driver.view()[0].element.clone();
    // The backend gets there with keys.
    driver.open_session(Gesture::Keys)?;
    if !driver.perform(&panel, Action::GoTo(path))? {
        return Err(not_a_file_dialog());
    }
    // Accepting now could save to the folder that it happened to show.
    if driver.is_unanswered() {
        return Err(Code::ActionFailed.error("The panel did not go to that path.", "Look with `deskhand see`."));
    }
    driver.wait_for(READY_TIMEOUT, |driver| {
        accept_button(driver.view()).is_some_and(|accept| !accept.is(States::DISABLED))
    })?;
    let accept = accept_button(driver.view()).ok_or_else(not_a_file_dialog)?;
    // Another process draws the panel, and a click may be refused as landing on that one's window.
    if driver.perform(&accept.element, Action::Press)? { Ok(()) } else { gestures::click(driver, &accept.element) }
}

/// Returns the path field, or `None` if the dialog has no tree.
fn reveal_field(driver: &mut Driver) -> Result<Option<Element>> {
    // GTK's open dialogs show their field on request.
    let before = driver.view().clone();
    if path_field(driver.view()).is_none() {
        gestures::simulate_focus(driver, Gesture::Keys)?;
        if !ask_for_field(driver)?
            && let Some(files) = embedded_files(driver.view())
        {
            gestures::focus(driver, &files, Gesture::Keys)?;
            ask_for_field(driver)?;
        }
    }
    match path_field(driver.view()) {
        None if driver.view().len() > 1 => {
            // The dialog has ignored the chord, so it is as it was.
            if diff_without_focus(&before, driver.view(), true).is_empty() {
                driver.cx.desktop.send().mark_undone();
            }
            let hint = "Look with `deskhand see`. If it lists files, click the file and then the dialog's button.";
            Err(Code::NotActionable
                .error("The dialog in front shows no field for a path.", hint)
                .kind(ErrorKind::NotAFileDialog))
        }
        field => Ok(field),
    }
}

fn ask_for_field(driver: &mut Driver) -> Result<bool> {
    gestures::press_keys(driver, &[Key::Shortcut, Key::Char('l')])?;
    driver.flush()?;
    driver.wait_for(FIELD_TIMEOUT, |driver| driver.view().len() == 1 || path_field(driver.view()).is_some())
}

/// The files of GTK's chooser widget. If it is one widget among others, it takes keys only while it has the focus.
fn embedded_files(view: &View) -> Option<Element> {
    let is_in_chooser =
        |index: &usize| view.ancestors(*index).any(|outer| outer != 0 && view[outer].role == Role::Dialog);
    inside(view, 0, |node| node.role == Role::Table).find(is_in_chooser).map(|index| view[index].element.clone())
}

fn path_field(view: &View) -> Option<Element> {
    // GTK's field is above the files. One beside or below them is the app's own, such as an archiver's pattern.
    let files = embedded_files(view).and_then(|files| view.node(&files)?.bounds);
    let is_in_place = |field: &&Node| files.zip(field.bounds).is_none_or(|(files, own)| own.y < files.y);
    let fields = inside(view, 0, is_field).filter(|index| view.row_of(*index).is_none());
    let fields: Vec<_> = fields.map(|index| &view[index]).filter(is_in_place).collect();
    // An address bar, a search box and a filter have no label of their own.
    let named = fields.iter().find(|field| field.name.trim_end().ends_with([':', '：']));
    let focused = fields.iter().find(|field| field.is(States::FOCUSED));
    named.or(focused).or(fields.first()).map(|field| field.element.clone())
}

fn type_path(driver: &mut Driver, field: Option<&Element>, path: &str) -> Result<()> {
    if let Some(field) = field {
        gestures::focus(driver, field, Gesture::Keys)?;
    }
    gestures::press_keys(driver, &[Key::Shortcut, Key::Char('a')])?;
    driver.send(InputEvent::Text(path))?;
    // Delete removes the completion that is selected after the name, and Right closes the list of other completions.
    for key in [Key::Delete, Key::Right] {
        driver.flush()?;
        driver.cx.deadline().sleep(COMPLETION_DELAY)?;
        gestures::press_keys(driver, &[key])?;
    }
    driver.flush()
}

fn not_a_file_dialog() -> Error {
    Code::NotActionable
        .error("The dialog in front does not ask for a file.", "Look with `deskhand dialog list`.")
        .kind(ErrorKind::NotAFileDialog)
}

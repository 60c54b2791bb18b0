//! Edits a cell of a table. A table takes keys for shortcuts or a search, so none is typed until an editor is seen.

use super::choice::pick;
use super::numeral::{may_mean, readings};
use super::options::Options;
use super::shared::{RESPONSE_TIMEOUT, differs, press_times, send_text};
use crate::action::driver::Driver;
use crate::action::gestures::{click_with_pointer, point_at, press_keys, simulate_focus, tap_repeatedly};
use crate::action::pending::PendingAction;
use crate::action::readback::{Readback, Verdict};
use crate::protocol::report::InputReport;
use crate::text::tidy;
use crate::tree::ocr::element::field_of_label;
use crate::tree::view::View;
use deskhand_model::{Action, Button, Code, Element, Error, ErrorKind, Gesture, Key, Node, Result, Role, States};
use std::time::Duration;

/// Longer than a double click may take.
const SHORT_WAIT: Duration = Duration::from_millis(600);

/// A sheet's cell needs no editor: typing replaces its content.
pub fn is_table_cell(driver: &Driver) -> bool {
    let view = driver.view();
    let index = driver.subject().and_then(|subject| view.find(&subject));
    index.is_some_and(|index| view[index].role == Role::Cell && !view.is_within(index, |node| node.is(States::SHEET)))
}

/// The widget around the subject, if that is nothing but a label and so may be one that turns into an editor.
pub fn editable_label(driver: &Driver) -> Option<Element> {
    let view = driver.view();
    let subject = view.find(&driver.subject()?)?;
    let widget = [subject].into_iter().chain(view.ancestors(subject)).find(|own| view[*own].is(States::DRAWS))?;
    let mut parts = view.descendants(widget).map(|inner| view[inner].role).filter(|role| *role != Role::Group);
    (parts.next() == Some(Role::Text) && parts.next().is_none()).then(|| view[widget].element.clone())
}

/// What has the value, if the subject does not: the cell around a text, a control that a cell holds all the time, or
/// the field of a label that OCR has read.
pub fn value_holder(driver: &Driver) -> Option<Element> {
    let view = driver.view();
    let cell = view.find(&driver.subject()?)?;
    if view[cell].is_ocr() {
        return field_of_label(view, cell).map(|field| view[field].element.clone());
    }
    if view[cell].role == Role::Text {
        let cell = view.ancestors(cell).find(|outer| view[*outer].role == Role::Cell);
        return cell.map(|cell| view[cell].element.clone());
    }
    if !is_table_cell(driver) {
        return None;
    }
    let has_value = |node: &&Node| match node.role {
        // Outside a page, it may be a label that turns into an editor.
        Role::TextField => view.is_in_page(cell),
        role => role.holds_text() || role.is_two_state() || role == Role::Slider,
    };
    view.descendants(cell).map(|index| &view[index]).find(has_value).map(|node| node.element.clone())
}

/// Without `replace`, the text goes after what the cell holds. The edit is always finished, as with Return.
pub fn set_cell(mut action: PendingAction, text: &str, replace: bool, verb: &str) -> Result<InputReport> {
    let driver = &mut action.driver;
    let text = text.strip_suffix('\n').unwrap_or(text);
    if text.contains(['\n', '\t']) {
        return Err(Code::InvalidArgs.error("A cell holds one line, with no tabs.", "Set each cell by itself."));
    }
    let (element, _) = driver.required()?;
    let cell = Cell::new(driver.view(), driver.view().find(&element).unwrap_or_default());
    let column = cell.column_texts(driver.view());
    let wanted = tidy(&if replace { text.into() } else { format!("{}{text}", cell.text) });
    if cell.text == wanted {
        return action.already_so(verb);
    }
    let may_list = !cell.in_page && cell.node.role == Role::Cell;
    let options = may_list.then(|| Options::before_opening(driver, &element)).transpose()?;
    open_editor(driver, &cell)?;
    // An editor that is a drop-down opens its list by itself.
    if let Some(options) = options
        && driver.wait_for(SHORT_WAIT / 4, |driver| driver.window().has_menu_open())?
    {
        pick(driver, options, &element, &wanted)?;
        return action.conclude(verb, Some(cell.readback(wanted, column)));
    }
    // Another input session would be a change of focus, which closes an editor.
    if driver.open_session(Gesture::Keys)? {
        return Err(no_editor());
    }
    press_keys(driver, if replace { &[Key::Shortcut, Key::Char('a')] } else { &[Key::End] })?;
    if text.is_empty() { press_times(driver, Key::Backspace, 1) } else { send_text(driver, text) }?;
    // In a cell that is itself editable, Return would begin a new line.
    if !cell.node.is(States::EDITABLE) {
        press_times(driver, Key::Return, 1)?;
    }
    action.conclude(verb, Some(cell.readback(wanted, column)))
}

/// A cell as it was before the edit.
struct Cell {
    node: Node,
    text: String,
    column: usize,
    /// The texts of the other cells in its row.
    neighbours: Vec<String>,
    in_page: bool,
}

impl Cell {
    fn new(view: &View, index: usize) -> Self {
        let cells = || view.children(view.parent(index)).filter(|other| view[*other].role == Role::Cell);
        let texts = cells().filter(|other| *other != index).map(|other| text_of(view, other));
        Self {
            node: view[index].clone(),
            text: text_of(view, index),
            column: cells().position(|other| other == index).unwrap_or_default(),
            neighbours: texts.collect(),
            in_page: view.is_in_page(index),
        }
    }

    /// An edit may move the row in a sorted table, and a page may draw it anew.
    fn find(&self, view: &View) -> Option<usize> {
        let cells = || (1..view.len()).filter(|index| view[*index].role == Role::Cell);
        let is_alike = |index: &usize| {
            let other = Self::new(view, *index);
            (other.column, &other.neighbours) == (self.column, &self.neighbours)
        };
        let own = view.find(&self.node.element);
        let alike = || cells().filter(is_alike).collect::<Vec<_>>();
        own.filter(is_alike)
            .or_else(|| <[usize; 1]>::try_from(alike()).ok().map(|[only]| only))
            .or(own)
            .or_else(|| cells().find(|index| self.is_under(&view[*index])))
    }

    fn is_under(&self, other: &Node) -> bool {
        self.node.bounds.zip(other.bounds).is_some_and(|(own, other)| own.contains(other.centre()))
    }

    /// The texts of all cells that have this one's place in their row.
    fn column_texts(&self, view: &View) -> Vec<String> {
        let cell_of = |row: usize| view.children(row).filter(|own| view[*own].role == Role::Cell).nth(self.column);
        (0..view.len()).filter_map(cell_of).map(|cell| text_of(view, cell)).collect()
    }

    /// Whether the new text has replaced the old one in the column. Where rows differ in nothing else, only that tells
    /// that the row has been sorted to another place.
    fn is_replaced(&self, wanted: &str, before: &[String], view: &View) -> bool {
        let now = self.column_texts(view);
        let count = |texts: &[String], text: &str| texts.iter().filter(|own| *own == text).count();
        count(&now, wanted) == count(before, wanted) + 1 && count(&now, &self.text) + 1 == count(before, &self.text)
    }

    /// `column` has the texts of the cell's column before the edit.
    fn readback(self, wanted: String, column: Vec<String>) -> Readback {
        Box::new(move |_, view| {
            let Some(index) = self.find(view) else { return Ok(Verdict::Unknown) };
            // An editor that is still open shows text that the table has not taken.
            let is_editor = |inner: usize| view[inner].role.holds_text() && view[inner].is(States::FOCUSED);
            let is_open = self.in_page && view.descendants(index).any(is_editor);
            let now = if is_open { self.text.clone() } else { text_of(view, index) };
            // A column may show its numbers with decimals or a unit.
            let number = wanted.parse().ok().filter(|_| now != self.text || readings(&now).len() == 1);
            let is_met = now == wanted || number.is_some_and(|number| may_mean(&now, number));
            let has_moved = || now != self.text && self.is_replaced(&wanted, &column, view);
            Ok(if is_met || has_moved() { Verdict::Met } else { differs(&self.text, &now) })
        })
    }
}

fn text_of(view: &View, cell: usize) -> String {
    // An editable label's name is its caption.
    let label = view.descendants(cell).find(|inner| view[cell].role != Role::Cell && view[*inner].role == Role::Text);
    tidy(&view.text(label.unwrap_or(cell)))
}

/// Tries the usual ways in turn: a click, a second click, F2 and a double click. The last is only for a page, since it
/// activates the row elsewhere.
fn open_editor(driver: &mut Driver, cell: &Cell) -> Result<()> {
    let element = &cell.node.element;
    simulate_focus(driver, Gesture::Keys)?;
    let windows = driver.cx.desktop.related_windows(driver.window())?.len();
    let opens = |driver: &mut Driver, timeout: Duration| -> Result<bool> {
        driver.flush()?;
        let is_open = driver.wait_for(timeout, |driver| is_editing(driver, cell).unwrap_or(false))?;
        let has_dialog = driver.cx.desktop.related_windows(driver.window())?.len() > windows;
        if has_dialog || (!is_open && driver.view().find(element).is_none()) {
            return Err(no_editor());
        }
        Ok(is_open)
    };
    if cell.node.role != Role::Cell {
        let is_open = driver.perform(element, Action::Edit)?;
        driver.unpin_elements();
        return if is_open { Ok(()) } else { Err(no_editor()) };
    }
    click_with_pointer(driver, element, Gesture::Click)?;
    // An editor takes the place of the cell's text, and so changes its name.
    driver.unpin_elements();
    if driver.perform(element, Action::Edit)? || opens(driver, SHORT_WAIT)? {
        return Ok(());
    }
    if !cell.in_page {
        click_with_pointer(driver, element, Gesture::Click)?;
        if opens(driver, SHORT_WAIT)? {
            return Ok(());
        }
    }
    press_times(driver, Key::Function(2), 1)?;
    if opens(driver, if cell.in_page { SHORT_WAIT } else { RESPONSE_TIMEOUT })? {
        return Ok(());
    }
    if cell.in_page {
        point_at(driver, element, Gesture::Click)?;
        tap_repeatedly(driver, Button::Left, 2, Duration::ZERO)?;
        if opens(driver, RESPONSE_TIMEOUT)? {
            return Ok(());
        }
    }
    Err(no_editor())
}

fn is_editing(driver: &Driver, cell: &Cell) -> Result<bool> {
    let view = driver.view();
    let own = view.find(&cell.node.element);
    let place = own.map_or(&cell.node, |own| &view[own]).bounds;
    let is_over = |node: &Node| node.bounds.zip(place).is_some_and(|(own, cell)| own.intersect(cell).is_some());
    match view.focused().map(|index| &view[index]) {
        Some(node) if node.role.holds_text() || node.is(States::EDITABLE) => {
            Ok(is_over(node) && !node.is(States::READONLY))
        }
        Some(node) if node.role.is_control() => Ok(false),
        _ => driver.cx.desktop.elements().has_unlisted_editor(driver.window(), &cell.node.element),
    }
}

fn no_editor() -> Error {
    let hint = "It may be read-only. If the app edits it in another way, open that with `click` or its menu.";
    Code::NotActionable.error("The cell opened no editor, so no text was typed.", hint).kind(ErrorKind::NotAField)
}

//! Spreadsheets: the cells in view, and formulas.

use super::app::{Link, gone};
use super::frame::{Frame, Placement};
use super::grid::{MAX_CELLS, Place, cell_texts, read_range};
use super::object::{COMPONENT, Handle, Object, Part};
use super::walk::{Candidate, Walk};
use crate::dbus::Batch;
use crate::toolkits::native::State;
use crate::toolkits::{Formula, Formulas};
use deskhand_model::{Cells, Code, Deadline, Element, Error, Grid, Node, Read, Result, Role, States, parse_cell};
use std::time::Duration;

impl Walk<'_> {
    pub fn expand_sheet(&mut self, index: usize, rows: i32) -> Result<()> {
        let sheet = self.items[index].object.clone();
        // Indices overflow far down a sheet, but a cell's name tells its place.
        let corners = self.hit_test(index, &[(2, 2), (-2, -2)])?;
        let names = self.link.ask_each(&corners, |batch, cell| cell.name(batch))?;
        let corners: Vec<_> = names.iter().flatten().filter_map(|name| name.split(' ').find_map(parse_cell)).collect();
        let item = &mut self.items[index];
        item.node.states |= States::SHEET | States::SCROLLS;
        let mut places = Vec::new();
        match corners[..] {
            _ if !item.scope.wanted => {}
            [(top, left), (bottom, right)] => {
                let all = (top..=bottom).flat_map(|row| (left..=right).map(move |column| (row as i32, column as i32)));
                // Hidden rows can put the corners far apart.
                places.extend(all.take(MAX_CELLS as usize / 10));
                item.node.unread +=
                    bottom.saturating_sub(places.last().map_or(bottom, |(row, _)| *row as u32)) as usize;
                item.node.off_screen += (rows as usize).saturating_sub(bottom.saturating_sub(top) as usize + 1);
            }
            _ => item.node.unread += 1,
        }
        let in_view = places.clone();
        let mut named = self.named_places(&sheet);
        named.extend(self.request.cell.map(|(row, column)| (row as i32, column as i32)));
        places.extend(&named);
        places.sort_unstable();
        places.dedup();

        let cells = sheet_cells(&mut self.link, &sheet, places)?;
        // Scrolling to a cell goes by those in view, so a blank part of a sheet gives its corners.
        let is_in_view = |place: &Place| in_view.binary_search(place).is_ok();
        if !named.iter().all(is_in_view) && !cells.iter().any(|(place, _, length, _)| *length > 0 && is_in_view(place))
        {
            named.extend(in_view.first().into_iter().chain(in_view.last()));
        }
        let mut cursor_seen = false;
        for (order, (place, object, length, state)) in cells.into_iter().enumerate() {
            let cursor =
                state.intersects(State::FOCUSED | State::SELECTED) && !std::mem::replace(&mut cursor_seen, true);
            if cursor || length > 0 || named.contains(&place) {
                let handle = Some(Handle { object: sheet.clone(), part: Part::Cell(place.0, place.1) });
                self.offer(Candidate { object, parent: index, order, handle });
            }
        }
        Ok(())
    }
}

/// Each place with its object, the length of its text and its state. An object serves until its lease ends.
fn sheet_cells(link: &mut Link, sheet: &Object, mut places: Vec<Place>) -> Result<Vec<(Place, Object, i32, State)>> {
    let key = |(row, column): Place| (sheet.clone(), row, column);
    let known = std::mem::take(&mut *link.app.cells.lock());
    let mut objects: Vec<_> = places.iter().map(|place| known.get(&key(*place)).cloned()).collect();
    let mut read = Vec::new();
    for last_try in [false, true] {
        let mut batch = Batch::default();
        let mut ask = |cell: &Object| (cell.text_length(&mut batch), cell.state(&mut batch));
        let pending: Vec<_> = objects.iter().map(|cell| cell.as_ref().map(&mut ask).unzip()).collect();
        let replies = link.run(&batch)?;
        for ((place, object), (length, state)) in std::mem::take(&mut places).into_iter().zip(objects).zip(pending) {
            match (object, replies.get(length), replies.get(state).map(State::from)) {
                (Some(object), Some(length), Some(state)) if !state.contains(State::DEFUNCT) => {
                    read.push((place, object, length, state))
                }
                _ => places.extend((!last_try).then_some(place)),
            }
        }
        objects = link.ask_each(&places, |batch, (row, column)| sheet.cell_at(batch, *row, *column))?;
    }
    read.sort_unstable_by_key(|(place, ..)| *place);
    *link.app.cells.lock() = read.iter().map(|(place, object, ..)| (key(*place), object.clone())).collect();
    Ok(read)
}

impl Frame {
    /// `attend` makes the app believe that it has the keyboard, for as long as its result lives.
    pub fn formulas<T>(
        &self,
        place: &Placement,
        table: &Element,
        range: &Cells,
        attend: impl FnOnce() -> Result<T>,
        deadline: &Deadline,
    ) -> Result<Option<Grid>> {
        let unsupported = || Code::NotSupported.error("This app does not tell its formulas.", "Leave out --property.");
        let formulas = self.toolkit.content.formulas.as_ref().ok_or_else(unsupported)?;
        let link = &mut self.app.link(deadline)?;
        let mut truncated = Vec::new();
        let read = read_range(link, table, range, |link, cells| {
            let texts = cell_texts(link, cells, 0)?;
            let mut attributes =
                link.ask_each(cells.iter().flatten(), |batch, cell| cell.attributes(batch))?.into_iter();
            let with_formula = |(cell, text): (&Option<Object>, String)| {
                let own = cell.as_ref().and_then(|_| attributes.next().flatten()).unwrap_or_default();
                match (formulas.read)(&own) {
                    Formula::None => Some(text),
                    Formula::Whole(formula) => Some(formula),
                    Formula::Truncated => None,
                }
            };
            Ok(cells.iter().zip(texts).map(with_formula).collect())
        })?;
        let Some(mut rows) = read else { return Ok(None) };
        for (row, cells) in (range.rows.start..).zip(&mut rows) {
            let cut = (range.columns.start..).zip(cells).filter(|(_, cell)| cell.is_none());
            truncated.extend(cut.map(|(column, cell)| ((row as i32, column as i32), cell)));
        }
        if !truncated.is_empty() {
            let _attention = attend()?;
            let window = self.read(place, &Read::default(), deadline)?.window;
            let mut bar = FormulaBar::find(link, &window, table, formulas)?;
            let read =
                truncated.into_iter().try_for_each(|(place, cell)| bar.read(place).map(|text| *cell = Some(text)));
            bar.restore().and(read)?;
        }
        Ok(Some(rows.into_iter().map(|row| row.into_iter().flatten().collect()).collect()))
    }
}

/// Shows the formula of the cell that has the cursor. Focusing a cell moves the cursor, and neither scrolls the sheet
/// nor changes the selection.
struct FormulaBar<'a, 'b> {
    link: &'a mut Link<'b>,
    sheet: Object,
    editor: Object,
    /// Where the cursor was.
    cursor: Place,
}

impl<'a, 'b> FormulaBar<'a, 'b> {
    fn find(link: &'a mut Link<'b>, window: &Node, table: &Element, formulas: &Formulas) -> Result<Self> {
        let (sheet, all) = (Handle::of(table)?.object.clone(), subtree(window));
        let editor = match all.iter().filter(|node| (formulas.is_editor)(node)).collect::<Vec<_>>()[..] {
            [only] => Handle::of(&only.element)?.object.clone(),
            [] => return Err(cut_short("the formula bar is hidden", "Show the formula bar, and try again.")),
            _ => return Err(cut_short("a cell is being edited", "Finish the edit, and try again.")),
        };
        // Out of view, the cursor's place is in the name box.
        let in_view = all
            .iter()
            .filter_map(|node| Handle::of(&node.element).ok()?.part.place().filter(|_| node.is(States::FOCUSED)));
        let fields = all.iter().filter(|node| node.role == Role::TextField).filter_map(|node| node.value.as_ref());
        let named = fields
            .flat_map(|text| text.split(':'))
            .filter_map(parse_cell)
            .map(|(row, column)| (row as i32, column as i32));
        let places: Vec<_> = in_view.chain(named).collect();
        let cells = link.ask_each(&places, |batch, (row, column)| sheet.cell_at(batch, *row, *column))?;
        let states = link.ask_each(cells.iter().flatten(), |batch, cell| cell.state(batch))?;
        let has_cursor = |state: Option<Vec<u32>>| State::from(state.unwrap_or_default()).contains(State::FOCUSED);
        let cursor = places.into_iter().zip(states).find_map(|(place, state)| has_cursor(state).then_some(place));
        let cursor = cursor
            .ok_or_else(|| cut_short("no cell has the cursor", "Close any dialog, click a cell, and try again."))?;
        Ok(Self { link, sheet, editor, cursor })
    }

    fn focus(&mut self, (row, column): Place) -> Result<()> {
        let cell = self.link.ask(|batch| self.sheet.cell_at(batch, row, column))?.ok_or_else(gone)?;
        self.link.ask(|batch| cell.call::<bool>(batch, COMPONENT, "GrabFocus", &()))?;
        let state = State::from(self.link.ask(|batch| cell.state(batch))?.unwrap_or_default());
        let stuck = || cut_short("the cursor cannot be moved", "Close any dialog, and try again.");
        state.contains(State::FOCUSED).then_some(()).ok_or_else(stuck)
    }

    fn read(&mut self, place: Place) -> Result<String> {
        self.focus(place)?;
        let lines = self.link.ask(|batch| self.editor.children(batch))?.unwrap_or_default();
        let lines = self.link.ask_each(&lines, |batch, line| line.text(batch, -1))?;
        let formula = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        let hidden = || cut_short("the formula bar does not show one", "Unprotect the sheet, and try again.");
        Some(formula).filter(|formula| formula.trim_start_matches('{').starts_with('=')).ok_or_else(hidden)
    }

    /// Even after the deadline.
    fn restore(&mut self) -> Result<()> {
        self.link.deadline = Deadline::after(Duration::from_secs(1));
        self.focus(self.cursor)
    }
}

fn subtree(node: &Node) -> Vec<&Node> {
    std::iter::once(node).chain(node.children.iter().flat_map(subtree)).collect()
}

fn cut_short(why: &str, hint: &str) -> Error {
    let message = format!("Some of these formulas can be read only in the formula bar, and {why}.");
    Code::NotSupported.error(message, hint).kind("formula_truncated")
}

//! Spreadsheets: the cells in view, and formulas.

use super::app::Link;
use super::frame::{Frame, Placement};
use super::grid::{MAX_CELLS, Place, cell_texts, read_range};
use super::object::{Handle, Object, Part};
use super::walk::{Candidate, Walk};
use crate::dbus::Batch;
use crate::toolkits::native::State;
use crate::toolkits::{Formula, Formulas};
use deskhand_model::{
    Action, Cells, Code, Deadline, Element, Error, Grid, Node, Read, Result, Role, States, parse_cell,
};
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
        let mut named = self.named_places(&sheet);
        named.extend(self.request.cell.map(|(row, column)| (row as i32, column as i32)));
        places.extend(&named);
        places.sort_unstable();
        places.dedup();

        let mut cursor_seen = false;
        for (order, (place, object, length, state)) in
            sheet_cells(&mut self.link, &sheet, places)?.into_iter().enumerate()
        {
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
    pub fn formulas(
        &self,
        place: &Placement,
        table: &Element,
        range: &Cells,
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
                    Formula::Truncated => {
                        truncated.push(cell.clone());
                        None
                    }
                }
            };
            Ok(cells.iter().zip(texts).map(with_formula).collect())
        })?;
        let mut rest = self.shown_formulas(link, place, formulas, &truncated)?.into_iter();
        let mut whole = |cell: Option<String>| cell.or_else(|| rest.next()).unwrap_or_default();
        Ok(read.map(|rows| rows.into_iter().map(|row| row.into_iter().map(&mut whole).collect()).collect()))
    }

    /// Reads cells while the sheet shows formulas in place of values, and leaves it showing what it did.
    fn shown_formulas(
        &self,
        link: &mut Link,
        place: &Placement,
        formulas: &Formulas,
        cells: &[Option<Object>],
    ) -> Result<Vec<String>> {
        const SWITCHING: Duration = Duration::from_secs(2);
        const POLL: Duration = Duration::from_millis(5);
        let all_show = |texts: &[String]| texts.iter().all(|text| text.trim_start_matches('{').starts_with('='));
        let mut texts = cell_texts(link, cells, 0)?;
        if all_show(&texts) {
            return Ok(texts);
        }
        let window = self.read(place, &Read { menus: true, ..Read::default() }, &link.deadline)?.window;
        let item = menu_item(&window, formulas.view_shortcut).ok_or_else(cut_short)?;
        let switch = || self.perform(place.window, item, Action::Press, &Deadline::after(SWITCHING));
        let mut await_texts = |link: &mut Link, wanted: bool| {
            Deadline::after(SWITCHING)
                .until(POLL, || {
                    texts = cell_texts(link, cells, 0)?;
                    Ok(all_show(&texts) == wanted)
                })?
                .then(|| texts.clone())
                .ok_or_else(cut_short)
        };
        switch()?;
        let shown = await_texts(link, true);
        switch()?;
        let shown = shown?;
        await_texts(link, false).map(|_| shown)
    }
}

fn menu_item<'a>(node: &'a Node, shortcut: &str) -> Option<&'a Node> {
    let fits = node.role == Role::MenuItem && node.shortcut == shortcut;
    fits.then_some(node).or_else(|| node.children.iter().find_map(|child| menu_item(child, shortcut)))
}

fn cut_short() -> Error {
    let hint = "Close any dialog or cell editor, or switch on the app's own view of formulas, and try again.";
    Code::NotSupported.error("The app tells only the start of some of these formulas.", hint).kind("formula_truncated")
}

//! Reads the text of a range of table cells.

use super::app::AppConnection;
use super::frame::Frame;
use super::object::{EMBEDDED, Handle, Object, TABLE, TEXT, offers};
use deskhand_model::{Cells, Deadline, Element, Grid, Result};
use std::ops::Range;

/// A row and a column.
pub type CellPosition = (i32, i32);

pub fn size(conn: &mut AppConnection, table: &Object) -> Result<Option<(i32, i32)>> {
    if !offers(&conn.ask(|batch| table.interfaces(batch))?.unwrap_or_default(), TABLE) {
        return Ok(None);
    }
    let size = conn.ask_each(["NRows", "NColumns"], |batch, property| table.get::<i32>(batch, TABLE, property))?;
    Ok(size[0].zip(size[1]).filter(|(rows, columns)| *rows >= 0 && *columns >= 0))
}

impl Frame {
    pub fn cells(&self, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        read_range(&mut self.app.connection(deadline)?, table, range, |conn, cells| cell_texts(conn, cells, 3))
    }
}

/// Passes the cells of a range to `read` in chunks. Returns `None` if the element is not a table.
pub fn read_range<T: Clone>(
    conn: &mut AppConnection,
    table: &Element,
    range: &Cells,
    mut read: impl FnMut(&mut AppConnection, &[Option<Object>]) -> Result<Vec<T>>,
) -> Result<Option<Vec<Vec<T>>>> {
    /// Cells per round. The app keeps each one alive for a while, and stays responsive between rounds.
    const CHUNK: usize = 1024;
    let table = &Handle::of(table)?.object;
    let Some((rows, columns)) = size(conn, table)? else { return Ok(None) };
    let within = |range: &Range<u32>, size: i32| range.start.min(size as u32) as i32..range.end.min(size as u32) as i32;
    let (rows, columns) = (within(&range.rows, rows), within(&range.columns, columns));
    let places: Vec<_> = rows.flat_map(|row| columns.clone().map(move |column| (row, column))).collect();
    let mut all = Vec::new();
    for places in places.chunks(CHUNK) {
        let cells = conn.ask_each(places, |batch, (row, column)| table.cell_at(batch, *row, *column))?;
        all.extend(read(conn, &cells)?);
    }
    Ok(Some(all.chunks(columns.len().max(1)).map(<[_]>::to_vec).collect()))
}

/// A cell's own text; else its name; else, down to `depth`, the text of its children.
pub fn cell_texts(conn: &mut AppConnection, cells: &[Option<Object>], depth: usize) -> Result<Vec<String>> {
    let present: Vec<_> = cells.iter().flatten().filter(|cell| cell.exists()).collect();
    let interfaces = conn.ask_each(&present, |batch, cell| cell.interfaces(batch))?;
    let has_text: Vec<_> =
        interfaces.iter().map(|offered| offers(offered.as_deref().unwrap_or_default(), TEXT)).collect();
    let own =
        conn.ask_each(
            present.iter().zip(&has_text),
            |batch, (cell, has_text)| if *has_text { cell.text(batch, -1) } else { cell.name(batch) },
        )?;
    let mut texts = Vec::new();
    for ((cell, has_text), own) in present.iter().zip(has_text).zip(own) {
        let mut text = own.unwrap_or_default();
        if depth > 0 && (text.contains(EMBEDDED) || (text.is_empty() && !has_text)) {
            let children = conn.ask(|batch| cell.children(batch))?.unwrap_or_default();
            let inner = cell_texts(conn, &children.into_iter().map(Some).collect::<Vec<_>>(), depth - 1)?;
            text = match text.is_empty() {
                true => inner.join(" "),
                false => text
                    .split(EMBEDDED)
                    .zip(inner.iter().map(String::as_str).chain(std::iter::repeat("")))
                    .flat_map(<[_; 2]>::from)
                    .collect(),
            }
            .trim()
            .into();
        }
        texts.push(text);
    }
    let mut texts = texts.into_iter();
    Ok(cells
        .iter()
        .map(|cell| cell.as_ref().filter(|cell| cell.exists()).and_then(|_| texts.next()).unwrap_or_default())
        .collect())
}

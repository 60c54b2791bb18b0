//! Tables and trees of native toolkits. Their cells are made on demand and may number billions, so they are
//! asked for by row and column, and only where a person can see them.

use super::Walk;
use super::item::{Candidate, Item};
use crate::atspi::object::{Handle, Object, Part, TABLE};
use crate::atspi::table::{CellPosition, size};
use deskhand_model::{Element, Node, Point, Reach, Result, Role, States};
use std::ops::Range;

/// A table with no more cells than this is cheaper to read whole than to probe.
const SMALL_TABLE_CELLS: i64 = 100;
/// A table with more cells than this is a sheet, mostly empty.
const MIN_SHEET_CELLS: i64 = 50_000_000;
pub const MAX_CELLS: i32 = 30_000;
const MAX_COLUMNS: i32 = 100;
/// No row is shorter than this, which bounds how many can be in view.
const MIN_ROW_HEIGHT: i32 = 6;

impl Walk<'_> {
    /// Queues the cells of a table. False if it has no rows and columns, like a list of ordinary widgets.
    pub fn expand_grid(&mut self, index: usize) -> Result<bool> {
        let table = self.items[index].object.clone();
        let Some((rows, columns)) = size(&mut self.conn, &table)? else { return Ok(false) };
        // Dolphin 25.04 counts no row while its items do not fill the first.
        if rows == 0 && self.items[index].node.role == Role::List {
            return Ok(false);
        }
        self.items[index].scope.whole |= self.skim.is_some();
        let cells = i64::from(rows) * i64::from(columns);
        if cells > MIN_SHEET_CELLS {
            return self.expand_sheet(index, rows).map(|()| true);
        }
        let shown_columns = columns.min(MAX_COLUMNS);
        let whole = self.request.reach == Reach::Everything;
        let mut chosen: Vec<i32> = match whole || cells <= SMALL_TABLE_CELLS {
            true => (0..rows.min(MAX_CELLS / shown_columns.max(1))).collect(),
            false => self.rows_in_view(index, rows)?.collect(),
        };
        chosen.extend(self.named_rows(&table)?);
        chosen.extend(self.named_places(&table).into_iter().map(|(row, _)| row).filter(|row| *row < rows));
        chosen.sort_unstable();
        chosen.dedup();
        let item = &mut self.items[index];
        let passed_over = if whole { &mut item.node.unread } else { &mut item.node.off_screen };
        *passed_over += (rows as usize).saturating_sub(chosen.len());
        item.node.unread += (columns - shown_columns) as usize;
        item.node.states |= States::SCROLLS;
        item.is_grid = true;
        // Its rows are identified by position, and other content may later take the same position.
        item.node
            .states
            .set(States::RECYCLES, item.scope.toolkit.tree.tree_cells_by_position && item.node.role == Role::Tree);

        let (is_list, by_place) = (item.node.role == Role::List, item.scope.toolkit.tree.tree_cells_by_position);
        let headed = if is_list { 0 } else { shown_columns };
        let headers = self.conn.ask_each(0..headed, |batch, column| table.column_header(batch, column))?;
        for (column, header) in (0..headed).zip(headers) {
            let Some(object) = header.filter(Object::exists) else { continue };
            let handle = by_place.then(|| Handle { object: table.clone(), part: Part::Header(column) });
            self.offer(Candidate { object, parent: index, order: column as usize, handle });
        }
        let places = chosen.iter().flat_map(|row| (0..shown_columns).map(move |column| (*row, column)));
        let found = self.conn.ask_each(places, |batch, (row, column)| table.cell_at(batch, row, column))?;
        for (row, cells) in chosen.iter().zip(found.chunks(shown_columns.max(1) as usize)) {
            let cells: Vec<_> = cells.iter().flatten().filter(|cell| cell.exists()).collect();
            let order = MAX_COLUMNS as usize + *row as usize;
            match cells[..] {
                [] => {}
                [only] if is_list => self.offer(Candidate::new(only.clone(), index, order)),
                _ => self.add_row(index, *row, order, &cells),
            }
        }
        Ok(true)
    }

    /// These toolkits have cells but no rows.
    fn add_row(&mut self, table: usize, row: i32, order: usize, cells: &[&Object]) {
        let (object, mut scope) = (self.items[table].object.clone(), self.items[table].scope);
        let by_place = self.items[table].node.is(States::RECYCLES);
        let element = if by_place { object.element(Part::RowAt(row)) } else { cells[0].element(Part::Row) };
        scope.wanted |= self.request.root.as_ref() == Some(&element);
        let named = cells.iter().any(|cell| self.path.contains(*cell))
            || self.named_places(&object).iter().any(|(own, _)| *own == row);
        scope.whole |= named;
        if scope.wanted || named {
            let item = Item::new(cells[0].clone(), table, order, Node::new(element, Role::Row), scope);
            self.items.push(Item { is_grid: true, ..item });
            for (order, cell) in cells.iter().enumerate() {
                let handle = by_place.then(|| Handle { object: object.clone(), part: Part::Cell(row, order as i32) });
                self.offer(Candidate { object: (*cell).clone(), parent: self.items.len() - 1, order, handle });
            }
        }
    }

    /// The places in a table that the request names.
    pub fn named_places(&self, table: &Object) -> Vec<CellPosition> {
        let handles = self.request.through.iter().chain(&self.request.root).filter_map(Element::native::<Handle>);
        handles.filter(|handle| handle.object == *table).filter_map(|handle| handle.part.place()).collect()
    }

    /// The rows of the cells that the request names.
    fn named_rows(&mut self, table: &Object) -> Result<Vec<i32>> {
        let path: Vec<_> = self.path.iter().cloned().collect();
        let parents = self.conn.ask_each(&path, |batch, object| object.parent(batch))?;
        let cells = path.into_iter().zip(parents).filter(|(_, parent)| parent.as_ref() == Some(table));
        self.rows_of(table, cells.map(|(cell, _)| cell).collect())
    }

    fn rows_of(&mut self, table: &Object, cells: Vec<Object>) -> Result<Vec<i32>> {
        let indices = self.conn.ask_each(&cells, |batch, cell| cell.index(batch))?;
        let indices = indices.into_iter().flatten().filter(|index| *index >= 0);
        let rows =
            self.conn.ask_each(indices, |batch, index| table.call::<i32>(batch, TABLE, "GetRowAtIndex", &index))?;
        Ok(rows.into_iter().flatten().filter(|row| *row >= 0).collect())
    }

    /// The objects at these offsets from the top left of a table's visible part; negative ones count from the far edge.
    pub fn hit_test(&mut self, index: usize, offsets: &[(i32, i32)]) -> Result<Vec<Object>> {
        let Item { object: table, node, scope, .. } = &self.items[index];
        let Some(view) = node.visible else { return Ok(Vec::new()) };
        let along = |start: i32, length: i32, offset: i32| start + offset.rem_euclid(length);
        let hits = self.conn.ask_each(offsets, |batch, (dx, dy)| {
            let point =
                scope.mapping.units(Point::new(along(view.x, view.width, *dx), along(view.y, view.height, *dy)));
            table.at_point(batch, point, scope.toolkit.windows.coordinates)
        })?;
        Ok(hits.into_iter().flatten().filter(|hit| hit.exists() && hit != table).collect())
    }

    /// A range that holds every row in view, and a few more.
    fn rows_in_view(&mut self, index: usize, rows: i32) -> Result<Range<i32>> {
        const MARGIN: i32 = 3;
        let Some(view) = self.items[index].node.visible else { return Ok(0..0) };
        let table = self.items[index].object.clone();
        // Headers, indents and scroll bars take the edges, so several points are tried.
        let mut probe = |heights: [i32; 3]| {
            let offsets: Vec<_> =
                heights.into_iter().flat_map(|dy| [(8, dy), (48, dy), (view.width / 2, dy)]).collect();
            let hits = self.hit_test(index, &offsets)?;
            self.rows_of(&table, hits)
        };
        let first = probe([4, 30, 50])?.into_iter().min().unwrap_or(0);
        let limit = first.saturating_add(view.height / MIN_ROW_HEIGHT);
        let last = probe([-3, -12, -24])?.into_iter().max().filter(|last| *last >= first).unwrap_or(limit).min(limit);
        Ok((first - MARGIN).max(0)..last.saturating_add(MARGIN).min(rows))
    }
}

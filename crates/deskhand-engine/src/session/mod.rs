//! What is remembered between calls, and one caller's view of it.

mod changes;
pub mod clipboard;
pub mod memory;
pub mod pages;
pub mod pixel_history;
pub mod readings;
pub mod refs;
pub mod scene;
pub mod volatility;

pub use changes::add_changes;

use crate::picture::{Framing, stale_image};
use crate::text::word;
use crate::tree::address::{Address, Ref};
use crate::tree::diff::diff_without_focus;
use crate::tree::ocr::changes::text_changes;
use crate::tree::row::{Row, gets_ref};
use crate::tree::view::View;
use deskhand_model::{ErrorKind, Result, Window};
use memory::{Memory, SessionState};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use refs::{Referent, stale};
use std::sync::Arc;

/// Its guards are never held across a call to the backend.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    memory: &'a Mutex<Memory>,
    pub name: &'a str,
}

impl<'a> Session<'a> {
    pub fn new(memory: &'a Mutex<Memory>, name: &'a str) -> Self {
        Self { memory, name }
    }

    /// The memory of all sessions.
    pub fn memory(&self) -> MutexGuard<'a, Memory> {
        self.memory.lock()
    }

    pub fn state(&self) -> MappedMutexGuard<'a, SessionState> {
        MutexGuard::map(self.memory(), |memory| memory.session(self.name))
    }

    pub fn set_target(&self, window: &Window) {
        self.state().target = Some(window.clone());
        self.mark_target_used();
        let mut state = self.state();
        state.passed_over = state.older_windows.clone();
        state.app_names.extend(window.app.aliases.iter().chain([&window.app.name]).cloned());
    }

    pub fn mark_target_used(&self) {
        let open = self.memory().open_windows();
        self.state().older_windows = open;
    }

    /// Records that this session is shown an element, and returns its row, with a ref if it gets one.
    pub fn show(&self, view: &View, index: usize) -> Result<Row> {
        let id = if gets_ref(&view[index]) { self.assign_ref(view, index)? } else { None };
        Ok(Row::new(&view[index], id, false))
    }

    pub fn show_all(&self, view: &View, indices: impl IntoIterator<Item = usize>) -> Result<Vec<Row>> {
        indices.into_iter().map(|index| self.show(view, index)).collect()
    }

    /// Gives an element a ref, and records the name that this session now knows it by.
    pub fn assign_ref(&self, view: &View, index: usize) -> Result<Option<Ref>> {
        let mut memory = self.memory();
        let id = memory.refs.assign(view, index)?;
        memory.session(self.name).names.extend(id.map(|id| (id, view[index].name.clone())));
        Ok(id)
    }

    /// Makes the refs of these rows this session's latest snapshot.
    pub fn snapshot<'r>(&self, rows: impl IntoIterator<Item = &'r mut Row>) -> Option<String> {
        let rows: Vec<_> = rows.into_iter().collect();
        let id = self.memory().refs.snapshot(rows.iter().filter_map(|row| row.id).collect());
        self.state().latest_snapshot.clone_from(&id);
        rows.into_iter().for_each(|row| row.in_snapshot(id.as_ref()));
        id
    }

    /// What an address names, if it is a ref. It must have been shown by `snapshot`, if one is given.
    pub fn referent(&self, address: &Address, snapshot: Option<&str>) -> Result<Option<Referent>> {
        let Address::Ref { number, snapshot: own } = address else { return Ok(None) };
        let latest = self.state().latest_snapshot.clone().unwrap_or_default();
        let memory = self.memory();
        let referent = memory.refs.referent(*number)?;
        for snapshot in own.as_deref().into_iter().chain(snapshot) {
            if !memory.refs.was_in(if snapshot == "latest" { &latest } else { snapshot }, *number) {
                let problem = format!("was not shown by snapshot {}", word(snapshot));
                return Err(stale(*number, ErrorKind::NotInSnapshot, &problem));
            }
        }
        Ok(Some(referent))
    }

    /// Called when the session has been shown a whole diff. If it had seen `before`, it has now seen `after`.
    pub fn advance_baseline(&self, before: &View, after: &Arc<View>) {
        let had_seen = |seen: &&mut Arc<View>| {
            let keeps_text =
                !seen.is_read_by_ocr() || (after.is_read_by_ocr() && text_changes(seen, before).is_empty());
            keeps_text && diff_without_focus(seen, before, false).is_empty()
        };
        if let Some(seen) = self.state().seen.get_mut(&after.window.id).filter(had_seen) {
            *seen = after.clone();
        }
    }

    pub fn last_image(&self) -> Result<Framing> {
        let none = || stale_image("This session has taken no picture, so there are no pixels to refer to.");
        self.state().last_image.clone().ok_or_else(none)
    }
}

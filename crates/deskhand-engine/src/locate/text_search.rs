//! Searches a window repeatedly for a text.
//!
//! Each search reads what is in view. Reading whole documents and checking pixels is slow, so it is done the first time
//! and once more near the deadline. Scrollback is read only that last time: paging disturbs a busy terminal, and
//! an old line should not end the wait for a new one.

use super::gaps::{self, Gaps};
use crate::context::CallContext;
use crate::text::{brief, tidy};
use crate::tree::inline::{self, Case};
use crate::tree::ocr::lookalike::{self, Extent};
use crate::tree::view::{View, incomplete_read};
use deskhand_model::{Deadline, Node, Reach, Read, Result, Role, States, Window};
use std::sync::Arc;
use std::time::Duration;

const LAST_SEARCH: Duration = Duration::from_millis(1500);

#[derive(Clone, PartialEq)]
pub enum Presence {
    Yes,
    No(String),
    Unknown(String),
}

pub struct TextSearch {
    /// When this much time is left, the last thorough search is due.
    reserve: Duration,
    /// What the latest thorough search found, and whether it was the last.
    thorough: Option<(Presence, bool)>,
}

impl TextSearch {
    pub fn new(deadline: &Deadline) -> Self {
        Self { reserve: LAST_SEARCH.min(deadline.left() / 2), thorough: None }
    }

    pub fn search(&mut self, cx: &CallContext, window: &Window, text: &str) -> Result<Presence> {
        let (text, view) = (tidy(text), cx.desktop.trees().read_passive(window, &Read::default())?);
        if has(&view, &text) {
            return Ok(Presence::Yes);
        }
        let view = cx.desktop.ocr().fill_if_likely(&view, 0);
        if let Some(presence) = drawn(&view, &text).filter(|own| *own == Presence::Yes || view.is_treeless()) {
            return Ok(presence);
        }
        if !view.is_searched() {
            // The last reads have little time, and their failure says less than an earlier search.
            let earlier = self.thorough.as_ref().filter(|_| view.is_treeless()).map(|(presence, _)| presence.clone());
            return earlier.filter(|presence| *presence != Presence::Yes).ok_or_else(|| incomplete_read(&view));
        }
        let is_last = cx.deadline().left() <= self.reserve;
        match &self.thorough {
            Some((presence, was_last)) if *presence != Presence::Yes && *was_last == is_last => Ok(presence.clone()),
            _ => Ok(self.thorough.insert((search_thoroughly(cx, view, &text, is_last)?, is_last)).0.clone()),
        }
    }
}

fn search_thoroughly(cx: &CallContext, view: Arc<View>, text: &str, scrollback: bool) -> Result<Presence> {
    let view = cx.desktop.trees().with_whole_values(view)?;
    if has(&view, text) {
        return Ok(Presence::Yes);
    }
    let view = cx.desktop.ocr().fill(&view, 0);
    let mut notes = match drawn(&view, text) {
        Some(Presence::Yes) => return Ok(Presence::Yes),
        Some(Presence::Unknown(why)) => vec![why],
        _ => Vec::new(),
    };
    // A web page is treated as a window of controls and not as a document, so only what it shows counts.
    let has_more = |node: &Node| {
        node.is(States::PARTIAL) || (node.role == Role::Document && !node.is(States::PAGE) && node.off_screen > 0)
    };
    let documents: Vec<_> = (0..view.len()).map(|index| &view[index]).filter(|node| has_more(node)).cloned().collect();
    for document in &documents {
        let request =
            Read { root: Some(document.element.clone()), reach: Reach::Everything, scrollback, ..Read::default() };
        let whole = cx.desktop.trees().read_passive(&view.window, &request)?;
        if has(&whole, text) {
            return Ok(Presence::Yes);
        }
        notes.extend((!whole.is_complete()).then(|| incomplete_read(&whole).message.clone()));
        notes.extend(Gaps::of_text(&whole, 0, States::PARTIAL | States::BODY_ONLY).notes);
    }
    if view.has_sheet() {
        notes.push("Only the cells in view of a sheet are searched; use `get --range` for the rest.".into());
    }
    notes.extend(gaps::opaque(cx, &view, 0)?.notes);
    notes.extend(gaps::long_text(&view, 0));
    notes.extend(gaps::split_word(&view, 0, text, Case::Exact));
    Ok(match notes.is_empty() {
        true => {
            Presence::No(format!("The window does not show {}.", cx.desktop.masking().quote(text, 80, "that text")))
        }
        false => Presence::Unknown(notes.join(" ")),
    })
}

fn has(view: &View, text: &str) -> bool {
    let says = |node: &Node| node.role != Role::ScrollBar && node.texts().any(|own| tidy(own).contains(text));
    // A sentence may be made of several labels.
    let inline = |index: usize| view.children(index).all(|child| matches!(view[child].role, Role::Text | Role::Link));
    let across = |index: usize| view.descendants(index).len() > 1 && inline(index) && view.text(index).contains(text);
    (0..view.len()).any(|index| !view[index].is_ocr() && (says(&view[index]) || across(index)))
        || !inline::phrases(view, 0, text, Case::Exact).is_empty()
}

/// What OCR tells of a text, in one run or across a line. `None` if it has read nothing like it.
fn drawn(view: &View, text: &str) -> Option<Presence> {
    let read = || (0..view.len()).rev().filter(|index| view[*index].is_ocr()).map(|index| (index, view.text(index)));
    let is_sure = |index: usize| view.subtree(index).all(|run| !view[run].is(States::DOUBTFUL));
    if read().any(|(index, own)| own.contains(text) && is_sure(index)) {
        return Some(Presence::Yes);
    }
    let (_, own) = read().find(|(_, own)| lookalike::has(own, text, Extent::Part))?;
    let why = match own.contains(text) {
        true => "and is unsure of it",
        false if own.to_lowercase().contains(&text.to_lowercase()) => "which differs in case",
        false => "which matches only by lookalike characters",
    };
    Some(Presence::Unknown(format!("OCR reads {}, {why}.", brief(&own, 120))))
}

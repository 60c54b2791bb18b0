//! Looks again and again for a text in a window.
//!
//! Each look reads what is in view. Reading whole documents and checking pixels is slow, so it is done at the first look
//! and once more near the deadline. Scrollback waits for that last time: paging disturbs a terminal that is at work, and
//! an old line should not end the wait for a new one.

use super::gaps::Gaps;
use super::locate::unproven;
use super::view::View;
use crate::cx::Cx;
use crate::text::{brief, tidy};
use deskhand_model::{Deadline, Node, Reach, Read, Result, Role, States, Window};
use std::sync::Arc;
use std::time::Duration;

const LAST_LOOK: Duration = Duration::from_millis(1500);

#[derive(Clone, PartialEq)]
pub enum Shown {
    Yes,
    No(String),
    Unknown(String),
}

pub struct TextSearch {
    /// When this much time is left, the last thorough look is due.
    reserve: Duration,
    /// What the latest thorough look found, and whether it was the last.
    thorough: Option<(Shown, bool)>,
}

impl TextSearch {
    pub fn new(deadline: &Deadline) -> Self {
        Self { reserve: LAST_LOOK.min(deadline.left() / 2), thorough: None }
    }

    pub fn look(&mut self, cx: &Cx, window: &Window, text: &str) -> Result<Shown> {
        let (text, view) = (tidy(text), cx.look(window, &Read::default())?);
        if has(&view, &text) {
            return Ok(Shown::Yes);
        }
        if !view.is_complete() {
            return Err(unproven(&view));
        }
        let is_last = cx.deadline.left() <= self.reserve;
        match &self.thorough {
            Some((shown, was_last)) if *shown != Shown::Yes && *was_last == is_last => Ok(shown.clone()),
            _ => Ok(self.thorough.insert((look_thoroughly(cx, view, &text, is_last)?, is_last)).0.clone()),
        }
    }
}

fn look_thoroughly(cx: &Cx, view: Arc<View>, text: &str, scrollback: bool) -> Result<Shown> {
    // A web page is a window's worth of controls as much as a document, and only what it shows counts.
    let has_more = |node: &Node| {
        node.is(States::PARTIAL) || (node.role == Role::Document && !node.is(States::PAGE) && node.off_screen > 0)
    };
    let documents: Vec<_> = (0..view.len()).map(|index| &view[index]).filter(|node| has_more(node)).cloned().collect();
    let mut notes = Vec::new();
    for document in &documents {
        let request =
            Read { root: Some(document.element.clone()), reach: Reach::Everything, scrollback, ..Read::default() };
        let whole = cx.look(&view.window, &request)?;
        if has(&whole, text) {
            return Ok(Shown::Yes);
        }
        notes.extend((!whole.is_complete()).then(|| unproven(&whole).message.clone()));
        notes.extend(Gaps::of_text(&whole, 0, States::PARTIAL | States::BODY_ONLY).notes);
    }
    if view.has_sheet() {
        notes.push("Only the cells in view of a sheet are searched; use `get --range` for the rest.".into());
    }
    notes.extend(cx.opaque_gaps(&view, 0)?.notes);
    if (0..view.len()).any(|index| view[index].name_unread + view[index].value_unread > 0) {
        notes.push("A text is too long to search; use `get`.".into());
    }
    Ok(match notes.is_empty() {
        true => Shown::No(format!("The window does not show {}.", brief(text, 80))),
        false => Shown::Unknown(notes.join(" ")),
    })
}

fn has(view: &View, text: &str) -> bool {
    let says = |node: &Node| node.role != Role::ScrollBar && node.texts().any(|own| tidy(own).contains(text));
    // A sentence may run across a link or other inline element.
    let inline = |index: usize| view.children(index).all(|child| matches!(view[child].role, Role::Text | Role::Link));
    let across = |index: usize| view.descendants(index).len() > 1 && inline(index) && view.text(index).contains(text);
    (0..view.len()).any(|index| says(&view[index]) || across(index))
}

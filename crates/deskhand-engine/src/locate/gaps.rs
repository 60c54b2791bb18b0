//! What a search could not look into, so that a negative answer can say so.

use crate::context::CallContext;
use crate::protocol::window::WindowRef;
use crate::tree::inline::{self, Case};
use crate::tree::row::Row;
use crate::tree::view::{OcrState, View, incomplete_read};
use crate::tree::windows::shown_dialogs;
use deskhand_model::{Error, Node, Result, Role, States, Window};
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::Arc;

const MAX_LISTED: usize = 5;
const INSTALL_COMMAND: &str = "`deskhand ocr install`";

#[derive(Default, Serialize, JsonSchema)]
pub struct Gaps {
    /// What was not read, and how to read it
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Areas that draw something which cannot be searched
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opaque: Vec<Row>,
}

impl Gaps {
    /// The documents and terminals at or below `root` that have text which was not read, in one of these ways.
    pub fn of_text(view: &View, root: usize, ways: States) -> Self {
        let note = |node: &Node| match node.role {
            Role::Terminal => {
                "The terminal may have scrollback that was not read; `scroll --direction up`, then read again or take a screenshot."
            }
            _ if node.is(States::PARTIAL) => "Only a part of the document was read; `scroll` and read again.",
            _ => "Headers, footnotes and frames are read only on the pages in view; `scroll` to reach the others.",
        };
        let partial = view.subtree(root).map(|index| &view[index]).filter(|node| node.is(ways));
        let mut notes: Vec<String> = partial.map(|node| note(node).into()).collect();
        notes.dedup();
        Self { notes, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }
}

/// A list that has more rows than a search can reach, since its toolkit makes them only as they come into view.
pub fn withholds_rows(node: &Node) -> bool {
    node.is(States::RECYCLES) && node.off_screen > 0
}

/// Where, at or below `root`, a text could be that the view does not have.
pub fn all(cx: &CallContext, view: &Arc<View>, root: usize) -> Result<Gaps> {
    let mut gaps = opaque(cx, view, root)?;
    gaps.notes.extend(Gaps::of_text(view, root, States::PARTIAL | States::BODY_ONLY).notes);
    gaps.notes.extend(long_text(view, root));
    if let Some(list) = view.subtree(root).find(|index| withholds_rows(&view[*index])) {
        let list = cx.session.show(view, list)?;
        gaps.notes.push(format!("It could be in rows that were not read: {list}. `scroll` there and read again."));
    }
    Ok(gaps)
}

/// A note if a name or a value was read only in part.
pub fn long_text(view: &View, root: usize) -> Option<String> {
    let is_cut = |index: usize| view[index].name_unread + view[index].value_unread > 0;
    view.subtree(root).any(is_cut).then(|| "A text is too long to search; use `get`.".into())
}

/// A note if a text that was not found may run across a link in the middle of a word.
pub fn split_word(view: &View, root: usize, text: &str, case: Case) -> Option<String> {
    inline::may_be_split(view, root, text, case)
        .then(|| "It may be there with a link in the middle of a word; search for a part of it.".into())
}

pub fn opaque(cx: &CallContext, view: &Arc<View>, root: usize) -> Result<Gaps> {
    let mut gaps = Gaps::default();
    let (marked, unchecked) = cx.desktop.trees().mark_opaque(view, root);
    gaps.notes.extend(unchecked.map(String::from).or_else(|| ocr_failure(view)));
    let opaque = marked
        .subtree(marked.find(&view[root].element).unwrap_or(root))
        .filter(|index| marked[*index].is(States::OPAQUE));
    gaps.opaque = cx.session.show_all(&marked, opaque.take(MAX_LISTED))?;
    if !gaps.opaque.is_empty() {
        let rows: Vec<_> = gaps.opaque.iter().map(Row::to_string).collect();
        let why = if view.is_read_by_ocr() {
            "where OCR may miss text and knows no roles"
        } else {
            "which cannot be searched"
        };
        let offer = offer_of_ocr(cx).map(|offer| format!(" {offer}")).unwrap_or_default();
        gaps.notes.push(format!(
            "It could be in an opaque area, {why}: {}. Look with `deskhand see --screenshot FILE`.{offer}",
            rows.join(", ")
        ));
    }
    Ok(gaps)
}

pub fn has_opaque(cx: &CallContext, view: &Arc<View>) -> bool {
    let (marked, _) = cx.desktop.trees().mark_opaque(view, 0);
    (0..marked.len()).any(|index| marked[index].is(States::OPAQUE))
}

/// A note for a diff that found no change, if the window may have drawn one.
pub fn uncompared(cx: &CallContext, view: &Arc<View>) -> Option<String> {
    let how = if view.is_read_by_ocr() { "Only the text that OCR reads was" } else { "Nothing was" };
    has_opaque(cx, view).then(|| format!("{how} compared in opaque areas. Look with `deskhand see --screenshot FILE`."))
}

/// The error for a search of a view that could not be searched.
pub fn unsearched(cx: &CallContext, view: &View) -> Error {
    let (cause, offer) = (incomplete_read(view), offer_of_ocr(cx).filter(|_| view.is_treeless()));
    let hint = cause.hint.clone().then(offer.map(|offer| format!(" {offer}")).unwrap_or_default());
    cause.with_hint(hint)
}

/// A note if a window with no tree has a dialog, which may hold its input though it does not say that it is modal.
pub fn open_dialog(cx: &CallContext, window: &Window) -> Option<String> {
    let windows = cx.desktop.trees().is_treeless(window).then(|| cx.desktop.windows())?.ok()?;
    let dialog = WindowRef::of(shown_dialogs(window, &windows).next()?);
    Some(format!("The dialog {dialog} is open, and may keep this window from taking input."))
}

pub fn ocr_failure(view: &View) -> Option<String> {
    let OcrState::Failed(error) = &view.ocr else { return None };
    Some(format!("{} {}", error.message, error.hint))
}

/// How to get OCR, if there are no models and the session has not been told yet.
pub fn offer_of_ocr(cx: &CallContext) -> Option<String> {
    let is_due = cx.settings.ocr.enabled && !cx.session.state().knows_of_ocr && cx.desktop.text_reader().is_none();
    let who = if cx.access.caller.is_agent() { "the person can run" } else { "run" };
    is_due.then(|| format!("To have the text of opaque areas read, {who} {INSTALL_COMMAND}."))
}

/// Waits make many notes and show only the last, so an offer counts as made only when it is in a reply.
pub fn record_offer(cx: &CallContext, reply: &str) {
    if reply.contains(INSTALL_COMMAND) {
        cx.session.state().knows_of_ocr = true;
    }
}

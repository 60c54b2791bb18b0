//! What a search could not look into, so that a negative answer can say so.

use super::row::Row;
use super::view::View;
use crate::cx::Cx;
use deskhand_model::{Node, Result, Role, States};
use serde_json::{Value, json};
use std::sync::Arc;

const MOST_LISTED: usize = 5;

#[derive(Default)]
pub struct Gaps {
    /// One for each kind of gap, with its remedy.
    pub notes: Vec<String>,
    opaque: Vec<Row>,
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

    /// Adds the notes to a result, which is then not complete.
    pub fn write(&self, data: &mut Value, text: &mut String) {
        for note in &self.notes {
            text.push_str(&format!("\nnote: {note}"));
            match data["notes"].as_array_mut() {
                Some(notes) => notes.push(note.as_str().into()),
                None => data["notes"] = json!([note]),
            }
            data["complete"] = false.into();
        }
        if !self.opaque.is_empty() {
            data["opaque"] = json!(self.opaque);
        }
    }
}

/// A list that has more rows than a search can reach, since its toolkit makes them only as they come into view.
pub fn withholds_rows(node: &Node) -> bool {
    node.is(States::RECYCLES) && node.off_screen > 0
}

impl Cx<'_> {
    /// Where, at or below `root`, a text could be that the view does not have.
    pub fn gaps(&self, view: &Arc<View>, root: usize) -> Result<Gaps> {
        let mut gaps = self.opaque_gaps(view, root)?;
        gaps.notes.extend(Gaps::of_text(view, root, States::PARTIAL | States::BODY_ONLY).notes);
        if let Some(list) = view.subtree(root).find(|index| withholds_rows(&view[*index])) {
            let list = self.row(view, list)?;
            gaps.notes.push(format!("It could be in rows that were not read: {list}. `scroll` there and read again."));
        }
        Ok(gaps)
    }

    pub fn opaque_gaps(&self, view: &Arc<View>, root: usize) -> Result<Gaps> {
        let mut gaps = Gaps::default();
        let (marked, unchecked) = self.check_opaque(view, root);
        gaps.notes.extend(unchecked.map(String::from));
        let opaque = marked
            .subtree(marked.find(&view[root].element).unwrap_or(root))
            .filter(|index| marked[*index].is(States::OPAQUE));
        gaps.opaque = opaque.take(MOST_LISTED).map(|index| self.row(&marked, index)).collect::<Result<_>>()?;
        if !gaps.opaque.is_empty() {
            let rows: Vec<_> = gaps.opaque.iter().map(Row::to_string).collect();
            gaps.notes.push(format!(
                "It could be in an opaque area, which cannot be searched: {}. Look with `deskhand see --screenshot FILE`.",
                rows.join(", ")
            ));
        }
        Ok(gaps)
    }
}

//! A diff as the caller gets it.

use super::printer::Printer;
use crate::text::{Excerpt, brief, plural};
use crate::tree::row::{Row, is_zero};
use deskhand_model::{Node, Role, Window, WindowId};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

pub const MAY_BE_INCOMPLETE: &str = "(the window could not be read whole, so more may have changed)";

#[derive(Default, Serialize, JsonSchema)]
pub struct Changes {
    #[serde(rename = "changes")]
    pub rows: Vec<ChangeRow>,
    /// Rows that changed in the same states as some that are listed, and in nothing else
    #[serde(rename = "changes_alike", skip_serializing_if = "Vec::is_empty")]
    pub alike: Vec<AlikeChanges>,
    /// Rows that were removed and added again unchanged
    #[serde(skip_serializing_if = "is_zero")]
    pub rebuilt: usize,
    #[serde(rename = "changes_omitted", skip_serializing_if = "is_zero")]
    pub omitted: usize,
    /// Lines of text, each with the number of rows that come before it.
    #[serde(skip)]
    remarks: Vec<(usize, String)>,
    /// The rows that are printed on the line of the one before, as the runs of a line of OCR are.
    #[serde(skip)]
    continued: Vec<usize>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum ChangeRow {
    Opened(ChangedWindow),
    Closed(ChangedWindow),
    Added(Row),
    Removed(Row),
    Updated(UpdatedRow),
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ChangedWindow {
    pub id: WindowId,
    pub role: Role,
    pub name: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct UpdatedRow {
    #[serde(flatten)]
    pub row: Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Previous>,
    /// The label beside it
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved: Option<Place>,
}

/// The new place of a row that has changed places with others
#[derive(Clone, Serialize, JsonSchema)]
struct Place {
    /// The text of the row before it. Absent if it is the first
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Excerpt>,
}

/// What an element has lost. What it has gained shows in its row
#[derive(Clone, Serialize, JsonSchema)]
struct Previous {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Vec<String>>,
    #[serde(skip)]
    lost_states: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct AlikeChanges {
    pub count: usize,
    pub gained: Vec<String>,
    pub lost: Vec<String>,
}

impl ChangedWindow {
    fn of(window: &Window) -> Self {
        Self {
            id: window.id,
            role: if window.is_dialog() { Role::Dialog } else { Role::Window },
            name: window.title.clone(),
        }
    }
}

impl UpdatedRow {
    pub fn new(row: Row, old: &Node, new: &Node, label: Option<&str>) -> Self {
        let lost_states = (old.states - new.states).names();
        let name = (old.name != new.name).then(|| Excerpt::new(&old.name, 60));
        let value = old.value.as_deref().filter(|value| !value.is_empty() && row.value.is_empty());
        let (value, states) =
            (value.map(|value| Excerpt::new(value, 60)), (!lost_states.is_empty()).then(|| old.states.names()));
        let was = (name.is_some() || value.is_some() || states.is_some()).then_some(Previous {
            name,
            value,
            states,
            lost_states,
        });
        Self { row, was, near: label.map(|label| Excerpt::new(label, 40)), moved: None }
    }

    pub fn moved(row: Row, after: Option<String>) -> Self {
        Self { row, was: None, near: None, moved: Some(Place { after: after.map(|text| Excerpt::new(&text, 40)) }) }
    }
}

impl ChangeRow {
    pub fn opened_window(&self) -> Option<WindowId> {
        if let Self::Opened(window) = self { Some(window.id) } else { None }
    }
}

impl Changes {
    pub fn opened(&mut self, window: &Window) {
        self.rows.push(ChangeRow::Opened(ChangedWindow::of(window)));
    }

    pub fn closed(&mut self, window: &Window) {
        self.rows.push(ChangeRow::Closed(ChangedWindow::of(window)));
    }

    /// Adds a line to the text, after the rows so far.
    pub fn remark(&mut self, line: String) {
        self.remarks.push((self.rows.len(), line));
    }

    /// Puts the next row on the line of the last.
    pub fn continue_line(&mut self) {
        self.continued.push(self.rows.len());
    }

    pub fn line_count(&self) -> usize {
        self.rows.len() - self.continued.len()
    }

    /// The line that begins with a row.
    fn line(&self, first: usize) -> Option<String> {
        let last = (first..).find(|index| !self.continued.contains(&(index + 1)))?;
        let (sign, runs) = match self.rows.get(first..=last)? {
            [only] => return Some(only.to_string()),
            runs @ [ChangeRow::Added(_), ..] => ('+', runs),
            runs => ('-', runs),
        };
        let label = |run: &ChangeRow| match run {
            ChangeRow::Added(row) | ChangeRow::Removed(row) => row.short_label().trim_start().to_owned(),
            other => other.to_string(),
        };
        Some(format!("{sign} ocr {}", runs.iter().map(label).collect::<Vec<_>>().join(" ")))
    }

    pub fn print(&self, out: &mut Printer) {
        for index in (0..=self.rows.len()).filter(|index| !self.continued.contains(index)) {
            out.lines(self.remarks.iter().filter(|(at, _)| *at == index).map(|(_, line)| line)).lines(self.line(index));
        }
        for AlikeChanges { count, gained, lost } in &self.alike {
            let states: Vec<_> =
                gained.iter().cloned().chain(lost.iter().map(|state| format!("no longer {state}"))).collect();
            out.line(format_args!("~ {count} more are {}", states.join(" and ")));
        }
        if self.rebuilt > 0 {
            out.line(format_args!("({} rows were rebuilt as they were, and have new refs)", self.rebuilt));
        }
        if self.omitted > 0 {
            out.line(format_args!("(+{} not shown)", plural(self.omitted, "change")));
        }
    }
}

impl fmt::Display for ChangeRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Opened(ChangedWindow { id, role, name }) => write!(f, "+ {role} {id} {} opened", brief(name, 200)),
            Self::Closed(ChangedWindow { id, role, name }) => write!(f, "- {role} {id} {} closed", brief(name, 200)),
            Self::Added(row) => write!(f, "+ {row}"),
            Self::Removed(row) => write!(f, "- {row}"),
            Self::Updated(UpdatedRow { row, was, near, moved }) => {
                write!(f, "~ {row}")?;
                match moved {
                    Some(Place { after: Some(after) }) => write!(f, " (moved after {after})")?,
                    Some(Place { after: None }) => write!(f, " (moved to the start)")?,
                    None => {}
                }
                if let Some(Previous { name, value, lost_states, .. }) = was {
                    let texts =
                        name.iter().map(Excerpt::to_string).chain(value.iter().map(|value| format!("= {value}")));
                    write!(f, " (was {})", texts.chain(lost_states.iter().cloned()).collect::<Vec<_>>().join(" "))?;
                }
                near.iter().try_for_each(|label| write!(f, " near {label}"))
            }
        }
    }
}

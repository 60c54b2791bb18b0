//! A diff as the caller gets it.

use super::printer::Printer;
use super::window::WindowRef;
use crate::text::{Excerpt, brief, plural};
use crate::tree::address::Ref;
use crate::tree::row::{Row, is_zero};
use deskhand_model::{Node, Role, Window, WindowId};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

pub const MAY_BE_INCOMPLETE: &str = "(the window could not be read whole, so more may have changed)";
/// This many added lines are new content, and this many removed ones beside them are counted instead of listed.
const MANY: usize = 5;
/// Enough of an element's old text to recognize it by.
const MAX_OLD_TEXT: usize = 24;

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
    remarks: Vec<(usize, Remark)>,
    /// The rows that are printed on the line of the one before, as the runs of a line of OCR are.
    #[serde(skip)]
    continued: Vec<usize>,
}

enum Remark {
    Line(String),
    /// The rows that follow are of this window.
    Heading(WindowRef),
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
    /// The window, if this row is of the window itself.
    #[serde(skip)]
    window: Option<Box<WindowRef>>,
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
        Self { row, was, near: label.map(|label| Excerpt::new(label, 40)), moved: None, window: None }
    }

    pub fn of_window(self, window: &Window) -> Self {
        Self { window: Some(Box::new(WindowRef::of(window))), ..self }
    }

    pub fn moved(row: Row, after: Option<String>) -> Self {
        let moved = Some(Place { after: after.map(|text| Excerpt::new(&text, 40)) });
        Self { row, was: None, near: None, moved, window: None }
    }
}

impl ChangeRow {
    pub fn opened_window(&self) -> Option<WindowId> {
        if let Self::Opened(window) = self { Some(window.id) } else { None }
    }

    /// The window whose new title this row gives.
    fn retitled(&self) -> Option<&WindowRef> {
        let Self::Updated(UpdatedRow { window, was: Some(was), .. }) = self else { return None };
        window.as_deref().filter(|_| was.name.is_some())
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
        self.remarks.push((self.rows.len(), Remark::Line(line)));
    }

    /// Says in the text which window the next rows are of.
    pub fn heading(&mut self, window: &Window) {
        self.remarks.push((self.rows.len(), Remark::Heading(WindowRef::of(window))));
    }

    /// Puts the next row on the line of the last.
    pub fn continue_line(&mut self) {
        self.continued.push(self.rows.len());
    }

    pub fn line_count(&self) -> usize {
        self.rows.len() - self.continued.len()
    }

    /// The rows of each line of text, with the index of its first.
    fn lines(&self) -> impl Iterator<Item = (usize, &[ChangeRow])> {
        let firsts = (0..self.rows.len()).filter(|index| !self.continued.contains(index));
        firsts.map(|first| {
            let rest = (first + 1..).take_while(|next| self.continued.contains(next)).count();
            (first, &self.rows[first..=first + rest])
        })
    }

    fn print_remarks(&self, index: usize, out: &mut Printer) {
        for (_, remark) in self.remarks.iter().filter(|(at, _)| *at == index) {
            match remark {
                Remark::Line(line) => out.line(line),
                Remark::Heading(window) => {
                    // The next row gives the title if it is new.
                    if self.rows.get(index).and_then(ChangeRow::retitled).is_some_and(|own| own.id == window.id) {
                        out.named.add_title(window.id, &window.title);
                    }
                    out.line("changes").in_window(window).push(':')
                }
            };
        }
    }

    pub fn print(&self, out: &mut Printer) {
        let lines: Vec<_> = self.lines().collect();
        let is_removal = |line: &[ChangeRow]| matches!(line[0], ChangeRow::Removed(_));
        let is_replaced = lines.iter().filter(|(_, line)| matches!(line[0], ChangeRow::Added(_))).count() >= MANY;
        let removals_together = |(_, one): &(usize, &[ChangeRow]), (at, next): &(usize, &[ChangeRow])| {
            is_removal(one) && is_removal(next) && self.remarks.iter().all(|(own, _)| own != at)
        };
        for run in lines.chunk_by(removals_together) {
            self.print_remarks(run[0].0, out);
            // Where new content has replaced the old, only the old refs still matter.
            let (listed, counted) = run.split_at(if is_replaced && run.len() >= MANY { 1 } else { run.len() });
            for (_, line) in listed.iter().filter(|(_, line)| !is_redundant(&line[0], &self.rows)) {
                print_line(line, out);
            }
            if !counted.is_empty() {
                out.line(removed_rows(counted.iter().flat_map(|(_, line)| *line)));
            }
        }
        self.print_remarks(self.rows.len(), out);
        for AlikeChanges { count, gained, lost } in &self.alike {
            let states: Vec<_> =
                gained.iter().cloned().chain(lost.iter().map(|state| format!("no longer {state}"))).collect();
            out.line(format_args!("~ {count} more are {}", states.join(" and ")));
        }
        if self.rebuilt > 0 {
            out.line(format_args!("({} unchanged rows have new refs)", self.rebuilt));
        }
        if self.omitted > 0 {
            out.line(format_args!("(+{} not shown)", plural(self.omitted, "change")));
        }
    }
}

/// Prints a row, or the runs of a line of OCR.
fn print_line(line: &[ChangeRow], out: &mut Printer) {
    match line {
        [row @ ChangeRow::Opened(window)] => out.line(row).has_named(window.id, &window.name),
        [row @ ChangeRow::Closed(ChangedWindow { id, role, name })] => {
            out.named.set_current(None);
            match out.follows_step() && out.named.has_title(*id, name) {
                true => out.line(format_args!("- {role} {id} closed")),
                false => out.line(row),
            }
        }
        [row @ ChangeRow::Updated(updated)] if let Some(window) = row.retitled() => {
            out.named.add_title(window.id, &window.title);
            // The old title only serves to tell which window this is.
            match out.named.current() == Some(window.id) {
                true => out.line(format_args!("~ {}", updated.row)),
                false => out.line(row),
            }
        }
        [row] => out.line(row),
        runs => {
            let label = |run: &ChangeRow| match run {
                ChangeRow::Added(row) | ChangeRow::Removed(row) => row.short_label(),
                other => other.to_string(),
            };
            let sign = if matches!(runs[0], ChangeRow::Added(_)) { '+' } else { '-' };
            out.line(format_args!("{sign} ocr {}", runs.iter().map(label).collect::<Vec<_>>().join(" ")))
        }
    };
}

/// Whether a row says nothing that the others do not: a bare wrapper, or a caption that is another row's name.
fn is_redundant(change: &ChangeRow, all: &[ChangeRow]) -> bool {
    let names = |row: &Row, other: &ChangeRow| match other {
        ChangeRow::Added(named) if named.id.is_some() => {
            (row.role == Role::Group || named.role.holds_text())
                && named.name.trim_end_matches(':') == row.name.trim_end_matches(':')
        }
        _ => false,
    };
    match change {
        ChangeRow::Added(row) if row.is_only_label() => match row.role {
            Role::Toolbar | Role::TabList => row.name.is_empty(),
            Role::Text | Role::Group => all.iter().any(|other| names(row, other)),
            _ => false,
        },
        ChangeRow::Updated(UpdatedRow { row, .. }) if row.is_only_label() && row.role == Role::Group => {
            all.iter().filter_map(ChangeRow::retitled).any(|window| window.title == row.name)
        }
        _ => false,
    }
}

/// Counts rows, and gives their refs as ranges: `- 9 more rows (e4 e7-e12)`.
fn removed_rows<'a>(rows: impl Iterator<Item = &'a ChangeRow>) -> String {
    let ids: Vec<_> = rows.map(|change| if let ChangeRow::Removed(row) = change { row.id } else { None }).collect();
    let mut refs: Vec<Ref> = ids.iter().flatten().copied().collect();
    refs.sort_unstable();
    let range = |run: &[Ref]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<_> = refs.chunk_by(|one, next| one.0 + 1 == next.0).map(range).collect();
    let refs = if ranges.is_empty() { String::new() } else { format!(" ({})", ranges.join(" ")) };
    format!("- {}{refs}", plural(ids.len(), "more row"))
}

impl fmt::Display for ChangeRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Opened(ChangedWindow { id, role, name }) => write!(f, "+ {role} {id} {} opened", brief(name, 200)),
            Self::Closed(ChangedWindow { id, role, name }) => write!(f, "- {role} {id} {} closed", brief(name, 200)),
            Self::Added(row) => write!(f, "+ {row}"),
            Self::Removed(row) => write!(f, "- {row}"),
            Self::Updated(UpdatedRow { row, was, near, moved, .. }) => {
                write!(f, "~ {row}")?;
                match moved {
                    Some(Place { after: Some(after) }) => write!(f, " (moved after {after})")?,
                    Some(Place { after: None }) => write!(f, " (moved to the start)")?,
                    None => {}
                }
                if let Some(Previous { name, value, lost_states, .. }) = was {
                    let values = value.iter().map(|value| format!("= {}", value.start(MAX_OLD_TEXT)));
                    let texts = name.iter().map(|name| name.start(MAX_OLD_TEXT)).chain(values);
                    write!(f, " (was {})", texts.chain(lost_states.iter().cloned()).collect::<Vec<_>>().join(" "))?;
                }
                near.iter().try_for_each(|label| write!(f, " near {label}"))
            }
        }
    }
}

use crate::ops::prelude::*;
use crate::picture::{InlineImage, SavedImage};
use crate::protocol::changes::Changes;

#[derive(Default, Serialize, JsonSchema)]
pub struct SeeOutput {
    /// The screen that the picture is of, in place of a window
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<u32>,
    #[serde(flatten)]
    pub window: Option<SeenWindow>,
    #[serde(flatten)]
    pub outline: Option<Outline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<SavedImage>,
    /// The model's answer to `analyze`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<InlineImage>,
    /// The picture's pixels are not the window's coordinates.
    #[serde(skip)]
    pub is_rescaled: bool,
    /// How the picture falls short of what was asked for.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SeenWindow {
    app: String,
    pid: u32,
    window: WindowRef,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Outline {
    /// False if rows were cut, or the window was not read to the end
    pub complete: bool,
    #[serde(flatten)]
    pub rows: Option<Rows>,
    #[serde(flatten)]
    pub changes: Option<Changes>,
    /// The changes before they were condensed.
    #[serde(skip)]
    pub change_count: usize,
    #[serde(flatten)]
    pub truncation: Option<Truncation>,
    /// Why the app describes less than it shows
    #[serde(rename = "thin", skip_serializing_if = "Option::is_none")]
    pub degraded: Option<Degraded>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Areas that draw something which a query cannot search
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opaque: Vec<Row>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Rows {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot_id: Option<String>,
    pub ref_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ui_elements: Option<Vec<Row>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<TreeRoot>,
    #[serde(skip)]
    pub count: usize,
    /// The rows as text, where the cells of a grid's row share a line.
    #[serde(skip)]
    pub lines: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct TreeRoot {
    role: Role,
    name: String,
    children: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
pub struct Truncation {
    pub truncated: bool,
    pub nodes_observed: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Degraded {
    reason: String,
    hint: String,
    kind: Option<ErrorKind>,
}

impl SeenWindow {
    pub fn of(window: &Window) -> Self {
        Self { app: window.app.name.clone(), pid: window.app.pid, window: WindowRef::of(window) }
    }
}

impl Degraded {
    pub fn of(cause: &Error) -> Self {
        Self { reason: cause.message.clone(), hint: cause.hint.to_string(), kind: cause.kind }
    }
}

impl TreeRoot {
    /// Nests rows by their depths.
    pub fn new(window: &Window, rows: Vec<Row>) -> Self {
        // Going backwards, the deeper rows on top of the stack are the children of the next one.
        let mut stack: Vec<Row> = Vec::new();
        for mut row in rows.into_iter().rev() {
            while let Some(child) = stack.pop_if(|child| child.depth > row.depth) {
                row.children.push(child);
            }
            stack.push(row);
        }
        stack.reverse();
        Self { role: Role::Window, name: window.title.clone(), children: stack }
    }
}

impl Outline {
    fn print(&self, out: &mut Printer) {
        if let Some(Rows { snapshot_id, count, lines, .. }) = &self.rows {
            if let Some(snapshot) = snapshot_id {
                out.push(format_args!(" snapshot={snapshot}"));
            }
            out.push(format_args!(" elements={count}")).lines(lines);
        }
        if let Some(changes) = &self.changes {
            changes.print(out.push(format_args!(" changes={}", self.change_count)));
        }
        out.notes(&self.notes);
    }
}

impl SeeOutput {
    /// Tells `out` that this text names its window.
    pub fn record_window(&self, out: &mut Printer) {
        if let Some(SeenWindow { window, .. }) = &self.window {
            out.has_named(window.id, &window.title);
        }
    }
}

impl Output for SeeOutput {
    fn print(&self, out: &mut Printer) {
        out.lines(self.screen.map(|screen| format!("screen {screen}")));
        out.lines(self.window.iter().map(|seen| format!("window {}", seen.window.with_app())));
        self.record_window(out);
        self.outline.iter().for_each(|outline| outline.print(out));
        if let Some(SavedImage { path, width, height }) = &self.screenshot {
            out.line(format_args!("screenshot {} {width}x{height}", quoted(path)));
        }
        if let Some(InlineImage { width, height, .. }) = &self.image {
            out.line(format_args!("image {width}x{height}"));
        }
        out.push_if(self.is_rescaled, "; to act on its pixels, pass --coords image");
        out.lines(self.analysis.iter().map(|answer| format!("analysis:{}", crate::text::indented(answer))));
    }

    fn summary(&self) -> Summary {
        let changes = self.outline.iter().flat_map(|outline| &outline.changes).flat_map(|changes| changes.rows.clone());
        let (has_image, warnings) = (self.image.is_some(), self.warnings.clone());
        Summary { has_image, changes: changes.collect(), warnings, ..Summary::default() }
    }
}

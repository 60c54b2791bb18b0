mod output;
mod picture;

pub use output::SeeOutput;

use super::prelude::*;
use crate::locate::gaps::{self, Gaps};
use crate::locate::surface::{self, Part};
use crate::protocol::changes::Changes;
use crate::session::add_changes;
use crate::text::{contains_ignoring_case, tidy};
use crate::tree::budget::{Line, RowBudget};
use crate::tree::diff::diff;
use crate::tree::grid;
use crate::tree::inline::{self, Case};
use crate::tree::ocr::changes::text_changes;
use crate::tree::ocr::lookalike::{Extent, may_say};
use crate::tree::row::gets_ref;
use crate::tree::surface::Surface;
use crate::tree::view::{OcrState, incomplete_read};
use output::{Degraded, Outline, Rows, SeenWindow, TreeRoot, Truncation};
use picture::{Marks, PictureArgs};
use std::collections::HashSet;
use std::sync::Arc;

const MAX_ROWS: usize = 150;
const SKELETON_DEPTH: usize = 3;

/// Read a window: one row per element, with a ref (e12) on each that can be acted on
#[derive(Args, Default)]
pub struct See {
    /// Only elements that can be acted on
    #[arg(short, long)]
    interactive: bool,
    /// Only the top three levels, with counts to drill into
    #[arg(long, conflicts_with = "max_depth")]
    skeleton: bool,
    /// Only what is inside this ref
    #[arg(long, value_name = "REF")]
    root: Option<RootRef>,
    /// Only this overlay or part of the desktop; menubar includes closed menus
    #[arg(long, value_name = "KIND", conflicts_with_all = ["root", "diff", "screen"])]
    surface: Option<Surface>,
    /// Only elements with this text, uncut and with their rows; searches off screen too
    #[arg(long, value_name = "TEXT")]
    query: Option<String>,
    /// Levels to show
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_depth: Option<u32>,
    /// Rows to show [default: 150]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_elements: Option<u32>,
    /// Also what is scrolled out of view
    #[arg(long)]
    offscreen: bool,
    /// Add each element's x,y,width,height
    #[arg(long)]
    include_bounds: bool,
    /// In JSON, a nested tree instead of a flat list
    #[arg(long, add = NotInCoreTools)]
    tree: bool,
    /// Only what changed since this session last saw it
    #[arg(long, conflicts_with_all = ["root", "query", "offscreen", "skeleton", "max_depth", "tree", "no_elements"])]
    diff: bool,
    /// Read all the window's pixels for text, not only opaque areas
    #[arg(long, conflicts_with_all = ["no_elements", "screen"])]
    ocr: bool,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    target: Target,
}

impl Op for See {
    const SPEC: Spec = Spec {
        timeout: READ_TIMEOUT,
        ..Spec::read(
            "see",
            &["see --app mousepad", "see --query Carol", "see --diff", "see --annotate --screenshot window.png"],
        )
    };
    type Output = SeeOutput;

    fn check(&self) -> Result<Duration> {
        self.picture.check()
    }

    fn run(self, cx: &CallContext) -> Result<SeeOutput> {
        if let Some(ScreenIndex(screen)) = self.picture.screen {
            return self.picture.take(
                cx,
                None,
                &Marks::new(),
                SeeOutput { screen: Some(screen), ..SeeOutput::default() },
            );
        }
        let (window, outline, marks) = if self.picture.no_elements {
            (locate::window(cx, &self.target, None, Purpose::Read)?, None, Marks::new())
        } else {
            let (view, root) = self.read(cx)?;
            let (outline, marks) = self.outline(cx, &view, root)?;
            (view.window.clone(), Some(outline), marks)
        };
        let output = SeeOutput { window: Some(SeenWindow::of(&window)), outline, ..SeeOutput::default() };
        self.picture.take(cx, Some(&window), &marks, output)
    }
}

impl See {
    /// Reads a window with an inline picture if `image`, and with its rows if `elements`.
    pub fn window(window: &Window, image: bool, elements: bool) -> Self {
        Self { target: Target::of(window), picture: PictureArgs::inline(image, elements), ..Self::default() }
    }

    fn read(&self, cx: &CallContext) -> Result<Part> {
        let reach = if self.offscreen || self.query.is_some() { Reach::Everything } else { Reach::InView };
        let (searches, has_reader) = (self.query.is_some(), || cx.desktop.text_reader().is_some());
        if self.ocr && !has_reader() {
            return Err(no_reader(cx));
        }
        let request =
            Read { reach, details: searches, label_identifiers: true, scrollback: searches, ..Read::default() };
        // The picture must have time left, however slow the tree is.
        let cx = if self.picture.is_wanted() { &cx.within(cx.deadline().left() / 2) } else { cx };
        let (view, root) = surface::part(cx, &self.target, self.root.as_ref(), self.surface, request)?;
        let view = if searches { cx.desktop.trees().with_whole_values(view)? } else { view };
        let (view, root) = self.with_ocr(cx, view, root);
        match &view.degraded {
            Some(cause) if cause.code == Code::DesktopUnavailable && !self.picture.is_wanted() && !has_reader() => {
                Err(cause.clone())
            }
            _ if self.root.is_some() && !view.is_searched() => Err(incomplete_read(&view)),
            _ => Ok((view, root)),
        }
    }

    fn with_ocr(&self, cx: &CallContext, view: Arc<View>, root: usize) -> Part {
        let query = self.query();
        let says = |node: &Node| query.as_ref().is_some_and(|query| has_text(node, query));
        let (mut view, root) = if self.ocr {
            let filled = cx.desktop.ocr().fill_all(&view, root);
            let root = filled.find(&view[root].element).unwrap_or(root);
            (filled, root)
        } else {
            let is_answered = self.diff && cx.session.state().seen.contains_key(&view.window.id)
                || view.subtree(root).any(|index| says(&view[index]));
            surface::with_ocr(cx, &(view, root), is_answered)
        };
        for index in view.subtree(root) {
            if self.query.as_ref().is_some_and(|query| may_say(&view[index], query, Extent::Part))
                && !says(&view[index])
            {
                Arc::make_mut(&mut view).mark_lookalike(index);
            }
        }
        (view, root)
    }

    fn outline(&self, cx: &CallContext, plain: &Arc<View>, root: usize) -> Result<(Outline, Marks)> {
        let is_whole_window = root == 0 && self.query.is_none() && (plain.degraded.is_none() || plain.is_searched());
        let seen = is_whole_window.then(|| cx.session.state().seen.insert(plain.window.id, plain.clone())).flatten();
        // Text that was not read before cannot be compared.
        let has_ocr = |view: &View| (0..view.len()).any(|index| view[index].is_ocr());
        let seen = seen.filter(|seen| self.diff && (seen.is_read_by_ocr() || !has_ocr(plain)));
        let shows_opaque = self.query.is_none() && seen.is_none();
        let (view, unchecked) =
            &if shows_opaque { cx.desktop.trees().mark_opaque(plain, root) } else { (plain.clone(), None) };
        cx.desktop.pixels().glance(view);
        let root = view.find(&plain[root].element).unwrap_or(root);
        let (budget, matches) = self.choose(view, root);
        let lines = budget.lines();
        let skips_cells = view.has_sheet() && (self.offscreen || self.query.is_some());
        let is_read_whole = view.is_complete() && !skips_cells;

        let mut outline = Outline { notes: Vec::from_iter(unchecked.map(String::from)), ..Outline::default() };
        if let Some(seen) = seen {
            let (changes, count) = self.changes(cx, &seen, view)?;
            (outline.changes, outline.change_count) = (Some(changes), count);
            outline.complete = is_read_whole && seen.is_complete();
            outline.notes.extend((count == 0).then(|| gaps::uncompared(cx, view)).flatten());
        } else {
            outline.rows = Some(self.list(cx, view, self.rows(cx, view, &lines[1..], &matches)?));
            outline.complete = is_read_whole && !budget.is_cut();
            outline
                .notes
                .extend(self.diff.then(|| "This session had not seen the window, so here is all of it.".into()));
            let cut = lines[0].cut;
            outline.notes.extend(
                (cut > 0).then(|| format!("{} cut; raise --max-elements, or use --query.", plural(cut, "more row"))),
            );
        }
        let gaps = match &self.query {
            Some(_) if matches.is_empty() && view.is_searched() => gaps::all(cx, view, root)?,
            _ => Gaps::default(),
        };
        let is_empty = outline.rows.as_ref().is_some_and(|rows| rows.count == 0);
        outline.notes.extend(match &view.degraded {
            // Its hint is to use pictures and points.
            Some(cause) if has_ocr(view) && cause.is_kind(ErrorKind::NoTree) => {
                Some(format!("{} Its text was read by OCR, and can be named as any other.", cause.message))
            }
            Some(cause) => Some(format!("{} {}", cause.message, cause.hint)),
            None if !view.is_complete() => {
                Some("The window was not read to the end; use --root on a part, or raise --timeout.".into())
            }
            None if skips_cells => {
                Some("Only the cells in view of a sheet are read; use `get --range` for the rest.".into())
            }
            None if !is_empty => None,
            None if self.query.is_none() => {
                Some("The app describes nothing in this window; look with --screenshot.".into())
            }
            None if gaps.is_empty() => Some("Nothing has that text.".into()),
            None => Some("Nothing that was read has that text.".into()),
        });
        outline.notes.extend(gaps::open_dialog(cx, &view.window));
        let failure = gaps::ocr_failure(view).filter(|_| gaps.is_empty());
        outline.complete &= failure.is_none();
        outline.notes.extend(failure);
        if gaps.is_empty() && lines.iter().any(|line| view[line.index].is(States::OPAQUE)) {
            outline.notes.extend(gaps::offer_of_ocr(cx));
        }
        if self.ocr && matches!(view.ocr, OcrState::Unread) {
            outline.notes.push("OCR was left out, since what was not read may hold a secure field.".into());
        }
        outline.degraded = view.degraded.as_ref().map(Degraded::of);
        outline.truncation =
            (!outline.complete).then(|| Truncation { truncated: true, nodes_observed: view.len() - 1 });
        // A gap makes the answer incomplete, though nothing was truncated.
        outline.complete &= gaps.is_empty();
        outline.notes.extend(gaps.notes);
        outline.opaque = gaps.opaque;
        Ok((
            outline,
            if self.picture.annotate { marks(cx, view, &lines[1..], self.groups_cells())? } else { Marks::new() },
        ))
    }

    /// The rows to show, and those of them that match the query.
    fn choose<'a>(&self, view: &'a View, root: usize) -> (RowBudget<'a>, Vec<usize>) {
        let mut budget = RowBudget::new(view, root, self.interactive);
        if let Some(depth) = self.max_depth.map(|depth| depth as usize).or(self.skeleton.then_some(SKELETON_DEPTH)) {
            budget.limit_depth(depth + usize::from(root != 0));
        }
        let max_rows = self.max_elements.map(|max_rows| max_rows as usize);
        let mut matches = Vec::new();
        if let Some(query) = self.query() {
            max_rows.inspect(|max_rows| budget.limit_rows(*max_rows));
            let pieces: HashSet<_> =
                inline::phrases(view, root, &query, Case::Any).into_iter().flat_map(|own| own.pieces).collect();
            matches = view
                .subtree(root)
                .filter(|index| {
                    (budget.is_kept(*index)
                        || (self.interactive && max_rows.is_none() && *index != 0 && view.is_shown(*index)))
                        && (has_text(&view[*index], &query)
                            || view[*index].is(States::LOOKALIKE)
                            || pieces.contains(index))
                })
                .collect();
            budget.focus_on(&matches);
        }
        if self.groups_cells() {
            budget.group_cells();
        }
        budget.limit_rows(max_rows.unwrap_or(MAX_ROWS));
        (budget, matches)
    }

    fn query(&self) -> Option<String> {
        self.query.as_deref().map(|query| tidy(query).to_lowercase())
    }

    /// The default budget counts lines of text, and one that the caller gives counts elements.
    fn groups_cells(&self) -> bool {
        self.query.is_none() && self.max_elements.is_none()
    }

    /// The rows of these lines, each with the index of its element.
    fn rows(&self, cx: &CallContext, view: &View, lines: &[Line], matches: &[usize]) -> Result<Vec<(usize, Row)>> {
        /// A match is shown whole, unless it is as long as a terminal's scrollback or an editor's file.
        const MAX_MATCH: usize = 20_000;
        let mut rows = Vec::new();
        for line in lines {
            let rest_of_row =
                (line.index + 1..).take_while(|next| self.groups_cells() && grid::continues_row(view, *next));
            for index in std::iter::once(line.index).chain(rest_of_row) {
                let (node, truncated) = (&view[index], line.cut > 0 || line.unread);
                let query = self.query().filter(|_| matches.binary_search(&index).is_ok());
                let is_long = node.value.as_ref().is_some_and(|text| text.len() > MAX_MATCH);
                let id = if gets_ref(node) || truncated { cx.session.assign_ref(view, index)? } else { None };
                let mut row = Row::new(node, id, query.is_some() && !is_long);
                if let Some(query) = query.filter(|_| is_long) {
                    row.show_match(node, &query);
                }
                (row.depth, row.children_count, row.subtree_truncated, row.off_screen) =
                    (line.depth, line.cut, truncated, line.off_screen);
                row.bounds = node.bounds.filter(|_| self.include_bounds).or(row.bounds);
                rows.push((index, row));
            }
        }
        Ok(rows)
    }

    fn list(&self, cx: &CallContext, view: &View, rows: Vec<(usize, Row)>) -> Rows {
        let (indices, mut rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let list = Rows {
            snapshot_id: cx.session.snapshot(&mut rows),
            ref_count: rows.iter().filter(|row| row.id.is_some()).count(),
            count: rows.len(),
            lines: grid::lines(view, &indices.into_iter().zip(&rows).collect::<Vec<_>>()),
            ..Rows::default()
        };
        match self.tree {
            true => Rows { tree: Some(TreeRoot::new(&view.window, rows)), ..list },
            false => Rows { ui_elements: Some(rows), ..list },
        }
    }

    /// Also returns how many there were before they were condensed.
    fn changes(&self, cx: &CallContext, seen: &View, view: &View) -> Result<(Changes, usize)> {
        let (mut changes, mut list) =
            ([diff(seen, view, false), text_changes(seen, view)].concat(), Changes::default());
        changes.retain(|change| !self.interactive || gets_ref(change.node(seen, view)));
        let max_rows = self.max_elements.map_or(MAX_ROWS, |max_rows| max_rows as usize);
        add_changes(&cx.session, &mut list, (seen, view), &changes, max_rows)?;
        Ok((list, changes.len()))
    }
}

fn has_text(node: &Node, lower_case_part: &str) -> bool {
    node.texts().chain([&*node.identifier]).any(|text| contains_ignoring_case(text, lower_case_part))
}

fn no_reader(cx: &CallContext) -> Error {
    let (message, hint) = match cx.settings.ocr.enabled {
        true if cx.access.caller.is_agent() => ("OCR has no models.", "The person can run `deskhand ocr install`."),
        true => ("OCR has no models.", "Run `deskhand ocr install`."),
        false => ("OCR is switched off.", "Leave out --ocr, or set ocr.enabled = true in the config."),
    };
    Code::NotSupported.error(message, hint)
}

/// With `is_grouped`, a line of OCR stands for all of its runs.
fn marks(cx: &CallContext, view: &View, lines: &[Line], is_grouped: bool) -> Result<Marks> {
    let mut marks = Vec::new();
    let is_next_run = |next: &usize| is_grouped && grid::continues_row(view, *next) && view[*next].is_ocr();
    for index in
        lines.iter().flat_map(|line| std::iter::once(line.index).chain((line.index + 1..).take_while(is_next_run)))
    {
        let (id, visible) = (cx.session.show(view, index)?.id, view[index].visible);
        // The bounds of what OCR has read are those of its ink, which a tag on their edge would hide.
        let visible = visible.map(|own| own.grown(if view[index].is_ocr() { 4 } else { 0 }));
        marks.extend(id.zip(visible).map(|(id, visible)| (id.to_string(), visible.on_screen(view.window.bounds))));
    }
    Ok(marks)
}

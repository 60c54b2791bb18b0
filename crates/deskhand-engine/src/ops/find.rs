use super::prelude::*;
use crate::locate::gaps::{self, Gaps, withholds_rows};
use crate::locate::surface;
use crate::text::{contains_ignoring_case, tidy};
use crate::tree::inline::{self, Case};
use crate::tree::near::context;
use crate::tree::ocr::lookalike::{Extent, may_say};
use crate::tree::row::gets_ref;
use crate::tree::surface::Surface;
use clap::ArgGroup;
use deskhand_model::Filter;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

const MAX_MATCHES: u32 = 50;

type Phrases = HashMap<usize, Vec<usize>>;

/// Search a window for elements, off screen too
#[derive(Args)]
#[command(group = ArgGroup::new("filter").args(["role", "name", "value", "text", "description", "identifier"]).required(true).multiple(true))]
pub struct Find {
    /// Role, such as button, textfield, checkbox, link or row
    #[arg(long, value_parser = role)]
    role: Option<Role>,
    /// Part of its name, in any case
    #[arg(long, value_name = "TEXT")]
    name: Option<Name>,
    /// Part of its value
    #[arg(long, value_name = "TEXT", add = EmptyIsAValue)]
    value: Option<String>,
    /// Part of its name or value; with --role, also of anything inside it
    #[arg(long)]
    text: Option<String>,
    /// Part of its description or tooltip
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Its identifier, exactly
    #[arg(long, value_name = "ID")]
    identifier: Option<Name>,
    /// Texts must match whole
    #[arg(long)]
    exact: bool,
    /// Only the first match
    #[arg(long, conflicts_with_all = ["limit", "count_only"])]
    first: bool,
    /// Matches to show [default: 50]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Only how many there are
    #[arg(long)]
    count_only: bool,
    /// Search only inside this ref
    #[arg(long, value_name = "REF")]
    root: Option<RootRef>,
    /// Search only this overlay, or the closed menus of the menu bar
    #[arg(long, value_name = "KIND", conflicts_with = "root")]
    surface: Option<Surface>,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, JsonSchema)]
pub struct FindOutput {
    /// How many elements match, listed or not
    count: usize,
    /// False if a part of the window could not be searched
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot_id: Option<String>,
    /// Absent with `count_only`
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<Vec<Row>>,
    /// The roles that the window has, if a search by role found nothing
    #[serde(skip_serializing_if = "Option::is_none")]
    roles_present: Option<Vec<Role>>,
    #[serde(flatten)]
    gaps: Gaps,
    #[serde(skip)]
    window: WindowRef,
    /// For each listed match, the text that tells it from the others, or nothing.
    #[serde(skip)]
    contexts: Vec<String>,
    /// The matches that `--limit` left out.
    #[serde(skip)]
    omitted: usize,
    /// Why the read itself is incomplete.
    #[serde(skip)]
    read_note: Option<&'static str>,
}

/// A role that does not exist finds nothing, and the answer lists those that do.
fn role(text: &str) -> Result<Role, String> {
    Ok(Role::parse(text).unwrap_or(Role::Window))
}

impl Op for Find {
    const SPEC: Spec = Spec::read("find", &["find --role button --name save", "find --role row --text Carol"]);
    type Output = FindOutput;

    fn run(self, cx: &CallContext) -> Result<FindOutput> {
        let cell = self.name.as_deref().and_then(deskhand_model::parse_cell).filter(|_| self.role == Some(Role::Cell));
        let searches_values = self.text.is_some() || self.value.is_some();
        let request = Read {
            reach: Reach::Everything,
            cell,
            details: self.description.is_some() || self.identifier.is_some(),
            scrollback: searches_values,
            filters_view: !self.may_be_drawn(),
            search: self.text.clone().or(self.name.as_deref().map(String::from)),
            ..Read::default()
        };
        let read = |filters: Vec<Filter>| -> Result<surface::Part> {
            let request = Read { filters, ..request.clone() };
            let (view, root) = surface::part(cx, &self.target, self.root.as_ref(), self.surface, request)?;
            Ok((if searches_values { cx.desktop.trees().with_whole_values(view)? } else { view }, root))
        };
        let (view, root) = match read(self.filter().into_iter().collect())? {
            (view, root) if self.needs_whole(&view, root) => read(Vec::new())?,
            part => part,
        };
        let is_answered = !self.matches(&view, root).is_empty();
        // Whatever was passed over in view would look like something that is drawn and not described.
        let is_sparse = request.filters_view && view.can_be_widened();
        let (mut view, root) = if is_sparse { (view, root) } else { surface::with_ocr(cx, &(view, root), is_answered) };
        let matches = self.matches(&view, root);
        if view.degraded.is_some() && matches.is_empty() && !view.is_searched() {
            return Err(gaps::unsearched(cx, &view));
        }
        let phrases = self.phrases(&view, root);
        for index in matches.iter().copied() {
            if !self.is_match(&view, index, &phrases, false) {
                Arc::make_mut(&mut view).mark_lookalike(index);
            }
        }

        let max_rows = if self.first { 1 } else { self.limit.unwrap_or(MAX_MATCHES) as usize };
        let listed = if self.count_only { &[] } else { &matches[..max_rows.min(matches.len())] };
        let mut rows = listed.iter().map(|index| self.row(cx, &view, *index)).collect::<Result<Vec<_>>>()?;
        let contexts =
            rows.iter().zip(listed).map(|(row, index)| context_of(&view, *index, row, &matches, &phrases)).collect();
        let snapshot_id = if self.count_only { None } else { cx.session.snapshot(&mut rows) };

        let read_note = if view.is_searched() {
            view.has_sheet()
                .then_some("Only the cells in view of a sheet are searched; use `get --range` for the rest.")
        } else {
            Some("The window was not searched to the end; use --root, or raise --timeout.")
        };
        // There may be more matches in the rest of a document, but a picture is worth taking only if there are none.
        let mut gaps =
            if matches.is_empty() { gaps::all(cx, &view, root)? } else { Gaps::of_text(&view, root, States::PARTIAL) };
        if matches.iter().any(|found| view.is_within(*found, withholds_rows)) {
            gaps.notes.push("The list has more rows than were searched; `scroll` it and search again.".into());
        }
        gaps.notes.extend(gaps::ocr_failure(&view).filter(|_| !matches.is_empty()));
        if let Some(text) = self.text.as_ref().filter(|_| matches.is_empty() && phrases.is_empty()) {
            gaps.notes.extend(gaps::split_word(&view, root, text, Case::Any));
        }
        let has_ocr = view.subtree(root).any(|index| view[index].is_ocr());
        Ok(FindOutput {
            count: matches.len(),
            complete: read_note.is_none() && gaps.is_empty() && !has_ocr,
            snapshot_id,
            matches: (!self.count_only).then_some(rows),
            roles_present: (matches.is_empty() && self.role.is_some() && !view.is_filtered())
                .then(|| roles_in(&view, root)),
            gaps,
            window: WindowRef::of(&view.window),
            contexts,
            omitted: if self.first || self.count_only { 0 } else { matches.len() - listed.len() },
            read_note,
        })
    }
}

impl Find {
    /// Whether something that only pixels tell of could match.
    fn may_be_drawn(&self) -> bool {
        matches!(self.role, None | Some(Role::Text | Role::TextField | Role::Canvas | Role::Group))
    }

    /// Every match fits all the flags, so any one of them will do to narrow the read.
    fn filter(&self) -> Option<Filter> {
        let by_name = |name: &str| Filter::Name { role: self.role, name: name.into(), exact: self.exact };
        let by_text = || self.text.clone().or(self.value.clone()).map(Filter::Text);
        let filter = self.identifier.as_ref().map(|own| Filter::Identifier(own.0.clone()));
        let filter = filter.or(self.name.as_deref().map(by_name)).or_else(by_text).or(self.role.map(|_| by_name("")));
        filter.filter(|_| self.surface.is_none())
    }

    /// Whether the answer depends on something that a filtered read has passed over.
    fn needs_whole(&self, view: &View, root: usize) -> bool {
        let matches = if view.is_filtered() { self.matches(view, root) } else { return false };
        let is_unsure = |own: &usize| {
            let tells_content = view[*own].name.is_empty() && view.can_be_widened() && view.lacks_content(*own);
            view.is_named_in_part(*own) || tells_content || view.is_within(*own, withholds_rows)
        };
        // The answer lists the roles that there are, or tells matches of one name apart by what is around them.
        let names: HashSet<_> = matches.iter().map(|own| &view[*own].name).collect();
        let tells_of_others = match matches.len() {
            0 => self.role.is_some(),
            count => names.len() < count && !self.count_only,
        };
        matches.iter().any(is_unsure) || (tells_of_others && view.can_be_widened())
    }

    /// An identifier also finds an element that an outline leaves out, if no shown one has it.
    fn matches(&self, view: &View, root: usize) -> Vec<usize> {
        let is_searched = |index: &usize| view.is_shown(*index) || self.identifier.is_some();
        let phrases = self.phrases(view, root);
        let all =
            view.descendants(root).filter(is_searched).filter(|index| self.is_match(view, *index, &phrases, true));
        let (shown, unshown): (Vec<_>, Vec<_>) = all.partition(|index| view.is_shown(*index));
        if shown.is_empty() { unshown } else { shown }
    }

    /// Where `--text` runs across a link, the element in which it begins stands for the rest, which is given with it.
    fn phrases(&self, view: &View, root: usize) -> Phrases {
        let all = self.text.iter().flat_map(|text| inline::phrases(view, root, text, Case::Any));
        let fitting = all.filter(|own| !self.exact || own.beside == (None, None));
        fitting.map(|own| (own.pieces[0], own.pieces[1..].into())).collect()
    }

    fn row(&self, cx: &CallContext, view: &View, index: usize) -> Result<Row> {
        let (node, mut row) = (&view[index], cx.session.show(view, index)?);
        // An element without a ref can be reached only by its position.
        row.bounds = node.visible.filter(|_| !gets_ref(node));
        if let Some(wanted) = self.text.as_ref().or(self.value.as_ref()) {
            row.show_match(node, &tidy(wanted).to_lowercase());
        }
        Ok(row)
    }

    fn is_match(&self, view: &View, index: usize, phrases: &Phrases, with_lookalikes: bool) -> bool {
        let extent = if self.exact { Extent::Whole } else { Extent::Part };
        let is_alike = |node: &Node, wanted: &str| with_lookalikes && may_say(node, wanted, extent);
        let has = |own: &str, wanted: &str| {
            let wanted = tidy(wanted).to_lowercase();
            if self.exact { tidy(own).to_lowercase() == wanted } else { contains_ignoring_case(own, &wanted) }
        };
        let has_text = |node: &Node, wanted: &str| node.texts().any(|own| has(own, wanted)) || is_alike(node, wanted);
        let node = &view[index];
        let inside = if self.role.is_some() { view.subtree(index) } else { index..index + 1 };
        self.role.is_none_or(|role| role == node.role)
            && self.name.as_ref().is_none_or(|name| has(&node.name, name) || is_alike(node, name))
            && self.value.as_ref().is_none_or(|wanted| node.value.as_ref().is_some_and(|value| has(value, wanted)))
            && self.description.as_ref().is_none_or(|wanted| {
                has(if node.description.is_empty() { &node.name } else { &node.description }, wanted)
            })
            && self.identifier.as_ref().is_none_or(|identifier| node.identifier == identifier.0)
            && self.text.as_ref().is_none_or(|text| {
                inside.into_iter().any(|inner| has_text(&view[inner], text) || phrases.contains_key(&inner))
            })
    }
}

/// The rest of a phrase, what is inside a match that has no name, or what is near one that shares its name.
fn context_of(view: &View, index: usize, row: &Row, matches: &[usize], phrases: &Phrases) -> String {
    if let Some(rest) = phrases.get(&index) {
        let names: Vec<_> = rest.iter().map(|piece| view[*piece].name.as_str()).collect();
        format!(" followed by {}", brief(&names.join(" "), 80))
    } else if row.name.is_empty() && !view.descendants(index).is_empty() {
        format!(" with {}", brief(&view.text(index), 80))
    } else if matches.iter().filter(|other| view[**other].name == row.name).nth(1).is_some() {
        match context(view, index, matches) {
            near if near.is_empty() && view[index].is_ocr() => String::new(),
            near => format!(" near {}", brief(&near, 80)),
        }
    } else {
        String::new()
    }
}

fn roles_in(view: &View, root: usize) -> Vec<Role> {
    let shown = view.descendants(root).filter(|index| view.is_shown(*index));
    let mut roles: Vec<_> = shown.map(|index| view[index].role).collect();
    roles.sort_by_key(|role| role.name());
    roles.dedup();
    roles
}

impl Output for FindOutput {
    fn print(&self, out: &mut Printer) {
        out.line(format_args!("window {} matches={}", self.window.with_app(), self.count));
        out.lines(self.matches.iter().flatten().zip(&self.contexts).map(|(row, context)| format!("  {row}{context}")));
        out.lines((self.omitted > 0).then(|| format!("  (+{} more; raise --limit)", self.omitted)));
        if let Some(roles) = &self.roles_present {
            let names: Vec<_> = roles.iter().map(|role| role.name()).collect();
            out.line(format_args!("roles present: {}", names.join(", ")));
        }
        out.notes(self.read_note).notes(&self.gaps.notes);
    }
}

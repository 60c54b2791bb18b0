mod output;

pub use output::GetOutput;

use super::prelude::*;
use crate::locate::gaps::{self, Gaps};
use crate::tree::address::Selector;
use deskhand_model::{Cells, Grid};
use output::{Property, PropertyReading, PropertyValue, TextCoverage};
use std::sync::Arc;

const MAX_CELLS: u64 = 100_000;

/// Read one property of an element, uncut, or a range of a table or sheet
#[derive(Args)]
pub struct Get {
    /// What to read [default: text, which is a field's or document's content, or another element's name]
    #[arg(long)]
    property: Option<Property>,
    /// Cells of a table or sheet, as in A1:C10; the address may be left out if there is one table
    #[arg(long)]
    range: Option<Cells>,
    #[command(flatten)]
    element: PositionalElementArgs,
    #[command(flatten)]
    target: Target,
}

impl Op for Get {
    const SPEC: Spec =
        Spec::read("get", &["get textfield:Name", "get e12 --property bounds", "get --range A1:C10 --app calc"]);
    type Output = GetOutput;

    fn check(&self) -> Result<Duration> {
        /// Calc spends about half of this on a cell.
        const PER_CELL: Duration = Duration::from_millis(1);
        match &self.range {
            Some(_) if !matches!(self.property, None | Some(Property::Text | Property::Value | Property::Formula)) => {
                Err(Code::InvalidArgs
                    .error("A range has only text and formulas.", "Leave out --property, or give --property formula."))
            }
            Some(range) if range.count() > MAX_CELLS => Err(Code::LimitExceeded.error(
                format!("The range has {} cells, and the limit is 100,000.", range.count()),
                "Read it in parts.",
            )),
            Some(range) => Ok(PER_CELL * range.count() as u32),
            None => self.element.required().map(|_| Duration::ZERO),
        }
    }

    fn run(self, cx: &CallContext) -> Result<GetOutput> {
        let mut element = self.element.args();
        if !element.is_given() {
            element.on = Some(Address::Selector(Selector::Role(Role::Table, String::new())));
        }
        let (view, index) = locate::element(cx, &self.target, &element)?;
        let (property, row) = (self.property.unwrap_or_default(), cx.session.show(&view, index)?);
        let (rows, reading) = match &self.range {
            Some(range) => (Some(cells(cx, &view, index, range, property)?), None),
            None => (None, Some(read_property(cx, &view, index, property)?)),
        };
        Ok(GetOutput { id: row.id, rows, reading, label: row.label(), window: WindowRef::of(&view.window) })
    }
}

fn read_property(cx: &CallContext, view: &Arc<View>, index: usize, property: Property) -> Result<PropertyReading> {
    use PropertyValue::{Bounds, Names, Text};
    let is_content = matches!(property, Property::Text | Property::Value);
    let (view, index) = if is_content { read_whole(cx, view, index)? } else { (view.clone(), index) };
    let (view, index) = if matches!(property, Property::Text) { read_pixels(cx, &view, index) } else { (view, index) };
    if matches!(property, Property::Text | Property::Title)
        && view.subtree(index).any(|inner| view[inner].name_unread > 0)
    {
        let hint = "`deskhand see --query` shows the start of it.";
        return Err(Code::LimitExceeded.error("It has a label that is too long to be read whole.", hint));
    }
    let (node, is_secure) = (&view[index], view[index].is(States::SECURE));
    let value = match property {
        Property::Text | Property::Value if is_secure => None,
        Property::Value if node.role == Role::Document => Some(Text(view.text(index))),
        Property::Text if node.value_unread == 0 => Some(Text(view.text(index))),
        Property::Text | Property::Value => cx.desktop.elements().whole_value(&view, index)?.map(Text),
        Property::Title => Some(Text(node.name.clone())),
        Property::Bounds => node.bounds.map(Bounds),
        Property::Role => Some(Text(node.role.name().into())),
        Property::States => Some(Names(node.states.names())),
        Property::Formula => Some(Text(formula(cx, &view, index)?)),
        Property::Actions => Some(Names(cx.desktop.elements().native_actions(&view.window, &node.element)?)),
    };
    let coverage = if is_content { coverage(cx, &view, index) } else { TextCoverage::default() };
    Ok(PropertyReading { property, value, coverage, is_secure })
}

fn cells(cx: &CallContext, view: &View, table: usize, range: &Cells, property: Property) -> Result<Grid> {
    let (window, element) = (&view.window, &view[table].element);
    let rows = match property {
        Property::Formula => cx.desktop.elements().formulas(window, element, range)?,
        _ => cx.desktop.elements().cells(window, element, range)?,
    };
    let message = format!("{} has no rows and columns.", cx.session.show(view, table)?.label());
    rows.ok_or_else(|| Code::NotSupported.error(message, "Name a table: `deskhand find --role table`."))
}

fn formula(cx: &CallContext, view: &View, index: usize) -> Result<String> {
    let sheet = view.parent(index);
    let range = view[index].name.parse::<Cells>().ok().filter(|_| view[sheet].is(States::SHEET));
    let range = range.ok_or_else(|| {
        Code::InvalidArgs.error("Only a sheet's cells have formulas.", "Name a cell, as in cell:B4, or give --range.")
    })?;
    Ok(cells(cx, view, sheet, &range, Property::Formula)?.concat().concat())
}

/// Finding an element reads only so much of a document or a terminal.
fn read_whole(cx: &CallContext, view: &Arc<View>, index: usize) -> Result<(Arc<View>, usize)> {
    match view.subtree(index).any(|inner| is_long_text(&view[inner])) {
        true => cx.desktop.trees().read_inside(view, index),
        false => cx.desktop.trees().with_content(view, index),
    }
}

fn read_pixels(cx: &CallContext, view: &Arc<View>, index: usize) -> (Arc<View>, usize) {
    let filled = cx.desktop.ocr().fill_if_likely(view, index);
    let index = filled.find(&view[index].element).unwrap_or(index);
    (filled, index)
}

fn coverage(cx: &CallContext, view: &Arc<View>, index: usize) -> TextCoverage {
    let has = |kind: fn(&Node) -> bool| view.subtree(index).any(|inner| kind(&view[inner]));
    let mut missing = Gaps::of_text(view, index, States::PARTIAL).notes;
    if has(|node| node.unread > 0) || (view[index].role == Role::Document && !view.is_complete()) {
        missing.push("It was not read to the end; raise --timeout, or `get` its parts.".into());
    }
    let (marked, _) = cx.desktop.trees().mark_opaque(view, index);
    let own = marked.find(&view[index].element).unwrap_or(index);
    missing.extend(gaps::ocr_failure(view));
    if view[index].is_ocr() {
        missing.extend(view[index].is(States::DOUBTFUL).then(|| "OCR is unsure of this text.".into()));
    } else if has(Node::is_ocr) {
        missing.push("It was read by OCR, which may miss or misread text.".into());
    } else if marked.subtree(own).any(|inner| marked[inner].is(States::OPAQUE)) {
        missing
            .push("It draws something that it does not describe; look with `deskhand see --screenshot FILE`.".into());
    }
    let has_long_text = has(is_long_text);
    let complete = if missing.is_empty() { has_long_text.then_some(true) } else { Some(false) };
    // A document's text is its body, so unread headers and footnotes get a note but do not make it incomplete.
    let mut notes = if has_long_text { Gaps::of_text(view, index, States::BODY_ONLY).notes } else { Vec::new() };
    notes.extend(missing);
    TextCoverage { notes, complete }
}

fn is_long_text(node: &Node) -> bool {
    matches!(node.role, Role::Document | Role::Terminal)
}

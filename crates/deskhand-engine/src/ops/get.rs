use super::prelude::*;
use crate::text::escaped;
use crate::tree::address::Selector;
use crate::tree::gaps::Gaps;
use crate::tree::locate::unproven;
use crate::tree::opaque::Region;
use deskhand_model::{Cells, Grid};
use std::sync::Arc;

const MOST_CELLS: u64 = 100_000;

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
    subject: Subject,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Property {
    #[default]
    Text,
    Value,
    Title,
    Bounds,
    Role,
    States,
    Actions,
    Formula,
}

impl Op for Get {
    const SPEC: Spec =
        Spec::read("get", &["get textfield:Name", "get e12 --property bounds", "get --range A1:C10 --app calc"]);

    fn check(&self) -> Result<Duration> {
        /// Calc spends about half of this on a cell.
        const PER_CELL: Duration = Duration::from_millis(1);
        match &self.range {
            Some(_) if !matches!(self.property, None | Some(Property::Text | Property::Value | Property::Formula)) => {
                Err(invalid("A range has only text and formulas.", "Leave out --property, or give --property formula."))
            }
            Some(range) if range.count() > MOST_CELLS => Err(Code::LimitExceeded.error(
                format!("The range has {} cells, and the limit is 100,000.", range.count()),
                "Read it in parts.",
            )),
            Some(range) => Ok(PER_CELL * range.count() as u32),
            None => self.subject.required().map(|_| Duration::ZERO),
        }
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut aim = self.subject.aim();
        if !aim.is_given() {
            aim.on = Some(Address::Selector(Selector::Role(Role::Table, String::new())));
        }
        let (view, index) = cx.locate(&self.target, &aim)?;
        let (property, row) = (self.property.unwrap_or_default(), cx.row(&view, index)?);
        let subject = format!("{} in {}", row.label(), target::describe(&view.window));
        if let Some(range) = &self.range {
            let rows = cells(cx, &view, index, range, property)?;
            let lines: String = rows
                .iter()
                .map(|cells| {
                    format!("\n{}", cells.iter().map(|cell| escaped(cell, false)).collect::<Vec<_>>().join("\t"))
                })
                .collect();
            return Ok(Outcome::new(
                json!({"id": row.id, "rows": rows}),
                format!("{} of {subject}{lines}", plural(rows.len(), "row")),
            ));
        }
        let (whole, index) = match property {
            Property::Text | Property::Value => read_whole(cx, &view, index)?,
            _ => (view.clone(), index),
        };
        let (view, node) = (&whole, &whole[index]);
        if matches!(property, Property::Text | Property::Title)
            && view.subtree(index).any(|inner| view[inner].name_unread > 0)
        {
            let hint = "`deskhand see --query` shows the start of it.";
            return Err(Code::LimitExceeded.error("It has a label that is too long to be read whole.", hint));
        }
        let value = match property {
            Property::Text | Property::Value if node.is(States::SECURE) => Value::Null,
            Property::Value if node.role == Role::Document => view.text(index).into(),
            Property::Text if node.value_unread == 0 => view.text(index).into(),
            Property::Text | Property::Value => cx.whole_value(view, index)?.into(),
            Property::Title => node.name.as_str().into(),
            Property::Bounds => json!(node.bounds),
            Property::Role => json!(node.role),
            Property::States => node.states.names().into(),
            Property::Formula => formula(cx, view, index)?.into(),
            Property::Actions if Region::of(&node.element).is_some() => json!([]),
            Property::Actions => cx.backend.native_actions(&view.window, &node.element, &cx.deadline)?.into(),
        };
        let shown = match &value {
            Value::String(text) => quoted(text),
            Value::Array(words) => words.iter().filter_map(Value::as_str).map(word).collect::<Vec<_>>().join(" "),
            Value::Object(_) => node.bounds.unwrap_or_default().to_string(),
            _ if node.is(States::SECURE) => "(secure)".into(),
            _ => "(none)".into(),
        };
        let name = property.to_possible_value().unwrap_or_default().get_name().to_owned();
        let mut outcome = Outcome::new(
            json!({"id": row.id, "property": name, "value": value}),
            format!("{name} of {subject}\n{shown}"),
        );
        if matches!(property, Property::Text | Property::Value) {
            note_gaps(cx, view, index, &mut outcome);
        }
        Ok(outcome)
    }
}

fn cells(cx: &Cx, view: &View, table: usize, range: &Cells, property: Property) -> Result<Grid> {
    let (window, element) = (&view.window, &view[table].element);
    let rows = match property {
        _ if Region::of(element).is_some() => None,
        Property::Formula => {
            // It may move the cell cursor for a moment, which no action must meet.
            let _turn = cx.engine.turns.take(crate::act::turn_key(window), &cx.deadline)?;
            cx.backend.formulas(window, element, range, &cx.deadline)?
        }
        _ => cx.backend.cells(window, element, range, &cx.deadline)?,
    };
    let message = format!("{} has no rows and columns.", cx.row(view, table)?.label());
    rows.ok_or_else(|| Code::NotSupported.error(message, "Name a table: `deskhand find --role table`."))
}

fn formula(cx: &Cx, view: &View, index: usize) -> Result<String> {
    let sheet = view.parent(index);
    let range = view[index].name.parse::<Cells>().ok().filter(|_| view[sheet].is(States::SHEET));
    let range = range.ok_or_else(|| {
        invalid("Only a sheet's cells have formulas.", "Name a cell, as in cell:B4, or give --range.")
    })?;
    Ok(cells(cx, view, sheet, &range, Property::Formula)?.concat().concat())
}

/// Finding an element reads only so much of a document or a terminal.
fn read_whole(cx: &Cx, view: &Arc<View>, index: usize) -> Result<(Arc<View>, usize)> {
    let is_text = |node: &Node| matches!(node.role, Role::Document | Role::Terminal);
    if !view.subtree(index).any(|inner| is_text(&view[inner])) {
        return Ok((view.clone(), index));
    }
    let element = &view[index].element;
    let request = Read { root: Some(element.clone()), reach: Reach::Everything, scrollback: true, ..Read::default() };
    let whole = cx.look(&view.window, &request)?;
    let index = whole.find(element).ok_or_else(|| unproven(&whole))?;
    Ok((whole, index))
}

/// Says whether a text is all that its element shows.
fn note_gaps(cx: &Cx, view: &Arc<View>, index: usize, Outcome { data, text, .. }: &mut Outcome) {
    let has = |fits: fn(&Node) -> bool| view.subtree(index).any(|inner| fits(&view[inner]));
    let mut gaps = Gaps::of_text(view, index, States::PARTIAL);
    if has(|node| node.unread > 0) || (view[index].role == Role::Document && !view.is_complete()) {
        gaps.notes.push("It was not read to the end; raise --timeout, or `get` its parts.".into());
    }
    let marked = cx.with_opaque(view, index);
    let own = marked.find(&view[index].element).unwrap_or(index);
    if marked.subtree(own).any(|inner| marked[inner].is(States::OPAQUE)) {
        gaps.notes
            .push("It draws something that it does not describe; look with `deskhand see --screenshot FILE`.".into());
    }
    if has(|node| matches!(node.role, Role::Document | Role::Terminal)) {
        // A document's text is its body, so what lies around that is worth a note and no more.
        Gaps::of_text(view, index, States::BODY_ONLY).write(data, text);
        data["complete"] = true.into();
    }
    gaps.write(data, text);
}

impl Cx<'_> {
    /// An element's value, however long. A checkbox's is `true`, `false` or `mixed`.
    pub fn whole_value(&self, view: &View, index: usize) -> Result<Option<String>> {
        let node = &view[index];
        Ok(match &node.value {
            _ if node.value_unread > 0 => {
                self.backend.text(&view.window, &node.element, &self.deadline)?.map(|text| text.content)
            }
            None if node.is(States::MIXED) => Some("mixed".into()),
            None if node.is(States::CHECKABLE) => Some(node.is(States::CHECKED).to_string()),
            None if node.role == Role::Cell && view[view.parent(index)].is(States::SHEET) => Some(String::new()),
            value => value.clone(),
        })
    }
}

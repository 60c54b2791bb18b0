use super::prelude::*;
use crate::text::escaped;
use crate::tree::address::Selector;
use deskhand_model::Cells;

const MOST_CELLS: u64 = 100_000;

/// Read one property of an element, uncut, or a range of a table or sheet
#[derive(Args)]
pub struct Get {
    /// What to read [default: text, which is a field's content or another element's name]
    #[arg(long, conflicts_with = "range")]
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
}

impl Op for Get {
    const SPEC: Spec =
        Spec::read("get", &["get textfield:Name", "get e12 --property bounds", "get --range A1:C10 --app calc"]);

    fn check(&self) -> Result<Duration> {
        /// Calc spends about half of this on a cell.
        const PER_CELL: Duration = Duration::from_millis(1);
        match &self.range {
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
        let (node, row) = (&view[index], cx.row(&view, index)?);
        let subject = format!("{} in {}", row.label(), target::describe(&view.window));
        if let Some(range) = &self.range {
            let no_table = || {
                Code::NotSupported.error(
                    format!("{} has no rows and columns.", row.label()),
                    "Name a table: `deskhand find --role table`.",
                )
            };
            let rows = cx.backend.cells(&view.window, &node.element, range, &cx.deadline)?.ok_or_else(no_table)?;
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
        let property = self.property.unwrap_or_default();
        if matches!(property, Property::Text | Property::Title)
            && view.subtree(index).any(|inner| view[inner].name_unread > 0)
        {
            let hint = "`deskhand see --query` shows the start of it.";
            return Err(Code::LimitExceeded.error("It has a label that is too long to be read whole.", hint));
        }
        let value = match property {
            Property::Text | Property::Value if node.is(States::SECURE) => Value::Null,
            Property::Text if node.value_unread == 0 => view.text(index).into(),
            Property::Text | Property::Value => cx.whole_value(&view, index)?.into(),
            Property::Title => node.name.as_str().into(),
            Property::Bounds => json!(node.bounds),
            Property::Role => json!(node.role),
            Property::States => node.states.names().into(),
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
        Ok(Outcome::new(
            json!({"id": row.id, "property": name, "value": value}),
            format!("{name} of {subject}\n{shown}"),
        ))
    }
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

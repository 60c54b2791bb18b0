//! An object together with the interfaces that it offers, for reading or operating a single element.

use super::app::{AppConnection, gone};
use super::object::{ACTION, Handle, Object, Part, TEXT, VALUE, offers};
use crate::dbus::Batch;
use crate::toolkits::Toolkit;
use deskhand_model::{Element, Limits, Result};
use std::ops::Range;

/// An element's current object, and the interfaces that it offers.
pub struct Accessible {
    pub object: Object,
    interfaces: Vec<String>,
}

impl Accessible {
    pub fn of(conn: &mut AppConnection, element: &Element) -> Result<Self> {
        let Handle { object, part } = Handle::of(element)?;
        let object = match part.place() {
            Some((row, column)) => conn.ask(|batch| object.cell_at(batch, row, column))?.ok_or_else(gone)?,
            None if let Part::Header(column) = *part => {
                conn.ask(|batch| object.column_header(batch, column))?.ok_or_else(gone)?
            }
            None => object.clone(),
        };
        Self::at(conn, object)
    }

    pub fn at(conn: &mut AppConnection, object: Object) -> Result<Self> {
        Ok(Self { interfaces: conn.ask(|batch| object.interfaces(batch))?.unwrap_or_default(), object })
    }

    pub fn offers(&self, interface: &str) -> bool {
        offers(&self.interfaces, interface)
    }

    /// Firefox ignores the first `DoAction` unless the actions have been counted, so this call is needed for that too.
    pub fn actions(&self, conn: &mut AppConnection) -> Result<Vec<String>> {
        const MAX_ACTIONS: i32 = 100;
        let count = if self.offers(ACTION) { conn.ask(|batch| self.object.action_count(batch))? } else { None };
        let names = conn
            .ask_each(0..count.unwrap_or(0).min(MAX_ACTIONS), |batch, index| self.object.action_name(batch, index))?;
        Ok(names.into_iter().map(Option::unwrap_or_default).collect())
    }

    pub fn selection(&self, conn: &mut AppConnection) -> Result<(i32, Option<Range<i32>>)> {
        selection(conn, &self.object)
    }

    pub fn limits(&self, conn: &mut AppConnection) -> Result<Option<(f64, Limits)>> {
        if !self.offers(VALUE) {
            return Ok(None);
        }
        let properties = ["CurrentValue", "MinimumValue", "MaximumValue", "MinimumIncrement"];
        Ok(match conn.ask_each(properties, |batch, property| self.object.value(batch, property))?[..] {
            [Some(value), Some(minimum), Some(maximum), step] => {
                Some((value, Limits { minimum, maximum, step: step.unwrap_or(0.0) }))
            }
            _ => None,
        })
    }
}

/// The length of the text and its selection or caret, in the toolkit's own units.
pub fn selection(conn: &mut AppConnection, object: &Object) -> Result<(i32, Option<Range<i32>>)> {
    let mut batch = Batch::default();
    let length = object.text_length(&mut batch);
    let caret = object.get::<i32>(&mut batch, TEXT, "CaretOffset");
    let selections = object.call::<i32>(&mut batch, TEXT, "GetNSelections", &());
    let replies = conn.run(&batch)?;
    let selected = match replies.get(selections) {
        Some(1..) => conn.ask(|batch| object.call::<(i32, i32)>(batch, TEXT, "GetSelection", &0))?,
        _ => None,
    };
    let (length, caret) = (replies.get(length).unwrap_or(0), replies.get(caret));
    let range =
        selected.filter(|(from, to)| from != to).or(caret.zip(caret)).map(|(from, to)| from.min(to)..from.max(to));
    // A bullet may be counted too.
    Ok((length, range.filter(|range| range.start >= 0 && range.end <= length + i32::from(!range.is_empty()))))
}

/// Corrects the offsets of a selection. The caret is at one of its ends, which shows whether they are wrong.
pub fn true_selection(
    conn: &mut AppConnection,
    toolkit: &Toolkit,
    object: &Object,
    text: &str,
    reported: Option<Range<i32>>,
) -> Result<Option<Range<i32>>> {
    let units = |count: i32| text.chars().take(count as usize).map(char::len_utf16).sum::<usize>() as i32;
    let corrected = match &reported {
        Some(range) if range.is_empty() => return Ok(reported),
        Some(range) if toolkit.actions.converts_selection_twice => units(range.start)..units(range.end),
        Some(range) if toolkit.actions.selection_counts_bullet && range.start > 0 => range.start - 1..range.end - 1,
        _ => return Ok(reported),
    };
    let caret = conn.ask(|batch| object.get::<i32>(batch, TEXT, "CaretOffset"))?;
    let has_caret = |range: &Range<i32>| caret.is_some_and(|caret| [range.start, range.end].contains(&caret));
    Ok(if has_caret(&corrected) && !reported.as_ref().is_some_and(has_caret) { Some(corrected) } else { reported })
}

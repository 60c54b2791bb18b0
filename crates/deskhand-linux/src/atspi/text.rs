//! Reads one element in full.

use super::app::Link;
use super::frame::Frame;
use super::object::{ACTION, Handle, Object, SELECTION, TEXT, VALUE, offers};
use super::rich_text::flattened;
use crate::dbus::Batch;
use crate::toolkits::native::{self, State};
use deskhand_model::{Deadline, Element, Limits, Result, Text};
use std::ops::Range;

pub const EMBEDDED: char = '\u{fffc}';

/// An element's object as it is now, and the interfaces that it offers.
pub struct Subject {
    pub object: Object,
    interfaces: Vec<String>,
}

impl Subject {
    pub fn of(link: &mut Link, element: &Element) -> Result<Self> {
        let Handle { object, part } = Handle::of(element)?;
        let object = match part.place() {
            Some((row, column)) => {
                link.ask(|batch| object.cell_at(batch, row, column))?.ok_or_else(super::app::gone)?
            }
            None => object.clone(),
        };
        Self::at(link, object)
    }

    pub fn at(link: &mut Link, object: Object) -> Result<Self> {
        Ok(Self { interfaces: link.ask(|batch| object.interfaces(batch))?.unwrap_or_default(), object })
    }

    pub fn offers(&self, interface: &str) -> bool {
        offers(&self.interfaces, interface)
    }

    /// Counting them also matters: Firefox ignores a first `DoAction` unless it was asked.
    pub fn actions(&self, link: &mut Link) -> Result<Vec<String>> {
        const MOST: i32 = 100;
        let count = if self.offers(ACTION) { link.ask(|batch| self.object.action_count(batch))? } else { None };
        let names =
            link.ask_each(0..count.unwrap_or(0).min(MOST), |batch, index| self.object.action_name(batch, index))?;
        Ok(names.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// The length of the text and its selection or caret, in the toolkit's own units.
    pub fn selection(&self, link: &mut Link) -> Result<(i32, Option<Range<i32>>)> {
        let mut batch = Batch::default();
        let length = self.object.text_length(&mut batch);
        let caret = self.object.get::<i32>(&mut batch, TEXT, "CaretOffset");
        let selections = self.object.call::<i32>(&mut batch, TEXT, "GetNSelections", &());
        let replies = link.run(&batch)?;
        let selected = match replies.get(selections) {
            Some(1..) => link.ask(|batch| self.object.call::<(i32, i32)>(batch, TEXT, "GetSelection", &0))?,
            _ => None,
        };
        let (length, caret) = (replies.get(length).unwrap_or(0), replies.get(caret));
        let range =
            selected.filter(|(from, to)| from != to).or(caret.zip(caret)).map(|(from, to)| from.min(to)..from.max(to));
        Ok((length, range.filter(|range| range.start >= 0 && range.end <= length)))
    }

    pub fn limits(&self, link: &mut Link) -> Result<Option<(f64, Limits)>> {
        if !self.offers(VALUE) {
            return Ok(None);
        }
        let properties = ["CurrentValue", "MinimumValue", "MaximumValue", "MinimumIncrement"];
        Ok(match link.ask_each(properties, |batch, property| self.object.value(batch, property))?[..] {
            [Some(value), Some(minimum), Some(maximum), step] => {
                Some((value, Limits { minimum, maximum, step: step.unwrap_or(0.0) }))
            }
            _ => None,
        })
    }
}

impl Frame {
    pub fn text(&self, element: &Element, deadline: &Deadline) -> Result<Option<Text>> {
        let link = &mut self.app.link(deadline)?;
        let subject = Subject::of(link, element)?;
        if !subject.offers(TEXT)
            || link.ask(|batch| subject.object.role(batch))?.is_none_or(|role| role == native::PASSWORD_TEXT)
        {
            return Ok(None);
        }
        let (length, selection) = subject.selection(link)?;
        let Some(content) = link.ask(|batch| subject.object.text(batch, length))? else { return Ok(None) };
        let toolkit = self.toolkit_of(&subject.object);
        if content.contains(EMBEDDED) && toolkit.is_browser {
            return Ok(Some(Text { content: flattened(link, toolkit, &subject.object)?, selection: None }));
        }
        // Qt and LibreOffice count UTF-16 units, which shows in the length that they gave.
        let counts_units = content.chars().count() != length as usize;
        let characters = |offset: i32| match counts_units {
            true => char::decode_utf16(content.encode_utf16().take(offset as usize)).count(),
            false => offset as usize,
        };
        let selection = selection.map(|range| characters(range.start)..characters(range.end));
        Ok(Some(Text { content, selection }))
    }

    pub fn limits(&self, element: &Element, deadline: &Deadline) -> Result<Option<Limits>> {
        let link = &mut self.app.link(deadline)?;
        Ok(Subject::of(link, element)?.limits(link)?.map(|(_, limits)| limits))
    }

    pub fn native_actions(&self, element: &Element, deadline: &Deadline) -> Result<Vec<String>> {
        let link = &mut self.app.link(deadline)?;
        Ok(Subject::of(link, element)?.actions(link)?.into_iter().filter(|name| !name.is_empty()).collect())
    }
}

/// The list inside a combobox.
pub fn option_list(link: &mut Link, combobox: &Object) -> Result<Option<Object>> {
    let children = link.ask(|batch| combobox.children(batch))?.unwrap_or_default();
    let roles = link.ask_each(&children, |batch, child| child.role(batch))?;
    Ok(children.into_iter().zip(roles).find(|(_, role)| *role == Some(native::MENU)).map(|(list, _)| list))
}

pub fn chosen_option(link: &mut Link, combobox: &Object) -> Result<Option<String>> {
    let Some(list) = option_list(link, combobox)? else { return Ok(None) };
    let mut chosen =
        link.ask(|batch| list.call::<Object>(batch, SELECTION, "GetSelectedChild", &0))?.filter(Object::exists);
    if chosen.is_none() {
        let options = link.ask(|batch| list.children(batch))?.unwrap_or_default();
        let states = link.ask_each(&options, |batch, option| option.state(batch))?;
        let selected = |state: Option<Vec<u32>>| State::from(state.unwrap_or_default()).contains(State::SELECTED);
        chosen = options.into_iter().zip(states).find_map(|(option, state)| selected(state).then_some(option));
    }
    chosen.map_or(Ok(None), |option| link.ask(|batch| option.name(batch)))
}

//! One element as the caller sees it: a line of text, or a JSON object.

use super::address::{Address, Ref, Selector};
use crate::text::{cut, from_match, plural, quoted, with_count, word};
use deskhand_model::{InWindow, Node, Rect, Role, States};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

const MAX_VALUE: usize = 300;
/// What a name and a value may take of a row's 500 characters.
const MAX_TEXT: usize = 400;

/// An element
#[derive(Clone, Serialize, JsonSchema)]
pub struct Row {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Ref>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ref_id: Option<String>,
    pub role: Role,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "is_zero")]
    name_omitted: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    #[serde(skip_serializing_if = "is_zero")]
    value_omitted: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    placeholder: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    identifier: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// Absent for accessibility
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// OCR was unsure of its text
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    doubtful: bool,
    /// It differs from what was asked for in characters that look alike
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lookalike: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    actions: Vec<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Rect<InWindow>>,
    /// The rows below it that a budget left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub children_count: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub subtree_truncated: bool,
    #[serde(skip_serializing_if = "is_zero")]
    pub off_screen: usize,
    /// It may have text out of view that `get` and `find` reach.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    /// The toolkit does not tell how many rows the list has.
    #[serde(skip)]
    endless: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Row>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Source {
    Ocr,
}

pub fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Whether an element is worth a ref: it can be acted on, or read on its own.
pub fn gets_ref(node: &Node) -> bool {
    let holds_things = node.role.is_collection()
        || node.role.is_item()
        || matches!(node.role, Role::Dialog | Role::Canvas | Role::Menu);
    node.is_interactive()
        || node.is_ocr()
        || node.is(States::SCROLLS | States::OPAQUE)
        || holds_things
        || matches!(node.role, Role::ColumnHeader | Role::Page)
}

/// The most characters of `text` whose escaped form fits in `room`.
fn fitting(text: &str, room: usize) -> (&str, usize) {
    let mut used = 0;
    let fits = |character: &char| {
        used += if character.is_alphanumeric() {
            1
        } else {
            crate::text::escaped(character.encode_utf8(&mut [0; 4]), true).chars().count()
        };
        used <= room
    };
    cut(text, text.chars().take_while(fits).count())
}

impl Row {
    /// With `whole`, its text is not truncated.
    pub fn new(node: &Node, id: Option<Ref>, whole: bool) -> Self {
        let (max_value, max_text) = if whole { (usize::MAX, usize::MAX) } else { (MAX_VALUE, MAX_TEXT) };
        let (value, value_omitted) = fitting(node.value.as_deref().unwrap_or_default(), max_value);
        let (placeholder, _) = fitting(&node.placeholder, max_value);
        let taken = value.chars().chain(placeholder.chars()).count().min(MAX_VALUE);
        let (name, name_omitted) = fitting(&node.name, max_text - taken);
        Self {
            id,
            ref_id: None,
            role: node.role,
            name: name.into(),
            name_omitted: name_omitted + node.name_unread,
            value: value.into(),
            value_omitted: value_omitted + node.value_unread,
            placeholder: placeholder.into(),
            identifier: cut(&node.identifier, MAX_VALUE).0.into(),
            states: node.states.names(),
            source: node.is_ocr().then_some(Source::Ocr),
            doubtful: node.is(States::DOUBTFUL),
            lookalike: node.is(States::LOOKALIKE),
            actions: node.custom_actions.iter().take(6).map(|action| cut(action, 40).0.into()).collect(),
            depth: 0,
            bounds: node.visible.filter(|_| node.is(States::OPAQUE)),
            partial: node.is(States::PARTIAL),
            children_count: 0,
            subtree_truncated: false,
            off_screen: 0,
            endless: node.is(States::RECYCLES),
            children: Vec::new(),
        }
    }

    pub fn in_snapshot(&mut self, snapshot: Option<&String>) {
        self.ref_id = self.id.zip(snapshot).map(|(id, snapshot)| format!("@{snapshot}:{id}"));
    }

    /// Its value, without quotes if it is a number.
    pub fn short_value(&self) -> String {
        let is_number = self.value_omitted == 0 && self.value.parse::<f64>().is_ok_and(f64::is_finite);
        if is_number { self.value.clone() } else { with_count(&self.value, self.value_omitted) }
    }

    /// Shows a long text from shortly before a part of it.
    pub fn show_match(&mut self, node: &Node, lower_case_part: &str) {
        if let Some(rest) = node.value.as_deref().and_then(|value| from_match(value, lower_case_part)) {
            let (kept, omitted) = fitting(&rest, MAX_VALUE);
            (self.value, self.value_omitted) = (kept.into(), omitted + node.value_unread);
        }
    }

    /// Shows a long value from shortly before the place where it differs from `old`.
    pub fn show_edit(&mut self, old: &Node, new: &Node) {
        const LEAD: usize = 40;
        let (old, whole) = (old.value.as_deref().unwrap_or_default(), new.value.as_deref().unwrap_or_default());
        let same = old.chars().zip(whole.chars()).take_while(|(old, new)| old == new).count();
        if self.value.len() < whole.len() && old != whole && same > 4 * LEAD {
            let value = Some(std::iter::once('…').chain(whole.chars().skip(same - LEAD)).collect());
            *self = Self::new(&Node { value, ..new.clone() }, self.id, false);
        }
    }

    /// Its ref, role and name, and how far those can be trusted.
    pub fn label(&self) -> String {
        let source = if self.source.is_some() { " ocr" } else { "" };
        self.named(&format!(" {}", self.role), source)
    }

    /// Its label, or only its ref for a reader who has the rest in `address`.
    pub fn label_beside(&self, address: Option<&Address>) -> String {
        let exact = Address::Selector(Selector::Role(self.role, self.name.clone()));
        let is_said = address == Some(&exact) && self.source.is_none();
        self.id.filter(|_| is_said).map_or_else(|| self.label(), |id| id.to_string())
    }

    /// Whether it has no ref, and shows only its role and name.
    pub fn is_only_label(&self) -> bool {
        self.id.is_none() && self.to_string() == self.label()
    }

    /// For a line that has said already that its runs are text from OCR.
    pub fn short_label(&self) -> String {
        self.named("", "")
    }

    fn named(&self, role: &str, source: &str) -> String {
        let id = self.id.map(|id| id.to_string()).unwrap_or_default();
        let name = if self.name.is_empty() {
            String::new()
        } else {
            format!(" {}", with_count(&self.name, self.name_omitted))
        };
        let marks = [(self.doubtful, " doubtful"), (self.lookalike, " lookalike")];
        let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        format!("{id}{role}{name}{source}{marks}").trim_start().into()
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.label())?;
        if !self.value.is_empty() {
            write!(f, " = {}", with_count(&self.value, self.value_omitted))?;
        }
        if !self.placeholder.is_empty() {
            write!(f, " placeholder={}", quoted(&self.placeholder))?;
        }
        // A combobox is collapsed unless it says otherwise.
        for state in self.states.iter().filter(|state| self.role != Role::Combobox || *state != "collapsed") {
            write!(f, " {state}")?;
        }
        if !self.actions.is_empty() {
            write!(f, " actions={}", self.actions.iter().map(|action| word(action)).collect::<Vec<_>>().join(","))?;
        }
        if let Some(bounds) = self.bounds {
            write!(f, " [{bounds}]")?;
        }
        if self.children_count > 0 {
            write!(f, " (+{} cut)", plural(self.children_count, "row"))?;
        } else if self.subtree_truncated {
            f.write_str(" (not read to the end)")?;
        }
        if self.off_screen > 0 {
            write!(
                f,
                " (+{}{} off screen)",
                plural(self.off_screen, "row"),
                if self.endless { " or more" } else { "" }
            )?;
        } else if self.partial {
            f.write_str(" (more text may be off screen)")?;
        }
        Ok(())
    }
}

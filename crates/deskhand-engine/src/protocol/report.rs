//! The result of an action.

use super::changes::{ChangeRow, Changes, MAY_BE_INCOMPLETE};
use super::effect::{Delivered, Effect, Evidence};
use super::output::{Output, Summary};
use super::printer::Printer;
use super::window::WindowRef;
use crate::text::Excerpt;
use crate::tree::row::Row;
use deskhand_model::{Code, Delivery, Disturbance, Error, ErrorKind, Exit};
use schemars::JsonSchema;
use serde::Serialize;

/// What an action did, and how that is known
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ActionReport")]
pub struct ActionReport<T = NoDetails> {
    #[serde(skip)]
    pub effect: Effect,
    #[serde(skip)]
    pub error: Option<Error>,
    /// What was done, as in `click e3 button "Save"`.
    #[serde(skip)]
    pub description: String,
    #[serde(skip)]
    pub window: Option<WindowRef>,
    /// The wanted state held already, so nothing was sent.
    #[serde(skip)]
    pub already_so: bool,
    #[serde(flatten)]
    pub details: T,
    /// Absent if it is not known
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<bool>,
    pub evidence: Vec<Evidence>,
    #[serde(flatten)]
    pub changes: Option<Changes>,
    /// How the app disturbed the person. Each was undone at once
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disturbed: Vec<Disturbance>,
}

/// The fields that one kind of action adds to its report.
pub trait Details: Serialize + JsonSchema {
    /// Continues the first line.
    fn print_suffix(&self, _: &mut Printer) {}

    /// Adds lines after the changes.
    fn print_lines(&self, _: &mut Printer) {}

    fn delivered(&self) -> Option<Delivered> {
        None
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct NoDetails {}

/// The details of input to a window.
#[derive(Default, Serialize, JsonSchema)]
pub struct InputDetails {
    #[serde(flatten)]
    pub delivered: Option<Delivered>,
    /// The element that the focus has moved to
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focused: Option<Row>,
    /// The text that the input has selected
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected: Option<Excerpt>,
    /// False if a window could not be read whole, so that more may have changed
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
    /// The app has ended, and may have crashed
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub app_ended: bool,
    /// How the app ended, if deskhand launched it
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<Exit>,
    /// Where OCR left room for doubt
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

pub type InputReport = ActionReport<InputDetails>;

impl ActionReport {
    pub fn new(effect: Effect, description: impl Into<String>, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        Self {
            effect,
            error: None,
            description: description.into(),
            window: None,
            already_so: false,
            details: NoDetails {},
            changed: None,
            evidence: evidence.into_iter().collect(),
            changes: None,
            disturbed: Vec::new(),
        }
    }

    /// For an action that is confirmed if there is evidence, and otherwise unverifiable.
    pub fn by_evidence(description: impl Into<String>, evidence: Option<Evidence>) -> Self {
        Self::new(if evidence.is_some() { Effect::Confirmed } else { Effect::Unverifiable }, description, evidence)
    }

    /// For an action whose wanted state was read back. `instead` says what was found, if it was not that.
    pub fn by_readback(description: impl Into<String>, sent: bool, instead: Option<&str>) -> Self {
        let report = match instead {
            None => Self::new(Effect::Confirmed, description, [Evidence::Readback]),
            Some(found) => {
                let error = Code::ActionFailed.error(found, "Check the current state before you retry.");
                Self {
                    error: Some(error.kind(ErrorKind::NoEffect)),
                    ..Self::new(Effect::SuspectedNoop, description, [])
                }
            }
        };
        Self { changed: Some(sent && instead.is_none()), already_so: !sent, ..report }
    }

    pub fn with_details<T>(self, details: T) -> ActionReport<T> {
        self.map_details(|_| details)
    }
}

impl<T> ActionReport<T> {
    pub fn map_details<U>(self, map: impl FnOnce(T) -> U) -> ActionReport<U> {
        let Self { effect, error, description, window, already_so, details, changed, evidence, changes, disturbed } =
            self;
        let details = map(details);
        ActionReport { effect, error, description, window, already_so, details, changed, evidence, changes, disturbed }
    }

    /// Only a part of what was asked for has happened.
    pub fn partial(self, why: Error) -> Self {
        Self { effect: Effect::Partial, error: Some(why), ..self }
    }
}

impl<T: Details> Output for ActionReport<T> {
    fn print(&self, out: &mut Printer) {
        out.line(format_args!("{}: {}", self.effect, self.description));
        if let Some(window) = &self.window {
            out.in_window(window);
        }
        self.details.print_suffix(out.push_if(self.already_so, " (already so)"));
        self.changes.iter().for_each(|changes| changes.print(out));
        let is_of_element = |row: &ChangeRow| !matches!(row, ChangeRow::Opened(_) | ChangeRow::Closed(_));
        let lists_changes = self.changes.iter().flat_map(|changes| &changes.rows).any(is_of_element);
        out.lines((lists_changes && self.effect == Effect::Unverifiable).then_some("(these may have another cause)"));
        self.details.print_lines(out);
        out.lines(self.disturbed.iter().map(|disturbance| match disturbance {
            Disturbance::Focus => "disturbed: the app took the keyboard, which was given back",
            Disturbance::Stacking => "disturbed: a window rose over the person's, and was put back",
        }));
    }

    fn summary(&self) -> Summary {
        Summary {
            effect: Some(self.effect),
            error: self.error.clone(),
            evidence: Some(self.evidence.clone()),
            delivered: self.details.delivered(),
            disturbed: self.disturbed.clone(),
            changes: self.changes.as_ref().map(|changes| changes.rows.clone()).unwrap_or_default(),
            ..Summary::default()
        }
    }
}

impl Details for NoDetails {}

/// For an action that has its details only in some outcomes.
impl<T: Details> Details for Option<T> {
    fn print_suffix(&self, out: &mut Printer) {
        self.iter().for_each(|details| details.print_suffix(out));
    }

    fn print_lines(&self, out: &mut Printer) {
        self.iter().for_each(|details| details.print_lines(out));
    }

    fn delivered(&self) -> Option<Delivered> {
        self.as_ref()?.delivered()
    }
}

impl Details for InputDetails {
    fn print_suffix(&self, out: &mut Printer) {
        // In the background, the route makes no difference to the caller's next step.
        if let Some(delivered) = self.delivered.filter(|own| own.delivery == Delivery::Foreground) {
            out.push(format_args!(" ({delivered})"));
        }
    }

    fn print_lines(&self, out: &mut Printer) {
        out.lines(self.focused.iter().map(|row| format!("focus is on {}", row.label())));
        out.lines(self.selected.iter().map(|text| format!("selected {text}")));
        out.lines((self.complete == Some(false)).then_some(MAY_BE_INCOMPLETE));
        match &self.exit {
            Some(exit) if self.app_ended => out.lines([format!("The app has ended with {exit}.")]),
            _ => out.lines(self.app_ended.then_some("The app has ended, and may have crashed.")),
        };
        out.notes(&self.notes);
    }

    fn delivered(&self) -> Option<Delivered> {
        self.delivered
    }
}

//! One step or predicate of a batch.

use super::items;
use crate::args::Target;
use crate::op::{Call, Entry, Spec};
use crate::params::Params;
use crate::tree::address::Address;
use deskhand_model::{Code, Error, Result};
use serde_json::Value;

pub struct Step {
    /// From 1.
    pub number: usize,
    pub entry: &'static Entry,
    pub params: Params,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Predicate,
    /// A vendor's action, and where its pointer is afterwards.
    Vendor(Option<[i32; 2]>),
}

impl Step {
    pub fn all(list: Value) -> Result<Vec<Self>> {
        let step = |(item, number): (Value, usize)| {
            let mut params = fields(item).map_err(|error| blame(&format!("Step {number}"), number, &error))?;
            let unnamed = || {
                Code::InvalidArgs.error(
                    "It has no field op.",
                    r#"Name the operation, as in "op":"click"; for a vendor's actions pass dialect."#,
                )
            };
            let op = params.shift_remove("op");
            let entry =
                op.as_ref().and_then(Value::as_str).ok_or_else(unnamed).and_then(|op| Entry::named(op, Spec::is_step));
            let entry =
                entry.map_err(|error| blame(&format!("Step {number}"), number, &error.detail("field", "op")))?;
            Ok(Self { number, entry, params, kind: Kind::Plain })
        };
        items(list, "steps")?.into_iter().zip(1..).map(step).collect()
    }

    pub fn predicates(list: Value) -> Result<Vec<Self>> {
        let entry = Entry::named("verify", Spec::is_step)?;
        let predicate = |(item, number): (Value, usize)| {
            let mut step = Self { number, entry, params: Params::new(), kind: Kind::Predicate };
            step.params = fields(item).map_err(|error| step.blame(&error))?;
            Ok(step)
        };
        items(list, "verify")?.into_iter().zip(1..).map(predicate).collect()
    }

    pub fn parse(&self) -> Result<Call> {
        self.entry.parse(&self.params).map_err(|error| self.blame(&error))
    }

    pub fn blame(&self, error: &Error) -> Error {
        match self.kind {
            Kind::Predicate => error.prefixed(&format!("Predicate {}: ", self.number)).detail("predicate", self.number),
            _ => blame(&format!("Step {} ({})", self.number, self.entry.spec.name()), self.number, error),
        }
    }

    pub fn label(&self) -> String {
        format!("{}{}", if self.kind == Kind::Predicate { "verify " } else { "" }, self.number)
    }

    fn has(&self, field: &str) -> bool {
        self.params.get(field).is_some_and(|value| !value.is_null() && *value != false)
    }

    /// Whether it is about a window and leaves the choice to the batch.
    pub fn follows(&self) -> bool {
        !Target::FIELDS.iter().any(|field| self.has(field)) && !self.has("screen") && self.entry.takes("window_id")
    }

    /// Whether it starts an app, whose window later steps are about.
    pub fn launches(&self) -> bool {
        self.entry.takes("wait_ready")
    }

    pub fn address(&self) -> Option<Address> {
        ["root", "on", "from"]
            .iter()
            .find_map(|field| self.params.get(*field)?.as_str()?.parse().ok())
            .filter(|_| !self.aims_at_pixels())
    }

    pub fn aims_at_pixels(&self) -> bool {
        let is_point = |from: &Value| from.as_str().is_none_or(|text| text.parse::<crate::args::Numbers<2>>().is_ok());
        self.has("at") || (self.has("from") && is_point(&self.params["from"]))
    }

    pub fn pictures(&self) -> bool {
        self.has("image")
    }
}

pub fn fields(item: Value) -> Result<Params> {
    match item {
        Value::Object(fields) => Ok(fields),
        _ => Err(Code::InvalidArgs.error("It is no JSON object.", "Write it between braces, with named fields.")),
    }
}

pub fn blame(what: &str, number: usize, error: &Error) -> Error {
    error.prefixed(&format!("{what}: ")).detail("step", number)
}

//! One step or predicate of a batch.

use super::json::{MAX_STEPS, fields, items};
use crate::dispatch::lookup;
use crate::op::{Call, Entry};
use crate::protocol::args::Target;
use crate::protocol::params::{self, Given};
use crate::protocol::placeholder::TODO;
use crate::protocol::request::Params;
use crate::protocol::role::ParamRole;
use crate::protocol::values::NumberList;
use crate::text::{cut, escaped};
use crate::tree::address::Address;
use clap::Args;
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
    Vendor(Vendor),
}

/// What is known of a step that was a vendor's action.
#[derive(Clone, Copy, PartialEq)]
pub struct Vendor {
    /// Where its pointer is afterwards.
    pub cursor: Option<[i32; 2]>,
    /// Its points are on a grid that lies over the picture, and are not pixels.
    pub on_grid: bool,
}

impl Step {
    pub fn new(number: usize, entry: &'static Entry, params: Params, kind: Kind) -> Self {
        Self { number, entry, params: entry.coerce(params), kind }
    }

    pub fn all(list: Value, max: usize) -> Result<Vec<Self>> {
        let step = |(item, number): (Value, usize)| {
            let mut params = fields(item).map_err(|error| blame(&format!("Step {number}"), number, &error))?;
            if let Some(why) = params.get(TODO).and_then(Value::as_str).filter(|_| !params.contains_key("op")) {
                let error =
                    Code::InvalidArgs.error(escaped(cut(why, 300).0, false), "Write that step yourself, or remove it.");
                return Err(blame(&format!("Step {number} is yet to be written"), number, &error));
            }
            let entry = entry_named(params.shift_remove("op").as_ref())
                .map_err(|error| blame(&format!("Step {number}"), number, &error))?;
            Ok(Self::new(number, entry, params, Kind::Plain))
        };
        items(list, "steps", max)?.into_iter().zip(1..).map(step).collect()
    }

    pub fn predicates(list: Value) -> Result<Vec<Self>> {
        let entry = lookup::assertion();
        let predicate = |(item, number): (Value, usize)| {
            let step = |params| Self::new(number, entry, params, Kind::Predicate);
            fields(item).map(step).map_err(|error| step(Params::new()).blame(&error))
        };
        items(list, "verify", MAX_STEPS)?.into_iter().zip(1..).map(predicate).collect()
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

    /// The first value that it gives for a parameter with one of these roles.
    fn given(&self, roles: &[ParamRole]) -> Option<Given<'_>> {
        params::given(&self.entry.command(), &self.params).into_iter().find(|given| roles.contains(&given.role))
    }

    /// Whether it is about a window and leaves the choice to the batch.
    pub fn follows_batch(&self) -> bool {
        let takes_target =
            self.entry.command().get_groups().any(|group| Some(group.get_id()) == Target::group_id().as_ref());
        takes_target && !Target::is_in(&self.params) && self.given(&[ParamRole::Screen]).is_none()
    }

    /// The element that decides which window it is about.
    pub fn address(&self) -> Option<Address> {
        let given = self.given(&[ParamRole::Root]).or_else(|| self.given(&[ParamRole::Element, ParamRole::Place]))?;
        given.value.as_str()?.parse().ok().filter(|_| !self.aims_at_pixels())
    }

    pub fn aims_at_pixels(&self) -> bool {
        let is_point = |given: Given| given.value.as_str().is_none_or(|text| text.parse::<NumberList<2>>().is_ok());
        self.given(&[ParamRole::Point, ParamRole::Place]).is_some_and(is_point)
    }
}

/// The operation that a step's field `op` names.
pub fn entry_named(op: Option<&Value>) -> Result<&'static Entry> {
    let hint = r#"Name the operation, as in "op":"click"; for a vendor's actions pass dialect."#;
    let name = op.and_then(Value::as_str).ok_or_else(|| Code::InvalidArgs.error("It has no field op.", hint));
    name.and_then(|name| lookup::by_name(lookup::steps(), name)).map_err(|error| error.detail("field", "op"))
}

pub fn blame(what: &str, number: usize, error: &Error) -> Error {
    error.prefixed(&format!("{what}: ")).detail("step", number)
}

//! Asks an app for the descendants of an object that fit a rule, which takes one call in place of one for each.
//!
//! A rule cannot test names. In ATK's bridge 2.46, only the match type `ANY` works for roles and attributes, and the
//! time to gather the matches grows with the square of their number. A search cannot be interrupted.

use super::object::{COLLECTION, Object};
use crate::dbus::{Batch, Pending};
use crate::toolkits::native::State;
use std::collections::HashMap;

const ALL: i32 = 1;
const ANY: i32 = 2;
const CANONICAL_ORDER: u32 = 1;
/// Beyond the last of AT-SPI's roles.
const ROLE_COUNT: u32 = 160;

/// What an object must have. The default fits every object.
#[derive(Clone, Default)]
pub struct Rule {
    pub states: State,
    /// One of these, if there are any.
    pub roles: Vec<u32>,
    /// The attribute `id`, in any case.
    pub id: Option<String>,
}

impl Rule {
    pub fn of_roles(keep: impl Fn(u32) -> bool) -> Self {
        Self { roles: (0..ROLE_COUNT).filter(|role| keep(*role)).collect(), ..Self::default() }
    }

    /// Whether the bridge takes an identifier as it is. It gives `:` and `\` meanings of their own.
    pub fn takes_id(id: &str) -> bool {
        !id.contains([':', '\\', '\0'])
    }

    /// The descendants of `root` that fit. The search ends at `limit` of them, unless that is 0.
    pub fn matches(&self, batch: &mut Batch, root: &Object, limit: usize) -> Pending<Vec<Object>> {
        let states = vec![self.states.bits() as i32, (self.states.bits() >> 32) as i32];
        let mut roles = vec![0i32; ROLE_COUNT as usize / 32];
        self.roles.iter().for_each(|role| roles[*role as usize / 32] |= 1 << (role % 32));
        let attributes: HashMap<_, _> = self.id.iter().map(|id| ("id", id.as_str())).collect();
        let rule = (states, ALL, attributes, ANY, roles, ANY, Vec::<&str>::new(), ALL, false);
        root.call(batch, COLLECTION, "GetMatches", &(rule, CANONICAL_ORDER, limit as i32, true))
    }
}

//! Divides a page into parts that a browser can search in a moment.
//!
//! Chromium takes time in proportion to a child's index to return it, and its own search goes through the children in
//! that way. One call over 50,000 rows would freeze it for minutes, so such a list is searched a row at a time.

use crate::atspi::app::AppConnection;
use crate::atspi::collection::Rule;
use crate::atspi::object::{HYPERLINK, HYPERTEXT, Object};
use crate::dbus::Batch;
use crate::toolkits::native::{self, State};
use deskhand_model::Result;
use std::collections::HashSet;
use std::ops::Range;

/// Among more children than this, those in view are found by a binary search on their positions.
pub const LONG_LIST: i32 = 100;
/// A list with more rows than this is never searched or listed in one call.
pub const HUGE_LIST: i32 = 1000;
/// Whatever has fewer descendants than this has no long list to fear.
const SMALL_PART: usize = 500;

#[derive(Default)]
pub struct Survey {
    /// What can be searched in one call.
    pub parts: Vec<Object>,
    /// With the numbers of their rows. Those are taken to be small.
    pub huge_lists: Vec<(Object, i32)>,
    /// The parts, the huge lists and their ancestors, which no search of a part finds.
    pub outer: Vec<Object>,
}

impl Survey {
    pub fn of(conn: &mut AppConnection, mut level: Vec<Object>) -> Result<Self> {
        let (mut survey, mut seen) = (Self::default(), HashSet::new());
        while !level.is_empty() {
            level.retain(|object| object.exists() && seen.insert(object.clone()));
            survey.outer.extend(level.iter().cloned());
            let small = are_small(conn, &level, SMALL_PART)?;
            let (parts, large): (Vec<_>, Vec<_>) = level.into_iter().zip(small).partition(|(_, small)| *small);
            survey.parts.extend(parts.into_iter().map(|(part, _)| part));
            level = survey.divide(conn, large.into_iter().map(|(object, _)| object).collect())?;
        }
        Ok(survey)
    }

    /// Notes the lists among large objects, and returns the children of the others.
    fn divide(&mut self, conn: &mut AppConnection, large: Vec<Object>) -> Result<Vec<Object>> {
        let mut batch = Batch::default();
        let pending: Vec<_> = large.iter().map(|own| (own.child_count(&mut batch), own.role(&mut batch))).collect();
        let (replies, mut divided) = (conn.run(&batch)?, Vec::new());
        for (object, (count, role)) in large.into_iter().zip(pending) {
            let is_list = replies.get(role).is_some_and(|role| native::role(role, State::empty()).is_collection());
            match replies.get(count).unwrap_or(0) {
                count if count > HUGE_LIST => self.huge_lists.push((object, count)),
                LONG_LIST.. if is_list => self.parts.push(object),
                _ => divided.push(object),
            }
        }
        Ok(conn.ask_each(&divided, |batch, object| object.children(batch))?.into_iter().flatten().flatten().collect())
    }
}

/// Whether each object has fewer descendants than `limit`. The browser stops counting there.
pub fn are_small(conn: &mut AppConnection, objects: &[Object], limit: usize) -> Result<Vec<bool>> {
    let (any, mut small) = (Rule::default(), Vec::new());
    for chunk in objects.chunks(256) {
        let found = conn.ask_each(chunk, |batch, object| any.matches(batch, object, limit))?;
        small.extend(found.into_iter().map(|found| found.is_none_or(|all| all.len() < limit)));
    }
    Ok(small)
}

/// Some rows of a huge list. Each child but plain text is also a link in its parent's text, and Chromium finds any link
/// at once.
pub fn rows(conn: &mut AppConnection, list: &Object, count: i32, range: Range<i32>) -> Result<Vec<Option<Object>>> {
    if conn.ask(|batch| list.call::<i32>(batch, HYPERTEXT, "GetNLinks", &()))? == Some(count) {
        let links = conn.ask_each(range.clone(), |batch, at| list.call::<Object>(batch, HYPERTEXT, "GetLink", &at))?;
        let links = links.iter().flatten().filter(|link| link.exists());
        let rows = conn.ask_each(links, |batch, link| link.call::<Object>(batch, HYPERLINK, "GetObject", &0))?;
        if rows.len() == range.len() && rows.iter().all(|row| row.as_ref().is_some_and(Object::exists)) {
            return Ok(rows);
        }
    }
    conn.ask_each(range, |batch, index| list.child(batch, index))
}

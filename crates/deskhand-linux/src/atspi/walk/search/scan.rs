//! Finds the objects of a page from which an element that fits a filter could be made.

use super::phrase::Phrase;
use super::survey::{self, Survey};
use crate::atspi::app::AppConnection;
use crate::atspi::collection::Rule;
use crate::atspi::object::{ACCESSIBLE, EMBEDDED, Object};
use crate::dbus::{Batch, Pending};
use crate::toolkits::PageText;
use crate::toolkits::native::{self, State};
use deskhand_model::{Filter, Result, Role};
use std::time::{Duration, Instant};

/// The rows of a huge list that are searched together.
const ROWS_AT_ONCE: i32 = 256;
/// Up to this many elements with no name of their own are simply read, to see what they are called.
const MAX_NAMELESS: usize = 32;

pub struct Scan<'a, 'b> {
    pub conn: &'a mut AppConnection<'b>,
    pub survey: &'a Survey,
    pub page_text: PageText,
    /// When to stop, so that there is time to read what was found.
    pub end: Instant,
    pub found: Vec<Object>,
    /// Those that were found by their own text, which may be a piece of a line.
    pub lines: Vec<Object>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Complete,
    /// A huge list could not be searched in time, or changed meanwhile.
    Partial,
    /// The page has to be read whole.
    Failed,
}

impl Scan<'_, '_> {
    pub fn run(&mut self, filter: &Filter) -> Result<()> {
        match filter {
            Filter::Identifier(id) => self.by_identifier(id),
            Filter::Text(text) => self.by_text(&Phrase::new(text, false), true),
            // These are made from other roles too, and a text has no name but its pieces.
            Filter::Name { role: None | Some(Role::Text | Role::Group | Role::ScrollArea), name, exact } => {
                self.by_text(&Phrase::new(name, *exact), false)
            }
            Filter::Name { role: Some(role), name, exact } => self.by_role(*role, &Phrase::new(name, *exact)),
        }
    }

    fn by_identifier(&mut self, id: &str) -> Result<()> {
        if !Rule::takes_id(id) {
            self.outcome = Outcome::Failed;
            return Ok(());
        }
        let mut found = Vec::new();
        self.each(&[Rule { id: Some(id.into()), ..Rule::default() }], |_, _, objects| {
            found.extend(objects);
            Ok(())
        })?;
        self.found.extend(found);
        Ok(())
    }

    fn by_role(&mut self, role: Role, phrase: &Phrase) -> Result<()> {
        let always = Rule::of_roles(|own| may_become(native::role(own, State::empty()), role));
        let if_editable = Rule::of_roles(|own| native::role(own, State::all()) == role && !always.roles.contains(&own));
        let mut rules = vec![always, Rule { states: State::EDITABLE, ..if_editable }];
        rules.retain(|rule| !rule.roles.is_empty());
        let (mut named, mut nameless) = (Vec::new(), Vec::new());
        self.each(&rules, |conn, _, objects| {
            let names = texts(conn, &objects, Object::name)?;
            for (object, name) in objects.into_iter().zip(names) {
                match name {
                    Some(name) if phrase.may_name(&name) => named.push(object),
                    // A name with no letter may be an icon font's glyph, which counts as none.
                    Some(name) if name.contains(char::is_alphanumeric) => {}
                    Some(_) if nameless.len() > MAX_NAMELESS => {}
                    Some(_) => nameless.push(object),
                    None => named.push(object),
                }
            }
            Ok(())
        })?;
        // The label that names a field may lie anywhere before it.
        let needs_text = nameless.len() > MAX_NAMELESS || (!nameless.is_empty() && takes_neighbours_name(role));
        self.found.extend(named.into_iter().chain(nameless));
        if needs_text { self.by_text(phrase, false) } else { Ok(()) }
    }

    /// Looks at every name, text and tooltip. With `values`, whatever has a value is found too, but for rich text,
    /// whose value is the text in it.
    fn by_text(&mut self, phrase: &Phrase, values: bool) -> Result<()> {
        const WITH_TEXT: usize = 0;
        const WITH_VALUE: usize = 2;
        if phrase.is_blank() {
            self.outcome = Outcome::Failed;
            return Ok(());
        }
        let has_objects = self.page_text == PageText::Objects;
        let role = |own| native::role(own, State::empty());
        let has_text = |own| match has_objects {
            true => own == native::STATIC,
            false => !role(own).is_control() && role(own) != Role::Image && !role(own).is_collection(),
        };
        let mut rules = vec![Rule::of_roles(has_text), Rule::of_roles(|own| !has_text(own))];
        if values {
            rules.push(Rule::of_roles(|own| takes_neighbours_name(role(own)) || role(own) == Role::Progress));
        }
        let (mut pieces, mut found) = (Vec::new(), Vec::new());
        self.each(&rules, |conn, rule, objects| {
            if rule == WITH_VALUE {
                found.extend(objects);
                return Ok(());
            }
            let mut note = |objects: &[Object], texts: &[Option<String>], is_line: bool| {
                for (object, text) in objects.iter().zip(texts) {
                    let runs = |text: &String| text.split(EMBEDDED).fold(0, |all, run| all | phrase.covered_by(run));
                    let covered = text.as_ref().map_or(u64::MAX, |text| runs(text) | phrase.covered_by(text));
                    pieces.extend((covered != 0).then(|| ((object.clone(), is_line), covered)));
                }
            };
            if rule == WITH_TEXT {
                note(&objects, &texts(conn, &objects, |object, batch| object.text(batch, -1))?, true);
            }
            if rule != WITH_TEXT || !has_objects {
                let names = texts(conn, &objects, Object::name)?;
                note(&objects, &names, false);
                let is_blank = |name: &Option<String>| !name.iter().any(|own| own.contains(char::is_alphanumeric));
                let nameless: Vec<_> =
                    objects.into_iter().zip(names).filter(|(_, name)| is_blank(name)).map(|(own, _)| own).collect();
                let tooltip = |object: &Object, batch: &mut Batch| object.get(batch, ACCESSIBLE, "Description");
                note(&nameless, &texts(conn, &nameless, tooltip)?, false);
            }
            Ok(())
        })?;
        for (object, is_line) in phrase.rarest(pieces) {
            self.lines.extend(is_line.then(|| object.clone()));
            found.push(object);
        }
        self.found.extend(found);
        Ok(())
    }

    /// Passes on the objects that may fit each rule, some at a time, with the index of the rule.
    fn each(
        &mut self,
        rules: &[Rule],
        mut take: impl FnMut(&mut AppConnection, usize, Vec<Object>) -> Result<()>,
    ) -> Result<()> {
        let survey = self.survey;
        self.search(rules, &survey.parts, &survey.outer, &mut take)?;
        for (list, count) in &survey.huge_lists {
            let began = Instant::now();
            for start in (0..*count).step_by(ROWS_AT_ONCE as usize) {
                if self.outcome != Outcome::Complete || self.is_hopeless(began.elapsed(), start, *count) {
                    self.outcome = self.outcome.max(Outcome::Partial);
                    return Ok(());
                }
                let rows = survey::rows(self.conn, list, *count, start..(start + ROWS_AT_ONCE).min(*count))?;
                let rows: Vec<_> = rows.into_iter().flatten().filter(Object::exists).collect();
                self.search(rules, &rows, &rows, &mut take)?;
            }
            // If rows came or went meanwhile, the others have shifted, and one may have been passed over.
            if self.conn.ask(|batch| list.child_count(batch))? != Some(*count) {
                self.outcome = self.outcome.max(Outcome::Partial);
            }
        }
        Ok(())
    }

    /// Whether time is up, or the rest of a list would take more than twice what is left.
    fn is_hopeless(&self, spent: Duration, done: i32, count: i32) -> bool {
        let left = self.end.saturating_duration_since(Instant::now());
        left.is_zero()
            || (done >= 8 * ROWS_AT_ONCE && spent.mul_f64(f64::from(count - done) / f64::from(done)) > 2 * left)
    }

    /// Searches inside the `parts`, and tests the `singles` themselves.
    fn search(
        &mut self,
        rules: &[Rule],
        parts: &[Object],
        singles: &[Object],
        take: &mut impl FnMut(&mut AppConnection, usize, Vec<Object>) -> Result<()>,
    ) -> Result<()> {
        let roles = self.conn.ask_each(singles, |batch, object| object.role(batch))?;
        for (index, rule) in rules.iter().enumerate() {
            let fits = |role: &Option<u32>| role.is_some_and(|own| rule.roles.is_empty() || rule.roles.contains(&own));
            let mut objects: Vec<_> =
                singles.iter().zip(&roles).filter(|(_, role)| fits(role)).map(|(own, _)| own.clone()).collect();
            if !rule.states.is_empty() {
                let mut states = self.conn.ask_each(&objects, |batch, object| object.state(batch))?.into_iter();
                objects.retain(|_| states.next().flatten().is_some_and(|own| State::from(own).contains(rule.states)));
            }
            if let Some(id) = &rule.id {
                let mut all = self.conn.ask_each(&objects, |batch, object| object.attributes(batch))?.into_iter();
                objects.retain(|_| all.next().flatten().is_some_and(|own| own.get("id") == Some(id)));
            }
            let inside = self.conn.ask_each(parts, |batch, part| rule.matches(batch, part, 0))?;
            // A part that has gone has no matches, but one that is still there has refused the call.
            let refused = parts.iter().zip(&inside).filter(|(_, found)| found.is_none());
            if self.conn.ask_each(refused, |batch, (part, _)| part.role(batch))?.iter().any(Option::is_some) {
                self.outcome = Outcome::Failed;
            }
            objects.extend(inside.into_iter().flatten().flatten());
            take(self.conn, index, objects)?;
        }
        Ok(())
    }
}

/// A text of each object. It is empty if the object has none, and `None` if it is too long to be read whole.
fn texts(
    conn: &mut AppConnection,
    objects: &[Object],
    call: impl Fn(&Object, &mut Batch) -> Pending<String>,
) -> Result<Vec<Option<String>>> {
    let mut texts = Vec::new();
    for chunk in objects.chunks(1024) {
        let mut batch = Batch::default();
        let pending: Vec<_> = chunk.iter().map(|object| call(object, &mut batch)).collect();
        let replies = conn.run(&batch)?;
        let whole = |own| (replies.truncated_chars(&own) == 0).then(|| replies.get(own).unwrap_or_default());
        texts.extend(pending.into_iter().map(whole));
    }
    Ok(texts)
}

/// Whether an element that starts with one role may end with another, once its attributes or states are known.
fn may_become(first: Role, last: Role) -> bool {
    match last {
        Role::Switch => first.is_two_state() || first == Role::Button,
        Role::MenuItem => matches!(first, Role::MenuItem | Role::Menu),
        _ => first == last,
    }
}

/// Whether the engine may name an element of this role after the text beside it.
pub fn takes_neighbours_name(role: Role) -> bool {
    role.holds_text() || role == Role::Slider
}

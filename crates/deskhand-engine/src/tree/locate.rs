//! From an address to one element of a fresh view, or to the reason why there is none.

use super::address::{Address, Selector};
use super::refs::{Ref, Referent, recycled, stale};
use super::row::Row;
use super::select;
use super::view::View;
use crate::args::{Aim, Target, Within};
use crate::cx::Cx;
use crate::target::Purpose;
use crate::text::{brief, plural};
use deskhand_model::{Code, Error, Reach, Read, Result, Role, States, Window, WindowId};
use serde_json::{Value, json};
use std::sync::Arc;

/// An address with its refs looked up.
#[derive(Clone)]
pub struct Locator {
    sought: Sought,
    root: Option<(Ref, Referent)>,
    within: Within,
}

#[derive(Clone)]
enum Sought {
    Ref(Ref, Referent),
    Selector(Selector),
}

/// The matches of an address in one view.
pub struct Found {
    pub view: Arc<View>,
    pub matches: Vec<usize>,
}

impl Cx<'_> {
    pub fn referent(&self, address: &Address, snapshot: Option<&str>) -> Result<Option<(Ref, Referent)>> {
        let Address::Ref { number, snapshot: own } = address else { return Ok(None) };
        let latest = self.session().latest_snapshot.clone().unwrap_or_default();
        let memory = self.memory();
        let referent = memory.refs.referent(*number)?;
        for snapshot in own.as_deref().into_iter().chain(snapshot) {
            if !memory.refs.was_in(if snapshot == "latest" { &latest } else { snapshot }, *number) {
                return Err(stale(
                    *number,
                    "not_in_snapshot",
                    &format!("was not shown by snapshot {}", crate::text::word(snapshot)),
                ));
            }
        }
        Ok(Some((*number, referent)))
    }

    /// With `wary`, a description may not lead to a control that looks destructive.
    pub fn locator_of(&mut self, target: &Target, aim: &Aim, purpose: Purpose, wary: bool) -> Result<Option<Locator>> {
        let described = aim.describe.as_ref().map(|words| self.described(target, words, purpose, wary)).transpose()?;
        described.as_ref().or(aim.on.as_ref()).map(|address| self.locator(address, &aim.within)).transpose()
    }

    pub fn locator(&self, address: &Address, within: &Within) -> Result<Locator> {
        let snapshot = within.snapshot.as_deref();
        let sought = match (address, self.referent(address, snapshot)?) {
            (Address::Selector(selector), _) => Sought::Selector(selector.clone()),
            (_, Some(_)) if within.nth.is_some() || within.near.is_some() || within.root.is_some() => {
                return Err(Code::InvalidArgs.error(
                    "A ref names one element, so --root, --nth and --near cannot narrow it.",
                    "Leave them out, or use a selector.",
                ));
            }
            (_, referent) => referent
                .map(|(number, referent)| Sought::Ref(number, referent))
                .ok_or_else(|| Error::internal("A ref has no referent."))?,
        };
        let root = within.root.as_ref().map(|root| self.referent(root, snapshot)).transpose()?.flatten();
        Ok(Locator { sought, root, within: within.clone() })
    }

    /// Resolves the target of a call whose refs may imply it. If their window has closed, they are stale.
    pub fn window_of(
        &mut self,
        target: &Target,
        referent: Option<&(Ref, Referent)>,
        purpose: Purpose,
    ) -> Result<Window> {
        self.window(target, referent.map(|(_, referent)| referent.window), purpose).map_err(|error| match referent {
            Some((number, _)) if error.is_kind("gone") => stale(*number, "gone", "was in a window that has closed"),
            _ => error,
        })
    }

    /// The window to look for an element in. A selector that fits nothing in the target goes on to its open dialogs.
    pub fn window_for(&mut self, target: &Target, locator: Option<&Locator>, purpose: Purpose) -> Result<Window> {
        let referent = locator.and_then(Locator::referent);
        let window = self.window_of(target, referent.as_ref(), purpose)?;
        let pinned = target.window_id.is_some() || target.window_title.is_some() || target.window_index.is_some();
        let Some(locator) = locator.filter(|_| referent.is_none() && !pinned) else { return Ok(window) };
        let mut dialogs = self.windows()?;
        dialogs.retain(|dialog| dialog.parent == Some(window.id) && dialog.on_screen);
        let has_it = |window: &Window| locator.search(self, window, false).map(|found| !found.matches.is_empty());
        if dialogs.is_empty() || has_it(&window)? {
            return Ok(window);
        }
        let found = dialogs.into_iter().find(|dialog| has_it(dialog).unwrap_or(false));
        Ok(self.named.insert(found.unwrap_or(window)).clone())
    }

    /// Finds the one element that a read is about.
    pub fn locate(&mut self, target: &Target, aim: &Aim) -> Result<(Arc<View>, usize)> {
        let locator = self
            .locator_of(target, aim, Purpose::Read, false)?
            .ok_or_else(|| Error::internal("No element is named."))?;
        let window = self.window_for(target, Some(&locator), Purpose::Read)?;
        let found = locator.search(self, &window, false)?;
        let index = locator.single(self, &found)?;
        Ok((found.view, index))
    }
}

/// Where a ref's element is in a view that was read `through` it.
pub fn index_of(view: &View, number: Ref, referent: &Referent) -> Result<usize> {
    match view.find(&referent.element) {
        Some(index) if view[index].role == referent.role && view.keeps(index, &referent.anchor) => Ok(index),
        Some(_) => Err(recycled(number)),
        None if view.is_complete() => {
            Err(stale(number, "gone", &format!("({} {}) is gone or hidden", referent.role, brief(&referent.name, 80))))
        }
        None => Err(unproven(view)),
    }
}

/// Why what was not found may still be there.
pub fn unproven(view: &View) -> Error {
    view.thin.clone().unwrap_or_else(|| {
        Code::Timeout
            .error("The window could not be read whole in time.", "Use a ref or --root, or raise --timeout.")
            .kind("incomplete")
    })
}

impl Locator {
    /// The ref that ties it to a window.
    pub fn referent(&self) -> Option<(Ref, Referent)> {
        match &self.sought {
            Sought::Ref(number, referent) => Some((*number, referent.clone())),
            Sought::Selector(_) => self.root.clone(),
        }
    }

    pub fn window(&self) -> Option<WindowId> {
        self.referent().map(|(_, referent)| referent.window)
    }

    pub fn is_for_text(&self) -> bool {
        matches!(self.sought, Sought::Selector(Selector::Role(Role::Text, _) | Selector::Name(_) | Selector::Word(_)))
    }

    pub fn is_ref(&self) -> bool {
        matches!(self.sought, Sought::Ref(..))
    }

    /// Reads the window afresh. A ref that is gone has no matches; one that is recycled is an error.
    pub fn search(&self, cx: &Cx, window: &Window, prompted: bool) -> Result<Found> {
        let selector = match &self.sought {
            Sought::Selector(selector) => selector,
            Sought::Ref(number, referent) => {
                let view =
                    cx.read(window, &Read { through: vec![referent.element.clone()], ..Read::default() }, prompted)?;
                let matches = view.find(&referent.element).map(|_| index_of(&view, *number, referent)).transpose()?;
                return Ok(Found { view, matches: matches.into_iter().collect() });
            }
        };
        let mut request = Read { root: self.root.as_ref().map(|(_, root)| root.element.clone()), ..selector.read() };
        loop {
            let view = cx.read(window, &request, prompted)?;
            let mut matches = selector.matches(&view, self.root_in(&view)?);
            let near = self.within.near.as_ref().map(|text| select::nearest(&view, &matches, text));
            // A bare name may be in the far rows of a table, which are read only when nothing nearer has it.
            let has_more = |index: usize| view[index].off_screen > 0 || view[index].is(States::PARTIAL);
            let further = request.reach == Reach::Widgets && (0..view.len()).any(has_more);
            if further && ((matches.is_empty() && !matches!(selector, Selector::Role(..))) || near == Some(None)) {
                request.reach = Reach::Everything;
                continue;
            }
            matches = near.map_or(matches, Option::unwrap_or_default);
            if let Some(nth) = self.within.nth {
                matches = matches.get(nth as usize - 1).copied().into_iter().collect();
            }
            return Ok(Found { view, matches });
        }
    }

    fn root_in(&self, view: &View) -> Result<usize> {
        self.root.as_ref().map_or(Ok(0), |(number, root)| index_of(view, *number, root))
    }

    pub fn single(&self, cx: &Cx, Found { view, matches }: &Found) -> Result<usize> {
        match (&self.sought, &matches[..]) {
            (Sought::Ref(number, referent), _) => index_of(view, *number, referent),
            (Sought::Selector(selector), [_, _, ..]) => Err(ambiguous(cx, view, selector, matches)?),
            // The part that was not read may hold the element, or its twin.
            _ if !view.is_complete() => Err(unproven(view)),
            (_, [only]) => Ok(*only),
            (Sought::Selector(selector), []) => Err(self.not_found(cx, view, selector)?),
        }
    }

    /// Refuses a ref whose element no longer has the name that this session knows it by.
    pub fn check_name(&self, cx: &Cx, view: &View, index: usize) -> Result<()> {
        let Sought::Ref(number, referent) = &self.sought else { return Ok(()) };
        let known = cx.session().names.get(number).unwrap_or(&referent.name).clone();
        let name = &view[index].name;
        if known == *name {
            return Ok(());
        }
        cx.row(view, index)?;
        let message = format!("{number} was {} and is now {}.", brief(&known, 80), brief(name, 80));
        Err(Code::StaleRef
            .error(message, "If it is still the element that you want, send the same command again.")
            .kind("renamed")
            .detail("name", name.as_str()))
    }

    fn not_found(&self, cx: &Cx, view: &Arc<View>, selector: &Selector) -> Result<Error> {
        let (root, shown) = (self.root_in(view)?, brief(&selector.to_string(), 120));
        let all = selector.matches(view, root);
        let unmatched = all.is_empty();
        let lacks_near = self.within.near.as_ref().is_some_and(|text| select::nearest(view, &all, text).is_none());
        let (message, listed) = match (&self.within.near, self.within.nth) {
            _ if unmatched => (format!("Nothing matches {shown}."), selector.near_misses(view, root)),
            (Some(text), _) if lacks_near => {
                (format!("The text {} was not found in the window.", brief(text, 80)), all)
            }
            (Some(text), None) => (format!("No {shown} is in a row with {}.", brief(text, 80)), all),
            _ => (format!("There are not that many: {shown} has {}.", plural(all.len(), "result")), all),
        };
        let (lines, candidates) = candidates(cx, view, &listed)?;
        let mut message = if lines.is_empty() { message } else { format!("{message} Nearest:{lines}") };
        let mut details = json!({"candidates": candidates});
        if unmatched || lacks_near {
            cx.gaps(view, root)?.write(&mut details, &mut message);
        }
        let error = Code::ElementNotFound.error(message, "Run `deskhand see` or `deskhand find --text TEXT`.");
        let details = details.as_object().into_iter().flatten();
        Ok(details.fold(error, |error, (name, value)| error.detail(name, value.clone())))
    }
}

fn ambiguous(cx: &Cx, view: &View, selector: &Selector, matches: &[usize]) -> Result<Error> {
    let (lines, candidates) = candidates(cx, view, matches)?;
    let message = format!("{} matches {} elements:{lines}", brief(&selector.to_string(), 120), matches.len());
    Ok(Code::AmbiguousTarget
        .error(message, "Use one of these refs, or add --near TEXT or --nth N.")
        .detail("count", matches.len())
        .detail("candidates", candidates))
}

fn candidates(cx: &Cx, view: &View, all: &[usize]) -> Result<(String, Vec<Value>)> {
    const MOST: usize = 10;
    let (mut lines, mut list) = (String::new(), Vec::new());
    for index in all.iter().copied().take(MOST) {
        let row: Row = cx.row(view, index)?;
        let mut json = json!(row);
        lines.push_str(&format!("\n  {row}"));
        if all.iter().any(|other| *other != index && view[*other].name == view[index].name) {
            let context = select::context(view, index, all);
            lines.push_str(&format!(" near {}", brief(&context, 80)));
            json["near"] = crate::text::cut(&context, 80).0.into();
        }
        list.push(json);
    }
    if all.len() > MOST {
        lines.push_str(&format!("\n  (+{} more)", all.len() - MOST));
    }
    Ok((lines, list))
}

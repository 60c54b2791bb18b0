//! From an address to one element of a fresh view, or to the reason why there is none.

use super::gaps;
use super::no_match::{ambiguous, not_found};
use crate::context::CallContext;
use crate::protocol::args::ScopeArgs;
use crate::session::refs::{Referent, recycled, stale};
use crate::text::{brief, contains_ignoring_case, tidy};
use crate::tree::address::{Address, Selector};
use crate::tree::near;
use crate::tree::ocr::layout::is_in_place;
use crate::tree::view::View;
use deskhand_model::{
    Code, ElementSource, Error, ErrorKind, Filter, Reach, Read, Result, Role, States, Window, WindowId,
};
use std::sync::Arc;

/// An address with its refs looked up.
#[derive(Clone)]
pub struct Locator {
    query: Query,
    root: Option<Referent>,
    scope: ScopeArgs,
}

#[derive(Clone)]
enum Query {
    Ref(Referent),
    Selector(Selector),
}

/// The matches of an address in one view.
pub struct Matches {
    pub view: Arc<View>,
    pub matches: Vec<usize>,
}

/// Where a ref's element is in a view that was read `through` it.
pub fn index_of(view: &View, referent: &Referent) -> Result<usize> {
    match view.find(&referent.element) {
        Some(index) if view[index].role == referent.role && view.keeps_anchor(index, &referent.anchor) => Ok(index),
        Some(_) => Err(recycled(referent.number)),
        None => Err(view.doubt_about(&referent.element).unwrap_or_else(|| {
            let is_ocr = referent.element.source() == ElementSource::Ocr;
            let what = if is_ocr { "is no longer read where it was" } else { "is gone or hidden" };
            let problem = format!("({} {}) {what}", referent.role, brief(&referent.name, 80));
            stale(referent.number, ErrorKind::Gone, &problem)
        })),
    }
}

impl Locator {
    pub fn new(cx: &CallContext, address: &Address, scope: &ScopeArgs) -> Result<Self> {
        let snapshot = scope.snapshot.as_deref();
        let query = match (address, cx.session.referent(address, snapshot)?) {
            (Address::Selector(selector), _) => Query::Selector(selector.clone()),
            _ if scope.narrows() => {
                return Err(Code::InvalidArgs.error(
                    "A ref names one element, so --root, --nth and --near cannot narrow it.",
                    "Leave them out, or use a selector.",
                ));
            }
            (_, referent) => Query::Ref(referent.ok_or_else(|| Error::internal("A ref has no referent."))?),
        };
        let root = scope.root.as_ref().map(|root| cx.session.referent(&root.0, snapshot)).transpose()?.flatten();
        let locator = Self { query, root, scope: scope.clone() };
        cx.note(|scene| scene.referents.extend(locator.referent().cloned()));
        Ok(locator)
    }

    /// The ref that ties it to a window.
    pub fn referent(&self) -> Option<&Referent> {
        match &self.query {
            Query::Ref(referent) => Some(referent),
            Query::Selector(_) => self.root.as_ref(),
        }
    }

    pub fn window(&self) -> Option<WindowId> {
        self.referent().map(|referent| referent.window)
    }

    pub fn is_for_text(&self) -> bool {
        match &self.query {
            Query::Ref(referent) => referent.element.source() == ElementSource::Ocr,
            Query::Selector(own) => {
                matches!(own, Selector::Role(Role::Text, _) | Selector::Name(_) | Selector::Word(_))
            }
        }
    }

    /// Why a match does not prove that what was named is there.
    pub fn doubt_about(&self, view: &View, index: usize) -> Option<String> {
        let why = match &view[index] {
            node if !node.is_ocr() => return None,
            node if node.is(States::LOOKALIKE) => "which matches only by lookalike characters",
            node if node.is(States::DOUBTFUL) => "and is unsure of it",
            node if !self.is_for_text() && node.role != Role::TextField => {
                "and cannot tell its role; name it without one"
            }
            _ => return None,
        };
        Some(format!("OCR reads {}, {why}.", brief(&view[index].name, 80)))
    }

    pub fn is_ref(&self) -> bool {
        matches!(self.query, Query::Ref(..))
    }

    /// Whether it names an element by this identifier, which no other element should have.
    pub fn is_identifier(&self, identifier: &str) -> bool {
        matches!(&self.query, Query::Selector(Selector::Identifier(own) | Selector::Word(own)) if own == identifier)
    }

    /// Reads the window afresh. A ref that is gone has no matches; one that is recycled is an error.
    pub fn search(&self, cx: &CallContext, window: &Window, after_input: bool) -> Result<Matches> {
        self.search_with(cx, window, after_input, self.filters())
    }

    /// Finds the one element that is meant. The error for none or several tells of others, which a filtered read lacks.
    pub fn find_one(&self, cx: &CallContext, window: &Window) -> Result<(Arc<View>, usize)> {
        let mut found = self.search(cx, window, false)?;
        if found.matches.len() != 1 && found.view.can_be_widened() {
            found = self.search_with(cx, window, false, Vec::new())?;
        }
        self.single(cx, &found).map(|index| (found.view, index))
    }

    /// A selector that needs `--near` has many matches, so the text leads to the right ones sooner.
    fn filters(&self) -> Vec<Filter> {
        match (&self.query, &self.scope.near) {
            (Query::Ref(_), _) => Vec::new(),
            (Query::Selector(_), Some(text)) => vec![Filter::Text(text.to_string())],
            (Query::Selector(selector), None) => selector.filters(),
        }
    }

    /// Whether a read without the filters might give another answer.
    fn is_undecided(&self, selector: &Selector, view: &View, matches: &[usize]) -> bool {
        // These count only if the window has no better match.
        let is_fallback = |own: &usize| {
            let node = &view[*own];
            !view.is_shown(*own) || !(selector.is_spelled_as(&node.name) || self.is_identifier(&node.identifier))
        };
        let is_open = |text: &str| matches.iter().any(is_fallback) || !near::is_nearest_known(view, matches, text);
        view.is_filtered()
            && match &self.scope.near {
                Some(text) if is_open(text) => true,
                Some(text) => {
                    near::nearest(view, matches, text).iter().flatten().any(|own| view.is_named_in_part(*own))
                }
                None => matches.iter().any(|own| view.is_named_in_part(*own)),
            }
    }

    fn search_with(
        &self,
        cx: &CallContext,
        window: &Window,
        after_input: bool,
        filters: Vec<Filter>,
    ) -> Result<Matches> {
        let selector = match &self.query {
            Query::Selector(selector) => selector,
            Query::Ref(referent) => {
                let view = cx.desktop.trees().read(
                    window,
                    &Read { through: vec![referent.element.clone()], ..Read::default() },
                    after_input,
                )?;
                let matches = view.find(&referent.element).map(|_| index_of(&view, referent)).transpose()?;
                return Ok(Matches { view, matches: matches.into_iter().collect() });
            }
        };
        let root = self.root.as_ref().map(|root| root.element.clone());
        let mut request = Read { root, filters, ..selector.read() };
        loop {
            let view = cx.desktop.trees().read(window, &request, after_input)?;
            let matches = selector.matches(&view, self.root_in(&view)?);
            if self.is_undecided(selector, &view, &matches) {
                request.filters.clear();
                continue;
            }
            let near = self.scope.near.as_ref().map(|text| near::nearest(&view, &matches, text));
            // A bare name may be in the far rows of a table, which are read only when nothing nearer has it.
            let has_more = |index: usize| {
                let is_searched = || view.is_filtered() && view.is_in_page(index);
                (view[index].off_screen > 0 && !is_searched()) || view[index].is(States::PARTIAL)
            };
            let further = request.reach == Reach::Widgets && (0..view.len()).any(has_more);
            if further && ((matches.is_empty() && !matches!(selector, Selector::Role(..))) || near == Some(None)) {
                request.reach = Reach::Everything;
                continue;
            }
            let matches = self.pick(matches, near);
            let may_be_drawn = selector.may_be_drawn() || self.scope.near.is_some() || view.is_treeless();
            return if matches.is_empty() && may_be_drawn {
                self.search_pixels(cx, selector, &view)
            } else {
                Ok(self.with_lookalikes_marked(selector, view, matches))
            };
        }
    }

    /// Pixels are read only when accessibility has no match, so that they cost an ordinary call nothing.
    fn search_pixels(&self, cx: &CallContext, selector: &Selector, view: &Arc<View>) -> Result<Matches> {
        let view = cx.desktop.ocr().fill(view, self.root_in(view)?);
        let matches = selector.matches(&view, self.root_in(&view)?);
        let near = self.scope.near.as_ref().map(|text| near::nearest(&view, &matches, text));
        Ok(self.with_lookalikes_marked(selector, view, self.pick(matches, near)))
    }

    /// Applies `--near`, whose result is given, and `--nth`.
    fn pick(&self, matches: Vec<usize>, near: Option<Option<Vec<usize>>>) -> Vec<usize> {
        let matches = near.map_or(matches, Option::unwrap_or_default);
        self.scope.nth.map(|nth| Vec::from_iter(matches.get(nth as usize - 1).copied())).unwrap_or(matches)
    }

    fn with_lookalikes_marked(&self, selector: &Selector, mut view: Arc<View>, matches: Vec<usize>) -> Matches {
        let near = self.scope.near.as_ref().map(|text| tidy(text).to_lowercase());
        for index in matches.iter().copied() {
            let is_spelled_in = |row: usize, near: &str| {
                let places = view.subtree(row).chain((1..view.len()).filter(|other| !view[*other].is_ocr()));
                places.into_iter().any(|other| view[other].texts().any(|own| contains_ignoring_case(own, near)))
            };
            let row = if view[index].is_ocr() { view.parent(index) } else { 0 };
            let is_exact = (!view[index].is_ocr() || selector.is_spelled_as(&view[index].name))
                && near.as_ref().is_none_or(|near| !view.is_read_by_ocr() || is_spelled_in(row, near));
            if !is_exact {
                Arc::make_mut(&mut view).mark_lookalike(index);
            }
        }
        Matches { view, matches }
    }

    fn root_in(&self, view: &View) -> Result<usize> {
        self.root.as_ref().map_or(Ok(0), |root| index_of(view, root))
    }

    fn single(&self, cx: &CallContext, Matches { view, matches }: &Matches) -> Result<usize> {
        match (&self.query, &matches[..]) {
            (Query::Ref(referent), _) => index_of(view, referent),
            (Query::Selector(selector), [_, _, ..]) => Err(ambiguous(cx, view, selector, matches)?),
            // The part that was not read may hold the element, or a second match.
            _ if !view.is_searched() => Err(gaps::unsearched(cx, view)),
            (_, [only]) => Ok(*only),
            (Query::Selector(selector), []) => Err(not_found(cx, view, self.root_in(view)?, selector, &self.scope)?),
        }
    }

    /// Refuses a ref whose element no longer has the name that this session knows it by. The error tells the new name, so
    /// the ref is accepted the next time. The same goes for the place of what OCR has read.
    pub fn check_name(&self, cx: &CallContext, view: &View, index: usize) -> Result<()> {
        const AGAIN: &str = "If it is still the element that you want, send the same command again.";
        let Query::Ref(referent @ Referent { number, .. }) = &self.query else { return Ok(()) };
        let known = cx.session.state().names.get(number).unwrap_or(&referent.name).clone();
        let name = &view[index].name;
        let has_moved = |(old, new)| view[index].is_ocr() && !is_in_place(old, new);
        if referent.bounds.zip(view[index].bounds).is_some_and(has_moved) {
            cx.session.assign_ref(view, index)?;
            let message = format!("{number} ({}) has moved since it was shown.", brief(name, 80));
            return Err(Code::StaleRef.error(message, AGAIN).kind(ErrorKind::Moved));
        }
        if known == *name {
            return Ok(());
        }
        cx.session.assign_ref(view, index)?;
        let message = format!("{number} was {} and is now {}.", brief(&known, 80), brief(name, 80));
        Err(Code::StaleRef.error(message, AGAIN).kind(ErrorKind::Renamed).detail("name", name.as_str()))
    }
}

//! Checks the predicates of `verify` against the window as it is now.

use crate::locate::matching::matching;
use crate::locate::text_search::{Presence, TextSearch};
use crate::locate::{Locator, Matches, gaps};
use crate::ops::prelude::*;
use crate::protocol::effect::Status;
use crate::secrets::has_mark;
use crate::tree::state::ElementState;
use crate::tree::view::incomplete_read;
use crate::tree::windows::has_name;
use deskhand_model::{OnScreen, Rect, WindowId};

pub enum Predicate {
    WindowExists,
    WindowGone,
    /// x, y, width, height and tolerance.
    WindowBounds([i32; 5]),
    Text(String),
    Exists,
    Gone,
    Value(String),
    State(ElementState),
}

pub struct Finding {
    pub status: Status,
    /// What was seen instead, or why it is not known. A satisfied one has it only if that may be by mistake.
    pub detail: Option<String>,
}

/// One look at the desktop.
#[derive(Default)]
pub struct Sample {
    /// One for each predicate.
    pub findings: Vec<Finding>,
    /// `None` unless exactly one window matched.
    pub subject: Option<Subject>,
}

/// What a sample was of. Samples count as stable only while this stays the same.
#[derive(PartialEq)]
pub struct Subject {
    window: WindowId,
    pid: u32,
    /// Only if a predicate is about them.
    bounds: Option<Rect<OnScreen>>,
}

pub struct Checker<'a> {
    cx: &'a CallContext<'a>,
    target: &'a Target,
    locator: Option<Locator>,
    predicates: &'a [Predicate],
    text_search: TextSearch,
}

impl Predicate {
    pub fn name(&self) -> String {
        match self {
            Self::WindowExists => "window_exists",
            Self::WindowGone | Self::Gone => "gone",
            Self::WindowBounds(_) => "window_bounds",
            Self::Text(_) => "text",
            Self::Exists => "exists",
            Self::Value(_) => "value_equals",
            Self::State(state) => return state.to_string(),
        }
        .into()
    }

    fn with_no_window(&self, caution: Option<&String>) -> Finding {
        match self {
            Self::WindowGone | Self::Gone => Finding { status: Status::Satisfied, detail: caution.cloned() },
            _ => Finding::unsatisfied("There is no such window."),
        }
    }

    fn with_several_windows(&self) -> Finding {
        match self {
            Self::WindowExists => Finding::SATISFIED,
            Self::WindowGone => Finding::unsatisfied("There are several such windows."),
            _ => Finding::unknown("Several windows match; name one by --window-id."),
        }
    }
}

impl Finding {
    const SATISFIED: Self = Self { status: Status::Satisfied, detail: None };

    fn unsatisfied(seen: impl Into<String>) -> Self {
        Self { status: Status::Unsatisfied, detail: Some(seen.into()) }
    }

    fn unknown(why: impl Into<String>) -> Self {
        Self { status: Status::Unknown, detail: Some(why.into()) }
    }

    fn of(holds: bool, otherwise: impl Into<String>) -> Self {
        if holds { Self::SATISFIED } else { Self::unsatisfied(otherwise) }
    }
}

impl<'a> Checker<'a> {
    pub fn new(
        cx: &'a CallContext<'a>,
        target: &'a Target,
        locator: Option<Locator>,
        predicates: &'a [Predicate],
    ) -> Self {
        Self { cx, target, locator, predicates, text_search: TextSearch::new(cx.deadline()) }
    }

    pub fn sample(&mut self) -> Result<Sample> {
        let (cx, predicates) = (self.cx, self.predicates.iter());
        let of_none = |findings| Ok(Sample { findings, subject: None });
        let is_absent = |error: &Error| {
            matches!(error.code, Code::AppNotFound | Code::WindowNotFound) && !error.is_kind(ErrorKind::NoTarget)
        };
        let window =
            match locate::window(cx, self.target, self.locator.as_ref().and_then(Locator::window), Purpose::Read)
                .and_then(Window::require_real)
            {
                Ok(window) => window,
                Err(error) if is_absent(&error) => {
                    return of_none(match self.doubt_about_absence()? {
                        Some(why) => predicates.map(|_| Finding::unknown(why)).collect(),
                        None => {
                            let caution = self.caution_about_app(&error);
                            predicates.map(|predicate| predicate.with_no_window(caution.as_ref())).collect()
                        }
                    });
                }
                Err(error) if error.code == Code::AmbiguousTarget => {
                    return of_none(predicates.map(Predicate::with_several_windows).collect());
                }
                Err(error) => return Err(error),
            };
        let found = self.locator.as_ref().map(|locator| {
            locator.search(cx, &locate::window_for(cx, self.target, Some(locator), Purpose::Read)?, false)
        });
        let unknown = |error: Error| Finding::unknown(error.message.lines().next().unwrap_or_default());
        let is_measured = self.predicates.iter().any(|predicate| matches!(predicate, Predicate::WindowBounds(_)));
        let subject = Subject { window: window.id, pid: window.app.pid, bounds: is_measured.then_some(window.bounds) };
        let check = |predicate| self.check(predicate, &window, found.as_ref()).unwrap_or_else(unknown);
        Ok(Sample { findings: predicates.map(check).collect(), subject: Some(subject) })
    }

    /// Why a window that is not listed may exist all the same. One that was listed before would be listed still.
    fn doubt_about_absence(&self) -> Result<Option<&'static str>> {
        let (cx, target) = (self.cx, self.target);
        let last = Vec::from_iter(cx.session.state().target.clone());
        let is_proven = target.is_empty()
            || target.window_id.is_some()
            || matching(target, &last, false).is_ok()
            || target.pid.is_some_and(|pid| !cx.desktop.system().is_running(pid));
        if is_proven { Ok(None) } else { cx.desktop.system().unlisted_windows() }
    }

    /// A misspelt app has no window either, so `gone` would hold for it whatever happened.
    fn caution_about_app(&self, absent: &Error) -> Option<String> {
        let asks_absence = self.predicates.iter().any(|own| matches!(own, Predicate::WindowGone | Predicate::Gone));
        let name = self.target.app.as_deref().filter(|_| asks_absence && absent.code == Code::AppNotFound)?;
        let (system, fits) = (self.cx.desktop.system(), |own: &String| has_name(own, name));
        let was_used = self.cx.session.state().app_names.iter().any(fits);
        let is_known = was_used
            || self.target.pid.is_some()
            || name.to_lowercase().starts_with("pid:")
            || system.find_app(name).is_ok()
            || system.installed_apps().is_ok_and(|all| all.iter().flat_map(|program| &program.names).any(fits));
        (!is_known).then(|| {
            format!("No app called {} is installed or was used in this session; check the name.", quoted(name))
        })
    }

    /// `found` is the result of searching for the element, if one is named.
    fn check(&mut self, predicate: &Predicate, window: &Window, found: Option<&Result<Matches>>) -> Result<Finding> {
        Ok(match predicate {
            Predicate::WindowExists => Finding::SATISFIED,
            Predicate::WindowGone => Finding::unsatisfied("The window is open."),
            Predicate::WindowBounds([x, y, width, height, tolerance]) => {
                let own = window.require_placed()?.bounds;
                let sides = [(own.x, x), (own.y, y), (own.width, width), (own.height, height)];
                let is_near = sides.iter().all(|(own, wanted)| (own - *wanted).abs() <= *tolerance);
                Finding::of(is_near, format!("They are {own}."))
            }
            Predicate::Text(text) => match self.text_search.search(self.cx, window, text)? {
                Presence::Yes => Finding::SATISFIED,
                Presence::No(seen) => Finding::unsatisfied(seen),
                Presence::Unknown(why) => Finding::unknown(why),
            },
            _ => match self.locator.as_ref().zip(found).ok_or_else(|| Error::internal("No element is named."))? {
                (locator, Ok(found)) => check_element(self.cx, predicate, locator, found)?,
                (_, Err(error)) if error.code == Code::StaleRef => {
                    Finding::of(matches!(predicate, Predicate::Gone), &error.message)
                }
                (_, Err(error)) => return Err(error.clone()),
            },
        })
    }
}

fn check_element(cx: &CallContext, predicate: &Predicate, locator: &Locator, found: &Matches) -> Result<Finding> {
    let Matches { view, matches } = found;
    let index = match (predicate, &matches[..]) {
        (Predicate::Exists | Predicate::Gone, [_, ..]) => {
            let doubts: Option<Vec<_>> = matches.iter().map(|index| locator.doubt_about(view, *index)).collect();
            let proven = || Finding::of(matches!(predicate, Predicate::Exists), "It is there.");
            return Ok(doubts.and_then(|mut all| all.pop()).map_or_else(proven, Finding::unknown));
        }
        (_, []) if !view.is_searched() => return Err(incomplete_read(view)),
        (_, []) if locator.is_ref() && locator.is_for_text() => {
            return Ok(Finding::unknown("OCR no longer reads it there, which does not prove that it is gone."));
        }
        (_, [])
            if (locator.is_for_text() || view.is_treeless() && !view.is_complete())
                && let Some(gap) = gaps::all(cx, view, 0)?.notes.pop() =>
        {
            return Ok(Finding::unknown(gap));
        }
        (_, []) => return Ok(Finding::of(matches!(predicate, Predicate::Gone), "There is no such element.")),
        (_, [only]) => *only,
        _ => return Ok(Finding::unknown(format!("{} elements match; add --near or --nth.", matches.len()))),
    };
    if let Some(doubt) = locator.doubt_about(view, index) {
        return Ok(Finding::unknown(doubt));
    }
    let node = &view[index];
    let finding = match predicate {
        Predicate::Value(wanted) if node.is_ocr() && (view.text(index) != *wanted || wanted.is_empty()) => {
            Finding::unknown(format!("OCR reads {}.", brief(&view.text(index), 120)))
        }
        Predicate::Value(_) if node.is(States::SECURE) => Finding::unknown("A secure field is never read."),
        Predicate::Value(wanted) => {
            let (view, index) = cx.desktop.trees().with_content(view, index)?;
            if view.subtree(index).any(|inner| view[inner].unread > 0) && found.view.is_filtered() {
                return Err(incomplete_read(&view));
            }
            let value = cx.desktop.elements().whole_value(&view, index)?.unwrap_or_else(|| view.text(index));
            if value != *wanted && has_mark(&value) {
                return Ok(Finding::unknown(format!("It is {}, and a secret is never compared.", brief(&value, 120))));
            }
            let numeric = matches!(node.role, Role::Slider | Role::SpinButton | Role::Progress)
                && value.parse::<f64>().is_ok_and(|number| wanted.parse() == Ok(number));
            // A model that fills in every field may not have meant it.
            let advice = if wanted.is_empty() { " If it need not be empty, leave value_equals out." } else { "" };
            Finding::of(value == *wanted || numeric, format!("It is {}.{advice}", brief(&value, 120)))
        }
        Predicate::State(state) => match state.of(node) {
            // Many windows show none while they are in the background, and some custom fields never do.
            Some(false) if matches!(state, ElementState::Focused) && view.focused().is_none() => {
                Finding::unknown("The app does not say which element has the focus.")
            }
            Some(holds) => Finding::of(holds, format!("It is not {state}.")),
            None if node.is_ocr() => Finding::unknown("OCR reads no states."),
            None => Finding::unknown(format!("A {} has no such state.", node.role)),
        },
        _ => return Err(Error::internal("That predicate is not about an element.")),
    };
    // The unread part may hold a second match. Only a selector by identifier that finds the wanted value rules that out,
    // and only if the app answered in time.
    let identified = matches!(predicate, Predicate::Value(_))
        && finding.status == Status::Satisfied
        && locator.is_identifier(&node.identifier)
        && !cx.deadline().passed();
    if view.is_searched() || locator.is_ref() || identified { Ok(finding) } else { Err(incomplete_read(view)) }
}

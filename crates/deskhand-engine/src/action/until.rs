//! `--until` and `--until-gone`.

use crate::context::CallContext;
use crate::locate::{Locator, Matches, gaps};
use crate::protocol::args::{ActionArgs, ScopeArgs};
use crate::tree::view::OcrState;
use deskhand_model::{Code, Error, ErrorKind, Result, States, Window};
use std::cell::{Cell, RefCell};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(40);

pub struct Conditions(Vec<Condition>);

struct Condition {
    locator: Locator,
    present: bool,
    /// If it held before the action, its holding afterwards shows nothing.
    held_before: bool,
    /// OCR has read a match, or has failed and so may have missed one. Then not finding one proves nothing.
    was_drawn: Cell<bool>,
    /// A match was in a tree, which then also tells that it has gone.
    was_described: Cell<bool>,
    /// Why the latest search proved nothing.
    doubt: RefCell<Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Until {
    /// There is no condition, or all held before the action.
    NoEvidence,
    Reached,
    TimedOut,
}

impl Conditions {
    /// `windows` are those of the app, before the action.
    pub fn new(cx: &CallContext, args: &ActionArgs, windows: &[Window]) -> Result<Self> {
        let mut all = Vec::new();
        for (address, present) in [(&args.until, true), (&args.until_gone, false)] {
            if let Some(address) = address {
                let locator = Locator::new(cx, &address.0, &ScopeArgs::default())?;
                let condition = Condition {
                    present,
                    held_before: false,
                    was_drawn: Cell::new(locator.is_ref() && locator.is_for_text()),
                    was_described: Cell::default(),
                    locator,
                    doubt: RefCell::default(),
                };
                // A doubtful reading that becomes a sure one is no news.
                let held_before = condition.holds(cx, windows)? || (present && condition.was_drawn.get());
                all.push(Condition { held_before, ..condition });
            }
        }
        Ok(Self(all))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Why conditions that may be met could not be proven.
    pub fn doubts(&self) -> Vec<String> {
        self.0.iter().filter_map(|condition| condition.doubt.take()).collect()
    }

    pub fn wait(&self, cx: &CallContext, window: &Window) -> Result<Until> {
        /// Left for a last read, which shows what happened instead.
        const RESERVE: Duration = Duration::from_millis(300);
        if self.is_empty() {
            return Ok(Until::NoEvidence);
        }
        let left = cx.deadline().left();
        let all_hold = || {
            let windows = cx.desktop.related_windows(window)?;
            self.0.iter().try_fold(true, |all, condition| Ok(all && condition.holds(cx, &windows)?))
        };
        Ok(match cx.deadline().at_most(left - RESERVE.min(left / 3)).until(POLL, all_hold)? {
            false => Until::TimedOut,
            true if self.0.iter().all(|condition| condition.held_before) => Until::NoEvidence,
            true => Until::Reached,
        })
    }
}

impl Until {
    pub fn error(self) -> Option<Error> {
        let hint = "Run `deskhand see`, or wait longer with `deskhand verify`.";
        let message = "The condition of --until or --until-gone was not met in time.";
        (self == Self::TimedOut).then(|| Code::Timeout.error(message, hint).kind(ErrorKind::Until))
    }
}

impl Condition {
    /// Whether it is met, in any window of the app.
    fn holds(&self, cx: &CallContext, windows: &[Window]) -> Result<bool> {
        let mut proven_absent = true;
        self.doubt.take();
        for window in windows.iter().filter(|window| self.locator.window().is_none_or(|own| own == window.id)) {
            match self.locator.search(cx, window, cx.desktop.has_sent()) {
                Ok(Matches { view, matches }) => {
                    let is_unread = matches!(view.ocr, OcrState::Failed(_)) && self.locator.is_for_text();
                    let is_drawn = is_unread || matches.iter().any(|index| view[*index].is_ocr());
                    self.was_drawn.update(|earlier| earlier || is_drawn);
                    self.was_described.update(|earlier| earlier || (!matches.is_empty() && !is_drawn));
                    let doubts: Option<Vec<_>> =
                        matches.iter().map(|own| self.locator.doubt_about(&view, *own)).collect();
                    let Some(mut doubts) = doubts else { return Ok(self.present) };
                    let has_opaque = (0..view.len()).any(|index| view[index].is(States::OPAQUE));
                    if !self.present && self.was_drawn.get() && (has_opaque || is_unread) {
                        doubts.insert(0, "OCR cannot prove that a text is gone; wait for one that comes.".into());
                    }
                    proven_absent &= view.is_complete() && doubts.is_empty();
                    // What was never seen may have come and gone quickly, so this is said and holds nothing up.
                    let is_unseen = !self.present && !self.was_described.get() && self.locator.is_for_text();
                    if is_unseen && proven_absent && cx.desktop.has_sent() && gaps::has_opaque(cx, &view) {
                        doubts.push("The text of --until-gone was never found, and could be in an opaque area.".into());
                    }
                    self.doubt.replace(doubts.pop().or(self.doubt.take()));
                }
                Err(error) if matches!(error.code, Code::StaleRef | Code::WindowNotFound) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(!self.present && proven_absent)
    }
}

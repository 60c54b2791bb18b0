//! Decides whether the pixels of an opaque area show that an input had an effect. It is given frames, and neither
//! captures nor sleeps.
//!
//! A change counts if it is more than a caret or a ring, came promptly, is not near anything that changes by itself, and
//! stays for longer than the tick of a clock. It must differ both from the area as we found it and from the area with our
//! pointer in it, and still be there when our pointer and focus have gone. One that is away from the pointer is more
//! likely to be a coincidence, and has to meet more.

use super::evidence::PROMPT;
use super::settle::{BUSY_DISCOUNT, RESPONSE_TIMEOUT};
use crate::picture::change::Frame;
use crate::session::pixel_history::Places;
use crate::session::volatility::QUIET_AFTER;
use deskhand_model::{InWindow, Point, Rect};
use std::time::Duration;

/// In place of `PROMPT`, where something else may well be about to change.
const AT_ONCE: Duration = Duration::from_millis(60);
/// How long a change must stay in a place that has been put to the test before. A pressed button comes up sooner.
const BRIEFLY: Duration = Duration::from_millis(400);
/// Changes this close are in one site, as the digits of a clock, the lines of a log and the steps of a sprite are.
const NEAR: i32 = 12;
/// A change this close to the pointer is of what was clicked.
const AT_POINTER: i32 = 24;
/// One frame vouches for no more than this, since a stalled machine changes nothing and is not quiet for that.
const MAX_STEP: Duration = Duration::from_millis(250);
/// A site that has changed this often changes all the time, so its changing together with another says nothing.
const CONSTANTLY: usize = 4;

pub struct PixelJudge {
    before: Vec<Frame>,
    /// The last frame with a change of content. Slow growth adds up against it, and a blinking caret does not.
    changed: Frame,
    /// The last frame that can only show what came promptly.
    prompt: Option<Frame>,
    /// Where popups have been.
    hidden: Vec<Rect<InWindow>>,
    known: Places,
    /// `None` for keys.
    pointer: Option<Point<InWindow>>,
    allowed: Duration,
    elapsed: Duration,
    /// For how long the app had been idle since the input, at the last frame.
    idle_time: Duration,
    sites: Vec<Site>,
    /// Where the last frame differs from those before the input, and did so promptly.
    standing: Vec<Rect<InWindow>>,
}

struct Site {
    bounds: Rect<InWindow>,
    /// When it was seen to change.
    times: Vec<Duration>,
    was_noisy: bool,
    came_at_once: bool,
}

impl Site {
    fn is_restless(&self) -> bool {
        self.was_noisy || self.last_change() > RESPONSE_TIMEOUT
    }

    fn last_change(&self) -> Duration {
        self.times.last().copied().unwrap_or_default()
    }

    /// Whether it first changed when any response was over.
    fn is_newcomer(&self) -> bool {
        !self.was_noisy && self.times.first().is_some_and(|first| *first > RESPONSE_TIMEOUT)
    }
}

impl PixelJudge {
    /// `found` is the area before our pointer came, and `ready` just before the input. `is_awaited` means that the
    /// response to an earlier input may be yet to come.
    pub fn new(found: Frame, ready: Frame, known: Places, pointer: Option<Point<InWindow>>, is_awaited: bool) -> Self {
        let mut judge = Self {
            changed: ready.clone(),
            before: vec![found, ready],
            prompt: None,
            hidden: Vec::new(),
            allowed: if is_awaited || !known.noisy.is_empty() { AT_ONCE } else { PROMPT },
            elapsed: Duration::ZERO,
            idle_time: Duration::ZERO,
            sites: Vec::new(),
            standing: Vec::new(),
            known,
            pointer,
        };
        for bounds in judge.known.noisy.clone() {
            judge.add(Site { bounds, times: Vec::new(), was_noisy: true, came_at_once: false });
        }
        judge
    }

    /// Whether what is seen for the first time in the next frame has come promptly.
    pub fn is_early(&self) -> bool {
        self.idle_time <= self.allowed && self.elapsed <= RESPONSE_TIMEOUT
    }

    pub fn hide(&mut self, popup: Rect<InWindow>) {
        if !self.hidden.contains(&popup) {
            self.hidden.push(popup);
        }
    }

    /// Takes in a frame that was taken `step` after the last one, or after the input. `busy` means that the app was at work.
    pub fn record(&mut self, frame: Frame, step: Duration, busy: bool) {
        let (is_early, came_at_once) = (self.is_early(), self.idle_time <= AT_ONCE);
        // An app that animates is always at work, and not on our input.
        let is_delayed = busy && self.sites.iter().all(|site| site.times.len() < CONSTANTLY);
        self.idle_time += step / if is_delayed { BUSY_DISCOUNT } else { 1 };
        self.elapsed += step.min(MAX_STEP);
        let patches = frame.difference(&[&self.changed], &self.hidden).patches();
        if is_early {
            self.prompt = Some(frame.clone());
        }
        if !patches.is_empty() {
            self.standing = self.standing_in(&frame);
            self.changed = frame;
        }
        for bounds in patches {
            self.add(Site { bounds, times: vec![self.elapsed], was_noisy: false, came_at_once });
        }
    }

    fn add(&mut self, mut site: Site) {
        while let Some(near) = self.sites.iter().position(|own| own.bounds.grown(NEAR).intersect(site.bounds).is_some())
        {
            let Site { bounds, times, was_noisy, came_at_once } = self.sites.swap_remove(near);
            (site.bounds, site.was_noisy) = (site.bounds.union(bounds), site.was_noisy || was_noisy);
            site.came_at_once |= came_at_once;
            site.times.extend(times);
        }
        site.times.sort();
        site.times.dedup();
        self.sites.push(site);
    }

    fn standing_in(&self, frame: &Frame) -> Vec<Rect<InWindow>> {
        let Some(prompt) = &self.prompt else { return Vec::new() };
        let before: Vec<_> = self.before.iter().collect();
        frame.difference(&before, &self.hidden).and(&prompt.difference(&before, &self.hidden)).patches()
    }

    /// The sites that have come to rest with one of these changes in them.
    fn responses<'a>(&'a self, standing: &'a [Rect<InWindow>]) -> impl Iterator<Item = &'a Site> {
        let mut arrivals: Vec<_> =
            self.sites.iter().filter(|site| site.is_newcomer()).map(|site| site.times[0]).collect();
        arrivals.sort();
        arrivals.dedup();
        // Something turns up in one new place after another, so it may have done so just after the input too.
        let roams = arrivals.len() > 1;
        // What jumps leaves one place for good at the moment that it comes to another.
        let keeps_bad_company = |site: &Site| {
            let mut occasional =
                self.sites.iter().filter(|other| other.is_restless() && other.times.len() < CONSTANTLY);
            occasional.any(|other| site.times.iter().all(|time| other.times.contains(time)))
        };
        self.sites.iter().filter(move |site| {
            !roams
                && !site.is_restless()
                && !keeps_bad_company(site)
                && self.is_plausible(site)
                && touches(standing, site.bounds)
        })
    }

    fn is_at_pointer(&self, place: Rect<InWindow>) -> bool {
        self.pointer.is_some_and(|pointer| place.grown(AT_POINTER).contains(pointer))
    }

    fn is_plausible(&self, site: &Site) -> bool {
        let is_timely = site.came_at_once || self.pointer.is_none() || touches(&self.known.responsive, site.bounds);
        self.is_at_pointer(site.bounds) || (is_timely && !touches(&self.known.suspect, site.bounds.grown(NEAR)))
    }

    fn has_stayed(&self, site: &Site) -> bool {
        let is_tested = touches(&self.known.responsive, site.bounds);
        let is_calm = !self.sites.iter().any(Site::is_restless);
        let newcomers = self.sites.iter().filter(|other| other.is_newcomer()).map(|other| other.times[0]);
        let since = newcomers.fold(site.last_change(), Duration::max);
        self.elapsed >= since + if is_tested && is_calm { BRIEFLY } else { QUIET_AFTER }
    }

    /// Whether something has changed as a response would, and stayed.
    pub fn has_response(&self) -> bool {
        self.responses(&self.standing).any(|site| self.has_stayed(site))
    }

    /// Whether more frames could yet show a response.
    pub fn is_undecided(&self) -> bool {
        !self.has_response() && (self.is_early() || self.responses(&self.standing).next().is_some())
    }

    /// What the frames have shown, given one from after our pointer and focus have gone. The input has had an effect if a
    /// place was responsive.
    pub fn conclude(&self, last: &Frame) -> Places {
        let standing = self.standing_in(last);
        let lasting = self.responses(&standing).filter(|site| self.has_stayed(site));
        let responsive: Vec<_> = lasting.map(|site| site.bounds).collect();
        Places { suspect: self.suspects(last, &standing, &responsive), responsive, noisy: self.noise() }
    }

    /// A clock that ticks every few seconds is seen only once in an action. A prompt change clears a suspect place, which
    /// leaves only two coincidences in a row to be taken for an effect.
    fn suspects(
        &self,
        last: &Frame,
        standing: &[Rect<InWindow>],
        responsive: &[Rect<InWindow>],
    ) -> Vec<Rect<InWindow>> {
        let (cleared, mut suspects): (Vec<_>, Vec<_>) =
            self.known.suspect.iter().partition(|place| touches(standing, place.grown(NEAR)));
        let mut changes = last.difference(&Vec::from_iter(&self.before), &self.hidden).patches();
        changes.retain(|own| {
            !self.is_at_pointer(*own) && !touches(responsive, *own) && !touches(&cleared, own.grown(NEAR))
        });
        suspects.retain(|place| !changes.iter().any(|own| own.encloses(*place)));
        [suspects, changes].concat()
    }

    /// The places that have kept changing. One late change may be a slow response.
    fn noise(&self) -> Vec<Rect<InWindow>> {
        let keeps_changing = |site: &&Site| site.last_change() > RESPONSE_TIMEOUT && site.times.len() > 1;
        self.sites.iter().filter(keeps_changing).map(|site| site.bounds).collect()
    }
}

fn touches(places: &[Rect<InWindow>], place: Rect<InWindow>) -> bool {
    places.iter().any(|own| own.intersect(place).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::change::tests::{frame, within};

    /// One of several words, at a place.
    fn word(x: i32, y: i32, (left, top): (i32, i32), which: i32) -> bool {
        within(x, y, [left, top, 30, 10]) && (x + y + which) % 5 == 0
    }

    /// `scene` tells what is inked at a time from the input, in ms. The pointer comes at -50, and leaves at the end.
    fn confirms(known: Places, scene: impl Fn(i32, i32, i32) -> bool) -> bool {
        !judged(known, None, scene).responsive.is_empty()
    }

    fn judged(known: Places, pointer: Option<Point<InWindow>>, scene: impl Fn(i32, i32, i32) -> bool) -> Places {
        const STEP: i32 = 50;
        let at = |time: i32| frame(|x, y| scene(x, y, time));
        let (mut judge, mut time) = (PixelJudge::new(at(-60), at(-1), known, pointer, false), 0);
        while judge.is_undecided() {
            time += STEP;
            judge.record(at(time), Duration::from_millis(STEP as u64), false);
        }
        judge.conclude(&at(time + 1))
    }

    fn response(x: i32, y: i32, time: i32) -> bool {
        word(x, y, (250, 180), i32::from(time > 0))
    }

    #[test]
    fn a_change_counts_only_if_it_is_prompt_and_stays() {
        assert!(confirms(Places::default(), response));
        assert!(!confirms(Places::default(), |x, y, time| response(x, y, time - 400)));
        assert!(!confirms(Places::default(), |x, y, time| time < 900 && response(x, y, time)
            || time >= 900 && response(x, y, 0)));
    }

    #[test]
    fn hovering_and_pressing_are_no_evidence() {
        let button = |x, y| within(x, y, [20, 20, 80, 24]);
        let frames_take = |time: i32| time % 50 == 0;
        assert!(!confirms(Places::default(), |x, y, time| button(x, y) && time > -50));
        assert!(!confirms(Places::default(), |x, y, time| button(x, y) && (1..200).contains(&time)));
        // The release takes the highlight away, although the pointer is still there.
        assert!(!confirms(Places::default(), |x, y, time| button(x, y) && (-50..0).contains(&time)));
        // A tooltip that the app draws itself, and that goes with the pointer.
        assert!(!confirms(Places::default(), |x, y, time| word(x, y, (20, 50), 0) && time > 0 && frames_take(time)));
    }

    type Scene = fn(i32, i32, i32) -> bool;

    /// Each changes just after the input.
    const NOISES: [(&str, Scene); 6] = [
        ("clock", |x, y, time| word(x, y, (20, 20), (time + 930) / 1000)),
        ("spinner", |x, y, time| word(x, y, (20, 20), (time + 100) / 50)),
        ("progress", |x, y, time| within(x, y, [20, 20, (time + 100) / 20, 8])),
        ("log", |x, y, time| (0..(time + 930) / 500).any(|line| word(x, y, (20, 20 + 14 * line), line))),
        ("sprite", |x, y, time| word(x, y, (20 + (time + 100) / 15, 20), 0)),
        ("jumper", |x, y, time| word(x, y, (20, 20 + 40 * ((time + 930) / 1000)), 0)),
    ];

    #[test]
    fn what_changes_by_itself_is_no_evidence_and_hides_none() {
        for (name, noise) in NOISES {
            assert!(!confirms(Places::default(), noise), "{name}");
            assert!(confirms(Places::default(), |x, y, time| noise(x, y, time) || response(x, y, time)), "{name}");
        }
    }

    #[test]
    fn what_turns_up_all_over_is_no_evidence() {
        let star = |x, y, number: i32| word(x, y, (number % 5 * 60, number / 5 * 40), 0);
        assert!(!confirms(Places::default(), |x, y, time| (0..(time + 780) / 400).any(|number| star(x, y, number))));
    }

    #[test]
    fn a_place_that_has_changed_by_itself_before_is_no_evidence() {
        let known = Places { noisy: vec![Rect::new(240, 180, 6, 10)], ..Places::default() };
        assert!(!confirms(known, response));
    }

    #[test]
    fn a_change_away_from_the_pointer_must_come_at_once() {
        let counts = |x: i32, delay: i32| {
            let scene = |x, y, time| response(x, y, time - delay);
            !judged(Places::default(), Some(Point::new(x, 180)), scene).responsive.is_empty()
        };
        assert_eq!([counts(20, 0), counts(20, 120), counts(240, 120)], [true, false, true]);
    }
}

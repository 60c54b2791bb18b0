//! Decides whether typed text shows in an opaque area. OCR may miss it, so nothing here says that it does not.

use crate::picture::change::Frame;
use crate::tree::ocr::layout::{Run, lines};
use crate::tree::ocr::lookalike::shape;
use deskhand_model::{InWindow, OnScreen, Rect, TextRun};

/// An area at one moment, with each character that was read in it and its place, in reading order.
pub struct Reading {
    pub frame: Frame,
    characters: Vec<Character>,
}

struct Character {
    value: char,
    place: Rect<InWindow>,
    /// It follows a space, or begins a run.
    starts_word: bool,
}

/// How well a text was read back. Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Missing,
    Lookalike,
    Exact,
}

/// The characters of a text but for its spaces, each with its index and whether it starts a word.
fn unspaced(text: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let pairs = text.chars().zip(" ".chars().chain(text.chars())).enumerate();
    pairs.filter(|(_, (own, _))| !own.is_whitespace()).map(|(index, (own, last))| (index, own, last.is_whitespace()))
}

impl Reading {
    pub fn new(frame: Frame, runs: &[TextRun], window: Rect<OnScreen>) -> Self {
        let ordered = lines(runs.iter().filter_map(|run| Run::new(run, window)).collect()).into_iter().flatten();
        let mut characters = Vec::new();
        for run in ordered.filter_map(|own| runs.iter().find(|run| run.bounds.in_window(window) == own.bounds)) {
            let ends = run.edges.iter().copied().skip(1).chain([run.bounds.right()]);
            let place = |(left, right): (&i32, i32)| Rect::new(*left, run.bounds.y, right - left, run.bounds.height);
            let places: Vec<_> = run.edges.iter().zip(ends).map(|edges| place(edges).in_window(window)).collect();
            let character = |(index, value, starts_word)| {
                Some(Character { value, place: *places.get::<usize>(index)?, starts_word })
            };
            characters.extend(unspaced(&run.text).filter_map(character));
        }
        Self { frame, characters }
    }

    /// A gap may be added, since a terminal wraps its lines. None may be missing, since a field may refuse spaces.
    fn occurrences(&self, text: &str) -> impl Iterator<Item = &[Character]> {
        let wanted: Vec<_> = unspaced(text).collect();
        self.characters.windows(wanted.len().max(1)).filter(move |read| {
            // A caret after a text that was cut short would pass for its last character.
            let ends_in_caret = read[read.len() - 1].value == '|' && wanted.last().is_none_or(|last| last.1 != '|');
            let pairs = read.iter().zip(&wanted);
            !ends_in_caret
                && pairs.clone().all(|(own, wanted)| shape(own.value) == shape(wanted.1))
                && pairs.skip(1).all(|(own, wanted)| own.starts_word || !wanted.2)
        })
    }

    /// How a text shows, if it does so once more than before and in pixels that have changed. So neither a text that has
    /// only scrolled nor a new misreading counts.
    pub fn newly_shows(&self, text: &str, before: &Self) -> Likeness {
        let changed = self.frame.difference(&[&before.frame], &[]);
        let is_new =
            |read: &&[Character]| 4 * read.iter().filter(|own| changed.touches(own.place)).count() > 3 * read.len();
        let is_more = self.occurrences(text).count() > before.occurrences(text).count();
        let is_exact = |read: &[Character]| read.iter().map(|own| own.value).eq(unspaced(text).map(|own| own.1));
        let likeness = |read| if is_exact(read) { Likeness::Exact } else { Likeness::Lookalike };
        self.occurrences(text).filter(|_| is_more).filter(is_new).map(likeness).min().unwrap_or(Likeness::Missing)
    }

    /// Whether it has a text, and nothing else but a caret.
    pub fn shows_only(&self, text: &str) -> bool {
        self.occurrences(text).next().is_some_and(|read| {
            let rest = &self.characters[read.len()..];
            read[0].place == self.characters[0].place && matches!(rest, [] | [Character { value: '|', .. }])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::change::tests::shaded;

    /// A terminal that draws `drawn`, in which OCR reads `read`.
    fn reading(drawn: &str, read: &str) -> Reading {
        let cell = |x: i32, y: i32| drawn.lines().nth(y as usize / 20)?.chars().nth(x as usize / 10);
        let frame = shaded(|x, y| if cell(x, y).is_some_and(|own| own as i32 >> (x % 10) & 1 == 1) { 0 } else { 255 });
        let run = |(line, text): (i32, &str)| TextRun {
            text: text.into(),
            bounds: Rect::new(0, 20 * line, 10 * text.len() as i32, 12),
            edges: (0..).step_by(10).take(text.len()).collect(),
            is_doubtful: false,
        };
        Reading::new(frame, &(0..).zip(read.lines()).map(run).collect::<Vec<_>>(), Rect::default())
    }

    fn shows(text: &str, before: &str, after: &str) -> bool {
        reading(after, after).newly_shows(text, &reading(before, before)) == Likeness::Exact
    }

    #[test]
    fn typed_text_must_be_new_and_whole() {
        assert!(shows("make all", "$ make all\n$", "$ make all\n$ make all"));
        assert!(shows("make all", "$", "$ make a\nll"));
        assert!(!shows("make all", "a\n$ make all\n$", "$ make all\n$\nb"));
        assert!(!shows("make all", "$", "$ make al"));
        assert!(!shows("make all", "$", "$ make al|"));
        assert!(!shows("make all", "$", "$ MAKE ALL"));
        assert!(!shows("make all", "$", "$ makeall"));
    }

    #[test]
    fn lookalikes_count_and_a_new_misreading_does_not() {
        assert_eq!(reading("$ ls -l", "$ 1s -1").newly_shows("ls -l", &reading("$", "$")), Likeness::Lookalike);
        assert_eq!(reading("rnake\nx", "make\nx").newly_shows("make", &reading("rnake", "rnake")), Likeness::Missing);
    }

    #[test]
    fn a_value_has_nothing_beside_it() {
        let only = ["42", "42|", "421", "142", "4"].map(|read| reading(read, read).shows_only("42"));
        assert_eq!(only, [true, true, false, false, false]);
    }
}

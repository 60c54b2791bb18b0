//! Replaces the values of secrets with marks that name them.

use super::find::{Folded, Spelling, common_runs, near_matches};
use serde_json::Value;
use std::ops::Range;

/// How the marks begin. The secret's name and a bracket follow.
pub const WHOLE_MARK: &str = "[secret:";
const PART_MARK: &str = "[part of secret:";

/// A shorter value turns up by chance, and so is masked only as it was written.
const DISTINCTIVE: usize = 6;
/// In ordinary text, a shorter part of a value may be a word, and masking it would give that word away.
const SHORTEST_PART: usize = 10;
/// Folding takes twenty times the memory of a text.
const MAX_FOLDED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Masks(Vec<Mask>);

struct Mask {
    name: String,
    value: String,
    folded: Vec<char>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Search<'a> {
    /// For each value, or most of it.
    Plain,
    /// In a field that the secret with this name was typed into. The field may have cut it, or keys have edited it.
    Edited(&'a str),
    /// In what OCR has read.
    Drawn,
}

struct Span<'a> {
    bytes: Range<usize>,
    name: &'a str,
    is_whole: bool,
}

/// Where each mark of a text lies, in characters: in the text as the app has it, and as it is shown.
#[derive(Default)]
pub struct Offsets(Vec<[Range<usize>; 2]>);

fn mark(name: &str, is_whole: bool) -> String {
    format!("{}{name}]", if is_whole { WHOLE_MARK } else { PART_MARK })
}

pub fn has_mark(text: &str) -> bool {
    text.contains(WHOLE_MARK) || text.contains(PART_MARK)
}

impl Masks {
    /// From names and values.
    pub fn new<'a>(secrets: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mask = |(name, value): (&str, &str)| Mask {
            name: name.into(),
            value: value.into(),
            folded: Folded::new(value, Spelling::Plain).characters,
        };
        Self(secrets.map(mask).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that can be looked for in our own words, where a short value would match a part of a ref or a role.
    pub fn distinctive(mut self) -> Self {
        self.0.retain(|mask| mask.value.chars().count() >= DISTINCTIVE);
        self
    }

    /// The characters of the longest value.
    pub fn longest(&self) -> usize {
        self.0.iter().map(|mask| mask.value.chars().count()).max().unwrap_or(0)
    }

    pub fn mask(&self, text: &mut String) {
        self.mask_by(text, Search::Plain);
    }

    pub fn mask_by(&self, text: &mut String, search: Search) -> Offsets {
        replace(text, 0, &self.spans(text, search))
    }

    /// For texts that are read one after another, so that a value may begin in one and end in a later one.
    pub fn mask_across(&self, mut texts: Vec<&mut String>, search: Search) {
        if self.is_empty() {
            return;
        }
        let (spans, mut start) = (self.spans(&texts.iter().map(|text| text.as_str()).collect::<String>(), search), 0);
        for text in &mut texts {
            let length = text.len();
            replace(text, start, &spans);
            start += length;
        }
    }

    /// Masks every text, key and number in it, but for the pictures of a result.
    pub fn mask_json(&self, value: &mut Value) {
        match value {
            _ if self.is_empty() => {}
            Value::String(text) => self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => {
                let is_picture = fields.contains_key("mime_type") && fields.contains_key("width");
                for (mut key, mut field) in std::mem::take(fields) {
                    if !(is_picture && key == "data") {
                        self.mask_json(&mut field);
                    }
                    self.mask(&mut key);
                    fields.insert(key, field);
                }
            }
            Value::Number(number) if let Some(mask) = self.0.iter().find(|own| own.value == number.to_string()) => {
                *value = mark(&mask.name, true).into();
            }
            _ => {}
        }
    }

    /// In order, and none overlapping another.
    fn spans(&self, text: &str, search: Search) -> Vec<Span<'_>> {
        if self.is_empty() || text.is_empty() {
            return Vec::new();
        }
        let spellings: &[Spelling] = match search {
            _ if text.len() > MAX_FOLDED_BYTES => &[],
            Search::Drawn => &[Spelling::Drawn],
            _ if text.contains(['%', '&', '\\']) => &[Spelling::Plain, Spelling::Escaped],
            _ => &[Spelling::Plain],
        };
        let folded: Vec<_> = spellings.iter().map(|spelling| Folded::new(text, *spelling)).collect();
        let mut found: Vec<_> = self.0.iter().flat_map(|mask| mask.spans(text, &folded, search)).collect();
        // A text may be masked twice, and a value may be a part of a mark.
        if has_mark(text) {
            let marks = self.0.iter().flat_map(|mask| [true, false].map(|is_whole| mark(&mask.name, is_whole)));
            for own in marks.flat_map(|mark| places(text, &mark).collect::<Vec<_>>()) {
                found.retain(|span| span.bytes.start < own.start || own.end < span.bytes.end);
            }
        }
        found.sort_by_key(|span| span.bytes.start);
        found.dedup_by(|next, last| {
            let overlaps = next.bytes.start < last.bytes.end;
            if overlaps {
                if (next.is_whole, next.bytes.len()) > (last.is_whole, last.bytes.len()) {
                    (last.name, last.is_whole) = (next.name, next.is_whole);
                }
                last.bytes.end = last.bytes.end.max(next.bytes.end);
            }
            overlaps
        });
        found
    }
}

impl Mask {
    fn spans(&self, text: &str, folded: &[Folded], search: Search) -> Vec<Span<'_>> {
        let span = |bytes, is_whole| Span { bytes, name: &self.name, is_whole };
        let mut spans: Vec<_> = places(text, &self.value).map(|bytes| span(bytes, true)).collect();
        let drawn = (search == Search::Drawn).then(|| Folded::new(&self.value, Spelling::Drawn).characters);
        let value = drawn.as_ref().unwrap_or(&self.folded);
        let shortest = match value.len() {
            length if search == Search::Edited(&self.name) => (length / 2).clamp(2, 4),
            length if length < DISTINCTIVE => return spans,
            // Someone who has to know this much of a value learns little by trying which next character is masked.
            length => (3 * length).div_ceil(4).max(SHORTEST_PART).min(length),
        };
        // Folding drops these, and a part may end in one.
        let part_end = |end: usize| text.len() - text[end..].trim_start_matches(['\\', '+']).len();
        for text in folded {
            let runs = common_runs(&text.characters, value, shortest);
            spans.extend(runs.iter().map(|run| match run.len() == value.len() {
                true => span(text.bytes(run), true),
                false => span(text.bytes(run).start..part_end(text.bytes(run).end), false),
            }));
            if search == Search::Drawn {
                let misread = near_matches(&text.characters, value, value.len() / 4);
                spans.extend(misread.iter().map(|run| span(text.bytes(run), true)));
            }
        }
        spans
    }
}

fn places(text: &str, part: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(part).map(|(start, found)| start..start + found.len())
}

/// The spans count from `start` bytes before the text.
fn replace(text: &mut String, start: usize, spans: &[Span]) -> Offsets {
    let (mut masked, mut offsets, mut done) = (String::new(), Offsets::default(), 0);
    for span in spans {
        let [from, to] = [span.bytes.start, span.bytes.end].map(|at| at.saturating_sub(start).min(text.len()));
        if from < to {
            let (kept, mark) = (&text[done..from], mark(span.name, span.is_whole));
            let ends = offsets.0.last().map_or([0, 0], |[real, shown]| [real.end, shown.end]);
            let [real, shown] = ends.map(|end| end + kept.chars().count());
            offsets.0.push([real..real + text[from..to].chars().count(), shown..shown + mark.chars().count()]);
            masked.extend([kept, &mark]);
            done = to;
        }
    }
    if done > 0 {
        *text = masked + &text[done..];
    }
    offsets
}

impl Offsets {
    pub fn shown(&self, real: Range<usize>) -> Range<usize> {
        translate(real, self.0.iter().map(|[real, shown]| (real, shown)))
    }

    pub fn real(&self, shown: Range<usize>) -> Range<usize> {
        translate(shown, self.0.iter().map(|[real, shown]| (shown, real)))
    }
}

/// A range that ends inside a secret takes all of it, and a caret goes to its end.
fn translate<'a>(
    range: Range<usize>,
    pairs: impl Iterator<Item = (&'a Range<usize>, &'a Range<usize>)> + Clone,
) -> Range<usize> {
    let place = |at: usize, is_start: bool| match pairs.clone().take_while(|(from, _)| from.start < at).last() {
        None => at,
        Some((from, to)) if at < from.end && is_start => to.start,
        Some((from, to)) => to.end + at.saturating_sub(from.end),
    };
    place(range.start, !range.is_empty())..place(range.end, false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const VALUE: &str = r#"Tr0ub "é" 4&dor\+x"#;

    fn masked(value: &str, text: &str, search: Search) -> String {
        let mut text = text.into();
        Masks::new([("pw", value)].into_iter()).mask_by(&mut text, search);
        text
    }

    #[test]
    fn a_value_is_found_however_it_is_spelled() {
        for spelled in [
            VALUE,
            r#"TR0UB "É" 4&DOR\+X"#,
            "Tr0ub \"e\u{301}\"\u{a0}4&d\nor\\+x",
            "Tr0ub+%22%C3%A9%22+4%26dor%5C%2Bx",
            r#"Tr0ub &quot;é&#34; 4&amp;dor\+x"#,
            r#"Tr0ub \"\u00e9\" 4&dor\\+x"#,
        ] {
            assert_eq!(masked(VALUE, &format!("a={spelled};"), Search::Plain), "a=[secret:pw];", "{spelled}");
        }
    }

    #[test]
    fn a_short_part_is_masked_only_in_the_field_that_it_was_typed_into() {
        let shown = |text, search| masked("Password-2027!x", text, search);
        assert_eq!(shown("Password", Search::Plain), "Password");
        assert_eq!(shown("Password-202…", Search::Plain), "[part of secret:pw]…");
        assert_eq!(shown("Pass, 027!", Search::Edited("pw")), "[part of secret:pw], [part of secret:pw]");
        assert_eq!(shown("Pass", Search::Edited("other")), "Pass");
    }

    #[test]
    fn a_misread_value_is_masked_and_its_neighbours_are_not() {
        let read = "Key: k0la-rnango 77, k0la-mango77 kiwi";
        assert_eq!(masked("kO1a-mango77", read, Search::Drawn), "Key: [secret:pw], [secret:pw] kiwi");
    }

    #[test]
    fn offsets_step_over_a_mark() {
        let offsets = Masks::new([("pw", "abc")].into_iter()).mask_by(&mut "é abc z".into(), Search::Plain);
        assert_eq!([0..1, 6..7, 3..4, 3..3].map(|real| offsets.shown(real)), [0..1, 14..15, 2..13, 13..13]);
        assert_eq!([14..15, 4..6].map(|shown| offsets.real(shown)), [6..7, 2..5]);
    }

    #[test]
    fn a_mark_is_not_masked_again() {
        assert_eq!(masked("secret", "[secret:pw] secret", Search::Plain), "[secret:pw] [secret:pw]");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_text_keeps_a_value(value in r"[XY][XYé漢%&;+ \\4]{0,13}", around in prop::collection::vec(r"(X|é|%|%C3|%4|&|;|\\u|00| ){0,5}", 2..4)) {
            for search in [Search::Plain, Search::Edited("pw"), Search::Drawn] {
                prop_assert!(!masked(&value, &around.join(&value), search).contains(&value));
            }
        }
    }
}

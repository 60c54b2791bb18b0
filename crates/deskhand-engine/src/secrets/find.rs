//! Finds a value in a text that an app has wrapped, encoded, cut or drawn. These are pure functions of the texts.

use crate::tree::ocr::lookalike::shape;
use std::ops::Range;
use unicode_normalization::char::decompose_canonical;

/// A text without the differences that showing it may make, and the bytes that each character comes from.
#[derive(Default)]
pub struct Folded {
    pub characters: Vec<char>,
    sources: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Plain,
    /// With the escapes of addresses, HTML and JSON.
    Escaped,
    /// As OCR has read it.
    Drawn,
}

impl Folded {
    pub fn new(text: &str, spelling: Spelling) -> Self {
        let (mut folded, mut at) = (Self::default(), 0);
        while let Some(first) = text[at..].chars().next() {
            let (character, length) = match spelling {
                Spelling::Escaped if let Some(unescaped) = unescape(&text[at..]) => unescaped,
                Spelling::Drawn => (shape(first), first.len_utf8()),
                _ => (first, first.len_utf8()),
            };
            if !is_filler(character) {
                decompose_canonical(character, |part| folded.characters.extend(part.to_lowercase()));
                folded.sources.resize(folded.characters.len(), at..at + length);
            }
            at += length;
        }
        folded
    }

    pub fn bytes(&self, characters: &Range<usize>) -> Range<usize> {
        self.sources[characters.start].start..self.sources[characters.end - 1].end
    }
}

/// What wrapping, quoting and form encoding add, or put in place of a space. The text of UTF-16 has NULs.
fn is_filler(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(character, '+' | '\\' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{fffc}')
}

/// The character that a text begins with an escape of, and the length of that escape.
fn unescape(text: &str) -> Option<(char, usize)> {
    const LONGEST_ENTITY: usize = 10;
    let number = |digits: Range<usize>| u32::from_str_radix(text.get(digits)?, 16).ok();
    match text.as_bytes() {
        [b'%', ..] => {
            let byte = |at: usize| text.get(at..)?.starts_with('%').then(|| number(at + 1..at + 3))?;
            let bytes: Vec<_> = (0..4).map_while(|index| byte(3 * index)).map(|byte| byte as u8).collect();
            let character = bytes.utf8_chunks().next()?.valid().chars().next()?;
            Some((character, 3 * character.len_utf8()))
        }
        [b'&', ..] => {
            let entity = &text[..=text.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')?];
            html_escape::decode_html_entities(entity).parse().ok().map(|character| (character, entity.len()))
        }
        [b'\\', b'u', ..] => Some((char::from_u32(number(2..6)?)?, 6)),
        _ => None,
    }
}

/// The places where `text` has at least `length` consecutive characters of `value`.
pub fn common_runs(text: &[char], value: &[char], length: usize) -> Vec<Range<usize>> {
    let common =
        |pairs: &mut dyn Iterator<Item = (&char, &char)>| pairs.take_while(|(own, other)| own == other).count();
    // A run of that length holds one of these pieces whole.
    let (size, mut runs) = (length.div_ceil(2).max(1), Vec::new());
    for (piece, start) in value.chunks_exact(size).zip((0..).step_by(size)) {
        for (at, _) in text.windows(size).enumerate().filter(|(_, own)| *own == piece) {
            let before = common(&mut text[..at].iter().rev().zip(value[..start].iter().rev()));
            let run = at - before..at + common(&mut text[at..].iter().zip(&value[start..]));
            runs.extend(Some(run).filter(|run| run.len() >= length));
        }
    }
    runs
}

/// The places where `text` has `value` but for at most `errors` characters, by Sellers's algorithm.
pub fn near_matches(text: &[char], value: &[char], errors: usize) -> Vec<Range<usize>> {
    // For each start of the value: the fewest errors with which the text so far ends in it, and where that begins.
    let mut column: Vec<(usize, usize)> = (0..=value.len()).map(|count| (count, 0)).collect();
    let mut found: Vec<(usize, Range<usize>)> = Vec::new();
    for (end, character) in (1..).zip(text) {
        let mut diagonal = std::mem::replace(&mut column[0], (0, end));
        for (row, wanted) in (1..).zip(value) {
            let ways = [(diagonal, usize::from(character != wanted)), (column[row], 1), (column[row - 1], 1)];
            let best = ways.into_iter().map(|((cost, start), more)| (cost + more, start)).min().unwrap_or_default();
            diagonal = std::mem::replace(&mut column[row], best);
        }
        let (cost, start) = column[value.len()];
        match found.last_mut().filter(|(_, last)| start + errors < last.end) {
            _ if cost > errors => {}
            Some(last) if cost <= last.0 => *last = (cost, last.1.start.min(start)..end),
            Some(_) => {}
            None => found.push((cost, start..end)),
        }
    }
    found.into_iter().map(|(_, place)| place).filter(|place| !place.is_empty()).collect()
}

//! Text from apps and users, made safe to print: it can forge neither a row nor a terminal command.

use serde::{Serialize, Serializer};
use std::fmt;
use unicode_normalization::UnicodeNormalization;

pub fn escaped(text: &str, in_quotes: bool) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' if in_quotes => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '\r' => out.push_str("\\r"),
            // Line separators, and the marks that reorder or hide what follows.
            '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                out.extend(character.escape_unicode())
            }
            _ => out.push(character),
        }
    }
    out
}

/// Indents every line, so that none can be mistaken for a row of a result.
pub fn indented(text: &str) -> String {
    let lines =
        text.lines().map(|line| line.split('\t').map(|part| escaped(part, false)).collect::<Vec<_>>().join("\t"));
    lines.map(|line| format!("\n  {line}").trim_end_matches(' ').to_owned()).collect()
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text, true))
}

/// Quoted only where it could be taken for more than one word.
pub fn word(text: &str) -> String {
    let plain =
        !text.is_empty() && text.chars().all(|character| character.is_alphanumeric() || "-_.:+".contains(character));
    if plain { text.into() } else { brief(text, 80) }
}

/// The first `max_chars` characters, and how many are left out.
pub fn cut(text: &str, max_chars: usize) -> (&str, usize) {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => (&text[..end], text[end..].chars().count()),
        None => (text, 0),
    }
}

/// Quoted, and cut with a count.
pub fn brief(text: &str, max_chars: usize) -> String {
    let (kept, missing) = cut(text, max_chars);
    with_count(kept, missing)
}

/// The start of a text. In JSON it is that start, and in text it is quoted, with a count of what is left out.
#[derive(Clone, schemars::JsonSchema)]
#[schemars(with = "String", inline, description = "")]
pub struct Excerpt {
    kept: String,
    omitted: usize,
}

impl Excerpt {
    pub fn new(text: &str, max_chars: usize) -> Self {
        let (kept, omitted) = cut(text, max_chars);
        Self { kept: kept.into(), omitted }
    }

    /// Quoted, and cut shorter with an ellipsis.
    pub fn start(&self, max_chars: usize) -> String {
        match cut(&self.kept, max_chars) {
            (whole, 0) if self.omitted == 0 => quoted(whole),
            (start, _) => quoted(&format!("{start}…")),
        }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&with_count(&self.kept, self.omitted))
    }
}

impl Serialize for Excerpt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.kept.serialize(serializer)
    }
}

/// Names in quotes and between commas, or `none`.
pub fn name_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| brief(name.as_ref(), 60)).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

pub fn with_count(kept: &str, missing: usize) -> String {
    if missing == 0 { quoted(kept) } else { format!("{} (+{missing} chars)", quoted(kept)) }
}

/// Text as a person reads it: composed, with single spaces, and without what draws nothing or only an icon.
pub fn tidy(text: &str) -> String {
    let plain: String = match text.is_ascii() {
        true => text.into(),
        false => text.nfc().filter(|character| !is_unreadable(*character)).collect(),
    };
    let is_space = |character: char| character == ' ' || (!character.is_control() && character.is_whitespace());
    let words = |line: &str| line.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    plain.trim().split('\n').map(words).collect::<Vec<_>>().join("\n")
}

fn is_unreadable(character: char) -> bool {
    let sets_direction =
        matches!(character, '\u{61c}' | '\u{200e}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let marks_a_break = matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}');
    // Icon fonts keep their glyphs in the private use areas.
    let is_picture = matches!(character, '\u{fffc}' | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
    sets_direction || marks_a_break || is_picture
}

/// A script with no Latin letters puts its mnemonic in brackets after the label: "保存(S)…".
pub fn without_mnemonic(label: &str) -> Option<String> {
    let (before, rest) = label.rsplit_once('(')?;
    let (key, after) = rest.split_once(')')?;
    let is_key = matches!(key.trim_start_matches(['_', '&', '~']).as_bytes(), [b'A'..=b'Z' | b'0'..=b'9']);
    let is_part_of_label = before.ends_with(' ') && before.is_ascii();
    (is_key && !is_part_of_label && !before.is_empty() && !after.contains(char::is_alphanumeric))
        .then(|| format!("{}{after}", before.trim_end()))
}

/// A long text from shortly before the first place where it has `lower_case_part`, if its start would not show that.
pub fn from_match(text: &str, lower_case_part: &str) -> Option<String> {
    const LEAD: usize = 60;
    let text = tidy(text);
    let lower = text.to_lowercase();
    let before = lower[..lower.find(lower_case_part)?].chars().count();
    (before > 2 * LEAD).then(|| std::iter::once('…').chain(text.chars().skip(before - LEAD)).collect())
}

/// What is left of a label without its case, its mnemonic and its closing punctuation.
pub fn label_key(label: &str) -> String {
    let label = tidy(label);
    let bare = without_mnemonic(&label).unwrap_or(label).to_lowercase().replace(['_', '&', '~'], "").replace('’', "'");
    bare.trim_end_matches(['.', '…', ':', '：', '!', ' ']).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One of our own names without its case and separators, so that `setValue` and `SET-VALUE` are both `set_value`.
pub fn folded(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

pub fn contains_ignoring_case(text: &str, lower_case_part: &str) -> bool {
    text.to_lowercase().contains(lower_case_part) || tidy(text).to_lowercase().contains(lower_case_part)
}

/// The characters before and after a range of bytes.
pub fn beside(text: &str, part: std::ops::Range<usize>) -> (Option<char>, Option<char>) {
    (text[..part.start].chars().next_back(), text[part.end..].chars().next())
}

/// How alike two names are, from 0 to 1.
pub fn likeness(wanted: &str, found: &str) -> f64 {
    let (wanted, found) = (cut(wanted, 100).0.to_lowercase(), cut(found, 100).0.to_lowercase());
    let contained = wanted.len() > 1 && found.len() > 1 && (found.contains(&wanted) || wanted.contains(&found));
    strsim::normalized_damerau_levenshtein(&wanted, &found).max(if contained { 0.7 } else { 0.0 })
}

pub fn nearest<'a>(wanted: &str, names: &'a [String]) -> Option<&'a String> {
    let scored = names.iter().map(|name| (likeness(wanted, name), name)).filter(|(score, _)| *score >= 0.6);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn names_that_look_alike_are_alike() {
        let written = [
            "North\u{a0}Coast",
            "Ein\u{ad}stellungen",
            "Cafe\u{301}",
            "\u{f07b}  Docs",
            "\u{2066}$5\u{2069}",
            "1\u{202f}000",
        ];
        assert_eq!(written.map(tidy), ["North Coast", "Einstellungen", "Café", "Docs", "$5", "1 000"]);
    }

    #[test]
    fn a_mnemonic_in_brackets_is_no_part_of_a_label() {
        assert_eq!(
            ["保存(S)…", "ファイル(_F)", "Файл (F)", "PDF(P)"].map(label_key),
            ["保存", "ファイル", "файл", "pdf"]
        );
        assert_eq!(["Plan (B)", "File(s)", "(A)", "f(X) now"].map(without_mnemonic), [None, None, None, None]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn quoted_text_stays_inside_its_quotes_on_one_line(text in "(.|[\\x00-\\x1f\"\\\\\u{85}\u{2028}])*") {
            let shown = quoted(&text);
            let breaks_line = |character: char| character.is_control() || character == '\u{2028}';
            prop_assert!(!shown.contains(breaks_line));
            prop_assert_eq!(shown.replace("\\\\", "").replace("\\\"", "").matches('"').count(), 2);
        }
    }
}

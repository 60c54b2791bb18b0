//! Text from apps and users, made safe to print: it can forge neither a row nor a terminal command.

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

/// Text of many lines, none of which can pass for a line of ours.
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

/// The first `most` characters, and how many are left out.
pub fn cut(text: &str, most: usize) -> (&str, usize) {
    match text.char_indices().nth(most) {
        Some((end, _)) => (&text[..end], text[end..].chars().count()),
        None => (text, 0),
    }
}

/// Quoted, and cut with a count.
pub fn brief(text: &str, most: usize) -> String {
    let (kept, missing) = cut(text, most);
    with_count(kept, missing)
}

pub fn with_count(kept: &str, missing: usize) -> String {
    if missing == 0 { quoted(kept) } else { format!("{} (+{missing} chars)", quoted(kept)) }
}

/// On one line, with single spaces, and without the marks that stand for embedded objects or set a direction.
pub fn tidy(text: &str) -> String {
    let unmarked = text.replace(['\u{fffc}', '\u{200e}', '\u{200f}', '\u{2068}', '\u{2069}', '\u{200b}'], "");
    let lines = unmarked
        .trim()
        .split('\n')
        .map(|line| line.split([' ', '\u{a0}']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
    lines.collect::<Vec<_>>().join("\n")
}

/// What is left of a label without its case, its mnemonic and its closing punctuation.
pub fn label_key(label: &str) -> String {
    let bare = tidy(label).to_lowercase().replace(['_', '&', '~'], "").replace('’', "'");
    bare.trim_end_matches(['.', '…', ':', '!', ' ']).split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn contains_ignoring_case(text: &str, lower_case_part: &str) -> bool {
    text.to_lowercase().contains(lower_case_part)
}

/// From 0 to 1.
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

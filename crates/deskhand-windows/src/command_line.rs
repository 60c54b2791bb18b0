//! A Windows program gets its arguments as one string, and splits them itself.

/// Joins words so that the C runtime splits them into the same.
pub fn join<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

fn quoted(word: &str) -> String {
    if !word.is_empty() && !word.contains([' ', '\t', '\n', '"']) {
        return word.into();
    }
    // Backslashes are doubled only before a quote.
    let guarded = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(guarded).collect::<Vec<_>>().join("\\\""))
}

pub fn split(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quoting, mut backslashes) = (Vec::new(), None::<String>, false, 0);
    for character in line.chars() {
        match character {
            ' ' | '\t' if !quoting => words.extend(word.take()),
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - usize::div_ceil(backslashes, 2));
                if backslashes % 2 == 1 { word.push('"') } else { quoting = !quoting }
            }
            _ => word.get_or_insert_default().push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn it_agrees_with_the_documented_rules() {
        assert_eq!(split(r#"a\\\b d"e f"g h\\\"i j\\\\"k l""#), [r"a\\\b", "de fg", r#"h\"i"#, r"j\\k l"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn words_come_back_as_they_went(words in prop::collection::vec(r#"[aé \\"&\t]{0,6}"#, 0..5)) {
            prop_assert_eq!(split(&join(words.iter().map(String::as_str))), words);
        }
    }
}

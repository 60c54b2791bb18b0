//! Compares what a field holds with what was typed into it. These are pure functions of the texts.

/// Rich text keeps runs of spaces as no-break ones.
pub fn plain(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

/// Whether `now` is `before` with `typed` put in anywhere, since a field may report its caret wrongly or not at all.
/// `replaced` is the number of bytes that were selected, if that is known.
pub fn is_inserted(before: &str, typed: &str, now: &str, replaced: Option<usize>) -> bool {
    let Some(kept) = now.len().checked_sub(typed.len()).filter(|kept| *kept <= before.len()) else { return false };
    let is_all_kept = before.trim().is_empty() || replaced.is_none_or(|replaced| kept + replaced == before.len());
    let common = |pairs: &mut dyn Iterator<Item = (u8, u8)>| pairs.take_while(|(old, new)| old == new).count();
    let head = common(&mut before.bytes().zip(now.bytes())).min(kept);
    let tail = common(&mut before.bytes().rev().zip(now.bytes().rev())).min(kept);
    let is_at = |start: usize| now.as_bytes()[start..].starts_with(typed.as_bytes());
    is_all_kept && now != before && (kept - tail..=head).any(is_at)
}

/// Whether `now` is `wanted` as a mask lays it out: nothing is missing, and only punctuation has been added.
pub fn is_formatted(wanted: &str, now: &str) -> bool {
    let now = without_added_decimals(wanted, now);
    let gaps = |text| str::split(text, char::is_alphanumeric).collect::<Vec<_>>();
    let (own, shown) = (gaps(wanted), gaps(now));
    if own.len() < 2 || alphanumeric(wanted) != alphanumeric(now) {
        return false;
    }
    let is_number = !wanted.contains(char::is_alphabetic);
    let is_separator = |gap: &str| !gap.is_empty() && gap.chars().all(|character| " -/()".contains(character));
    // With a sign, or a point before its last digits, a number is another number.
    let decimal = shown[1..shown.len() - 1].iter().rposition(|gap| !gap.is_empty()).map(|index| index + 1);
    let decimal =
        decimal.filter(|at| own.len() - 1 - at < 3 && shown.iter().filter(|gap| **gap == shown[*at]).count() == 1);
    own.iter().zip(&shown).enumerate().all(|(at, (own, shown))| match at {
        _ if own == shown => true,
        0 if is_number && shown.contains(['-', '.']) && !own.contains(['-', '.']) => false,
        _ if is_number && Some(at) == decimal && matches!(*shown, "." | ",") => false,
        1.. if is_number && is_separator(own) && is_separator(shown) => true,
        _ => is_subsequence(own, shown),
    })
}

/// Whether `wanted` is arithmetic and `now` is that as a calculator shows it, with the proper signs for those that a keyboard has.
pub fn is_typeset(wanted: &str, now: &str) -> bool {
    let is_same = |(own, shown)| own == shown || matches!((own, shown), ('*', '×') | ('/', '÷') | ('-', '−'));
    is_arithmetic(wanted)
        && wanted.chars().count() == now.chars().count()
        && wanted.chars().zip(now.chars()).all(is_same)
}

/// It has a number, and no words but the names of functions and constants. A date has the form of a sum, and is none.
fn is_arithmetic(text: &str) -> bool {
    let is_name = |part: &str| {
        let word = part.trim_end_matches(|own: char| !own.is_alphabetic());
        !word.contains(char::is_uppercase) && (word.chars().count() <= 3 || part.ends_with('('))
    };
    let is_date = |sign: char| {
        let parts = text.split(sign).map(|part| part.parse::<u16>().ok().map(|_| part.len()));
        matches!(parts.collect::<Option<Vec<_>>>().as_deref(), Some([4, 2, 2] | [1 | 2, 1 | 2, 4]))
    };
    text.contains(|own: char| own.is_ascii_digit())
        && text.split_inclusive(|own: char| !own.is_alphabetic()).all(is_name)
        && !['-', '/'].into_iter().any(is_date)
}

pub fn alphanumeric(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

/// An amount is shown with all of its decimal places: 5 as 5.00, and 2.5 as 2.50.
fn without_added_decimals<'a>(wanted: &str, now: &'a str) -> &'a str {
    let added = alphanumeric(now).len().saturating_sub(alphanumeric(wanted).len());
    let number = now.trim_end_matches(|character: char| !character.is_ascii_digit());
    let decimals = number.rsplit_once(['.', ',']).map_or("", |(_, decimals)| decimals);
    match (1..=2).contains(&decimals.len()) && added > 0 && decimals.ends_with(&"0".repeat(added)) {
        true => number[..number.len() - added].trim_end_matches(['.', ',']),
        false => now,
    }
}

fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|character| rest.any(|own| own == character))
}

/// Whether one of a window's texts has grown by `typed`, or a new one is just that.
pub fn is_echoed(before: &[String], typed: &str, now: &[String]) -> bool {
    let count = |texts: &[String], wanted: &str| texts.iter().filter(|text| text.trim() == wanted).count();
    let typed = typed.trim();
    !typed.is_empty()
        && now.iter().map(|text| text.trim()).any(|text| {
            text.strip_suffix(typed).is_some_and(|old| old.is_empty() || count(before, old.trim()) > 0)
                && count(now, text) > count(before, text)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_add_punctuation() {
        let pairs = [
            ("2025550143", "(202) 555-0143"),
            ("202-555-0143", "(202) 555-0143"),
            ("14032027", "14.03.2027"),
            ("140327", "14.03.27"),
            ("1234", "$1,234.00"),
            ("2.5", "2.50 €"),
            ("12", "12_-___"),
            ("AB12", "AB-12"),
        ];
        for (typed, now) in pairs {
            assert!(is_formatted(typed, now), "{typed} as {now}");
        }
    }

    #[test]
    fn what_drops_or_changes_anything_is_no_mask() {
        let pairs = [
            ("1.5", "15"),
            ("1.5", "1,5"),
            ("-5", "5"),
            ("5", "-5"),
            ("5", ".5"),
            ("5", "500"),
            ("5", "5,000"),
            ("1234", "12.34"),
            ("1234", "12.340"),
            ("007", "7"),
            ("a b", "ab"),
            ("a b", "a-b"),
            ("ada", "ADA"),
            ("20255501439", "(202) 555-0143"),
            ("", "--"),
        ];
        for (typed, now) in pairs {
            assert!(!is_formatted(typed, now), "{typed} as {now}");
        }
    }

    #[test]
    fn a_sign_may_be_typeset_but_not_changed() {
        assert!(is_typeset("6*7/2-1", "6×7÷2−1"));
        assert!(["6÷7", "6×", "6×77", "6x7"].iter().all(|now| !is_typeset("6*7", now)));
        assert!(!is_typeset("6×7", "6*7"));
    }

    #[test]
    fn only_arithmetic_may_be_typeset() {
        let is_taken = |text: &str| is_typeset(text, &text.replace('*', "×").replace('/', "÷").replace('-', "−"));
        assert!(["sqrt(2)*pi", "-5", "10 mod 3 - 1", "100/5/2"].into_iter().all(is_taken));
        assert!(!["and/or", "AX-1054", "rm *.txt", "page 1/2", "2027-03-14", "3/14/2027"].into_iter().any(is_taken));
    }

    #[test]
    fn an_insertion_keeps_all_that_was_not_selected() {
        assert!(is_inserted("aé", "é", "éaé", Some(0)));
        assert!(is_inserted("one two", "2", "one 2", None));
        assert!(!is_inserted("one two", "2", "one 2", Some(0)));
        assert!(!is_inserted("", "York", "Yorktown", None));
    }

    #[test]
    fn an_echo_is_the_text_and_no_remark_on_it() {
        let echoes = |before: &str, now: &str| is_echoed(&[before.into()], "ls", &[now.into()]);
        assert!(echoes("$", "$ ls") && echoes("", "ls"));
        assert!(!echoes("ls", "ls") && !echoes("", "Not allowed: ls"));
    }
}

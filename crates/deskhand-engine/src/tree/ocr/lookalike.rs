//! Compares a text with what OCR has read, which may have one character in place of another that is drawn alike.

use crate::text::tidy;
use deskhand_model::Node;

/// No two digits are in one set, so a number never stands for another.
const ALIKE: [&str; 14] =
    ["l1I|", "O0o", "cC", "sS", "vV", "wW", "xX×", "zZ", ":;：", ".,", "'’‘`´", "\"“”", "-–—−", "~˜"];

/// The character that stands for all that are drawn like this one.
pub fn shape(character: char) -> char {
    ALIKE.iter().find(|set| set.contains(character)).and_then(|set| set.chars().next()).unwrap_or(character)
}

fn characters(text: &str) -> Vec<char> {
    tidy(text).replace('…', "...").chars().collect()
}

/// Whether OCR could have read one as the other. It also adds and drops spaces, and reads a button's icon as a plus.
pub fn equals(read: &str, wanted: &str) -> bool {
    let shapes = |text: &str| characters(text).into_iter().filter(|own| *own != ' ').map(shape);
    let label = read.strip_prefix('+').filter(|label| label.trim_start().starts_with(char::is_uppercase));
    [Some(read), label].into_iter().flatten().any(|read| shapes(read).eq(shapes(wanted)))
}

/// How much of a text must match. Strictest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Whole,
    Words,
    Part,
}

/// Whether `read` has `wanted`, in any case and but for lookalike characters.
pub fn has(read: &str, wanted: &str, extent: Extent) -> bool {
    let (read, wanted) = (characters(read), characters(wanted));
    let is_alike = |(a, b): (&char, &char)| shape(*a) == shape(*b) || a.to_lowercase().eq(b.to_lowercase());
    let is_break = |at: Option<usize>| at.and_then(|at| read.get(at)).is_none_or(|own| !own.is_alphanumeric());
    let fits = |start: usize| match extent {
        Extent::Whole => read.len() == wanted.len(),
        Extent::Words => is_break(start.checked_sub(1)) && is_break(Some(start + wanted.len())),
        Extent::Part => true,
    };
    let mut parts = read.windows(wanted.len().max(1)).enumerate();
    parts.any(|(start, part)| part.iter().zip(&wanted).all(is_alike) && fits(start))
}

/// As [`has`], for an element that OCR has read. Any other element says exactly what it means.
pub fn may_say(node: &Node, wanted: &str, extent: Extent) -> bool {
    node.is_ocr() && has(&node.name, wanted, extent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_drawn_alike_is_alike() {
        for (read, wanted) in
            [("AX-1O54", "AX-l054"), ("Save As…", "Save As..."), ("Additem", "Add item"), ("+ Add", "Add")]
        {
            assert!(equals(read, wanted), "{read}");
        }
        for (read, wanted) in [("AX-1054", "AX-1084"), ("1.5", "15"), ("fail", "fall"), ("Add", "add"), ("+5", "5")] {
            assert!(!equals(read, wanted), "{read}");
        }
    }

    #[test]
    fn words_end_where_letters_and_digits_do() {
        let found = [Extent::Whole, Extent::Words, Extent::Part].map(|extent| {
            ["ltem 1", "An item l.", "Item 12", "Item"].map(|read| u8::from(has(read, "Item 1", extent)))
        });
        assert_eq!(found, [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]);
    }
}

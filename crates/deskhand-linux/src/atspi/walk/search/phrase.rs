//! Tells which of an app's texts could be part of a name. It may err only by saying yes.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A longer text is sought by its start.
const MAX_LETTERS: usize = u64::BITS as usize;

/// A text that is sought, reduced to what no tidying of a name can change.
pub struct Phrase {
    letters: Vec<char>,
    /// It is the whole name, and not just some part of it.
    exact: bool,
}

/// The letters and digits of a text, without case or accents.
fn letters(text: &str) -> Vec<char> {
    let is_kept = |own: &char| own.is_alphanumeric() && !is_combining_mark(*own);
    let same_sigma = |own| if own == 'ς' { 'σ' } else { own };
    text.chars().flat_map(char::to_lowercase).nfd().filter(is_kept).map(same_sigma).collect()
}

impl Phrase {
    pub fn new(text: &str, exact: bool) -> Self {
        let mut letters = letters(text);
        let exact = exact && (1..=MAX_LETTERS).contains(&letters.len());
        letters.truncate(MAX_LETTERS);
        Self { letters, exact }
    }

    /// A blank phrase is in every name.
    pub fn is_blank(&self) -> bool {
        self.letters.is_empty()
    }

    /// A name may end in a mnemonic that the caller leaves out, as in "保存(S)".
    fn is_exact_for(&self, text: &str) -> bool {
        self.exact && !text.contains('(')
    }

    pub fn may_name(&self, name: &str) -> bool {
        let own = letters(name);
        match self.is_exact_for(name) {
            true => own == self.letters,
            false => self.is_blank() || own.windows(self.letters.len()).any(|part| part == self.letters),
        }
    }

    /// Which of the phrase's letters a piece could supply, if a name were joined from it and others. Each has a bit.
    pub fn covered_by(&self, piece: &str) -> u64 {
        let (own, wanted) = (letters(piece), &self.letters);
        let (mut covered, exact) = (0, self.is_exact_for(piece));
        let mut lay = |own: &[char], at: usize| {
            let shared = own.len().min(wanted.len() - at);
            if shared > 0 && own[..shared] == wanted[at..at + shared] && !(exact && shared < own.len()) {
                covered |= (u64::MAX >> (MAX_LETTERS - shared)) << at;
            }
        };
        (0..wanted.len()).for_each(|at| lay(&own, at));
        (1..own.len()).filter(|_| !exact).for_each(|skipped| lay(&own[skipped..], 0));
        covered
    }

    /// Every name that has the phrase has a piece for each of its letters. So any one letter leads to all such names,
    /// and this keeps the pieces for the letter that has the fewest.
    pub fn rarest<T>(&self, pieces: Vec<(T, u64)>) -> impl Iterator<Item = T> {
        let count = |letter: &usize| pieces.iter().filter(|(_, covered)| covered >> letter & 1 == 1).count();
        let letter = (0..self.letters.len()).min_by_key(count).unwrap_or(0);
        pieces.into_iter().filter(move |(_, covered)| covered >> letter & 1 == 1).map(|(piece, _)| piece)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn kept<'a>(phrase: &Phrase, pieces: &[&'a str]) -> Vec<&'a str> {
        phrase.rarest(pieces.iter().map(|piece| (*piece, phrase.covered_by(piece))).collect()).collect()
    }

    #[test]
    fn the_piece_that_sets_a_row_apart_is_kept() {
        let pieces = ["Order", "12", "Order", "34", "Order", "123"];
        assert_eq!(kept(&Phrase::new("order 12", true), &pieces), ["12"]);
        assert_eq!(kept(&Phrase::new("order 12", false), &pieces), ["12", "123"]);
        assert!(kept(&Phrase::new("order 5", false), &pieces).is_empty());
    }

    #[test]
    fn a_name_fits_however_it_is_written() {
        for (wanted, name) in [("Café", "• CAFE\u{301}:"), ("保存", "保存(S)"), ("ΟΔΟΣ", "οδος"), ("×", "×")]
        {
            assert!(Phrase::new(wanted, true).may_name(name), "{name}");
        }
        assert!(!Phrase::new("Save", true).may_name("Save all"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn some_piece_of_a_name_is_kept(
            pieces in prop::collection::vec("[abÉ .]{0,30}", 1..6), from in 0..20usize, length in 1..90usize, exact: bool
        ) {
            let name = pieces.concat();
            let wanted = if exact { name } else { name.chars().skip(from).take(length).collect() };
            let (phrase, pieces) = (Phrase::new(&wanted, exact), Vec::from_iter(pieces.iter().map(String::as_str)));
            prop_assert!(phrase.is_blank() || !kept(&phrase, &pieces).is_empty());
        }
    }
}

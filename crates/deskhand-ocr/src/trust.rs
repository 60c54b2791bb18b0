//! Decides which readings are text, and which of those can be relied on.

use crate::decode::is_wide;
use crate::plane::Bounds;
use crate::reading::{Reading, SURE};
use crate::sample::Cutout;

/// What the model makes of Cyrillic letters, which it lacks.
const LIKE_CYRILLIC: &str = "ABCEHKMNOPTWXYabcehkmnopruwxy0346";

/// All that was read of one run.
pub struct Candidate {
    pub text: String,
    bounds: Bounds,
    is_partial: bool,
    is_mask: bool,
    count: usize,
    least: f32,
    mean: f32,
    has_unread_ink: bool,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Sure,
    Doubtful,
    /// An icon, a texture, or a script that the model lacks.
    NoText,
}

impl Candidate {
    pub fn new(text: String, cutout: &Cutout, readings: &[&Reading]) -> Self {
        let letters = readings.iter().flat_map(|reading| &reading.letters).filter(|letter| letter.character != ' ');
        let scores: Vec<_> = letters.map(|letter| letter.confidence).collect();
        Self {
            text,
            bounds: cutout.bounds,
            is_partial: cutout.is_partial,
            is_mask: cutout.is_mask,
            count: scores.len(),
            least: scores.iter().copied().fold(1.0, f32::min),
            mean: scores.iter().sum::<f32>() / scores.len().max(1) as f32,
            has_unread_ink: readings.iter().any(|reading| reading.has_unread_ink),
        }
    }

    fn is_illegible(&self) -> bool {
        self.mean < 0.6 || (self.has_unread_ink && self.mean < 0.85)
    }

    fn verdict(&self, has_wide_text: bool, has_other_script: bool) -> Verdict {
        let is_square = self.count == 1 && self.bounds.width() * 100 > self.bounds.height() * 88;
        let is_symbol = |character: char| !character.is_alphanumeric() && !character.is_ascii();
        // Icons are about square, but for arrows.
        let is_narrow =
            self.bounds.width() * 4 <= self.bounds.height() * 3 && self.text.starts_with(char::is_alphanumeric);
        let is_icon = self.count == 1
            && ((self.mean < SURE && !is_narrow)
                || self.has_unread_ink
                || (is_square && self.text.starts_with(|first: char| first.is_ascii_digit()))
                || (self.text.starts_with(is_wide) && !has_wide_text));
        // Some characters are as symmetric as a star.
        let is_real = |own: char| "8+#AHMTVWXYvwx".contains(own) || (is_wide(own) && has_wide_text);
        let is_password = self.is_mask && !(self.mean >= SURE && self.text.chars().all(is_real));
        if self.is_illegible() || is_icon || is_password || self.text.chars().all(is_symbol) {
            return Verdict::NoText;
        }
        // These differ from their capitals only in size, which nothing here shows.
        let has_no_case = self.text.chars().all(|character| "cosuvwxzCOSUVWXZ".contains(character));
        let may_be_cyrillic = |word: &str| {
            word.contains(char::is_alphabetic)
                && word.chars().all(|character| LIKE_CYRILLIC.contains(character))
                && (has_other_script || is_oddly_spelt(word))
        };
        let is_foreign = self.text.split(|character: char| !character.is_alphanumeric()).any(may_be_cyrillic);
        let is_only_marks = !self.text.contains(char::is_alphanumeric);
        let is_doubtful = self.least < SURE
            || self.is_partial
            || self.has_unread_ink
            || is_square
            || has_no_case
            || is_only_marks
            || (self.text.contains(is_wide) && !has_wide_text)
            || is_foreign;
        if is_doubtful { Verdict::Doubtful } else { Verdict::Sure }
    }
}

/// As "HeT" for "Нет", and "Pa3mep" for "Размер".
fn is_oddly_spelt(word: &str) -> bool {
    word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && !pair[1].is_ascii_lowercase())
}

/// A verdict for each run of one picture. Together they show which scripts are in use.
pub fn judge(runs: &[Candidate]) -> Vec<Verdict> {
    let has_wide_text =
        runs.iter().any(|run| !run.is_mask && run.least >= SURE && run.text.matches(is_wide).count() >= 2);
    let words = || runs.iter().filter(|run| run.bounds.width() > 2 * run.bounds.height());
    let unread = words().filter(|run| run.is_illegible() || run.has_unread_ink).count();
    runs.iter().map(|run| run.verdict(has_wide_text, unread * 6 > words().count())).collect()
}

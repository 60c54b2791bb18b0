//! Turns the recognizer's scores into characters, by the best path.

use crate::input::Placement;

#[derive(Clone, Copy)]
pub struct Guess {
    pub character: char,
    /// A column of the sample, good to about half a character.
    pub centre: f32,
    pub confidence: f32,
    /// The next most likely character and its probability, where there is any doubt.
    pub rival: Option<(char, f32)>,
    pub follows_space: bool,
}

/// Chinese and Japanese characters, which are square and may have several parts side by side.
pub fn is_wide(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{ffef}')
}

/// `scores` has a row for each step: the probability of a blank, and then of each character of `alphabet`.
pub fn decode(scores: &[f32], alphabet: &[char], placement: &Placement) -> Vec<Guess> {
    let steps: Vec<_> = scores.chunks(alphabet.len() + 1).map(|row| (likeliest(row), row)).collect();
    let (mut guesses, mut step, mut follows_space) = (Vec::new(), 0, false);
    for repeats in steps.chunk_by(|one, next| one.0 == next.0) {
        let centre = placement.column(step as f32 + (repeats.len() - 1) as f32 / 2.0);
        step += repeats.len();
        let best = repeats.iter().max_by(|one, other| one.1[one.0].total_cmp(&other.1[other.0]));
        let Some(&(class @ 1.., row)) = best else { continue };
        let (character, confidence) = (alphabet[class - 1], row[class]);
        if character.is_whitespace() {
            follows_space = true;
            continue;
        }
        let others = alphabet.iter().copied().zip(row[1..].iter().copied()).filter(|other| other.0 != character);
        let rival = (confidence < 0.995).then(|| others.max_by(|one, other| one.1.total_cmp(&other.1))).flatten();
        guesses.push(Guess { character, centre, confidence, rival, follows_space: std::mem::take(&mut follows_space) });
    }
    guesses
}

fn likeliest(scores: &[f32]) -> usize {
    // The bits of floats that are not negative sort as they do, and the maximum of integers is vectorized.
    let most = scores.iter().map(|score| score.to_bits()).max().unwrap_or(0);
    scores.iter().position(|score| score.to_bits() == most).unwrap_or(0)
}

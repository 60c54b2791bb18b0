//! Reads a character by its twins: those that are drawn with the same pixels elsewhere in the picture.
//!
//! The model leans on the neighbours of a character, so a 0 that stands alone may become an O or an a.

use crate::reading::{Letter, Reading};
use std::collections::HashMap;

/// A character that has a neighbour of its own kind is a witness from this probability on.
const CERTAIN: f32 = 0.95;

pub fn settle(readings: &mut [Reading]) {
    let mut witnesses: HashMap<u32, Vec<char>> = HashMap::new();
    for letters in readings.iter().filter(|reading| !reading.has_unread_ink).map(|reading| &reading.letters) {
        for (index, letter) in letters.iter().enumerate() {
            if let Some(shape) = letter.shape.filter(|_| is_witness(letters, index)) {
                witnesses.entry(shape).or_default().push(letter.character);
            }
        }
    }
    witnesses.retain(|_, all| all.iter().all(|own| *own == all[0]));
    for letter in readings.iter_mut().flat_map(|reading| &mut reading.letters) {
        // A witness may have been laid over its neighbour's ink, so one alone changes nothing.
        if let Some(twins) = letter.shape.and_then(|shape| witnesses.get(&shape))
            && (twins[0] == letter.character || (twins.len() > 1 && letter.confidence < CERTAIN))
        {
            (letter.character, letter.confidence) = (twins[0], 1.0);
        }
    }
}

fn is_witness(letters: &[Letter], index: usize) -> bool {
    let own = &letters[index];
    let kinds = [char::is_ascii_digit, char::is_ascii_lowercase, char::is_ascii_uppercase];
    let is_akin = |other: &Letter| kinds.iter().any(|kind| kind(&own.character) && kind(&other.character));
    let neighbours = [letters[..index].last(), letters.get(index + 1)];
    own.confidence >= CERTAIN && neighbours.into_iter().flatten().any(is_akin)
}

#[test]
fn only_an_unsure_character_gives_way_and_only_to_several_twins_that_agree() {
    let settled = |words: &[&str], confidence: f32| {
        let word = |text: &str, confidence: f32| {
            let letter = |character| Letter { character, left: 0, confidence, shape: Some(7) };
            Reading { letters: text.chars().map(letter).collect(), has_unread_ink: false }
        };
        let mut readings: Vec<_> = words.iter().map(|text| word(text, 1.0)).chain([word("a", confidence)]).collect();
        settle(&mut readings);
        readings[words.len()].letters[0].character
    };
    assert_eq!(settled(&["00"], 0.5), '0');
    assert_eq!([settled(&["00"], 1.0), settled(&["0", "0"], 0.5), settled(&["00", "OO"], 0.5)], ['a'; 3]);
}

//! Lays the guessed characters over the ink. That gives their edges, settles the spaces, which the model often gets
//! wrong, and shows whether it passed over anything.

use crate::align;
use crate::decode::{Guess, is_wide};
use crate::grid::Grid;
use crate::lookalikes;
use crate::plane::{Bounds, stretches};
use crate::sample::Sample;
use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

/// Lighter ink is the edge of a stroke.
const STROKE: u8 = 80;
/// Below this probability a character is doubtful.
pub const SURE: f32 = 0.8;
/// The probability of what is doubtful, and yet legible.
const LIKELY: f32 = 0.7;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reading {
    pub letters: Vec<Letter>,
    /// The model passes over what it has no character for, and is as sure of that as of a blank.
    pub has_unread_ink: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Letter {
    pub character: char,
    /// A column of the sample.
    pub left: i32,
    pub confidence: f32,
    /// The same for characters that are drawn the same.
    pub shape: Option<u32>,
}

impl Reading {
    pub fn of(mut guesses: Vec<Guess>, sample: &Sample) -> Self {
        let shapes = sample.shapes(STROKE);
        let is_narrow = guesses.iter().all(|guess| !is_wide(guess.character));
        let min_count = if sample.is_monospaced { 3 } else { 6 };
        let grid = Grid::fit(shapes.iter().copied(), sample.baseline, min_count).filter(|_| is_narrow);
        let cells = grid.map(|grid| inked_cells(grid, &shapes));
        if let Some(cells) = &cells {
            repeat_marks(&mut guesses, cells);
        }
        let grid = grid.filter(|_| cells.as_ref().is_some_and(|cells| cells.len() == guesses.len()));
        let places =
            cells.filter(|_| grid.is_some()).unwrap_or_else(|| align::places(&guesses, &shapes, sample.baseline));
        lookalikes::settle(&mut guesses, &places, sample, grid);

        let icon = leading_icon(&guesses, &places, sample).filter(|_| grid.is_none());
        if icon == Some(false) {
            guesses[0].confidence = guesses[0].confidence.min(LIKELY);
        }
        let first = usize::from(icon == Some(true));
        let text_start = places[..first].last().map_or(0, |icon| icon.end);
        let (guesses, places) = (&guesses[first..], &places[first..]);

        let mut letters = Vec::new();
        for (index, (guess, place)) in guesses.iter().zip(places).enumerate() {
            if let Some(last) = index.checked_sub(1)
                && is_space(&guesses[last], guess, (&places[last], place), sample.baseline, grid)
            {
                letters.push(Letter { character: ' ', left: places[last].end, confidence: 1.0, shape: None });
            }
            let (Guess { character, confidence, .. }, shape) = (*guess, shape_of(sample, place.clone()));
            letters.push(Letter { character, left: place.start, confidence, shape });
        }
        let first_shape = shapes.iter().find(|shape| shape.right > text_start);
        let has_unread_ink =
            letters.first().is_none_or(|first| first_shape.is_some_and(|shape| shape.right <= first.left))
                || (grid.is_none() && has_unread_ink(&letters, sample));
        Self { letters, has_unread_ink }
    }

    /// Takes in what was read of three copies of its only character. It can be sure only if the two readings agree.
    pub fn reconsider(&mut self, word: &Self) {
        let copies: Vec<_> = word.letters.iter().filter(|letter| letter.character != ' ').collect();
        if let ([own], [first, middle, last]) = (&mut self.letters[..], &copies[..])
            && [first, last].iter().all(|copy| copy.character == middle.character)
            && middle.character.is_ascii()
            && middle.confidence >= SURE
        {
            let agreed =
                if own.character == middle.character { own.confidence.midpoint(middle.confidence) } else { 0.0 };
            own.confidence = agreed.max(LIKELY);
            own.character = middle.character;
        }
    }
}

/// The columns of the ink in each cell that has some.
fn inked_cells(grid: Grid, shapes: &[Bounds]) -> Vec<Range<i32>> {
    let columns: Vec<_> = shapes.iter().flat_map(|shape| shape.columns()).collect();
    let cells = columns.chunk_by(|one, next| grid.cell(*one) == grid.cell(*next));
    cells
        .filter(|cell| cell.iter().any(|x| grid.is_central(*x)))
        .map(|cell| cell[0]..cell[cell.len() - 1] + 1)
        .collect()
}

/// The model cannot count marks that run together, as in `__init__`, but cells can be counted.
fn repeat_marks(guesses: &mut Vec<Guess>, cells: &[Range<i32>]) {
    let mut index = 0;
    while index < guesses.len() && guesses.len() < cells.len() {
        let is_touching = cells[index].end == cells[index + 1].start;
        let is_short = guesses.get(index + 1).is_none_or(|next| next.centre > cells[index + 1].end as f32);
        if guesses[index].character == '_' && is_touching && is_short {
            guesses.insert(index + 1, Guess { follows_space: false, ..guesses[index] });
        }
        index += 1;
    }
}

/// Whether the first character is an icon that is no larger than its label, and so is found only now. `Some(false)` if
/// it may be one.
fn leading_icon(guesses: &[Guess], places: &[Range<i32>], sample: &Sample) -> Option<bool> {
    let ([first, second, ..], [icon, letter, ..]) = (guesses, places) else { return None };
    let (icon, letter) = ink_in(sample, icon.clone()).zip(ink_in(sample, letter.clone()))?;
    let is_capital = second.character.is_ascii_uppercase();
    match first.character {
        // A magnifier is not level with the letters, and its handle reaches further than the tail of a Q.
        'Q' if is_capital => {
            let upper_half = icon.top..icon.top + icon.height() / 2;
            let lens = Bounds::where_holds(icon.columns(), upper_half, |x, y| sample.at(x, y) >= STROKE)?;
            let (is_off_level, has_handle) = (icon.top != letter.top, icon.right - lens.right >= 2);
            (is_off_level || has_handle).then_some(is_off_level && has_handle)
        }
        '+' if is_capital && icon.height() >= letter.height() => Some(true),
        other if !other.is_ascii() && first.confidence < SURE && second.character.is_ascii_alphabetic() => {
            (is_wide(other) || !other.is_alphanumeric()).then_some(true)
        }
        _ => None,
    }
}

fn ink_in(sample: &Sample, columns: Range<i32>) -> Option<Bounds> {
    Bounds::where_holds(columns, 0..sample.height, |x, y| sample.at(x, y) >= STROKE)
}

/// A hash of the pixels of a character. A plain bar has none, since it is an l, an I or a | in many fonts.
fn shape_of(sample: &Sample, columns: Range<i32>) -> Option<u32> {
    let ink = ink_in(sample, columns)?;
    let row = |y: i32| ink.columns().map(|x| sample.at(x, y) / 64).collect::<Vec<_>>();
    let rows: Vec<_> = ink.rows().map(row).collect();
    let is_bar = rows.iter().all(|row| row.iter().zip(&rows[rows.len() / 2]).all(|(a, b)| a.abs_diff(*b) <= 1));
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&rows);
    (rows.len() >= 5 && ink.width() >= 3 && !is_bar).then_some(hash as u32)
}

fn is_space(last: &Guess, next: &Guess, places: (&Range<i32>, &Range<i32>), ascent: i32, grid: Option<Grid>) -> bool {
    let gap = (places.1.start - places.0.end) as f32;
    if let Some(grid) = grid {
        let cell = |place: &Range<i32>| grid.cell((place.start + place.end - 1) / 2);
        // A short text in another font may fit a grid by chance.
        let is_plain_gap = next.follows_space && next.character.is_alphanumeric() && gap > 0.68 * grid.pitch;
        return cell(places.1) - cell(places.0) > 1 || is_plain_gap;
    }
    let either = |holds: fn(char) -> bool| holds(last.character) || holds(next.character);
    let least = match next.follows_space {
        true if matches!(next.character, '.' | ',') => 0.5,
        true => 0.08,
        false if either(is_wide) => return false,
        // A bullet, or an icon that was read as a symbol.
        false if last.character >= '■' && !last.character.is_alphanumeric() && next.character.is_alphabetic() => 0.0,
        // These have room at their sides in some fonts.
        false if either(|character| "1.,:;!|il'\"`()[]{}-".contains(character)) => 0.95,
        false => 0.52,
    };
    gap >= least * ascent as f32
}

/// Whether a word has more shapes than characters, or a character more ink than any has.
fn has_unread_ink(letters: &[Letter], sample: &Sample) -> bool {
    let shapes = sample.shapes(STROKE / 2);
    let within = |from: usize, to: usize| {
        let columns = letters[from].left..letters.get(to).map_or(sample.width, |letter| letter.left);
        let clipped = move |shape: &Bounds| Bounds {
            left: shape.left.max(columns.start),
            right: shape.right.min(columns.end),
            ..*shape
        };
        shapes.iter().map(clipped).filter(|shape| shape.width() > 0)
    };
    let mut heights: Vec<_> = shapes.iter().map(|shape| sample.baseline - shape.top).collect();
    heights.sort_unstable();
    let ascent = heights.get(heights.len() * 4 / 5).map_or(0, |height| *height).max(sample.baseline * 3 / 4);
    let is_too_wide = |index: usize| {
        let tenths = match letters[index].character {
            'i' | 'j' | 'l' | 't' => 10,
            'm' | 'w' | 'M' | 'W' => 18,
            character if character.is_ascii_alphanumeric() => 14,
            _ => 22,
        };
        within(index, index + 1).map(Bounds::width).sum::<i32>() * 10 > ascent * tenths
    };
    let has_more_shapes = |word: Range<usize>| {
        let parts = |letter: &Letter| match letter.character {
            ' ' => 0,
            character if is_wide(character) || "%‰«»‖".contains(character) => 4,
            _ => 1,
        };
        let tall = within(word.start, word.end).filter(|shape| shape.height() * 2 > sample.baseline);
        // A faint edge may lie across the start of the next word.
        let is_whole = |shape: &Bounds| shapes.contains(shape) || shape.width() > 1;
        tall.filter(is_whole).count() > letters[word].iter().map(parts).sum::<usize>()
    };
    // Soft edges join letters, and their cores stay apart.
    let cores = sample.shapes(128);
    let holds_two = |index: usize| {
        let Letter { character, left, .. } = letters[index];
        let right = letters.get(index + 1).map_or(sample.width, |next| next.left);
        let own = cores.iter().copied().filter(|core| (left..right).contains(&((core.left + core.right) / 2)));
        let own: Vec<_> = own.filter(|core| core.height() * 2 > ascent).collect();
        let has_gap = own.windows(2).any(|pair| pair[0].gap(pair[1]) * 2 > ascent);
        let is_crowded = !"mwMWæœ".contains(character)
            && own.iter().any(|core| core.width() * 2 > ascent)
            && own.iter().map(|core| core.width()).sum::<i32>() * 5 > ascent * 4;
        character.is_alphabetic() && !is_wide(character) && own.len() > 1 && (has_gap || is_crowded)
    };
    (0..letters.len()).any(|index| is_too_wide(index) || holds_two(index))
        || stretches(letters, |last, _| last.character != ' ').any(has_more_shapes)
}

//! Splits a result that is too long for a model into pages, and keeps them to be read later.
//!
//! The call is not run again for a later page: it may have acted, and the text may have changed.

use crate::text::plural;
use deskhand_model::{Code, Result};
use std::collections::VecDeque;

/// With an error beside it, a page stays under what clients cut blindly: 40,000 bytes in Codex and Gemini CLI, and
/// 2,000 lines in Pi.
const PAGE_BYTES: usize = 30_000;
const PAGE_LINES: usize = 1_800;
/// A session keeps the pages of this many results.
const KEPT: usize = 4;

#[derive(Default)]
pub struct LongResults {
    /// The oldest comes first.
    kept: VecDeque<(u32, Vec<String>)>,
}

impl LongResults {
    /// The text itself if it is short. Otherwise its first page, and how to read the next.
    pub fn first_page(&mut self, text: String) -> String {
        if page_end(&text) == text.len() {
            return text;
        }
        let (result, pages) = (self.kept.back().map_or(1, |(last, _)| last + 1), split(&text));
        let first = format!("{}\n{}", pages[0], footer(result, 1, pages.len()));
        self.kept.push_back((result, pages));
        self.kept.drain(..self.kept.len().saturating_sub(KEPT));
        first
    }

    /// The text of a page, from 1, and the number of pages.
    pub fn page(&self, result: u32, page: usize) -> Result<(String, usize)> {
        let (_, pages) = self.kept.iter().find(|(own, _)| *own == result).ok_or_else(|| {
            let message = format!("There is no result {result}. A session keeps its last {KEPT} long results.");
            Code::InvalidArgs.error(message, "Read it again.").detail("field", "result")
        })?;
        let text = page.checked_sub(1).and_then(|index| pages.get(index)).ok_or_else(|| {
            let message = format!("Result {result} has {}.", plural(pages.len(), "page"));
            Code::InvalidArgs.error(message, "Name one of those, from 1.").detail("field", "page")
        })?;
        Ok((text.clone(), pages.len()))
    }
}

pub fn footer(result: u32, page: usize, pages: usize) -> String {
    match page < pages {
        true => format!(
            "(cut: page {page} of {pages}. Read on with the operation `read_more(result: {result}, page: {})`.)",
            page + 1
        ),
        false => format!("(page {page} of {pages}, the last)"),
    }
}

/// A page that begins inside a line begins with an ellipsis, so that text from an app cannot pass for a row.
fn split(mut rest: &str) -> Vec<String> {
    let (mut pages, mut mark) = (Vec::new(), "");
    while !rest.is_empty() {
        let (page, later) = rest.split_at(page_end(rest));
        pages.push(format!("{mark}{}", page.strip_suffix('\n').unwrap_or(page)));
        (rest, mark) = (later, if page.ends_with('\n') { "" } else { "…" });
    }
    pages
}

/// After a line if one ends in the later half of the page, or else after a word.
fn page_end(text: &str) -> usize {
    let room = &text[..text.floor_char_boundary(PAGE_BYTES)];
    let after_last = |separator| room.rfind(separator).filter(|at| *at > PAGE_BYTES / 2).map(|at| at + 1);
    match room.match_indices('\n').nth(PAGE_LINES - 1) {
        Some((at, _)) => at + 1,
        None if room.len() == text.len() => room.len(),
        None => after_last('\n').or_else(|| after_last(' ')).unwrap_or(room.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn pages_are_small_and_lose_nothing(runs in prop::collection::vec(("[aé漢 \n]{1,4}", 1..20_000usize), 1..5)) {
            let text = runs.iter().map(|(unit, count)| unit.repeat(*count)).collect::<String>() + "end";
            let pages = split(&text);
            prop_assert!(pages.iter().all(|page| page.len() <= PAGE_BYTES + "…".len() && page.lines().count() <= PAGE_LINES));
            prop_assert!(pages.join("\n").replace("\n…", "") == text);
        }
    }
}

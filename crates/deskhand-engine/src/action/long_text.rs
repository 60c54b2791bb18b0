//! Types a long text into a web page by pasting most of it.
//!
//! A browser cannot be edited through accessibility, and lays the whole field out again at each key. A page may treat
//! keys and pastes differently, so the beginning, the end and some newlines are still keys, and the field is read after
//! each part. From the first part that does not arrive as it is, the rest is left to keys.

use super::arrival::{read_field, still_queued};
use super::caret::clear;
use super::driver::Driver;
use super::earlier_input::lock_clipboard;
use super::gestures::{has_focus, send_text};
use super::idle_time::IdleTime;
use super::live_view::READ_INTERVAL;
use super::pasting::{MAX_BORROWED, PASTE, plain_clips, send};
use super::text_readback::{Expectation, TypingMode};
use crate::desktop::Audience;
use deskhand_model::{Lending, Node, Result, States};
use std::ops::Range;
use std::time::Duration;

/// Up to this many characters, keys take no longer than a paste.
const LONG: usize = 256;
/// Beyond this, keys take so long that a paste is worth its drawbacks: an editor may format what is pasted, and the app
/// in which the person has copied something loses the clipboard to the daemon.
const VERY_LONG: usize = 4096;
/// Enough keys for a mask, a filter or a box of a code to show itself.
const FIRST_KEYS: usize = 16;
/// A chat makes an attachment of a large paste, so parts have this many bytes, unless there would be too many.
const PART: usize = 1000;
const MAX_PARTS: usize = 8;
/// Fewer bytes than this go faster as keys.
const MIN_PART: usize = 32;
/// How long an app that is not at work may take to show a part.
const PART_TIMEOUT: Duration = Duration::from_millis(700);
const DISPLACED_NOTE: &str = "So long a text was pasted, and the clipboard's content put back.";

#[derive(PartialEq)]
enum Arrival {
    Exact,
    /// The field is as it was before the part.
    Missing,
    Altered,
}

/// Sends as much of a text as pastes can speed up into the focused field, and returns the rest.
pub fn paste_most<'t>(
    driver: &mut Driver,
    field: &Node,
    text: &'t str,
    mode: TypingMode,
    expectation: &Expectation,
) -> Result<&'t str> {
    let Some(lending) = lending_for(driver, field, text, expectation)? else { return Ok(text) };
    // An editor is to get a value as it stands, whatever it would do at a key.
    let is_value = mode == TypingMode::Set && field.is(States::MULTILINE);
    let (mut done, mut arrival) = (0, Arrival::Exact);
    let up_to = |driver: &Driver, end: usize| expectation.of_beginning(&driver.cx.desktop, &text[..end]);
    for part in pasted_parts(text, !is_value) {
        if done < part.start {
            send_text(driver, &text[done..part.start], Duration::ZERO)?;
        }
        if (done == 0 || done < part.start) && !await_part(driver, &up_to(driver, part.start))? {
            (done, arrival) = (part.start, Arrival::Missing);
            break;
        }
        let (before, after) = (up_to(driver, part.start), up_to(driver, part.end));
        arrival = paste_part(driver, &text[part.clone()], &before, &after)?;
        done = if arrival == Arrival::Missing { part.start } else { part.end };
        if arrival != Arrival::Exact {
            break;
        }
        if lending == Lending::Displacing && !driver.notes.iter().any(|note| note == DISPLACED_NOTE) {
            driver.notes.push(DISPLACED_NOTE.into());
        }
    }
    // The page may take as keys what it has changed as a paste. Only a field with nothing else in it can be emptied.
    let starts_again = match arrival {
        Arrival::Exact => false,
        Arrival::Missing => is_value && done > 0,
        Arrival::Altered => expectation.is_whole_content(),
    };
    if starts_again && still_has_focus(driver, field)? {
        clear(driver, field)?;
        return Ok(text);
    }
    Ok(&text[done..])
}

fn still_has_focus(driver: &Driver, field: &Node) -> Result<bool> {
    let view = driver.cx.desktop.trees().read_after_input(driver.window(), &driver.live.request_without_ocr())?;
    Ok(has_focus(&view, &field.element))
}

/// How the clipboard would be borrowed, or `None` if this text is to go as keys.
fn lending_for(driver: &Driver, field: &Node, text: &str, expectation: &Expectation) -> Result<Option<Lending>> {
    let (desktop, window, length) = (&driver.cx.desktop, driver.window(), text.chars().count());
    let is_long = length > if field.is(States::PLAIN_TEXT) { LONG } else { VERY_LONG };
    let wants_keys = driver.must_use_input() || expectation.is_secret || expectation.may_forward_keys();
    if !is_long || wants_keys || !expectation.is_in_page() || desktop.clipboard().require_daemon().is_err() {
        return Ok(None);
    }
    let lending = desktop.clipboard().lending(window)?;
    let is_worth_it = lending == Lending::Unnoticed || (lending == Lending::Displacing && length > VERY_LONG);
    // A person who pasted in another window of the same app would get the text.
    let is_shared = desktop.windows()?.iter().any(|own| own.focused && own.same_app(window) && own.id != window.id);
    Ok((is_worth_it && !is_shared && desktop.clipboard().permit_paste(false).is_ok()).then_some(lending))
}

/// Pastes one part, with a clipboard that no other app sees.
fn paste_part(driver: &mut Driver, part: &str, before: &Expectation, after: &Expectation) -> Result<Arrival> {
    let clipboard = driver.cx.desktop.clipboard();
    let _lock = lock_clipboard(driver.cx, driver.window())?;
    let Ok(previous) = clipboard.contents(MAX_BORROWED) else { return Ok(Arrival::Missing) };
    let loan = clipboard.lend(plain_clips(part), previous, driver.window(), Audience::App)?;
    let mut loan = send(driver, loan, &PASTE)?;
    let has_arrived = await_part(driver, after)?;
    loan.end(has_arrived)?;
    if has_arrived {
        return Ok(Arrival::Exact);
    }
    Ok(if is_held(driver, before)? { Arrival::Missing } else { Arrival::Altered })
}

fn is_held(driver: &Driver, expectation: &Expectation) -> Result<bool> {
    Ok(read_field(driver, expectation, driver.view())?.is_some_and(|now| expectation.is_held_in(&now)))
}

/// Returns whether the field has come to hold what it should, before its app came to rest.
fn await_part(driver: &Driver, expectation: &Expectation) -> Result<bool> {
    let (deadline, mut idle_time) = (driver.cx.deadline(), IdleTime::start(driver.cx, driver.window()));
    let mut has_arrived = false;
    let is_over = deadline.until(READ_INTERVAL, || {
        let idle = idle_time.measure(deadline.now());
        has_arrived = is_held(driver, expectation)?;
        Ok(has_arrived || idle >= PART_TIMEOUT)
    })?;
    if is_over { Ok(has_arrived) } else { Err(still_queued()) }
}

/// The ranges of a text that are pasted, in order. With `tries_keys`, they leave out the keys that a page is most likely
/// to treat specially.
fn pasted_parts(text: &str, tries_keys: bool) -> Vec<Range<usize>> {
    let first = text.char_indices().nth(FIRST_KEYS).filter(|_| tries_keys).map_or(0, |(at, _)| at);
    // Some pages update only when a key goes up.
    let last = text.strip_suffix(|own: char| tries_keys || own.is_alphanumeric()).unwrap_or(text).len();
    // A chat sends at the first Return, and an editor continues the indent or the bullet of the line before.
    let line_ends = || {
        text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            line.strip_suffix('\n').map(|line| (*end - 1, line))
        })
    };
    let is_marked = |line: &str| line.starts_with(|own: char| !own.is_alphabetic());
    let returns = line_ends().next().into_iter().chain(line_ends().find(|(_, line)| is_marked(line)));
    let returns = returns.map(|(at, _)| at).filter(|at| tries_keys && (first..last).contains(at));

    let (size, mut start, mut parts) = (PART.max(text.len() / MAX_PARTS), first, Vec::new());
    for stop in returns.chain([last]) {
        while start + MIN_PART <= stop {
            let end = if stop < start + size + MIN_PART { stop } else { text.floor_char_boundary(start + size) };
            parts.push(start..end);
            start = end;
        }
        start = stop + 1;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str, tries_keys: bool) -> String {
        let mut keys = text.to_owned();
        pasted_parts(text, tries_keys).into_iter().rev().for_each(|part| keys.replace_range(part, "…"));
        keys
    }

    #[test]
    fn the_ends_and_the_telling_newlines_are_keys() {
        let line = "é".repeat(40);
        let text = format!("{line}\n{line}\n  {line}\n  {line}\n{line}.");
        assert_eq!(keys(&text, true), format!("{}…\n…\n….", "é".repeat(16)));
        assert_eq!(keys(&text, false), "…");
        assert_eq!(keys(&line, false), "…é");
    }

    #[test]
    fn parts_are_few_and_split_no_character() {
        assert_eq!(keys(&"語".repeat(800), false), "………語");
        assert_eq!(keys(&"語".repeat(100_000), false), "…".repeat(MAX_PARTS) + "語");
    }
}

//! Types into an opaque area, and reads the text back by OCR.

use super::driver::Driver;
use super::echo::{Likeness, Reading};
use super::gestures::{focus, press_keys, send_text};
use super::live_view::READ_INTERVAL;
use super::readback::{Readback, Verdict};
use super::settle::RESPONSE_TIMEOUT;
use super::text_readback::TypingMode;
use crate::context::CallContext;
use crate::desktop::Desktop;
use crate::locate::gaps;
use crate::picture::change::Frame;
use crate::tree::view::View;
use deskhand_model::{Element, Gesture, InWindow, Key, Rect, Result, States};
use std::time::Duration;

/// A clock or a counter may come to show a shorter text by itself.
const TELLING_LENGTH: usize = 4;
/// More than this is not in view at once, and reading it line by line would be slow.
const MAX_LINES: usize = 30;
const LOOKALIKE_NOTE: &str = "What OCR read back matches the text only by lookalike characters.";

/// One line of typed text, and the area that should come to show it.
struct Echo {
    before: Reading,
    text: String,
    /// The area must show nothing else.
    is_value: bool,
}

impl Echo {
    fn likeness(&self, desktop: &Desktop, view: &View) -> Likeness {
        let now =
            read(desktop, view, self.before.frame.area).filter(|now| !self.is_value || now.shows_only(&self.text));
        now.map_or(Likeness::Missing, |now| now.newly_shows(&self.text, &self.before))
    }

    /// Waits for the text to show.
    fn wait(&self, driver: &mut Driver) -> Result<Likeness> {
        let (desktop, began) = (&driver.cx.desktop, driver.cx.deadline().now());
        loop {
            // One reading may take all of the time, and be of a picture from before the app had drawn.
            let is_last = desktop.deadline.since(began) >= RESPONSE_TIMEOUT;
            let likeness = self.likeness(desktop, driver.view());
            if likeness == Likeness::Lookalike && !driver.notes.iter().any(|note| note == LOOKALIKE_NOTE) {
                driver.notes.push(LOOKALIKE_NOTE.into());
            }
            if likeness != Likeness::Missing || is_last {
                return Ok(likeness);
            }
            desktop.deadline.sleep(2 * READ_INTERVAL)?;
        }
    }
}

/// The note for a text that was sent and not read back.
pub fn why_unread(cx: &CallContext) -> String {
    if cx.desktop.text_reader().is_some() {
        return "OCR did not find all of the text in the window. It may be hidden, out of view, misread or not taken."
            .into();
    }
    let offer = gaps::offer_of_ocr(cx).map(|offer| format!(" {offer}")).unwrap_or_default();
    format!("Without OCR, text in an opaque area cannot be read back.{offer}")
}

fn read(desktop: &Desktop, view: &View, area: Rect<InWindow>) -> Option<Reading> {
    let is_in_area = |own: Rect<InWindow>| own.intersect(area).is_some();
    let has_secret =
        (1..view.len()).any(|own| view[own].is(States::SECURE) && view[own].visible.is_none_or(is_in_area));
    let reader = desktop.text_reader().filter(|_| !has_secret)?;
    let picture = desktop.pixels().picture(&view.window, &[area])?;
    let deadline = desktop.deadline.at_most(desktop.deadline.left() / 3);
    let runs = reader.read(&picture.cropped(area.on_screen(picture.area))?, &deadline).ok()?;
    Some(Reading::new(Frame::of(&picture, area)?, &runs, picture.area))
}

/// Types into a field that was found by its label.
pub fn fill(
    driver: &mut Driver,
    field: &Element,
    text: &str,
    mode: TypingMode,
    delay: Duration,
) -> Result<Option<Readback>> {
    focus(driver, field, Gesture::Keys)?;
    let inside = driver.node(field)?.visible.unwrap_or_default();
    driver.unpin_elements();
    if mode != TypingMode::Insert {
        erase(driver, inside)?;
    }
    type_lines(driver, text, delay, Some((inside, mode)))
}

/// No shortcut selects all in every toolkit, and a selection would replace the person's primary one.
fn erase(driver: &mut Driver, inside: Rect<InWindow>) -> Result<()> {
    /// No character is narrower than this.
    const NARROWEST: i32 = 3;
    const MAX_ROUNDS: usize = 8;
    let frame = |driver: &Driver| driver.cx.desktop.pixels().frame(driver.window(), inside);
    let mut last = frame(driver);
    for _ in 0..MAX_ROUNDS {
        (0..inside.width / NARROWEST).try_for_each(|_| press_keys(driver, &[Key::Backspace]))?;
        driver.flush()?;
        driver.cx.deadline().sleep(4 * READ_INTERVAL)?;
        let (before, now) = (last, frame(driver));
        if before.zip(now.as_ref()).is_none_or(|(before, now)| now.difference(&[&before], &[]).patches().is_empty()) {
            break;
        }
        last = now;
    }
    Ok(())
}

/// Sends text as keys to wherever the focus is. Where that is opaque, only reading it back confirms it.
pub fn send(driver: &mut Driver, text: &str, delay: Duration) -> Result<Option<Readback>> {
    driver.open_session(Gesture::Keys)?;
    type_lines(driver, text, delay, None)
}

/// `field` is the inside of the field that the first line is for, if that is known.
fn type_lines(
    driver: &mut Driver,
    text: &str,
    delay: Duration,
    mut field: Option<(Rect<InWindow>, TypingMode)>,
) -> Result<Option<Readback>> {
    driver.aim_pixels(None);
    let Some(area) = driver.pixels.area().filter(|_| !text.trim().is_empty()) else {
        // That pixels have changed does not show that a field is empty.
        if field.is_some_and(|(_, mode)| mode != TypingMode::Insert) {
            driver.pixels.switch_off();
        }
        return send_text(driver, text, delay).map(|()| None);
    };
    let is_telling = field.is_some() || text.trim().chars().count() >= TELLING_LENGTH;
    let (mut rest, mut has_shown) = (text, text.matches(['\n', '\t']).count() <= MAX_LINES);
    while has_shown && !rest.is_empty() {
        let (line, after) = rest.split_at(rest.find(['\n', '\t']).unwrap_or(rest.len()));
        let (area, mode) = field.take().unwrap_or((area, TypingMode::Insert));
        if !line.trim().is_empty() {
            let Some(before) = read(&driver.cx.desktop, driver.view(), area) else {
                has_shown = false;
                break;
            };
            let echo = Echo { before, text: line.into(), is_value: mode != TypingMode::Insert };
            send_text(driver, line, delay)?;
            // The key that follows may take the text away, so it is read first.
            let likeness = echo.wait(driver)?;
            // The last line must still be there once the app is at rest.
            if after.is_empty() && is_telling {
                rely_on_readback(driver);
                // The notes tell only of a lookalike that was seen by now.
                let least = if likeness == Likeness::Lookalike { likeness } else { Likeness::Exact };
                return Ok(Some(Box::new(move |desktop, view| {
                    Ok(Verdict::met_if(echo.likeness(desktop, view) >= least))
                })));
            }
            (has_shown, rest) = (likeness != Likeness::Missing, after);
        }
        let (keys, after) = rest.split_at(rest.find(['\n', '\t']).map_or(rest.len(), |key| key + 1));
        if !keys.is_empty() {
            send_text(driver, keys, delay)?;
        }
        rest = after;
    }
    if !rest.is_empty() {
        send_text(driver, rest, delay)?;
    }
    // A short text that has shown is left to the pixels, which know what changes by itself.
    if is_telling || !has_shown {
        rely_on_readback(driver);
    }
    Ok((is_telling && has_shown).then(|| Box::new(|_: &Desktop, _: &View| Ok(Verdict::Met)) as Readback))
}

fn rely_on_readback(driver: &mut Driver) {
    driver.pixels.switch_off();
    driver.needs_readback = true;
}

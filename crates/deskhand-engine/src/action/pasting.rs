//! Has an app paste content of ours, for which the person's clipboard is borrowed.

use super::arrival::{await_text, still_queued};
use super::driver::Driver;
use super::earlier_input::lock_clipboard;
use super::gestures::press_keys;
use super::idle_time::IdleTime;
use super::readback::Verdict;
use super::text_readback::Expectation;
use crate::desktop::{Audience, Loan};
use deskhand_model::{Clip, Key, PLAIN_TEXT, Result};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(15);
/// How long an app that is not at work may take to request the clipboard. The content stays available to it for longer.
const FETCH_TIMEOUT: Duration = Duration::from_millis(2000);
/// An app may come back for a second format.
const RESTORE_DELAY: Duration = Duration::from_millis(150);
/// For platforms that do not report when an app reads the clipboard.
const UNWATCHED_RESTORE_DELAY: Duration = Duration::from_millis(700);

pub const MAX_BORROWED: usize = 10 << 20;
pub const PASTE: [Key; 2] = [Key::Shortcut, Key::Char('v')];

/// Settling goes on waiting after this.
pub const ARRIVAL_TIMEOUT: Duration = Duration::from_millis(300);

pub fn plain_clips(text: &str) -> Vec<Clip> {
    vec![Clip::new(PLAIN_TEXT, text.as_bytes().to_vec())]
}

/// A paragraph for each line. Editors that are built on ProseMirror drop the empty lines of plain text and read it as
/// Markdown, and take what is marked as a slice of their own as it stands.
pub fn paragraph_clips(text: &str) -> Vec<Clip> {
    let paragraph = |line| format!(r#"<p data-pm-slice="1 1 []">{}</p>"#, html_escape::encode_text(line));
    let html = format!(r#"<meta charset="utf-8">{}"#, text.split('\n').map(paragraph).collect::<String>());
    [vec![Clip::new("text/html", html.into_bytes())], plain_clips(text)].concat()
}

/// Pastes into the focused field. Returns `None`, with nothing sent, for a secret or if there is no clipboard to borrow.
pub fn paste(driver: &mut Driver, clips: Vec<Clip>, expectation: Option<&Expectation>) -> Result<Option<Verdict>> {
    let clipboard = driver.cx.desktop.clipboard();
    if clipboard.require_daemon().is_err() || driver.secret.is_some() {
        return Ok(None);
    }
    let _lock = lock_clipboard(driver.cx, driver.window())?;
    let Ok(previous) = clipboard.contents(MAX_BORROWED) else { return Ok(None) };
    let loan = clipboard.lend(clips, previous, driver.window(), Audience::All)?;
    let mut loan = send(driver, loan, &PASTE)?;
    await_read(driver, &loan, None)?;
    let verdict = expectation.map_or(Ok(Verdict::Unknown), |own| await_text(driver, own, ARRIVAL_TIMEOUT))?;
    loan.end(matches!(verdict, Verdict::Met)).map(|_| Some(verdict))
}

/// Presses the keys that paste what has been lent. The caller holds the clipboard's lock.
pub fn send<'a>(driver: &mut Driver<'a>, mut loan: Loan<'a>, keys: &[Key]) -> Result<Loan<'a>> {
    driver.flush()?;
    loan.mark_sent(driver.cx.deadline().now());
    if let Err(error) = press_keys(driver, keys) {
        // No app is going to ask for the content.
        if driver.is_shortcut_refused(&error) {
            loan.end(true)?;
        }
        return Err(error);
    }
    driver.flush().map(|()| loan)
}

/// Waits until the app has finished reading the clipboard. Returns false if it is known not to have read it.
pub fn await_read(driver: &Driver, loan: &Loan, restore_delay: Option<Duration>) -> Result<bool> {
    let deadline = driver.cx.deadline();
    if !loan.is_watched() {
        return deadline.sleep(restore_delay.unwrap_or(UNWATCHED_RESTORE_DELAY)).map(|()| true);
    }
    let mut idle_time = IdleTime::start(driver.cx, driver.window());
    let is_over = deadline
        .until(POLL, || Ok(loan.last_read().is_some() || idle_time.measure(deadline.now()) >= FETCH_TIMEOUT))?;
    if !is_over {
        return Err(still_queued());
    }
    let delay = restore_delay.unwrap_or(RESTORE_DELAY);
    deadline.until(POLL, || Ok(loan.last_read().is_none_or(|last| deadline.since(last) >= delay)))?;
    Ok(loan.last_read().is_some())
}

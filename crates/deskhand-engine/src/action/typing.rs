//! Puts text into fields.

use super::arrival::await_text;
use super::caret::{clear, delete_selection, document_of, focus_field, step_to, text_of};
use super::drawn_typing;
use super::driver::Driver;
use super::gestures::{close_completions, focus, has_focus, press_keys, send_text, simulate_focus};
use super::long_text::paste_most;
use super::pasting::{paragraph_clips, paste, plain_clips};
use super::readback::{Readback, Verdict};
use super::secret_guard::permit_receiver;
use super::text_readback::Expectation;
use crate::protocol::effect::Effect;
use crate::tree::view::View;
use deskhand_model::{Action, Code, Element, ElementSource, ErrorKind, Gesture, Key, Node, Result, Role, States};
use std::time::Duration;

pub use super::text_readback::TypingMode;

const MAX_BYTES: usize = 1 << 20;
/// How long an app that is not at work may take to show text. After that, the key that follows it is withheld.
const SHOW_TIMEOUT: Duration = Duration::from_millis(1500);

pub enum Typed {
    /// The field holds the text already, so nothing was sent.
    AlreadySo,
    Sent(Option<Readback>),
}

/// Makes line ends uniform, and refuses characters that no key types. Also returns how long typing it may take.
pub fn normalize(text: &str, delay: Duration) -> Result<(String, Duration)> {
    /// What a slow app may need for each key.
    const PER_KEY: Duration = Duration::from_millis(10);
    /// A page may run a slow script at each key, and characters outside the layout wait for the keymap to change.
    const PER_SLOW_KEY: Duration = Duration::from_millis(150);
    const MAX_SLOW_KEYS: u32 = 400;
    if text.len() > MAX_BYTES {
        return Err(
            Code::LimitExceeded.error("The text is longer than 1 MiB.", "Send it in parts, or open it as a file.")
        );
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(place) = text.chars().position(|character| character.is_control() && !matches!(character, '\n' | '\t'))
    {
        return Err(Code::InvalidArgs.error(
            format!("Character {} of the text is a control character.", place + 1),
            "Take it out; `press` sends keys such as Escape.",
        ));
    }
    let keys = text.chars().count() as u32;
    Ok((text, (delay + PER_KEY).saturating_mul(keys).saturating_add(PER_SLOW_KEY * keys.min(MAX_SLOW_KEYS))))
}

pub fn type_text(driver: &mut Driver, text: &str, mode: TypingMode, delay: Duration) -> Result<Typed> {
    // The person's keyboard may lack a character. That must be found before anything is sent, even to move the focus.
    if driver.args.foreground.0 && driver.must_use_input() {
        simulate_focus(driver, Gesture::Keys)?;
        driver.check_text(text)?;
    }
    if let Some(drawn) = driver.subject().filter(|subject| subject.source() == ElementSource::Ocr) {
        return drawn_typing::fill(driver, &drawn, text, mode, delay).map(Typed::Sent);
    }
    let mut field = match driver.subject() {
        Some(subject) => Some(text_part(driver, subject)),
        None => focused_element(driver)?.or_else(|| only_field(driver.view()).filter(|_| mode != TypingMode::Insert)),
    };
    let node = field.as_ref().map(|field| driver.node(field)).transpose()?.cloned();
    if node.as_ref().is_some_and(|node| node.is(States::READONLY)) && driver.subject().is_some() {
        return Err(Code::NotActionable
            .error("The field is read-only.", "Choose another one, or do what unlocks it.")
            .kind(ErrorKind::ReadOnlyField));
    }
    if let (Some(secret), Some(field)) = (driver.secret, &field) {
        permit_receiver(driver, secret, driver.view(), driver.view().find(field))?;
    }
    let Some(node) = node.filter(is_field) else { return type_without_readback(driver, text, mode, delay) };
    let unchanged = text_of(driver, &node.element)?.is_some_and(|now| now.content == text);
    if (mode == TypingMode::Set && unchanged) || (mode == TypingMode::Insert && text.is_empty()) {
        return Ok(Typed::AlreadySo);
    }

    if mode == TypingMode::Insert && delete_selection(driver, &node.element)? {
        field = focused_element(driver)?;
    }

    let (mut rest, mut mode, mut read_back) = (text, mode, false);
    let mut unread = false;
    while let Some(node) =
        field.as_ref().and_then(|field| driver.view().node(field)).filter(|node| is_field(node)).cloned()
    {
        let (segment, key, after) = next_segment(rest, &node, mode);
        let mut expectation = enter(driver, &node, segment, mode, delay, key.is_some())?;
        driver.cx.desktop.trees().set_last_edited(driver.window(), &node.element);
        // Settling goes on waiting where no key follows.
        let is_readable = expectation.as_ref().is_some_and(|own| !own.may_forward_keys());
        let patience = if key.is_some() && is_readable { SHOW_TIMEOUT } else { SHOW_TIMEOUT / 5 };
        let mut verdict = Verdict::Unknown;
        if let Some(expectation) = &mut expectation {
            expectation.follows = read_back;
            verdict = await_text(driver, expectation, patience)?;
        }
        let Some(key) = key else {
            if mode == TypingMode::Set && !driver.window().has_menu_open() {
                close_completions(driver)?;
            }
            // Text that has not arrived as it should is not committed.
            let is_right = expectation.is_none() || matches!(verdict, Verdict::Met);
            if mode == TypingMode::Set && is_right && node.is(States::COMMITS_ON_LEAVING) {
                press_in(driver, &node, Key::Tab)?;
            }
            return Ok(Typed::Sent(expectation.map(Expectation::into_readback)));
        };
        // Return would submit whatever is there, so it follows only the right text.
        match expectation.filter(|_| is_readable || matches!(verdict, Verdict::Met)) {
            Some(_) if matches!(verdict, Verdict::Met) => read_back |= !segment.is_empty(),
            Some(expectation) => return Ok(Typed::Sent(Some(withheld(expectation.into_readback(), key)))),
            None => unread = true,
        }
        press_in(driver, &node, key)?;
        (rest, mode) = (after, TypingMode::Insert);
        if rest.is_empty() {
            let met: Readback = Box::new(|_, _| Ok(Verdict::Met));
            return Ok(Typed::Sent((read_back && !unread).then_some(met)));
        }
        driver.unpin_elements();
        // Return in a paragraph always leads to another. Elsewhere the focus may stay.
        if key == Key::Return && document_of(driver, &node.element).is_some() {
            let is_next = |own: &Node| is_field(own) && own.element != node.element;
            driver.wait_for(SHOW_TIMEOUT, |driver| {
                driver.view().focused().is_some_and(|at| is_next(&driver.view()[at]))
            })?;
        } else {
            driver.wait_for(SHOW_TIMEOUT / 8, |driver| !has_focus(driver.view(), &node.element))?;
        }
        field = focused_element(driver)?;
    }
    send_text(driver, rest, delay)?;
    Ok(Typed::Sent(None))
}

/// Text that arrives after all is not the whole of what was asked for.
pub(super) fn withheld(mut readback: Readback, key: Key) -> Readback {
    Box::new(move |desktop, view| {
        let (effect, found) = match readback(desktop, view)? {
            Verdict::Unmet(Effect::Unverifiable, found) => (Effect::Partial, found),
            Verdict::Unmet(effect, found) => (effect, found),
            Verdict::Met => (Effect::Partial, "The text arrived late.".into()),
            _ => (Effect::Partial, "The field went away.".into()),
        };
        Ok(Verdict::Unmet(effect, format!("{found} {key:?} was not pressed.")))
    })
}

/// Puts the focus where a paste is to go. Returns the chord that pastes there, and what a text should lead to.
pub fn prepare_paste(driver: &mut Driver, text: Option<&str>) -> Result<(Vec<Key>, Option<Expectation>)> {
    simulate_focus(driver, Gesture::Keys)?;
    let element = driver
        .subject
        .clone()
        .map(|subject| text_part(driver, subject))
        .map_or_else(|| focused_element(driver), |named| Ok(Some(named)))?;
    let node = element.as_ref().map(|element| driver.node(element)).transpose()?.cloned();
    let mut expectation = None;
    match &node {
        Some(field) if is_field(field) && !field.is_ocr() => {
            focus_field(driver, field)?;
            driver.cx.desktop.trees().set_last_edited(driver.window(), &field.element);
            expectation =
                text.map(|text| expect(driver, &field.element, text, TypingMode::Insert)).transpose()?.flatten();
        }
        Some(other) if driver.subject().is_some() => drop(focus(driver, &other.element, Gesture::Keys)?),
        _ => {}
    }
    // In a terminal, ctrl+v is a character.
    let shift = node
        .is_some_and(|node| node.role == Role::Terminal && driver.cx.platform() != deskhand_model::Platform::MacOs)
        .then_some(Key::Shift);
    Ok(([Some(Key::Shortcut), shift, Some(Key::Char('v'))].into_iter().flatten().collect(), expectation))
}

/// The field inside an editable combobox, or the element itself.
pub fn text_part(driver: &Driver, element: Element) -> Element {
    let inner = driver.view().find(&element).filter(|index| driver.view()[*index].role == Role::Combobox);
    let inner = inner.and_then(|index| field_of(driver.view(), index));
    inner.map_or(element, |index| driver.view()[index].element.clone())
}

/// A combobox's field is its child, or is in a box with the button that opens the list.
pub fn field_of(view: &View, combobox: usize) -> Option<usize> {
    let child = |parent: usize, role: Role| view.children(parent).find(|child| view[*child].role == role);
    let is_native = !view.is_in_page(combobox);
    let frame = child(combobox, Role::Group).filter(|frame| is_native && child(*frame, Role::Button).is_some());
    child(combobox, Role::TextField).or_else(|| child(frame?, Role::TextField))
}

pub fn focused_element(driver: &mut Driver) -> Result<Option<Element>> {
    if driver.view().focused().is_none_or(|index| !driver.view()[index].is_interactive()) {
        simulate_focus(driver, Gesture::Keys)?;
    }
    Ok(driver.view().focused().map(|index| driver.view()[index].element.clone()))
}

/// The one place in a window that can take text, for a toolkit that names nothing as focused. GTK 4.8 does that in a
/// dialog that a key has opened.
fn only_field(view: &View) -> Option<Element> {
    let may_take_text = |node: &&Node| {
        node.role.holds_text()
            || matches!(node.role, Role::Canvas | Role::Cell | Role::Document)
            || node.is(States::DRAWS)
    };
    let mut places = (1..view.len()).map(|index| &view[index]).filter(may_take_text);
    let field = places.next().filter(|node| node.role == Role::TextField && !node.is(States::DISABLED))?;
    (view.is_complete() && places.next().is_none()).then(|| field.element.clone())
}

/// Sends all of the text as keys, as for a sheet, a terminal, a canvas or a window with no tree.
fn type_without_readback(driver: &mut Driver, text: &str, mode: TypingMode, delay: Duration) -> Result<Typed> {
    let cell =
        driver.subject().filter(|subject| driver.view().node(subject).is_some_and(|node| node.role == Role::Cell));
    // Typing replaces a cell's content anyway. Elsewhere, select-all and delete could wipe a whole document.
    if mode != TypingMode::Insert && cell.is_none() {
        return Err(Code::NotActionable
            .error("There is no text field to clear.", "Name one with --on, or leave out --clear.")
            .kind(ErrorKind::NotAField));
    }
    if let Some(subject) = driver.subject() {
        focus(driver, &subject, Gesture::Keys)?;
    }
    let Some(cell) = cell else { return drawn_typing::send(driver, text, delay).map(Typed::Sent) };
    let entered = text.split(['\n', '\t']).next().unwrap_or_default().to_owned();
    // Only the first cell is read back. If it holds its part already, that says nothing of the other cells.
    let is_telling = text.trim_end_matches(['\n', '\t']) == entered
        || driver.view().node(&cell).is_none_or(|node| node.value.as_ref() != Some(&entered));
    send_text(driver, text, delay)?;
    if !is_telling {
        return Ok(Typed::Sent(None));
    }
    // A formula or a date shows as something else than what was typed.
    Ok(Typed::Sent(Some(Box::new(move |_, view| {
        Ok(Verdict::met_if(view.node(&cell).is_some_and(|node| node.value.as_ref() == Some(&entered))))
    }))))
}

/// Sends one segment to one field. Returns what to expect, if the field can be read.
fn enter(
    driver: &mut Driver,
    node: &Node,
    text: &str,
    mode: TypingMode,
    delay: Duration,
    key_follows: bool,
) -> Result<Option<Expectation>> {
    let (element, replace) = (&node.element, mode != TypingMode::Insert);
    let mut with_keys = driver.prefers_input(Gesture::Keys, node.is(States::WANTS_INPUT)) || !delay.is_zero();
    let mut last_key = "";
    if with_keys || (key_follows && driver.can_send(Gesture::Keys)) {
        focus_field(driver, node)?;
        with_keys |= suits_keys(driver, node, text);
    } else if node.is(States::WANTS_FOCUS) && try_focus(driver, node)? {
        with_keys = suits_keys(driver, node, text);
        last_key = last_key_of(node, text);
    }
    if !with_keys {
        let expectation = expect(driver, element, text, mode)?;
        let head = &text[..text.len() - last_key.len()];
        if (head.is_empty() && !replace)
            || driver.perform(element, if replace { Action::SetText(head) } else { Action::InsertText(head) })?
        {
            if !last_key.is_empty() {
                send_text(driver, last_key, delay)?;
            }
            if let Some(expectation) =
                expectation.as_ref().filter(|own| !own.is_secret && document_of(driver, element).is_some())
            {
                step_to(driver, element, expectation.caret())?;
            }
            return Ok(expectation);
        }
        focus_field(driver, node)?;
    }
    let expectation = expect(driver, element, text, mode)?;
    if replace {
        driver.after_focusing(|driver| clear(driver, node))?;
    }
    let is_area = node.is(States::MULTILINE);
    // Tab would leave a text area.
    if is_area
        && text.contains('\t')
        && delay.is_zero()
        && paste(driver, plain_clips(text), expectation.as_ref())?.is_some()
    {
        return Ok(expectation);
    }
    let rest = match expectation.as_ref().filter(|_| delay.is_zero()) {
        Some(expectation) => paste_most(driver, node, text, mode, expectation)?,
        None => text,
    };
    if is_area && mode == TypingMode::Set && rest.len() == text.len() {
        fill_editor(driver, node, text, expectation.as_ref())?;
    } else {
        send_text(driver, rest, delay)?;
    }
    Ok(expectation)
}

/// Fills an empty text area with exactly this text, although an editor changes what is typed into it.
fn fill_editor(driver: &mut Driver, field: &Node, text: &str, expectation: Option<&Expectation>) -> Result<()> {
    // The lines are made while they are empty, so that Return has nothing to indent, complete or send.
    let breaks = text.matches('\n').count();
    send_text(driver, &"\n".repeat(breaks), Duration::ZERO)?;
    (0..breaks).try_for_each(|_| press_keys(driver, &[Key::Left]))?;
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            press_keys(driver, &[Key::Right])?;
        }
        send_text(driver, line, Duration::ZERO)?;
    }
    let Some(expectation) = expectation else { return Ok(()) };
    let mut verdict = await_text(driver, expectation, SHOW_TIMEOUT / 2)?;
    // Only a paste gets past closing brackets and automatic lists. It borrows the clipboard, and so comes last.
    for clips in [plain_clips(text), paragraph_clips(text)] {
        if !matches!(verdict, Verdict::Unmet(Effect::Partial, _))
            || driver.cx.desktop.clipboard().require_daemon().is_err()
        {
            break;
        }
        driver.refresh()?;
        // A page reports the focus on the current one of its editor's completions.
        let is_completing = driver.view().focused().is_some_and(|index| driver.view()[index].role == Role::ListItem);
        if !(has_focus(driver.view(), &field.element) || is_completing) {
            break;
        }
        clear(driver, field)?;
        verdict = paste(driver, clips, Some(expectation))?.unwrap_or(Verdict::Unknown);
    }
    Ok(())
}

/// Returns false where no background input reaches the field, which accessibility can still edit.
fn try_focus(driver: &mut Driver, field: &Node) -> Result<bool> {
    if !driver.can_send(Gesture::Keys) {
        return Ok(false);
    }
    let is_out_of_reach = [ErrorKind::NoBounds, ErrorKind::OutOfReach, ErrorKind::Grabbed];
    match focus_field(driver, field) {
        Err(error) if error.code == Code::ForegroundRequired => Ok(false),
        Err(error) if is_out_of_reach.into_iter().any(|kind| error.is_kind(kind)) => Ok(false),
        focused => focused.map(|()| true),
    }
}

/// Keys reach an app's key handlers too. Accessibility is faster for long text, and needs no change of the keymap.
fn suits_keys(driver: &Driver, field: &Node, text: &str) -> bool {
    const MAX_KEYS: usize = 256;
    // A word processor corrects what keys type.
    let is_line = !field.is(States::MULTILINE) && document_of(driver, &field.element).is_none();
    field.is(States::WANTS_FOCUS) && is_line && text.is_ascii() && text.len() <= MAX_KEYS
}

/// The end of a text that is to go as a key. An editor would add to a bracket, a quote or a newline.
fn last_key_of<'a>(field: &Node, text: &'a str) -> &'a str {
    let is_plain = |last: char| last.is_ascii_alphanumeric() || matches!(last, '.' | '!' | '?');
    let wants_key = field.states.contains(States::WANTS_LAST_KEY | States::MULTILINE);
    if wants_key && text.ends_with(is_plain) { &text[text.len() - 1..] } else { "" }
}

fn expect(driver: &Driver, element: &Element, typed: &str, mode: TypingMode) -> Result<Option<Expectation>> {
    let field = driver.node_with_last_focus(element)?;
    let (desktop, mut typed, is_secret) = (&driver.cx.desktop, typed.to_owned(), driver.secret.is_some());
    let text = match is_secret {
        true => desktop.elements().unmasked_text(driver.window(), element)?,
        false => {
            // Ordinary text reads back masked too, if it has a secret in it.
            desktop.masking().content(element, &mut typed);
            text_of(driver, element)?
        }
    };
    Ok(text.map(|text| Expectation::new(driver.view().clone(), field, text, &typed, mode, is_secret)))
}

fn press_in(driver: &mut Driver, node: &Node, key: Key) -> Result<()> {
    let instead = match key {
        Key::Return if node.is(States::MULTILINE) => Some(Action::InsertText("\n")),
        Key::Return => Some(Action::Submit),
        _ => None,
    };
    if !driver.can_send(Gesture::Keys)
        && !driver.must_use_input()
        && let Some(action) = instead
        && driver.perform(&node.element, action)?
    {
        return Ok(());
    }
    driver.open_session(Gesture::Keys)?;
    press_keys(driver, &[key])?;
    driver.flush()
}

pub fn is_field(node: &Node) -> bool {
    node.role.holds_text() && node.role != Role::Terminal && !node.is(States::READONLY)
}

/// The text up to the next key that may submit the field or leave it, that key, and what follows. Inside a text area
/// newlines and tabs are text, but a last newline is Return all the same: chats and calculators act on it.
fn next_segment<'a>(text: &'a str, field: &Node, mode: TypingMode) -> (&'a str, Option<Key>, &'a str) {
    let end = match mode {
        TypingMode::Set => None,
        _ if field.is(States::MULTILINE) => text.strip_suffix('\n').map(str::len),
        _ => text.find(['\n', '\t']),
    };
    end.map_or((text, None, ""), |end| (&text[..end], text[end..].chars().next().map(Key::typing), &text[end + 1..]))
}

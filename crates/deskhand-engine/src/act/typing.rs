//! Puts text into fields and reads it back.

use super::{Act, Check, Verdict};
use crate::cx::Cx;
use crate::reply::{Effect, Outcome};
use crate::text::brief;
use crate::tree::view::View;
use deskhand_model::{Action, Code, Element, Gesture, Key, Node, Result, Role, States, Stroke, Text};
use std::time::Duration;

const MOST_BYTES: usize = 1 << 20;
/// How long text may take to show before the key that follows it is withheld.
const SHOWING: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// At the caret.
    Insert,
    /// In place of all that is there.
    Clear,
    /// The same, as a value: newlines and tabs are no keys, and the field must end up with exactly this.
    Set,
}

/// What one field should hold after one stretch of text.
#[derive(Clone)]
struct Expectation {
    element: Element,
    before: String,
    /// What stays before and after the new text.
    kept: (String, String),
    typed: String,
    manner: Manner,
    /// Earlier stretches have arrived.
    follows: bool,
}

/// Makes line ends uniform, and refuses what no key types. Gives the time that it may take.
pub fn checked(text: &str, delay: Duration) -> Result<(String, Duration)> {
    /// What a slow app may need for each key.
    const PER_KEY: Duration = Duration::from_millis(10);
    if text.len() > MOST_BYTES {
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
    let time = (delay + PER_KEY).saturating_mul(text.chars().count() as u32);
    Ok((text, time))
}

impl Act<'_, '_> {
    pub fn type_text(mut self, verb: &str, text: &str, manner: Manner, delay: Duration) -> Result<Outcome> {
        // The person's keyboard may lack a character, and then not even the field's focus is to change.
        if self.flags.foreground && self.insists_on_hand() {
            self.attend(Gesture::Keys)?;
            self.held.as_mut().map_or(Ok(()), |held| held.hand.check_text(text, &self.cx.deadline))?;
        }
        let mut field = match self.subject.clone() {
            Some(subject) => Some(self.text_part(subject)),
            None => self.focused_element()?,
        };
        let node = field.as_ref().map(|field| self.node(field)).transpose()?.cloned();
        if node.as_ref().is_some_and(|node| node.is(States::READONLY)) && self.subject.is_some() {
            return Err(Code::NotActionable
                .error("The field is read-only.", "Choose another one, or do what unlocks it.")
                .kind("readonly"));
        }
        let Some(node) = node.filter(is_field) else { return self.type_blind(verb, text, manner, delay) };
        let unchanged = self
            .cx
            .backend
            .text(self.window(), &node.element, &self.cx.deadline)?
            .is_some_and(|now| now.content == text);
        if (manner == Manner::Set && unchanged) || (manner == Manner::Insert && text.is_empty()) {
            return self.unchanged(verb);
        }

        let (mut rest, mut manner, mut read_back) = (text, manner, false);
        let mut unread = false;
        while let Some(node) =
            field.as_ref().and_then(|field| self.view.node(field)).filter(|node| is_field(node)).cloned()
        {
            let (stretch, key, after) = next_stretch(rest, &node, manner);
            let expectation = self
                .enter(&node, stretch, manner, delay, key.is_some())?
                .map(|own| Expectation { follows: read_back, ..own });
            let Some(key) = key else { return self.conclude(verb, expectation.map(Expectation::into_check)) };
            // Return would submit whatever is there, so it follows only the right text.
            match expectation {
                Some(expectation) if !self.await_text(&expectation)? => {
                    return self.conclude(verb, Some(expectation.into_check()));
                }
                Some(_) => read_back |= !stretch.is_empty(),
                None => unread = true,
            }
            self.press_in(&node, key)?;
            (rest, manner) = (after, Manner::Insert);
            if rest.is_empty() {
                let met: Check = Box::new(|_, _| Ok(Verdict::Met));
                return self.conclude(verb, (read_back && !unread).then_some(met));
            }
            self.release_elements();
            self.await_view(SHOWING / 8, |act| !super::has_focus(&act.view, &node.element))?;
            field = self.focused_element()?;
        }
        self.send_text(rest, delay)?;
        self.conclude(verb, None)
    }

    /// Puts the focus where a paste is to go. Gives the chord that pastes there, and how to read a text back.
    pub fn ready_to_paste<'a>(&mut self, text: Option<&str>) -> Result<(Vec<Key>, Option<Check<'a>>)> {
        self.attend(Gesture::Keys)?;
        let element = self
            .subject
            .clone()
            .map(|subject| self.text_part(subject))
            .map_or_else(|| self.focused_element(), |named| Ok(Some(named)))?;
        let node = element.as_ref().map(|element| self.node(element)).transpose()?.cloned();
        let mut expectation = None;
        match &node {
            Some(field) if is_field(field) => {
                self.focus_field(field)?;
                expectation = text.map(|text| self.expect(&field.element, text, Manner::Insert)).transpose()?.flatten();
            }
            Some(other) if self.subject.is_some() => drop(self.focus(&other.element, Gesture::Keys)?),
            _ => {}
        }
        // In a terminal, ctrl+v is a character.
        let shift =
            node.is_some_and(|node| node.role == Role::Terminal && Key::SHORTCUT == Key::Ctrl).then_some(Key::Shift);
        Ok((
            [Some(Key::SHORTCUT), shift, Some(Key::Char('v'))].into_iter().flatten().collect(),
            expectation.map(Expectation::into_check),
        ))
    }

    /// The field inside an editable combobox, or the element itself.
    fn text_part(&mut self, element: Element) -> Element {
        let inner = self.view.find(&element).filter(|index| self.view[*index].role == Role::Combobox);
        let inner =
            inner.and_then(|index| self.view.children(index).find(|child| self.view[*child].role == Role::TextField));
        inner.map_or(element, |index| self.view[index].element.clone())
    }

    fn focused_element(&mut self) -> Result<Option<Element>> {
        if self.view.focused().is_none_or(|index| !self.view[index].is_interactive()) {
            self.attend(Gesture::Keys)?;
        }
        Ok(self.view.focused().map(|index| self.view[index].element.clone()))
    }

    /// Into a sheet, a terminal, a canvas or a window with no tree: all of it as keys.
    fn type_blind(mut self, verb: &str, text: &str, manner: Manner, delay: Duration) -> Result<Outcome> {
        let cell =
            self.subject.clone().filter(|subject| self.view.node(subject).is_some_and(|node| node.role == Role::Cell));
        // Typing replaces a cell's content anyway. Elsewhere, select-all and delete could wipe a whole document.
        if manner != Manner::Insert && cell.is_none() {
            return Err(Code::NotActionable
                .error("There is no text field to clear.", "Name one with --on, or leave out --clear.")
                .kind("not_a_field"));
        }
        if let Some(subject) = self.subject.clone() {
            self.focus(&subject, Gesture::Keys)?;
        }
        self.send_text(text, delay)?;
        let entered = text.split(['\n', '\t']).next().unwrap_or_default().to_owned();
        // A formula or a date shows as something else than what was typed.
        let shows = |cell: Element| -> Check {
            Box::new(move |_, view| {
                Ok(if view.node(&cell).is_some_and(|node| node.value.as_ref() == Some(&entered)) {
                    Verdict::Met
                } else {
                    Verdict::Unknown
                })
            })
        };
        self.conclude(verb, cell.map(shows))
    }

    /// Sends one stretch to one field. Gives what to expect, if the field can be read.
    fn enter(
        &mut self,
        node: &Node,
        text: &str,
        manner: Manner,
        delay: Duration,
        key_follows: bool,
    ) -> Result<Option<Expectation>> {
        let element = &node.element;
        let replace = manner != Manner::Insert;
        let by_hand =
            self.wants_hand(Gesture::Keys, node.is(States::WANTS_INPUT) && manner != Manner::Set) || !delay.is_zero();
        if by_hand || (key_follows && self.has_hand(Gesture::Keys)) {
            self.focus_field(node)?;
        }
        if !by_hand {
            let expectation = self.expect(element, text, manner)?;
            if (text.is_empty() && !replace)
                || self.perform(element, if replace { Action::SetText(text) } else { Action::InsertText(text) })?
            {
                return Ok(expectation);
            }
            self.focus_field(node)?;
        }
        let expectation = self.expect(element, text, manner)?;
        if replace {
            if cfg!(windows) {
                // A classic field there does not know ctrl+a.
                self.keys(&[Key::Ctrl, Key::Home])?;
                self.keys(&[Key::Ctrl, Key::Shift, Key::End])?;
            } else {
                self.keys(&[Key::SHORTCUT, Key::Char('a')])?;
            }
            self.keys(&[Key::Backspace])?;
        }
        self.send_text(text, delay)?;
        Ok(expectation)
    }

    /// A field that gets the focus from us is typed into at its end.
    fn focus_field(&mut self, node: &Node) -> Result<()> {
        if self.focus(&node.element, Gesture::Keys)? {
            self.keys(match node.is(States::MULTILINE) {
                // On a Mac, End only scrolls.
                multiline if cfg!(target_os = "macos") => {
                    if multiline {
                        &[Key::Super, Key::Down]
                    } else {
                        &[Key::Super, Key::Right]
                    }
                }
                true => &[Key::Ctrl, Key::End],
                false => &[Key::End],
            })?;
            self.flush()?;
            // Browsers report their caret some time after it has moved.
            let at_end =
                || {
                    Ok(self.cx.backend.text(self.window(), &node.element, &self.cx.deadline)?.is_none_or(|text| {
                        text.selection.is_none_or(|range| range.start == text.content.chars().count())
                    }))
                };
            self.cx.deadline.at_most(SHOWING / 5).until(super::settle::PACE, at_end)?;
        }
        Ok(())
    }

    fn expect(&self, element: &Element, typed: &str, manner: Manner) -> Result<Option<Expectation>> {
        let Some(Text { content, selection }) = self.cx.backend.text(self.window(), element, &self.cx.deadline)? else {
            return Ok(None);
        };
        let end = content.chars().count();
        let replaced = if manner == Manner::Insert {
            selection.filter(|_| self.as_known(element).is_ok_and(|node| node.keeps_caret())).unwrap_or(end..end)
        } else {
            0..end
        };
        let kept = (content.chars().take(replaced.start).collect(), content.chars().skip(replaced.end).collect());
        Ok(Some(Expectation {
            element: element.clone(),
            before: content,
            kept,
            typed: typed.into(),
            manner,
            follows: false,
        }))
    }

    fn await_text(&mut self, expectation: &Expectation) -> Result<bool> {
        self.flush()?;
        self.cx
            .deadline
            .at_most(SHOWING)
            .until(super::settle::PACE, || Ok(matches!(expectation.check(self.cx, &self.view)?, Verdict::Met)))
    }

    fn press_in(&mut self, node: &Node, key: Key) -> Result<()> {
        let instead = match key {
            Key::Return if node.is(States::MULTILINE) => Some(Action::InsertText("\n")),
            Key::Return => Some(Action::Submit),
            _ => None,
        };
        if !self.has_hand(Gesture::Keys)
            && !self.insists_on_hand()
            && let Some(action) = instead
            && self.perform(&node.element, action)?
        {
            return Ok(());
        }
        self.take_hand(Gesture::Keys)?;
        self.keys(&[key])?;
        self.flush()
    }

    fn send_text(&mut self, text: &str, delay: Duration) -> Result<()> {
        self.take_hand(Gesture::Keys)?;
        if delay.is_zero() {
            self.stroke(Stroke::Text(text))?;
        } else {
            for character in text.chars() {
                self.stroke(Stroke::Text(character.encode_utf8(&mut [0; 4])))?;
                self.cx.deadline.sleep(delay)?;
            }
        }
        self.flush()
    }
}

fn is_field(node: &Node) -> bool {
    node.role.holds_text() && node.role != Role::Terminal && !node.is(States::READONLY)
}

/// The text up to the next key that may submit the field or leave it, that key, and what follows. Inside a text area
/// newlines and tabs are text, but a last newline is Return all the same: chats and calculators act on it.
fn next_stretch<'a>(text: &'a str, field: &Node, manner: Manner) -> (&'a str, Option<Key>, &'a str) {
    let end = match manner {
        Manner::Set => None,
        _ if field.is(States::MULTILINE) => text.strip_suffix('\n').map(str::len),
        _ => text.find(['\n', '\t']),
    };
    end.map_or((text, None, ""), |end| (&text[..end], text[end..].chars().next().map(Key::typing), &text[end + 1..]))
}

impl Expectation {
    fn into_check<'a>(self) -> Check<'a> {
        let (mut last, mut verdict) = (None, Verdict::Unknown);
        Box::new(move |cx, view| {
            // Reading a long text whole is slow, and its beginning and length are in the view already.
            let now = view.node(&self.element).map(|node| (node.value.clone(), node.value_unread));
            if now != last || !matches!(verdict, Verdict::Met) {
                (last, verdict) = (now, self.check(cx, view)?);
            }
            Ok(verdict.clone())
        })
    }

    fn check(&self, cx: &Cx, view: &View) -> Result<Verdict> {
        let text = if view.find(&self.element).is_some() {
            cx.backend.text(&view.window, &self.element, &cx.deadline)?
        } else {
            None
        };
        Ok(text.map_or(Verdict::Unknown, |text| self.judge(&text.content)))
    }

    fn judge(&self, now: &str) -> Verdict {
        // Rich text keeps runs of spaces as no-break ones, and an empty last line as a newline.
        let plain = |text: &str| text.replace('\u{a0}', " ");
        let (now, typed, head, tail) = (plain(now), plain(&self.typed), plain(&self.kept.0), plain(&self.kept.1));
        let wanted = format!("{head}{typed}{tail}");
        // A field may complete what was typed, or have had its caret elsewhere than it said.
        let gained = !typed.is_empty()
            && now != plain(&self.before)
            && match self.manner {
                Manner::Insert => {
                    now.matches(&typed).count() > head.matches(&typed).count() + tail.matches(&typed).count()
                }
                Manner::Clear => {
                    now.starts_with(&typed) && (self.before.is_empty() || !now.ends_with(&plain(&self.before)))
                }
                Manner::Set => false,
            };
        if now == wanted || (wanted.is_empty() && now == "\n") || gained {
            return Verdict::Met;
        }
        if now == plain(&self.before) {
            let effect = if self.follows { Effect::Partial } else { Effect::SuspectedNoop };
            return Verdict::Unmet(effect, format!("The field did not take the text; it holds {}.", brief(&now, 120)));
        }
        let arrived = now
            .strip_prefix(&head)
            .map_or(0, |rest| rest.chars().zip(typed.chars()).take_while(|(own, wanted)| own == wanted).count());
        let total = typed.chars().count();
        Verdict::Unmet(
            Effect::Partial,
            format!("The field took {arrived} of {total} characters as they were, and holds {}.", brief(&now, 120)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge_as(manner: Manner, before: &str, typed: &str, now: &str) -> Option<Effect> {
        let kept = (if manner == Manner::Insert { before.into() } else { String::new() }, String::new());
        let expectation = Expectation {
            element: Element::new(0),
            before: before.into(),
            kept,
            typed: typed.into(),
            manner,
            follows: false,
        };
        if let Verdict::Unmet(effect, _) = expectation.judge(now) { Some(effect) } else { None }
    }

    fn judge(before: &str, typed: &str, now: &str) -> Option<Effect> {
        judge_as(Manner::Insert, before, typed, now)
    }

    #[test]
    fn old_text_that_was_to_be_cleared_must_be_gone() {
        assert_eq!(judge_as(Manner::Clear, "old", "new", "olnew"), Some(Effect::Partial));
        assert_eq!(judge_as(Manner::Clear, "old", "new", "newold"), Some(Effect::Partial));
        assert_eq!(judge_as(Manner::Clear, "old", "new", "news"), None);
    }

    #[test]
    fn text_that_was_there_before_proves_nothing() {
        assert_eq!(judge("abc", "abc", "abc"), Some(Effect::SuspectedNoop));
        assert_eq!(judge("abc", "abc", "abca"), Some(Effect::Partial));
        assert_eq!(judge("abc", "abc", "abcabc"), None);
    }

    #[test]
    fn a_completion_counts_and_a_rewrite_does_not() {
        assert_eq!(judge("", "exa", "example.org"), None);
        assert_eq!(judge("", "ada", "ADA"), Some(Effect::Partial));
    }
}

//! Decides whether a field holds what was typed into it.

use super::date_format::{SameDate, same_date};
use super::readback::{Readback, Verdict};
use super::text_match::{alphanumeric, is_echoed, is_formatted, is_inserted, is_typeset, plain};
use crate::desktop::Desktop;
use crate::protocol::effect::Effect;
use crate::secrets::WHOLE_MARK;
use crate::text::brief;
use crate::tree::view::View;
use deskhand_model::{Element, Key, Node, Result, Role, States, Text};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum TypingMode {
    /// At the caret.
    Insert,
    /// In place of all that is there.
    Clear,
    /// The same, as a value: newlines and tabs are not keys, and the field must end up with exactly this.
    Set,
}

/// What one field should hold after one segment of text.
#[derive(Clone)]
pub struct Expectation {
    field: Node,
    /// The window before the text was sent.
    view: Arc<View>,
    before: String,
    /// What stays before and after the new text.
    kept: (String, String),
    knows_caret: bool,
    typed: String,
    mode: TypingMode,
    /// Earlier segments have arrived.
    pub follows: bool,
    /// The field is read unmasked, so no verdict may quote it or count its characters.
    pub is_secret: bool,
}

impl Expectation {
    /// `text` is what the field holds before the input.
    pub fn new(view: Arc<View>, field: Node, text: Text, typed: &str, mode: TypingMode, is_secret: bool) -> Self {
        let (before, end) = (plain(&text.content), text.content.chars().count());
        let selection = text.selection.filter(|_| field.keeps_caret());
        let knows_caret = selection.is_some() || !field.keeps_caret();
        let replaced = if mode == TypingMode::Insert { selection.unwrap_or(end..end) } else { 0..end };
        let kept = (before.chars().take(replaced.start).collect(), before.chars().skip(replaced.end).collect());
        Self { field, view, before, kept, knows_caret, typed: plain(typed), mode, follows: false, is_secret }
    }

    /// What the field should hold when only the beginning of the text has been sent.
    pub fn of_beginning(&self, desktop: &Desktop, beginning: &str) -> Self {
        let mut typed = beginning.to_owned();
        desktop.masking().content(self.element(), &mut typed);
        Self { typed: plain(&typed), ..self.clone() }
    }

    /// Whether the field is to hold nothing but the text.
    pub fn is_whole_content(&self) -> bool {
        self.kept.0.is_empty() && self.kept.1.is_empty()
    }

    /// Whether the field itself has the text, with no ending of its own.
    pub fn is_held_in(&self, now: &Text) -> bool {
        !self.is_completed(now) && self.holds(&plain(&now.content))
    }

    pub fn into_readback(self) -> Readback {
        let (mut last, mut verdict) = (None, Verdict::Unknown);
        Box::new(move |desktop, view| {
            // Reading a long text whole is slow, and its beginning and length are in the view already.
            let now = view.node(&self.field.element).map(|node| (node.value.clone(), node.value_unread));
            if now != last || !matches!(verdict, Verdict::Met) {
                (last, verdict) = (now, self.verdict(view, self.read(desktop, view)?.as_ref()));
            }
            Ok(verdict.clone())
        })
    }

    pub fn element(&self) -> &Element {
        &self.field.element
    }

    /// Where the caret belongs afterwards.
    pub fn caret(&self) -> usize {
        self.kept.0.chars().count() + self.typed.chars().count()
    }

    pub fn read(&self, desktop: &Desktop, view: &View) -> Result<Option<Text>> {
        match view.find(self.element()) {
            None => Ok(None),
            Some(_) if self.is_secret => desktop.elements().unmasked_text(&view.window, self.element()),
            Some(_) => desktop.elements().text(&view.window, self.element()),
        }
    }

    /// Terminals and editors in a page take their keys through a field that is too small to show any text, or has no size.
    pub fn may_forward_keys(&self) -> bool {
        const ONE_CHARACTER: i32 = 16;
        self.field.bounds.map_or_else(|| self.is_in_page(), |bounds| bounds.width <= ONE_CHARACTER)
    }

    pub fn is_in_page(&self) -> bool {
        self.view.find(self.element()).is_some_and(|at| self.view.is_in_page(at))
    }

    /// Whether the field has added an ending of its own and selected it, for the next key to replace.
    fn is_completed(&self, now: &Text) -> bool {
        let (start, end) = (self.caret(), now.content.chars().count());
        let wanted = format!("{}{}", self.kept.0, self.typed).to_lowercase();
        self.kept.1.is_empty()
            && !self.typed.is_empty()
            && start < end
            && now.selection == Some(start..end)
            && plain(&now.content).to_lowercase().starts_with(&wanted)
    }

    /// The key that takes back an ending that the field has added by itself, or one character of it.
    pub fn erasing_key(&self, now: &Text) -> Option<Key> {
        if self.is_completed(now) {
            return Some(Key::Delete);
        }
        // GTK 4.8 and 4.18 at times drop the selection of a completion, and leave the caret at either end of it.
        let (content, end) = (plain(&now.content), now.content.chars().count());
        let ending = content.strip_prefix(&self.kept.0)?.strip_prefix(&self.typed)?;
        let is_native_line = self.field.is(States::WANTS_FOCUS) && !self.field.is(States::MULTILINE);
        let is_added = self.kept.1.is_empty() && !self.typed.is_empty() && ending.contains(char::is_alphabetic);
        match now.selection.clone().filter(|range| is_native_line && is_added && range.is_empty())?.start {
            caret if caret == end => Some(Key::Backspace),
            caret => (caret == end - ending.chars().count()).then_some(Key::Delete),
        }
    }

    pub fn verdict(&self, view: &View, now: Option<&Text>) -> Verdict {
        let Some(text) = now else { return Verdict::Unknown };
        let now = plain(&text.content);
        if !self.is_completed(text) && (self.holds(&now) || self.is_spread(view, &now) || self.is_forwarded(view, &now))
        {
            return Verdict::Met;
        }
        let shown = brief(&now, 120);
        if self.may_forward_keys() {
            return Verdict::Unknown;
        }
        if self.is_secret {
            let effect = if now == self.before { Effect::SuspectedNoop } else { Effect::Partial };
            return Verdict::Unmet(effect, "The field does not hold the secret as it was typed.".into());
        }
        let is_whole_value = self.is_whole_content() && !self.field.is(States::MULTILINE);
        match is_whole_value.then(|| same_date(&self.typed, &now)) {
            Some(SameDate::Yes) => return Verdict::Met,
            Some(SameDate::Perhaps) => {
                let found = format!("The field holds {shown}, which may be that date in its own format.");
                return Verdict::Unmet(Effect::Unverifiable, found);
            }
            _ => {}
        }
        // "It took none of the text" would invite the caller to send those lines twice.
        if self.mode != TypingMode::Set && self.typed.ends_with(&format!("\n{now}")) {
            let found =
                format!("The field holds only {shown}. Return may have sent the lines before that, as in a chat.");
            return Verdict::Unmet(Effect::Partial, found);
        }
        if now == self.before {
            let effect = if self.follows { Effect::Partial } else { Effect::SuspectedNoop };
            return Verdict::Unmet(effect, format!("The field did not take the text; it holds {shown}."));
        }
        let arrived = now
            .strip_prefix(&self.kept.0)
            .map_or(0, |rest| rest.chars().zip(self.typed.chars()).take_while(|(own, wanted)| own == wanted).count());
        let found = match self.typed.chars().count() {
            total if total == arrived => format!("The field holds more than was typed: {shown}."),
            total => format!("The field took {arrived} of {total} characters as they were, and holds {shown}."),
        };
        Verdict::Unmet(Effect::Partial, found)
    }

    fn holds(&self, now: &str) -> bool {
        let Self { before, kept: (head, tail), typed, .. } = self;
        let inserts = self.mode == TypingMode::Insert;
        let replaced = self.knows_caret.then(|| before.len() - head.len() - tail.len());
        // A mask moves its own punctuation as it fills.
        let unmasked = || format!("{}{typed}{}", alphanumeric(head), alphanumeric(tail));
        let may_be_masked = !(self.field.is(States::MULTILINE) || (inserts && now == before));
        // A browser keeps an empty last line open with one more newline, which comes and goes as the text is edited.
        let in_page = self.is_in_page();
        let wanted = format!("{head}{typed}{}", if in_page && tail == "\n" { "" } else { tail });
        now == wanted
            || (self.mode != TypingMode::Set && is_typeset(&wanted, now))
            || (in_page && now.strip_suffix('\n') == Some(&wanted))
            || (inserts && !typed.is_empty() && is_inserted(before, typed, now, replaced))
            || (may_be_masked && is_formatted(&unmasked(), now))
    }

    /// Whether the field passed the focus on when it was full, as the boxes of a code do, and the next ones hold the rest.
    fn is_spread(&self, view: &View, now: &str) -> bool {
        let later = view.find(self.element()).map_or(0..0, |index| view.subtree(index).end..view.len());
        let fields = later.map(|index| &view[index]).filter(|node| node.role == Role::TextField);
        let mut joined = now.to_owned();
        !now.is_empty()
            && fields.map_while(|field| field.value.as_deref().filter(|value| !value.is_empty())).any(|value| {
                joined.push_str(value);
                // The view has masked the value across those boxes, which it does only if they hold it.
                joined == self.typed || (self.is_secret && value.starts_with(WHOLE_MARK) && self.typed.starts_with(now))
            })
    }

    /// Whether the field keeps no more than the last key, and the text shows elsewhere in the window.
    fn is_forwarded(&self, view: &View, now: &str) -> bool {
        let texts = |view: &View| -> Vec<_> {
            let shown = (1..view.len()).map(|index| &view[index]).filter(|node| node.role == Role::Text);
            shown.map(|node| plain(&node.name)).collect()
        };
        now.chars().count() <= 1
            && self.typed.ends_with(now)
            && is_echoed(&texts(&self.view), &self.typed, &texts(view))
    }
}

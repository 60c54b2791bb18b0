//! Puts placeholders where a step has text that the trace may not keep.

use crate::files;
use crate::protocol::placeholder::Placeholder;
use crate::trace::redact::Redactor;
use serde_json::Value;

const MAX_REMEMBERED: usize = 256;
const MAX_REMEMBERED_BYTES: usize = 4096;

pub struct Inputs<'a> {
    pub redactor: &'a Redactor<'a>,
    /// Each text, with the id of its input.
    pub known: &'a mut Vec<(String, String)>,
}

impl Inputs<'_> {
    /// The placeholder for a whole text. A text that comes again, as a repeated password does, has the same one.
    pub fn hide(&mut self, text: &str) -> Value {
        if text.is_empty() {
            return text.into();
        }
        let known = self.known.iter().find(|(own, _)| own == text).map(|(_, id)| id.clone());
        let id = known.unwrap_or_else(|| {
            // It is random, since a trace outlives the daemon that would count, and a hash would give a short text away.
            let id = files::fresh_name();
            self.known.extend((text.len() <= MAX_REMEMBERED_BYTES).then(|| (text.into(), id.clone())));
            self.known.drain(..self.known.len().saturating_sub(MAX_REMEMBERED));
            id
        });
        Placeholder::new(id).into()
    }

    /// `lead` and then `text`, with a placeholder for an input that the text repeats. `None` if it repeats redacted text
    /// in any other way, such as in another case or inside a word.
    pub fn spell(&self, lead: &str, text: &str) -> Option<Value> {
        if !self.redactor.repeats(text) {
            return Some(format!("{lead}{text}").into());
        }
        let around = |(own, id): &(String, String)| {
            let (prefix, suffix) = text.split_once(own.as_str())?;
            let is_apart = !prefix.ends_with(char::is_alphanumeric) && !suffix.starts_with(char::is_alphanumeric);
            let hides_all =
                self.redactor.repeats(own) && ![prefix, suffix].iter().any(|rest| self.redactor.repeats(rest));
            let placeholder =
                Placeholder { input: id.clone(), prefix: format!("{lead}{prefix}"), suffix: suffix.into() };
            (is_apart && hides_all).then_some((own.len(), placeholder))
        };
        self.known.iter().filter_map(around).max_by_key(|(length, _)| *length).map(|(_, own)| own.into())
    }

    /// The same, with an input of its own for a text that cannot be spelt.
    pub fn spell_or_hide(&mut self, lead: &str, text: &str) -> Value {
        self.spell(lead, text).unwrap_or_else(|| {
            let hidden = Placeholder::of(&self.hide(text));
            hidden.map_or(lead.into(), |own| Placeholder { prefix: lead.into(), ..own }.into())
        })
    }

    /// Whether a text that the call did not name may be added to the trace. It may not share even a word with what was
    /// redacted, unless that is all of an input.
    pub fn may_add(&self, text: &str) -> bool {
        match self.spell("", text).as_ref().map(Placeholder::of) {
            Some(Some(own)) => ![own.prefix, own.suffix].iter().any(|rest| self.redactor.shares_a_word(rest)),
            Some(None) => !self.redactor.shares_a_word(text),
            None => false,
        }
    }
}

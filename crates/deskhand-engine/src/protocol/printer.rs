use super::named_windows::NamedWindows;
use super::window::WindowRef;
use deskhand_model::WindowId;
use std::fmt::{Display, Write};

/// Builds the text of a result. Text from apps must be escaped before it is given to this.
#[derive(Default)]
pub struct Printer {
    text: String,
    pub named: NamedWindows,
    /// In a batch, the window of the step before.
    previous_step: Option<WindowId>,
}

impl Printer {
    pub fn new(named: &NamedWindows, previous_step: Option<WindowId>) -> Self {
        Self { text: String::new(), named: named.clone(), previous_step }
    }

    pub fn follows_step(&self) -> bool {
        self.previous_step.is_some()
    }

    /// Continues the current line.
    pub fn push(&mut self, text: impl Display) -> &mut Self {
        let _ = write!(self.text, "{text}");
        self
    }

    pub fn push_if(&mut self, wanted: bool, text: impl Display) -> &mut Self {
        if wanted { self.push(text) } else { self }
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.push_if(!self.text.is_empty(), '\n').push(text)
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = impl Display>) -> &mut Self {
        lines.into_iter().fold(self, |printer, line| printer.line(line))
    }

    /// A sentence for a result that would otherwise be empty.
    pub fn or(&mut self, sentence: &str) {
        self.push_if(self.text.is_empty(), sentence);
    }

    pub fn notes(&mut self, notes: impl IntoIterator<Item = impl Display>) -> &mut Self {
        self.lines(notes.into_iter().map(|note| format!("note: {note}")))
    }

    /// Says as much of a window as the reader does not know: its id and title, only its id, or nothing.
    pub fn in_window(&mut self, window: &WindowRef) -> &mut Self {
        let is_current = self.named.current() == Some(window.id);
        // A title that changes between steps is among the batch's changes.
        if is_current && self.previous_step == Some(window.id) {
            return self;
        }
        match self.named.has_title(window.id, &window.title) {
            true => self.push_if(!is_current, format_args!(" in {}", window.id)),
            false => self.push(format_args!(" in {window}")),
        };
        self.has_named(window.id, &window.title)
    }

    /// Records that the text has given a window's id and title in words of its own.
    pub fn has_named(&mut self, window: WindowId, title: &str) -> &mut Self {
        self.named.add_title(window, title);
        self.named.set_current(Some(window));
        self
    }

    pub fn finish(self) -> String {
        self.text
    }
}

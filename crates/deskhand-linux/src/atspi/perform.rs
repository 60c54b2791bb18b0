//! Acts on an element through AT-SPI. Toolkits answer "true" for dead and disabled elements, so an answer here
//! means only that the call arrived; the engine looks for the effect.

use super::app::Link;
use super::frame::Frame;
use super::object::{ACTION, COMPONENT, EDITABLE_TEXT, Handle, Object, Part, SELECTION, TABLE, TEXT, VALUE};
use super::scroll_bar::scroll_bar;
use super::text::{Subject, option_list};
use crate::dbus::{Batch, Pending};
use crate::toolkits::Toolkit;
use crate::toolkits::native::{PRESS_ACTIONS, State};
use deskhand_model::{Action, Code, Deadline, Error, Node, Result, Role, Sent, States, Window};

use std::time::Duration;

struct Performer<'a> {
    link: Link<'a>,
    toolkit: &'static Toolkit,
}

impl Frame {
    pub fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let toolkit = self.toolkit_of(&Handle::of(&node.element)?.object);
        let mut performer = Performer { link: self.app.link(deadline)?, toolkit };
        let subject = &Subject::of(&mut performer.link, &node.element)?;
        let object = &subject.object;
        let part = Handle::of(&node.element)?.part;
        // Firefox has the interface, answers true, and does nothing.
        let editable = !toolkit.is_browser && subject.offers(EDITABLE_TEXT);
        match action {
            _ if matches!(part, Part::Run(_) | Part::Tooltip) && action != Action::ScrollIntoView => Ok(Sent::No),
            // A field's "activate" is Return, not a click.
            Action::Press if node.role.holds_text() && node.role != Role::Combobox => Ok(Sent::No),
            Action::Press if node.is(States::SELECTABLE) && !toolkit.is_browser => {
                performer.select(subject, node, part)
            }
            Action::Press => performer.press(subject, node),
            Action::Select => performer.select(subject, node, part),
            Action::Focus if let Some(action) = toolkit.actions.focus => performer.named(subject, &[action]),
            Action::Focus if window.focused => performer.send(|batch| object.call(batch, COMPONENT, "GrabFocus", &())),
            Action::Expand(open) => {
                performer.named(subject, &[if open { "expand" } else { "collapse" }, "expand or contract"])
            }
            Action::ShowMenu => performer.named(subject, &["showcontextmenu", "menu", "menu.popup"]),
            Action::ScrollIntoView if toolkit.is_browser => {
                const ANYWHERE: u32 = 6;
                performer.send(|batch| object.call(batch, COMPONENT, "ScrollTo", &ANYWHERE))
            }
            Action::Scroll { dx, dy } => performer.scroll(subject, dx, dy),
            Action::SetNumber(number) if subject.offers(VALUE) => performer.set_number(object, number),
            Action::SetText(text) if editable => performer.set_text(subject, text),
            Action::InsertText(text) if editable && subject.offers(TEXT) => performer.insert_text(subject, node, text),
            Action::Submit if toolkit.actions.submits => performer.named(subject, &["activate"]),
            Action::Choose(label) if toolkit.actions.chooses_when_closed => performer.choose(subject, label),
            Action::Native(name) => performer.named(subject, &[name]),
            _ => Ok(Sent::No),
        }
    }
}

impl Performer<'_> {
    /// Makes the call that acts. One that timed out may run later, when the app comes back.
    fn send(&mut self, call: impl FnOnce(&mut Batch) -> Pending<bool>) -> Result<Sent> {
        self.link.deadline.check()?;
        self.link.never_reuse();
        Ok(match self.link.ask(call) {
            Ok(Some(true)) => Sent::Yes,
            Ok(_) => Sent::No,
            Err(_) => Sent::Maybe,
        })
    }

    /// Runs the first of `wanted` that the element has.
    fn named(&mut self, subject: &Subject, wanted: &[&str]) -> Result<Sent> {
        let actions = subject.actions(&mut self.link)?;
        match wanted.iter().find_map(|wanted| actions.iter().position(|name| name.eq_ignore_ascii_case(wanted))) {
            Some(index) => {
                // Qt's tool buttons answer only when the dialog that they open has closed.
                const PATIENCE: Duration = Duration::from_millis(1000);
                self.link.deadline = self.link.deadline.at_most(PATIENCE);
                self.send(|batch| subject.object.call(batch, ACTION, "DoAction", &(index as i32)))
            }
            None => Ok(Sent::No),
        }
    }

    fn press(&mut self, subject: &Subject, node: &Node) -> Result<Sent> {
        let sent = self.named(subject, PRESS_ACTIONS)?;
        if sent == Sent::No
            && self.toolkit.actions.toggle_inside_combobox
            && node.role == Role::Combobox
            && let Some(toggle) = self.link.ask(|batch| subject.object.child(batch, 0))?
        {
            let toggle = Subject::at(&mut self.link, toggle)?;
            return self.named(&toggle, &["click"]);
        }
        Ok(sent)
    }

    fn select(&mut self, subject: &Subject, node: &Node, part: Part) -> Result<Sent> {
        // Selecting a cell of a sheet would not move the cursor there, and text would go to the old cell.
        if matches!(part, Part::Cell(..)) && !self.toolkit.tree.tree_cells_by_place {
            return Ok(Sent::No);
        }
        if self.toolkit.is_browser || (self.toolkit.actions.presses_tabs && node.role == Role::Tab) {
            return self.named(subject, PRESS_ACTIONS);
        }
        let parent = self.link.ask(|batch| subject.object.parent(batch))?;
        let (Some(parent), Some(index)) = (parent, self.link.ask(|batch| subject.object.index(batch))?) else {
            return Ok(Sent::No);
        };
        let parent = Subject::at(&mut self.link, parent)?;
        if parent.offers(TABLE) {
            let Some(row) = self.link.ask(|batch| parent.object.call::<i32>(batch, TABLE, "GetRowAtIndex", &index))?
            else {
                return Ok(Sent::No);
            };
            self.send(|batch| parent.object.call(batch, TABLE, "AddRowSelection", &row))
        } else if parent.offers(SELECTION)
            && !node.is(States::OFFSCREEN)
            && self.indexes_truly(&parent.object, index, &subject.object)?
        {
            self.send(|batch| parent.object.call(batch, SELECTION, "SelectChild", &index))
        } else {
            Ok(Sent::No)
        }
    }

    fn indexes_truly(&mut self, parent: &Object, index: i32, child: &Object) -> Result<bool> {
        if let Some(prefix) = self.toolkit.actions.virtual_list_actions {
            let list = Subject::at(&mut self.link, parent.clone())?;
            if list.actions(&mut self.link)?.iter().any(|name| name.starts_with(prefix)) {
                return Ok(false);
            }
        }
        Ok(self.link.ask(|batch| parent.child(batch, index))?.as_ref() == Some(child))
    }

    fn set_number(&mut self, object: &Object, number: f64) -> Result<Sent> {
        self.link.deadline.check()?;
        self.link.never_reuse();
        Ok(match self.link.ask(|batch| batch.set(object.target(), VALUE, "CurrentValue", number)) {
            Ok(Some(())) => Sent::Yes,
            Ok(None) => Sent::No,
            Err(_) => Sent::Maybe,
        })
    }

    fn set_text(&mut self, subject: &Subject, text: &str) -> Result<Sent> {
        let sent = self.send(|batch| subject.object.call(batch, EDITABLE_TEXT, "SetTextContents", &text))?;
        self.place_caret(subject, sent, 0)
    }

    fn insert_text(&mut self, subject: &Subject, node: &Node, text: &str) -> Result<Sent> {
        let (length, selection) = subject.selection(&mut self.link)?;
        let (object, range) = (&subject.object, selection.filter(|_| node.keeps_caret()).unwrap_or(length..length));
        let mut deleted = Sent::No;
        if !range.is_empty() {
            deleted = self.send(|batch| object.call(batch, EDITABLE_TEXT, "DeleteText", &(range.start, range.end)))?;
            if deleted != Sent::Yes {
                return Ok(deleted);
            }
        }
        let size = if self.toolkit.actions.counts_utf16 { text.encode_utf16().count() } else { text.len() } as i32;
        match self.send(|batch| object.call(batch, EDITABLE_TEXT, "InsertText", &(range.start, text, size))) {
            Ok(Sent::No) | Err(_) if deleted == Sent::Yes => Ok(Sent::Maybe),
            inserted => self.place_caret(subject, inserted?, length - range.end),
        }
    }

    /// Leaves the caret after the new text, as typing does. GTK leaves it before.
    fn place_caret(&mut self, subject: &Subject, sent: Sent, from_end: i32) -> Result<Sent> {
        if sent == Sent::Yes
            && let Ok(Some(length)) = self.link.ask(|batch| subject.object.text_length(batch))
        {
            let _ = self
                .link
                .ask(|batch| subject.object.call::<bool>(batch, TEXT, "SetCaretOffset", &(length - from_end).max(0)));
        }
        Ok(sent)
    }

    fn choose(&mut self, combobox: &Subject, label: &str) -> Result<Sent> {
        let Some(list) = option_list(&mut self.link, &combobox.object)? else { return Ok(Sent::No) };
        let options = self.link.ask(|batch| list.children(batch))?.unwrap_or_default();
        let names: Vec<_> = self
            .link
            .ask_each(&options, |batch, option| option.name(batch))?
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect();
        let index = match (0..names.len()).filter(|index| names[*index].trim() == label).collect::<Vec<_>>()[..] {
            // Options in groups, or made only when the list opens, are found by opening it.
            [] => return Ok(Sent::No),
            [only] => only,
            ref several => return Err(Error::ambiguous_option(label, several.len())),
        };
        let state = State::from(self.link.ask(|batch| options[index].state(batch))?.unwrap_or_default());
        if !state.intersects(State::ENABLED | State::SENSITIVE) {
            return Err(Code::NotActionable
                .error(format!("The option {label:?} is disabled."), "Choose another one.")
                .kind("disabled"));
        }
        if self.toolkit.is_browser {
            let option = Subject::at(&mut self.link, options[index].clone())?;
            self.named(&option, PRESS_ACTIONS)
        } else if combobox.offers(SELECTION) {
            self.send(|batch| combobox.object.call(batch, SELECTION, "SelectChild", &(index as i32)))
        } else {
            Ok(Sent::No)
        }
    }

    fn scroll(&mut self, area: &Subject, dx: i32, dy: i32) -> Result<Sent> {
        if self.toolkit.actions.scrolls_by_pages {
            // Any amount is one page.
            let sideways = if dx > 0 { "scrollright" } else { "scrollleft" };
            return self.named(
                area,
                &[if dy > 0 {
                    "scrolldown"
                } else if dy < 0 {
                    "scrollup"
                } else {
                    sideways
                }],
            );
        }
        let mut sent = Sent::No;
        for (notches, vertical) in [(dy, true), (dx, false)].into_iter().filter(|(notches, _)| *notches != 0) {
            let Some(bar) = scroll_bar(&mut self.link, self.toolkit, &area.object, vertical)? else { continue };
            let Some((value, limits)) = bar.limits(&mut self.link)? else { continue };
            // A wheel notch is three steps. Where a toolkit names no step, its unit is a pixel or a line.
            let step = if limits.step > 0.0 { limits.step } else { (limits.maximum / 100.0).clamp(1.0, 20.0).round() };
            let wanted = (value + 3.0 * step * f64::from(notches)).min(limits.maximum).max(limits.minimum);
            sent = match self.set_number(&bar.object, wanted)? {
                Sent::No => sent,
                other => other,
            };
        }
        Ok(sent)
    }
}

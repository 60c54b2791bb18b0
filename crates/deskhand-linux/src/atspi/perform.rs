//! Acts on an element through AT-SPI. Toolkits answer "true" for dead and disabled elements, so an answer here
//! means only that the call arrived; the engine looks for the effect.

use super::app::Link;
use super::frame::Frame;
use super::native::{self, PRESS_ACTIONS, State};
use super::object::{ACTION, COMPONENT, EDITABLE_TEXT, Handle, Object, Part, SELECTION, TABLE, TEXT, VALUE};
use super::text::{Subject, option_list};
use super::toolkit::Toolkit;
use crate::dbus::{Batch, Pending};
use deskhand_model::{Action, Code, Deadline, Node, Result, Role, Sent, States, Window};

use std::time::Duration;

struct Performer<'a> {
    link: Link<'a>,
    toolkit: Toolkit,
}

impl Frame {
    pub fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let toolkit = self.toolkit();
        let mut performer = Performer { link: self.app.link(deadline)?, toolkit };
        let subject = &Subject::of(&mut performer.link, &node.element)?;
        let object = &subject.object;
        let part = Handle::of(&node.element)?.part;
        let editable = toolkit.edits_text() && subject.offers(EDITABLE_TEXT);
        match action {
            _ if matches!(part, Part::Run(_) | Part::Tooltip) && action != Action::ScrollIntoView => Ok(Sent::No),
            // A field's "activate" is Return, not a click.
            Action::Press if node.role.holds_text() && node.role != Role::Combobox => Ok(Sent::No),
            Action::Press if node.is(States::SELECTABLE) && !toolkit.is_browser() => {
                performer.select(subject, node, part)
            }
            Action::Press => performer.press(subject, node),
            Action::Select => performer.select(subject, node, part),
            Action::Focus if toolkit == Toolkit::Qt => performer.named(subject, &["setfocus"]),
            Action::Focus if window.focused || toolkit.focuses_quietly() => {
                performer.send(|batch| object.call(batch, COMPONENT, "GrabFocus", &()))
            }
            Action::Expand(open) => {
                performer.named(subject, &[if open { "expand" } else { "collapse" }, "expand or contract"])
            }
            Action::ShowMenu => performer.named(subject, &["showcontextmenu", "menu", "menu.popup"]),
            Action::ScrollIntoView if toolkit.is_browser() => {
                const ANYWHERE: u32 = 6;
                performer.send(|batch| object.call(batch, COMPONENT, "ScrollTo", &ANYWHERE))
            }
            Action::Scroll { dx, dy } => performer.scroll(subject, dx, dy),
            Action::SetNumber(number) if subject.offers(VALUE) => performer.set_number(object, number),
            Action::SetText(text) if editable => performer.set_text(subject, text),
            Action::InsertText(text) if editable && subject.offers(TEXT) => performer.insert_text(subject, node, text),
            Action::Submit if matches!(toolkit, Toolkit::Gtk3 | Toolkit::Gtk4) => {
                performer.named(subject, &["activate"])
            }
            // Firefox ignores an action on an option of a closed list.
            Action::Choose(label) if toolkit != Toolkit::Firefox => performer.choose(subject, label),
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
        // A GTK 4 drop-down's action sits on a toggle inside it.
        if sent == Sent::No
            && self.toolkit == Toolkit::Gtk4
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
        if matches!(part, Part::Cell(..)) && self.toolkit != Toolkit::Qt {
            return Ok(Sent::No);
        }
        if self.toolkit.is_browser() || (self.toolkit == Toolkit::Qt && node.role == Role::Tab) {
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

    /// A GTK 4 list view counts its children among the row widgets but selects among the items of its model.
    fn indexes_truly(&mut self, parent: &Object, index: i32, child: &Object) -> Result<bool> {
        let list_view = self.toolkit == Toolkit::Gtk4 && {
            let list = Subject::at(&mut self.link, parent.clone())?;
            list.actions(&mut self.link)?.iter().any(|name| name.starts_with("list."))
        };
        Ok(!list_view && self.link.ask(|batch| parent.child(batch, index))?.as_ref() == Some(child))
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
        let size = self.toolkit.insert_length(text) as i32;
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
        let Some(index) = names.iter().position(|name| name.trim() == label) else {
            // Options in groups, or made only when the list opens, are found by opening it.
            return Ok(Sent::No);
        };
        let state = State::from(self.link.ask(|batch| options[index].state(batch))?.unwrap_or_default());
        if !state.intersects(State::ENABLED | State::SENSITIVE) {
            return Err(Code::NotActionable
                .error(format!("The option {label:?} is disabled."), "Choose another one.")
                .kind("disabled"));
        }
        if self.toolkit.is_browser() {
            let option = Subject::at(&mut self.link, options[index].clone())?;
            self.named(&option, PRESS_ACTIONS)
        } else if combobox.offers(SELECTION) {
            self.send(|batch| combobox.object.call(batch, SELECTION, "SelectChild", &(index as i32)))
        } else {
            Ok(Sent::No)
        }
    }

    fn scroll(&mut self, area: &Subject, dx: i32, dy: i32) -> Result<Sent> {
        if self.toolkit == Toolkit::Chromium {
            // It scrolls by pages alone, so any amount is one page.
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
            let Some(bar) = self.scroll_bar(&area.object, vertical)? else { continue };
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

    /// A scroll bar is a child of what it scrolls (in Qt, a grandchild), or of a pane a little further out.
    fn scroll_bar(&mut self, area: &Object, vertical: bool) -> Result<Option<Subject>> {
        let mut pane = area.clone();
        for _ in 0..3 {
            let mut level = vec![pane.clone()];
            for _ in 0..if self.toolkit == Toolkit::Qt { 2 } else { 1 } {
                level = self.few_children(&level)?;
                let roles = self.link.ask_each(&level, |batch, child| child.role(batch))?;
                for (bar, _) in level.iter().zip(roles).filter(|(_, role)| *role == Some(native::SCROLL_BAR)) {
                    if self.is_vertical(bar)? == Some(vertical) {
                        // In GTK 4 the value is on a range inside the bar.
                        let inner = if self.toolkit == Toolkit::Gtk4 {
                            self.link.ask(|batch| bar.child(batch, 0))?
                        } else {
                            None
                        };
                        return Subject::at(&mut self.link, inner.filter(Object::exists).unwrap_or(bar.clone()))
                            .map(Some);
                    }
                }
            }
            let own_bars =
                self.link.ask(|batch| pane.role(batch))? == Some(native::SCROLL_PANE) || self.toolkit == Toolkit::Qt;
            match self.link.ask(|batch| pane.parent(batch))? {
                Some(parent) if !own_bars => pane = parent,
                _ => break,
            }
        }
        Ok(None)
    }

    fn few_children(&mut self, parents: &[Object]) -> Result<Vec<Object>> {
        let counts = self.link.ask_each(parents, |batch, parent| parent.child_count(batch))?;
        let small = parents.iter().zip(counts).filter(|(_, count)| matches!(count, Some(1..32)));
        Ok(self
            .link
            .ask_each(small, |batch, (parent, _)| parent.children(batch))?
            .into_iter()
            .flatten()
            .flatten()
            .collect())
    }

    fn is_vertical(&mut self, bar: &Object) -> Result<Option<bool>> {
        let state = State::from(self.link.ask(|batch| bar.state(batch))?.unwrap_or_default());
        if state.intersects(State::VERTICAL | State::HORIZONTAL) {
            return Ok(Some(state.contains(State::VERTICAL)));
        }
        let extents = self.link.ask(|batch| bar.extents(batch, self.toolkit.coordinates()))?;
        Ok(extents.filter(|(_, _, width, height)| width != height).map(|(_, _, width, height)| height > width))
    }
}

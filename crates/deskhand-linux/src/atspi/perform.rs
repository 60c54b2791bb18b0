//! Acts on an element through AT-SPI. Toolkits answer "true" for dead and disabled elements, so an answer here
//! means only that the call arrived; the engine looks for the effect.

use super::accessible::Accessible;
use super::app::AppConnection;
use super::cell_editor::with_action;
use super::combobox::option_list;
use super::frame::Frame;
use super::object::{ACTION, COMPONENT, EDITABLE_TEXT, Handle, Object, Part, SELECTION, TABLE, TEXT, VALUE};
use super::scroll_bar::scroll_bar;
use super::selection::select_text;
use crate::dbus::{Batch, Pending};
use crate::toolkits::native::{PRESS_ACTIONS, State};
use crate::toolkits::{CellEditor, Toolkit};
use deskhand_model::{Action, Code, Deadline, Error, ErrorKind, Node, Result, Role, Sent, States, Window};
use std::time::Duration;

struct Performer<'a> {
    conn: AppConnection<'a>,
    toolkit: &'static Toolkit,
}

impl Frame {
    pub fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let toolkit = self.toolkit_of(&Handle::of(&node.element)?.object);
        let mut performer = Performer { conn: self.app.connection(deadline)?, toolkit };
        let accessible = &Accessible::of(&mut performer.conn, &node.element)?;
        let object = &accessible.object;
        let part = Handle::of(&node.element)?.part;
        // Firefox has the interface, answers true, and does nothing.
        let editable = !toolkit.is_browser && accessible.offers(EDITABLE_TEXT);
        match action {
            _ if matches!(part, Part::Run(_) | Part::Tooltip)
                && !matches!(action, Action::ScrollIntoView | Action::ScrollToMiddle) =>
            {
                Ok(Sent::No)
            }
            // A field's "activate" is Return, not a click.
            Action::Press if node.role.holds_text() && node.role != Role::Combobox => Ok(Sent::No),
            Action::Press if node.is(States::SELECTABLE) && !toolkit.is_browser => {
                performer.select(accessible, node, part)
            }
            Action::Press => performer.press(accessible, node),
            Action::Select => performer.select(accessible, node, part),
            Action::Focus if toolkit.actions.focuses_fields_by_click && node.is(States::WANTS_FOCUS) => Ok(Sent::No),
            Action::Focus if let Some(action) = toolkit.actions.focus => performer.named(accessible, &[action]),
            Action::Focus if window.focused => performer.send(|batch| object.call(batch, COMPONENT, "GrabFocus", &())),
            Action::Expand(open) => {
                performer.named(accessible, &[if open { "expand" } else { "collapse" }, "expand or contract"])
            }
            Action::ShowMenu => performer.named(accessible, &["showcontextmenu", "menu", "menu.popup"]),
            Action::ScrollIntoView if toolkit.is_browser => {
                const ANYWHERE: u32 = 6;
                performer.send(|batch| object.call(batch, COMPONENT, "ScrollTo", &ANYWHERE))
            }
            Action::ScrollToMiddle if toolkit.is_browser => performer.scroll_to_middle(object, &self.object),
            Action::Scroll { dx, dy } => performer.scroll(accessible, dx, dy),
            Action::Edit if let CellEditor::ByAction(name) = toolkit.actions.cell_editor => {
                with_action(&mut performer.conn, object, name, 3)?
                    .map_or(Ok(Sent::No), |label| performer.named(&label, &[name]))
            }
            Action::SetNumber(_) if toolkit.is_browser && !performer.is_range_input(object, node)? => Ok(Sent::No),
            Action::SetNumber(number) if accessible.offers(VALUE) => performer.set_number(object, number),
            Action::SetText(text) if editable => performer.set_text(accessible, text),
            Action::InsertText(text) if editable && accessible.offers(TEXT) => {
                performer.insert_text(accessible, node, text)
            }
            Action::SelectText { start, end } if accessible.offers(TEXT) => {
                select_text(&mut performer.conn, toolkit, accessible, start..end)
            }
            Action::Submit if toolkit.actions.submits => performer.named(accessible, &["activate"]),
            Action::Choose(_) if toolkit.actions.draws_options && node.is(States::OPAQUE) => Err(Code::NotSupported.error(
"This drop-down does not describe its options.",
"Open it with `click`, look with `deskhand see --screenshot FILE`, and choose with `press Down` and `press Return`.")),
Action::Choose(label) if toolkit.actions.chooses_when_closed => performer.choose(accessible, label),
            Action::Native(name) => performer.named(accessible, &[name]),
            _ => Ok(Sent::No),
        }
    }
}

impl Performer<'_> {
    /// Makes the call that performs the action. A call that timed out may still run once the app responds again.
    fn send(&mut self, call: impl FnOnce(&mut Batch) -> Pending<bool>) -> Result<Sent> {
        self.conn.deadline.check()?;
        self.conn.never_reuse();
        Ok(match self.conn.ask(call) {
            Ok(Some(true)) => Sent::Yes,
            Ok(_) => Sent::No,
            Err(_) => Sent::Maybe,
        })
    }

    /// Runs the first of `wanted` that the element has.
    fn named(&mut self, accessible: &Accessible, wanted: &[&str]) -> Result<Sent> {
        let actions = accessible.actions(&mut self.conn)?;
        match wanted.iter().find_map(|wanted| actions.iter().position(|name| name.eq_ignore_ascii_case(wanted))) {
            Some(index) => {
                // Qt's tool buttons answer only when the dialog that they open has closed.
                const ACTION_TIMEOUT: Duration = Duration::from_millis(1000);
                self.conn.deadline = self.conn.deadline.at_most(ACTION_TIMEOUT);
                self.send(|batch| accessible.object.call(batch, ACTION, "DoAction", &(index as i32)))
            }
            None => Ok(Sent::No),
        }
    }

    fn press(&mut self, accessible: &Accessible, node: &Node) -> Result<Sent> {
        let sent = self.named(accessible, PRESS_ACTIONS)?;
        if sent == Sent::No
            && self.toolkit.actions.toggle_inside_combobox
            && node.role == Role::Combobox
            && let Some(toggle) = self.conn.ask(|batch| accessible.object.child(batch, 0))?
        {
            let toggle = Accessible::at(&mut self.conn, toggle)?;
            return self.named(&toggle, &["click"]);
        }
        Ok(sent)
    }

    fn select(&mut self, accessible: &Accessible, node: &Node, part: Part) -> Result<Sent> {
        // Selecting a cell of a sheet would not move the cursor there, and text would go to the old cell.
        if matches!(part, Part::Cell(..)) && !self.toolkit.tree.tree_cells_by_position {
            return Ok(Sent::No);
        }
        if self.toolkit.is_browser || (self.toolkit.actions.presses_tabs && node.role == Role::Tab) {
            return self.named(accessible, PRESS_ACTIONS);
        }
        let parent = self.conn.ask(|batch| accessible.object.parent(batch))?;
        let (Some(parent), Some(index)) = (parent, self.conn.ask(|batch| accessible.object.index(batch))?) else {
            return Ok(Sent::No);
        };
        let parent = Accessible::at(&mut self.conn, parent)?;
        if parent.offers(TABLE) {
            let Some(row) = self.conn.ask(|batch| parent.object.call::<i32>(batch, TABLE, "GetRowAtIndex", &index))?
            else {
                return Ok(Sent::No);
            };
            self.send(|batch| parent.object.call(batch, TABLE, "AddRowSelection", &row))
        } else if parent.offers(SELECTION)
            && !node.is(States::OFFSCREEN)
            && self.is_index_reliable(&parent.object, index, &accessible.object)?
        {
            self.send(|batch| parent.object.call(batch, SELECTION, "SelectChild", &index))
        } else {
            Ok(Sent::No)
        }
    }

    fn is_index_reliable(&mut self, parent: &Object, index: i32, child: &Object) -> Result<bool> {
        if let Some(prefix) = self.toolkit.actions.virtual_list_actions {
            let list = Accessible::at(&mut self.conn, parent.clone())?;
            if list.actions(&mut self.conn)?.iter().any(|name| name.starts_with(prefix)) {
                return Ok(false);
            }
        }
        Ok(self.conn.ask(|batch| parent.child(batch, index))?.as_ref() == Some(child))
    }

    /// For any other element, a browser ignores a number, or changes what it reports without telling the page.
    fn is_range_input(&mut self, object: &Object, node: &Node) -> Result<bool> {
        let attributes = self.conn.ask(|batch| object.attributes(batch))?.unwrap_or_default();
        Ok(node.role == Role::Slider && attributes.get("tag").is_some_and(|tag| tag == "input"))
    }

    fn set_number(&mut self, object: &Object, number: f64) -> Result<Sent> {
        self.send(|batch| batch.set(object.target(), VALUE, "CurrentValue", number).decode_with(|_| Some(true)))
    }

    fn set_text(&mut self, accessible: &Accessible, text: &str) -> Result<Sent> {
        let sent = self.send(|batch| accessible.object.call(batch, EDITABLE_TEXT, "SetTextContents", &text))?;
        self.place_caret(accessible, sent, 0)
    }

    fn insert_text(&mut self, accessible: &Accessible, node: &Node, text: &str) -> Result<Sent> {
        let (length, selection) = accessible.selection(&mut self.conn)?;
        let (object, range) = (&accessible.object, selection.filter(|_| node.keeps_caret()).unwrap_or(length..length));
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
            inserted => self.place_caret(accessible, inserted?, length - range.end),
        }
    }

    /// Leaves the caret after the new text, as typing does. GTK leaves it before.
    fn place_caret(&mut self, accessible: &Accessible, sent: Sent, from_end: i32) -> Result<Sent> {
        if sent == Sent::Yes
            && let Ok(Some(length)) = self.conn.ask(|batch| accessible.object.text_length(batch))
        {
            let _ = self.conn.ask(|batch| {
                accessible.object.call::<bool>(batch, TEXT, "SetCaretOffset", &(length - from_end).max(0))
            });
        }
        Ok(sent)
    }

    fn choose(&mut self, combobox: &Accessible, label: &str) -> Result<Sent> {
        let Some(list) = option_list(&mut self.conn, &combobox.object)? else { return Ok(Sent::No) };
        let options = self.conn.ask(|batch| list.children(batch))?.unwrap_or_default();
        let names: Vec<_> = self
            .conn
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
        let state = State::from(self.conn.ask(|batch| options[index].state(batch))?.unwrap_or_default());
        if !state.intersects(State::ENABLED | State::SENSITIVE) {
            return Err(Code::NotActionable
                .error(format!("The option {label:?} is disabled."), "Choose another one.")
                .kind(ErrorKind::Disabled));
        }
        if self.toolkit.is_browser {
            let option = Accessible::at(&mut self.conn, options[index].clone())?;
            self.named(&option, PRESS_ACTIONS)
        } else if combobox.offers(SELECTION) {
            self.send(|batch| combobox.object.call(batch, SELECTION, "SelectChild", &(index as i32)))
        } else {
            Ok(Sent::No)
        }
    }

    fn scroll_to_middle(&mut self, object: &Object, window: &Object) -> Result<Sent> {
        let coordinates = self.toolkit.windows.coordinates;
        let places = self.conn.ask_each([object, window], |batch, own| own.extents(batch, coordinates))?;
        let [Some((x, _, _, height)), Some((_, top, _, room))] = places[..] else { return Ok(Sent::No) };
        let point = (coordinates as u32, x, top + (room - height).max(0) / 2);
        self.send(|batch| object.call(batch, COMPONENT, "ScrollToPoint", &point))
    }

    fn scroll(&mut self, area: &Accessible, dx: i32, dy: i32) -> Result<Sent> {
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
            let Some(bar) = scroll_bar(&mut self.conn, self.toolkit, &area.object, vertical)? else { continue };
            let Some((value, limits)) = bar.limits(&mut self.conn)? else { continue };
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

//! Gives an element the focus within its window, so that keys reach it and no other.

use super::Act;
use crate::tree::view::View;
use deskhand_model::{Action, Button, Code, Element, Gesture, Key, Point, Result, Role, States, Stroke};
use std::time::Duration;

const FOCUSING: Duration = Duration::from_millis(700);

impl Act<'_, '_> {
    /// Takes a hand for keys. Toolkits show their focus only while they believe that their window has the keyboard.
    pub fn attend(&mut self, gesture: Gesture) -> Result<()> {
        /// Some windows have nothing focused, and this is how long it takes to be sure.
        const SHOWING_FOCUS: Duration = Duration::from_millis(120);
        if self.take_hand(gesture)? && self.view.len() > 1 {
            self.await_view(SHOWING_FOCUS, |act| {
                act.view.focused().is_some_and(|index| act.view[index].role != Role::Document)
            })?;
        }
        Ok(())
    }

    /// Tells whether the focus had to move, which leaves the caret anywhere.
    pub fn focus(&mut self, element: &Element, gesture: Gesture) -> Result<bool> {
        self.attend(gesture)?;
        let focused = |act: &Self| has_focus(&act.view, element);
        if focused(self) {
            return Ok(false);
        }
        if !(self.perform(element, Action::Focus)? && self.await_view(FOCUSING, focused)?) {
            self.focus_by_hand(element)?;
            // After one of its menus has closed, GTK 4.8 may show no focus at all. A click in a field gives it anyway.
            let is_field = self.node(element)?.role == Role::TextField;
            let taken = |act: &Self| focused(act) || (is_field && act.view.focused().is_none());
            if !(self.await_view(FOCUSING, focused)? || self.await_view(3 * FOCUSING, taken)?) {
                let hint = "Click it or reach it with Tab, then send the keys without --on.";
                return Err(Code::NotActionable
                    .error("The element did not take the focus when it was offered, so no key followed.", hint)
                    .kind("not_focusable"));
            }
        }
        self.attend(gesture).map(|()| true)
    }

    fn focus_by_hand(&mut self, element: &Element) -> Result<()> {
        let node = self.node(element)?.clone();
        // A press on these already does something: it moves a slider, or opens a list.
        if node.role == Role::Slider || (node.is(States::POPUP) && node.role != Role::TextField) {
            return self.tab_to(element);
        }
        if !node.role.is_control() || node.role.holds_text() || node.role == Role::Tab {
            return self.click_by_hand(element, Gesture::Click);
        }
        // A button takes the focus at the press, and acts only if the release is on it too.
        let point = self.point_at(element, Gesture::Click)?;
        self.stroke(Stroke::Press(Button::Left))?;
        self.stroke(Stroke::Move(Point::new(point.x, node.bounds.map_or(point.y, |bounds| bounds.y) - 24)))?;
        self.stroke(Stroke::Release(Button::Left))
    }

    /// Steps through an open menu or list with the arrow keys, and takes the item once it is seen to have the focus.
    pub(super) fn choose_by_keys(&mut self, item: &Element) -> Result<()> {
        const MOST_STEPS: usize = 60;
        self.take_hand(Gesture::Menu)?;
        for _ in 0..MOST_STEPS {
            let (from, index) = (self.view.focused(), self.view.find(item));
            if from.zip(index).is_some_and(|(from, index)| self.view.subtree(index).contains(&from)) {
                return self.keys(&[Key::Return]);
            }
            self.keys(&[if index < from { Key::Up } else { Key::Down }])?;
            self.flush()?;
            if !self.await_view(FOCUSING, |act| act.view.focused() != from)? {
                break;
            }
        }
        Err(Code::NotActionable
            .error("The item has no known place, and keys do not reach it.", "Use its shortcut, if it has one.")
            .kind("no_bounds"))
    }

    fn tab_to(&mut self, element: &Element) -> Result<()> {
        const MOST_STOPS: usize = 60;
        for _ in 0..MOST_STOPS {
            let from = self.view.focused().map(|index| self.view[index].clone());
            // A text area would take a plain Tab as text.
            let keeps_tab = from.as_ref().is_some_and(|node| node.is(States::MULTILINE));
            let behind = self.view.find(element) < self.view.focused();
            let keys = [keeps_tab.then_some(Key::Ctrl), behind.then_some(Key::Shift), Some(Key::Tab)];
            self.keys(&keys.into_iter().flatten().collect::<Vec<_>>())?;
            self.flush()?;
            let now = |act: &Self| act.view.focused().map(|index| act.view[index].element.clone());
            self.await_view(FOCUSING / 2, |act| now(act) != from.as_ref().map(|node| node.element.clone()))?;
            if has_focus(&self.view, element) {
                break;
            }
        }
        Ok(())
    }
}

pub fn has_focus(view: &View, element: &Element) -> bool {
    let Some(index) = view.find(element) else { return false };
    let focused = |index: usize| view[index].is(States::FOCUSED);
    let parent = view.parent(index);
    // A combobox shares the focus with its field, and a table with its selected row.
    view.subtree(index).any(focused)
        || (focused(parent) && matches!(view[parent].role, Role::Combobox | Role::SpinButton))
        || (view[index].is(States::SELECTED)
            && view.ancestors(index).any(|outer| focused(outer) && view[outer].role.is_collection()))
}

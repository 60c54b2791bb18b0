//! Chooses an option of a combobox or a list.

use super::options::{Choice, Options, click_option, only, read_everything};
use super::shared::{RESPONSE_TIMEOUT, differs, find_again, leave};
use crate::action::driver::Driver;
use crate::action::gestures::{click, click_with_pointer, has_focus, press_keys};
use crate::action::pending::PendingAction;
use crate::action::readback::{Readback, Verdict, state_readback};
use crate::action::typing::{TypingMode, field_of, type_text};
use crate::protocol::report::InputReport;
use crate::text::tidy;
use crate::tree::view::View;
use deskhand_model::{Action, Code, Element, Gesture, Key, Node, Result, Role, States};
use std::time::Duration;

pub fn choose(mut action: PendingAction, element: &Element, text: &str) -> Result<InputReport> {
    let widget = widget_in_place_of(&action.driver, element)?;
    if let Some(widget) = &widget {
        action.set_subject(widget.clone())?;
    }
    let (driver, element, label) = (&mut action.driver, widget.as_ref().unwrap_or(element), tidy(text));
    let view = driver.view().clone();
    let named = view.find(element).unwrap_or_default();
    let in_page = view.is_in_page(named);
    // A widget may keep a plain <select> inside it, which has its label and which no person can reach.
    let index = view.ancestors(named).find(|outer| in_page && view[*outer].role == Role::Combobox).unwrap_or(named);
    let (node, before) = (&view[index], shown(&view, named).join(" "));
    if before == label && !node.is(States::OPAQUE) && !(in_page && node.is(States::EXPANDED)) {
        return action.already_so("set");
    }
    let has_field = field_of(&view, index).is_some();
    let mut is_picked = true;
    if driver.must_use_input() || !driver.perform(&node.element, Action::Choose(text))? {
        if in_page && node.is(States::EDITABLE) {
            is_picked = type_and_pick(driver, node, text)?;
        } else if has_field && !in_page && view.is_within(index, |outer| outer.role == Role::Toolbar) {
            // A toolbar applies what was typed at Return, and forgets it otherwise.
            return action.type_text("set", &format!("{text}\n"), TypingMode::Clear, Duration::ZERO);
        } else if has_field || node.is(States::EDITABLE) {
            return action.type_text("set", text, TypingMode::Set, Duration::ZERO);
        } else {
            open_and_pick(driver, node, &label)?;
        }
    }
    action.conclude("set", Some(readback(view[named].clone(), before, label, is_picked && in_page)))
}

pub fn choose_in_list(mut action: PendingAction, list: &Element, text: &str) -> Result<InputReport> {
    let view = read_everything(&action.driver)?;
    let items = view.find(list).map_or(0..0, |index| view.descendants(index));
    let items = items.filter(|index| view[*index].role.is_item() && view[*index].is(States::SELECTABLE));
    let options: Vec<_> = items.map(|index| Choice::new(&view, index)).collect();
    if options.is_empty() {
        return Err(
            Code::NotSupported.error("This list has no options to choose from.", "Use `click` on one of its rows.")
        );
    }
    let option = only(&options, &tidy(text))?;
    if option.node.is(States::SELECTED) {
        return action.already_so("set");
    }
    click_option(&mut action.driver, option)?;
    action.conclude("set", Some(state_readback(option.node.element.clone(), States::SELECTED, true, true)))
}

/// A widget may shrink the <select> that it replaces to a dot, and would not notice a choice made there.
fn widget_in_place_of(driver: &Driver, select: &Element) -> Result<Option<Element>> {
    let node = driver.node(select)?;
    if node.is(States::EDITABLE) || node.bounds.is_none_or(|own| own.width > 2) {
        return Ok(None);
    }
    let view = read_everything(driver)?;
    let Some(index) = view.find(select).filter(|index| view.is_in_page(*index)) else { return Ok(None) };
    let next = view.children(view.parent(index)).find(|sibling| *sibling > index);
    let widget = next.and_then(|next| view.subtree(next).find(|inner| view[*inner].role == Role::Combobox));
    let is_twin = |widget: &usize| view[index].name.is_empty() || view[*widget].name == view[index].name;
    Ok(widget.filter(is_twin).map(|widget| view[widget].element.clone()))
}

/// What a combobox shows. In a page it may be an empty field for a search, with the choice as text in the frame around it.
fn shown(view: &View, index: usize) -> Vec<String> {
    let value = tidy(view[index].value.as_deref().unwrap_or_default());
    if !value.is_empty() || !view.is_in_page(index) {
        return vec![value];
    }
    if let Some(inner) = view.descendants(index).find(|inner| view[*inner].role == Role::Combobox) {
        return shown(view, inner);
    }
    // A closed one may hold its choice as its only text, and be named after that too.
    let is_word = |node: &&Node| node.role == Role::Text && node.name.contains(char::is_alphanumeric);
    let own: Vec<_> = view.descendants(index).map(|inner| &view[inner]).filter(is_word).collect();
    if let [only] = own[..]
        && view[index].is(States::COLLAPSED)
    {
        return vec![only.name.clone()];
    }
    let frame = view.parent(index);
    let is_choice = |inner: &usize| view[*inner].role == Role::Text && view[*inner].name != view[index].name;
    let texts = view.descendants(frame).filter(|_| is_frame(view, frame)).filter(is_choice);
    texts.map(|inner| view[inner].name.clone()).collect()
}

/// Whether an element is no more than the frame of the one field in it.
fn is_frame(view: &View, index: usize) -> bool {
    const MAX_HEIGHT: i32 = 120;
    view.descendants(index).filter(|inner| view[*inner].role.holds_text()).count() == 1
        && view[index].role == Role::Group
        && view[index].bounds.is_some_and(|own| own.height <= MAX_HEIGHT)
}

/// With `among_others`, it may also show other choices, or more about this one.
fn readback(node: Node, before: String, label: String, among_others: bool) -> Readback {
    Box::new(move |_, view| {
        let Some(index) = find_again(view, &node).filter(|index| view[*index].value.is_some()) else {
            return Ok(Verdict::Unknown);
        };
        let now = shown(view, index).join(" ");
        let words = |text: &str| format!(" {} ", text.replace(',', " "));
        let has_gained = among_others && now != before && words(&now).contains(&words(&label));
        Ok(if now == label || has_gained { Verdict::Met } else { differs(&before, &now) })
    })
}

/// Closes a list that is open already, so that its options can be seen to appear.
fn prepare(driver: &mut Driver, combobox: &Element) -> Result<Options> {
    close_list(driver, combobox, Duration::ZERO)?;
    Options::before_opening(driver, combobox)
}

/// Opens the list and clicks the option, as a person does.
fn open_and_pick(driver: &mut Driver, combobox: &Node, label: &str) -> Result<()> {
    let options = prepare(driver, &combobox.element)?;
    click(driver, &combobox.element)?;
    driver.unpin_elements();
    pick(driver, options, &combobox.element, label)
}

/// Clicks an option of the list that has just opened, or closes the list if it has no such option.
pub fn pick(driver: &mut Driver, mut options: Options, owner: &Element, label: &str) -> Result<()> {
    match options.find(driver, label) {
        Ok(option) => click_option(driver, &option),
        Err(error) => {
            driver.refresh()?;
            close_list(driver, owner, RESPONSE_TIMEOUT / 5).and(Err(error))
        }
    }
}

/// Typing only narrows a page's list, and the page takes the value when an option is clicked. Returns whether one was.
/// If none has that label, the text stays, which the field may or may not allow.
fn type_and_pick(driver: &mut Driver, combobox: &Node, text: &str) -> Result<bool> {
    let (element, label) = (&combobox.element, tidy(text));
    let mut options = prepare(driver, element)?;
    // The field may be moved out of sight while it is not in use.
    let view = driver.view().clone();
    let frame = view.find(element).map(|index| view.parent(index)).filter(|frame| is_frame(&view, *frame));
    let frame = frame.filter(|frame| combobox.visible.is_none() && view[*frame].visible.is_some());
    if !has_focus(&view, element) {
        click_with_pointer(driver, frame.map_or(element, |frame| &view[frame].element), Gesture::Click)?;
        driver.wait_for(RESPONSE_TIMEOUT, |driver| has_focus(driver.view(), element))?;
    }
    type_text(driver, text, TypingMode::Set, Duration::ZERO)?;
    driver.unpin_elements();
    if !label.is_empty() && options.wait_for(driver, |options| options.iter().any(|option| option.is_called(&label)))? {
        return click_option(driver, only(&options.listed, &label)?).map(|()| true);
    }
    driver.refresh()?;
    close_list(driver, element, Duration::ZERO)?;
    leave(driver).map(|()| false)
}

/// Presses Escape only if the list is seen to be open within `timeout`, since it would otherwise close a dialog.
fn close_list(driver: &mut Driver, combobox: &Element, timeout: Duration) -> Result<()> {
    // A page may hide the combobox, and all else, while the list is open.
    let is_open = |driver: &Driver| {
        driver.window().has_menu_open() || driver.view().node(combobox).is_none_or(|node| node.is(States::EXPANDED))
    };
    if (is_open(driver) || (!timeout.is_zero() && driver.wait_for(timeout, is_open)?))
        && driver.open_session(Gesture::Menu).is_ok()
    {
        press_keys(driver, &[Key::Escape])?;
        driver.flush()?;
        driver.wait_for(RESPONSE_TIMEOUT / 3, |driver| !is_open(driver))?;
    }
    Ok(())
}

//! Reads and operates the standard controls through their window messages, none of which needs the focus.

use crate::classes::{self, DIALOG, FORMS, base_class, label};
use crate::constants::*;
use crate::key_target::key_target;
use crate::keys::pack_words;
use crate::os::Os;
use crate::system::{Hwnd, Relation};
use crate::uia;
use deskhand_model::*;

pub const MAX_TEXT_UNITS: usize = 4096;

pub fn kind(os: &Os, control: Hwnd) -> Option<(Role, States)> {
    classes::control(&os.class(control), os.style(control))
}

pub fn describe(os: &Os, control: Hwnd, element: Element, window: &Window) -> Result<Option<Node>> {
    if !os.has_style(control, WS_VISIBLE) {
        return Ok(None);
    }
    let (role, states) = kind(os, control).unwrap_or((Role::Group, States::empty()));
    let mut node =
        Node { states, bounds: Some(os.outer(control).in_window(window.bounds)), ..Node::new(element, role) };
    node.states.set(States::DISABLED, os.has_style(control, WS_DISABLED) && role != Role::Group);
    node.states.set(States::FOCUSED, key_target(os, control) == Some(control));
    // A field can be made secure after it was made.
    if role == Role::TextField && os.send_message(control, EM_GETPASSWORDCHAR, 0, 0)? != 0 {
        node.states |= States::SECURE;
    }
    match role {
        _ if node.is(States::SECURE) => {}
        Role::TextField | Role::Combobox => read_value(os, control, &mut node)?,
        Role::Slider => node.value = Some((os.send_message(control, TBM_GETPOS, 0, 0)? as i32).to_string()),
        Role::Progress => node.value = Some((os.send_message(control, PBM_GETPOS, 0, 0)? as i32).to_string()),
        Role::List | Role::ScrollBar => {}
        // An unknown class may keep anything as its text.
        Role::Group => node.name = label(&os.title(control)),
        _ => node.name = label(&os.content(control, MAX_TEXT_UNITS)?.0),
    }
    if node.is(States::CHECKABLE) {
        let check = os.send_message(control, BM_GETCHECK, 0, 0)?;
        node.states.set(States::CHECKED, check == 1);
        node.states.set(States::MIXED, check == 2);
    }
    node.states.set(States::DEFAULT, role == Role::Button && is_default(os, control));
    // By the convention of dialogs, a control's label comes just before it.
    if (role.holds_text() || matches!(role, Role::Slider | Role::List))
        && let Some(before) = os.related(control, Relation::Previous).filter(|before| {
            os.has_style(*before, WS_VISIBLE) && kind(os, *before).is_some_and(|(role, _)| role == Role::Text)
        })
    {
        node.name = label(&os.content(before, MAX_TEXT_UNITS)?.0);
    }
    Ok(Some(node))
}

/// Gives a node the start of a field's text, and the length of the rest.
pub fn read_value(os: &Os, field: Hwnd, node: &mut Node) -> Result<()> {
    let (value, unread) = os.content(field, MAX_TEXT_UNITS)?;
    (node.value, node.value_unread) = (Some(value.replace("\r\n", "\n")), unread);
    Ok(())
}

/// Whether it is the button that accepts its dialog, in any language.
pub fn is_default(os: &Os, button: Hwnd) -> bool {
    let expected = pack_words(os.control_id(button), DC_HASDEFID as i32) as isize;
    let dialog = os.related(button, Relation::Parent).filter(|parent| os.class(*parent) == DIALOG);
    dialog.is_some_and(|dialog| os.send(dialog, DM_GETDEFID, 0, 0) == Ok(expected))
}

/// The text of an item of a list box or a combo box. `None` in an owner-drawn one that stores a pointer in its place.
fn item_text(os: &Os, list: Hwnd, is_combobox: bool, index: usize) -> Result<Option<String>> {
    let is_drawn = os.has_style(list, LBS_OWNERDRAWFIXED | LBS_OWNERDRAWVARIABLE);
    let has_text = !is_drawn || os.has_style(list, if is_combobox { CBS_HASSTRINGS } else { LBS_HASSTRINGS });
    has_text.then(|| os.message_result(list, os.get_item_text(list, is_combobox, index))).transpose()
}

/// The indices of the list box items to read. The rest are counted in `node`.
pub fn items(os: &Os, list: Hwnd, node: &mut Node, all: bool) -> Result<std::ops::Range<usize>> {
    let number = |message| os.send_message(list, message, 0, 0).map(|answer| answer.max(0) as usize);
    let (count, top) = (number(LB_GETCOUNT)?, number(LB_GETTOPINDEX)?);
    let fitting = os.outer(list).height as usize / number(LB_GETITEMHEIGHT)?.max(1) + 1;
    let range = if all || os.style(list) & LBS_MULTICOLUMN != 0 { 0..count } else { top..count.min(top + fitting) };
    node.off_screen += count - range.len();
    Ok(range)
}

pub fn describe_item(os: &Os, list: Hwnd, index: usize, element: Element, window: &Window) -> Result<Option<Node>> {
    let Some(place) = os.message_result(list, os.get_item_rect(list, index))? else { return Ok(None) };
    let (x, y) = os.to_client(list, Point::new(0, 0));
    let mut states = States::SELECTABLE | States::WANTS_ACTION;
    states.set(States::SELECTED, os.send_message(list, LB_GETSEL, index, 0)? > 0);
    states.set(States::DISABLED, os.has_style(list, WS_DISABLED));
    let (name, bounds) =
        (item_text(os, list, false, index)?.unwrap_or_default(), place.moved(-x, -y).in_window(window.bounds));
    Ok(Some(Node { name, states, bounds: Some(bounds), ..Node::new(element, Role::ListItem) }))
}

pub fn content(os: &Os, field: Hwnd) -> Result<Option<Text>> {
    let Some((role, states)) = kind(os, field).filter(|(role, _)| role.holds_text()) else { return Ok(None) };
    if states.contains(States::SECURE)
        || (role == Role::TextField && os.send_message(field, EM_GETPASSWORDCHAR, 0, 0)? != 0)
    {
        return Ok(None);
    }
    let content = os.content(field, usize::MAX)?.0;
    let [start, end] = os.message_result(field, os.get_selection(field, role == Role::Combobox))?;
    // A rich edit control counts a line break as one character in offsets, but returns it as two.
    let content = if base_class(&os.class(field)) == "edit" { content } else { content.replace("\r\n", "\n") };
    Ok(Some(Text::from_utf16_offsets(&content, Some(start as usize..end as usize))))
}

pub fn limits(os: &Os, slider: Hwnd) -> Result<Option<Limits>> {
    let number = |message| os.send_message(slider, message, 0, 0).map(|answer| f64::from(answer as i32));
    let limits = || {
        Ok(Limits {
            minimum: number(TBM_GETRANGEMIN)?,
            maximum: number(TBM_GETRANGEMAX)?,
            step: number(TBM_GETLINESIZE)?,
        })
    };
    kind(os, slider).filter(|(role, _)| *role == Role::Slider).map(|_| limits()).transpose()
}

/// Sends the parent the notification that real input would have caused.
fn notify(os: &Os, control: Hwnd, what: u32) -> Result<Sent> {
    let parent = os.related(control, Relation::Parent).ok_or_else(Window::closed)?;
    os.post_message(parent, WM_COMMAND, pack_words(os.control_id(control), what as i32), control.0 as isize)
        .map(|()| Sent::Yes)
}

/// A message that got no answer may still be handled.
fn outcome(result: Result<Sent>) -> Result<Sent> {
    match result {
        Err(error) if error.code == Code::AppUnresponsive => Ok(Sent::Maybe),
        result => result,
    }
}

pub fn is_writable(os: &Os, control: Hwnd) -> bool {
    kind(os, control).is_some_and(|(role, states)| role == Role::TextField && !states.contains(States::READONLY))
}

pub fn perform(os: &Os, control: Hwnd, node: &Node, action: Action) -> Result<Sent> {
    let Some((role, _)) = kind(os, control) else { return Ok(Sent::No) };
    if os.has_style(control, WS_DISABLED) {
        return Err(uia::error(UIA_E_ELEMENTNOTENABLED));
    }
    let is_writable = is_writable(os, control);
    outcome(match (action, role) {
        (Action::Press, Role::Button | Role::Checkbox | Role::Radio) | (Action::Select, Role::Radio) => {
            press(os, control)
        }
        (Action::SetText(text), _) if is_writable => replace(os, control, Some((0, -1)), text),
        (Action::InsertText(text), _) if is_writable => {
            let end = os.send_message(control, WM_GETTEXTLENGTH, 0, 0)?;
            replace(os, control, (!node.keeps_caret()).then_some((end as usize, end)), text)
        }
        (Action::Choose(label), Role::Combobox) => return choose(os, control, label),
        (Action::SetNumber(number), Role::Slider) => slide(os, control, number.round() as i32),
        _ => Ok(Sent::No),
    })
}

/// `BM_CLICK` would take the focus, and does nothing in a dialog that is not active.
fn press(os: &Os, button: Hwnd) -> Result<Sent> {
    // Windows Forms draws its buttons and keeps their state itself, and takes that message as a click and no more.
    if os.class(button).starts_with(FORMS) {
        return os.post_message(button, BM_CLICK, 0, 0).map(|()| Sent::Yes);
    }
    let is_auto_radio = |sibling: &Hwnd| {
        kind(os, *sibling).is_some_and(|(role, _)| role == Role::Radio)
            && os.style(*sibling) & 0xf == BS_AUTORADIOBUTTON
    };
    let states = match os.style(button) & 0xf {
        BS_AUTOCHECKBOX => 2,
        BS_AUTO3STATE => 3,
        _ => 0,
    };
    if states > 0 {
        os.send_message(button, BM_SETCHECK, (os.send_message(button, BM_GETCHECK, 0, 0)? as usize + 1) % states, 0)?;
    } else if is_auto_radio(&button) {
        let before = std::iter::successors(Some(button), |sibling| {
            os.related(*sibling, Relation::Previous).filter(|_| !os.has_style(*sibling, WS_GROUP))
        });
        let after = std::iter::successors(Some(button), |sibling| {
            os.related(*sibling, Relation::Next).filter(|next| !os.has_style(*next, WS_GROUP))
        });
        for radio in before.take(500).chain(after.take(500)).filter(is_auto_radio) {
            os.send_message(radio, BM_SETCHECK, usize::from(radio == button), 0)?;
        }
    }
    notify(os, button, BN_CLICKED)
}

/// Unlike `WM_SETTEXT`, this keeps to the field's limit, can be undone, and tells the app of the change.
pub fn replace(os: &Os, field: Hwnd, range: Option<(usize, isize)>, text: &str) -> Result<Sent> {
    range.map(|(start, end)| os.send_message(field, EM_SETSEL, start, end)).transpose()?;
    os.message_result(field, os.replace_selection(field, &text.replace('\n', "\r\n"))).map(|()| Sent::Yes)
}

fn choose(os: &Os, combobox: Hwnd, label: &str) -> Result<Sent> {
    const MAX_OPTIONS: isize = 2000;
    let count = os.send_message(combobox, CB_GETCOUNT, 0, 0)?;
    let texts = (0..count.clamp(0, MAX_OPTIONS) as usize).map(|index| item_text(os, combobox, true, index));
    let options = texts.collect::<Result<Option<Vec<_>>>>()?.unwrap_or_default();
    // An app may draw the options itself, or add them only when the list opens.
    let are_all_known = !options.is_empty() && count <= MAX_OPTIONS;
    match Vec::from_iter((0..options.len()).filter(|index| options[*index].trim() == label))[..] {
        [index] => outcome(
            os.send_message(combobox, CB_SETCURSEL, index, 0)
                .and_then(|_| notify(os, combobox, CBN_SELENDOK))
                .and_then(|_| notify(os, combobox, CBN_SELCHANGE)),
        ),
        [] if !are_all_known => Ok(Sent::No),
        [] if kind(os, combobox).is_some_and(|(_, states)| states.contains(States::EDITABLE)) => Ok(Sent::No),
        [] => Err(Error::no_such_option(label, &options[..options.len().min(40)])),
        ref several => Err(Error::ambiguous_option(label, several.len())),
    }
}

fn slide(os: &Os, slider: Hwnd, to: i32) -> Result<Sent> {
    let message = if os.style(slider) & TBS_VERT != 0 { WM_VSCROLL } else { WM_HSCROLL };
    let parent = os.related(slider, Relation::Parent).ok_or_else(Window::closed)?;
    os.send_message(slider, TBM_SETPOS, 1, to as isize)?;
    [TB_THUMBPOSITION, TB_ENDTRACK]
        .into_iter()
        .try_for_each(|what| os.post_message(parent, message, pack_words(what as i32, to), slider.0 as isize))?;
    Ok(Sent::Yes)
}

pub fn perform_on_item(os: &Os, list: Hwnd, index: usize, action: Action) -> Result<Sent> {
    let is_single = os.style(list) & (LBS_MULTIPLESEL | LBS_EXTENDEDSEL) == 0;
    outcome(match action {
        // A combo box's list is left out, because only a click closes it.
        Action::Press | Action::Select if is_single && base_class(&os.class(list)) == "listbox" => {
            os.send_message(list, LB_SETCURSEL, index, 0).and_then(|_| notify(os, list, LBN_SELCHANGE))
        }
        Action::ScrollIntoView => os.send_message(list, LB_SETTOPINDEX, index, 0).map(|_| Sent::Yes),
        _ => Ok(Sent::No),
    })
}

//! The standard controls, read and worked by their own messages. None of these needs the focus.

use super::hwnd::{Hwnd, rect};
use super::text;
use crate::classes::{self, label};
use crate::keys::halves;
use deskhand_model::*;
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::HSTRING;

const MOST_READ: usize = 4096;
/// The bindings lack it, since the header defines it as `WM_USER`.
const TBM_GETPOS: u32 = WM_USER;

pub fn kind(control: Hwnd) -> Option<(Role, States)> {
    classes::control(&control.class(), control.long(GWL_STYLE))
}

pub fn describe(control: Hwnd, element: Element, window: &Window) -> Result<Option<Node>> {
    if !control.has(WS_VISIBLE) {
        return Ok(None);
    }
    let (role, states) = kind(control).unwrap_or((Role::Group, States::empty()));
    let mut node = Node { states, bounds: Some(control.outer().in_window(window.bounds)), ..Node::new(element, role) };
    node.states.set(States::DISABLED, control.has(WS_DISABLED) && role != Role::Group);
    node.states.set(States::FOCUSED, key_target(control) == Some(control));
    // A field can be made secure after it was made.
    if role == Role::TextField && control.ask(EM_GETPASSWORDCHAR, 0, 0)? != 0 {
        node.states |= States::SECURE;
    }
    match role {
        _ if node.is(States::SECURE) => {}
        Role::TextField | Role::Combobox => {
            let (value, unread) = control.content(MOST_READ)?;
            (node.value, node.value_unread) = (Some(value.replace("\r\n", "\n")), unread);
        }
        Role::Slider => node.value = Some((control.ask(TBM_GETPOS, 0, 0)? as i32).to_string()),
        Role::Progress => node.value = Some((control.ask(PBM_GETPOS, 0, 0)? as i32).to_string()),
        Role::List | Role::ScrollBar => {}
        // An unknown class may keep anything as its text.
        Role::Group => node.name = label(&control.title()),
        _ => node.name = label(&control.content(MOST_READ)?.0),
    }
    if node.is(States::CHECKABLE) {
        let check = control.ask(BM_GETCHECK, 0, 0)?;
        node.states.set(States::CHECKED, check == 1);
        node.states.set(States::MIXED, check == 2);
    }
    // By the convention of dialogs, a control's label comes just before it.
    if (role.holds_text() || matches!(role, Role::Slider | Role::List))
        && let Some(before) = control
            .related(GW_HWNDPREV)
            .filter(|before| before.has(WS_VISIBLE) && kind(*before).is_some_and(|(role, _)| role == Role::Text))
    {
        node.name = label(&before.content(MOST_READ)?.0);
    }
    Ok(Some(node))
}

/// Where keys go. A thread in the background has no focus, and then a window's only field is meant.
pub fn key_target(within: Hwnd) -> Option<Hwnd> {
    let root = within.ancestor(GA_ROOT)?;
    let only_field = || {
        let mut controls = root
            .children()
            .filter(|child| child.has(WS_VISIBLE))
            .filter_map(|child| Some((child, kind(child)?.0)))
            .filter(|(_, role)| role.is_control());
        controls
            .next()
            .filter(|(_, role)| *role == Role::TextField && controls.next().is_none())
            .map(|(field, _)| field)
    };
    root.focus().filter(|focus| *focus != root).or_else(only_field)
}

/// An entry of a list box or a combo box.
fn entry(list: Hwnd, index: usize, [length, get]: [u32; 2]) -> Result<String> {
    // The system copies the whole entry, however it has grown since we asked for its length.
    const ROOM: usize = 1 << 16;
    // One that draws its own entries may keep a pointer in place of each text.
    let style = list.long(GWL_STYLE) as i32;
    let has_strings = if get == LB_GETTEXT { LBS_HASSTRINGS } else { CBS_HASSTRINGS };
    if style & (LBS_OWNERDRAWFIXED | LBS_OWNERDRAWVARIABLE) != 0 && style & has_strings == 0 {
        return Ok(String::new());
    }
    let Ok(length) = usize::try_from(list.ask(length, index, 0)?) else { return Ok(String::new()) };
    let mut units = vec![0u16; length + ROOM];
    list.ask(get, index, units.as_mut_ptr() as isize)?;
    Ok(text(&units))
}

/// The indices of a list box's items that are worth reading. It counts the rest.
pub fn items(list: Hwnd, node: &mut Node, all: bool) -> Result<std::ops::Range<usize>> {
    let number = |message| list.ask(message, 0, 0).map(|answer| answer.max(0) as usize);
    let (count, top) = (number(LB_GETCOUNT)?, number(LB_GETTOPINDEX)?);
    let fitting = list.outer().height as usize / number(LB_GETITEMHEIGHT)?.max(1) + 1;
    let range = if all || list.long(GWL_STYLE) & LBS_MULTICOLUMN as u32 != 0 {
        0..count
    } else {
        top..count.min(top + fitting)
    };
    node.off_screen += count - range.len();
    Ok(range)
}

pub fn describe_item(list: Hwnd, index: usize, element: Element, window: &Window) -> Result<Option<Node>> {
    let mut place = RECT::default();
    // The system copies one `RECT`.
    if list.ask(LB_GETITEMRECT, index, &raw mut place as isize)? < 0 {
        return Ok(None);
    }
    let origin = list.locate(Point::new(0, 0)).0;
    let mut states = States::SELECTABLE | States::WANTS_ACTION;
    states.set(States::SELECTED, list.ask(LB_GETSEL, index, 0)? > 0);
    let (name, bounds) = (
        entry(list, index, [LB_GETTEXTLEN, LB_GETTEXT])?,
        rect(place).moved(-origin.x, -origin.y).in_window(window.bounds),
    );
    Ok(Some(Node { name, states, bounds: Some(bounds), ..Node::new(element, Role::ListItem) }))
}

pub fn content(field: Hwnd) -> Result<Option<Text>> {
    let Some((role, states)) = kind(field).filter(|(role, _)| role.holds_text()) else { return Ok(None) };
    if states.contains(States::SECURE) || (role == Role::TextField && field.ask(EM_GETPASSWORDCHAR, 0, 0)? != 0) {
        return Ok(None);
    }
    let (content, (mut start, mut end)) = (field.content(usize::MAX - 1)?.0, (0u32, 0u32));
    // The system copies one number to each.
    field.ask(
        if role == Role::Combobox { CB_GETEDITSEL } else { EM_GETSEL },
        &raw mut start as usize,
        &raw mut end as isize,
    )?;
    // A rich edit control counts a line's end as one, and gives it as two.
    let content = if field.class().eq_ignore_ascii_case("edit") { content } else { content.replace("\r\n", "\n") };
    Ok(Some(Text::from_utf16_offsets(&content, Some(start as usize..end as usize))))
}

pub fn limits(slider: Hwnd) -> Result<Option<Limits>> {
    let number = |message| slider.ask(message, 0, 0).map(|answer| f64::from(answer as i32));
    let limits = || {
        Ok(Limits {
            minimum: number(TBM_GETRANGEMIN)?,
            maximum: number(TBM_GETRANGEMAX)?,
            step: number(TBM_GETLINESIZE)?,
        })
    };
    kind(slider).filter(|(role, _)| *role == Role::Slider).map(|_| limits()).transpose()
}

/// Tells the parent what a person's input would have made the control tell it.
fn notify(control: Hwnd, what: u32) -> Result<Sent> {
    let parent = control.ancestor(GA_PARENT).ok_or_else(Window::closed)?;
    parent.post(WM_COMMAND, halves(control.long(GWL_ID) as i32, what as i32), control.0 as isize).map(|()| Sent::Yes)
}

/// A message that got no answer may still be handled.
fn outcome(result: Result<Sent>) -> Result<Sent> {
    match result {
        Err(error) if error.code == Code::AppUnresponsive => Ok(Sent::Maybe),
        result => result,
    }
}

pub fn perform(control: Hwnd, node: &Node, action: Action) -> Result<Sent> {
    let Some((role, states)) = kind(control) else { return Ok(Sent::No) };
    if control.has(WS_DISABLED) {
        return Err(Code::NotActionable
            .error("It has just been disabled.", "Do what enables it first.")
            .kind("disabled"));
    }
    let is_writable = role == Role::TextField && !states.contains(States::READONLY);
    outcome(match (action, role) {
        (Action::Press | Action::Select, Role::Button | Role::Checkbox | Role::Radio) => press(control),
        (Action::SetText(text), _) if is_writable => replace(control, Some((0, -1)), text),
        (Action::InsertText(text), _) if is_writable => {
            let end = control.ask(WM_GETTEXTLENGTH, 0, 0)?;
            replace(control, (!node.keeps_caret()).then_some((end as usize, end)), text)
        }
        (Action::Choose(label), Role::Combobox) => return choose(control, label),
        (Action::SetNumber(number), Role::Slider) => slide(control, number.round() as i32),
        _ => Ok(Sent::No),
    })
}

/// `BM_CLICK` would take the focus, and does nothing in a dialog that is not active.
fn press(button: Hwnd) -> Result<Sent> {
    let is_auto_radio = |own: &Hwnd| {
        kind(*own).is_some_and(|(role, _)| role == Role::Radio)
            && own.long(GWL_STYLE) & 0xf == BS_AUTORADIOBUTTON as u32
    };
    let states = match (button.long(GWL_STYLE) & 0xf) as i32 {
        BS_AUTOCHECKBOX => 2,
        BS_AUTO3STATE => 3,
        _ => 0,
    };
    if states > 0 {
        button.ask(BM_SETCHECK, (button.ask(BM_GETCHECK, 0, 0)? as usize + 1) % states, 0)?;
    } else if is_auto_radio(&button) {
        let before = std::iter::successors(Some(button), |own| own.related(GW_HWNDPREV).filter(|_| !own.has(WS_GROUP)));
        let after =
            std::iter::successors(Some(button), |own| own.related(GW_HWNDNEXT).filter(|next| !next.has(WS_GROUP)));
        for radio in before.take(500).chain(after.take(500)).filter(is_auto_radio) {
            radio.ask(BM_SETCHECK, usize::from(radio == button), 0)?;
        }
    }
    notify(button, BN_CLICKED)
}

/// Unlike `WM_SETTEXT`, this keeps to the field's limit, can be undone, and tells the app of the change.
fn replace(field: Hwnd, range: Option<(usize, isize)>, text: &str) -> Result<Sent> {
    range.map(|(start, end)| field.ask(EM_SETSEL, start, end)).transpose()?;
    // The system copies the string up to its zero.
    let text = HSTRING::from(text.replace('\n', "\r\n"));
    field.ask(EM_REPLACESEL, 1, text.as_ptr() as isize).map(|_| Sent::Yes)
}

fn choose(combobox: Hwnd, label: &str) -> Result<Sent> {
    const MOST: isize = 2000;
    let indices = 0..combobox.ask(CB_GETCOUNT, 0, 0)?.clamp(0, MOST) as usize;
    let options =
        indices.map(|index| entry(combobox, index, [CB_GETLBTEXTLEN, CB_GETLBTEXT])).collect::<Result<Vec<_>>>()?;
    match options.iter().position(|option| option.trim() == label) {
        Some(index) => outcome(
            combobox
                .ask(CB_SETCURSEL, index, 0)
                .and_then(|_| notify(combobox, CBN_SELENDOK))
                .and_then(|_| notify(combobox, CBN_SELCHANGE)),
        ),
        None if kind(combobox).is_some_and(|(_, states)| states.contains(States::EDITABLE)) => Ok(Sent::No),
        None => {
            let message = format!("There is no option {label:?}. There are: {:?}.", &options[..options.len().min(40)]);
            Err(Code::ElementNotFound.error(message, "Give one of those."))
        }
    }
}

fn slide(slider: Hwnd, to: i32) -> Result<Sent> {
    let message = if slider.long(GWL_STYLE) & TBS_VERT != 0 { WM_VSCROLL } else { WM_HSCROLL };
    let parent = slider.ancestor(GA_PARENT).ok_or_else(Window::closed)?;
    slider.ask(TBM_SETPOS, 1, to as isize)?;
    [TB_THUMBPOSITION, TB_ENDTRACK]
        .into_iter()
        .try_for_each(|what| parent.post(message, halves(what as i32, to), slider.0 as isize))?;
    Ok(Sent::Yes)
}

pub fn perform_on_item(list: Hwnd, index: usize, action: Action) -> Result<Sent> {
    let is_single = list.long(GWL_STYLE) & (LBS_MULTIPLESEL | LBS_EXTENDEDSEL) as u32 == 0;
    outcome(match action {
        // The list of a combo box closes only at a click.
        Action::Press | Action::Select if is_single && list.class().eq_ignore_ascii_case("listbox") => {
            list.ask(LB_SETCURSEL, index, 0).and_then(|_| notify(list, LBN_SELCHANGE))
        }
        Action::ScrollIntoView => list.ask(LB_SETTOPINDEX, index, 0).map(|_| Sent::Yes),
        _ => Ok(Sent::No),
    })
}

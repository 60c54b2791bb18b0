//! Goes through menus that expose their items only while they are open.

use super::aim::point_at;
use super::focus::choose_by_keys;
use super::keyboard::press_keys;
use super::leave::close_completions;
use super::pointer::tap;
use super::pointer_click::{click_with_pointer, is_page_menu_item, steady};
use crate::action::driver::Driver;
use crate::context::CallContext;
use crate::text::brief;
use crate::tree::menu::{
    MenuPath, buttons_of, clickable, is_submenu, items, level_error, open_items, open_submenu, pick,
    with_scrolled_items,
};
use crate::tree::view::{View, incomplete_read};
use deskhand_model::{
    Action, Button, Code, Element, ErrorKind, Gesture, Key, Node, Platform, Reach, Read, Result, Role, States,
};
use std::time::Duration;

/// An app's first menu may take this long to show.
const OPEN_TIMEOUT: Duration = Duration::from_millis(1500);
const MAX_DEPTH: usize = 8;

/// The items of a window's menu bar, with those of its closed menus where the toolkit tells them.
pub fn menu_bar_items(cx: &CallContext, view: &View) -> Result<Vec<Node>> {
    let is_bar = |index: &usize| view[*index].role == Role::MenuBar && !view.is_in_page(*index);
    let mut all = Vec::new();
    for bar in (0..view.len()).filter(is_bar).map(|index| &view[index].element) {
        let whole = cx
            .desktop
            .trees()
            .read_passive(&view.window, &Read { root: Some(bar.clone()), menus: true, ..Read::default() })?;
        all.extend(items(
            &whole,
            whole.find(bar).filter(|_| whole.is_complete()).ok_or_else(|| incomplete_read(&whole))?,
        ));
    }
    Ok(all)
}

/// The one menu of the bar that a path begins with, if it is there. A browser's history and bookmarks take long to read.
pub fn menu_of_path(cx: &CallContext, view: &View, path: &MenuPath) -> Result<Option<Node>> {
    let bars = view.children(0).filter(|index| view[*index].role == Role::MenuBar);
    let top: Vec<_> = bars.flat_map(|bar| items(view, bar)).collect();
    let Some(menu) = path.0.first().and_then(|first| pick(&top, first, &[]).ok()) else { return Ok(None) };
    let request = Read { root: Some(menu.element.clone()), menus: true, ..Read::default() };
    let whole = cx.desktop.trees().read_passive(&view.window, &request)?;
    let index = whole.find(&menu.element).filter(|_| whole.is_complete()).ok_or_else(|| incomplete_read(&whole))?;
    Ok(Some(Node { children: items(&whole, index), ..menu.clone() }))
}

/// Clicks in a menu as a person does, unless no pointer can be aimed there.
pub fn click_in_menu(driver: &mut Driver, element: &Element) -> Result<()> {
    let node = driver.node(element)?;
    // Scrolling gives an item a place, unless those in view have none either.
    let may_be_placed = || open_items(driver.view(), None).iter().all(|item| item.bounds.is_some());
    let is_placed = node.visible.is_some() || (node.is(States::OFFSCREEN) && may_be_placed());
    // A Mac refuses to press a menu button, since after a plain click the menu would stay open.
    let opens = driver.cx.platform() == Platform::MacOs && node.role == Role::Button && node.is(States::POPUP);
    let is_in_open_menu =
        || node.is(States::OFFSCREEN) || open_items(driver.view(), None).iter().any(|item| item.element == *element);
    let wants_keys = !is_placed && node.is(States::WANTS_INPUT) && is_in_open_menu();
    match is_placed && driver.can_send(Gesture::Menu) {
        false if wants_keys && driver.can_send(Gesture::Menu) => choose_by_keys(driver, element),
        false if driver.perform(element, if opens { Action::ShowMenu } else { Action::Press })? => Ok(()),
        false if !is_placed => choose_by_keys(driver, element),
        _ => click_with_pointer(driver, element, Gesture::Menu),
    }
}

/// In many pages a submenu opens when the pointer rests on its item, and a click chooses the item itself. So the click
/// comes only if resting has opened nothing. The pointer stays, since the submenu may close when it leaves.
pub fn open_page_submenu(driver: &mut Driver, item: &Element) -> Result<()> {
    let before = driver.view().clone();
    point_at(driver, item, steady(driver, Gesture::Menu))?;
    driver.keep_hovering();
    if !driver.wait_for(OPEN_TIMEOUT, |driver| !open_items(driver.view(), Some(&before)).is_empty())? {
        tap(driver, Button::Left, Duration::ZERO)?;
        driver.keep_hovering();
    }
    Ok(())
}

/// Opens the menu of a button or an item, or the context menu of anything else, and returns its items. There are none if
/// no menu opens.
pub fn open_menu(driver: &mut Driver, element: &Element) -> Result<Vec<Node>> {
    open_and_read(driver, element, OPEN_TIMEOUT / 4)
}

/// As `open_menu`, for the one menu that a call is about. If none shows, that is no proof that it has no items.
pub fn require_menu(driver: &mut Driver, element: &Element) -> Result<Vec<Node>> {
    let items = open_and_read(driver, element, OPEN_TIMEOUT)?;
    let (message, hint) = match driver.window().has_menu_open() {
        _ if !items.is_empty() => return Ok(items),
        true => (
            "A menu opened, but no item of it could be read.",
            "Open it with `click --button right`, and look with `deskhand see --screenshot FILE`.",
        ),
        false => {
            ("The element showed no menu.", "Run `deskhand see`: it may have none, or the app may be slow to open it.")
        }
    };
    Err(Code::ElementNotFound.error(message, hint).kind(ErrorKind::NoMenu))
}

/// A desktop that stalls can use up the wait for a menu in one read, before the app has got the click. So a second wait
/// follows, of `grace`.
fn open_and_read(driver: &mut Driver, element: &Element, grace: Duration) -> Result<Vec<Node>> {
    driver.pin(element.clone())?;
    // A popup without items, such as a field's completions, would swallow the click.
    let is_in_bar = |index| driver.view().is_within(index, |outer| outer.role == Role::MenuBar);
    if driver.view().find(element).is_some_and(is_in_bar) && open_items(driver.view(), None).is_empty() {
        close_completions(driver)?;
    }
    let (node, before) = (driver.node(element)?.clone(), driver.view().clone());
    if is_page_menu_item(driver, element) && driver.can_send(Gesture::Menu) {
        let open = before.find(element).map(|index| open_submenu(&before, index)).unwrap_or_default();
        if !open.is_empty() || node.is(States::EXPANDED) {
            return Ok(if open.is_empty() { open_items(&before, None) } else { open });
        }
        open_page_submenu(driver, element)?;
    } else if node.role == Role::MenuItem || (node.role == Role::Button && node.is(States::POPUP | States::CHECKABLE)) {
        click_in_menu(driver, element)?;
    } else if !show_context_menu(driver, element)? {
        point_at(driver, element, Gesture::Menu)?;
        tap(driver, Button::Right, Duration::ZERO)?;
    }
    driver.unpin_elements();
    // A menu slides in, and may fill after it has opened.
    let mut last = Vec::new();
    let mut is_steady = |driver: &Driver| {
        let places: Vec<_> = open_items(driver.view(), Some(&before)).iter().map(|item| item.bounds).collect();
        !places.is_empty() && std::mem::replace(&mut last, places) == last
    };
    if !driver.wait_for(OPEN_TIMEOUT, &mut is_steady)? {
        driver.wait_for(grace.min(driver.cx.deadline().left() / 2), is_steady)?;
    }
    // A menu that is longer than the screen scrolls.
    let view = driver.view();
    let floats = |index: usize| view[index].is(States::OVERLAY) || view.is_within(index, |own| own.is(States::OVERLAY));
    let scrolls = (1..view.len()).any(|index| view[index].off_screen > 0 && floats(index));
    let request = Read { menus: true, reach: if scrolls { Reach::Widgets } else { Reach::InView }, ..Read::default() };
    let whole = driver.cx.desktop.trees().read_after_input(driver.window(), &request)?;
    let with_shortcut = |item: Node| Node {
        shortcut: whole.node(&item.element).map_or(item.shortcut.clone(), |own| own.shortcut.clone()),
        ..item
    };
    // A submenu that slides in begins with a back button, which has the name of the submenu.
    let items = open_items(driver.view(), Some(&before))
        .into_iter()
        .skip_while(|item| item.name == node.name && driver.view().node(element).is_none());
    Ok(with_scrolled_items(&whole, items.map(with_shortcut).collect()))
}

/// On a Mac no pointer opens a menu in the background, but the element can be asked for it. Returns whether it was.
fn show_context_menu(driver: &mut Driver, element: &Element) -> Result<bool> {
    let may_ask = driver.cx.platform() == Platform::MacOs && !driver.can_send(Gesture::Menu);
    if !(may_ask && driver.perform(element, Action::ShowMenu)?) {
        return Ok(false);
    }
    driver.unpin_elements();
    let shows = driver.wait_for(OPEN_TIMEOUT, |driver| driver.window().has_menu_open())?;
    let absent = || Code::ForegroundRequired.error("The app showed no menu in the background.", "Pass --foreground.");
    shows.then_some(true).ok_or_else(absent)
}

/// Opens each submenu of a path in turn, and returns the items of the last.
pub fn open_submenus(driver: &mut Driver, mut level: Vec<Node>, labels: &[String]) -> Result<Vec<Node>> {
    for (depth, label) in labels.iter().enumerate() {
        let item = pick(&level, label, &labels[..depth])?;
        // Clicking it to see whether it opens would run it.
        if !is_submenu(item) {
            return Err(level_error(
                Code::ElementNotFound,
                format!("{} is not a submenu", brief(label, 80)),
                &level,
                &labels[..depth],
            ));
        }
        let item = Node { children: Vec::new(), ..item.clone() };
        level = open_menu(driver, &clickable(&item, &MenuPath::default())?.element)?;
    }
    Ok(level)
}

/// Clicks the item at the end of a path that begins at `level`.
pub fn click_through(driver: &mut Driver, level: Vec<Node>, path: &MenuPath) -> Result<()> {
    let Some((last, way)) = path.0.split_last() else { return Ok(()) };
    let level = open_submenus(driver, level, way)?;
    let mut item = pick(&level, last, way)?.clone();
    if is_submenu(&item) && !item.is(States::DISABLED) {
        item.children = open_menu(driver, &item.element)?;
    }
    driver.pin(clickable(&item, path)?.element.clone())?;
    click_in_menu(driver, &item.element)
}

/// Fails if the subject's menu, or else the window's, could not be closed again. Without keys, only a button's can.
pub fn require_closable(driver: &mut Driver) -> Result<()> {
    let view = driver.view().clone();
    let opens_by_button = |element: &Element| view.node(element).is_some_and(is_menu_button);
    let has_bar = (0..view.len()).any(|index| view[index].role == Role::MenuBar);
    let closes_itself = match driver.subject() {
        Some(subject) => opens_by_button(&subject),
        None => !has_bar && buttons_of(&view).iter().all(|button| opens_by_button(&button.element)),
    };
    if driver.cx.platform() == Platform::Linux && !closes_itself && !driver.can_send(Gesture::Menu) {
        driver.open_session(Gesture::Menu)?;
    }
    Ok(())
}

fn is_menu_button(node: &Node) -> bool {
    node.role == Role::Button && node.is(States::POPUP)
}

/// Where no key reaches a menu in the background, it may be asked to close: on Windows through the item that opened it,
/// on Linux through the button that holds it, and on a Mac directly. Returns whether it was.
fn close_without_keys(driver: &mut Driver) -> Result<bool> {
    let view = driver.view().clone();
    let is_popup = |index: usize| view[index].role == Role::Menu || view[index].is(States::OVERLAY);
    let closing = |index: usize| {
        let node = &view[index];
        let (closes, action) = match driver.cx.platform() {
            Platform::Windows => (node.states.contains(States::POPUP | States::EXPANDED), Action::Expand(false)),
            Platform::MacOs => (node.role == Role::Menu && node.visible.is_some(), Action::Dismiss),
            Platform::Linux => (is_menu_button(node) && view.descendants(index).any(is_popup), Action::Press),
        };
        closes.then_some((&node.element, action))
    };
    let closer = (1..view.len()).rev().find_map(closing).filter(|_| !driver.can_send(Gesture::Menu));
    closer.map_or(Ok(false), |(element, action)| driver.perform(element, action))
}

/// Closes the menus that we opened. If that succeeds, the call has sent nothing that the caller needs to know of.
pub fn close_menus(driver: &mut Driver) -> Result<()> {
    driver.unpin_elements();
    let is_open = |driver: &Driver| driver.window().has_menu_open() || !open_items(driver.view(), None).is_empty();
    for closed in 0..MAX_DEPTH {
        if !driver.cx.desktop.has_sent() || !is_open(driver) {
            // Input that opened no menu may have done something else, such as crash the app.
            if closed > 0 {
                driver.cx.desktop.send().mark_undone();
            }
            break;
        }
        let before = open_items(driver.view(), None).len();
        if !close_without_keys(driver)? {
            driver.open_session(Gesture::Menu)?;
            press_keys(driver, &[Key::Escape])?;
            driver.flush()?;
        }
        // A second press of a button would open its menu again, so the first gets longer to show.
        let timeout = if driver.has_session() { OPEN_TIMEOUT / 4 } else { OPEN_TIMEOUT };
        let has_closed = driver.wait_for(timeout, |driver| {
            !is_open(driver) || (1..before).contains(&open_items(driver.view(), None).len())
        })?;
        // A page may have a menu that is always there.
        if !has_closed
            && open_items(driver.view(), None).first().is_some_and(|item| is_page_menu_item(driver, &item.element))
        {
            driver.cx.desktop.send().mark_undone();
            break;
        }
    }
    Ok(())
}

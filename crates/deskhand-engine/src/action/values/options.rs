//! Finds an option in the list that a combobox has opened, and clicks it.

use super::shared::RESPONSE_TIMEOUT;
use crate::action::driver::Driver;
use crate::action::gestures::{click, click_in_menu, hover, point_at, reveal, tap};
use crate::action::live_view::READ_INTERVAL;
use crate::text::brief;
use crate::tree::view::View;
use deskhand_model::{
    Action, Button, Code, Element, Error, ErrorKind, Gesture, InputEvent, Node, Reach, Read, Result, Role, States,
};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

/// The list of one combobox. Many are not inside it, and can be recognised only by having just appeared.
pub struct Options {
    combobox: Element,
    closed: HashSet<Element>,
    in_page: bool,
    /// What the latest read found.
    pub listed: Vec<Choice>,
}

#[derive(Clone)]
pub struct Choice {
    pub node: Node,
    /// Its first text. A page may add a hint or a second line to an option's name.
    title: String,
}

impl Choice {
    pub fn new(view: &View, index: usize) -> Self {
        let first = view.descendants(index).find(|inner| view[*inner].role == Role::Text);
        Self { node: view[index].clone(), title: view[first.unwrap_or(index)].name.clone() }
    }

    pub fn is_called(&self, label: &str) -> bool {
        self.node.name == label || self.title == label
    }
}

pub fn read_everything(driver: &Driver) -> Result<Arc<View>> {
    let window = driver.cx.desktop.refreshed(driver.window())?.unwrap_or_else(|| driver.window().clone());
    let request = Read { reach: Reach::Everything, ..Read::default() };
    driver.cx.desktop.trees().read(&window, &request, driver.cx.desktop.has_sent())
}

impl Options {
    /// Notes what is there before the list opens. In a page, it may open out of view.
    pub fn before_opening(driver: &Driver, combobox: &Element) -> Result<Self> {
        let in_page = driver.view().find(combobox).is_some_and(|index| driver.view().is_in_page(index));
        let view = if in_page { read_everything(driver)? } else { driver.view().clone() };
        let closed = (0..view.len()).map(|index| view[index].element.clone()).collect();
        Ok(Self { combobox: combobox.clone(), closed, in_page, listed: Vec::new() })
    }

    fn find_in(&self, view: &View) -> Vec<Choice> {
        let own = view.find(&self.combobox).map_or(0..0, |index| view.descendants(index));
        let is_new = |index: usize| !self.closed.contains(&view[index].element);
        // On Wayland, the menu that Firefox opens for a <select> is not announced, and has no bounds.
        let is_in_browser_menu = |index: usize| view[index].role == Role::MenuItem && !view.is_in_page(index);
        let belongs = |index: usize| match self.in_page && !view.window.has_menu_open() && !is_in_browser_menu(index) {
            true => is_new(index) && !is_for_screen_readers(view, index),
            false => own.contains(&index) || (is_new(index) && !view[index].is(States::OFFSCREEN)),
        };
        let with_role = |roles: &[Role]| -> Vec<Choice> {
            let is_option = |index: &usize| {
                let node = &view[*index];
                roles.contains(&node.role)
                    && (view.is_shown(*index) || (node.role == Role::Text && !node.name.is_empty()))
            };
            (0..view.len())
                .filter(is_option)
                .filter(|index| belongs(*index))
                .map(|index| Choice::new(view, index))
                .collect()
        };
        match with_role(&[Role::MenuItem, Role::ListItem, Role::TreeItem, Role::Cell]) {
            none if none.is_empty() && self.in_page => with_role(&[Role::Text]),
            options => options,
        }
    }

    /// Reads until the options are `enough` and have come to rest, and returns whether that happened in time.
    pub fn wait_for(&mut self, driver: &mut Driver, enough: impl Fn(&[Choice]) -> bool) -> Result<bool> {
        let places = |options: &[Choice]| options.iter().map(|option| option.node.bounds).collect::<Vec<_>>();
        driver.cx.deadline().at_most(RESPONSE_TIMEOUT).until(4 * READ_INTERVAL, || {
            let view = if self.in_page {
                read_everything(driver)?
            } else {
                driver.refresh().map(|()| driver.view().clone())?
            };
            let found = self.find_in(&view);
            let last = std::mem::replace(&mut self.listed, found);
            Ok(enough(&self.listed) && (!self.in_page || places(&last) == places(&self.listed)))
        })?;
        Ok(enough(&self.listed))
    }

    /// Waits for the list, and finds the option with this label in it.
    pub fn find(&mut self, driver: &mut Driver, label: &str) -> Result<Choice> {
        if !self.wait_for(driver, |options| !options.is_empty())? {
            let hint = "Click it, look with `deskhand see --screenshot FILE`, and choose with `press Down` and `press Return`.";
            return Err(Code::ElementNotFound
                .error("The list did not open, or does not describe its options.", hint)
                .kind(ErrorKind::NoSuchOption));
        }
        self.search(driver, label)?;
        only(&self.listed, label).cloned()
    }

    /// Looks for a label among the options that are out of view. A long list in a page has only those near the view.
    fn search(&mut self, driver: &mut Driver, label: &str) -> Result<()> {
        const NOTCHES: i32 = 2;
        let has_label = |options: &[Choice]| options.iter().any(|option| option.is_called(label));
        if !self.in_page || driver.window().has_menu_open() {
            if !has_label(&self.listed) {
                self.listed = self.find_in(&*read_everything(driver)?);
            }
            return Ok(());
        }
        let names = |options: &[Choice]| options.iter().map(|option| option.title.clone()).collect::<Vec<_>>();
        let visible: Vec<_> = self.listed.iter().filter_map(|option| option.node.visible).collect();
        let Some(middle) = visible.get(visible.len().saturating_sub(1) / 2) else { return Ok(()) };
        for dy in [NOTCHES, -NOTCHES] {
            while !has_label(&self.listed) && driver.can_send(Gesture::Wheel) {
                let before = names(&self.listed);
                hover(driver, middle.centre(), Gesture::Wheel)?;
                driver.send(InputEvent::Wheel { dx: 0, dy })?;
                if !self.wait_for(driver, |options| names(options) != before)? {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// A page may keep a list or a text that has no size, beside options that have no roles.
fn is_for_screen_readers(view: &View, index: usize) -> bool {
    let has_no_size = |node: &Node| node.bounds.is_none_or(|own| own.width.max(own.height) <= 2);
    view.is_within(index, |node| has_no_size(node) && (node.role == Role::List || node.element == view[index].element))
}

/// The one option that has this label and can be chosen.
pub fn only<'a>(options: &'a [Choice], label: &str) -> Result<&'a Choice> {
    let enabled = || options.iter().filter(|option| !option.node.is(States::DISABLED));
    let exact: Vec<_> = enabled().filter(|option| option.node.name == label).collect();
    let matching = if exact.is_empty() { enabled().filter(|option| option.is_called(label)).collect() } else { exact };
    match matching[..] {
        [only] => Ok(only),
        [] => {
            let names: Vec<_> = options.iter().take(30).map(|option| brief(&option.node.name, 40)).collect();
            let message =
                format!("There is no option {} to choose. There are: {}.", brief(label, 80), names.join(", "));
            Err(Code::ElementNotFound.error(message, "Give an option's exact label.").kind(ErrorKind::NoSuchOption))
        }
        _ => Err(Error::ambiguous_option(label, matching.len())),
    }
}

pub fn click_option(driver: &mut Driver, option: &Choice) -> Result<()> {
    let (node, element) = (&option.node, &option.node.element);
    driver.pin(element.clone())?;
    let in_page = driver.view().find(element).is_some_and(|index| driver.view().is_in_page(index));
    if node.visible.is_none() && !node.is(States::OFFSCREEN) {
        return click_in_menu(driver, element);
    }
    if !in_page || !driver.can_send(Gesture::Click) {
        return click(driver, element);
    }
    reveal(driver, element)?;
    // The option under the pointer may gain a hint, so only its first text must stay.
    driver.unpin_elements();
    match point_at(driver, element, Gesture::Click) {
        // Scrolling may bring the option to where the combobox was, and a hit test may still find the combobox there.
        Err(error) if error.is_kind(ErrorKind::Obstructed) => {
            let place = |driver: &Driver| driver.view().node(element).and_then(|node| node.visible);
            let before = place(driver);
            driver.perform(element, Action::ScrollToMiddle)?;
            driver.wait_for(RESPONSE_TIMEOUT, |driver| place(driver) != before)?;
            point_at(driver, element, Gesture::Click)?
        }
        aimed => aimed?,
    };
    // Firefox joins the hint to that text. A row that is reused for another number has more digits instead.
    let is_same =
        |now: Choice| now.title.strip_prefix(&option.title).is_some_and(|hint| !hint.starts_with(char::is_numeric));
    if !driver.view().find(element).is_some_and(|index| is_same(Choice::new(driver.view(), index))) {
        return Err(Code::StaleRef
            .error("The option changed just before the click.", "Try again.")
            .kind(ErrorKind::Recycled));
    }
    tap(driver, Button::Left, Duration::ZERO)
}

//! One tree from three sources: UI Automation, child windows where that gives nothing, and classic menus.

use crate::classes::{self, CHROMIUM, CHROMIUM_PAGE, Category, categorize_window};
use crate::constants::control_type::{MENU_BAR, TITLE_BAR};
use crate::constants::*;
use crate::element::{RealizedRows, Uia};
use crate::key_target::key_target;
use crate::menus::MenuEntry;
use crate::os::Os;
use crate::system::{Call, Hwnd, Relation, Scope};
use crate::{controls, excel, listing, rows, uia};
use deskhand_backend_util::{Source, walk};
use deskhand_model::*;
use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ElementHandle {
    Uia(Uia),
    Control(Hwnd),
    /// An item of a list box.
    Item(Hwnd, usize),
    Menu(MenuEntry),
}

impl ElementHandle {
    /// Its element of UI Automation as it is now, if it is one.
    pub fn refresh(&self) -> Result<Option<Uia>> {
        let Self::Uia(element) = self else { return Ok(None) };
        element.refresh().map(Some).map_err(uia::error)
    }
}

/// All that a worker needs.
pub struct Reader {
    pub os: Os,
    pub realized: Arc<RealizedRows>,
    pub window: Window,
    pub request: Read,
    pub deadline: Deadline,
    pub key_target: OnceCell<Option<Hwnd>>,
    /// Why a window was read by its child windows, although it may have more to tell.
    pub automation_error: OnceCell<Error>,
}

/// An error on one element must not abort the read of the others.
fn tolerated<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(error) if !matches!(error.code, Code::AppUnresponsive | Code::PermDenied) => Ok(T::default()),
        result => result,
    }
}

impl Reader {
    /// One call for the whole tree is many times faster than one for each element, but cannot be cut short. So it gets
    /// a part of the time, and is not tried again where it has run out.
    pub fn element_of(&self, window: Hwnd) -> Call<Uia> {
        /// Running out of less time says nothing about the window.
        const FAIR_SHARE: Duration = Duration::from_millis(500);
        let os = &self.os;
        let fetch = |scope, timeout| os.element_of(window, scope, timeout);
        let is_slow = classes::has_huge_tree(&os.class(window)) || os.cache.slow_trees.lock().contains(&window);
        let share = self.deadline.left() / 3;
        let whole = match (!is_slow).then(|| fetch(Scope::Subtree, share)) {
            Some(Ok(top)) => return Ok(self.realized.identify(top, true)),
            whole => whole.and_then(Result::err),
        };
        // An element that disappears during a call fails all of it.
        let alone = || fetch(Scope::Element, self.deadline.left());
        let top = alone().or_else(|status| if status == E_FAIL { alone() } else { Err(status) })?;
        if whole == Some(UIA_E_TIMEOUT) && share >= FAIR_SHARE {
            os.cache.slow_trees.lock().insert(window);
        }
        Ok(self.realized.identify(top, false))
    }

    /// The window's UI Automation element if that exposes more than the frame, or else its plain handle.
    fn top(&self, window: Hwnd) -> Result<ElementHandle> {
        let by_automation = || {
            let top = self.element_of(window)?;
            let has_content = self.realized.children(&top)?.iter().any(|child| child.control_type() != TITLE_BAR);
            Ok(has_content.then_some(ElementHandle::Uia(top)))
        };
        let found = if self.os.check_automation().is_ok() { by_automation().map_err(uia::error) } else { Ok(None) };
        if let Some(error) = found.as_ref().err().filter(|error| error.code == Code::ActionFailed) {
            self.automation_error.get_or_init(|| error.clone().prefixed("Only standard controls could be read. "));
        }
        Ok(tolerated(found)?.unwrap_or(ElementHandle::Control(window)))
    }

    /// Chromium takes the window of a suspended page out of its frame, so only a dialog is known to have none.
    fn should_have_page(&self) -> bool {
        let (os, hwnd) = (&self.os, Hwnd::of(&self.window));
        let has_page = || os.enumerate(Some(hwnd)).into_iter().any(|child| os.class(child) == CHROMIUM_PAGE);
        classes::toolkit(&os.class(hwnd)) == Some(&CHROMIUM) && (!self.window.is_dialog() || has_page())
    }

    pub fn read(&self) -> Result<Reading> {
        /// Chromium builds its tree once it has been asked for it.
        const TREE_BUILD_TIMEOUT: Duration = Duration::from_millis(600);
        let (deadline, is_whole) = (&self.deadline, self.request.root.is_none());
        let short_deadline = deadline.at_most(TREE_BUILD_TIMEOUT.min(deadline.left() / 3));
        let filled =
            |node: &Node| node.unread > 0 || (node.is(States::PAGE) && node.children.len() + node.off_screen > 0);
        let opaque =
            |node: &Node| matches!(node.element.native(), Some(ElementHandle::Control(_))) && node.role == Role::Group;
        loop {
            let window = walk(self, self.top(Hwnd::of(&self.window))?, self.window.content(), &self.request, deadline)?;
            let degraded = if is_whole && self.should_have_page() && !window.any(filled) {
                if short_deadline.sleep(TREE_BUILD_TIMEOUT / 6).is_ok() {
                    continue;
                }
                let message = "The page is blank, still loading, or suspended while its window is covered.";
                let hint = "Read it again. If it stays empty, run `deskhand app relaunch`, or uncover the window.";
                Some(Code::NotSupported.error(message, hint).kind(ErrorKind::NotReady))
            } else {
                let is_empty = is_whole && !window.any(|node| node.role != Role::Window && !opaque(node));
                let message = "The window exposes no accessible content.";
                is_empty.then(|| Code::NotSupported.error(message, "Use a picture and --at."))
            };
            return Ok(Reading { window, degraded: self.automation_error.get().cloned().or(degraded) });
        }
    }

    /// A standard control is always operated through its messages, because its UI Automation proxy takes the focus.
    /// That of an elevated app gets no messages from us.
    pub fn control(&self, handle: &ElementHandle) -> Option<Hwnd> {
        match handle {
            ElementHandle::Control(control) => Some(*control),
            ElementHandle::Uia(element) => element.window().filter(|own| {
                controls::kind(&self.os, *own).is_some() && !self.os.has_higher_integrity(self.window.app.pid)
            }),
            _ => None,
        }
    }

    fn describe_element(&self, found: &Uia, element: Element, wanted: bool) -> Result<Option<Node>> {
        // A requested row that its list no longer has among its children comes with the properties of an earlier read.
        let is_requested_row = wanted && (found.is_found_by_name() || uia::role(found).is_item());
        let fresh = if is_requested_row {
            tolerated(found.refresh().map(Some).map_err(uia::error))?
        } else {
            Some(found.clone())
        };
        let Some(found) = fresh else { return Ok(None) };
        if rows::is_placeholder(&found) {
            let role = Some(uia::role(&found)).filter(|role| role.is_item()).unwrap_or(Role::ListItem);
            let states = States::OFFSCREEN | States::SELECTABLE | States::WANTS_ACTION;
            return Ok(Some(Node { name: found.text(property::NAME), states, ..Node::new(element, role) }));
        }
        let Some(mut node) = uia::describe(&found, element, found.bounds.in_window(self.window.bounds)) else {
            return Ok(None);
        };
        if let Some(hwnd) = found.window() {
            if *self.key_target.get_or_init(|| key_target(&self.os, Hwnd::of(&self.window))) == Some(hwnd) {
                node.states |= States::FOCUSED;
            }
            match controls::kind(&self.os, hwnd) {
                Some((Role::TextField, states)) => node.states |= states & States::MULTILINE,
                Some((Role::Button, _)) => node.states.set(States::DEFAULT, controls::is_default(&self.os, hwnd)),
                _ => {}
            }
        }
        if node.role == Role::TextField && !node.is(States::SECURE) {
            self.complete_value(&found, &mut node)?;
        }
        excel::adjust(&found, &mut node);
        Ok(Some(node))
    }

    /// A field's value must not pass for all of its text where it is only the start.
    fn complete_value(&self, field: &Uia, node: &mut Node) -> Result<()> {
        /// More than the walk keeps, so that it counts the rest as unread.
        const MAX_DOCUMENT_UNITS: i32 = 1 << 16;
        if node.value.is_none() {
            let text = field.raw.document(MAX_DOCUMENT_UNITS).ok();
            node.value = text.map(|text| Text::from_utf16_offsets(&text, None).content);
        } else if field.text(property::VALUE).encode_utf16().count() + 1 >= controls::MAX_TEXT_UNITS
            // The proxy of a standard field may cut the value there.
            && let Some(control) = self.control(&ElementHandle::Uia(field.clone()))
        {
            tolerated(controls::read_value(&self.os, control, node))?;
        }
        Ok(())
    }

    fn children_of_element(&self, element: &Uia, node: &mut Node, has_bar: bool) -> Result<Vec<Uia>> {
        let (os, own) = (&self.os, Hwnd::of(&self.window));
        // UI Automation puts owned windows under their owner. Those that we list as windows or popups are read as such.
        let is_listed =
            |root: Hwnd| root != own && categorize_window(os, root, &self.window.app.name) != Category::Nothing;
        let is_apart = |child: &Uia| {
            (node.role == Role::Window && child.window().and_then(|hwnd| os.root(hwnd)).is_some_and(is_listed))
                // A classic menu bar gives more detail than its proxy.
                || (has_bar && child.control_type() == MENU_BAR)
        };
        let children = self.realized.children(element).map_err(uia::error);
        node.unread += usize::from(children.as_ref().is_err_and(|error| error.code == Code::ActionFailed));
        let mut children = tolerated(children)?;
        children.retain(|child| !is_apart(child));
        node.off_screen += match rows::count_missing(element, &children) {
            missing @ 1.. if self.request.reach == Reach::Everything => {
                rows::add_missing(element, &mut children, missing, &self.deadline.at_most(self.deadline.left() / 2))
            }
            missing => missing,
        };
        Ok(children)
    }
}

impl Source for Reader {
    type Handle = ElementHandle;

    fn describe(&self, handle: &ElementHandle, wanted: bool) -> Result<Option<Node>> {
        let (os, element, window) = (&self.os, Element::new(handle.clone()), &self.window);
        let is_top = |hwnd: Hwnd| hwnd == Hwnd::of(window) && os.exists(hwnd);
        match handle {
            ElementHandle::Control(hwnd) if is_top(*hwnd) => Ok(Some(Node::new(element, Role::Window))),
            ElementHandle::Uia(found) if found.window().is_some_and(is_top) => {
                Ok(Some(Node::new(element, Role::Window)))
            }
            ElementHandle::Control(control) => tolerated(controls::describe(os, *control, element, window)),
            ElementHandle::Item(list, index) => tolerated(controls::describe_item(os, *list, *index, element, window)),
            ElementHandle::Menu(entry) => Ok(entry.describe(os, element, window, wanted)),
            ElementHandle::Uia(found) => self.describe_element(found, element, wanted),
        }
    }

    fn children(&self, handle: &ElementHandle, node: &mut Node) -> Result<Vec<ElementHandle>> {
        let (os, is_top) = (&self.os, node.role == Role::Window);
        let bar = is_top.then(|| MenuEntry::top(os, Hwnd::of(&self.window))).flatten();
        let mut children: Vec<_> = match handle {
            ElementHandle::Menu(entry) => {
                entry.children(os, self.request.menus)?.into_iter().map(ElementHandle::Menu).collect()
            }
            ElementHandle::Control(list) if node.role == Role::List => {
                controls::items(os, *list, node, self.request.reach != Reach::InView)?
                    .map(|index| ElementHandle::Item(*list, index))
                    .collect()
            }
            ElementHandle::Control(control) => os.children(*control).map(ElementHandle::Control).collect(),
            ElementHandle::Item(..) => Vec::new(),
            ElementHandle::Uia(_) if matches!(node.role, Role::ScrollBar | Role::Slider | Role::Image) => Vec::new(),
            ElementHandle::Uia(row) if row.is_found_by_name() && node.is(States::OFFSCREEN) => Vec::new(),
            ElementHandle::Uia(element) => {
                self.children_of_element(element, node, bar.is_some())?.into_iter().map(ElementHandle::Uia).collect()
            }
        };
        children.splice(0..0, bar.map(ElementHandle::Menu));
        for popup in if is_top { listing::popups(os, &self.window) } else { Vec::new() } {
            children
                .push(MenuEntry::top(os, popup).map_or_else(|| self.top(popup), |menu| Ok(ElementHandle::Menu(menu)))?);
        }
        Ok(children)
    }

    fn parent(&self, handle: &ElementHandle) -> Option<ElementHandle> {
        match handle {
            ElementHandle::Control(control) => self.os.related(*control, Relation::Parent).map(ElementHandle::Control),
            ElementHandle::Item(list, _) => Some(ElementHandle::Control(*list)),
            ElementHandle::Menu(entry) => entry.parent().map(ElementHandle::Menu),
            ElementHandle::Uia(element) => self.realized.parent(element).ok().map(ElementHandle::Uia),
        }
    }
}

//! Reads windows, and acts on their elements.

use super::Mac;
use super::session::{EventSession, Mode};
use crate::ax::{Ax, AxError, Value};
use crate::server_window::ServerWindow;
use crate::system::System;
use crate::toolkits::Toolkit;
use crate::tree::{Handle, Reader};
use crate::{content, file_dialog, menu_bar, page_search, perform, raw, routes};
use deskhand_model::*;
use std::time::{Duration, Instant};

/// Chromium switches accessibility on 2 s after it is asked to, and then builds its tree. Gecko builds its own late too.
const TREE_BUILD_TIMEOUT: Duration = Duration::from_millis(3500);
/// Kept back from the wait for a page, to read it.
const READ_RESERVE: Duration = Duration::from_millis(500);
/// After this long, a window with no page is taken to have none.
const PAGE_TIMEOUT: Duration = Duration::from_secs(10);

fn ax<A: Ax>(element: &Element) -> Result<&A> {
    Ok(&Handle::of(element)?.ax)
}

/// Such a button opens a part of its page, and no menu of the system.
fn is_page_button(ax: &impl Ax, node: &Node) -> bool {
    node.role == Role::Button && node.is(States::POPUP) && ax.is_in_page()
}

fn has_page(node: &Node) -> bool {
    node.any(|own| own.is(States::PAGE) && !own.children.is_empty())
}

/// Whether a window has more than its title bar and the app's menus, which are there even while it is blank.
fn has_content(window: &Window, node: &Node) -> bool {
    const TITLE_BAR_HEIGHT: i32 = 40;
    const BUTTONS_WIDTH: i32 = 90;
    let is_in_title_bar = node.bounds.is_some_and(|bounds| {
        let is_own_button = node.role == Role::Button && bounds.right() <= BUTTONS_WIDTH;
        bounds.bottom() <= TITLE_BAR_HEIGHT && (is_own_button || window.own_title() == node.name)
    });
    match node.role {
        Role::MenuBar => false,
        Role::Window | Role::Group if node.unread + node.off_screen == 0 && !node.is_interactive() => {
            node.children.iter().any(|child| has_content(window, child))
        }
        _ => !is_in_title_bar,
    }
}

impl<S: System> Mac<S> {
    /// Asks an app to build its tree, until it has once answered. Returns when that was.
    fn request_tree(&self, app: &S::Ax, deadline: &Deadline) -> Instant {
        let info = self.process_info(app.pid());
        info.tree_requested.unwrap_or_else(|| {
            // Firefox builds its tree when this is read.
            app.get("AXRole");
            let manual = app.set("AXManualAccessibility", Value::Flag(true));
            // This attribute makes windows animate, so only Chromium gets it. Older versions reject both attributes,
            // but still obey.
            let is_needed = info.toolkit == Toolkit::Chromium && manual.is_err_and(|error| !error.is_fatal());
            let answer = if is_needed { app.set("AXEnhancedUserInterface", Value::Flag(true)) } else { manual };
            if !answer.is_err_and(AxError::is_fatal) {
                self.processes.lock().entry(app.pid()).and_modify(|info| info.tree_requested = Some(deadline.now()));
            }
            deadline.now()
        })
    }

    /// Fails unless a command of the menu bar would run, and on this window.
    fn check_command(&self, window: &Window, item: &S::Ax, deadline: &Deadline) -> Result<()> {
        let target = self.listing.target(window, deadline)?;
        let has_window = target.focused_window().or_else(|| item.application().get("AXMainWindow").element()).is_some();
        if window.kind != Kind::App && has_window && !target.takes_keys() {
            return Err(routes::other_window());
        }
        let is_disabled = item.get("AXEnabled").flag() == Some(false);
        if is_disabled && self.system.frontmost() != Some(window.app.pid) {
            return Err(menu_bar::disabled_in_background());
        }
        Ok(())
    }
}

impl<S: System> Tree for Mac<S> {
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        if window.kind == Kind::StatusItems {
            return Ok(Reading { window: self.read_extras(window, request, deadline)?, degraded: None });
        }
        let target = match self.listing.target(window, deadline) {
            Ok(target) => target,
            Err(why) if why.is_kind(ErrorKind::Cancelled) => return Err(why),
            Err(why) => {
                return Ok(Reading { window: Node::new(Element::new(window.id), Role::Window), degraded: Some(why) });
            }
        };
        let (app, pid) = (target.ax.application(), window.app.pid);
        let is_judged = window.kind == Kind::Normal && request.root.is_none();
        let requested = self.request_tree(&app, deadline);
        let [bar, focused] = app.read(["AXMenuBar", "AXFocusedUIElement"]).unwrap_or([Value::None, Value::None]);
        let mut reader = Reader::new(window, target.ax.clone(), request);
        reader.menu_bar = bar.element().filter(|_| matches!(window.kind, Kind::Normal | Kind::App));
        reader.is_key_window =
            self.system.frontmost() == Some(pid) && (window.kind == Kind::App || target.takes_keys());
        (reader.attached, reader.focused) = (target.attached, focused.element());
        reader.is_chromium = self.is_chromium(pid);

        let builds_late = self.process_info(pid).toolkit != Toolkit::AppKit;
        let is_within = |time| is_judged && builds_late && deadline.since(requested) < time;
        let waiting = deadline.at_most(deadline.left() - READ_RESERVE.min(deadline.left() / 2));
        // A search keeps time back, in which to ask a page that has turned out too long.
        let search = request.search.as_deref().filter(|_| request.root.is_none());
        let read = || reader.read(&deadline.at_most(deadline.left() * if search.is_some() { 3 } else { 4 } / 4));
        let mut node = read()?;
        while is_within(TREE_BUILD_TIMEOUT) && !has_page(&node) && waiting.sleep(TREE_BUILD_TIMEOUT / 35).is_ok() {
            node = read()?;
        }
        if let Some(text) = search {
            page_search::add_matches(&reader, &mut node, text, deadline)?;
        }
        let degraded = if is_within(PAGE_TIMEOUT) && !has_page(&node) {
            Some(
                Code::Timeout
                    .error("The app has not described its page yet.", "Read again in a moment.")
                    .kind(ErrorKind::NotReady),
            )
        } else if is_judged && !has_content(window, &node) {
            let hint = "If it is still loading, read again. Otherwise use a picture and --at.";
            Some(
                Code::NotSupported.error("The app describes nothing inside this window.", hint).kind(ErrorKind::NoTree),
            )
        } else {
            None
        };
        Ok(Reading { window: node, degraded })
    }

    fn text(&self, _: &Window, element: &Element, _: &Deadline) -> Result<Option<Text>> {
        content::text(ax::<S::Ax>(element)?)
    }

    fn limits(&self, _: &Window, element: &Element, _: &Deadline) -> Result<Option<Limits>> {
        content::limits(ax::<S::Ax>(element)?)
    }

    fn native_actions(&self, _: &Window, element: &Element, _: &Deadline) -> Result<Vec<String>> {
        content::actions(ax::<S::Ax>(element)?)
    }

    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        content::cells(window, ax::<S::Ax>(table)?, range, deadline)
    }

    fn raw_attributes(&self, window: &Window, deadline: &Deadline) -> Result<RawAttributes> {
        raw::save(&*self.system, window, &self.listing.target(window, deadline)?.ax, deadline)
    }

    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, _: &Deadline) -> Result<bool> {
        Ok(content::is_obstructed(ax::<S::Ax>(&node.element)?, at.on_screen(window.bounds)))
    }

    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let target = self.listing.target(window, deadline)?;
        let (ax, is_frontmost) = (ax::<S::Ax>(&node.element)?, self.system.frontmost() == Some(window.app.pid));
        if let Action::GoTo(path) = action {
            // Only the person's keyboard reaches the process of a panel. The engine has opened a foreground session.
            let mut input = EventSession::new(self, window, target, Mode::Foreground, deadline)?;
            input.require_keyboard()?;
            return Ok(file_dialog::go_to(ax, path, &mut input, deadline));
        }
        if node.role == Role::MenuItem && menu_bar::contains(ax) {
            // The bar on the screen is another app's.
            if node.is(States::POPUP) && !is_frontmost {
                return Ok(Sent::No);
            }
            self.check_command(window, ax, deadline)?;
        }
        // The commands of a context menu go to the key window too.
        if action == Action::ShowMenu && !window.is_shell() && !target.takes_keys() {
            return Err(routes::other_window());
        }
        let sent = perform::perform::<S::Ax>(node, action, deadline)?;
        let has_opened_menu = match action {
            Action::Choose(_) => sent == Sent::Yes,
            _ => action == Action::ShowMenu && sent != Sent::No && !is_page_button(ax, node),
        };
        if has_opened_menu {
            self.focus.note_menu(window.app.pid);
        }
        // The call does not return while the menu is open.
        let is_shown =
            sent == Sent::Maybe && action == Action::ShowMenu && ServerWindow::has_menu(&*self.system, window.app.pid);
        Ok(if is_shown { Sent::Yes } else { sent })
    }
}

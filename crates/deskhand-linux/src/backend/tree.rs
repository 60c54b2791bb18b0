//! Reads and operates a window's elements: finds the window's accessible, and passes each call on to it.

use super::Linux;
use crate::atspi::Frame;
use crate::toolkits::{self, Popups};
use deskhand_model::*;
use std::time::Duration;

/// How long an app may take to put a new window, or a page, on the accessibility bus.
const TREE_TIMEOUT: Duration = Duration::from_millis(1000);

const TREE_POLL: Duration = Duration::from_millis(40);

impl Linux {
    /// The inner error says why a window has no accessible.
    fn frame(&self, window: &Window, deadline: &Deadline) -> Result<Result<Frame>> {
        if let Some(frame) = self.accessibility.known_frame(window) {
            return Ok(Ok(frame));
        }
        let server = self.server(deadline)?;
        let windows = server.windows(deadline)?;
        self.accessibility.forget(|id| windows.iter().any(|window| window.id == id));
        let is_lookalike = |other: &&Window| {
            other.same_app(window)
                && other.id < window.id
                && (other.own_title(), other.content()) == (window.own_title(), window.content())
        };
        let older_lookalikes = windows.iter().filter(is_lookalike).count();
        let place = server.placement(window, deadline)?;
        let timeout = deadline.at_most(TREE_TIMEOUT);
        loop {
            let registry = match self.accessibility.registry(|| server.accessibility_bus(), deadline) {
                Ok(registry) => registry,
                Err(no_bus) => return Ok(Err(no_bus)),
            };
            if let Some(frame) = self.accessibility.find_frame(&registry, &place, older_lookalikes, deadline)? {
                return Ok(Ok(frame));
            }
            // An app that is on the bus may be about to list the window.
            if !registry.roots.iter().any(|(_, pid)| *pid == window.app.pid) {
                return Ok(Err(toolkits::of_process(window.app.pid).no_tree_error()));
            }
            if self.accessibility.is_unlisted(window) || timeout.sleep(TREE_POLL).is_err() {
                deadline.check()?;
                return Ok(Err(self.accessibility.mark_unlisted(window)));
            }
        }
    }

    fn read_frame(&self, frame: &Frame, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let server = self.server(deadline)?;
        server.keep_awake(window, frame.toolkit.is_browser, deadline)?;
        let place = server.placement(window, deadline)?;
        let timeout = deadline.at_most(TREE_TIMEOUT.min(deadline.left() / 2));
        loop {
            let reading = frame.read(&place, request, deadline)?;
            if !reading.degraded.as_ref().is_some_and(|reason| reason.is_kind(ErrorKind::NotReady))
                || timeout.sleep(TREE_POLL).is_err()
            {
                return Ok(reading);
            }
        }
    }
}

impl Tree for Linux {
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let mut retried = false;
        loop {
            let frame = match self.frame(window, deadline)? {
                Ok(frame) => frame,
                Err(why) => {
                    return Ok(Reading {
                        window: Node::new(Element::new(window.id), Role::Window),
                        degraded: Some(why),
                    });
                }
            };
            match self.read_frame(&frame, window, request, deadline) {
                // The window's id may have been reused, or its app may have joined a new bus.
                Err(error) if error.is_kind(ErrorKind::Gone) && !std::mem::replace(&mut retried, true) => {
                    self.accessibility.forget(|id| id != window.id)
                }
                reading => return reading,
            }
        }
    }

    fn text(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Text>> {
        self.frame(window, deadline)??.text(element, deadline)
    }

    fn raw_attributes(&self, window: &Window, deadline: &Deadline) -> Result<RawAttributes> {
        self.frame(window, deadline)??.raw_attributes(deadline)
    }

    fn limits(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Limits>> {
        self.frame(window, deadline)??.limits(element, deadline)
    }

    fn native_actions(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Vec<String>> {
        self.frame(window, deadline)??.native_actions(element, deadline)
    }

    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        self.frame(window, deadline)??.cells(table, range, deadline)
    }

    fn formulas(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        // An app that knows it is unfocused takes the real focus when one of its elements is focused.
        let simulate_focus = || match window.focused {
            true => Ok(None),
            false if self.routes(window, Gesture::Keys, deadline)?.contains(&Route::Events) => {
                self.open_input(window, InputMode::Background(Route::Events), false, deadline).map(Some)
            }
            false => Err(Code::ForegroundRequired.error(
                "Some of these formulas can be read only while the window has the keyboard.",
                "Run `deskhand window focus --foreground` first.",
            )),
        };
        self.frame(window, deadline)??.formulas(
            &self.server(deadline)?.placement(window, deadline)?,
            table,
            range,
            simulate_focus,
            deadline,
        )
    }

    fn has_unlisted_editor(&self, window: &Window, cell: &Element, deadline: &Deadline) -> Result<bool> {
        self.frame(window, deadline)??.has_unlisted_editor(cell, deadline)
    }

    fn text_origin(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<(i32, i32)>> {
        self.frame(window, deadline)??.text_origin(element, deadline)
    }

    fn surroundings(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Surroundings> {
        match self.frame(window, deadline)? {
            Ok(frame) => frame.surroundings(element, deadline),
            Err(_) if toolkits::of_process(window.app.pid).is_browser => Ok(Surroundings::Browser),
            Err(_) => Ok(Surroundings::Elsewhere),
        }
    }

    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, deadline: &Deadline) -> Result<bool> {
        self.frame(window, deadline)??.is_obstructed(
            &self.server(deadline)?.placement(window, deadline)?,
            node,
            at,
            deadline,
        )
    }

    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let frame = self.frame(window, deadline)??;
        if action == Action::Press && node.is(States::POPUP) {
            let server = self.server(deadline)?;
            // After the compositor has dismissed a popover unshown, GTK 4.18 opens none for a while, even at a click.
            let has_popover =
                node.role == Role::Button && frame.toolkit.windows.popups == Popups::Nowhere && frame.is_own(node);
            let needs_input =
                (frame.toolkit.actions.popup_needs_input)(node.role) || (has_popover && server.popups_need_input());
            if needs_input && server.placement(window, deadline)?.is_local() {
                return Ok(Sent::No);
            }
        }
        frame.perform(window, node, action, deadline)
    }
}

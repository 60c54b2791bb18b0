//! Sends input to one window, by accessibility or through an input session, and keeps its view fresh meanwhile.

use super::earlier_input::lock_clipboard;
use super::live_view::{LiveView, READ_INTERVAL};
use super::pixel_watch::PixelWatch;
use super::routes::RouteOptions;
use super::{overlay_events, paste_guard};
use crate::context::CallContext;
use crate::desktop::HeldInput;
use crate::overlay::OverlayEvent;
use crate::protocol::args::ActionArgs;
use crate::protocol::effect::Delivered;
use crate::secrets::Secret;
use crate::session::memory::Unsettled;
use crate::tree::menu::open_items;
use crate::tree::view::View;
use deskhand_model::{
    Action, Button, Chord, Code, Delivery, Disturbance, Element, ElementSource, Error, ErrorKind, Gesture, Guard,
    InWindow, InputEvent, InputMode, Key, KeyedGuard, Node, Point, Read, Result, Role, Route, Sent, States, Window,
};
use std::sync::Arc;
use std::time::Duration;

/// Fields drop in order, so the input session closes while the guard still watches.
pub struct Driver<'a> {
    pub cx: &'a CallContext<'a>,
    pub args: &'a ActionArgs,
    /// The secret whose value is being typed.
    pub secret: Option<&'a Secret>,
    /// The window just before the input, after our own hovering and focusing, which are not evidence.
    pub(super) live: LiveView,
    /// The element that the action is about.
    pub(super) subject: Option<Element>,
    route: Option<Route>,
    unanswered: bool,
    /// Events have been sent since the app was last known to have taken in all of them.
    has_queued_input: bool,
    /// Whether a chord of the caller's has been sent.
    has_pressed: bool,
    /// Whether the app was seen to come to rest after the input.
    pub(super) has_settled: bool,
    pub(super) expects_popup: bool,
    /// The last input was a press by accessibility that takes effect only after an animation, or with the next frame.
    pub(super) awaits_press: bool,
    /// The input session must close even if the window seems to offer choices, so that a field commits its value.
    pub(super) leaves_field: bool,
    pub(super) pixels: PixelWatch,
    /// Text has gone into an opaque area, where a window that changes does not show that all of it arrived.
    pub(super) needs_readback: bool,
    /// For the result.
    pub(super) notes: Vec<String>,
    input: Option<HeldInput>,
    guard: Option<Box<dyn Guard>>,
    clipboard_lock: Option<KeyedGuard>,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        cx: &'a CallContext<'a>,
        args: &'a ActionArgs,
        view: Arc<View>,
        subject: Option<Element>,
    ) -> Self {
        let live = LiveView { view, pinned: subject.iter().cloned().collect() };
        Self {
            cx,
            args,
            secret: None,
            live,
            subject,
            route: None,
            unanswered: false,
            has_queued_input: false,
            has_pressed: false,
            has_settled: false,
            expects_popup: false,
            awaits_press: false,
            leaves_field: false,
            pixels: PixelWatch::default(),
            needs_readback: false,
            notes: Vec::new(),
            input: None,
            guard: None,
            clipboard_lock: None,
        }
    }

    pub fn view(&self) -> &Arc<View> {
        &self.live.view
    }

    pub fn window(&self) -> &Window {
        &self.view().window
    }

    pub fn subject(&self) -> Option<Element> {
        self.subject.clone()
    }

    /// The element of an action that cannot do without one.
    pub fn required(&self) -> Result<(Element, Node)> {
        let element =
            self.subject().ok_or_else(|| Code::InvalidArgs.error("No element is named.", "Pass --on ADDRESS."))?;
        Ok((element.clone(), self.node(&element)?.clone()))
    }

    pub fn node(&self, element: &Element) -> Result<&Node> {
        self.live.node(element)
    }

    /// The node, marked as focused if it was the last to be seen with the focus.
    pub fn node_with_last_focus(&self, element: &Element) -> Result<Node> {
        let mut node = self.node(element)?.clone();
        if self.cx.desktop.trees().last_focus(self.window()).as_ref() == Some(element) {
            node.states |= States::FOCUSED;
        }
        Ok(node)
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.pixels.restart();
        self.live.refresh(&self.cx.desktop, self.input.is_some() || self.cx.desktop.has_sent())
    }

    /// Reads again until `reached`, and returns whether that happened in time.
    pub fn wait_for(&mut self, timeout: Duration, mut reached: impl FnMut(&Self) -> bool) -> Result<bool> {
        self.cx.deadline().at_most(timeout).until(READ_INTERVAL, || self.refresh().map(|()| reached(self)))
    }

    /// Keeps an element in every read from here on, and fails if it changes.
    pub fn pin(&mut self, element: Element) -> Result<()> {
        self.live.pinned.push(element);
        self.refresh()
    }

    /// Lets the elements of the action change from here on, as they may once the input has begun.
    pub fn unpin_elements(&mut self) {
        self.live.pinned.clear();
    }

    fn options(&self) -> RouteOptions<'a> {
        RouteOptions {
            strategy: self.cx.request.strategy,
            args: self.args,
            second_pointer: self.cx.settings.input.second_pointer,
        }
    }

    fn modes(&self, gesture: Gesture) -> Result<Vec<InputMode>> {
        let gesture = if self.window().has_menu_open() { Gesture::Menu } else { gesture };
        self.options().modes(|| self.cx.desktop.system().routes(self.window(), gesture))
    }

    /// Whether an input session could make this gesture.
    pub fn can_send(&self, gesture: Gesture) -> bool {
        self.modes(gesture).is_ok()
    }

    pub fn must_use_input(&self) -> bool {
        self.options().must_use_input()
    }

    /// `prefer_input` is for where accessibility does less than a person would, and serves only if nothing else can.
    pub fn prefers_input(&self, gesture: Gesture, prefer_input: bool) -> bool {
        self.must_use_input() || (prefer_input && self.can_send(gesture))
    }

    /// Does one thing by accessibility, or with pointer and keys. The second is tried only if the first sent nothing.
    pub fn try_routes(
        &mut self,
        element: &Element,
        action: Action,
        gesture: Gesture,
        prefer_input: bool,
        with_input: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.prefers_input(gesture, prefer_input) || !self.perform(element, action)? {
            with_input(self)
        } else {
            Ok(())
        }
    }

    /// Returns false if accessibility cannot do it, and so sent nothing.
    pub fn perform(&mut self, element: &Element, action: Action) -> Result<bool> {
        if element.source() != ElementSource::Accessibility {
            return Ok(false);
        }
        if matches!(action, Action::Press | Action::Native(_)) {
            self.permit_controls(self.view().node(element))?;
        }
        self.start_guard()?;
        if self.view()[0].is(States::NEEDS_SIMULATED_FOCUS) && self.input.is_none() && !self.args.foreground.0 {
            self.open_idle_session()?;
        }
        self.wait_out_click_guard(element)?;
        let send =
            |this: &Self| this.cx.desktop.send().perform(this.window(), &this.node_with_last_focus(element)?, action);
        let sent = match send(self) {
            // A toolkit that would take the keyboard for this is given it first, where the caller allows that.
            Err(error) if error.is_kind(ErrorKind::Toolkit) && self.args.foreground.0 && self.input.is_none() => {
                self.open_session(Gesture::Keys).and_then(|_| send(self))?
            }
            sent => sent?,
        };
        if sent != Sent::No {
            self.unanswered |= sent == Sent::Maybe;
            self.route = Some(Route::Accessibility);
            let is_delayed = |index| self.view()[index].role == Role::Button || self.view().is_in_page(index);
            self.awaits_press = action == Action::Press && self.view().find(element).is_some_and(is_delayed);
        }
        Ok(sent != Sent::No)
    }

    /// Whether an error means that a shortcut was withheld, since its app would drop it in the background.
    pub fn is_shortcut_refused(&self, error: &Error) -> bool {
        self.cx.platform().has_app_menu_bar() && error.code == Code::ForegroundRequired
    }

    /// For a step that only the focus has been moved for, which is safe to repeat. So its refused shortcut is a refusal.
    pub fn after_focusing<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        step(self).inspect_err(|error| {
            if self.is_shortcut_refused(error) {
                self.cx.desktop.send().mark_undone();
            }
        })
    }

    /// Whether something was sent that the app did not acknowledge.
    pub fn is_unanswered(&self) -> bool {
        self.unanswered
    }

    pub fn has_session(&self) -> bool {
        self.input.is_some()
    }

    /// Opens an input session without sending events, whatever route is pinned, so that the app believes it has focus.
    fn open_idle_session(&mut self) -> Result<()> {
        let desktop = &self.cx.desktop;
        if desktop.system().routes(self.window(), Gesture::Keys).is_ok_and(|routes| routes.contains(&Route::Events)) {
            let mode = InputMode::Background(Route::Events);
            self.input = Some(desktop.send().open_input(self.window(), mode, self.options().second_pointer)?);
            self.refresh()?;
        }
        Ok(())
    }

    /// Some dialogs ignore a click that comes within a double click's time of their showing or getting the focus.
    pub fn wait_out_click_guard(&self, element: &Element) -> Result<()> {
        const GUARDED_FOR: Duration = Duration::from_millis(550);
        let guarded = |index| self.view().is_within(index, |node| node.is(States::GUARDS_CLICKS));
        self.cx.deadline().sleep(if self.view().find(element).is_some_and(guarded) {
            GUARDED_FOR
        } else {
            Duration::ZERO
        })
    }

    fn start_guard(&mut self) -> Result<()> {
        if self.guard.is_none() && !self.args.foreground.0 {
            self.guard = Some(self.cx.desktop.system().guard(self.window())?);
        }
        Ok(())
    }

    /// Makes sure of an input session for this gesture. Returns whether it is new, which the app sees as a focus change.
    pub fn open_session(&mut self, gesture: Gesture) -> Result<bool> {
        let modes = self.modes(gesture)?;
        // Where the pointer is preferred for a press, the session may be of a route that drags but does not drop, or that
        // loses some clicks.
        let needs_pointer =
            matches!(gesture, Gesture::Click | Gesture::Drag) && modes[0] == InputMode::Background(Route::Pointer);
        let usable = if needs_pointer { &modes[..1] } else { &modes };
        let suits =
            |input: &HeldInput| usable.contains(&input.mode) || input.down.is_some() || self.window().is_shell();
        if self.input.as_ref().is_some_and(suits) {
            return Ok(false);
        }
        self.input = None;
        self.start_guard()?;
        self.cx.desktop.held_inputs().free_pointer(modes[0])?;
        let desktop = match self.args.foreground.0 {
            true => &self.cx.desktop.within(self.args.focus_timeout.unwrap_or(ActionArgs::DEFAULT_FOCUS_TIMEOUT)),
            false => &self.cx.desktop,
        };
        self.input = Some(desktop.send().open_input(self.window(), modes[0], self.options().second_pointer)?);
        Ok(true)
    }

    /// For a window that cannot be focused. There is no guard, so a click has the result that the person's would have.
    pub fn open_unguarded_session(&mut self) -> Result<()> {
        let mode = InputMode::Background(if self.options().second_pointer { Route::Pointer } else { Route::Events });
        self.cx.desktop.held_inputs().free_pointer(mode)?;
        self.input = Some(self.cx.desktop.send().open_input(self.window(), mode, false)?);
        Ok(())
    }

    /// Sends through the open input session.
    pub fn send(&mut self, event: InputEvent) -> Result<()> {
        if let (InputEvent::Press(button), Some(point)) = (event, self.pointer().0) {
            // The order of the tree does not tell which is on top: a menu may come before what it covers.
            let nodes = (1..self.view().len()).map(|index| &self.view()[index]);
            let controls: Vec<_> = nodes.filter(|node| node.visible.is_some_and(|own| own.contains(point))).collect();
            match button {
                Button::Middle => paste_guard::permit_middle_click(&self.cx.access, &controls)?,
                _ => self.permit_controls(controls)?,
            }
        }
        self.watch_pixels(event)?;
        let input =
            self.input.as_mut().ok_or_else(|| Error::internal("An event was sent without an input session."))?;
        (self.route, self.awaits_press, self.has_queued_input) = (Some(input.route()), false, true);
        self.expects_popup |= event == InputEvent::Press(Button::Right);
        self.cx.desktop.send().event(input, event)?;
        self.pixels.sent(self.cx.deadline().now());
        self.show(|| match event {
            InputEvent::Text(_) if self.secret.is_some() => Some(overlay_events::of_secret(self.view())),
            _ => overlay_events::of_input(event, self.view(), self.subject.as_ref()),
        });
        Ok(())
    }

    /// Presses the left button, which makes a click only if `may_click` then holds. Otherwise it is released `away`.
    /// Returns whether it was a click.
    pub fn press_tentatively(
        &mut self,
        away: Point<InWindow>,
        may_click: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        self.input.iter_mut().for_each(|input| input.set_cancel_point(away));
        self.send(InputEvent::Press(Button::Left))?;
        let mut clicked = may_click(self);
        if matches!(clicked, Ok(true)) {
            clicked = self.send(InputEvent::Release(Button::Left)).map(|()| true);
        }
        if let Some(input) = self.input.as_mut().filter(|input| input.down.is_some()) {
            self.has_queued_input = true;
            self.cx.desktop.send().cancel_press(input, away)?;
            self.show(|| Some(OverlayEvent::Button(false)));
        }
        clicked
    }

    /// Looks for an opaque area where the pointer is about to go, or without a point where keys go.
    pub(super) fn aim_pixels(&mut self, point: Option<Point<InWindow>>) {
        self.pixels.aim(&self.cx.desktop, &self.live.view, self.subject.as_ref(), point);
    }

    /// Takes the frame from before the first event that may have an effect, if that is for an opaque area.
    fn watch_pixels(&mut self, event: InputEvent) -> Result<()> {
        if self.pixels.begins_with(event) {
            let is_pointed = matches!(event, InputEvent::Press(_) | InputEvent::Wheel { .. });
            let pointer = self.pointer().0.filter(|_| is_pointed);
            self.aim_pixels(pointer);
            if self.pixels.area().is_some() {
                self.flush()?;
            }
            self.pixels.begin(&self.cx.desktop, &self.live.view, pointer);
        }
        Ok(())
    }

    /// Fails if the caller may not have this app paste the person's clipboard. Other calls then leave that alone.
    pub fn permit_paste(&mut self) -> Result<()> {
        if self.clipboard_lock.is_none() {
            self.clipboard_lock = Some(lock_clipboard(self.cx, self.window())?);
        }
        self.cx.desktop.clipboard().permit_paste(self.is_in_password_field())
    }

    /// One chord may move the focus for the next, so this is known only before the first.
    fn is_in_password_field(&self) -> bool {
        let subject = self.subject.as_ref().and_then(|subject| self.view().find(subject));
        let field = subject.filter(|index| self.view()[*index].role.holds_text()).or(self.view().focused());
        !self.has_pressed && field.is_some_and(|index| self.view()[index].is(States::SECURE))
    }

    /// Fails if a chord would paste what the caller may not read, by itself or in an open menu.
    pub(super) fn prepare_chord(&mut self, chord: &Chord) -> Result<()> {
        if chord.pastes() {
            self.permit_paste()?;
            self.cx.desktop.clipboard().release_to(self.window());
        } else if self.cx.access.guards_clipboard() && chord.0 != [Key::Escape] {
            self.flush()?;
            let view = self
                .cx
                .desktop
                .refreshed(self.window())?
                .filter(Window::has_menu_open)
                .map(|window| self.cx.desktop.trees().read_after_input(&window, &Read::default()));
            self.permit_controls(&view.transpose()?.map(|view| open_items(&view, None)).unwrap_or_default())?;
        }
        self.has_pressed = true;
        Ok(())
    }

    fn permit_controls<'n>(&self, controls: impl IntoIterator<Item = &'n Node>) -> Result<()> {
        paste_guard::permit_controls(
            &self.cx.desktop,
            &self.cx.access,
            self.view(),
            controls,
            self.is_in_password_field(),
        )
    }

    pub fn show_chord(&self, chord: &Chord) {
        self.show(|| overlay_events::of_chord(chord, self.view(), self.subject.as_ref()));
    }

    /// Background input shows no overlay.
    fn show(&self, event: impl FnOnce() -> Option<OverlayEvent>) {
        if self.cx.settings.visualizer.enabled
            && self.delivered().delivery == Delivery::Foreground
            && self.window().placed
        {
            event().into_iter().for_each(|event| self.cx.desktop.capture().show_overlay(event));
        }
    }

    /// Fails if the open input session could not type all of this text.
    pub fn check_text(&mut self, text: &str) -> Result<()> {
        self.input.as_mut().map_or(Ok(()), |input| input.check_text(text, self.cx.deadline()))
    }

    /// Waits until the app has taken in what the input session sent.
    pub fn flush(&mut self) -> Result<()> {
        if let Some(input) = &mut self.input {
            input.flush(self.cx.deadline())?;
            self.has_queued_input = false;
        }
        Ok(())
    }

    /// Where the pointer is, and the button that it holds.
    pub fn pointer(&self) -> (Option<Point<InWindow>>, Option<Button>) {
        self.input.as_ref().map_or((None, None), |input| (input.at, input.down))
    }

    /// Leaves the pointer where it is after the action.
    pub fn keep_hovering(&mut self) {
        self.expects_popup = true;
        self.input.iter_mut().for_each(|input| self.cx.desktop.send().keep_hovering(input));
    }

    pub(super) fn is_hovering(&self) -> bool {
        self.input.as_ref().is_some_and(|input| input.hovering)
    }

    pub(super) fn delivered(&self) -> Delivered {
        let in_front = self.input.as_ref().is_some_and(|input| matches!(input.mode, InputMode::Foreground { .. }));
        Delivered { route: self.route, delivery: if in_front { Delivery::Foreground } else { Delivery::Background } }
    }

    pub(super) fn disturbances(&self) -> Vec<Disturbance> {
        self.guard.as_ref().map(|guard| guard.disturbances()).unwrap_or_default()
    }

    /// Takes over the input session that an earlier action kept in this window.
    pub(super) fn resume_session(&mut self) -> Result<()> {
        (self.input, self.guard) = self.cx.desktop.held_inputs().resume(self.window(), self.cx.session.name)?;
        Ok(())
    }

    /// Closes the input session, unless that would undo something in the window. Returns whether it did.
    pub(super) fn close_session(&mut self, window: Option<&Window>) -> bool {
        self.input.take_if(|input| !window.is_some_and(|window| input.is_needed(window))).is_some()
    }

    /// Keeps the input session, if it is still open, for the next action in this window.
    pub(super) fn keep_session(&mut self) {
        if let Some(input) = self.input.take() {
            let CallContext { desktop, session, settings, .. } = self.cx;
            desktop.held_inputs().keep(input, self.guard.take(), self.window().id, session.name, &settings.pause);
        }
    }
}

impl Drop for Driver<'_> {
    /// A refusal changes nothing, so a hover or a held button outlasts it. After an error mid-way, all is released.
    fn drop(&mut self) {
        if self.cx.desktop.has_sent() && !self.pixels.has_concluded() {
            self.cx.desktop.pixels().forget_frames(self.window());
        }
        if self.cx.desktop.has_sent() && (!self.has_settled || self.unanswered) {
            let state = if self.has_queued_input { Unsettled::InputQueued } else { Unsettled::Responding };
            self.cx.desktop.trees().set_unsettled(self.window(), Some(state));
        }
        if !self.cx.desktop.has_sent() && self.input.as_ref().is_some_and(|input| input.is_needed(self.window())) {
            self.keep_session();
        }
    }
}

use super::prelude::*;
use crate::desktop::button_down;
use deskhand_model::{InWindow, Point};

/// Press a button and keep it down, for at most 30 s
#[derive(Args)]
pub struct Down {
    /// Mouse button [default: left]
    #[arg(long)]
    button: Option<ButtonName>,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    point: PointArgs,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

/// Let go of the button that is down, where the pointer is or at another place
#[derive(Args)]
pub struct Up {
    /// The button that must be the one down
    #[arg(long)]
    button: Option<ButtonName>,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    point: PointArgs,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

/// Tell where this session's pointer hovers, and which button it holds
#[derive(Args)]
pub struct Position {}

#[derive(Default, Serialize, JsonSchema)]
pub struct PointerPosition {
    /// Null if the pointer is in no window
    pub position: Option<Point<InWindow>>,
    /// The button that is down, or null. Absent if the pointer is in no window
    #[serde(skip_serializing_if = "Option::is_none")]
    pub button: Option<Option<Button>>,
    #[serde(skip)]
    pub window: Option<WindowRef>,
}

impl Op for Down {
    const SPEC: Spec = Spec::action("pointer down", &["pointer down --at 40,40"]);
    type Output = InputReport;

    fn check(&self) -> Result<Duration> {
        self.element.check().map(|()| self.action_args.time())
    }

    fn run(self, cx: &CallContext) -> Result<InputReport> {
        let target = locate::target_at(cx, &self.target, self.point.at, self.point.coords)?;
        let mut action = PendingAction::begin(cx, &target, &self.action_args, &self.element, Requirement::Enabled)?;
        let driver = &mut action.driver;
        let point = match driver.pointer() {
            (_, Some(_)) => return Err(button_down()),
            (Some(hovering), None) if !self.element.is_given() && self.point.at.is_none() => hovering,
            _ => self
                .element
                .require_unless(&self.point)
                .and_then(|()| gestures::target_point(driver, &self.point, true))?,
        };
        match driver.subject() {
            Some(element) => drop(gestures::point_at(driver, &element, Gesture::Drag)?),
            None => gestures::hover(driver, point, Gesture::Drag)?,
        }
        driver.send(InputEvent::Press(self.button.unwrap_or_default().into()))?;
        action.conclude("pointer down", None)
    }
}

impl Op for Up {
    const SPEC: Spec = Spec::action("pointer up", &["pointer up"]);
    type Output = InputReport;

    fn check(&self) -> Result<Duration> {
        self.element.check().map(|()| self.action_args.time())
    }

    fn run(mut self, cx: &CallContext) -> Result<InputReport> {
        let none_down = || {
            Code::NotActionable
                .error(
                    "This session has no such button down.",
                    "Press one with `deskhand pointer down` or `drag --no-drop`.",
                )
                .kind(ErrorKind::NoButtonDown)
        };
        let (window, ..) = cx.desktop.held_inputs().position(cx.session.name).ok_or_else(none_down)?;
        if self.target.is_empty() {
            self.target.window_id = Some(window);
        }
        let mut action =
            PendingAction::begin(cx, &self.target, &self.action_args, &self.element, Requirement::Present)?;
        let driver = &mut action.driver;
        let (Some(mut point), Some(button)) = driver.pointer() else { return Err(none_down()) };
        if self.button.is_some_and(|named| button != named.into()) {
            return Err(none_down());
        }
        if self.element.is_given() || self.point.at.is_some() {
            point = gestures::target_point(driver, &self.point, false)?;
            gestures::glide(driver, point, gestures::DRAG_TIME)?;
        }
        gestures::drop_at(driver, point, button)?;
        action.conclude("pointer up", None)
    }
}

impl Op for Position {
    const SPEC: Spec = Spec::read("pointer position", &["pointer position"]);
    type Output = PointerPosition;

    fn run(self, cx: &CallContext) -> Result<PointerPosition> {
        let (held, windows) = (cx.desktop.held_inputs().position(cx.session.name), cx.desktop.windows()?);
        let window = held.and_then(|(id, ..)| windows.iter().find(|window| window.id == id));
        let Some((window, (_, point, button))) = window.zip(held) else { return Ok(PointerPosition::default()) };
        cx.set_window(window);
        Ok(PointerPosition { position: Some(point), button: Some(button), window: Some(WindowRef::of(window)) })
    }
}

impl Output for PointerPosition {
    fn print(&self, out: &mut Printer) {
        out.lines(self.position);
        if let Some(window) = &self.window {
            out.in_window(window);
        }
        if let Some(button) = self.button.flatten() {
            out.push(match button {
                Button::Left => ", left button down",
                Button::Middle => ", middle button down",
                Button::Right => ", right button down",
            });
        }
        out.or("The pointer is in no window; `move` puts it in one.");
    }
}

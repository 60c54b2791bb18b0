use super::prelude::*;
use crate::act::parking::button_down;

/// Press a button and keep it down, for at most 30 s
#[derive(Args)]
pub struct Down {
    /// Mouse button [default: left]
    #[arg(long)]
    button: Option<ButtonName>,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    acting: Acting,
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
    aim: Aim,
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// Tell where this session's pointer hovers, and which button it holds
#[derive(Args)]
pub struct Position {}

impl Op for Down {
    const SPEC: Spec = Spec::action("pointer down", &["pointer down --at 40,40"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let target = cx.aimed(&self.target, self.at.at, self.at.coords)?;
        let mut act = Act::begin(cx, &target, &self.acting, &self.aim, Need::Enabled)?;
        let point = match act.pointer() {
            (_, Some(_)) => return Err(button_down()),
            (Some(hovering), None) if !self.aim.is_given() && self.at.at.is_none() => hovering,
            _ => require_place(&self.aim, &self.at).and_then(|()| act.place(&self.at, true))?,
        };
        match act.subject.clone() {
            Some(element) => drop(act.point_at(&element, Gesture::Drag)?),
            None => act.hover(point, Gesture::Drag)?,
        }
        act.stroke(Stroke::Press(self.button.unwrap_or_default().into()))?;
        act.conclude("pointer down", None)
    }
}

impl Op for Up {
    const SPEC: Spec = Spec::action("pointer up", &["pointer up"]);

    fn run(mut self, cx: &mut Cx) -> Result<Outcome> {
        let none_down = || {
            Code::NotActionable
                .error(
                    "This session has no such button down.",
                    "Press one with `deskhand pointer down` or `drag --no-drop`.",
                )
                .kind("no_button_down")
        };
        let (window, ..) = cx.engine.parking.position(&cx.request.session).ok_or_else(none_down)?;
        if self.target.is_empty() {
            self.target.window_id = Some(window);
        }
        let mut act = Act::begin(cx, &self.target, &self.acting, &self.aim, Need::Present)?;
        let (Some(mut point), Some(button)) = act.pointer() else { return Err(none_down()) };
        if self.button.is_some_and(|named| button != named.into()) {
            return Err(none_down());
        }
        if self.aim.is_given() || self.at.at.is_some() {
            point = act.place(&self.at, false)?;
            act.glide(point, super::drag::GLIDE)?;
        }
        super::drag::drop_at(&mut act, point, button)?;
        act.conclude("pointer up", None)
    }
}

impl Op for Position {
    const SPEC: Spec = Spec::read("pointer position", &["pointer position"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let position = cx.engine.parking.position(&cx.request.session);
        let windows = cx.windows()?;
        let Some((window, point, down)) =
            position.and_then(|(id, point, down)| Some((windows.iter().find(|window| window.id == id)?, point, down)))
        else {
            return Ok(Outcome::new(json!({"position": null}), "The pointer is in no window; `move` puts it in one."));
        };
        cx.named = Some(window.clone());
        let held = json!(down).as_str().map(|button| format!(", {button} button down")).unwrap_or_default();
        Ok(Outcome::new(
            json!({"position": point, "button": down}),
            format!("{point} in {}{held}", target::describe(window)),
        ))
    }
}

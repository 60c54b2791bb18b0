use super::prelude::*;
use crate::act::parking::button_down;

/// Click an element or a point
#[derive(Args)]
#[command(mut_arg("at", |at| at.conflicts_with("address")))]
pub struct Click {
    /// Mouse button [default: left]
    #[arg(long)]
    button: Option<ButtonName>,
    /// Clicks: 2 is a double click [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    count: Option<u32>,
    /// How long the button stays down
    #[arg(long, value_name = "TIME", value_parser = duration)]
    hold: Option<Duration>,
    /// Keys to hold meanwhile, as in ctrl,shift
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = modifier)]
    modifiers: Vec<Key>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

impl Op for Click {
    const SPEC: Spec = Spec::action(
        "click",
        &[
            "click e12",
            "click button:Delete --near Carol",
            "click --at 120,80 --button right",
            "click button:Save --until text:Saved",
        ],
    );

    fn check(&self) -> Result<Duration> {
        require_place(&self.subject.aim(), &self.at)?;
        Ok(self.acting.time() + self.hold.unwrap_or_default() * self.count.unwrap_or(1))
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let target = cx.aimed(&self.target, self.at.at, self.at.coords)?;
        let mut act = Act::begin(cx, &target, &self.acting, &self.subject.aim(), Need::Enabled)?;
        if act.pointer().1.is_some() {
            return Err(button_down());
        }
        let (button, count) = (Button::from(self.button.unwrap_or_default()), self.count.unwrap_or(1));
        let plain = button == Button::Left && count == 1 && self.hold.is_none() && self.modifiers.is_empty();
        // Where nothing is known to be, a menu may open.
        let gesture = |node: Option<&Node>| {
            if button == Button::Right || node.is_none_or(|node| node.is(States::POPUP)) {
                Gesture::Menu
            } else {
                Gesture::Click
            }
        };
        let verb = match self.at.at {
            Some(at) => {
                let point = act.point(at, self.at.coords, true)?;
                let wanted = gesture(act.view.control_at(point).map(|index| &act.view[index]));
                let settle_for_less =
                    act.view.control_at(point).is_none() && button != Button::Right && !act.has_hand(wanted);
                act.hover(point, if settle_for_less { Gesture::Click } else { wanted })?;
                format!("click at {point}")
            }
            None => {
                let (element, node) = act.required()?;
                if plain {
                    if node.role == Role::Radio && node.is(States::CHECKED) {
                        return act.unchanged("click");
                    }
                    act.click(&element)?;
                    return act.conclude("click", expected(node));
                }
                act.point_at(&element, gesture(Some(&node)))?;
                "click".into()
            }
        };
        act.holding(&self.modifiers, |act| {
            (0..count).try_for_each(|_| act.tap(button, self.hold.unwrap_or_default()))
        })?;
        act.conclude(&verb, None)
    }
}

/// What a plain click must lead to.
pub fn expected<'a>(node: Node) -> Option<Check<'a>> {
    if node.is(States::MIXED) {
        Some(state_check(node.element, States::MIXED, false, true))
    } else if node.is(States::CHECKABLE) && !node.is(States::POPUP) && node.role != Role::MenuItem {
        // A toggle button that is on may be one of a group, where it stays on.
        let must = node.role.is_two_state();
        Some(state_check(node.element.clone(), States::CHECKED, !node.is(States::CHECKED), must))
    } else if node.is(States::SELECTABLE) && !node.is(States::SELECTED) {
        Some(state_check(node.element, States::SELECTED, true, false))
    } else {
        None
    }
}

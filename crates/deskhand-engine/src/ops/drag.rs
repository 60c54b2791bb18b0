use super::prelude::*;
use crate::act::parking::button_down;
use deskhand_model::Point;
use std::str::FromStr;

pub const GLIDE: Duration = Duration::from_millis(200);
/// Drag-and-drop accepts a drop only after the app has answered the last motion.
const OVER_TARGET: Duration = Duration::from_millis(120);

/// Drag from one element or point of a window to another
#[derive(Args)]
pub struct Drag {
    /// Where to press: an address or x,y
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    from: Place,
    /// Where to let go: an address or x,y
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    to: Place,
    /// A point to pass through on the way; may be given again
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    via: Vec<Numbers<2>>,
    /// What the coordinates are in: window (default), screen, or image (pixels of the last picture)
    #[arg(long, hide_possible_values = true)]
    coords: Option<Coords>,
    /// Mouse button [default: left]
    #[arg(long)]
    button: Option<ButtonName>,
    /// Keys to hold meanwhile, as in ctrl,shift
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = modifier)]
    modifiers: Vec<Key>,
    /// How long the way takes [default: 200ms]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    /// Keep the button down, for `move` and `pointer up`
    #[arg(long)]
    no_drop: bool,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone)]
enum Place {
    Point(Numbers<2>),
    Element(Address),
}

impl FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::Point).or_else(|_| text.parse().map(Self::Element))
    }
}

impl Op for Drag {
    const SPEC: Spec = Spec::action("drag", &["drag --from e12 --to e15", "drag --from 40,40 --to 200,90 --no-drop"]);

    fn check(&self) -> Result<Duration> {
        Ok(self.acting.time() + self.duration.unwrap_or_default())
    }

    fn run(mut self, cx: &mut Cx) -> Result<Outcome> {
        let on = if let Place::Element(address) = &self.from { Some(address.clone()) } else { None };
        let end =
            if let Place::Element(address) = &self.to { Some(cx.locator(address, &Within::default())?) } else { None };
        if self.target.is_empty() && !matches!(on, Some(Address::Ref { .. })) {
            self.target.window_id = end.as_ref().and_then(|end| end.window());
        }
        let target =
            cx.aimed(&self.target, if let Place::Point(from) = self.from { Some(from) } else { None }, self.coords)?;
        let aim = Aim { on, describe: None, within: self.within.clone() };
        let mut act = Act::begin(cx, &target, &self.acting, &aim, Need::Enabled)?;
        if act.pointer().1.is_some() {
            return Err(button_down());
        }
        let end = end.map(|end| act.also(&end)).transpose()?;
        let given = |act: &Act, place: &Place, inside| {
            if let Place::Point(at) = place { act.point(*at, self.coords, inside).map(Some) } else { Ok(None) }
        };
        let (from, to) = (given(&act, &self.from, true)?, given(&act, &self.to, false)?);
        let via = self.via.iter().map(|at| act.point(*at, self.coords, false)).collect::<Result<Vec<_>>>()?;
        act.take_hand(Gesture::Drag)?;
        end.as_ref().map(|end| act.reveal(end)).transpose()?;
        match from {
            Some(from) => act.hover(from, Gesture::Drag)?,
            None => drop(act.point_at(&act.required()?.0, Gesture::Drag)?),
        }
        let apart = || {
            Code::NotActionable
                .error(
                    "The two ends are not in view together.",
                    "Use --no-drop, then `scroll`, `move` and `pointer up`.",
                )
                .kind("off_screen")
        };
        let to = to.or_else(|| Some(act.node(end.as_ref()?).ok()?.visible?.centre())).ok_or_else(apart)?;
        let button = self.button.unwrap_or_default().into();
        act.holding(&self.modifiers, |act| {
            act.stroke(Stroke::Press(button))?;
            act.flush()?;
            for point in via.iter().chain([&to]) {
                act.glide(*point, self.duration.unwrap_or(GLIDE).max(GLIDE / 2) / (via.len() as u32 + 1))?;
            }
            if self.no_drop { Ok(()) } else { drop_at(act, to, button) }
        })?;
        let (moved, before) = (act.subject.clone(), act.view.clone());
        let place = move |view: &View| view.node(moved.as_ref()?)?.bounds;
        let check: Check = Box::new(move |_, view| {
            Ok(if place(view).zip(place(&before)).is_some_and(|(now, then)| now != then) {
                Verdict::Met
            } else {
                Verdict::Unknown
            })
        });
        act.conclude("drag", Some(check))
    }
}

pub fn drop_at(act: &mut Act, at: Point<deskhand_model::InWindow>, button: Button) -> Result<()> {
    act.cx.deadline.sleep(OVER_TARGET)?;
    act.stroke(Stroke::Move(at))?;
    act.cx.deadline.sleep(OVER_TARGET / 3)?;
    act.stroke(Stroke::Release(button))
}

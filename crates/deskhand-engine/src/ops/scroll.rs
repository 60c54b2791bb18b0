use super::prelude::*;
use crate::act::has_moved;

const NOTCHES: u32 = 3;

/// Scroll an element, the area under a point, or the window's largest scroll area
#[derive(Args)]
pub struct Scroll {
    /// Which way the view moves
    #[arg(long, conflicts_with_all = ["dx", "dy"], required_unless_present_any = ["dx", "dy"])]
    direction: Option<Direction>,
    /// Wheel notches, with --direction [default: 3]
    #[arg(long, value_name = "N", conflicts_with_all = ["dx", "dy"], value_parser = value_parser!(u32).range(1..=1000))]
    amount: Option<u32>,
    /// Notches to the right; negative is left
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(i32).range(-1000..=1000))]
    dx: Option<i32>,
    /// Notches down; negative is up
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(i32).range(-1000..=1000))]
    dy: Option<i32>,
    /// Keys to hold meanwhile, as in ctrl,shift
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = modifier)]
    modifiers: Vec<Key>,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Op for Scroll {
    const SPEC: Spec =
        Spec::action("scroll", &["scroll --direction down --amount 5 --on e9", "scroll --dy -2 --at 300,200"]);

    fn check(&self) -> Result<Duration> {
        if self.notches() == (0, 0) {
            return Err(invalid("That is no distance.", "Give --dx or --dy a number other than 0."));
        }
        self.aim.check().map(|()| self.acting.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let target = cx.aimed(&self.target, self.at.at, self.at.coords)?;
        let mut act = Act::begin(cx, &target, &self.acting, &self.aim, Need::Present)?;
        let (dx, dy) = self.notches();
        let point = self.at.at.map(|at| act.point(at, self.at.coords, true)).transpose()?;
        let subject = act.subject.clone();
        let area = area(&act.view, subject.as_ref(), point);
        // The rows that we name may be the ones that scroll away.
        let on_its_own = subject.filter(|subject| area.as_ref() != Some(subject));
        let wheel_only = point.is_some() || on_its_own.is_some() || !self.modifiers.is_empty();
        match area.filter(|_| !wheel_only || (!act.has_hand(Gesture::Wheel) && self.modifiers.is_empty())) {
            Some(area) => {
                act.climb(&area, Action::Scroll { dx, dy }, Gesture::Wheel, true, |act| act.turn_wheel(&area, dx, dy))?
            }
            None => {
                match act.subject.clone() {
                    Some(subject) => drop(act.point_at(&subject, Gesture::Wheel)?),
                    None => act.hover(point.unwrap_or(act.window().content().centre()), Gesture::Wheel)?,
                }
                act.holding(&self.modifiers, |act| act.stroke(Stroke::Wheel { dx, dy }))?;
            }
        }
        act.release_elements();
        let before = act.view.clone();
        act.conclude(
            "scroll",
            Some(Box::new(move |_, view| Ok(if has_moved(&before, view) { Verdict::Met } else { Verdict::Unknown }))),
        )
    }
}

impl Scroll {
    fn notches(&self) -> (i32, i32) {
        let amount = self.amount.unwrap_or(NOTCHES) as i32;
        match self.direction {
            Some(Direction::Up) => (0, -amount),
            Some(Direction::Down) => (0, amount),
            Some(Direction::Left) => (-amount, 0),
            Some(Direction::Right) => (amount, 0),
            None => (self.dx.unwrap_or(0), self.dy.unwrap_or(0)),
        }
    }
}

/// The innermost scroll area around an element or a point, or with neither the largest.
fn area(
    view: &View,
    subject: Option<&Element>,
    point: Option<deskhand_model::Point<deskhand_model::InWindow>>,
) -> Option<Element> {
    let scrolls = |index: &usize| view[*index].is(States::SCROLLS);
    let index = match (subject.and_then(|subject| view.find(subject)), point) {
        (Some(index), _) => std::iter::once(index).chain(view.ancestors(index)).find(scrolls),
        (None, Some(point)) => (0..view.len())
            .filter(scrolls)
            .rfind(|index| view[*index].visible.is_some_and(|visible| visible.contains(point))),
        (None, None) => {
            (0..view.len()).filter(scrolls).max_by_key(|index| view[*index].visible.map(|visible| visible.area()))
        }
    };
    index.map(|index| view[index].element.clone())
}

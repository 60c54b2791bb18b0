use super::prelude::*;

/// Hover over an element or a point, until the next pointer action
#[derive(Args)]
#[command(mut_arg("at", |at| at.conflicts_with("address")))]
pub struct Move {
    /// How long the way there takes
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

impl Op for Move {
    const SPEC: Spec = Spec::action("move", &["move button:Save", "move --at 120,80"]);

    fn check(&self) -> Result<Duration> {
        require_place(&self.subject.aim(), &self.at).map(|()| self.acting.time() + self.duration.unwrap_or_default())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let target = cx.aimed(&self.target, self.at.at, self.at.coords)?;
        let mut act = Act::begin(cx, &target, &self.acting, &self.subject.aim(), Need::Present)?;
        let dragging = act.pointer().1.is_some();
        let point = act.place(&self.at, !dragging)?;
        act.attend(Gesture::Hover)?;
        if act.pointer().0.is_none() {
            // Toolkits start a tooltip's timer on a motion inside the element, not on entering it.
            act.stroke(Stroke::Move(crate::act::beside(point)))?;
            act.flush()?;
        }
        act.glide(point, self.duration.unwrap_or(if dragging { super::drag::GLIDE } else { Duration::ZERO }))?;
        act.keep_hovering();
        act.conclude(&if self.at.at.is_some() { format!("move to {point}") } else { "move to".into() }, None)
    }
}

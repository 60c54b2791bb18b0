use super::prelude::*;
use crate::act::placed;
use deskhand_model::Kind;

/// List windows, front to back
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    target: Target,
}

/// Bring a window to the front and give it the keyboard, on whatever workspace it is
#[derive(Args)]
pub struct Focus {
    /// Move it to the current workspace first
    #[arg(long)]
    bring_to_current_space: bool,
    #[command(flatten)]
    disturbing: Disturbing,
    #[command(flatten)]
    target: Target,
}

/// Move a window's content to a point of the screen
#[derive(Args)]
pub struct Move {
    /// Its left edge
    #[arg(long, allow_negative_numbers = true, required_unless_present = "y", value_parser = value_parser!(i32).range(-32000..=32000))]
    x: Option<i32>,
    /// Its top edge
    #[arg(long, allow_negative_numbers = true, value_parser = value_parser!(i32).range(-32000..=32000))]
    y: Option<i32>,
    #[command(flatten)]
    target: Target,
}

/// Resize a window's content; a size that the app does not allow is partial
#[derive(Args)]
pub struct Resize {
    /// In points
    #[arg(long, required_unless_present = "height", value_parser = value_parser!(i32).range(1..=16000))]
    width: Option<i32>,
    /// In points
    #[arg(long, value_parser = value_parser!(i32).range(1..=16000))]
    height: Option<i32>,
    #[command(flatten)]
    target: Target,
}

/// Move and resize a window's content
#[derive(Args)]
pub struct SetBounds {
    /// On the screen
    #[arg(value_name = "X,Y,W,H", allow_hyphen_values = true)]
    bounds: Numbers<4>,
    #[command(flatten)]
    target: Target,
}

/// Minimise a window
#[derive(Args)]
pub struct Minimize {
    #[command(flatten)]
    target: Target,
}

/// Maximise a window
#[derive(Args)]
pub struct Maximize {
    #[command(flatten)]
    target: Target,
}

/// Bring back a minimised window, behind the person's, or undo a maximise
#[derive(Args)]
pub struct Restore {
    #[command(flatten)]
    target: Target,
}

/// Ask a window to close; a question about unsaved work is shown and left open
#[derive(Args)]
pub struct Close {
    #[command(flatten)]
    target: Target,
}

impl Op for List {
    const SPEC: Spec = Spec::read("window list", &["window list", "window list --app mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (all, denied) = cx.all_windows()?;
        target::refuse_denied(&self.target, &all, &denied)?;
        let windows: Vec<_> = match self.target.is_empty() {
            true => all.iter().filter(|window| window.kind != Kind::Notification).collect(),
            false => target::matching(&self.target, &all, false)?,
        };
        let text = listed(windows.iter().map(|window| target::state_line(window)), "There are no windows.");
        Ok(Outcome::new(json!({"windows": windows.into_iter().map(target::listed_json).collect::<Vec<_>>()}), text))
    }
}

impl Op for Focus {
    const SPEC: Spec = Spec::action("window focus", &["window focus --window-id w-123 --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let window = cx.window(&self.target, None, Purpose::Act)?;
        if self.bring_to_current_space && window.space.is_some() {
            let here = cx.backend.spaces(&cx.deadline)?.current;
            cx.rearrange(std::slice::from_ref(&window), Arrange::MoveToSpace(here), "move")?;
        }
        // The window manager would pass the focus on to it anyway.
        let front = target::front(&window, &cx.windows()?).clone();
        cx.rearrange(&[front], Arrange::Focus, "focus")
    }
}

fn place(cx: &mut Cx, target: &Target, verb: &str, wanted: [Option<i32>; 4]) -> Result<Outcome> {
    let window = cx.window(target, None, Purpose::Act)?;
    cx.rearrange(std::slice::from_ref(placed(&window)?), Arrange::Place(wanted), verb)
}

fn change(cx: &mut Cx, target: &Target, change: Arrange, verb: &str) -> Result<Outcome> {
    let window = cx.window(target, None, Purpose::Act)?;
    cx.rearrange(&[window], change, verb)
}

impl Op for Move {
    const SPEC: Spec = Spec::action("window move", &["window move --x 100 --y 80"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        place(cx, &self.target, "move", [self.x, self.y, None, None])
    }
}

impl Op for Resize {
    const SPEC: Spec = Spec::action("window resize", &["window resize --width 800 --height 600"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        place(cx, &self.target, "resize", [None, None, self.width, self.height])
    }
}

impl Op for SetBounds {
    const SPEC: Spec = Spec::action("window set-bounds", &["window set-bounds 100,80,800,600"]);

    fn check(&self) -> Result<Duration> {
        let Numbers([x, y, width, height]) = self.bounds;
        match x.abs().max(y.abs()) <= 32000 && [width, height].iter().all(|side| (1..=16000).contains(side)) {
            true => Ok(Duration::ZERO),
            false => {
                Err(invalid("No window can have those bounds.", "Give x,y,width,height, with sides from 1 to 16000."))
            }
        }
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        place(cx, &self.target, "place", self.bounds.0.map(Some))
    }
}

impl Op for Minimize {
    const SPEC: Spec = Spec::action("window minimize", &["window minimize --app mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        change(cx, &self.target, Arrange::Minimize, "minimize")
    }
}

impl Op for Maximize {
    const SPEC: Spec = Spec::action("window maximize", &["window maximize"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        change(cx, &self.target, Arrange::Maximize, "maximize")
    }
}

impl Op for Restore {
    const SPEC: Spec = Spec::action("window restore", &["window restore"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        change(cx, &self.target, Arrange::Restore, "restore")
    }
}

impl Op for Close {
    const SPEC: Spec = Spec::action("window close", &["window close --window-id w-123"]);

    fn check(&self) -> Result<Duration> {
        require_target(&self.target)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let window = cx.window(&self.target, None, Purpose::Act)?;
        let what = format!("close {}", target::line(&window));
        Ok(cx.close(&[window], crate::arranging::Ending::Windows, || true)?.outcome(&what, 1, None))
    }
}

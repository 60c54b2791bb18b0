use super::prelude::*;
use deskhand_model::Spaces;

/// List workspaces
#[derive(Args)]
pub struct List {}

/// Show another workspace
#[derive(Args)]
pub struct Switch {
    /// The workspace: its number, from 0, or its name
    #[arg(long, value_name = "SPACE")]
    to: String,
    #[command(flatten)]
    disturbing: Disturbing,
}

/// Move a window to a workspace
#[derive(Args)]
pub struct MoveWindow {
    /// The workspace: its number, from 0, or its name
    #[arg(long, value_name = "SPACE")]
    to: String,
    #[command(flatten)]
    target: Target,
}

fn index(spaces: &Spaces, wanted: &str) -> Result<u32> {
    let named =
        || spaces.names.iter().position(|name| !name.is_empty() && name.to_lowercase() == wanted.to_lowercase());
    let found = wanted.parse().ok().or_else(named).filter(|index| *index < spaces.names.len());
    let missing = || {
        invalid(
            format!("There is no workspace {}.", word(wanted)),
            "They count from 0; `deskhand space list` shows them.",
        )
    };
    found.map(|index| index as u32).ok_or_else(missing)
}

impl Op for List {
    const SPEC: Spec = Spec::read("space list", &["space list"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (Spaces { names, current }, windows) = (cx.backend.spaces(&cx.deadline)?, cx.windows()?);
        let space = |(index, name): (u32, &String)| {
            let count = windows.iter().filter(|window| window.space == Some(index) && !window.is_shell()).count();
            let line =
                format!("{index} {} windows={count}{}", quoted(name), if index == current { " current" } else { "" });
            (json!({"index": index, "name": name, "windows": count, "current": index == current}), line)
        };
        let (spaces, lines): (Vec<_>, Vec<_>) = (0..).zip(&names).map(space).unzip();
        Ok(Outcome::new(json!({"spaces": spaces, "current": current}), lines.join("\n")))
    }
}

impl Op for Switch {
    const SPEC: Spec = Spec::action("space switch", &["space switch --to 1 --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        const SWITCHING: Duration = Duration::from_secs(2);
        let spaces = cx.backend.spaces(&cx.deadline)?;
        let wanted = index(&spaces, &self.to)?;
        if wanted != spaces.current {
            cx.backend.switch_space(wanted, &cx.deadline)?;
            cx.sent = true;
        }
        let there = cx
            .deadline
            .at_most(SWITCHING)
            .until(crate::arranging::POLL, || Ok(cx.backend.spaces(&cx.deadline)?.current == wanted))?;
        let stayed = (!there).then_some("The window manager stayed where it was.");
        Ok(Outcome::read_back(&format!("switch to workspace {wanted}"), cx.sent, stayed))
    }
}

impl Op for MoveWindow {
    const SPEC: Spec = Spec::action("space move-window", &["space move-window --to 1 --app mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let wanted = index(&cx.backend.spaces(&cx.deadline)?, &self.to)?;
        let window = cx.window(&self.target, None, Purpose::Act)?;
        cx.rearrange(&[window], Arrange::MoveToSpace(wanted), "move")
    }
}

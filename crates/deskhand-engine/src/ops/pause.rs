use super::prelude::*;

/// Take the desktop over: running calls stop, and every read, picture and action is refused until `resume`
#[derive(Args)]
pub struct Pause {}

/// Hand a paused desktop back; each agent is told to look again
#[derive(Args)]
pub struct Resume {}

#[derive(Serialize, JsonSchema)]
pub struct PauseState {
    paused: bool,
    /// False if it was so already
    changed: bool,
    #[serde(skip)]
    is_in_use: bool,
}

const fn spec(command: &'static str, examples: &'static [&'static str]) -> Spec {
    Spec { pause: PauseRule::Controls, ..Spec::managing(command, OpKind::Read, examples) }
}

impl Op for Pause {
    const SPEC: Spec = spec("pause", &["pause", "pause --sandbox work"]);
    type Output = PauseState;

    fn run(self, cx: &CallContext) -> Result<PauseState> {
        let changed = cx.settings.pause.begin()?;
        Ok(PauseState { paused: true, changed, is_in_use: !cx.settings.pause.await_calls(cx.deadline())? })
    }
}

impl Op for Resume {
    const SPEC: Spec = spec("resume", &["resume"]);
    type Output = PauseState;

    fn run(self, cx: &CallContext) -> Result<PauseState> {
        Ok(PauseState { paused: false, changed: cx.settings.pause.end()?, is_in_use: false })
    }
}

impl Output for PauseState {
    fn print(&self, out: &mut Printer) {
        out.line(match (self.paused, self.changed) {
            (true, true) => "paused: every read, picture and action is refused until `deskhand resume`",
            (true, false) => "paused already",
            (false, true) => "resumed",
            (false, false) => "not paused",
        });
    }

    fn summary(&self) -> Summary {
        let warning = "A call that was running has not ended yet. Run `deskhand pause` again to wait for it.";
        Summary { warnings: Vec::from_iter(self.is_in_use.then(|| warning.into())), ..Summary::default() }
    }
}

use super::prelude::*;

/// Check one state of an element, now
#[derive(Args)]
pub struct Is {
    /// The state [default: visible]
    #[arg(long)]
    property: Option<State>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum State {
    #[default]
    Visible,
    Enabled,
    Checked,
    Focused,
    Expanded,
    Selected,
}

impl State {
    /// `None` if the element cannot have this state.
    pub fn of(self, node: &Node) -> Option<bool> {
        let among = |wanted: States, others: States| node.is(wanted | others).then_some(node.is(wanted));
        match self {
            Self::Visible => Some(!node.is(States::OFFSCREEN)),
            Self::Enabled => Some(!node.is(States::DISABLED)),
            Self::Checked => among(States::CHECKED, States::CHECKABLE),
            Self::Focused => Some(node.is(States::FOCUSED)),
            Self::Expanded => among(States::EXPANDED, States::COLLAPSED),
            Self::Selected if node.role == Role::Radio => Some(node.is(States::CHECKED)),
            Self::Selected => among(States::SELECTED, States::SELECTABLE),
        }
    }

    pub fn name(self) -> String {
        self.to_possible_value().unwrap_or_default().get_name().into()
    }
}

impl Op for Is {
    const SPEC: Spec = Spec::read("is", &["is checkbox:Wi-Fi --property checked"]);

    fn check(&self) -> Result<Duration> {
        self.subject.required().map(|_| Duration::ZERO)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (view, index) = cx.locate(&self.target, &self.subject.aim())?;
        let (state, row) = (self.property.unwrap_or_default(), cx.row(&view, index)?);
        let result = state.of(&view[index]);
        let answer = result.map_or_else(|| "not applicable".into(), |result| result.to_string());
        let text = format!("{answer}: {} {} in {}", state.name(), row.label(), target::describe(&view.window));
        Ok(Outcome::new(
            json!({"id": row.id, "property": state.name(), "result": result == Some(true), "applicable": result.is_some()}),
            text,
        ))
    }
}

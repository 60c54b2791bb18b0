use super::prelude::*;
use crate::arranging::POLL;
use crate::tree::locate::unproven;

/// List the buttons of the dock or task bar, with the window that each stands for
#[derive(Args)]
pub struct List {}

/// Click a button of the dock or task bar
#[derive(Args)]
pub struct Click {
    /// Its label, or a part of it that no other has
    name: String,
    #[command(flatten)]
    disturbing: Disturbing,
}

/// Keep the dock or task bar in view; this is saved in the person's settings
#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    disturbing: Disturbing,
}

/// Let the dock or task bar hide itself; this is saved in the person's settings
#[derive(Args)]
pub struct Hide {
    #[command(flatten)]
    disturbing: Disturbing,
}

/// The named buttons of every panel, but for those of denied apps.
pub fn buttons(cx: &Cx) -> Result<Vec<(Window, Node)>> {
    let (denied, mut buttons) = (cx.all_windows()?.1, Vec::new());
    for panel in cx.panels()? {
        let view = cx.look(&panel, &Read::default())?;
        if !view.is_complete() {
            return Err(unproven(&view));
        }
        let own =
            (1..view.len()).map(|index| &view[index]).filter(|node| node.role == Role::Button && !node.name.is_empty());
        buttons.extend(
            own.filter(|button| !denied.iter().any(|window| stands_for(button, window)))
                .map(|button| (panel.clone(), button.clone())),
        );
    }
    Ok(buttons)
}

/// A task list puts the title of a minimised window between brackets, and names a group after its app.
fn stands_for(button: &Node, window: &Window) -> bool {
    let label = button.name.trim_matches(['[', ']', '=']);
    !window.is_shell()
        && (label == window.title.trim_matches(['[', ']', '=']) || label.to_lowercase() == window.app.name)
}

pub fn press(cx: &mut Cx, panel: &Window, button: Element) -> Result<Outcome> {
    let acting = Acting { foreground: true, ..Acting::default() };
    cx.aside(|cx| {
        let mut act = Act::begin(cx, &Target::of(panel), &acting, &Aim::default(), Need::Enabled)?;
        act.adopt(button.clone())?;
        // On X11 a panel never takes the focus, and a task list answers only the pointer.
        let routes = act.cx.backend.routes(panel, Gesture::Click, &act.cx.deadline);
        if routes.is_ok_and(|routes| routes.contains(&deskhand_model::Route::Pointer)) {
            act.use_second_pointer()?;
        } else if act.perform(&button, Action::Press)? {
            return act.conclude("click", None);
        }
        act.click_by_hand(&button, Gesture::Click)?;
        act.conclude("click", None)
    })
}

impl Op for List {
    const SPEC: Spec = Spec::read("dock list", &["dock list"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let windows = cx.windows()?;
        let item = |(_, button): &(Window, Node)| {
            let window = windows.iter().find(|window| stands_for(button, window));
            let of = window.map(|window| {
                format!(" {} app={}{}", window.id, word(&window.app.name), if window.focused { " focused" } else { "" })
            });
            (
                json!({"name": button.name, "window": window.map(target::listed_json)}),
                brief(&button.name, 200) + &of.unwrap_or_default(),
            )
        };
        let (items, lines): (Vec<_>, Vec<_>) = buttons(cx)?.iter().map(item).unzip();
        Ok(Outcome::new(json!({"items": items}), listed(lines, "The panel has no named button.")))
    }
}

impl Op for Click {
    const SPEC: Spec = Spec::action("dock click", &["dock click Mousepad --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let buttons = buttons(cx)?;
        let (panel, button) = one_of(&buttons, &self.name, "button of the dock", |(_, button)| vec![&button.name])?;
        press(cx, panel, button.element.clone())
    }
}

fn hide(cx: &mut Cx, hidden: bool) -> Result<Outcome> {
    /// A panel waits a moment, and then slides out.
    const SLIDING: Duration = Duration::from_secs(4);
    let screens = cx.backend.screens(&cx.deadline)?;
    let in_view = |panel: &Window| screens.iter().any(|screen| screen.bounds.contains(panel.bounds.centre()));
    let is_so = |cx: &Cx| Ok(cx.panels()?.iter().all(|panel| in_view(panel) != hidden));
    let changed = !is_so(cx)?;
    if changed {
        cx.backend.hide_panel(&cx.panels()?[0], hidden, &cx.deadline)?;
        cx.sent = true;
    }
    let instead = (!cx.deadline.at_most(SLIDING).until(POLL, || is_so(cx))?)
        .then_some("The setting is saved, but a panel has not moved; the pointer may be on it.");
    Ok(Outcome::read_back(if hidden { "hide the dock" } else { "show the dock" }, changed, instead))
}

impl Op for Show {
    const SPEC: Spec = Spec::action("dock show", &["dock show --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        hide(cx, false)
    }
}

impl Op for Hide {
    const SPEC: Spec = Spec::action("dock hide", &["dock hide --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        hide(cx, true)
    }
}

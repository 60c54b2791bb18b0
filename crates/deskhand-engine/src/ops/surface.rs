use super::prelude::*;
use crate::surface::Surface;

/// List the menus, dialogs and popovers that an app shows now, by the kinds that --surface takes
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    target: Target,
}

/// Raise a part of the desktop: dock, start-menu, action-center or spotlight
#[derive(Args)]
pub struct Open {
    /// Which one
    #[arg(value_name = "KIND", hide_possible_values = true)]
    name: Surface,
    #[command(flatten)]
    disturbing: Disturbing,
}

impl Op for List {
    const SPEC: Spec = Spec::read("surface list", &["surface list --app mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (mut surfaces, mut lines, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for window in cx.family(&self.target, Purpose::Read, false)? {
            let view = cx.look(&window, &Read::default())?;
            for kind in
                Surface::OVERLAYS.into_iter().chain([Surface::Menubar]).filter(|kind| kind.within(&view).is_some())
            {
                lines.push(format!("{} in {}", kind.name(), target::describe(&window)));
                surfaces.push(json!({"kind": kind.name(), "window": target::window_json(&window)}));
            }
            if !view.is_complete() {
                lines.push(format!("unknown in {}, which could not be read whole", target::describe(&window)));
                unread.push(window.id);
            }
        }
        Ok(Outcome::new(
            json!({"surfaces": surfaces, "unclassified": unread}),
            listed(lines, "The app shows no menu, dialog or popover."),
        ))
    }
}

impl Op for Open {
    const SPEC: Spec = Spec::action("surface open", &["surface open start-menu --foreground"]);

    fn check(&self) -> Result<Duration> {
        self.disturbing.check()
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        const LABELS: [&str; 5] = ["applications", "menu", "start", "application launcher", "applications menu"];
        let flyout = self.name.flyout(cx);
        if flyout.is_none() && !matches!(self.name, Surface::Dock | Surface::StartMenu) {
            return Err(self.name.unsupported(cx).prefixed("Only parts of the desktop can be opened. "));
        }
        match cx.surface(&Target::default(), self.name, &Read::default()) {
            Ok((view, _)) => {
                return Ok(Outcome::read_back(
                    &format!("open {} in {}", self.name.name(), target::describe(&view.window)),
                    false,
                    None,
                ));
            }
            Err(error) if !error.is_kind("no_surface") => return Err(error),
            Err(_) => {}
        }
        if let Some(flyout) = flyout {
            const OPENING: Duration = Duration::from_secs(3);
            cx.backend.open_flyout(flyout, &cx.deadline)?;
            cx.sent = true;
            let is_open = || Ok(cx.windows()?.iter().any(|window| window.kind == deskhand_model::Kind::Flyout(flyout)));
            let opened = cx.deadline.at_most(OPENING).until(crate::arranging::POLL, is_open)?;
            return Ok(Outcome::read_back(
                &format!("open {}", self.name.name()),
                true,
                (!opened).then_some("It has not opened."),
            ));
        }
        let mut buttons = super::dock::buttons(cx)?.into_iter();
        let (panel, button) = buttons
            .find(|(_, button)| LABELS.contains(&button.name.to_lowercase().as_str()))
            .ok_or_else(|| self.name.unsupported(cx))?;
        super::dock::press(cx, &panel, button.element)
    }
}

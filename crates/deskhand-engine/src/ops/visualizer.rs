use super::prelude::*;
use crate::visualizer::Cue;
use deskhand_model::{Point, Rect};

const BEAT: Duration = Duration::from_millis(800);

/// Show each overlay in turn, at the config's speed and intensity, whether or not they are switched on; no input is sent
#[derive(Args)]
pub struct Visualizer {
    /// Only this one
    name: Option<Kind>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Cursor,
    Input,
    Capture,
}

impl Op for Visualizer {
    const SPEC: Spec = Spec {
        timeout: Duration::from_secs(20),
        ..Spec::managing("visualizer", Touches::Nothing, &["visualizer", "visualizer cursor"])
    };

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        drop(cx.backend.overlay()?);
        let screen = cx.backend.screens(&cx.deadline)?.first().map(|screen| screen.bounds).unwrap_or_default();
        let area = Rect::new(screen.width / 4, screen.height / 4, screen.width / 2, screen.height / 2)
            .moved(screen.x, screen.y);
        let chip = |text: &str| vec![Cue::Input { window: area, text: text.into(), follows: false }];
        let beats = [
            (Kind::Cursor, vec![Cue::Move(Point::new(area.x, area.y)), Cue::Button(true), Cue::Button(false)]),
            (Kind::Cursor, vec![Cue::Button(true), Cue::Move(area.centre())]),
            (Kind::Cursor, vec![Cue::Button(false)]),
            (Kind::Input, chip("Hello from deskhand")),
            (Kind::Input, chip("Ctrl+s")),
            (Kind::Input, chip("scroll down")),
            (Kind::Capture, vec![Cue::Captured(area)]),
            (Kind::Capture, vec![Cue::Recording(area)]),
        ];
        let (visuals, mut shown) = (cx.settings.config.visualizer, Vec::new());
        for (kind, cues) in beats.into_iter().filter(|(kind, _)| self.name.is_none_or(|only| only == *kind)) {
            cues.into_iter().for_each(|cue| cx.engine.visualizer.show(cue, visuals));
            cx.deadline.sleep(BEAT)?;
            shown.extend(kind.to_possible_value().map(|value| value.get_name().to_owned()));
        }
        shown.dedup();
        let off = if visuals.enabled {
            ""
        } else {
            "\nnote: They are off for real work; set visualizer.enabled in the config."
        };
        Ok(Outcome::new(
            json!({"shown": shown, "enabled": visuals.enabled}),
            format!("shown: {}{off}", shown.join(", ")),
        ))
    }
}

use super::prelude::*;

/// List screens, the primary one first
#[derive(Args)]
pub struct List {}

impl Op for List {
    const SPEC: Spec = Spec::read("screen list", &["screen list"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (mut screens, mut lines) = (Vec::new(), Vec::new());
        for (index, screen) in cx.backend.screens(&cx.deadline)?.into_iter().enumerate() {
            lines.push(format!(
                "{index} {} [{}] scale={}{}",
                quoted(&screen.name),
                screen.bounds,
                screen.scale,
                if screen.primary { " primary" } else { "" }
            ));
            screens.push(json!(screen));
            screens[index]["index"] = index.into();
        }
        Ok(Outcome::new(json!({"screens": screens}), lines.join("\n")))
    }
}

use super::prelude::*;

/// List windows, front to back
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    target: Target,
}

impl Op for List {
    const SPEC: Spec = Spec {
        command: "window list",
        touches: Touches::Nothing,
        offered: Offered::Everywhere,
        timeout: READ_TIME,
        examples: &["window list", "window list --app mousepad"],
    };

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (all, denied) = cx.all_windows()?;
        target::refuse_denied(&self.target, &all, &denied)?;
        let windows =
            if self.target.is_empty() { all.iter().collect() } else { target::matching(&self.target, &all, false)? };
        let line = |window: &&Window| {
            let flags: String =
                target::flags(window).iter().filter(|(_, holds)| *holds).map(|(flag, _)| format!(" {flag}")).collect();
            let bounds = if window.placed { format!(" [{}]", window.bounds) } else { String::new() };
            format!("{}{bounds}{flags}", target::line(window))
        };
        let text = if windows.is_empty() {
            "There are no windows.".into()
        } else {
            windows.iter().map(line).collect::<Vec<_>>().join("\n")
        };
        Ok(Outcome::new(json!({"windows": windows.into_iter().map(target::listed_json).collect::<Vec<_>>()}), text))
    }
}

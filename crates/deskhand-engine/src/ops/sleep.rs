use super::prelude::*;

/// Pause between two steps; until, wait_for and verify are better where there is something to wait for
#[derive(Args)]
pub struct Sleep {
    /// How long
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Duration,
}

impl Op for Sleep {
    const SPEC: Spec = Spec {
        command: "sleep",
        touches: Touches::Nothing,
        offered: Offered::OnlyAsStep,
        timeout: READ_TIME,
        examples: &[],
    };

    fn check(&self) -> Result<Duration> {
        Ok(self.duration)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        cx.deadline.sleep(self.duration)?;
        Ok(Outcome::new(json!({}), format!("slept {} ms", self.duration.as_millis())))
    }
}
